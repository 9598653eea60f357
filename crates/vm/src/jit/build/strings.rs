//! Strings: their bytes, copies of short literals, single characters, and equality.

use inlay_jit::{Address, Binary, Condition, Op, Rep, Test, Value as Node, Width};
use inlay_strings::layout;

use super::Builder;
use super::emit::{Seldom, at, helper, holds, negated};
use super::facts::Type;
use super::sends::Fallback;
use super::state::Held;
use crate::object::{Header, Kind};
use crate::value::{Raw, STRING};

/// A longer literal is copied by a call.
const MOST_COPIED_BYTES: usize = 24;

impl<'a> Builder<'a> {
    pub(super) fn bytes(&mut self, text: Node) -> [Node; 2] {
        self.contents_of(text, [layout::SPILL_START, layout::SPILL_LEN], |this| {
            let header = this.load(Width::Half, at(text, 0));
            let shifted = this.binary_with(Binary::ShiftRight, header, layout::LEN_SHIFT.into());
            this.binary_with(Binary::And, shifted, (layout::LEN >> layout::LEN_SHIFT) as i64)
        })
    }

    fn load_byte(&mut self, text: Node, start: Node, position: Node) -> Node {
        let byte = self.load(Width::Byte, Address { base: start, index: Some((position, 1)), offset: 0 });
        self.push(Op::Keep(text), Rep::Word);
        byte
    }

    /// `getbyte`
    pub(super) fn byte_of(&mut self, text: Held, index: Held) -> Option<Held> {
        let (text, index) = (self.expect_class(text, STRING)?, self.expect_type(index, Type::INTEGER)?);
        let ([start, count], position) = (self.bytes(text), self.untagged(index));
        self.guard(holds(Test::Below, position, count))?;
        let byte = self.load_byte(text, start, position);
        Some(self.tag(byte))
    }

    /// `setbyte`, which moves no byte.
    pub(super) fn set_byte(&mut self, text: Held, index: Held, byte: Held) -> Option<Held> {
        let arguments = [self.tagged(text), self.tagged(index), self.tagged(byte)];
        let is_set = self.call_helper(helper!(set_byte), &arguments);
        let has_declined = self.test_with(Test::Equal, is_set, 0);
        self.guard(negated(has_declined)).map(|()| byte)
    }

    /// `text[index]`, in line where the text is known to be ASCII and the index is within it.
    pub(super) fn character_at(&mut self, text: Held, index: Held, otherwise: Fallback<'_, 'a>) -> Option<Held> {
        let (text, index) = (self.expect_class(text, STRING)?, self.expect_type(index, Type::INTEGER)?);
        let ([start, count], position) = (self.bytes(text), self.untagged(index));
        let (header, none) = (self.load(Width::Half, at(text, 0)), self.word(0));
        let validity = self.binary_with(Binary::And, header, layout::VALIDITY as i64);
        let is_ascii = self.test_with(Test::Equal, validity, layout::ASCII as i64);
        let characters = self.push(Op::Select(is_ascii, count, none), Rep::Word);
        let one_byte = |this: &mut Self, ()| {
            let kept = this.binary_with(Binary::And, header, (layout::VALIDITY | layout::ENCODING) as i64);
            let own = Header::new(Kind::String, STRING).0 | 1 << layout::LEN_SHIFT;
            let (header, byte) =
                (this.binary_with(Binary::Or, kept, own as i64), this.load_byte(text, start, position));
            let character = this.take_slot(this.vm.heap.size_classes().smallest());
            this.store(Width::Full, at(character, 0), header);
            this.store(Width::Full, at(character, 8), byte);
            Some(this.note_new(character, STRING))
        };
        self.chain(
            &[()],
            &|_, ()| holds(Test::Below, position, characters),
            &one_byte,
            Some(otherwise),
            self.top().top(),
        )
    }

    /// The string that a literal gives each time.
    pub(super) fn copy_string(&mut self, literal: Held, is_chilled: bool) -> Held {
        let storage = self.constant_of(literal).and_then(Raw::as_str).map(|text| text.storage(self.vm));
        let short = storage.filter(|storage| storage.len() <= MOST_COPIED_BYTES);
        let Some((class, storage)) =
            short.and_then(|storage| Some((self.vm.heap.size_classes().fitting(8 + storage.len())?, storage)))
        else {
            let arguments = [self.tagged(literal), self.word(is_chilled.into())];
            let text = self.call_helper(helper!(copy_string), &arguments);
            return self.note_new(text, STRING);
        };
        let own = layout::embedded(storage.encoding(), storage.len(), storage.validity());
        let text = self.take_slot(class);
        self.store_bits(at(text, 0), Header::new(Kind::String, STRING).with(Header::VARIANT, is_chilled).0 | own);
        for (index, bytes) in storage.bytes().chunks(8).enumerate() {
            let word = bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
            self.store_bits(at(text, 8 + 8 * index), word);
        }
        self.note_new(text, STRING)
    }

    /// The bytes of a string that cannot change: a frozen one, as every literal in the code is.
    fn fixed_bytes(&self, held: Held) -> Option<&'a [u8]> {
        self.constant_of(held)
            .filter(|value| value.is_frozen() && value.class_id() == STRING)?
            .as_str()
            .map(|text| text.raw_bytes(self.vm))
    }

    /// The test for two equal strings. Where one is fixed, most others are told from it by length or by first byte.
    pub(super) fn have_same_text(&mut self, left: Held, right: Held) -> Option<Condition> {
        let (text, other) = if self.fixed_bytes(left).is_some() { (right, left) } else { (left, right) };
        let (text, fixed) = (self.expect_class(text, STRING)?, self.fixed_bytes(other));
        let other = if fixed.is_some() { self.tagged(other) } else { self.expect_class(other, STRING)? };
        let compare = |this: &mut Self| Some([this.call_helper(helper!(same_text), &[text, other])]);
        let differ = |this: &mut Self| Some([this.constant(Raw::FALSE)]);
        let [answer] = match fixed {
            Some(bytes @ &[first, ..]) => {
                let ([start, count], zero) = (self.bytes(text), self.word(0));
                let compare_first = |this: &mut Self| {
                    let byte = this.load_byte(text, start, zero);
                    let starts_alike = this.test_with(Test::Equal, byte, first.into());
                    this.choose(starts_alike, Seldom::Neither, compare, differ)
                };
                let is_as_long = self.test_with(Test::Equal, count, bytes.len() as i64);
                self.choose(is_as_long, Seldom::Neither, compare_first, differ)?
            }
            _ => compare(self)?,
        };
        Some(self.test_with(Test::Equal, answer, Raw::TRUE.bits() as i64))
    }
}
