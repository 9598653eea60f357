//! Reads the string that `Time.new` takes: a year alone, or `2024-12-25 00:00:00.5 +09:00`.

use super::SECOND;
use super::create::Wall;
use super::exact::Exact;
use crate::prelude::*;
use crate::string::text::is_space;

/// Digits of a second beyond these are dropped, whatever the precision.
const MOST_DIGITS: usize = 10_000;

enum Problem {
    Unreadable,
    Message(String),
}

type Parsed<T> = std::result::Result<T, Problem>;

/// What `text` shows, and the zone that it names.
pub fn read<'s>(cx: &mut Cx<'s>, text: Str<'s>, precision: Option<Value<'s>>) -> Result<(Wall, Option<Value<'s>>)> {
    let precision = match precision {
        None => 9,
        Some(digits) if digits.is_nil() => MOST_DIGITS,
        Some(digits) => usize::try_from(cx.to_i64(digits)?).map_or(MOST_DIGITS, |digits| digits.min(MOST_DIGITS)),
    };
    if !text.encoding(cx).is_ascii_compatible() {
        return Err(cx.argument_error("time string should have ASCII compatible encoding"));
    }
    let message = match (Reader { text: text.bytes(cx), at: 0 }).time(precision) {
        Ok((wall, [])) => return Ok((wall, None)),
        Ok((wall, zone)) => return Ok((wall, Some(cx.string(zone)?.value()))),
        Err(Problem::Message(message)) => message,
        Err(Problem::Unreadable) => format!("can't parse: {}", cx.inspect_text(text)?),
    };
    Err(cx.argument_error(message))
}

struct Reader<'t> {
    text: &'t [u8],
    at: usize,
}

impl<'t> Reader<'t> {
    fn time(mut self, precision: usize) -> Parsed<(Wall, &'t [u8])> {
        if self.text.last().copied().is_some_and(is_space) {
            return Err(Problem::Unreadable);
        }
        let mut wall = Wall::start_of(self.year()?);
        if self.at == self.text.len() {
            return Ok((wall, &[]));
        }
        for (index, name) in ["mon", "mday"].into_iter().enumerate() {
            if self.skip(b'-') {
                wall.fields[index] = self.two_digits(name)?;
            }
        }
        let has_clock = self.skip(b'T') || !self.run(|&byte| is_space(byte)).is_empty();
        if has_clock && self.text.get(self.at).is_some_and(u8::is_ascii_digit) {
            self.clock(&mut wall, precision)?;
        } else if self.at == self.text.len() {
            return Err(Problem::Message("no time information".into()));
        }
        self.run(|&byte| is_space(byte));
        let zone = self.run(|&byte| !is_space(byte));
        if self.at < self.text.len() {
            return Err(self.problem("can't parse at:", self.at, self.text.len()));
        }
        Ok((wall, zone))
    }

    fn year(&mut self) -> Parsed<i128> {
        let _ = self.skip(b'-') || self.skip(b'+');
        match self.run(u8::is_ascii_digit).len() {
            0 => Err(Problem::Unreadable),
            1..4 => Err(self.problem("year must be 4 or more digits: ", 0, self.at)),
            _ => Ok(String::from_utf8_lossy(&self.text[..self.at]).parse().unwrap_or(i128::MAX)),
        }
    }

    fn clock(&mut self, wall: &mut Wall, precision: usize) -> Parsed<()> {
        let start = self.at;
        for (index, (name, next)) in [("hour", "min"), ("min", "sec")].into_iter().enumerate() {
            wall.fields[2 + index] = self.two_digits(name)?;
            if self.skip(b'.') {
                return Err(self.problem(&format!("fraction {name} is not supported: "), start, self.at));
            }
            if !self.skip(b':') {
                return Err(self.problem(&format!("missing {next} part: "), start, self.at + 1));
            }
        }
        wall.fields[4] = self.two_digits("sec")?;
        if self.skip(b'.') {
            let (first, digits) = (self.at, self.run(u8::is_ascii_digit));
            let digits = &digits[..digits.len().min(precision)];
            if let Some(missing @ ..9) = 9_usize.checked_sub(digits.len()) {
                let written = digits.iter().fold(0, |number, digit| number * 10 + i128::from(digit - b'0'));
                wall.fraction = Exact::Whole(written * 10_i128.pow(missing as u32));
                return Ok(());
            }
            let numerator = BigInt::parse_bytes(digits, 10)
                .ok_or_else(|| self.problem("subsecond expected after dot: ", start, first + 1))?;
            wall.fraction = Exact::ratio(numerator * SECOND, BigInt::from(10).pow(digits.len() as u32));
        }
        Ok(())
    }

    fn two_digits(&mut self, name: &str) -> Parsed<i64> {
        let before = self.at - 1;
        let [tens, ones] = *self.run(u8::is_ascii_digit) else {
            let after = match self.text[before] {
                mark @ (b'-' | b':') => format!(" after '{}'", char::from(mark)),
                _ => String::new(),
            };
            return Err(self.problem(&format!("two digits {name} is expected{after}: "), before, before + 11));
        };
        Ok(i64::from(tens - b'0') * 10 + i64::from(ones - b'0'))
    }

    fn skip(&mut self, byte: u8) -> bool {
        let is_next = self.text.get(self.at) == Some(&byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn run(&mut self, belongs: impl Fn(&u8) -> bool) -> &'t [u8] {
        let rest = &self.text[self.at..];
        let length = rest.iter().take_while(|byte| belongs(byte)).count();
        self.at += length;
        &rest[..length]
    }

    fn problem(&self, message: &str, from: usize, to: usize) -> Problem {
        Problem::Message(format!("{message}{}", String::from_utf8_lossy(&self.text[from..to.min(self.text.len())])))
    }
}
