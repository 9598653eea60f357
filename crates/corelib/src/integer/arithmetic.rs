//! Integer's comparisons and its four basic operations.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

use super::{cost, long};
use crate::float::arithmetic as float;
use crate::numeric::coerce::{self, coerced};
use crate::numeric::conversion::to_float;
use crate::numeric::number::{Int, Number, float_to_integer, zero_division};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::INTEGER,
    &[
        method!("+", add),
        method!("-", subtract),
        method!("*", multiply),
        method!("/", divide),
        method!("div", div),
        method!("%", modulo),
        method!("modulo", modulo),
        method!("divmod", divmod),
        method!("remainder", remainder),
        method!("-@", negate).primitive(Primitive::Negate),
        method!("abs", abs).primitive(Primitive::Abs),
        method!("magnitude", abs),
        leaf!("gcd", gcd),
        method!("lcm", lcm),
        method!("==", coerce::equal),
        method!("===", coerce::equal),
        method!("<=>", coerce::spaceship),
        method!("<", coerce::less),
        method!("<=", coerce::at_most),
        method!(">", coerce::greater),
        method!(">=", coerce::at_least),
        leaf!("eql?", is_eql),
        leaf!("hash", hash),
        method!("coerce", coerce_to),
        method!("to_f", to_f).primitive(Primitive::ToFloat),
        method!("try_convert", try_convert).singleton(),
    ],
);

/// The operands of a binary operator, in the representation that suits both.
#[derive(Clone, Copy)]
enum Operands<'a> {
    Small(i64, i64),
    Big(Int<'a>, Int<'a>),
    Float(f64, f64),
    Unknown,
}

#[inline]
fn operands<'a>(this: Value<'a>, other: Value<'a>) -> Operands<'a> {
    match (Int::of(this), Number::of(other)) {
        (Some(Int::Small(left)), Some(Number::Int(Int::Small(right)))) => Operands::Small(left, right),
        (Some(left), Some(Number::Int(right))) => Operands::Big(left, right),
        (Some(left), Some(Number::Float(right))) => Operands::Float(left.to_f64(), right),
        _ => Operands::Unknown,
    }
}

/// The operands of a division that has no answer for an integer zero.
fn division<'a>(cx: &Cx<'_>, this: Value<'a>, other: Value<'a>) -> Result<Operands<'a>> {
    match operands(this, other) {
        _ if other.as_int() == Some(0) => Err(zero_division(cx)),
        big @ Operands::Big(left, right) => cost::quotient(cx, left.bits(), right.bits()).map(|()| big),
        other => Ok(other),
    }
}

fn floored_division(cx: &Cx<'_>, dividend: Int<'_>, divisor: Int<'_>) -> Result<(BigInt, BigInt)> {
    if let (Some(dividend @ 0..), Some(divisor @ 1..)) = (dividend.wide(), divisor.wide()) {
        let quotient = dividend / divisor;
        return Ok((quotient.into(), (dividend - quotient * divisor).into()));
    }
    long::under(cx).floored_division(&dividend.big(), &divisor.big())
}

/// `+(other) -> Numeric`
fn add<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    match operands(this, other) {
        Operands::Small(left, right) => cx.integer(left + right),
        Operands::Big(big, Int::Small(small)) | Operands::Big(Int::Small(small), big) => {
            cost::copy(cx, big.bits())?;
            cx.big_integer(&*big.big() + small)
        }
        Operands::Big(left, right) => {
            cost::copy(cx, left.bits().max(right.bits()))?;
            cx.big_integer(&*left.big() + &*right.big())
        }
        Operands::Float(left, right) => cx.float(left + right),
        Operands::Unknown => coerced(cx, this, sym!("+"), other),
    }
}

