//! What follows a backslash.

use std::io::Write;

use super::{Parse, Translator, option};
use crate::prelude::Encoding;
use crate::string::text::{code_in, is_space};

const TOO_SHORT: &str = "too short escape sequence";

impl Translator<'_> {
    pub(super) fn escape(&mut self) -> Parse<()> {
        match *self.rest {
            [] => return Err(TOO_SHORT),
            [b'x' | b'c' | b'C' | b'M' | b'0', ..] | [b'2' | b'3', b'0'..=b'7', b'0'..=b'7', ..] => {
                return self.escaped_character();
            }
            _ => {}
        }
        let letter = self.rest[0];
        self.rest = &self.rest[1..];
        match letter {
            b'u' => return self.unicode_escape(),
            b'w' | b'W' | b'd' | b'D' | b's' | b'S' if self.scope.classes != b'u' => self.ascii_class(letter),
            b'A' | b'z' | b'Z' | b'b' | b'B' | b'G' | b'K' if self.class_depth == 0 => self.anchor(&[b'\\', letter]),
            b'p' | b'P' if self.rest.starts_with(b"{") => {
                let name = self.take_while(usize::MAX, |byte| byte != b'}');
                self.result.has_property = true;
                self.emit([&[b'\\', letter], name].concat());
            }
            // These mean nothing to Ruby, and something to the engine.
            b'y' | b'Y' | b'o' | b'O' | b'N' => self.emit([letter]),
            _ => {
                self.emit("\\");
                self.character(letter);
            }
        }
        Ok(())
    }

    fn ascii_class(&mut self, letter: u8) {
        let members = match letter.to_ascii_lowercase() {
            b'w' => "0-9A-Z_a-z",
            b'd' => "0-9",
            _ => r"\t-\r\x20",
        };
        let negation = if letter.is_ascii_uppercase() { "^" } else { "" };
        // The long s and the Kelvin sign fold to ASCII letters, which must not draw either into the class.
        let folds = matches!(letter, b'w' | b'W') && self.scope.options & option::IGNORECASE != 0;
        match self.class_depth {
            0 if folds => self.emit(format!("(?-i:[{negation}{members}])")),
            _ if folds && letter == b'W' && self.charset == Encoding::UTF_8 => {
                self.emit(format!("[^{members}ſ\u{212A}]"))
            }
            _ => self.emit(format!("[{negation}{members}]")),
        }
        if self.class_depth > 0 && self.eat(b"-") {
            self.emit(r"\-");
        }
    }

    fn emit_code_point(&mut self, code: u32) {
        // Writing to a Vec cannot fail.
        let _ = match self.charset {
            charset if code >= 0x80 && !charset.is_single_byte() => write!(self.result.pattern, "\\x{{{code:X}}}"),
            _ => write!(self.result.pattern, "\\x{code:02X}"),
        };
    }

    /// Reads what follows a backslash as one byte.
    fn escaped_byte(&mut self) -> Parse<u8> {
        let (mut is_control, mut is_meta) = (false, false);
        let byte = loop {
            if self.eat(b"M-") {
                is_meta = true;
            } else if self.eat(b"C-") || self.eat(b"c") {
                is_control = true;
            } else {
                break self.plain_escaped_byte()?;
            }
            if !self.eat(b"\\") {
                break *self.rest.split_off_first().filter(|byte| byte.is_ascii()).ok_or(TOO_SHORT)?;
            }
        };
        Ok(if is_control { byte & 0x1F } else { byte } | if is_meta { 0x80 } else { 0 })
    }

    fn plain_escaped_byte(&mut self) -> Parse<u8> {
        if let [b'0'..=b'7', ..] = self.rest {
            return self.number(8, 3).0.try_into().map_err(|_| "invalid escape code");
        }
        Ok(match self.rest.split_off_first().ok_or(TOO_SHORT)? {
            b'x' => match self.number(16, 2) {
                (_, 0) => return Err("invalid hex escape"),
                (value, _) => value as u8,
            },
            b'\\' => b'\\',
            b'n' => b'\n',
            b't' => b'\t',
            b'r' => b'\r',
            b'f' => 0x0C,
            b'v' => 0x0B,
            b'a' => 0x07,
            b'e' => 0x1B,
            b'M' => return Err("too short meta escape"),
            b'C' => return Err(TOO_SHORT),
            _ => return Err("unexpected escape sequence"),
        })
    }

    /// Translates as many escaped bytes as make one character.
    fn escaped_character(&mut self) -> Parse<()> {
        let mut bytes = vec![self.escaped_byte()?];
        self.result.has_high_bytes |= !bytes.is_ascii();
        while self.charset.valid_width(&bytes).is_none() {
            if self.charset.plausible_len(&bytes) < bytes.len() {
                return Err("invalid multibyte escape");
            }
            if !self.eat(b"\\") {
                return Err("too short escaped multibyte character");
            }
            bytes.push(self.escaped_byte()?);
        }
        self.emit_code_point(code_in(self.charset, &bytes));
        Ok(())
    }

    fn unicode_escape(&mut self) -> Parse<()> {
        if !self.eat(b"{") {
            let (code, 4) = self.number(16, 4) else { return Err("invalid Unicode escape") };
            return self.unicode_character(code);
        }
        let mut is_empty = true;
        loop {
            self.take_while(usize::MAX, is_space);
            match self.number(16, 7) {
                (_, 0) if !is_empty && self.eat(b"}") => return Ok(()),
                (_, 0) => return Err("invalid Unicode list"),
                (_, 7) => return Err("invalid Unicode range"),
                (code, _) => self.unicode_character(code)?,
            }
            is_empty = false;
        }
    }

    fn unicode_character(&mut self, code: u32) -> Parse<()> {
        self.result.has_unicode |= !char::from_u32(code).ok_or("invalid Unicode range")?.is_ascii();
        self.emit_code_point(code);
        Ok(())
    }
}
