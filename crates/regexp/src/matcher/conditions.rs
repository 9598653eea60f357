//! What instructions ask of the text, where that takes more than a line.

use crate::charset::Charset;
use crate::class::Class;
use crate::program::Run;
use crate::tree::Assertion;

#[inline(always)]
pub fn holds(assertion: Assertion, charset: Charset, text: &[u8], at: usize, origin: usize) -> bool {
    match assertion {
        Assertion::TextStart => at == 0,
        Assertion::TextEnd => at == text.len(),
        Assertion::LastLineEnd => matches!(text[at..], [] | [b'\n']),
        Assertion::LineStart => at == 0 || (text[at - 1] == b'\n' && at < text.len()),
        Assertion::LineEnd => matches!(text[at..], [] | [b'\n', ..]),
        Assertion::SearchStart => at == origin,
        Assertion::WordBoundary { is_negated, is_ascii } => is_word_boundary(charset, text, at, is_ascii) != is_negated,
    }
}

#[inline(never)]
fn is_word_boundary(charset: Charset, text: &[u8], at: usize, is_ascii: bool) -> bool {
    let is_word = |at: usize| match text.get(at) {
        Some(&byte @ ..0x80) => byte.is_ascii_alphanumeric() || byte == b'_',
        Some(_) => !is_ascii && charset.is_word(charset.decode(&text[at..]).0),
        None => false,
    };
    charset.previous(text, at).is_some_and(is_word) != is_word(at)
}

/// Whether `text` has `wanted` at `at`. Most attempts fail at once, so that is seen without a call.
#[inline(always)]
pub fn has_text(text: &[u8], at: usize, wanted: &[u8]) -> bool {
    text.get(at) == wanted.first() && text[at..].starts_with(wanted)
}

/// The length of the text at the start of `rest` that repeats `earlier`.
pub fn repetition(charset: Charset, rest: &[u8], earlier: &[u8], ignores_case: bool) -> Option<usize> {
    if !ignores_case {
        return rest.starts_with(earlier).then_some(earlier.len());
    }
    let folded: Vec<u8> = charset.codes(earlier).flat_map(|code| charset.fold(code)).collect();
    charset.folded_prefix(rest, &folded)
}

/// The length of the `count` characters at the start of `rest`, if a member of `class` folds to them.
pub fn ligature(class: &Class, count: usize, rest: &[u8]) -> Option<usize> {
    let (mut folded, mut len) = (Vec::new(), 0);
    for _ in 0..count {
        rest.get(len)?;
        let (code, width) = Charset::Utf8.decode(&rest[len..]);
        folded.extend_from_slice(&Charset::Utf8.fold(code));
        len += width;
    }
    class.has_ligature(|ligature| ligature.as_bytes() == folded).then_some(len)
}

/// The last place from `floor` to before `end` at which a run may end.
#[inline(always)]
pub fn shorter_end(run: &Run, charset: Charset, text: &[u8], floor: usize, end: usize) -> Option<usize> {
    if !charset.is_searchable_as_bytes() {
        return charset.previous(text, end).map(|at| at.max(floor));
    }
    (floor..end).rfind(|&at| run.follow.admits(text, at) && (at == floor || charset.is_boundary(text, at)))
}
