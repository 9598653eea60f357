//! What a tracer is told of.

use super::frame::Frame;
use crate::class::Method;
use crate::object::Gc;
use crate::value::Raw;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    Line,
    Class,
    End,
    Call,
    Return,
    BuiltinCall,
    BuiltinReturn,
    BlockCall,
    BlockReturn,
    Raise,
    Rescue,
    ThreadBegin,
    ThreadEnd,
    FiberSwitch,
    Compiled,
}

/// A set of kinds of event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Events(pub u16);

impl Events {
    pub const fn of(kinds: &[EventKind]) -> Events {
        match kinds {
            [] => Events(0),
            [first, rest @ ..] => Events(1 << *first as u16).or(Events::of(rest)),
        }
    }

    pub const fn or(self, other: Events) -> Events {
        Events(self.0 | other.0)
    }

    #[inline(always)]
    pub fn meets(self, other: Events) -> bool {
        self.0 & other.0 != 0
    }

    #[inline(always)]
    pub fn has(self, kind: EventKind) -> bool {
        self.0 >> kind as u16 & 1 != 0
    }
}

/// The event that a fiber's tracers are being told of. Its values are pinned meanwhile.
#[derive(Clone, Copy)]
pub(crate) struct Happening {
    pub kind: EventKind,
    /// The script's frame that it is in, or null.
    pub frame: *const Frame,
    pub line: i32,
    pub method: Option<Gc<Method>>,
    pub this: Raw,
    /// What is returned, raised or compiled.
    pub value: Raw,
}

impl Happening {
    pub fn is_of_builtin(self) -> bool {
        matches!(self.kind, EventKind::BuiltinCall | EventKind::BuiltinReturn)
    }
}
