//! Fibers: each has a native stack of its own, and its own registers, frames and pins.
//!
//! Switching exchanges the VM's [`Stack`] with the fiber's. So a suspended fiber holds its own stack, and a running
//! one holds that of its resumer.

use std::cell::UnsafeCell;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::internal::*;
use crate::interp::{Stack, Unwinding};
use crate::object::{Layout, view};

view!(
    /// A Fiber.
    Fiber, Fiber, as_fiber
);

const NATIVE_STACK: usize = 512 << 10;
const DEPTH: usize = 2500;
/// What a started fiber is taken to use of its stacks, most of which it never touches.
pub(crate) const FIBER_BYTES: usize = 48 << 10;
/// The stacks of this many ended fibers are kept for new ones.
const SPARE_STACKS: usize = 16;

/// What crosses a switch: a value, or what the other side is to unwind with.
type Message = std::result::Result<Raw, Unwinding>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Uninitialized,
    Created,
    Suspended,
    /// Running, or waiting for a fiber that it resumed.
    Active,
    Ended,
}

#[repr(C)]
pub(crate) struct FiberBody {
    header: Cell<Header>,
    pub block: Cell<Raw>,
    /// The fiber that resumed it, while it is active. `None` stands for the main fiber.
    pub resumer: Cell<Option<Gc<FiberBody>>>,
    pub stack: RefCell<Option<Box<Stack>>>,
    coroutine: UnsafeCell<Option<Box<Coroutine<Message, Raw, Message>>>>,
    yielder: Cell<*const Yielder<Message, Raw>>,
    /// Where `Fibers::started` lists it.
    position: Cell<usize>,
    state: Cell<State>,
}

// SAFETY: it is `repr(C)`, starts with the header, changes only through cells, and is its kind's only layout.
unsafe impl Layout for FiberBody {
    const KIND: Kind = Kind::Fiber;
}

impl FiberBody {
    pub fn has_stacks(&self) -> bool {
        self.stack.borrow().is_some()
    }
}

#[derive(Default)]
pub(crate) struct Fibers {
    /// `None` while the main fiber runs.
    current: Cell<Option<Gc<FiberBody>>>,
    /// The object for the main fiber, once it has been asked for.
    main: Cell<Option<Gc<FiberBody>>>,
    /// Those that have started and not ended.
    started: RefCell<Vec<Gc<FiberBody>>>,
    /// Those that nothing can resume, and that are waiting to be unwound.
    abandoned: RefCell<Vec<Gc<FiberBody>>>,
    spare: RefCell<Vec<(DefaultStack, Box<Stack>)>>,
    /// The fiber that the innermost host function runs on.
    hosting: Cell<Option<Gc<FiberBody>>>,
}

// SAFETY: a VM owns all that its pointers reach, and what a host gives it is `Send`. Only a suspended fiber keeps Rust
// frames between calls. Those are the VM's and the core library's, which hold no lock or thread-local across a call:
// a fiber cannot yield while a host's frame is on it.
unsafe impl Send for Vm {}

impl Fibers {
    /// Runs `body`, during which the running fiber cannot yield. Those that it resumes can.
    pub fn without_yielding<R>(&self, body: impl FnOnce() -> R) -> R {
        let outer = self.hosting.replace(self.current.get());
        let result = body();
        self.hosting.set(outer);
        result
    }

    pub fn roots(&self) -> impl Iterator<Item = Gc<FiberBody>> {
        [self.current.get(), self.main.get()].into_iter().flatten().chain(self.abandoned.borrow().clone())
    }

    pub fn with_stacks(&self) -> Vec<Gc<FiberBody>> {
        self.started.borrow().clone()
    }

    /// Notes the started fibers that are `unreachable`, and returns them.
    pub fn abandon(&self, unreachable: impl Fn(Gc<FiberBody>) -> bool) -> Vec<Gc<FiberBody>> {
        let found: Vec<_> = self.started.borrow().iter().copied().filter(|&fiber| unreachable(fiber)).collect();
        self.abandoned.borrow_mut().extend(&found);
        found
    }
}

impl Vm {
    pub(crate) fn new_fiber(&self) -> Gc<FiberBody> {
        self.allocate(FiberBody {
            header: Cell::new(Header::new(Kind::Fiber, FIBER)),
            block: Cell::new(Raw::NIL),
            resumer: Cell::new(None),
            stack: RefCell::new(None),
            coroutine: UnsafeCell::new(None),
            yielder: Cell::new(std::ptr::null()),
            position: Cell::new(0),
            state: Cell::new(State::Uninitialized),
        })
    }

