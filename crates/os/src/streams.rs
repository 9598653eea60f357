//! The standard streams. Standard output is buffered, and flushed before anything else could be seen out of order.

use std::io::{self, Write};
use std::mem;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::io::Errno;
use rustix::stdio;

use crate::System;
use crate::outlet::{Kind, Pending};

const BUFFER_SIZE: usize = 16 << 10;
/// How long the last flush waits for its reader between two looks at the clock.
pub(crate) const PATIENCE: Duration = Duration::from_millis(50);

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

    pub(crate) fn fd(self) -> BorrowedFd<'static> {
        match self {
            Stream::Input => stdio::stdin(),
            Stream::Output => stdio::stdout(),
            Stream::Error => stdio::stderr(),
        }
    }
}

/// Where what is written to one stream goes.
#[derive(Default)]
struct Target {
    /// The host's replacement for the process's descriptor.
    sink: Option<Box<dyn Write + Send>>,
    kind: Option<Kind>,
}

impl Target {
    #[inline]
    fn kind(&mut self, stream: Stream) -> Kind {
        *self.kind.get_or_insert_with(|| Kind::of(stream.fd()))
    }

    fn write(&mut self, stream: Stream, bytes: &[u8], wait: Duration) -> io::Result<Option<usize>> {
        if let Some(sink) = &mut self.sink {
            let piece = &bytes[..bytes.len().min(BUFFER_SIZE)];
            sink.write_all(piece)?;
            return sink.flush().map(|()| Some(piece.len()));
        }
        if stream == Stream::Output {
            // What the host has printed comes first.
            io::stdout().flush()?;
        }
        self.kind(stream).write(stream.fd(), bytes, wait)
    }
}

#[derive(Default)]
pub(crate) struct Streams {
    /// What standard output has buffered.
    pending: Pending,
    targets: [Target; 3],
}

impl Streams {
    fn drain(&mut self, mut wait: Duration) -> io::Result<Option<()>> {
        let target = &mut self.targets[Stream::Output as usize];
        let outcome = self.pending.drain(|bytes| target.write(Stream::Output, bytes, mem::take(&mut wait)));
        // A host's writer does not say how much it took before it failed, and must not get that twice.
        if outcome.is_err() && target.sink.is_some() {
            self.pending.clear();
        }
        outcome
    }

    fn has_sink(&self, stream: Stream) -> bool {
        self.targets[stream as usize].sink.is_some()
    }
}

impl System {
    /// Sends standard output to `sink`.
    pub fn set_output(&self, sink: Box<dyn Write + Send>) {
        self.set_sink(Stream::Output, sink);
    }

    /// Sends standard error to `sink`.
    pub fn set_error_output(&self, sink: Box<dyn Write + Send>) {
        self.set_sink(Stream::Error, sink);
    }

    fn set_sink(&self, stream: Stream, sink: Box<dyn Write + Send>) {
        self.streams.borrow_mut().targets[stream as usize] = Target { sink: Some(sink), kind: Some(Kind::Other) };
    }

    pub fn is_terminal(&self, stream: Stream) -> bool {
        self.streams.borrow_mut().targets[stream as usize].kind(stream) == Kind::Terminal
    }

    /// Whether scripts may use the process's own descriptor for `stream`.
    pub(crate) fn is_exposed(&self, stream: Stream) -> bool {
        match stream {
            Stream::Input => self.check(|grants| grants.input).is_ok(),
            _ => self.is_unconfined() && !self.streams.borrow().has_sink(stream),
        }
    }

    /// Has the process's own descriptor for `stream` lead where `source` does.
    pub(crate) fn replace_standard(&self, stream: Stream, source: BorrowedFd<'_>) -> io::Result<()> {
        self.require_grant()?;
        match stream {
            Stream::Input => stdio::dup2_stdin(source)?,
            Stream::Output => stdio::dup2_stdout(source)?,
            Stream::Error => stdio::dup2_stderr(source)?,
        }
        self.streams.borrow_mut().targets[stream as usize].kind = None;
        Ok(())
    }

    /// A terminal sees each write at once.
    #[inline]
    pub(crate) fn try_buffer(&self, bytes: &[u8], ending: &[u8]) -> bool {
        let streams = &mut *self.streams.borrow_mut();
        self.has_loose_ends.set(true);
        streams.targets[Stream::Output as usize].kind(Stream::Output) != Kind::Terminal
            && streams.pending.try_add(bytes, ending, BUFFER_SIZE)
    }

    pub(crate) fn forget_output(&self) {
        self.streams.borrow_mut().pending.clear();
    }

    pub(crate) fn pending_output(&self) -> usize {
        self.streams.borrow().pending.len()
    }

    pub(crate) fn write_standard(&self, stream: Stream, bytes: &[u8], wait: Duration) -> io::Result<Option<usize>> {
        if stream == Stream::Input && !self.is_unconfined() {
            return Err(Errno::BADF.into());
        }
        self.streams.borrow_mut().targets[stream as usize].write(stream, bytes, wait)
    }

    /// Writes what standard output has buffered. `None` if there has been no room for all of it within `wait`.
    pub fn flush_output(&self, wait: Duration) -> io::Result<Option<()>> {
        let streams = &mut *self.streams.borrow_mut();
        let outcome = streams.drain(wait);
        streams.pending.report(outcome)
    }

    /// Writes as much of standard output's buffer as there is room for now. A failure is left to be reported later.
    pub fn offer_output(&self) {
        let outcome = self.streams.borrow_mut().drain(Duration::ZERO);
        if let Err(error) = outcome
            && self.pending_output() == 0
        {
            self.note_lost(error);
        }
    }

    /// Writes what standard output has buffered, for when no script is running, and reports a failure that no script
    /// has been told of. Once `is_late`, it gives up on a reader that takes nothing.
    pub fn settle_output(&self, is_late: &dyn Fn() -> bool) -> io::Result<()> {
        loop {
            let before = self.pending_output();
            let outcome = self.streams.borrow_mut().drain(PATIENCE);
            if !matches!(outcome, Ok(None)) {
                let pending = &mut self.streams.borrow_mut().pending;
                let outcome = pending.report_once(outcome);
                pending.clear();
                return outcome;
            }
            if self.pending_output() == before && is_late() {
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
    }
}
