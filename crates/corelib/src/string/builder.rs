//! Builds a string from pieces whose encodings may differ.

use std::ops::Range as Span;

use crate::encoding;
use crate::prelude::*;

/// The bytes of a string to be. They live outside the heap, so they can be kept while Ruby runs.
pub struct Builder {
    pub bytes: ByteBuffer,
    pub encoding: Encoding,
}

impl Builder {
    #[inline]
    pub fn new(encoding: Encoding) -> Self {
        Self { bytes: ByteBuffer::new(), encoding }
    }

    /// Appends text. While the builder holds only ASCII, it takes on the encoding of any text that is not.
    #[inline]
    pub fn push(&mut self, cx: &Cx<'_>, encoding: Encoding, bytes: &[u8]) -> Result<()> {
        if encoding != self.encoding {
            self.settle(cx, encoding, bytes)?;
        }
        self.bytes.extend_from_slice(cx, bytes)
    }

    fn settle(&mut self, cx: &Cx<'_>, encoding: Encoding, bytes: &[u8]) -> Result<()> {
        let can_mix = encoding.is_ascii_compatible() && self.encoding.is_ascii_compatible();
        if bytes.is_empty() || (can_mix && bytes.is_ascii()) {
            return Ok(());
        }
        cx.work(self.bytes.len() / 16)?;
        if !(self.bytes.is_empty() || (can_mix && self.bytes.is_ascii())) {
            return Err(encoding::incompatible(cx, self.encoding, encoding));
        }
        self.encoding = encoding;
        Ok(())
    }

    #[inline]
    pub fn push_str(&mut self, cx: &Cx<'_>, string: Str<'_>) -> Result<()> {
        self.push(cx, string.encoding(cx), string.bytes(cx))
    }

    /// Appends part of `string`, or nothing if `span` is not within it.
    #[inline]
    pub fn push_span(&mut self, cx: &Cx<'_>, string: Str<'_>, span: Span<usize>) -> Result<()> {
        self.push(cx, string.encoding(cx), string.bytes(cx).get(span).unwrap_or_default())
    }

    #[inline]
    pub fn fill(&mut self, cx: &Cx<'_>, byte: u8, count: usize) -> Result<()> {
        self.bytes.extend_with(cx, byte, count)
    }

    #[inline]
    pub fn finish<'s>(&self, cx: &Cx<'s>) -> Result<Str<'s>> {
        cx.string_in(self.encoding, &self.bytes)
    }
}
