//! The floating-point conversions: `%f`, `%e`, `%g` and `%a`.

use num_bigint::Sign;

use super::Numeral;
use super::directive::Directive;
use super::ties::{Kept, settle};
use crate::integer::{cost, long};
use crate::numeric::number::{Int, zero_division};
use crate::prelude::*;
use crate::string::Builder;
use crate::string::text::{Piece, push_fmt};

/// No double has a nonzero digit beyond this many places.
const EXACT_PLACES: usize = 1100;
const DEFAULT_PRECISION: usize = 6;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

pub fn push<'s>(cx: &mut Cx<'s>, out: &mut Builder, directive: &Directive, value: Value<'s>) -> Result<()> {
    let precision = directive.precision.unwrap_or(DEFAULT_PRECISION);
    let mut buffer = ByteBuffer::new();
    let digits = buffer.room(cx, precision)?;
    let (mut prefix, mut fill) = ("", Some(b'0'));
    let is_negative = if let Some(integer) = Int::of(value).filter(|_| directive.conversion == b'f') {
        whole_number(cx, digits, integer, precision)?
    } else if directive.conversion == b'f' && cx.is_a(value, class::RATIONAL) {
        fraction(cx, digits, value, precision)?
    } else {
        let number = to_float(cx, value)?;
        if number.is_finite() {
            prefix = finite(digits, number.abs(), directive);
        } else {
            digits.extend_from_slice(if number.is_nan() { b"NaN" } else { b"Inf" });
            fill = None;
        }
        number.is_sign_negative() && !number.is_nan()
    };
    Numeral { sign: directive.sign(is_negative), prefix: prefix.as_bytes(), fill, leading: 0, digits }
        .push(cx, out, directive)
}

fn to_float<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<f64> {
    if let Some(number) = value.as_float() {
        return Ok(number);
    }
    let converted = cx.call(cx.module(class::KERNEL), sym!("Float"), &[value])?;
    cx.to_f64(converted)
}

/// Appends an Integer's magnitude exactly, and returns whether it is negative.
fn whole_number(cx: &Cx<'_>, out: &mut Piece, integer: Int<'_>, places: usize) -> Result<bool> {
    cost::conversion(cx, integer.bits(), 10)?;
    out.extend_from_slice(&long::under(cx).text(integer.big().magnitude(), 10)?);
    out.extend((places > 0).then_some(b'.'));
    push_zeroes(out, places);
    Ok(integer.sign().is_lt())
}

/// Appends a Rational's magnitude with a half rounded up, and returns whether it is negative.
fn fraction<'s>(cx: &mut Cx<'s>, out: &mut Piece, rational: Value<'s>, places: usize) -> Result<bool> {
    let mut part = |name| cx.call(rational, name, &[]).and_then(|part| Int::from_value(cx, part));
    let (numerator, denominator) = (part(sym!("numerator"))?, part(sym!("denominator"))?);
    cost::conversion(cx, numerator.bits().max(denominator.bits()) + 4 * places as u64, 10)?;
    let (numerator, denominator) = (numerator.big(), denominator.big());
    if denominator.sign() == Sign::NoSign {
        return Err(zero_division(cx));
    }
    let long = long::under(cx);
    let scaled = long.multiply(numerator.magnitude(), &long.power(&10_u8.into(), places as u64)?)?;
    let (rounded, _) = long.divide(&(scaled + denominator.magnitude() / 2_u8), denominator.magnitude())?;
    let digits = long.text(&rounded, 10)?;
    push_zeroes(out, (places + 1).saturating_sub(digits.len()));
    out.extend_from_slice(&digits);
    if places > 0 {
        out.insert(out.len() - places, b'.');
    }
    Ok(numerator.sign() == Sign::Minus)
}

fn push_zeroes(out: &mut Piece, count: usize) {
    out.extend(std::iter::repeat_n(b'0', count));
}

