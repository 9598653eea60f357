//! Shapes: which variables an object has, in which order, and in what storage.
//!
//! Shapes form trees, one for each capacity of slot and one for spilled objects, shared by all classes.
//! Invariant: objects of equal shape keep each variable at the same place.

use std::cell::Cell;

use inlay_heap::{SizeClass, SizeClasses};
use inlay_sparse::Table;
use smallvec::SmallVec;

use super::header::Header;
use super::reference::Obj;
use crate::known;
use crate::value::Sym;

/// An object with more variables than this keeps them in a table.
pub(crate) const MAX_FIELDS: usize = 128;
const TRANSITION_BYTES: usize = 64;
/// A shape of up to this many variables is searched as quickly as a lookup is remembered.
const SHORT: u8 = 4;
const RECENT: usize = 1024;

/// A layout of instance variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ShapeId(pub u32);

impl ShapeId {
    /// The shape of every object whose variables are in a sparse table.
    pub const TABLE: ShapeId = ShapeId(0);
    /// The root of the spilled shapes.
    pub const SPILLED: ShapeId = ShapeId(1);

    /// The shape of an empty object in a slot of `class`.
    #[inline]
    pub fn root(class: SizeClass) -> ShapeId {
        ShapeId(2 + class.index() as u32)
    }

    #[inline(always)]
    pub fn of(object: Obj) -> ShapeId {
        ShapeId(object.header().detail())
    }
}

#[derive(Clone)]
struct Shape {
    parent: ShapeId,
    /// The variable that this shape adds to its parent.
    name: Sym,
    len: u8,
    /// How many variables the storage can ever hold.
    capacity: u8,
    marked: Cell<bool>,
    transitions: Table<ShapeId>,
}

#[derive(Clone)]
pub(crate) struct Shapes {
    /// By id. Roots have a `len` of zero, and so do freed shapes.
    shapes: Vec<Shape>,
    free: Vec<ShapeId>,
    /// The latest lookups in long shapes, each as its shape, its name, and a byte for one more than the index.
    recent: std::cell::OnceCell<Box<[Cell<u64>; RECENT]>>,
}

impl Shape {
    fn root(capacity: usize) -> Shape {
        let (name, marked, transitions) = (known!(""), Cell::new(false), Table::new());
        Shape { parent: ShapeId::TABLE, name, len: 0, capacity: capacity as u8, marked, transitions }
    }
}

impl Shapes {
    pub fn new(classes: &SizeClasses) -> Shapes {
        let capacities = [0, MAX_FIELDS].into_iter().chain(classes.iter().map(|class| classes.size_of(class) / 8 - 1));
        Shapes { shapes: capacities.map(Shape::root).collect(), free: Vec::new(), recent: Default::default() }
    }

    /// Roughly, since each shape is also an entry in its parent's table.
    pub fn allocated_bytes(&self) -> usize {
        (self.shapes.len() - self.free.len()) * (size_of::<Shape>() + TRANSITION_BYTES)
    }

    #[inline]
    fn get(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0 as usize]
    }

    /// The shape and its ancestors, short of the root.
    #[inline]
    fn path(&self, id: ShapeId) -> impl Iterator<Item = &Shape> {
        std::iter::successors(Some(self.get(id)), |shape| Some(self.get(shape.parent)))
            .take_while(|shape| shape.len > 0)
    }

    #[inline]
    pub fn len(&self, id: ShapeId) -> usize {
        self.get(id).len.into()
    }

    #[inline]
    pub fn is_full(&self, id: ShapeId) -> bool {
        self.get(id).len == self.get(id).capacity
    }

    #[inline]
    pub fn index_of(&self, id: ShapeId, name: Sym) -> Option<usize> {
        let search = || self.path(id).find(|shape| shape.name == name).map_or(0, |shape| shape.len);
        if self.get(id).len <= SHORT {
            return usize::from(search()).checked_sub(1);
        }
        let key = u64::from(id.0) << 32 | u64::from(name.0);
        let recent = self.recent.get_or_init(|| Box::new([const { Cell::new(0) }; RECENT]));
        let place = &recent[(key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize % RECENT];
        if place.get() >> 8 != key {
            place.set(key << 8 | u64::from(search()));
        }
        usize::from(place.get() as u8).checked_sub(1)
    }

    /// The variables, in order.
    pub fn names(&self, id: ShapeId) -> SmallVec<[Sym; 16]> {
        let mut names: SmallVec<[Sym; 16]> = self.path(id).map(|shape| shape.name).collect();
        names.reverse();
        names
    }

    #[inline]
    pub fn transition(&self, from: ShapeId, name: Sym) -> Option<ShapeId> {
        self.get(from).transitions.get(name.0)
    }

    /// Whether a new transition from here would be a second way for objects to go on.
    pub fn would_fork(&self, from: ShapeId) -> bool {
        self.get(from).len > 0 && !self.get(from).transitions.is_empty()
    }

    /// The shape after `from` gains `name`, made if need be. `None` when ids have run out.
    pub fn extend(&mut self, from: ShapeId, name: Sym) -> Option<ShapeId> {
        debug_assert!(!self.is_full(from));
        self.transition(from, name).or_else(|| {
            let Shape { len, capacity, .. } = *self.get(from);
            let shape = Shape { parent: from, name, len: len + 1, ..Shape::root(capacity.into()) };
            let id = self.free.pop().unwrap_or(ShapeId(self.shapes.len() as u32));
            match self.shapes.get_mut(id.0 as usize) {
                Some(freed) => *freed = shape,
                None if id.0 < Header::DETAIL_LIMIT => self.shapes.push(shape),
                None => return None,
            }
            self.shapes[from.0 as usize].transitions.insert(name.0, id);
            Some(id)
        })
    }

    /// The shape with `names` under `root`, which must have room for them.
    pub fn with_names(&mut self, root: ShapeId, names: &[Sym]) -> Option<ShapeId> {
        names.iter().try_fold(root, |shape, &name| self.extend(shape, name))
    }

    /// Keeps a shape through the running major collection, and hands `mark_name` the names that it needs.
    #[inline]
    pub fn mark(&self, id: ShapeId, mark_name: impl Fn(Sym)) {
        self.path(id).take_while(|shape| !shape.marked.replace(true)).for_each(|shape| mark_name(shape.name));
    }

    /// Whether a shape survives the major collection that has just marked.
    pub fn is_marked(&self, id: ShapeId) -> bool {
        self.get(id).len == 0 || self.get(id).marked.get()
    }

    /// Frees the unmarked shapes.
    pub fn sweep(&mut self) {
        self.recent.take();
        for index in 0..self.shapes.len() {
            let shape = &mut self.shapes[index];
            if !shape.marked.take() && shape.len > 0 {
                let Shape { parent, name, .. } = std::mem::replace(shape, Shape::root(0));
                self.shapes[parent.0 as usize].transitions.remove(name.0);
                self.free.push(ShapeId(index as u32));
            }
        }
    }
}
