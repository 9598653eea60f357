//! `io/console`: a terminal's size, and input that is not echoed or not by lines.

use inlay_corelib::library::exports::io::Io;
use inlay_corelib::library::exports::support::given;
use inlay_corelib::library::prelude::*;
use inlay_os::terminal::{self, Settings};

pub static METHODS: &[MethodRow] = &[
    method!("winsize", size),
    method!("echo?", echoes),
    method!("echo=", set_echoes),
    method!("noecho", without_echo),
    method!("raw", raw),
    method!("raw!", make_raw),
    method!("cooked", cooked),
    method!("cooked!", make_cooked),
    method!("winsize=", set_size),
    method!("iflush", discard::<true, false>),
    method!("oflush", discard::<false, true>),
    method!("ioflush", discard::<true, true>),
];

/// Returns the settings as they were.
fn change(cx: &mut Cx<'_>, io: Io<'_>, edit: impl FnOnce(&mut Settings)) -> Result<Settings> {
    io.system(cx, |cx, terminal| {
        let old = Settings::of(terminal)?;
        let mut new = old.clone();
        edit(&mut new);
        new.apply(cx.os(), terminal).map(|()| old)
    })
}

fn changed_for<'s>(
    cx: &mut Cx<'s>,
    io: Io<'s>,
    block: Block<'s>,
    edit: impl FnOnce(&mut Settings),
) -> Result<Value<'s>> {
    let old = change(cx, io, edit)?;
    let outcome = block.call(cx, &[io.0.value()]);
    cx.ensure(outcome, |cx| io.system(cx, |cx, terminal| old.apply(cx.os(), terminal)))
}

/// `winsize -> [rows, columns]`
fn size<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Vec<u32>> {
    this.system(cx, |_, terminal| terminal::size(terminal)).map(|size| size.map(u32::from).into())
}

/// `echo? -> bool`
fn echoes<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<bool> {
    this.system(cx, |_, terminal| Settings::of(terminal)).map(|settings| settings.echoes())
}

/// `echo = bool`
fn set_echoes<'s>(cx: &mut Cx<'s>, this: Io<'s>, echoes: bool) -> Result<bool> {
    change(cx, this, |settings| settings.set_echoes(echoes)).map(|_| echoes)
}

/// `noecho { |io| } -> the block's value`
fn without_echo<'s>(cx: &mut Cx<'s>, this: Io<'s>, block: Block<'s>) -> Result<Value<'s>> {
    changed_for(cx, this, block, |settings| settings.set_echoes(false))
}

/// The change that the keywords of `raw` ask for.
fn rawness<'s>(cx: &mut Cx<'s>, keywords: Keywords<'s>) -> Result<impl FnOnce(&mut Settings) + use<>> {
    let [keeps_signals, least, seconds] = keywords.take(cx, [sym!(cx, "intr"), sym!(cx, "min"), sym!(cx, "time")])?;
    let keeps_signals = keeps_signals.is_some_and(Value::is_truthy);
    let tenths = given(seconds).map(|seconds| cx.to_f64(seconds)).transpose()?.map(|seconds| (seconds * 10.0) as u8);
    let least = given(least).map_or(Ok(tenths.is_none().into()), |least| cx.to_i64(least))? as u8;
    Ok(move |settings: &mut Settings| {
        settings.make_raw(keeps_signals);
        settings.set_patience(least, tenths.unwrap_or(0));
    })
}

/// `raw(min: nil, time: nil, intr: false) { |io| } -> the block's value`
fn raw<'s>(cx: &mut Cx<'s>, this: Io<'s>, keywords: Keywords<'s>, block: Block<'s>) -> Result<Value<'s>> {
    let edit = rawness(cx, keywords)?;
    changed_for(cx, this, block, edit)
}

/// `raw!(min: nil, time: nil, intr: false) -> self`
fn make_raw<'s>(cx: &mut Cx<'s>, this: Io<'s>, keywords: Keywords<'s>) -> Result<Io<'s>> {
    let edit = rawness(cx, keywords)?;
    change(cx, this, edit).map(|_| this)
}

/// `cooked { |io| } -> the block's value`
fn cooked<'s>(cx: &mut Cx<'s>, this: Io<'s>, block: Block<'s>) -> Result<Value<'s>> {
    changed_for(cx, this, block, Settings::make_cooked)
}

/// `cooked! -> self`
fn make_cooked<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Io<'s>> {
    change(cx, this, Settings::make_cooked).map(|_| this)
}

/// `winsize = [rows, columns]`, or with the width and the height in pixels too.
fn set_size<'s>(cx: &mut Cx<'s>, this: Io<'s>, given: Array<'s>) -> Result<Array<'s>> {
    let (count, mut size) = (given.len(cx), [0; 4]);
    if count != 2 && count != 4 {
        return Err(cx.argument_error(format!("wrong number of arguments (given {count}, expected 2 or 4)")));
    }
    for (part, &value) in size.iter_mut().zip(given.to_buffer(cx)?.iter()) {
        *part = cx.to_i64(value)? as u16;
    }
    this.system(cx, |cx, terminal| terminal::set_size(cx.os(), terminal, size)).map(|()| given)
}

/// `iflush -> self`, `oflush` and `ioflush`, which do nothing to what is no terminal.
fn discard<'s, const INPUT: bool, const OUTPUT: bool>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Io<'s>> {
    if this.descriptor(cx)?.is_terminal(cx.os()) {
        this.system(cx, |cx, terminal| terminal::discard(cx.os(), terminal, INPUT, OUTPUT))?;
    }
    Ok(this)
}
