//! Rewrites a pattern from Ruby's syntax to the engine's, and finds whether it is tied to an encoding.
//!
//! In Ruby, `\w`, `\d` and `\s` are ASCII although `\b` and `[[:alpha:]]` are not; `(?a)`, `(?u)` and `(?d)` change
//! that; `\u{...}` lists code points; and escaped bytes must add up to characters.

mod escapes;

use super::option;
use crate::prelude::Encoding;

/// A failure is the message of a `RegexpError`.
type Parse<T> = Result<T, &'static str>;

/// A translated pattern, and what it showed about its source.
#[derive(Default)]
pub struct Translation {
    pub pattern: Vec<u8>,
    /// It has characters beyond ASCII, written out or as escaped bytes.
    pub has_high_bytes: bool,
    /// It has a `\u` escape beyond ASCII.
    pub has_unicode: bool,
    pub has_property: bool,
    /// It has a repetition without bound, a back-reference or a call, so one start may take more than a fixed time.
    pub is_unbounded: bool,
}

/// How to write anchors and look-arounds.
#[derive(Clone, Copy, PartialEq)]
pub enum Assertions {
    Bare,
    /// In an atomic group, which hides them from the engine's optimiser but lets them be repeated.
    Wrapped,
}

/// The options that a group can change and that affect the translation.
#[derive(Clone, Copy)]
struct Scope {
    options: u8,
    /// The `a`, `d` or `u` that says which classes go beyond ASCII.
    classes: u8,
}

struct Translator<'a> {
    rest: &'a [u8],
    charset: Encoding,
    scope: Scope,
    assertions: Assertions,
    /// For each open group, the scope outside it and the text that closes it.
    open_groups: Vec<(Scope, &'static str)>,
    /// How many character classes are open.
    class_depth: usize,
    result: Translation,
}

pub fn translate(source: &[u8], options: u8, charset: Encoding, assertions: Assertions) -> Parse<Translation> {
    let mut translator = Translator {
        rest: source,
        charset,
        scope: Scope { options, classes: b'd' },
        assertions,
        open_groups: Vec::new(),
        class_depth: 0,
        result: Translation::default(),
    };
    while let Some(&byte) = translator.rest.split_off_first() {
        translator.item(byte)?;
    }
    Ok(translator.result)
}

impl<'a> Translator<'a> {
    fn emit(&mut self, bytes: impl AsRef<[u8]>) {
        self.result.pattern.extend_from_slice(bytes.as_ref());
    }

