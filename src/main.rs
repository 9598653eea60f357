//! The `inlay` command: runs a Ruby program from a file, from `-e` or from standard input.

#![forbid(unsafe_code)]

mod options;
mod report;

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use inlay::internal::{self, Program, Settings};

use crate::options::{Action, Input, Options, Reports};

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Native methods that call back into Ruby recurse on this stack. Only the pages that are used take memory.
const STACK_SIZE: usize = 64 << 20;

fn main() -> ExitCode {
    let options = options::parse();
    stacker::grow(STACK_SIZE, || run(options)).map_or_else(|message| fail(&message), ExitCode::from)
}

fn fail(message: &str) -> ExitCode {
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(io::stderr(), "{}", message.trim_end());
    ExitCode::FAILURE
}

/// Returns the exit status, or what to print before failing.
fn run(options: Options) -> Result<u8, String> {
    if options.shows_version {
        print(&format!("{}\n", internal::description()))?;
    }
    let Some(input) = options.input else { return Ok(0) };
    let program = read(input)?;
    match options.action {
        Action::Check => internal::compile(&program).and_then(|_| print("Syntax OK\n")).map(|()| 0),
        Action::Dump => print(&internal::compile(&program)?.disassemble()).map(|()| 0),
        Action::Run => run_and_report(&program, options.settings, &options.reports),
    }
}

fn run_and_report(program: &Program, settings: Settings, reports: &Reports) -> Result<u8, String> {
    let unwritable =
        |path: &Path, error| format!("inlay: {} -- {}", internal::describe_io_error(&error), path.display());
    if let Some(path) = &reports.heap {
        // A long run should not be the way to learn that the report has nowhere to go.
        fs::File::options().create(true).append(true).open(path).map_err(|error| unwritable(path, error))?;
    }
    let outcome = internal::run(program, settings)?;
    if let Some(report) = outcome.report.as_ref().filter(|_| reports.stats) {
        // There is nowhere left to report a failure to write this.
        let _ = io::stderr().write_all(report::text::render(report).as_bytes());
    }
    if let Some((report, path)) = outcome.report.as_ref().zip(reports.heap.as_ref()) {
        fs::write(path, report::html::render(report, &program.name)).map_err(|error| unwritable(path, error))?;
    }
    Ok(outcome.status)
}

fn read(input: Input) -> Result<Program, String> {
    let (name, text) = match input {
        Input::Text(text) => ("-e".to_owned(), Ok(text)),
        Input::File(path) => (path.to_string_lossy().into_owned(), fs::read(&path)),
        Input::Standard => {
            let mut text = Vec::new();
            ("-".to_owned(), io::stdin().read_to_end(&mut text).map(|_| text))
        }
    };
    match text {
        Ok(text) => Ok(Program { name, text }),
        Err(error) => Err(format!("inlay: {} -- {name} (LoadError)", internal::describe_io_error(&error))),
    }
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

/// Has the allocator give back what the collector freed.
fn release_memory() {
    #[cfg(feature = "mimalloc")]
    mimalloc::collect(true);
}
