//! Work that a limit lets finish, since the VM would be left broken if it stopped midway.
//!
//! Two kinds are sheltered: loading a built-in library, and the core library's atomic methods, such as its scheduler.
//! Either may call a script's hooks, so a shelter lasts only so long.

use std::cell::Cell;

use inlay_compiler::is_built_in_file;

use crate::class::{Cx, Result};
use crate::code::Frame;
use crate::known;
use crate::runtime::vm::Vm;

/// How many slices a host's call may spend under shelters once it has passed a limit.
const PATIENCE: u64 = 1024;
/// What a slice counts for outside a library's own code, where sheltered work is only ever brief.
const BRIEF_WEIGHT: u64 = 64;

#[derive(Default)]
pub(super) struct Shelter {
    /// How many built-in libraries are being loaded.
    loading: Cell<u32>,
    spent: Cell<u64>,
}

impl Shelter {
    pub fn renew(&self) {
        self.spent.set(0);
    }
}

impl Vm {
    /// Whether the running code may go on past a limit for as long as `slices` take.
    #[cold]
    pub(crate) fn shelters(&self, slices: u64) -> bool {
        let shelter = &self.meter.shelter;
        let weight = if shelter.loading.get() > 0 {
            if self.is_in_library() { 1 } else { BRIEF_WEIGHT }
        } else if (self.library.is_atomic)(&Cx::new(self)) {
            self.look_in_script();
            BRIEF_WEIGHT
        } else {
            return false;
        };
        shelter.spent.update(|spent| spent.saturating_add(slices.saturating_mul(weight)));
        shelter.spent.get() <= PATIENCE && self.meter.halted.get().is_none()
    }

    /// Whether no code of a script's own has been entered since the last library began to load.
    fn is_in_library(&self) -> bool {
        let is_library = |frame: &Frame| is_built_in_file(&frame.func().code().file);
        let is_require = |frame: &Frame| frame.method().is_some_and(|method| method.original_name == known!("require"));
        let nearest = self.stack.frames().find(|frame| frame.is_script() || is_require(frame));
        nearest.is_none_or(|frame| !frame.is_script() || is_library(frame))
    }
}

impl<'s> Cx<'s> {
    /// Whether a built-in library is being loaded.
    pub fn is_sheltered(&self) -> bool {
        self.vm().meter.shelter.loading.get() > 0
    }

    /// Runs `load`, which loads a built-in library, to its end: limits, traps and other threads wait until then.
    pub fn sheltered<R>(&mut self, load: impl FnOnce(&mut Cx<'s>) -> Result<R>) -> Result<R> {
        let vm = self.vm();
        let loading = &vm.meter.shelter.loading;
        loading.update(|depth| depth + 1);
        let outcome = load(self);
        loading.update(|depth| depth - 1);
        vm.look_soon();
        let result = outcome?;
        vm.enforce_fuel_and_time(0)?;
        Ok(result)
    }
}