    fn eat(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, limit: usize, accept: impl Fn(u8) -> bool) -> &'a [u8] {
        let len = self.rest.iter().take(limit).take_while(|&&byte| accept(byte)).count();
        self.rest.split_off(..len).unwrap_or_default()
    }

    /// Reads up to `limit` digits, and returns their value and number.
    fn number(&mut self, radix: u32, limit: usize) -> (u32, usize) {
        let digits = self.take_while(limit, |byte| char::from(byte).is_digit(radix));
        let values = digits.iter().filter_map(|&digit| char::from(digit).to_digit(radix));
        (values.fold(0, |value, digit| value * radix + digit), digits.len())
    }

    fn item(&mut self, byte: u8) -> Parse<()> {
        self.result.is_unbounded |= self.class_depth == 0
            && match byte {
                b'*' | b'+' | b'~' => true,
                b'{' => self.rest.iter().skip_while(|byte| byte.is_ascii_digit()).take(2).eq(b",}"),
                b'\\' => matches!(self.rest, [b'1'..=b'9' | b'k' | b'g' | b'X', ..]),
                _ => false,
            };
        match (byte, self.class_depth) {
            (b'\\', _) => return self.escape(),
            (b'(', 0) => return self.open_group(),
            (b')', 0) => {
                let (scope, closing) = self.open_groups.pop().unwrap_or((self.scope, ")"));
                self.scope = scope;
                self.emit(closing);
            }
            (b'^' | b'$', 0) => self.anchor(&[byte]),
            (b'[', _) => self.open_class(),
            (b'#', 0) if self.scope.options & option::EXTENDED != 0 => {
                self.take_while(usize::MAX, |byte| byte != b'\n');
            }
            _ => {
                self.class_depth = self.class_depth.saturating_sub(usize::from(byte == b']'));
                self.character(byte);
            }
        }
        Ok(())
    }

    /// Copies the character that starts with `lead`. Its other bytes may look like ASCII.
    fn character(&mut self, lead: u8) {
        self.emit([lead]);
        if !lead.is_ascii() {
            self.result.has_high_bytes = true;
            let width = self.charset.char_width(&[&[lead], &self.rest[..self.rest.len().min(5)]].concat());
            let tail = self.rest.split_off(..width - 1).unwrap_or_default();
            self.emit(tail);
        }
    }

    fn anchor(&mut self, anchor: &[u8]) {
        match self.assertions {
            Assertions::Bare => self.emit(anchor),
            Assertions::Wrapped => self.emit([b"(?>", anchor, b")"].concat()),
        }
    }

    /// Rewrites the POSIX classes that the engine takes otherwise. Its `punct` has every symbol, and its `word`
    /// lacks the joiners.
    fn posix_class(&mut self) -> bool {
        let classes = [("punct", r"\p{P}$+<=>\^`|~"), ("word", r"[:word:]\x{200C}\x{200D}")];
        let mut forms = classes.into_iter().flat_map(|(name, members)| ["", "^"].map(|not| (name, members, not)));
        let found = forms.find(|(name, _, not)| self.eat(format!(":{not}{name}:]").as_bytes()));
        found.map(|(_, members, not)| self.emit(format!("[{not}{members}]"))).is_some()
    }

    fn open_class(&mut self) {
        let may_be_posix = self.class_depth > 0 && self.rest.starts_with(b":");
        if may_be_posix && self.charset == Encoding::UTF_8 && self.scope.classes != b'a' && self.posix_class() {
            return;
        }
        self.class_depth += 1;
        self.emit("[");
        if self.eat(b"^") {
            self.emit("^");
        }
        // A bracket in first place is a member, provided that another closes the class.
        if self.rest.starts_with(b"]") && self.rest[1..].contains(&b']') {
            self.eat(b"]");
            self.emit(r"\]");
        }
    }

    fn open_group(&mut self) -> Parse<()> {
        if self.eat(b"?#") {
            return self.skip_comment();
        }
        if let Some(len) = self.rest.strip_prefix(b"?~").and_then(|body| self.fixed_sequence(body)) {
            return self.absent_sequence(len);
        }
        let looks_around = matches!(self.rest, [b'?', b'=' | b'!', ..] | [b'?', b'<', b'=' | b'!', ..]);
        let (opening, closing) =
            if looks_around && self.assertions == Assertions::Wrapped { ("(?>(", "))") } else { ("(", ")") };
        self.open_groups.push((self.scope, closing));
        if matches!(self.rest, [b'?', b'-' | b'a'..=b'z' | b'A'..=b'Z', ..]) && self.eat(b"?") {
            return self.group_options();
        }
        self.emit(opening);
        Ok(())
    }

    /// The bytes and characters of a group's `body`, if it is a plain sequence of single characters.
    fn fixed_sequence(&self, body: &[u8]) -> Option<(usize, usize)> {
        let (mut rest, mut count) = (body, 0);
        loop {
            rest = match *rest {
                [b')', ..] => return (count > 0).then_some((body.len() - rest.len(), count)),
                [b'\\', letter, ..] if letter.is_ascii_punctuation() || b"dDhHsSwWnrtfv".contains(&letter) => {
                    &rest[2..]
                }
                [b'[', ..] => {
                    let end = memchr::memchr(b']', rest)?;
                    (!rest[1..end].iter().any(|byte| b"[\\".contains(byte))).then(|| &rest[end + 1..])?
                }
                [b' ' | b'\t'..=b'\r' | b'#', ..] if self.scope.options & option::EXTENDED != 0 => return None,
                [byte, ..] if !br"\(|?*+{^$".contains(&byte) => &rest[self.charset.char_width(rest)..],
                _ => return None,
            };
            count += 1;
        }
    }

    /// The engine's `(?~abc)` stops before an `abc`, where Ruby's goes on to its last character but one.
    fn absent_sequence(&mut self, (bytes, characters): (usize, usize)) -> Parse<()> {
        self.result.is_unbounded = true;
        let (after, start) = (&self.rest[bytes + 3..], self.result.pattern.len());
        self.rest = &self.rest[2..bytes + 2];
        while let Some(&byte) = self.rest.split_off_first() {
            self.item(byte)?;
        }
        self.rest = after;
        let absent = self.result.pattern.split_off(start);
        self.emit([b"(?:(?:(?!", &absent[..], b")(?m:.))*"].concat());
        if characters > 1 {
            self.emit([b"(?:(?=", &absent[..], format!(")(?m:.){{1,{}}})?", characters - 1).as_bytes()].concat());
        }
        self.emit(")");
        Ok(())
    }

    fn skip_comment(&mut self) -> Parse<()> {
        loop {
            match self.rest.split_off_first().ok_or("end pattern in group")? {
                b')' => break,
                b'\\' => _ = self.rest.split_off_first(),
                _ => {}
            }
        }
        self.emit("(?#)");
        Ok(())
    }

    /// Translates the letters of `(?imx-imx)` or `(?imx-imx:`.
    fn group_options(&mut self) -> Parse<()> {
        let (mut on, mut off, mut is_negated, mut classes) = (Vec::new(), Vec::new(), false, None);
        let end = loop {
            match *self.rest.split_off_first().ok_or("end pattern in group")? {
                end @ (b')' | b':') => break end,
                b'-' => is_negated = true,
                letter @ (b'a' | b'd' | b'u') if !is_negated => classes = Some(letter),
                letter => {
                    let bit = option::for_letter(letter).ok_or("undefined group option")?;
                    self.scope.options = if is_negated { self.scope.options & !bit } else { self.scope.options | bit };
                    if is_negated { &mut off } else { &mut on }.push(letter);
                }
            }
        };
        if let Some(letter) = classes {
            self.scope.classes = letter;
            if letter == b'a' { &mut on } else { &mut off }.push(b'P');
        }
        if end == b')' {
            // The options last until the end of the enclosing group.
            self.open_groups.pop();
        }
        let dash = if is_negated || !off.is_empty() { "-" } else { "" };
        self.emit([b"(?", &on[..], dash.as_bytes(), &off, &[end]].concat());
        Ok(())
    }
}
