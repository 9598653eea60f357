//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use inlay::internal::{self, Limits, Settings, SizeClasses};

pub struct Options {
    pub shows_version: bool,
    /// `None` if only the version is wanted.
    pub input: Option<Input>,
    pub action: Action,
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
}

pub enum Action {
    Run,
    Check,
    Dump,
}

fn command() -> Command {
    let flag = |name| Arg::new(name).action(ArgAction::SetTrue);
    let repeated = |name| Arg::new(name).action(ArgAction::Append).value_parser(value_parser!(OsString));
    let limit = |name, unit| Arg::new(name).long(name).value_name(unit);
    Command::new("inlay")
        .about("Runs a Ruby 4.0 program. With no file and no -e, reads it from standard input.")
        .override_usage("inlay [OPTIONS] [FILE] [ARGUMENTS]...")
        .args_override_self(true)
        .args([
            repeated("code").short('e').value_name("CODE").allow_hyphen_values(true).help("Run this line of Ruby"),
            repeated("folder").short('I').value_name("FOLDER").help("Add a folder to $LOAD_PATH"),
            repeated("library").short('r').value_name("LIBRARY").help("Require a library first"),
            flag("check").short('c').help("Check the syntax only"),
            flag("warn").short('w').help("Set $VERBOSE"),
            flag("verbose").short('v').help("Print the version, and set $VERBOSE"),
            flag("version").long("version").help("Print the version and exit"),
            flag("sandbox").long("sandbox").help("Keep files, the environment and standard input out of reach"),
            Arg::new("dump").long("dump").value_name("WHAT").value_parser(["insns"]).help("Print the bytecode only"),
            repeated("words").value_name("FILE").trailing_var_arg(true).help("The program, then its ARGV"),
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

/// Reads the process's arguments. Prints the help, or what is wrong with them, and exits if that is called for.
pub fn parse() -> Options {
    let mut matches = command().get_matches();
    let mut arguments = take(&mut matches, "words");
    let lines = take(&mut matches, "code");
    let (is_verbose, only_version) = (matches.get_flag("verbose"), matches.get_flag("version"));
    let input = if only_version {
        None
    } else if !lines.is_empty() {
        Some(Input::Text(lines.join("\n".as_ref()).into_encoded_bytes()))
    } else if arguments.is_empty() {
        (!is_verbose).then_some(Input::Standard)
    } else {
        Some(arguments.remove(0)).map(|file| if file == "-" { Input::Standard } else { Input::File(file.into()) })
    };
    let action = match (matches.contains_id("dump"), matches.get_flag("check")) {
        (true, _) => Action::Dump,
        (_, true) => Action::Check,
        _ => Action::Run,
    };
    let reports = Reports { stats: matches.get_flag("stats"), heap: matches.remove_one("heap-report") };
    let settings = Settings {
        arguments,
        load_path: take(&mut matches, "folder"),
        libraries: take(&mut matches, "library"),
        is_verbose: is_verbose || matches.get_flag("warn"),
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
            records: reports.stats || reports.heap.is_some(),
            on_memory_freed: Some(crate::release_memory),
            ..Default::default()
        },
    };
    Options { shows_version: is_verbose || only_version, input, action, settings, reports }
}

fn take(matches: &mut ArgMatches, name: &str) -> Vec<OsString> {
    matches.remove_many(name).map_or_else(Vec::new, Iterator::collect)
}
