//! The classes that have names: `\w`, `[[:alpha:]]` and `\p{Greek}`.

use std::sync::{Arc, OnceLock};

use super::Class;
use super::Set;
use crate::budget::Budget;
use crate::charset::Charset;
use crate::{Result, unicode};

const POSIX_NAMES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "word",
    "xdigit",
];
/// What the Japanese encodings have besides.
const SCRIPT_NAMES: [&str; 6] = ["cyrillic", "greek", "han", "hiragana", "katakana", "latin"];
const NANOSECONDS_PER_CONVERSION: usize = 50;

/// Which classes go beyond ASCII.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    /// `(?a)`: only properties.
    Ascii,
    /// `(?d)`: also POSIX classes and `\b`.
    Default,
    /// `(?u)`: also `\d`, `\s` and `\w`.
    Unicode,
}

fn ascii_set(ranges: &[[u8; 2]]) -> Set {
    let mut set = Set::default();
    ranges.iter().for_each(|range| set.add(range.map(u32::from)));
    set
}

fn negate_if(is_negated: bool, set: Set) -> Set {
    if is_negated { set.complement() } else { set }
}

/// `\d`, `\h`, `\s` or `\w`, or a complement in upper case.
pub fn shorthand(letter: u8, reach: Reach, charset: Charset, budget: &mut Budget<'_>) -> Result<Set> {
    let (name, ascii): (_, &[[u8; 2]]) = match letter.to_ascii_lowercase() {
        b'd' => ("digit", &[*b"09"]),
        b'h' => ("xdigit", &[*b"09", *b"AF", *b"af"]),
        b's' => ("space", &[*b"\t\r", *b"  "]),
        _ => ("word", &[*b"09", *b"AZ", *b"__", *b"az"]),
    };
    let wide = if reach == Reach::Unicode { members(name, charset, budget)? } else { None };
    let set = negate_if(letter.is_ascii_uppercase(), wide.unwrap_or_else(|| ascii_set(ascii)));
    Ok(if name == "word" { set.without_crossers() } else { set })
}

/// The place for the one class that all patterns share for a shorthand, where its members are the usual ones.
pub fn shared_shorthand(letter: u8, reach: Reach, charset: Charset) -> Option<&'static OnceLock<Arc<Class>>> {
    const LETTERS: &[u8; 8] = b"dDhHsSwW";
    static SHARED: [[OnceLock<Arc<Class>>; LETTERS.len()]; 2] = [const { [const { OnceLock::new() }; _] }; 2];
    let for_charset = match charset {
        _ if reach == Reach::Unicode => return None,
        Charset::Bytes => &SHARED[0],
        Charset::Utf8 => &SHARED[1],
        Charset::Other(_) => return None,
    };
    for_charset.get(LETTERS.iter().position(|&known| known == letter)?)
}

/// `\w` or `\W` outside brackets under `(?u)`, which as in Ruby takes `²` and `½` for parts of words.
pub fn bare_unicode_word(is_negated: bool) -> Set {
    let mut set = Set::of(&[[0xB2, 0xB3], [0xB9, 0xB9], [0xBC, 0xBE]]);
    set.add_all(unicode_members("word").unwrap_or_default());
    negate_if(is_negated, set)
}

/// `[:name:]` or `[:^name:]`
pub fn posix(name: &[u8], reach: Reach, charset: Charset, budget: &mut Budget<'_>) -> Result<Option<Set>> {
    let (is_negated, name) = name.strip_prefix(b"^").map_or((false, name), |name| (true, name));
    let Some(&name) = POSIX_NAMES.iter().find(|known| known.as_bytes() == name) else { return Ok(None) };
    let full_name = if name == "punct" && charset.is_utf8() { "xposixpunct" } else { name };
    let Some(set) = members(full_name, charset, budget)? else { return Ok(None) };
    let set = negate_if(is_negated, if reach == Reach::Ascii { set.only_ascii() } else { set });
    Ok(Some(if reach == Reach::Ascii || matches!(name, "word" | "ascii") { set.without_crossers() } else { set }))
}

/// `\p{name}`, or its complement.
pub fn property(name: &[u8], is_negated: bool, charset: Charset, budget: &mut Budget<'_>) -> Result<Option<Set>> {
    let is_kept = |byte: &&u8| !(charset.is_utf8() && b" -_".contains(byte));
    let name: String = name.iter().filter(is_kept).map(|byte| char::from(byte.to_ascii_lowercase())).collect();
    let set = members(&name, charset, budget)?.map(|set| negate_if(is_negated, set));
    Ok(if name == "ascii" { set.map(Set::without_crossers) } else { set })
}

fn members(name: &str, charset: Charset, budget: &mut Budget<'_>) -> Result<Option<Set>> {
    if charset.is_utf8() {
        return Ok(unicode_members(name));
    }
    let is_script = !charset.is_single_byte() && SCRIPT_NAMES.contains(&name);
    if !is_script && !POSIX_NAMES.contains(&name) {
        return Ok(None);
    }
    let Some(mut all) = unicode_members(if name == "punct" { "xposixpunct" } else { name }) else { return Ok(None) };
    all.normalize();
    let mut set = all.clone().only_ascii();
    let last_code = match charset {
        Charset::Bytes => 0,
        _ if is_script => 0xFFFF,
        _ if charset.is_single_byte() => 0xFF,
        _ => {
            // A character of several bytes is a printable part of a word, whatever it stands for.
            if matches!(name, "graph" | "print" | "word") {
                set.add([0x80, u32::MAX]);
            }
            0
        }
    };
    budget.work(last_code as usize * NANOSECONDS_PER_CONVERSION)?;
    let is_member = |&code: &u32| charset.letter(code).is_some_and(|letter| all.contains(letter.into()));
    (0x80..=last_code).filter(is_member).for_each(|code| set.add([code, code]));
    Ok(Some(set))
}

fn unicode_members(name: &str) -> Option<Set> {
    if let Some(version) = name.strip_prefix("age=") {
        let mut set = Set::default();
        unicode::age(version)?.into_iter().for_each(|table| set.add_all(Set::of_table(table)));
        return Some(set);
    }
    let (table, more) = match name {
        "ascii" => return Some(ascii_set(&[[0, 0x7F]])),
        "word" => ("word", Set::of(&[unicode::JOINERS])),
        "xposixpunct" => ("punct", ascii_set(&[*b"!/", *b":@", *b"[`", *b"{~"])),
        _ => (name, Set::default()),
    };
    let mut set = Set::of_table(unicode::property(table)?);
    set.add_all(more);
    Some(set)
}
