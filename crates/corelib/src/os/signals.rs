//! Noting that signals have arrived.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::prelude::*;

#[derive(Default)]
struct Watched(Vec<(i32, Arc<AtomicBool>)>);

/// From now on, has the signal do nothing but wait for [`take_signal`].
pub fn watch_signal(cx: &Cx<'_>, number: i32) -> io::Result<()> {
    super::require_grant(cx)?;
    let watched = &mut cx.state::<Watched>().0;
    if watched.iter().all(|&(known, _)| known != number) {
        let arrived = Arc::default();
        signal_hook::flag::register(number, Arc::clone(&arrived))?;
        watched.push((number, arrived));
    }
    Ok(())
}

pub fn take_signal(cx: &Cx<'_>) -> Option<i32> {
    cx.state::<Watched>()
        .0
        .iter()
        .find(|(_, arrived)| arrived.swap(false, Ordering::Relaxed))
        .map(|&(number, _)| number)
}

/// Does what the signal would have done had it never been watched.
pub fn act_by_default(cx: &Cx<'_>, number: i32) {
    // The process is about to end, or the signal is one that does nothing.
    let _ = super::flush(cx);
    let _ = signal_hook::low_level::emulate_default_handler(number);
}
