//! Searching UTF-16 and UTF-32, by way of a copy in UTF-8. Each search takes time for the whole of its subject.

use super::{Groups, Search};
use crate::prelude::*;
use crate::string::text::code_in;

const NANOSECONDS_PER_BYTE: usize = 4;

/// Searches the part of `subject` from `origin` on, with a `run` that reads UTF-8.
pub fn search(
    cx: &mut Cx<'_>,
    subject: Str<'_>,
    origin: usize,
    search: Search,
    run: impl FnOnce(&mut Cx<'_>, Str<'_>, Search) -> Result<Option<Groups>>,
) -> Result<Option<Groups>> {
    let (encoding, text) = (subject.encoding(cx), subject.bytes(cx).get(origin..).unwrap_or_default());
    cx.work(text.len() * NANOSECONDS_PER_BYTE)?;
    // Where each character starts, in the copy and in the text.
    let (mut copy, mut starts, mut offset) = (ByteBuffer::new(), Buffer::new(), 0);
    for character in encoding.chars(text) {
        let letter = char::from_u32(code_in(encoding, character)).unwrap_or(char::REPLACEMENT_CHARACTER);
        starts.push(cx, (copy.len(), offset))?;
        copy.extend_from_slice(cx, letter.encode_utf8(&mut [0; 4]).as_bytes())?;
        offset += character.len();
    }
    starts.push(cx, (copy.len(), offset))?;
    let narrow = |offset| starts.get(starts.partition_point(|start| start.1 < offset)).map_or(usize::MAX, |at| at.0);
    let widen = |offset| origin + starts[starts.partition_point(|start| start.0 < offset)].1;
    let search = match search {
        Search::Forward(offset) => Search::Forward(narrow(offset)),
        Search::Backward(offset) => Search::Backward(narrow(offset)),
        Search::At(offset) => Search::At(narrow(offset)),
    };
    let found = cx.scope(|cx| {
        let copy = cx.string(copy)?;
        run(cx, copy, search)
    })?;
    if subject.len(cx) < origin + offset {
        return Err(cx.runtime_error("string modified"));
    }
    Ok(found.map(|groups| groups.map_offsets(widen)))
}
