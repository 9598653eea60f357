//! A site: one instruction's name and arguments, with its inline cache. That is monomorphic: a hit is one comparison.

use std::cell::Cell;

use inlay_compiler::{CallStyle, Spread};

use super::plan::Plan;
use crate::class::{Class, Keys, Method};
use crate::known;
use crate::object::{Gc, KeywordList, Obj};
use crate::value::{ClassId, Raw, Sym};

/// What a site does on a hit. Each kind of instruction fills its site with only its own kinds.
#[derive(Clone, Copy)]
pub(crate) enum Cached {
    Call(Plan),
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
    /// Objects with the load key `key` lack the variable.
    NoField {
        key: u32,
    },
    /// Where the variable last was in the table of a module, or of an object that is not plain.
    Position(u32),
    /// The constant's value, when it is looked for under `scope`. It must be the very one that its table holds.
    Constant {
        value: Raw,
        scope: Raw,
    },
    /// The class that holds a class variable.
    Holder(Gc<Class>),
    Global {
        index: u32,
    },
}

/// What a call's site adds to the class in its second key, so that the commonest plans are known by one comparison.
#[derive(Clone, Copy)]
pub(crate) enum ShortCut {
    /// It enters Ruby code as the arguments lie.
    Enter = 0,
    Read = 1 << 24,
    None = 2 << 24,
}

pub(crate) struct Site {
    pub keys: Keys,
    /// For `super`, the name that it last looked for.
    pub name: Cell<Sym>,
    pub keywords: KeywordList,
    /// The registers that hold positional arguments and keywords, not counting a splat's.
    pub count: u16,
    pub has_block: bool,
    pub borrows_literal: bool,
    /// Whether the number of arguments and the names of the keywords are known.
    pub is_fixed: bool,
    /// Whether the arguments are `...` and nothing else.
    pub forwards_only: bool,
    pub style: CallStyle,
    pub cached: Cell<Cached>,
}

const _: () = assert!(size_of::<Site>() == 48);

impl Site {
    pub fn new(name: Sym, count: u16, keywords: KeywordList, code: &inlay_compiler::Site) -> Site {
        Site {
            keys: Keys::unlisted(),
            name: Cell::new(name),
            keywords,
            count,
            has_block: code.block,
            borrows_literal: code.borrows_literal,
            is_fixed: code.is_fixed(),
            forwards_only: code.spread == Spread::Forwarded && count == 0,
            style: code.style,
            cached: Cell::new(Cached::Position(0)),
        }
    }

    /// What stands for the site of a `yield`, which has none.
    pub fn nameless() -> Site {
        let (name, style, spread, keywords) =
            (Default::default(), CallStyle::Public, Spread::None, inlay_compiler::Keywords::None);
        let code =
            inlay_compiler::Site { name, style, positional: 0, spread, keywords, block: false, borrows_literal: false };
        Site::new(known!(""), 0, KeywordList::NONE, &code)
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

    /// What it has cached, to be read at once: filling it again overwrites that.
    #[inline(always)]
    pub fn cached(&self) -> &Cached {
        // SAFETY: callers copy out what they need before anything can fill the site.
        unsafe { &*self.cached.as_ptr() }
    }

    /// Its plan for a receiver of `class`, if it has one.
    #[inline(always)]
    pub fn plan_for(&self, class: ClassId) -> Option<&Plan> {
        match self.cached() {
            Cached::Call(plan) if self.keys.first.get() == class.0 => Some(plan),
            _ => None,
        }
    }

    /// The low half of the header that it compares or stores, if it has one.
    pub fn layout(&self) -> Option<u32> {
        match *self.cached() {
            Cached::Field { next_key: key, .. } | Cached::NoField { key } => Some(key),
            Cached::Call(Plan::Read { key, .. } | Plan::Write { key, .. }) => Some(key),
            _ => None,
        }
    }

    /// Empties it if a major collection has found something that it knows dead. `is_alive` tells of a class.
    pub fn purge(&self, is_alive: impl Fn(ClassId) -> bool, survives: impl Fn(Obj) -> bool) {
        if !self.keys.is_filled() {
            return;
        }
        let has_class = || is_alive(ClassId(self.keys.first.get()));
        let stays = match *self.cached() {
            Cached::Call(Plan::Construct { class, .. }) => has_class() && survives(class.object()),
            Cached::Call(plan) => has_class() && plan.method().is_none_or(|method| survives(method.object())),
            Cached::Super { from, method } => has_class() && survives(from.object()) && survives(method.object()),
            Cached::Constant { scope, .. } => scope.object().is_none_or(survives),
            _ => true,
        };
        if !stays {
            self.keys.empty();
        }
    }
}
