//! Matching at one place without the engine, for the patterns that lexers are made of.
//!
//! Most of those, such as `\s+`, `[a-z_]\w*` and `"[^"]*"`, are runs of bytes that never need to backtrack. And most
//! attempts of any pattern fail at the first byte. Both can be told in a fraction of the time that the engine takes to
//! start. Whatever this module does not understand is left to the engine.

use super::option;

/// A set of bytes. Those beyond ASCII are all in it or all out of it.
#[derive(Clone, Copy, Default)]
struct Bytes {
    ascii: u128,
    has_others: bool,
}

impl Bytes {
    fn between(first: u8, last: u8) -> Self {
        Self { ascii: (first..=last).fold(0, |bits, byte| bits | 1 << byte), has_others: false }
    }

    #[inline]
    fn contains(self, byte: u8) -> bool {
        self.ascii.checked_shr(byte.into()).map_or(self.has_others, |bits| bits & 1 == 1)
    }

    fn union(self, other: Self) -> Self {
        Self { ascii: self.ascii | other.ascii, has_others: self.has_others || other.has_others }
    }

    fn complement(self) -> Self {
        Self { ascii: !self.ascii, has_others: !self.has_others }
    }

    fn overlaps(self, other: Self) -> bool {
        self.ascii & other.ascii != 0 || (self.has_others && other.has_others)
    }
}

/// One character, or a run of them.
#[derive(Clone, Copy)]
struct Step {
    bytes: Bytes,
    is_optional: bool,
    repeats: bool,
}

/// The bytes that can start `steps`, and whether one of them must.
fn openings(steps: &[Step]) -> (Bytes, bool) {
    let required = steps.iter().position(|step| !step.is_optional);
    let reached = &steps[..required.map_or(steps.len(), |index| index + 1)];
    (reached.iter().fold(Bytes::default(), |all, step| all.union(step.bytes)), required.is_some())
}

/// One alternative of a pattern.
enum Branch {
    /// All of it, where taking as much as each step can is never wrong.
    Whole(Vec<Step>),
    /// Only the bytes that it must start with.
    Opening(Bytes),
}

/// What a match at one place comes to.
pub enum Verdict {
    /// A match with no groups, of this many bytes.
    Match(usize),
    Mismatch,
    AskEngine,
}

pub struct Simple(Vec<Branch>);

impl Simple {
    /// Reads a translated pattern, which the engine has accepted, for text that can be searched as bytes.
    pub fn new(pattern: &[u8], options: u8) -> Option<Self> {
        const LONGEST_PATTERN: usize = 256;
        if options & (option::IGNORECASE | option::EXTENDED) != 0 || pattern.len() > LONGEST_PATTERN {
            return None;
        }
        let (alternatives, has_groups) = alternatives(pattern)?;
        let branch = |text: &[u8]| {
            let mut rest = text.strip_prefix(br"\G").filter(|rest| !starts_quantifier(rest)).unwrap_or(text);
            let steps: Vec<_> = std::iter::from_fn(|| step(&mut rest, options)).collect();
            if rest.is_empty() && !has_groups && never_backtracks(&steps) {
                return Some(Branch::Whole(steps));
            }
            let (bytes, is_required) = openings(&steps);
            is_required.then_some(Branch::Opening(bytes))
        };
        alternatives.into_iter().map(branch).collect::<Option<_>>().map(Self)
    }

    /// Tries the start of `text`.
    #[inline]
    pub fn try_match(&self, text: &[u8]) -> Verdict {
        for branch in &self.0 {
            match branch {
                Branch::Opening(bytes) if text.first().is_some_and(|&byte| bytes.contains(byte)) => {
                    return Verdict::AskEngine;
                }
                Branch::Opening(_) => {}
                Branch::Whole(steps) => {
                    if let Some(len) = take(steps, text) {
                        return Verdict::Match(len);
                    }
                }
            }
        }
        Verdict::Mismatch
    }
}

#[inline]
fn take(steps: &[Step], text: &[u8]) -> Option<usize> {
    steps.iter().try_fold(0, |at, step| {
        let most = if step.repeats { usize::MAX } else { 1 };
        let len = text[at..].iter().take(most).take_while(|&&byte| step.bytes.contains(byte)).count();
        (len > 0 || step.is_optional).then_some(at + len)
    })
}

