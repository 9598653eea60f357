//! Lets an interrupt or the deadline end PBKDF2, whose loop is inside its crate and has no way out.
//!
//! That loop copies its MAC in each round, and the copy of a [`Watched`] one unwinds to [`watching`] when it is time.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use hmac::digest::common::KeySizeUser;
use hmac::digest::{FixedOutput, InvalidLength, Key, KeyInit, Output, OutputSizeUser, Update};
use inlay_corelib::library::prelude::*;

const ROUNDS_BETWEEN_LOOKS: u32 = 256;

struct Watch {
    interrupt: Arc<AtomicBool>,
    deadline: Option<Instant>,
    rounds: u32,
}

thread_local! {
    /// The crate makes the MAC itself, from the password alone, so nothing else can reach it.
    static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

impl Watch {
    fn overrun(&mut self) -> Option<Halt> {
        self.rounds = (self.rounds + 1) % ROUNDS_BETWEEN_LOOKS;
        if self.rounds != 0 {
            return None;
        }
        if self.interrupt.load(Ordering::Relaxed) {
            return Some(Halt::Interrupted);
        }
        self.deadline.filter(|&deadline| deadline <= Instant::now()).map(|_| Halt::Timeout)
    }
}

/// Runs `work`, and stops the script if a [`Watched`] MAC in it finds that it must.
pub fn watching(cx: &Cx<'_>, work: impl FnOnce()) -> Result<()> {
    let deadline = cx.time_left().and_then(|left| Instant::now().checked_add(left));
    // A host that is built to abort on a panic has only the charge that was made beforehand.
    if cfg!(panic = "unwind") && !cx.is_sheltered() {
        WATCH.set(Some(Watch { interrupt: Arc::clone(&cx.limits().interrupt), deadline, rounds: 0 }));
    }
    let outcome = catch_unwind(AssertUnwindSafe(work));
    WATCH.set(None);
    outcome.map_err(|cause| cause.downcast().map_or_else(|panic| resume_unwind(panic), |reason| cx.halt(*reason)))
}

pub struct Watched<Mac>(Mac);

impl<Mac: Clone> Clone for Watched<Mac> {
    fn clone(&self) -> Self {
        if let Some(reason) = WATCH.with_borrow_mut(|watch| watch.as_mut()?.overrun()) {
            resume_unwind(Box::new(reason));
        }
        Watched(self.0.clone())
    }
}

impl<Mac: KeySizeUser> KeySizeUser for Watched<Mac> {
    type KeySize = Mac::KeySize;
}

impl<Mac: KeyInit> KeyInit for Watched<Mac> {
    fn new(key: &Key<Self>) -> Self {
        Watched(Mac::new(key))
    }

    fn new_from_slice(key: &[u8]) -> std::result::Result<Self, InvalidLength> {
        Mac::new_from_slice(key).map(Watched)
    }
}

impl<Mac: OutputSizeUser> OutputSizeUser for Watched<Mac> {
    type OutputSize = Mac::OutputSize;
}

impl<Mac: Update> Update for Watched<Mac> {
    fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }
}

impl<Mac: FixedOutput> FixedOutput for Watched<Mac> {
    fn finalize_into(self, output: &mut Output<Self>) {
        self.0.finalize_into(output);
    }
}
