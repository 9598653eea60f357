//! `Native::Backup`.

use std::sync::Arc;

use inlay_corelib::library::prelude::*;
use inlay_os::sqlite::Backup;

use crate::connection::Open;
use crate::host::Link;
use crate::{c_int, c_string};

pub static METHODS: &[MethodRow] = &[method!("start", start), method!("step", step), method!("close", close)];

struct Copying {
    backup: Backup,
    target: Arc<Link>,
}

/// `start(target, its database, source, its database) -> nil, or a code`
fn start<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    target: Open,
    to: Str<'s>,
    source: Open,
    from: Str<'s>,
) -> Result<Option<i32>> {
    match Backup::new(&target, &c_string(cx, to)?, &source, &c_string(cx, from)?) {
        Ok(backup) => this.set_payload(cx, Lendable::new(Copying { backup, target: target.0 })).map(|()| None),
        Err(code) => Ok(Some(code.0)),
    }
}

/// `step(pages) -> [code, pages that remain, all pages]`
fn step<'s>(cx: &mut Cx<'s>, this: Record<'s>, pages: i64) -> Result<Vec<i32>> {
    Lendable::lend(cx, this, |cx, Copying { backup, target }: &mut Copying| {
        let outcome = target.call(cx, Value::NIL, |host| backup.step(host, c_int(pages)))?;
        Ok(outcome.map_or_else(|code| vec![code.0], Vec::from))
    })
}

fn close<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<()> {
    this.set_payload(cx, ())
}