/// A step that may take a character of several bytes must take all that it can, and none may take what a later needs.
fn never_backtracks(steps: &[Step]) -> bool {
    steps.iter().enumerate().all(|(index, step)| {
        let has_choice = step.repeats || step.is_optional;
        (step.repeats || !step.bytes.has_others)
            && !(has_choice && step.bytes.overlaps(openings(&steps[index + 1..]).0))
    })
}

/// The outermost alternatives of a pattern, and whether it has parentheses. It gives up at what changes how the rest is
/// read: options, comments, and brackets that are not a plain class.
fn alternatives(pattern: &[u8]) -> Option<(Vec<&[u8]>, bool)> {
    let (mut found, mut start, mut depth, mut has_groups, mut rest) = (Vec::new(), 0, 0, false, pattern);
    loop {
        let at = pattern.len() - rest.len();
        match *rest {
            [] => break,
            [b'(', b'?', kind, ..] if !b":=!<>".contains(&kind) => return None,
            [b'[', ..] => {
                class(&mut rest)?;
                continue;
            }
            [b'\\', ..] => rest = &rest[1..],
            [b'(', ..] => (depth, has_groups) = (depth + 1, true),
            [b')', ..] => depth -= 1,
            [b'|', ..] if depth == 0 => found.push(&pattern[std::mem::replace(&mut start, at + 1)..at]),
            _ => {}
        }
        rest = rest.get(1..)?;
    }
    found.push(&pattern[start..]);
    Some((found, has_groups))
}

fn starts_quantifier(text: &[u8]) -> bool {
    matches!(text, [b'?' | b'*' | b'+' | b'{', ..])
}

/// Takes a step from the start of `text`, or leaves it as it is.
fn step(text: &mut &[u8], options: u8) -> Option<Step> {
    let mut rest = *text;
    let bytes = match *rest.first()? {
        b'[' => class(&mut rest)?,
        b'.' => {
            rest = &rest[1..];
            if options & option::MULTILINE == 0 { Bytes::between(b'\n', b'\n') } else { Bytes::default() }.complement()
        }
        byte if b"()|?*+{^$".contains(&byte) => return None,
        _ => character(&mut rest).map(|byte| Bytes::between(byte, byte))?,
    };
    let quantifier = rest.first().copied().filter(|byte| b"?*+".contains(byte));
    rest = &rest[usize::from(quantifier.is_some())..];
    if starts_quantifier(rest) {
        return None;
    }
    *text = rest;
    Some(Step {
        bytes,
        is_optional: matches!(quantifier, Some(b'?' | b'*')),
        repeats: matches!(quantifier, Some(b'*' | b'+')),
    })
}

/// Takes one ASCII character, which may be escaped.
fn character(text: &mut &[u8]) -> Option<u8> {
    let hex = |digit: u8| char::from(digit).to_digit(16).map(|value| value as u8);
    let (byte, len) = match **text {
        [b'\\', b'x', high, low, ..] => (hex(high)? << 4 | hex(low)?, 4),
        [b'\\', mark, ..] if mark.is_ascii_punctuation() || mark == b' ' => (mark, 2),
        [b'\\', letter, ..] => (b'\t' + b"tnvfr".iter().position(|&other| other == letter)? as u8, 2),
        [byte, ..] => (byte, 1),
        [] => return None,
    };
    *text = &text[len..];
    byte.is_ascii().then_some(byte)
}

/// Takes a class in brackets.
fn class(text: &mut &[u8]) -> Option<Bytes> {
    let is_negated = text.starts_with(b"[^");
    *text = &text[1 + usize::from(is_negated)..];
    let mut all = Bytes::default();
    loop {
        let member = match **text {
            [b']', ..] => break,
            [b'[', b':', ..] | [b'&', b'&', ..] => return None,
            [b'[', ..] => class(text).filter(|_| !matches!(text, [b'-', next, ..] if *next != b']'))?,
            _ => range(text)?,
        };
        all = all.union(member);
    }
    *text = &text[1..];
    Some(if is_negated { all.complement() } else { all })
}

/// Takes one character of a class, or a range of them.
fn range(text: &mut &[u8]) -> Option<Bytes> {
    let first = character(text)?;
    let last = match **text {
        [b'-', b'[' | b'&' | b'-', ..] => return None,
        [b'-', next, ..] if next != b']' => {
            *text = &text[1..];
            character(text).filter(|_| !matches!(text, [b'-', next, ..] if *next != b']'))?
        }
        _ => first,
    };
    Some(Bytes::between(first, last))
}
