//! Asking for a fiber scheduler's hooks. `hooks.rb` calls them.

use super::call_current;
use crate::prelude::*;
use crate::support::call::given;

pub static METHODS: Topic = Topic::new(class::FIBER, &[method!("__note_scheduler", note_scheduler).singleton()]);

/// Whether a scheduler has ever been set. Until then no read or write asks any further.
#[derive(Clone, Default)]
pub struct Schedulers(bool);

/// `Fiber.__note_scheduler -> nil`
fn note_scheduler<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    cx.state::<Schedulers>().0 = true;
    Ok(())
}

fn current_scheduler<'s>(cx: &mut Cx<'s>) -> Result<Option<Value<'s>>> {
    if !cx.state::<Schedulers>().0 || cx.is_stopping() {
        return Ok(None);
    }
    let fiber = cx.current_fiber();
    if fiber.value() == fiber.root(cx).value() {
        return Ok(None);
    }
    call_current(cx, sym!("__current_scheduler"), &[]).map(|scheduler| given(Some(scheduler)))
}

/// Whether the running fiber hands its waits to a fiber scheduler.
pub fn has_scheduler(cx: &mut Cx<'_>) -> Result<bool> {
    Ok(current_scheduler(cx)?.is_some())
}

/// The scheduler that the running fiber hands its waits to, if that has the optional `hook`.
pub fn scheduler_with<'s>(cx: &mut Cx<'s>, hook: Sym) -> Result<Option<Value<'s>>> {
    let Some(scheduler) = current_scheduler(cx)? else { return Ok(None) };
    Ok(cx.responds_to(scheduler, hook, false)?.then_some(scheduler))
}

/// Has the scheduler wait for `events` of `io`, and gives its answer.
pub fn wait_with_scheduler<'s>(cx: &mut Cx<'s>, io: Value<'_>, events: i32, timeout: Value<'_>) -> Result<Value<'s>> {
    call_current(cx, sym!("__call_io_hook"), &[sym!("io_wait").into(), io, events.into(), timeout])
}

/// Has the fibers whose scheduler is waiting on `io` raise, since that is being closed.
pub fn interrupt_users_of(cx: &mut Cx<'_>, io: Value<'_>) -> Result<()> {
    if !cx.state::<Schedulers>().0 || cx.is_stopping() {
        return Ok(());
    }
    call_current(cx, sym!("__interrupt_users_of"), &[io]).map(drop)
}
