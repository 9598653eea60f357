//! The native half of version 2 of the gem `sqlite3`, whose own Ruby comes from the gem.
//!
//! The classes in `SQLite3::Native` pass calls on to SQLite, and give a code where one fails. What the gem expects of
//! them is in `lib`.

#![forbid(unsafe_code)]

mod backup;
mod connection;
mod host;
mod statement;

use std::ffi::CString;

use inlay_corelib::library::prelude::*;
use inlay_os::sqlite;

pub static LIBRARY: Library = Library {
    symbols: &["__answer"],
    features: &[
        feature!(opaque "sqlite3/sqlite3_native").defining(CLASSES),
        feature!(opaque "sqlite3/native_database"),
        feature!(opaque "sqlite3/native_statement"),
    ],
};

static CLASSES: &[Definition] = &[
    Definition::module("SQLite3::Native", &[METHODS]),
    Definition::records("SQLite3::Native::Connection", &[connection::METHODS]),
    Definition::records("SQLite3::Native::Statement", &[statement::METHODS]),
    Definition::records("SQLite3::Native::Backup", &[backup::METHODS]),
];

static METHODS: &[MethodRow] = &[
    method!("version", version).singleton(),
    method!("describe", describe).singleton(),
    method!("complete?", is_complete).singleton(),
    method!("status", status).singleton(),
];

fn c_string(cx: &Cx<'_>, text: Str<'_>) -> Result<CString> {
    cx.make_room(text.len(cx))?;
    CString::new(text.bytes(cx)).map_err(|_| cx.argument_error("string contains null byte"))
}

/// A number that is too large for SQLite is as wrong as the largest.
fn c_int(number: i64) -> i32 {
    number.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

/// `nil`, or the code of a failure.
fn failure(outcome: sqlite::Result<()>) -> Option<i32> {
    outcome.err().map(|code| code.0)
}

/// `Native.version -> [String, Integer]`
fn version<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Array<'s>> {
    let (text, number) = sqlite::version();
    cx.array(&[cx.value(text)?, number.into()])
}

/// `Native.describe(code) -> String`
fn describe<'s>(cx: &mut Cx<'s>, _: Value<'s>, code: i64) -> Result<Str<'s>> {
    cx.string(sqlite::Code(c_int(code)).describe())
}

/// `Native.complete?(sql) -> true or false`
fn is_complete<'s>(cx: &mut Cx<'s>, _: Value<'s>, sql: Str<'s>) -> Result<bool> {
    Ok(sqlite::is_complete(&c_string(cx, sql)?))
}

/// `Native.status(counter, resets) -> [now, highest]`. The counters are the process's, so a confined VM gets none.
fn status<'s>(cx: &mut Cx<'s>, _: Value<'s>, counter: i64, resets: bool) -> Result<Option<Vec<i64>>> {
    Ok(cx.os().is_unconfined().then(|| sqlite::status(c_int(counter), resets).ok()).flatten().map(Vec::from))
}
