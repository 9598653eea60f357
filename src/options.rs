//! The command line, and the options that are Inlay's own.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, mem};

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use inlay::internal::{self, Limits, Settings, SizeClasses};

use crate::report::compiled;
use crate::switches::{self, Origin, RubyOptions, Word};

/// Each tick wakes a thread, which a thousand times a second costs a virtual machine 3% of a core.
const SAMPLING_INTERVAL: Duration = Duration::from_millis(5);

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
    pub profile: Option<PathBuf>,
}

pub enum Input {
    File(PathBuf),
    Text(Vec<u8>),
    Standard,
    /// Standard input for want of anything else, which on a terminal means a prompt.
    Unnamed,
}

fn command() -> Command {
    Command::new("inlay")
        .about("Runs a Ruby 4.0 program. With no file and no -e, reads standard input, or prompts on a terminal.")
        .override_usage("inlay [OPTIONS] [FILE] [ARGUMENTS]...")
        .after_help(switches::HELP)
        .no_binary_name(true)
        .args_override_self(true)
        .args([
            flag("version", "Print the version and exit"),
            flag("sandbox", "Keep files, the network, processes, the environment and standard input out of reach"),
            option("dump", "WHAT", "Print the bytecode only (insns), or each graph that is compiled (jit)")
                .value_parser(["insns", "jit"]),
            option("stdlib", "FOLDER", "Take other libraries from this standard library, not from a ruby on PATH")
                .value_parser(value_parser!(PathBuf))
                .conflicts_with("sandbox"),
        ])
        .next_help_heading("Limits, which end the run with status 3")
        .args([
            option("timeout", "SECONDS", "Stop after this much wall time").value_parser(seconds),
            option("memory-limit", "SIZE", "Stop at this much memory, such as 64M").value_parser(size),
            option("fuel", "N", "Stop after this many calls and rounds of loops").value_parser(count),
        ])
        .next_help_heading("Seeing a run")
        .args([
            flag("stats", "Print allocations, pauses, caches and compiled code to standard error at exit"),
            flag("perf-map", "Name compiled code for `perf`, in /tmp/perf-PID.map"),
            option("profile", "FILE", "Sample the Ruby stack, and write an HTML flame graph at exit")
                .value_parser(value_parser!(PathBuf)),
            option("heap-report", "FILE", "Write an HTML page about the heap at exit")
                .value_parser(value_parser!(PathBuf)),
        ])
        .next_help_heading("Switches, under which a program prints the same")
        .args([
            option("size-classes", "LIST", "Slot sizes in bytes, such as 40 or 40,80,160,320")
                .value_parser(value_parser!(SizeClasses)),
            flag("no-jit", "Compile nothing to machine code"),
            flag("jit-stress", "Compile almost at once, and leave compiled code often, to find faults"),
            flag("no-opt-new", "Give `new` no cache of its own, and no template"),
            flag("no-inline-cache", "Look up every call, variable and constant"),
            flag("no-shapes", "Keep all instance variables in sparse tables"),
            option("gc-stress", "N", "Collect and compact after every allocation, or every Nth, to find faults")
                .value_parser(value_parser!(u32).range(1..))
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("1"),
        ])
}

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help).action(ArgAction::SetTrue)
}

/// A negative number is taken as the value, so that the error says what is wrong with it.
fn option(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value_name).help(help).allow_negative_numbers(true)
}

fn count(text: &str) -> Result<u64, &'static str> {
    text.parse().map_err(|_| "expected a whole number, such as 1000000")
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
    command().get_arguments().any(|option| {
        option.get_long() == Some(name) && option.get_action().takes_values() && !option.is_require_equals_set()
    })
}

fn refuse(message: String) -> ! {
    command().error(ErrorKind::InvalidValue, message).exit()
}

fn variable(name: &str) -> Word {
    env::var_os(name).unwrap_or_default().into_vec()
}

/// The command line's options on top of those in `RUBYOPT`. Its folders and libraries come first.
fn with_environment(words: &[Word]) -> Result<RubyOptions, String> {
    let mut defaults: Vec<Word> = switches::split_words(&variable("RUBYOPT")).collect();
    if let Some(first) = defaults.first_mut().filter(|first| !first.starts_with(b"-")) {
        first.insert(0, b'-');
    }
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

/// Reads the process's arguments. Prints the help, or what is wrong with them, and exits if that is called for. It
/// fails with the report of a mistake in `RUBYOPT`.
pub fn parse() -> Result<Options, String> {
    let words: Vec<Word> = env::args_os().skip(1).map(OsString::into_vec).collect();
    let mut ruby = RubyOptions::default();
    let mut arguments = ruby.read(&words, Origin::CommandLine, &has_value).unwrap_or_else(|message| refuse(message));
    let mut matches = command().get_matches_from(ruby.others.drain(..).map(OsString::from_vec));
    let (is_sandboxed, only_version) = (matches.get_flag("sandbox"), matches.get_flag("version"));
    if is_sandboxed && ruby.invocation.is_tool {
        refuse("the argument '--sandbox' cannot be used with '-S'".into());
    }
    if !is_sandboxed {
        if !ruby.ignores_environment {
            ruby = with_environment(&words).map_err(|message| format!("inlay: {message} (RuntimeError)"))?;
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
    ruby.invocation.standard_library =
        matches.remove_one("stdlib").map(|path: PathBuf| path.into_os_string().into_vec());
    let (heap, profile) = (matches.remove_one("heap-report"), matches.remove_one("profile"));
    let reports = Reports { stats: matches.get_flag("stats"), heap, profile };
    let settings = settings(&mut matches, &ruby, &reports);
    Ok(Options { input, dumps: is_dumped(&matches, "insns"), ruby, settings, reports })
}

fn is_dumped(matches: &ArgMatches, what: &str) -> bool {
    matches.get_one::<String>("dump").is_some_and(|given| given == what)
}

fn settings(matches: &mut ArgMatches, ruby: &RubyOptions, reports: &Reports) -> Settings {
    Settings {
        is_sandboxed: matches.get_flag("sandbox"),
        sampling: reports.profile.is_some().then_some(SAMPLING_INTERVAL),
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
            gc_stress: matches.get_one("gc-stress").copied(),
            jit: !matches.get_flag("no-jit") && !ruby.disables_jit,
            jit_stress: matches.get_flag("jit-stress"),
            on_compiled: compiled::hook(is_dumped(matches, "jit"), matches.get_flag("perf-map")),
            records: reports.stats || reports.heap.is_some(),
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
