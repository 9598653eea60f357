//! Reads a timestamp as programs write it, such as `2001-02-03 04:05:06.7 +0900`, which takes no guessing.

use inlay_corelib::library::prelude::*;

use crate::reader::{Reader, fraction};
use crate::zones;

#[derive(Default)]
struct Timestamp<'t> {
    /// The year, month and day.
    date: [i64; 3],
    hour: Option<i64>,
    minute: Option<i64>,
    second: Option<i64>,
    fraction: Option<&'t [u8]>,
    zone: Option<&'t [u8]>,
}

/// Which readers a timestamp is for.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// It has a `T` and no spaces.
    Standard,
    Any,
}

fn read(mut text: Reader<'_>, form: Form) -> Option<Timestamp<'_>> {
    let field = |text: &mut Reader<'_>, separators: &[u8]| text.one_of(separators).and_then(|_| text.fixed_number(2));
    let date = [text.fixed_number(4)?, field(&mut text, b"-")?, field(&mut text, b"-")?];
    let mut stamp = Timestamp { date, ..Timestamp::default() };
    if text.0.is_empty() {
        return Some(stamp);
    }
    stamp.hour = Some(field(&mut text, if form == Form::Any { b"T " } else { b"T" })?);
    stamp.minute = Some(field(&mut text, b":")?);
    if text.0.starts_with(b":") {
        stamp.second = Some(field(&mut text, b":")?);
        if text.one_of(b".").is_some() {
            stamp.fraction = Some(text.numeral(b"", usize::MAX)?);
        }
    }
    if text.0.is_empty() {
        return Some(stamp);
    }
    if form == Form::Any {
        text.one_of(b" ");
    }
    stamp.zone = Some(text.0);
    let is_zone = match text.0 {
        b"Z" => true,
        b"UTC" | b"GMT" => form == Form::Any,
        &[b'+' | b'-', a, b, c, d] | &[b'+' | b'-', a, b, b':', c, d] => [a, b, c, d].iter().all(u8::is_ascii_digit),
        _ => false,
    };
    is_zone.then_some(stamp)
}

/// `Native.timestamp(text, is_standard) -> Hash or nil`: the fields, if the whole text is a timestamp.
pub fn timestamp<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>, is_standard: bool) -> Result<Option<Hash<'s>>> {
    let bytes = ByteBuffer::from_slice(cx, text.bytes(cx))?;
    let Some(stamp) = read(Reader(&bytes), if is_standard { Form::Standard } else { Form::Any }) else {
        return Ok(None);
    };
    let found = cx.hash_with_capacity(if stamp.hour.is_some() { 8 } else { 3 })?;
    let [year, month, day] = stamp.date.map(Some);
    let numbers = [
        (sym!(cx, "year"), year),
        (sym!(cx, "mon"), month),
        (sym!(cx, "mday"), day),
        (sym!(cx, "hour"), stamp.hour),
        (sym!(cx, "min"), stamp.minute),
        (sym!(cx, "sec"), stamp.second),
    ];
    for (name, number) in numbers {
        if let Some(number) = number {
            found.insert(cx, name, cx.integer(number)?)?;
        }
    }
    if let Some(digits) = stamp.fraction {
        let fraction = fraction(cx, digits)?;
        found.insert(cx, sym!(cx, "sec_fraction"), fraction)?;
    }
    if let Some(zone) = stamp.zone {
        let offset = zones::offset(cx, zone)?;
        found.insert(cx, sym!(cx, "zone"), cx.string_in(text.encoding(cx), zone)?)?;
        found.insert(cx, sym!(cx, "offset"), offset)?;
    }
    Ok(Some(found))
}
