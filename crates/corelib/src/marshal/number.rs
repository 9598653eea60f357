//! Marshal's numbers. An integer of up to 32 bits is one byte, or else a count and that many bytes, low ones first.

use inlay_vm::Cx;

pub fn write_long(bytes: &mut Vec<u8>, number: i64) {
    match number {
        0 => bytes.push(0),
        1..123 => bytes.push(number as u8 + 5),
        -123..0 => bytes.push((number - 5) as u8),
        _ => {
            let count = (64 - (number ^ (number >> 63)).leading_zeros()).div_ceil(8) as usize;
            bytes.push(if number < 0 { count.wrapping_neg() } else { count } as u8);
            bytes.extend_from_slice(&number.to_le_bytes()[..count]);
        }
    }
}

pub fn read_long<E>(mut next_byte: impl FnMut() -> Result<u8, E>) -> Result<i64, E> {
    let first = i64::from(next_byte()? as i8);
    if first.abs() > 4 {
        return Ok(first - 5 * first.signum());
    }
    let mut bytes = [if first < 0 { 0xFF } else { 0 }; 8];
    for byte in &mut bytes[..first.unsigned_abs() as usize] {
        *byte = next_byte()?;
    }
    Ok(i64::from_le_bytes(bytes))
}

/// The shortest digits of a float, with an exponent wherever they would need zeros to pad them.
pub fn float_text(float: f64) -> String {
    let sign = if float.is_sign_negative() { "-" } else { "" };
    match float.abs() {
        0.0 => return format!("{sign}0"),
        f64::INFINITY => return format!("{sign}inf"),
        _ if float.is_nan() => return "nan".to_owned(),
        _ => {}
    }
    let text = crate::float::text::to_text(float.abs());
    let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
    let (digits, power) = (digits.trim_end_matches(".0"), power.parse().unwrap_or(0_i32));
    let significant = digits.replace('.', "").trim_end_matches('0').to_owned();
    if power == 0 && digits.ends_with('0') {
        let (first, rest) = significant.split_at(1);
        format!("{sign}{first}{}{rest}e{}", if rest.is_empty() { "" } else { "." }, digits.len() - 1)
    } else if power == 0 {
        format!("{sign}{digits}")
    } else if power + 1 == significant.len() as i32 {
        format!("{sign}{significant}")
    } else {
        format!("{sign}{digits}e{power}")
    }
}

/// The float that `text` spells. Old Rubies put more bits after a zero byte, which its 17 digits do not need.
pub fn read_float(cx: &Cx<'_>, text: &[u8]) -> inlay_vm::Result<f64> {
    match text {
        b"nan" => Ok(f64::NAN),
        b"inf" => Ok(f64::INFINITY),
        b"-inf" => Ok(f64::NEG_INFINITY),
        _ => crate::numeric::parse::lenient_float(cx, text),
    }
}
