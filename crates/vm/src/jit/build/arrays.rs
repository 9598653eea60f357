//! The elements of arrays, in the slot or spilled.

use inlay_compiler::Reg;
use inlay_jit::{Address, Binary, Op, Rep, Test, Value as Node, Width};

use super::Builder;
use super::emit::{Seldom, at, fails, helper, holds, negated};
use super::facts::{Changes, Fact, Key, Topic, Type};
use super::state::{Held, Moment};
use crate::code::Kinds;
use crate::jit::unit::Reason;
use crate::object::{Header, Kind, Spill};
use crate::value::{ARRAY, Raw};

impl Builder<'_> {
    /// Which of its two forms the current instruction has seldom met an array or a string in, the spilled one first.
    fn seldom_form(&self) -> Seldom {
        let seen = self.seen();
        match (seen.layouts().any(Header::is_spilled), seen.layouts().any(|layout| !layout.is_spilled())) {
            (true, false) => Seldom::Second,
            (false, true) if !seen.is_coarse => Seldom::First,
            _ => Seldom::Neither,
        }
    }

    /// Where the contents of an array or a string start, and their count. `spill` has their offsets in a buffer.
    pub(super) fn contents_of(
        &mut self,
        owner: Node,
        spill: [usize; 2],
        embedded_count: impl FnOnce(&mut Self) -> Node,
    ) -> [Node; 2] {
        let keys = [Topic::Items, Topic::Count].map(|topic| Key::new(topic, owner));
        if let [Some(start), Some(count)] = keys.map(|key| self.now.facts.node(key)) {
            return [start, count];
        }
        let is_spilled = self.has_flag(owner, Header::SPILLED);
        let spilled = |this: &mut Self| {
            let buffer = this.load(Width::Full, at(owner, 8));
            Some(spill.map(|offset| this.load(Width::Full, at(buffer, offset))))
        };
        let embedded = |this: &mut Self| Some([this.offset(at(owner, 8)), embedded_count(this)]);
        let found = self.choose(is_spilled, self.seldom_form(), spilled, embedded).expect("neither arm ends");
        keys.into_iter().zip(found).for_each(|(key, node)| self.now.facts.add(key, Fact::Node(node)));
        found
    }

    pub(super) fn elements(&mut self, array: Node) -> [Node; 2] {
        self.contents_of(array, [Spill::START, Spill::LEN], |this| this.load(Width::Byte, at(array, 1)))
    }

    /// The elements of an array that has not been allocated.
    pub(super) fn virtual_items(&self, array: Held) -> Option<&[Held]> {
        self.now.as_virtual(array).filter(|(header, _)| header.kind() == Kind::Array).map(|(_, items)| items)
    }

    /// Guards that a value is an array: a direct instance, or with `is_exact` false, any.
    pub(super) fn expect_array(&mut self, held: Held, is_exact: bool) -> Option<Node> {
        let is_plain = self.expected(held, 0) == Kinds::ARRAY && !self.is_wary();
        if is_exact || is_plain || self.known_class(held) == Some(ARRAY) {
            return self.expect_class(held, ARRAY);
        }
        self.expect_kind(held, Kind::Array)
    }

    pub(super) fn expect_kind(&mut self, held: Held, kind: Kind) -> Option<Node> {
        let node = self.expect_type(held, Type::POINTER)?;
        let byte = self.load(Width::Byte, at(node, 0));
        let bits = self.binary_with(Binary::And, byte, Header::KIND as i64);
        let is_of_kind = self.test_with(Test::Equal, bits, kind as i64);
        self.guard(is_of_kind).map(|()| node)
    }

    pub(super) fn array_length(&mut self, array: Held, is_exact: bool) -> Option<Held> {
        if let Some(count) = self.virtual_items(array).map(<[Held]>::len) {
            return Some(self.held_constant(Raw::int(count as i64)));
        }
        let array = self.expect_array(array, is_exact)?;
        let [_, count] = self.elements(array);
        Some(self.tag(count))
    }

    /// The place of an element that is in range, with the test for that.
    fn element_place(&mut self, array: Node, index: Node) -> (Address, inlay_jit::Condition) {
        let ([start, count], mut position) = (self.elements(array), self.untagged(index));
        if self.bits_of(position).is_some_and(|position| position < 0) {
            position = self.binary(Binary::Add, count, position);
        }
        let is_in_range = holds(Test::Below, position, count);
        match self.bits_of(position).filter(|&position| position < 1 << 24) {
            Some(position) => (at(start, 8 * position as usize), is_in_range),
            None => (Address { base: start, index: Some((position, 8)), offset: 0 }, is_in_range),
        }
    }

    fn load_element(&mut self, array: Node, place: Address) -> Node {
        let element = self.load_value(place);
        // Its buffer is freed with it.
        self.push(Op::Keep(array), Rep::Word);
        element
    }

    pub(super) fn array_at(&mut self, array: Held, index: Held, is_exact: bool) -> Option<Held> {
        if let (Some(items), Some(index)) = (self.virtual_items(array), self.constant_of(index).and_then(Raw::as_int)) {
            let item = items.get(if index < 0 { index + items.len() as i64 } else { index } as usize).copied();
            return Some(item.unwrap_or_else(|| self.held_constant(Raw::NIL)));
        }
        let (array, index) = (self.expect_array(array, is_exact)?, self.expect_type(index, Type::INTEGER)?);
        let (place, is_in_range) = self.element_place(array, index);
        if !self.is_wary() {
            self.guard(is_in_range)?;
            return Some(Held::Word(self.load_element(array, place)));
        }
        let inside = |this: &mut Self| Some([this.load_element(array, place)]);
        let outside = |this: &mut Self| Some([this.call_plain(helper!(array_at), &[array, index], Rep::Tagged)]);
        self.choose(is_in_range, Seldom::Second, inside, outside).map(|[element]| Held::Word(element))
    }

    /// An element that it is no surprise to find missing, as for `first` or `last`.
    pub(super) fn element_or_nil(&mut self, array: Held, index: i64) -> Option<Held> {
        let (array, index) = (self.expect_array(array, false)?, self.constant(Raw::int(index)));
        let (place, is_in_range) = self.element_place(array, index);
        let inside = |this: &mut Self| Some([this.load_element(array, place)]);
        let [element] = self.choose(is_in_range, Seldom::Neither, inside, |this| Some([this.constant(Raw::NIL)]))?;
        Some(Held::Word(element))
    }

    /// Stores in an element that the array has.
    pub(super) fn array_store(&mut self, array: Held, index: Held, value: Held, is_exact: bool) -> Option<()> {
        let (array, index) = (self.expect_array(array, is_exact)?, self.expect_type(index, Type::INTEGER)?);
        self.expect_no_flags(array, Header::FROZEN | Header::SHARES)?;
        let (place, is_in_range) = self.element_place(array, index);
        self.guard(is_in_range)?;
        let value = self.tagged(value);
        self.store(Width::Full, place, value);
        self.barrier(array, value);
        self.push(Op::Keep(array), Rep::Word);
        Some(())
    }

    /// Pushes onto an array, whether or not it is frozen. Growing it may halt, with the array as the result for `dst`.
    pub(super) fn array_push(&mut self, array: Node, value: Held, window: usize, dst: Option<Reg>) -> Option<()> {
        let value = self.tagged(value);
        let is_spilled = self.has_flag(array, Header::SPILLED);
        // Each gives the next place, the end of the room, the word that has the length, and what adds one to that.
        let spilled = |this: &mut Self| {
            let buffer = this.load(Width::Full, at(array, 8));
            let [start, len, end] =
                [Spill::START, Spill::LEN, Spill::END].map(|field| this.load(Width::Full, at(buffer, field)));
            let next = Address { base: start, index: Some((len, 8)), offset: 0 };
            Some([this.offset(next), end, this.offset(at(buffer, Spill::LEN)), this.word(1)])
        };
        let embedded = |this: &mut Self| {
            let [next, end] = [1, 2].map(|byte| {
                let count = this.load(Width::Byte, at(array, byte));
                this.offset(Address { base: array, index: Some((count, 8)), offset: 8 })
            });
            let header = this.binary_with(Binary::Add, array, 0);
            Some([next, end, header, this.word(1 << 8)])
        };
        let [next, end, length, one] = self.choose(is_spilled, Seldom::Neither, spilled, embedded)?;
        let in_place = |this: &mut Self| {
            this.store(Width::Full, at(next, 0), value);
            let before = this.load(Width::Full, at(length, 0));
            let after = this.binary(Binary::Add, before, one);
            this.store(Width::Full, at(length, 0), after);
            this.barrier(array, value);
            Some([])
        };
        let growing = |this: &mut Self| {
            let (exit, frame) =
                (this.site(&Moment::InCall { window }, Reason::Call(dst)), this.frame_address(this.depth()));
            let (when, arguments) = (fails(Test::Below, next, end), [this.context(), frame, array, value]);
            let (function, arguments) = (helper!(grow_and_push), this.graph.list(&arguments));
            this.push(Op::Rarely { when, function, arguments, otherwise: Some(array), exit: Some(exit) }, Rep::Tagged);
            Some([])
        };
        self.choose(holds(Test::Below, next, end), Seldom::Second, in_place, growing)?;
        self.change(Changes::ITEMS.or(Changes::COLLECTION));
        Some(())
    }

    /// The first `count` elements of an array, with `nil` for any that it lacks.
    pub(super) fn leading_items(
        &mut self,
        array: Held,
        count: usize,
        may_be_short: bool,
    ) -> Option<smallvec::SmallVec<[Held; 8]>> {
        if self.virtual_items(array).is_some() {
            let nil = self.held_constant(Raw::NIL);
            let items = self.virtual_items(array)?;
            return Some((0..count).map(|index| items.get(index).copied().unwrap_or(nil)).collect());
        }
        let array = self.expect_class(array, ARRAY)?;
        if may_be_short {
            return (0..count).map(|index| self.element_or_nil(Held::Word(array), index as i64)).collect();
        }
        let [start, length] = self.elements(array);
        let is_short = self.test_with(Test::Below, length, count as i64);
        self.guard(negated(is_short))?;
        Some((0..count).map(|index| Held::Word(self.load_element(array, at(start, 8 * index)))).collect())
    }
}
