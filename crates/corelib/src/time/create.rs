//! Making a Time: from the clock, from a count of seconds, or from the fields of a calendar.

use super::SECOND;
use super::calendar::{self, MONTHS};
use super::exact::{Exact, out_of_range};
use super::object::Time;
use super::parse;
use super::zone::{Choice, Direction};
use crate::exception::errno::system_error;
use crate::numeric::conversion::to_integer;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::TIME,
    &[
        method!("now", now).singleton(),
        method!("__now", now).singleton(),
        method!("at", at).singleton(),
        method!("utc", utc).singleton(),
        method!("gm", utc).singleton(),
        method!("local", local).singleton(),
        method!("mktime", local).singleton(),
        method!("initialize", initialize).private(),
    ],
);

/// Keeps a year's seconds within 128 bits.
const MOST_YEARS: u128 = 1 << 96;

/// A field after the year, as arguments give it.
struct Field {
    name: &'static str,
    least: i64,
    most: i64,
    /// From here on, Ruby's message no longer names the field.
    absurd: i64,
}

const FIELDS: [Field; 5] = [
    Field { name: "mon", least: 1, most: 12, absurd: 16 },
    Field { name: "mday", least: 1, most: 31, absurd: 32 },
    Field { name: "hour", least: 0, most: 24, absurd: 32 },
    Field { name: "min", least: 0, most: 59, absurd: 64 },
    Field { name: "sec", least: 0, most: 60, absurd: 64 },
];

/// What a calendar and a clock are said to show, before it is checked.
pub struct Wall {
    pub year: i128,
    /// The month, day, hour, minute and second.
    pub fields: [i64; 5],
    /// In nanoseconds.
    pub fraction: Exact,
}

impl Wall {
    pub fn start_of(year: i128) -> Wall {
        Wall { year, fields: [1, 1, 0, 0, 0], fraction: Exact::ZERO }
    }

    /// Reads a year and up to five more fields, each a number or its digits.
    fn read<'s>(cx: &mut Cx<'s>, arguments: &[Value<'s>]) -> Result<Wall> {
        let year = integer(cx, arguments[0])?;
        let mut wall = Wall::start_of(Exact::convert(cx, year)?.floor());
        for (index, &value) in arguments[1..].iter().take(5).enumerate().filter(|(_, value)| !value.is_nil()) {
            wall.fields[index] = match index {
                0 => month(cx, value)?,
                4 => {
                    let (seconds, fraction) = real(cx, value)?.times(SECOND).divide(SECOND);
                    wall.fraction = fraction;
                    seconds.floor().clamp(-1, 99) as i64
                }
                _ => integer(cx, value).and_then(|number| cx.to_i64(number))?,
            };
        }
        Ok(wall)
    }

    /// The nanoseconds since 1970, were this UTC.
    fn nanoseconds(&self, cx: &Cx<'_>) -> Result<Exact> {
        let complain = |name: &str| Err(cx.argument_error(format!("{name} out of range")));
        for (index, (field, &value)) in FIELDS.iter().zip(&self.fields).enumerate() {
            let most = if index > 2 && self.fields[2] == 24 { 0 } else { field.most };
            if !(field.least..=most).contains(&value) {
                return complain(if (0..field.absurd).contains(&value) { field.name } else { "argument" });
            }
        }
        if !(0..SECOND).contains(&self.fraction.floor()) {
            return complain("subsecx");
        }
        if self.year.unsigned_abs() > MOST_YEARS {
            return Err(out_of_range(cx));
        }
        let seconds = calendar::seconds_at(self.year, self.fields.map(|field| field as i32));
        Ok(Exact::Whole(seconds).times(SECOND).plus(&self.fraction))
    }
}

fn integer<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Value<'s>> {
    let Some(text) = value.as_str() else { return cx.to_integer(value) };
    // A leading zero does not mean octal here.
    match str::from_utf8(text.bytes(cx)).ok().and_then(|digits| digits.trim().parse::<i64>().ok()) {
        Some(number) => cx.integer(number),
        None => to_integer(cx, value),
    }
}

fn real<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Exact> {
    let number = if value.as_str().is_some() { integer(cx, value)? } else { value };
    Exact::convert(cx, number)
}

fn month<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<i64> {
    let text = if value.is_integer() { None } else { cx.try_to_str(value)? };
    let is_named = |name: &&str| text.is_some_and(|text| text.bytes(cx).eq_ignore_ascii_case(&name.as_bytes()[..3]));
    match MONTHS.iter().position(is_named) {
        Some(index) => Ok(index as i64 + 1),
        None => integer(cx, text.map_or(value, Str::value)).and_then(|number| cx.to_i64(number)),
    }
}

fn clock(cx: &mut Cx<'_>) -> Result<Exact> {
    let elapsed =
        cx.os().time_on(libc::CLOCK_REALTIME as i64).map_err(|error| system_error(cx, &error, "clock_gettime"))?;
    Ok(Exact::Whole(elapsed.as_nanos() as i128))
}

/// `Time.now(in: nil) -> Time`
fn now<'s>(cx: &mut Cx<'s>, this: Module<'s>, keywords: Keywords<'s>) -> Result<Value<'s>> {
    let [zone] = keywords.take(cx, [sym!("in")])?;
    let nanoseconds = clock(cx)?;
    let view = Choice::read(cx, this, zone, Direction::FromUtc)?.lazy_view(cx, &nanoseconds)?;
    Time::create(cx, this, &nanoseconds, &view)
}

