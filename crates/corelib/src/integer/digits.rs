//! Integer by its digits: printing, listing and rounding them.

use num_bigint::BigInt;
use num_traits::Zero;

use super::{MAX_POWER_BITS, cost, long};
use crate::numeric::number::Int;
use crate::numeric::rounding::{Places, Rounding};
use crate::prelude::*;
use crate::string::text::{Piece, push_code_point};
use crate::support::text::ascii;

pub static METHODS: Topic = Topic::new(
    class::INTEGER,
    &[
        method!("to_s", to_s),
        method!("inspect", to_s),
        method!("digits", digits),
        method!("round", round),
        method!("floor", floor),
        method!("ceil", ceil),
        method!("truncate", truncate),
        method!("chr", chr),
    ],
);

/// `to_s(base = 10) -> String`
fn to_s<'s>(cx: &mut Cx<'s>, this: Int<'s>, base: Option<i64>) -> Result<Str<'s>> {
    match (this, base.unwrap_or(10)) {
        (Int::Small(small), 10) => ascii(cx, itoa::Buffer::new().format(small)),
        (_, base @ 2..=36) => {
            cost::conversion(cx, this.bits(), base as u32)?;
            let sign: &[u8] = if this.sign().is_lt() { b"-" } else { b"" };
            cx.concat(Encoding::US_ASCII, &[sign, &long::under(cx).text(this.big().magnitude(), base as u32)?])
        }
        (_, base) => Err(cx.argument_error(format!("invalid radix {base}"))),
    }
}

/// `digits(base = 10) -> Array`, the least significant first.
fn digits<'s>(cx: &mut Cx<'s>, this: Int<'s>, base: Option<Int<'s>>) -> Result<Array<'s>> {
    let base = base.unwrap_or(Int::Small(10));
    match (this, base) {
        _ if base.sign().is_lt() => Err(cx.argument_error("negative radix")),
        (_, Int::Small(base @ ..2)) => Err(cx.argument_error(format!("invalid radix {base}"))),
        _ if this.sign().is_lt() => Err(cx.error(class::MATH_DOMAIN_ERROR, "out of domain")),
        (Int::Small(small), Int::Small(base)) => {
            let quotients = std::iter::successors(Some(small), |rest| Some(rest / base).filter(|&rest| rest > 0));
            cx.array(&quotients.filter_map(|rest| Value::small_int(rest % base)).collect::<Vec<_>>())
        }
        (Int::Big(big), Int::Small(base @ ..=256)) => {
            cost::conversion(cx, big.bits(), base as u32)?;
            cx.array_of(long::under(cx).digits(big.magnitude(), base as u32)?.into_iter().map(Value::from))
        }
        _ => {
            let (mut rest, base, mut digits) = (this.big().into_owned(), base.big(), Buffer::new());
            while digits.is_empty() || !rest.is_zero() {
                cost::quotient(cx, rest.bits(), base.bits())?;
                let (quotient, digit) = long::under(cx).truncated_division(&rest, &base)?;
                digits.push(cx, cx.big_integer(digit)?)?;
                rest = quotient;
                cx.poll()?;
            }
            cx.array(&digits)
        }
    }
}

/// `this` rounded to a multiple of `10 ** -places`.
pub fn round_to<'s>(cx: &mut Cx<'s>, this: Int<'_>, Places(places): Places, rounding: Rounding) -> Result<Value<'s>> {
    if places >= 0 {
        return this.value(cx);
    }
    if let (Int::Small(small), Some(unit)) = (this, 10_i64.checked_pow(places.unsigned_abs())) {
        return cx.integer(rounding.divide_small(small, unit) * unit);
    }
    let zeros = u64::from(places.unsigned_abs());
    let goes_outward = match rounding {
        Rounding::Floor => this.sign().is_lt(),
        Rounding::Ceil => this.sign().is_gt(),
        _ => false,
    };
    if zeros > this.bits() && !goes_outward {
        return Ok(0.into());
    }
    if zeros * 4 > MAX_POWER_BITS {
        return Err(cx.argument_error("exponent is too large"));
    }
    cost::result(cx, zeros * 4)?;
    cost::product(cx, zeros * 2, zeros * 2)?;
    cost::quotient(cx, this.bits(), zeros * 3)?;
    let unit = BigInt::from(long::under(cx).power(&10_u8.into(), zeros)?);
    cx.big_integer(long::under(cx).product(&rounding.divide(cx, &this.big(), &unit)?, &unit)?)
}

/// `round(places = 0, half: :up) -> Integer`
fn round<'s>(cx: &mut Cx<'s>, this: Int<'s>, places: Option<Places>, keywords: Keywords<'s>) -> Result<Value<'s>> {
    let rounding = Rounding::from_keywords(cx, keywords)?;
    round_to(cx, this, places.unwrap_or_default(), rounding)
}

/// `floor(places = 0) -> Integer`
fn floor<'s>(cx: &mut Cx<'s>, this: Int<'s>, places: Option<Places>) -> Result<Value<'s>> {
    round_to(cx, this, places.unwrap_or_default(), Rounding::Floor)
}

/// `ceil(places = 0) -> Integer`
fn ceil<'s>(cx: &mut Cx<'s>, this: Int<'s>, places: Option<Places>) -> Result<Value<'s>> {
    round_to(cx, this, places.unwrap_or_default(), Rounding::Ceil)
}

/// `truncate(places = 0) -> Integer`
fn truncate<'s>(cx: &mut Cx<'s>, this: Int<'s>, places: Option<Places>) -> Result<Value<'s>> {
    round_to(cx, this, places.unwrap_or_default(), Rounding::Truncate)
}

/// `chr(encoding = nil) -> String`
fn chr<'s>(cx: &mut Cx<'s>, this: Int<'s>, encoding: Option<Value<'s>>) -> Result<Str<'s>> {
    let Int::Small(code) = this else { return Err(cx.range_error("bignum out of char range")) };
    let out_of_range = |cx: &Cx<'_>| cx.range_error(format!("{code} out of char range"));
    let encoding = match (encoding, code) {
        (Some(encoding), _) => crate::encoding::from_value(cx, encoding)?,
        (None, 0..0x80) => Encoding::US_ASCII,
        (None, 0x80..0x100) => Encoding::BINARY,
        (None, _) => crate::encoding::defaults(cx).internal.ok_or_else(|| out_of_range(cx))?,
    };
    let code = u32::try_from(code).map_err(|_| out_of_range(cx))?;
    if encoding == Encoding::US_ASCII && code > 0x7f {
        return Err(out_of_range(cx));
    }
    let mut bytes = Piece::new();
    match push_code_point(&mut bytes, encoding, code) {
        Some(()) => cx.string_in(encoding, bytes),
        None if !encoding.is_single_byte() && code <= i32::MAX as u32 => {
            Err(cx.range_error(format!("invalid codepoint 0x{code:X} in {}", encoding.name())))
        }
        None => Err(out_of_range(cx)),
    }
}
