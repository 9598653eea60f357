//! The small libraries about objects: `delegate`, `forwardable`, `objspace` and `singleton`.

#![forbid(unsafe_code)]

use inlay_corelib::library::prelude::*;

pub static LIBRARY: Library = Library {
    symbols: &[],
    features: &[
        feature!("delegate"),
        feature!("forwardable"),
        Feature::new("objspace").defining(&[Definition::module("ObjectSpace", &[SIZES])]),
        feature!("singleton"),
    ],
};

static SIZES: &[MethodRow] =
    &[method!("memsize_of", memsize_of).singleton(), method!("memsize_of_all", memsize_of_all).singleton()];

/// `ObjectSpace.memsize_of(object) -> Integer`: its slot, and the memory that it owns outside the heap.
fn memsize_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<usize> {
    Ok(cx.layout(object).map_or(0, |layout| layout.slot_bytes + layout.outside_bytes))
}

/// `ObjectSpace.memsize_of_all(class = nil) -> Integer`
fn memsize_of_all<'s>(cx: &mut Cx<'s>, _: Value<'s>, class: Option<Module<'s>>) -> Result<usize> {
    let objects = cx.living_objects(class)?;
    let layouts = objects.items(cx).iter().filter_map(|&object| cx.layout(object));
    Ok(layouts.map(|layout| layout.slot_bytes + layout.outside_bytes).sum())
}
