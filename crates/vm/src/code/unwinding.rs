//! What a fiber is unwinding with: an exception, a jump or a halt.

use inlay_compiler::{Handler, HandlerKind};

use super::frame::Frame;
use crate::object::{Array, Objects};
use crate::value::Raw;

#[derive(Clone, Copy)]
pub(crate) enum Unwinding {
    None,
    Raise(Raw),
    /// The call that `frame` is making gives `value`.
    Break {
        frame: *const Frame,
        value: Raw,
    },
    /// `frame` returns `value`.
    Return {
        frame: *const Frame,
        value: Raw,
    },
    Throw {
        tag: Raw,
        value: Raw,
    },
    /// Nothing stops it, and no script code runs. The core library's own `ensure` clauses do.
    Halt(Halt),
}

impl Unwinding {
    /// The first of the three elements of a jump that has been packed.
    pub const PACKED_BREAK: Raw = Raw::int(0);
    pub const PACKED_RETURN: Raw = Raw::int(1);

    pub fn values(self) -> [Raw; 2] {
        match self {
            Unwinding::None | Unwinding::Halt(_) => [Raw::NIL; 2],
            Unwinding::Raise(value) | Unwinding::Break { value, .. } | Unwinding::Return { value, .. } => {
                [value, Raw::NIL]
            }
            Unwinding::Throw { tag, value } => [value, tag],
        }
    }

    /// As a value for a register or a pin: an exception is itself, and anything else a hidden array.
    pub fn pack(self, objects: &Objects) -> Raw {
        let address = |frame: *const Frame| Raw::int(frame.expose_provenance() as i64);
        let [value, tag] = self.values();
        let (kind, target) = match self {
            Unwinding::None => return Raw::NIL,
            Unwinding::Raise(exception) => {
                // `resume` would take these for a position and for a jump.
                assert!(exception.as_int().is_none() && exception.as_array().is_none(), "only exceptions are raised");
                return exception;
            }
            Unwinding::Break { frame, .. } => (Unwinding::PACKED_BREAK, address(frame)),
            Unwinding::Return { frame, .. } => (Unwinding::PACKED_RETURN, address(frame)),
            Unwinding::Throw { .. } => (Raw::int(2), tag),
            Unwinding::Halt(reason) => (Raw::int(3), Raw::int(reason as i64)),
        };
        objects.hidden_array(&[kind, target, value]).value()
    }

    pub fn unpack(packed: Raw) -> Unwinding {
        let Some(&[kind, target, value]) = packed.as_array().map(Array::as_slice) else {
            return Unwinding::Raise(packed);
        };
        let number = target.as_int().unwrap_or(0) as usize;
        match kind {
            Unwinding::PACKED_BREAK => Unwinding::Break { frame: std::ptr::with_exposed_provenance(number), value },
            Unwinding::PACKED_RETURN => Unwinding::Return { frame: std::ptr::with_exposed_provenance(number), value },
            _ if kind == Raw::int(2) => Unwinding::Throw { tag: target, value },
            _ => Unwinding::Halt(Halt::ALL[number]),
        }
    }

    pub(crate) fn is_stopped_by(self, handler: &Handler, frame: &Frame) -> bool {
        match self {
            Unwinding::Raise(_) => true,
            Unwinding::Halt(_) => handler.kind == HandlerKind::Ensure && !frame.is_script(),
            _ => handler.kind == HandlerKind::Ensure,
        }
    }
}

/// Why a script is being stopped, past its `rescue` and `ensure` clauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// Its fiber or its parked call can never be resumed again.
    Abandoned,
    Fuel,
    Timeout,
    Memory,
    Interrupted,
    /// The host's own code has panicked.
    Panicked,
    /// A host function has stopped it.
    Stopped,
}

impl Halt {
    pub(crate) const ALL: [Halt; 7] =
        [Halt::Abandoned, Halt::Fuel, Halt::Timeout, Halt::Memory, Halt::Interrupted, Halt::Panicked, Halt::Stopped];
}