    fn start_fiber(&self, fiber: Gc<FiberBody>, has_keywords: bool) -> Result<()> {
        let spare = self.fibers.spare.borrow_mut().pop();
        let (native, stack) = match spare {
            Some(stacks) => stacks,
            None => {
                let native = DefaultStack::new(NATIVE_STACK);
                let native = native.map_err(|error| {
                    self.error(FIBER_ERROR, format!("can't allocate a stack for the fiber: {error}"))
                })?;
                (native, Box::new(Stack::new(DEPTH)))
            }
        };
        let vm: *const Vm = self;
        let coroutine = Coroutine::with_stack(native, move |yielder: &Yielder<Message, Raw>, arguments: Message| {
            // SAFETY: the VM is boxed, and ends its fibers before it is dropped.
            let vm = unsafe { &*vm };
            fiber.yielder.set(yielder);
            vm.stack.set_native_room(NATIVE_STACK - (4 << 10));
            let arguments = arguments?.as_array().map_or(&[][..], Array::as_slice);
            let result = vm.complete(|| {
                vm.call_block(
                    fiber.block.get(),
                    &mut vm.window_for(Raw::NIL, &Call::new(arguments).keywords(has_keywords))?,
                )
            });
            result.map_err(|_| vm.stack.take_unwinding())
        });
        // SAFETY: the fiber is not running, so nothing else refers to its coroutine.
        unsafe { *fiber.coroutine.get() = Some(Box::new(coroutine)) };
        fiber.stack.replace(Some(stack));
        fiber.position.set(self.fibers.started.borrow().len());
        self.fibers.started.borrow_mut().push(fiber);
        self.add_outside(fiber.object(), FIBER_BYTES);
        Ok(())
    }

    /// Exchanges the running stack with the one that `fiber` holds.
    fn switch_stacks(&self, fiber: Gc<FiberBody>) {
        if self.heap.is_marking() {
            // Their variables have changed with no barrier, and the roots are about to lose them.
            self.stack.frames().filter_map(Frame::env).for_each(|env| self.touch(env.object()));
        }
        fiber.stack.borrow().as_ref().inspect(|stack| self.stack.swap(stack));
        self.touch(fiber.object());
    }

    /// Runs a started fiber until it yields or ends.
    fn run_fiber(&self, fiber: Gc<FiberBody>, message: Message) -> Message {
        fiber.state.set(State::Active);
        fiber.resumer.set(self.fibers.current.replace(Some(fiber)));
        self.switch_stacks(fiber);
        // SAFETY: an active fiber cannot be resumed, so this is the only reference to its coroutine.
        let outcome = unsafe { &mut *fiber.coroutine.get() }.as_mut().map(|coroutine| coroutine.resume(message));
        self.switch_stacks(fiber);
        self.fibers.current.set(fiber.resumer.take());
        match outcome.expect("a started fiber has a coroutine") {
            CoroutineResult::Yield(value) => {
                fiber.state.set(State::Suspended);
                Ok(value)
            }
            CoroutineResult::Return(result) => {
                self.retire(fiber);
                result
            }
        }
    }

    fn retire(&self, fiber: Gc<FiberBody>) {
        fiber.state.set(State::Ended);
        fiber.block.set(Raw::NIL);
        let mut started = self.fibers.started.borrow_mut();
        started.swap_remove(fiber.position.get());
        started.get(fiber.position.get()).inspect(|moved| moved.position.set(fiber.position.get()));
        self.heap.subtract_outside(FIBER_BYTES);
        // SAFETY: the coroutine has returned, so nothing else refers to it.
        let native = unsafe { &mut *fiber.coroutine.get() }.take().map(|coroutine| coroutine.into_stack());
        let mut spare = self.fibers.spare.borrow_mut();
        if let Some((native, stack)) = native.zip(fiber.stack.take()).filter(|_| spare.len() < SPARE_STACKS) {
            // No collection will see its registers while it waits.
            stack.clear_dead_registers();
            spare.push((native, stack));
        }
    }

    /// Unwinds the fibers that a collection found unreachable. No script code runs.
    pub(crate) fn end_abandoned_fibers(&self) {
        while let Some(fiber) = { self.fibers.abandoned.borrow_mut().pop() } {
            if fiber.state.get() == State::Suspended {
                // A collection inside must not start on the rest of the list, or each would nest in the last.
                let was_disabled = self.collector.is_disabled.replace(true);
                let _halted = self.run_fiber(fiber, Err(Unwinding::Halt(Halt::Abandoned)));
                self.collector.is_disabled.set(was_disabled);
            }
        }
    }

    pub(crate) fn end_all_fibers(&self) {
        self.fibers.abandon(|_| true);
        self.end_abandoned_fibers();
    }

    fn receive(&self, message: Message) -> Result<Raw> {
        message.map_err(|unwinding| match unwinding {
            Unwinding::Raise(exception) => self.raise(exception, 0),
            _ => self.stack.unwind(unwinding),
        })
    }
}

impl<'a> Fiber<'a> {
    fn body(self) -> Gc<FiberBody> {
        // SAFETY: the view is of this kind.
        unsafe { Gc::assume(self.0) }
    }

