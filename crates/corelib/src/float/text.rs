//! Prints a Float with the fewest digits that read back as the same number.

use crate::prelude::*;
use crate::support::text::ascii;

pub static METHODS: Topic = Topic::new(class::FLOAT, &[leaf!("to_s", to_s), leaf!("inspect", to_s)]);

/// Whether `float` prints without an exponent. zmij then lays its digits out as Ruby does.
fn is_plain(float: f64) -> bool {
    float == 0.0 || (float.abs() >= 1e-4 && (float.abs() < 1e15 || float.fract().abs() > 0.0))
}

/// `to_s -> String`
fn to_s<'s>(cx: &Cx<'s>, this: f64) -> Result<Str<'s>> {
    if is_plain(this) {
        return ascii(cx, zmij::Buffer::new().format_finite(this));
    }
    ascii(cx, &to_text(this))
}

/// What `Float#to_s` gives.
pub fn to_text(float: f64) -> String {
    if float.is_nan() {
        return "NaN".into();
    }
    let sign = if float.is_sign_negative() { "-" } else { "" };
    let magnitude = float.abs();
    if magnitude.is_infinite() {
        return format!("{sign}Infinity");
    }
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format_finite(magnitude);
    if is_plain(magnitude) {
        return format!("{sign}{shortest}");
    }
    let (mantissa, exponent) = shortest.split_once('e').unwrap_or((shortest, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let padded = [whole, fraction].concat();
    let digits = padded.trim_start_matches('0');
    let exponent = exponent.parse().unwrap_or(0) + digits.len() as i32 - fraction.len() as i32 - 1;
    let (first, rest) = digits.trim_end_matches('0').split_at(1);
    format!("{sign}{first}.{rest:0<1}e{exponent:+03}")
}
