//! The fields of plain objects: in the slot, or spilled to a buffer.

use inlay_heap::Fit;

use super::array::copy_values;
use super::header::{Header, Kind};
use super::objects::Objects;
use super::ordered::Ordered;
use super::reference::Obj;
use super::shape::ShapeId;
use crate::value::{ClassId, Raw};

pub(crate) type IvarTable = Ordered<Raw>;

/// Spilled fields are allocated in steps, so that the shape's length tells the buffer's size.
pub(crate) fn spill_capacity(len: usize) -> usize {
    len.next_multiple_of(4).max(4)
}

impl Obj {
    /// Where a shaped object's fields start.
    #[inline(always)]
    pub fn fields(self) -> *mut Raw {
        // SAFETY: a spilled object's body is the pointer to its fields.
        if self.header().is_spilled() { unsafe { self.body::<*mut Raw>().read() } } else { self.body() }
    }

    pub(crate) fn set_shape(self, shape: ShapeId, spilled: bool) {
        self.update_header(|header| header.with_detail(shape.0).with(Header::SPILLED, spilled));
    }

    /// The shape of a plain object whose variables are not in a table.
    #[inline]
    pub fn shape(self) -> Option<ShapeId> {
        Some(ShapeId::of(self)).filter(|&shape| self.kind() == Kind::Object && shape != ShapeId::TABLE)
    }
}

/// What a spilled object's body points just past: the buffer's capacity, since its shape may be freed before it is.
const CAPACITY_WORDS: usize = 1;

/// Frees what a plain object holds outside its slot, and returns how much that was.
///
/// # Safety
/// The object's body must be overwritten or never used again.
pub(crate) unsafe fn release_fields(object: Obj) -> usize {
    let bytes = spilled_bytes(object);
    // SAFETY: the header says which of the two allocations the body points to.
    unsafe {
        if ShapeId::of(object) == ShapeId::TABLE {
            drop(object.body::<Option<Box<IvarTable>>>().read());
        } else if object.header().is_spilled() {
            drop(Box::from_raw(std::ptr::slice_from_raw_parts_mut(object.fields().sub(CAPACITY_WORDS), bytes / 8)));
        }
    }
    bytes
}

/// The memory that a plain object holds outside its slot.
pub(crate) fn spilled_bytes(object: Obj) -> usize {
    // SAFETY: the header says which of the two allocations the body points to.
    unsafe {
        if ShapeId::of(object) == ShapeId::TABLE {
            let table = &*object.body::<Option<Box<IvarTable>>>();
            table.as_ref().map_or(0, |table| size_of::<IvarTable>() + table.allocated_bytes())
        } else if object.header().is_spilled() {
            (object.fields().sub(CAPACITY_WORDS).read().bits() as usize + CAPACITY_WORDS) * 8
        } else {
            0
        }
    }
}

impl Objects {
    /// # Safety
    /// The object must have that field.
    #[inline(always)]
    pub(crate) unsafe fn store_field(&self, object: Obj, index: usize, value: Raw) {
        // SAFETY: the caller's promise.
        unsafe { object.fields().add(index).write(value) };
        self.barrier(object, value);
    }

    /// The fields of a shaped object, until it next changes.
    pub(crate) fn fields_of<'a>(&self, object: Obj, shape: ShapeId) -> &'a mut [Raw] {
        // SAFETY: an object has as many initialised fields as its shape says.
        unsafe { std::slice::from_raw_parts_mut(object.fields(), self.shapes.borrow().len(shape)) }
    }

    /// A new object of `class` with the variables of `object`, if those lie in its slot.
    pub(crate) fn copy_embedded(&self, object: Obj, class: ClassId) -> Option<Obj> {
        let shape = object.shape().filter(|_| !object.header().is_spilled())?;
        let size_class = self.heap.size_classes().holding(object.slot_size())?;
        let copy = self.allocate_slot(size_class, Header::new(Kind::Object, class).with_detail(shape.0));
        self.keep_shape(shape);
        let fields = self.fields_of(object, shape);
        // SAFETY: the new slot is as large as the old, and so has room for as many fields.
        unsafe { copy_values(fields.as_ptr(), copy.body(), fields.len()) };
        Some(copy)
    }

