//! Integer's powers and square root.

use num_bigint::BigInt;

use super::{MAX_POWER_BITS, cost, long};
use crate::numeric::coerce::coerced;
use crate::numeric::number::{Int, Number, zero_division};
use crate::prelude::*;

pub static METHODS: Topic =
    Topic::new(class::INTEGER, &[method!("**", power), method!("pow", pow), method!("sqrt", sqrt).singleton()]);

/// `**(exponent) -> Numeric`
fn power<'s>(cx: &mut Cx<'s>, this: Value<'s>, exponent: Value<'s>) -> Result<Value<'s>> {
    match (Int::of(this), Number::of(exponent)) {
        (Some(base), Some(Number::Int(exponent))) => integer_power(cx, base, exponent),
        (Some(base), Some(Number::Float(exponent))) => crate::float::arithmetic::raise(cx, base.to_f64(), exponent),
        _ => coerced(cx, this, sym!("**"), exponent),
    }
}

fn integer_power<'s>(cx: &mut Cx<'s>, base: Int<'_>, exponent: Int<'_>) -> Result<Value<'s>> {
    match (base, exponent) {
        (_, Int::Small(0)) | (Int::Small(1), _) => Ok(1.into()),
        (Int::Small(-1), _) => Ok(Value::from(if exponent.is_odd() { -1 } else { 1 })),
        (Int::Small(0), _) if exponent.sign().is_lt() => Err(zero_division(cx)),
        (Int::Small(0), _) => Ok(0.into()),
        (_, Int::Small(negative @ ..0)) => {
            let divisor = positive_power(cx, base, negative.unsigned_abs())?;
            cx.call(divisor, sym!("__rational"), &[1.into(), divisor])
        }
        (_, Int::Small(positive)) => positive_power(cx, base, positive.unsigned_abs()),
        (_, Int::Big(_)) => Err(cx.argument_error("exponent is too large")),
    }
}

fn positive_power<'s>(cx: &mut Cx<'s>, base: Int<'_>, exponent: u64) -> Result<Value<'s>> {
    if let (Int::Small(base), Ok(exponent)) = (base, u32::try_from(exponent))
        && let Some(wide) = i128::from(base).checked_pow(exponent)
    {
        return cx.value(wide);
    }
    let bits = base.bits().saturating_mul(exponent);
    // A limit comes first, since a script could rescue the refusal.
    if bits <= MAX_POWER_BITS || cx.limits().memory.is_some() {
        cost::result(cx, bits)?;
    }
    cost::product(cx, bits / 2, bits / 2)?;
    if bits > MAX_POWER_BITS {
        return Err(cx.argument_error("exponent is too large"));
    }
    let magnitude = BigInt::from(long::under(cx).power(base.big().magnitude(), exponent)?);
    cx.big_integer(if base.sign().is_lt() && exponent % 2 == 1 { -magnitude } else { magnitude })
}

/// `pow(exponent, modulus = nil) -> Numeric`
fn pow<'s>(cx: &mut Cx<'s>, this: Value<'s>, exponent: Value<'s>, modulus: Option<Value<'s>>) -> Result<Value<'s>> {
    let (Some(base), Some(modulus)) = (Int::of(this), modulus) else { return power(cx, this, exponent) };
    let Some(exponent) = Int::of(exponent) else {
        return Err(cx.type_error("Integer#pow() 2nd argument not allowed unless a 1st argument is integer"));
    };
    if exponent.sign().is_lt() {
        return Err(cx.range_error("Integer#pow() 1st argument cannot be negative when 2nd argument specified"));
    }
    match (base, exponent, Int::of(modulus)) {
        (_, _, None) => Err(cx.type_error("Integer#pow() 2nd argument not allowed unless all arguments are integers")),
        (_, _, Some(Int::Small(0))) => Err(zero_division(cx)),
        (Int::Small(base), Int::Small(exponent), Some(Int::Small(modulus @ 1..))) => {
            cx.integer(small_modular_power(base.rem_euclid(modulus) as u64, exponent as u64, modulus as u64) as i64)
        }
        (_, _, Some(modulus)) => {
            cost::quotient(cx, base.bits(), modulus.bits())?;
            cost::quadratic(cx, modulus.bits(), exponent.bits())?;
            cx.big_integer(long::under(cx).modular_power(&base.big(), &exponent.big(), &modulus.big())?)
        }
    }
}

fn small_modular_power(mut base: u64, mut exponent: u64, modulus: u64) -> u64 {
    let multiply = |left: u64, right: u64| (u128::from(left) * u128::from(right) % u128::from(modulus)) as u64;
    let mut result = 1 % modulus;
    while exponent > 0 {
        if exponent & 1 == 1 {
            result = multiply(result, base);
        }
        base = multiply(base, base);
        exponent >>= 1;
    }
    result
}

/// `Integer.sqrt(number) -> Integer`
fn sqrt<'s>(cx: &mut Cx<'s>, _: Value<'s>, number: Int<'s>) -> Result<Value<'s>> {
    match number {
        _ if number.sign().is_lt() => {
            Err(cx.error(class::MATH_DOMAIN_ERROR, "Numerical argument is out of domain - \"isqrt\""))
        }
        Int::Small(small) => cx.integer(small.isqrt()),
        Int::Big(big) => {
            cost::root(cx, big.bits())?;
            cx.big_integer(long::under(cx).square_root(big.magnitude())?.into())
        }
    }
}
