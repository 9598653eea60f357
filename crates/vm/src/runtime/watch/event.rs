//! An event as its listener sees it, and the code that a tracer can be aimed at.

use std::marker::PhantomData;

use inlay_compiler::{Code, StopKind, is_built_in_file};

use super::announce::boundaries;
use crate::class::{Cx, Result};
use crate::code::{EventKind, Events, Flags, Frame, Happening};
use crate::object::{Func, Gc, MethodEntry, Proc};
use crate::runtime::eval::Binding;
use crate::runtime::views::method::{Parameter, block_func, parameters};
use crate::value::Value;

/// What the running fiber's listener is being told of.
#[derive(Clone, Copy)]
pub struct Event<'s>(Happening, PhantomData<Value<'s>>);

impl<'s> Event<'s> {
    pub fn kind(self) -> EventKind {
        self.0.kind
    }

    pub fn line(self) -> i32 {
        self.0.line
    }

    pub fn receiver(self) -> Value<'s> {
        self.0.this
    }

    /// What is returned, raised or compiled.
    pub fn value(self) -> Value<'s> {
        self.0.value
    }

    pub fn method(self) -> Option<MethodEntry<'s>> {
        self.0.method.map(|method| MethodEntry::wrap(method.object()))
    }

    pub fn is_of_builtin(self) -> bool {
        self.0.is_of_builtin()
    }

    fn frame(self, cx: &Cx<'_>) -> Option<&'s Frame> {
        cx.vm().find_in_resumers(|stack| stack.frames().find(|&frame| std::ptr::eq(frame, self.0.frame)))
    }

    pub fn path(self, cx: &Cx<'_>) -> Option<&'s [u8]> {
        self.frame(cx).map(|frame| &*frame.func().code().file)
    }

    pub fn binding(self, cx: &Cx<'s>) -> Option<Binding<'s>> {
        self.frame(cx).filter(|_| !self.is_of_builtin()).map(|frame| cx.binding_of(frame))
    }

    /// Those of the method or the block that is entered or left.
    pub fn parameters(self, cx: &Cx<'_>) -> Result<Vec<Parameter>> {
        match self.frame(cx).filter(|_| !self.is_of_builtin()) {
            Some(frame) => parameters(cx, frame.func(), !frame.has(Flags::BLOCK) || frame.has(Flags::LAMBDA)),
            None => self.method().map_or(Ok(Vec::new()), |method| method.parameters(cx)),
        }
    }

    pub fn is_within(self, cx: &Cx<'_>, target: Traceable<'_>) -> bool {
        let own = self.frame(cx).filter(|_| !self.is_of_builtin()).map(|frame| frame.func().code());
        own.is_some_and(|own| target.bodies().any(|code| std::ptr::eq(code, own)))
    }
}

/// The code of a script's method or block, with all that is written inside it.
#[derive(Clone, Copy)]
pub struct Traceable<'s>(Gc<Func>, PhantomData<Value<'s>>);

impl<'s> Traceable<'s> {
    fn of(func: Gc<Func>) -> Option<Self> {
        (!func.is_builtin && !is_built_in_file(&func.code().file)).then_some(Traceable(func, PhantomData))
    }

    pub fn of_method(method: MethodEntry<'s>) -> Option<Self> {
        method.func().and_then(Traceable::of)
    }

    pub fn of_proc(block: Proc<'s>) -> Option<Self> {
        block_func(block.value().raw()).and_then(Traceable::of)
    }

    /// A hidden object from which [`unpack`](Self::unpack) makes it again.
    pub fn pack(self) -> Value<'s> {
        self.0.value()
    }

    pub fn unpack(packed: Value<'s>) -> Option<Self> {
        packed.cast().and_then(Traceable::of)
    }

    fn bodies(self) -> impl Iterator<Item = &'s Code> {
        let mut pending = vec![self.0.code()];
        std::iter::from_fn(move || {
            pending.pop().inspect(|code| pending.extend(code.children.iter().map(|child| &**child)))
        })
    }

    /// Whether any of `events` can happen in it, where a line counts only if it is `line`.
    pub fn can_cause(self, events: Events, is_method: bool, line: Option<i32>) -> bool {
        self.bodies().any(|code| {
            let edges = boundaries(code, is_method && std::ptr::eq(code, self.0.code()));
            code.stops.unpack(code.line).iter().any(|stop| match stop.kind {
                StopKind::Enter => edges.as_flattened().iter().any(|&kind| events.has(kind)),
                StopKind::Line => events.has(EventKind::Line) && line.is_none_or(|line| line == stop.line),
                StopKind::Rescue => events.has(EventKind::Rescue),
                StopKind::Return | StopKind::End => false,
            })
        })
    }
}

impl<'s> Cx<'s> {
    pub fn event(&self) -> Option<Event<'s>> {
        self.vm().happening().map(|event| Event(event, PhantomData))
    }

    /// Lets `body` have events of its own, though a listener is running it.
    pub fn allowing_events<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        let event = self.vm().stack.event.take();
        let result = body(self);
        self.vm().stack.event.set(event);
        result
    }
}
