//! Instance variables, in their three homes: fields that a shape describes (in the slot or spilled), a sparse table
//! for an object with too many variables or orders, and a table aside for objects that are not plain.

use inlay_heap::Fit;

use super::ordered::Ordered;
use super::shape::{MAX_FIELDS, ShapeId};
use crate::internal::*;

pub(crate) type IvarTable = Ordered<Raw>;

/// A class whose instances have forked the tree of shapes this often gets no more new shapes.
const MAX_FORKS: u8 = 32;

/// Spilled fields are allocated in steps, so that the shape's length tells the buffer's size.
fn spill_capacity(len: usize) -> usize {
    len.next_multiple_of(4).max(4)
}

impl Obj {
    /// Where a shaped object's fields start.
    #[inline(always)]
    pub fn fields(self) -> *mut Raw {
        // SAFETY: a spilled object's body is the pointer to its fields.
        if self.header().is_spilled() { unsafe { self.body::<*mut Raw>().read() } } else { self.body() }
    }

    fn set_shape(self, shape: ShapeId, spilled: bool) {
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
    let bytes = outside_bytes(object);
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
pub(crate) fn outside_bytes(object: Obj) -> usize {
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

impl Vm {
    /// A plain object with no variables, in a slot of the size that its class has learnt.
    pub(crate) fn new_object(&self, class: Gc<Class>) -> Obj {
        assert!(!class.id.implies_layout(), "no plain object has that class");
        let size_class = self.instance_size_class(class);
        let header = Header::new(Kind::Object, class.id);
        if self.options.shapes {
            return self.allocate_slot(size_class, header.with_detail(ShapeId::root(size_class).0));
        }
        let object = self.allocate_slot(self.heap.size_classes().smallest(), header.with_detail(ShapeId::TABLE.0));
        // SAFETY: every slot has a body word, and this is what it holds in an object of that shape.
        unsafe { object.body::<Option<Box<IvarTable>>>().write(None) };
        object
    }

    /// The fields of a shaped object, until it next changes.
    pub(crate) fn fields_of<'a>(&self, object: Obj, shape: ShapeId) -> &'a mut [Raw] {
        // SAFETY: an object has as many initialised fields as its shape says.
        unsafe { std::slice::from_raw_parts_mut(object.fields(), self.shapes.borrow().len(shape)) }
    }

    /// Runs `action` on the table of an object that has no shape, if it has one.
    #[inline]
    pub(crate) fn with_ivar_table<R>(&self, object: Obj, action: impl FnOnce(&mut IvarTable) -> R) -> Option<R> {
        if object.kind() == Kind::Object {
            debug_assert!(object.shape().is_none());
            // SAFETY: that is the body of an object of the table shape, and no other reference to it is held.
            unsafe { &mut *object.body::<Option<Box<IvarTable>>>() }.as_deref_mut().map(action)
        } else if let Some(class) = object.value().cast::<Class>() {
            class.tables.borrow_mut().rare.as_mut().map(|rare| action(&mut rare.ivars))
        } else if object.header().has(Header::HAS_SIDE_IVARS) {
            self.side_ivars.borrow_mut().get_mut(object).map(action)
        } else {
            None
        }
    }

    /// A new object of `class` with the variables of `object`, if those lie in its slot.
    pub(crate) fn copy_embedded(&self, object: Obj, class: ClassId) -> Option<Obj> {
        let shape = object.shape().filter(|_| !object.header().is_spilled())?;
        let size_class = self.heap.size_classes().holding(object.slot_size())?;
        let copy = self.allocate_slot(size_class, Header::new(Kind::Object, class).with_detail(shape.0));
        self.keep_shape(shape);
        let fields = self.fields_of(object, shape);
        // SAFETY: the new slot is as large as the old, and so has room for as many fields.
        unsafe { super::array::copy_values(fields.as_ptr(), copy.body(), fields.len()) };
        Some(copy)
    }

    #[inline]
    pub(crate) fn ivar(&self, owner: Raw, name: Sym) -> Option<Raw> {
        let object = owner.object()?;
        match object.shape() {
            Some(shape) => self.shapes.borrow().index_of(shape, name).map(|index| self.fields_of(object, shape)[index]),
            None => self.with_ivar_table(object, |table| table.get(name).copied())?,
        }
    }

    /// Every variable, hidden ones too, in the order of first assignment.
    pub(crate) fn ivars(&self, object: Obj) -> Vec<(Sym, Raw)> {
        match object.shape() {
            Some(shape) => {
                self.shapes.borrow().names(shape).into_iter().zip(self.fields_of(object, shape).to_vec()).collect()
            }
            None => self
                .with_ivar_table(object, |table| table.iter().map(|(name, &value)| (name, value)).collect())
                .unwrap_or_default(),
        }
    }

    /// Sets a variable, whether or not the object is frozen.
    pub(crate) fn store_ivar(&self, object: Obj, name: Sym, value: Raw) {
        self.barrier(object, value);
        let Some(shape) = object.shape() else { return self.store_in_table(object, name, value) };
        let index = self.shapes.borrow().index_of(shape, name);
        if let Some(index) = index {
            self.fields_of(object, shape)[index] = value;
        } else if self.add_field(object, shape, name, value).is_none() {
            self.move_to_table(object);
            self.store_in_table(object, name, value);
        }
    }

    pub(crate) fn remove_ivar(&self, object: Obj, name: Sym) -> Option<Raw> {
        self.ivar(object.value(), name)?;
        // Removal is rare, and in a table it cannot multiply shapes.
        if object.shape().is_some() {
            self.move_to_table(object);
        }
        self.with_ivar_table(object, |table| table.remove(name))?
    }

    /// The barrier for a shape: a major collection may already have scanned the object that takes it.
    pub(crate) fn keep_shape(&self, shape: ShapeId) {
        if self.heap.is_marking() {
            self.shapes.borrow().mark(shape, |name| self.symbols.mark(name));
        }
    }

    /// Returns `None` where the object should have a table instead.
    fn add_field(&self, object: Obj, shape: ShapeId, name: Sym, value: Raw) -> Option<()> {
        let (len, is_full) = (self.shapes.borrow().len(shape), self.shapes.borrow().is_full(shape));
        if len == MAX_FIELDS {
            return None;
        }
        let mut from = shape;
        if is_full {
            let names = self.shapes.borrow().names(shape);
            from = self.shapes.borrow_mut().with_names(ShapeId::SPILLED, &names)?;
        }
        let next = self.next_shape(object, from, name)?;
        self.keep_shape(next);
        let spilled = is_full || object.header().is_spilled();
        if spilled {
            self.learn_instance_size(self.real_class(object.value()), len + 1);
            if is_full || len == spill_capacity(len) {
                self.spill_fields(object, shape, spill_capacity(len + 1));
            }
        }
        object.set_shape(next, spilled);
        // SAFETY: either the shape was not full, or the buffer has just been given room.
        unsafe { object.fields().add(len).write(value) };
        Some(())
    }

    fn next_shape(&self, object: Obj, from: ShapeId, name: Sym) -> Option<ShapeId> {
        let mut shapes = self.shapes.borrow_mut();
        if shapes.transition(from, name).is_none() && shapes.would_fork(from) {
            let class = self.real_class(object.value());
            class.forks.set(Some(class.forks.get() + 1).filter(|&forks| forks <= MAX_FORKS)?);
        }
        shapes.extend(from, name)
    }

    /// Points the body at a new buffer with the same fields. The caller then sets a spilled shape.
    fn spill_fields(&self, object: Obj, shape: ShapeId, capacity: usize) {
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

    fn move_to_table(&self, object: Obj) {
        let ivars = self.ivars(object);
        // SAFETY: the body is overwritten straight after its old buffer is freed, to suit the new shape.
        unsafe {
            self.heap.subtract_outside(release_fields(object));
            object.body::<Option<Box<IvarTable>>>().write(None);
        }
        object.set_shape(ShapeId::TABLE, false);
        ivars.into_iter().for_each(|(name, value)| self.store_in_table(object, name, value));
    }

    fn store_in_table(&self, object: Obj, name: Sym, value: Raw) {
        self.keep_symbol(name);
        if let Some(class) = object.value().cast::<Class>() {
            if let Some(place) = class.tables.borrow_mut().rare.as_mut().and_then(|rare| rare.ivars.get_mut(name)) {
                return *place = value;
            }
            return self.edit_rare(class, |rare| rare.ivars.insert(name, value));
        } else if object.kind() != Kind::Object {
            object.update_header(|header| header.with(Header::HAS_SIDE_IVARS, true));
            let mut tables = self.side_ivars.borrow_mut();
            let table = tables.get_or_insert(object, IvarTable::default);
            let before = table.allocated_bytes();
            table.insert(name, value);
            return self.side_ivar_bytes.update(|bytes| bytes + table.allocated_bytes().saturating_sub(before));
        }
        let before = outside_bytes(object);
        // SAFETY: that is the body of an object of the table shape, and no other reference to it is held.
        unsafe { &mut *object.body::<Option<Box<IvarTable>>>() }.get_or_insert_default().insert(name, value);
        let grown = outside_bytes(object).saturating_sub(before);
        if grown > 0 {
            self.add_outside(object, grown);
        }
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
