//! `String#undump`, which reads what `dump` writes.

use super::inspect::NAMED_ESCAPES;
use super::text::{CHARACTER_NANOSECONDS, Piece, is_space, push_char};
use crate::encoding;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(class::STRING, &[method!("undump", undump)]);

const NOT_A_DUMP: &str = "invalid dumped string; not wrapped with '\"' nor '\"...\".force_encoding(\"...\")' form";
const BAD_UNICODE: &str = "invalid Unicode escape";

/// A failure is the message of a `RuntimeError`.
type Parse<T> = std::result::Result<T, &'static str>;

struct Reader<'a> {
    rest: &'a [u8],
    out: &'a mut Piece,
    has_unicode_escape: bool,
    has_high_byte: bool,
}

fn hex_value(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0_u32, |value, &digit| value.checked_mul(16)?.checked_add(char::from(digit).to_digit(16)?))
}

impl Reader<'_> {
    /// Reads up to and including the closing quote.
    fn contents(&mut self) -> Parse<()> {
        loop {
            match self.rest.split_off_first().ok_or("unterminated dumped string")? {
                b'"' => return Ok(()),
                b'\\' => self.escape()?,
                &byte => self.out.push(byte),
            }
            if self.has_unicode_escape && self.has_high_byte {
                return Err("hex escape and Unicode escape are mixed");
            }
        }
    }

    fn escape(&mut self) -> Parse<()> {
        match *self.rest.split_off_first().ok_or("invalid escape")? {
            byte @ (b'\\' | b'"' | b'#') => self.out.push(byte),
            b'x' => {
                let byte = self.rest.split_off(..2).and_then(hex_value).ok_or("invalid hex escape")? as u8;
                self.has_high_byte |= !byte.is_ascii();
                self.out.push(byte);
            }
            b'u' if self.rest.starts_with(b"{") => {
                let end = memchr::memchr(b'}', self.rest).ok_or(BAD_UNICODE)?;
                let list = &self.rest[1..end];
                self.rest = &self.rest[end + 1..];
                for digits in list.split(|&byte| is_space(byte)).filter(|digits| !digits.is_empty()) {
                    self.code_point(digits)?;
                }
            }
            b'u' => {
                let digits = self.rest.split_off(..4).ok_or(BAD_UNICODE)?;
                self.code_point(digits)?;
            }
            letter => match NAMED_ESCAPES.iter().find(|(_, name)| *name == letter) {
                Some(&(control, _)) => self.out.push(control),
                None => self.out.extend_from_slice(&[b'\\', letter]),
            },
        }
        Ok(())
    }

    fn code_point(&mut self, digits: &[u8]) -> Parse<()> {
        let code = hex_value(digits).ok_or(BAD_UNICODE)?;
        push_char(self.out, char::from_u32(code).ok_or("invalid Unicode codepoint")?);
        self.has_unicode_escape = true;
        Ok(())
    }

    /// The encoding of the result, which a `.force_encoding("...")` after the closing quote may name.
    fn encoding(&self, default: Encoding) -> Parse<Encoding> {
        if self.rest.is_empty() {
            return Ok(if self.has_unicode_escape { Encoding::UTF_8 } else { default });
        }
        let call = self.rest.strip_prefix(b".dup").unwrap_or(self.rest);
        let name = call.strip_prefix(b".force_encoding(\"").and_then(|name| name.strip_suffix(b"\")"));
        let name = name.ok_or(NOT_A_DUMP)?;
        if self.has_unicode_escape {
            return Err("dumped string contained Unicode escape but used force_encoding");
        }
        encoding::named(name).ok_or("dumped string has unknown encoding name")
    }
}

fn parse(bytes: &[u8], default: Encoding, out: &mut Piece) -> Parse<Encoding> {
    if !bytes.is_ascii() {
        return Err("non-ASCII character detected");
    }
    if bytes.contains(&0) {
        return Err("string contains null byte");
    }
    let rest = bytes.strip_prefix(b"\"").filter(|rest| !rest.is_empty()).ok_or(NOT_A_DUMP)?;
    let mut reader = Reader { rest, out, has_unicode_escape: false, has_high_byte: false };
    reader.contents()?;
    reader.encoding(default)
}

/// `undump -> String`
fn undump<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    encoding::require_ascii_compatible(cx, this)?;
    cx.work(this.len(cx) * CHARACTER_NANOSECONDS / 2)?;
    let mut out = ByteBuffer::new();
    let encoding = parse(this.bytes(cx), this.encoding(cx), out.room(cx, this.len(cx))?);
    cx.string_in(encoding.map_err(|message| cx.runtime_error(message))?, &out)
}
