//! Waiting for children and signalling them.
//!
//! Invariant: a confined VM waits for and signals only its own children, and leaves the host no zombie: a child that
//! outlives the call that started it is reaped by a thread, which keeps its status for the script.

use std::io;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, WaitId, WaitIdOptions, WaitOptions, getpgrp, pidfd_open, waitid, waitpid};

use crate::grants::denied;
pub use crate::launch::Launch;
use crate::open_file::OpenFile;
use crate::{Descriptor, System, lock};

/// A reaper only makes two system calls.
const REAPER_STACK: usize = 64 << 10;

/// A child of a confined VM that the script has not waited for.
pub(crate) struct Child {
    id: Pid,
    group: i32,
    /// Its status, once it has been reaped. While this is locked and empty, the id is not another process's.
    ended: Arc<Mutex<Option<i32>>>,
    has_reaper: bool,
}

/// The status of a child that has ended, or stopped if the options say so.
fn look_at(id: Pid, ended: &Mutex<Option<i32>>, options: WaitOptions) -> io::Result<Option<i32>> {
    let mut ended = lock(ended);
    if ended.is_some() {
        return Ok(*ended);
    }
    let Some((_, status)) = waitpid(Some(id), options | WaitOptions::NOHANG)? else { return Ok(None) };
    if !status.stopped() {
        *ended = Some(status.as_raw());
    }
    Ok(Some(status.as_raw()))
}

impl Child {
    /// Whether `which`, as `waitpid` takes it, means this child.
    fn is_meant_by(&self, which: i32) -> bool {
        match which {
            -1 => true,
            0 => self.group == getpgrp().as_raw_pid(),
            1.. => self.id.as_raw_pid() == which,
            _ => self.group == which.saturating_neg(),
        }
    }

    /// Reaps it now or has a thread do so, and returns whether either could be done.
    fn see_out(&mut self) -> bool {
        if !self.has_reaper && matches!(look_at(self.id, &self.ended, WaitOptions::empty()), Ok(None)) {
            let (id, ended) = (self.id, Arc::clone(&self.ended));
            let reap = move || {
                let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
                while matches!(waitid(WaitId::Pid(id), options), Err(Errno::INTR)) {}
                // If this fails, the host has reaped the child itself.
                let _ = look_at(id, &ended, WaitOptions::empty());
            };
            let reaper = thread::Builder::new().name("inlay-reaper".into()).stack_size(REAPER_STACK);
            self.has_reaper = reaper.spawn(reap).is_ok();
            return self.has_reaper;
        }
        true
    }
}

fn send(id: i32, signal: i32) -> io::Result<()> {
    // SAFETY: it takes only numbers.
    if unsafe { libc::kill(id, signal) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl System {
    pub(crate) fn may_start(&self) -> io::Result<()> {
        self.check(|grants| grants.processes)
    }

    /// Starts a child, and returns its id. As in Ruby, it does not inherit an ignored `SIGPIPE`.
    pub fn spawn(&self, launch: &Launch) -> io::Result<i32> {
        let id = Pid::from_child(&launch.start(self, false, Command::spawn)?);
        if !self.is_unconfined() {
            let group = match launch.group {
                None => getpgrp().as_raw_pid(),
                Some(0) => id.as_raw_pid(),
                Some(group) => group,
            };
            self.children.borrow_mut().push(Child { id, group, ended: Arc::default(), has_reaper: false });
            self.has_loose_ends.set(true);
        }
        Ok(id.as_raw_pid())
    }

    /// The id and the status of a child that has ended, or stopped if `sees_stops`. `which` is as `waitpid` takes it.
    pub fn try_wait(&self, which: i32, sees_stops: bool) -> io::Result<Option<(i32, i32)>> {
        let options = if sees_stops { WaitOptions::UNTRACED } else { WaitOptions::empty() };
        if !self.is_unconfined() {
            return self.try_wait_for_own(which, options);
        }
        let mut status = 0;
        // SAFETY: the pointer is to a local.
        match unsafe { libc::waitpid(which, &mut status, options.bits() as i32 | libc::WNOHANG) } {
            ..0 => Err(io::Error::last_os_error()),
            0 => Ok(None),
            id => Ok(Some((id, status))),
        }
    }

    /// A descriptor that becomes readable when the child `id` ends, if the system has one to give.
    pub fn end_of_child(&self, id: i32) -> Option<Descriptor> {
        self.may_start().ok()?;
        let fd = pidfd_open(Pid::from_raw(id.max(0))?, PidfdFlags::empty()).ok()?;
        Some(Descriptor::File(Arc::new(OpenFile::new(fd, false, Arc::default()))))
    }

    fn try_wait_for_own(&self, which: i32, options: WaitOptions) -> io::Result<Option<(i32, i32)>> {
        let children = &mut *self.children.borrow_mut();
        let mut outcome = Err(Errno::CHILD.into());
        for (index, child) in children.iter().enumerate().filter(|(_, child)| child.is_meant_by(which)) {
            let id = child.id.as_raw_pid();
            outcome = look_at(child.id, &child.ended, options).map(|status| Some((id, status?)));
            if matches!(outcome, Ok(None)) {
                continue;
            }
            if outcome.is_err() || lock(&child.ended).is_some() {
                children.remove(index);
            }
            break;
        }
        outcome
    }

    /// Sees to it that no child stays a zombie while no script runs, and returns whether it could.
    pub(crate) fn settle_children(&self) -> bool {
        let mut is_settled = true;
        for child in self.children.borrow_mut().iter_mut() {
            is_settled &= child.see_out();
        }
        is_settled
    }

    /// Sends a signal to a process, or to a group if `id` is negative. Signal 0 only asks whether that could be done.
    pub fn kill(&self, id: i32, signal: i32) -> io::Result<()> {
        if self.is_unconfined() {
            return send(id, signal);
        }
        let children = self.children.borrow();
        let child = children.iter().find(|child| child.id.as_raw_pid() == id.saturating_abs()).ok_or_else(denied)?;
        let ended = lock(&child.ended);
        // To the script it is still a zombie, which takes any signal.
        if ended.is_some() { Ok(()) } else { send(id, signal) }
    }

    pub fn parent_id(&self) -> io::Result<i32> {
        self.may_start().map(|()| Pid::as_raw(rustix::process::getppid()))
    }

    /// The group of a process, or of this one for 0.
    pub fn group_id(&self, id: i32) -> io::Result<i32> {
        self.may_start()?;
        let id = if id < 0 { return Err(Errno::SRCH.into()) } else { Pid::from_raw(id) };
        Ok(rustix::process::getpgid(id)?.as_raw_pid())
    }
}

/// The seconds that this process has spent in itself and in the system, and then the same for its ended children.
pub fn times() -> io::Result<[f64; 4]> {
    let (own, children) = (getrusage(UsageWho::RUSAGE_SELF)?, getrusage(UsageWho::RUSAGE_CHILDREN)?);
    let times = [own.user_time(), own.system_time(), children.user_time(), children.system_time()];
    Ok(times.map(|time| time.num_microseconds() as f64 / 1e6))
}
