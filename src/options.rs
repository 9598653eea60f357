//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use inlay::internal::Settings;

pub struct Options {
    pub shows_version: bool,
    /// `None` if only the version is wanted.
    pub input: Option<Input>,
    pub action: Action,
    pub settings: Settings,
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
            Arg::new("dump").long("dump").value_name("WHAT").value_parser(["insns"]).help("Print the bytecode only"),
            flag("gc-stress").long("gc-stress").help("Collect and compact after every allocation, to find faults"),
            repeated("words").value_name("FILE").trailing_var_arg(true).help("The program, then its ARGV"),
        ])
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
    let settings = Settings {
        arguments,
        load_path: take(&mut matches, "folder"),
        libraries: take(&mut matches, "library"),
        is_verbose: is_verbose || matches.get_flag("warn"),
        gc_stress: matches.get_flag("gc-stress"),
        after_compaction: || {},
    };
    Options { shows_version: is_verbose || only_version, input, action, settings }
}

fn take(matches: &mut ArgMatches, name: &str) -> Vec<OsString> {
    matches.remove_many(name).map_or_else(Vec::new, Iterator::collect)
}
