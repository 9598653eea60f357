//! Float's operators, predicates and limits.

use crate::numeric::coerce::{self, coerced};
use crate::numeric::conversion::to_float;
use crate::numeric::number::{Number, float_to_integer, zero_division};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::FLOAT,
    &[
        method!("+", add),
        method!("-", subtract),
        method!("*", multiply),
        method!("/", divide),
        method!("%", modulo),
        method!("modulo", modulo),
        method!("divmod", divmod),
        method!("**", power),
        leaf!("-@", negate).primitive(Primitive::Negate),
        leaf!("abs", abs).primitive(Primitive::Abs),
        leaf!("magnitude", abs),
        method!("==", coerce::equal),
        method!("===", coerce::equal),
        method!("<=>", coerce::spaceship),
        method!("<", coerce::less),
        method!("<=", coerce::at_most),
        method!(">", coerce::greater),
        method!(">=", coerce::at_least),
        leaf!("eql?", is_eql),
        leaf!("hash", crate::integer::arithmetic::hash),
        method!("coerce", coerce_to),
        leaf!("nan?", is_nan),
        leaf!("finite?", is_finite),
        leaf!("infinite?", is_infinite),
        method!("next_float", next_float),
        method!("prev_float", prev_float),
        method!("__rank", rank),
        method!("__at_rank", at_rank).singleton(),
    ],
)
.constants(&[
    constant!("INFINITY", |cx| cx.float(f64::INFINITY)),
    constant!("NAN", |cx| cx.float(f64::NAN)),
    constant!("EPSILON", |cx| cx.float(f64::EPSILON)),
    constant!("MAX", |cx| cx.float(f64::MAX)),
    constant!("MIN", |cx| cx.float(f64::MIN_POSITIVE)),
    constant!("RADIX", |cx| cx.integer(f64::RADIX.into())),
    constant!("DIG", |cx| cx.integer(f64::DIGITS.into())),
    constant!("MANT_DIG", |cx| cx.integer(f64::MANTISSA_DIGITS.into())),
    constant!("MAX_EXP", |cx| cx.integer(f64::MAX_EXP.into())),
    constant!("MIN_EXP", |cx| cx.integer(f64::MIN_EXP.into())),
    constant!("MAX_10_EXP", |cx| cx.integer(f64::MAX_10_EXP.into())),
    constant!("MIN_10_EXP", |cx| cx.integer(f64::MIN_10_EXP.into())),
]);

#[inline]
fn binary<'s>(
    cx: &mut Cx<'s>,
    [this, other]: [Value<'s>; 2],
    operator: Sym,
    apply: impl FnOnce(&mut Cx<'s>, f64, f64) -> Result<Value<'s>>,
) -> Result<Value<'s>> {
    match (this.as_float(), Number::of(other)) {
        (Some(left), Some(right)) => apply(cx, left, right.to_f64()),
        _ => coerced(cx, this, operator, other),
    }
}

/// `+(other) -> Numeric`
fn add<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    binary(cx, [this, other], sym!("+"), |cx, left, right| cx.float(left + right))
}

/// `-(other) -> Numeric`
fn subtract<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    binary(cx, [this, other], sym!("-"), |cx, left, right| cx.float(left - right))
}

/// `*(other) -> Numeric`
fn multiply<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    binary(cx, [this, other], sym!("*"), |cx, left, right| cx.float(left * right))
}

/// `/(other) -> Numeric`
fn divide<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    binary(cx, [this, other], sym!("/"), |cx, left, right| cx.float(left / right))
}

/// `%(other) -> Float`
fn modulo<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    binary(cx, [this, other], sym!("%"), |cx, left, right| {
        if right == 0.0 { Err(zero_division(cx)) } else { cx.float(floored_modulo(left, right)) }
    })
}

/// `divmod(other) -> [Integer, Float]`
fn divmod<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    binary(cx, [this, other], sym!("divmod"), floored_division)
}

/// `**(other) -> Numeric`
fn power<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    binary(cx, [this, other], sym!("**"), raise)
}

/// The remainder with the sign of the divisor.
pub fn floored_modulo(dividend: f64, divisor: f64) -> f64 {
    let remainder = dividend % divisor;
    if remainder * divisor < 0.0 { remainder + divisor } else { remainder }
}

/// `[quotient, modulus]`, with the quotient rounded down to an Integer.
pub fn floored_division<'s>(cx: &mut Cx<'s>, dividend: f64, divisor: f64) -> Result<Value<'s>> {
    if divisor == 0.0 {
        return Err(zero_division(cx));
    }
    let remainder = dividend % divisor;
    let truncated =
        if dividend.is_infinite() { dividend / divisor } else { ((dividend - remainder) / divisor).round() };
    let quotient = if remainder * divisor < 0.0 { truncated - 1.0 } else { truncated };
    Ok(cx.array(&[float_to_integer(cx, quotient)?, cx.float(floored_modulo(dividend, divisor))?])?.value())
}

/// `base ** exponent`, which is a Complex for a fractional power of a negative number.
pub fn raise<'s>(cx: &mut Cx<'s>, base: f64, exponent: f64) -> Result<Value<'s>> {
    if base < 0.0 && exponent.fract().abs() > 0.0 {
        let polar = [cx.float((-base).powf(exponent))?, cx.float(exponent)?];
        return cx.call(cx.module(class::COMPLEX), sym!("__half_turns"), &polar);
    }
    cx.float(if exponent == 2.0 { base * base } else { base.powf(exponent) })
}

/// `-@ -> Float`
fn negate(_: &Cx<'_>, this: f64) -> Result<f64> {
    Ok(-this)
}

/// `abs -> Float`
fn abs(_: &Cx<'_>, this: f64) -> Result<f64> {
    Ok(this.abs())
}

/// `eql?(other) -> bool`
fn is_eql<'s>(_: &Cx<'s>, this: f64, other: Value<'s>) -> Result<bool> {
    Ok(other.as_float() == Some(this))
}

/// `coerce(other) -> [Float, self]`
fn coerce_to<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Array<'s>> {
    let other = to_float(cx, other)?;
    cx.array(&[cx.float(other)?, this])
}

/// `nan? -> bool`
fn is_nan(_: &Cx<'_>, this: f64) -> Result<bool> {
    Ok(this.is_nan())
}

/// `finite? -> bool`
fn is_finite(_: &Cx<'_>, this: f64) -> Result<bool> {
    Ok(this.is_finite())
}

/// `infinite? -> -1, 1 or nil`
fn is_infinite(_: &Cx<'_>, this: f64) -> Result<Option<i64>> {
    Ok(this.is_infinite().then(|| this.signum() as i64))
}

/// `next_float -> Float`
fn next_float(_: &mut Cx<'_>, this: f64) -> Result<f64> {
    Ok(this.next_up())
}

/// `prev_float -> Float`
fn prev_float(_: &mut Cx<'_>, this: f64) -> Result<f64> {
    Ok(this.next_down())
}

/// `__rank -> Integer or nil`: the place of this float among all floats.
fn rank(_: &mut Cx<'_>, this: f64) -> Result<Option<i64>> {
    Ok(crate::support::sort::float_rank(this))
}

/// `Float.__at_rank(rank) -> Float`
fn at_rank<'s>(_: &mut Cx<'s>, _: Value<'s>, rank: i64) -> Result<f64> {
    Ok(f64::from_bits(rank.unsigned_abs()).copysign(rank as f64))
}
