//! Zones: how each kind sees an instant, which instant a clock on its wall shows, and moving a Time between them.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::SECOND;
use super::calendar::{self, DAY, DAYS_PER_CYCLE};
use super::exact::Exact;
use super::object::{Time, View, Zone, whole_seconds};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::TIME,
    &[
        method!("localtime", localtime),
        method!("getlocal", getlocal),
        method!("utc", to_utc),
        method!("gmtime", to_utc),
        method!("getutc", getutc),
        method!("getgm", getutc),
    ],
);

/// The years 2400 and -9000, in seconds. Zones only repeat after the one, and never change before the other.
const RULES_REPEAT: i128 = 13_569_465_600;
const BEFORE_RULES: i128 = -346_179_744_000;

/// The zone that a script asks for.
#[derive(Clone)]
pub enum Choice<'s> {
    Utc,
    Local,
    Offset(Exact),
    Object(Value<'s>),
}

/// Which way a zone object must be able to convert.
#[derive(Clone, Copy)]
pub enum Direction {
    FromUtc,
    ToUtc,
}

impl Direction {
    fn method(self) -> Sym {
        match self {
            Direction::FromUtc => sym!("utc_to_local"),
            Direction::ToUtc => sym!("local_to_utc"),
        }
    }
}

impl<'s> Choice<'s> {
    /// What `value` stands for. A name that is no offset goes to `class.find_timezone`.
    pub fn read(cx: &mut Cx<'s>, class: Module<'_>, value: Option<Value<'s>>, direction: Direction) -> Result<Self> {
        let Some(value) = value.filter(|value| !value.is_nil()) else { return Ok(Choice::Local) };
        let is_plain = value.is_integer() || value.as_str().is_some();
        if !is_plain && cx.responds_to(value, direction.method(), true)? {
            return Ok(Choice::Object(value));
        }
        let Some(name) = cx.try_to_str(value)? else {
            return Exact::convert(cx, value).and_then(|offset| checked_offset(cx, offset)).map(Choice::Offset);
        };
        match name.bytes(cx) {
            b"Z" | b"-00:00" | b"-0000" | b"-00" => return Ok(Choice::Utc),
            text if text.eq_ignore_ascii_case(b"UTC") => return Ok(Choice::Utc),
            _ => {}
        }
        if let Some(offset) = parse_offset(name.bytes(cx)) {
            return checked_offset(cx, Exact::Whole(offset.into())).map(Choice::Offset);
        }
        find_timezone(cx, class, name)?.map(Choice::Object).ok_or_else(|| {
            let forms = r#""+HH:MM", "-HH:MM", "UTC" or "A".."I","K".."Z""#;
            cx.argument_error(format!("{forms} expected for utc_offset: {}", name.text(cx)))
        })
    }

    /// The zone that `time` is in, for another instant.
    pub fn of(cx: &mut Cx<'s>, time: &Time<'s>) -> Result<Self> {
        Ok(match time.zone(cx) {
            Zone::Utc => Choice::Utc,
            Zone::Local(_) => Choice::Local,
            Zone::Fixed(_) => Choice::Offset(time.view(cx)?.offset),
            Zone::Object(object) => Choice::Object(object),
        })
    }

