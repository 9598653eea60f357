//! Charges for big-integer work, made before it begins. Each is a rough count of nanoseconds, from the operands' bits.

use super::kernel::MOST_LETTERS;
use crate::prelude::*;

fn words(bits: u64) -> u64 {
    bits / 64 + 1
}

fn charge(cx: &Cx<'_>, nanoseconds: u64) -> Result<()> {
    cx.work(nanoseconds.try_into().unwrap_or(usize::MAX))
}

/// Makes room for a result of `bits`, and for the temporaries that lead to it.
pub fn result(cx: &Cx<'_>, bits: u64) -> Result<()> {
    cx.make_room(2 * (bits / 8) as usize)
}

/// A few passes over the number.
pub fn linear(cx: &Cx<'_>, bits: u64) -> Result<()> {
    charge(cx, words(bits))
}

/// One pass over `value`, if it is a big integer.
#[inline]
pub fn reading(cx: &Cx<'_>, value: Value<'_>) -> Result<()> {
    value.as_big().map_or(Ok(()), |big| linear(cx, big.bits()))
}

/// A result of `bits` that takes no temporaries, such as a sum.
#[inline]
pub fn copy(cx: &Cx<'_>, bits: u64) -> Result<()> {
    cx.make_room((bits / 8) as usize)
}

pub fn product_time(left: u64, right: u64) -> u64 {
    let (longer, shorter) = (words(left.max(right)), words(left.min(right)));
    // The schoolbook method, Toom's, and the Fourier transform.
    longer.saturating_mul(shorter.min(6 * shorter.isqrt()).min(24 * u64::from(shorter.ilog2() + 1)))
}

pub fn product(cx: &Cx<'_>, left: u64, right: u64) -> Result<()> {
    charge(cx, product_time(left, right))
}

pub fn quotient_time(dividend: u64, divisor: u64) -> u64 {
    product_time(dividend.saturating_sub(divisor), divisor).saturating_mul(4)
}

pub fn quotient(cx: &Cx<'_>, dividend: u64, divisor: u64) -> Result<()> {
    result(cx, dividend)?;
    charge(cx, quotient_time(dividend, divisor))
}

/// Work of `rounds` steps that are each quadratic, such as one for each bit of a modular exponent.
pub fn quadratic_time(bits: u64, rounds: u64) -> u64 {
    words(bits).saturating_pow(2).saturating_mul(rounds)
}

pub fn quadratic(cx: &Cx<'_>, bits: u64, rounds: u64) -> Result<()> {
    charge(cx, quadratic_time(bits, rounds))
}

pub fn gcd_time(bits: u64) -> u64 {
    quadratic_time(bits, 4)
}

pub fn gcd(cx: &Cx<'_>, bits: u64) -> Result<()> {
    charge(cx, gcd_time(bits))
}

pub fn root_time(bits: u64) -> u64 {
    quotient_time(bits, bits / 2)
}

pub fn root(cx: &Cx<'_>, bits: u64) -> Result<()> {
    result(cx, bits)?;
    charge(cx, root_time(bits))
}

/// Reading or writing the digits of a number, which is linear only where `radix` is a power of two.
pub fn conversion_time(bits: u64, radix: u32) -> u64 {
    match radix {
        _ if radix.is_power_of_two() => bits,
        ..=MOST_LETTERS => product_time(bits, bits).saturating_mul(4),
        _ => quadratic_time(bits, 1),
    }
}

pub fn conversion(cx: &Cx<'_>, bits: u64, radix: u32) -> Result<()> {
    cx.make_room((bits / u64::from(radix.ilog2())) as usize)?;
    charge(cx, conversion_time(bits, radix))
}
