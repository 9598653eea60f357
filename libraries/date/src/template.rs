//! Reads text by a format, for `Date._strptime`.

use std::ops::RangeInclusive;

use inlay_corelib::library::exports::time::{MONTHS, WEEKDAYS};
use inlay_corelib::library::prelude::*;

use crate::reader::{Reader, fraction, integer, is_space, rational};
use crate::zones;

/// Roughly what a directive takes.
const DIRECTIVE_NANOSECONDS: usize = 40;

/// `Native.strptime(text, format) -> Hash or nil`: the fields, unless the text does not fit.
pub fn strptime<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>, format: Str<'s>) -> Result<Option<Hash<'s>>> {
    let (bytes, format) = (ByteBuffer::from_slice(cx, text.bytes(cx))?, ByteBuffer::from_slice(cx, format.bytes(cx))?);
    let (encoding, found) = (text.encoding(cx), cx.hash_with_capacity(8)?);
    let mut template = Template { text: Reader(&bytes), encoding, found, century: None, half_day: None };
    if !template.follow(cx, &format)? {
        return Ok(None);
    }
    template.settle(cx)?;
    Ok(Some(found))
}

struct Template<'t, 's> {
    text: Reader<'t>,
    encoding: Encoding,
    found: Hash<'s>,
    century: Option<Value<'s>>,
    /// The hours that `am` or `pm` adds.
    half_day: Option<i64>,
}

/// How a small number may be written.
#[derive(Clone, Copy)]
enum Width {
    UpTo(usize),
    /// Two digits, of which the first may be a space or left out.
    Padded,
}

fn shorthand(letter: u8) -> Option<&'static str> {
    Some(match letter {
        b'c' => "%a %b %e %H:%M:%S %Y",
        b'D' | b'x' => "%m/%d/%y",
        b'F' => "%Y-%m-%d",
        b'v' => "%e-%b-%Y",
        b'T' | b'X' => "%H:%M:%S",
        b'R' => "%H:%M",
        b'r' => "%I:%M:%S %p",
        b'+' => "%a %b %e %H:%M:%S %Z %Y",
        b'n' | b't' => " ",
        _ => return None,
    })
}

/// The field of a directive that is a small number, how it is written, and its range.
fn small_field(cx: &Cx<'_>, letter: u8) -> Option<(Sym, Width, RangeInclusive<i64>)> {
    Some(match letter {
        b'd' | b'e' => (sym!(cx, "mday"), Width::Padded, 1..=31),
        b'H' | b'k' => (sym!(cx, "hour"), Width::Padded, 0..=24),
        b'I' | b'l' => (sym!(cx, "hour"), Width::Padded, 1..=12),
        b'j' => (sym!(cx, "yday"), Width::UpTo(3), 1..=366),
        b'M' => (sym!(cx, "min"), Width::UpTo(2), 0..=59),
        b'm' => (sym!(cx, "mon"), Width::UpTo(2), 1..=12),
        b'S' => (sym!(cx, "sec"), Width::UpTo(2), 0..=60),
        b'U' => (sym!(cx, "wnum0"), Width::Padded, 0..=53),
        b'W' => (sym!(cx, "wnum1"), Width::Padded, 0..=53),
        b'V' => (sym!(cx, "cweek"), Width::UpTo(2), 1..=53),
        b'u' => (sym!(cx, "cwday"), Width::UpTo(1), 1..=7),
        b'w' => (sym!(cx, "wday"), Width::UpTo(1), 0..=6),
        b'y' => (sym!(cx, "year"), Width::UpTo(2), 0..=99),
        b'g' => (sym!(cx, "cwyear"), Width::UpTo(2), 0..=99),
        _ => return None,
    })
}

/// What follows a `%`, without the modifier before its letter.
fn without_modifier(rest: &[u8]) -> &[u8] {
    match rest {
        [b'E', letter, ..] if b"cCxXyY".contains(letter) => &rest[1..],
        [b'O', letter, ..] if b"deHImMSuUVwWy".contains(letter) => &rest[1..],
        [b':', b'z', ..] => &rest[1..],
        [b':', b':', b'z', ..] => &rest[2..],
        [b':', b':', b':', b'z', ..] => &rest[3..],
        _ => rest,
    }
}

fn starts_with_number(format: &[u8]) -> bool {
    match format {
        [b'%', b'E' | b'O', letter, ..] | [b'%', letter, ..] => b"CDdeFGgHIjkLlMmNQRrSsTUuVvWwXxYy".contains(letter),
        _ => format.first().is_some_and(u8::is_ascii_digit),
    }
}

