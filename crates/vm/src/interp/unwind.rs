//! Leaving frames: by returning, and by exceptions, `break`, `return` from a block and `throw`.
//!
//! What is unwinding waits in the fiber's stack while an [`Error`] passes through Rust. An `ensure` clause holds it in
//! a register meanwhile, so that the clause can unwind something else.

use inlay_compiler::{CodeKind, Handler, HandlerKind, Insn, Reg};

use crate::internal::*;

#[derive(Clone, Copy)]
pub(crate) enum Unwinding {
    None,
    Raise(Raw),
    /// The call that `frame` is making gives `value`.
    Break {
        frame: *const Frame,
        value: Raw,
    },
    /// `frame` returns `value`.
    Return {
        frame: *const Frame,
        value: Raw,
    },
    Throw {
        tag: Raw,
        value: Raw,
    },
    /// Nothing stops it, and no script code runs. The core library's own `ensure` clauses do.
    Halt(Halt),
}

impl Unwinding {
    pub fn values(self) -> [Raw; 2] {
        match self {
            Unwinding::None | Unwinding::Halt(_) => [Raw::NIL; 2],
            Unwinding::Raise(value) | Unwinding::Break { value, .. } | Unwinding::Return { value, .. } => {
                [value, Raw::NIL]
            }
            Unwinding::Throw { tag, value } => [value, tag],
        }
    }

    /// As a value for a register or a pin: an exception is itself, and anything else a hidden array.
    pub fn pack(self, vm: &Vm) -> Raw {
        let address = |frame: *const Frame| Raw::int(frame.expose_provenance() as i64);
        let [value, tag] = self.values();
        let (kind, target) = match self {
            Unwinding::None => return Raw::NIL,
            Unwinding::Raise(exception) => {
                // `resume` would take these for a position and for a jump.
                assert!(exception.as_int().is_none() && exception.as_array().is_none(), "only exceptions are raised");
                return exception;
            }
            Unwinding::Break { frame, .. } => (0, address(frame)),
            Unwinding::Return { frame, .. } => (1, address(frame)),
            Unwinding::Throw { .. } => (2, tag),
            Unwinding::Halt(reason) => (3, Raw::int(reason as i64)),
        };
        vm.hidden_array(&[Raw::int(kind), target, value]).value()
    }

    pub fn unpack(packed: Raw) -> Unwinding {
        let Some(&[kind, target, value]) = packed.as_array().map(Array::as_slice) else {
            return Unwinding::Raise(packed);
        };
        let number = target.as_int().unwrap_or(0) as usize;
        match kind.as_int() {
            Some(0) => Unwinding::Break { frame: std::ptr::with_exposed_provenance(number), value },
            Some(1) => Unwinding::Return { frame: std::ptr::with_exposed_provenance(number), value },
            Some(2) => Unwinding::Throw { tag: target, value },
            _ => Unwinding::Halt(Halt::ALL[number]),
        }
    }

    fn is_stopped_by(self, handler: &Handler, frame: &Frame) -> bool {
        match self {
            Unwinding::Raise(_) => true,
            Unwinding::Halt(_) => handler.kind == HandlerKind::Ensure && !frame.is_script(),
            _ => handler.kind == HandlerKind::Ensure,
        }
    }
}

impl Vm {
    /// Ends the running frame.
    #[inline]
    pub(crate) fn pop_frame(&self) {
        let frame = self.stack.frame();
        if let Some(env) = frame.env() {
            self.close(env);
        }
        self.stack.set_frame(frame.caller());
    }

    /// Returns `value` from the running frame, and gives the result if that frame returns to Rust.
    #[inline(never)]
    pub(super) fn leave(&self, value: Raw) -> Option<Raw> {
        let frame = self.stack.frame();
        let result = if frame.has(Flags::CONSTRUCTOR) { frame.this() } else { value };
        self.pop_frame();
        if !frame.has(Flags::ENTRY | Flags::DISCARD) {
            frame.caller().receive(result);
        }
        frame.has(Flags::ENTRY).then_some(result)
    }

