//! The bytes behind a buffer.

use std::ops::Range;

use crate::exception::class_named;
use crate::io::failure::OrRaise;
use crate::io::open::with_room;
use crate::io::stream::Io;
use crate::os::{self, SharedBytes};
use crate::prelude::*;

pub const METHODS: &[MethodRow] = &[
    method!("__copy_out", copy_out),
    method!("__copy", copy),
    method!("__fill", fill),
    method!("__combine", combine),
    method!("__set_locked", set_locked).singleton(),
    method!("__page_size", page_size).singleton(),
];

pub const MAPPING: &[MethodRow] = &[
    method!("__of_file", map_file).singleton(),
    method!("__of_zeroes", map_zeroes).singleton(),
    method!("__close", close),
];

struct Mapping {
    bytes: SharedBytes,
    /// What it counts for, if no file holds it.
    size: usize,
}

/// A String, or a record with a [`Mapping`].
#[derive(Clone, Copy)]
pub struct Memory<'s>(Value<'s>);

impl<'s> FromValue<'s> for Memory<'s> {
    fn from_value(_: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        Ok(Memory(value))
    }
}

/// A position or a length, which the Ruby has seen not to be negative.
pub struct Size(pub usize);

impl<'s> FromValue<'s> for Size {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        cx.to_i64(value)?.try_into().map(Size).map_err(|_| invalidated(cx))
    }
}

#[cold]
fn invalidated(cx: &mut Cx<'_>) -> Error {
    let mut find = || {
        let (buffer, name) = (cx.registered(cx.intern(b"IO::Buffer")?), cx.intern(b"InvalidatedError")?);
        let buffer = Module::from_value(cx, buffer)?;
        class_named(cx, buffer, name)
    };
    find().map_or_else(|error| error, |class| cx.error(class, "Buffer has been invalidated!"))
}

impl Memory<'_> {
    fn mapping<'c>(self, cx: &'c Cx<'_>) -> Option<&'c SharedBytes> {
        self.0.as_record()?.payload::<Mapping>(cx).map(|mapping| &mapping.bytes)
    }

    fn range_in(cx: &mut Cx<'_>, text: Str<'_>, position: usize, length: usize) -> Result<Range<usize>> {
        let end = position.checked_add(length).filter(|&end| end <= text.len(cx));
        end.map(|end| position..end).ok_or_else(|| invalidated(cx))
    }

    /// Fills `bytes` from `position` on.
    pub fn read(self, cx: &mut Cx<'_>, position: usize, bytes: &mut [u8]) -> Result<()> {
        cx.work(bytes.len() / 8)?;
        if let Some(text) = self.0.as_str() {
            let range = Self::range_in(cx, text, position, bytes.len())?;
            bytes.copy_from_slice(&text.peek(cx)[range]);
            return Ok(());
        }
        cx.work(crate::io::CALL_NANOSECONDS)?;
        let outcome = self.mapping(cx).map_or(Ok(false), |mapping| mapping.read(position as u64, bytes));
        if outcome.or_raise(cx, "")? { Ok(()) } else { Err(invalidated(cx)) }
    }

    pub fn write(self, cx: &mut Cx<'_>, position: usize, bytes: &[u8]) -> Result<()> {
        cx.work(bytes.len() / 8)?;
        let Some(text) = self.0.as_str() else {
            cx.work(crate::io::CALL_NANOSECONDS)?;
            let outcome = self.mapping(cx).map(|mapping| mapping.write(position as u64, bytes));
            return outcome.ok_or_else(|| invalidated(cx))?.or_raise(cx, "");
        };
        // The lock is against all but the buffer.
        let is_locked = text.is_locked();
        if is_locked {
            text.set_locked(false);
        }
        let outcome = cx.check_frozen(text).and_then(|()| {
            let range = Self::range_in(cx, text, position, bytes.len())?;
            text.bytes_mut(cx).map(|own| own[range].copy_from_slice(bytes))
        });
        if is_locked {
            text.set_locked(true);
        }
        outcome
    }

    fn to_buffer(self, cx: &mut Cx<'_>, position: usize, length: usize) -> Result<ByteBuffer> {
        if let Some(text) = self.0.as_str() {
            let range = Self::range_in(cx, text, position, length)?;
            return ByteBuffer::from_slice(cx, &text.bytes(cx)[range]);
        }
        let mut bytes = ByteBuffer::new();
        bytes.extend_with(cx, 0, length)?;
        self.read(cx, position, &mut bytes).map(|()| bytes)
    }
}

/// How much of a long range is in a scratch buffer at a time.
const PIECE: usize = 64 << 10;

