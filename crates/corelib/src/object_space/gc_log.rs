//! `GC.latest_gc_info`, and the native half of `GC::Profiler`.

use std::time::Instant;

use inlay_vm::heap::PAGE_SIZE;

use super::gc::one_or_all;
use crate::prelude::*;

pub const PROFILER: &[MethodRow] = &[
    method!("enable", enable).singleton(),
    method!("disable", disable).singleton(),
    method!("enabled?", is_enabled).singleton(),
    method!("clear", clear).singleton(),
    method!("__records", records).singleton(),
];

/// When the profiler was first enabled.
#[derive(Default)]
struct Began(Option<Instant>);

fn causes(collection: EndedCollection) -> [(Sym, Value<'static>); 2] {
    let (cause, cause_of_major) = match collection.cause {
        CollectionCause::Allocation => (sym!("newobj"), sym!("oldgen")),
        CollectionCause::Stress => (sym!("stress"), sym!("force")),
        CollectionCause::Request => (sym!("method"), sym!("force")),
        CollectionCause::Room => (sym!("malloc"), sym!("nofree")),
    };
    [
        (sym!("major_by"), if collection.is_major { cause_of_major.into() } else { Value::NIL }),
        (sym!("gc_by"), cause.into()),
    ]
}

/// `GC.latest_gc_info(key) -> object`, or `GC.latest_gc_info(hash = {}) -> hash`
pub fn latest<'s>(cx: &mut Cx<'s>, _: Value<'s>, wanted: Option<Value<'s>>) -> Result<Value<'s>> {
    let none = [(sym!("major_by"), Value::NIL), (sym!("gc_by"), Value::NIL)];
    let [major_by, gc_by] = cx.collection_log().latest().map_or(none, causes);
    let pairs = [
        major_by,
        (sym!("need_major_by"), if cx.heap().is_major_due() { sym!("oldgen").into() } else { Value::NIL }),
        gc_by,
        // No collection runs finalizers itself, or sweeps all at once.
        (sym!("have_finalizer"), Value::FALSE),
        (sym!("immediate_sweep"), Value::FALSE),
        (sym!("state"), if cx.heap().is_marking() { sym!("marking") } else { sym!("none") }.into()),
    ];
    one_or_all(cx, &pairs, wanted)
}

/// `GC::Profiler.enable -> nil`
fn enable<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    cx.state::<Began>().0.get_or_insert_with(Instant::now);
    cx.collection_log().keeps_all.set(true);
    Ok(())
}

/// `GC::Profiler.disable -> nil`
fn disable<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    cx.collection_log().keeps_all.set(false);
    Ok(())
}

/// `GC::Profiler.enabled? -> bool`
fn is_enabled<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.collection_log().keeps_all.get())
}

/// `GC::Profiler.clear -> nil`
fn clear<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    cx.collection_log().kept.take();
    Ok(())
}

/// `__records -> [[causes, seconds, start, bytes_used, bytes_in_pages, objects], ...]`
fn records<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<Array<'s>>> {
    let (kept, began) = (cx.collection_log().kept.borrow().clone(), cx.state::<Began>().0);
    let mut records = Vec::new();
    for (collection, heap) in kept {
        let start = began.map_or(0.0, |began| collection.at.saturating_duration_since(began).as_secs_f64());
        let record = [
            one_or_all(cx, &causes(collection), None)?,
            cx.float(collection.time.as_secs_f64())?,
            cx.float(start)?,
            cx.value(heap.old_bytes)?,
            cx.value(heap.pages * PAGE_SIZE)?,
            cx.value(heap.old_objects)?,
        ];
        records.push(cx.array(&record)?);
    }
    Ok(records)
}
