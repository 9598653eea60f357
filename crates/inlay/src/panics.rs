//! Panics in the host's code. Each is caught before it reaches the VM's frames, and resumed once they have ended.

use std::any::Any;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use inlay_corelib::host::HostClock;
use inlay_vm::{Cx, Error, Halt};

type Payload = Box<dyn Any + Send>;

/// The first panic of the running call.
#[derive(Clone, Default)]
pub(crate) struct Panics(Arc<Kept>);

#[derive(Default)]
struct Kept {
    payload: Mutex<Option<Payload>>,
    /// Saves every other call the lock.
    is_there: AtomicBool,
}

impl Panics {
    fn lock(&self) -> MutexGuard<'_, Option<Payload>> {
        self.0.payload.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep(&self, payload: Payload) {
        self.lock().get_or_insert(payload);
        self.0.is_there.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn resume(&self) {
        if self.0.is_there.load(Ordering::Relaxed) {
            self.0.is_there.store(false, Ordering::Relaxed);
            let payload = self.lock().take();
            if let Some(payload) = payload {
                panic::resume_unwind(payload);
            }
        }
    }

    pub fn discard(&self) {
        if self.0.is_there.swap(false, Ordering::Relaxed) {
            self.lock().take();
        }
    }

    /// Keeps a panic in the host's clock for the end of the call, and gives the real time meanwhile.
    pub fn guard_clock(&self, mut clock: HostClock) -> HostClock {
        let panics = self.clone();
        Box::new(move || {
            catch(&mut clock).unwrap_or_else(|payload| {
                panics.keep(payload);
                SystemTime::now()
            })
        })
    }

    pub fn guard(&self, writer: Box<dyn Write + Send>) -> Box<dyn Write + Send> {
        Box::new(GuardedWriter { writer, panics: self.clone() })
    }
}

pub(crate) fn catch<R>(body: impl FnOnce() -> R) -> Result<R, Payload> {
    panic::catch_unwind(AssertUnwindSafe(body))
}

/// Stops the script, so that the panic can go on from the host's outer call.
pub(crate) fn halt(cx: &Cx<'_>, payload: Payload) -> Error {
    cx.state::<Panics>().keep(payload);
    cx.halt(Halt::Panicked)
}

struct GuardedWriter {
    writer: Box<dyn Write + Send>,
    panics: Panics,
}

impl GuardedWriter {
    fn attempt<R>(&mut self, action: impl FnOnce(&mut dyn Write) -> io::Result<R>) -> io::Result<R> {
        catch(|| action(&mut self.writer)).unwrap_or_else(|payload| {
            self.panics.keep(payload);
            Err(io::Error::other("the host's writer panicked"))
        })
    }
}

impl Write for GuardedWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|writer| writer.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|writer| writer.flush())
    }
}
