//! Instance variables, in their three homes: fields that a shape describes (in the slot or spilled), a sparse table
//! for an object with too many variables or orders, and a table aside for objects that are not plain.

use super::hierarchy::{Class, Classes};
use crate::object::{
    Gc, Header, IvarTable, Kind, MAX_FIELDS, Obj, ShapeId, release_fields, spill_capacity, spilled_bytes,
};
use crate::value::{Raw, Sym};

/// A class whose instances have forked the tree of shapes this often gets no more new shapes.
const MAX_FORKS: u8 = 32;

impl Classes {
    /// A plain object with no variables, in a slot of the size that its class has learnt.
    pub(crate) fn new_object(&self, class: Gc<Class>) -> Obj {
        let (header, size_class) = self.blank_instance(class);
        let object = self.allocate_slot(size_class, header);
        // SAFETY: every slot has a body word. In an object with no shape, zero says that it has no table yet.
        unsafe { object.body::<usize>().write(0) };
        object
    }

    /// The header and the slot of a new plain object.
    #[inline]
    pub(crate) fn blank_instance(&self, class: Gc<Class>) -> (Header, inlay_heap::SizeClass) {
        assert!(!class.id.implies_layout(), "no plain object has that class");
        let (header, size_class) = (Header::new(Kind::Object, class.id), self.instance_size_class(class));
        if self.uses_shapes {
            (header.with_detail(ShapeId::root(size_class).0), size_class)
        } else {
            (header.with_detail(ShapeId::TABLE.0), self.heap.size_classes().smallest())
        }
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
        match object.shape() {
            Some(shape) => _ = self.store_in_shaped(object, shape, name, value),
            None => {
                self.barrier(object, value);
                self.store_in_table(object, name, value);
            }
        }
    }

    /// Sets a variable of an object that has `shape`. Returns its index if any object of that shape could take it by a
    /// store to that field and a change of shape alone.
    #[inline]
    pub(crate) fn store_in_shaped(&self, object: Obj, shape: ShapeId, name: Sym, value: Raw) -> Option<usize> {
        self.barrier(object, value);
        let index = self.shapes.borrow().index_of(shape, name);
        if let Some(index) = index {
            self.fields_of(object, shape)[index] = value;
            return Some(index);
        }
        let (len, has_room) = (self.shapes.borrow().len(shape), self.has_room_for_field(object.header()));
        if self.add_field(object, shape, name, value).is_none() {
            self.move_to_table(object);
            self.store_in_table(object, name, value);
            return None;
        }
        has_room.then_some(len)
    }

    pub(crate) fn remove_ivar(&self, object: Obj, name: Sym) -> Option<Raw> {
        self.ivar(object.value(), name)?;
        // Removal is rare, and in a table it cannot multiply shapes.
        if object.shape().is_some() {
            self.move_to_table(object);
        }
        self.with_ivar_table(object, |table| table.remove(name))?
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
        let before = spilled_bytes(object);
        // SAFETY: that is the body of an object of the table shape, and no other reference to it is held.
        unsafe { &mut *object.body::<Option<Box<IvarTable>>>() }.get_or_insert_default().insert(name, value);
        let grown = spilled_bytes(object).saturating_sub(before);
        if grown > 0 {
            self.add_outside(object, grown);
        }
    }
}
