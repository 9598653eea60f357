//! Writes Ruby objects as a JSON text.

use std::ops::ControlFlow;

use inlay_corelib::library::exports::numeric::float_text;
use inlay_corelib::library::prelude::*;

use super::quote::{self, as_utf8, generator_error};
use super::settings::{Settings, expect_string};
use super::{json_class, json_error, number};

/// `Native.generate(object, State, options or nil) -> String`
pub fn generate<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>, state: Value<'s>) -> Result<Str<'s>> {
    let mut generator = Generator::new(cx, state)?;
    generator.value(cx, object)?;
    cx.string(generator.output)
}

/// `to_json(state = nil) -> String`
pub fn to_json<'s>(cx: &mut Cx<'s>, this: Value<'s>, state: Option<Value<'s>>) -> Result<Str<'s>> {
    let mut state = state.unwrap_or(Value::NIL);
    if !state.is_nil() && state.as_hash().is_none() {
        let class = json_class(cx, sym!(cx, "State"))?;
        state = if cx.is_a(state, class) { state } else { Value::NIL };
    }
    let mut generator = Generator::new(cx, state)?;
    generator.by_default(cx, this)?;
    cx.string(generator.output)
}

struct Generator<'g> {
    output: LongByteBuffer,
    settings: Settings<'g>,
    is_on_one_line: bool,
    /// What the settings came from. It becomes a State when a script's `to_json` first needs one.
    state: Slot<'g>,
}

impl<'g> Generator<'g> {
    fn new(cx: &mut Cx<'g>, state: Value<'g>) -> Result<Self> {
        let settings = Settings::read(cx, state)?;
        let is_on_one_line =
            settings.indent.is_empty() && settings.object_break.is_empty() && settings.array_break.is_empty();
        Ok(Generator {
            output: LongByteBuffer::with_capacity(cx, 128)?,
            settings,
            is_on_one_line,
            state: cx.slot(state),
        })
    }

