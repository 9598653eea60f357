//! Compaction: which objects may move, and the rewriting of references to them.

use inlay_heap::{Fit, Forwarding, Slot};

use super::references::{Visitor, outside_bytes};
use crate::class::Classes;
use crate::object::{Array, Hash, Header, Kind, Obj, Str};
use crate::value::Raw;

/// A larger buffer is left its spare room, since copying it would make a step too long.
const MOST_SHRUNK: usize = 64 << 10;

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

    /// About how many bytes moving `object` would take back. While the heap `is_growing`, room in a slot is no waste:
    /// it may yet be filled.
    pub(crate) fn waste_of(&self, object: Obj, is_growing: bool) -> usize {
        let needed = match (object.kind(), object.shape()) {
            _ if is_growing && !object.header().is_spilled() => return 0,
            // Asking for its fit would make shapes.
            (_, Some(shape)) if object.header().is_spilled() => 8 + size_of_val(self.fields_of(object, shape)),
            (Kind::String | Kind::Array | Kind::Hash, _) => match self.fit_of(object.0) {
                Fit::Refit(class) => self.heap.size_classes().size_of(class),
                _ => return self.spare_bytes(object),
            },
            _ => return 0,
        };
        let fits = needed <= self.heap.size_classes().largest_size();
        if fits { (object.slot_size() + outside_bytes(self, object)).saturating_sub(needed) } else { 0 }
    }

    /// The room in the buffer of `object` that it does not use, if that is worth taking back.
    fn spare_bytes(&self, object: Obj) -> usize {
        let spare = match object.kind() {
            _ if !object.header().is_spilled() => return 0,
            Kind::String => Str::wrap(object).storage(self).spare_bytes(),
            Kind::Array if object.header().has(Header::IS_STORE) => return 0,
            Kind::Array => 8 * (Array::wrap(object).room() - Array::wrap(object).count()),
            Kind::Hash => Hash::wrap(object).spare_bytes(),
            _ => return 0,
        };
        let whole = outside_bytes(self, object);
        if whole <= MOST_SHRUNK && spare > whole / 8 { spare } else { 0 }
    }

    /// Takes back the spare room in the buffer of `object`.
    pub(crate) fn shrink(&self, object: Obj) {
        match object.kind() {
            _ if self.spare_bytes(object) == 0 => {}
            Kind::String => Str::wrap(object).storage(self).shrink(),
            Kind::Array => Array::wrap(object).move_to_buffer(self, 0, Array::wrap(object).count()),
            _ => Hash::wrap(object).shrink(self),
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
