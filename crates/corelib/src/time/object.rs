//! How a Time is kept: in three hidden variables, so that making one is one allocation and `dup` needs no help.

use super::SECOND;
use super::calendar::Civil;
use super::exact::{Exact, out_of_range};
use super::zone::Choice;
use crate::prelude::*;

/// A Time has calendar fields up to this many seconds from 1970, which is about 4e28 years.
const MOST_SECONDS: u128 = 1 << 120;

/// Where a Time is seen from.
#[derive(Clone, Copy)]
pub enum Zone<'s> {
    Utc,
    /// The local zone, by its abbreviation. As in Ruby, it is not asked for that or the offset until they are needed.
    Local(Option<Sym>),
    /// An offset. `Marshal` may have kept the name of the zone that it came from.
    Fixed(Option<Str<'s>>),
    /// A script's own object, which converts between UTC and local time.
    Object(Value<'s>),
}

/// A zone, and what it says of one instant.
#[derive(Clone)]
pub struct View<'s> {
    pub zone: Zone<'s>,
    /// In seconds east of UTC.
    pub offset: Exact,
    pub is_dst: bool,
}

impl View<'_> {
    pub const UTC: Self = View { zone: Zone::Utc, offset: Exact::ZERO, is_dst: false };
    pub const LOCAL_UNASKED: Self = View { zone: Zone::Local(None), offset: Exact::ZERO, is_dst: false };

    pub fn fixed(offset: Exact) -> Self {
        View { zone: Zone::Fixed(None), offset, is_dst: false }
    }
}

/// An initialised Time.
#[derive(Clone)]
pub struct Time<'s> {
    pub object: Value<'s>,
    /// Since 1970.
    pub nanoseconds: Exact,
}

impl<'s> Time<'s> {
    /// `value`, if it is a Time.
    #[inline]
    pub fn of(cx: &Cx<'s>, value: Value<'s>) -> Result<Option<Time<'s>>> {
        let Some(nanoseconds) = cx.try_ivar(value, sym!("%nanoseconds")) else {
            return if cx.is_a(value, class::TIME) { Err(uninitialized(cx, value)) } else { Ok(None) };
        };
        Ok(Exact::of(cx, nanoseconds)?.map(|nanoseconds| Time { object: value, nanoseconds }))
    }

    /// A new instance of `class`, made without calling `initialize`.
    pub fn create(cx: &mut Cx<'s>, class: Module<'_>, nanoseconds: &Exact, view: &View<'_>) -> Result<Value<'s>> {
        let object = cx.allocate(class)?;
        Time::fill(cx, object, nanoseconds, view).map(|()| object)
    }

    pub fn fill(cx: &mut Cx<'_>, object: Value<'_>, nanoseconds: &Exact, view: &View<'_>) -> Result<()> {
        let nanoseconds = nanoseconds.value(cx)?;
        cx.set_ivar(object, sym!("%nanoseconds"), nanoseconds)?;
        Time::set_view(cx, object, view)
    }

    pub fn set_view(cx: &mut Cx<'_>, object: Value<'_>, view: &View<'_>) -> Result<()> {
        let zone = match view.zone {
            Zone::Utc => Value::TRUE,
            Zone::Local(name) => name.map_or(Value::FALSE, Value::from),
            Zone::Fixed(name) => name.map_or(Value::NIL, Str::value),
            Zone::Object(object) => object,
        };
        let offset = view.offset.value(cx)?;
        cx.set_ivar(object, sym!("%zone"), zone)?;
        cx.set_ivar(object, sym!("%offset"), offset)?;
        // A fourth variable only in summer.
        if view.is_dst || cx.try_ivar(object, sym!("%dst")).is_some() {
            cx.set_ivar(object, sym!("%dst"), view.is_dst)?;
        }
        Ok(())
    }

    /// The zone, without asking the local one anything.
    pub fn zone(&self, cx: &Cx<'s>) -> Zone<'s> {
        let zone = cx.ivar(self.object, sym!("%zone"));
        match zone.unpack() {
            Unpacked::Bool(true) => Zone::Utc,
            Unpacked::Bool(false) | Unpacked::Sym(_) => Zone::Local(zone.as_sym()),
            Unpacked::Nil | Unpacked::Str(_) => Zone::Fixed(zone.as_str()),
            _ => Zone::Object(zone),
        }
    }

    pub fn is_utc(&self, cx: &Cx<'s>) -> bool {
        matches!(self.zone(cx), Zone::Utc)
    }

    pub fn view(&self, cx: &mut Cx<'s>) -> Result<View<'s>> {
        let zone = self.zone(cx);
        if let Zone::Local(None) = zone {
            let view = Choice::Local.view(cx, &self.nanoseconds)?;
            if !self.object.is_frozen() {
                Time::set_view(cx, self.object, &view)?;
            }
            return Ok(view);
        }
        let offset = Exact::of(cx, cx.ivar(self.object, sym!("%offset")))?.unwrap_or(Exact::ZERO);
        Ok(View { zone, offset, is_dst: cx.ivar(self.object, sym!("%dst")).is_truthy() })
    }

    /// The nanoseconds since the last whole second.
    pub fn fraction(&self) -> Exact {
        self.nanoseconds.divide(SECOND).1
    }

    #[inline]
    pub fn civil(&self, cx: &mut Cx<'s>) -> Result<Civil> {
        // Most Times know their offset, and have an instant that fits a word.
        if let Exact::Whole(nanoseconds) = self.nanoseconds
            && let Ok(nanoseconds) = i64::try_from(nanoseconds)
            && cx.ivar(self.object, sym!("%zone")) != Value::FALSE
            && let Some(offset) = cx.ivar(self.object, sym!("%offset")).as_int()
        {
            return Ok(Civil::at((nanoseconds.div_euclid(SECOND as i64) + offset).into()));
        }
        let offset = self.view(cx)?.offset;
        whole_seconds(cx, &self.nanoseconds.plus(&offset.times(SECOND))).map(Civil::at)
    }
}

impl<'s> FromValue<'s> for Time<'s> {
    #[inline]
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        Time::of(cx, value)?.ok_or_else(|| uninitialized(cx, value))
    }
}

/// The seconds in `nanoseconds`, if the calendar reaches so far.
pub fn whole_seconds(cx: &Cx<'_>, nanoseconds: &Exact) -> Result<i128> {
    let seconds = nanoseconds.divide(SECOND).0.floor();
    if seconds.unsigned_abs() < MOST_SECONDS { Ok(seconds) } else { Err(out_of_range(cx)) }
}

#[cold]
fn uninitialized(cx: &Cx<'_>, value: Value<'_>) -> Error {
    cx.type_error(format!("uninitialized {}", cx.class_name(value)))
}
