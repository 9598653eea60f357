//! `StringScanner`: a position in a string, and the last match made there.
//!
//! A match is kept as plain offsets, so scanning makes no object but its result. The string may change between two
//! calls, so every offset is checked against it when it is used.

#![forbid(unsafe_code)]

mod captures;
mod matching;
mod position;

use std::ops::Range as Span;
use std::sync::Arc;

use inlay_corelib::library::exports::regexp::Groups;
use inlay_corelib::library::exports::string;
use inlay_corelib::library::prelude::*;

const STRING_FIELD: usize = 0;
/// The Regexp that was last tried, or `nil` after anything else.
const REGEXP_FIELD: usize = 1;
const MANY_GROUPS: usize = 32;

pub static LIBRARY: Library = Library {
    symbols: &["Error", "StringScanner", "fixed_anchor"],
    features: &[feature!("strscan").defining(SCANNER).with_setup(allow_in_images)],
};

fn allow_in_images(cx: &mut Cx<'_>) -> Result<()> {
    cx.allow_in_images(|state: &State| Some(State { claim: None, ..state.clone() }), None);
    Ok(())
}

static SCANNER: &[Definition] =
    &[Definition::records("StringScanner", &[METHODS, captures::METHODS, matching::METHODS, position::METHODS])];

static METHODS: &[MethodRow] = &[
    method!("initialize", initialize).private(),
    method!("initialize_copy", initialize_copy).private(),
    method!("must_C_version", must_be_native).singleton(),
    method!("fixed_anchor?", has_fixed_anchor),
    method!("inspect", inspect),
];

#[derive(Clone, Default)]
struct State {
    position: usize,
    /// Where `unscan` goes back to.
    previous: usize,
    last_match: Option<Groups>,
    /// For the groups of the last match that had many.
    claim: Option<Arc<Claim>>,
    /// Whether `\A` and look-behind see the start of the string, and not the position.
    has_fixed_anchor: bool,
}

/// A record of the string and the last Regexp, with a [`State`] as its payload.
#[derive(Clone, Copy)]
struct Scanner<'s> {
    record: Record<'s>,
    string: Str<'s>,
}

impl<'s> FromValue<'s> for Scanner<'s> {
    #[inline]
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        Self::as_it_is(cx, value).ok_or_else(|| uninitialized(cx))
    }

    #[inline]
    fn as_it_is(cx: &Cx<'s>, value: Value<'s>) -> Option<Self> {
        let record = value.as_record()?;
        Some(Self { record, string: record.field(cx, STRING_FIELD).as_str()? })
    }
}

#[cold]
fn uninitialized(cx: &Cx<'_>) -> Error {
    cx.argument_error("uninitialized StringScanner object")
}

impl<'s> Scanner<'s> {
    #[inline]
    fn state<'c>(self, cx: &'c Cx<'_>) -> Result<&'c State> {
        self.record.payload(cx).ok_or_else(|| uninitialized(cx))
    }

    #[inline(always)]
    fn update(self, cx: &mut Cx<'_>, change: impl FnOnce(&mut State)) -> Result<()> {
        let Some(state) = self.record.payload_mut(cx) else { return Err(uninitialized(cx)) };
        change(state);
        Ok(())
    }

    /// The bytes from the position on.
    #[inline]
    fn rest<'c>(self, cx: &'c Cx<'_>) -> Result<&'c [u8]>
    where
        's: 'c,
    {
        Ok(self.string.peek(cx).get(self.state(cx)?.position..).unwrap_or_default())
    }

    /// As much of `span` as the string still has.
    #[inline]
    fn text(self, cx: &Cx<'s>, span: Span<usize>) -> Result<Option<Str<'s>>> {
        let len = self.string.len(cx);
        (span.start <= len).then(|| self.string.substring(cx, span.start..span.end.clamp(span.start, len))).transpose()
    }

    #[cold]
    fn claim(self, cx: &mut Cx<'_>, bytes: usize) -> Result<()> {
        let claim = Arc::new(Claim::new(cx, bytes)?);
        self.update(cx, |state| state.claim = Some(claim))
    }

    /// Keeps the outcome of a search with `regexp`, or with `nil`, and moves past it if it `advances`.
    #[inline(always)]
    fn remember(self, cx: &mut Cx<'_>, regexp: Value<'_>, found: Option<Groups>, advances: bool) -> Result<()> {
        self.record.set_field(cx, REGEXP_FIELD, regexp)?;
        if let Some(groups) = found.as_ref().filter(|groups| groups.count() > MANY_GROUPS) {
            self.claim(cx, groups.outside_bytes())?;
        }
        self.update(cx, |state| {
            if let Some(groups) = &found {
                state.previous = state.position;
                state.position = if advances { groups.whole().end } else { state.position };
            }
            state.last_match = found;
        })
    }
}

/// `StringScanner.new(string, fixed_anchor: false)`
fn initialize<'s>(cx: &mut Cx<'s>, this: Record<'s>, string: Str<'s>, options: Option<Value<'s>>) -> Result<()> {
    let option =
        options.and_then(Value::as_hash).map_or(Ok(None), |options| options.get(cx, sym!(cx, "fixed_anchor")))?;
    this.set_field(cx, STRING_FIELD, string)?;
    this.set_payload(cx, State { has_fixed_anchor: option.is_some_and(Value::is_truthy), ..State::default() })
}

/// `initialize_copy(original) -> self`
fn initialize_copy<'s>(cx: &mut Cx<'s>, this: Record<'s>, original: Scanner<'s>) -> Result<Record<'s>> {
    this.set_payload(cx, original.state(cx)?.clone())?;
    for index in [STRING_FIELD, REGEXP_FIELD] {
        this.set_field(cx, index, original.record.field(cx, index))?;
    }
    Ok(this)
}

/// `StringScanner.must_C_version -> self`
fn must_be_native<'s>(_: &mut Cx<'s>, class: Value<'s>) -> Result<Value<'s>> {
    Ok(class)
}

/// `fixed_anchor? -> true or false`
fn has_fixed_anchor<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<bool> {
    Ok(this.state(cx)?.has_fixed_anchor)
}

/// `inspect -> String`, with a few bytes from each side of the position.
fn inspect<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<String> {
    const SHOWN: usize = 5;
    let class = cx.class_name(this);
    let (Some(string), Some(state)) = (this.field(cx, STRING_FIELD).as_str(), this.payload::<State>(cx)) else {
        return Ok(format!("#<{class} (uninitialized)>"));
    };
    let Some((before, after @ [_, ..])) = string.bytes(cx).split_at_checked(state.position) else {
        return Ok(format!("#<{class} fin>"));
    };
    let quoted =
        |parts: [&[u8]; 2]| String::from_utf8_lossy(&string::quoted(Encoding::BINARY, &parts.concat())).into_owned();
    let dots = |side: &[u8]| if side.len() > SHOWN { &b"..."[..] } else { b"" };
    let behind = match before {
        [] => String::new(),
        _ => quoted([dots(before), &before[before.len().saturating_sub(SHOWN)..]]) + " ",
    };
    let ahead = quoted([&after[..after.len().min(SHOWN)], dots(after)]);
    Ok(format!("#<{class} {}/{} {behind}@ {ahead}>", before.len(), string.len(cx)))
}
