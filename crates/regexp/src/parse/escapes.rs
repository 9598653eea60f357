//! What follows a backslash.

use std::sync::Arc;

use super::{Atom, Parser};
use crate::class::{self, Class, Reach, Set};
use crate::tree::{Assertion, Node, NodeId};
use crate::{Error, Result};

const TOO_SHORT: &str = "too short escape sequence";

fn control_character(letter: u8) -> Option<u8> {
    b"atnvfre".iter().position(|&other| other == letter).map(|index| b"\x07\t\n\x0B\x0C\r\x1B"[index])
}

fn unknown_property(name: &[u8]) -> Error {
    Error::Invalid(format!("invalid character property name {{{}}}", String::from_utf8_lossy(name)))
}

impl<'a> Parser<'a, '_> {
    /// Reads what follows the backslash at `start`, outside brackets.
    pub(super) fn escape(&mut self, start: &'a [u8]) -> Result<Atom> {
        let node = match *self.rest {
            [letter @ (b'w' | b'W'), ..] if self.scope.reach == Reach::Unicode && self.charset.is_utf8() => {
                self.rest = &self.rest[1..];
                let class = self.new_class(class::bare_unicode_word(letter == b'W'), false, false)?;
                self.add(Node::Class(class))?
            }
            [letter @ (b'd' | b'D' | b'h' | b'H' | b's' | b'S' | b'w' | b'W'), ..] => {
                let set = self.shorthand()?;
                let class = match class::shared_shorthand(letter, self.scope.reach, self.charset) {
                    Some(shared) => {
                        shared.get_or_init(|| Arc::new(Class::new(set, false, false, self.charset))).clone()
                    }
                    None => self.class(start, set, false, false)?,
                };
                self.add(Node::Class(class))?
            }
            [b'p' | b'P', b'{', ..] => {
                let (name, is_negated) = self.property_name()?;
                let set = self.property(name, false)?;
                self.add_cased_class(start, set, is_negated)?
            }
            [b'k', opening @ (b'<' | b'\''), ..] => {
                self.rest = &self.rest[2..];
                let groups = self.referenced_groups(opening)?;
                self.add_reference(groups)?
            }
            [b'g', opening @ (b'<' | b'\''), ..] => {
                self.rest = &self.rest[2..];
                self.call(opening)?
            }
            [b'1'..=b'9', ..] if self.is_at_reference() => {
                let (number, _) = self.number(10, usize::MAX);
                let groups = self.groups.numbered(number as usize);
                self.add_reference((groups, None))?
            }
            _ => match self.special()? {
                Some(node) => node,
                None => return self.escaped_character().map(Atom::Character),
            },
        };
        Ok(Atom::Node(node))
    }

    /// Whether the digits that follow name a group. Those that cannot are an octal code, or just digits.
    fn is_at_reference(&self) -> bool {
        let digits = self.rest.iter().take_while(|byte| byte.is_ascii_digit());
        let number =
            digits.fold(0_usize, |number, digit| number.saturating_mul(10).saturating_add((digit - b'0').into()));
        number <= self.groups.count().max(9)
    }

    /// Reads a letter that stands for something other than a character or a class.
    fn special(&mut self) -> Result<Option<NodeId>> {
        let letter = *self.rest.first().ok_or(TOO_SHORT)?;
        let is_ascii = self.scope.reach == Reach::Ascii;
        let node = match letter {
            b'A' => Node::Assert(Assertion::TextStart),
            b'z' => Node::Assert(Assertion::TextEnd),
            b'Z' => Node::Assert(Assertion::LastLineEnd),
            b'G' => Node::Assert(Assertion::SearchStart),
            b'b' | b'B' => Node::Assert(Assertion::WordBoundary { is_negated: letter == b'B', is_ascii }),
            b'K' => Node::Keep,
            b'R' if self.charset.is_utf8() => self.line_break_or(&[[0x0A, 0x0D], [0x85, 0x85], [0x2028, 0x2029]])?,
            b'R' => self.line_break_or(&[[0x0A, 0x0D]])?,
            b'X' if self.charset.is_utf8() => Node::Grapheme,
            b'X' => self.line_break_or(&[[0, u32::MAX]])?,
            _ => return Ok(None),
        };
        self.rest = &self.rest[1..];
        self.add(node).map(Some)
    }

    /// `(?>\r\n|[others])`
    fn line_break_or(&mut self, others: &[[u32; 2]]) -> Result<Node> {
        let others = self.new_class(Set::of(others), false, false)?;
        let items = vec![self.add(Node::Text(b"\r\n"[..].into()))?, self.add(Node::Class(others))?];
        Ok(Node::Atomic(self.add(Node::Choice(items))?))
    }

    pub(super) fn shorthand(&mut self) -> Result<Set> {
        let letter = self.next_byte().ok_or(TOO_SHORT)?;
        class::shorthand(letter, self.scope.reach, self.charset, self.budget)
    }

    /// Reads `p{name}`, `p{^name}` or `P{name}`, and says whether it is negated.
    pub(super) fn property_name(&mut self) -> Result<(&'a [u8], bool)> {
        let is_upper_case = self.rest[0] == b'P';
        self.rest = &self.rest[2..];
        self.contents.has_property = true;
        let is_negated = self.eat(b"^") != is_upper_case;
        let name = self.take_while(usize::MAX, |byte| !b"(){}|".contains(&byte));
        match self.next_byte() {
            Some(b'}') => Ok((name, is_negated)),
            Some(_) => Err(unknown_property(name)),
            None => Err(unknown_property(&name[..name.len().saturating_sub(1)])),
        }
    }

    pub(super) fn property(&mut self, name: &[u8], is_negated: bool) -> Result<Set> {
        let set =
            class::property(name, is_negated, self.charset, self.budget)?.ok_or_else(|| unknown_property(name))?;
        self.budget.work(4 * set.memory())?;
        Ok(set)
    }

    /// Reads what follows a backslash as a character.
    pub(super) fn escaped_character(&mut self) -> Result<u32> {
        match *self.rest.first().ok_or(TOO_SHORT)? {
            b'x' | b'c' | b'C' | b'M' | b'0'..=b'7' => self.escaped_bytes(),
            b'u' => {
                self.rest = &self.rest[1..];
                self.rest.first().ok_or(TOO_SHORT)?;
                if self.eat(b"{") {
                    return self.listed_code();
                }
                let (code, 4) = self.number(16, 4) else { return Err("invalid Unicode escape".into()) };
                self.code_point(code)
            }
            letter => {
                let code = self.character();
                Ok(control_character(letter).map_or(code, u32::from))
            }
        }
    }

    /// Reads as many escaped bytes as make one character.
    fn escaped_bytes(&mut self) -> Result<u32> {
        let mut bytes = vec![self.escaped_byte()?];
        self.contents.has_high_bytes |= !bytes.is_ascii();
        while let Err(plausible_len) = self.charset.read(&bytes) {
            if plausible_len < bytes.len() {
                return Err("invalid multibyte escape".into());
            }
            if !self.eat(b"\\") {
                return Err("too short escaped multibyte character".into());
            }
            bytes.push(self.escaped_byte()?);
        }
        Ok(self.charset.decode(&bytes).0)
    }

    fn escaped_byte(&mut self) -> Result<u8> {
        const SHORT_CONTROL: &str = "too short control escape";
        const SHORT_META: &str = "too short meta escape";
        let (mut is_control, mut is_meta) = (false, false);
        let byte = loop {
            let (flag, too_short, twice) = match self.rest {
                [b'M', ..] => (&mut is_meta, SHORT_META, "duplicate meta prefix escape"),
                [b'c' | b'C', ..] => (&mut is_control, SHORT_CONTROL, "duplicate ctrl prefix escape"),
                _ => break self.plain_escaped_byte()?,
            };
            if !(self.eat(b"M-") || self.eat(b"C-") || self.eat(b"c")) {
                return Err(too_short.into());
            }
            if std::mem::replace(flag, true) {
                return Err(twice.into());
            }
            if !self.eat(b"\\") {
                break self.next_byte().filter(u8::is_ascii).ok_or(too_short)?;
            }
        };
        Ok(if is_control { byte & 0x1F } else { byte } | if is_meta { 0x80 } else { 0 })
    }

    fn plain_escaped_byte(&mut self) -> Result<u8> {
        if let [b'0'..=b'7', ..] = self.rest {
            return self.number(8, 3).0.try_into().map_err(|_| "invalid escape code".into());
        }
        match self.next_byte().ok_or(TOO_SHORT)? {
            b'x' => match self.number(16, 2) {
                (_, 0) => Err("invalid hex escape".into()),
                (value, _) => Ok(value as u8),
            },
            b'\\' => Ok(b'\\'),
            letter => control_character(letter).ok_or_else(|| "unexpected escape sequence".into()),
        }
    }

    /// Reads one code point of `\u{…}`.
    pub(super) fn listed_code(&mut self) -> Result<u32> {
        let is_space = |byte| matches!(byte, b'\t'..=b'\r' | b' ');
        self.take_while(usize::MAX, is_space);
        let code = match self.number(16, 7) {
            (_, 0) => return Err("invalid Unicode list".into()),
            (_, 7) => return Err("invalid Unicode range".into()),
            (code, _) => self.code_point(code)?,
        };
        self.take_while(usize::MAX, is_space);
        self.is_in_code_list = !self.eat(b"}");
        Ok(code)
    }

    fn code_point(&mut self, code: u32) -> Result<u32> {
        self.contents.has_unicode |= !char::from_u32(code).ok_or("invalid Unicode range")?.is_ascii();
        Ok(code)
    }
}
