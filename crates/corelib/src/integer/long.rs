//! Arithmetic on huge integers, in pieces.
//!
//! An operation of `kernel` cannot be stopped midway, so one that would take long is split into smaller ones, and the host's
//! interrupt and deadline are checked before each. The caller has charged for the whole: see `cost`.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::cost::{conversion_time, gcd_time, product_time, quadratic_time, quotient_time, root_time};
use super::kernel;
use crate::prelude::*;

/// About the longest that one piece takes. Smaller ones would slow huge products, for which `kernel` has a better
/// method than the one here.
const PIECE_NANOSECONDS: u64 = 50_000_000;
/// Numbers as short as this are never split.
const LEAST_BITS: u64 = 256;
/// How many more bits than the quotient has a divisor needs to give that quotient to within one.
const GUARD_BITS: u64 = 64;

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

/// What many steps of Euclid's method do to two long numbers, as a matrix, if their leading bits tell (Lehmer's method).
fn euclid_steps(larger: &BigUint, smaller: &BigUint) -> Option<[[i128; 2]; 2]> {
    let dropped = larger.bits().saturating_sub(120);
    let [mut high, mut low] = [(larger >> dropped).to_i128()?, (smaller >> dropped).to_i128()?];
    let [mut first, mut second] = [[1, 0], [0, 1]];
    while let Some(quotient) = (high + first[0]).checked_div(low + second[0])
        && (high + first[1]).checked_div(low + second[1]) == Some(quotient)
    {
        (first, second) = (second, [first[0] - quotient * second[0], first[1] - quotient * second[1]]);
        (high, low) = (low, high - quotient * low);
    }
    (first[1] != 0).then_some([first, second])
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
            return Ok(kernel::product(left, right));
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
            return Ok(kernel::division(dividend, divisor));
        }
        if divisor.bits() > quotient_bits + GUARD_BITS {
            return self.divide_by_leading_bits(dividend, divisor, divisor.bits() - quotient_bits - GUARD_BITS);
        }
        let half = quotient_bits / 2;
        let (high, low) = split(dividend, half);
        let (high_quotient, carried) = self.divide(&high, divisor)?;
        let (low_quotient, remainder) = self.divide(&((carried << half) + low), divisor)?;
        Ok(((high_quotient << half) + low_quotient, remainder))
    }

    /// Estimates a short quotient without the lowest `dropped` bits of either number, which may make it one too large.
    fn divide_by_leading_bits(
        &self,
        dividend: &BigUint,
        divisor: &BigUint,
        dropped: u64,
    ) -> Result<(BigUint, BigUint)> {
        let (mut quotient, _) = self.divide(&(dividend >> dropped), &(divisor >> dropped))?;
        let mut product = self.multiply(&quotient, divisor)?;
        if product > *dividend {
            quotient -= 1_u8;
            product -= divisor;
        }
        Ok((quotient, dividend - product))
    }

    pub fn power(&self, base: &BigUint, exponent: u64) -> Result<BigUint> {
        let bits = base.bits().saturating_mul(exponent);
        if exponent < 2 || !self.must_split(bits, product_time(bits / 2, bits / 2))? {
            return Ok(kernel::power(base, exponent));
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
            let unsigned = self.floored_division(&base, &modulus.abs())?.1;
            return reduced(
                &kernel::modular_power(unsigned.magnitude(), exponent.magnitude(), modulus.magnitude()).into(),
            );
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

    /// Takes steps of Euclid's method until what is left is one piece.
    pub fn gcd(&self, left: &BigInt, right: &BigInt) -> Result<BigInt> {
        let (left, right) = (left.magnitude(), right.magnitude());
        let [mut larger, mut smaller] = [left.max(right).clone(), left.min(right).clone()];
        while !smaller.is_zero() {
            if !self.must_split(larger.bits(), gcd_time(larger.bits()))? {
                return Ok(kernel::gcd(&larger, &smaller).into());
            }
            [larger, smaller] = match euclid_steps(&larger, &smaller) {
                Some(rows) => {
                    let pair = [BigInt::from(larger), BigInt::from(smaller)];
                    rows.map(|row| (&pair[0] * row[0] + &pair[1] * row[1]).into_parts().1)
                }
                None => {
                    let (_, remainder) = self.divide(&larger, &smaller)?;
                    [smaller, remainder]
                }
            };
        }
        Ok(larger.into())
    }

    /// Newton's method, from just above the root of the high half.
    pub fn square_root(&self, number: &BigUint) -> Result<BigUint> {
        if !self.must_split(number.bits(), root_time(number.bits()))? {
            return Ok(kernel::square_root(number));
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
        if radix.is_power_of_two() || !self.must_split(number.bits(), conversion_time(number.bits(), radix))? {
            return Ok(kernel::digits(number, radix));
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
        if radix.is_power_of_two() || !self.must_split(bits, conversion_time(bits, radix))? {
            return Ok(kernel::parse(text, radix));
        }
        let (high, low) = text.split_at(text.len() / 2);
        let scale = self.power(&radix.into(), low.len() as u64)?;
        Ok(self.multiply(&self.parse(high, radix)?, &scale)? + self.parse(low, radix)?)
    }
}

#[cfg(test)]
mod tests {
    use num_traits::Pow;

    use super::*;

    /// Numbers of up to 12,000 bits: dense ones, and those that are mostly zeroes or ones.
    fn samples() -> Vec<BigInt> {
        let one = BigInt::one;
        let dense = [0_u32, 1, 91, 200, 555, 1068, 4270].map(|exponent| Pow::pow(BigInt::from(7), exponent));
        let sparse = [one() << 1500, (one() << 2048) - 1, (one() << 900) + 1, Pow::pow(BigInt::from(10), 600_u32)];
        dense.into_iter().chain(sparse).flat_map(|number| [-&number, number]).chain([BigInt::ZERO]).collect()
    }

    fn in_tiny_pieces() -> Long<impl Fn() -> Result<()>> {
        Long { piece_nanoseconds: 1, check: || Ok(()) }
    }

    fn in_one_piece() -> Long<impl Fn() -> Result<()>> {
        Long { piece_nanoseconds: u64::MAX, check: || Ok(()) }
    }

    #[test]
    fn operations_agree_with_those_of_num_bigint() {
        check_on_two_numbers(&in_tiny_pieces());
        check_on_two_numbers(&in_one_piece());
        check_on_one_number(&in_tiny_pieces());
        check_on_one_number(&in_one_piece());
    }

    fn check_on_two_numbers(long: &Long<impl Fn() -> Result<()>>) {
        let samples = samples();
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

    fn check_on_one_number(long: &Long<impl Fn() -> Result<()>>) {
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
