//! The part of the `date` library that it shares with Time: `strftime`. The rest is in `lib/date.rb`.

use super::{module_under, open};
use crate::prelude::*;
use crate::time::calendar::Civil;
use crate::time::exact::{Exact, out_of_range};
use crate::time::strftime::{Dialect, Moment, format_string};

static FORMAT: MethodRow = method!("format", format).singleton();

pub fn install(cx: &mut Cx<'_>) -> Result<()> {
    let object = cx.module(class::OBJECT);
    let date = open(cx, object, sym!("Date"), cx.new_class(object)?)?;
    module_under(cx, date, sym!("Native"))?.define_builtin(cx, &FORMAT)
}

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
