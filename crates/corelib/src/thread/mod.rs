//! Green threads: fibers that take turns. The scheduler is in `scheduler.rb`; this is what it needs of the VM.
//!
//! Invariant: the scheduler's methods are atomic between their yields and waits. `turns` says when all else is.

mod fiber;
mod forked;
pub mod futures;
mod hooks;
mod sleep;
mod turns;
mod waiter;

pub use self::forked::{is_left_behind, leave_others_behind, main_root};
pub use self::hooks::{Schedulers, has_scheduler, interrupt_users_of, scheduler_with, wait_with_scheduler};
pub use self::sleep::{can_park, doze, idle, park, park_for};
pub use self::turns::{TASK, is_atomic, is_scheduling};
pub use self::waiter::Waiter;
use crate::exception::location::location_object;
use crate::kernel::caller::select_frames;
use crate::kernel::raise::exception_for_elsewhere;
use crate::prelude::*;

pub static TOPICS: &[&Topic] =
    &[&METHODS, &OBJECT, &GROUP, &fiber::METHODS, &hooks::METHODS, &sleep::KERNEL, &sleep::INTERNAL];

/// These go on working when they are frozen.
pub static CLASSES: &[ClassId] =
    &[class::THREAD, class::FIBER, class::MUTEX, class::CONDITION_VARIABLE, class::MONITOR];

static METHODS: Topic = Topic::new(
    class::THREAD,
    &[
        leaf!("__running", running).singleton(),
        method!("main", main).singleton(),
        method!("__set_scheduling", set_scheduling).singleton(),
        method!("__deadlock", deadlock).singleton(),
        method!("__new_root", new_root),
        method!("__switch", switch),
        method!("__catching", catching),
        method!("__unwind", unwind),
        method!("__exception", exception),
        method!("__frames", frames),
    ],
);

static OBJECT: Topic = Topic::new(class::OBJECT, &[]).constants(&[
    constant!("ConditionVariable", |cx| Ok(cx.module(class::CONDITION_VARIABLE))),
    constant!("Mutex", |cx| Ok(cx.module(class::MUTEX))),
    constant!("Queue", |cx| Ok(cx.module(class::QUEUE))),
    constant!("SizedQueue", |cx| Ok(cx.module(class::SIZED_QUEUE))),
    ConstantRow::autoload("MonitorMixin", "monitor"),
]);

static GROUP: Topic = Topic::new(class::THREAD_GROUP, &[])
    .constants(&[constant!("Default", |cx| Ok(cx.plain_object(class::THREAD_GROUP)))]);

/// Kills the other threads and waits for them, as the end of a program does.
pub fn end_others(cx: &mut Cx<'_>) -> Result<()> {
    if is_scheduling(cx) { cx.call(cx.module(class::THREAD), sym!("__end_others"), &[]).map(drop) } else { Ok(()) }
}

/// Has the main thread's fiber scheduler finish its fibers, as the end of a program does.
pub fn close_scheduler(cx: &mut Cx<'_>) -> Result<()> {
    let thread = running(cx, Value::NIL)?.filter(|&thread| !cx.ivar(thread, sym!("%scheduler")).is_nil());
    thread.map_or(Ok(()), |thread| cx.call(thread, sym!("__replace_scheduler"), &[Value::NIL]).map(drop))
}

/// What tells the running thread from the others, for as long as it lives.
pub fn current_id(cx: &Cx<'_>) -> u64 {
    let is_first = !is_scheduling(cx) && forked::heir(cx).is_none();
    if is_first { 0 } else { id_of(cx, cx.current_fiber().root(cx)) }
}

/// The [`current_id`] of the thread whose first fiber is `root`.
fn id_of(cx: &Cx<'_>, root: Fiber<'_>) -> u64 {
    if root.value() == cx.main_fiber().value() { 0 } else { cx.builtin_hash(root.value()) }
}

pub fn is_main(cx: &Cx<'_>) -> bool {
    !is_scheduling(cx) || cx.current_fiber().root(cx).value() == main_root(cx).value()
}

