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
use std::path::{self, Path, PathBuf};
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

fn main() -> ExitCode {
    inlay_os::keep_freed_buffers();
    let outcome = internal::on_new_stack(STACK_SIZE, || options::parse().and_then(run));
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
    for warning in &ruby.warnings {
        // There is nowhere left to report a failure to write this.
        let _ = writeln!(io::stderr(), "inlay: warning: {warning}");
    }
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
    let (heap, profile) = (Page::open(reports.heap.as_deref())?, Page::open(reports.profile.as_deref())?);
    let outcome = run()?;
    if let Some(report) = outcome.report.as_ref().filter(|_| reports.stats) {
        // There is nowhere left to report a failure to write this.
        let _ = io::stderr().write_all(report::text::render(report).as_bytes());
    }
    if let Some((report, page)) = outcome.report.as_ref().zip(heap) {
        page.write(&report::heap::render(report, name))?;
    }
    if let Some((samples, page)) = outcome.samples.as_ref().zip(profile) {
        page.write(&report::profile::render(samples, name))?;
    }
    Ok(outcome.ending.carry_out())
}

/// Where a report goes, whichever folder the program ends in.
struct Page(PathBuf);

impl Page {
    /// A long run should not be the way to learn that its report has nowhere to go.
    fn open(path: Option<&Path>) -> Result<Option<Page>, String> {
        let Some(path) = path else { return Ok(None) };
        let opened = fs::File::options().create(true).append(true).open(path).and_then(|_| path::absolute(path));
        opened.map(|absolute| Some(Page(absolute))).map_err(|error| unusable(path, &error))
    }

    fn write(self, html: &str) -> Result<(), String> {
        fs::write(&self.0, html).map_err(|error| unusable(&self.0, &error))
    }
}

fn unusable(path: &Path, error: &io::Error) -> String {
    format!("inlay: {} -- {}", internal::describe_io_error(error), path.display())
}

/// Reads the program, and adds the options of its `#!` line to `ruby`.
fn read(input: Input, ruby: &mut RubyOptions) -> Result<Program, String> {
    let (name, text) = match input {
        Input::Text(text) => {
            ruby.invocation.switches.is_inline = true;
            return Ok(Program { name: "-e".to_owned(), text, start: 0, encoding: ruby.source_encoding });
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
    let start = if ruby.skips_preamble {
        preamble_length(&text)?
    } else if text.starts_with(b"#!") {
        // A shell script may hand itself to Ruby, as the tools of a relocatable installation do.
        preamble_length(&text).unwrap_or(0)
    } else {
        0
    };
    options::read_first_line(ruby, &text[start..]).map_err(|message| format!("{name}: {message} (RuntimeError)"))?;
    Ok(Program { name, text, start, encoding: ruby.source_encoding })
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

/// Has the allocator give back what the collector freed.
fn release_memory() {
    #[cfg(feature = "mimalloc")]
    mimalloc::collect(true);
    inlay_os::trim_system_allocator();
}
