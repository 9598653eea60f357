//! The command line, and the options that are Inlay's own.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, mem};

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use inlay::internal::{self, Limits, Settings, SizeClasses};

use crate::switches::{self, Origin, RubyOptions, Word};

pub struct Options {
    /// `None` if only the version is wanted.
    pub input: Option<Input>,
    pub dumps: bool,
    pub ruby: RubyOptions,
    pub settings: Settings,
    pub reports: Reports,
}

/// What to show of the run once it has ended.
pub struct Reports {
    pub stats: bool,
    pub heap: Option<PathBuf>,
}

pub enum Input {
    File(PathBuf),
    Text(Vec<u8>),
    Standard,
    /// Standard input for want of anything else, which on a terminal means a prompt.
    Unnamed,
}

fn command() -> Command {
    let flag = |name| Arg::new(name).action(ArgAction::SetTrue);
    let limit = |name, unit| Arg::new(name).long(name).value_name(unit);
    Command::new("inlay")
        .about("Runs a Ruby 4.0 program. With no file and no -e, reads standard input, or prompts on a terminal.")
        .override_usage("inlay [OPTIONS] [FILE] [ARGUMENTS]...")
        .after_help(switches::HELP)
        .no_binary_name(true)
        .args_override_self(true)
        .args([
            flag("version").long("version").help("Print the version and exit"),
            flag("sandbox")
                .long("sandbox")
                .help("Keep files, processes, the environment and standard input out of reach"),
            Arg::new("dump").long("dump").value_name("WHAT").value_parser(["insns"]).help("Print the bytecode only"),
            Arg::new("stdlib")
                .long("stdlib")
                .value_name("FOLDER")
                .value_parser(value_parser!(OsString))
                .help("Take other libraries from this standard library, not from that of a ruby on PATH"),
        ])
        .next_help_heading("Limits, which end the run with status 3")
        .args([
            limit("timeout", "SECONDS").value_parser(seconds).help("Stop after this much wall time"),
            limit("memory-limit", "SIZE").value_parser(size).help("Stop at this much memory, such as 64M"),
            limit("fuel", "N").value_parser(value_parser!(u64)).help("Stop after this many calls and rounds of loops"),
        ])
        .next_help_heading("Seeing the heap")
        .args([
            flag("stats").long("stats").help("Print allocations, pauses and cache hit rates to standard error at exit"),
            Arg::new("heap-report")
                .long("heap-report")
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .help("Write an HTML page about the heap at exit"),
        ])
        .next_help_heading("Switches, under which a program prints the same")
        .args([
            Arg::new("size-classes")
                .long("size-classes")
                .value_name("LIST")
                .value_parser(value_parser!(SizeClasses))
                .help("Slot sizes in bytes, such as 40 or 40,80,160,320"),
            flag("no-opt-new").long("no-opt-new").help("Give `new` no cache of its own, and no template"),
            flag("no-inline-cache").long("no-inline-cache").help("Look up every call, variable and constant"),
            flag("no-shapes").long("no-shapes").help("Keep all instance variables in sparse tables"),
            flag("gc-stress").long("gc-stress").help("Collect and compact after every allocation, to find faults"),
        ])
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds, such as 2 or 0.5")
}

/// Bytes, or with `K`, `M` or `G` that many KiB, MiB or GiB.
fn size(text: &str) -> Result<usize, &'static str> {
    let text = text.to_ascii_uppercase();
    let mut units = [("K", 1 << 10), ("M", 1 << 20), ("G", 1 << 30), ("", 1)].into_iter();
    let bytes = units.find_map(|(suffix, unit)| text.strip_suffix(suffix)?.parse::<usize>().ok()?.checked_mul(unit));
    bytes.ok_or("expected a size, such as 65536, 512K, 64M or 2G")
}

/// Whether the word after one of Inlay's own long options is its value.
fn has_value(name: &str) -> bool {
    command().get_arguments().any(|option| option.get_long() == Some(name) && option.get_action().takes_values())
}

fn refuse(message: String) -> ! {
    command().error(ErrorKind::InvalidValue, message).exit()
}

