//! What is known along one path: the types of values, what has been loaded and checked, and what undoes each.

use inlay_jit::Value as Node;

use crate::value::{BASIC_OBJECT, ClassId, FALSE_CLASS, FLOAT, INTEGER, NIL_CLASS, Raw, SYMBOL, TRUE_CLASS};

/// A set of the kinds that a tagged word may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Type(u16);

impl Type {
    pub const NONE: Type = Type(0);
    /// Of up to 63 bits.
    pub const INTEGER: Type = Type(1);
    pub const INLINE_FLOAT: Type = Type(1 << 1);
    pub const BOXED_FLOAT: Type = Type(1 << 2);
    pub const NIL: Type = Type(1 << 3);
    pub const FALSE: Type = Type(1 << 4);
    pub const TRUE: Type = Type(1 << 5);
    pub const SYMBOL: Type = Type(1 << 6);
    /// Anything else in the heap.
    pub const OBJECT: Type = Type(1 << 7);
    /// An absent parameter, or a literal block.
    pub const MARKER: Type = Type(1 << 8);

    pub const FLOAT: Type = Type::INLINE_FLOAT.or(Type::BOXED_FLOAT);
    pub const FALSY: Type = Type::NIL.or(Type::FALSE);
    pub const BOOLEAN: Type = Type::TRUE.or(Type::FALSE);
    pub const SPECIAL: Type = Type::FALSY.or(Type::TRUE).or(Type::SYMBOL);
    pub const POINTER: Type = Type::OBJECT.or(Type::BOXED_FLOAT);
    pub const COLLECTABLE: Type = Type::POINTER.or(Type::SYMBOL);
    pub const VALUE: Type = Type(0xFF);
    pub const ANY: Type = Type::VALUE.or(Type::MARKER);

    pub fn of(value: Raw) -> Type {
        match (value.class_id(), value.is_immediate()) {
            (FLOAT, false) => Type::BOXED_FLOAT,
            (_, false) => Type::OBJECT,
            (INTEGER, _) => Type::INTEGER,
            (FLOAT, _) => Type::INLINE_FLOAT,
            (BASIC_OBJECT, _) => Type::MARKER,
            (class, _) => Type::of_instances(class),
        }
    }

    pub fn of_instances(class: ClassId) -> Type {
        match class {
            INTEGER => Type::INTEGER.or(Type::OBJECT),
            FLOAT => Type::FLOAT,
            NIL_CLASS => Type::NIL,
            FALSE_CLASS => Type::FALSE,
            TRUE_CLASS => Type::TRUE,
            SYMBOL => Type::SYMBOL,
            _ => Type::OBJECT,
        }
    }

    /// The class that all its values have, if there is one.
    pub fn class(self) -> Option<ClassId> {
        let classes = [INTEGER, FLOAT, NIL_CLASS, FALSE_CLASS, TRUE_CLASS, SYMBOL];
        classes.into_iter().find(|&class| self.is(Type::of_instances(class).without(Type::OBJECT)))
    }

    pub const fn or(self, other: Type) -> Type {
        Type(self.0 | other.0)
    }

    pub fn and(self, other: Type) -> Type {
        Type(self.0 & other.0)
    }

    pub fn without(self, other: Type) -> Type {
        Type(self.0 & !other.0)
    }

    pub fn is(self, other: Type) -> bool {
        self.0 & !other.0 == 0
    }

