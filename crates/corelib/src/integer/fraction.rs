//! The quotient of two integers as a Float. It is not always the nearest one, since programs see Ruby's last digit.

use num_bigint::BigInt;
use num_traits::{Float, ToPrimitive};

use super::arithmetic::big_gcd;
use super::{cost, long};
use crate::numeric::coerce::coerced;
use crate::numeric::number::{Int, Number};
use crate::prelude::*;

pub static METHODS: Topic =
    Topic::new(class::INTEGER, &[method!("fdiv", fdiv), method!("__fdiv_coprime", fdiv_coprime)]);

/// How many of their leading bits long operands are divided by.
const DIVIDEND_BITS: [u64; 2] = [128, 192];
const DIVISOR_BITS: u64 = 64;

/// `fdiv(other) -> Float`
fn fdiv<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<f64> {
    match (Int::of(this), Number::of(other)) {
        (Some(left), Some(Number::Int(right))) => quotient(cx, left, right),
        (Some(left), Some(Number::Float(right)))
            if left.to_f64().is_infinite() && right.is_finite() && right != 0.0 =>
        {
            let (mantissa, exponent, sign) = right.integer_decode();
            cost::copy(cx, left.bits())?;
            Ok(scaled_quotient(left, Int::Small(mantissa as i64 * i64::from(sign)), -i64::from(exponent)))
        }
        (Some(left), Some(Number::Float(right))) => Ok(left.to_f64() / right),
        _ => coerced(cx, this, sym!("fdiv"), other).and_then(|quotient| cx.to_f64(quotient)),
    }
}

/// `__fdiv_coprime(other) -> Float`, for two that have no common factor.
fn fdiv_coprime<'s>(cx: &mut Cx<'s>, this: Int<'s>, other: Int<'s>) -> Result<f64> {
    cost::copy(cx, this.bits().max(other.bits()))?;
    Ok(quotient_of_coprimes(this, other))
}

fn is_exact(int: Int<'_>) -> bool {
    int.bits() <= u64::from(f64::MANTISSA_DIGITS)
}

pub fn quotient(cx: &Cx<'_>, dividend: Int<'_>, divisor: Int<'_>) -> Result<f64> {
    if (is_exact(dividend) && is_exact(divisor)) || dividend.bits() == 0 || divisor.bits() == 0 {
        return Ok(dividend.to_f64() / divisor.to_f64());
    }
    cost::result(cx, 2 * dividend.bits().max(divisor.bits()))?;
    let factor = big_gcd(cx, dividend, divisor)?;
    let reduced = |int: Int<'_>| long::under(cx).truncated_division(&int.big(), &factor).map(|parts| parts.0);
    Ok(quotient_of_coprimes(Int::of_big(&reduced(dividend)?), Int::of_big(&reduced(divisor)?)))
}

fn quotient_of_coprimes(dividend: Int<'_>, divisor: Int<'_>) -> f64 {
    let divides_as_floats = match (dividend, divisor) {
        (_, Int::Big(_)) => false,
        (Int::Big(_), _) => dividend.to_f64().is_finite(),
        _ => is_exact(divisor),
    };
    if divides_as_floats { dividend.to_f64() / divisor.to_f64() } else { scaled_quotient(dividend, divisor, 0) }
}

/// The quotient times two to the `power`, even where the operands are beyond what floats hold.
fn scaled_quotient(dividend: Int<'_>, divisor: Int<'_>, power: i64) -> f64 {
    let (above, scale_above) = leading_bits(dividend, dividend.bits().clamp(DIVIDEND_BITS[0], DIVIDEND_BITS[1]));
    let (below, scale_below) = leading_bits(divisor, DIVISOR_BITS);
    let steps = above.checked_div(&below).and_then(|steps| steps.to_f64()).unwrap_or(f64::NAN);
    libm::ldexp(steps, (power + scale_above - scale_below).clamp(-9999, 9999) as i32)
}

/// The number, cut or padded to `count` bits, and the power of two that scales it back.
fn leading_bits(int: Int<'_>, count: u64) -> (BigInt, i64) {
    let scale = int.bits() as i64 - count as i64;
    (if scale > 0 { &*int.big() >> scale } else { &*int.big() << -scale }, scale)
}