fn variable(name: &str) -> Word {
    env::var_os(name).unwrap_or_default().into_vec()
}

/// The command line's options on top of those in `RUBYOPT`. Its folders and libraries come first.
fn with_environment(words: &[Word]) -> Result<RubyOptions, String> {
    let dashed = |word: Word| if word[0] == b'-' { word } else { [b"-", &word[..]].concat() };
    let mut defaults: Vec<Word> = switches::split_words(&variable("RUBYOPT")).collect();
    defaults.iter_mut().take(1).for_each(|first| *first = dashed(mem::take(first)));
    let mut ruby = RubyOptions::default();
    ruby.read(&defaults, Origin::Environment, &has_value)?;
    if let Some(other) = ruby.others.first() {
        return Err(format!("invalid switch in RUBYOPT: {}", String::from_utf8_lossy(other)));
    }
    let (folders, libraries) = (mem::take(&mut ruby.invocation.load_path), mem::take(&mut ruby.invocation.libraries));
    ruby.read(words, Origin::CommandLine, &has_value)?;
    ruby.invocation.load_path.extend(folders);
    ruby.invocation.libraries.extend(libraries);
    Ok(ruby)
}

/// Reads the process's arguments. Prints the help, or what is wrong with them, and exits if that is called for.
pub fn parse() -> Options {
    let (words, mut ruby): (Vec<Word>, _) =
        (env::args_os().skip(1).map(OsString::into_vec).collect(), RubyOptions::default());
    let mut arguments = ruby.read(&words, Origin::CommandLine, &has_value).unwrap_or_else(|message| refuse(message));
    let mut matches = command().get_matches_from(ruby.others.drain(..).map(OsString::from_vec));
    let (is_sandboxed, only_version) = (matches.get_flag("sandbox"), matches.get_flag("version"));
    if !is_sandboxed {
        if !ruby.ignores_environment {
            ruby = with_environment(&words).unwrap_or_else(|message| refuse(message));
        }
        ruby.invocation.load_path.extend(switches::folders(&variable("RUBYLIB")));
    }
    let input = if only_version {
        None
    } else if !ruby.lines.is_empty() {
        Some(Input::Text(ruby.lines.join(&b'\n')))
    } else if arguments.is_empty() {
        (!ruby.shows_version).then_some(Input::Unnamed)
    } else {
        let file = OsString::from_vec(arguments.remove(0));
        Some(if file == "-" { Input::Standard } else { Input::File(file.into()) })
    };
    ruby.shows_version |= only_version;
    ruby.invocation.arguments = arguments;
    ruby.invocation.standard_library = matches.remove_one("stdlib").map(OsString::into_vec);
    let reports = Reports { stats: matches.get_flag("stats"), heap: matches.remove_one("heap-report") };
    let settings = settings(&mut matches, reports.stats || reports.heap.is_some());
    Options { input, dumps: matches.contains_id("dump"), ruby, settings, reports }
}

fn settings(matches: &mut ArgMatches, records: bool) -> Settings {
    Settings {
        is_sandboxed: matches.get_flag("sandbox"),
        limits: Limits {
            fuel: matches.remove_one("fuel"),
            timeout: matches.remove_one("timeout"),
            memory: matches.remove_one("memory-limit"),
            ..Default::default()
        },
        options: internal::Options {
            size_classes: matches.remove_one("size-classes").unwrap_or_default(),
            opt_new: !matches.get_flag("no-opt-new"),
            inline_caches: !matches.get_flag("no-inline-cache"),
            shapes: !matches.get_flag("no-shapes"),
            gc_stress: matches.get_flag("gc-stress"),
            records,
            on_memory_freed: Some(crate::release_memory),
            ..Default::default()
        },
    }
}

/// Adds the options on a program's `#!` line. Inlay's own count only on the command line.
pub fn read_first_line(ruby: &mut RubyOptions, text: &[u8]) -> Result<(), String> {
    let line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let words = switches::first_line_options(line).unwrap_or_default();
    ruby.read(&words, Origin::FirstLine, &has_value).map(drop)
}
