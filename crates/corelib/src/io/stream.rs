//! What an IO object holds: a descriptor, what it has read ahead, and its settings.

use std::io::{self, SeekFrom};
use std::time::Duration;

use super::codec::Codec;
use super::failure::{OrRaise, io_error, wait_error};
use super::mode::Mode;
use super::{CALL_NANOSECONDS, hooks, wait};
use crate::os::{Descriptor, Events, Stream};
use crate::prelude::*;
use crate::support::call::given;
use crate::thread::Waiter;

/// The fields of the record.
pub const PATH: usize = 0;
pub const ENCODE_OPTIONS: usize = 1;
pub const TIMEOUT: usize = 2;

/// The least and the most that one system call reads.
const LEAST_READ: usize = 16 << 10;
pub const MOST_READ: usize = 1 << 20;

/// An IO that has been initialised.
#[derive(Clone, Copy)]
pub struct Io<'s>(pub Record<'s>);

pub struct State {
    /// `None` once it is closed.
    pub descriptor: Option<Descriptor>,
    /// Whether closing the IO closes the descriptor.
    pub autocloses: bool,
    /// Where writes go, for a child that is both read and written.
    pub writer: Option<Descriptor>,
    /// Which of the VM's standard streams it is, even after `reopen`.
    pub standard: Option<Stream>,
    pub reads: bool,
    pub writes: bool,
    pub is_binary: bool,
    pub is_sync: bool,
    pub codec: Codec,
    pub line: i64,
    pub child: Option<i32>,
    pub timeout: Option<Duration>,
    pub ahead: ReadAhead,
    /// Who is in the middle of a write, which others must not cut into.
    pub writing: Option<Waiter>,
    /// Whether a fiber under a scheduler is waiting for that write to end.
    pub is_awaited: bool,
}

impl State {
    pub fn new(descriptor: Descriptor, mode: &Mode<'_>) -> State {
        State {
            descriptor: Some(descriptor),
            autocloses: true,
            writer: None,
            standard: None,
            reads: mode.reads(),
            writes: mode.writes(),
            is_binary: mode.is_binary,
            is_sync: false,
            codec: mode.codec,
            line: 0,
            child: None,
            timeout: None,
            ahead: ReadAhead::default(),
            writing: None,
            is_awaited: false,
        }
    }
}

/// Lets images hold the standard streams, which are each copy's own, and IOs that are closed.
pub fn allow_in_images(cx: &Cx<'_>) {
    fn copy(state: &State) -> Option<State> {
        let is_file = matches!(state.descriptor, Some(Descriptor::File(_))) || state.writer.is_some();
        let (descriptor, ahead) = (state.descriptor.clone(), ReadAhead::default());
        (!is_file).then_some(State { descriptor, writer: None, ahead, child: None, ..*state })
    }

    fn renew<'s>(cx: &mut Cx<'s>, record: Record<'s>) -> Result<()> {
        if let Some(Descriptor::Host(stream, _)) = Io(record).state(cx).descriptor {
            Io(record).state_mut(cx).descriptor = Some(cx.os().standard(stream));
        }
        Ok(())
    }

    cx.allow_in_images(copy, Some(renew));
}

/// Bytes that have come from the system but not yet gone to the script. An interrupted read loses none.
#[derive(Default)]
pub struct ReadAhead {
    bytes: Vec<u8>,
    /// For what goes beyond the one read that every IO is counted with.
    claim: Claim,
    start: usize,
    /// Counts changes, so that a thread can tell that another has been here while it waited.
    pub changes: u64,
    /// Where the characters end that `ungetc` has converted back. Those are not to be read as bytes.
    converted_end: usize,
}

