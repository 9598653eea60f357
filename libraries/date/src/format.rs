//! `strftime` for a Date, which shares the work with Time.

use inlay_corelib::library::exports::time::{Civil, Dialect, Exact, Moment, format_string, out_of_range};
use inlay_corelib::library::prelude::*;

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400;
/// The day number of 1 January 1970.
const EPOCH: i128 = 2_440_588;

/// `Native.format(date, format) -> String`
pub fn format<'s>(cx: &mut Cx<'s>, _: Value<'s>, date: Value<'s>, format: Str<'s>) -> Result<Str<'s>> {
    let exact = |cx: &mut Cx<'s>, name| Exact::convert(cx, cx.ivar(date, name));
    let (number, year) = (exact(cx, sym!(cx, "%jd"))?.floor(), exact(cx, sym!(cx, "%year"))?.floor());
    if year.unsigned_abs() > 1 << 88 {
        return Err(out_of_range(cx));
    }
    let (clock, fraction) = exact(cx, sym!(cx, "%clock"))?.divide(SECOND);
    let clock = clock.floor().clamp(0, DAY) as i32;
    let [month, day, offset] =
        [sym!(cx, "%month"), sym!(cx, "%day"), sym!(cx, "%offset")].map(|name| small(cx.ivar(date, name)));
    let shows = |cx: &Cx<'_>, letters: &[u8]| format.bytes(cx).iter().any(|byte| letters.contains(byte));
    // These take longer to find than all the rest, and few formats show them.
    let [year_day, last_year, this_year] = if shows(cx, b"GgjUVW") { year_fields(cx, date)? } else { [0; 3] };
    let (hour, minute, second) = (clock / 3600, clock / 60 % 60, clock % 60);
    let (month, weekday) = (month.clamp(1, 12), (number + 1).rem_euclid(7) as i32);
    let moment = Moment {
        civil: Civil { year, month, day, hour, minute, second, weekday, year_day },
        year_lengths: [last_year, this_year],
        seconds: (number - EPOCH) * DAY + i128::from(clock - offset),
        fraction,
        offset,
        zone: if shows(cx, b"Z+") { zone_name(offset) } else { Vec::new() },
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
