//! Time that another thread counts up, so that asking whether some has passed is one load.

use std::io;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

/// Nanoseconds that have passed and have not been taken. Its thread ends once it is dropped, and the
/// default one has none.
#[derive(Default)]
pub struct Ticker(Arc<AtomicI64>);

impl Ticker {
    /// A count that rises about once in each `interval`.
    pub fn start(interval: Duration) -> io::Result<Ticker> {
        let passed = Arc::default();
        let shared = Arc::downgrade(&passed);
        thread::Builder::new().name("inlay-ticker".into()).spawn(move || count(&shared, interval))?;
        Ok(Ticker(passed))
    }

    #[inline]
    pub fn nanoseconds(&self) -> i64 {
        self.0.load(Ordering::Relaxed)
    }

    /// Sets the count, and returns what it was.
    #[inline]
    pub fn replace(&self, nanoseconds: i64) -> i64 {
        self.0.swap(nanoseconds, Ordering::Relaxed)
    }
}

fn count(passed: &Weak<AtomicI64>, interval: Duration) {
    let mut last = Instant::now();
    loop {
        thread::sleep(interval);
        let Some(passed) = passed.upgrade() else { return };
        let now = Instant::now();
        passed.fetch_add((now - last).as_nanos() as i64, Ordering::Relaxed);
        last = now;
    }
}
