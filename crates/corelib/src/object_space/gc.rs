//! GC: starting collections, and its settings and counts.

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
        method!("measure_total_time", measure_total_time).singleton(),
        method!("measure_total_time=", set_measure_total_time).singleton(),
        method!("config", config).singleton(),
        method!("latest_gc_info", super::gc_log::latest).singleton(),
        method!("enable", enable).singleton(),
        method!("disable", disable).singleton(),
        method!("stress", stress).singleton(),
        method!("stress=", set_stress).singleton(),
        method!("auto_compact", auto_compact).singleton(),
        method!("auto_compact=", set_auto_compact).singleton(),
    ],
)
.constants(&[ConstantRow::autoload("Profiler", "inlay/gc_profiler")]);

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
fn count<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<u64> {
    Ok(cx.heap().collections())
}

fn figures(cx: &Cx<'_>) -> [(Sym, u64); 11] {
    let stats = cx.heap().stats();
    [
        (sym!("count"), cx.heap().collections()),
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

/// The figures that take a pass over the pages.
fn slot_figures(cx: &Cx<'_>) -> [(Sym, u64); 4] {
    let pages = cx.heap().page_uses();
    let slots = pages.iter().map(|page| page.slots as u64).sum::<u64>();
    let objects = pages.iter().map(|page| page.objects as u64).sum::<u64>();
    [
        (sym!("heap_available_slots"), slots),
        (sym!("heap_live_slots"), objects),
        (sym!("heap_free_slots"), slots - objects),
        (sym!("total_freed_objects"), cx.allocated_objects().saturating_sub(objects)),
    ]
}

/// `GC.stat(key) -> Integer`, or `GC.stat(hash = {}) -> hash`
fn stat<'s>(cx: &mut Cx<'s>, _: Value<'s>, wanted: Option<Value<'s>>) -> Result<Value<'s>> {
    let quick = figures(cx);
    if let Some(&(_, figure)) = quick.iter().find(|figure| wanted == Some(figure.0.into())) {
        return cx.value(figure);
    }
    cx.work(cx.heap().stats().pages * 50)?;
    let all = quick.into_iter().chain(slot_figures(cx)).map(|(name, figure)| Ok((name, cx.value(figure)?)));
    let all = all.collect::<Result<Vec<_>>>()?;
    one_or_all(cx, &all, wanted)
}

/// The value for the key that is `wanted`, or else all the pairs, in the Hash that it is or in a new one.
pub fn one_or_all<'s>(cx: &mut Cx<'s>, pairs: &[(Sym, Value<'s>)], wanted: Option<Value<'s>>) -> Result<Value<'s>> {
    let hash = match wanted.unwrap_or(Value::NIL).unpack() {
        Unpacked::Sym(key) => {
            let value = pairs.iter().find(|pair| pair.0 == key).map(|pair| pair.1);
            return value.ok_or_else(|| cx.argument_error(format!("unknown key: {}", cx.sym_text(key))));
        }
        Unpacked::Nil => cx.hash()?,
        Unpacked::Hash(hash) => hash,
        _ => return Err(cx.type_error("non-hash or symbol given")),
    };
    pairs.iter().try_for_each(|&(name, value)| hash.insert(cx, name, value))?;
    Ok(hash.value())
}

/// `GC.config(settings = nil) -> Hash`. Settings that it does not know are ignored, as Ruby ignores them.
fn config<'s>(cx: &mut Cx<'s>, _: Value<'s>, settings: Option<Value<'s>>) -> Result<Value<'s>> {
    let (allows_major, implementation) = (sym!("rgengc_allow_full_mark"), sym!("implementation"));
    if let Some(settings) = settings.filter(|settings| !settings.is_nil()) {
        let settings = settings.as_hash().ok_or_else(|| cx.argument_error("GC.config takes keywords"))?;
        if settings.get(cx, implementation)?.is_some() {
            return Err(cx.argument_error("Attempting to set read-only key \"Implementation\""));
        }
        if let Some(allows) = settings.get(cx, allows_major)? {
            cx.set_starts_major_collections(allows.is_truthy());
        }
    }
    let pairs = [(allows_major, cx.starts_major_collections().into()), (implementation, cx.string("default")?.value())];
    one_or_all(cx, &pairs, None)
}

/// `GC.measure_total_time -> bool`
fn measure_total_time<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.is_collection_timed())
}

/// `GC.measure_total_time = bool`
fn set_measure_total_time<'s>(cx: &mut Cx<'s>, _: Value<'s>, is_on: bool) -> Result<bool> {
    cx.set_collection_timed(is_on);
    Ok(is_on)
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
