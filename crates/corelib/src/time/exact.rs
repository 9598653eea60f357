//! Exact numbers: Integers and Rationals, which stay in a machine integer while they can.

use std::cmp::Ordering;

use num_integer::Integer;
use num_traits::{Float, One, ToPrimitive};

use super::calendar::floored_division;
use crate::integer::kernel;
use crate::numeric::number::{Int, float_to_integer};
use crate::prelude::*;

/// Arithmetic cannot poll, so a numerator or denominator with more bits than this is refused.
const MOST_BITS: u64 = 1 << 16;

#[derive(Clone, PartialEq, Eq)]
pub enum Exact {
    Whole(i128),
    /// In lowest terms with a positive denominator, and not a number that `Whole` can hold.
    Ratio(Box<(BigInt, BigInt)>),
}

impl Exact {
    pub const ZERO: Exact = Exact::Whole(0);

    /// The quotient, whose `denominator` must be positive.
    pub fn ratio(numerator: BigInt, denominator: BigInt) -> Exact {
        let shared = BigInt::from(kernel::gcd(numerator.magnitude(), denominator.magnitude()));
        Exact::in_lowest_terms(numerator / &shared, denominator / shared)
    }

    fn in_lowest_terms(numerator: BigInt, denominator: BigInt) -> Exact {
        let whole = numerator.to_i128().filter(|_| denominator.is_one());
        whole.map_or_else(|| Exact::Ratio(Box::new((numerator, denominator))), Exact::Whole)
    }

    /// About how many nanoseconds a step of arithmetic takes, most of it to bring a ratio to lowest terms.
    pub fn work(&self) -> usize {
        match self {
            Exact::Whole(_) => 20,
            Exact::Ratio(parts) => (parts.0.bits().max(parts.1.bits()) as usize + 200).pow(2) / 64,
        }
    }

    /// The numerator and the denominator.
    pub fn parts(&self) -> (BigInt, BigInt) {
        match self {
            Exact::Whole(whole) => ((*whole).into(), BigInt::one()),
            Exact::Ratio(parts) => (**parts).clone(),
        }
    }

    /// `value`, if it is an Integer or a Rational.
    #[inline]
    pub fn of(cx: &Cx<'_>, value: Value<'_>) -> Result<Option<Exact>> {
        value.as_int().map_or_else(|| Self::of_large(cx, value), |small| Ok(Some(Exact::Whole(small.into()))))
    }

    fn of_large(cx: &Cx<'_>, value: Value<'_>) -> Result<Option<Exact>> {
        let part = |name, default| cx.try_ivar(value, name).filter(|_| cx.is_a(value, class::RATIONAL)).or(default);
        let numerator = part(sym!("%numerator"), Some(value)).and_then(Int::of);
        let denominator = part(sym!("%denominator"), Some(1.into())).and_then(Int::of);
        let Some((numerator, denominator)) = numerator.zip(denominator) else { return Ok(None) };
        if numerator.bits().max(denominator.bits()) > MOST_BITS {
            return Err(out_of_range(cx));
        }
        Ok(Some(Exact::in_lowest_terms(numerator.big().into_owned(), denominator.big().into_owned())))
    }

    /// Any real number. Something that is not one may have `to_r` too, as a String has, but not `to_int`.
    pub fn convert(cx: &mut Cx<'_>, value: Value<'_>) -> Result<Exact> {
        if let Some(exact) = Exact::of(cx, value)? {
            return Ok(exact);
        }
        if let Some(float) = value.as_float() {
            return Exact::from_float(cx, float);
        }
        let converted = match cx.try_call(value, sym!("to_r"), &[])? {
            Some(rational) => cx.responds_to(value, sym!("to_int"), false)?.then_some(rational),
            None => cx.try_to_int(value)?,
        };
        Exact::of(cx, converted.unwrap_or(Value::NIL))?
            .ok_or_else(|| cx.type_error(format!("can't convert {} into an exact number", cx.class_name(value))))
    }

    fn from_float(cx: &Cx<'_>, float: f64) -> Result<Exact> {
        if !float.is_finite() || float.fract() == 0.0 {
            return Ok(Exact::of(cx, float_to_integer(cx, float)?)?.unwrap_or(Exact::ZERO));
        }
        let (mantissa, exponent, sign) = float.integer_decode();
        Ok(Exact::ratio(BigInt::from(mantissa) * sign, BigInt::one() << exponent.unsigned_abs()))
    }

