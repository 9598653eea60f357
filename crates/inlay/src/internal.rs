//! Internal to Inlay, with no stable API: what the `inlay` command needs beyond the embedding API.

use std::ffi::OsString;
use std::sync::Arc;

use inlay_corelib::host::{self, Invocation};
pub use inlay_corelib::host::{describe_io_error, description};
use inlay_vm::Vm;
use inlay_vm::bytecode::{self, Code, Role, Source, SourceEncoding};
pub use inlay_vm::heap::SizeClasses;
use inlay_vm::record::Report;
pub use inlay_vm::{Limits, Options, record};

/// The main program.
pub struct Program {
    pub name: String,
    pub text: Vec<u8>,
}

/// What the command line says about running it.
pub struct Settings {
    pub arguments: Vec<OsString>,
    pub load_path: Vec<OsString>,
    pub libraries: Vec<OsString>,
    pub is_verbose: bool,
    pub is_sandboxed: bool,
    pub limits: Limits,
    pub options: Options,
}

/// How a run ended.
pub struct Outcome {
    pub status: u8,
    /// Present if the options asked for a record.
    pub report: Option<Report>,
}

pub struct Compiled(Code);

impl Compiled {
    pub fn disassemble(&self) -> String {
        bytecode::disassemble(&self.0)
    }
}

/// Fails with the report of a syntax error.
pub fn compile(program: &Program) -> Result<Compiled, String> {
    let Program { name: file, text } = program;
    let source = Source { text, file, line: 1, encoding: SourceEncoding::Utf8, role: Role::Main };
    inlay_vm::compile(&source, Default::default())
        .map(|compiled| Compiled(compiled.code))
        .map_err(|error| error.message.replacen('\n', " (SyntaxError)\n", 1))
}

/// Runs `program` with everything granted, or with nothing in a sandbox. Fails as [`compile`] does.
pub fn run(program: &Program, settings: Settings) -> Result<Outcome, String> {
    let Compiled(code) = compile(program)?;
    let invocation = Invocation {
        name: &program.name,
        arguments: bytes(&settings.arguments),
        load_path: bytes(&settings.load_path),
        libraries: bytes(&settings.libraries),
        is_verbose: settings.is_verbose,
    };
    // The process ends next, and gives the heap back far faster than dropping it would.
    let vm = Box::leak(Vm::new(&inlay_corelib::LIBRARY, settings.options));
    *vm.limits_mut() = settings.limits;
    Ok(vm.enter(|cx| {
        if !settings.is_sandboxed {
            host::grant_everything(cx);
        }
        let started = host::prepare(cx, None).and_then(|()| host::start(cx, &invocation));
        let outcome = started.and_then(|()| cx.run_file(Arc::new(code)).map(drop));
        Outcome { status: host::finish(cx, outcome), report: cx.report() }
    }))
}

fn bytes(words: &[OsString]) -> Vec<&[u8]> {
    words.iter().map(|word| word.as_encoded_bytes()).collect()
}
