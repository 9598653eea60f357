//! The fast step of each instruction that is not an operator: what it does without a call, an error or a safepoint.
//!
//! Each gives `None` or `false` where the instruction must be finished the long way.

use std::hint::unreachable_unchecked;

use inlay_compiler::{ChildId, Reg};

use crate::class::{Builtin, Keys};
use crate::code::{Cached, Frame, Site};
use crate::object::{Array, Func, Gc, Obj, is_simple};
use crate::runtime::Vm;
use crate::value::{RANGE, Raw};

/// The fields of `object`, if `key` is one that the site knows, and what the site has cached for it.
#[inline(always)]
fn known_fields(object: Obj, key: u32, site: &Site) -> Option<(*mut Raw, u32)> {
    let fields = if key == site.keys.first.get() {
        object.body::<Raw>()
    } else if key == site.keys.second.get() {
        // SAFETY: the second key is that of a spilled object, whose body points to its fields.
        unsafe { object.body::<*mut Raw>().read() }
    } else {
        return None;
    };
    // SAFETY: only this gives a variable's site a key.
    let Cached::Field { index, next_key } = *site.cached() else { unsafe { unreachable_unchecked() } };
    Some((fields.wrapping_add(index as usize), next_key))
}

#[inline(always)]
pub(crate) fn get_ivar(this: Raw, site: &Site) -> Option<Raw> {
    let object = this.object()?;
    let (field, _) = known_fields(object, object.header().load_key(), site)?;
    // SAFETY: objects with that key have that field.
    Some(unsafe { field.read() })
}

#[inline(always)]
pub(crate) fn set_ivar(vm: &Vm, this: Raw, site: &Site, value: Raw) -> bool {
    let Some(object) = this.object() else { return false };
    let Some((field, next_key)) = known_fields(object, object.header().store_key(), site) else { return false };
    // SAFETY: objects with that key have that field, or room for it.
    unsafe { field.write(value) };
    object.update_header(|header| header.with_store_key(next_key));
    vm.barrier(object, value);
    true
}

/// Field `index` of `object`, if it has the load key of objects that have one.
#[inline(always)]
pub(crate) fn field(object: Obj, key: u32, index: u16) -> Option<Raw> {
    if object.header().load_key() != key {
        return None;
    }
    // SAFETY: objects with that key have that field.
    Some(unsafe { object.fields().add(index.into()).read() })
}

#[inline(always)]
pub(crate) fn constant(site: &Site, scope: Option<Raw>) -> Option<Raw> {
    if site.keys.first.get() != Keys::FILLED {
        return None;
    }
    // SAFETY: only this fills a constant's site.
    let Cached::Constant { value, scope: known } = *site.cached() else { unsafe { unreachable_unchecked() } };
    scope.is_none_or(|scope| scope == known).then_some(value)
}

/// Runs `action` on the site's global variable, if that is assigned and has no hooks.
#[inline(always)]
fn with_plain_global<R>(vm: &Vm, site: &Site, action: impl FnOnce(&mut Raw) -> R) -> Option<R> {
    match (site.keys.first.get(), site.cached()) {
        (Keys::FILLED, &Cached::Global { index }) => vm.globals.borrow_mut().plain(index as usize).map(action),
        _ => None,
    }
}

#[inline(never)]
pub(crate) fn get_global(vm: &Vm, site: &Site) -> Option<Raw> {
    with_plain_global(vm, site, |place| *place)
}

#[inline(never)]
pub(crate) fn set_global(vm: &Vm, site: &Site, value: Raw) -> bool {
    with_plain_global(vm, site, |place| *place = value).is_some()
}

#[inline(never)]
pub(crate) fn copy_string(vm: &Vm, literal: Raw, is_chilled: bool) -> Raw {
    literal.as_str().map_or(literal, |text| text.instantiate(vm, is_chilled).value())
}

#[inline(never)]
pub(crate) fn new_array(vm: &Vm, items: &[Raw]) -> Raw {
    // An empty literal is nearly always about to grow.
    if items.is_empty() { vm.array_with_capacity(4) } else { vm.array(items) }.value()
}

#[inline(always)]
pub(crate) fn push(vm: &Vm, array: Raw, value: Raw) -> bool {
    array.as_array().is_some_and(|array| array.try_append(vm, value))
}

#[inline(always)]
pub(crate) fn array_len(array: Raw) -> Raw {
    Raw::int(array.as_array().map_or(0, Array::count) as i64)
}

#[inline(always)]
pub(crate) fn array_at(array: Raw, index: Raw) -> Raw {
    array.as_array().zip(index.as_int()).map_or(Raw::NIL, |(array, index)| array.at(index))
}

/// Spreads `items` over `count` registers from `dst`.
#[inline(never)]
pub(super) fn spread(frame: &Frame, dst: Reg, items: &[Raw], count: u16) {
    for index in 0..count {
        frame.put(Reg(dst.0 + index), items.get(usize::from(index)).copied().unwrap_or(Raw::NIL));
    }
}

#[inline(never)]
pub(crate) fn new_hash(vm: &Vm, registers: &[Raw]) -> Option<Raw> {
    let (pairs, _) = registers.as_chunks::<2>();
    if !pairs.iter().all(|&[key, _]| is_simple(key)) {
        return None;
    }
    // An empty literal is nearly always about to grow.
    let hash = vm.hash_with_capacity(if pairs.is_empty() { 4 } else { pairs.len() });
    for &[key, value] in pairs {
        hash.insert_quickly(vm, key, value);
    }
    Some(hash.value())
}

#[inline(never)]
pub(crate) fn new_range(vm: &Vm, left: Raw, right: Raw, exclusive: bool) -> Option<Raw> {
    let is_simple = |end: Raw| end.is_nil() || end.as_int().is_some();
    (is_simple(left) && is_simple(right)).then(|| vm.range(RANGE, [left, right], exclusive).value())
}

#[inline(always)]
pub(super) fn make_block(frame: &Frame, child: ChildId) -> Option<Raw> {
    frame.literal.set(Some(frame.func().known_block(child)?));
    Some(Raw::literal_block(frame))
}

/// `&value` in the code of `func`, where that passes `value` as it is.
#[inline(never)]
pub(crate) fn to_block(vm: &Vm, func: Gc<Func>, value: Raw) -> Option<Raw> {
    let is_plain_symbol = value.as_sym().is_some() && !func.is_refined && vm.intact.has(Builtin::SymbolToProc);
    (value.is_nil() || value.as_proc().is_some() || is_plain_symbol).then_some(value)
}

/// What must be intact for a lookup to stand in for `===` on each key of a `Switch`.
pub(crate) const SWITCH_BUILTINS: [Builtin; 3] =
    [Builtin::IntegerEquality, Builtin::SpecialEquality, Builtin::StringEquality];

/// Which of the instructions after a `Switch` of `count` keys is next.
#[inline(never)]
pub(crate) fn switch(vm: &Vm, table: Raw, subject: Raw, count: u16) -> usize {
    let look_up = || {
        let is_intact = SWITCH_BUILTINS.into_iter().all(|builtin| vm.intact.has(builtin));
        let table = table.as_hash().filter(|_| is_intact && subject.as_inline_float().is_none())?;
        let Some(position) = table.position_quickly(vm, subject)? else { return Some(count.into()) };
        usize::try_from(table.pair_at(position)?[1].as_int()?).ok().filter(|&entry| entry < count.into())
    };
    look_up().unwrap_or(usize::from(count) + 1)
}
