//! Serving signals. A signal only sets a flag, and the main thread acts on it at a safepoint or in a wait.

use super::trap::{self, run_trap};
use crate::prelude::*;
use crate::thread;

/// Has Ctrl-C and the other requests to stop raise, so that `ensure` clauses run and output is written.
pub fn raise_on_stop_signals(cx: &mut Cx<'_>) {
    cx.set_periodic_task(thread::TASK);
    // The system refuses none of these.
    let _ = cx.os().take_over_signals(&trap::RAISING);
}

/// Acts on the signals that have arrived, or has the main thread do so.
pub fn deliver(cx: &mut Cx<'_>) -> Result<()> {
    if cx.os().has_signal() { deliver_all_but(cx, &[]) } else { Ok(()) }
}

fn deliver_all_but(cx: &mut Cx<'_>, deferred: &[i32]) -> Result<()> {
    if !thread::is_main(cx) {
        return forward_to_main(cx);
    }
    while let Some(number) = cx.os().take_signal(deferred) {
        run_trap(cx, Value::NIL, number.into())?;
    }
    Ok(())
}

/// Delivers only the signals that run no code of a script's.
pub fn deliver_untrapped(cx: &mut Cx<'_>) -> Result<()> {
    if !cx.os().has_signal() {
        return Ok(());
    }
    deliver_all_but(cx, &trap::trapped(cx))
}

pub fn forward_to_main(cx: &mut Cx<'_>) -> Result<()> {
    while let Some(number) = cx.os().take_signal(&[]) {
        let main = thread::main(cx, Value::NIL)?;
        cx.call(main, sym!("__interrupt"), &[number.into()])?;
    }
    Ok(())
}
