//! Reading a Time: its calendar fields, its zone and its count of seconds.

use super::SECOND;
use super::object::{Time, Zone};
use crate::prelude::*;
use crate::support::text::ascii;

pub static METHODS: Topic = Topic::new(
    class::TIME,
    &[
        method!("year", year),
        method!("month", month),
        method!("mon", month),
        method!("day", day),
        method!("mday", day),
        method!("hour", hour),
        method!("min", minute),
        method!("sec", second),
        method!("wday", weekday),
        method!("yday", year_day),
        method!("sunday?", is_weekday::<0>),
        method!("monday?", is_weekday::<1>),
        method!("tuesday?", is_weekday::<2>),
        method!("wednesday?", is_weekday::<3>),
        method!("thursday?", is_weekday::<4>),
        method!("friday?", is_weekday::<5>),
        method!("saturday?", is_weekday::<6>),
        method!("usec", microseconds),
        method!("tv_usec", microseconds),
        method!("nsec", nanoseconds),
        method!("tv_nsec", nanoseconds),
        method!("subsec", subsecond),
        method!("to_i", to_i),
        method!("tv_sec", to_i),
        method!("to_f", to_f),
        method!("to_r", to_r),
        method!("zone", zone),
        method!("utc_offset", offset),
        method!("gmt_offset", offset),
        method!("gmtoff", offset),
        method!("utc?", is_utc),
        method!("gmt?", is_utc),
        method!("dst?", is_dst),
        method!("isdst", is_dst),
        method!("to_a", to_a),
        method!("deconstruct_keys", deconstruct_keys),
    ],
);

macro_rules! civil_readers {
    ($($field:ident: $type:ty),*) => {$(
        fn $field<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<$type> {
            Ok(this.civil(cx)?.$field)
        }
    )*};
}

civil_readers!(year: i128, month: i32, day: i32, hour: i32, minute: i32, second: i32, weekday: i32, year_day: i32);

fn is_weekday<'s, const DAY: i32>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<bool> {
    Ok(this.civil(cx)?.weekday == DAY)
}

fn microseconds<'s>(_: &mut Cx<'s>, this: Time<'s>) -> Result<i128> {
    Ok(this.fraction().floor() / 1000)
}

fn nanoseconds<'s>(_: &mut Cx<'s>, this: Time<'s>) -> Result<i128> {
    Ok(this.fraction().floor())
}

/// `subsec -> 0 or Rational`
fn subsecond<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<Value<'s>> {
    this.fraction().over(SECOND).value(cx)
}

fn to_i<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<Value<'s>> {
    this.nanoseconds.divide(SECOND).0.value(cx)
}

fn to_f<'s>(_: &mut Cx<'s>, this: Time<'s>) -> Result<f64> {
    Ok(this.nanoseconds.float_over(SECOND))
}

fn to_r<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<Value<'s>> {
    this.nanoseconds.over(SECOND).rational(cx)
}

/// `zone -> String, the zone object or nil`
pub fn zone<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<Value<'s>> {
    match this.view(cx)?.zone {
        Zone::Utc => ascii(cx, "UTC").map(Str::value),
        Zone::Local(name) => cx.value(name.map(|name| cx.sym_string(name)).transpose()?),
        Zone::Fixed(name) => cx.value(name.map(|name| name.copy(cx)).transpose()?),
        Zone::Object(object) => Ok(object),
    }
}

fn offset<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<Value<'s>> {
    this.view(cx)?.offset.value(cx)
}

fn is_utc<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<bool> {
    Ok(this.is_utc(cx))
}

fn is_dst<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<bool> {
    Ok(this.view(cx)?.is_dst)
}

/// `to_a -> [sec, min, hour, day, month, year, wday, yday, dst?, zone]`
fn to_a<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<Array<'s>> {
    let (civil, is_dst) = (this.civil(cx)?, this.view(cx)?.is_dst);
    let [second, minute, hour, day, month, weekday, year_day] =
        [civil.second, civil.minute, civil.hour, civil.day, civil.month, civil.weekday, civil.year_day]
            .map(Value::from);
    let (year, zone) = (cx.value(civil.year)?, zone(cx, this)?);
    cx.array(&[second, minute, hour, day, month, year, weekday, year_day, is_dst.into(), zone])
}

/// `deconstruct_keys(names or nil) -> Hash`
fn deconstruct_keys<'s>(cx: &mut Cx<'s>, this: Time<'s>, names: Value<'s>) -> Result<Hash<'s>> {
    if !names.is_nil() && names.as_array().is_none() {
        return Err(cx.type_error(format!("wrong argument type {} (expected Array or nil)", cx.class_name(names))));
    }
    let civil = this.civil(cx)?;
    let fields = [
        (sym!("year"), cx.value(civil.year)?),
        (sym!("month"), civil.month.into()),
        (sym!("day"), civil.day.into()),
        (sym!("yday"), civil.year_day.into()),
        (sym!("wday"), civil.weekday.into()),
        (sym!("hour"), civil.hour.into()),
        (sym!("min"), civil.minute.into()),
        (sym!("sec"), civil.second.into()),
        (sym!("subsec"), subsecond(cx, this.clone())?),
        (sym!("dst"), this.view(cx)?.is_dst.into()),
        (sym!("zone"), zone(cx, this)?),
    ];
    let names = names.as_array().map_or_else(|| cx.array(&fields.map(|(name, _)| name.into())), Ok)?;
    let found = cx.hash_with_capacity(fields.len())?;
    for index in 0..names.len(cx) {
        let Some(name) = names.get(cx, index).and_then(Value::as_sym) else { continue };
        if let Some(&(_, value)) = fields.iter().find(|field| field.0 == name) {
            found.insert(cx, name, value)?;
        }
    }
    Ok(found)
}
