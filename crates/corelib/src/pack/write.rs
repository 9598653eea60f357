//! `Array#pack`.

use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;

use super::template::{self, Count, Directive, Kind};
use super::{armor, pointers};
use crate::prelude::*;
use crate::string::Builder;
use crate::support::call::given;

pub static METHODS: Topic = Topic::new(class::ARRAY, &[method!("pack", pack).requiring(1)]);

/// `pack(template, buffer: nil) -> String`
fn pack<'s>(cx: &mut Cx<'s>, this: Array<'s>, template: Str<'s>, options: Keywords<'s>) -> Result<Str<'s>> {
    let [buffer] = options.take(cx, [sym!("buffer")])?;
    let wrong_type = |buffer| cx.type_error(format!("buffer must be String, not {}", cx.class_name(buffer)));
    let buffer = given(buffer).map(|buffer| buffer.as_str().ok_or_else(|| wrong_type(buffer))).transpose()?;
    let directives = template::parse(cx, template, "pack")?;
    let mut packer =
        Packer { items: this, taken: 0, pointed_at: Vec::new(), out: Builder::new(result_encoding(&directives)) };
    // Only `X` and `@` reach what the buffer holds already.
    let rewrites = directives.iter().any(|directive| matches!(directive.kind, Kind::Back | Kind::Seek));
    packer.out.bytes.extend_from_slice(cx, buffer.filter(|_| rewrites).map_or(&[], |buffer| buffer.bytes(cx)))?;
    for &directive in directives.iter() {
        packer.write(cx, directive)?;
    }
    let Some(buffer) = buffer else {
        let packed = packer.out.finish(cx)?;
        return pointers::associate(cx, packed, &packer.pointed_at).map(|()| packed);
    };
    pointers::associate(cx, buffer, &packer.pointed_at)?;
    let len = buffer.len(cx);
    buffer.splice(cx, if rewrites { 0 } else { len }..len, &packer.out.bytes)?;
    if packer.out.encoding != Encoding::BINARY {
        buffer.set_encoding(cx, packer.out.encoding)?;
    }
    Ok(buffer)
}

/// The result is text only if every directive writes text.
fn result_encoding(directives: &[Directive]) -> Encoding {
    let decisive = directives.iter().filter_map(|directive| match directive.kind {
        Kind::Base64 | Kind::Uuencoded | Kind::QuotedPrintable => None,
        Kind::Utf8 => Some(Encoding::UTF_8),
        _ => Some(Encoding::BINARY),
    });
    decisive.min_by_key(|encoding| *encoding != Encoding::BINARY).unwrap_or(Encoding::US_ASCII)
}

struct Packer<'s> {
    items: Array<'s>,
    taken: usize,
    pointed_at: Vec<Value<'s>>,
    out: Builder,
}

