//! Upper and lower case, by Unicode's rules or ASCII's.

use super::text::{CHARACTER_NANOSECONDS, Piece, in_place, push_char};
use crate::encoding::{self, Codec};
use crate::prelude::*;
use crate::regexp::unicode;

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("upcase", upcase),
        method!("upcase!", upcase_in_place),
        method!("downcase", downcase),
        method!("downcase!", downcase_in_place),
        method!("capitalize", capitalize),
        method!("capitalize!", capitalize_in_place),
        method!("swapcase", swapcase),
        method!("swapcase!", swapcase_in_place),
    ],
);

/// The most ASCII characters that are changed between two checks of the limits.
const LONGEST_RUN: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Up,
    Down,
    Capitalize,
    Swap,
}

#[derive(Clone, Copy, PartialEq)]
enum Rules {
    Unicode,
    Ascii,
    /// Dotted and dotless `i` are different letters.
    Turkic,
    /// Case folding, for comparison.
    Fold,
}

fn rules(cx: &mut Cx<'_>, change: Change, options: &[Value<'_>]) -> Result<Rules> {
    let name = |index: usize| options[index].as_sym().map_or(&[][..], |name| cx.sym_name(name));
    let (first, second) = match options.len() {
        0 => return Ok(Rules::Unicode),
        1 => (name(0), None),
        2 => (name(0), Some(name(1))),
        _ => return Err(cx.argument_error("too many options")),
    };
    let problem = match (first, second) {
        (b"ascii", None) => return Ok(Rules::Ascii),
        (b"lithuanian", None) => return Ok(Rules::Unicode),
        (b"turkic", None | Some(b"lithuanian")) | (b"lithuanian", Some(b"turkic")) => return Ok(Rules::Turkic),
        (b"fold", None) if change == Change::Down => return Ok(Rules::Fold),
        (b"fold", None) => "option :fold only allowed for downcasing",
        (b"turkic" | b"lithuanian", Some(_)) => "invalid second option",
        (_, Some(_)) => "too many options",
        (_, None) => "invalid option",
    };
    Err(cx.argument_error(problem))
}

#[inline]
fn change_ascii(bytes: &mut [u8], change: Change) {
    match change {
        Change::Up => bytes.make_ascii_uppercase(),
        Change::Down => bytes.make_ascii_lowercase(),
        Change::Capitalize => {
            bytes.make_ascii_lowercase();
            bytes.iter_mut().take(1).for_each(u8::make_ascii_uppercase);
        }
        Change::Swap => bytes.iter_mut().filter(|byte| byte.is_ascii_alphabetic()).for_each(|byte| *byte ^= 0x20),
    }
}

fn push_all(out: &mut Piece, letters: impl IntoIterator<Item = char>) {
    letters.into_iter().for_each(|letter| push_char(out, letter));
}

fn push_upper(out: &mut Piece, letter: char, rules: Rules) {
    match letter {
        'i' if rules == Rules::Turkic => push_char(out, 'İ'),
        _ => push_all(out, letter.to_uppercase()),
    }
}

fn push_lower(out: &mut Piece, letter: char, rules: Rules) {
    match (letter, rules) {
        ('I', Rules::Turkic) => push_char(out, 'ı'),
        ('İ', Rules::Turkic) => push_char(out, 'i'),
        (_, Rules::Fold) => out.extend_from_slice(&unicode::fold(letter)),
        _ => push_all(out, letter.to_lowercase()),
    }
}

/// Title case, which differs from upper case for digraphs, ligatures, Georgian, and Greek with an iota below.
fn push_title(out: &mut Piece, letter: char, rules: Rules) {
    match letter {
        'i' => push_upper(out, letter, rules),
        'Ǆ'..='ǆ' => push_char(out, 'ǅ'),
        'Ǉ'..='ǉ' => push_char(out, 'ǈ'),
        'Ǌ'..='ǌ' => push_char(out, 'ǋ'),
        'Ǳ'..='ǳ' => push_char(out, 'ǲ'),
        '\u{10D0}'..='\u{10FF}' | '\u{1C90}'..='\u{1CBF}' => push_all(out, letter.to_lowercase()),
        '\u{1F80}'..='\u{1FAF}' => push_all(out, char::from_u32(u32::from(letter) | 8)),
        'ᾳ' | 'ᾼ' => push_char(out, 'ᾼ'),
        'ῃ' | 'ῌ' => push_char(out, 'ῌ'),
        'ῳ' | 'ῼ' => push_char(out, 'ῼ'),
        'ŉ' => push_all(out, letter.to_uppercase()),
        _ => {
            let mut upper = letter.to_uppercase();
            push_all(out, upper.next());
            push_all(out, upper.flat_map(char::to_lowercase).map(|rest| if rest == 'ι' { '\u{345}' } else { rest }));
        }
    }
}

fn push_swapped(out: &mut Piece, letter: char, rules: Rules) {
    match letter {
        'ǅ' => push_all(out, ['d', 'Ž']),
        'ǈ' => push_all(out, ['l', 'J']),
        'ǋ' => push_all(out, ['n', 'J']),
        'ǲ' => push_all(out, ['d', 'Z']),
        _ if letter.is_lowercase() => push_upper(out, letter, rules),
        _ => push_lower(out, letter, rules),
    }
}

