//! A Time as `Marshal` keeps it: its fields in UTC in two words, and what they cannot hold in variables of the string.

use num_traits::ToPrimitive;

use super::SECOND;
use super::calendar::{self, Civil};
use super::exact::Exact;
use super::object::{Time, View, Zone, whole_seconds};
use super::zone::{Choice, checked_offset, find_timezone};
use crate::marshal::number;
use crate::prelude::*;

pub static METHODS: Topic =
    Topic::new(class::TIME, &[method!("_dump", dump).private(), method!("_load", load).private_singleton()]);

/// The variables, which have no `@`, in the order in which they are written.
pub const DUMP_VARIABLES: [Sym; 5] =
    [sym!("nano_num"), sym!("nano_den"), sym!("submicro"), sym!("offset"), sym!("zone")];

/// The years that fit the first word. The distance to any other follows the second.
const FIRST_YEAR: i128 = 1900;
const LAST_YEAR: i128 = FIRST_YEAR + 0xFFFF;
const HAS_FIELDS: u32 = 1 << 31;
const IS_UTC: u32 = 1 << 30;

/// `_dump(limit = nil) -> String`
fn dump<'s>(cx: &mut Cx<'s>, this: Time<'s>, _: Option<Value<'s>>) -> Result<Str<'s>> {
    let civil = Civil::at(whole_seconds(cx, &this.nanoseconds)?);
    let (microseconds, nanoseconds) = this.fraction().divide(1000);
    let year = civil.year.clamp(FIRST_YEAR, LAST_YEAR);
    let date = ((year - FIRST_YEAR) as i32) << 14 | (civil.month - 1) << 10 | civil.day << 5 | civil.hour;
    let date = HAS_FIELDS | if this.is_utc(cx) { IS_UTC } else { 0 } | date as u32;
    let clock = (civil.minute as u32) << 26 | (civil.second as u32) << 20 | microseconds.floor() as u32;
    let mut bytes = [date.to_le_bytes(), clock.to_le_bytes()].concat();
    if year != civil.year {
        let distance = BigInt::from(civil.year.abs_diff(year)).to_bytes_le().1;
        number::write_long(&mut bytes, distance.len() as i64);
        bytes.extend(distance);
    }
    let text = cx.string_in(Encoding::BINARY, bytes)?;
    copy_variables(cx, this.object, text.value())?;
    keep_nanoseconds(cx, text, &nanoseconds)?;
    if !this.is_utc(cx) {
        let offset = this.view(cx)?.offset.value(cx)?;
        cx.set_ivar(text, sym!("offset"), offset)?;
    }
    let zone = match this.zone(cx) {
        Zone::Object(zone) => cx.call(zone, sym!("name"), &[])?,
        _ => super::fields::zone(cx, this)?,
    };
    cx.set_ivar(text, sym!("zone"), zone).map(|()| text)
}

/// Keeps what is finer than a microsecond, exactly and also as the three decimal digits that old Rubies read.
fn keep_nanoseconds(cx: &mut Cx<'_>, text: Str<'_>, nanoseconds: &Exact) -> Result<()> {
    if *nanoseconds != Exact::ZERO {
        let (numerator, denominator) = nanoseconds.parts();
        cx.set_ivar(text, sym!("nano_num"), cx.big_integer(numerator)?)?;
        cx.set_ivar(text, sym!("nano_den"), cx.big_integer(denominator)?)?;
    }
    let whole = nanoseconds.floor();
    if whole != 0 {
        let digits = [(((whole / 100) << 4) | (whole / 10 % 10)) as u8, ((whole % 10) << 4) as u8];
        let digits = cx.string_in(Encoding::BINARY, &digits[..if digits[1] == 0 { 1 } else { 2 }])?;
        cx.set_ivar(text, sym!("submicro"), digits)?;
    }
    Ok(())
}

fn copy_variables(cx: &mut Cx<'_>, from: Value<'_>, to: Value<'_>) -> Result<()> {
    cx.ivars(from).into_iter().try_for_each(|(name, value)| cx.set_ivar(to, name, value))
}

