//! Arithmetic on huge integers, in pieces.
//!
//! num-bigint cannot be stopped midway, so an operation that would take long is split into smaller ones, and the host's
//! interrupt and deadline are checked before each. The caller has charged for the whole: see `cost`.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Pow, Signed, Zero};

use super::cost::{product_time, quadratic_time, quotient_time};
use crate::prelude::*;

/// About the longest that one piece takes. Smaller ones would slow huge products, for which num-bigint has a better
/// method than the one here.
const PIECE_NANOSECONDS: u64 = 50_000_000;
/// Numbers as short as this are never split.
const LEAST_BITS: u64 = 256;

/// How to split work, and what to do between its pieces.
pub struct Long<Check> {
    piece_nanoseconds: u64,
    check: Check,
}

/// Arithmetic that the limits of `cx` can stop.
pub fn under<'c>(cx: &'c Cx<'_>) -> Long<impl Fn() -> Result<()> + 'c> {
    Long { piece_nanoseconds: PIECE_NANOSECONDS, check: || cx.check_time() }
}

/// The bits of `number` from `at` on, and those below.
fn split(number: &BigUint, at: u64) -> (BigUint, BigUint) {
    let high = number >> at;
    let low = number - (&high << at);
    (high, low)
}

impl<Check: Fn() -> Result<()>> Long<Check> {
    /// Whether work on a number of `bits` must be split, in which case the limits have been checked.
    #[inline]
    fn must_split(&self, bits: u64, nanoseconds: u64) -> Result<bool> {
        if nanoseconds <= self.piece_nanoseconds || bits <= LEAST_BITS {
            return Ok(false);
        }
        (self.check)()?;
        Ok(true)
    }

    pub fn product(&self, left: &BigInt, right: &BigInt) -> Result<BigInt> {
        let magnitude = self.multiply(left.magnitude(), right.magnitude())?;
        Ok(BigInt::from_biguint(left.sign() * right.sign(), magnitude))
    }

    /// Karatsuba's method.
    pub fn multiply(&self, left: &BigUint, right: &BigUint) -> Result<BigUint> {
        let (longer, shorter) = if left.bits() < right.bits() { (right, left) } else { (left, right) };
        if !self.must_split(longer.bits(), product_time(longer.bits(), shorter.bits()))? {
            return Ok(left * right);
        }
        let half = longer.bits() / 2;
        let (high, low) = split(longer, half);
        if shorter.bits() <= half {
            return Ok((self.multiply(&high, shorter)? << half) + self.multiply(&low, shorter)?);
        }
        let (other_high, other_low) = split(shorter, half);
        let (highs, lows) = (self.multiply(&high, &other_high)?, self.multiply(&low, &other_low)?);
        let middle = self.multiply(&(high + low), &(other_high + other_low))? - &highs - &lows;
        Ok((((highs << half) + middle) << half) + lows)
    }

    /// The quotient toward zero, and the remainder.
    pub fn truncated_division(&self, dividend: &BigInt, divisor: &BigInt) -> Result<(BigInt, BigInt)> {
        let (quotient, remainder) = self.divide(dividend.magnitude(), divisor.magnitude())?;
        let quotient = BigInt::from_biguint(dividend.sign() * divisor.sign(), quotient);
        Ok((quotient, BigInt::from_biguint(dividend.sign(), remainder)))
    }

    /// The quotient rounded down, and the modulus.
    pub fn floored_division(&self, dividend: &BigInt, divisor: &BigInt) -> Result<(BigInt, BigInt)> {
        let (quotient, remainder) = self.truncated_division(dividend, divisor)?;
        if remainder.is_zero() || remainder.sign() == divisor.sign() {
            return Ok((quotient, remainder));
        }
        Ok((quotient - 1, remainder + divisor))
    }