pub fn call_current<'s>(cx: &mut Cx<'s>, name: Sym, arguments: &[Value<'_>]) -> Result<Value<'s>> {
    let thread = current(cx, Value::NIL)?;
    cx.call(thread, name, arguments)
}

/// The running Thread.
pub fn current<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    running(cx, this)?.map_or_else(|| main(cx, this), Ok)
}

/// `Thread.__running -> Thread`, or `nil` for a main thread that nothing has asked for yet.
fn running<'s>(cx: &Cx<'s>, _: Value<'s>) -> Result<Option<Value<'s>>> {
    Ok(cx.try_ivar(cx.current_fiber().root(cx), sym!("%thread")))
}

/// `Thread.main -> Thread`, which is made when it is first asked for.
pub fn main<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    let root = main_root(cx);
    if let Some(thread) = cx.try_ivar(root, sym!("%thread")) {
        return Ok(thread);
    }
    let thread = cx.plain_object(class::THREAD);
    cx.set_ivar(root, sym!("%thread"), thread)?;
    cx.call(thread, sym!("__become_main"), &[root.value()]).map(|_| thread)
}

/// `Thread.__set_scheduling(bool)`
fn set_scheduling<'s>(cx: &mut Cx<'s>, _: Value<'s>, is_scheduling: bool) -> Result<()> {
    turns::set_scheduling(cx, is_scheduling);
    Ok(())
}

/// `Thread.__deadlock -> fatal`. No constant names that class.
fn deadlock<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    if cx.registered(sym!("fatal")).is_nil() {
        let class = cx.new_class(cx.module(class::EXCEPTION))?;
        class.name_under(cx, cx.module(class::OBJECT), sym!("fatal"))?;
        cx.register(sym!("fatal"), class);
    }
    cx.call(cx.registered(sym!("fatal")), sym!("new"), &[cx.string("No live threads left. Deadlock?")?.value()])
}

/// `__new_root { next_fiber } -> Fiber`
fn new_root<'s>(cx: &mut Cx<'s>, this: Value<'s>, body: Block<'s>) -> Result<Fiber<'s>> {
    let root = cx.new_thread(body.to_proc(cx)?).map_err(|error| match cx.rescue(error, class::FIBER_ERROR) {
        Ok(_) => cx.error(class::THREAD_ERROR, "can't create Thread: out of stacks"),
        Err(other) => other,
    })?;
    fiber::inherit_storage(cx, root)?;
    cx.set_ivar(root, sym!("%thread"), this).map(|()| root)
}

/// `__switch(fiber)`
fn switch<'s>(cx: &mut Cx<'s>, _: Value<'s>, fiber: Fiber<'s>) -> Result<()> {
    turns::begin_turn(cx);
    cx.switch_thread(fiber)
}

/// `__catching { }`, which `__unwind` leaves from any of this thread's fibers.
fn catching<'s>(cx: &mut Cx<'s>, this: Value<'s>, body: Block<'s>) -> Result<Value<'s>> {
    cx.catch(this, |cx| body.call(cx, &[]))
}

/// `__unwind`
fn unwind<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<()> {
    Err(cx.unwind_to(this))
}

/// `__exception(...) -> Exception`, from the arguments of `raise`.
fn exception<'s>(cx: &mut Cx<'s>, _: Value<'s>, arguments: Rest<'s>, keywords: Keywords<'s>) -> Result<Value<'s>> {
    exception_for_elsewhere(cx, &arguments, keywords)
}

/// `__frames(fiber, start, length) -> Array of locations, or nil`
fn frames<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    fiber: Fiber<'s>,
    start: Value<'s>,
    length: Value<'s>,
) -> Result<Option<Vec<Value<'s>>>> {
    let Some(all) = fiber.backtrace(cx) else { return Ok(None) };
    let chosen = select_frames(cx, all, Some(start), Some(length))?;
    chosen.map(|places| places.iter().map(|&place| location_object(cx, place)).collect()).transpose()
}
