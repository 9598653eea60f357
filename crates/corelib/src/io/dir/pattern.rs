//! The shell's patterns for file names. Matching takes time in proportion to the pattern times the name at worst.

use bstr::ByteSlice;

use crate::os::Bytes;
use crate::prelude::*;

/// How many pairs of braces a pattern may have.
const MAX_BRACES: usize = 256;
/// Roughly what it takes to try one character of a pattern, and to keep one of its parts.
pub const STEP_NANOSECONDS: usize = 8;
const PART_BYTES: usize = 96;

type Visit<'a> = dyn FnMut(&mut Cx<'_>, &[u8]) -> Result<bool> + 'a;

/// A sum of `File::FNM_` constants.
#[derive(Clone, Copy)]
pub struct Flags(pub i32);

impl Flags {
    pub const NO_ESCAPE: i32 = 1;
    pub const PATHNAME: i32 = 2;
    pub const DOT_MATCH: i32 = 4;
    pub const CASE_FOLD: i32 = 8;
    pub const BRACES: i32 = 16;

    pub fn has(self, flag: i32) -> bool {
        self.0 & flag != 0
    }

    /// The character that `pattern` starts with once any backslash is taken off, and what follows it.
    fn literal(self, pattern: &[u8]) -> Option<(u32, &[u8])> {
        match pattern {
            [b'\\', rest @ ..] if !self.has(Flags::NO_ESCAPE) && !rest.is_empty() => first_character(rest),
            _ => first_character(pattern),
        }
    }

    /// The character, and its other case if that counts as the same, which it only can in ASCII.
    fn spellings(self, character: u32) -> [u32; 2] {
        match u8::try_from(character) {
            Ok(byte) if self.has(Flags::CASE_FOLD) && byte.is_ascii_alphabetic() => [character, character ^ 0x20],
            _ => [character; 2],
        }
    }

    /// `text` without the backslashes that escape.
    pub fn unescape(self, text: &[u8]) -> Bytes {
        let (mut plain, mut bytes) = (Vec::new(), text.iter());
        while let Some(byte) = bytes.next() {
            plain.extend(if *byte == b'\\' && !self.has(Flags::NO_ESCAPE) { bytes.next() } else { Some(byte) });
        }
        plain
    }

    /// The place and value of each byte that is not escaped.
    fn active(self, pattern: &[u8]) -> impl Iterator<Item = (usize, u8)> {
        let mut is_escaped = false;
        pattern.iter().copied().enumerate().filter(move |&(_, byte)| {
            let escapes = !is_escaped && byte == b'\\' && !self.has(Flags::NO_ESCAPE);
            !std::mem::replace(&mut is_escaped, escapes) && !escapes
        })
    }

    pub fn has_wildcard(self, pattern: &[u8]) -> bool {
        self.active(pattern).any(|(_, byte)| matches!(byte, b'*' | b'?' | b'['))
    }
}

/// A byte that is not UTF-8 stands for itself, past the last character.
fn first_character(bytes: &[u8]) -> Option<(u32, &[u8])> {
    match bstr::decode_utf8(bytes) {
        (Some(character), length) => Some((character.into(), &bytes[length..])),
        _ => bytes.split_first().map(|(&byte, rest)| (u32::from(char::MAX) + u32::from(byte), rest)),
    }
}

/// What follows the set in brackets that `pattern` is inside, if `character` is in that set.
fn after_set(mut pattern: &[u8], character: u32, flags: Flags) -> Option<&[u8]> {
    let is_negated = matches!(pattern, [b'!' | b'^', ..]);
    pattern = &pattern[usize::from(is_negated)..];
    let mut is_member = false;
    while *pattern.first()? != b']' {
        let (first, rest) = flags.literal(pattern)?;
        let (last, rest) = match rest {
            [b'-', end @ ..] if !end.starts_with(b"]") => flags.literal(end)?,
            _ => (first, rest),
        };
        is_member |= flags.spellings(character).iter().any(|&c| c == first || c == last || (first..=last).contains(&c));
        pattern = rest;
    }
    (is_member != is_negated).then(|| &pattern[1..])
}

/// What is left of both, if the first item of `pattern` matches the first character of `name`.
fn step<'a>(pattern: &'a [u8], name: &'a [u8], flags: Flags) -> Option<(&'a [u8], &'a [u8])> {
    let (character, name) = first_character(name)?;
    let pattern = match pattern {
        [b'?', rest @ ..] => rest,
        [b'[', rest @ ..] => after_set(rest, character, flags)?,
        _ => flags.literal(pattern).filter(|(wanted, _)| flags.spellings(character).contains(wanted))?.1,
    };
    Some((pattern, name))
}