    /// How the zone sees an instant.
    pub fn view(&self, cx: &mut Cx<'s>, nanoseconds: &Exact) -> Result<View<'s>> {
        match *self {
            Choice::Utc => Ok(View::UTC),
            Choice::Local => local_view(cx, nanoseconds.divide(SECOND).0.floor()),
            Choice::Offset(ref offset) => Ok(View::fixed(offset.clone())),
            Choice::Object(zone) => object_view(cx, zone, whole_seconds(cx, nanoseconds)?, Direction::FromUtc),
        }
    }

    /// Like [`view`](Self::view), but leaves the local zone to be asked later.
    #[inline]
    pub fn lazy_view(&self, cx: &mut Cx<'s>, nanoseconds: &Exact) -> Result<View<'s>> {
        if let Choice::Local = self { Ok(View::LOCAL_UNASKED) } else { self.view(cx, nanoseconds) }
    }

    /// The instant at which the zone's clocks show `wall`, counted in nanoseconds as if it were UTC. Of a time that
    /// they show twice it is the second, unless `is_dst` asks for summer time.
    pub fn resolve(&self, cx: &mut Cx<'s>, wall: &Exact, is_dst: Option<bool>) -> Result<(Exact, View<'s>)> {
        let seconds = whole_seconds(cx, wall)?;
        let view = match *self {
            Choice::Local => {
                let offset = cx.os().with_local_zone(|zone| offset_for_wall(zone, seconds, is_dst));
                return Ok((wall.minus(&Exact::Whole(offset * SECOND)), local_view(cx, seconds - offset)?));
            }
            Choice::Object(zone) => object_view(cx, zone, seconds, Direction::ToUtc)?,
            _ => self.view(cx, wall)?,
        };
        Ok((wall.minus(&view.offset.times(SECOND)), view))
    }
}

pub fn find_timezone<'s>(cx: &mut Cx<'s>, class: Module<'_>, name: Str<'_>) -> Result<Option<Value<'s>>> {
    Ok(cx.try_call(class, sym!("find_timezone"), &[name.value()])?.filter(|zone| !zone.is_nil()))
}

pub fn checked_offset(cx: &Cx<'_>, offset: Exact) -> Result<Exact> {
    let is_within_a_day = Exact::Whole(-DAY) < offset && offset < Exact::Whole(DAY);
    if is_within_a_day { Ok(offset) } else { Err(cx.argument_error("utc_offset out of range")) }
}

/// The seconds in `+HH`, `+HH:MM` or `+HH:MM:SS`, with or without the colons, or in a military zone's letter.
fn parse_offset(text: &[u8]) -> Option<i32> {
    let (sign, digits) = match *text {
        [letter @ b'A'..=b'I'] => return Some(i32::from(letter - b'A' + 1) * 3600),
        [letter @ b'K'..=b'M'] => return Some(i32::from(letter - b'A') * 3600),
        [letter @ b'N'..=b'Y'] => return Some(i32::from(letter - b'M') * -3600),
        [b'+', ref digits @ ..] => (1, digits),
        [b'-', ref digits @ ..] => (-1, digits),
        _ => return None,
    };
    let pairs = match *digits {
        [a, b] => [[a, b], *b"00", *b"00"],
        [a, b, c, d] | [a, b, b':', c, d] => [[a, b], [c, d], *b"00"],
        [a, b, c, d, e, f] | [a, b, b':', c, d, b':', e, f] => [[a, b], [c, d], [e, f]],
        _ => return None,
    };
    let number = |[tens, ones]: [u8; 2]| Some(char::from(tens).to_digit(10)? * 10 + char::from(ones).to_digit(10)?);
    let [Some(hours), Some(minutes @ ..60), Some(seconds @ ..60)] = pairs.map(number) else { return None };
    Some(sign * (hours * 3600 + minutes * 60 + seconds) as i32)
}

/// An instant that zones treat as they do the one at `seconds`, and that is within the range of their tables.
fn timestamp(seconds: i128) -> Timestamp {
    let seconds = match seconds {
        RULES_REPEAT.. => RULES_REPEAT + (seconds - RULES_REPEAT) % (DAYS_PER_CYCLE * DAY),
        _ => seconds.max(BEFORE_RULES),
    };
    Timestamp::from_second(seconds as i64).unwrap_or_default()
}

fn local_view<'s>(cx: &Cx<'s>, seconds: i128) -> Result<View<'s>> {
    cx.os().with_local_zone(|zone| {
        let about = zone.to_offset_info(timestamp(seconds));
        let name = if zone.is_unknown() { "" } else { about.abbreviation() };
        let zone = Zone::Local(Some(cx.intern(name.as_bytes())?));
        Ok(View { zone, offset: Exact::Whole(about.offset().seconds().into()), is_dst: about.dst().is_dst() })
    })
}