    pub fn may_be(self, other: Type) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Topic {
    Type,
    /// The class itself, and the node that holds its id.
    Class,
    ClassId,
    /// The class, where no call can change it without the code being left.
    LastingClass,
    /// The low half of a plain object's header, and the node that holds it.
    Layout,
    LayoutBits,
    /// An instance variable, by name, and where spilled fields are.
    Field,
    Fields,
    /// Where an array's elements or a string's bytes are, and how many.
    Items,
    Count,
    /// The header has none of the flags in the detail.
    Unflagged,
    /// The object has been allocated since the last collection could run, and so needs no barrier.
    Young,
    /// A variable of a scope that is not inlined, by register.
    Variable,
    /// A word of a scope, by offset.
    ScopeWord,
    Unboxed,
    Boxed,
    /// The result of an operation, and that a test has passed. The number tells which.
    Operation,
    Holds,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key {
    subject: u32,
    detail: u32,
    topic: Topic,
    variant: u32,
}

impl Key {
    pub fn new(topic: Topic, subject: Node) -> Key {
        Key::with(topic, subject, 0)
    }

    pub fn with(topic: Topic, subject: Node, detail: u32) -> Key {
        Key { subject: subject.index() as u32, detail, topic, variant: 0 }
    }

    pub fn pair(topic: Topic, variant: u32, left: Node, right: Node) -> Key {
        Key { variant, ..Key::with(topic, left, right.index() as u32) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fact {
    Node(Node),
    Number(u32),
    Type(Type),
}

/// What some code may change. Fields and variables are sets of names and registers, folded into a word.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Changes {
    pub fields: u64,
    pub variables: u64,
    pub layouts: bool,
    /// The lengths and places of arrays and strings.
    pub items: bool,
    pub collects: bool,
    /// Any Ruby may run.
    pub calls: bool,
}

impl Changes {
    pub const NONE: Changes =
        Changes { fields: 0, variables: 0, layouts: false, items: false, collects: false, calls: false };
    pub const CALL: Changes = Changes { calls: true, ..Changes::NONE };
    pub const COLLECTION: Changes = Changes { collects: true, ..Changes::NONE };
    pub const ITEMS: Changes = Changes { items: true, ..Changes::NONE };

    pub fn bit(detail: u32) -> u64 {
        1 << (detail % u64::BITS)
    }

    pub fn or(self, other: Changes) -> Changes {
        Changes {
            fields: self.fields | other.fields,
            variables: self.variables | other.variables,
            layouts: self.layouts || other.layouts,
            items: self.items || other.items,
            collects: self.collects || other.collects,
            calls: self.calls || other.calls,
        }
    }

    fn undo(self, key: Key) -> bool {
        match key.topic {
            Topic::Type | Topic::LastingClass | Topic::Holds => false,
            // What is cheap to work out again is not worth keeping across a call.
            _ if self.calls => true,
            Topic::Layout | Topic::LayoutBits | Topic::Fields => self.layouts,
            Topic::Field => self.fields & Changes::bit(key.detail) != 0,
            Topic::Variable => self.variables & Changes::bit(key.detail) != 0,
            Topic::Items | Topic::Count => self.items,
            Topic::Young => self.collects,
            _ => false,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Facts(Vec<(Key, Fact)>);

impl Facts {
    /// Beyond this many, the oldest are forgotten, so that building stays linear.
    const MOST: usize = 192;

    pub fn get(&self, key: Key) -> Option<Fact> {
        self.0.iter().rev().find(|known| known.0 == key).map(|known| known.1)
    }

    pub fn node(&self, key: Key) -> Option<Node> {
        if let Fact::Node(node) = self.get(key)? { Some(node) } else { None }
    }

    pub fn number(&self, key: Key) -> Option<u32> {
        if let Fact::Number(number) = self.get(key)? { Some(number) } else { None }
    }

    /// Adds a fact, which takes the place of any for the same key.
    pub fn add(&mut self, key: Key, fact: Fact) {
        if self.0.len() >= Facts::MOST {
            self.0.drain(..Facts::MOST / 4);
        }
        self.0.push((key, fact));
    }

    pub fn extend(&mut self, other: &Facts) {
        other.0.iter().for_each(|&(key, fact)| self.add(key, fact));
    }

    pub fn forget(&mut self, changes: Changes) {
        self.0.retain(|&(key, _)| !changes.undo(key));
    }

    /// Keeps what `other` knows too.
    pub fn meet(&mut self, other: &Facts) {
        let shared = self.0.iter().zip(&other.0).take_while(|(own, other)| own == other).count();
        let own = self.0.split_off(shared);
        for (index, &(key, fact)) in own.iter().enumerate() {
            let is_latest = own[index + 1..].iter().all(|later| later.0 != key);
            match (fact, other.get(key).filter(|_| is_latest)) {
                (Fact::Type(left), Some(Fact::Type(right))) => self.0.push((key, Fact::Type(left.or(right)))),
                (_, known) if known == Some(fact) => self.0.push((key, fact)),
                _ => {}
            }
        }
    }
}
