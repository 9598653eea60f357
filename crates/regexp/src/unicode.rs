//! Unicode's tables, in the version that Ruby has. Only this module names ferroni, which has them under the names
//! that Ruby's patterns use.

use std::sync::LazyLock;

use ferroni::encodings::utf8::ONIG_ENCODING_UTF8 as TABLES;
use ferroni::oniguruma::{self as onig, ONIGENC_CASE_FOLD_MIN as FULL_FOLDING};
use ferroni::regenc::Encoding;
use smallvec::SmallVec;
use unicode_segmentation::UnicodeSegmentation;

/// The first and the last code of each range, in order.
pub(crate) type Table = &'static [[u32; 2]];

/// What each version of Unicode before the current one added.
static AGES: &[(&str, Table)] = include!(concat!(env!("OUT_DIR"), "/ages.rs"));
const CURRENT_AGE: &str = "17.0";

/// The zero-width joiner and non-joiner, which Ruby counts as parts of words.
pub(crate) const JOINERS: [u32; 2] = [0x200C, 0x200D];

/// The characters whose folding is several characters, such as `ß`, each with that folding.
pub(crate) static LIGATURES: LazyLock<Vec<(char, String)>> = LazyLock::new(|| {
    let mut ligatures = Vec::new();
    TABLES.apply_all_case_fold(FULL_FOLDING, &mut |code, folded| {
        if let (Some(letter), [_, _, ..]) = (char::from_u32(code), folded) {
            ligatures.push((letter, folded.iter().copied().filter_map(char::from_u32).collect()));
        }
        onig::ONIG_NORMAL
    });
    ligatures
});

pub(crate) fn contains(table: &[[u32; 2]], code: u32) -> bool {
    table.get(table.partition_point(|&[_, last]| last < code)).is_some_and(|&[first, _]| first <= code)
}

/// The members of a category, script, block or binary property.
pub(crate) fn property(name: &str) -> Option<Table> {
    if matches!(name, "newline" | "posixpunct") {
        return None;
    }
    let index = TABLES.property_name_to_ctype(name.as_bytes()).try_into().ok()?;
    Some(TABLES.get_ctype_code_range(index, &mut 0)?.as_chunks().0)
}

/// Tables that together have all that was assigned in a version of Unicode.
pub(crate) fn age(version: &str) -> Option<Vec<Table>> {
    if version == CURRENT_AGE {
        return Some(vec![property("assigned")?, property("noncharactercodepoint")?]);
    }
    let index = AGES.iter().position(|(name, _)| *name == version)?;
    Some(AGES[..=index].iter().map(|&(_, table)| table).collect())
}

pub(crate) fn is_word(letter: char) -> bool {
    TABLES.is_code_ctype(letter.into(), onig::ONIGENC_CTYPE_WORD) || JOINERS.contains(&letter.into())
}

/// Whether `inspect` shows a character as itself. Line separators are not shown.
pub fn is_printable(code: u32) -> bool {
    !matches!(code, 0x85 | 0x2028 | 0x2029) && TABLES.is_code_ctype(code, onig::ONIGENC_CTYPE_PRINT)
}

/// Whether a character is a decimal digit in any script.
pub fn is_digit(code: u32) -> bool {
    TABLES.is_code_ctype(code, onig::ONIGENC_CTYPE_DIGIT)
}

/// The case folding of `letter`, in UTF-8.
pub fn fold(letter: char) -> SmallVec<[u8; 16]> {
    let (mut source, mut folded) = ([0; 4], [0; onig::ONIGENC_MBC_CASE_FOLD_MAXLEN]);
    let source = letter.encode_utf8(&mut source).as_bytes();
    let len = TABLES.mbc_case_fold(FULL_FOLDING, &mut 0, source.len(), source, &mut folded);
    folded[..len as usize].into()
}

/// The other single characters that have the folding of `letter`.
pub(crate) fn other_cases(letter: char) -> SmallVec<[char; 4]> {
    const NO_ITEM: onig::OnigCaseFoldCodeItem = onig::OnigCaseFoldCodeItem { byte_len: 0, code_len: 0, code: [0; 3] };
    // The longest folding has three characters, each with up to four cases.
    let (mut source, mut items) = ([0; 4], [NO_ITEM; 4 * 4 * 4 + 4]);
    let source = letter.encode_utf8(&mut source).as_bytes();
    let count = TABLES.get_case_fold_codes_by_str(FULL_FOLDING, source, source.len(), &mut items);
    let singles = items[..count as usize].iter().filter(|item| item.code_len == 1);
    singles.filter_map(|item| char::from_u32(item.code[0])).collect()
}

/// The bytes of the first grapheme cluster of `text`, which is not empty.
pub(crate) fn grapheme_len(text: &[u8]) -> usize {
    let mut window = 32;
    loop {
        let valid = text[..text.len().min(window)].utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let len = valid.graphemes(true).next().map_or(1, str::len);
        // The window may have cut the cluster off, and with it a part of a character.
        if len + 4 <= window {
            return len;
        }
        window *= 16;
    }
}
