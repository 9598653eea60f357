//! A Ruby value in one word.
//!
//! | Low bits | Meaning |
//! |---|---|
//! | `xx1` | a 63-bit integer |
//! | `x10` | a float whose exponent is a common one, rotated so that two of its own bits make the tag |
//! | `000` | a pointer to a slot |
//! | `100` | the low byte says which: `nil`, `false`, `true`, a symbol, or one of the VM's own markers |

use std::fmt;
use std::marker::PhantomData;

use inlay_heap::Slot;

use crate::internal::*;
use crate::object::number::{BigBody, FloatBody};

/// A Ruby value that stays alive and in place for `'a`. Equality is identity.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Value<'a>(u64, PhantomData<&'a ()>);

/// A value that nothing keeps alive: see the rule in the crate's documentation.
pub(crate) type Raw = Value<'static>;

const SYMBOL_TAG: u8 = 0x24;
const BLOCK_TAG: u8 = 0x2C;

/// Adding this carries the exponents of zero, of 2^-127 to 2^128 and of infinity to a pattern that ends in `10`
/// once rotated.
const FLOAT_BIAS: u64 = 5 << 59;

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

impl Value<'static> {
    pub const NIL: Self = Value::from_bits(0x04);
    pub const FALSE: Self = Value::from_bits(0x0C);
    pub const TRUE: Self = Value::from_bits(0x14);
    /// No value: a parameter that was not given, a literal not yet made, a removed key. Scripts never see it.
    pub(crate) const ABSENT: Self = Value::from_bits(0x1C);

    #[inline(always)]
    pub(crate) const fn from_bits(bits: u64) -> Self {
        Value(bits, PhantomData)
    }

    /// `number`, if it fits 63 bits.
    #[inline(always)]
    pub fn small_int(number: i64) -> Option<Self> {
        number.checked_add(number).map(|doubled| Value::from_bits(doubled as u64 | 1))
    }

    /// The low 63 bits of `number`, for counts and indices.
    #[inline(always)]
    pub(crate) const fn int(number: i64) -> Self {
        Value::from_bits((number as u64) << 1 | 1)
    }

    /// The Integer that a `hash` method returns for `hash`.
    #[inline]
    pub fn from_hash(hash: u64) -> Self {
        Value::int(hash as i64)
    }

    #[inline(always)]
    pub(crate) fn inline_float(number: f64) -> Option<Self> {
        let bits = number.to_bits().wrapping_add(FLOAT_BIAS).rotate_left(4);
        (bits & 3 == 2).then_some(Value::from_bits(bits))
    }

    /// Stands for the literal block that `frame` is passing. It is valid until that call returns.
    #[inline(always)]
    pub(crate) fn literal_block(frame: *const Frame) -> Self {
        Value::from_bits((frame.expose_provenance() as u64) << 8 | u64::from(BLOCK_TAG))
    }
}