/// A power by which the digits are scaled, with the letter and the least number of digits to write it with.
struct Exponent {
    letter: char,
    value: i32,
    width: usize,
}

/// Appends a number that is not negative, and returns the prefix that it needs.
fn finite(out: &mut Piece, number: f64, directive: &Directive) -> &'static str {
    let precision = directive.precision.unwrap_or(DEFAULT_PRECISION);
    let exponent = match directive.conversion.to_ascii_lowercase() {
        b'f' => fixed(out, settle(number, Kept::Places(precision)), precision),
        b'e' => Some(scientific(out, settle(number, Kept::Significant(precision + 1)), precision)),
        b'g' => {
            general(out, settle(number, Kept::Significant(precision.max(1))), precision.max(1), directive.is_alternate)
        }
        _ => Some(hexadecimal(out, number, directive.precision)),
    };
    if directive.is_alternate && !out.contains(&b'.') {
        out.push(b'.');
    }
    if let Some(Exponent { letter, value, width }) = exponent {
        push_fmt(out, format_args!("{letter}{}{:0width$}", if value < 0 { '-' } else { '+' }, value.unsigned_abs()));
    }
    if directive.conversion.is_ascii_uppercase() {
        out.make_ascii_uppercase();
    }
    match directive.conversion {
        b'a' => "0x",
        b'A' => "0X",
        _ => "",
    }
}

fn fixed(out: &mut Piece, number: f64, places: usize) -> Option<Exponent> {
    push_fmt(out, format_args!("{number:.*}", places.min(EXACT_PLACES)));
    push_zeroes(out, places.saturating_sub(EXACT_PLACES));
    None
}

fn scientific(out: &mut Piece, number: f64, places: usize) -> Exponent {
    let text = format!("{number:.*e}", places.min(EXACT_PLACES));
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    out.extend_from_slice(digits.as_bytes());
    push_zeroes(out, places.saturating_sub(EXACT_PLACES));
    Exponent { letter: 'e', value: exponent.parse().unwrap_or(0), width: 2 }
}

/// Fixed notation where the exponent is modest, and scientific notation otherwise.
fn general(out: &mut Piece, number: f64, significant: usize, keeps_zeroes: bool) -> Option<Exponent> {
    let exponent = scientific(out, number, significant - 1);
    let exponent = match (significant - 1).checked_add_signed(-exponent.value as isize) {
        Some(places) if exponent.value >= -4 => {
            out.clear();
            fixed(out, number, places)
        }
        _ => Some(exponent),
    };
    if !keeps_zeroes {
        trim_fraction(out);
    }
    exponent
}

/// Removes the zeroes that end a fraction, and then a point that ends the number.
fn trim_fraction(digits: &mut Piece) {
    if digits.contains(&b'.') {
        while digits.last() == Some(&b'0') {
            digits.pop();
        }
        digits.truncate(digits.len() - usize::from(digits.last() == Some(&b'.')));
    }
}

fn hexadecimal(out: &mut Piece, number: f64, places: Option<usize>) -> Exponent {
    const ALL_PLACES: usize = FRACTION_BITS as usize / 4;

    let (fraction, exponent) = libm::frexp(number);
    let mut exponent = if number == 0.0 { 0 } else { exponent - 1 };
    let kept = places.unwrap_or(ALL_PLACES).min(ALL_PLACES);
    let one = 1_u64 << (4 * kept);
    let mut scaled = (fraction * 2.0 * one as f64).round_ties_even() as u64;
    if scaled == 2 * one {
        (scaled, exponent) = (one, exponent + 1);
    }
    push_fmt(out, format_args!("{}", scaled / one));
    if kept > 0 {
        push_fmt(out, format_args!(".{:0kept$x}", scaled % one));
    }
    match places {
        Some(places) => push_zeroes(out, places - kept),
        None => trim_fraction(out),
    }
    Exponent { letter: 'p', value: exponent, width: 1 }
}
