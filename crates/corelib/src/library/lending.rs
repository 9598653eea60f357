//! Rust data that a method goes on using while it polls or calls Ruby.
//!
//! A plain payload borrows the `Cx`, so it cannot be held across either. This one leaves its record for as long as it
//! is lent, so whatever runs meanwhile cannot change or free it.

use std::any::Any;
use std::mem;
use std::time::Duration;

use crate::prelude::*;
use crate::thread;

/// How long a thread sleeps before it looks again at data that another has.
const WAIT: Duration = Duration::from_millis(1);

/// The payload of a [`Record`] whose `T` can be lent.
pub struct Lendable<T>(Place<T>);

enum Place<T> {
    Home(Box<T>),
    Lent { thread: u64 },
}

impl<T: Any + Send> Lendable<T> {
    pub fn new(data: T) -> Self {
        Self(Place::Home(Box::new(data)))
    }

    /// A payload with what `copy` makes of the data, unless that is lent.
    pub fn copy_by(&self, copy: impl FnOnce(&T) -> T) -> Option<Self> {
        match &self.0 {
            Place::Home(data) => Some(Self::new(copy(data))),
            Place::Lent { .. } => None,
        }
    }

    /// Runs `body` with the data of `record`, which gets it back however `body` ends.
    ///
    /// Another thread waits for its turn. It is an error if the record has no such payload, or if this thread has the
    /// data already, as it does when a callback or a trap uses the object again.
    pub fn lend<'s, R>(
        cx: &mut Cx<'s>,
        record: Record<'_>,
        body: impl FnOnce(&mut Cx<'s>, &mut T) -> Result<R>,
    ) -> Result<R> {
        let mut data = Self::take(cx, record)?;
        let outcome = body(cx, &mut data);
        // A payload that has been replaced meanwhile stays.
        if let Some(Self(place @ Place::Lent { .. })) = record.payload_mut(cx) {
            *place = Place::Home(data);
        }
        outcome
    }

    fn take(cx: &mut Cx<'_>, record: Record<'_>) -> Result<Box<T>> {
        let this_thread = thread::current_id(cx);
        loop {
            let Some(Self(place)) = record.payload_mut(cx) else {
                return Err(cx.type_error(format!("uninitialized {}", cx.class_name(record))));
            };
            let holder = match mem::replace(place, Place::Lent { thread: this_thread }) {
                Place::Home(data) => return Ok(data),
                Place::Lent { thread } => thread,
            };
            *place = Place::Lent { thread: holder };
            if thread::is_left_behind(cx, holder) {
                return Err(
                    cx.runtime_error(format!("another thread was using this {} at the fork", cx.class_name(record)))
                );
            }
            if holder == this_thread || !cx.can_switch() {
                return Err(cx.runtime_error(format!("reentrant call inside {}", cx.class_name(record))));
            }
            thread::park(cx, WAIT)?;
        }
    }
}
