//! The object for a body of Ruby. What it gains when it first runs belongs to the layer `code`, and is untyped here.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;

use inlay_compiler::{Code, Insn, Rest};

use super::header::{Header, Kind};
use super::keywords::KeywordList;
use super::reference::Layout;
use crate::value::Raw;

#[repr(C)]
pub(crate) struct Func {
    pub(crate) header: Cell<Header>,
    /// Its first instruction. Null until the code is linked.
    pub entry: Cell<*const Insn>,
    /// One for each site. Null until the code is linked, when it first runs.
    pub sites: Cell<*const ()>,
    /// The literals and then the children, each absent until it is first needed.
    pub(crate) slots: Cell<*const Cell<Raw>>,
    pub(crate) code: NonNull<Code>,
    /// Keeps `code` alive, unless that is static.
    pub(crate) unit: Option<Arc<Code>>,
    /// The modules around the code and its arrays of refinements, innermost first: a hidden array, or `nil` for none.
    /// Among them are the funcs that this one was renested from.
    pub nesting: Cell<Raw>,
    /// Null until it has one.
    pub profile: Cell<*const ()>,
    /// Where compiled code calls it: its own machine code, or what stands in for that.
    pub machine_entry: Cell<usize>,
    /// How many more calls it takes to be warm.
    pub heat: Cell<i32>,
    pub keywords: Cell<KeywordList>,
    pub registers: u16,
    /// How many arguments a `yield` can leave in place for it: its arity if it has only required parameters.
    pub plain_arity: u16,
    /// How many registers after `self` hold a value on entry.
    pub parameters: u16,
    pub is_builtin: bool,
    pub is_refined: bool,
    /// Whether one of its frames has ever been given an environment.
    pub is_captured: Cell<bool>,
    /// Whether the compiler has given up on it.
    pub is_left_interpreted: Cell<bool>,
    /// Whether `ruby2_keywords` was said of it.
    pub flags_keywords: Cell<bool>,
}

// SAFETY: it is `repr(C)`, starts with the header, changes only through cells, and is its kind's only layout.
unsafe impl Layout for Func {
    const KIND: Kind = Kind::Func;
}

const _: () = assert!(size_of::<Func>() <= 96);

impl Func {
    pub const MACHINE_ENTRY: usize = std::mem::offset_of!(Func, machine_entry);
    pub const PLAIN_ARITY: usize = std::mem::offset_of!(Func, plain_arity);
    /// The `plain_arity` of code that has other kinds of parameters.
    pub const NOT_PLAIN: u16 = u16::MAX;

    /// The bytecode, for as long as this object lives.
    #[inline(always)]
    pub fn code<'a>(&self) -> &'a Code {
        // SAFETY: the code is static, or is `unit`.
        unsafe { self.code.as_ref() }
    }

    #[inline]
    pub fn is_linked(&self) -> bool {
        !self.sites.get().is_null()
    }

    /// Whether its parameters are `count` required ones, for a count of any size.
    #[inline(always)]
    pub fn takes_exactly(&self, count: usize) -> bool {
        // Extending the sign keeps a splat from being as long as `NOT_PLAIN`. Over 32,767 parameters are then not
        // plain either, which only sends them the long way.
        self.plain_arity.cast_signed() as usize == count
    }

    /// Whether its only parameter is `...`.
    pub fn forwards_all(&self) -> bool {
        let params = &self.code().params;
        params.rest == Rest::Forwarded && params.required + params.optional == 0
    }

    /// Whether it may make a Proc of its block.
    pub fn converts_its_block(&self) -> bool {
        fn converts(code: &Code) -> bool {
            code.insns.iter().any(|insn| matches!(insn, Insn::BlockToProc { .. }))
                || code.children.iter().any(|child| converts(child))
        }
        converts(self.code())
    }

    /// The registers that an environment must keep: `self` and the locals.
    pub fn variables(&self) -> usize {
        1 + self.code().locals.len()
    }
}
