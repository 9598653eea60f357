//! What kind of object a value is, and the views of the kinds whose layouts belong to higher layers.

use inlay_heap::Slot;
use num_bigint::BigInt;

use super::array::Array;
use super::hash::Hash;
use super::header::Kind;
use super::number::{BigBody, FloatBody};
use super::record::Range;
use super::reference::{Obj, view};
use super::string::Str;
use crate::value::{
    BASIC_OBJECT, ClassId, FALSE_CLASS, FLOAT, INTEGER, NIL_CLASS, SYMBOL, SYMBOL_TAG, Sym, TRUE_CLASS, Value,
};

/// What kind of value this is, for a `match`.
#[derive(Clone, Copy)]
pub enum Unpacked<'a> {
    Nil,
    Bool(bool),
    Int(i64),
    Big(&'a BigInt),
    Float(f64),
    Sym(Sym),
    Str(Str<'a>),
    Array(Array<'a>),
    Hash(Hash<'a>),
    Range(Range<'a>),
    Module(Module<'a>),
    Proc(Proc<'a>),
    Other,
}

impl<'a> Value<'a> {
    #[inline]
    pub fn is_frozen(self) -> bool {
        self.object().is_none_or(|object| object.header().is_frozen())
    }

    #[inline]
    pub fn is_integer(self) -> bool {
        self.as_int().is_some() || self.as_big().is_some()
    }

    /// The value of an Integer of more than 63 bits.
    #[inline]
    pub fn as_big(self) -> Option<&'a BigInt> {
        // SAFETY: the object is in place for `'a`, and a big integer never changes.
        self.cast::<BigBody>().map(|body| unsafe { &body.extend().number })
    }

    #[inline]
    pub fn as_float(self) -> Option<f64> {
        self.as_inline_float().or_else(|| self.cast::<FloatBody>().map(|body| body.number))
    }

    #[inline(always)]
    pub(crate) fn object(self) -> Option<Obj> {
        // SAFETY: one with these low bits was made from a slot. Only a register that no code has written is zero.
        unsafe {
            std::hint::assert_unchecked(self.bits() != 0);
            (!self.is_immediate()).then(|| Obj(Slot::from_address(self.bits() as usize)))
        }
    }

    /// The class that methods are looked up in, which may be a singleton.
    #[inline(always)]
    pub(crate) fn class_id(self) -> ClassId {
        match self.object() {
            Some(object) => object.class_id(),
            None => ClassId(IMMEDIATE_CLASSES[self.bits() as usize % 64].into()),
        }
    }

    #[inline]
    pub fn unpack(self) -> Unpacked<'a> {
        let Some(object) = self.object() else {
            return match (self.as_int(), self.as_inline_float(), self.as_sym()) {
                (Some(number), ..) => Unpacked::Int(number),
                (_, Some(number), _) => Unpacked::Float(number),
                (.., Some(name)) => Unpacked::Sym(name),
                _ if self.is_nil() => Unpacked::Nil,
                _ => Unpacked::Bool(self.is_truthy()),
            };
        };
        match object.kind() {
            Kind::String => self.as_str().map(Unpacked::Str),
            Kind::Array => self.as_array().map(Unpacked::Array),
            Kind::Hash => self.as_hash().map(Unpacked::Hash),
            Kind::Range => self.as_range().map(Unpacked::Range),
            Kind::Float => self.as_float().map(Unpacked::Float),
            Kind::Big => self.as_big().map(Unpacked::Big),
            Kind::Class => self.as_module().map(Unpacked::Module),
            Kind::Proc => self.as_proc().map(Unpacked::Proc),
            _ => None,
        }
        .unwrap_or(Unpacked::Other)
    }
}

/// The class of each immediate value, by its low six bits.
pub(crate) static IMMEDIATE_CLASSES: [u8; 64] = {
    let mut classes = [0; 64];
    let mut bits = 0;
    while bits < 64 {
        let class = match bits as u8 {
            0x04 => NIL_CLASS,
            0x0C => FALSE_CLASS,
            0x14 => TRUE_CLASS,
            SYMBOL_TAG => SYMBOL,
            _ if bits & 1 == 1 => INTEGER,
            _ if bits & 3 == 2 => FLOAT,
            _ => BASIC_OBJECT,
        };
        classes[bits] = class.0 as u8;
        bits += 1;
    }
    classes
};

view!(
    /// A class or a module.
    Module, Class, as_module
);

view!(
    /// A Proc.
    Proc, Proc, as_proc
);

view!(
    /// A Fiber.
    Fiber, Fiber, as_fiber
);

view!(
    /// A method as a class has it. It is for a Method object's field, and must never be given to a script.
    MethodEntry, Method, as_method_entry
);
