//! Finding the events in what a program does, and telling the listener.
//!
//! Built-in code has no events of its own, whether it is in Rust or in Ruby. A script's call of it is one event, and
//! the return another.

use inlay_compiler::{Code, CodeKind, Insn, Stop, StopKind};

use crate::class::{Cx, Error, Method, Result, Visibility};
use crate::code::{BlockTarget, EventKind, Flags, Frame, Happening, Stack, Unwinding};
use crate::object::Gc;
use crate::runtime::vm::Vm;
use crate::value::{Raw, Value};

/// The events of entering and of leaving a script's frame, outermost first. A block can be a method too.
pub(super) fn boundaries(code: &Code, is_method: bool) -> &'static [[EventKind; 2]] {
    const METHOD: [EventKind; 2] = [EventKind::Call, EventKind::Return];
    const BLOCK: [EventKind; 2] = [EventKind::BlockCall, EventKind::BlockReturn];
    match code.kind {
        CodeKind::Method => &[METHOD],
        CodeKind::Block if is_method => &[METHOD, BLOCK],
        CodeKind::Block => &[BLOCK],
        CodeKind::Module if !code.is_singleton_body() => &[[EventKind::Class, EventKind::End]],
        CodeKind::Module | CodeKind::File | CodeKind::Eval => &[],
    }
}

fn boundaries_of(frame: &Frame) -> &'static [[EventKind; 2]] {
    boundaries(frame.func().code(), frame.has(Flags::METHOD))
}

/// The line of a `return`, or else the last of the body.
fn line_of_return(stops: &[Stop], here: &[Stop]) -> i32 {
    here.iter().find(|stop| stop.kind == StopKind::Return).or(stops.last()).map_or(0, |stop| stop.line)
}

impl Vm {
    /// Searches the running fiber's stack, and then those of the fibers that are waiting for it to yield.
    pub(super) fn find_in_resumers<T>(&self, find: impl Fn(&Stack) -> Option<T>) -> Option<T> {
        let resumer = self.fibers.running().and_then(|fiber| fiber.resumer.get());
        let mut resumers = std::iter::successors(resumer, |fiber| fiber.resumer.get());
        find(&self.stack).or_else(|| resumers.find_map(|fiber| self.with_stack_of(fiber, &find)?))
    }

    /// The event whose listener is running. That takes in any fiber which it has resumed.
    pub(super) fn happening(&self) -> Option<Happening> {
        self.find_in_resumers(|stack| stack.event.get())
    }

    /// Whether the listener would be told of such an event now.
    fn wants(&self, kind: EventKind) -> bool {
        self.tracing.events().has(kind) && self.happening().is_none() && Cx::new(self).halted().is_none()
    }

    fn announce(&self, event: Happening) -> Result<()> {
        let Some(listener) = self.tracing.listener.get().filter(|_| self.wants(event.kind)) else { return Ok(()) };
        Cx::new(self).scope(|cx| {
            cx.keep(event.this);
            cx.keep(event.value);
            self.stack.event.set(Some(event));
            let outcome = listener(cx);
            self.stack.event.set(None);
            outcome
        })
    }

    fn announce_in(&self, kind: EventKind, frame: &Frame, line: i32, value: Raw) -> Result<()> {
        self.announce(Happening { kind, frame, line, method: frame.enclosing_method(), this: frame.this(), value })
    }

    /// Announces an event where the nearest script is, if there is one.
    pub(crate) fn announce_here(&self, kind: EventKind, value: Raw) -> Result<()> {
        match self.stack.user_frame() {
            Some(frame) => self.announce_in(kind, frame, frame.line(), value),
            None => {
                let (frame, this) = (std::ptr::null(), self.main.get());
                self.announce(Happening { kind, frame, line: 0, method: None, this, value })
            }
        }
    }

    /// Announces the call of the innermost frame or its return, if it is a built-in method that a script has called.
    pub(super) fn announce_builtin(&self, kind: EventKind, frame: &Frame, value: Raw) -> Result<()> {
        let method = frame.method().filter(|method| self.wants(kind) && method.visibility != Visibility::Internal);
        let Some(caller) = method.and_then(|method| self.script_that_called(method)) else { return Ok(()) };
        self.announce(Happening { kind, frame: caller, line: caller.line(), method, this: frame.this(), value })
    }

    /// The script's frame that has called the running `method`, itself or by passing it for a block, as in `map(&:succ)`.
    fn script_that_called(&self, method: Gc<Method>) -> Option<&Frame> {
        let mut callers = self.stack.frames().skip(1).peekable();
        let outermost_builtin = std::iter::from_fn(|| callers.next_if(|frame| !frame.is_user_code())).last();
        let was_passed = |taker: &Frame| match taker.has(Flags::METHOD).then(|| taker.block.get().block_target())? {
            Some(BlockTarget::Symbol(name) | BlockTarget::RefinedSymbol(name, _)) => Some(name == method.name),
            Some(BlockTarget::Method { method: passed, .. }) => Some(passed == method),
            _ => None,
        };
        callers.next().filter(|_| outermost_builtin.is_none_or(|taker| was_passed(taker) == Some(true)))
    }

