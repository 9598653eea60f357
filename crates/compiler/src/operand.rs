//! What the instruction table can say of an instruction: the roles of its operands, and its effects.

use crate::{ChildId, LiteralId, Offset, Question, Reg, SiteId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// It may be read, and may be written or left as it is.
    Both,
}

/// An operand with its role.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Registers {
        first: Reg,
        count: usize,
        access: Access,
    },
    /// The window of a call at `site`: the instruction fills `base`, and reads the site's operands after it.
    Window {
        base: Reg,
        site: SiteId,
    },
    /// The same for a call with no site.
    Arguments {
        base: Reg,
        count: usize,
    },
    /// A register of the scope `depth` levels out.
    Outer {
        local: Reg,
        depth: u16,
    },
    Site(SiteId),
    Literal(LiteralId),
    /// The index of a `Literal::Once`.
    Once(u16),
    Child(ChildId),
    Target(Offset),
    Question(Question),
    Number(i64),
    Flag(bool),
}

/// What an instruction may do beside reading and writing its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects(pub(crate) u8);

impl Effects {
    /// It may run other code, which may raise or look at this frame.
    pub const CALLS: Effects = Effects(1);
    /// It lets a block see this frame's variables.
    pub const SHARES_FRAME: Effects = Effects(1 << 1);
    /// The next instruction does not follow it.
    pub const ENDS: Effects = Effects(1 << 2);
    /// A `Branch` on its result comes next, which it may take itself.
    pub const THEN_BRANCH: Effects = Effects(1 << 3);
    /// A `RequireString` comes next, which it may skip.
    pub const THEN_STRING: Effects = Effects(1 << 4);
    /// A table of jumps comes next, of which it takes one or none.
    pub const THEN_JUMPS: Effects = Effects(1 << 5);
    /// It is a binary operator, which is a call of its site's name unless it has a fast step.
    pub const OPERATES: Effects = Effects(1 << 6);
}

/// The type of an operand that has a role.
#[rustfmt::skip]
macro_rules! type_of {
    (Site) => { SiteId };
    (Literal) => { LiteralId };
    (Child) => { ChildId };
    (Target) => { Offset };
    (Question) => { Question };
    (Once) => { u16 };
    (Count) => { u16 };
    (Number16) => { i16 };
    (Number32) => { i32 };
    (Flag) => { bool };
    ($register:ident) => { Reg };
}

/// The [`Operand`] for a field that has a role. What is in brackets says how far the role reaches.
#[rustfmt::skip]
macro_rules! operand {
    ($field:ident: In $([$count:expr])?) => { $crate::operand::operand!($field, Read, $($count,)? 1_usize) };
    ($field:ident: Out $([$count:expr])?) => { $crate::operand::operand!($field, Write, $($count,)? 1_usize) };
    ($field:ident: InOut) => { $crate::operand::operand!($field, Both, 1_usize) };
    ($field:ident: Window [$site:expr]) => { Operand::Window { base: $field, site: $site } };
    ($field:ident: Arguments [$count:expr]) => { Operand::Arguments { base: $field, count: $count.into() } };
    ($field:ident: Outer [$depth:expr]) => { Operand::Outer { local: $field, depth: $depth } };
    ($field:ident: Count) => { Operand::Number($field.into()) };
    ($field:ident: Number16) => { Operand::Number($field.into()) };
    ($field:ident: Number32) => { Operand::Number($field.into()) };
    ($field:ident: $role:ident) => { Operand::$role($field) };
    ($field:ident, $access:ident, $count:expr $(, $default:expr)?) => {
        Operand::Registers { first: $field, count: Into::<usize>::into($count), access: $crate::Access::$access }
    };
}

/// Declares the instructions. A row is `Name { operand: Role, ... } => EFFECT, ...;`.
macro_rules! opcodes {
    ($(
        $(#[$doc:meta])* $name:ident { $($field:ident: $role:ident $([$reach:expr])?),* } $(=> $($effect:ident),+)?;
    )*) => {
        /// One instruction, 12 bytes wide.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[repr(u16)]
        pub enum Insn {
            $($(#[$doc])* $name { $($field: $crate::operand::type_of!($role)),* },)*
        }

        impl Insn {
            /// The name of the variant.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Insn::$name { .. } => stringify!($name),)*
                }
            }

            /// Whether it has any of these effects.
            #[inline]
            pub fn has(&self, effects: Effects) -> bool {
                let own = match self {
                    $(Insn::$name { .. } => 0 $($(| Effects::$effect.0)+)?,)*
                };
                own & effects.0 != 0
            }

            /// Visits each operand with its name, in order.
            pub fn for_each_operand(&self, mut visit: impl FnMut(&'static str, Operand)) {
                self.visit_operands(&mut visit);
            }

            fn visit_operands(&self, visit: &mut dyn FnMut(&'static str, Operand)) {
                match *self {
                    $(Insn::$name { $($field),* } => {
                        $(visit(stringify!($field), $crate::operand::operand!($field: $role $([$reach])?));)*
                    })*
                }
            }
        }
    };
}

pub(crate) use {opcodes, operand, type_of};

impl crate::Insn {
    /// Its site, if it has one.
    pub fn site(&self) -> Option<SiteId> {
        let mut found = None;
        self.for_each_operand(|_, operand| {
            if let Operand::Site(site) = operand {
                found = Some(site);
            }
        });
        found
    }

    /// The registers of a binary operator, where the second may be a number instead.
    pub fn operator_operands(&self) -> Option<(Reg, Option<Reg>)> {
        let (mut left, mut right) = (None, None);
        self.for_each_operand(|_, operand| match operand {
            Operand::Registers { first, access: Access::Read, .. } if left.is_none() => left = Some(first),
            Operand::Registers { first, access: Access::Read, .. } => right = Some(first),
            _ => {}
        });
        left.filter(|_| self.has(Effects::OPERATES)).map(|left| (left, right))
    }

    /// Visits the instructions that can come after this one, which is at `at`. An `ensure` clause is taken to come
    /// back to where it was called.
    pub fn for_each_successor(&self, at: usize, mut visit: impl FnMut(usize)) {
        let mut following = usize::from(!self.has(Effects::ENDS));
        self.for_each_operand(|_, operand| match operand {
            Operand::Target(offset) => visit(offset.target(at)),
            Operand::Number(count) if self.has(Effects::THEN_JUMPS) => following = count as usize + 2,
            _ => {}
        });
        (at + 1..=at + following).for_each(visit);
    }
}
