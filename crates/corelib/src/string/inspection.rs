//! The text that `inspect` gives for a container.

use super::displayable;
use crate::encoding;
use crate::prelude::*;

/// The text so far. It is kept outside the heap, so that the result is made in one allocation.
pub struct Inspection {
    text: ByteBuffer,
    /// That of the first part. The text keeps it for as long as it is ASCII.
    encoding: Option<Encoding>,
}

impl Inspection {
    /// Starts with `opening`.
    pub fn new(cx: &Cx<'_>, opening: &str) -> Result<Self> {
        ByteBuffer::from_slice(cx, opening.as_bytes()).map(|text| Self { text, encoding: None })
    }

    /// Notes the encoding of a part that is about to be added.
    pub fn meet(&mut self, encoding: Encoding) {
        self.encoding.get_or_insert(encoding);
    }

    /// Adds literal text.
    pub fn push(&mut self, cx: &Cx<'_>, text: impl AsRef<[u8]>) -> Result<()> {
        self.text.extend_from_slice(cx, text.as_ref())
    }

    /// Adds what `value.inspect` says.
    pub fn push_inspected(&mut self, cx: &mut Cx<'_>, value: Value<'_>) -> Result<()> {
        cx.check_stack()?;
        cx.scope(|cx| {
            let text = cx.inspect(value)?;
            let text = displayable(cx, text)?;
            self.meet(text.encoding(cx));
            self.push(cx, text.bytes(cx))?;
            cx.poll()
        })
    }

    /// Ends with `closing`.
    pub fn finish<'s>(mut self, cx: &Cx<'s>, closing: &str) -> Result<Str<'s>> {
        self.push(cx, closing)?;
        let encoding = self.encoding.filter(|encoding| encoding.is_ascii_compatible() && self.text.is_ascii());
        cx.string_in(encoding.unwrap_or_else(|| encoding::for_display(cx)), self.text)
    }
}
