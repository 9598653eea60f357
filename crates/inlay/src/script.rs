//! Source that has been compiled, and that belongs to no VM.

use std::fmt;
use std::sync::Arc;

use inlay_vm::bytecode::{Code, Role, Source, SourceEncoding, Switches};

use crate::Error;

/// A compiled file, which any number of VMs on any threads can [`run`](crate::Vm::run). Clones share the code.
#[derive(Clone)]
pub struct Script(pub(crate) Arc<Code>);

impl Script {
    /// Compiles `source`, which backtraces will call `name`.
    ///
    /// No VM's limits apply to this, so bound the size of a source that you do not trust.
    ///
    /// # Errors
    /// An error of the kind [`Syntax`](crate::ErrorKind::Syntax), whose message shows the line.
    pub fn compile(name: &str, source: &str) -> Result<Script, Error> {
        let source =
            Source { text: source.as_bytes(), file: name, line: 1, encoding: SourceEncoding::Utf8, role: Role::Main };
        let compiled =
            inlay_vm::compile(&source, Switches::default()).map_err(|error| Error::from_syntax(name, error))?;
        Ok(Script(Arc::new(compiled.code)))
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Script").field(&String::from_utf8_lossy(&self.0.file)).finish()
    }
}
