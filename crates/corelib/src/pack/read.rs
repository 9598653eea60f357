//! `String#unpack` and `String#unpack1`.

use num_bigint::{BigInt, Sign};

use super::armor;
use super::pointers::{self, POINTER_BYTES};
use super::template::{self, Count, Directive, Kind};
use crate::prelude::*;

pub static METHODS: Topic =
    Topic::new(class::STRING, &[method!("unpack", unpack).requiring(1), method!("unpack1", unpack_first).requiring(1)]);

/// `unpack(template, offset: 0) -> Array`, or `nil` after yielding each value.
fn unpack<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    template: Str<'s>,
    options: Keywords<'s>,
    block: Option<Block<'s>>,
) -> Result<Option<Array<'s>>> {
    let goal = if block.is_some() { Goal::Present } else { Goal::All };
    let values = read(cx, this, template, options, goal)?;
    match block {
        Some(block) => values.iter().try_for_each(|&value| block.call(cx, &[value]).map(drop)).map(|()| None),
        None => cx.array(&values).map(Some),
    }
}

/// `unpack1(template, offset: 0) -> object`
fn unpack_first<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    template: Str<'s>,
    options: Keywords<'s>,
) -> Result<Option<Value<'s>>> {
    Ok(read(cx, this, template, options, Goal::First)?.first().copied())
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// Every value, with `nil` for each number that the data is too short for.
    All,
    Present,
    First,
}

fn read<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    template: Str<'s>,
    options: Keywords<'s>,
    goal: Goal,
) -> Result<Buffer<Value<'s>>> {
    let [offset] = options.take(cx, [sym!("offset")])?;
    let offset = offset.map_or(Ok(0), |offset| cx.to_i64(offset))?;
    let position = usize::try_from(offset).map_err(|_| cx.argument_error("offset can't be negative"))?;
    if position > this.len(cx) {
        return Err(cx.argument_error("offset outside of string"));
    }
    let mut reader = Reader { data: this, position, goal, values: Buffer::new() };
    for &directive in template::parse(cx, template, "unpack")?.iter() {
        reader.read(cx, directive)?;
        if reader.is_done() {
            break;
        }
        cx.work(16)?;
    }
    Ok(reader.values)
}

struct Reader<'s> {
    data: Str<'s>,
    position: usize,
    goal: Goal,
    values: Buffer<Value<'s>>,
}

impl<'s> Reader<'s> {
    fn is_done(&self) -> bool {
        self.goal == Goal::First && !self.values.is_empty()
    }

    fn read(&mut self, cx: &mut Cx<'s>, Directive { kind, count }: Directive) -> Result<()> {
        let len = self.data.len(cx);
        let remaining = len - self.position;
        let (target, name) = match kind {
            Kind::Integer { .. } | Kind::Float { .. } | Kind::Utf8 | Kind::Ber => {
                return self.read_numbers(cx, kind, count);
            }
            Kind::Pointer => return self.read_pointers(cx, count.or_all(usize::MAX), usize::MAX),
            Kind::SizedPointer => return self.read_pointers(cx, 1, count.or_all(usize::MAX)),
            Kind::Skip => (self.position.checked_add(count.or_all(remaining)), 'x'),
            Kind::Back => (self.position.checked_sub(count.or_all(remaining)), 'X'),
            Kind::Seek => (Some(if count == Count::Default { 0 } else { count.or_all(remaining) }), '@'),
            _ => {
                let (text, used) = string(cx, kind, count, &self.data.bytes(cx)[self.position..])?;
                self.values.push(cx, text.value())?;
                self.position += used;
                return Ok(());
            }
        };
        let target = target.filter(|&target| target <= len);
        self.position = target.ok_or_else(|| cx.argument_error(format!("{name} outside of string")))?;
        Ok(())
    }

    /// Follows up to `count` pointers, to no more than `size` bytes each.
    fn read_pointers(&mut self, cx: &mut Cx<'s>, count: usize, size: usize) -> Result<()> {
        for _ in 0..count {
            let Some(&bytes) = self.data.bytes(cx)[self.position..].first_chunk::<POINTER_BYTES>() else { break };
            let value = match pointers::follow(cx, self.data, u64::from_ne_bytes(bytes))? {
                Some(text) if size < text.len(cx) => cx.string_in(Encoding::BINARY, &text.bytes(cx)[..size])?.value(),
                whole => whole.map_or(Value::NIL, Str::value),
            };
            self.values.push(cx, value)?;
            self.position += POINTER_BYTES;
        }
        Ok(())
    }

    fn read_numbers(&mut self, cx: &mut Cx<'s>, kind: Kind, count: Count) -> Result<()> {
        let mut wanted = count.or_all(usize::MAX);
        while wanted > 0
            && !self.is_done()
            && let Some((value, used)) = number(cx, kind, &self.data.bytes(cx)[self.position..])?
        {
            self.values.push(cx, value)?;
            self.position += used;
            wanted -= 1;
        }
        if self.goal == Goal::All && count != Count::All && matches!(kind, Kind::Integer { .. } | Kind::Float { .. }) {
            self.values.extend_with(cx, Value::NIL, wanted)?;
        }
        Ok(())
    }
}

fn word(bytes: &[u8], is_big_endian: bool) -> u64 {
    let shift_in = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
    if is_big_endian { bytes.iter().fold(0, shift_in) } else { bytes.iter().rfold(0, shift_in) }
}

