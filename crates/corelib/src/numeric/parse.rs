//! Reads integers and floats from text, both leniently (`to_i`, `to_f`) and strictly (`Integer()`, `Float()`).

use num_bigint::{BigInt, Sign};
use smallvec::SmallVec;

use crate::integer::{cost, long};
use crate::prelude::*;

type Digits = SmallVec<[u8; 32]>;

/// Charges for reading a number from `text`, whose digits are copied.
fn pay_for(cx: &Cx<'_>, text: &[u8]) -> Result<()> {
    const SHORT: usize = 1 << 10;
    if text.len() < SHORT {
        return Ok(());
    }
    let len = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(byte)).count();
    cx.work(4 * len)?;
    cx.make_room(2 * len)
}

/// The text that is still to be read.
struct Reader<'t>(&'t [u8]);

impl<'t> Reader<'t> {
    fn new(text: &'t [u8]) -> Self {
        let mut reader = Self(text);
        reader.skip_spaces();
        reader
    }

    fn skip_spaces(&mut self) {
        while self.eat(b" \t\n\x0b\x0c\r").is_some() {}
    }

    fn is_finished(&mut self) -> bool {
        self.skip_spaces();
        self.0.is_empty()
    }

    fn eat(&mut self, any_of: &[u8]) -> Option<u8> {
        let (&byte, rest) = self.0.split_first().filter(|(byte, _)| any_of.contains(byte))?;
        self.0 = rest;
        Some(byte)
    }

    fn is_negative(&mut self) -> bool {
        self.eat(b"+-") == Some(b'-')
    }

    fn is_digit_at(&self, index: usize, base: u32) -> bool {
        self.0.get(index).is_some_and(|&byte| char::from(byte).is_digit(base))
    }

    /// Copies digits, which single underscores may separate, to `out`, and counts them.
    fn digits(&mut self, base: u32, out: &mut Digits) -> usize {
        let mut count = self.0.iter().take_while(|&&byte| char::from(byte).is_digit(base)).count();
        out.extend_from_slice(self.0.split_off(..count).unwrap_or_default());
        loop {
            let skip = usize::from(count > 0 && self.0.first() == Some(&b'_'));
            if !self.is_digit_at(skip, base) {
                return count;
            }
            out.push(self.0[skip]);
            self.0 = &self.0[skip + 1..];
            count += 1;
        }
    }

    /// Reads a prefix such as `0x`, and returns the base of the digits after it.
    fn base(&mut self, base: Base) -> u32 {
        let prefixed = match self.0 {
            [b'0', b'x' | b'X', ..] => Some(16),
            [b'0', b'b' | b'B', ..] => Some(2),
            [b'0', b'o' | b'O', ..] => Some(8),
            [b'0', b'd' | b'D', ..] => Some(10),
            _ => None,
        };
        match (base, prefixed) {
            (Base::Fixed(base), prefixed) if prefixed != Some(base) => base,
            (_, Some(prefixed)) => {
                self.0 = &self.0[2..];
                prefixed
            }
            (_, None) if matches!(self.0, [b'0', _, ..]) => 8,
            (Base::Fixed(base) | Base::ByPrefix(base), None) => base,
        }
    }

    fn integer<'s>(&mut self, cx: &Cx<'s>, base: Base) -> Result<Option<Value<'s>>> {
        pay_for(cx, self.0)?;
        let negative = self.is_negative();
        let base = self.base(base);
        let mut digits = Digits::new();
        if self.digits(base, &mut digits) == 0 {
            return Ok(None);
        }
        let value = |&digit: &u8| i64::from(char::from(digit).to_digit(base).unwrap_or(0));
        let small =
            digits.iter().map(value).try_fold(0i64, |sum, digit| sum.checked_mul(base.into())?.checked_add(digit));
        if let Some(small) = small {
            return cx.integer(if negative { -small } else { small }).map(Some);
        }
        cost::conversion(cx, digits.len() as u64 * u64::from(base.ilog2() + 1), base)?;
        let magnitude = long::under(cx).parse(&digits, base)?;
        cx.big_integer(BigInt::from_biguint(if negative { Sign::Minus } else { Sign::Plus }, magnitude)).map(Some)
    }

    /// Reads an exponent that one of `markers` introduces, if a whole one is next.
    fn exponent(&mut self, markers: &[u8], out: &mut Digits) {
        let mut ahead = Reader(self.0);
        if ahead.eat(markers).is_none() {
            return;
        }
        let sign = ahead.eat(b"+-");
        if ahead.is_digit_at(0, 10) {
            out.extend([b'e', sign.unwrap_or(b'+')]);
            ahead.digits(10, out);
            *self = ahead;
        }
    }

    fn decimal(&mut self) -> Option<f64> {
        let mut text = Digits::new();
        self.digits(10, &mut text);
        if self.eat(b".").is_some() {
            text.push(b'.');
            self.digits(10, &mut text);
        }
        self.exponent(b"eE", &mut text);
        str::from_utf8(&text).ok()?.parse().ok()
    }

    fn hexadecimal(&mut self) -> Option<f64> {
        let (mut digits, mut exponent) = (Digits::new(), Digits::new());
        if self.digits(16, &mut digits) == 0 {
            return None;
        }
        let places = if self.eat(b".").is_some() { self.digits(16, &mut digits) } else { 0 };
        self.exponent(b"pP", &mut exponent);
        let exponent: f64 = str::from_utf8(exponent.get(1..).unwrap_or(b"0")).ok()?.parse().ok()?;
        let (mantissa, dropped) = super::math::split_big(&BigInt::parse_bytes(&digits, 16)?);
        Some(libm::ldexp(mantissa, (exponent + dropped as f64 - 4.0 * places as f64) as i32))
    }
}

