//! Charges for big-integer work, which cannot poll. Each is a rough count of nanoseconds, from the operands' bits.

use crate::prelude::*;

fn words(bits: u64) -> u64 {
    bits / 64 + 1
}

pub fn product(cx: &Cx<'_>, left: u64, right: u64) -> Result<()> {
    let (longer, shorter) = (words(left.max(right)), words(left.min(right)));
    cx.charge(longer.saturating_mul(shorter.min(16 * shorter.isqrt())))
}

pub fn quotient(cx: &Cx<'_>, dividend: u64, divisor: u64) -> Result<()> {
    cx.charge(words(dividend.saturating_sub(divisor)).saturating_mul(words(divisor)))
}

/// Work of `rounds` steps that are each quadratic: one for printing, one for each bit of a modular exponent.
pub fn quadratic(cx: &Cx<'_>, bits: u64, rounds: u64) -> Result<()> {
    cx.charge(words(bits).saturating_pow(2).saturating_mul(rounds))
}

/// Reading or writing the digits of a number, which is linear only where `radix` is a power of two.
pub fn conversion(cx: &Cx<'_>, bits: u64, radix: u32) -> Result<()> {
    if radix.is_power_of_two() { cx.charge(bits) } else { quadratic(cx, bits, 1) }
}
