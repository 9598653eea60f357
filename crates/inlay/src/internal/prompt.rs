//! A program that arrives one entry at a time. Each entry is a call of its own, so the limits start afresh for it.

use inlay_corelib::host::{self, Invocation, Program};
use inlay_vm::bytecode::{Role, Source, SourceEncoding, Switches};
use inlay_vm::{Cx, Vm};

use super::{Outcome, Settings, new_vm};
use crate::libraries::LIBRARIES;

const FILE: &str = "(inlay)";

pub struct Prompt {
    vm: &'static mut Vm,
    /// The number of the next entry's first line.
    line: i64,
}

impl Prompt {
    pub fn new(settings: Settings) -> Result<Prompt, String> {
        Ok(Prompt { vm: new_vm(settings)?, line: 1 })
    }

    /// Requires the libraries. Gives an outcome if one of them has ended the program.
    pub fn start(&mut self, invocation: &Invocation) -> Option<Outcome> {
        let program = Program { name: FILE.to_owned(), text: Vec::new(), start: 0, encoding: None };
        self.attempt(|cx| host::start(cx, LIBRARIES, &program, invocation))
    }

    /// Ends the program if `step` fails.
    fn attempt(&mut self, step: impl FnOnce(&mut Cx<'_>) -> inlay_vm::Result<()>) -> Option<Outcome> {
        let ended = self.vm.enter(|cx| step(cx).err().map(|error| Outcome::after(cx, Err(error))));
        ended.map(|outcome| outcome.with_samples_of(self.vm))
    }

    /// Whether `entry` needs more lines to be Ruby.
    pub fn is_unfinished(&mut self, entry: &str) -> bool {
        // `half /2` opens a regular expression unless `half` is a variable.
        let locals = self.ask(host::prompt_locals);
        let text = locals.iter().map(|name| format!("{name} = ")).collect::<String>() + "nil\n" + entry;
        let source =
            Source { text: text.as_bytes(), file: FILE, line: 0, encoding: SourceEncoding::Utf8, role: Role::Main };
        inlay_vm::compile(&source, Switches::default()).is_err_and(|error| error.is_unfinished)
    }

    /// Runs `entry`, and prints its value or its failure. Gives an outcome if it has ended the program.
    pub fn run(&mut self, entry: &str) -> Option<Outcome> {
        let line = self.line;
        self.line += entry.lines().count() as i64;
        self.attempt(|cx| {
            let outcome = host::run_entry(cx, entry, FILE, line);
            host::finish_entry(cx, outcome)
        })
    }

    /// The names that could complete `word`, which follows `before`.
    pub fn completions(&mut self, before: &str, word: &str) -> Vec<String> {
        self.ask(|cx| host::completions(cx, before, word))
    }

    /// Runs the `at_exit` handlers.
    pub fn finish(self) -> Outcome {
        self.vm.enter(|cx| Outcome::after(cx, Ok(()))).with_samples_of(self.vm)
    }

    /// Editing goes on without help if the question raises or is stopped.
    fn ask(&mut self, question: impl FnOnce(&mut Cx<'_>) -> inlay_vm::Result<Vec<String>>) -> Vec<String> {
        self.vm.enter(|cx| question(cx).unwrap_or_default())
    }
}
