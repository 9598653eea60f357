//! The host's async calls.
//!
//! Arguments and results are converted on the poller's own stack, so that none of the host's frames is ever parked.

use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll};

use inlay_corelib::host;
use inlay_vm::{Call, Cx, Job, Value as Pinned};

use crate::arguments::Spread;
use crate::context::compile;
use crate::vm::flushed;
use crate::{Arguments, Block, Context, Error, FromRuby, IntoRuby, Script, Vm};

/// Calls that give their thread back to the executor, whichever that is.
///
/// Each is like its plain namesake, and its future is `Send` if its arguments are. It is pending while the script waits
/// for an [async function](Self::define_async_function), sleeps or waits for IO, and after every 16,000 or so of fuel
/// or few milliseconds.
/// The limits cover the whole call, waits included. Dropping the future stops the script as a limit would.
impl Vm {
    /// As [`run`](Self::run).
    pub async fn run_async(&mut self, script: &Script) -> Result<(), Error> {
        self.begin(|cx| Ok(running(script.code_for(cx))))?.await
    }

    /// As [`eval`](Self::eval).
    pub async fn eval_async<T: FromRuby>(&mut self, source: &str) -> Result<T, Error> {
        self.begin(|cx| compile(cx, source).map(running)).map_err(|error| error.in_source(source))?.await
    }

    /// As [`call`](Self::call).
    pub async fn call_async<T: FromRuby>(&mut self, name: &str, arguments: impl Arguments) -> Result<T, Error> {
        self.begin(|cx| calling(cx, cx.main(), Some(name), arguments))?.await
    }

    /// As [`call_method`](Self::call_method).
    pub async fn call_method_async<T: FromRuby>(
        &mut self,
        receiver: impl IntoRuby,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<T, Error> {
        self.begin(|cx| receiver.make(cx).and_then(|receiver| calling(cx, receiver, Some(name), arguments)))?.await
    }

    /// As [`call_block`](Self::call_block).
    pub async fn call_block_async<T: FromRuby>(
        &mut self,
        block: &Block,
        arguments: impl Arguments,
    ) -> Result<T, Error> {
        self.begin(|cx| calling(cx, block.0.get_pinned(cx)?, None, arguments))?.await
    }

    fn begin<T>(
        &mut self,
        prepare: impl FnOnce(&mut Cx<'_>) -> inlay_vm::Result<Job>,
    ) -> Result<Running<'_, T>, Error> {
        self.kept_usage = None;
        let call = Running { vm: self, output: PhantomData };
        let begun = call
            .vm
            .inner
            .begin_call(|cx| Context::outermost(cx).attempt(|cx| prepare(cx).and_then(|job| cx.set_job(job))));
        call.vm.panics.resume();
        begun.map(|()| call)
    }
}

fn running(code: Arc<inlay_vm::bytecode::Code>) -> Job {
    Box::new(move |cx| cx.run_file(code))
}

/// The job of calling the method `name` of `receiver`, or with no name the Proc that `receiver` is.
fn calling<'s>(
    cx: &mut Cx<'s>,
    receiver: Pinned<'s>,
    name: Option<&str>,
    arguments: impl Arguments,
) -> inlay_vm::Result<Job> {
    let name = name.map(|name| cx.intern(name.as_bytes())).transpose()?.map_or(Pinned::NIL, Pinned::from);
    let Spread { values, has_keywords, block } = arguments.spread(cx)?;
    let head = [receiver, name, block.map_or(Pinned::NIL, |block| block.value())];
    let roots: Vec<_> = head.iter().chain(values.as_ref()).map(|&value| cx.root(value)).collect();
    Ok(Box::new(move |cx| {
        let all: Vec<_> = roots.into_iter().filter_map(|root| cx.rooted(&root)).collect();
        let [receiver, name, block, ref values @ ..] = all[..] else { unreachable!("they are this VM's") };
        let call = Call::new(values).keywords(has_keywords).block(block.as_proc().map(|block| block.block()));
        match name.as_sym() {
            Some(name) => cx.invoke(receiver, name, call),
            None => receiver.as_proc().expect("a block's handle holds a Proc").block().invoke(cx, call),
        }
    }))
}

/// A call that has begun.
struct Running<'vm, T> {
    vm: &'vm mut Vm,
    output: PhantomData<fn() -> T>,
}

impl<T: FromRuby> Future for Running<'_, T> {
    type Output = Result<T, Error>;

    fn poll(self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Self::Output> {
        let vm = &mut *self.get_mut().vm;
        let poll = vm.inner.poll_call(task.waker(), |cx, outcome| {
            let result = Context::outermost(cx).conclude(outcome);
            flushed(cx, result)
        });
        match poll {
            Poll::Ready(_) => vm.panics.resume(),
            Poll::Pending => vm.interrupt.watch(task.waker()),
        }
        poll
    }
}

impl<T> Drop for Running<'_, T> {
    fn drop(&mut self) {
        self.vm.interrupt.stop_watching();
        // If the call was dropped midway, nobody is left to hear of a failed write or of a panic.
        let _ = self.vm.inner.between_calls(host::flush);
        self.vm.panics.discard();
    }
}
