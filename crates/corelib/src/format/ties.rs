//! Ruby rounds a Float that is within a few bits of a decimal tie as if it were the tie: to the even digit. So
//! `"%.2f" % 2.675` is `"2.68"`, although that Float is a little less than 2.675.

/// Beyond this many digits, Ruby rounds by the exact value alone.
const MOST_DIGITS: i32 = 14;

/// Which digits are kept.
#[derive(Clone, Copy)]
pub enum Kept {
    Places(usize),
    Significant(usize),
}

/// A finite `number` that is not negative, rounded if it is near a tie, and otherwise as it is.
pub fn settle(number: f64, kept: Kept) -> f64 {
    rounded_tie(number, kept).unwrap_or(number)
}

fn rounded_tie(number: f64, kept: Kept) -> Option<f64> {
    let exponent = number.is_normal().then(|| number.log10().floor() as i32)?;
    let count = match kept {
        Kept::Places(places) => i32::try_from(places).ok()?.checked_add(exponent + 1)?,
        Kept::Significant(count) => i32::try_from(count).ok()?,
    };
    if !(1..=MOST_DIGITS).contains(&count) {
        return None;
    }
    let (mut rest, roundings) = scale(number, exponent);
    let margin = (roundings * rest + 7.0) * f64::EPSILON * 10_f64.powi(count - 1);
    let mut digits = 0;
    for place in 1..=count {
        digits = digits * 10 + rest as u64;
        rest = rest.fract() * if place < count { 10.0 } else { 1.0 };
    }
    let is_tie = rest <= 0.5 + margin && rest >= 0.5 - margin;
    is_tie.then(|| format!("{}e{}", digits + digits % 2, exponent + 1 - count).parse().ok())?
}

/// `number / 10 ** exponent`, and a measure of how often that was rounded.
fn scale(number: f64, exponent: i32) -> (f64, f64) {
    const LARGE_POWERS: [f64; 5] = [1e16, 1e32, 1e64, 1e128, 1e256];
    let size = exponent.unsigned_abs();
    let large = LARGE_POWERS.iter().enumerate().filter(|(bit, _)| size >> (4 + bit) & 1 == 1).map(|(_, power)| power);
    let (small, roundings) = (10_u64.pow(size % 16) as f64, f64::from(2 + (size / 16).count_ones()));
    match exponent {
        0.. => (number / large.fold(small, |all, power| all * power), roundings),
        _ => (large.fold(number * small, |all, power| all * power), roundings),
    }
}
