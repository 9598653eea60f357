//! The `date` and `time` libraries. They are in Ruby, but for `strftime`, which Date shares with Time.

#![forbid(unsafe_code)]

use inlay_corelib::library::exports::time::{Civil, Dialect, Exact, Moment, format_string, out_of_range};
use inlay_corelib::library::prelude::*;

pub static LIBRARY: Library = Library {
    symbols: &[],
    features: &[
        feature!(opaque "date").defining(CLASSES),
        feature!(opaque "date/creation"),
        feature!(opaque "date/date_time"),
        feature!(opaque "date/day_count"),
        feature!(opaque "date/fields"),
        feature!(opaque "date/formats"),
        feature!(opaque "date/guess"),
        feature!("date/infinity"),
        feature!(opaque "date/reading"),
        feature!(opaque "date/standards"),
        feature!(opaque "date/template"),
        feature!(opaque "date/zones"),
        feature!("time"),
    ],
};

static CLASSES: &[Definition] =
    &[Definition::class("Date", &[]), Definition::module("Date::Native", &[&[method!("format", format).singleton()]])];

/// `Native.format(format, year, seconds since 1970, nanoseconds, fields) -> String`. The `fields` are the month, day,
/// weekday, second of the day and offset, and perhaps the day of the year and the lengths of last year and this.
fn format<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    format: Str<'s>,
    year: Exact,
    seconds: Exact,
    fraction: Exact,
    fields: Array<'s>,
) -> Result<Str<'s>> {
    let field = |index| fields.get(cx, index).and_then(Value::as_int).unwrap_or(0).clamp(-86_400, 86_400) as i32;
    let [month, day, weekday, clock, offset, year_day, last_year, this_year] = std::array::from_fn(field);
    let (year, seconds) = (year.floor(), seconds.floor());
    if year.unsigned_abs() > 1 << 88 {
        return Err(out_of_range(cx));
    }
    let (month, weekday) = (month.clamp(1, 12), weekday.clamp(0, 6));
    let (hour, minute, second) = (clock / 3600, clock / 60 % 60, clock % 60);
    let sign = if offset < 0 { '-' } else { '+' };
    let moment = Moment {
        civil: Civil { year, month, day, hour, minute, second, weekday, year_day },
        year_lengths: [last_year, this_year],
        seconds,
        fraction,
        offset,
        zone: format!("{sign}{:02}:{:02}", offset.abs() / 3600, offset.abs() / 60 % 60).into_bytes(),
        dialect: Dialect::Date,
    };
    format_string(cx, &moment, format)
}
