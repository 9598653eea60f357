//! Ruby's values in the graph: constants, types and classes, and the tests for them.

use inlay_jit::{Address, Binary, Condition, Op, Rep, Test, Value as Node, Width};

use super::Builder;
use super::emit::{Seldom, at, holds, negated};
use super::facts::{Fact, Key, Topic, Type};
use super::state::{Held, State};
use crate::class::{Builtin, Method};
use crate::jit::assumption::Assumption;
use crate::object::{Gc, Header, IMMEDIATE_CLASSES, Kind};
use crate::value::{ClassId, Raw, Sym};

/// Where the class is in the high half of a header.
const CLASS_PLACE: i64 = Header::CLASS_SHIFT as i64 - 32;

impl Builder<'_> {
    pub(super) fn constant(&mut self, value: Raw) -> Node {
        self.tables.objects.extend(value.object());
        self.graph.floating(Op::Constant(value.bits()), Rep::Tagged)
    }

    pub(super) fn held_constant(&mut self, value: Raw) -> Held {
        Held::Word(self.constant(value))
    }

    /// A constant that methods may be called on.
    pub(super) fn receiver_constant(&mut self, value: Raw) -> Held {
        let held = self.held_constant(value);
        if let (Held::Word(node), None) = (held, self.known_class(held))
            && !self.vm.class(value.class_id()).has_lost_instance.get()
        {
            self.note_class(node, value.class_id());
        }
        held
    }

    /// The value, if it is known.
    pub(super) fn constant_of(&self, held: Held) -> Option<Raw> {
        let Held::Word(node) = self.now.resolve(held) else { return None };
        self.bits_of(node).filter(|&bits| bits != 0).map(|bits| Raw::from_bits(bits as u64))
    }

    pub(super) fn assume(&mut self, assumption: Assumption) {
        if !self.tables.assumptions.contains(&assumption) {
            self.tables.assumptions.push(assumption);
        }
    }

    /// Whether a built-in is intact. If so, the code relies on that.
    pub(super) fn relies_on(&mut self, builtin: Builtin) -> bool {
        let is_intact = self.vm.intact.has(builtin);
        if is_intact {
            self.assume(Assumption::Builtin(builtin));
        }
        is_intact
    }

    /// What instances of `class` run for `name`, which the code then relies on.
    pub(super) fn method_of(&mut self, class: ClassId, name: Sym) -> Option<Gc<Method>> {
        let found = self.vm.find_method_by_id(class, name);
        self.tables.objects.extend(found.map(Gc::object).into_iter().chain([self.vm.class(class).object()]));
        self.assume(Assumption::Method { class, name, found });
        found
    }

    /// Notes what a node is wherever it is used.
    pub(super) fn typed(&mut self, node: Node, kind: Type) -> Held {
        if self.types.len() <= node.index() {
            self.types.resize(node.index() + 1, Type::VALUE);
        }
        self.types[node.index()] = kind;
        Held::Word(node)
    }

    pub(super) fn type_in(&self, state: &State, held: Held) -> Type {
        match state.resolve(held) {
            Held::Word(node) if let Some(bits) = self.bits_of(node) => Type::of(Raw::from_bits(bits as u64)),
            Held::Word(node) => match self.types.get(node.index()).copied().unwrap_or(Type::VALUE) {
                Type::INTEGER => Type::INTEGER,
                _ if let Some(Fact::Type(known)) = state.facts.get(Key::new(Topic::Type, node)) => known,
                declared => declared,
            },
            Held::Float(_) => Type::FLOAT,
            Held::Object(_) => Type::OBJECT,
            Held::Block(_) => Type::MARKER,
            Held::Nothing | Held::AtHome => Type::ANY,
        }
    }

    pub(super) fn type_of(&self, held: Held) -> Type {
        self.type_in(&self.now, held)
    }

    /// Notes that on this path a node is also of `kind`.
    pub(super) fn narrow(&mut self, node: Node, kind: Type) {
        let known = self.type_of(Held::Word(node));
        if !known.is(kind) && known.may_be(kind) {
            self.now.facts.add(Key::new(Topic::Type, node), Fact::Type(known.and(kind)));
        }
    }

    /// The test for one of the types that a tag tells.
    pub(super) fn type_test(&mut self, node: Node, kind: Type) -> Condition {
        let tagged = |this: &mut Self, mask: i64, tag: i64| {
            let moved = this.offset(Address { base: node, index: None, offset: -tag as i32 });
            this.test_with(Test::NoBits, moved, mask)
        };
        match kind {
            Type::INTEGER => negated(self.test_with(Test::NoBits, node, 1)),
            Type::POINTER => self.test_with(Test::NoBits, node, 7),
            Type::INLINE_FLOAT => tagged(self, 3, 2),
            Type::SPECIAL => tagged(self, 7, 4),
            Type::SYMBOL => tagged(self, 0xFF, Raw::from(Sym(0)).bits() as i64),
            Type::FALSY => tagged(self, !8, Raw::NIL.bits() as i64),
            Type::NIL => self.test_with(Test::Equal, node, Raw::NIL.bits() as i64),
            Type::TRUE => self.test_with(Test::Equal, node, Raw::TRUE.bits() as i64),
            Type::FALSE => self.test_with(Test::Equal, node, Raw::FALSE.bits() as i64),
            _ => unreachable!("no tag tells {kind:?}"),
        }
    }

    /// The same, settled where the type is known well enough.
    pub(super) fn is_of_type(&mut self, node: Node, kind: Type) -> Condition {
        match self.type_of(Held::Word(node)) {
            known if known.is(kind) || !known.may_be(kind) => self.settled(known.is(kind)),
            _ => self.type_test(node, kind),
        }
    }

    /// A condition whose outcome is known.
    pub(super) fn settled(&mut self, outcome: bool) -> Condition {
        let zero = self.word(0);
        Condition { wanted: outcome, ..holds(Test::Equal, zero, zero) }
    }

    #[must_use]
    pub(super) fn expect_type(&mut self, held: Held, kind: Type) -> Option<Node> {
        let node = self.tagged(held);
        let condition = self.is_of_type(node, kind);
        self.guard(condition)?;
        self.narrow(node, kind);
        Some(node)
    }

    pub(super) fn known_class(&self, held: Held) -> Option<ClassId> {
        if let Some((header, _)) = self.now.as_virtual(held) {
            return Some(header.class());
        }
        if let Some(object) = self.constant_of(held).and_then(Raw::object) {
            // Any other object may yet be given a singleton class.
            let is_final =
                self.vm.existing_singleton(object).is_some() || matches!(object.kind(), Kind::Float | Kind::Big);
            if is_final {
                return Some(object.class_id());
            }
        }
        match (self.type_of(held).class(), self.now.resolve(held)) {
            (None, Held::Word(node)) => {
                let known = |topic: Topic| self.now.facts.number(Key::new(topic, node));
                known(Topic::LastingClass).or_else(|| known(Topic::Class)).map(ClassId)
            }
            (class, _) => class,
        }
    }

    pub(super) fn note_class(&mut self, node: Node, class: ClassId) {
        self.narrow(node, Type::of_instances(class));
        let key = self.class_key(node, class);
        self.now.facts.add(key, Fact::Number(class.0));
    }

    /// Under what to note that a node is of `class`.
    pub(super) fn class_key(&mut self, node: Node, class: ClassId) -> Key {
        if self.vm.class(class).has_lost_instance.get() {
            return Key::new(Topic::Class, node);
        }
        self.tables.objects.push(self.vm.class(class).object());
        self.assume(Assumption::KeepsInstances(class));
        Key::new(Topic::LastingClass, node)
    }

    /// The id of a value's class.
    pub(super) fn class_id(&mut self, node: Node) -> Node {
        self.remember(Key::new(Topic::ClassId, node), |this| {
            let is_object = this.is_of_type(node, Type::POINTER);
            let of_object = |this: &mut Self| {
                let high = this.load(Width::Half, at(node, 4));
                Some([this.binary_with(Binary::ShiftRight, high, CLASS_PLACE)])
            };
            let of_immediate = |this: &mut Self| {
                let (table, bits) = (this.address_of(&IMMEDIATE_CLASSES), this.binary_with(Binary::And, node, 63));
                Some([this.load(Width::Byte, Address { base: table, index: Some((bits, 1)), offset: 0 })])
            };
            this.choose(is_object, Seldom::Neither, of_object, of_immediate).expect("neither arm ends")[0]
        })
    }

    /// The test for a direct instance of `class`.
    pub(super) fn class_test(&mut self, node: Node, class: ClassId) -> Condition {
        if let Some(known) = self.known_class(Held::Word(node)) {
            return self.settled(known == class);
        }
        let kind = Type::of_instances(class);
        if kind.is(Type::SPECIAL) {
            return self.is_of_type(node, kind);
        }
        self.tables.objects.push(self.vm.class(class).object());
        let id = self.class_id(node);
        self.test_with(Test::Equal, id, class.0.into())
    }

    /// Guards that a value is a direct instance of a class that has no immediate ones.
    #[must_use]
    pub(super) fn expect_class(&mut self, held: Held, class: ClassId) -> Option<Node> {
        let node = self.expect_type(held, Type::POINTER)?;
        let condition = self.class_test(node, class);
        self.guard(condition)?;
        if self.known_class(held).is_none() {
            self.note_class(node, class);
        }
        Some(node)
    }

    /// The test for a bit in the low byte of an object's header.
    pub(super) fn has_flag(&mut self, object: Node, flag: u64) -> Condition {
        let byte = self.load(Width::Byte, at(object, flag.trailing_zeros() as usize / 8));
        negated(self.test_with(Test::NoBits, byte, 1 << (flag.trailing_zeros() % 8)))
    }

    #[must_use]
    pub(super) fn expect_unfrozen(&mut self, object: Node) -> Option<()> {
        self.expect_no_flags(object, Header::FROZEN)
    }

    /// Guards that an object has none of some flags in the low half of its header, which only a call can set.
    pub(super) fn expect_no_flags(&mut self, object: Node, flags: u64) -> Option<()> {
        let key = Key::with(Topic::Unflagged, object, flags as u32);
        if self.now.facts.get(key).is_none() {
            let bits = self.load(Width::Half, at(object, 0));
            let has_none = self.test_with(Test::NoBits, bits, flags as i64);
            self.guard(has_none)?;
            self.now.facts.add(key, Fact::Number(1));
        }
        Some(())
    }

    /// `true` or `false`.
    pub(super) fn boolean(&mut self, condition: Condition) -> Held {
        if let Some(outcome) = self.outcome(condition) {
            return self.held_constant(outcome.into());
        }
        let (yes, no) = (self.constant(Raw::TRUE), self.constant(Raw::FALSE));
        let node = self.push(Op::Select(condition, yes, no), Rep::Word);
        self.conditions.insert(node, condition);
        self.typed(node, Type::BOOLEAN)
    }

    pub(super) fn is_truthy(&mut self, held: Held) -> Condition {
        let (Held::Word(node), kind) = (self.now.resolve(held), self.type_of(held)) else { return self.settled(true) };
        match self.conditions.get(&node) {
            Some(&condition) => condition,
            None if kind.may_be(Type::FALSY) && !kind.may_be(Type::FALSE) => negated(self.is_of_type(node, Type::NIL)),
            None if kind.may_be(Type::FALSY) && !kind.may_be(Type::NIL) => negated(self.is_of_type(node, Type::FALSE)),
            None => negated(self.is_of_type(node, Type::FALSY)),
        }
    }

    pub(super) fn is_nil(&mut self, held: Held) -> Condition {
        match self.now.resolve(held) {
            Held::Word(node) => self.is_of_type(node, Type::NIL),
            _ => self.settled(false),
        }
    }

    pub(super) fn are_identical(&mut self, left: Held, right: Held) -> Condition {
        let (left, right) = (self.now.resolve(left), self.now.resolve(right));
        let has_virtual = matches!(left, Held::Object(_)) || matches!(right, Held::Object(_));
        if has_virtual || !self.type_of(left).may_be(self.type_of(right)) {
            return self.settled(left == right);
        }
        holds(Test::Equal, self.tagged(left), self.tagged(right))
    }

    /// The value as one word. This may box a float, allocate an object or have a frame written.
    pub(super) fn tagged(&mut self, held: Held) -> Node {
        match self.now.resolve(held) {
            Held::Word(node) => node,
            Held::Float(node) => self.boxed(node),
            Held::Object(number) => self.allocate(number),
            Held::Block(depth) => self.literal_block(depth),
            Held::Nothing | Held::AtHome => self.constant(Raw::NIL),
        }
    }
}
