//! How objects are stored: `Inlay.layout` and `GC.stat_heap`.

use inlay_vm::heap::SizeClass;

use crate::prelude::*;

pub static METHODS: Topic = Topic::new(class::INLAY, &[method!("layout", layout).singleton()]);

pub static GC_METHODS: Topic = Topic::new(class::GC, &[method!("stat_heap", stat_heap).singleton()]);

fn hash_of<'s>(cx: &mut Cx<'s>, pairs: &[(Sym, Value<'s>)]) -> Result<Hash<'s>> {
    let hash = cx.hash_with_capacity(pairs.len())?;
    pairs.iter().try_for_each(|&(name, value)| hash.insert(cx, name, value))?;
    Ok(hash)
}

/// `Inlay.layout(object) -> Hash`
fn layout<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Hash<'s>> {
    let layout = cx.layout(object);
    let storage = match layout.map(|layout| layout.storage) {
        None => sym!("immediate"),
        Some(Storage::Embedded) => sym!("embedded"),
        Some(Storage::Spilled) => sym!("spilled"),
        Some(Storage::Table) => sym!("table"),
    };
    let (slot, used, outside) =
        layout.map_or((0, 0, 0), |layout| (layout.slot_bytes, layout.used_bytes, layout.outside_bytes));
    let members = cx.class_of(object).members(cx).map(|(names, _)| names).unwrap_or_default();
    let members = members.into_iter().enumerate().map(|(index, name)| (name, cx.ivar(object, Sym::member(index))));
    let variables: Vec<_> = members.chain(cx.ivars(object)).collect();
    let pairs = [
        (sym!("storage"), storage.into()),
        (sym!("shape"), cx.value(layout.and_then(|layout| layout.shape))?),
        (sym!("slot_size"), cx.value(slot)?),
        (sym!("used"), cx.value(used)?),
        (sym!("wasted"), cx.value(slot - used)?),
        (sym!("outside"), cx.value(outside)?),
        (sym!("variables"), hash_of(cx, &variables)?.value()),
    ];
    hash_of(cx, &pairs)
}

fn class_figures<'s>(cx: &mut Cx<'s>, class: SizeClass) -> Result<Hash<'s>> {
    let heap = cx.heap();
    let pages: Vec<_> = heap.page_uses().into_iter().filter(|page| page.class == class).collect();
    let (slots, objects) =
        pages.iter().fold((0, 0), |(slots, objects), page| (slots + page.slots, objects + page.objects));
    let pairs = [
        (sym!("slot_size"), cx.value(heap.size_classes().size_of(class))?),
        (sym!("heap_eden_pages"), cx.value(pages.len())?),
        (sym!("heap_eden_slots"), cx.value(slots)?),
        (sym!("heap_live_slots"), cx.value(objects)?),
        (sym!("heap_free_slots"), cx.value(slots - objects)?),
        (sym!("total_allocated_objects"), cx.value(heap.allocated_in(class))?),
        (sym!("total_freed_objects"), cx.value(heap.allocated_in(class).saturating_sub(objects as u64))?),
    ];
    hash_of(cx, &pairs)
}

/// `GC.stat_heap(index = nil, key_or_hash = nil) -> Hash or Integer`
fn stat_heap<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    index: Option<Value<'s>>,
    wanted: Option<Value<'s>>,
) -> Result<Value<'s>> {
    let (index, wanted) = (index.unwrap_or(Value::NIL), wanted.unwrap_or(Value::NIL));
    let mut classes = cx.heap().size_classes().iter();
    let figures = match index.unpack() {
        Unpacked::Int(index) => {
            let class = usize::try_from(index).ok().and_then(|index| classes.nth(index));
            class_figures(cx, class.ok_or_else(|| cx.argument_error("size pool index out of range"))?)?
        }
        Unpacked::Nil => {
            let all = cx.hash()?;
            for class in classes {
                let figures = class_figures(cx, class)?;
                all.insert(cx, class.index() as i32, figures)?;
            }
            all
        }
        _ => return Err(cx.type_error("heap_name must be nil or an Integer")),
    };
    match wanted.unpack() {
        Unpacked::Nil => Ok(figures.value()),
        Unpacked::Hash(given) => given.merge(cx, figures).map(|()| wanted),
        Unpacked::Sym(key) if !index.is_nil() => {
            figures.get(cx, key)?.ok_or_else(|| cx.argument_error(format!("unknown key: {}", cx.sym_text(key))))
        }
        _ => Err(cx.type_error(if index.is_nil() { "non-hash given" } else { "non-hash or symbol given" })),
    }
}
