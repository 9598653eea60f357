//! Copying objects, and the tables beside them, into another VM.

use std::any::{Any, TypeId};
use std::sync::Arc;

use inlay_heap::{RESERVED_HEADER_BITS, Slot};
use num_bigint::BigInt;

use super::header::{Header, Kind};
use super::number::BigBody;
use super::objects::Objects;
use super::record::RecordBody;
use super::reference::{Gc, Obj};
use super::side_table::FastMap;
use crate::value::Raw;

/// The bits of an array's header that say how its elements are stored.
const ARRAY_STORAGE_BITS: u64 = Header(Header::SPILLED).with_detail(Header::DETAIL_LIMIT - 1).0;

/// Copies a payload of the type that it is listed under, unless that one cannot be.
pub(crate) type CopyPayload = Arc<dyn Fn(&dyn Any) -> Option<Box<dyn Any + Send>> + Send + Sync>;

/// The objects of a heap that holds no garbage and does not change, each with a number.
pub(crate) struct Census {
    pub objects: Vec<Obj>,
    numbers: FastMap<Slot, u32>,
}

impl Census {
    pub fn of(objects: &Objects) -> Census {
        let mut all = Vec::new();
        objects.heap.for_each_object(|slot| all.push(Obj(slot)));
        Census { numbers: all.iter().map(|object| object.0).zip(0..).collect(), objects: all }
    }
}

/// The copy of each object of a census.
pub(crate) struct Copies<'c> {
    pub census: &'c Census,
    pub objects: Vec<Obj>,
}

impl Copies<'_> {
    #[inline]
    pub fn of(&self, original: Obj) -> Obj {
        self.objects[self.census.numbers[&original.0] as usize]
    }

    #[inline]
    pub fn of_value(&self, original: Raw) -> Raw {
        original.object().map_or(original, |object| self.of(object).value())
    }

    pub fn of_fixed<T>(&self, original: Gc<T>) -> Gc<T> {
        // SAFETY: a copy has the layout of its original.
        unsafe { Gc::assume(self.of(original.object())) }
    }
}

impl Objects {
    /// A new object with the words of `original`, which is one of `from`.
    ///
    /// A string or an array has its contents. Any other kind still points at what the original owns, but is not yet one
    /// that the heap releases.
    pub(crate) fn copy_slot(&self, from: &Objects, original: Obj) -> Obj {
        let (header, value) = (original.header().0 & !RESERVED_HEADER_BITS, original.value());
        let storage = value.as_str().filter(|_| original.header().is_spilled()).map(|text| text.storage(from));
        let (copy, own_bits) = if let Some(text) = storage {
            (self.concat(text.encoding(), &[text.bytes()], text.known_validity()).0, inlay_strings::HEADER_BITS)
        } else if let Some(array) = value.as_array().filter(|_| original.header().is_spilled()) {
            (self.array(array.as_slice()).0, ARRAY_STORAGE_BITS)
        } else {
            let copy = self.allocate_slot(self.fixed_class(original.slot_size()), Header(header));
            // SAFETY: both heaps have the same size classes, so the slots are of one size.
            unsafe { original.body::<u8>().copy_to_nonoverlapping(copy.body(), original.slot_size() - 8) };
            return copy;
        };
        copy.update_header(|own| Header(own.0 & own_bits | header & !own_bits));
        copy
    }

    /// Gives a [copied slot](Self::copy_slot) of this layer outside memory of its own. Fails for a record whose payload
    /// cannot be copied.
    pub(crate) fn copy_outside<'p>(
        &self,
        original: Obj,
        copy: Obj,
        copier: impl FnOnce(TypeId) -> Option<&'p CopyPayload>,
    ) -> Option<()> {
        let value = copy.value();
        if copy.kind() == Kind::Object {
            self.unshare_fields(copy);
        } else if let Some(hash) = value.as_hash() {
            hash.unshare_table(self);
        } else if let Some(big) = value.cast::<BigBody>() {
            // SAFETY: the number that this overwrites is the original's.
            unsafe { copy.body::<BigInt>().write(big.number.clone()) };
            self.add_outside(copy, big.outside_bytes());
        } else if let Some(record) = value.cast::<RecordBody>() {
            // SAFETY: nothing is changing the original's payload, and that is the box which this overwrites.
            unsafe {
                if let Some(payload) = &*original.value().cast::<RecordBody>()?.payload.get() {
                    record.payload.get().write(Some(Box::new(payload.copy_by(copier(payload.type_id)?)?)));
                }
            }
            self.add_outside(copy, record.outside_bytes());
        }
        Some(())
    }

    /// Replaces the tables of a new heap by those of `from`.
    pub(crate) fn copy_object_tables(&mut self, from: &Objects, copies: &Copies<'_>) {
        *self.shapes.get_mut() = from.shapes.borrow().clone();
        self.symbols = from.symbols.clone();
        self.heap.add_unowned(self.symbols.counted_bytes());
        self.keyword_lists = from.keyword_lists.clone();
        *self.shared_strings.get_mut() = from.shared_strings.borrow().copy(|string| copies.of(string));
        *self.object_ids.get_mut() = from.object_ids.borrow().copy(|object| copies.of(object));
        self.last_object_id.set(from.last_object_id.get());
        self.warns_of_deprecation.set(from.warns_of_deprecation.get());
    }
}
