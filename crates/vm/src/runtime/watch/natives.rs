//! The wrappers through which native methods are called while they are watched.

use super::samples::Activity;
use crate::class::{Body, Cx, Leaf, Method, Result};
use crate::code::EventKind;
use crate::object::Gc;
use crate::runtime::call::window::Window;
use crate::runtime::vm::Vm;
use crate::value::{Raw, Value};

impl Vm {
    pub(super) fn choose_native_wrapper(&self) {
        self.native_wrapper.set(if self.tracing.wants_builtin_calls() {
            Some(traced)
        } else if self.sampler.is_some() {
            Some(sampled)
        } else {
            None
        });
    }

    /// Gives an attribute's reader or writer a frame, in which its call is announced.
    #[cold]
    pub(crate) fn trace_accessor(&self, method: Gc<Method>, window: &mut Window) -> Result<Raw> {
        self.expect_arguments(window, usize::from(matches!(method.body.get(), Body::Writer(..))))?;
        self.call_native(self.stack.running(), method, traced, window.all(), window.block, 0)
    }
}

/// Runs the method that a wrapper has been called for.
#[inline(always)]
fn run_body<'s>(cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>> {
    match cx.vm().stack.running().method().map(|method| method.body.get()) {
        Some(Body::Native(function) | Body::Leaf(&Leaf { framed: function, .. })) => function(cx, window),
        _ => run_accessor(cx, window),
    }
}

#[cold]
#[inline(never)]
fn run_accessor<'s>(cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>> {
    match cx.vm().stack.running().method().map(|method| method.body.get()) {
        Some(Body::Reader(name, _)) => Ok(cx.ivar(window[0], name)),
        Some(Body::Writer(name, _)) => cx.set_ivar(window[0], name, window[1]).map(|()| window[1]),
        _ => unreachable!("no other kind of method is wrapped"),
    }
}

/// Samples are taken out of line, so that a call with none due saves few registers.
fn sampled<'s>(cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>> {
    if cx.vm().is_sample_due() { sample_caller_and_run(cx, window) } else { run_and_sample(cx, window) }
}

#[cold]
#[inline(never)]
fn sample_caller_and_run<'s>(cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>> {
    cx.vm().sample_before_native(cx.vm().stack.running().caller());
    run_and_sample(cx, window)
}

#[inline(always)]
fn run_and_sample<'s>(cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>> {
    let vm = cx.vm();
    let result = run_body(cx, window);
    vm.sample_after(Activity::Native);
    result
}

fn traced<'s>(cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>> {
    let (vm, frame) = (cx.vm(), cx.vm().stack.running());
    vm.announce_builtin(EventKind::BuiltinCall, frame, Raw::NIL)?;
    match sampled(cx, window) {
        Ok(value) => vm.announce_builtin(EventKind::BuiltinReturn, frame, value.raw()).map(|()| value),
        Err(error) => {
            vm.amid_unwinding(|| vm.announce_builtin(EventKind::BuiltinReturn, frame, Raw::NIL));
            Err(error)
        }
    }
}
