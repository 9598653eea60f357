//! The native stack that compiling runs on. Prism recurses with no check, so its stack is sized by the source.

use std::cell::Cell;

use corosensei::stack::{DefaultStack, Stack};

const BASE_BYTES: usize = 512 << 10;
const BYTES_PER_SOURCE_BYTE: usize = 4 << 10;
/// What the walks of the tree can use, for the longest chains of calls.
const AMPLE_BYTES: usize = 256 << 20;
/// What Prism can use within its own limit on depth and the one in `parse`.
const PRISM_BYTES: usize = 64 << 20;
/// What a walk of the tree leaves free, for the guard page and the frames between two of its checks.
const MARGIN: usize = 192 << 10;
/// Mapping a stack takes longer than compiling a short source, so a thread keeps one of this size.
const KEPT_BYTES: usize = 8 << 20;

thread_local! {
    static LIMIT: Cell<usize> = const { Cell::new(0) };
    static KEPT: Cell<Option<DefaultStack>> = const { Cell::new(None) };
}

/// Runs `body` on a stack for a source of `len` bytes, unless the system has none to give.
pub(crate) fn for_source<R>(len: usize, body: impl FnOnce() -> R) -> Option<R> {
    let wanted = len.saturating_mul(BYTES_PER_SOURCE_BYTE).saturating_add(BASE_BYTES);
    if wanted <= KEPT_BYTES {
        let mut stack = KEPT.take().or_else(|| DefaultStack::new(KEPT_BYTES).ok())?;
        let result = run_on(&mut stack, body);
        KEPT.set(Some(stack));
        return Some(result);
    }
    // Short of address space, a walk meets its limit sooner.
    let mut stack = [AMPLE_BYTES, PRISM_BYTES].into_iter().find_map(|most| DefaultStack::new(wanted.min(most)).ok())?;
    Some(run_on(&mut stack, body))
}

fn run_on<R>(stack: &mut DefaultStack, body: impl FnOnce() -> R) -> R {
    LIMIT.set(stack.limit().get() + MARGIN);
    corosensei::on_stack(stack, body)
}

/// Whether a recursive walk of the tree must stop here.
pub(crate) fn is_low() -> bool {
    let marker = 0_u8;
    std::ptr::from_ref(&marker).addr() < LIMIT.get()
}
