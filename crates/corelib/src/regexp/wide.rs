//! Searching UTF-16 and UTF-32, by way of a copy in UTF-8. Each search takes time for the whole of its subject.

use super::{Groups, Search};
use crate::encoding::{unicode_bytes, unicode_text};
use crate::prelude::*;

/// Searches `text`, which is the part of its string from `origin` on, with a `run` that reads UTF-8.
pub fn search(
    encoding: Encoding,
    text: &[u8],
    origin: usize,
    search: Search,
    run: impl FnOnce(&[u8], Search) -> Result<Option<Groups>>,
) -> Result<Option<Groups>> {
    let copy = unicode_text(encoding, text);
    let narrow = |offset| text.get(..offset).map_or(usize::MAX, |before| unicode_text(encoding, before).len());
    let search = match search {
        Search::Forward(offset) => Search::Forward(narrow(offset)),
        Search::Backward(offset) => Search::Backward(narrow(offset)),
        Search::At(offset) => Search::At(narrow(offset)),
    };
    let widen = |offset| {
        (origin + copy.get(..offset).map_or(0, |before| unicode_bytes(encoding, before).len())).min(origin + text.len())
    };
    Ok(run(copy.as_bytes(), search)?.map(|groups| groups.map_offsets(widen)))
}