    #[inline]
    fn value<'s>(&mut self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<()> {
        if is_plain(cx, value) { self.by_default(cx, value) } else { self.other(cx, value) }
    }

    /// Writes what the built-in `to_json` gives.
    fn by_default<'s>(&mut self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<()> {
        match value.unpack() {
            Unpacked::Nil => self.write(cx, b"null"),
            Unpacked::Bool(true) => self.write(cx, b"true"),
            Unpacked::Bool(false) => self.write(cx, b"false"),
            Unpacked::Int(small) => self.write(cx, itoa::Buffer::new().format(small).as_bytes()),
            Unpacked::Big(_) => cx.to_s(value).and_then(|digits| self.write(cx, digits.bytes(cx))),
            Unpacked::Float(float) if float.is_finite() => {
                number::write_float(self.output.room(cx, number::MOST_BYTES)?, float);
                Ok(())
            }
            Unpacked::Float(float) => self.special_float(cx, value, float),
            Unpacked::Array(array) => self.array(cx, array),
            Unpacked::Hash(hash) => self.object(cx, hash),
            _ => self.text_of(cx, value),
        }
    }

    #[inline]
    fn write(&mut self, cx: &Cx<'_>, bytes: &[u8]) -> Result<()> {
        self.output.extend_from_slice(cx, bytes)
    }

    /// Writes `value.to_s` as a string.
    #[inline]
    fn text_of<'s>(&mut self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<()> {
        if let Some(name) = value.as_sym().map(|name| cx.sym_name(name)).filter(|name| name.is_ascii()) {
            return quote::write(cx, &mut self.output, name, self.settings.escapes);
        }
        let string = value.as_str().map_or_else(|| cx.to_s(value), Ok)?;
        let string = as_utf8(cx, string)?;
        quote::write(cx, &mut self.output, string.bytes(cx), self.settings.escapes)
    }

    fn special_float<'s>(&mut self, cx: &mut Cx<'s>, value: Value<'s>, float: f64) -> Result<()> {
        if self.settings.allows_nan {
            return self.write(cx, float_text(float).as_bytes());
        }
        match self.stand_in(cx, value, false)? {
            Some(other) if other.as_float().is_none_or(f64::is_finite) => self.value(cx, other),
            _ => Err(generator_error(cx, &format!("{} not allowed in JSON", float_text(float)), value)),
        }
    }

    /// What `as_json` gives for a value that a strict generator does not take.
    fn stand_in<'s>(&self, cx: &mut Cx<'s>, value: Value<'s>, is_key: bool) -> Result<Option<Value<'s>>> {
        let convert = self.settings.as_json.filter(|_| self.settings.is_strict);
        convert.map(|convert| cx.call(convert, sym!(cx, "call"), &[value, is_key.into()])).transpose()
    }

    fn other<'s>(&mut self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<()> {
        let is_strict = self.settings.is_strict;
        if if is_strict { value.as_sym().is_some() } else { cx.is_builtin(value, sym!(cx, "to_json")) } {
            return self.by_default(cx, value);
        }
        let fragment = json_class(cx, sym!(cx, "Fragment"))?;
        let text = if cx.is_a(value, fragment) {
            cx.call(value, sym!(cx, "json"), &[])?
        } else if is_strict {
            let is_taken =
                |cx: &Cx<'_>, it: Value<'_>| is_plain(cx, it) || it.as_sym().is_some() || cx.is_a(it, fragment);
            return match self.stand_in(cx, value, false)? {
                Some(other) if is_taken(cx, other) => self.value(cx, other),
                other => Err(not_allowed(cx, other.unwrap_or(value), "in JSON")),
            };
        } else if cx.responds_to(value, sym!(cx, "to_json"), false)? {
            self.ask(cx, value)?
        } else {
            return self.text_of(cx, value);
        };
        self.write(cx, expect_string(cx, text)?.bytes(cx))
    }

    /// Calls a script's `to_json` with a State that is at this depth.
    fn ask<'s>(&mut self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<Value<'s>> {
        let mut state = self.state.get(cx);
        if state.is_nil() || state.as_hash().is_some() || state.is_frozen() {
            let class = json_class(cx, sym!(cx, "State"))?;
            state = cx.new_instance(class, Call::new(&[state]))?;
            self.state.set(cx, state);
        }
        let outer_depth = cx.ivar(state, sym!(cx, "@depth"));
        cx.set_ivar(state, sym!(cx, "@depth"), cx.integer(self.settings.depth)?)?;
        let text = cx.call(value, sym!(cx, "to_json"), &[state]);
        cx.ensure(text, |cx| cx.set_ivar(state, sym!(cx, "@depth"), outer_depth))
    }

    #[inline]
    fn descend(&mut self, cx: &mut Cx<'_>) -> Result<()> {
        let depth = self.settings.depth;
        if depth >= self.settings.max_nesting {
            let hint = "Did you try to serialize objects with circular references?";
            return Err(json_error(
                cx,
                sym!(cx, "NestingError"),
                &format!("nesting of {depth} is too deep. {hint}"),
                &[],
            ));
        }
        self.settings.depth += 1;
        cx.check_stack()
    }

    /// Starts a line inside a container or at its end.
    #[inline(always)]
    fn new_line(&mut self, cx: &mut Cx<'_>, is_array: bool, is_closing: bool) -> Result<()> {
        if self.is_on_one_line { Ok(()) } else { self.break_line(cx, is_array, is_closing) }
    }

    fn break_line(&mut self, cx: &mut Cx<'_>, is_array: bool, is_closing: bool) -> Result<()> {
        let Settings { indent, array_break, object_break, depth, .. } = self.settings;
        let line_break = if is_array { array_break } else { object_break };
        append_short(self.output.room(cx, line_break.len())?, line_break);
        if !(indent.is_empty() || (is_closing && line_break.is_empty())) {
            for _ in 0..depth {
                append_short(self.output.room(cx, indent.len())?, indent);
            }
        }
        Ok(())
    }

    #[inline]
    fn ascend(&mut self, cx: &mut Cx<'_>, closing: u8, is_empty: bool) -> Result<()> {
        self.settings.depth -= 1;
        if !is_empty {
            self.new_line(cx, closing == b']', true)?;
        }
        self.output.push(cx, closing)
    }

    fn array(&mut self, cx: &mut Cx<'_>, array: Array<'_>) -> Result<()> {
        self.descend(cx)?;
        self.output.push(cx, b'[')?;
        let mut index = 0;
        while index < array.len(cx) {
            if index > 0 {
                self.output.push(cx, b',')?;
            }
            self.new_line(cx, true, false)?;
            cx.scope(|cx| self.value(cx, array.get(cx, index).unwrap_or(Value::NIL)))?;
            cx.poll()?;
            index += 1;
        }
        self.ascend(cx, b']', index == 0)
    }

    fn object(&mut self, cx: &mut Cx<'_>, hash: Hash<'_>) -> Result<()> {
        self.descend(cx)?;
        self.output.push(cx, b'{')?;
        if self.settings.refuses_duplicates {
            check_keys(cx, hash)?;
        }
        let mut is_first = true;
        let _ = hash.for_each(cx, |cx, key, value| {
            if !std::mem::take(&mut is_first) {
                self.output.push(cx, b',')?;
            }
            self.new_line(cx, false, false)?;
            self.key(cx, key)?;
            if self.settings.space_before.is_empty() && self.settings.space.is_empty() {
                self.output.push(cx, b':')?;
            } else {
                let Settings { space_before, space, .. } = self.settings;
                let output = self.output.room(cx, space_before.len() + 1 + space.len())?;
                append_short(output, space_before);
                output.push(b':');
                append_short(output, space);
            }
            self.value(cx, value).map(ControlFlow::Continue)
        })?;
        self.ascend(cx, b'}', is_first)
    }

    #[inline]
    fn key<'s>(&mut self, cx: &mut Cx<'s>, mut key: Value<'s>) -> Result<()> {
        let is_name = |key: Value<'_>| key.as_str().is_some() || key.as_sym().is_some();
        if self.settings.is_strict && !is_name(key) {
            key = self.stand_in(cx, key, true)?.unwrap_or(key);
            if !is_name(key) {
                return Err(not_allowed(cx, key, "as object key in JSON"));
            }
        }
        self.text_of(cx, key)
    }
}

