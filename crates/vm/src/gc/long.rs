//! Long arrays and hashes, which the collector takes a part at a time so that its pauses stay short.
//!
//! A major collection scans a huge one in *pieces*. While a compaction in steps is under way, every scan also says in
//! which *card* of a few elements it finds a reference, and a step updates only those cards.

use std::ops::Range;

use super::compaction::Updating;
use super::references::Visitor;
use super::trace::Marking;
use crate::class::Classes;
use crate::object::{Array, Hash, Header, Obj};

const PIECE: usize = 4096;
const CARD: usize = 16;
/// A shorter list is updated whole.
const LEAST_CARDED: usize = 4 * CARD;
/// The part that stands for a hash's default and for variables. The cards follow.
const REST: u32 = 1;

/// A spilled array or hash.
#[derive(Clone, Copy)]
pub(super) struct Long<'a> {
    object: Obj,
    classes: &'a Classes,
}

impl<'a> Long<'a> {
    /// It, with the count of its places and of those that a scan in pieces has yet to reach.
    fn of<'b>(classes: &'a Classes, object: Obj) -> Option<(Self, usize, &'b mut usize)> {
        let (array, hash) = (object.value().as_array(), object.value().as_hash());
        let (len, unscanned) = match (array.and_then(Array::buffer), hash.and_then(Hash::table)) {
            (Some(buffer), _) => (array.map_or(0, |array| array.references().len()), &mut buffer.unscanned),
            (_, Some(table)) => (table.entries.len(), &mut table.unscanned),
            _ => return None,
        };
        Some((Long { object, classes }, len, unscanned))
    }

    #[inline]
    fn visit(self, places: Range<usize>, visitor: &mut impl Visitor) {
        if let Some(array) = self.object.value().as_array() {
            visitor.values(&mut array.references()[places]);
        } else if let Some(table) = Hash::wrap(self.object).table() {
            table.entries[places].iter_mut().for_each(|entry| visitor.values(&mut entry.pair));
        }
    }

    fn visit_rest(self, visitor: &mut impl Visitor) {
        self.object.value().as_hash().and_then(Hash::default_place).into_iter().for_each(|place| visitor.value(place));
        self.classes.with_ivar_table(self.object, |table| visitor.table(table));
    }
}

impl Marking<'_, '_> {
    /// Scans a long array or hash, or its next piece, and returns whether the object is one. Pieces go from the end, so
    /// that removals cannot hide an element.
    #[inline(never)]
    pub(super) fn scan_long(&mut self, object: Obj) -> bool {
        let Some((long, len, unscanned)) = Long::of(self.classes, object) else { return false };
        let is_begun = self.marker.is_major() && *unscanned > 0;
        let end = if is_begun { len.min(*unscanned) } else { len };
        let start = if self.marker.is_major() { end.saturating_sub(PIECE) } else { 0 };
        *unscanned = start;
        if !is_begun && len < LEAST_CARDED {
            return false;
        }
        if start > 0 {
            // SAFETY: the object is being scanned, so it is live.
            unsafe { self.marker.scan_again(object.0) };
        }
        if !self.classes.heap.is_compacting() {
            long.visit(start..end, self);
            long.visit_rest(self);
            return true;
        }
        if !is_begun {
            object.update_header(|header| header.with(Header::IS_REARRANGED, false));
        }
        if len > PIECE {
            // SAFETY: the same.
            unsafe { self.marker.keep_in_place(object.0) };
        }
        for card in start / CARD..end.div_ceil(CARD) {
            // Past the last number, the part is the whole.
            self.marker.enter_part(u32::try_from(card + 1 + REST as usize).unwrap_or(0));
            long.visit(start.max(card * CARD)..end.min((card + 1) * CARD), self);
        }
        self.marker.enter_part(REST);
        long.visit_rest(self);
        true
    }
}

impl Updating<'_, '_> {
    /// Updates what lay in the parts that [`scan_long`](Marking::scan_long) entered.
    pub(crate) fn parts(&mut self, classes: &Classes, object: Obj, parts: impl Iterator<Item = u32>) {
        let in_order = Long::of(classes, object).filter(|_| !object.header().has(Header::IS_REARRANGED));
        let Some((long, len, _)) = in_order else { return classes.visit_references(object, self) };
        for part in parts {
            match part.checked_sub(REST + 1).map(|card| card as usize * CARD) {
                Some(start) => long.visit(start.min(len)..(start + CARD).min(len), self),
                None => long.visit_rest(self),
            }
        }
    }
}
