//! `strftime` for a Date, which shares the work with Time.

use inlay_corelib::library::exports::time::{
    Civil, Dialect, Exact, Moment, floored_division, format_string, out_of_range,
};
use inlay_corelib::library::prelude::*;

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400;
/// The day number of 1 January 1970.
const EPOCH: i128 = 2_440_588;

/// `Native.format(format, [day number, year, month, day, nanoseconds, offset], date) -> String`
pub fn format<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    format: Str<'s>,
    fields: Array<'s>,
    date: Value<'s>,
) -> Result<Str<'s>> {
    let field = |cx: &Cx<'s>, index| fields.get(cx, index).unwrap_or(Value::NIL);
    let exact = |cx: &Cx<'s>, index| Exact::of(cx, field(cx, index))?.ok_or_else(|| out_of_range(cx));
    let (number, year) = (exact(cx, 0)?.floor(), exact(cx, 1)?.floor());
    if year.unsigned_abs() > 1 << 88 {
        return Err(out_of_range(cx));
    }
    let (clock, fraction) = exact(cx, 4)?.divide(SECOND);
    let clock = clock.floor().clamp(0, DAY) as i32;
    let (month, day, offset) = (small(field(cx, 2)), small(field(cx, 3)), small(field(cx, 5)));
    let shows_zone = format.bytes(cx).iter().any(|byte| matches!(byte, b'Z' | b'+'));
    // These take longer to find than all the rest, and few formats show them.
    let shows_year = format.bytes(cx).iter().any(|byte| matches!(byte, b'G' | b'g' | b'j' | b'U' | b'V' | b'W'));
    let [year_day, last_year, this_year] = if shows_year { year_fields(cx, date)? } else { [0; 3] };
    let (hour, minute, second) = (clock / 3600, clock / 60 % 60, clock % 60);
    let (month, weekday) = (month.clamp(1, 12), floored_division(number + 1, 7).1 as i32);
    let moment = Moment {
        civil: Civil { year, month, day, hour, minute, second, weekday, year_day },
        year_lengths: [last_year, this_year],
        seconds: (number - EPOCH) * DAY + i128::from(clock - offset),
        fraction,
        offset,
        zone: if shows_zone { zone_name(offset) } else { Vec::new() },
        dialect: Dialect::Date,
    };
    format_string(cx, &moment, format)
}

fn small(field: Value<'_>) -> i32 {
    field.as_int().unwrap_or(0).clamp(-86_400, 86_400) as i32
}

/// The day of the year, and the lengths of last year and this.
fn year_fields(cx: &mut Cx<'_>, date: Value<'_>) -> Result<[i32; 3]> {
    let fields = cx.call(date, sym!(cx, "__year_fields"), &[])?;
    let fields = cx.to_ary(fields)?;
    Ok(std::array::from_fn(|index| fields.get(cx, index).map_or(0, small)))
}

fn zone_name(offset: i32) -> Vec<u8> {
    let sign = if offset < 0 { '-' } else { '+' };
    format!("{sign}{:02}:{:02}", offset.abs() / 3600, offset.abs() / 60 % 60).into_bytes()
}
