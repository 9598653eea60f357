//! The integer conversions: `%d`, `%x`, `%o` and `%b`.

use num_bigint::{BigInt, Sign};

use super::Numeral;
use super::directive::Directive;
use crate::integer::{cost, long};
use crate::prelude::*;
use crate::string::Builder;
use crate::string::text::Piece;

pub fn push<'s>(cx: &mut Cx<'s>, out: &mut Builder, directive: &Directive, value: Value<'s>) -> Result<()> {
    let integer =
        if value.is_integer() { value } else { cx.call(cx.module(class::KERNEL), sym!("Integer"), &[value])? };
    let (radix, prefix) = match directive.conversion {
        b'x' => (16, "0x"),
        b'X' => (16, "0X"),
        b'b' => (2, "0b"),
        b'B' => (2, "0B"),
        b'o' => (8, "0"),
        _ => (10, ""),
    };
    let is_negative = integer.as_int().is_some_and(i64::is_negative) || integer.as_big().is_some_and(is_below_zero);
    // Without a sign flag, these radixes show a negative number in two's complement, as `..f01`.
    let is_complement = is_negative && radix != 10 && directive.plus.is_none();
    if let Some(big) = integer.as_big() {
        cost::conversion(cx, big.bits(), radix)?;
    }
    let mut buffer = ByteBuffer::new();
    let digits = buffer.room(cx, integer.as_big().map_or(0, |big| 2 * big.bits() as usize / radix.ilog2() as usize))?;
    match integer.as_int() {
        Some(small) if !is_complement => push_small(digits, small.unsigned_abs(), radix),
        small => push_big(cx, digits, integer.as_big().unwrap_or(&small.unwrap_or(0).into()), radix, is_complement)?,
    }
    if directive.conversion == b'X' {
        digits.make_ascii_uppercase();
    }

    let is_zero = digits[..] == *b"0";
    let dots = if is_complement { ".." } else { "" };
    let shown = if is_zero && directive.precision == Some(0) && !(directive.is_alternate && radix == 8) {
        0
    } else {
        digits.len()
    };
    let leading = directive.precision.unwrap_or(0).saturating_sub(shown + dots.len());
    let has_prefix = directive.is_alternate && !is_zero && !(radix == 8 && (is_complement || leading > 0));
    let mut lead_in = Piece::new();
    lead_in.extend(prefix.bytes().filter(|_| has_prefix).chain(dots.bytes()));
    let numeral = Numeral {
        sign: directive.sign(is_negative && !is_complement),
        prefix: &lead_in,
        fill: Some(if is_complement { digits[0] } else { b'0' }),
        leading,
        digits: &digits[..shown],
    };
    let pads_with_zeroes = directive.pads_with_zeroes && directive.precision.is_none();
    numeral.push(cx, out, &Directive { pads_with_zeroes, ..*directive })
}

fn is_below_zero(number: &BigInt) -> bool {
    number.sign() == Sign::Minus
}

fn push_small(out: &mut Piece, magnitude: u64, radix: u32) {
    if radix == 10 {
        return out.extend_from_slice(itoa::Buffer::new().format(magnitude).as_bytes());
    }
    let bits = radix.ilog2();
    let places = (0..=magnitude.checked_ilog2().unwrap_or(0) / bits).rev();
    out.extend(places.map(|place| b"0123456789abcdef"[(magnitude >> (place * bits)) as usize & (radix as usize - 1)]));
}

/// Appends the digits of the magnitude, or of the two's complement with just one of its endless leading digits.
fn push_big(cx: &Cx<'_>, out: &mut Piece, number: &BigInt, radix: u32, is_complement: bool) -> Result<()> {
    if !is_complement {
        out.extend_from_slice(&long::under(cx).text(number.magnitude(), radix)?);
        return Ok(());
    }
    let bits = u64::from(radix.ilog2());
    let modulus = BigInt::from(1) << ((number.bits() / bits + 2) * bits);
    let digits = (modulus + number).to_str_radix(radix).into_bytes();
    let repeated = digits.iter().take_while(|&&digit| digit == digits[0]).count();
    out.extend_from_slice(&digits[repeated - 1..]);
    Ok(())
}
