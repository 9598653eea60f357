//! JSON's numbers, both ways.

use inlay_corelib::library::exports::numeric::float_text;

/// No number that fits 64 bits is written longer.
pub const MOST_BYTES: usize = 32;

pub enum Numeral {
    Small(i64),
    /// An integer that may not fit 64 bits.
    Big,
    Decimal,
}

/// The most digits that always fit 64 bits.
const SMALL_DIGITS: usize = 18;

/// The number that `text` starts with and its length, if it is well formed.
#[inline]
pub fn read(text: &[u8]) -> Option<(Numeral, usize)> {
    let first = usize::from(text.first() == Some(&b'-'));
    let (mut end, mut magnitude) = (first, 0_i64);
    while let Some(digit @ b'0'..=b'9') = text.get(end) {
        magnitude = magnitude.wrapping_mul(10).wrapping_add((digit - b'0').into());
        end += 1;
    }
    if end == first || (text[first] == b'0' && end > first + 1) {
        return None;
    }
    let whole_end = end;
    if text.get(end) == Some(&b'.') {
        end = after_digits(text, end + 1)?;
    }
    if let Some(b'e' | b'E') = text.get(end) {
        end = after_digits(text, end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-'))))?;
    }
    let numeral = match end - first {
        _ if end > whole_end => Numeral::Decimal,
        ..=SMALL_DIGITS => Numeral::Small(if first == 1 { -magnitude } else { magnitude }),
        _ => Numeral::Big,
    };
    Some((numeral, end))
}

fn after_digits(text: &[u8], from: usize) -> Option<usize> {
    let count = text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    (count > 0).then_some(from + count)
}

/// Writes a finite float with its shortest digits, and an exponent only where Ruby's generator has one.
pub fn write_float(output: &mut Vec<u8>, float: f64) {
    let mut buffer = zmij::Buffer::new();
    if float == 0.0 || (1e-4..1e15).contains(&float.abs()) {
        return output.extend_from_slice(buffer.format_finite(float).as_bytes());
    }
    let shortest = float_text(float.abs());
    let text = match shortest.split_once('e').map(|(digits, power)| (digits, power.parse().unwrap_or(0_i32))) {
        Some((digits, power @ -9..0)) => {
            let zeros = "0".repeat(power.unsigned_abs() as usize - 1);
            format!("0.{zeros}{}", digits.trim_end_matches(".0").replace('.', ""))
        }
        Some((digits, power)) => format!("{}e{power:+}", digits.trim_end_matches(".0")),
        None => shortest,
    };
    output.extend(float.is_sign_negative().then_some(b'-').into_iter().chain(text.bytes()));
}
