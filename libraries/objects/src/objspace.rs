//! The native half of `objspace`: sizes, references, and where objects were allocated.

use inlay_corelib::library::prelude::*;

pub static METHODS: &[MethodRow] = &[
    method!("memsize_of", memsize_of).module_function(),
    method!("memsize_of_all", memsize_of_all).module_function(),
    method!("reachable_objects_from", reachable_objects_from).module_function(),
    method!("reachable_objects_from_root", reachable_objects_from_root).module_function(),
    method!("trace_object_allocations_start", start).module_function(),
    method!("trace_object_allocations_stop", stop).module_function(),
    method!("trace_object_allocations_clear", clear).module_function(),
    method!("allocation_sourcefile", file_of).module_function(),
    method!("allocation_sourceline", line_of).module_function(),
    method!("allocation_class_path", class_path_of).module_function(),
    method!("allocation_method_id", method_of).module_function(),
    method!("allocation_generation", generation_of).module_function(),
];

/// `ObjectSpace.memsize_of(object) -> Integer`: its slot, and the memory that it owns outside the heap.
fn memsize_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<usize> {
    Ok(cx.layout(object).map_or(0, |layout| layout.bytes()))
}

/// `ObjectSpace.memsize_of_all(class = nil) -> Integer`
fn memsize_of_all<'s>(cx: &mut Cx<'s>, _: Value<'s>, class: Option<Module<'s>>) -> Result<usize> {
    let objects = cx.living_objects(class)?;
    let layouts = objects.items(cx).iter().filter_map(|&object| cx.layout(object));
    Ok(layouts.map(|layout| layout.bytes()).sum())
}

/// `ObjectSpace.reachable_objects_from(object) -> Array or nil`
fn reachable_objects_from<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Option<Array<'s>>> {
    cx.reachable_from(object)
}

/// `ObjectSpace.reachable_objects_from_root -> { String => Array }`
fn reachable_objects_from_root<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Hash<'s>> {
    let (roots, hash) = ([("vm", cx.reachable_from_tables()?), ("stacks", cx.reachable_from_stacks()?)], cx.hash()?);
    for (name, objects) in roots {
        hash.insert(cx, cx.string(name)?, objects)?;
    }
    Ok(hash)
}

/// `ObjectSpace.trace_object_allocations_start -> nil`
fn start<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    cx.trace_allocations(true);
    Ok(())
}

/// `ObjectSpace.trace_object_allocations_stop -> nil`
fn stop<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    cx.trace_allocations(false);
    Ok(())
}

/// `ObjectSpace.trace_object_allocations_clear -> nil`
fn clear<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    cx.forget_allocations();
    Ok(())
}

/// `ObjectSpace.allocation_sourcefile(object) -> String or nil`
fn file_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Option<Str<'s>>> {
    cx.allocation_of(object).map(|allocation| cx.string(&allocation.origin.file)).transpose()
}

/// `ObjectSpace.allocation_sourceline(object) -> Integer or nil`
fn line_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Option<i32>> {
    Ok(cx.allocation_of(object).map(|allocation| allocation.origin.line))
}

/// `ObjectSpace.allocation_class_path(object) -> String or nil`
fn class_path_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Option<Str<'s>>> {
    cx.allocation_of(object).and_then(|allocation| Some(cx.string(allocation.origin.class_path.as_ref()?))).transpose()
}

/// `ObjectSpace.allocation_method_id(object) -> Symbol or nil`
fn method_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Option<Sym>> {
    cx.allocation_of(object).and_then(|allocation| Some(cx.intern(allocation.origin.method.as_ref()?))).transpose()
}

/// `ObjectSpace.allocation_generation(object) -> Integer or nil`
fn generation_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Option<u64>> {
    Ok(cx.allocation_of(object).map(|allocation| allocation.generation))
}
