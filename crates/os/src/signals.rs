//! Noting that signals have arrived.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::{SigId, flag, low_level};

use crate::System;

struct Watch {
    number: i32,
    has_arrived: Arc<AtomicBool>,
    /// The action that ends the process if the signal comes again before it has been taken.
    last_resort: Option<SigId>,
}

#[derive(Default)]
pub(crate) struct Watched(Vec<Watch>);

impl System {
    /// From now on, has the signal do nothing but wait for [`Self::take_signal`]. With `can_insist`, a second one that finds the
    /// first still waiting acts by default, so that work which cannot poll can still be stopped.
    pub fn watch_signal(&self, number: i32, can_insist: bool) -> io::Result<()> {
        self.require_grant()?;
        let watched = &mut self.watched.borrow_mut().0;
        if let Some(watch) = watched.iter_mut().find(|watch| watch.number == number) {
            watch.last_resort.take().map(low_level::unregister);
            return Ok(());
        }
        let has_arrived = Arc::default();
        let insist = || flag::register_conditional_default(number, Arc::clone(&has_arrived));
        let last_resort = can_insist.then(insist).transpose()?;
        flag::register(number, Arc::clone(&has_arrived))?;
        watched.push(Watch { number, has_arrived, last_resort });
        Ok(())
    }

    pub fn has_signal(&self) -> bool {
        self.watched.borrow_mut().0.iter().any(|watch| watch.has_arrived.load(Ordering::Relaxed))
    }

    /// A signal that has arrived, other than those that are `deferred`.
    pub fn take_signal(&self, deferred: &[i32]) -> Option<i32> {
        let watched = self.watched.borrow_mut();
        let mut wanted = watched.0.iter().filter(|watch| !deferred.contains(&watch.number));
        wanted.find(|watch| watch.has_arrived.swap(false, Ordering::Relaxed)).map(|watch| watch.number)
    }

    /// Does what the signal would have done had it never been watched, if the VM may end the process.
    pub fn act_by_default(&self, number: i32) {
        if self.require_grant().is_ok() {
            // The process is about to end, or the signal is one that does nothing.
            let _ = self.flush_all(&|| false);
            let _ = low_level::emulate_default_handler(number);
        }
    }
}
