//! A Time as text.

use super::SECOND;
use super::calendar::year_length;
use super::exact::Exact;
use super::object::{Time, Zone, whole_seconds};
use super::strftime::{self, Dialect, Moment};
use super::zone::time_for_zone;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::TIME,
    &[
        method!("strftime", format),
        method!("to_s", to_s),
        method!("inspect", inspect),
        method!("ctime", ctime),
        method!("asctime", ctime),
        method!("xmlschema", xmlschema),
        method!("iso8601", xmlschema),
    ],
);

/// What `strftime` needs of a Time, but for the name of its zone.
fn moment<'s>(cx: &mut Cx<'s>, time: &Time<'s>) -> Result<Moment> {
    let civil = time.civil(cx)?;
    Ok(Moment {
        civil,
        year_lengths: [year_length(civil.year - 1), year_length(civil.year)],
        seconds: whole_seconds(cx, &time.nanoseconds)?,
        fraction: time.fraction(),
        offset: ((time.view(cx)?.offset.times(2).floor() + 1) >> 1) as i32,
        zone: Vec::new(),
        dialect: if time.is_utc(cx) { Dialect::UtcTime } else { Dialect::Time },
    })
}

/// What `%Z` shows. A script's zone is asked in each of the ways that it may know.
fn zone_name<'s>(cx: &mut Cx<'s>, time: &Time<'s>) -> Result<Vec<u8>> {
    let name = match time.zone(cx) {
        Zone::Object(zone) => {
            let (asked, directive) = (time_for_zone(cx, whole_seconds(cx, &time.nanoseconds)?)?, cx.string("%Z")?);
            let mut answer = cx.try_call(zone, sym!("abbr"), &[asked])?;
            if answer.is_none() {
                answer = cx.try_call(zone, sym!("strftime"), &[directive.value(), asked])?;
            }
            answer.map_or_else(|| cx.try_call(zone, sym!("name"), &[]), |name| Ok(Some(name)))?.unwrap_or(Value::NIL)
        }
        _ => super::fields::zone(cx, time.clone())?,
    };
    Ok(cx.to_s(name)?.bytes(cx).to_vec())
}

/// `strftime(format) -> String`
fn format<'s>(cx: &mut Cx<'s>, this: Time<'s>, format: Str<'s>) -> Result<Str<'s>> {
    let mut moment = moment(cx, &this)?;
    if format.bytes(cx).contains(&b'Z') {
        moment.zone = zone_name(cx, &this)?;
    }
    strftime::format_string(cx, &moment, format)
}

fn ascii<'s>(cx: &mut Cx<'s>, time: &Time<'s>, format: &str) -> Result<Str<'s>> {
    let moment = moment(cx, time)?;
    strftime::format(cx, &moment, Encoding::US_ASCII, format.as_bytes())
}

fn to_s<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<Str<'s>> {
    ascii(cx, &this, if this.is_utc(cx) { "%F %T UTC" } else { "%F %T %z" })
}

/// `inspect -> String`, which loses nothing of the second or the offset.
fn inspect<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<Str<'s>> {
    let fraction = match this.fraction() {
        Exact::Whole(0) => String::new(),
        Exact::Whole(nanoseconds) => format!(".{nanoseconds:09}").trim_end_matches('0').to_owned(),
        finer => {
            let (numerator, denominator) = finer.over(SECOND).parts();
            format!(" {numerator}/{denominator}")
        }
    };
    let zone = match moment(cx, &this)?.offset.abs() % 60 {
        _ if this.is_utc(cx) => "UTC".to_owned(),
        0 => "%z".to_owned(),
        seconds => format!("%z{seconds:02}"),
    };
    ascii(cx, &this, &format!("%F %T{fraction} {zone}"))
}

fn ctime<'s>(cx: &mut Cx<'s>, this: Time<'s>) -> Result<Str<'s>> {
    ascii(cx, &this, "%c")
}

/// `xmlschema(places = 0) -> String`
fn xmlschema<'s>(cx: &mut Cx<'s>, this: Time<'s>, places: Option<i64>) -> Result<Str<'s>> {
    let fraction = places.filter(|&places| places > 0).map(|places| format!(".%{places}N")).unwrap_or_default();
    ascii(cx, &this, &format!("%FT%T{fraction}{}", if this.is_utc(cx) { "Z" } else { "%:z" }))
}
