//! `io/console`: a terminal's size, and input that is not echoed or not by lines.

use inlay_corelib::library::exports::io::Io;
use inlay_corelib::library::prelude::*;
use inlay_os::terminal::{self, Settings};

pub static METHODS: &[MethodRow] = &[
    method!("winsize", size),
    method!("echo?", echoes),
    method!("echo=", set_echoes),
    method!("noecho", without_echo),
    method!("raw", raw),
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

/// `raw(intr: false) { |io| } -> the block's value`
fn raw<'s>(cx: &mut Cx<'s>, this: Io<'s>, keywords: Keywords<'s>, block: Block<'s>) -> Result<Value<'s>> {
    let [keeps_signals] = keywords.take(cx, [sym!(cx, "intr")])?;
    changed_for(cx, this, block, |settings| settings.make_raw(keeps_signals.is_some_and(Value::is_truthy)))
}