impl ReadAhead {
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.start += count;
        self.changes += 1;
        if self.start == self.bytes.len() && self.bytes.capacity() > 4 * LEAST_READ {
            self.clear();
        }
    }

    pub fn clear(&mut self) {
        *self = ReadAhead { changes: self.changes + 1, ..ReadAhead::default() };
    }

    pub fn push_front(&mut self, bytes: &[u8]) {
        let start = self.start.saturating_sub(bytes.len());
        self.bytes.splice(start..self.start, bytes.iter().copied());
        self.converted_end =
            if self.has_characters() { self.converted_end + start + bytes.len() - self.start } else { 0 };
        (self.start, self.changes) = (start, self.changes + 1);
    }

    pub fn push_back(&mut self, bytes: &[u8]) {
        self.drop_consumed();
        self.bytes.extend_from_slice(bytes);
    }

    /// Notes that the first `count` bytes stand for characters that have been converted.
    pub fn mark_characters(&mut self, count: usize) {
        self.converted_end = self.converted_end.max(self.start + count);
    }

    #[inline]
    pub fn has_characters(&self) -> bool {
        self.converted_end > self.start
    }

    fn drop_consumed(&mut self) {
        self.converted_end = self.converted_end.saturating_sub(self.start);
        self.bytes.drain(..std::mem::take(&mut self.start));
    }

    fn read_from(&mut self, source: &Descriptor, most: usize, wait: Duration) -> io::Result<Option<usize>> {
        self.drop_consumed();
        source.read(&mut self.bytes, most, wait)
    }
}

impl<'s> FromValue<'s> for Io<'s> {
    #[inline]
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        Io::of(cx, value).ok_or_else(|| io_error(cx, "uninitialized stream"))
    }
}

impl<'s> IntoValue<'s> for Io<'s> {
    fn into_value(self, _: &Cx<'s>) -> Result<Value<'s>> {
        Ok(self.0.value())
    }
}

