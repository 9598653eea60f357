//! Where `Marshal.load` gets its bytes. An IO is never read past the end of the data, since more may follow.

use super::{needs_io, number};
use crate::prelude::*;

/// The most that one `read` asks for, whatever length the data claims.
const CHUNK: usize = 1 << 16;

pub enum Source<'l> {
    /// What is left of it.
    String(&'l [u8]),
    Io(Value<'l>),
}

fn too_short(cx: &Cx<'_>) -> Error {
    cx.argument_error("marshal data too short")
}

impl<'l> Source<'l> {
    pub fn open(cx: &mut Cx<'l>, source: Value<'l>) -> Result<Self> {
        if let Some(string) = cx.try_to_str(source)? {
            return Ok(Source::String(string.stable_bytes(cx)));
        }
        if !cx.responds_to(source, sym!("getbyte"), false)? || !cx.responds_to(source, sym!("read"), false)? {
            return Err(needs_io(cx));
        }
        cx.try_call(source, sym!("binmode"), &[]).map(|_| Source::Io(source))
    }

    #[inline]
    pub fn byte(&mut self, cx: &mut Cx<'_>) -> Result<u8> {
        match self {
            Source::String(rest) => rest.split_off_first().copied().ok_or_else(|| too_short(cx)),
            Source::Io(io) => read_byte(cx, *io),
        }
    }

    pub fn long(&mut self, cx: &mut Cx<'_>) -> Result<i64> {
        number::read_long(|| self.byte(cx))
    }

    pub fn count(&mut self, cx: &mut Cx<'_>) -> Result<usize> {
        usize::try_from(self.long(cx)?).map_err(|_| cx.argument_error("negative length"))
    }

    /// A length and that many bytes, as a binary string.
    pub fn string<'s>(&mut self, cx: &mut Cx<'s>) -> Result<Str<'s>> {
        let length = usize::try_from(self.long(cx)?);
        self.take(cx, length.map_err(|_| cx.argument_error("negative string size (or size too big)"))?)
    }

    pub fn take<'s>(&mut self, cx: &mut Cx<'s>, length: usize) -> Result<Str<'s>> {
        match self {
            Source::String(rest) => {
                cx.string_in(Encoding::BINARY, rest.split_off(..length).ok_or_else(|| too_short(cx))?)
            }
            Source::Io(io) => {
                let taken = cx.string_in(Encoding::BINARY, "")?;
                while taken.len(cx) < length {
                    cx.scope(|cx| read_chunk(cx, *io, taken, CHUNK.min(length - taken.len(cx))))?;
                }
                Ok(taken)
            }
        }
    }
}

fn read_byte(cx: &mut Cx<'_>, io: Value<'_>) -> Result<u8> {
    match cx.call(io, sym!("getbyte"), &[])? {
        end if end.is_nil() => Err(cx.error(class::EOF_ERROR, "end of file reached")),
        byte => cx.to_i64(byte).map(|byte| byte as u8),
    }
}

fn read_chunk(cx: &mut Cx<'_>, io: Value<'_>, taken: Str<'_>, length: usize) -> Result<()> {
    let chunk = cx.call(io, sym!("read"), &[cx.value(length)?])?;
    let chunk = if chunk.is_nil() { b"" } else { cx.to_str(chunk)?.stable_bytes(cx) };
    if chunk.len() == length { taken.append(cx, chunk) } else { Err(too_short(cx)) }
}