/// How the base of an integer's digits is decided.
#[derive(Clone, Copy)]
pub enum Base {
    /// This one, from 2 to 36.
    Fixed(u32),
    /// The one that a prefix names, or else this one.
    ByPrefix(u32),
}

/// The integer at the start of `text`, or 0. A `base` of 0 lets a prefix decide.
pub fn lenient_integer<'s>(cx: &Cx<'s>, text: &[u8], base: u32) -> Result<Value<'s>> {
    let base = match base {
        0 => Base::ByPrefix(10),
        2..=36 => Base::Fixed(base),
        _ => return Err(cx.argument_error(format!("invalid radix {base}"))),
    };
    lenient_integer_in(cx, text, base)
}

/// The integer at the start of `text`, or 0.
pub fn lenient_integer_in<'s>(cx: &Cx<'s>, text: &[u8], base: Base) -> Result<Value<'s>> {
    Ok(Reader::new(text).integer(cx, base)?.unwrap_or(Value::from(0)))
}

/// The integer that all of `text` spells.
pub fn strict_integer<'s>(cx: &Cx<'s>, text: &[u8], base: Base) -> Result<Option<Value<'s>>> {
    let mut reader = Reader::new(text);
    Ok(reader.integer(cx, base)?.filter(|_| reader.is_finished()))
}

/// The float at the start of `text`, or 0.0.
pub fn lenient_float(cx: &Cx<'_>, text: &[u8]) -> Result<f64> {
    let mut reader = Reader::new(text);
    pay_for(cx, reader.0)?;
    let sign = if reader.is_negative() { -1.0 } else { 1.0 };
    Ok(reader.decimal().map_or(0.0, |magnitude| sign * magnitude))
}

/// The float that all of `text` spells.
pub fn strict_float(cx: &Cx<'_>, text: &[u8]) -> Result<Option<f64>> {
    let mut reader = Reader::new(text);
    pay_for(cx, reader.0)?;
    let sign = if reader.is_negative() { -1.0 } else { 1.0 };
    let magnitude = match reader.0 {
        [b'0', b'x' | b'X', rest @ ..] => {
            reader.0 = rest;
            reader.hexadecimal()
        }
        _ => reader.decimal(),
    };
    Ok(magnitude.filter(|_| reader.is_finished()).map(|magnitude| sign * magnitude))
}

/// A decimal number as it is written: `digits * 10 ** exponent`.
pub struct Decimal {
    /// The digits, with the sign and without the point.
    pub digits: BigInt,
    /// The power of ten.
    pub exponent: i64,
    /// How many bytes of the text it took.
    pub len: usize,
}

/// The decimal number at the very start of `text`.
pub fn exact_decimal(cx: &Cx<'_>, text: &[u8]) -> Result<Option<Decimal>> {
    let (mut reader, mut digits, mut exponent) = (Reader(text), Digits::new(), Digits::new());
    pay_for(cx, text)?;
    let negative = reader.is_negative();
    reader.digits(10, &mut digits);
    let places = if reader.eat(b".").is_some() { reader.digits(10, &mut digits) } else { 0 };
    reader.exponent(b"eE", &mut exponent);
    cost::conversion(cx, 4 * digits.len() as u64, 10)?;
    let exponent = str::from_utf8(exponent.get(1..).unwrap_or(b"0")).ok().and_then(|text| text.parse::<f64>().ok());
    let Some(exponent) = exponent.filter(|_| !digits.is_empty()) else { return Ok(None) };
    let digits = BigInt::from(long::under(cx).parse(&digits, 10)?);
    Ok(Some(Decimal {
        digits: if negative { -digits } else { digits },
        exponent: (exponent - places as f64) as i64,
        len: text.len() - reader.0.len(),
    }))
}