/// Whether `name` matches, with no regard for slashes.
pub fn matches_name<'a>(mut pattern: &'a [u8], mut name: &'a [u8], flags: Flags) -> bool {
    let starts_with_dot = flags.literal(pattern).is_some_and(|(first, _)| first == u32::from(b'.'));
    if name.starts_with(b".") && !starts_with_dot && !flags.has(Flags::DOT_MATCH) {
        return false;
    }
    // Where to go on from if the last star is to take one more character.
    let mut retry = None;
    while !(pattern.is_empty() && name.is_empty()) {
        if let [b'*', rest @ ..] = pattern {
            (pattern, retry) = (rest, Some((rest, name)));
            continue;
        }
        let stepped = step(pattern, name, flags).or_else(|| {
            retry = retry.and_then(|(pattern, name)| Some((pattern, first_character(name)?.1)));
            retry
        });
        let Some(rests) = stepped else { return false };
        (pattern, name) = rests;
    }
    true
}

/// Whether `path` matches. With `PATHNAME`, only a slash matches a slash, and `**/` any number of folders.
pub fn matches_path(pattern: &[u8], path: &[u8], flags: Flags) -> bool {
    if !flags.has(Flags::PATHNAME) {
        return matches_name(pattern, path, flags);
    }
    let (wanted, names): (Vec<_>, Vec<_>) = (pattern.split_str("/").collect(), path.split_str("/").collect());
    let (mut part, mut name, mut retry) = (0, 0, None);
    while part < wanted.len() || name < names.len() {
        match (wanted.get(part), names.get(name), retry) {
            (Some(&b"**"), ..) if part + 1 < wanted.len() => (part, retry) = (part + 1, Some((part + 1, name))),
            (Some(wanted), Some(found), _) if matches_name(wanted, found, flags) => (part, name) = (part + 1, name + 1),
            (.., Some((after, skipped))) if skipped + 1 < names.len() && matches_name(b"*", names[skipped], flags) => {
                (part, name, retry) = (after, skipped + 1, Some((after, skipped + 1)));
            }
            _ => return false,
        }
    }
    true
}

/// The places of the first `{`, of each comma that belongs to it, and of its `}`. Empty if there is no `{`.
fn first_braces(cx: &Cx<'_>, pattern: &[u8], flags: Flags) -> Result<Option<Buffer<usize>>> {
    let (mut places, mut depth) = (Buffer::new(), 0);
    for (place, byte) in flags.active(pattern) {
        match (byte, depth) {
            (b'}', 1) => return places.push(cx, place).map(|()| Some(places)),
            (b'{', 0) | (b',', 1) => places.push(cx, place)?,
            _ => {}
        }
        depth += i32::from(byte == b'{') - i32::from(byte == b'}' && depth > 0);
    }
    Ok(places.is_empty().then_some(places))
}

/// The memory for `texts` once they are cut at each slash.
pub fn claim_parts(cx: &Cx<'_>, texts: &[&[u8]]) -> Result<Claim> {
    let size = |text: &&[u8]| text.len() + memchr::memchr_iter(b'/', text).count() * PART_BYTES;
    Claim::new(cx, texts.iter().map(size).sum())
}

/// Gives `visit` each pattern that the braces stand for, in order, until it returns `true`.
pub fn any_expansion(cx: &mut Cx<'_>, pattern: &[u8], flags: Flags, visit: &mut Visit<'_>) -> Result<bool> {
    expand(cx, pattern, flags, 0, visit)
}

fn expand(cx: &mut Cx<'_>, pattern: &[u8], flags: Flags, depth: usize, visit: &mut Visit<'_>) -> Result<bool> {
    if depth > MAX_BRACES {
        return Err(cx.argument_error("too many braces in a pattern"));
    }
    cx.check_stack()?;
    cx.work(pattern.len() * STEP_NANOSECONDS)?;
    cx.poll()?;
    let Some(places) = first_braces(cx, pattern, flags)? else { return Ok(false) };
    let (Some(&open), Some(&close)) = (places.first(), places.last()) else { return visit(cx, pattern) };
    for ends in places.windows(2) {
        let mut chosen = ByteBuffer::from_slice(cx, &pattern[..open])?;
        chosen.extend_from_slice(cx, &pattern[ends[0] + 1..ends[1]])?;
        chosen.extend_from_slice(cx, &pattern[close + 1..])?;
        if expand(cx, &chosen, flags, depth + 1, visit)? {
            return Ok(true);
        }
    }
    Ok(false)
}
