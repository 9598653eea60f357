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

use super::symbol::Sym;

/// A Ruby value that stays alive and in place for `'a`. Equality is identity.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Value<'a>(u64, PhantomData<&'a ()>);

/// A value that nothing keeps alive: see the rule in the crate's documentation.
pub(crate) type Raw = Value<'static>;

pub(crate) const SYMBOL_TAG: u8 = 0x24;
pub(crate) const BLOCK_TAG: u8 = 0x2C;
/// Adding this carries the exponents of zero, of 2^-127 to 2^128 and of infinity to a pattern that ends in `10`
/// once rotated.
pub(crate) const FLOAT_BIAS: u64 = 5 << 59;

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

    /// The value of an Integer of up to 63 bits.
    #[inline(always)]
    pub fn as_int(self) -> Option<i64> {
        (self.0 & 1 == 1).then_some(self.0 as i64 >> 1)
    }

    #[inline(always)]
    pub(crate) fn as_inline_float(self) -> Option<f64> {
        (self.0 & 3 == 2).then(|| self.decode_float())
    }

    /// Its bits, but those of `0.0` for `-0.0`, since the two are one key in a hash.
    #[inline(always)]
    pub(crate) fn key_bits(self) -> u64 {
        const ZERO: u64 = FLOAT_BIAS.rotate_left(4);
        const NEGATIVE_ZERO: u64 = (-0.0_f64).to_bits().wrapping_add(FLOAT_BIAS).rotate_left(4);
        if self.0 == NEGATIVE_ZERO { ZERO } else { self.0 }
    }

    /// The number in a value that is known to be an inline float.
    #[inline(always)]
    pub(crate) fn decode_float(self) -> f64 {
        f64::from_bits(self.0.rotate_right(4).wrapping_sub(FLOAT_BIAS))
    }

    #[inline(always)]
    pub fn as_sym(self) -> Option<Sym> {
        (self.0 as u8 == SYMBOL_TAG).then_some(Sym((self.0 >> 8) as u32))
    }
}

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
            assert_eq!(value.as_inline_float().map(f64::to_bits), Some(number.to_bits()));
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
