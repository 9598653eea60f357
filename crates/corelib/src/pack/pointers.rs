//! What `p` and `P` pack. Strings move, so it is no address: it names one of the strings that the packed one keeps.
//!
//! The system refuses it as an address, since it lies outside what a process can map.

use crate::prelude::*;

pub const POINTER_BYTES: usize = size_of::<u64>();
const MARK: u64 = 1 << 63;

pub fn pointer_to(cx: &Cx<'_>, text: Str<'_>) -> Result<u64> {
    Ok(MARK | cx.object_id(text.value())?.as_int().unwrap_or(0).cast_unsigned())
}

pub fn has_pointers(cx: &Cx<'_>, text: Str<'_>) -> bool {
    cx.try_ivar(text, sym!("%pointed_at")).is_some()
}

/// Has `packed` keep the strings that it points at.
pub fn associate<'s>(cx: &mut Cx<'s>, packed: Str<'s>, targets: &[Value<'s>]) -> Result<()> {
    if targets.is_empty() {
        return Ok(());
    }
    let known = cx.ivar(packed, sym!("%pointed_at")).as_array().map(|known| known.to_buffer(cx)).transpose()?;
    let mut all = known.unwrap_or_default();
    all.extend_from_slice(cx, targets)?;
    cx.set_ivar(packed, sym!("%pointed_at"), cx.array(&all)?)
}

/// The string that `pointer` in `packed` stands for, unless it is null.
pub fn follow<'s>(cx: &mut Cx<'s>, packed: Str<'s>, pointer: u64) -> Result<Option<Str<'s>>> {
    if pointer == 0 {
        return Ok(None);
    }
    let targets = cx.ivar(packed, sym!("%pointed_at")).as_array();
    let targets = targets.ok_or_else(|| cx.argument_error("no associated pointer"))?.to_buffer(cx)?;
    cx.work(16 * targets.len())?;
    for target in targets.iter().filter_map(|target| target.as_str()) {
        if pointer_to(cx, target)? == pointer {
            return Ok(Some(target));
        }
    }
    Err(cx.argument_error("non associated pointer"))
}