    pub fn initialize(self, cx: &mut Cx<'_>, block: Proc<'_>) -> Result<()> {
        if self.body().state.get() != State::Uninitialized {
            return Err(cx.runtime_error("cannot initialize twice"));
        }
        self.body().block.set(block.value().raw());
        self.body().state.set(State::Created);
        cx.vm.touch(self.0);
        Ok(())
    }

    /// `created`, `suspended`, `resumed` or `terminated`.
    pub fn status(self, cx: &Cx<'_>) -> &'static str {
        match self.body().state.get() {
            State::Uninitialized | State::Created => "created",
            State::Active if self.is_current(cx.vm) => "resumed",
            State::Suspended | State::Active => "suspended",
            State::Ended => "terminated",
        }
    }

    pub fn is_alive(self, _cx: &Cx<'_>) -> bool {
        self.body().state.get() != State::Ended
    }

    fn is_current(self, vm: &Vm) -> bool {
        vm.fibers.current.get().or(vm.fibers.main.get()) == Some(self.body())
    }

    fn check_resumable(self, cx: &Cx<'_>) -> Result<()> {
        let refusal = match self.body().state.get() {
            State::Created | State::Suspended => return cx.check_stack(),
            State::Uninitialized => "uninitialized Fiber",
            State::Ended => "attempt to resume a terminated fiber",
            State::Active if self.is_current(cx.vm) => "attempt to resume the current fiber",
            State::Active => "attempt to resume a resuming fiber",
        };
        Err(cx.error(FIBER_ERROR, refusal))
    }

    /// Runs the fiber until it yields or ends. The arguments go to its block, or become the value of its `yield`.
    pub fn resume<'s>(self, cx: &mut Cx<'s>, call: Call<'_>) -> Result<Value<'s>> {
        self.check_resumable(cx)?;
        let message = match (self.body().state.get(), call.arguments) {
            (State::Created, arguments) => {
                cx.vm.start_fiber(self.body(), call.has_keywords)?;
                cx.array(arguments)?.value()
            }
            (_, []) => Value::NIL,
            (_, &[only]) => cx.keep(only),
            (_, several) => cx.array(several)?.value(),
        };
        cx.vm.receive(cx.vm.run_fiber(self.body(), Ok(message.raw()))).map(|value| cx.keep(value))
    }

    /// Raises `exception` in the fiber, where it last yielded.
    pub fn raise<'s>(self, cx: &mut Cx<'s>, exception: Value<'_>) -> Result<Value<'s>> {
        match self.body().state.get() {
            State::Active if self.is_current(cx.vm) => return Err(cx.raise(exception)),
            State::Created => return Err(cx.error(FIBER_ERROR, "cannot raise exception on unborn fiber")),
            State::Ended => return Err(cx.error(FIBER_ERROR, "dead fiber called")),
            _ => self.check_resumable(cx)?,
        }
        cx.vm.receive(cx.vm.run_fiber(self.body(), Err(Unwinding::Raise(exception.raw())))).map(|value| cx.keep(value))
    }

    /// Ends a fiber that is not active, running its `ensure` clauses.
    pub fn kill(self, cx: &mut Cx<'_>) -> Result<()> {
        let tag = self.value().raw();
        match self.body().state.get() {
            State::Created | State::Ended => self.body().state.set(State::Ended),
            _ => {
                self.check_resumable(cx)?;
                match cx.vm.run_fiber(self.body(), Err(Unwinding::Throw { tag, value: Raw::NIL })) {
                    Err(Unwinding::Throw { .. }) => {}
                    outcome => drop(cx.vm.receive(outcome)?),
                }
            }
        }
        Ok(())
    }
}

impl<'s> Cx<'s> {
    /// `Fiber.current`
    pub fn current_fiber(&self) -> Fiber<'s> {
        let fibers = &self.vm.fibers;
        let fiber = fibers.current.get().or(fibers.main.get()).unwrap_or_else(|| {
            let main = self.vm.new_fiber();
            main.state.set(State::Active);
            fibers.main.set(Some(main));
            main
        });
        self.pinned(Fiber::wrap(fiber.object()))
    }

    /// `Fiber.yield(value)`
    pub fn yield_fiber(&mut self, value: Value<'_>) -> Result<Value<'s>> {
        let fiber = self
            .vm
            .fibers
            .current
            .get()
            .ok_or_else(|| self.error(FIBER_ERROR, "attempt to yield on a not resumed fiber"))?;
        if self.vm.fibers.hosting.get() == Some(fiber) {
            return Err(self.error(FIBER_ERROR, "can't yield across a host function"));
        }
        // SAFETY: the yielder lives on the fiber's own native stack, which is the one running.
        let message = unsafe { &*fiber.yielder.get() }.suspend(value.raw());
        self.vm.receive(message).map(|value| self.keep(value))
    }
}