/// The number at the start of `rest` and its size, unless there is too little data.
fn number<'s>(cx: &Cx<'s>, kind: Kind, rest: &[u8]) -> Result<Option<(Value<'s>, usize)>> {
    let size = match kind {
        Kind::Integer { size, .. } | Kind::Float { size, .. } => Some(size),
        Kind::Ber => rest.iter().position(u8::is_ascii).map(|last| last + 1),
        _ => rest.first().map(|&lead| utf8_size(cx, lead, rest.len())).transpose()?,
    };
    let Some(bytes) = size.and_then(|size| rest.get(..size)) else { return Ok(None) };
    let value = match kind {
        Kind::Integer { size, is_signed: true, is_big_endian } => {
            let unused = 64 - 8 * size;
            cx.integer((word(bytes, is_big_endian) << unused).cast_signed() >> unused)
        }
        Kind::Integer { is_big_endian, .. } => {
            let bits = word(bytes, is_big_endian);
            bits.try_into().map_or_else(|_| cx.big_integer(bits.into()), |small| cx.integer(small))
        }
        Kind::Float { size: 4, is_big_endian } => cx.float(f32::from_bits(word(bytes, is_big_endian) as u32).into()),
        Kind::Float { is_big_endian, .. } => cx.float(f64::from_bits(word(bytes, is_big_endian))),
        Kind::Ber => {
            let digits = ByteBuffer::collect(cx, bytes.iter().map(|byte| byte & 0x7F))?;
            cx.work(4 * digits.len())?;
            cx.big_integer(BigInt::from_radix_be(Sign::Plus, &digits, 128).unwrap_or_default())
        }
        _ => cx.integer(utf8_value(cx, bytes)?.into()),
    };
    Ok(Some((value?, bytes.len())))
}

const MALFORMED_UTF8: &str = "malformed UTF-8 character";

fn utf8_size(cx: &Cx<'_>, lead: u8, available: usize) -> Result<usize> {
    match lead.leading_ones() as usize {
        0 => Ok(1),
        size @ 2..=6 if size <= available => Ok(size),
        size @ 2..=6 => {
            Err(cx.argument_error(format!("{MALFORMED_UTF8} (expected {size} bytes, given {available} bytes)")))
        }
        _ => Err(cx.argument_error(MALFORMED_UTF8)),
    }
}

/// Reads UTF-8 in its original form, which goes up to 31 bits.
fn utf8_value(cx: &Cx<'_>, bytes: &[u8]) -> Result<u32> {
    if bytes[1..].iter().any(|byte| byte & 0xC0 != 0x80) {
        return Err(cx.argument_error(MALFORMED_UTF8));
    }
    let code = crate::string::text::code_point(bytes);
    let least = [0, 0x80, 0x800, 0x1_0000, 0x20_0000, 0x400_0000][bytes.len() - 1];
    if code < least { Err(cx.argument_error("redundant UTF-8 sequence")) } else { Ok(code) }
}

/// The string that a directive reads from the start of `rest`, and how many bytes it uses.
fn string<'s>(cx: &Cx<'s>, kind: Kind, count: Count, rest: &[u8]) -> Result<(Str<'s>, usize)> {
    let field = &rest[..count.or_all(rest.len()).min(rest.len())];
    let binary = |bytes: &[u8], used: usize| Ok((cx.string_in(Encoding::BINARY, bytes)?, used));
    match kind {
        Kind::SpacePadded => binary(
            &field[..field.iter().rposition(|byte| !matches!(byte, b' ' | 0)).map_or(0, |last| last + 1)],
            field.len(),
        ),
        Kind::NulTerminated => match memchr::memchr(0, field) {
            Some(nul) => binary(&field[..nul], if count == Count::All { nul + 1 } else { field.len() }),
            None => binary(field, field.len()),
        },
        Kind::Digits { bits, is_high_first } => {
            let per_byte = 8 / bits;
            let len = count.or_all(usize::MAX).min(rest.len() * per_byte);
            cx.work(2 * len)?;
            let fill = |digits: &mut [u8]| {
                for (chunk, &byte) in digits.chunks_mut(per_byte).zip(rest) {
                    for (index, digit) in chunk.iter_mut().enumerate() {
                        let place = if is_high_first { per_byte - 1 - index } else { index };
                        *digit = b"0123456789abcdef"[usize::from(byte >> (place * bits)) & ((1 << bits) - 1)];
                    }
                }
            };
            Ok((cx.string_with(Encoding::US_ASCII, len, fill)?, len.div_ceil(per_byte)))
        }
        Kind::Base64 if count == Count::Exactly(0) => {
            let bytes = armor::decode_strict_base64(cx, rest)?;
            binary(&bytes.ok_or_else(|| cx.argument_error("invalid base64"))?, rest.len())
        }
        Kind::Base64 => binary(&armor::decode_base64(cx, rest)?, rest.len()),
        Kind::Uuencoded => binary(&armor::uudecode(cx, rest)?, rest.len()),
        Kind::QuotedPrintable => {
            let bytes = armor::decode_quoted_printable(cx, rest)?;
            Ok((cx.string_in(if bytes.is_ascii() { Encoding::US_ASCII } else { Encoding::BINARY }, bytes)?, rest.len()))
        }
        _ => binary(field, field.len()),
    }
}
