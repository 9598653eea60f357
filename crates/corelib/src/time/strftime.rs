//! `strftime`, for Time and for Date.

use std::io;

use smallvec::SmallVec;

use super::calendar::{Civil, MONTHS, WEEKDAYS};
use super::exact::Exact;
use crate::exception::errno::system_error;
use crate::prelude::*;

/// The text may be this many times as long as its format, and no longer.
const MOST_GROWTH: usize = 8192;
/// About the longest that a directive without a width writes, and the time that it takes.
const USUAL_WIDTH: usize = 64;
const NANOSECONDS_PER_DIRECTIVE: usize = 50;

/// The list inside a [`ByteBuffer`], in which room has been made.
type Text = SmallVec<[u8; 128]>;

/// Where the users of `strftime` differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Time,
    /// `%-z` has a minus sign.
    UtcTime,
    /// There are `%Q` and `%+`.
    Date,
}

/// All that a format can show.
pub struct Moment {
    pub civil: Civil,
    /// The days in the year before and in this one, which a calendar reform may have shortened.
    pub year_lengths: [i32; 2],
    /// Since 1970.
    pub seconds: i128,
    /// In nanoseconds.
    pub fraction: Exact,
    /// In seconds east of UTC.
    pub offset: i32,
    pub zone: Vec<u8>,
    pub dialect: Dialect,
}

/// What stands between a `%` and its letter.
#[derive(Clone, Copy, Default)]
struct Flags {
    is_unpadded: bool,
    is_upper: bool,
    changes_case: bool,
    padding: Option<u8>,
    width: Option<usize>,
    colons: usize,
}

/// What a letter stands for.
enum Piece<'m> {
    /// With its usual width and padding.
    Number(i128, usize, u8),
    /// What `#` turns to upper case.
    Name(&'m [u8]),
    /// What `#` turns to lower case.
    Capitals(&'m [u8]),
    Format(&'static str),
    /// With its usual number of digits.
    Fraction(usize),
    Offset,
}

/// The text for a script's `format`, in its encoding.
pub fn format_string<'s>(cx: &mut Cx<'s>, moment: &Moment, format: Str<'_>) -> Result<Str<'s>> {
    if !format.encoding(cx).is_ascii_compatible() {
        return Err(cx.argument_error("format should have ASCII compatible encoding"));
    }
    let (encoding, bytes) = (format.encoding(cx), ByteBuffer::from_slice(cx, format.bytes(cx))?);
    self::format(cx, moment, encoding, &bytes)
}

pub fn format<'s>(cx: &mut Cx<'s>, moment: &Moment, encoding: Encoding, format: &[u8]) -> Result<Str<'s>> {
    let mut text = ByteBuffer::new();
    append(cx, moment, format, &mut text)?;
    cx.string_in(encoding, &text)
}

fn append(cx: &mut Cx<'_>, moment: &Moment, format: &[u8], text: &mut ByteBuffer) -> Result<()> {
    let mut rest = format;
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        cx.work(NANOSECONDS_PER_DIRECTIVE + start)?;
        push_short(text.room(cx, start)?, &rest[..start]);
        rest = &rest[start + 1..];
        if let Some((&letter, after)) = rest.split_first()
            && moment.write_usual(cx, text, letter)?
        {
            rest = after;
            continue;
        }
        let (flags, length) = read_flags(rest);
        if length == rest.len() && moment.dialect != Dialect::Date {
            return Err(cx.argument_error(format!("invalid format: {}", String::from_utf8_lossy(format))));
        }
        let Some(piece) = rest.get(length).and_then(|&letter| moment.piece(letter, flags)) else {
            text.push(cx, b'%')?;
            continue;
        };
        if let Some(width) = flags.width {
            let length = text.len().saturating_add(width);
            if length > format.len().saturating_mul(MOST_GROWTH) {
                let error = io::Error::from_raw_os_error(libc::ERANGE);
                return Err(system_error(cx, &error, format));
            }
        }
        let room = text.room(cx, flags.width.unwrap_or(0) + USUAL_WIDTH + moment.zone.len())?;
        moment.write(cx, room, &piece, flags)?;
        rest = &rest[length + 1..];
    }
    text.extend_from_slice(cx, rest)
}

/// For a few bytes, this is quicker than a copy.
#[inline]
fn push_short(text: &mut Text, bytes: &[u8]) {
    for &byte in bytes {
        text.push(byte);
    }
}

