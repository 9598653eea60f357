//! Leaving frames: by returning, and by exceptions, `break`, `return` from a block and `throw`.
//!
//! What is unwinding waits in the fiber's stack while an [`Error`] passes through Rust. An `ensure` clause holds it in
//! a register meanwhile, so that the clause can unwind something else.

use inlay_compiler::{CodeKind, Handler, Insn, Reg};

use super::vm::Vm;
use crate::class::{Error, Result};
use crate::code::{EventKind, Flags, Frame, Unwinding};
use crate::known;
use crate::object::Kind;
use crate::value::Raw;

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
    pub(crate) fn leave(&self, value: Raw) -> Option<Raw> {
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
    pub(crate) fn unwind(&self) -> Result<Option<Raw>> {
        loop {
            let frame = self.stack.frame();
            if self.tracing.events().has(EventKind::Raise) && frame.is_user_code() {
                self.announce_raised();
            }
            let unwinding = self.stack.unwinding();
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
                frame.pc.set(frame.func().entry.get().wrapping_add(handler.target as usize));
                return Ok(None);
            }
            if self.tracing.follows(frame) {
                self.announce_unwound(frame);
            }
            if let Unwinding::Return { frame: target, value } = self.stack.unwinding()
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
    pub(crate) fn resume(&self, frame: &Frame, link: Reg) -> Result<()> {
        let position = frame.get(link).as_int().ok_or_else(|| self.stack.unwind(Unwinding::unpack(frame.get(link))))?;
        frame.pc.set(frame.func().entry.get().wrapping_add(position as usize));
        Ok(())
    }

    pub(crate) fn return_from_block(&self, frame: &Frame, value: Raw) -> Error {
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

    pub(crate) fn break_from_block(&self, frame: &Frame, value: Raw) -> Error {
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
