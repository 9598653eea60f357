//! Changing a string: in its slot while the slack lasts, and then in a buffer of its own.

use std::ops::Range;

use crate::encoding::Validity;
use crate::spill::Spill;
use crate::string::{HeapString, copy_bytes};

/// The capacity of the first buffer, so that a string being built does not move for every few bytes.
const FIRST_CAPACITY: usize = 64;
/// Cutting the front off a string moves none of the rest, if that is at least this long.
const LONG: usize = 512;

impl HeapString<'_> {
    /// Adds `bytes` at the end. `validity` is what the caller knows of them, in this string's encoding.
    #[inline]
    pub fn append(&mut self, bytes: &[u8], validity: Option<Validity>) {
        if validity != Some(Validity::Ascii) || !self.try_append_ascii(bytes) {
            self.append_any(bytes, validity);
        }
    }

    /// Adds the bytes of `other`, which is another string, if they are known to be ASCII and that takes no memory.
    /// Returns whether it did.
    #[inline(always)]
    pub fn try_append(&mut self, other: &HeapString<'_>) -> bool {
        other.known_validity() == Some(Validity::Ascii) && self.try_append_ascii(other.bytes())
    }

    /// Adds ASCII `bytes` if there is room, and returns whether it did. That changes nothing which is cached:
    /// the string stays as valid or as broken as it was, and its characters stay where they are.
    #[inline(always)]
    fn try_append_ascii(&mut self, bytes: &[u8]) -> bool {
        let (start, len) = (self.start(), self.len());
        let fits = self.encoding().is_common() && len + bytes.len() <= self.room_to_append();
        if fits {
            // SAFETY: there is room, and `&mut self` rules out that `bytes` are this string's own.
            unsafe {
                self.set_len(len + bytes.len());
                copy_bytes(bytes, start.add(len));
            }
        }
        fits
    }

    #[inline(never)]
    fn append_any(&mut self, bytes: &[u8], validity: Option<Validity>) {
        let len = self.len();
        if len + bytes.len() > self.room_to_append() {
            self.make_room(len + bytes.len());
        }
        // SAFETY: there is now room, and `&mut self` rules out that `bytes` are this string's own.
        unsafe {
            copy_bytes(bytes, self.start().add(len));
            self.set_len(len + bytes.len());
        }
        let validity = validity.filter(|&known| known != Validity::Ascii || self.encoding().is_ascii_compatible());
        match (Validity::join(self.known_validity(), validity), self.spill()) {
            // Positions in valid text still hold, so a string that is indexed as it grows is not counted again.
            (Some(Validity::Valid), Some(_)) => self.set_validity(Some(Validity::Valid)),
            (joined, _) => self.forget_content(joined),
        }
    }

    /// Replaces `range` with `bytes`. `validity` is what the caller knows of them, in this string's encoding.
    ///
    /// # Panics
    /// If `range` is not within the string.
    #[inline]
    pub fn splice(&mut self, range: Range<usize>, bytes: &[u8], validity: Option<Validity>) {
        let len = self.len();
        assert!(range.start <= range.end && range.end <= len, "the range is outside the string");
        let new_len = len - range.len() + bytes.len();
        let stays_ascii = Validity::join(self.known_validity(), validity) == Some(Validity::Ascii);
        let positions = if stays_ascii { None } else { self.positions_after(&range, bytes, validity) };
        match self.spill_pointer() {
            // SAFETY: a spill's start and length are changed by its own string alone, and no byte is written.
            Some(mut spill) if range.start == 0 && bytes.is_empty() && new_len >= LONG => unsafe {
                spill.as_mut().skip(range.end);
            },
            _ => self.overwrite(range, bytes),
        }
        self.forget_content(stays_ascii.then_some(Validity::Ascii));
        if new_len < len {
            self.give_back_slack();
        }
        if let Some((cursor, end)) = positions {
            self.restore_positions(cursor, end);
        }
    }

    /// Puts `bytes` in place of `range`, which is within the string, and moves what follows.
    #[inline]
    fn overwrite(&mut self, range: Range<usize>, bytes: &[u8]) {
        let len = self.len();
        let new_len = len - range.len() + bytes.len();
        self.make_room(len.max(new_len));
        // SAFETY: there is room for the old bytes and the new, and `bytes` are not this string's own.
        unsafe {
            let start = self.start();
            if new_len != len {
                start.add(range.end).copy_to(start.add(range.start + bytes.len()), len - range.end);
                self.set_len(new_len);
            }
            copy_bytes(bytes, start.add(range.start));
        }
    }

    /// Changes one byte, and returns whether there is one at `offset` that no other string shares.
    #[inline]
    pub fn try_set_byte(&mut self, offset: usize, byte: u8) -> bool {
        if offset >= self.len().min(self.capacity()) {
            return false;
        }
        // SAFETY: the byte is within the string, and is its own to write.
        unsafe { self.start().add(offset).write(byte) };
        if !byte.is_ascii() || self.known_validity() != Some(Validity::Ascii) {
            self.forget_content(None);
        }
        true
    }

    /// Makes the string `len` bytes long, cutting it or adding zero bytes.
    #[inline]
    pub fn resize(&mut self, len: usize) {
        let old_len = self.len();
        if len <= old_len {
            return self.splice(len..old_len, &[], Some(Validity::Ascii));
        }
        self.make_room(len);
        // SAFETY: there is now room for `len` bytes.
        unsafe {
            self.start().add(old_len).write_bytes(0, len - old_len);
            self.set_len(len);
        }
        self.forget_content(None);
    }

    /// The bytes, to be changed in place.
    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.make_room(self.len());
        self.forget_content(None);
        // SAFETY: the bytes are now this string's alone.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.len()) }
    }

    /// How long the string can become without allocating.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.spill().map_or_else(|| self.slot_size() - 8, |spill| spill.writable_capacity().unwrap_or(0))
    }

    #[inline]
    fn room_to_append(&self) -> usize {
        self.spill().map_or_else(|| self.slot_size() - 8, Spill::room)
    }

    /// Makes `needed` bytes writable, at least as many as the string has.
    #[inline]
    fn make_room(&mut self, needed: usize) {
        if needed > self.capacity() {
            self.move_to_buffer(self.capacity_for(needed));
        }
    }

    #[inline]
    fn capacity_for(&self, needed: usize) -> usize {
        if needed > self.len() { needed.max(self.len() * 2).max(FIRST_CAPACITY) } else { needed }
    }

    /// How many more bytes the string would own after a change that adds `extra` to its length.
    #[inline]
    pub fn cost_of_change(&self, extra: usize) -> usize {
        let (needed, capacity) = (self.len().saturating_add(extra), self.capacity());
        if needed > capacity { self.capacity_for(needed) - capacity } else { 0 }
    }

    /// The same for adding `extra` bytes at the end.
    #[inline]
    pub fn cost_of_appending(&self, extra: usize) -> usize {
        if self.len().saturating_add(extra) > self.room_to_append() { self.cost_of_change(extra) } else { 0 }
    }

    /// Takes the bytes and the encoding of `source`, which is another string. It shares them if they are many.
    pub fn replace(&mut self, source: &HeapString<'_>) {
        self.set_encoding(source.encoding());
        let Some(shared) = source.spill().filter(|_| source.would_share(source.len())) else {
            self.splice(0..self.len(), source.bytes(), None);
            return self.forget_content(source.known_validity());
        };
        let old = self.spill_pointer();
        self.attach(shared.view(0, source.len()));
        // SAFETY: the string has just stopped using it.
        self.heap.subtract_outside(old.map_or(0, |old| unsafe { Spill::release(old) }));
        self.set_validity(Some(source.validity()));
        self.learn_from(source, 0..source.len());
    }

    /// How much longer the string can become without allocating.
    pub fn spare_bytes(&self) -> usize {
        self.capacity().saturating_sub(self.len())
    }

    /// Gives up the spare room of a buffer that is this string's alone.
    pub fn shrink(&mut self) {
        if !self.is_embedded() && self.spare_bytes() > 0 {
            self.move_to_buffer(self.len());
        }
    }

    fn give_back_slack(&mut self) {
        if self.spill().is_some_and(|spill| spill.owner_capacity() > 4 * spill.len.max(1024)) {
            self.move_to_buffer(self.len().max(FIRST_CAPACITY));
        }
    }

    #[inline(never)]
    fn move_to_buffer(&mut self, capacity: usize) {
        let old = self.spill_pointer();
        // SAFETY: `capacity` holds the bytes. The old spill is given up only once they have been moved or copied.
        let (new, freed) = unsafe {
            match old {
                Some(old) if old.as_ref().writable_capacity().is_some() => {
                    let freed = old.as_ref().forget_positions() + old.as_ref().allocated_bytes();
                    (Spill::resize(old, capacity), freed)
                }
                _ => {
                    let mut new = Spill::with_capacity(capacity);
                    copy_bytes(self.bytes(), new.as_ref().start.as_ptr());
                    new.as_mut().len = self.len();
                    (new, old.map_or(0, |old| Spill::release(old)))
                }
            }
        };
        self.heap.subtract_outside(freed);
        self.attach(new);
    }
}
