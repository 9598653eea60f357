//! Waiting until an IO can be read or written.

use std::time::Duration;

use super::failure::{OrRaise, io_error};
use super::stream::{Io, TIMEOUT};
use super::wait;
use crate::exception::wrong_type;
use crate::os::{self, Descriptor, Events};
use crate::prelude::*;
use crate::support::call::given;
use crate::thread;

pub static METHODS: Topic = Topic::new(
    class::IO,
    &[
        method!("select", select).singleton(),
        method!("wait_readable", wait_readable),
        method!("wait_writable", wait_writable),
        method!("wait_priority", wait_priority),
        method!("__has_read_ahead?", has_read_ahead),
    ],
)
.constants(&[
    constant!("READABLE", |_| Ok(1)),
    constant!("PRIORITY", |_| Ok(2)),
    constant!("WRITABLE", |_| Ok(4)),
    ConstantRow::autoload("Buffer", "inlay/io_buffer"),
    ConstantRow::autoload("WaitReadable", "io/wait"),
    ConstantRow::autoload("WaitWritable", "io/wait"),
    ConstantRow::autoload("EAGAINWaitReadable", "io/wait"),
    ConstantRow::autoload("EAGAINWaitWritable", "io/wait"),
    ConstantRow::autoload("EWOULDBLOCKWaitReadable", "io/wait"),
    ConstantRow::autoload("EWOULDBLOCKWaitWritable", "io/wait"),
    ConstantRow::autoload("EINPROGRESSWaitReadable", "io/wait"),
    ConstantRow::autoload("EINPROGRESSWaitWritable", "io/wait"),
    ConstantRow::autoload("TimeoutError", "io/wait"),
]);

/// What each of the lists of `select` waits for.
const EVENTS: [Events; 3] = [Events::IN, Events::OUT, Events::PRI];

/// What one attempt keeps for each IO, here and for the system call.
const POLLED_BYTES: usize = 80;

/// Whether each IO is ready for its event, once any is. `None` if none has been within `wait`.
fn try_ready(cx: &mut Cx<'_>, wanted: &[(Io<'_>, Events)], wait: Duration) -> Result<Option<Vec<bool>>> {
    let (mut ready, mut polled, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for (place, &(io, event)) in wanted.iter().enumerate() {
        let descriptor = io.end_for(cx, event)?;
        // The host's writers take whatever they are given.
        let is_sink = event == Events::OUT && matches!(descriptor, Descriptor::Host(_, false));
        ready.push(is_sink || (event == Events::IN && !io.ahead(cx).is_empty()));
        if !is_sink {
            polled.push((descriptor, event));
            places.push(place);
        }
    }
    let wait = if ready.contains(&true) { Duration::ZERO } else { wait };
    for (place, happened) in places.into_iter().zip(os::poll(&polled, wait).or_raise(cx, "")?) {
        // A closed other end is news to a reader or a writer, but is no urgent data.
        ready[place] |=
            if wanted[place].1 == Events::PRI { happened.contains(Events::PRI) } else { !happened.is_empty() };
    }
    Ok(ready.contains(&true).then_some(ready))
}

/// Whether each IO is ready for its event, once any is. `None` if none has been within `timeout`.
fn wait_for_any(cx: &mut Cx<'_>, wanted: &[(Io<'_>, Events)], timeout: Option<Duration>) -> Result<Option<Vec<bool>>> {
    let _scratch = Claim::new(cx, wanted.len() * POLLED_BYTES)?;
    let ends = |cx: &Cx<'_>| wanted.iter().map(|&(io, event)| Ok((io.end_for(cx, event)?, event))).collect();
    wait::within(cx, timeout, ends, |cx, slice| try_ready(cx, wanted, slice))
}

/// `IO.select(readers, writers = nil, urgent = nil, timeout = nil) -> [readers, writers, urgent] or nil`
fn select<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    readers: Value<'s>,
    writers: Option<Value<'s>>,
    urgent: Option<Value<'s>>,
    timeout: Option<Value<'s>>,
) -> Result<Value<'s>> {
    if let Some(scheduler) = thread::scheduler_with(cx, sym!("io_select"))? {
        let arguments: Vec<_> = [Some(readers), writers, urgent, timeout].into_iter().flatten().collect();
        return cx.call(scheduler, sym!("io_select"), &arguments);
    }
    let (timeout, mut objects, mut wanted) = (wait::timeout(cx, timeout)?, Buffer::new(), Buffer::new());
    for (kind, list) in [Some(readers), writers, urgent].into_iter().enumerate() {
        let Some(list) = given(list) else { continue };
        for &object in list.as_array().ok_or_else(|| wrong_type(cx, list, "Array"))?.to_buffer(cx)?.iter() {
            let io = Io::convert(cx, object)?;
            wanted.push(cx, (io, EVENTS[kind]))?;
            objects.push(cx, (kind, object))?;
        }
    }
    let Some(ready) = wait_for_any(cx, &wanted, timeout)? else { return Ok(Value::NIL) };
    let lists = vec![cx.array(&[])?, cx.array(&[])?, cx.array(&[])?];
    for (&(kind, object), _) in objects.iter().zip(ready).filter(|pair| pair.1) {
        lists[kind].push(cx, object)?;
    }
    cx.value(lists)
}

fn wait_for<'s>(cx: &mut Cx<'s>, io: Io<'s>, event: Events, timeout: Option<Value<'s>>) -> Result<Option<Io<'s>>> {
    if (event != Events::IN || io.ahead(cx).is_empty()) && thread::has_scheduler(cx)? {
        let timeout = given(timeout).unwrap_or_else(|| io.0.field(cx, TIMEOUT));
        cx.os().offer_output();
        let answer = thread::wait_with_scheduler(cx, io.0.value(), wait::event_bits(event), timeout)?;
        return Ok((answer.is_truthy() && answer.as_int() != Some(0)).then_some(io));
    }
    let timeout = if given(timeout).is_some() { wait::timeout(cx, timeout)? } else { io.state(cx).timeout };
    let end = |cx: &Cx<'_>| Ok(vec![(io.end_for(cx, event)?, event)]);
    let ready = wait::within(cx, timeout, end, |cx, slice| {
        if io.is_closed(cx) {
            return Err(io_error(cx, "stream closed in another thread"));
        }
        try_ready(cx, &[(io, event)], slice)
    })?;
    Ok(ready.map(|_| io))
}

/// `wait_readable(timeout = nil) -> self or nil`
fn wait_readable<'s>(cx: &mut Cx<'s>, this: Io<'s>, timeout: Option<Value<'s>>) -> Result<Option<Io<'s>>> {
    this.readable(cx)?;
    this.send_request(cx)?;
    wait_for(cx, this, Events::IN, timeout)
}

/// `wait_writable(timeout = nil) -> self or nil`
fn wait_writable<'s>(cx: &mut Cx<'s>, this: Io<'s>, timeout: Option<Value<'s>>) -> Result<Option<Io<'s>>> {
    this.check_writable(cx)?;
    wait_for(cx, this, Events::OUT, timeout)
}

/// `wait_priority(timeout = nil) -> self or nil`
fn wait_priority<'s>(cx: &mut Cx<'s>, this: Io<'s>, timeout: Option<Value<'s>>) -> Result<Option<Io<'s>>> {
    this.readable(cx)?;
    wait_for(cx, this, Events::PRI, timeout)
}

/// `__has_read_ahead? -> bool`
fn has_read_ahead<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<bool> {
    Ok(!this.open(cx)?.ahead.bytes().is_empty())
}
