//! From a host function to the body of a Ruby method.
//!
//! Invariant: the host's code runs only [`guarded`], or as a poll that cannot reach the VM. Whatever a body holds
//! outside of that is `Send`, since its fiber or its call may be suspended there.

use std::marker::PhantomData;
use std::pin::pin;
use std::task::{self, Poll};

use inlay_corelib::{class, host};
use inlay_vm::{Call, Cx, HostFn, Result, Value as Pinned};

use crate::{Context, HostFunction, IntoRuby, panics};

type Window<'s> = &'s [Pinned<'s>];

/// What a method does around the call of its function, which `invoke` makes.
pub(crate) trait Style<Output>: Copy + Send + 'static {
    fn run<'s>(
        self,
        cx: &mut Cx<'s>,
        window: Window<'s>,
        invoke: impl FnOnce(&mut Cx<'s>) -> Result<Output>,
    ) -> Result<Pinned<'s>>;
}

struct Body<Kept, Output, S> {
    kept: Kept,
    invoke: for<'s> fn(&Kept, &mut Context<'s>, Window<'s>, bool) -> Result<Output>,
    share: fn(&Kept) -> Option<Kept>,
    /// Whether the function takes the receiver as its first argument.
    is_method: bool,
    style: S,
}

pub(crate) fn new<P, R: 'static, F: HostFunction<P, R>>(
    function: F,
    is_method: bool,
    style: impl Style<R>,
) -> Box<dyn HostFn> {
    Box::new(Body { kept: function.keep(), invoke: F::invoke, share: F::share, is_method, style })
}

impl<Kept: Send + 'static, Output: 'static, S: Style<Output>> HostFn for Body<Kept, Output, S> {
    fn call<'s>(&self, cx: &mut Cx<'s>, window: Window<'s>) -> Result<Pinned<'s>> {
        self.style.run(cx, window, |cx| {
            let mut context = Context::new(cx.reborrow(), window[0]);
            let output = (self.invoke)(&self.kept, &mut context, window, self.is_method)?;
            context.resume()?;
            Ok(output)
        })
    }

    fn share(&self) -> Option<Box<dyn HostFn>> {
        Some(Box::new(Body { kept: (self.share)(&self.kept)?, ..*self }))
    }
}

/// Runs the host's code. A panic in it stops the script.
#[inline]
fn guarded<'s, R>(cx: &mut Cx<'s>, code: impl FnOnce(&mut Cx<'s>) -> Result<R>) -> Result<R> {
    cx.holding(|cx| panics::catch(|| code(cx)).unwrap_or_else(|payload| Err(panics::halt(cx, payload))))
}

/// The function's output is the method's value.
#[derive(Clone, Copy)]
pub(crate) struct Returning;

impl<Output: IntoRuby> Style<Output> for Returning {
    #[inline]
    fn run<'s>(
        self,
        cx: &mut Cx<'s>,
        _: Window<'s>,
        invoke: impl FnOnce(&mut Cx<'s>) -> Result<Output>,
    ) -> Result<Pinned<'s>> {
        guarded(cx, |cx| invoke(cx)?.make(cx))
    }
}

/// The same, but an argument of another type makes the value `nil` for `<=>`, and else `false`.
#[derive(Clone, Copy)]
pub(crate) struct Comparing {
    pub is_ordering: bool,
}

impl<Output: IntoRuby> Style<Output> for Comparing {
    fn run<'s>(
        self,
        cx: &mut Cx<'s>,
        _: Window<'s>,
        invoke: impl FnOnce(&mut Cx<'s>) -> Result<Output>,
    ) -> Result<Pinned<'s>> {
        guarded(cx, |cx| match invoke(cx) {
            Ok(output) => output.make(cx),
            Err(error) => {
                cx.rescue(error, class::TYPE_ERROR)?;
                Ok(if self.is_ordering { Pinned::NIL } else { Pinned::FALSE })
            }
        })
    }
}

/// The function's output becomes the receiver's `T`.
pub(crate) struct Filling<T>(pub PhantomData<fn() -> T>);

impl<T> Clone for Filling<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Filling<T> {}

impl<T: crate::HostType, Output: crate::class::Constructed<T>> Style<Output> for Filling<T> {
    fn run<'s>(
        self,
        cx: &mut Cx<'s>,
        window: Window<'s>,
        invoke: impl FnOnce(&mut Cx<'s>) -> Result<Output>,
    ) -> Result<Pinned<'s>> {
        guarded(cx, |cx| {
            let value = invoke(cx)?.into_result().map_err(|error| crate::error::raise(cx, error))?;
            crate::instance::fill(cx, window[0], value)
        })
    }
}

/// The function's output is a future, which the calling thread waits for.
#[derive(Clone, Copy)]
pub(crate) struct Awaiting;

impl<Output: Future<Output: IntoRuby> + Send> Style<Output> for Awaiting {
    fn run<'s>(
        self,
        cx: &mut Cx<'s>,
        _: Window<'s>,
        invoke: impl FnOnce(&mut Cx<'s>) -> Result<Output>,
    ) -> Result<Pinned<'s>> {
        host::check_can_wait(cx)?;
        let mut future = pin!(Some(guarded(cx, invoke)?));
        let outcome = host::wait_for(cx, |waker| {
            let future = future.as_mut().as_pin_mut().expect("it is dropped only below");
            match panics::catch(|| future.poll(&mut task::Context::from_waker(waker))) {
                Ok(poll) => poll.map(Ok),
                Err(payload) => Poll::Ready(Err(payload)),
            }
        });
        guarded(cx, |cx| {
            future.set(None);
            outcome?.map_err(|payload| panics::halt(cx, payload))?.make(cx)
        })
    }
}

/// The function's output is an Array, whose elements are yielded once the function has returned. With no block, the
/// method gives an Enumerator.
#[derive(Clone, Copy)]
pub(crate) struct Yielding(pub &'static str);

impl<Output: IntoRuby> Style<Output> for Yielding {
    fn run<'s>(
        self,
        cx: &mut Cx<'s>,
        window: Window<'s>,
        invoke: impl FnOnce(&mut Cx<'s>) -> Result<Output>,
    ) -> Result<Pinned<'s>> {
        let Some(block) = cx.given_block() else {
            let arguments = [&[cx.intern(self.0.as_bytes())?.into()], &window[1..]].concat();
            let (enum_for, call) = (cx.intern(b"enum_for")?, Call::new(&arguments).keywords(cx.keywords_given()));
            return cx.invoke(window[0], enum_for, call);
        };
        let items = Returning.run(cx, window, invoke)?;
        let items = items.as_array().ok_or_else(|| cx.conversion_error(items, "Array"))?;
        for &item in items.to_buffer(cx)?.iter() {
            cx.scope(|cx| block.call(cx, &[item]).map(drop))?;
        }
        Ok(window[0])
    }
}
