//! Integer as an endless string of bits in two's complement.

use num_bigint::BigInt;

use crate::numeric::coerce::{cannot_coerce, coerced};
use crate::numeric::number::Int;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::INTEGER,
    &[
        method!("&", and),
        method!("|", or),
        method!("^", xor),
        method!("~", invert).primitive(Primitive::Invert),
        method!("<<", shift_left),
        method!(">>", shift_right),
        method!("__bit", bit).primitive(Primitive::IntegerBit),
        leaf!("bit_length", bit_length),
        method!("size", size),
    ],
);

/// A shift this far would make an integer of half a gigabyte.
const MAX_SHIFT: u64 = 1 << 32;

#[inline]
fn bitwise<'s>(
    cx: &mut Cx<'s>,
    [this, other]: [Value<'s>; 2],
    operator: Sym,
    small: fn(i64, i64) -> i64,
    big: fn(&BigInt, &BigInt) -> BigInt,
) -> Result<Value<'s>> {
    match (Int::of(this), Int::of(other)) {
        (Some(Int::Small(left)), Some(Int::Small(right))) => cx.integer(small(left, right)),
        (Some(left), Some(right)) => {
            super::cost::result(cx, left.bits().max(right.bits()))?;
            cx.big_integer(big(&left.big(), &right.big()))
        }
        _ if other.as_float().is_some() || cx.is_a(other, class::RATIONAL) => Err(cannot_coerce(cx, this, other)),
        _ => coerced(cx, this, operator, other),
    }
}

/// `&(other) -> Integer`
fn and<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    bitwise(cx, [this, other], sym!("&"), |left, right| left & right, |left, right| left & right)
}

/// `|(other) -> Integer`
fn or<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    bitwise(cx, [this, other], sym!("|"), |left, right| left | right, |left, right| left | right)
}

/// `^(other) -> Integer`
fn xor<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    bitwise(cx, [this, other], sym!("^"), |left, right| left ^ right, |left, right| left ^ right)
}

/// `~ -> Integer`
fn invert<'s>(cx: &mut Cx<'s>, this: Int<'s>) -> Result<Value<'s>> {
    super::cost::copy(cx, this.bits())?;
    match this {
        Int::Small(small) => cx.integer(!small),
        Int::Big(big) => cx.big_integer(!big),
    }
}

/// A bit position, where any big one is as good as the largest small one.
fn saturate(position: Int<'_>) -> i64 {
    match position {
        Int::Small(small) => small,
        Int::Big(_) => position.sign() as i64 * i64::MAX,
    }
}

/// `<<(count) -> Integer`
fn shift_left<'s>(cx: &mut Cx<'s>, this: Int<'s>, count: Int<'s>) -> Result<Value<'s>> {
    shift(cx, this, saturate(count))
}

/// `>>(count) -> Integer`
fn shift_right<'s>(cx: &mut Cx<'s>, this: Int<'s>, count: Int<'s>) -> Result<Value<'s>> {
    shift(cx, this, -saturate(count))
}

fn shift<'s>(cx: &mut Cx<'s>, this: Int<'s>, leftward: i64) -> Result<Value<'s>> {
    let distance = leftward.unsigned_abs();
    match this {
        Int::Small(small) if leftward <= 0 || small == 0 => cx.integer(small >> distance.min(63)),
        Int::Small(small) if this.bits() + distance < 64 => cx.integer(small << distance),
        Int::Big(big) if leftward <= 0 => {
            super::cost::copy(cx, big.bits().saturating_sub(distance))?;
            cx.big_integer(big >> distance.min(big.bits()))
        }
        _ if distance >= MAX_SHIFT => Err(cx.range_error("shift width too big")),
        _ => {
            super::cost::copy(cx, this.bits() + distance)?;
            cx.big_integer(&*this.big() << distance)
        }
    }
}

/// `__bit(position) -> 0 or 1`
fn bit<'s>(_: &mut Cx<'s>, this: Int<'s>, position: Int<'s>) -> Result<i64> {
    Ok(match (this, u64::try_from(saturate(position))) {
        (_, Err(_)) => 0,
        (Int::Small(small), Ok(position)) => (small >> position.min(63)) & 1,
        (Int::Big(big), Ok(position)) => big.bit(position).into(),
    })
}

/// `bit_length -> Integer`
fn bit_length<'s>(_: &Cx<'s>, this: Int<'s>) -> Result<usize> {
    Ok(match this {
        Int::Small(small @ ..0) => Int::Small(!small).bits(),
        Int::Big(big) if this.sign().is_lt() => (!big).bits(),
        _ => this.bits(),
    } as usize)
}

/// `size -> Integer`, in bytes.
fn size<'s>(_: &mut Cx<'s>, this: Int<'s>) -> Result<usize> {
    Ok(this.bits().div_ceil(8).max(8) as usize)
}
