//! Blocks: literal ones, which cost nothing to pass, and the Procs that they become when they escape.

use std::cell::Cell;

use super::env::Env;
use super::frame::Scope;
use crate::class::Method;
use crate::object::{Array, Func, Gc, Header, Kind, Layout};
use crate::value::{Raw, Sym};

#[repr(C)]
pub(crate) struct ProcBody {
    pub(crate) header: Cell<Header>,
    /// The environment of `func`. Without a func, a Symbol to send, a Method to call, or a hidden array of a Symbol
    /// and the func whose refinements it uses.
    pub source: Cell<Raw>,
    pub func: Option<Gc<Func>>,
}

// SAFETY: it is `repr(C)`, starts with the header, changes only through cells, and is its kind's only layout.
unsafe impl Layout for ProcBody {
    const KIND: Kind = Kind::Proc;
}

impl ProcBody {
    pub const SOURCE: usize = std::mem::offset_of!(ProcBody, source);
    pub const FUNC: usize = std::mem::offset_of!(ProcBody, func);
}

/// What calling a block comes to.
#[derive(Clone, Copy)]
pub(crate) enum BlockTarget<'a> {
    Code {
        func: Gc<Func>,
        outer: &'a Scope,
        is_lambda: bool,
    },
    Symbol(Sym),
    /// `&:name` in code that has a refinement with that name active.
    RefinedSymbol(Sym, Gc<Func>),
    Method {
        receiver: Raw,
        method: Gc<Method>,
    },
}

impl Raw {
    /// The target of a literal block, a Proc or a Symbol; `None` for `nil`.
    #[inline(always)]
    pub(crate) fn block_target<'a>(self) -> Option<BlockTarget<'a>> {
        if let Some(creator) = self.as_literal_block() {
            // SAFETY: a literal block is used only while its creator is in the call that passed it.
            let (outer, func) = unsafe { (&(*creator).scope, (*creator).literal.get().unwrap_unchecked()) };
            return Some(BlockTarget::Code { func, outer, is_lambda: false });
        }
        let Some(body) = self.cast::<ProcBody>() else { return self.as_sym().map(BlockTarget::Symbol) };
        let source = body.source.get();
        if let Some(func) = body.func {
            // SAFETY: the source of a Proc with code is an environment.
            let outer = unsafe { &Gc::<Env>::assume(source.object().unwrap_unchecked()).extend().scope };
            return Some(BlockTarget::Code { func, outer, is_lambda: body.header.get().has(Header::VARIANT) });
        }
        let Some(bound) = source.as_record() else {
            return match source.as_array().map(Array::as_slice) {
                Some([name, func]) => Some(BlockTarget::RefinedSymbol(name.as_sym()?, func.cast()?)),
                _ => source.as_sym().map(BlockTarget::Symbol),
            };
        };
        let [receiver, method, _] = &bound.body().fields;
        method.get().cast().map(|method| BlockTarget::Method { receiver: receiver.get(), method })
    }
}
