//! Objects of a few fixed fields: ranges, and the records that core classes keep Rust data in.

use std::any::{Any, TypeId};
use std::cell::{Cell, UnsafeCell};

use super::header::{Header, Kind};
use super::image::CopyPayload;
use super::objects::Objects;
use super::reference::{Gc, Layout, view};
use crate::value::{ClassId, RANGE, Raw, Value};

view!(
    /// A Range.
    Range, Range, as_range
);

view!(
    /// An object with three fields and a Rust payload, which holds no values.
    Record, Record, as_record
);

#[repr(C)]
pub(crate) struct RangeBody {
    header: Cell<Header>,
    /// Absent until the range is initialised.
    pub ends: [Cell<Raw>; 2],
}

/// Boxed twice, so that the record holds one word for it.
pub(crate) struct Payload {
    data: Box<dyn Any + Send>,
    /// That of `data`, which saves every use a call to ask for it.
    pub(super) type_id: TypeId,
    pub(crate) bytes: usize,
}

impl Payload {
    pub(super) fn copy_by(&self, copy: &CopyPayload) -> Option<Payload> {
        let data = copy(&*self.data).filter(|data| (**data).type_id() == self.type_id)?;
        Some(Payload { data, ..*self })
    }

    #[inline]
    pub(crate) fn get<T: Any>(&self) -> Option<&T> {
        // SAFETY: the data is a `T`.
        (self.type_id == TypeId::of::<T>()).then(|| unsafe { &*std::ptr::from_ref(&*self.data).cast() })
    }

    #[inline]
    pub(crate) fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        // SAFETY: the data is a `T`.
        (self.type_id == TypeId::of::<T>()).then(|| unsafe { &mut *std::ptr::from_mut(&mut *self.data).cast() })
    }
}

#[repr(C)]
pub(crate) struct RecordBody {
    header: Cell<Header>,
    pub fields: [Cell<Raw>; 3],
    pub(crate) payload: UnsafeCell<Option<Box<Payload>>>,
}

// SAFETY: both are `repr(C)`, start with the header, change only through cells, and are their kind's only layout.
unsafe impl Layout for RangeBody {
    const KIND: Kind = Kind::Range;
}

// SAFETY: as above.
unsafe impl Layout for RecordBody {
    const KIND: Kind = Kind::Record;
}

impl RecordBody {
    pub fn payload_type(&self) -> Option<TypeId> {
        // SAFETY: as in `outside_bytes`.
        unsafe { &*self.payload.get() }.as_ref().map(|payload| payload.type_id)
    }

    pub fn outside_bytes(&self) -> usize {
        // SAFETY: the payload is borrowed mutably only through `&mut Cx`, when nothing else runs.
        unsafe { &*self.payload.get() }.as_ref().map_or(0, |payload| payload.bytes)
    }
}

impl Objects {
    pub(crate) fn range(&self, class: ClassId, ends: [Raw; 2], exclusive: bool) -> Range<'static> {
        let frozen = class == RANGE && !ends[0].is_absent();
        let header = Header::new(Kind::Range, class).with(Header::VARIANT, exclusive).with(Header::FROZEN, frozen);
        Range::wrap(self.allocate(RangeBody { header: Cell::new(header), ends: ends.map(Cell::new) }).object())
    }

    pub(crate) fn record(&self, class: ClassId, fields: &[Value<'_>]) -> Record<'static> {
        assert!(fields.len() <= 3 && !class.implies_layout(), "no record has such fields or that class");
        let fields = std::array::from_fn(|index| Cell::new(fields.get(index).map_or(Raw::NIL, |field| field.raw())));
        let header = Cell::new(Header::new(Kind::Record, class));
        Record::wrap(self.allocate(RecordBody { header, fields, payload: UnsafeCell::new(None) }).object())
    }
}

impl Range<'_> {
    #[inline]
    pub(crate) fn body(self) -> Gc<RangeBody> {
        // SAFETY: the view is of this kind.
        unsafe { Gc::assume(self.0) }
    }
}

impl<'a> Record<'a> {
    #[inline]
    pub(crate) fn body(self) -> &'a RecordBody {
        // SAFETY: the view is of this kind, and its object stays in place for `'a`.
        unsafe { Gc::<RecordBody>::assume(self.0).extend() }
    }

    pub(crate) fn store(self, objects: &Objects, index: usize, value: Raw) {
        self.body().fields[index].set(value);
        objects.barrier(self.0, value);
    }

    /// Sets the payload of a record that is new, or whose `Cx` is borrowed mutably.
    pub(crate) fn attach<T: Any + Send>(self, objects: &Objects, data: T) {
        let bytes = size_of::<Payload>() + size_of::<T>();
        objects.heap.subtract_outside(self.body().outside_bytes());
        objects.add_outside(self.0, bytes);
        let payload = Payload { data: Box::new(data), type_id: TypeId::of::<T>(), bytes };
        // SAFETY: in either case no reference to the old payload exists.
        unsafe { *self.body().payload.get() = Some(Box::new(payload)) };
    }
}
