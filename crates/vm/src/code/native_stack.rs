//! Native stacks: which one the running code is on, and moving to a larger one.
//!
//! A thread's own bounds say nothing of a coroutine's stack. So each stack that a VM switches to is noted for the
//! thread, and on one that is neither kind, such as a host's coroutine, no room is assumed.

use std::cell::Cell;
use std::io;
use std::mem::MaybeUninit;

use corosensei::stack::{DefaultStack, Stack};

/// The addresses that a stack may use.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    low: usize,
    high: usize,
}

thread_local! {
    static SWITCHED_TO: Cell<Bounds> = const { Cell::new(Bounds { low: 0, high: 0 }) };
    static THREADS_OWN: Bounds = thread_bounds().unwrap_or_default();
}

/// A frame that is suspended may go on on another thread, so none may keep the address of the variable.
#[inline(never)]
fn note_switch(to: Bounds) -> Bounds {
    SWITCHED_TO.replace(to)
}

impl Bounds {
    pub fn of(stack: &impl Stack) -> Bounds {
        Bounds { low: stack.limit().get() + rustix::param::page_size(), high: stack.base().get() }
    }

    #[inline]
    fn room_below(self, address: usize) -> Option<usize> {
        (self.low..self.high).contains(&address).then(|| address - self.low)
    }

    /// Runs `switch`, which goes to this stack and comes back.
    #[inline]
    pub fn during<R>(self, switch: impl FnOnce() -> R) -> R {
        struct Restore(Bounds);
        impl Drop for Restore {
            fn drop(&mut self) {
                note_switch(self.0);
            }
        }
        let _restore = Restore(note_switch(self));
        switch()
    }
}

#[cfg(target_os = "linux")]
fn thread_bounds() -> Option<Bounds> {
    let (mut attributes, mut start, mut size) = (MaybeUninit::uninit(), std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once the first call has filled them in.
    let status = unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        let status = libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        status
    };
    (status == 0).then(|| Bounds { low: start.addr(), high: start.addr() + size })
}

#[cfg(not(target_os = "linux"))]
fn thread_bounds() -> Option<Bounds> {
    None
}

#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let marker = MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

/// The bytes that are known to be left on the running stack.
#[inline(never)]
pub(crate) fn native_room() -> usize {
    let here = stack_pointer();
    SWITCHED_TO.get().room_below(here).or_else(|| THREADS_OWN.with(|own| own.room_below(here))).unwrap_or(0)
}

pub(crate) fn on_stack<R>(stack: impl Stack, body: impl FnOnce() -> R) -> R {
    Bounds::of(&stack).during(|| corosensei::on_stack(stack, body))
}

/// Runs `body` on a new stack of `bytes`, of which only the pages that it uses take memory.
pub fn on_new_stack<R>(bytes: usize, body: impl FnOnce() -> R) -> io::Result<R> {
    Ok(on_stack(DefaultStack::new(bytes)?, body))
}
