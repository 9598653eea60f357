//! Rounding a Float to a number of decimal places.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Float, Pow};

use crate::integer::fraction;
use crate::numeric::number::{Int, float_to_integer};
use crate::numeric::rounding::{Places, Rounding};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::FLOAT,
    &[
        leaf!("to_i", to_i).primitive(Primitive::Truncate),
        leaf!("to_int", to_i),
        method!("round", round),
        method!("floor", floor).primitive(Primitive::Floor),
        method!("ceil", ceil),
        method!("truncate", truncate).primitive(Primitive::Truncate),
    ],
);

/// From this many places on, scaling by a power of ten in floating point loses digits that matter.
const EXACT_FROM: i32 = 15;

/// `to_i -> Integer`
fn to_i<'s>(cx: &Cx<'s>, this: f64) -> Result<Value<'s>> {
    float_to_integer(cx, this)
}

/// `round(places = 0, half: :up) -> Integer or Float`
fn round<'s>(cx: &mut Cx<'s>, this: f64, places: Option<Places>, keywords: Keywords<'s>) -> Result<Value<'s>> {
    let rounding = Rounding::from_keywords(cx, keywords)?;
    round_to(cx, this, places, rounding)
}

/// `floor(places = 0) -> Integer or Float`
fn floor<'s>(cx: &mut Cx<'s>, this: f64, places: Option<Places>) -> Result<Value<'s>> {
    round_to(cx, this, places, Rounding::Floor)
}

/// `ceil(places = 0) -> Integer or Float`
fn ceil<'s>(cx: &mut Cx<'s>, this: f64, places: Option<Places>) -> Result<Value<'s>> {
    round_to(cx, this, places, Rounding::Ceil)
}

/// `truncate(places = 0) -> Integer or Float`
fn truncate<'s>(cx: &mut Cx<'s>, this: f64, places: Option<Places>) -> Result<Value<'s>> {
    round_to(cx, this, places, if this < 0.0 { Rounding::Ceil } else { Rounding::Floor })
}

#[inline]
fn round_to<'s>(cx: &mut Cx<'s>, float: f64, places: Option<Places>, rounding: Rounding) -> Result<Value<'s>> {
    match places.unwrap_or_default() {
        Places(0) => float_to_integer(cx, rounding.whole(float)),
        Places(places @ 1..) => cx.float(to_places(cx, float, places, rounding)?),
        places => {
            let directed = matches!(rounding, Rounding::Floor | Rounding::Ceil);
            let whole = float_to_integer(cx, if directed { rounding.whole(float) } else { float })?;
            let whole = Int::from_value(cx, whole)?;
            crate::integer::digits::round_to(cx, whole, places, rounding)
        }
    }
}

fn to_places(cx: &Cx<'_>, float: f64, places: i32, rounding: Rounding) -> Result<f64> {
    let (_, exponent) = libm::frexp(float);
    let whole_digits = if exponent > 0 { exponent / 4 } else { exponent / 3 - 1 };
    if !float.is_finite() || float == 0.0 || places >= f64::DIGITS as i32 + 2 - whole_digits {
        return Ok(float);
    }
    // Ruby keeps the sign of a zero only if the number was near the last place.
    let is_outward = matches!((rounding, float < 0.0), (Rounding::Floor, true) | (Rounding::Ceil, false));
    if places < -(exponent / 4) && !is_outward {
        return Ok(0.0);
    }
    if places >= EXACT_FROM {
        return exactly_to_places(cx, float, places, rounding);
    }
    let scale = 10f64.powi(places);
    Ok((steps_of(float, scale, rounding) / scale).copysign(float))
}

/// How many `1 / scale` the rounded `float` is, perhaps without its sign.
///
/// The product is inexact, so Ruby checks most candidates by dividing them back. It does not for `ceil`, and programs see
/// the same last digit here.
fn steps_of(float: f64, scale: f64, rounding: Rounding) -> f64 {
    let size = float.abs();
    let (below, nearest) = ((float * scale).floor(), (size * scale).round());
    match rounding {
        Rounding::Floor | Rounding::Truncate if (below + 1.0) / scale <= float => below + 1.0,
        Rounding::Floor | Rounding::Truncate => below,
        Rounding::Ceil => (float * scale).ceil(),
        Rounding::HalfUp if (nearest + 0.5) / scale <= size => nearest + 1.0,
        Rounding::HalfDown if (nearest - 0.5) / scale >= size => nearest - 1.0,
        Rounding::HalfUp | Rounding::HalfDown => nearest,
        Rounding::HalfEven => even_steps_of(size, scale),
    }
}

fn even_steps_of(size: f64, scale: f64) -> f64 {
    let (whole, part) = (size.trunc() * scale, size.fract() * scale);
    let below = whole + part.floor();
    let is_tie = part.fract() == 0.5 || (below + 0.5) / scale <= size;
    let goes_up = part.fract() > 0.5 || (is_tie && below % 2.0 == 1.0);
    whole + (part.floor() + f64::from(goes_up))
}

/// Rounds the Rational that `float` is. So a zero has no sign, and the last digit is that of `Rational#to_f`.
fn exactly_to_places(cx: &Cx<'_>, float: f64, places: i32, rounding: Rounding) -> Result<f64> {
    let (mantissa, exponent, sign) = float.integer_decode();
    let scale: BigInt = Pow::pow(BigInt::from(10), places.unsigned_abs());
    let scaled = (BigInt::from(mantissa) * sign * &scale) << exponent.max(0);
    let divisor = BigInt::from(1) << -exponent.min(0);
    let steps = rounding.quotient(&scaled, &divisor, scaled.div_mod_floor(&divisor));
    fraction::quotient(cx, Int::of_big(&steps), Int::of_big(&scale))
}