impl<'s> Template<'_, 's> {
    /// Tells whether the text fits.
    fn follow(&mut self, cx: &mut Cx<'s>, mut format: &[u8]) -> Result<bool> {
        while let Some((&first, rest)) = format.split_first() {
            cx.work(DIRECTIVE_NANOSECONDS)?;
            format = rest;
            let fits = if first == b'%'
                && let Some((&letter, rest)) = without_modifier(rest).split_first()
            {
                format = rest;
                self.directive(cx, letter, rest)?
            } else {
                self.literal(first)
            };
            if !fits {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn literal(&mut self, byte: u8) -> bool {
        if is_space(byte) {
            self.text.spaces();
            return true;
        }
        self.text.one_of(&[byte]).is_some()
    }

    /// `rest` is the format after the letter.
    fn directive(&mut self, cx: &mut Cx<'s>, letter: u8, rest: &[u8]) -> Result<bool> {
        if let Some(format) = shorthand(letter) {
            return self.follow(cx, format.as_bytes());
        }
        if let Some((name, width, range)) = small_field(cx, letter) {
            let number = self.small_number(width).filter(|number| range.contains(number));
            if let (b'y' | b'g', Some(year)) = (letter, number) {
                self.century.get_or_insert(if year >= 69 { 19 } else { 20 }.into());
            }
            return self.store(cx, name, number);
        }
        // A field of any length has its usual one when another number follows it at once.
        let length = |usual| if starts_with_number(rest) { usual } else { usize::MAX };
        match letter {
            b'A' | b'a' => {
                let index = self.name_among(&WEEKDAYS);
                self.store(cx, sym!(cx, "wday"), index)
            }
            b'B' | b'b' | b'h' => {
                let index = self.name_among(&MONTHS);
                self.store(cx, sym!(cx, "mon"), index.map(|index| index + 1))
            }
            b'Y' | b'G' => {
                let year = self.integer(cx, b"+-", length(4))?;
                self.store(cx, if letter == b'Y' { sym!(cx, "year") } else { sym!(cx, "cwyear") }, year)
            }
            b'C' => {
                self.century = self.integer(cx, b"+-", length(2))?;
                Ok(self.century.is_some())
            }
            b'L' | b'N' => {
                let digits = self.text.numeral(b"+-", length(if letter == b'L' { 3 } else { 9 }));
                let fraction = digits.map(|digits| fraction(cx, digits)).transpose()?;
                self.store(cx, sym!(cx, "sec_fraction"), fraction)
            }
            b'P' | b'p' => {
                self.half_day =
                    self.text.first_word_of(&["am", "pm", "a.m.", "p.m."]).map(|index| index as i64 % 2 * 12);
                Ok(self.half_day.is_some())
            }
            b's' | b'Q' => {
                let seconds = match self.integer(cx, b"-", usize::MAX)? {
                    Some(milliseconds) if letter == b'Q' => Some(rational(cx, milliseconds, 1000.into())?),
                    seconds => seconds,
                };
                self.store(cx, sym!(cx, "seconds"), seconds)
            }
            b'Z' | b'z' => self.zone(cx),
            b'%' => Ok(self.literal(b'%')),
            _ => Ok(self.literal(b'%') && self.text.one_of(&[letter]).is_some()),
        }
    }

    /// Stores `value`, and tells whether there is one.
    fn store(&self, cx: &mut Cx<'s>, name: Sym, value: Option<impl IntoValue<'s>>) -> Result<bool> {
        let Some(value) = value else { return Ok(false) };
        self.found.insert(cx, name, cx.value(value)?)?;
        Ok(true)
    }

    fn small_number(&mut self, width: Width) -> Option<i64> {
        let most = match width {
            Width::UpTo(most) => most,
            Width::Padded => 2 - usize::from(self.text.one_of(b" ").is_some()),
        };
        self.text.small_number(most)
    }

    fn integer(&mut self, cx: &Cx<'s>, signs: &[u8], most: usize) -> Result<Option<Value<'s>>> {
        self.text.numeral(signs, most).map(|numeral| integer(cx, numeral)).transpose()
    }

    /// The index of the name that is next, whole or as three letters.
    fn name_among(&mut self, names: &[&str]) -> Option<usize> {
        names.iter().position(|name| self.text.word(name) || self.text.word(&name[..3]))
    }

    fn zone(&mut self, cx: &mut Cx<'s>) -> Result<bool> {
        let Some(zone) = self.text.zone() else { return Ok(false) };
        self.found.insert(cx, sym!(cx, "zone"), cx.string_in(self.encoding, zone)?)?;
        let offset = zones::offset(cx, zone)?;
        self.store(cx, sym!(cx, "offset"), Some(offset))
    }

    /// Applies the fields that only change others, and notes what is left of the text.
    fn settle(&self, cx: &mut Cx<'s>) -> Result<()> {
        if !self.text.0.is_empty() {
            self.found.insert(cx, sym!(cx, "leftover"), cx.string_in(self.encoding, self.text.0)?)?;
        }
        for name in [sym!(cx, "year"), sym!(cx, "cwyear")] {
            if let Some(century) = self.century
                && let Some(year) = self.found.get(cx, name)?
            {
                let years = cx.call(century, sym!(cx, "*"), &[100.into()])?;
                let year = cx.call(year, sym!(cx, "+"), &[years])?;
                self.found.insert(cx, name, year)?;
            }
        }
        if let Some(half_day) = self.half_day {
            let hour = self.found.get(cx, sym!(cx, "hour"))?.and_then(Value::as_int);
            self.store(cx, sym!(cx, "hour"), hour.map(|hour| hour % 12 + half_day))?;
        }
        Ok(())
    }
}
