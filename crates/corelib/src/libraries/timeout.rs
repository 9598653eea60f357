//! The part of the `timeout` library that needs the scheduler. The rest is in `lib/timeout.rb`.

use super::module_under;
use crate::prelude::*;

static WITH_ALARM: MethodRow = method!("with_alarm", with_alarm).singleton();

pub fn install(cx: &mut Cx<'_>) -> Result<()> {
    let timeout = module_under(cx, cx.module(class::OBJECT), sym!("Timeout"))?;
    module_under(cx, timeout, sym!("Alarm"))?.define_builtin(cx, &WITH_ALARM)
}

/// `Alarm.with_alarm(seconds, error, message) { }`, which raises `error` in this thread if the block takes that long.
fn with_alarm<'s>(cx: &mut Cx<'s>, _: Value<'s>, arguments: Rest<'s>, block: Block<'s>) -> Result<Value<'s>> {
    let thread = crate::thread::current(cx, Value::NIL)?;
    cx.invoke(thread, sym!("__with_alarm"), Call::new(&arguments).block(Some(block)))
}
