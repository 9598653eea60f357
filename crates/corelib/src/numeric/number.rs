//! Integers and floats as Rust sees them, whatever their size.

use std::borrow::Cow;
use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};
use num_traits::{FromPrimitive, ToPrimitive};

use crate::integer::cost;
use crate::prelude::*;

/// An Integer. As a parameter, it is converted with `to_int`.
#[derive(Clone, Copy)]
pub enum Int<'a> {
    /// At most 63 bits, so that a sum, difference or negation cannot overflow.
    Small(i64),
    /// Outside 63 bits.
    Big(&'a BigInt),
}

impl<'a> Int<'a> {
    /// `value`, if it is an Integer.
    #[inline]
    pub fn of(value: Value<'a>) -> Option<Self> {
        value.as_int().map(Self::Small).or_else(|| value.as_big().map(Self::Big))
    }

    pub fn of_big(big: &'a BigInt) -> Self {
        big.to_i64().filter(|&small| Value::small_int(small).is_some()).map_or(Self::Big(big), Self::Small)
    }

    /// The number at any size.
    pub fn big(self) -> Cow<'a, BigInt> {
        match self {
            Self::Small(small) => Cow::Owned(small.into()),
            Self::Big(big) => Cow::Borrowed(big),
        }
    }

    /// The number in two words, if it fits. Hashing and decimal arithmetic mostly stay within that.
    #[inline]
    pub fn wide(self) -> Option<i128> {
        match self {
            Self::Small(small) => Some(small.into()),
            Self::Big(big) => big.to_i128(),
        }
    }

    /// The nearest float.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Small(small) => small as f64,
            Self::Big(big) if big.bits() > f64::MAX_EXP as u64 => f64::INFINITY.copysign(self.sign() as i8 as f64),
            Self::Big(big) => big.to_f64().unwrap_or(f64::NAN),
        }
    }

    /// How the number compares with zero.
    pub fn sign(self) -> Ordering {
        match self {
            Self::Small(small) => small.cmp(&0),
            Self::Big(big) => big.sign().cmp(&Sign::NoSign),
        }
    }

    /// The number of bits in the magnitude.
    pub fn bits(self) -> u64 {
        match self {
            Self::Small(small) => u64::from(64 - small.unsigned_abs().leading_zeros()),
            Self::Big(big) => big.bits(),
        }
    }

    /// Whether the lowest bit is set.
    pub fn is_odd(self) -> bool {
        match self {
            Self::Small(small) => small & 1 == 1,
            Self::Big(big) => big.bit(0),
        }
    }

    /// The Ruby value.
    pub fn value<'s>(self, cx: &Cx<'s>) -> Result<Value<'s>> {
        match self {
            Self::Small(small) => cx.integer(small),
            Self::Big(big) => cx.big_integer(big.clone()),
        }
    }

    /// The exact order against a float; `None` for NaN.
    fn compare_float(self, float: f64) -> Option<Ordering> {
        if self.bits() <= u64::from(f64::MANTISSA_DIGITS) {
            return self.to_f64().partial_cmp(&float);
        }
        match BigInt::from_f64(float) {
            // Any float as large as this integer has no fraction.
            Some(whole) => Some(self.big().as_ref().cmp(&whole)),
            None => 0.0.partial_cmp(&float),
        }
    }
}

impl<'s> FromValue<'s> for Int<'s> {
    #[inline]
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        if let Some(small) = value.as_int() {
            return Ok(Self::Small(small));
        }
        let converted = cx.to_integer(value)?;
        cost::reading(cx, converted)?;
        Self::of(converted).ok_or_else(|| cx.conversion_error(value, "Integer"))
    }

    #[inline(always)]
    fn as_it_is(_: &Cx<'s>, value: Value<'s>) -> Option<Self> {
        value.as_int().map(Self::Small)
    }
}

/// An Integer or a Float.
#[derive(Clone, Copy)]
pub enum Number<'a> {
    /// An Integer.
    Int(Int<'a>),
    /// A Float.
    Float(f64),
}

impl<'a> Number<'a> {
    /// `value`, if it is an Integer or a Float.
    #[inline]
    pub fn of(value: Value<'a>) -> Option<Self> {
        value.as_float().map(Self::Float).or_else(|| Int::of(value).map(Self::Int))
    }

    /// The nearest float.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(int) => int.to_f64(),
            Self::Float(float) => float,
        }
    }

    /// The exact order; `None` when either is NaN.
    #[inline]
    pub fn compare(self, other: Number<'_>) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(Int::Small(left)), Number::Int(Int::Small(right))) => Some(left.cmp(&right)),
            (Self::Int(left), Number::Int(right)) => Some(left.big().as_ref().cmp(right.big().as_ref())),
            (Self::Int(left), Number::Float(right)) => left.compare_float(right),
            (Self::Float(left), Number::Int(right)) => right.compare_float(left).map(Ordering::reverse),
            (Self::Float(left), Number::Float(right)) => left.partial_cmp(&right),
        }
    }
}

/// The Integer that `float` truncates to; NaN and the infinities are a FloatDomainError.
#[inline]
pub fn float_to_integer<'s>(cx: &Cx<'s>, float: f64) -> Result<Value<'s>> {
    if float.abs() < i64::MAX as f64 {
        return cx.integer(float as i64);
    }
    match BigInt::from_f64(float) {
        Some(big) => cx.big_integer(big),
        None => Err(cx.error(class::FLOAT_DOMAIN_ERROR, crate::float::text::to_text(float))),
    }
}

/// The error for a division by zero.
#[cold]
pub fn zero_division(cx: &Cx<'_>) -> Error {
    cx.error(class::ZERO_DIVISION_ERROR, "divided by 0")
}

/// An integer of any size, modulo 256.
#[inline]
pub fn low_byte(cx: &mut Cx<'_>, value: Value<'_>) -> Result<u8> {
    let integer = cx.to_integer(value)?;
    Ok(integer.as_big().map_or(integer.as_int().unwrap_or(0) as u8, lowest_byte))
}

fn lowest_byte(big: &BigInt) -> u8 {
    let byte = big.iter_u32_digits().next().unwrap_or(0) as u8;
    if big.sign() == Sign::Minus { byte.wrapping_neg() } else { byte }
}
