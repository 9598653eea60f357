//! The wrappers through which native methods are called while they are watched.

use super::samples::Activity;
use super::tracing::BUILTIN_CALLS;
use crate::class::{Body, Cx, Leaf, Result};
use crate::code::{EventKind, Site};
use crate::object::{Func, Gc};
use crate::runtime::call::window::Window;
use crate::runtime::vm::Vm;
use crate::value::{Raw, Value};

impl Vm {
    pub(super) fn choose_native_wrapper(&self) {
        self.native_wrapper.set(if self.tracing.events().meets(BUILTIN_CALLS) {
            Some(traced)
        } else if self.sampler.is_some() {
            Some(sampled)
        } else {
            None
        });
    }

    /// A call that takes no short cut, so that each method in it has a frame.
    #[cold]
    pub(crate) fn send_stepwise(&self, func: Gc<Func>, site: &Site, window: &mut Window) -> Result<Raw> {
        let method = match self.resolve(func, site, window.receiver()) {
            Ok(method) => method,
            Err(reason) => return self.call_missing(site.name.get(), reason, window),
        };
        match method.body.get() {
            Body::Reader(..) => self.expect_arguments(window, 0)?,
            Body::Writer(..) => self.expect_arguments(window, 1)?,
            _ => return self.invoke(method, window),
        }
        self.call_native(self.stack.running(), method, traced, window.all(), window.block, 0)
    }
}

/// Runs the method that a wrapper has been called for.
#[inline(always)]
fn run_body<'s>(cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>> {
    match cx.vm().stack.running().method().expect("a native frame has a method").body.get() {
        Body::Native(function) | Body::Leaf(&Leaf { framed: function, .. }) => function(cx, window),
        Body::Reader(name, _) => Ok(cx.ivar(window[0], name)),
        Body::Writer(name, _) => cx.set_ivar(window[0], name, window[1]).map(|()| window[1]),
        _ => unreachable!("no other kind of method is wrapped"),
    }
}

fn sampled<'s>(cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>> {
    let vm = cx.vm();
    vm.sample_caller();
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
