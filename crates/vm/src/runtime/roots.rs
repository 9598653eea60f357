//! The VM as its heap sees it: the roots, and the tables that are purged of the dead or follow what moves.

use inlay_heap::{Fit, Forwarding, Marker, Model, Movable, Pins, Slot};

use super::vm::Vm;
use crate::code::{Cached, Sight, Site};
use crate::gc::{Marking, Updating, Visitor};
use crate::object::{Header, Kind, Obj, ShapeId};
use crate::value::{ClassId, Raw};

impl Vm {
    #[inline(always)]
    fn marking<'m, 'h>(&'m self, marker: &'m mut Marker<'h>) -> Marking<'m, 'h> {
        Marking { classes: self, last_scanned: &self.collector.last_scanned, marker }
    }

    /// Visits the roots that compaction may rewrite.
    pub(crate) fn visit_tables(&self, visitor: &mut impl Visitor) {
        visitor.cell(&self.main);
        self.hosted.for_each_root(|value| visitor.value(value));
        visitor.table(&mut self.registry.borrow_mut());
        self.globals.borrow_mut().values().for_each(|value| visitor.value(value));
    }

    /// Keeps the shapes that sites know through a major collection that goes on in steps. An object that it has
    /// scanned already can take one from a site with no barrier.
    pub(crate) fn keep_known_shapes(&self) {
        let linked = self.linked.borrow();
        linked.iter().flat_map(|func| func.sites()).filter_map(Site::layout).for_each(|key| self.mark_shape(key));
        self.tier().inspect(|tier| tier.for_each_shape(&mut |key| self.mark_shape(key)));
    }

    /// Takes what has died out of the sites and profiles of the code that has not.
    fn purge_code(&self, survives: impl Fn(Obj) -> bool) {
        let is_alive = |class: ClassId| survives(self.class(class).object());
        let has_shape = |header: Header| self.shapes.borrow().is_marked(ShapeId(header.detail()));
        let is_still_seen = |sight| match sight {
            Sight::Layout(header) => is_alive(header.class()) && (header.kind() != Kind::Object || has_shape(header)),
            Sight::Block(func) => survives(func.object()),
        };
        let mut linked = self.linked.borrow_mut();
        for dead in linked.extract_if(.., |func| !survives(func.object())) {
            self.recorder.as_ref().inspect(|recorder| recorder.bury(dead));
        }
        for site in linked.iter().flat_map(|func| func.sites()) {
            // A shape that only passing objects have is often without any now, and its sites must stay warm.
            site.layout().inspect(|&key| self.mark_shape(key));
            site.purge(is_alive, &survives);
        }
        linked.iter().filter_map(|func| func.profile()).for_each(|profile| profile.purge(is_still_seen));
    }
}

// SAFETY: the roots are the stack and the VM's tables, and `visit_references` lists what objects hold. Sites are not
// traced: they hold only what a table also holds, or what lasts until a major collection, which purges them.
unsafe impl Model for Vm {
    fn mark_roots(&self, marker: &mut Marker<'_>) {
        let is_major = marker.is_major();
        let mut marking = self.marking(marker);
        self.collector.last_scanned.set(u64::MAX);
        marking.stack(&self.stack);
        self.visit_tables(&mut marking);
        self.fibers.roots().for_each(|fiber| marking.fixed(fiber.value()));
        if is_major {
            (0..self.builtin_rows().count())
                .for_each(|index| marking.fixed(self.class(ClassId::builtin(index)).value()));
        } else {
            self.lasting.borrow().iter().for_each(|object| marking.fixed(object.value()));
            if self.collector.has_unlisted_classes.take() {
                self.all_classes().into_iter().for_each(|class| marking.fixed(class.value()));
            }
        }
    }

    #[inline]
    unsafe fn scan(&self, object: Slot, marker: &mut Marker<'_>) {
        self.marking(marker).scan(Obj(object));
    }

    unsafe fn waste(&self, object: Slot) -> usize {
        self.waste_of(Obj(object), self.collector.is_growing.get())
    }

    /// A fiber that nothing can resume still has Rust frames to unwind, so it is kept until they have been.
    fn revive(&self, marker: &mut Marker<'_>) -> bool {
        // SAFETY: a started fiber is listed until it ends, and is marked here if nothing else marks it.
        let abandoned = self.fibers.abandon(|fiber| !unsafe { marker.is_marked(fiber.object().0) });
        abandoned.iter().for_each(|fiber| self.marking(marker).fixed(fiber.value()));
        !abandoned.is_empty()
    }

