//! Marking: the scan of one object or one stack.

use std::cell::Cell;

use inlay_heap::Marker;

use super::references::Visitor;
use crate::class::Classes;
use crate::code::{FiberBody, Flags, Scope, Stack};
use crate::object::{Gc, Header, Kind, Obj, ShapeId};
use crate::value::Raw;

/// Finding a reference among the frames takes as long as scanning this many bytes.
const STACK_REFERENCE_COST: usize = 32;

pub(crate) struct Marking<'m, 'h> {
    pub(crate) classes: &'m Classes,
    /// The class and shape of the last object scanned, which are marked already.
    pub(crate) last_scanned: &'m Cell<u64>,
    pub(crate) marker: &'m mut Marker<'h>,
}

impl Visitor for Marking<'_, '_> {
    #[inline(always)]
    fn value(&mut self, place: &mut Raw) {
        self.fixed(*place);
    }

    #[inline(always)]
    fn fixed(&mut self, value: Raw) {
        if let Some(object) = value.object() {
            // SAFETY: a reference in a root or in a live object is to a live object.
            unsafe { self.marker.mark(object.0) }
        } else if let Some(symbol) = value.as_sym().filter(|_| self.marker.is_major()) {
            self.classes.symbols.mark(symbol);
        }
    }

    fn shape(&mut self, key: u32) {
        if self.marker.is_major() {
            self.classes.mark_shape(key);
        }
    }

    #[inline(always)]
    fn values(&mut self, places: &mut [Raw]) {
        self.marker.spend(size_of_val(places));
        places.iter().for_each(|&value| self.fixed(value));
    }
}

impl Stack {
    /// Visits what the stack refers to. Rust code may hold copies of any of it, so none of it may move.
    pub(crate) fn for_each_reference(&self, mut visit: impl FnMut(Raw)) {
        self.live_registers().iter().filter(|value| value.bits() != 0).for_each(|&value| visit(value));
        self.with_pins(|pins| pins.iter().for_each(|&value| visit(value)));
        self.unwinding().values().into_iter().for_each(&mut visit);
        for frame in self.frames() {
            let func = (!frame.has(Flags::NATIVE)).then(|| frame.func().value());
            let block = (!frame.has(Flags::BLOCK) || frame.has(Flags::DEFINEE)).then(|| frame.block.get());
            let outer = frame.outer().and_then(Scope::as_env).map(Gc::value);
            let references = [func, block, outer, frame.method().map(Gc::value), frame.env().map(Gc::value)];
            references.into_iter().flatten().for_each(&mut visit);
            if let Some(compiled) = self.compiled().filter(|_| frame.has(Flags::COMPILED)) {
                compiled.for_each_reference(frame, &mut visit);
            }
        }
    }
}

impl Marking<'_, '_> {
    pub(crate) fn stack(&mut self, stack: &Stack) {
        stack.for_each_reference(|value| {
            self.marker.spend(STACK_REFERENCE_COST);
            self.fixed(value);
        });
        stack.clear_dead_registers();
    }

    /// Marks the class and shape of `object`. Neighbours mostly share them.
    #[inline(always)]
    fn class_and_shape(&mut self, object: Obj) {
        let shape = object.shape();
        let key = u64::from(object.class_id().0) << 32 | shape.map_or(0, |shape| u64::from(shape.0));
        if self.last_scanned.replace(key) != key {
            self.fixed(self.classes.class(object.class_id()).value());
            shape.inspect(|&shape| self.classes.shapes.borrow().mark(shape, |name| self.classes.symbols.mark(name)));
        }
    }
}

impl Classes {
    pub(crate) fn mark_shape(&self, key: u32) {
        self.shapes.borrow().mark(ShapeId(Header(key.into()).detail()), |name| self.symbols.mark(name));
    }

    pub(crate) fn purge_classes(&self, survives: impl Fn(Obj) -> bool) {
        let table = &mut *self.class_table.borrow_mut();
        let dead = table.slots.iter_mut().filter_map(|slot| slot.take_if(|class| !survives(class.object())));
        table.free.extend(dead.map(|class| class.id));
    }
}

impl Marking<'_, '_> {
    #[inline(always)]
    pub fn scan(&mut self, object: Obj) {
        if self.marker.is_major() {
            self.class_and_shape(object);
        }
        if object.header().is_spilled() && object.kind() != Kind::String && self.scan_long(object) {
            return;
        }
        self.classes.visit_references(object, self);
        if let Some(fiber) = object.value().cast::<FiberBody>() {
            fiber.stack.borrow().as_ref().inspect(|stack| self.stack(stack));
        }
    }
}
