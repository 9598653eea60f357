//! The objects and variables for the standard streams, and for the program's own input.

use super::mode::Mode;
use super::stream::{Io, PATH};
use crate::numeric::CInt;
use crate::os::Stream;
use crate::prelude::*;

/// The library that defines `ARGF`.
const ARGF_FEATURE: &str = "inlay/argf";

pub static KERNEL: Topic = Topic::new(class::KERNEL, &[method!("__line_source", line_source)]);

pub static OBJECT: Topic = Topic::new(class::OBJECT, &[])
    .constants(&[
        constant!("STDIN", |cx| standard(cx, Stream::Input)),
        constant!("STDOUT", |cx| standard(cx, Stream::Output)),
        constant!("STDERR", |cx| standard(cx, Stream::Error)),
        ConstantRow::autoload("ARGF", ARGF_FEATURE),
        ConstantRow::autoload("Pathname", "pathname"),
    ])
    .globals(&[
        GlobalRow::new("$stdin").initially(|cx| standard(cx, Stream::Input)),
        GlobalRow::new("$stdout")
            .initially(|cx| standard(cx, Stream::Output))
            .on_assignment(|cx, value| writable(cx, "$stdout", value)),
        GlobalRow::new("$stderr")
            .initially(|cx| standard(cx, Stream::Error))
            .on_assignment(|cx, value| writable(cx, "$stderr", value)),
        GlobalRow::new("$>").alias_of("$stdout"),
        GlobalRow::new("$<").computed(argf).read_only(),
        GlobalRow::new("$FILENAME")
            .computed(|cx| argf(cx).and_then(|argf| cx.call(argf, sym!("filename"), &[])))
            .read_only(),
        GlobalRow::new("$-i"),
        GlobalRow::new("$.")
            .initially(|_| Ok(0.into()))
            .on_assignment(|cx, value| CInt::from_value(cx, value).map(|CInt(line)| line.into())),
    ]);

/// The one object for `stream`.
pub fn standard<'s>(cx: &mut Cx<'s>, stream: Stream) -> Result<Value<'s>> {
    let (key, name, flags) = match stream {
        Stream::Input => (sym!("%stdin"), "<STDIN>", libc::O_RDONLY),
        Stream::Output => (sym!("%stdout"), "<STDOUT>", libc::O_WRONLY),
        Stream::Error => (sym!("%stderr"), "<STDERR>", libc::O_WRONLY),
    };
    if cx.registered(key).is_nil() {
        let mut mode = Mode::default();
        mode.flags = flags;
        let io = Io::create(cx, class::IO, cx.os().standard(stream), &mode)?;
        io.0.set_field(cx, PATH, cx.string(name)?)?;
        let state = io.state_mut(cx);
        (state.standard, state.is_sync) = (Some(stream), stream == Stream::Error);
        cx.register(key, io.0);
    }
    Ok(cx.registered(key))
}

fn writable<'s>(cx: &mut Cx<'s>, name: &str, value: Value<'s>) -> Result<Value<'s>> {
    if cx.responds_to(value, sym!("write"), false)? {
        return Ok(value);
    }
    Err(cx.type_error(format!("{name} must have write method, {} given", cx.class_name(value))))
}

fn argf<'s>(cx: &mut Cx<'s>) -> Result<Value<'s>> {
    cx.module(class::OBJECT).constant(cx, sym!("ARGF"))
}

/// `__line_source -> ARGF`, or `$stdin` while that comes to the same and ARGF has not been loaded.
fn line_source<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    let has_no_files = cx.global(sym!("$*"))?.as_array().is_some_and(|files| files.is_empty(cx));
    if has_no_files && cx.registered(sym!("%argf")).is_nil() { cx.global(sym!("$stdin")) } else { argf(cx) }
}
