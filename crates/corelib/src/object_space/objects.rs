//! Listing and counting objects, and what finalizers and weak maps need of the VM.

use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::OBJECT_SPACE,
    &[
        method!("count_objects", count_objects).module_function(),
        method!("__living", living).module_function(),
        method!("__watch_death", watch_death).module_function(),
        method!("__self_of", self_of).module_function(),
        method!("__finalizers", finalizers).module_function(),
    ],
);

pub static INTERNAL: Topic = Topic::new(
    class::BASIC_OBJECT,
    &[
        leaf!("__weak", weak),
        leaf!("__is_alive?", is_alive),
        leaf!("__target", target),
        leaf!("__major_collections", major_collections),
        leaf!("__id", id),
    ],
);

/// `ObjectSpace.count_objects(result = {}) -> result`
fn count_objects<'s>(cx: &mut Cx<'s>, _: Value<'s>, result: Option<Value<'s>>) -> Result<Hash<'s>> {
    let result =
        result.map_or_else(|| cx.hash(), |given| given.as_hash().ok_or_else(|| cx.type_error("non-hash given")))?;
    cx.work(cx.heap().stats().old_objects * 16)?;
    let slots: usize = cx.heap().page_uses().iter().map(|page| page.slots).sum();
    let mut counts = [
        ("object", sym!("T_OBJECT"), 0),
        ("module", sym!("T_CLASS"), 0),
        ("float", sym!("T_FLOAT"), 0),
        ("string", sym!("T_STRING"), 0),
        ("array", sym!("T_ARRAY"), 0),
        ("hash", sym!("T_HASH"), 0),
        ("range", sym!("T_STRUCT"), 0),
        ("big_integer", sym!("T_BIGNUM"), 0),
        ("data", sym!("T_DATA"), 0),
        ("internal", sym!("T_IMEMO"), 0),
    ];
    cx.for_each_layout(|layout| {
        counts.iter_mut().filter(|count| count.0 == layout.kind).for_each(|count| count.2 += 1)
    });
    let free = slots - counts.iter().map(|count| count.2).sum::<usize>();
    let by_type = counts.into_iter().map(|(_, name, count)| (name, count));
    for (name, count) in [(sym!("TOTAL"), slots), (sym!("FREE"), free)].into_iter().chain(by_type) {
        result.insert(cx, name, cx.value(count)?)?;
    }
    Ok(result)
}

/// The objects that are alive, and that are of `class` unless that is `nil`.
fn living<'s>(cx: &mut Cx<'s>, _: Value<'s>, class: Value<'s>) -> Result<Array<'s>> {
    if class.as_module().is_none() && !class.is_nil() {
        return Err(cx.type_error("class or module required"));
    }
    cx.living_objects(class.as_module())
}

/// Has `__finalize` called when `object` dies, and gives the id that it will be called with.
fn watch_death<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Option<u64>> {
    cx.check_frozen(object)?;
    Ok(cx.watch_death(object))
}

/// `__self_of(proc) -> Object`, or `nil` for one that has no code of a script's.
fn self_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, block: Value<'s>) -> Result<Option<Value<'s>>> {
    Ok(block.as_proc().and_then(|block| block.binding(cx)).map(|binding| binding.receiver(cx)))
}

/// The finalizers of each object id.
fn finalizers<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    if cx.registered(sym!("%finalizers")).is_nil() {
        cx.register(sym!("%finalizers"), cx.hash()?);
    }
    Ok(cx.registered(sym!("%finalizers")))
}

/// A reference that does not keep `value` alive: an object's id, or an immediate in a list of one.
fn weak<'s>(cx: &Cx<'s>, _: Value<'s>, value: Value<'s>) -> Result<Value<'s>> {
    cx.weak_reference(value).map_or_else(|| cx.value(vec![value]), |id| cx.value(id))
}

/// What a weak reference leads to, unless that has died.
fn target<'s>(cx: &Cx<'s>, _: Value<'s>, reference: Value<'s>) -> Result<Option<Value<'s>>> {
    Ok(match reference.as_int() {
        Some(id) => cx.weak_target(id as u64),
        None => reference.as_array().and_then(|list| list.get(cx, 0)),
    })
}

fn is_alive<'s>(cx: &Cx<'s>, this: Value<'s>, reference: Value<'s>) -> Result<bool> {
    Ok(target(cx, this, reference)?.is_some())
}

fn major_collections<'s>(cx: &Cx<'s>, _: Value<'s>) -> Result<u64> {
    Ok(cx.heap().major_collections())
}

/// `object_id`, whatever the object says.
fn id<'s>(cx: &Cx<'s>, _: Value<'s>, value: Value<'s>) -> Result<Value<'s>> {
    cx.object_id(value)
}
