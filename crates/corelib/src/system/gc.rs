//! GC.

use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::GC,
    &[
        method!("start", start).singleton(),
        method!("garbage_collect", start),
        method!("compact", compact).singleton(),
        method!("count", count).singleton(),
        method!("stat", stat).singleton(),
        method!("total_time", total_time).singleton(),
        method!("enable", enable).singleton(),
        method!("disable", disable).singleton(),
        method!("stress", stress).singleton(),
        method!("stress=", set_stress).singleton(),
        method!("auto_compact", auto_compact).singleton(),
        method!("auto_compact=", set_auto_compact).singleton(),
    ],
);

/// `GC.start(full_mark: true, immediate_mark: true, immediate_sweep: true) -> nil`
fn start<'s>(cx: &mut Cx<'s>, _: Value<'s>, keywords: Keywords<'s>) -> Result<()> {
    let [is_full, ..] = keywords.take(cx, [sym!("full_mark"), sym!("immediate_mark"), sym!("immediate_sweep")])?;
    cx.collect(is_full.is_none_or(Value::is_truthy));
    cx.run_finalizers()
}

/// `GC.compact -> nil`
fn compact<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    cx.compact();
    Ok(())
}

/// `GC.count -> Integer`
fn count<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<i64> {
    let stats = cx.heap().stats();
    Ok((stats.minor_collections + stats.major_collections) as i64)
}

fn figures(cx: &Cx<'_>) -> [(Sym, u64); 11] {
    let stats = cx.heap().stats();
    [
        (sym!("count"), stats.minor_collections + stats.major_collections),
        (sym!("time"), cx.collection_time().as_millis() as u64),
        (sym!("heap_allocated_pages"), (stats.pages + stats.pooled_pages) as u64),
        (sym!("heap_empty_pages"), stats.pooled_pages as u64),
        (sym!("heap_eden_pages"), stats.pages as u64),
        (sym!("total_allocated_objects"), cx.allocated_objects()),
        (sym!("minor_gc_count"), stats.minor_collections),
        (sym!("major_gc_count"), stats.major_collections),
        (sym!("compact_count"), stats.compactions),
        (sym!("total_moved_objects"), stats.moved_objects),
        (sym!("old_objects"), stats.old_objects as u64),
    ]
}

/// `GC.stat(key) -> Integer`, or `GC.stat(hash = {}) -> hash`
fn stat<'s>(cx: &mut Cx<'s>, _: Value<'s>, wanted: Option<Value<'s>>) -> Result<Value<'s>> {
    let figures = figures(cx);
    let hash = match wanted.unwrap_or(Value::NIL).unpack() {
        Unpacked::Sym(key) => {
            let figure = figures.iter().find(|&&(name, _)| name == key);
            return cx.integer(
                figure.ok_or_else(|| cx.argument_error(format!("unknown key: {}", cx.sym_text(key))))?.1 as i64,
            );
        }
        Unpacked::Nil => cx.hash()?,
        Unpacked::Hash(hash) => hash,
        _ => return Err(cx.type_error("non-hash or symbol given")),
    };
    for (name, figure) in figures {
        hash.insert(cx, name, cx.integer(figure as i64)?)?;
    }
    Ok(hash.value())
}

/// `GC.total_time -> Integer`, in nanoseconds.
fn total_time<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<i64> {
    Ok(cx.collection_time().as_nanos() as i64)
}

/// `GC.enable -> bool`: whether it was disabled.
fn enable<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.set_collection_disabled(false))
}

/// `GC.disable -> bool`: whether it was disabled.
fn disable<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.set_collection_disabled(true))
}

/// `GC.stress -> bool`
fn stress<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.heap().is_stressed())
}

/// `GC.stress = bool`
fn set_stress<'s>(cx: &mut Cx<'s>, _: Value<'s>, is_on: bool) -> Result<bool> {
    cx.heap().set_stress(is_on);
    Ok(is_on)
}

/// `GC.auto_compact -> bool`
fn auto_compact<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.compacts_automatically())
}

/// `GC.auto_compact = bool`
fn set_auto_compact<'s>(cx: &mut Cx<'s>, _: Value<'s>, is_on: bool) -> Result<bool> {
    cx.set_compacts_automatically(is_on);
    Ok(is_on)
}
