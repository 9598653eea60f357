//! The part of the `timeout` library that needs the scheduler. The rest is in `lib/timeout.rb`.

use inlay_corelib::library::exports::thread;
use inlay_corelib::library::prelude::*;

pub static METHODS: &[MethodRow] = &[method!("with_alarm", with_alarm).singleton()];

/// `Alarm.with_alarm(seconds, error, message) { }`, which raises `error` in this thread if the block takes that long.
fn with_alarm<'s>(cx: &mut Cx<'s>, _: Value<'s>, arguments: Rest<'s>, block: Block<'s>) -> Result<Value<'s>> {
    let thread = thread::current(cx, Value::NIL)?;
    cx.invoke(thread, sym!(cx, "__with_alarm"), Call::new(&arguments).block(Some(block)))
}