/// The flags at the start of `text`, and their length.
fn read_flags(text: &[u8]) -> (Flags, usize) {
    let mut flags = Flags::default();
    for (index, &byte) in text.iter().enumerate() {
        let is_in_width = index > 0 && flags.width.is_some() && text[index - 1].is_ascii_digit();
        let next_is_one_of = |letters: &[u8]| text.get(index + 1).is_some_and(|next| letters.contains(next));
        match byte {
            b':' if next_is_one_of(b":z") => flags.colons += 1,
            b'E' if next_is_one_of(b"cCxXyY") => {}
            b'O' if next_is_one_of(b"deHkIlmMSuUVwWy") => {}
            b'-' | b'^' | b'#' | b'_' if flags.width.is_some() => return (flags, index),
            b'-' => flags.is_unpadded = true,
            b'^' => flags.is_upper = true,
            b'#' => flags.changes_case = true,
            b'_' => flags.padding = Some(b' '),
            b'0' if !is_in_width => flags.padding = Some(b'0'),
            b'0'..=b'9' => {
                let so_far = flags.width.filter(|_| is_in_width).unwrap_or(0);
                flags.width = Some(so_far.saturating_mul(10).saturating_add((byte - b'0').into()));
            }
            _ => return (flags, index),
        }
    }
    (flags, text.len())
}

fn pad(text: &mut Text, byte: u8, count: usize) {
    (0..count).for_each(|_| text.push(byte));
}

/// Writes `digits` after `sign`, in at least `width` columns.
fn write_signed(text: &mut Text, sign: &str, digits: &str, width: usize, padding: u8) {
    let missing = width.saturating_sub(sign.len() + digits.len());
    let zeros = if padding == b'0' { missing } else { 0 };
    pad(text, b' ', missing - zeros);
    push_short(text, sign.as_bytes());
    pad(text, b'0', zeros);
    push_short(text, digits.as_bytes());
}