fn changed<'s>(cx: &Cx<'s>, this: Str<'_>, change: Change, rules: Rules) -> Result<Str<'s>> {
    let (encoding, bytes) = (this.encoding(cx), this.bytes(cx));
    let is_bytewise = match encoding {
        Encoding::UTF_8 => rules == Rules::Ascii || (rules != Rules::Turkic && this.is_ascii(cx)),
        Encoding::US_ASCII | Encoding::BINARY => true,
        _ => return changed_in_other_encoding(cx, this, change, rules),
    };
    if is_bytewise {
        return cx.string_with(encoding, bytes.len(), |out| {
            out.copy_from_slice(bytes);
            change_ascii(out, change);
        });
    }
    let text = str::from_utf8(bytes).map_err(|_| cx.argument_error("input string invalid"))?;
    let mut out = ByteBuffer::with_capacity(cx, bytes.len())?;
    let (mut rest, most_plain) = (text, if rules == Rules::Turkic { 0 } else { LONGEST_RUN });
    while let Some(letter) = rest.chars().next() {
        let (start, plain) = (out.len(), rest.bytes().take(most_plain).take_while(u8::is_ascii).count());
        cx.work(2 * CHARACTER_NANOSECONDS + plain)?;
        if plain == 0 {
            push_changed(out.room(cx, 1)?, letter, start == 0, change, rules);
            rest = &rest[letter.len_utf8()..];
            continue;
        }
        out.extend_from_slice(cx, &rest.as_bytes()[..plain])?;
        change_ascii(&mut out[start..], if change == Change::Capitalize && start > 0 { Change::Down } else { change });
        rest = &rest[plain..];
    }
    cx.string_in(encoding, &out)
}

#[inline]
fn push_changed(out: &mut Piece, letter: char, is_first: bool, change: Change, rules: Rules) {
    match change {
        Change::Up => push_upper(out, letter, rules),
        Change::Capitalize if is_first => push_title(out, letter, rules),
        Change::Down | Change::Capitalize => push_lower(out, letter, rules),
        Change::Swap => push_swapped(out, letter, rules),
    }
}

/// Changes each letter whose other case the encoding has too. Of the multibyte ones, only Unicode's go beyond ASCII.
fn changed_in_other_encoding<'s>(cx: &Cx<'s>, this: Str<'_>, change: Change, rules: Rules) -> Result<Str<'s>> {
    let encoding = this.encoding(cx);
    encoding::require_characters(cx, encoding)?;
    if !this.is_valid(cx) {
        return Err(cx.argument_error("input string invalid"));
    }
    let has_case = ["ISO-8859", "Windows-125"].iter().any(|family| encoding.name().starts_with(family));
    let codec = match encoding.is_unicode() {
        true => Codec::Unicode(encoding),
        false => Codec::of(encoding).filter(|_| has_case).unwrap_or(Codec::Ascii),
    };
    let mut whole = ByteBuffer::new();
    for character in encoding.chars(this.bytes(cx)) {
        let out = whole.room(cx, character.len())?;
        let (start, mut letters) = (out.len(), Piece::new());
        let letter = codec.decode(character).filter(|letter| rules != Rules::Ascii || letter.is_ascii());
        let written = letter.and_then(|letter| {
            push_changed(&mut letters, letter, start == 0, change, rules);
            String::from_utf8_lossy(&letters).chars().try_for_each(|letter| codec.encode(letter, out))
        });
        if written.is_none() {
            out.truncate(start);
            out.extend_from_slice(character);
        }
    }
    cx.string_in(encoding, &whole)
}

/// The case folding of `string`.
pub fn folded<'s>(cx: &Cx<'s>, string: Str<'_>) -> Result<Str<'s>> {
    changed(cx, string, Change::Down, Rules::Fold)
}

fn apply<'s>(cx: &mut Cx<'s>, this: Str<'s>, change: Change, options: &[Value<'s>]) -> Result<Str<'s>> {
    let rules = rules(cx, change, options)?;
    changed(cx, this, change, rules)
}

fn apply_in_place<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    change: Change,
    options: &[Value<'s>],
) -> Result<Option<Str<'s>>> {
    let edited = Some(apply(cx, this, change, options)?).filter(|edited| !edited.equals(cx, this));
    in_place(cx, this, edited)
}

/// `upcase(*options) -> String`
fn upcase<'s>(cx: &mut Cx<'s>, this: Str<'s>, options: Rest<'s>) -> Result<Str<'s>> {
    apply(cx, this, Change::Up, &options)
}

/// `upcase!(*options) -> self or nil`
fn upcase_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, options: Rest<'s>) -> Result<Option<Str<'s>>> {
    apply_in_place(cx, this, Change::Up, &options)
}

/// `downcase(*options) -> String`
fn downcase<'s>(cx: &mut Cx<'s>, this: Str<'s>, options: Rest<'s>) -> Result<Str<'s>> {
    apply(cx, this, Change::Down, &options)
}

/// `downcase!(*options) -> self or nil`
fn downcase_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, options: Rest<'s>) -> Result<Option<Str<'s>>> {
    apply_in_place(cx, this, Change::Down, &options)
}

/// `capitalize(*options) -> String`
fn capitalize<'s>(cx: &mut Cx<'s>, this: Str<'s>, options: Rest<'s>) -> Result<Str<'s>> {
    apply(cx, this, Change::Capitalize, &options)
}

/// `capitalize!(*options) -> self or nil`
fn capitalize_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, options: Rest<'s>) -> Result<Option<Str<'s>>> {
    apply_in_place(cx, this, Change::Capitalize, &options)
}

/// `swapcase(*options) -> String`
fn swapcase<'s>(cx: &mut Cx<'s>, this: Str<'s>, options: Rest<'s>) -> Result<Str<'s>> {
    apply(cx, this, Change::Swap, &options)
}

/// `swapcase!(*options) -> self or nil`
fn swapcase_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, options: Rest<'s>) -> Result<Option<Str<'s>>> {
    apply_in_place(cx, this, Change::Swap, &options)
}
