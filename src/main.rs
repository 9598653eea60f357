//! The `inlay` command: runs a Ruby program from a file, from `-e`, from standard input or from a prompt.

#![forbid(unsafe_code)]

mod options;
#[cfg(feature = "repl")]
mod repl;
mod report;
mod switches;
mod tool;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use inlay::internal::{self, Outcome, Program};

use crate::options::{Input, Options, Reports};
use crate::switches::RubyOptions;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: inlay_os::BySize<mimalloc::MiMalloc> = inlay_os::BySize(mimalloc::MiMalloc);

/// Native methods that call back into Ruby recurse on this stack. Only the pages that are used take memory.
const STACK_SIZE: usize = 64 << 20;

/// Freed buffers of up to this size stay with the allocator, for the next ones to use.
const KEPT_BUFFER_SIZE: usize = 2 << 20;

fn main() -> ExitCode {
    keep_freed_buffers();
    let outcome = internal::on_new_stack(STACK_SIZE, || run(options::parse()));
    let outcome = outcome.unwrap_or_else(|error| Err(format!("inlay: can't allocate a stack: {error}")));
    outcome.map_or_else(|message| fail(&message), ExitCode::from)
}

fn fail(message: &str) -> ExitCode {
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(io::stderr(), "{}", message.trim_end());
    ExitCode::FAILURE
}

/// Returns the exit status, or what to print before failing.
fn run(options: Options) -> Result<u8, String> {
    let Options { input, dumps, mut ruby, settings, reports } = options;
    if ruby.shows_version {
        print(&format!("{}\n", internal::description()))?;
    }
    let Some(input) = input else { return Ok(0) };
    for folder in ruby.folders.drain(..).map(OsString::from_vec) {
        env::set_current_dir(&folder).map_err(|_| format!("inlay: Can't chdir to {} (fatal)", folder.display()))?;
    }
    if let Some(folder) = &ruby.invocation.standard_library {
        let folder = Path::new(OsStr::from_bytes(folder));
        fs::read_dir(folder).map_err(|error| unusable(folder, &error))?;
    }
    #[cfg(feature = "repl")]
    if matches!(input, Input::Unnamed) && !dumps && repl::suits(&ruby) {
        return with_reports("(inlay)", &reports, || repl::run(&ruby.invocation, settings));
    }
    let program = read(input, &mut ruby)?;
    if ruby.takes_variables {
        ruby.invocation.take_variables();
    }
    if dumps || ruby.checks {
        let compiled = internal::compile(&program, ruby.invocation.switches)?;
        return print(&if dumps { compiled.disassemble() } else { "Syntax OK\n".into() }).map(|()| 0);
    }
    with_reports(&program.name, &reports, || internal::run(&program, &ruby.invocation, settings))
}

fn with_reports(name: &str, reports: &Reports, run: impl FnOnce() -> Result<Outcome, String>) -> Result<u8, String> {
    if let Some(path) = &reports.heap {
        // A long run should not be the way to learn that the report has nowhere to go.
        fs::File::options().create(true).append(true).open(path).map_err(|error| unusable(path, &error))?;
    }
    let outcome = run()?;
    if let Some(report) = outcome.report.as_ref().filter(|_| reports.stats) {
        // There is nowhere left to report a failure to write this.
        let _ = io::stderr().write_all(report::text::render(report).as_bytes());
    }
    if let Some((report, path)) = outcome.report.as_ref().zip(reports.heap.as_ref()) {
        fs::write(path, report::html::render(report, name)).map_err(|error| unusable(path, &error))?;
    }
    Ok(outcome.status)
}

fn unusable(path: &Path, error: &io::Error) -> String {
    format!("inlay: {} -- {}", internal::describe_io_error(error), path.display())
}

/// Reads the program, and adds the options of its `#!` line to `ruby`.
fn read(input: Input, ruby: &mut RubyOptions) -> Result<Program, String> {
    let (name, text) = match input {
        Input::Text(text) => {
            ruby.invocation.switches.is_inline = true;
            return Ok(Program { name: "-e".to_owned(), text, start: 0 });
        }
        Input::File(name) => {
            let path = if ruby.invocation.is_tool { tool::find(name, &ruby.invocation) } else { name };
            (path.to_string_lossy().into_owned(), fs::read(&path))
        }
        Input::Standard | Input::Unnamed => {
            let mut text = Vec::new();
            ("-".to_owned(), io::stdin().read_to_end(&mut text).map(|_| text))
        }
    };
    let text = text.map_err(|error| format!("inlay: {} -- {name} (LoadError)", internal::describe_io_error(&error)))?;
    let start = if ruby.skips_preamble { preamble_length(&text)? } else { 0 };
    options::read_first_line(ruby, &text[start..]).map_err(|message| format!("{name}: {message} (RuntimeError)"))?;
    Ok(Program { name, text, start })
}

/// The length of the text before the first `#!` line that names Ruby.
fn preamble_length(text: &[u8]) -> Result<usize, String> {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    let length = lines.take_while(|line| switches::first_line_options(line).is_none()).map(<[u8]>::len).sum();
    if length < text.len() { Ok(length) } else { Err("inlay: no Ruby script found in input (LoadError)".into()) }
}

/// Writes to standard output. A reader that has gone away is no error.
fn print(text: &str) -> Result<(), String> {
    let mut out = io::stdout();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("inlay: {}", internal::describe_io_error(&error)))
        }
        _ => Ok(()),
    }
}

/// glibc keeps twice the largest block that it has freed, and unmaps the rest. A collection frees many buffers at once,
/// so without a large block to go by, the pages of the next ones would all be faulted in again.
fn keep_freed_buffers() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(KEPT_BUFFER_SIZE)));
}

/// Has the allocator give back what the collector freed.
fn release_memory() {
    #[cfg(feature = "mimalloc")]
    mimalloc::collect(true);
    inlay_os::trim_system_allocator();
}