    fn purge(&self, marker: &Marker<'_>) {
        // SAFETY: every table holds only objects that have survived until this collection.
        let survives = |object: Obj| unsafe { marker.is_marked(object.0) };
        self.lasting.borrow_mut().clear();
        self.size_sites(marker.is_major(), survives);
        self.object_ids.borrow_mut().purge(marker.is_major(), survives, |id| self.weak.borrow_mut().forget(id));
        self.side_ivars.borrow_mut().purge(marker.is_major(), survives, |table| {
            self.side_ivar_bytes.update(|bytes| bytes.saturating_sub(table.allocated_bytes()));
        });
        self.shared_strings.borrow_mut().purge(marker.is_major(), survives);
        self.tracing.purge(&self.heap, marker.is_major(), survives);
        if marker.is_major() {
            self.sampler.as_ref().inspect(|sampler| sampler.forget_addresses());
            // A table from which variables were removed may have shrunk uncounted.
            let bytes = self.side_ivars.borrow_mut().values_mut().map(|table| table.allocated_bytes()).sum();
            self.side_ivar_bytes.set(bytes);
            self.tier().inspect(|tier| tier.purge(&survives));
            self.purge_code(survives);
            self.purge_assumptions(survives);
            self.purge_classes(survives);
            self.shapes.borrow_mut().sweep();
            self.globals.borrow_mut().purge(&self.symbols);
            self.keyword_lists.purge(|name| self.symbols.is_marked(name));
            self.heap.subtract_outside(self.symbols.sweep());
        }
    }
}

// SAFETY: what any stack refers to is pinned, and every other reference is in `visit_references`, `visit_tables` or
// the side tables.
unsafe impl Movable for Vm {
    fn pin_roots(&self, pins: &Pins<'_>) {
        // SAFETY: the collection that has just ended kept all that the stacks refer to.
        let pin = |value: Raw| value.object().into_iter().for_each(|object| unsafe { pins.pin(object.0) });
        self.tier().inspect(|tier| tier.for_each_object(&mut |object| pin(object.value())));
        self.stack.for_each_reference(pin);
        for fiber in self.fibers.with_stacks() {
            fiber.stack.borrow().as_ref().inspect(|stack| stack.for_each_reference(pin));
        }
    }

    unsafe fn fit(&self, object: Slot) -> Fit {
        self.fit_of(object)
    }

    unsafe fn refit(&self, from: Slot, to: Slot) {
        // SAFETY: the heap makes the same promise.
        unsafe { self.move_to_fit(from, to) }
    }

    unsafe fn shrink(&self, object: Slot) {
        self.classes.shrink(Obj(object));
    }

    unsafe fn moved(&self, from: Slot, to: Slot) {
        let (from, to) = (Obj(from), Obj(to));
        if to.header().has(Header::HAS_ID)
            && let Some(id) = self.object_ids.borrow_mut().rekey(from, to)
            && let Some(object) = self.weak.borrow_mut().objects.get_mut(id)
        {
            *object = to;
        }
        if to.header().has(Header::HAS_SIDE_IVARS) {
            self.side_ivars.borrow_mut().rekey(from, to);
        }
        if let Some(string) = to.value().as_str().filter(|_| to.header().has(Header::IS_SHARED)) {
            self.follow_shared_string(from, string);
        }
        self.follow_traced_object(from, to);
    }

    unsafe fn update(&self, object: Slot, forwarding: &Forwarding<'_>) {
        self.visit_references(Obj(object), &mut Updating(forwarding));
    }

    unsafe fn update_parts(&self, object: Slot, parts: impl Iterator<Item = u32>, forwarding: &Forwarding<'_>) {
        Updating(forwarding).parts(self, Obj(object), parts);
    }

    fn update_roots(&self, forwarding: &Forwarding<'_>) {
        let mut updating = Updating(forwarding);
        self.visit_tables(&mut updating);
        for site in self.linked.borrow().iter().flat_map(|func| func.sites()).filter(|site| site.keys.is_filled()) {
            if let Cached::Constant { mut value, scope } = site.cached.get() {
                updating.value(&mut value);
                site.cached.set(Cached::Constant { value, scope });
            }
        }
        self.collector.site_sizes.update(|object| updating.follow(object));
    }
}
