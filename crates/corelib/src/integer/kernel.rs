//! Single operations on magnitudes, each by the crate that is faster at its size.
//!
//! Integers are num-bigint's. dashu multiplies long ones by a Fourier transform, and builds its other operations on
//! that, which soon repays a copy each way.

use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;
use dashu_int::monty::MontgomeryRepr;
use dashu_int::ops::{BitTest, DivRem, Gcd, SquareRoot};
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{Pow, ToPrimitive};

/// Up to this length, the copies would cost more than dashu gains.
const SHORT_BITS: u64 = 1024;
/// The largest radix that has a letter for each digit.
pub const MOST_LETTERS: u32 = 36;

fn lend(number: &BigUint) -> UBig {
    number.to_u128().map_or_else(|| UBig::from_words(&number.to_u64_digits()), UBig::from)
}

fn take(number: &UBig) -> BigUint {
    if let Ok(short) = u128::try_from(number) {
        return short.into();
    }
    BigUint::new(number.as_words().iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect())
}

pub fn product(left: &BigUint, right: &BigUint) -> BigUint {
    if left.bits().min(right.bits()) <= 4 * SHORT_BITS {
        return left * right;
    }
    take(&if std::ptr::eq(left, right) { lend(left).sqr() } else { lend(left) * lend(right) })
}

/// The quotient and the remainder. `divisor` is not zero.
pub fn division(dividend: &BigUint, divisor: &BigUint) -> (BigUint, BigUint) {
    if let (Some(dividend), Some(divisor)) = (dividend.to_u128(), divisor.to_u128()) {
        let quotient = dividend / divisor;
        return (quotient.into(), (dividend - quotient * divisor).into());
    }
    if divisor.bits().min(dividend.bits().saturating_sub(divisor.bits())) <= 2 * SHORT_BITS {
        return dividend.div_rem(divisor);
    }
    let (quotient, remainder) = lend(dividend).div_rem(lend(divisor));
    (take(&quotient), take(&remainder))
}

pub fn power(base: &BigUint, exponent: u64) -> BigUint {
    if base.bits().saturating_mul(exponent) <= 8 * SHORT_BITS {
        return Pow::pow(base, exponent);
    }
    take(&lend(base).pow(exponent as usize))
}

/// `modulus` is not zero.
pub fn modular_power(base: &BigUint, exponent: &BigUint, modulus: &BigUint) -> BigUint {
    let (base, exponent, modulus) = (lend(base), lend(exponent), lend(modulus));
    take(&if modulus.is_one() {
        UBig::ZERO
    } else if modulus.bit(0) {
        MontgomeryRepr::new(modulus).reduce(base).pow(&exponent).residue()
    } else {
        ConstDivisor::new(modulus).reduce(base).pow(&exponent).residue()
    })
}

/// One of the two is not zero.
pub fn gcd(left: &BigUint, right: &BigUint) -> BigUint {
    take(&lend(left).gcd(lend(right)))
}

pub fn square_root(number: &BigUint) -> BigUint {
    take(&lend(number).sqrt())
}

/// The digits in a `radix` of up to 256, the least significant first.
pub fn digits(number: &BigUint, radix: u32) -> Vec<u8> {
    if number.bits() <= SHORT_BITS || radix.is_power_of_two() || radix > MOST_LETTERS {
        return number.to_radix_le(radix);
    }
    let mut digits = lend(number).in_radix(radix as _).to_string().into_bytes();
    digits.reverse();
    for digit in &mut digits {
        *digit -= if digit.is_ascii_digit() { b'0' } else { b'a' - 10 };
    }
    digits
}

/// The number whose text is `text`, which has only digits of `radix`.
pub fn parse(text: &[u8], radix: u32) -> BigUint {
    if let Some(short) = str::from_utf8(text).ok().and_then(|text| u64::from_str_radix(text, radix).ok()) {
        return short.into();
    }
    if text.len() as u64 <= SHORT_BITS / 8 {
        return BigUint::parse_bytes(text, radix).unwrap_or_default();
    }
    take(&UBig::from_str_radix(&String::from_utf8_lossy(text), radix).unwrap_or_default())
}