    fn announce_return(&self, frame: &Frame, line: i32, value: Raw) -> Result<()> {
        Cx::new(self).scope(|cx| {
            let value = cx.keep(value).raw();
            boundaries_of(frame).iter().rev().try_for_each(|&[_, kind]| self.announce_in(kind, frame, line, value))
        })
    }

    /// Announces what comes before the instruction that the innermost frame is at.
    #[inline(never)]
    pub(crate) fn announce_step(&self, frame: &Frame) -> Result<()> {
        let position = frame.position();
        let returned = if let Insn::Return { src } = frame.func().code().insns[position] { Some(src) } else { None };
        self.follow_allocations(returned.is_some());
        if self.happening().is_some() {
            return Ok(());
        }
        let is_first_time = !frame.has(Flags::HAS_LOOPED);
        if !frame.is_user_code() {
            if position == 0 && is_first_time {
                self.announce_builtin(EventKind::BuiltinCall, frame, Raw::NIL)?;
            }
            return returned
                .map_or(Ok(()), |src| self.announce_builtin(EventKind::BuiltinReturn, frame, frame.get(src)));
        }
        let stops = self.tracing.stops_of(frame.func());
        let rest = &stops[stops.partition_point(|stop| (stop.position as usize) < position)..];
        let here = &rest[..rest.partition_point(|stop| stop.position as usize == position)];
        for &Stop { kind, line, .. } in here {
            match kind {
                StopKind::Enter if is_first_time => boundaries_of(frame)
                    .iter()
                    .try_for_each(|&[kind, _]| self.announce_in(kind, frame, line, Raw::NIL))?,
                StopKind::Line => self.announce_in(EventKind::Line, frame, line, Raw::NIL)?,
                StopKind::Rescue => self.announce_in(EventKind::Rescue, frame, line, self.current_exception())?,
                StopKind::Enter | StopKind::Return | StopKind::End => {}
            }
        }
        returned.map_or(Ok(()), |src| self.announce_return(frame, line_of_return(&stops, here), frame.get(src)))
    }

    /// Announces that the innermost frame is being unwound. A listener that raises changes what it is unwound by.
    #[cold]
    pub(crate) fn announce_unwound(&self, frame: &Frame) {
        let value = match self.stack.unwinding() {
            Unwinding::Return { frame: target, value } if std::ptr::eq(target, frame) => value,
            Unwinding::Break { frame: target, value } if self.is_block_of(frame, target) => value,
            _ => Raw::NIL,
        };
        self.amid_unwinding(|| match frame.is_user_code() {
            _ if !frame.has_begun() => Ok(()),
            true => self.announce_return(frame, frame.line(), value),
            false => self.announce_builtin(EventKind::BuiltinReturn, frame, value),
        });
    }

    fn is_block_of(&self, frame: &Frame, creator: *const Frame) -> bool {
        frame.outer().and_then(|outer| self.frame_of(outer)).is_some_and(|outer| std::ptr::eq(outer, creator))
    }

    /// Notes an exception where it is raised, which is where no Ruby may run.
    #[inline]
    pub(crate) fn note_raised(&self, exception: Raw) {
        if self.wants(EventKind::Raise) {
            self.tracing.raised.set(exception.bits());
        }
    }

    /// Announces the exception that has been noted, if that is what has reached a script. One that built-in code
    /// rescues never does.
    #[cold]
    pub(crate) fn announce_raised(&self) {
        let noted = self.tracing.raised.take();
        if let Unwinding::Raise(exception) = self.stack.unwinding()
            && exception.bits() == noted
        {
            self.amid_unwinding(|| self.announce_here(EventKind::Raise, exception));
        }
    }

    /// Runs `body` with what is unwinding set aside. If it fails, its own error takes the place of that.
    pub(super) fn amid_unwinding(&self, body: impl FnOnce() -> Result<()>) {
        if matches!(self.stack.unwinding(), Unwinding::None | Unwinding::Halt(_)) || self.happening().is_some() {
            return;
        }
        let _pending: Result<()> = Cx::new(self).scope(|cx| cx.ensure(Err(Error::pending()), |_| body()));
    }
}

impl Cx<'_> {
    /// Announces an event that only the core library knows of.
    #[inline]
    pub fn announce(&mut self, kind: EventKind, value: Value<'_>) -> Result<()> {
        if self.vm().wants(kind) { self.vm().announce_here(kind, value.raw()) } else { Ok(()) }
    }
}
