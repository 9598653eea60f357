//! The registers of a call that is being put together.

use super::from_rust::Call;
use crate::class::Result;
use crate::code::{Flags, Site};
use crate::object::{Hash, KeywordList, copy_values};
use crate::runtime::vm::Vm;
use crate::value::{Raw, Value};

/// A call in the making: the receiver at `base`, and the arguments after it, keywords last.
///
/// The registers are ready, and nothing above them is in use. They may lie above the running frame, where the
/// collector does not look, so a window must not be held across a safepoint.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub base: *mut Raw,
    pub count: usize,
    pub keywords: KeywordList,
    /// `nil`, a literal block, a Proc or a Symbol.
    pub block: Raw,
    /// Flags for the callee's frame, which say what becomes of its result.
    pub flags: u64,
}

impl Window {
    /// A window with only its receiver.
    #[inline(always)]
    pub fn at(base: *mut Raw) -> Window {
        Window { base, count: 0, keywords: KeywordList::NONE, block: Raw::NIL, flags: 0 }
    }

    /// The window of a site, with any splat still to be spread.
    #[inline(always)]
    pub fn of(site: &Site, base: *mut Raw, block: Raw) -> Window {
        Window { base, count: site.count.into(), keywords: site.keywords, block, flags: 0 }
    }

    #[inline(always)]
    pub fn receiver(&self) -> Raw {
        self.all()[0]
    }

    /// The receiver and the arguments, until the window next changes.
    #[inline(always)]
    pub fn all<'a>(&self) -> &'a mut [Raw] {
        // SAFETY: the registers are ready, and callers hold the result only briefly.
        unsafe { std::slice::from_raw_parts_mut(self.base, 1 + self.count) }
    }

    #[inline(always)]
    pub fn arguments<'a>(&self) -> &'a mut [Raw] {
        &mut self.all()[1..]
    }

    #[inline]
    pub fn keyword_count(&self, vm: &Vm) -> usize {
        if self.keywords == KeywordList::HASH { 1 } else { vm.keyword_lists.names(self.keywords).len() }
    }

    #[inline]
    pub fn positional_count(&self, vm: &Vm) -> usize {
        self.count - self.keyword_count(vm)
    }

    /// Makes room for `count` arguments. Those that are new hold nothing in particular.
    #[inline]
    pub fn resize(&mut self, vm: &Vm, count: usize) -> Result<()> {
        if !vm.stack.reserve(self.base.wrapping_add(1 + count)) {
            return Err(vm.stack_overflow());
        }
        self.count = count;
        Ok(())
    }

    /// Adds arguments, which may lie lower on the stack.
    #[inline]
    pub fn extend(&mut self, vm: &Vm, values: &[Value<'_>]) -> Result<()> {
        let end = self.base.wrapping_add(1 + self.count);
        self.resize(vm, self.count + values.len())?;
        // SAFETY: the registers from `end` have just been made ready, and `values` lie elsewhere.
        unsafe { copy_values(values.as_ptr().cast(), end, values.len()) };
        Ok(())
    }

    /// Makes `value` the first argument.
    pub fn prepend(&mut self, vm: &Vm, value: Raw) -> Result<()> {
        self.extend(vm, &[value])?;
        self.arguments().rotate_right(1);
        Ok(())
    }

    /// Removes the first argument, which must exist.
    pub fn shift(&mut self) -> Raw {
        let first = self.arguments()[0];
        self.arguments().copy_within(1.., 0);
        self.count -= 1;
        first
    }

    /// Turns the keywords into a last positional Hash that the callee may keep. Returns it, if there were any.
    #[inline]
    pub fn pack_keywords(&mut self, vm: &Vm) -> Option<Hash<'static>> {
        (self.keywords != KeywordList::NONE).then(|| self.pack(vm))
    }

    #[inline(never)]
    fn pack(&mut self, vm: &Vm) -> Hash<'static> {
        let first = self.positional_count(vm);
        let hash = match self.arguments()[first].as_hash().filter(|_| self.keywords == KeywordList::HASH) {
            Some(given) => given.duplicate(vm),
            None => {
                let names = vm.keyword_lists.names(self.keywords);
                let hash = vm.hash_with_capacity(names.len());
                for (&name, &value) in names.iter().zip(&self.arguments()[first..]) {
                    hash.insert_quickly(vm, name.into(), value);
                }
                hash
            }
        };
        self.arguments()[first] = hash.value();
        (self.count, self.keywords) = (first + 1, KeywordList::NONE);
        hash
    }
}

impl Vm {
    /// A window above the running frame, with `receiver` and no arguments yet.
    #[inline]
    pub(crate) fn open_window(&self, receiver: Value<'_>, block: Raw) -> Result<Window> {
        let mut window = Window { block, ..Window::at(self.stack.frame().top()) };
        window.resize(self, 0)?;
        window.all()[0] = receiver.raw();
        Ok(window)
    }

    /// A window for a call from Rust. Copying one out of a call would stall on the stores that had just made it.
    #[inline(always)]
    pub(crate) fn window_for(&self, receiver: Value<'_>, call: &Call<'_>) -> Result<Window> {
        let mut window = self.open_window(receiver, call.block)?;
        window.extend(self, call.arguments)?;
        if call.has_keywords
            && let Some(keywords) = call.arguments.last().and_then(|last| last.as_hash())
        {
            if keywords.count() == 0 { window.count -= 1 } else { window.keywords = KeywordList::HASH }
        }
        window.flags = Flags::ENTRY;
        Ok(window)
    }
}
