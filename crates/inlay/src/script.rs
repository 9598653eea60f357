//! Source that has been compiled, and that belongs to no VM.

use std::fmt;
use std::sync::Arc;

use inlay_corelib::host;
use inlay_vm::Cx;
use inlay_vm::bytecode::{self, Code, Role, Source, SourceEncoding, Switches};

use crate::{Diagnostic, Error, diagnostic};

/// A compiled file, which any number of VMs on any threads can [`run`](crate::Vm::run). Clones share the code.
#[derive(Clone)]
pub struct Script {
    pub(crate) code: Arc<Code>,
    pub(crate) source: Arc<str>,
}

impl Script {
    /// Compiles `source`, which backtraces will call `name`.
    ///
    /// No VM's limits apply to this, so bound the size of a source that you do not trust.
    ///
    /// # Errors
    /// An error of the kind [`Syntax`](crate::ErrorKind::Syntax), whose message shows the line.
    pub fn compile(name: &str, source: &str) -> Result<Script, Error> {
        let code = compile(name, source).map_err(|error| Error::from_syntax(name, error).in_source(source))?.code;
        Ok(Script { code: Arc::new(code), source: source.into() })
    }

    /// The code, for a VM that is about to run it.
    pub(crate) fn code_for(&self, cx: &Cx<'_>) -> Arc<Code> {
        host::note_source(cx, &self.code, Arc::clone(&self.source));
        Arc::clone(&self.code)
    }

    /// Every syntax error and warning in `source`, in its order. It runs nothing, and no VM's limits apply.
    ///
    /// ```
    /// let found = inlay::Script::check("total = 1 +\nend");
    /// assert!(found.iter().any(|problem| problem.is_error && (problem.line, problem.column) == (2, 1)));
    /// ```
    pub fn check(source: &str) -> Vec<Diagnostic> {
        diagnostic::placed(source, bytecode::diagnose(source.as_bytes(), compile("", source).err()))
    }
}

pub(crate) fn compile(name: &str, source: &str) -> Result<bytecode::Compiled, bytecode::SyntaxError> {
    let source =
        Source { text: source.as_bytes(), file: name, line: 1, encoding: SourceEncoding::Utf8, role: Role::Main };
    inlay_vm::compile(&source, Switches::default())
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Script").field(&String::from_utf8_lossy(&self.code.file)).finish()
    }
}
