//! Ranges and records, as core methods see them: with the checks for frozen objects, limits and errors.

use std::any::Any;

use crate::class::{Cx, Result};
use crate::object::{Header, Range, Record};
use crate::value::{RANGE, Value};

impl Range<'_> {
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
        cx.vm().touch(self.0);
        Ok(())
    }
}

impl<'a> Record<'a> {
    #[inline]
    pub fn field<'s>(self, cx: &Cx<'s>, index: usize) -> Value<'s> {
        cx.keep(self.body().fields[index].get())
    }

    #[inline]
    pub fn set_field<'v>(self, cx: &mut Cx<'_>, index: usize, value: impl Into<Value<'v>>) -> Result<()> {
        cx.check_frozen(self)?;
        self.store(cx.vm(), index, value.into().raw());
        Ok(())
    }

    #[inline]
    pub fn payload<'c, T: Any>(self, _cx: &'c Cx<'_>) -> Option<&'c T> {
        // SAFETY: the payload is replaced, changed or freed only through `&mut Cx`.
        unsafe { &*self.body().payload.get() }.as_ref()?.get()
    }

    /// The payload, whether or not the record is frozen.
    #[inline]
    pub fn payload_mut<'c, T: Any>(self, _cx: &'c mut Cx<'_>) -> Option<&'c mut T> {
        // SAFETY: nothing else can reach the payload while `cx` is borrowed.
        unsafe { &mut *self.body().payload.get() }.as_mut()?.get_mut()
    }

    pub fn set_payload<T: Any + Send>(self, cx: &mut Cx<'_>, payload: T) -> Result<()> {
        cx.check_frozen(self)?;
        self.attach(cx.vm(), payload);
        Ok(())
    }

    /// Makes it an instance of the class of `other`, with no singleton class.
    pub fn take_class_of(self, cx: &mut Cx<'_>, other: Record<'_>) {
        let class = cx.class_of(other).id();
        if self.0.class_id() != class {
            cx.vm().change_class(self.0, class);
        }
    }

    /// Stops counting `bytes` that [`count_payload_bytes`](Self::count_payload_bytes) was given.
    pub fn discount_payload_bytes(self, cx: &mut Cx<'_>, bytes: usize) {
        // SAFETY: nothing else can reach the payload while `cx` is borrowed.
        if let Some(payload) = unsafe { &mut *self.body().payload.get() } {
            payload.bytes -= bytes;
            cx.vm().heap.subtract_outside(bytes);
        }
    }

    /// Counts `bytes` that the payload owns toward the next collection and the memory limit.
    pub fn count_payload_bytes(self, cx: &mut Cx<'_>, bytes: usize) {
        // SAFETY: nothing else can reach the payload while `cx` is borrowed.
        if let Some(payload) = unsafe { &mut *self.body().payload.get() } {
            payload.bytes += bytes;
            cx.vm().add_outside(self.0, bytes);
        }
    }
}
