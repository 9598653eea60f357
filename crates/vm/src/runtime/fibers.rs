//! Fibers: each has a native stack of its own, and its own registers, frames and pins.
//!
//! Any fiber can switch to any other. The main fiber runs on the host's stack, and while it waits it is the hub: the
//! others yield to it with the name of the next, so coroutines never nest. `api::fibers` has Ruby's rules.
//!
//! Switching exchanges the VM's [`Stack`] with the fiber's. So a suspended fiber holds its own stack, and the running
//! one holds the main fiber's.

use std::cell::{Cell, RefCell, UnsafeCell};

use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::call::from_rust::Call;
use super::limits::exhaustion::can_map;
use super::vm::Vm;
use crate::class::{Cx, Result};
use crate::code::{
    Bounds, EventKind, FiberBody, FiberState, Frame, Halt, Handoff, Message, Native, PooledStack, Stack, StackPool,
    Unwinding,
};
use crate::object::{Array, Fiber, Gc, Header, Kind};
use crate::value::{FIBER, FIBER_ERROR, Raw};

/// How much native stack a fiber gets, and for how many frames.
#[derive(Clone, Copy)]
struct Room {
    native: usize,
    depth: usize,
}

const FIBER_ROOM: Room = Room { native: 512 << 10, depth: 2500 };
const THREAD_ROOM: Room = Room { native: 1 << 20, depth: 10_000 };
/// What a script's fiber is taken to use of its stacks, until it is seen to use more. One of the host's, which scripts
/// cannot multiply, counts for what it has been seen to use.
const LEAST_BYTES: usize = 48 << 10;
/// How many fibers and threads of one VM may have started and not ended.
const MOST_STARTED: usize = 32_768;
/// Each batch of fibers needs this much address space free: for its stacks, and for the program to go on afterwards.
const BATCH: usize = 16;
const BATCH_ADDRESS_SPACE: usize = 96 << 20;
/// The stacks of this many ended fibers are kept for new ones.
const SPARE_STACKS: usize = 16;

struct Pools {
    fibers: StackPool,
    threads: StackPool,
}

impl Default for Pools {
    fn default() -> Self {
        Pools { fibers: StackPool::new(FIBER_ROOM.native), threads: StackPool::new(THREAD_ROOM.native) }
    }
}

impl Pools {
    fn of(&mut self, fiber: Gc<FiberBody>) -> &mut StackPool {
        if fiber.root.get().is_some() { &mut self.fibers } else { &mut self.threads }
    }
}

#[derive(Default)]
pub(crate) struct Fibers {
    /// `None` while the main fiber runs.
    current: Cell<Option<Gc<FiberBody>>>,
    /// The object for the main fiber, once it has been asked for.
    pub main: Cell<Option<Gc<FiberBody>>>,
    /// The fiber that the host is running on a budget.
    pub on_budget: Cell<Option<Gc<FiberBody>>>,
    /// Those that have started and not ended.
    started: RefCell<Vec<Gc<FiberBody>>>,
    /// Those that nothing will resume, and that are waiting to be unwound.
    abandoned: RefCell<Vec<Gc<FiberBody>>>,
    spare: RefCell<Vec<(PooledStack, Box<Stack>)>>,
    /// It comes after `spare`, so that it is dropped after those stacks.
    pools: RefCell<Pools>,
    /// The fiber that must not be left suspended, because a host function is on it or because it is being unwound.
    pub held: Cell<Option<Gc<FiberBody>>>,
    /// How many host functions are under way. No thread is preempted meanwhile.
    pub host_calls: Cell<u32>,
    pub is_ending: Cell<bool>,
}

// SAFETY: a VM owns all that its pointers reach, and what a host gives it is `Send`. Only a suspended fiber keeps Rust
// frames between calls. Those are the VM's and the core library's, which hold no lock or thread-local across a call:
// while a host's frame is on a fiber, control can only go to fibers that return to it. `parking` has the same
// argument for a call that is left in the middle.
unsafe impl Send for Vm {}

impl Fibers {
    pub fn is_in_main(&self) -> bool {
        self.current.get().is_none()
    }