/// Appends what is most often a byte or two, for which a call of `memcpy` would cost more than the copying.
#[inline(always)]
fn append_short(output: &mut Vec<u8>, bytes: &[u8]) {
    match *bytes {
        [] => {}
        [only] => output.push(only),
        [first, second] => output.extend_from_slice(&[first, second]),
        _ => output.extend_from_slice(bytes),
    }
}

/// Whether `value` is of one of JSON's own types, and not of a subclass.
#[inline]
fn is_plain(cx: &Cx<'_>, value: Value<'_>) -> bool {
    let class = match value.unpack() {
        Unpacked::Nil | Unpacked::Bool(_) | Unpacked::Int(_) | Unpacked::Big(_) | Unpacked::Float(_) => return true,
        Unpacked::Str(_) => class::STRING,
        Unpacked::Array(_) => class::ARRAY,
        Unpacked::Hash(_) => class::HASH,
        _ => return false,
    };
    cx.method_class(value).id() == class
}

#[cold]
fn not_allowed(cx: &mut Cx<'_>, value: Value<'_>, place: &str) -> Error {
    generator_error(cx, &format!("{} not allowed {place}", cx.class_name(value)), value)
}

/// Fails if two keys, such as a String and a Symbol, would be written alike.
fn check_keys(cx: &mut Cx<'_>, hash: Hash<'_>) -> Result<()> {
    let seen = cx.hash()?;
    let walk = hash.for_each(cx, |cx, key, _| {
        let name = cx.to_s(key)?;
        if seen.get(cx, name)?.is_none() {
            seen.insert(cx, name, Value::TRUE)?;
            return Ok(ControlFlow::Continue(()));
        }
        let message = format!("detected duplicate key {} in {}", cx.inspect_text(name)?, cx.inspect_text(hash)?);
        Err(generator_error(cx, &message, Value::NIL))
    });
    walk.map(drop)
}