impl<'s> Packer<'s> {
    fn next(&mut self, cx: &Cx<'s>) -> Result<Value<'s>> {
        self.taken += 1;
        self.items.get(cx, self.taken - 1).ok_or_else(|| cx.argument_error("too few arguments"))
    }

    /// The next item as a String, where `nil` is an empty one.
    fn next_text(&mut self, cx: &mut Cx<'s>) -> Result<Str<'s>> {
        let item = self.next(cx)?;
        if item.is_nil() { cx.string("") } else { cx.to_str(item) }
    }

    fn write(&mut self, cx: &mut Cx<'s>, Directive { kind, count }: Directive) -> Result<()> {
        let len = self.out.bytes.len();
        match kind {
            Kind::Integer { .. } | Kind::Float { .. } | Kind::Utf8 | Kind::Ber => {
                for _ in 0..count.or_all(self.items.len(cx).saturating_sub(self.taken)) {
                    cx.work(16)?;
                    let item = self.next(cx)?;
                    self.write_number(cx, kind, item)?;
                }
            }
            Kind::Bytes | Kind::SpacePadded | Kind::NulTerminated => {
                let text = self.next_text(cx)?;
                let width = count.or_all(text.len(cx) + usize::from(matches!(kind, Kind::NulTerminated)));
                let used = width.min(text.len(cx));
                self.out.bytes.extend_from_slice(cx, &text.bytes(cx)[..used])?;
                self.out.fill(cx, if let Kind::SpacePadded = kind { b' ' } else { 0 }, width - used)?;
            }
            Kind::Digits { bits, is_high_first } => self.write_digits(cx, bits, is_high_first, count)?,
            Kind::Base64 | Kind::Uuencoded | Kind::QuotedPrintable => self.write_armored(cx, kind, count.or_all(1))?,
            Kind::Pointer => {
                for _ in 0..count.or_all(self.items.len(cx).saturating_sub(self.taken)) {
                    self.write_pointer(cx, 0)?;
                }
            }
            Kind::SizedPointer => self.write_pointer(cx, count.or_all(1))?,
            Kind::Skip => self.out.fill(cx, 0, count.or_all(0))?,
            Kind::Back => {
                let len = len.checked_sub(count.or_all(0)).ok_or_else(|| cx.argument_error("X outside of string"))?;
                self.out.bytes.truncate(len);
            }
            Kind::Seek => {
                self.out.fill(cx, 0, count.or_all(0).saturating_sub(len))?;
                self.out.bytes.truncate(count.or_all(0));
            }
        }
        cx.poll()
    }

    fn write_number(&mut self, cx: &mut Cx<'s>, kind: Kind, item: Value<'s>) -> Result<()> {
        let (bits, size, is_big_endian) = match kind {
            Kind::Integer { size, is_big_endian, .. } => (low_bits(cx.to_integer(item)?), size, is_big_endian),
            Kind::Float { size, is_big_endian } => {
                if item.as_float().is_none() && !cx.is_a(item, class::NUMERIC) {
                    return Err(cx.type_error(format!("can't convert {} into Float", cx.type_name(item))));
                }
                let number = cx.to_f64(item)?;
                (if size == 4 { (number as f32).to_bits().into() } else { number.to_bits() }, size, is_big_endian)
            }
            Kind::Utf8 => return self.write_utf8(cx, item),
            _ => return self.write_ber(cx, item),
        };
        let bytes = if is_big_endian { (bits << (64 - 8 * size)).to_be_bytes() } else { bits.to_le_bytes() };
        self.out.bytes.extend_from_slice(cx, &bytes[..size])
    }

    /// Points at the next item, which has at least `size` bytes.
    fn write_pointer(&mut self, cx: &mut Cx<'s>, size: usize) -> Result<()> {
        let item = self.next(cx)?;
        let target = given(Some(item)).map(|item| cx.to_str(item)).transpose()?;
        if let Some(len) = target.map(|target| target.len(cx)).filter(|&len| len < size) {
            return Err(cx.argument_error(format!("too short buffer for P({len} for {size})")));
        }
        self.pointed_at.extend(target.map(Str::value));
        let pointer = target.map_or(Ok(0), |target| pointers::pointer_to(cx, target))?;
        self.out.bytes.extend_from_slice(cx, &pointer.to_ne_bytes())
    }

    /// Writes UTF-8 in its original form, which goes up to 31 bits.
    fn write_utf8(&mut self, cx: &mut Cx<'s>, item: Value<'s>) -> Result<()> {
        let code = cx.to_i64(item)?;
        if !(0..=i32::MAX.into()).contains(&code) {
            return Err(cx.range_error("pack(U): value out of range"));
        }
        let followers = [0x80, 0x800, 0x1_0000, 0x20_0000, 0x400_0000].partition_point(|&limit| limit <= code);
        let marker = if followers == 0 { 0 } else { 0xFF << (7 - followers) };
        self.out.bytes.push(cx, marker | (code >> (6 * followers)) as u8)?;
        self.out.bytes.extend(cx, (0..followers).rev().map(|place| 0x80 | (code >> (6 * place)) as u8 & 0x3F))
    }

    fn write_ber(&mut self, cx: &mut Cx<'s>, item: Value<'s>) -> Result<()> {
        let integer = cx.to_integer(item)?;
        let (sign, digits) = integer.as_big().unwrap_or(&integer.as_int().unwrap_or(0).into()).to_radix_be(128);
        if sign == Sign::Minus {
            return Err(cx.argument_error("can't compress negative numbers"));
        }
        let last = digits.len() - 1;
        self.out.bytes.extend(cx, digits.iter().enumerate().map(|(index, digit)| digit | u8::from(index < last) << 7))
    }

    fn write_digits(&mut self, cx: &mut Cx<'s>, bits: usize, is_high_first: bool, count: Count) -> Result<()> {
        let text = self.next_text(cx)?;
        let (available, wanted) = (text.len(cx), count.or_all(text.len(cx)));
        for chunk in text.bytes(cx)[..wanted.min(available)].chunks(8 / bits) {
            self.out.bytes.push(
                cx,
                chunk.iter().enumerate().fold(0, |byte, (index, &digit)| {
                    let value = if bits == 4 && digit.is_ascii_alphabetic() { (digit & 15) + 9 } else { digit };
                    let shift = if is_high_first { 8 - bits * (index + 1) } else { bits * index };
                    byte | (value & ((1 << bits) - 1)) << shift
                }),
            )?;
        }
        // Ruby pads a byte for every two missing digits, even when they are bits.
        let padding = match bits {
            1 => wanted.saturating_sub(available).div_ceil(2),
            _ => wanted.div_ceil(2).saturating_sub(available.div_ceil(2)),
        };
        self.out.fill(cx, 0, padding)
    }

    fn write_armored(&mut self, cx: &mut Cx<'s>, kind: Kind, count: usize) -> Result<()> {
        let item = self.next(cx)?;
        let text = if let Kind::QuotedPrintable = kind { cx.to_s(item)? } else { cx.to_str(item)? };
        let (out, bytes) = (&mut self.out.bytes, text.bytes(cx));
        let line_bytes = if count < 3 { 45 } else { count / 3 * 3 };
        match kind {
            Kind::Base64 => armor::encode_base64(cx, out, bytes, (count > 0).then_some(line_bytes)),
            Kind::Uuencoded => armor::uuencode(cx, out, bytes, line_bytes.min(63)),
            _ => armor::encode_quoted_printable(cx, out, bytes, if count < 2 { 72 } else { count }),
        }
    }
}

/// The low 64 bits of an Integer, in two's complement.
fn low_bits(integer: Value<'_>) -> u64 {
    match integer.as_big() {
        Some(big) => (big & BigInt::from(u64::MAX)).to_u64().unwrap_or(0),
        None => integer.as_int().unwrap_or(0).cast_unsigned(),
    }
}