    /// Runs `body`, during which the running fiber can only resume others, and is not preempted.
    #[inline]
    pub fn holding<R>(&self, body: impl FnOnce() -> R) -> R {
        let outer = self.held.replace(self.current.get());
        self.host_calls.update(|depth| depth + 1);
        let result = body();
        self.host_calls.update(|depth| depth - 1);
        self.held.set(outer);
        result
    }

    /// The running fiber, unless that is the main one.
    #[inline]
    pub fn running(&self) -> Option<Gc<FiberBody>> {
        self.current.get()
    }

    pub fn roots(&self) -> impl Iterator<Item = Gc<FiberBody>> {
        [self.current.get(), self.main.get()].into_iter().flatten().chain(self.abandoned.borrow().clone())
    }

    pub fn has_abandoned(&self) -> bool {
        !self.abandoned.borrow().is_empty()
    }

    pub fn with_stacks(&self) -> Vec<Gc<FiberBody>> {
        self.started.borrow().clone()
    }

    /// Notes the started fibers that are `unwanted`, and returns them.
    pub fn abandon(&self, unwanted: impl Fn(Gc<FiberBody>) -> bool) -> Vec<Gc<FiberBody>> {
        let found: Vec<_> = self.started.borrow().iter().copied().filter(|&fiber| unwanted(fiber)).collect();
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
            resumed: Cell::new(None),
            root: Cell::new(None),
            stack: RefCell::new(None),
            native: UnsafeCell::new(None),
            yielder: Cell::new(std::ptr::null()),
            position: Cell::new(0),
            bytes: Cell::new(0),
            state: Cell::new(FiberState::Uninitialized),
            is_killed: Cell::new(false),
            is_hosts: Cell::new(false),
        })
    }

    pub(crate) fn main_fiber(&self) -> Gc<FiberBody> {
        self.fibers.main.get().unwrap_or_else(|| {
            let main = self.new_fiber();
            main.state.set(FiberState::Running);
            self.fibers.main.set(Some(main));
            main
        })
    }

    pub(crate) fn current_fiber(&self) -> Gc<FiberBody> {
        self.fibers.current.get().unwrap_or_else(|| self.main_fiber())
    }

    /// Runs `read` on the stack of `fiber`, if it has one. What that returns may be captured before the next safepoint.
    pub(crate) fn with_stack_of<R>(&self, fiber: Gc<FiberBody>, read: impl FnOnce(&Stack) -> R) -> Option<R> {
        let current = self.current_fiber();
        if fiber == current {
            return Some(read(&self.stack));
        }
        let holder = if fiber == self.main_fiber() { current } else { fiber };
        // Capturing stores a new environment in a frame, which has no barrier of its own.
        self.touch(holder.object());
        holder.stack.borrow().as_deref().map(read)
    }

    /// Visits the running stack, and those of all the fibers that are waiting.
    pub(crate) fn for_each_stack(&self, mut visit: impl FnMut(&Stack)) {
        visit(&self.stack);
        for fiber in self.fibers.started.borrow().iter() {
            fiber.stack.borrow().as_deref().inspect(|stack| visit(stack));
        }
    }

    /// Gives `fiber` its stacks. Its first message is an Array of arguments for its block.
    pub(crate) fn start_fiber(&self, fiber: Gc<FiberBody>, has_keywords: bool) -> Result<()> {
        let room = if fiber.root.get().is_some() { FIBER_ROOM } else { THREAD_ROOM };
        let spare = fiber.root.get().and_then(|_| self.fibers.spare.borrow_mut().pop());
        let (native, stack) = spare.map_or_else(|| self.new_stacks(fiber, room), Ok)?;
        let (bounds, guard) = (Bounds::of(&native), native.guard);
        let vm: *const Vm = self;
        let coroutine = Coroutine::with_stack(native, move |yielder: &Yielder<Message, Handoff>, first: Message| {
            // SAFETY: the VM stays in its box, and ends its fibers before it is dropped.
            let vm = unsafe { &*vm };
            fiber.yielder.set(yielder);
            vm.stack.set_native_room(room.native - (4 << 10));
            let arguments = first?;
            let result = vm.complete(|| {
                if fiber.root.get().is_some() && vm.tracing.events().has(EventKind::FiberSwitch) {
                    Cx::new(vm).scope(|cx| {
                        cx.keep(arguments);
                        cx.announce(EventKind::FiberSwitch, Raw::NIL)
                    })?;
                }
                let call = Call::new(arguments.as_array().map_or(&[][..], Array::as_slice)).keywords(has_keywords);
                vm.call_block(fiber.block.get(), &mut vm.window_for(Raw::NIL, &call)?)
            });
            result.map_err(|_| vm.stack.take_unwinding())
        });
        // SAFETY: the fiber is not running, so nothing else refers to its coroutine.
        unsafe { *fiber.native.get() = Some(Box::new(Native { coroutine, bounds, guard })) };
        fiber.stack.replace(Some(stack));
        fiber.position.set(self.fibers.started.borrow().len());
        self.fibers.started.borrow_mut().push(fiber);
        self.count_stacks(fiber, if fiber.is_hosts.get() { size_of::<(Stack, Native)>() } else { LEAST_BYTES });
        Ok(())
    }

    fn new_stacks(&self, fiber: Gc<FiberBody>, room: Room) -> Result<(PooledStack, Box<Stack>)> {
        let refusal = || self.error(FIBER_ERROR, "can't allocate a stack for the fiber");
        let count = self.fibers.started.borrow().len() + 1;
        if count > MOST_STARTED || (count.is_multiple_of(BATCH) && !can_map(BATCH_ADDRESS_SPACE)) {
            return Err(refusal());
        }
        let stack = Stack::new(room.depth).ok_or_else(refusal)?;
        let native = self.fibers.pools.borrow_mut().of(fiber).take();
        Ok((native.ok_or_else(refusal)?, Box::new(stack)))
    }

    fn count_stacks(&self, fiber: Gc<FiberBody>, bytes: usize) {
        if let Some(growth @ 1..) = bytes.checked_sub(fiber.bytes.get() as usize) {
            fiber.bytes.set(bytes as u32);
            self.add_outside(fiber.object(), growth);
        }
    }

    /// Runs a started fiber, and gives the message with which the running one is next switched to.
    pub(crate) fn switch_fiber(&self, to: Gc<FiberBody>, leaving_as: FiberState, message: Message) -> Message {
        self.hide_autoloads();
        self.current_fiber().state.set(leaving_as);
        if self.fibers.current.get().is_some_and(|fiber| fiber.is_hosts.get()) {
            self.stack.note_peak();
        }
        match self.fibers.current.get() {
            // SAFETY: the yielder lives on the fiber's own native stack, which is the one running.
            Some(fiber) => unsafe { &*fiber.yielder.get() }.suspend(Handoff { to, message }),
            None => self.run_others(Handoff { to, message }),
        }
    }

    /// Runs a started fiber, which returns to the running one when it yields or ends.
    pub(crate) fn resume_fiber(&self, fiber: Gc<FiberBody>, message: Message) -> Message {
        let resumer = self.current_fiber();
        fiber.resumer.set(Some(resumer));
        resumer.resumed.set(Some(fiber));
        self.touch(resumer.object());
        self.switch_fiber(fiber, FiberState::Resuming, message)
    }

    /// The hub.
    fn run_others(&self, mut next: Handoff) -> Message {
        let main = self.main_fiber();
        loop {
            let Handoff { to: fiber, message } = next;
            fiber.state.set(FiberState::Running);
            fiber.resumed.set(None);
            self.fibers.current.set(Some(fiber).filter(|&fiber| fiber != main));
            if fiber == main {
                return message;
            }
            self.exchange_stacks(fiber);
            // SAFETY: only the hub runs coroutines, one at a time, so this is the only reference to it.
            let native = unsafe { &mut *fiber.native.get() }.as_mut().expect("the fiber has been started");
            let outcome = native.guard.during(|| native.bounds.during(|| native.coroutine.resume(message)));
            self.count_stacks(fiber, self.stack.peak_bytes());
            self.exchange_stacks(fiber);
            next = match outcome {
                CoroutineResult::Yield(switch) => switch,
                CoroutineResult::Return(result) => self.retire(fiber, result),
            };
            self.park_if_asked();
        }
    }

    /// Exchanges the running stack with the one that `fiber` holds.
    fn exchange_stacks(&self, fiber: Gc<FiberBody>) {
        if self.heap.is_marking() {
            // Their variables have changed with no barrier, and the roots are about to lose them.
            self.stack.frames().filter_map(Frame::env).for_each(|env| self.touch(env.object()));
        }
        fiber.stack.borrow().as_ref().inspect(|stack| self.stack.swap(stack));
        self.touch(fiber.object());
    }

    /// Ends a fiber whose block has finished, and says which goes on.
    fn retire(&self, fiber: Gc<FiberBody>, result: Message) -> Handoff {
        fiber.state.set(FiberState::Ended);
        fiber.block.set(Raw::NIL);
        self.release_stacks(fiber);
        let message = match result {
            Err(Unwinding::Throw { tag, .. }) if tag == fiber.value() => Ok(Raw::NIL),
            other => other,
        };
        let next_thread = || message.ok().and_then(Raw::cast::<FiberBody>);
        match (fiber.resumer.take(), fiber.root.get()) {
            (Some(resumer), _) => Handoff { to: resumer, message },
            (None, Some(root)) => Handoff { to: root.innermost(), message },
            (None, None) => Handoff { to: next_thread().unwrap_or_else(|| self.main_fiber().innermost()), message },
        }
    }

    fn release_stacks(&self, fiber: Gc<FiberBody>) {
        let mut started = self.fibers.started.borrow_mut();
        started.swap_remove(fiber.position.get());
        started.get(fiber.position.get()).inspect(|moved| moved.position.set(fiber.position.get()));
        let bytes = fiber.bytes.take() as usize;
        self.heap.subtract_outside(bytes);
        // SAFETY: the coroutine has returned, so nothing else refers to it.
        let native = unsafe { &mut *fiber.native.get() }.take().map(|native| native.coroutine.into_stack());
        let Some((native, stack)) = native.zip(fiber.stack.take()) else { return };
        let mut spare = self.fibers.spare.borrow_mut();
        if spare.len() < SPARE_STACKS && bytes <= LEAST_BYTES && fiber.root.get().is_some() {
            // No collection will see its registers while it waits.
            stack.clear_dead_registers();
            spare.push((native, stack));
        } else {
            self.fibers.pools.borrow_mut().of(fiber).give_back(native);
        }
    }

    /// Unwinds the fibers that have been abandoned. No script code runs.
    pub(crate) fn end_abandoned_fibers(&self) {
        let fibers = &self.fibers;
        // A collection inside must not start on the rest of the list, or each would nest in the last.
        if !fibers.has_abandoned() || fibers.is_ending.replace(true) {
            return;
        }
        let was_disabled = self.collector.is_disabled.replace(true);
        while let Some(fiber) = { fibers.abandoned.borrow_mut().pop() } {
            if fiber.state.get() != FiberState::Ended {
                let outer = fibers.held.replace(Some(fiber));
                let _halted = self.resume_fiber(fiber, Err(Unwinding::Halt(Halt::Abandoned)));
                fibers.held.set(outer);
            }
        }
        self.collector.is_disabled.set(was_disabled);
        fibers.is_ending.set(false);
    }

    /// Unwinds every thread but the main one, which must be the one running.
    pub(crate) fn end_threads(&self) {
        self.fibers.abandon(|fiber| Some(fiber.thread()) != self.fibers.main.get());
        self.end_abandoned_fibers();
    }

    pub(crate) fn end_all_fibers(&self) {
        self.fibers.abandon(|_| true);
        self.end_abandoned_fibers();
    }
}

impl<'s> Cx<'s> {
    pub(crate) fn keep_fiber(&self, fiber: Gc<FiberBody>) -> Fiber<'s> {
        self.pinned(Fiber::wrap(fiber.object()))
    }
}
