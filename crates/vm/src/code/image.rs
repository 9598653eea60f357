//! Copying code, closures and idle fibers into another VM. Bytecode is shared, and sites and profiles start afresh.

use std::cell::Cell;

use super::block::ProcBody;
use super::env::Env;
use super::fiber::FiberBody;
use super::site::{Cached, Site};
use crate::class::{Classes, Keys};
use crate::object::{Copies, Func, Gc};
use crate::value::Raw;

impl Classes {
    /// Gives the copied slot of a func sites and slots of its own. A linked one starts with `heat`.
    pub(crate) fn copy_func(&self, original: Gc<Func>, copies: &Copies<'_>, heat: i32) {
        let copy = copies.of_fixed(original);
        let func = Func {
            header: copy.header.clone(),
            entry: original.entry.clone(),
            sites: Cell::new(std::ptr::null()),
            slots: Cell::new(std::ptr::null()),
            unit: original.unit.clone(),
            nesting: original.nesting.clone(),
            profile: Cell::new(std::ptr::null()),
            machine_entry: Cell::new(0),
            heat: Cell::new(i32::MAX),
            keywords: original.keywords.clone(),
            is_captured: original.is_captured.clone(),
            is_left_interpreted: Cell::new(false),
            flags_keywords: original.flags_keywords.clone(),
            ..*original
        };
        if original.is_linked() {
            let sites: Box<[Site]> = original.sites().iter().map(empty_copy).collect();
            let slots: Box<[Cell<Raw>]> = original.slots().into();
            func.slots.set(Box::into_raw(slots).cast());
            func.sites.set(Box::into_raw(sites).cast());
            func.heat.set(heat);
        }
        // SAFETY: nothing refers to the func that this overwrites, and what that points to is the original's.
        unsafe { copy.object().0.word(0).cast::<Func>().write(func) };
        self.add_outside(copy.object(), copy.outside_bytes());
    }

    /// The environment must be closed.
    pub(crate) fn copy_env(&self, original: Gc<Env>, copies: &Copies<'_>) {
        let copy = copies.of_fixed(original);
        copy.func.set(Some(copies.of_fixed(original.func())));
        copy.method.set(original.method().map(|method| copies.of_fixed(method)));
        if let Some(spilled) = original.spilled() {
            // SAFETY: the original owns that memory, and is live.
            let own: Box<[Raw]> = unsafe { &*spilled }.into();
            self.add_outside(copy.object(), size_of_val(&*own));
            copy.vars.set(Box::into_raw(own).cast::<Raw>().wrapping_add(1));
        } else {
            copy.vars.set(copy.embedded());
        }
    }

    pub(crate) fn copy_proc(&self, original: Gc<ProcBody>, copies: &Copies<'_>) {
        let copy = copies.of(original.object()).0.word(0).cast::<ProcBody>();
        // SAFETY: the copy is a Proc that nothing refers to yet.
        unsafe { (*copy).func = original.func.map(|func| copies.of_fixed(func)) };
    }

    /// The fiber must have no stacks, so that it owns nothing.
    pub(crate) fn copy_fiber(&self, original: Gc<FiberBody>, copies: &Copies<'_>) {
        let copy = copies.of_fixed(original);
        for link in [&copy.resumer, &copy.resumed, &copy.root] {
            link.set(link.get().map(|other| copies.of_fixed(other)));
        }
        self.add_outside(copy.object(), 0);
    }
}

fn empty_copy(site: &Site) -> Site {
    Site { keys: Keys::unlisted(), name: site.name.clone(), cached: Cell::new(Cached::Position(0)), ..*site }
}