/// `-(other) -> Numeric`
fn subtract<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    match operands(this, other) {
        Operands::Small(left, right) => cx.integer(left - right),
        Operands::Big(left, right) => {
            cost::copy(cx, left.bits().max(right.bits()))?;
            cx.big_integer(&*left.big() - &*right.big())
        }
        Operands::Float(left, right) => cx.float(left - right),
        Operands::Unknown => coerced(cx, this, sym!("-"), other),
    }
}

/// `*(other) -> Numeric`
fn multiply<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    match operands(this, other) {
        Operands::Small(left, right) => match left.checked_mul(right) {
            Some(product) => cx.integer(product),
            None => cx.big_integer((i128::from(left) * i128::from(right)).into()),
        },
        Operands::Big(left, right) if let Some(product) = wide_product(left, right) => cx.value(product),
        Operands::Big(left, right) => {
            cost::result(cx, left.bits() + right.bits())?;
            cost::product(cx, left.bits(), right.bits())?;
            cx.big_integer(long::under(cx).product(&left.big(), &right.big())?)
        }
        Operands::Float(left, right) => cx.float(left * right),
        // Coercion would add an imaginary zero, whose product with a Float part makes the other part a Float too.
        Operands::Unknown if cx.class_of(other).id() == class::COMPLEX => cx.call(other, sym!("*"), &[this]),
        Operands::Unknown => coerced(cx, this, sym!("*"), other),
    }
}

fn wide_product(left: Int<'_>, right: Int<'_>) -> Option<i128> {
    left.wide()?.checked_mul(right.wide()?)
}

/// `/(other) -> Numeric`
fn divide<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    match division(cx, this, other)? {
        Operands::Small(left, right) => cx.integer(Integer::div_floor(&left, &right)),
        Operands::Big(left, right) => cx.big_integer(floored_division(cx, left, right)?.0),
        Operands::Float(left, right) => cx.float(left / right),
        Operands::Unknown => coerced(cx, this, sym!("/"), other),
    }
}

/// `div(other) -> Integer`
fn div<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    match operands(this, other) {
        Operands::Float(_, 0.0) => Err(zero_division(cx)),
        Operands::Float(left, right) => float_to_integer(cx, (left / right).floor()),
        Operands::Unknown => coerced(cx, this, sym!("div"), other),
        _ => divide(cx, this, other),
    }
}

/// `%(other) -> Numeric`
fn modulo<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    match division(cx, this, other)? {
        Operands::Small(left, right) => cx.integer(left.mod_floor(&right)),
        Operands::Big(left, right) => cx.big_integer(floored_division(cx, left, right)?.1),
        Operands::Float(_, 0.0) => Err(zero_division(cx)),
        Operands::Float(left, right) => cx.float(float::floored_modulo(left, right)),
        Operands::Unknown => coerced(cx, this, sym!("%"), other),
    }
}

/// `divmod(other) -> [quotient, modulus]`
fn divmod<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    let pair = match division(cx, this, other)? {
        Operands::Small(left, right) => {
            let quotient = Integer::div_floor(&left, &right);
            [cx.integer(quotient)?, cx.integer(left - quotient * right)?]
        }
        Operands::Big(left, right) => {
            let (quotient, modulus) = floored_division(cx, left, right)?;
            [cx.big_integer(quotient)?, cx.big_integer(modulus)?]
        }
        Operands::Float(left, right) => return float::floored_division(cx, left, right),
        Operands::Unknown => return coerced(cx, this, sym!("divmod"), other),
    };
    Ok(cx.array(&pair)?.value())
}

/// `remainder(other) -> Numeric` with the sign of the receiver.
fn remainder<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    match division(cx, this, other)? {
        Operands::Small(left, right) => cx.integer(left % right),
        Operands::Big(left, right) => cx.big_integer(long::under(cx).truncated_division(&left.big(), &right.big())?.1),
        Operands::Float(_, 0.0) => Err(zero_division(cx)),
        Operands::Float(left, right) if right.is_infinite() && (left < 0.0) != (right < 0.0) && left != 0.0 => Ok(this),
        Operands::Float(left, right) => cx.float(left % right),
        Operands::Unknown => coerced(cx, this, sym!("remainder"), other),
    }
}

