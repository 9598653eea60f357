//! Compaction: which objects may move, and the rewriting of references to them.

use inlay_heap::{Fit, Forwarding, Slot};

use super::references::Visitor;
use crate::class::Classes;
use crate::object::{Array, Hash, Kind, Obj, Str};
use crate::value::Raw;

pub(crate) struct Updating<'f, 'h>(pub &'f Forwarding<'h>);

impl Updating<'_, '_> {
    #[inline(always)]
    pub(crate) fn follow(&self, object: Obj) -> Obj {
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

impl Classes {
    /// The slot that would suit `object` now.
    pub(crate) fn fit_of(&self, object: Slot) -> Fit {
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

    /// # Safety
    /// `to` must be a new slot of the class that `fit_of` asked for, with the header of `from`.
    pub(crate) unsafe fn move_to_fit(&self, from: Slot, to: Slot) {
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
}