/// A time that the clocks skipped is read with the offset from before they did.
fn offset_for_wall(zone: &TimeZone, wall: i128, is_dst: Option<bool>) -> i128 {
    let offset_at = |seconds| i128::from(zone.to_offset(timestamp(seconds)).seconds());
    let (before, after) = (offset_at(wall - DAY), offset_at(wall + DAY));
    let holds = |offset| offset_at(wall - offset) == offset;
    if holds(after) && (!holds(before) || is_dst != Some(true)) { after } else { before }
}

/// Asks a script's zone to convert the time at `seconds`, and finds the offset from its answer.
fn object_view<'s>(cx: &mut Cx<'s>, zone: Value<'s>, seconds: i128, direction: Direction) -> Result<View<'s>> {
    let asked = time_for_zone(cx, seconds)?;
    let answer = cx.call(zone, direction.method(), &[asked])?;
    let offset = match direction {
        Direction::FromUtc => wall_seconds(cx, answer)?.minus(&Exact::Whole(seconds)),
        Direction::ToUtc => Exact::Whole(seconds).minus(&utc_seconds(cx, answer)?),
    };
    let offset = checked_offset(cx, offset)?;
    let is_dst = cx.try_call(zone, sym!("dst?"), &[asked])?.is_some_and(Value::is_truthy);
    Ok(View { zone: Zone::Object(zone), offset, is_dst })
}

/// What the methods of a script's zone are given.
pub fn time_for_zone<'s>(cx: &mut Cx<'s>, seconds: i128) -> Result<Value<'s>> {
    Time::create(cx, cx.module(class::TIME), &Exact::Whole(seconds).times(SECOND), &View::UTC)
}

fn utc_seconds<'s>(cx: &mut Cx<'s>, answer: Value<'s>) -> Result<Exact> {
    let seconds = cx.call(answer, sym!("to_i"), &[])?;
    Exact::convert(cx, seconds)
}

/// What the fields of `answer` show, whatever zone it says that it is in.
fn wall_seconds<'s>(cx: &mut Cx<'s>, answer: Value<'s>) -> Result<Exact> {
    if answer.is_integer() {
        return Exact::convert(cx, answer);
    }
    let mut field = |name| cx.call(answer, name, &[]).and_then(|number| cx.to_i64(number));
    let year = field(sym!("year"))?;
    let mut fields = [0; 5];
    for (place, name) in fields.iter_mut().zip([sym!("mon"), sym!("mday"), sym!("hour"), sym!("min"), sym!("sec")]) {
        *place = field(name)?.clamp(0, 99) as i32;
    }
    Ok(Exact::Whole(calendar::seconds_at(year.into(), fields)))
}

fn view_from<'s>(cx: &mut Cx<'s>, time: &Time<'s>, zone: Option<Value<'s>>) -> Result<View<'s>> {
    match Choice::read(cx, cx.class_of(time.object), zone, Direction::FromUtc)? {
        Choice::Local if matches!(time.zone(cx), Zone::Local(_) | Zone::Object(_)) => time.view(cx),
        choice => choice.view(cx, &time.nanoseconds),
    }
}

/// `localtime(zone = nil) -> self`
fn localtime<'s>(cx: &mut Cx<'s>, this: Time<'s>, zone: Option<Value<'s>>) -> Result<Value<'s>> {
    if zone.is_some_and(|zone| !zone.is_nil()) || matches!(this.view(cx)?.zone, Zone::Utc | Zone::Fixed(_)) {
        let view = view_from(cx, &this, zone)?;
        Time::set_view(cx, this.object, &view)?;
    }
    Ok(this.object)
}

/// `getlocal(zone = nil) -> Time`
fn getlocal<'s>(cx: &mut Cx<'s>, this: Time<'s>, zone: Option<Value<'s>>) -> Result<Value<'s>> {
    let view = view_from(cx, &this, zone)?;
    Time::create(cx, cx.class_of(this.object), &this.nanoseconds, &view)
}

/// `utc -> self`
fn to_utc<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<Value<'s>> {
    if !this.is_utc(cx) {
        Time::set_view(cx, this.object, &View::UTC)?;
    }
    Ok(this.object)
}

/// `getutc -> Time`
fn getutc<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<Value<'s>> {
    Time::create(cx, cx.class_of(this.object), &this.nanoseconds, &View::UTC)
}