    /// An Integer if the number is whole, or else a Rational.
    #[inline]
    pub fn value<'s>(&self, cx: &mut Cx<'s>) -> Result<Value<'s>> {
        match self {
            Exact::Whole(whole) => cx.value(*whole),
            Exact::Ratio(parts) if parts.1.is_one() => cx.big_integer(parts.0.clone()),
            Exact::Ratio(_) => self.rational(cx),
        }
    }

    pub fn rational<'s>(&self, cx: &mut Cx<'s>) -> Result<Value<'s>> {
        let (numerator, denominator) = self.parts();
        let parts = [cx.big_integer(numerator)?, cx.big_integer(denominator)?];
        cx.call(cx.module(class::RATIONAL), sym!("__make"), &parts)
    }

    #[inline]
    pub fn plus(&self, other: &Exact) -> Exact {
        if let (Exact::Whole(left), Exact::Whole(right)) = (self, other)
            && let Some(sum) = left.checked_add(*right)
        {
            return Exact::Whole(sum);
        }
        let (left, right) = (self.parts(), other.parts());
        Exact::ratio(left.0 * &right.1 + right.0 * &left.1, left.1 * right.1)
    }

    #[inline]
    pub fn minus(&self, other: &Exact) -> Exact {
        self.plus(&other.times(-1))
    }

    #[inline]
    pub fn times(&self, factor: i128) -> Exact {
        if let Exact::Whole(whole) = self
            && let Some(product) = whole.checked_mul(factor)
        {
            return Exact::Whole(product);
        }
        let (numerator, denominator) = self.parts();
        Exact::ratio(numerator * factor, denominator)
    }

    /// Divides by a positive number.
    pub fn over(&self, divisor: i128) -> Exact {
        let (numerator, denominator) = self.parts();
        Exact::ratio(numerator, denominator * divisor)
    }

    /// The quotient by a positive number, rounded down, and what remains.
    #[inline]
    pub fn divide(&self, divisor: i128) -> (Exact, Exact) {
        match self {
            Exact::Whole(whole) => {
                let (quotient, rest) = floored_division(*whole, divisor);
                (Exact::Whole(quotient), Exact::Whole(rest))
            }
            Exact::Ratio(parts) => {
                let (quotient, rest) = parts.0.div_mod_floor(&(&parts.1 * divisor));
                (Exact::in_lowest_terms(quotient, BigInt::one()), Exact::in_lowest_terms(rest, parts.1.clone()))
            }
        }
    }

    /// The number rounded down, which stops at the ends of the type.
    #[inline]
    pub fn floor(&self) -> i128 {
        if let Exact::Whole(whole) = self {
            return *whole;
        }
        match self.divide(1).0 {
            Exact::Whole(whole) => whole,
            huge if huge < Exact::ZERO => i128::MIN,
            _ => i128::MAX,
        }
    }

    /// The quotient by a positive number as a Float. As in Ruby, a whole number becomes one before it is divided.
    #[inline]
    pub fn float_over(&self, divisor: i128) -> f64 {
        match *self {
            Exact::Whole(whole) => match floored_division(whole, divisor) {
                (quotient, 0) => quotient as f64,
                _ => whole as f64 / divisor as f64,
            },
            Exact::Ratio(_) => self.nearest_float_over(divisor),
        }
    }

    fn nearest_float_over(&self, divisor: i128) -> f64 {
        let (numerator, denominator) = self.parts();
        let denominator = denominator * divisor;
        let shift = (denominator.bits() + 64).saturating_sub(numerator.bits());
        let (mut quotient, rest) = (numerator << shift).div_rem(&denominator);
        // One more bit stands for whatever remains, so that the rounding sees it.
        quotient = quotient * 2 + i32::from(rest > BigInt::ZERO) - i32::from(rest < BigInt::ZERO);
        libm::scalbn(quotient.to_f64().unwrap_or(f64::NAN), -1 - shift as i32)
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Exact) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Exact {
    #[inline]
    fn cmp(&self, other: &Exact) -> Ordering {
        if let (Exact::Whole(left), Exact::Whole(right)) = (self, other) {
            return left.cmp(right);
        }
        let (left, right) = (self.parts(), other.parts());
        (left.0 * right.1).cmp(&(right.0 * left.1))
    }
}

impl<'s> FromValue<'s> for Exact {
    #[inline]
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Exact> {
        Exact::convert(cx, value)
    }
}

#[cold]
pub fn out_of_range(cx: &Cx<'_>) -> Error {
    cx.range_error("out of Time range")
}
