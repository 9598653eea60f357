//! The numbers in a buffer.

use num_traits::{Signed, ToPrimitive};

use super::memory::{Memory, Size};
use crate::exception::wrong_type;
use crate::numeric::CInt;
use crate::numeric::number::Int;
use crate::prelude::*;

pub const METHODS: &[MethodRow] =
    &[method!("__width", width), method!("__width", width).singleton(), method!("__get", get), method!("__set", set)];

const WIDEST: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Unsigned,
    Signed,
    Float,
}

/// What a name such as `:u16` or `:F64` says. A capital letter puts the most significant byte first.
#[derive(Clone, Copy)]
struct Type {
    kind: Kind,
    bytes: usize,
    is_big_endian: bool,
}

impl Type {
    fn named(name: &[u8]) -> Option<Type> {
        let (letter, bits) = name.split_first()?;
        let is_big_endian = letter.is_ascii_uppercase();
        let kind = match letter.to_ascii_lowercase() {
            b'u' => Kind::Unsigned,
            b's' => Kind::Signed,
            b'f' => Kind::Float,
            _ => return None,
        };
        let bytes = match bits {
            b"32" => 4,
            b"64" => 8,
            _ if kind == Kind::Float => return None,
            b"8" if is_big_endian => 1,
            b"16" => 2,
            b"128" => 16,
            _ => return None,
        };
        Some(Type { kind, bytes, is_big_endian })
    }
}

impl<'s> FromValue<'s> for Type {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let name = value.as_sym().ok_or_else(|| wrong_type(cx, value, "Symbol"))?;
        Type::named(cx.sym_name(name)).ok_or_else(|| cx.argument_error("Invalid type name!"))
    }
}

/// `__width(type) -> Integer`
fn width<'s>(_: &mut Cx<'s>, _: Value<'s>, of: Type) -> Result<usize> {
    Ok(of.bytes)
}

/// `__get(memory, position, type) -> Integer or Float`
fn get<'s>(cx: &mut Cx<'s>, _: Value<'s>, memory: Memory<'s>, Size(position): Size, of: Type) -> Result<Value<'s>> {
    let mut bytes = [0; WIDEST];
    memory.read(cx, position, &mut bytes[..of.bytes])?;
    if of.is_big_endian {
        bytes[..of.bytes].reverse();
    }
    let (bits, unused) = (u128::from_le_bytes(bytes), 8 * (WIDEST - of.bytes));
    match of.kind {
        Kind::Unsigned => i64::try_from(bits).map_or_else(|_| cx.big_integer(bits.into()), |small| cx.integer(small)),
        Kind::Signed => cx.value((bits << unused).cast_signed() >> unused),
        Kind::Float if of.bytes == 4 => cx.float(f32::from_bits(bits as u32).into()),
        Kind::Float => cx.float(f64::from_bits(bits as u64)),
    }
}

/// `__set(memory, position, type, number) -> nil`
fn set<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    memory: Memory<'s>,
    Size(position): Size,
    of: Type,
    number: Value<'s>,
) -> Result<()> {
    let mut bytes = bits_of(cx, number, of)?.to_le_bytes();
    if of.is_big_endian {
        bytes[..of.bytes].reverse();
    }
    memory.write(cx, position, &bytes[..of.bytes])
}

/// As in Ruby, a number must fit C's `int` at least, and is then cut to its type.
fn bits_of<'s>(cx: &mut Cx<'s>, number: Value<'s>, of: Type) -> Result<u128> {
    match (of.kind, of.bytes) {
        (Kind::Float, 4) => Ok((cx.to_f64(number)? as f32).to_bits().into()),
        (Kind::Float, _) => Ok(cx.to_f64(number)?.to_bits().into()),
        (Kind::Signed, ..=4) => Ok(CInt::from_value(cx, number)?.0 as u128),
        (Kind::Unsigned, ..=4) => match cx.to_i64(number)? {
            number @ -0x8000_0000..=0xFFFF_FFFF => Ok(number as u128),
            number => {
                let side = if number < 0 { "small" } else { "big" };
                Err(cx.range_error(format!("integer {number} too {side} to convert to 'unsigned int'")))
            }
        },
        (_, WIDEST) if !number.is_integer() => Err(cx.type_error("not an integer")),
        _ => {
            let number = cx.to_integer(number)?;
            let number = Int::from_value(cx, number)?;
            wide_bits(number, of).map_err(|message| cx.range_error(message))
        }
    }
}

fn wide_bits(number: Int<'_>, of: Type) -> std::result::Result<u128, &'static str> {
    if let Int::Small(small @ 0..) = number {
        return Ok(small as u128);
    }
    let number = number.big();
    let signed = number.to_i64().map(|number| number as u128);
    match (of.kind, of.bytes) {
        (Kind::Signed, WIDEST) => {
            number.to_i128().map(i128::cast_unsigned).ok_or("bignum too big to convert into 'signed 128-bit integer'")
        }
        (Kind::Signed, _) => signed.ok_or("bignum too big to convert into 'long long'"),
        (_, WIDEST) if number.is_negative() => Err("negative integer cannot be converted to unsigned 128-bit integer"),
        (_, WIDEST) => number.to_u128().ok_or("bignum too big to convert into 'unsigned 128-bit integer'"),
        _ if number.is_negative() => signed.ok_or("bignum out of range of unsigned long long"),
        _ => number.to_u64().map(u128::from).ok_or("bignum too big to convert into 'unsigned long long'"),
    }
}