    /// Whether an object with this header can gain a field where its others are.
    pub(crate) fn has_room_for_field(&self, header: Header) -> bool {
        let (shapes, shape) = (self.shapes.borrow(), ShapeId(header.detail()));
        let is_buffer_full = header.is_spilled() && shapes.len(shape) == spill_capacity(shapes.len(shape));
        !shapes.is_full(shape) && !is_buffer_full
    }

    /// The barrier for a shape: a major collection may already have scanned the object that takes it.
    pub(crate) fn keep_shape(&self, shape: ShapeId) {
        if self.heap.is_marking() {
            self.shapes.borrow().mark(shape, |name| self.symbols.mark(name));
        }
    }

    /// Points the body at a new buffer with the same fields. The caller then sets a spilled shape.
    pub(crate) fn spill_fields(&self, object: Obj, shape: ShapeId, capacity: usize) {
        let mut buffer = vec![Raw::NIL; capacity + CAPACITY_WORDS].into_boxed_slice();
        let fields = self.fields_of(object, shape);
        buffer[0] = Raw::from_bits(capacity as u64);
        buffer[CAPACITY_WORDS..][..fields.len()].copy_from_slice(fields);
        self.add_outside(object, size_of_val(&*buffer));
        // SAFETY: the body is overwritten straight after its old buffer is freed.
        unsafe {
            self.heap.subtract_outside(release_fields(object));
            object.body::<*mut Raw>().write(Box::into_raw(buffer).cast::<Raw>().add(CAPACITY_WORDS));
        }
    }

    /// Gives a plain object, whose words are copied from another, a buffer or a table of its own.
    pub(super) fn unshare_fields(&self, object: Obj) {
        // SAFETY: the header says which of the two allocations the body points to, and the other object frees that.
        unsafe {
            if ShapeId::of(object) == ShapeId::TABLE {
                let body = object.body::<Option<Box<IvarTable>>>();
                body.write((*body).clone());
            } else if object.header().is_spilled() {
                let buffer = std::slice::from_raw_parts(object.fields().sub(CAPACITY_WORDS), spilled_bytes(object) / 8);
                object
                    .body::<*mut Raw>()
                    .write(Box::<[Raw]>::into_raw(buffer.into()).cast::<Raw>().add(CAPACITY_WORDS));
            } else {
                return;
            }
        }
        self.add_outside(object, spilled_bytes(object));
    }

    /// The slot that would suit a plain object now. The shape that it would need there is made ready.
    pub(crate) fn fit_object(&self, object: Obj) -> Fit {
        let classes = self.heap.size_classes();
        let Some(shape) = object.shape() else { return Fit::Same };
        let mut shapes = self.shapes.borrow_mut();
        let Some(best) = classes.fitting(8 + 8 * shapes.len(shape)) else { return Fit::Same };
        // An object keeps the room that most of its class needs, unless it is far from using it.
        if !object.header().is_spilled() && classes.size_of(best) * 2 > object.slot_size() {
            return Fit::Same;
        }
        let names = shapes.names(shape);
        shapes.with_names(ShapeId::root(best), &names).map_or(Fit::Same, |_| Fit::Refit(best))
    }

    /// # Safety
    /// `to` must be a new slot of the class that `fit_object` asked for, with the header of `from`.
    pub(crate) unsafe fn refit_object(&self, from: Obj, to: Obj) {
        let (shape, classes) = (ShapeId::of(from), self.heap.size_classes());
        let names = self.shapes.borrow().names(shape);
        let root = classes.fitting(to.slot_size()).map(ShapeId::root);
        let embedded = root.and_then(|root| self.shapes.borrow_mut().with_names(root, &names));
        to.set_shape(embedded.expect("`fit_object` made this shape"), false);
        // SAFETY: the new slot holds the fields, and the old body is not used again.
        unsafe {
            from.fields().copy_to_nonoverlapping(to.body(), names.len());
            self.heap.subtract_outside(release_fields(from));
        }
    }
}
