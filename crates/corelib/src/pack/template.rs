//! Parses a template, such as `"a4 n*"`, into directives.

use std::ffi::{c_int, c_long};

use crate::prelude::*;
use crate::string::text::is_space;

#[derive(Clone, Copy)]
pub enum Kind {
    Integer {
        size: usize,
        is_signed: bool,
        is_big_endian: bool,
    },
    Float {
        size: usize,
        is_big_endian: bool,
    },
    /// `U`
    Utf8,
    /// `w`: seven bits to a byte, with the high bit set on all but the last.
    Ber,
    /// `a`
    Bytes,
    /// `A`
    SpacePadded,
    /// `Z`
    NulTerminated,
    /// `b`, `B`, `h` and `H`: a character for each `bits` bits.
    Digits {
        bits: usize,
        is_high_first: bool,
    },
    /// `m`
    Base64,
    /// `u`
    Uuencoded,
    /// `M`
    QuotedPrintable,
    /// `p`
    Pointer,
    /// `P`, whose count is the size of what it points at.
    SizedPointer,
    /// `x`
    Skip,
    /// `X`
    Back,
    /// `@`
    Seek,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    Default,
    Exactly(usize),
    /// `*`
    All,
}

impl Count {
    /// The count as a number, where the default is 1 and `*` means `all`.
    pub fn or_all(self, all: usize) -> usize {
        match self {
            Self::Default => 1,
            Self::Exactly(count) => count,
            Self::All => all,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Directive {
    pub kind: Kind,
    pub count: Count,
}

const NATIVE_IS_BIG: bool = cfg!(target_endian = "big");

/// How much of a template an error shows.
const LONGEST_SHOWN: usize = 4096;

/// The letters that take `_`, `!`, `<` and `>`.
const MODIFIABLE: &str = "sSiIlLqQjJ";

#[derive(Default)]
struct Modifiers {
    native_size: bool,
    is_big_endian: Option<bool>,
}

fn kind(letter: u8, modifiers: &Modifiers) -> Option<Kind> {
    let is_big_endian = modifiers.is_big_endian.unwrap_or(NATIVE_IS_BIG);
    let integer = |size| Kind::Integer { size, is_signed: letter.is_ascii_lowercase(), is_big_endian };
    let unsigned = |size, is_big_endian| Kind::Integer { size, is_signed: false, is_big_endian };
    let float = |size, is_big_endian| Kind::Float { size, is_big_endian };
    Some(match letter {
        b'c' | b'C' => integer(1),
        b's' | b'S' => integer(2),
        b'i' | b'I' => integer(size_of::<c_int>()),
        b'l' | b'L' => integer(if modifiers.native_size { size_of::<c_long>() } else { 4 }),
        b'q' | b'Q' => integer(8),
        b'j' | b'J' => integer(size_of::<usize>()),
        b'n' | b'v' => unsigned(2, letter == b'n'),
        b'N' | b'V' => unsigned(4, letter == b'N'),
        b'f' | b'F' => float(4, NATIVE_IS_BIG),
        b'd' | b'D' => float(8, NATIVE_IS_BIG),
        b'e' | b'g' => float(4, letter == b'g'),
        b'E' | b'G' => float(8, letter == b'G'),
        b'b' | b'B' => Kind::Digits { bits: 1, is_high_first: letter == b'B' },
        b'h' | b'H' => Kind::Digits { bits: 4, is_high_first: letter == b'H' },
        b'U' => Kind::Utf8,
        b'w' => Kind::Ber,
        b'a' => Kind::Bytes,
        b'A' => Kind::SpacePadded,
        b'Z' => Kind::NulTerminated,
        b'm' => Kind::Base64,
        b'u' => Kind::Uuencoded,
        b'M' => Kind::QuotedPrintable,
        b'p' => Kind::Pointer,
        b'P' => Kind::SizedPointer,
        b'x' => Kind::Skip,
        b'X' => Kind::Back,
        b'@' => Kind::Seek,
        _ => return None,
    })
}

fn modifiers(cx: &Cx<'_>, letter: u8, rest: &mut &[u8]) -> Result<Modifiers> {
    let mut modifiers = Modifiers::default();
    while let [mark @ (b'_' | b'!' | b'<' | b'>'), ref tail @ ..] = **rest {
        *rest = tail;
        if !MODIFIABLE.as_bytes().contains(&letter) {
            return Err(cx.argument_error(format!("'{}' allowed only after types {MODIFIABLE}", char::from(mark))));
        } else if matches!(mark, b'_' | b'!') {
            modifiers.native_size = true;
        } else if modifiers.is_big_endian.replace(mark == b'>').is_some() {
            return Err(cx.range_error("Can't use both '<' and '>'"));
        }
    }
    Ok(modifiers)
}

fn count(cx: &Cx<'_>, rest: &mut &[u8]) -> Result<Count> {
    if let Some(tail) = rest.strip_prefix(b"*") {
        *rest = tail;
        return Ok(Count::All);
    }
    let (digits, tail) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *rest = tail;
    if digits.is_empty() {
        return Ok(Count::Default);
    }
    let count =
        digits.iter().try_fold(0_isize, |count, digit| count.checked_mul(10)?.checked_add((digit - b'0').into()));
    let count = count.ok_or_else(|| cx.range_error("pack length too big"))?;
    Ok(Count::Exactly(count.cast_unsigned()))
}

/// The directives of `template`. Errors name the `operation`.
#[inline]
pub fn parse(cx: &Cx<'_>, template: Str<'_>, operation: &str) -> Result<SmallBuffer<[Directive; 4]>> {
    let (mut rest, mut directives) = (template.bytes(cx), SmallBuffer::<[Directive; 4]>::new());
    while let Some(&letter) = rest.split_off_first() {
        cx.work(4)?;
        match letter {
            b'#' => rest = &rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..],
            b'%' => return Err(cx.argument_error("% is not supported")),
            _ if is_space(letter) => {}
            _ => {
                let kind = kind(letter, &modifiers(cx, letter, &mut rest)?).ok_or_else(|| {
                    let (letter, template) = (printable(&[letter]), printable(template.bytes(cx)));
                    cx.argument_error(format!("unknown {operation} directive '{letter}' in '{template}'"))
                })?;
                directives.push(cx, Directive { kind, count: count(cx, &mut rest)? })?;
            }
        }
    }
    Ok(directives)
}

fn printable(bytes: &[u8]) -> String {
    let show =
        |&byte: &u8| if matches!(byte, b' '..=b'~') { char::from(byte).into() } else { format!("\\x{byte:02X}") };
    bytes.iter().take(LONGEST_SHOWN).map(show).collect()
}