/// `Time.at(seconds_or_time, subsecond = 0, unit = :microsecond, in: nil) -> Time`
fn at<'s>(
    cx: &mut Cx<'s>,
    this: Module<'s>,
    seconds: Value<'s>,
    subsecond: Option<Value<'s>>,
    unit: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<Value<'s>> {
    let [zone] = keywords.take(cx, [sym!("in")])?;
    let (nanoseconds, mut choice) = match (Time::of(cx, seconds)?, subsecond) {
        (Some(time), None) => (time.nanoseconds.clone(), Choice::of(cx, &time)?),
        (_, None) => (Exact::convert(cx, seconds)?.times(SECOND), Choice::Local),
        (_, Some(subsecond)) => {
            let scale = unit.map_or(Ok(1000), |unit| nanoseconds_in(cx, unit))?;
            let whole = Exact::convert(cx, seconds)?.times(SECOND);
            (whole.plus(&Exact::convert(cx, subsecond)?.times(scale)), Choice::Local)
        }
    };
    if zone.is_some_and(|zone| !zone.is_nil()) {
        choice = Choice::read(cx, this, zone, Direction::FromUtc)?;
    }
    let view = choice.lazy_view(cx, &nanoseconds)?;
    Time::create(cx, this, &nanoseconds, &view)
}

fn nanoseconds_in(cx: &mut Cx<'_>, unit: Value<'_>) -> Result<i128> {
    match unit.as_sym().map_or(&b""[..], |unit| cx.sym_name(unit)) {
        b"millisecond" => Ok(1_000_000),
        b"microsecond" | b"usec" => Ok(1000),
        b"nanosecond" | b"nsec" => Ok(1),
        _ => {
            let unit = cx.to_s(unit)?;
            Err(cx.argument_error(format!("unexpected unit: {}", unit.text(cx))))
        }
    }
}

/// `Time.utc(year, month = 1, day = 1, hour = 0, min = 0, sec = 0, usec = 0) -> Time`, or the ten values of `to_a`.
fn utc<'s>(cx: &mut Cx<'s>, this: Module<'s>, arguments: Rest<'s>) -> Result<Value<'s>> {
    from_fields(cx, this, &arguments, &Choice::Utc)
}

/// `Time.local(...) -> Time`, with the arguments of `Time.utc`.
fn local<'s>(cx: &mut Cx<'s>, this: Module<'s>, arguments: Rest<'s>) -> Result<Value<'s>> {
    from_fields(cx, this, &arguments, &Choice::Local)
}

fn from_fields<'s>(cx: &mut Cx<'s>, class: Module<'s>, given: &[Value<'s>], zone: &Choice<'s>) -> Result<Value<'s>> {
    let (wall, is_dst) = match *given {
        [second, minute, hour, day, month, year, _, _, is_dst, _] => {
            (Wall::read(cx, &[year, month, day, hour, minute, second])?, Some(is_dst.is_truthy()))
        }
        [_, _, _, _, _, _, microseconds] if !microseconds.is_nil() => {
            let wall = Wall::read(cx, given)?;
            (Wall { fraction: real(cx, microseconds)?.times(1000), ..wall }, None)
        }
        _ if (1..=8).contains(&given.len()) => (Wall::read(cx, given)?, None),
        _ => return Err(cx.arity_error(given.len(), 1, Some(8))),
    };
    let (nanoseconds, view) = zone.resolve(cx, &wall.nanoseconds(cx)?, is_dst)?;
    Time::create(cx, class, &nanoseconds, &view)
}

/// `Time.new(year = now, month = 1, day = 1, hour = 0, min = 0, sec = 0, zone = nil, in: nil, precision: 9)`, or
/// `Time.new("2024-12-25 00:00:00 +09:00")`
fn initialize<'s>(cx: &mut Cx<'s>, this: Value<'s>, arguments: Rest<'s>, keywords: Keywords<'s>) -> Result<()> {
    let [named_zone, precision] = keywords.take(cx, [sym!("in"), sym!("precision")])?;
    let (class, named_zone) = (cx.class_of(this), named_zone.filter(|zone| !zone.is_nil()));
    if cx.try_ivar(this, sym!("%nanoseconds")).is_some() {
        return Err(cx.type_error("already initialized Time"));
    }
    let (wall, zone) = match (&arguments[..], arguments.first().and_then(|first| first.as_str())) {
        ([], _) => {
            let nanoseconds = clock(cx)?;
            let view = Choice::read(cx, class, named_zone, Direction::FromUtc)?.lazy_view(cx, &nanoseconds)?;
            return Time::fill(cx, this, &nanoseconds, &view);
        }
        ([_], Some(text)) => parse::read(cx, text, precision)?,
        (&[_, _, _, _, _, _, zone], _) if !zone.is_nil() && named_zone.is_some() => {
            return Err(cx.argument_error("timezone argument given as positional and keyword arguments"));
        }
        _ if arguments.len() > 7 => return Err(cx.arity_error(arguments.len(), 0, Some(7))),
        _ => (Wall::read(cx, &arguments)?, arguments.get(6).copied().filter(|zone| !zone.is_nil())),
    };
    let zone = zone.or(named_zone);
    let season = zone.and_then(Value::as_sym).filter(|name| [sym!("dst"), sym!("std")].contains(name));
    let choice = Choice::read(cx, class, zone.filter(|_| season.is_none()), Direction::ToUtc)?;
    let (nanoseconds, view) = choice.resolve(cx, &wall.nanoseconds(cx)?, season.map(|name| name == sym!("dst")))?;
    Time::fill(cx, this, &nanoseconds, &view)
}
