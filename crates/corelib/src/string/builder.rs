//! Builds a string from pieces whose encodings may differ.

use std::ops::Range as Span;

use super::text::Buffer;
use crate::encoding;
use crate::prelude::*;

/// Below this size, a builder's memory is not worth reporting.
const UNREPORTED_BYTES: usize = 1 << 16;

/// The bytes of a string to be. They live outside the heap, so they can be kept while Ruby runs.
pub struct Builder {
    pub bytes: Buffer,
    pub encoding: Encoding,
    reported: usize,
}

impl Builder {
    #[inline]
    pub fn new(encoding: Encoding) -> Self {
        Self { bytes: Buffer::new(), encoding, reported: UNREPORTED_BYTES }
    }

    /// Appends text. While the builder holds only ASCII, it takes on the encoding of any text that is not.
    #[inline]
    pub fn push(&mut self, cx: &Cx<'_>, encoding: Encoding, bytes: &[u8]) -> Result<()> {
        if encoding != self.encoding {
            self.settle(cx, encoding, bytes)?;
        }
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn settle(&mut self, cx: &Cx<'_>, encoding: Encoding, bytes: &[u8]) -> Result<()> {
        let can_mix = encoding.is_ascii_compatible() && self.encoding.is_ascii_compatible();
        if bytes.is_empty() || (can_mix && bytes.is_ascii()) {
            return Ok(());
        }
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

    /// Appends `count` of `byte`, where the script chose `count`.
    #[inline]
    pub fn fill(&mut self, cx: &mut Cx<'_>, byte: u8, count: usize) -> Result<()> {
        if count > UNREPORTED_BYTES {
            cx.reserve(count)?;
        }
        if count > 0 {
            self.bytes.extend(std::iter::repeat_n(byte, count));
        }
        Ok(())
    }

    /// Polls, and checks each doubling against the memory limit. For every round of a loop that appends.
    #[inline]
    pub fn poll(&mut self, cx: &mut Cx<'_>) -> Result<()> {
        if self.bytes.len() > self.reported {
            self.reported = self.bytes.len().saturating_mul(2);
            cx.reserve(self.reported)?;
        }
        cx.poll()
    }

    #[inline]
    pub fn finish<'s>(&self, cx: &Cx<'s>) -> Result<Str<'s>> {
        cx.string_in(self.encoding, &self.bytes)
    }
}
