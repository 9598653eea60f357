//! The part of ARGF that Ruby cannot write: the methods that set their caller's `$_`.

use crate::io::failure::end_of_file;
use crate::prelude::*;
use crate::support::call::{forwarded, given};

static METHODS: &[MethodRow] = &[method!("gets", get_line), method!("readline", read_line)];

/// Defines `ARGF`, for `lib/inlay/argf.rb` to fill in.
pub fn define(cx: &mut Cx<'_>) -> Result<()> {
    let class = cx.new_class(cx.module(class::OBJECT))?;
    class.set_temporary_name(cx, Some(b"ARGF.class"));
    METHODS.iter().try_for_each(|row| class.define_builtin(cx, row))?;
    let argf = cx.allocate(class)?;
    cx.register(sym!("%argf"), argf);
    cx.module(class::OBJECT).set_constant(cx, sym!("ARGF"), argf)
}

/// `gets(separator = $/, limit = nil, chomp: false) -> String or nil`
fn get_line<'s>(cx: &mut Cx<'s>, this: Value<'s>, rest: Rest<'s>) -> Result<Value<'s>> {
    cx.invoke(this, sym!("next_line"), forwarded(cx, rest, None)).inspect(|&line| cx.set_last_line(line))
}

/// `readline(separator = $/, limit = nil, chomp: false) -> String`
fn read_line<'s>(cx: &mut Cx<'s>, this: Value<'s>, rest: Rest<'s>) -> Result<Value<'s>> {
    given(Some(get_line(cx, this, rest)?)).ok_or_else(|| end_of_file(cx))
}
