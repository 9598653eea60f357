//! One poll for all that a VM's threads are waiting for.
//!
//! A waiter gets a ticket for some events of some descriptors. The ticket comes up when one of them may have happened,
//! and the waiter then tries again. The cost of a wait does not depend on how many others there are.
//!
//! A descriptor is registered at its first wait and stays so, which spares the later ones two system calls. The system
//! reports only changes, so one that nobody waits for any more keeps no poll busy.
//!
//! Invariant: a wait begins only after an attempt that found nothing, with no poll in between, so no change is missed.
//! Nothing here keeps a descriptor open.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};
use std::time::Duration;

use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};
use rustix::io::Errno;

use crate::outlet::is_ready;
use crate::{Descriptor, Events, System, lock};

/// How many events one system call gives. Any more are still there for the next.
const BATCH: usize = 64;

/// Stands for one wait.
pub type Ticket = u32;

#[derive(Default)]
pub(crate) struct Reactor {
    /// Opened when it is first needed, so that most VMs have none.
    epoll: Option<OwnedFd>,
    /// Those who wait for each descriptor, by its number.
    waiters: Vec<Vec<(Ticket, Events)>>,
    /// Tickets that have come up without a poll.
    due: Vec<Ticket>,
    last_ticket: Ticket,
    /// Made when a thread first waits for a future.
    bells: Option<Arc<Mutex<Bells>>>,
}

/// What the wakers of futures, on any thread, have to tell.
#[derive(Default)]
struct Bells {
    rung: Vec<Ticket>,
    /// The host's task, while its call is parked.
    task: Option<Waker>,
}

/// The waker of one wait for a future.
struct Bell(Ticket, Arc<Mutex<Bells>>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        let mut bells = lock(&self.1);
        if bells.rung.last() != Some(&self.0) {
            bells.rung.push(self.0);
        }
        let task = bells.task.take();
        drop(bells);
        task.into_iter().for_each(Waker::wake);
    }
}

/// A wait that has begun. It must be given to [`System::end_watch`].
#[must_use]
pub struct Watch {
    pub ticket: Ticket,
    numbers: Vec<usize>,
}

impl Reactor {
    /// In the child of a `fork`, where a change to the poll would be one to the parent's.
    pub fn leave_to_parent(&mut self) {
        self.epoll = None;
        self.waiters.iter_mut().for_each(Vec::clear);
        self.due.clear();
    }

    fn add(&mut self, ticket: Ticket, descriptor: &Descriptor, events: Events) -> io::Result<usize> {
        let number = descriptor.number()? as usize;
        if self.waiters.len() <= number {
            self.waiters.resize_with(number + 1, Vec::new);
        }
        match descriptor {
            Descriptor::File(open) if open.registered().contains(events) => {}
            Descriptor::File(open) => {
                let events = self.register(descriptor, number, open.registered() | events)?;
                open.set_registered(events);
            }
            // The host may have put something else there since the last wait.
            Descriptor::Host(..) => _ = self.register(descriptor, number, events)?,
        }
        self.waiters[number].push((ticket, events));
        Ok(number)
    }

    /// Has the system report `events`, and those that others are waiting for. Returns them all.
    fn register(&mut self, descriptor: &Descriptor, number: usize, events: Events) -> io::Result<Events> {
        let epoll = match &self.epoll {
            Some(epoll) => epoll,
            None => self.epoll.insert(epoll::create(CreateFlags::CLOEXEC)?),
        };
        let events = self.waiters[number].iter().fold(events, |all, &(_, events)| all | events);
        let flags = EventFlags::from_bits_truncate(events.bits().into()) | EventFlags::ET;
        let (fd, data) = (descriptor.raw()?, EventData::new_u64(number as u64));
        match epoll::add(epoll, &fd, data, flags) {
            Err(Errno::EXIST) => epoll::modify(epoll, &fd, data, flags)?,
            outcome => outcome?,
        }
        Ok(events)
    }

    /// Brings up the tickets of those who wait for any of `happened`.
    fn notify(&mut self, number: usize, happened: Events) {
        let Some(waiters) = self.waiters.get_mut(number) else { return };
        let is_for_all = happened.intersects(Events::ERR | Events::HUP);
        let woken = waiters.extract_if(.., |(_, events)| is_for_all || events.intersects(happened));
        self.due.extend(woken.map(|(ticket, _)| ticket));
    }

    fn poll(&mut self, wait: Duration) -> io::Result<()> {
        let Some(epoll) = &self.epoll else {
            crate::sleep(wait);
            return Ok(());
        };
        let mut room = [MaybeUninit::uninit(); BATCH];
        let at_once = Some(&Default::default());
        let mut events = epoll::wait(epoll, &mut room, at_once)?.0;
        // Its own timeout would be rounded up to a millisecond.
        if events.is_empty() && !wait.is_zero() && is_ready(epoll.as_fd(), Events::IN, wait)? {
            events = epoll::wait(epoll, &mut room, at_once)?.0;
        }
        for &mut epoll::Event { flags, data, .. } in events {
            self.notify(data.u64() as usize, Events::from_bits_truncate(flags.bits() as _));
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

    /// Begins a wait that ends when the waker is used.
    pub fn begin_waking(&self) -> (Watch, Waker) {
        let mut reactor = self.reactor.borrow_mut();
        reactor.last_ticket = reactor.last_ticket.wrapping_add(1);
        let bell = Bell(reactor.last_ticket, Arc::clone(reactor.bells.get_or_insert_default()));
        (Watch { ticket: bell.0, numbers: Vec::new() }, Arc::new(bell).into())
    }

    /// Has the next waker of [`begin_waking`](Self::begin_waking) that is used wake `task` too.
    pub fn pass_waking_to(&self, task: Option<Waker>) {
        if let Some(bells) = &self.reactor.borrow().bells {
            let _replaced = std::mem::replace(&mut lock(bells).task, task);
        }
    }

    /// Whether some wait is for a descriptor, which wakes no task.
    pub fn watches_descriptors(&self) -> bool {
        self.reactor.borrow().waiters.iter().any(|waiters| !waiters.is_empty())
    }

    pub fn end_watch(&self, watch: Watch) {
        let mut reactor = self.reactor.borrow_mut();
        for number in watch.numbers {
            reactor.waiters[number].retain(|&(ticket, _)| ticket != watch.ticket);
        }
    }

    /// Has all who wait for `descriptor` try again. It must be called before that is closed or replaced.
    #[inline]
    pub fn disturb(&self, descriptor: &Descriptor) {
        let mut reactor = self.reactor.borrow_mut();
        if !reactor.waiters.is_empty()
            && let Ok(number) = descriptor.number()
        {
            reactor.notify(number as usize, Events::HUP);
        }
    }

    /// The tickets that have come up, once any has, a signal has arrived or `wait` is over.
    pub fn due_tickets(&self, wait: Duration) -> io::Result<Vec<Ticket>> {
        let mut reactor = self.reactor.borrow_mut();
        let rung = reactor.bells.as_ref().map(|bells| std::mem::take(&mut lock(bells).rung));
        reactor.due.extend(rung.unwrap_or_default());
        let wait = if reactor.due.is_empty() { wait } else { Duration::ZERO };
        reactor.poll(wait)?;
        Ok(std::mem::take(&mut reactor.due))
    }
}
