//! The string, the position in it, and what lies ahead.

use inlay_corelib::library::exports::exception::class_named;
use inlay_corelib::library::exports::support::index;
use inlay_corelib::library::prelude::*;

use super::{STRING_FIELD, Scanner};

pub static METHODS: &[MethodRow] = &[
    leaf!("string", string),
    method!("string=", set_string),
    method!("concat", append),
    method!("<<", append),
    leaf!("pos", position),
    leaf!("pointer", position),
    method!("pos=", set_position),
    method!("pointer=", set_position),
    method!("charpos", character_position),
    method!("reset", reset),
    method!("terminate", terminate),
    method!("unscan", unscan),
    leaf!("beginning_of_line?", starts_line),
    leaf!("bol?", starts_line),
    leaf!("eos?", is_at_end),
    leaf!("rest?", has_rest),
    leaf!("rest", rest),
    leaf!("rest_size", rest_size),
    leaf!("peek", peek),
    leaf!("peek_byte", peek_byte),
];

impl<'s> Scanner<'s> {
    fn restart_at(self, cx: &mut Cx<'_>, position: usize) -> Result<Record<'s>> {
        self.update(cx, |state| (state.position, state.last_match) = (position, None)).map(|()| self.record)
    }

    /// Up to `count` bytes from the position.
    fn ahead(self, cx: &Cx<'s>, count: usize) -> Result<Str<'s>> {
        let (len, position) = (self.string.len(cx), self.state(cx)?.position);
        self.string.substring(cx, position.min(len)..position.saturating_add(count).min(len))
    }
}

/// `string -> String`
fn string<'s>(_: &Cx<'s>, this: Scanner<'s>) -> Result<Str<'s>> {
    Ok(this.string)
}

/// `string = other`, which starts again.
fn set_string<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, string: Str<'s>) -> Result<Str<'s>> {
    this.record.set_field(cx, STRING_FIELD, string)?;
    this.restart_at(cx, 0).map(|_| string)
}

/// `concat(more) -> self`
fn append<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, more: Str<'s>) -> Result<Record<'s>> {
    this.string.append_str(cx, more).map(|()| this.record)
}

/// `pos -> Integer`, in bytes.
fn position<'s>(cx: &Cx<'s>, this: Scanner<'s>) -> Result<usize> {
    Ok(this.state(cx)?.position)
}

/// `pos = offset`, from the end if it is negative.
fn set_position<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, offset: i64) -> Result<usize> {
    let len = this.string.len(cx);
    let position = index::offset(offset, len).filter(|&position| position <= len);
    let position = position.ok_or_else(|| cx.range_error("index out of range"))?;
    this.update(cx, |state| state.position = position).map(|()| position)
}

/// `charpos -> Integer`
fn character_position<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<usize> {
    Ok(this.string.char_index(cx, this.state(cx)?.position))
}

/// `reset -> self`
fn reset<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Record<'s>> {
    this.restart_at(cx, 0)
}

/// `terminate -> self`
fn terminate<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Record<'s>> {
    this.restart_at(cx, this.string.len(cx))
}

/// `unscan -> self`
fn unscan<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Record<'s>> {
    let state = this.state(cx)?;
    if state.last_match.is_some() {
        return this.restart_at(cx, state.previous);
    }
    let scanner = Module::from_value(cx, cx.registered(sym!(cx, "StringScanner")))?;
    let error = class_named(cx, scanner, sym!(cx, "Error"))?;
    Err(cx.error(error, "unscan failed: previous match record not exist"))
}

/// `beginning_of_line? -> true or false`
fn starts_line<'s>(cx: &Cx<'s>, this: Scanner<'s>) -> Result<Option<bool>> {
    Ok(this.string.bytes(cx).get(..this.state(cx)?.position).map(|before| matches!(before, [] | [.., b'\n'])))
}

/// `eos? -> true or false`
fn is_at_end<'s>(cx: &Cx<'s>, this: Scanner<'s>) -> Result<bool> {
    Ok(this.rest(cx)?.is_empty())
}

/// `rest? -> true or false`
fn has_rest<'s>(cx: &Cx<'s>, this: Scanner<'s>) -> Result<bool> {
    Ok(!this.rest(cx)?.is_empty())
}

/// `rest -> String`
fn rest<'s>(cx: &Cx<'s>, this: Scanner<'s>) -> Result<Str<'s>> {
    this.ahead(cx, usize::MAX)
}

/// `rest_size -> Integer`, in bytes.
fn rest_size<'s>(cx: &Cx<'s>, this: Scanner<'s>) -> Result<usize> {
    Ok(this.rest(cx)?.len())
}

/// `peek(count) -> String`, of up to `count` bytes.
fn peek<'s>(cx: &Cx<'s>, this: Scanner<'s>, count: i64) -> Result<Str<'s>> {
    let count = if this.rest(cx)?.is_empty() { 0 } else { count };
    this.ahead(cx, index::count(cx, count, "negative string size (or size too big)")?)
}

/// `peek_byte -> Integer or nil`
fn peek_byte<'s>(cx: &Cx<'s>, this: Scanner<'s>) -> Result<Option<u8>> {
    Ok(this.rest(cx)?.first().copied())
}
