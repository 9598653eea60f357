//! What a func has once it is linked: its sites, its literals and children, and its profile.

use std::cell::Cell;

use inlay_compiler::{ChildId, Insn};

use super::profile::Profile;
use super::site::Site;
use crate::object::{Func, Gc, KeywordList};
use crate::value::{Raw, Sym};

impl Func {
    /// How many calls of a function are made before it is recorded for the compiler.
    pub const CALLS_TO_WARM: i32 = 500;

    /// Whether the compiler has put it off, so that not even its loops are recorded.
    pub fn is_resting(&self) -> bool {
        self.heat.get() > Func::CALLS_TO_WARM
    }

    /// Whether the fixed arguments of a site are this code's parameters, with nothing to move or fill.
    #[inline(always)]
    pub fn takes_as_they_lie(&self, site: &Site) -> bool {
        self.plain_arity == site.count && site.keywords == KeywordList::NONE
    }

    /// The variable that linked code returns, if it takes no argument and does nothing else.
    pub fn variable_read(&self) -> Option<Sym> {
        match *self.code().insns {
            [Insn::GetIvar { dst, site }, Insn::Return { src }] if dst == src && self.plain_arity == 0 => {
                Some(self.sites()[site.0 as usize].name.get())
            }
            _ => None,
        }
    }

    pub fn sites<'a>(&self) -> &'a [Site] {
        if self.is_linked() {
            // SAFETY: linking made one for each site, and they last as long as this object.
            unsafe { std::slice::from_raw_parts(self.sites.get().cast(), self.code().sites.len()) }
        } else {
            &[]
        }
    }

    /// What the bytecode says of one of its sites.
    #[inline]
    pub fn describe<'a>(&self, site: &Site) -> &'a inlay_compiler::Site {
        &self.code().sites[(std::ptr::from_ref(site).addr() - self.sites.get().addr()) / size_of::<Site>()]
    }

    pub fn slots<'a>(&self) -> &'a [Cell<Raw>] {
        if !self.is_linked() {
            return &[];
        }
        let count = self.code().literals.len() + self.code().children.len();
        // SAFETY: linking made that many, and they last as long as this object.
        unsafe { std::slice::from_raw_parts(self.slots.get(), count) }
    }

    /// The slot of a literal of code that is running.
    #[inline(always)]
    pub fn literal(&self, index: usize) -> &Cell<Raw> {
        // SAFETY: running code is linked, and the compiler's verifier checks its indices.
        unsafe { &*self.slots.get().add(index) }
    }

    /// A literal of code that is running, if it has been made.
    #[inline(always)]
    pub fn known_literal(&self, index: u32) -> Option<Raw> {
        Some(self.literal(index as usize).get()).filter(|value| !value.is_absent())
    }

    /// The func of a block in running code, if it has run before. A block is linked as soon as it has a func.
    #[inline(always)]
    pub fn known_block(&self, child: ChildId) -> Option<Gc<Func>> {
        // SAFETY: a child's slot is absent or holds its func.
        self.child_slot(child).get().object().map(|object| unsafe { Gc::assume(object) })
    }

    /// The profile, for as long as this object lives.
    #[inline]
    pub fn profile<'a>(&self) -> Option<&'a Profile> {
        // SAFETY: it is boxed, and dropped only with this object.
        unsafe { self.profile.get().cast::<Profile>().as_ref() }
    }

    #[inline(always)]
    pub(crate) fn child_slot(&self, child: ChildId) -> &Cell<Raw> {
        self.literal(self.code().literals.len() + child.0 as usize)
    }

    /// The memory that it owns, with its share of the bytecode.
    pub fn outside_bytes(&self) -> usize {
        let profile = self.profile().map_or(0, |_| Profile::bytes(self.code().insns.len()));
        profile
            + size_of_val(self.sites())
            + size_of_val(self.slots())
            + self.header.get().detail() as usize * CODE_UNIT
    }
}

/// The func of a file, an `eval` or a method counts its bytecode in its header, in units of this many bytes.
pub(crate) const CODE_UNIT: usize = 128;

impl Drop for Func {
    fn drop(&mut self) {
        if !self.profile.get().is_null() {
            // SAFETY: it came from a box.
            drop(unsafe { Box::from_raw(self.profile.get().cast::<Profile>().cast_mut()) });
        }
        if self.is_linked() {
            // SAFETY: both came from boxed slices of these lengths.
            unsafe {
                drop(Box::from_raw(std::ptr::from_ref(self.slots()).cast_mut()));
                drop(Box::from_raw(std::ptr::from_ref(self.sites()).cast_mut()));
            }
        }
    }
}
