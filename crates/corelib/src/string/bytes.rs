//! A string as bytes.

use std::ops::Range as Span;

use super::text::{code_in, require_boundary, require_valid};
use crate::numeric::number::low_byte;
use crate::prelude::*;
use crate::support::index::{self, range_span};

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        leaf!("bytesize", bytesize).primitive(Primitive::StringByteSize),
        leaf!("__bytesize", bytesize).primitive(Primitive::StringByteSize),
        leaf!("getbyte", getbyte).primitive(Primitive::StringByte),
        leaf!("__getbyte", getbyte).primitive(Primitive::StringByte),
        method!("setbyte", setbyte).primitive(Primitive::StringSetByte),
        method!("__bytes", bytes),
        method!("__code_points", code_points),
        method!("byteslice", byteslice),
        method!("bytesplice", bytesplice),
        method!("append_as_bytes", append_as_bytes),
        method!("b", binary_copy),
        method!("sum", sum),
    ],
);

/// `bytesize -> Integer`
fn bytesize<'s>(cx: &Cx<'s>, this: Str<'s>) -> Result<usize> {
    Ok(this.len(cx))
}

/// `getbyte(index) -> Integer or nil`
fn getbyte<'s>(cx: &Cx<'s>, this: Str<'s>, index: i64) -> Result<Option<u8>> {
    let bytes = this.peek(cx);
    Ok(index::element(index, bytes.len()).map(|offset| bytes[offset]))
}

/// `setbyte(index, value) -> value`
fn setbyte<'s>(cx: &mut Cx<'s>, this: Str<'s>, index: i64, value: Value<'s>) -> Result<Value<'s>> {
    let byte = low_byte(cx, value)?;
    let len = this.len(cx);
    let offset = index::element(index, len).ok_or_else(|| outside(cx, index))?;
    this.set_byte(cx, offset, byte)?;
    Ok(value)
}

fn outside(cx: &Cx<'_>, index: i64) -> Error {
    cx.index_error(format!("index {index} out of string"))
}

/// `__bytes -> Array`
fn bytes<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Array<'s>> {
    cx.array_of(this.bytes(cx).iter().map(|&byte| Value::from(byte)))
}

/// `__code_points -> Array`
fn code_points<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Array<'s>> {
    let encoding = this.encoding(cx);
    if encoding.is_single_byte() || this.is_ascii(cx) {
        return bytes(cx, this);
    }
    require_valid(cx, this)?;
    let code = |character| Value::small_int(code_in(encoding, character).into()).unwrap_or(Value::NIL);
    cx.work(this.len(cx) * 2)?;
    cx.array_of_count(this.char_len(cx), encoding.chars(this.bytes(cx)).map(code))
}

fn counted_span(len: usize, start: i64, count: i64) -> Option<Span<usize>> {
    index::span(start, count, len).map(|(start, count)| start..start + count)
}

fn range_to_span<'s>(cx: &mut Cx<'s>, this: Str<'s>, range: Range<'s>) -> Result<Option<Span<usize>>> {
    let len = this.len(cx);
    Ok(range_span(cx, range, len)?.and_then(|(start, count)| counted_span(this.len(cx), start as i64, count as i64)))
}

/// `byteslice(index)`, `byteslice(start, count)` or `byteslice(range) -> String or nil`
fn byteslice<'s>(cx: &mut Cx<'s>, this: Str<'s>, key: Value<'s>, count: Option<Value<'s>>) -> Result<Option<Str<'s>>> {
    let span = match (key.as_range(), count) {
        (Some(range), None) => range_to_span(cx, this, range)?,
        _ => {
            let (start, wanted) = (cx.to_i64(key)?, count.map_or(Ok(1), |count| cx.to_i64(count))?);
            counted_span(this.len(cx), start, wanted).filter(|span| count.is_some() || !span.is_empty())
        }
    };
    span.map(|span| this.substring(cx, span)).transpose()
}

/// The whole characters of `string` that a start and count, or a Range, select by bytes.
fn splice_span<'s>(cx: &mut Cx<'s>, string: Str<'s>, selection: &[Value<'s>]) -> Result<Span<usize>> {
    let span = match *selection {
        [start, count] => {
            let (start, count) = (cx.to_i64(start)?, cx.to_i64(count)?);
            if count < 0 {
                return Err(cx.index_error(format!("negative length {count}")));
            }
            counted_span(string.len(cx), start, count).ok_or_else(|| outside(cx, start))?
        }
        [range] => {
            let wrong_type = || cx.type_error(format!("wrong argument type {} (expected Range)", cx.class_name(range)));
            let range = range.as_range().ok_or_else(wrong_type)?;
            range_to_span(cx, string, range)?.ok_or_else(|| index::out_of_range(cx, range.value()))?
        }
        _ => 0..string.len(cx),
    };
    require_boundary(cx, string, span.start)?;
    require_boundary(cx, string, span.end)?;
    Ok(span)
}

/// `bytesplice(start, count, source[, start, count])` or `bytesplice(range, source[, range]) -> self`
fn bytesplice<'s>(cx: &mut Cx<'s>, this: Str<'s>, arguments: Rest<'s>) -> Result<Str<'s>> {
    let source_at = match arguments.len() {
        2 => 1,
        3 if !arguments[0].is_integer() => 1,
        3 | 5 => 2,
        given => {
            return Err(cx.argument_error(format!("wrong number of arguments (given {given}, expected 2, 3, or 5)")));
        }
    };
    let source = cx.to_str(arguments[source_at])?;
    let source_span = splice_span(cx, source, &arguments[source_at + 1..])?;
    let piece = source.substring(cx, source_span)?;
    let span = splice_span(cx, this, &arguments[..source_at])?;
    this.splice_str(cx, span, piece)?;
    Ok(this)
}

/// `append_as_bytes(*objects) -> self`, with no regard for encodings.
fn append_as_bytes<'s>(cx: &mut Cx<'s>, this: Str<'s>, objects: Rest<'s>) -> Result<Str<'s>> {
    cx.check_frozen(this)?;
    let mut bytes = ByteBuffer::new();
    for &object in objects.iter() {
        match object.as_str() {
            Some(string) => bytes.extend_from_slice(cx, string.bytes(cx))?,
            None if object.is_integer() => {
                let byte = low_byte(cx, object)?;
                bytes.push(cx, byte)?;
            }
            None => {
                let class = cx.class_name(object);
                return Err(cx.type_error(format!("wrong argument type {class} (expected String or Integer)")));
            }
        }
    }
    this.append(cx, &bytes)?;
    Ok(this)
}

/// `b -> String`
fn binary_copy<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    let copy = this.copy(cx)?;
    copy.set_encoding(cx, Encoding::BINARY)?;
    Ok(copy)
}

/// `sum(bits = 16) -> Integer`
fn sum<'s>(cx: &mut Cx<'s>, this: Str<'s>, bits: Option<i64>) -> Result<i64> {
    let total: i64 = this.bytes(cx).iter().map(|&byte| i64::from(byte)).sum();
    Ok(match bits.unwrap_or(16) {
        bits @ 1..63 => total & ((1 << bits) - 1),
        _ => total,
    })
}