impl Moment {
    /// Writes a directive that has no flags, if it is of one of the commonest kinds, and tells whether it was.
    #[inline]
    fn write_usual(&self, cx: &mut Cx<'_>, text: &mut ByteBuffer, letter: u8) -> Result<bool> {
        let pair = |number: u16| [b'0' + (number / 10) as u8, b'0' + (number % 10) as u8];
        match self.piece(letter, Flags::default()) {
            Some(Piece::Number(number @ 0..100, 2, b'0')) => push_short(text.room(cx, 2)?, &pair(number as u16)),
            Some(Piece::Number(number @ 0..10_000, 4, b'0')) => {
                push_short(text.room(cx, 4)?, [pair(number as u16 / 100), pair(number as u16 % 100)].as_flattened());
            }
            Some(Piece::Name(word)) => push_short(text.room(cx, word.len())?, word),
            Some(Piece::Format(inner)) => append(cx, self, inner.as_bytes(), text)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn piece(&self, letter: u8, flags: Flags) -> Option<Piece<'_>> {
        let civil = &self.civil;
        let zeroed = |number: i32, width| Piece::Number(number.into(), width, b'0');
        let spaced = |number: i32| Piece::Number(number.into(), 2, b' ');
        let year = |year: i128| Piece::Number(year, 4 + usize::from(year < 0), b'0');
        let (month, weekday) = (MONTHS[civil.month as usize - 1], WEEKDAYS[civil.weekday as usize]);
        let (from_monday, half_day_hour) = ((civil.weekday + 6) % 7, (civil.hour + 11) % 12 + 1);
        Some(match letter {
            b'Y' => year(civil.year),
            b'C' => Piece::Number(civil.year.div_euclid(100), 2, b'0'),
            b'y' => zeroed(civil.year.rem_euclid(100) as i32, 2),
            b'm' => zeroed(civil.month, 2),
            b'B' => Piece::Name(month.as_bytes()),
            b'b' | b'h' => Piece::Name(&month.as_bytes()[..3]),
            b'd' => zeroed(civil.day, 2),
            b'e' => spaced(civil.day),
            b'j' => zeroed(civil.year_day, 3),
            b'H' => zeroed(civil.hour, 2),
            b'k' => spaced(civil.hour),
            b'I' => zeroed(half_day_hour, 2),
            b'l' => spaced(half_day_hour),
            b'P' => Piece::Name(if civil.hour < 12 { b"am" } else { b"pm" }),
            b'p' => Piece::Capitals(if civil.hour < 12 { b"AM" } else { b"PM" }),
            b'M' => zeroed(civil.minute, 2),
            b'S' => zeroed(civil.second, 2),
            b'L' => Piece::Fraction(3),
            b'N' => Piece::Fraction(9),
            b'z' if flags.colons <= 3 => Piece::Offset,
            b'Z' => Piece::Capitals(&self.zone),
            b'A' => Piece::Name(weekday.as_bytes()),
            b'a' => Piece::Name(&weekday.as_bytes()[..3]),
            b'u' => zeroed(from_monday + 1, 1),
            b'w' => zeroed(civil.weekday, 1),
            b'G' => year(self.iso_week().0),
            b'g' => zeroed(self.iso_week().0.rem_euclid(100) as i32, 2),
            b'V' => zeroed(self.iso_week().1, 2),
            b'U' => zeroed((civil.year_day + 6 - civil.weekday) / 7, 2),
            b'W' => zeroed((civil.year_day + 6 - from_monday) / 7, 2),
            b's' => Piece::Number(self.seconds, 1, b'0'),
            b'Q' if self.dialect == Dialect::Date => {
                Piece::Number(self.seconds.checked_mul(1000)? + self.fraction.floor() / 1_000_000, 1, b'0')
            }
            b'n' => Piece::Name(b"\n"),
            b't' => Piece::Name(b"\t"),
            b'%' => Piece::Name(b"%"),
            b'c' => Piece::Format("%a %b %e %H:%M:%S %Y"),
            b'D' | b'x' => Piece::Format("%m/%d/%y"),
            b'F' => Piece::Format("%Y-%m-%d"),
            b'v' => Piece::Format("%e-%^b-%Y"),
            b'T' | b'X' => Piece::Format("%H:%M:%S"),
            b'R' => Piece::Format("%H:%M"),
            b'r' => Piece::Format("%I:%M:%S %p"),
            b'+' if self.dialect == Dialect::Date => Piece::Format("%a %b %e %H:%M:%S %Z %Y"),
            _ => return None,
        })
    }

    /// The year and the week of ISO 8601, in which a week belongs to the year of its Thursday.
    fn iso_week(&self) -> (i128, i32) {
        let Civil { year, year_day, weekday, .. } = self.civil;
        match year_day - (weekday + 6) % 7 + 3 {
            thursday @ ..1 => (year - 1, (thursday + self.year_lengths[0] + 6) / 7),
            thursday if thursday > self.year_lengths[1] => (year + 1, 1),
            thursday => (year, (thursday + 6) / 7),
        }
    }

    fn write(&self, cx: &mut Cx<'_>, text: &mut Text, piece: &Piece<'_>, flags: Flags) -> Result<()> {
        let mut write_text = |word: &[u8], width: Option<usize>, is_upper: bool, is_lower: bool| {
            pad(text, flags.padding.unwrap_or(b' '), width.unwrap_or(0).saturating_sub(word.len()));
            text.extend(word.iter().map(|byte| match (is_lower, is_upper) {
                (true, _) => byte.to_ascii_lowercase(),
                (_, true) => byte.to_ascii_uppercase(),
                _ => *byte,
            }));
        };
        let width = flags.width.filter(|_| !flags.is_unpadded);
        match *piece {
            Piece::Name(word) => write_text(word, width, flags.is_upper || flags.changes_case, false),
            Piece::Capitals([]) => {}
            Piece::Capitals(word) => write_text(word, width, flags.is_upper, flags.changes_case),
            Piece::Format(inner) => {
                let width = if self.dialect == Dialect::Date { width } else { flags.width };
                let mut whole = ByteBuffer::new();
                append(cx, self, inner.as_bytes(), &mut whole)?;
                write_text(&whole, width, flags.is_upper, false);
            }
            Piece::Number(number, usual_width, padding) => {
                let width = if flags.is_unpadded { 0 } else { width.unwrap_or(usual_width) };
                let (sign, padding) = (if number < 0 { "-" } else { "" }, flags.padding.unwrap_or(padding));
                let mut buffer = itoa::Buffer::new();
                let digits = match u32::try_from(number) {
                    Ok(small) => buffer.format(small),
                    Err(_) => buffer.format(number.unsigned_abs()),
                };
                write_signed(text, sign, digits, width, padding);
            }
            Piece::Fraction(usual_digits) => self.write_fraction(cx, text, flags.width.unwrap_or(usual_digits))?,
            Piece::Offset => self.write_offset(text, flags),
        }
        Ok(())
    }

    fn write_fraction(&self, cx: &Cx<'_>, text: &mut Text, digits: usize) -> Result<()> {
        let end = text.len() + digits;
        let mut rest = self.fraction.clone();
        while text.len() < end && rest != Exact::ZERO {
            let (nine_digits, finer) = rest.divide(1);
            write_signed(text, "", itoa::Buffer::new().format(nine_digits.floor()), 9, b'0');
            rest = finer.times(super::SECOND);
            cx.work(rest.work())?;
        }
        text.resize(end, b'0');
        Ok(())
    }

    fn write_offset(&self, text: &mut Text, flags: Flags) {
        let is_negative = self.offset < 0 || (self.dialect == Dialect::UtcTime && flags.is_unpadded);
        let (hours, minutes, seconds) = (self.offset.abs() / 3600, self.offset.abs() / 60 % 60, self.offset.abs() % 60);
        let after_hours = match flags.colons {
            0 => format!("{minutes:02}"),
            3 if minutes == 0 && seconds == 0 => String::new(),
            1 | 3 if flags.colons == 1 || seconds == 0 => format!(":{minutes:02}"),
            _ => format!(":{minutes:02}:{seconds:02}"),
        };
        let least = if flags.is_unpadded && self.dialect == Dialect::Date { 2 } else { 3 };
        let width = flags.width.unwrap_or(0).saturating_sub(after_hours.len()).max(least);
        let is_bare = flags.is_unpadded && flags.width.is_none();
        let padding = flags.padding.filter(|_| !is_bare).unwrap_or(b'0');
        let sign = if is_negative { "-" } else { "+" };
        write_signed(text, sign, itoa::Buffer::new().format(hours), width, padding);
        text.extend_from_slice(after_hours.as_bytes());
    }
}