/// `Time._load(string) -> Time`
fn load<'s>(cx: &mut Cx<'s>, this: Module<'s>, text: Str<'s>) -> Result<Value<'s>> {
    let (whole, is_utc) = read_words(text.bytes(cx)).ok_or_else(|| cx.type_error("marshaled time format differ"))?;
    let nanoseconds = whole.plus(&kept_nanoseconds(cx, text)?);
    let view = if is_utc { View::UTC } else { kept_view(cx, this, text, &nanoseconds)? };
    let time = Time::create(cx, this, &nanoseconds, &view)?;
    copy_variables(cx, text.value(), time).map(|()| time)
}

/// The nanoseconds since 1970, and whether the Time is in UTC.
fn read_words(bytes: &[u8]) -> Option<(Exact, bool)> {
    let (date, rest) = bytes.split_first_chunk()?;
    let (clock, mut rest) = rest.split_first_chunk()?;
    let (date, clock) = (u32::from_le_bytes(*date), u32::from_le_bytes(*clock));
    if date & HAS_FIELDS == 0 {
        return Some((Exact::Whole(i128::from(date) * SECOND + i128::from(clock) * 1000), false));
    }
    let bits = |word: u32, from: u32, count: u32| (word >> from & ((1 << count) - 1)) as i32;
    let mut year = FIRST_YEAR + i128::from(bits(date, 14, 16));
    if !rest.is_empty() {
        let length = number::read_long(|| rest.split_off_first().copied().ok_or(())).ok()?;
        let distance = BigInt::from_bytes_le(num_bigint::Sign::Plus, rest.get(..usize::try_from(length).ok()?)?);
        let distance = distance.to_i128().filter(|&distance| distance < 1 << 96)?;
        year += if year == FIRST_YEAR { -distance } else { distance };
    }
    let month = bits(date, 10, 4);
    let fields = [month % 12 + 1, bits(date, 5, 5), bits(date, 0, 5), bits(clock, 26, 6), bits(clock, 20, 6)];
    let seconds = Exact::Whole(calendar::seconds_at(year + i128::from(month / 12), fields));
    Some((seconds.times(SECOND).plus(&Exact::Whole(i128::from(bits(clock, 0, 20)) * 1000)), date & IS_UTC != 0))
}

fn kept_nanoseconds(cx: &Cx<'_>, text: Str<'_>) -> Result<Exact> {
    let part = |name| Exact::of(cx, cx.ivar(text, name));
    if let (Some(numerator), Some(denominator)) = (part(sym!("nano_num"))?, part(sym!("nano_den"))?)
        && denominator > Exact::ZERO
    {
        return Ok(Exact::ratio(numerator.parts().0, denominator.parts().0));
    }
    let packed = cx.ivar(text, sym!("submicro")).as_str().map_or(&[][..], |digits| digits.bytes(cx));
    let byte = |index| i128::from(packed.get(index).copied().unwrap_or(0));
    let digits = [byte(0) >> 4, byte(0) & 15, byte(1) >> 4];
    let is_decimal = digits.iter().all(|&digit| digit < 10);
    Ok(Exact::Whole(if is_decimal { digits[0] * 100 + digits[1] * 10 + digits[2] } else { 0 }))
}

/// An offset or a zone that makes no sense is ignored.
fn kept_view<'s>(cx: &mut Cx<'s>, class: Module<'s>, text: Str<'s>, nanoseconds: &Exact) -> Result<View<'s>> {
    let name = cx.ivar(text, sym!("zone")).as_str().filter(|name| !name.bytes(cx).contains(&0));
    if let Some(name) = name
        && let Some(zone) = find_timezone(cx, class, name)?
    {
        return Choice::Object(zone).view(cx, nanoseconds);
    }
    match Exact::of(cx, cx.ivar(text, sym!("offset")))?.map(|offset| checked_offset(cx, offset)) {
        Some(Ok(offset)) => Ok(View { zone: Zone::Fixed(name), ..View::fixed(offset) }),
        Some(Err(error)) => {
            cx.rescue(error, class::ARGUMENT_ERROR)?;
            Choice::Local.view(cx, nanoseconds)
        }
        None => Choice::Local.view(cx, nanoseconds),
    }
}