    /// Long division, of the quotient's high half and then its low one.
    pub fn divide(&self, dividend: &BigUint, divisor: &BigUint) -> Result<(BigUint, BigUint)> {
        let quotient_bits = dividend.bits().saturating_sub(divisor.bits());
        if !self.must_split(quotient_bits, quotient_time(dividend.bits(), divisor.bits()))? {
            return Ok(dividend.div_rem(divisor));
        }
        let half = quotient_bits / 2;
        let (high, low) = split(dividend, half);
        let (high_quotient, carried) = self.divide(&high, divisor)?;
        let (low_quotient, remainder) = self.divide(&((carried << half) + low), divisor)?;
        Ok(((high_quotient << half) + low_quotient, remainder))
    }

    pub fn power(&self, base: &BigUint, exponent: u64) -> Result<BigUint> {
        let bits = base.bits().saturating_mul(exponent);
        if exponent < 2 || !self.must_split(bits, product_time(bits / 2, bits / 2))? {
            return Ok(Pow::pow(base, exponent));
        }
        let root = self.power(base, exponent / 2)?;
        let square = self.multiply(&root, &root)?;
        if exponent.is_odd() { self.multiply(&square, base) } else { Ok(square) }
    }

    /// `exponent` is not negative.
    pub fn modular_power(&self, base: &BigInt, exponent: &BigInt, modulus: &BigInt) -> Result<BigInt> {
        let reduced = |number: &BigInt| Ok(self.floored_division(number, modulus)?.1);
        let base = reduced(base)?;
        let time = quadratic_time(modulus.bits(), exponent.bits()).saturating_add(exponent.bits().saturating_mul(64));
        if !self.must_split(modulus.bits().max(exponent.bits()), time)? {
            return Ok(base.modpow(exponent, modulus));
        }
        let mut result = reduced(&BigInt::one())?;
        for bit in (0..exponent.bits()).rev() {
            (self.check)()?;
            result = reduced(&self.product(&result, &result)?)?;
            if exponent.bit(bit) {
                result = reduced(&self.product(&result, &base)?)?;
            }
        }
        Ok(result)
    }

    /// One division first evens out numbers of very different lengths, on which the binary method is slow.
    pub fn gcd(&self, left: &BigInt, right: &BigInt) -> Result<BigInt> {
        let (longer, shorter) = if left.bits() < right.bits() { (right, left) } else { (left, right) };
        if shorter.is_zero() {
            return Ok(longer.abs());
        }
        let remainder = self.divide(longer.magnitude(), shorter.magnitude())?.1;
        self.binary_gcd(remainder, shorter.magnitude().clone()).map(BigInt::from)
    }

    /// Takes steps of the binary method until what is left is one piece. `odd` is not zero.
    fn binary_gcd(&self, mut other: BigUint, mut odd: BigUint) -> Result<BigUint> {
        let twos = |number: &BigUint| number.trailing_zeros().unwrap_or(u64::MAX);
        let shared_twos = twos(&other).min(twos(&odd));
        odd >>= twos(&odd);
        while !other.is_zero() {
            let bits = other.bits().max(odd.bits());
            if !self.must_split(bits, quadratic_time(bits, 64))? {
                break;
            }
            other >>= twos(&other);
            if odd > other {
                std::mem::swap(&mut odd, &mut other);
            }
            other -= &odd;
        }
        Ok(other.gcd(&odd) << shared_twos)
    }

    /// Newton's method, from just above the root of the high half.
    pub fn square_root(&self, number: &BigUint) -> Result<BigUint> {
        if !self.must_split(number.bits(), quadratic_time(number.bits(), 1))? {
            return Ok(number.sqrt());
        }
        let quarter = number.bits() / 4;
        let mut root = (self.square_root(&(number >> (2 * quarter)))? + 1_u8) << quarter;
        loop {
            let next = (self.divide(number, &root)?.0 + &root) >> 1_u8;
            if next >= root {
                return Ok(root);
            }
            root = next;
        }
    }

