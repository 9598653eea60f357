//! Adding to, subtracting, comparing and rounding Times.

use num_integer::Integer;

use super::SECOND;
use super::exact::{Exact, out_of_range};
use super::object::Time;
use super::zone::Choice;
use crate::prelude::*;
use crate::support::compare::{order_of, order_value};

pub static METHODS: Topic = Topic::new(
    class::TIME,
    &[
        method!("+", add),
        method!("-", subtract),
        method!("<=>", compare),
        method!("eql?", is_eql),
        method!("hash", hash),
        method!("round", round),
        method!("floor", floor),
        method!("ceil", ceil),
    ],
);

/// The most decimal places that a Time is rounded to.
const MOST_PLACES: i64 = 10_000;

/// A plain Time in the same zone, at another instant.
fn moved<'s>(cx: &mut Cx<'s>, time: &Time<'s>, nanoseconds: &Exact) -> Result<Value<'s>> {
    let view = Choice::of(cx, time)?.lazy_view(cx, nanoseconds)?;
    Time::create(cx, cx.module(class::TIME), nanoseconds, &view)
}

/// `time + seconds -> Time`
fn add<'s>(cx: &mut Cx<'s>, this: Time<'s>, seconds: Value<'s>) -> Result<Value<'s>> {
    if Time::of(cx, seconds)?.is_some() {
        return Err(cx.type_error("time + time?"));
    }
    let step = Exact::convert(cx, seconds)?.times(SECOND);
    moved(cx, &this, &this.nanoseconds.plus(&step))
}

/// `time - seconds -> Time`, or `time - time -> Float`
fn subtract<'s>(cx: &mut Cx<'s>, this: Time<'s>, other: Value<'s>) -> Result<Value<'s>> {
    if let Some(earlier) = Time::of(cx, other)? {
        return cx.float(this.nanoseconds.minus(&earlier.nanoseconds).float_over(SECOND));
    }
    let step = Exact::convert(cx, other)?.times(SECOND);
    moved(cx, &this, &this.nanoseconds.minus(&step))
}

/// `time <=> other -> -1, 0, 1 or nil`. What is not a Time is asked in turn.
fn compare<'s>(cx: &mut Cx<'s>, this: Time<'s>, other: Value<'s>) -> Result<Value<'s>> {
    if let Some(other) = Time::of(cx, other)? {
        return Ok(order_value(Some(this.nanoseconds.cmp(&other.nanoseconds))));
    }
    let answer =
        cx.guard_recursion(sym!("<=>"), this.object, other, |cx| cx.call(other, sym!("<=>"), &[this.object]))?;
    let order = answer.filter(|answer| !answer.is_nil()).map(|answer| order_of(cx, answer, this.object, other));
    Ok(order_value(order.transpose()?.map(std::cmp::Ordering::reverse)))
}

fn is_eql<'s>(cx: &mut Cx<'s>, this: Time<'s>, other: Value<'s>) -> Result<bool> {
    Ok(Time::of(cx, other)?.is_some_and(|other| other.nanoseconds == this.nanoseconds))
}

fn hash<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<Value<'s>> {
    Ok(Value::from_hash(cx.hash_bytes(&this.nanoseconds.floor().to_le_bytes())))
}

/// `round(places = 0) -> Time`; a half goes up.
fn round<'s>(cx: &mut Cx<'s>, this: Time<'s>, places: Option<Value<'s>>) -> Result<Value<'s>> {
    to_places(cx, &this, places, |dividend, divisor| (dividend * 2_u8 + divisor).div_floor(&(divisor * 2)))
}

/// `floor(places = 0) -> Time`
fn floor<'s>(cx: &mut Cx<'s>, this: Time<'s>, places: Option<Value<'s>>) -> Result<Value<'s>> {
    to_places(cx, &this, places, Integer::div_floor)
}

/// `ceil(places = 0) -> Time`
fn ceil<'s>(cx: &mut Cx<'s>, this: Time<'s>, places: Option<Value<'s>>) -> Result<Value<'s>> {
    to_places(cx, &this, places, Integer::div_ceil)
}

fn to_places<'s>(
    cx: &mut Cx<'s>,
    time: &Time<'s>,
    places: Option<Value<'s>>,
    divide: fn(&BigInt, &BigInt) -> BigInt,
) -> Result<Value<'s>> {
    let scale = match places.filter(|places| !places.is_nil()).map_or(Ok(0), |places| cx.to_i64(places))? {
        ..0 => return Err(cx.argument_error("negative ndigits given")),
        places @ 0..=MOST_PLACES => BigInt::from(10).pow(places as u32),
        _ => return Err(out_of_range(cx)),
    };
    let (numerator, denominator) = time.nanoseconds.parts();
    let steps = divide(&(numerator * &scale), &(denominator * SECOND));
    moved(cx, time, &Exact::ratio(steps * SECOND, scale))
}
