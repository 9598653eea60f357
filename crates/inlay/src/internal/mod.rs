//! Internal to Inlay, with no stable API: what the `inlay` command needs beyond the embedding API.

mod prompt;

use std::sync::Arc;
use std::time::Duration;

use crate::libraries::LIBRARIES;
use inlay_corelib::host;
pub use inlay_corelib::host::{Ending, Invocation, Program, Verbosity, describe_io_error, description};
use inlay_vm::bytecode::{self, Role, Source, SourceEncoding, Switches};
pub use inlay_vm::heap::SizeClasses;
use inlay_vm::record::Report;
pub use inlay_vm::{CompiledCode, Limits, Options, SampledFrame, Samples, Split, on_new_stack, record};
use inlay_vm::{Cx, Vm};

pub use self::prompt::Prompt;

/// What the command line says about the VM.
pub struct Settings {
    pub is_sandboxed: bool,
    pub limits: Limits,
    pub options: Options,
    /// How often the stack is sampled, if it is.
    pub sampling: Option<Duration>,
}

/// How a run ended.
pub struct Outcome {
    pub ending: Ending,
    /// Present if the options asked for a record.
    pub report: Option<Report>,
    /// Present if the settings asked for them.
    pub samples: Option<Samples>,
}

impl Outcome {
    /// Ends the program, whose own code has ended in `result`.
    fn after(cx: &mut Cx<'_>, result: inlay_vm::Result<()>) -> Outcome {
        Outcome { ending: host::finish(cx, result), report: cx.report(), samples: None }
    }

    fn with_samples_of(self, vm: &mut Vm) -> Outcome {
        Outcome { samples: vm.stop_sampling(), ..self }
    }
}

pub struct Compiled(bytecode::Compiled);

impl Compiled {
    pub fn disassemble(&self) -> String {
        bytecode::disassemble(&self.0.code)
    }
}

/// Fails with the report of a syntax error.
pub fn compile(program: &Program, switches: Switches) -> Result<Compiled, String> {
    let (file, text) = (&program.name, &program.text[program.start..]);
    let line = 1 + program.text[..program.start].iter().filter(|&&byte| byte == b'\n').count() as i32;
    let named = program.encoding.and_then(|name| inlay_vm::prelude::Encoding::named(name.as_bytes()));
    let encoding = named.map_or(SourceEncoding::Utf8, |named| SourceEncoding::numbered(named.index() as u8));
    let source = Source { text, file, line, encoding, role: Role::Main };
    inlay_vm::compile(&source, switches)
        .map(Compiled)
        .map_err(|error| error.message.replacen('\n', " (SyntaxError)\n", 1))
}

/// Runs `program` with everything granted, or with nothing in a sandbox. Fails as [`compile`] does.
pub fn run(program: &Program, invocation: &Invocation, settings: Settings) -> Result<Outcome, String> {
    let compiled = compile(program, invocation.switches);
    let vm = new_vm(settings)?;
    let outcome = vm.enter(|cx| {
        // As in Ruby, the libraries and their `at_exit` handlers run even if the program does not compile.
        let started = host::start(cx, LIBRARIES, program, invocation);
        let (outcome, failure) = match compiled {
            Ok(compiled) => (started.and_then(|()| run_main(cx, program, compiled)), None),
            Err(message) => (started, Some(message)),
        };
        let outcome = Outcome::after(cx, outcome);
        failure.map_or(Ok(outcome), Err)
    })?;
    Ok(outcome.with_samples_of(vm))
}

/// The folder that has the installed Ruby's tools.
pub fn installed_programs(invocation: &Invocation) -> Option<Vec<u8>> {
    Vm::new(&inlay_corelib::LIBRARY, Options::default()).enter(|cx| {
        cx.os().grant_everything();
        host::prepare(cx, LIBRARIES).ok()?;
        host::installed_programs(cx, invocation.standard_library.clone()).ok()?
    })
}

fn new_vm(settings: Settings) -> Result<&'static mut Vm, String> {
    // The process ends with it, and gives the heap back far faster than dropping it would.
    let vm = Box::leak(Vm::new(&inlay_corelib::LIBRARY, settings.options));
    *vm.limits_mut() = settings.limits;
    if !settings.is_sandboxed {
        vm.enter(|cx| cx.os().grant_everything());
    }
    if let Some(interval) = settings.sampling {
        vm.start_sampling(interval).map_err(|error| format!("inlay: can't start the profiler: {error}"))?;
    }
    Ok(vm)
}

fn run_main(cx: &mut Cx<'_>, program: &Program, Compiled(compiled): Compiled) -> inlay_vm::Result<()> {
    cx.show_warnings(&program.name, &compiled.warnings)?;
    if let Some(offset) = compiled.data {
        host::define_data(cx, program, program.start + offset, inlay_stringio::open)?;
    }
    cx.run_file(Arc::new(compiled.code)).map(drop)
}