    /// The digits in a `radix` of up to 256, the least significant first.
    pub fn digits(&self, number: &BigUint, radix: u32) -> Result<Vec<u8>> {
        if radix.is_power_of_two() || !self.must_split(number.bits(), quadratic_time(number.bits(), 1))? {
            return Ok(number.to_radix_le(radix));
        }
        let count = number.bits() / u64::from(radix.ilog2() + 1) / 2;
        let (high, low) = self.divide(number, &self.power(&radix.into(), count)?)?;
        let mut digits = self.digits(&low, radix)?;
        digits.resize(count as usize, 0);
        digits.extend(self.digits(&high, radix)?);
        Ok(digits)
    }

    /// The text of the magnitude in a `radix` of up to 36.
    pub fn text(&self, number: &BigUint, radix: u32) -> Result<Vec<u8>> {
        let mut text = self.digits(number, radix)?;
        text.reverse();
        for digit in &mut text {
            *digit += if *digit < 10 { b'0' } else { b'a' - 10 };
        }
        Ok(text)
    }

    /// The number whose text is `text`, which has only digits of `radix`.
    pub fn parse(&self, text: &[u8], radix: u32) -> Result<BigUint> {
        let bits = text.len() as u64 * u64::from(radix.ilog2() + 1);
        if radix.is_power_of_two() || !self.must_split(bits, quadratic_time(bits, 1))? {
            return Ok(BigUint::parse_bytes(text, radix).unwrap_or_default());
        }
        let (high, low) = text.split_at(text.len() / 2);
        let scale = self.power(&radix.into(), low.len() as u64)?;
        Ok(self.multiply(&self.parse(high, radix)?, &scale)? + self.parse(low, radix)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Numbers of up to 3,000 bits: dense ones, and those that are mostly zeroes or ones.
    fn samples() -> Vec<BigInt> {
        let one = BigInt::one;
        let dense = [0_u32, 1, 91, 200, 555, 1068].map(|exponent| Pow::pow(BigInt::from(7), exponent));
        let sparse = [one() << 1500, (one() << 2048) - 1, (one() << 900) + 1, Pow::pow(BigInt::from(10), 600_u32)];
        dense.into_iter().chain(sparse).flat_map(|number| [-&number, number]).chain([BigInt::ZERO]).collect()
    }

    fn in_tiny_pieces() -> Long<impl Fn() -> Result<()>> {
        Long { piece_nanoseconds: 1, check: || Ok(()) }
    }

    #[test]
    fn operations_on_two_numbers_agree_with_whole_ones() {
        let (long, samples) = (in_tiny_pieces(), samples());
        let exponent = BigInt::from(0b1011_0001);
        for (left, right) in samples.iter().flat_map(|left| samples.iter().map(move |right| (left, right))) {
            assert_eq!(long.product(left, right).ok(), Some(left * right));
            assert_eq!(long.gcd(left, right).ok(), Some(left.gcd(right)));
            if !right.is_zero() {
                assert_eq!(long.truncated_division(left, right).ok(), Some(left.div_rem(right)));
                assert_eq!(long.floored_division(left, right).ok(), Some(left.div_mod_floor(right)));
                assert_eq!(long.modular_power(left, &exponent, right).ok(), Some(left.modpow(&exponent, right)));
            }
        }
    }

    #[test]
    fn operations_on_one_number_agree_with_whole_ones() {
        let long = in_tiny_pieces();
        for number in samples().iter().map(BigInt::magnitude) {
            assert_eq!(long.square_root(number).ok(), Some(number.sqrt()));
            assert_eq!(long.power(number, 11).ok(), Some(Pow::pow(number, 11_u32)));
            for radix in [3, 7, 10, 16, 36] {
                let text = number.to_str_radix(radix).into_bytes();
                assert_eq!(long.parse(&text, radix).ok().as_ref(), Some(number));
                assert_eq!(long.text(number, radix).ok(), Some(text));
            }
        }
    }
}
