//! The simple cases of instructions that `rare` runs in full: those that neither raise, call nor collect.
//!
//! Each function gives `None` or `false` where the instruction must go to `rare` after all.

use inlay_compiler::Reg;

use super::cache::{Action, Cache};
use crate::internal::*;
use crate::object::hash_lookup::is_simple;

impl Vm {
    /// Runs `action` on the site's global variable, if that is assigned and has no hooks.
    #[inline(never)]
    pub(super) fn with_plain_global<R>(&self, cache: &Cache, action: impl FnOnce(&mut Raw) -> R) -> Option<R> {
        match (cache.key.get(), cache.action()) {
            (Cache::FILLED, &Action::Global { index }) => self.globals.borrow_mut().plain(index as usize).map(action),
            _ => None,
        }
    }

    #[inline(never)]
    pub(super) fn simple_hash(&self, registers: &[Raw]) -> Option<Raw> {
        let (pairs, _) = registers.as_chunks::<2>();
        if !pairs.iter().all(|&[key, _]| is_simple(key)) {
            return None;
        }
        // An empty literal is nearly always about to grow.
        let hash = self.hash_with_capacity(if pairs.is_empty() { 4 } else { pairs.len() });
        pairs.iter().for_each(|&[key, value]| _ = hash.insert_quickly(self, key, value));
        Some(hash.value())
    }

    #[inline(never)]
    pub(super) fn simple_range(&self, left: Raw, right: Raw, exclusive: bool) -> Option<Raw> {
        let is_open = |end: Raw, other: Raw| end.is_nil() && other.as_int().is_some();
        (left.as_int().and(right.as_int()).is_some() || is_open(left, right) || is_open(right, left))
            .then(|| self.range(RANGE, [left, right], exclusive).value())
    }

    /// Whether `&value` passes `value` as it is.
    #[inline(never)]
    pub(super) fn is_block_already(&self, frame: &Frame, value: Raw) -> bool {
        value.is_nil()
            || value.as_proc().is_some()
            || (value.as_sym().is_some()
                && !frame.func().is_refined
                && self.is_builtin(self.class(SYMBOL), known!("to_proc")))
    }

    /// Which entry of a `Switch` is for `subject`, if comparing it with each key would run no redefined method.
    #[inline(never)]
    pub(super) fn switch_entry(&self, table: Raw, subject: Raw, count: u16) -> Option<usize> {
        let fast = &self.fast;
        let is_intact = fast.integer_tag.get() != 0 && fast.identity.get() && fast.string.get() == STRING;
        let table = table.as_hash().filter(|_| is_intact && subject.as_inline_float().is_none())?;
        let Some(position) = table.position_quickly(self, subject)? else { return Some(count.into()) };
        usize::try_from(table.pair_at(position)?[1].as_int()?).ok().filter(|&entry| entry < count.into())
    }
}

/// Spreads `items` over `count` registers from `dst`.
#[inline(never)]
pub(super) fn spread(frame: &Frame, dst: Reg, items: &[Raw], count: u16) {
    for index in 0..count {
        frame.put(Reg(dst.0 + index), items.get(usize::from(index)).copied().unwrap_or(Raw::NIL));
    }
}
