//! A VM, and how one is set up.

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use inlay_corelib::{LIBRARY, host};
use inlay_vm::bytecode::Role;
use inlay_vm::heap::SizeClasses;
use inlay_vm::{Encoding, EvalSource, Options};

use crate::{Error, FromRuby};

/// One Ruby world, with its own heap, classes and globals.
pub struct Vm(Box<inlay_vm::Vm>);

/// The settings for a new [`Vm`].
#[derive(Default)]
#[must_use]
pub struct Builder {
    stdout: Option<Box<dyn Write + Send>>,
    size_classes: Option<Vec<usize>>,
    options: Options,
}

impl Builder {
    /// Sends what scripts print to `writer`, in place of the process's standard output.
    pub fn stdout(mut self, writer: impl Write + Send + 'static) -> Self {
        self.stdout = Some(Box::new(writer));
        self
    }

    /// Sets the sizes of the heap's slots, in bytes: `[40]` is a heap of fixed width.
    ///
    /// They must be 1 to 26 increasing multiples of 8, from 16 to 1024, or [`build`](Self::build) fails. Like the
    /// three switches below, this is for measuring what an idea buys: a script behaves the same under any of them.
    pub fn size_classes(mut self, sizes: &[usize]) -> Self {
        self.size_classes = Some(sizes.to_vec());
        self
    }

    /// Whether each `new` has its own cache of how to build its object. It does by default.
    pub fn opt_new(mut self, enabled: bool) -> Self {
        self.options.opt_new = enabled;
        self
    }

    /// Whether calls, variables and constants are cached where they are used. They are by default.
    pub fn inline_caches(mut self, enabled: bool) -> Self {
        self.options.inline_caches = enabled;
        self
    }

    /// Whether objects keep their variables in their slots, as by default, or each in a table.
    pub fn shapes(mut self, enabled: bool) -> Self {
        self.options.shapes = enabled;
        self
    }

    /// Runs `hook` after a compaction, and after a collection that has freed much memory outside the heap.
    ///
    /// Allocators keep what is freed. A host can have its own give that back here, as `mimalloc::collect(true)` does.
    pub fn on_memory_freed(mut self, hook: fn()) -> Self {
        self.options.on_memory_freed = Some(hook);
        self
    }

    /// Starts the VM.
    pub fn build(mut self) -> Result<Vm, Error> {
        if let Some(sizes) = &self.size_classes {
            self.options.size_classes = SizeClasses::new(sizes).map_err(Error::from_setting)?;
        }
        let mut vm = inlay_vm::Vm::new(&LIBRARY, self.options);
        vm.enter(|cx| host::prepare(cx, self.stdout).map_err(|error| Error::take(cx, error)))?;
        Ok(Vm(vm))
    }
}

impl Vm {
    /// The default settings, to be changed and then built.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Runs `source` as a file of its own, and converts its last value to `T`.
    ///
    /// The methods, constants and globals that it defines stay for later calls, and its local variables do not. What
    /// it printed has been written by the time this returns.
    pub fn eval<T: FromRuby>(&mut self, source: &str) -> Result<T, Error> {
        self.0.enter(|cx| {
            let source = EvalSource { text: source.as_bytes(), file: "(eval)", line: 1, encoding: Encoding::UTF_8 };
            let value = cx.compile(source, Role::Main).and_then(|code| cx.run_file(Arc::new(code)));
            let result = value.and_then(|value| T::from_ruby(cx, value)).map_err(|error| Error::take(cx, error));
            let flushed = host::flush(cx).map_err(|error| Error::from_output(&error));
            result.and_then(|value| flushed.map(|()| value))
        })
    }
}

impl fmt::Debug for Vm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vm").finish_non_exhaustive()
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").finish_non_exhaustive()
    }
}
