//! `Native::Connection`. A method that changes it gives `nil`, or the code of its failure.

use std::sync::{Arc, PoisonError};
use std::time::Duration;

use inlay_corelib::library::prelude::*;
use inlay_os::sqlite::Connection;

use crate::host::Link;
use crate::{c_int, c_string, failure};

/// What a new connection may take, so that those which are never closed are collected in time.
const TYPICAL_BYTES: usize = 256 << 10;

pub static METHODS: &[MethodRow] = &[
    method!("open", open),
    method!("close", close),
    method!("last_error", last_error),
    method!("changes", changes),
    method!("in_transaction?", is_in_transaction),
    method!("file_name", file_name),
    method!("interrupt", interrupt),
    method!("be_strict", be_strict),
    method!("use_extended_codes", use_extended_codes),
    method!("set_busy_timeout", set_busy_timeout),
    method!("set_step_timeout", set_step_timeout),
    method!("leave_waiting_to_ruby", leave_waiting_to_ruby),
    method!("wanted_to_wait?", wanted_to_wait),
    method!("define_function", define_function),
    method!("define_collation", define_collation),
    method!("ask_authority", ask_authority),
    method!("trace", trace),
];

/// A connection that has not been closed.
pub struct Open(pub Arc<Link>);

impl<'s> FromValue<'s> for Open {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let link = value.as_record().and_then(|record| record.payload::<Arc<Link>>(cx));
        link.cloned().map(Open).ok_or_else(|| cx.argument_error("the connection is not open"))
    }
}

impl std::ops::Deref for Open {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.0.connection
    }
}

fn open<'s>(cx: &mut Cx<'s>, this: Record<'s>, name: Str<'s>, flags: i64, vfs: Value<'s>) -> Result<Option<i32>> {
    let (name, vfs) = (c_string(cx, name)?, vfs.as_str().map(|vfs| c_string(cx, vfs)).transpose()?);
    match Connection::open(cx.os(), &name, c_int(flags), vfs.as_deref(), cx.limits().memory) {
        Ok(connection) => {
            let link = Arc::new(Link::new(connection));
            link.settle(cx)?;
            cx.hasten_collection(TYPICAL_BYTES);
            this.set_payload(cx, link).map(|()| None)
        }
        Err(code) => Ok(Some(code.0)),
    }
}

fn close<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<()> {
    this.set_payload(cx, ())
}

/// `last_error -> [code, message, offset]`
fn last_error<'s>(cx: &mut Cx<'s>, this: Open) -> Result<Array<'s>> {
    let (code, message, offset) = this.last_error();
    cx.array(&[code.into(), cx.string(message)?.value(), offset.into()])
}

/// `changes -> [by the last statement, by all, the last row's id]`
fn changes(_: &mut Cx<'_>, this: Open) -> Result<Vec<i64>> {
    Ok(this.changes().into())
}

fn is_in_transaction(_: &mut Cx<'_>, this: Open) -> Result<bool> {
    Ok(this.is_in_transaction())
}

fn file_name<'s>(cx: &mut Cx<'s>, this: Open, database: Str<'s>) -> Result<Option<Str<'s>>> {
    this.file_name(&c_string(cx, database)?).map(|name| cx.string(name)).transpose()
}

fn interrupt(_: &mut Cx<'_>, this: Open) -> Result<()> {
    this.interrupt();
    Ok(())
}

fn be_strict(_: &mut Cx<'_>, this: Open) -> Result<Option<i32>> {
    Ok(failure(this.be_strict()))
}

fn use_extended_codes(_: &mut Cx<'_>, this: Open, is_on: bool) -> Result<Option<i32>> {
    Ok(failure(this.use_extended_codes(is_on)))
}

fn set_busy_timeout(_: &mut Cx<'_>, this: Open, milliseconds: i64) -> Result<Option<i32>> {
    Ok(failure(this.set_busy_timeout(c_int(milliseconds))))
}

fn set_step_timeout(_: &mut Cx<'_>, this: Open, milliseconds: i64) -> Result<()> {
    let timeout = (milliseconds > 0).then(|| Duration::from_millis(milliseconds.cast_unsigned()));
    *this.0.timeout.lock().unwrap_or_else(PoisonError::into_inner) = timeout;
    Ok(())
}

fn leave_waiting_to_ruby(_: &mut Cx<'_>, this: Open) -> Result<Option<i32>> {
    Ok(failure(this.leave_waiting_to_host()))
}

fn wanted_to_wait(_: &mut Cx<'_>, this: Open) -> Result<bool> {
    Ok(this.wanted_to_wait())
}

fn define_function<'s>(
    cx: &mut Cx<'s>,
    this: Open,
    name: Str<'s>,
    arity: i64,
    flags: i64,
    number: i64,
    is_aggregate: bool,
) -> Result<Option<i32>> {
    let outcome = this.define_function(&c_string(cx, name)?, c_int(arity), c_int(flags), number as u32, is_aggregate);
    this.0.settle(cx).map(|()| failure(outcome))
}

fn define_collation<'s>(cx: &mut Cx<'s>, this: Open, name: Str<'s>, number: Value<'s>) -> Result<Option<i32>> {
    let outcome = this.define_collation(&c_string(cx, name)?, number.as_int().map(|number| number as u32));
    this.0.settle(cx).map(|()| failure(outcome))
}

fn ask_authority(_: &mut Cx<'_>, this: Open, is_on: bool) -> Result<Option<i32>> {
    Ok(failure(this.ask_authority(is_on)))
}

fn trace(_: &mut Cx<'_>, this: Open, is_on: bool) -> Result<Option<i32>> {
    Ok(failure(this.trace(is_on)))
}
