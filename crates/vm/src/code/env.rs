//! Environments: what a frame's variables become when a block or binding outlives the call that it was passed to.
//!
//! An environment is *open* while its frame runs, and then points at that frame's registers. When the frame ends,
//! it takes a copy. Invariant: an environment refers only to environments and Procs, never to a frame.

use super::frame::{Flags, Scope};
use crate::object::{Gc, Kind, Layout};
use crate::value::Raw;

/// The variables follow, if the slot has room for them.
#[repr(C)]
pub(crate) struct Env {
    pub scope: Scope,
}

// SAFETY: it is `repr(C)`, starts with the header, changes only through cells, and is its kind's only layout.
unsafe impl Layout for Env {
    const KIND: Kind = Kind::Env;
}

impl std::ops::Deref for Env {
    type Target = Scope;

    #[inline(always)]
    fn deref(&self) -> &Scope {
        &self.scope
    }
}

impl Gc<Env> {
    /// The variables, until the environment closes or moves.
    pub(crate) fn variables<'a>(self) -> &'a mut [Raw] {
        // SAFETY: open or closed, `vars` points at that many values.
        unsafe { std::slice::from_raw_parts_mut(self.vars.get(), self.func().variables()) }
    }

    /// Where the variables go if they fit the slot.
    pub(crate) fn embedded(self) -> *mut Raw {
        self.object().0.word(size_of::<Env>() / 8).cast()
    }

    /// The memory of the variables, if they have been copied out of the heap. Its length comes first.
    pub(crate) fn spilled(self) -> Option<*mut [Raw]> {
        let is_spilled = self.object().header().is_spilled() && !self.has(Flags::OPEN);
        is_spilled.then(|| {
            let start = self.vars.get().wrapping_sub(1);
            // SAFETY: `close` put the length there.
            std::ptr::slice_from_raw_parts_mut(start, unsafe { start.read() }.bits() as usize)
        })
    }
}
