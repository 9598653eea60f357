//! Takes numbers, words and zones from the start of a text.

use inlay_corelib::library::exports::numeric::lenient_integer;
use inlay_corelib::library::prelude::*;

/// What is left of a text.
#[derive(Clone, Copy)]
pub struct Reader<'t>(pub &'t [u8]);

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

impl<'t> Reader<'t> {
    /// Takes up to `most` bytes, for as long as they pass `test`.
    pub fn run(&mut self, most: usize, test: impl Fn(u8) -> bool) -> &'t [u8] {
        let (run, rest) = self.0.split_at(self.0.iter().take(most).take_while(|&&byte| test(byte)).count());
        self.0 = rest;
        run
    }

    pub fn digits(&mut self, most: usize) -> &'t [u8] {
        self.run(most, |byte| byte.is_ascii_digit())
    }

    /// Takes white space, and tells whether there was any.
    pub fn spaces(&mut self) -> bool {
        !self.run(usize::MAX, is_space).is_empty()
    }

    /// Takes one byte, if it is among `choices`.
    pub fn one_of(&mut self, choices: &[u8]) -> Option<u8> {
        self.run(1, |byte| choices.contains(&byte)).first().copied()
    }

    /// A number of one to `most` digits, which is at most 18.
    pub fn small_number(&mut self, most: usize) -> Option<i64> {
        let digits = self.digits(most);
        (!digits.is_empty()).then(|| digits.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0')))
    }

    /// A number of just `count` digits.
    pub fn fixed_number(&mut self, count: usize) -> Option<i64> {
        let before = self.0.len();
        self.small_number(count).filter(|_| before - self.0.len() == count)
    }

    /// Takes one of `signs`, if that is there, and one to `most` digits.
    pub fn numeral(&mut self, signs: &[u8], most: usize) -> Option<&'t [u8]> {
        let start = *self;
        self.one_of(signs);
        (!self.digits(most).is_empty()).then(|| self.since(start))
    }

    /// Takes `word`, in either case.
    pub fn word(&mut self, word: &str) -> bool {
        let found =
            self.0.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word.as_bytes()));
        found.inspect(|(_, rest)| self.0 = rest).is_some()
    }

    /// Takes the first of `words` that is there, and gives its index.
    pub fn first_word_of(&mut self, words: &[&str]) -> Option<usize> {
        words.iter().position(|word| self.word(word))
    }

    /// Takes an offset or the name of a zone.
    pub fn zone(&mut self) -> Option<&'t [u8]> {
        let start = *self;
        let forms = [Self::numeric_zone, Self::long_zone, Self::short_zone];
        *self = forms.into_iter().find_map(|form| form(start))?;
        Some(self.since(start))
    }

    /// As in `+09:00` or `GMT-3.5`.
    fn numeric_zone(mut self) -> Option<Self> {
        self.first_word_of(&["gmt", "utc", "ut"]);
        self.one_of(b"+-")?;
        self.numeral(b"", usize::MAX)?;
        for separators in [&b",.:"[..], b":"] {
            match self.0 {
                [separator, b'0'..=b'9', ..] if separators.contains(separator) => {
                    self.numeral(separators, usize::MAX)?
                }
                _ => break,
            };
        }
        Some(self)
    }

    /// As in `W. Europe Standard Time`.
    fn long_zone(self) -> Option<Self> {
        let longest = { self }.run(40, |byte| byte.is_ascii_alphabetic() || byte == b'.' || is_space(byte)).len();
        (1..=longest).rev().map(|len| Reader(&self.0[len..])).find_map(|mut rest| {
            rest.first_word_of(&["standard", "daylight"])?;
            (rest.spaces() && rest.word("time") && rest.is_after_word()).then_some(rest)
        })
    }

    /// As in `JST` or `MET DST`.
    fn short_zone(mut self) -> Option<Self> {
        if self.run(usize::MAX, |byte| byte.is_ascii_alphabetic()).is_empty() {
            return None;
        }
        let mut summer = self;
        if summer.spaces() && summer.word("dst") && summer.is_after_word() {
            return Some(summer);
        }
        self.is_after_word().then_some(self)
    }

    fn is_after_word(self) -> bool {
        self.0.first().is_none_or(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')
    }

    fn since(self, start: Self) -> &'t [u8] {
        &start.0[..start.0.len() - self.0.len()]
    }
}

pub fn integer<'s>(cx: &Cx<'s>, numeral: &[u8]) -> Result<Value<'s>> {
    lenient_integer(cx, numeral, 10)
}

pub fn rational<'s>(cx: &mut Cx<'s>, numerator: Value<'_>, denominator: Value<'_>) -> Result<Value<'s>> {
    cx.call(numerator, sym!(cx, "__rational"), &[numerator, denominator])
}

/// The Rational for `digits` after a decimal point.
pub fn fraction<'s>(cx: &mut Cx<'s>, digits: &[u8]) -> Result<Value<'s>> {
    let mut unit = ByteBuffer::from_slice(cx, b"1")?;
    unit.extend_with(cx, b'0', digits.iter().filter(|byte| byte.is_ascii_digit()).count())?;
    let (numerator, denominator) = (integer(cx, digits)?, integer(cx, &unit)?);
    rational(cx, numerator, denominator)
}
