//! The standard streams. Standard output is buffered, and flushed before anything else could be seen out of order.

use std::io::{self, IsTerminal, Write};
use std::mem;
use std::time::Duration;

use rustix::fs::FileType;
use rustix::stdio::stdout;

use crate::System;
use crate::{Descriptor, Events};

const BUFFER_SIZE: usize = 16 << 10;
/// How long the last flush waits for its reader between two looks at the clock.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Input,
    Output,
    Error,
}

impl Stream {
    /// The stream whose descriptor has this number.
    pub fn numbered(number: i32) -> Option<Stream> {
        [Stream::Input, Stream::Output, Stream::Error].into_iter().find(|&stream| stream as i32 == number)
    }
}

#[derive(Default)]
pub(crate) struct Output {
    pending: Vec<u8>,
    /// The host's replacement for standard output.
    sink: Option<Box<dyn Write + Send>>,
    error_sink: Option<Box<dyn Write + Send>>,
    /// Whether every write is flushed. A terminal's are, unless the script says otherwise.
    is_sync: Option<bool>,
    outlet: Option<Outlet>,
}

/// What the process's standard output is, as far as waiting for it goes.
#[derive(Clone, Copy)]
enum Outlet {
    AlwaysReady,
    Pipe,
    Other,
}

impl Outlet {
    fn find() -> Outlet {
        match rustix::fs::fstat(stdout()).map(|stat| FileType::from_raw_mode(stat.st_mode)) {
            Ok(FileType::Fifo) => Outlet::Pipe,
            Ok(FileType::Socket) => Outlet::Other,
            _ if io::stdout().is_terminal() => Outlet::Other,
            _ => Outlet::AlwaysReady,
        }
    }

    /// How many bytes it takes without blocking, once it takes any or `wait` is over.
    fn room(self, wait: Duration) -> io::Result<usize> {
        Ok(match self {
            Outlet::AlwaysReady => usize::MAX,
            // A pipe holds four times as much.
            Outlet::Pipe if rustix::io::ioctl_fionread(stdout()).is_ok_and(|held| held <= BUFFER_SIZE as u64) => {
                BUFFER_SIZE
            }
            _ if crate::poll(&[(Descriptor::Host(Stream::Output, true), Events::OUT)], wait)?[0].is_empty() => 0,
            _ => libc::PIPE_BUF,
        })
    }
}

impl Output {
    /// Writes what is pending, and returns whether it could without waiting longer than `wait` for room.
    fn drain(&mut self, mut wait: Duration) -> io::Result<bool> {
        while !self.pending.is_empty() {
            let write =
                |to: &mut dyn Write, bytes: &[u8]| to.write_all(bytes).and_then(|()| to.flush()).map(|()| bytes.len());
            let written =
                match &mut self.sink {
                    Some(sink) => write(sink, &self.pending),
                    None => self.outlet.get_or_insert_with(Outlet::find).room(mem::take(&mut wait)).and_then(|room| {
                        write(&mut io::stdout().lock(), &self.pending[..room.min(self.pending.len())])
                    }),
                };
            match written.inspect_err(|_| self.pending.clear())? {
                0 => return Ok(false),
                count => _ = self.pending.drain(..count),
            }
        }
        Ok(true)
    }
}

impl System {
    /// Sends standard output to `sink`.
    pub fn set_output(&self, sink: Box<dyn Write + Send>) {
        self.output.borrow_mut().sink = Some(sink);
    }

    /// Sends standard error to `sink`.
    pub fn set_error_output(&self, sink: Box<dyn Write + Send>) {
        self.output.borrow_mut().error_sink = Some(sink);
    }

    pub fn set_sync(&self, is_sync: bool) {
        self.output.borrow_mut().is_sync = Some(is_sync);
    }

    pub fn is_terminal(&self, stream: Stream) -> bool {
        match stream {
            Stream::Input => io::stdin().is_terminal(),
            Stream::Output => self.output.borrow_mut().sink.is_none() && io::stdout().is_terminal(),
            Stream::Error => self.output.borrow_mut().error_sink.is_none() && io::stderr().is_terminal(),
        }
    }

    /// Adds `bytes` and `ending` to standard output's buffer if they fit and may stay there, and returns whether it did.
    #[inline]
    pub fn try_buffer(&self, bytes: &[u8], ending: &[u8]) -> bool {
        let output = &mut *self.output.borrow_mut();
        let fits = output.is_sync == Some(false) && output.pending.len() + bytes.len() + ending.len() <= BUFFER_SIZE;
        if fits {
            self.owes_output.set(true);
            output.pending.extend_from_slice(bytes);
            output.pending.extend_from_slice(ending);
        }
        fits
    }

    /// Whether standard output is to be flushed after every write.
    pub fn is_sync(&self) -> bool {
        let output = &mut *self.output.borrow_mut();
        *output.is_sync.get_or_insert_with(|| output.sink.is_none() && io::stdout().is_terminal())
    }

    /// Buffers some of `bytes` for standard output, and says how many. `None` if there has been no room within `wait`.
    pub(crate) fn write_output(&self, bytes: &[u8], wait: Duration) -> io::Result<Option<usize>> {
        let output = &mut *self.output.borrow_mut();
        if output.pending.len() + bytes.len() > BUFFER_SIZE && !output.drain(wait)? {
            return Ok(None);
        }
        let count = bytes.len().min(BUFFER_SIZE);
        self.owes_output.set(true);
        output.pending.extend_from_slice(&bytes[..count]);
        Ok(Some(count))
    }

    pub(crate) fn write_error(&self, bytes: &[u8]) -> io::Result<()> {
        // A report must be neither silenced by a fault of standard output nor held up by its reader.
        let _ = self.try_flush(Duration::ZERO);
        match &mut self.output.borrow_mut().error_sink {
            Some(sink) => sink.write_all(bytes).and_then(|()| sink.flush()),
            None => io::stderr().write_all(bytes),
        }
    }

    /// Writes what standard output has buffered, and returns whether there was room for all of it within `wait`.
    pub fn try_flush(&self, wait: Duration) -> io::Result<bool> {
        self.output.borrow_mut().drain(wait)
    }

    /// Writes what standard output has buffered, for when no script is running. Once time is up, it gives up on a reader
    /// that takes nothing.
    pub fn flush(&self, is_late: &dyn Fn() -> bool) -> io::Result<()> {
        loop {
            let before = self.output.borrow_mut().pending.len();
            if self.try_flush(PATIENCE)? {
                return Ok(());
            }
            if is_late() && self.output.borrow_mut().pending.len() == before {
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
    }

    /// Whether scripts may use the process's own descriptor for `stream`.
    pub(crate) fn is_exposed(&self, stream: Stream) -> bool {
        match stream {
            Stream::Input => self.check(|grants| grants.input).is_ok(),
            Stream::Output => self.is_unconfined() && self.output.borrow_mut().sink.is_none(),
            Stream::Error => self.is_unconfined() && self.output.borrow_mut().error_sink.is_none(),
        }
    }
}
