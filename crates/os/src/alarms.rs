//! Waking tasks at a time, for hosts whose executor is unknown. One thread serves the process, from the first alarm on.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};
use std::task::Waker;
use std::thread;
use std::time::{Duration, Instant};

use crate::lock;

/// An alarm that is set for so little later than it should be is left as it is.
const TOLERANCE: Duration = Duration::from_micros(100);

/// A time, and a number that tells equal times apart.
type Key = (Instant, u64);

struct Queue {
    wakers: BTreeMap<Key, Waker>,
    last_number: u64,
    has_thread: bool,
    /// When the thread will look again if it is not told to.
    next_look: Option<Instant>,
}

static QUEUE: Mutex<Queue> =
    Mutex::new(Queue { wakers: BTreeMap::new(), last_number: 0, has_thread: false, next_look: None });
static CHANGED: Condvar = Condvar::new();

/// One task's place in the queue, which it gives up when this is dropped.
#[derive(Default)]
pub struct Alarm(Option<Key>);

impl Alarm {
    /// Has `waker` used after `time` at the latest. It must be the one of the last call, unless that was cancelled.
    pub fn ring_within(&mut self, time: Duration, waker: &Waker) {
        let now = Instant::now();
        let Some(when) = now.checked_add(time) else { return };
        if self.0.is_some_and(|(set, _)| set > now && set.saturating_duration_since(when) <= TOLERANCE) {
            return;
        }
        self.cancel();
        let mut queue = lock(&QUEUE);
        queue.has_thread = queue.has_thread || thread::Builder::new().name("inlay-alarms".into()).spawn(serve).is_ok();
        if !queue.has_thread {
            // The task will ask again, so it is busy but not late.
            drop(queue);
            return waker.wake_by_ref();
        }
        queue.last_number += 1;
        let key = (when, queue.last_number);
        queue.wakers.insert(key, waker.clone());
        self.0 = Some(key);
        if queue.next_look.is_none_or(|next| when < next) {
            queue.next_look = Some(when);
            CHANGED.notify_one();
        }
    }

    pub fn cancel(&mut self) {
        // A waker's drop is the host's code, so it comes after the lock's.
        let _waker = self.0.take().and_then(|key| lock(&QUEUE).wakers.remove(&key));
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.cancel();
    }
}

fn serve() {
    let mut queue = lock(&QUEUE);
    loop {
        let now = Instant::now();
        let later = queue.wakers.split_off(&(now, u64::MAX));
        let due = std::mem::replace(&mut queue.wakers, later);
        if !due.is_empty() {
            drop(queue);
            // One executor's panic must not silence the alarms of all.
            due.into_values().for_each(|waker| _ = std::panic::catch_unwind(|| waker.wake()));
            queue = lock(&QUEUE);
            continue;
        }
        // An alarm that was cancelled keeps its look, so that short calls need not each wake this thread.
        let first = queue.wakers.first_key_value().map(|((when, _), _)| *when);
        queue.next_look = first.into_iter().chain(queue.next_look.filter(|&next| next > now)).min();
        queue = match queue.next_look {
            Some(next) => CHANGED.wait_timeout(queue, next - now).unwrap_or_else(PoisonError::into_inner).0,
            None => CHANGED.wait(queue).unwrap_or_else(PoisonError::into_inner),
        };
    }
}
