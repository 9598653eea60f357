//! The directions in which `round`, `floor`, `ceil` and `truncate` go, on exact quotients.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::CInt;
use super::number::Int;
use crate::integer::{cost, long};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(class::INTEGER, &[method!("__round_quotient", round_quotient)]);

/// Which neighbour a number between two others goes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    /// The lower.
    Floor,
    /// The higher.
    Ceil,
    /// The one nearer zero.
    Truncate,
    /// The nearer; a tie goes away from zero.
    HalfUp,
    /// The nearer; a tie goes toward zero.
    HalfDown,
    /// The nearer; a tie goes to the even one.
    HalfEven,
}

impl Rounding {
    /// The mode that the `half:` keyword asks for.
    pub fn from_keywords<'s>(cx: &mut Cx<'s>, keywords: Keywords<'s>) -> Result<Self> {
        let [half] = keywords.take(cx, [sym!("half")])?;
        let Some(half) = half.filter(|half| !half.is_nil()) else { return Ok(Self::HalfUp) };
        if half == sym!("up").into() {
            return Ok(Self::HalfUp);
        }
        let name = match half.as_sym() {
            Some(name) => cx.sym_text(name),
            None => match cx.try_to_str(half)? {
                Some(name) => name.text(cx).into_owned(),
                None => cx.inspect_text(half)?,
            },
        };
        match name.to_ascii_lowercase().as_str() {
            "up" => Ok(Self::HalfUp),
            "down" => Ok(Self::HalfDown),
            "even" => Ok(Self::HalfEven),
            _ => Err(cx.argument_error(format!("invalid rounding mode: {name}"))),
        }
    }

    /// `dividend / divisor` rounded to an integer; `divisor` is positive.
    pub fn divide(self, cx: &Cx<'_>, dividend: &BigInt, divisor: &BigInt) -> Result<BigInt> {
        Ok(self.quotient(dividend, divisor, long::under(cx).floored_division(dividend, divisor)?))
    }

    /// The same, given the floored division.
    pub fn quotient(self, dividend: &BigInt, divisor: &BigInt, (lower, remainder): (BigInt, BigInt)) -> BigInt {
        if remainder.is_zero() {
            return lower;
        }
        let goes_up = self.goes_up((remainder << 1u8).cmp(divisor), dividend.is_negative(), lower.is_odd());
        lower + u8::from(goes_up)
    }

    /// [`divide`](Self::divide) for small integers.
    pub fn divide_small(self, dividend: i64, divisor: i64) -> i64 {
        let (lower, remainder) = (dividend.div_euclid(divisor), dividend.rem_euclid(divisor));
        let against_half = remainder.cmp(&(divisor - remainder));
        lower + i64::from(remainder != 0 && self.goes_up(against_half, dividend < 0, lower.is_odd()))
    }

    /// Whether a number that is not whole goes to the neighbour above it.
    fn goes_up(self, against_half: Ordering, is_negative: bool, is_lower_odd: bool) -> bool {
        match (self, against_half) {
            (Self::Floor, _) => false,
            (Self::Ceil, _) => true,
            (Self::Truncate, _) | (Self::HalfDown, Ordering::Equal) => is_negative,
            (Self::HalfUp, Ordering::Equal) => !is_negative,
            (Self::HalfEven, Ordering::Equal) => is_lower_odd,
            _ => against_half.is_gt(),
        }
    }

    /// `float` rounded to a whole float.
    #[inline]
    pub fn whole(self, float: f64) -> f64 {
        match self {
            Self::Floor => float.floor(),
            Self::Ceil => float.ceil(),
            Self::Truncate => float.trunc(),
            Self::HalfDown if float.fract().abs() == 0.5 => float.trunc(),
            Self::HalfUp | Self::HalfDown => float.round(),
            Self::HalfEven => float.round_ties_even(),
        }
    }
}

/// The number of decimal places that a rounding method was given.
#[derive(Clone, Copy, Default)]
pub struct Places(pub i32);

impl<'s> FromValue<'s> for Places {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        CInt::from_value(cx, value).map(|CInt(places)| Self(places))
    }
}

/// `__round_quotient(positive_divisor, half: :up) -> Integer`
fn round_quotient<'s>(cx: &mut Cx<'s>, this: Int<'s>, divisor: Int<'s>, keywords: Keywords<'s>) -> Result<BigInt> {
    if let (Int::Small(dividend), Int::Small(divisor @ 1..)) = (this, divisor) {
        return Ok(Rounding::from_keywords(cx, keywords)?.divide_small(dividend, divisor).into());
    }
    let divisor = divisor.big();
    if divisor.is_zero() {
        return Err(cx.error(class::ZERO_DIVISION_ERROR, "divided by 0"));
    }
    cost::quotient(cx, this.bits(), divisor.bits())?;
    Rounding::from_keywords(cx, keywords)?.divide(cx, &this.big(), &divisor)
}
