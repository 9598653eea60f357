//! `Native::Statement`. Where a method fails, it gives the code, which is an Integer.

use std::sync::Arc;

use inlay_corelib::library::prelude::*;
use inlay_os::sqlite::Statement;

use crate::connection::Open;
use crate::host::{Link, datum_of, value_of};
use crate::{c_int, c_string, failure};

/// About what preparing takes for each byte of SQL.
const NANOSECONDS_PER_BYTE: usize = 50;

pub static METHODS: &[MethodRow] = &[
    method!("prepare", prepare),
    method!("open?", is_open),
    method!("close", close),
    method!("step", step),
    method!("reset", reset),
    method!("clear_bindings", clear_bindings),
    method!("bind", bind),
    method!("column_count", column_count),
    method!("describe_column", describe_column),
    method!("parameter_count", parameter_count),
    method!("parameter_index", parameter_index),
    method!("sql", sql),
    method!("counter", counter),
];

struct Prepared {
    statement: Statement,
    link: Arc<Link>,
}

fn with<'s, R>(
    cx: &mut Cx<'s>,
    this: Record<'_>,
    body: impl FnOnce(&mut Cx<'s>, &mut Prepared) -> Result<R>,
) -> Result<R> {
    Lendable::lend(cx, this, body)
}

/// `prepare(connection, sql, listener) -> the rest of the SQL`
fn prepare<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    Open(link): Open,
    sql: Str<'s>,
    listener: Value<'s>,
) -> Result<Value<'s>> {
    // SQLite reads no further than a zero byte, so what follows one is no rest.
    let sql = sql.stable_bytes(cx).split(|&byte| byte == 0).next().unwrap_or_default();
    match link.call(cx, listener, |host| link.connection.prepare(host, sql))? {
        Ok((statement, len)) => {
            cx.work(len * NANOSECONDS_PER_BYTE)?;
            if let Some(statement) = statement {
                this.set_payload(cx, Lendable::new(Prepared { statement, link }))?;
            }
            cx.string(sql.get(len..).unwrap_or_default()).map(Str::value)
        }
        Err(code) => Ok(code.0.into()),
    }
}

fn is_open<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<bool> {
    Ok(this.payload::<Lendable<Prepared>>(cx).is_some())
}

fn close<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<()> {
    this.set_payload(cx, ())
}

/// `step(listener) -> Array, or nil at the end`
fn step<'s>(cx: &mut Cx<'s>, this: Record<'s>, listener: Value<'s>) -> Result<Value<'s>> {
    with(cx, this, |cx, Prepared { statement, link }| {
        // A statement that a limit or an exception has ended must not keep its locks.
        match link.call(cx, listener, |host| statement.step(host)).inspect_err(|_| _ = statement.reset())? {
            Ok(true) => row(cx, statement),
            Ok(false) => Ok(Value::NIL),
            Err(code) => Ok(code.0.into()),
        }
    })
}

fn row<'s>(cx: &mut Cx<'s>, statement: &mut Statement) -> Result<Value<'s>> {
    let count = statement.column_count();
    let row = cx.array_with_capacity(count as usize)?;
    for index in 0..count {
        let value = value_of(cx, &statement.column(index))?;
        cx.freeze(value);
        row.push(cx, value)?;
    }
    Ok(row.value())
}

fn reset<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Option<i32>> {
    with(cx, this, |_, prepared| Ok(failure(prepared.statement.reset())))
}

fn clear_bindings<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Option<i32>> {
    with(cx, this, |_, prepared| Ok(failure(prepared.statement.clear_bindings())))
}

fn bind<'s>(cx: &mut Cx<'s>, this: Record<'s>, index: i64, value: Value<'s>) -> Result<Option<i32>> {
    with(cx, this, |cx, Prepared { statement, link }| {
        let outcome = statement.bind(c_int(index), &datum_of(cx, value));
        link.settle(cx).map(|()| failure(outcome))
    })
}

fn column_count<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<i32> {
    with(cx, this, |_, prepared| Ok(prepared.statement.column_count()))
}

/// `describe_column(index) -> [name, declared type, database]`
fn describe_column<'s>(cx: &mut Cx<'s>, this: Record<'s>, index: i64) -> Result<Vec<Option<Str<'s>>>> {
    let texts = with(cx, this, |_, prepared| Ok(prepared.statement.describe_column(c_int(index))))?;
    texts.into_iter().map(|text| text.map(|text| cx.string(text)).transpose()).collect()
}

fn parameter_count<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<i32> {
    with(cx, this, |_, prepared| Ok(prepared.statement.parameter_count()))
}

fn parameter_index<'s>(cx: &mut Cx<'s>, this: Record<'s>, name: Str<'s>) -> Result<i32> {
    with(cx, this, |cx, prepared| Ok(prepared.statement.parameter_index(&c_string(cx, name)?)))
}

fn sql<'s>(cx: &mut Cx<'s>, this: Record<'s>, is_expanded: bool) -> Result<Str<'s>> {
    with(cx, this, |cx, prepared| cx.string(prepared.statement.sql(is_expanded)))
}

fn counter<'s>(cx: &mut Cx<'s>, this: Record<'s>, counter: i64) -> Result<Option<i32>> {
    with(cx, this, |_, prepared| Ok(prepared.statement.counter(c_int(counter)).ok()))
}
