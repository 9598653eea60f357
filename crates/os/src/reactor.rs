//! One poll for all that a VM's threads are waiting for.
//!
//! A waiter gets a ticket for some events of some descriptors. The ticket comes up when one of them may have happened,
//! and the waiter then tries again. The cost of a wait does not depend on how many others there are.
//!
//! Invariant: the system watches a descriptor exactly while it has a waiter, and nothing here keeps one open.

use std::collections::HashMap;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd, RawFd};
use std::time::Duration;

use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};

use crate::outlet::is_ready;
use crate::{Descriptor, Events, System};

/// How many events one system call gives. Any more are still there for the next.
const BATCH: usize = 64;

/// Stands for one wait.
pub type Ticket = u32;

/// A descriptor, and those who wait for it.
struct Watched {
    descriptor: Descriptor,
    waiters: Vec<(Ticket, Events)>,
}

#[derive(Default)]
pub(crate) struct Reactor {
    /// Opened when it is first needed, so that most VMs have none.
    epoll: Option<OwnedFd>,
    watched: HashMap<RawFd, Watched>,
    /// Tickets that have come up without a poll.
    due: Vec<Ticket>,
    last_ticket: Ticket,
}

/// A wait that has begun. It must be given to [`System::end_watch`].
#[must_use]
pub struct Watch {
    pub ticket: Ticket,
    numbers: Vec<RawFd>,
}

impl Watched {
    fn flags(&self) -> EventFlags {
        let events = self.waiters.iter().fold(Events::empty(), |all, &(_, events)| all | events);
        EventFlags::from_bits_truncate(events.bits().into())
    }
}

impl Reactor {
    fn add(&mut self, ticket: Ticket, descriptor: &Descriptor, events: Events) -> io::Result<RawFd> {
        let (fd, number) = (descriptor.raw()?, descriptor.number()?);
        let epoll = match &self.epoll {
            Some(epoll) => epoll,
            None => self.epoll.insert(epoll::create(CreateFlags::CLOEXEC)?),
        };
        let (data, flags) = (EventData::new_u64(number as u64), EventFlags::from_bits_truncate(events.bits().into()));
        if let Some(watched) = self.watched.get_mut(&number) {
            epoll::modify(epoll, fd, data, watched.flags() | flags)?;
            watched.waiters.push((ticket, events));
        } else {
            epoll::add(epoll, fd, data, flags)?;
            self.watched.insert(number, Watched { descriptor: descriptor.clone(), waiters: vec![(ticket, events)] });
        }
        Ok(number)
    }

    /// Takes out the waiters of a descriptor that `leaves` picks.
    fn remove(&mut self, number: RawFd, mut leaves: impl FnMut(Ticket, Events) -> bool) {
        let (Some(epoll), Some(watched)) = (&self.epoll, self.watched.get_mut(&number)) else { return };
        watched.waiters.retain(|&(ticket, events)| !leaves(ticket, events));
        // These fail only for a descriptor that is closed, which the system has forgotten by itself.
        if let Ok(fd) = watched.descriptor.raw() {
            let _ = match watched.waiters[..] {
                [] => epoll::delete(epoll, fd),
                _ => epoll::modify(epoll, fd, EventData::new_u64(number as u64), watched.flags()),
            };
        }
        if watched.waiters.is_empty() {
            self.watched.remove(&number);
        }
    }

    /// Brings up the tickets of those who wait for any of `happened`.
    fn notify(&mut self, number: RawFd, happened: Events) {
        let is_for_all = happened.intersects(Events::ERR | Events::HUP);
        let mut due = std::mem::take(&mut self.due);
        self.remove(number, |ticket, events| {
            let is_due = is_for_all || events.intersects(happened);
            due.extend(is_due.then_some(ticket));
            is_due
        });
        self.due = due;
    }

    fn poll(&mut self, wait: Duration) -> io::Result<()> {
        let Some(epoll) = &self.epoll else { return Ok(()) };
        let mut room = [MaybeUninit::uninit(); BATCH];
        let mut take = || -> io::Result<Vec<epoll::Event>> {
            Ok(epoll::wait(epoll, &mut room, Some(&Default::default()))?.0.to_vec())
        };
        let mut events = take()?;
        // Its own timeout would be rounded up to a millisecond.
        if events.is_empty() && !wait.is_zero() && is_ready(epoll.as_fd(), Events::IN, wait)? {
            events = take()?;
        }
        for epoll::Event { flags, data, .. } in events {
            self.notify(data.u64() as RawFd, Events::from_bits_truncate(flags.bits() as _));
        }
        Ok(())
    }
}

impl System {
    /// Begins a wait for any of `wanted`. It fails for what the system cannot watch, such as a regular file.
    pub fn begin_watch(&self, wanted: &[(Descriptor, Events)]) -> io::Result<Watch> {
        let mut reactor = self.reactor.borrow_mut();
        reactor.last_ticket = reactor.last_ticket.wrapping_add(1);
        let mut watch = Watch { ticket: reactor.last_ticket, numbers: Vec::new() };
        for (descriptor, events) in wanted {
            match reactor.add(watch.ticket, descriptor, *events) {
                Ok(number) => watch.numbers.push(number),
                Err(error) => {
                    drop(reactor);
                    self.end_watch(watch);
                    return Err(error);
                }
            }
        }
        Ok(watch)
    }

    pub fn end_watch(&self, watch: Watch) {
        let mut reactor = self.reactor.borrow_mut();
        for number in watch.numbers {
            reactor.remove(number, |ticket, _| ticket == watch.ticket);
        }
    }

    /// Has all who wait for `descriptor` try again. It must be called before that is closed or replaced.
    #[inline]
    pub fn disturb(&self, descriptor: &Descriptor) {
        let mut reactor = self.reactor.borrow_mut();
        if !reactor.watched.is_empty()
            && let Ok(number) = descriptor.number()
        {
            reactor.notify(number, Events::HUP);
        }
    }

    /// The tickets that have come up, once any has, a signal has arrived or `wait` is over.
    pub fn due_tickets(&self, wait: Duration) -> io::Result<Vec<Ticket>> {
        let mut reactor = self.reactor.borrow_mut();
        let wait = if reactor.due.is_empty() { wait } else { Duration::ZERO };
        reactor.poll(wait)?;
        Ok(std::mem::take(&mut reactor.due))
    }
}