    /// Unwinds to where the loop can go on, and gives `None`; or out of the frame that returns to Rust.
    #[inline(never)]
    pub(super) fn unwind(&self) -> Result<Option<Raw>> {
        let unwinding = self.stack.unwinding();
        loop {
            let frame = self.stack.frame();
            if let Unwinding::Break { frame: target, value } = unwinding
                && std::ptr::eq(target, frame)
            {
                self.stack.take_unwinding();
                frame.receive(value);
                return Ok(None);
            }
            let handlers = &*frame.func().code().handlers;
            let covers = |handler: &&Handler| (handler.start..handler.end).contains(&(frame.position() as u32));
            // A frame that has not begun is in no clause.
            let has_begun = frame.has_begun();
            if let Some(handler) =
                handlers.iter().filter(covers).find(|handler| has_begun && unwinding.is_stopped_by(handler, frame))
            {
                frame.put(handler.link, self.stack.take_unwinding().pack(self));
                frame.pc.set(frame.func().entry.wrapping_add(handler.target as usize));
                return Ok(None);
            }
            if let Unwinding::Return { frame: target, value } = unwinding
                && std::ptr::eq(target, frame)
            {
                self.stack.take_unwinding();
                return Ok(self.leave(value));
            }
            self.pop_frame();
            if frame.has(Flags::ENTRY) {
                return Err(Error::pending());
            }
        }
    }

    /// Ends an `ensure` clause, or a `rescue` that matched nothing.
    pub(super) fn resume(&self, frame: &Frame, link: Reg) -> Result<()> {
        let position = frame.get(link).as_int().ok_or_else(|| self.stack.unwind(Unwinding::unpack(frame.get(link))))?;
        frame.pc.set(frame.func().entry.wrapping_add(position as usize));
        Ok(())
    }

    pub(super) fn return_from_block(&self, frame: &Frame, value: Raw) -> Error {
        let scope = frame.chain().find(|scope| scope.has(Flags::LAMBDA)).unwrap_or(frame.home());
        match self.frame_of(scope) {
            // The body of `class << object` returns from the code that it is written in.
            Some(body) if body.func().code().is_singleton_body() => self.return_from_block(body.caller(), value),
            Some(target) if target.func().code().kind != CodeKind::Module => {
                self.stack.unwind(Unwinding::Return { frame: target, value })
            }
            _ => self.local_jump_error("unexpected return", known!("return"), value),
        }
    }

    pub(super) fn break_from_block(&self, frame: &Frame, value: Raw) -> Error {
        if frame.has(Flags::LAMBDA) {
            return self.stack.unwind(Unwinding::Return { frame, value });
        }
        let is_passing_this_block = |creator: &&Frame| {
            let before_call = creator.position().checked_sub(1).map(|index| creator.func().code().insns[index]);
            matches!(before_call, Some(Insn::MakeBlock { .. })) && creator.literal.get() == Some(frame.func())
        };
        match frame.outer().and_then(|outer| self.frame_of(outer)).filter(is_passing_this_block) {
            Some(creator) => self.stack.unwind(Unwinding::Break { frame: creator, value }),
            None => self.local_jump_error("break from proc-closure", known!("break"), value),
        }
    }

    /// `$!`: the exception of the innermost `rescue` or `ensure` clause that is handling one.
    pub(crate) fn current_exception(&self) -> Raw {
        let handled = self.stack.frames().find_map(|frame| {
            if frame.has(Flags::NATIVE) {
                return None;
            }
            let is_inside =
                |handler: &&Handler| (handler.target..handler.target_end).contains(&(frame.position() as u32));
            let clauses = frame.func().code().handlers.iter().filter(is_inside);
            let exceptions = clauses.filter(|handler| frame.get(handler.link).of_kind(Kind::Object).is_some());
            exceptions.max_by_key(|handler| handler.target).map(|handler| frame.get(handler.link))
        });
        handled.or_else(|| self.registry.borrow().get(known!("$!")).copied()).unwrap_or(Raw::NIL)
    }
}