impl<'a> Value<'a> {
    /// What tells it from every other value, for as long as it is pinned.
    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub(crate) const fn raw(self) -> Raw {
        Value::from_bits(self.0)
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self == Value::NIL
    }

    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        self.0 & !8 != 4
    }

    #[inline(always)]
    pub(crate) fn is_absent(self) -> bool {
        self == Value::ABSENT
    }

    /// Whether the value is whole in its word, with no slot.
    #[inline(always)]
    pub fn is_immediate(self) -> bool {
        self.0 & 7 != 0
    }

    /// Whether it is `nil`, `true`, `false` or a symbol, each equal to itself alone.
    #[inline(always)]
    pub(crate) fn is_special(self) -> bool {
        self.0 & 7 == 4
    }

    /// Whether the collector may care where this value is stored.
    #[inline(always)]
    pub(crate) fn is_collectable(self) -> bool {
        !self.is_immediate() || self.0 as u8 == SYMBOL_TAG
    }

    #[inline]
    pub fn is_frozen(self) -> bool {
        self.object().is_none_or(|object| object.header().is_frozen())
    }

    #[inline]
    pub fn is_integer(self) -> bool {
        self.as_int().is_some() || self.as_big().is_some()
    }

    /// The value of an Integer of up to 63 bits.
    #[inline(always)]
    pub fn as_int(self) -> Option<i64> {
        (self.0 & 1 == 1).then_some(self.0 as i64 >> 1)
    }

    /// The value of an Integer of more than 63 bits.
    #[inline]
    pub fn as_big(self) -> Option<&'a BigInt> {
        // SAFETY: the object is in place for `'a`, and a big integer never changes.
        self.cast::<BigBody>().map(|body| unsafe { &*body.extend().number })
    }

    #[inline(always)]
    pub(crate) fn as_inline_float(self) -> Option<f64> {
        (self.0 & 3 == 2).then(|| self.decode_float())
    }

    /// The number in a value that is known to be an inline float.
    #[inline(always)]
    pub(crate) fn decode_float(self) -> f64 {
        f64::from_bits(self.0.rotate_right(4).wrapping_sub(FLOAT_BIAS))
    }

    #[inline]
    pub fn as_float(self) -> Option<f64> {
        self.as_inline_float().or_else(|| self.cast::<FloatBody>().map(|body| body.number))
    }

    #[inline(always)]
    pub fn as_sym(self) -> Option<Sym> {
        (self.0 as u8 == SYMBOL_TAG).then_some(Sym((self.0 >> 8) as u32))
    }

    /// The frame whose literal block this stands for.
    #[inline(always)]
    pub(crate) fn as_literal_block(self) -> Option<*const Frame> {
        (self.0 as u8 == BLOCK_TAG).then(|| std::ptr::with_exposed_provenance((self.0 >> 8) as usize))
    }

    #[inline(always)]
    pub(crate) fn object(self) -> Option<Obj> {
        // SAFETY: one with these low bits was made from a slot. Only a register that no code has written is zero.
        unsafe {
            std::hint::assert_unchecked(self.0 != 0);
            (!self.is_immediate()).then(|| Obj(Slot::from_address(self.0 as usize)))
        }
    }

    /// The class that methods are looked up in, which may be a singleton.
    #[inline(always)]
    pub(crate) fn class_id(self) -> ClassId {
        match self.object() {
            Some(object) => object.class_id(),
            None => ClassId(IMMEDIATE_CLASSES[self.0 as usize % 64].into()),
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
static IMMEDIATE_CLASSES: [u8; 64] = {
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

impl From<bool> for Value<'_> {
    #[inline(always)]
    fn from(flag: bool) -> Self {
        if flag { Value::TRUE } else { Value::FALSE }
    }
}

impl From<i32> for Value<'_> {
    #[inline(always)]
    fn from(number: i32) -> Self {
        Value::int(number.into())
    }
}

impl From<u8> for Value<'_> {
    #[inline(always)]
    fn from(number: u8) -> Self {
        Value::int(number.into())
    }
}

impl From<Sym> for Value<'_> {
    #[inline(always)]
    fn from(name: Sym) -> Self {
        Value::from_bits(u64::from(name.0) << 8 | u64::from(SYMBOL_TAG))
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({:#x})", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_floats_are_inline_and_come_back_exactly() {
        for number in [0.0, -0.0, 1.5, -1e-30, 3e38, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 5e-324] {
            let value = Value::inline_float(number).unwrap();
            assert_eq!(value.as_float().map(f64::to_bits), Some(number.to_bits()));
            assert_eq!(value.class_id(), FLOAT);
        }
        assert!([1e40, -1e-40, 1e200].into_iter().all(|number| Value::inline_float(number).is_none()));
    }

    #[test]
    fn small_integers_have_63_bits() {
        let limit = 1 << 62;
        assert!([limit, -limit - 1].into_iter().all(|number| Value::small_int(number).is_none()));
        for number in [0, -1, limit - 1, -limit] {
            assert_eq!(Value::small_int(number).and_then(Value::as_int), Some(number));
        }
    }

    #[test]
    fn only_nil_and_false_are_falsy() {
        assert!(!Value::NIL.is_truthy() && !Value::FALSE.is_truthy());
        assert!([Value::TRUE, 0.into(), Sym(0).into()].into_iter().all(Value::is_truthy));
    }
}
