//! The inline cache of one site. It is monomorphic: a hit is one comparison of `key`.

use inlay_compiler::CallStyle;

use super::Constructor;
use super::keywords::KeywordList;
use crate::class::library::NativeFn;
use crate::internal::*;

/// What a site does on a hit. Variable and constant sites use only the last three.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Action {
    /// Enter Ruby code whose parameters are the arguments as they lie.
    Enter {
        method: Gc<Method>,
        func: Gc<Func>,
    },
    /// Read a variable of an embedded object with this load key.
    Read {
        index: u16,
        shape_key: u32,
        method: Gc<Method>,
    },
    Native {
        method: Gc<Method>,
        function: NativeFn,
    },
    /// Write an existing variable of an embedded object with this store key.
    Write {
        index: u16,
        shape_key: u32,
        method: Gc<Method>,
    },
    /// Enter Ruby code that has more `parameters` than there are arguments.
    Pad {
        parameters: u16,
        method: Gc<Method>,
        func: Gc<Func>,
    },
    /// Enter Ruby code once the arguments have been put in order.
    Arrange {
        method: Gc<Method>,
        plan: super::plan::Plan,
    },
    /// The key is not enough to know `class` by, since the singleton classes of its instances answer as it does.
    Construct {
        class: Raw,
        constructor: *const Constructor,
    },
    /// Enter Ruby code whose only parameter is `...`.
    Forward {
        method: Gc<Method>,
        func: Gc<Func>,
    },
    /// Take the general path, but skip the lookup.
    Invoke {
        method: Gc<Method>,
    },
    /// `super` from the method `from`.
    Super {
        from: Gc<Method>,
        method: Gc<Method>,
    },
    /// The variable is field `index`, and a store leaves the object with `next_key`.
    Field {
        index: u32,
        next_key: u32,
    },
    /// The constant's value, when it is looked for under `scope`. It must be the very one that its table holds.
    Constant {
        value: Raw,
        scope: Raw,
    },
    Global {
        index: u32,
    },
}

pub(crate) struct Cache {
    /// The receiver's class for a call, the low half of its header for a variable, or `FILLED`.
    pub key: Cell<u32>,
    /// The key again if the action is to enter Ruby code as the arguments lie, which saves asking.
    pub enter_key: Cell<u32>,
    /// The site's name; for `super`, the name that it last looked for.
    pub name: Cell<Sym>,
    pub keywords: KeywordList,
    /// The registers that hold positional arguments and keywords, not counting a splat's.
    pub count: u16,
    pub has_block: bool,
    pub borrows_literal: bool,
    /// Whether the arguments are `...` and nothing else.
    pub forwards_only: bool,
    pub style: CallStyle,
    pub is_listed: Cell<bool>,
    pub is_listed_as_constructor: Cell<bool>,
    pub action: Cell<Action>,
}

const _: () = assert!(size_of::<Cache>() == 48);

impl Cache {
    /// No class has this id, and no header this low half.
    const EMPTY: u32 = u32::MAX;
    /// The key of a site that does not depend on a receiver.
    pub const FILLED: u32 = 0;
    /// Set in the key of a variable site that missed the fast path, but knows where the variable is.
    pub const INDIRECT: u32 = 1 << 31;

    pub fn new(name: Sym, count: u16, keywords: KeywordList, site: &inlay_compiler::Site) -> Cache {
        Cache {
            key: Cell::new(Cache::EMPTY),
            enter_key: Cell::new(Cache::EMPTY),
            name: Cell::new(name),
            keywords,
            count,
            has_block: site.block,
            borrows_literal: site.borrows_literal,
            forwards_only: site.spread == inlay_compiler::Spread::Forwarded && count == 0,
            style: site.style,
            is_listed: Cell::new(false),
            is_listed_as_constructor: Cell::new(false),
            action: Cell::new(Action::Global { index: 0 }),
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.key.get() == Cache::EMPTY
    }

    pub fn empty(&self) {
        self.key.set(Cache::EMPTY);
        self.enter_key.set(Cache::EMPTY);
    }

    /// The block that a site with fixed arguments passes, or `nil`.
    ///
    /// # Safety
    /// `window` must be that site's.
    #[inline(always)]
    pub unsafe fn block_in(&self, window: *const Raw) -> Raw {
        // SAFETY: a site's block follows its arguments.
        if self.has_block { unsafe { *window.add(1 + usize::from(self.count)) } } else { Raw::NIL }
    }

    /// The action, to be read at once: filling the cache again overwrites it.
    #[inline(always)]
    pub fn action(&self) -> &Action {
        // SAFETY: callers copy out what they need before anything can fill the cache.
        unsafe { &*self.action.as_ptr() }
    }
}

impl Vm {
    #[inline]
    pub(super) fn fill(&self, cache: &Cache, key: u32, action: Action) {
        if self.options.inline_caches {
            cache.key.set(key);
            cache.enter_key.set(if matches!(action, Action::Enter { .. }) { key } else { Cache::EMPTY });
            cache.action.set(action);
            self.watch_site(cache);
        }
    }
}
