//! Objects of a few fixed fields: ranges, and the records that core classes keep Rust data in.

use std::any::Any;
use std::cell::UnsafeCell;

use super::{Layout, view};
use crate::internal::*;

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
struct Payload {
    data: Box<dyn Any + Send>,
    bytes: usize,
}

#[repr(C)]
pub(crate) struct RecordBody {
    header: Cell<Header>,
    pub fields: [Cell<Raw>; 3],
    payload: UnsafeCell<Option<Box<Payload>>>,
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
    pub fn outside_bytes(&self) -> usize {
        // SAFETY: the payload is borrowed mutably only through `&mut Cx`, when nothing else runs.
        unsafe { &*self.payload.get() }.as_ref().map_or(0, |payload| payload.bytes)
    }
}

impl Vm {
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

    #[inline]
    fn end_at<'s>(self, cx: &Cx<'s>, index: usize) -> Value<'s> {
        if self.is_initialized(cx) { cx.keep(self.body().ends[index].get()) } else { Value::NIL }
    }

    #[inline]
    pub fn start<'s>(self, cx: &Cx<'s>) -> Value<'s> {
        self.end_at(cx, 0)
    }

    #[inline]
    pub fn end<'s>(self, cx: &Cx<'s>) -> Value<'s> {
        self.end_at(cx, 1)
    }

    #[inline]
    pub fn is_exclusive(self, _cx: &Cx<'_>) -> bool {
        self.0.header().has(Header::VARIANT)
    }

    #[inline]
    pub fn is_initialized(self, _cx: &Cx<'_>) -> bool {
        !self.body().ends[0].get().is_absent()
    }

    /// Checks and sets the ends, and freezes a direct instance of Range.
    pub fn initialize<'v, 'w>(
        self,
        cx: &mut Cx<'_>,
        start: impl Into<Value<'v>>,
        end: impl Into<Value<'w>>,
        exclusive: bool,
    ) -> Result<()> {
        let ends = [start.into().raw(), end.into().raw()];
        cx.check_frozen(self)?;
        cx.check_range_ends(ends[0], ends[1])?;
        self.body().ends.iter().zip(ends).for_each(|(place, end)| place.set(end));
        self.0.update_header(|header| {
            header.with(Header::VARIANT, exclusive).with(Header::FROZEN, header.class() == RANGE)
        });
        cx.vm.touch(self.0);
        Ok(())
    }
}

impl<'a> Record<'a> {
    #[inline]
    pub(crate) fn body(self) -> &'a RecordBody {
        // SAFETY: the view is of this kind, and its object stays in place for `'a`.
        unsafe { Gc::<RecordBody>::assume(self.0).extend() }
    }

    #[inline]
    pub fn field<'s>(self, cx: &Cx<'s>, index: usize) -> Value<'s> {
        cx.keep(self.body().fields[index].get())
    }

    pub fn set_field<'v>(self, cx: &mut Cx<'_>, index: usize, value: impl Into<Value<'v>>) -> Result<()> {
        cx.check_frozen(self)?;
        self.store(cx.vm, index, value.into().raw());
        Ok(())
    }

    pub(crate) fn store(self, vm: &Vm, index: usize, value: Raw) {
        self.body().fields[index].set(value);
        vm.barrier(self.0, value);
    }

    #[inline]
    pub fn payload<'c, T: Any>(self, _cx: &'c Cx<'_>) -> Option<&'c T> {
        // SAFETY: the payload is replaced, changed or freed only through `&mut Cx`.
        unsafe { &*self.body().payload.get() }.as_ref()?.data.downcast_ref()
    }

    /// The payload, whether or not the record is frozen.
    #[inline]
    pub fn payload_mut<'c, T: Any>(self, _cx: &'c mut Cx<'_>) -> Option<&'c mut T> {
        // SAFETY: nothing else can reach the payload while `cx` is borrowed.
        unsafe { &mut *self.body().payload.get() }.as_mut()?.data.downcast_mut()
    }

    pub fn set_payload<T: Any + Send>(self, cx: &mut Cx<'_>, payload: T) -> Result<()> {
        cx.check_frozen(self)?;
        self.attach(cx.vm, payload);
        Ok(())
    }

    /// Counts `bytes` that the payload owns toward the next collection and the memory limit.
    pub fn count_payload_bytes(self, cx: &mut Cx<'_>, bytes: usize) {
        // SAFETY: nothing else can reach the payload while `cx` is borrowed.
        if let Some(payload) = unsafe { &mut *self.body().payload.get() } {
            payload.bytes += bytes;
            cx.vm.add_outside(self.0, bytes);
        }
    }

    /// Sets the payload of a record that is new, or whose `Cx` is borrowed mutably.
    pub(crate) fn attach<T: Any + Send>(self, vm: &Vm, data: T) {
        let bytes = size_of::<Payload>() + size_of::<T>();
        vm.heap.subtract_outside(self.body().outside_bytes());
        vm.add_outside(self.0, bytes);
        // SAFETY: in either case no reference to the old payload exists.
        unsafe { *self.body().payload.get() = Some(Box::new(Payload { data: Box::new(data), bytes })) };
    }
}