/// The offset and the length of each piece of `length` bytes.
fn pieces(length: usize) -> impl DoubleEndedIterator<Item = (usize, usize)> {
    (0..length).step_by(PIECE).map(move |offset| (offset, PIECE.min(length - offset)))
}

/// `__copy_out(memory, position, length) -> String`. It shares nothing, or the next write would copy all the memory.
fn copy_out<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    memory: Memory<'s>,
    Size(at): Size,
    Size(length): Size,
) -> Result<Str<'s>> {
    if let Some(text) = memory.0.as_str() {
        let range = Memory::range_in(cx, text, at, length)?;
        return cx.string_in(Encoding::BINARY, &text.bytes(cx)[range]);
    }
    let text = cx.string_with_capacity(Encoding::BINARY, length)?;
    for (offset, length) in pieces(length) {
        let piece = memory.to_buffer(cx, at + offset, length)?;
        text.append(cx, &piece)?;
    }
    Ok(text)
}

/// `__copy(memory, position, source, source_position, length) -> nil`. The two ranges may overlap.
fn copy<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    target: Memory<'s>,
    Size(to): Size,
    source: Memory<'s>,
    Size(from): Size,
    Size(length): Size,
) -> Result<()> {
    let copy_piece = |(offset, length)| {
        let piece = source.to_buffer(cx, from + offset, length)?;
        target.write(cx, to + offset, &piece)
    };
    if to > from { pieces(length).rev().try_for_each(copy_piece) } else { pieces(length).try_for_each(copy_piece) }
}

/// `__fill(memory, position, length, byte) -> nil`
fn fill<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    memory: Memory<'s>,
    Size(at): Size,
    Size(length): Size,
    byte: i64,
) -> Result<()> {
    let piece = vec![byte as u8; length.min(PIECE)];
    pieces(length).try_for_each(|(offset, length)| memory.write(cx, at + offset, &piece[..length]))
}

/// `__combine(memory, position, length, operator, mask) -> nil`, with `:&`, `:|` or `:^` and the mask repeated.
fn combine<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    memory: Memory<'s>,
    Size(at): Size,
    Size(length): Size,
    operator: Sym,
    mask: Str<'s>,
) -> Result<()> {
    let mut mask = mask.stable_bytes(cx).iter().cycle();
    for (offset, length) in pieces(length) {
        cx.work(length)?;
        let mut piece = memory.to_buffer(cx, at + offset, length)?;
        let pairs = piece.iter_mut().zip(&mut mask);
        match operator {
            _ if operator == sym!("&") => pairs.for_each(|(byte, mask)| *byte &= mask),
            _ if operator == sym!("|") => pairs.for_each(|(byte, mask)| *byte |= mask),
            _ => pairs.for_each(|(byte, mask)| *byte ^= mask),
        }
        memory.write(cx, at + offset, &piece)?;
    }
    Ok(())
}

/// `IO::Buffer.__set_locked(string, bool) -> nil`
fn set_locked<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>, is_locked: bool) -> Result<()> {
    if is_locked {
        cx.check_frozen(text)?;
    }
    text.set_locked(is_locked);
    Ok(())
}

/// `IO::Buffer.__page_size -> Integer`
fn page_size<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<usize> {
    Ok(os::page_size())
}

/// `Mapping.__of_file(io, writes) -> Mapping`
fn map_file<'s>(cx: &mut Cx<'s>, this: Module<'s>, io: Io<'s>, writes: bool) -> Result<Record<'s>> {
    let file = io.descriptor(cx)?;
    let bytes = with_room(cx, |cx| cx.os().share_file(&file, writes)).or_raise(cx, "io_buffer_map_file:mmap")?;
    cx.record(this, &[], Mapping { bytes, size: 0 })
}

/// `Mapping.__of_zeroes(size) -> Mapping`, or `nil` in a VM that has no children to share them with.
fn map_zeroes<'s>(cx: &mut Cx<'s>, this: Module<'s>, Size(size): Size) -> Result<Option<Record<'s>>> {
    if !cx.os().owns_process() {
        return Ok(None);
    }
    cx.make_room(size)?;
    let bytes = with_room(cx, |cx| cx.os().share_memory(size as u64)).or_raise(cx, "io_buffer_map_memory:mmap")?;
    let mapping = cx.record(this, &[], Mapping { bytes, size })?;
    mapping.count_payload_bytes(cx, size);
    Ok(Some(mapping))
}

/// `Mapping#__close -> nil`
fn close<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<()> {
    let Some(Mapping { bytes, size }) = this.payload(cx) else { return Ok(()) };
    let (outcome, size) = (bytes.close(cx.os()), *size);
    this.discount_payload_bytes(cx, size);
    this.set_payload(cx, ())?;
    outcome.or_raise(cx, "")
}
