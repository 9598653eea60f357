//! Marking: the roots, the scan of one object, and the tables that are purged of the dead.

use inlay_heap::{Marker, Model, Slot};

use super::references::Visitor;
use crate::fiber::FiberBody;
use crate::internal::*;
use crate::interp::Stack;

/// A major collection scans a huge array or hash this many elements at a time.
const PIECE: usize = 4096;

struct Marking<'m, 'h> {
    vm: &'m Vm,
    marker: &'m mut Marker<'h>,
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
            self.vm.symbols.mark(symbol);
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
    pub(super) fn for_each_reference(&self, mut visit: impl FnMut(Raw)) {
        self.live_registers().iter().filter(|value| value.bits() != 0).for_each(|&value| visit(value));
        self.with_pins(|pins| pins.iter().for_each(|&value| visit(value)));
        self.unwinding().values().into_iter().for_each(&mut visit);
        for frame in self.frames() {
            let func = (!frame.has(Flags::NATIVE)).then(|| frame.func().value());
            let block = (!frame.has(Flags::BLOCK) || frame.has(Flags::DEFINEE)).then(|| frame.block.get());
            let outer = frame.outer().and_then(Scope::as_env).map(Gc::value);
            let references = [func, block, outer, frame.method().map(Gc::value), frame.env().map(Gc::value)];
            references.into_iter().flatten().for_each(&mut visit);
        }
    }
}

impl Marking<'_, '_> {
    fn stack(&mut self, stack: &Stack) {
        stack.for_each_reference(|value| self.fixed(value));
        stack.clear_dead_registers();
    }

    /// Marks the class and shape of `object`. Neighbours mostly share them.
    #[inline(always)]
    fn class_and_shape(&mut self, object: Obj) {
        let shape = object.shape();
        let key = u64::from(object.class_id().0) << 32 | shape.map_or(0, |shape| u64::from(shape.0));
        if self.vm.collector.last_scanned.replace(key) != key {
            self.fixed(self.vm.class(object.class_id()).value());
            shape.inspect(|&shape| self.vm.shapes.borrow().mark(shape, |name| self.vm.symbols.mark(name)));
        }
    }

    /// Scans the next piece of a huge array or hash, from the end, so that removals cannot hide an element from it.
    /// Returns whether the object is one.
    #[inline(never)]
    fn piece(&mut self, object: Obj) -> bool {
        let (array, hash) = (object.value().as_array(), object.value().as_hash());
        let (len, unscanned) = match (array.and_then(Array::buffer), hash.and_then(Hash::table)) {
            (Some(buffer), _) => (array.map_or(0, Array::count), &mut buffer.unscanned),
            (_, Some(table)) => (table.entries.len(), &mut table.unscanned),
            _ => return false,
        };
        let end = if *unscanned == 0 { len } else { len.min(*unscanned) };
        let start = end.saturating_sub(PIECE);
        if std::mem::replace(unscanned, start) == 0 && start == 0 {
            return false;
        }
        if start > 0 {
            // SAFETY: the object is being scanned, so it is live.
            unsafe { self.marker.scan_again(object.0) };
        }
        array.inspect(|array| self.values(&mut array.elements()[start..end]));
        if let Some(table) = hash.and_then(Hash::table) {
            table.entries[start..end].iter_mut().for_each(|entry| self.values(&mut entry.pair));
            self.fixed(table.default);
        }
        self.vm.with_ivar_table(object, |table| self.table(table));
        true
    }
}

impl Vm {
    /// Visits the roots that compaction may rewrite.
    pub(super) fn visit_tables(&self, visitor: &mut impl Visitor) {
        visitor.cell(&self.main);
        self.hosted.for_each_root(|value| visitor.value(value));
        visitor.table(&mut self.registry.borrow_mut());
        self.globals.borrow_mut().values().for_each(|value| visitor.value(value));
    }

    fn purge_classes(&self, survives: impl Fn(Obj) -> bool) {
        let table = &mut *self.classes.borrow_mut();
        let dead = table.slots.iter_mut().filter_map(|slot| slot.take_if(|class| !survives(class.object())));
        table.free.extend(dead.map(|class| class.id));
    }
}

// SAFETY: the roots are the stack and the VM's tables, and `visit_references` lists what objects hold. Caches are not
// traced: they hold only what a table also holds, or what lasts until a major collection, which empties them.
unsafe impl Model for Vm {
    fn mark_roots(&self, marker: &mut Marker<'_>) {
        let is_major = marker.is_major();
        let mut marking = Marking { vm: self, marker };
        self.collector.last_scanned.set(u64::MAX);
        marking.stack(&self.stack);
        self.visit_tables(&mut marking);
        self.fibers.roots().for_each(|fiber| marking.fixed(fiber.value()));
        if is_major {
            (0..self.builtin_rows().count())
                .for_each(|index| marking.fixed(self.class(ClassId::builtin(index)).value()));
        } else {
            self.collector.lasting.borrow().iter().for_each(|object| marking.fixed(object.value()));
        }
    }

    #[inline]
    unsafe fn scan(&self, object: Slot, marker: &mut Marker<'_>) {
        let (object, is_major) = (Obj(object), marker.is_major());
        let mut marking = Marking { vm: self, marker };
        if is_major {
            marking.class_and_shape(object);
            if object.header().is_spilled() && marking.piece(object) {
                return;
            }
        }
        self.visit_references(object, &mut marking);
        if let Some(fiber) = object.value().cast::<FiberBody>() {
            fiber.stack.borrow().as_ref().inspect(|stack| marking.stack(stack));
        }
    }

    /// A fiber that nothing can resume still has Rust frames to unwind, so it is kept until they have been.
    fn revive(&self, marker: &mut Marker<'_>) -> bool {
        // SAFETY: a started fiber is listed until it ends, and is marked here if nothing else marks it.
        let abandoned = self.fibers.abandon(|fiber| !unsafe { marker.is_marked(fiber.object().0) });
        abandoned.iter().for_each(|fiber| Marking { vm: self, marker }.fixed(fiber.value()));
        !abandoned.is_empty()
    }

    fn purge(&self, marker: &Marker<'_>) {
        // SAFETY: every table holds only objects that have survived until this collection.
        let survives = |object: Obj| unsafe { marker.is_marked(object.0) };
        self.collector.lasting.borrow_mut().clear();
        self.object_ids.borrow_mut().purge(marker.is_major(), survives, |id| self.weak.borrow_mut().forget(id));
        self.side_ivars.borrow_mut().purge(marker.is_major(), survives, |table| {
            self.side_ivar_bytes.update(|bytes| bytes.saturating_sub(table.allocated_bytes()));
        });
        self.shared_strings.borrow_mut().purge(marker.is_major(), survives);
        if marker.is_major() {
            // A table from which variables were removed may have shrunk uncounted.
            let bytes = self.side_ivars.borrow_mut().values_mut().map(|table| table.allocated_bytes()).sum();
            self.side_ivar_bytes.set(bytes);
            self.flush_caches();
            self.purge_classes(survives);
            self.shapes.borrow_mut().sweep();
            self.globals.borrow_mut().purge(&self.symbols);
            self.keyword_lists.purge(|name| self.symbols.is_marked(name));
            self.heap.subtract_outside(self.symbols.sweep());
        }
    }
}
