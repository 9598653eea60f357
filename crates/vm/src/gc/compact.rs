//! Compaction: which objects may move, and the rewriting of references to them.
//!
//! It follows a major collection directly, so every cache is empty and needs no rewriting.

use inlay_heap::{Fit, Forwarding, Movable, Pins, Slot};

use super::references::Visitor;
use crate::internal::*;

struct Updating<'f, 'h>(&'f Forwarding<'h>);

impl Updating<'_, '_> {
    #[inline(always)]
    fn follow(&self, object: Obj) -> Obj {
        // SAFETY: a reference in a root or in a live object was live when compaction began.
        Obj(unsafe { self.0.follow(object.0) })
    }
}

impl Visitor for Updating<'_, '_> {
    #[inline(always)]
    fn value(&mut self, place: &mut Raw) {
        if let Some(moved) = place.object().map(|object| self.follow(object).value()).filter(|moved| moved != place) {
            *place = moved;
        }
    }
}

// SAFETY: what any stack refers to is pinned, and every other reference is in `visit_references`, `visit_tables` or
// the side tables.
unsafe impl Movable for Vm {
    fn pin_roots(&self, pins: &Pins<'_>) {
        // SAFETY: the collection that has just ended kept all that the stacks refer to.
        let pin = |value: Raw| value.object().into_iter().for_each(|object| unsafe { pins.pin(object.0) });
        self.stack.for_each_reference(pin);
        for fiber in self.fibers.with_stacks() {
            fiber.stack.borrow().as_ref().inspect(|stack| stack.for_each_reference(pin));
        }
    }

    unsafe fn fit(&self, object: Slot) -> Fit {
        let object = Obj(object);
        match object.kind() {
            Kind::Class | Kind::Method | Kind::Func | Kind::Fiber => Fit::Fixed,
            Kind::Object => self.fit_object(object),
            Kind::String => Str::wrap(object).storage(self).fit(),
            Kind::Array => Array::wrap(object).fit(self),
            Kind::Hash => Hash::wrap(object).fit(self),
            _ => Fit::Same,
        }
    }

    unsafe fn refit(&self, from: Slot, to: Slot) {
        let (from, to) = (Obj(from), Obj(to));
        // SAFETY: each kind is given the slot that its own `fit` asked for.
        unsafe {
            match from.kind() {
                Kind::Object => self.refit_object(from, to),
                Kind::String => Str::wrap(from).storage(self).refit(to.0),
                Kind::Array => Array::wrap(from).refit(self, to),
                Kind::Hash => Hash::wrap(from).refit(self, to),
                kind => unreachable!("a {kind:?} keeps its size"),
            }
        }
    }

    unsafe fn update(&self, object: Slot, forwarding: &Forwarding<'_>) {
        // A side table still has a moved object under its old address, and is rewritten whole with the roots.
        self.visit_references(Obj(object), &mut Updating(forwarding));
    }

    fn update_roots(&self, forwarding: &Forwarding<'_>) {
        let mut updating = Updating(forwarding);
        self.visit_tables(&mut updating);
        self.object_ids.borrow_mut().rekey(|object| updating.follow(object));
        self.weak.borrow_mut().objects.values_mut().for_each(|object| *object = updating.follow(*object));
        self.shared_strings.borrow_mut().update(|object| updating.follow(object));
        let mut side_ivars = self.side_ivars.borrow_mut();
        side_ivars.rekey(|object| updating.follow(object));
        side_ivars.values_mut().for_each(|table| updating.table(table));
    }
}
