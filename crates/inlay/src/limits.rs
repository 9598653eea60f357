//! What one call may use, what it has used, and stopping it from outside.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::Waker;
use std::time::Duration;

/// The fuel and the time that each call may take, for [`Vm::set_limits`](crate::Vm::set_limits).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Limits {
    pub(crate) fuel: Option<u64>,
    pub(crate) timeout: Option<Duration>,
}

impl Limits {
    /// No limit on either.
    pub fn new() -> Limits {
        Limits::default()
    }

    /// As [`Builder::fuel`](crate::Builder::fuel).
    pub fn fuel(self, fuel: u64) -> Limits {
        Limits { fuel: Some(fuel), ..self }
    }

    /// As [`Builder::timeout`](crate::Builder::timeout).
    pub fn timeout(self, timeout: Duration) -> Limits {
        Limits { timeout: Some(timeout), ..self }
    }
}

/// What a call has used, whether or not it succeeded. See [`Vm::usage`](crate::Vm::usage).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// The fuel that it spent, which is at most its limit.
    pub fuel: u64,
    /// The bytes that count toward the memory limit after it, garbage included.
    pub memory: usize,
    /// The most that did during it.
    pub peak_memory: usize,
}

/// Stops a [`Vm`](crate::Vm)'s script from another thread.
#[derive(Clone, Debug)]
pub struct InterruptHandle {
    flag: Arc<AtomicBool>,
    /// That of the async call under way.
    task: Arc<Mutex<Option<Waker>>>,
}

impl InterruptHandle {
    pub(crate) fn new(flag: &Arc<AtomicBool>) -> InterruptHandle {
        InterruptHandle { flag: Arc::clone(flag), task: Arc::default() }
    }

    /// Stops the running call as a limit would, or the next one that runs Ruby if none is running.
    pub fn interrupt(&self) {
        self.flag.store(true, Ordering::Relaxed);
        self.replace_task(None).into_iter().for_each(Waker::wake);
    }

    /// Takes back an interrupt that has stopped nothing yet, such as one that came after its call had ended.
    pub fn clear(&self) {
        self.flag.store(false, Ordering::Relaxed);
    }

    fn replace_task(&self, task: Option<Waker>) -> Option<Waker> {
        std::mem::replace(&mut self.task.lock().unwrap_or_else(PoisonError::into_inner), task)
    }

    /// Has an interrupt wake the task whose call has just been parked, even one that has come already.
    pub(crate) fn watch(&self, waker: &Waker) {
        let mut task = self.task.lock().unwrap_or_else(PoisonError::into_inner);
        task.get_or_insert_with(|| waker.clone()).clone_from(waker);
        drop(task);
        if self.flag.load(Ordering::Relaxed) {
            waker.wake_by_ref();
        }
    }

    pub(crate) fn stop_watching(&self) {
        self.replace_task(None);
    }
}