/// `-@ -> Integer`
fn negate<'s>(cx: &mut Cx<'s>, this: Int<'s>) -> Result<Value<'s>> {
    cost::copy(cx, this.bits())?;
    match this {
        Int::Small(small) => cx.integer(-small),
        Int::Big(big) => cx.big_integer(-big),
    }
}

/// `abs -> Integer`
fn abs<'s>(cx: &mut Cx<'s>, this: Int<'s>) -> Result<Value<'s>> {
    cost::copy(cx, this.bits())?;
    match this {
        Int::Small(small) => cx.integer(small.abs()),
        Int::Big(big) => cx.big_integer(big.abs()),
    }
}

/// `gcd(other) -> Integer`
fn gcd<'s>(cx: &Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    match operands(this, other) {
        Operands::Small(left, right) => cx.integer(small_gcd(left, right)),
        Operands::Big(left, right) => cx.big_integer(big_gcd(cx, left, right)?),
        _ => Err(cx.type_error("not an integer")),
    }
}

/// The binary method, written so that it has one branch.
fn small_gcd(left: i64, right: i64) -> i64 {
    let (mut left, mut right) = (left.abs(), right.abs());
    if left == 0 || right == 0 {
        return left | right;
    }
    let shared_twos = (left | right).trailing_zeros();
    left >>= left.trailing_zeros();
    while right != 0 {
        right >>= right.trailing_zeros();
        (left, right) = (left.min(right), (left - right).abs());
    }
    left << shared_twos
}

pub(super) fn big_gcd(cx: &Cx<'_>, left: Int<'_>, right: Int<'_>) -> Result<BigInt> {
    let (longer, shorter) = if left.bits() < right.bits() { (right, left) } else { (left, right) };
    cost::quotient(cx, longer.bits(), shorter.bits())?;
    cost::gcd(cx, shorter.bits())?;
    long::under(cx).gcd(&longer.big(), &shorter.big())
}

/// `lcm(other) -> Integer`
fn lcm<'s>(cx: &mut Cx<'s>, this: Int<'s>, other: Value<'s>) -> Result<Value<'s>> {
    match (this, Int::of(other)) {
        (_, Some(other)) if this.bits() == 0 || other.bits() == 0 => Ok(0.into()),
        (Int::Small(left), Some(Int::Small(right))) => {
            cx.value((i128::from(left / small_gcd(left, right)) * i128::from(right)).abs())
        }
        (_, Some(other)) => {
            let factor = long::under(cx).truncated_division(&this.big(), &big_gcd(cx, this, other)?)?.0;
            cost::result(cx, factor.bits() + other.bits())?;
            cx.big_integer(long::under(cx).product(&factor, &other.big())?.abs())
        }
        (_, None) => Err(cx.type_error("not an integer")),
    }
}

/// `eql?(other) -> bool`
fn is_eql<'s>(_: &Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<bool> {
    Ok(this == other || this.as_big().is_some_and(|big| other.as_big() == Some(big)))
}

/// `hash -> Integer`
pub fn hash<'s>(cx: &Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    Ok(Value::from_hash(cx.builtin_hash(this)))
}

/// `coerce(other) -> [other, self]` as two Integers or two Floats.
fn coerce_to<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Array<'s>> {
    if other.is_integer() {
        return cx.array(&[other, this]);
    }
    let (other, this) = (to_float(cx, other)?, to_float(cx, this)?);
    cx.array(&[cx.float(other)?, cx.float(this)?])
}

/// `to_f -> Float`
fn to_f<'s>(_: &mut Cx<'s>, this: Int<'s>) -> Result<f64> {
    Ok(this.to_f64())
}

/// `Integer.try_convert(value) -> Integer or nil`
fn try_convert<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Value<'s>) -> Result<Option<Value<'s>>> {
    cx.try_to_int(value)
}