impl<'s> Io<'s> {
    #[inline]
    pub fn of(cx: &Cx<'_>, value: Value<'s>) -> Option<Io<'s>> {
        value.as_record().filter(|record| record.payload::<State>(cx).is_some()).map(Io)
    }

    /// The value if it is an IO, or what `to_io` gives, unless that is absent or `nil`.
    pub fn try_convert(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Option<Value<'s>>> {
        if cx.is_a(value, class::IO) {
            return Ok(Some(value));
        }
        match given(cx.try_call(value, sym!("to_io"), &[])?) {
            Some(made) if !cx.is_a(made, class::IO) => Err(cx.bad_conversion_error(value, "IO", sym!("to_io"), made)),
            made => Ok(made),
        }
    }

    pub fn convert(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Io<'s>> {
        let converted = Io::try_convert(cx, value)?.ok_or_else(|| cx.conversion_error(value, "IO"))?;
        Io::from_value(cx, converted)
    }

    /// Makes `record` an open IO.
    pub fn start(cx: &mut Cx<'s>, record: Record<'s>, descriptor: Descriptor, mode: &Mode<'s>) -> Result<Io<'s>> {
        record.set_payload(cx, State::new(descriptor, mode))?;
        record.set_field(cx, ENCODE_OPTIONS, mode.encode_options.map_or(Value::NIL, Hash::value))?;
        record.count_payload_bytes(cx, LEAST_READ);
        Ok(Io(record))
    }

    /// A new instance of `class`, whose `initialize` is not called.
    pub fn create(cx: &mut Cx<'s>, class: impl Into<ClassId>, descriptor: Descriptor, mode: &Mode<'s>) -> Result<Self> {
        let record = cx.record(class, &[], ())?;
        Io::start(cx, record, descriptor, mode)
    }

    #[inline]
    pub fn state<'c>(self, cx: &'c Cx<'_>) -> &'c State {
        self.0.payload(cx).expect("an initialised IO has its state")
    }

    #[inline]
    pub fn state_mut<'c>(self, cx: &'c mut Cx<'_>) -> &'c mut State {
        self.0.payload_mut(cx).expect("an initialised IO has its state")
    }

    pub fn is_closed(self, cx: &Cx<'_>) -> bool {
        self.state(cx).descriptor.is_none()
    }

    /// The state, or `IOError` if the IO is closed.
    #[inline]
    pub fn open<'c>(self, cx: &'c Cx<'_>) -> Result<&'c State> {
        let state = self.state(cx);
        if state.descriptor.is_none() { Err(io_error(cx, "closed stream")) } else { Ok(state) }
    }

    #[inline]
    pub fn readable<'c>(self, cx: &'c Cx<'_>) -> Result<&'c State> {
        self.open(cx)
            .and_then(|state| if state.reads { Ok(state) } else { Err(io_error(cx, "not opened for reading")) })
    }

    /// Like [`Self::readable`], for a read that takes bytes as they are.
    #[inline]
    pub fn readable_as_bytes<'c>(self, cx: &'c Cx<'_>) -> Result<&'c State> {
        let state = self.readable(cx)?;
        if state.ahead.has_characters() {
            return Err(io_error(cx, "byte oriented read for character buffered IO"));
        }
        Ok(state)
    }

    pub fn descriptor(self, cx: &Cx<'_>) -> Result<Descriptor> {
        self.state(cx).descriptor.clone().ok_or_else(|| io_error(cx, "closed stream"))
    }

    /// The descriptor that writes go to, or would if the IO were open for writing.
    pub fn outlet(self, cx: &Cx<'_>) -> Result<Descriptor> {
        self.state(cx).writer.clone().map_or_else(|| self.descriptor(cx), Ok)
    }

    pub fn check_writable(self, cx: &Cx<'_>) -> Result<()> {
        if self.open(cx)?.writes { Ok(()) } else { Err(io_error(cx, "not opened for writing")) }
    }

    /// The path for a message, which is empty if there is none.
    pub fn path(self, cx: &Cx<'_>) -> Vec<u8> {
        self.0.field(cx, PATH).as_str().map_or_else(Vec::new, |path| path.bytes(cx).to_vec())
    }

    /// Raises for a failed system call, naming the file.
    #[inline]
    pub fn check<T>(self, cx: &mut Cx<'_>, function: &str, outcome: io::Result<T>) -> Result<T> {
        match outcome {
            Ok(result) => Ok(result),
            Err(_) => match self.path(cx) {
                path if function.is_empty() || path.is_empty() => outcome.or_raise(cx, path),
                path => outcome.or_raise_in(cx, function, path),
            },
        }
    }

    /// Runs a system call on the descriptor.
    pub fn system<T>(self, cx: &mut Cx<'_>, call: impl FnOnce(&Cx<'_>, &Descriptor) -> io::Result<T>) -> Result<T> {
        let descriptor = self.descriptor(cx)?;
        let outcome = call(cx, &descriptor);
        self.check(cx, "", outcome)
    }

    /// The descriptor on which `event` would happen.
    pub fn end_for(self, cx: &Cx<'_>, event: Events) -> Result<Descriptor> {
        if event == Events::OUT { self.outlet(cx) } else { self.descriptor(cx) }
    }

    /// Waits as `wait::until` does, but no longer than the IO's `timeout`.
    pub fn wait<'t, T>(
        self,
        cx: &mut Cx<'t>,
        event: Events,
        mut attempt: impl FnMut(&mut Cx<'t>, Duration) -> Result<Option<T>>,
    ) -> Result<T> {
        let mut has_waited = false;
        let wanted = |cx: &Cx<'_>| Ok(vec![(self.end_for(cx, event)?, event)]);
        let outcome = wait::on(cx, Some(self), self.state(cx).timeout, wanted, |cx, slice| {
            if std::mem::replace(&mut has_waited, true) && self.is_closed(cx) {
                return Err(io_error(cx, "stream closed in another thread"));
            }
            attempt(cx, slice)
        })?;
        outcome.ok_or_else(|| wait_error(cx, sym!("TimeoutError"), "Blocking operation timed out!"))
    }

    #[inline]
    pub fn ahead<'c>(self, cx: &'c Cx<'_>) -> &'c [u8] {
        self.state(cx).ahead.bytes()
    }

    #[inline]
    pub fn consume(self, cx: &mut Cx<'_>, count: usize) {
        self.state_mut(cx).ahead.consume(count);
    }

    /// Makes sure that what is read ahead can grow by `extra` bytes.
    pub fn make_room_ahead(self, cx: &mut Cx<'_>, extra: usize) -> Result<()> {
        let wanted = self.ahead(cx).len() + extra;
        if wanted <= 2 * LEAST_READ {
            return Ok(());
        }
        let mut claim = std::mem::take(&mut self.state_mut(cx).ahead.claim);
        let outcome = claim.resize(cx, wanted);
        self.state_mut(cx).ahead.claim = claim;
        outcome
    }

    /// One attempt to read ahead by up to `most` bytes.
    pub fn try_fill(self, cx: &mut Cx<'_>, most: usize, wait: Duration) -> Result<Option<usize>> {
        let (source, most) = (self.descriptor(cx)?, most.min(MOST_READ));
        self.make_room_ahead(cx, most)?;
        if hooks::has(cx, sym!("io_read"))? {
            return self.fill_by_hook(cx, most);
        }
        let outcome = self.state_mut(cx).ahead.read_from(&source, most, wait);
        self.check(cx, "io_fread", outcome)
    }

    /// Reads further ahead, and returns whether there was more.
    pub fn fill(self, cx: &mut Cx<'_>) -> Result<bool> {
        self.fill_within(cx, usize::MAX)
    }

    /// Like [`Self::fill`], by no more than `most` bytes.
    pub fn fill_within(self, cx: &mut Cx<'_>, most: usize) -> Result<bool> {
        // Growing by what is there already keeps a long read linear.
        let most = self.ahead(cx).len().max(LEAST_READ).min(most);
        cx.work(CALL_NANOSECONDS + self.ahead(cx).len().min(MOST_READ))?;
        cx.poll()?;
        self.fill_by(cx, most)
    }

    /// Flushes ahead of a read, since the other end may be waiting for what is still here.
    pub fn send_request(self, cx: &mut Cx<'_>) -> Result<()> {
        let is_due = self.state(cx).writes && self.outlet(cx)?.has_pending(cx.os());
        if is_due { self.flush(cx) } else { Ok(()) }
    }

    /// Waits for up to `most` more bytes, or for another thread to read ahead. It returns `false` at the end.
    pub fn fill_by(self, cx: &mut Cx<'_>, most: usize) -> Result<bool> {
        self.send_request(cx)?;
        let mark = |cx: &Cx<'_>| (self.state(cx).ahead.changes, self.ahead(cx).len());
        let before = mark(cx);
        self.wait(cx, Events::IN, |cx, slice| {
            if mark(cx) != before && !self.ahead(cx).is_empty() {
                return Ok(Some(true));
            }
            let Some(count) = self.try_fill(cx, most, slice)? else { return Ok(None) };
            // Other readers may find what they are waiting for in the buffer.
            cx.os().disturb(&self.descriptor(cx)?);
            Ok(Some(count > 0))
        })
    }

    /// Gives back what was read ahead, so that the descriptor is where the script thinks. A pipe cannot, and keeps it.
    pub fn unread(self, cx: &mut Cx<'_>) -> Result<()> {
        let count = self.ahead(cx).len() as i64;
        if count > 0 && self.descriptor(cx)?.seek(SeekFrom::Current(-count)).is_ok() {
            self.state_mut(cx).ahead.clear();
        }
        Ok(())
    }

    /// It waits through a scheduler's `io_wait`, but does not use `io_write`: while that hook was parked, the bytes would
    /// be in neither the buffer nor the file, and another fiber could overtake them or close the IO.
    pub fn flush(self, cx: &mut Cx<'_>) -> Result<()> {
        let outlet = self.outlet(cx)?;
        self.flush_descriptor(cx, &outlet, "rb_io_flush_raw")
    }

    pub fn flush_descriptor(self, cx: &mut Cx<'_>, outlet: &Descriptor, function: &str) -> Result<()> {
        wait::until(cx, outlet, Events::OUT, |cx, slice| {
            let outcome = outlet.flush(cx.os(), slice);
            self.check(cx, function, outcome)
        })
    }
}
