//! Starting other programs, waiting for them and signalling them.
//!
//! Invariant: a VM waits only for its own children, and a confined one signals no other process.

use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use rustix::fs::Access;
use rustix::io::{Errno, FdFlags};
use rustix::process::{Pid, Signal, WaitOptions};

use crate::System;
use crate::grants::denied;
use crate::{Bytes, Descriptor, Stream};

const DEFAULT_PATH: &[u8] = b"/usr/local/bin:/usr/bin:/bin";
const SHELL: &[u8] = b"/bin/sh";

/// A program to start.
pub struct Launch {
    pub program: Bytes,
    /// Its name for itself, and then its arguments.
    pub words: Vec<Bytes>,
    pub environment: Vec<(Bytes, Bytes)>,
    /// What it has under each number, where that is not the VM's standard stream. `None` is the null device.
    pub descriptors: Vec<(i32, Option<Descriptor>)>,
    pub folder: Option<Bytes>,
    /// The process group to join, or 0 for one of its own.
    pub group: Option<i32>,
}

/// The children that have not been waited for.
#[derive(Default)]
pub(crate) struct Children(Vec<Pid>);

impl System {
    fn may_start(&self) -> io::Result<()> {
        self.check(|grants| grants.processes)
    }

    /// The first program called `name` in the folders of `path`.
    pub fn find_program(&self, name: &[u8], path: Option<&[u8]>) -> io::Result<Bytes> {
        self.may_start()?;
        let runs = |file: &Bytes| {
            rustix::fs::access(&file[..], Access::EXEC_OK).is_ok()
                && rustix::fs::stat(&file[..]).is_ok_and(|stat| crate::Stat::from(stat).is_file())
        };
        let folders = path.unwrap_or(DEFAULT_PATH).split(|&byte| byte == b':');
        let mut files = folders.map(|folder| [if folder.is_empty() { b"." } else { folder }, name].join(&b'/'));
        files.find(runs).ok_or(Errno::NOENT.into())
    }
}

impl Launch {
    fn stdio(&self, system: &System, stream: Stream) -> io::Result<Stdio> {
        let given = self.descriptors.iter().rfind(|(number, _)| *number == stream as i32).map(|pair| pair.1.clone());
        Ok(match given.unwrap_or_else(|| Some(system.standard(stream))) {
            None | Some(Descriptor::Host(Stream::Input, false)) => Stdio::null(),
            Some(Descriptor::Host(own, _)) if own == stream => Stdio::inherit(),
            Some(other) => other.raw().try_clone_to_owned()?.into(),
        })
    }

    fn command(&self, system: &System, program: &[u8], words: &[Bytes]) -> io::Result<Command> {
        let text = OsStr::from_bytes;
        let mut command = Command::new(text(program));
        command.arg0(text(&words[0])).args(words[1..].iter().map(|word| text(word)));
        command.env_clear().envs(self.environment.iter().map(|(name, value)| (text(name), text(value))));
        command.stdin(self.stdio(system, Stream::Input)?);
        command.stdout(self.stdio(system, Stream::Output)?).stderr(self.stdio(system, Stream::Error)?);
        self.folder.as_ref().map(|folder| command.current_dir(text(folder)));
        self.group.map(|group| command.process_group(group));
        Ok(command)
    }

    /// Gives the command to `start`, and then the shell's if the file turns out to be a script with no `#!` line.
    fn start<T>(&self, system: &System, start: impl Fn(&mut Command) -> io::Result<T>) -> io::Result<T> {
        system.may_start()?;
        let own_path = self.environment.iter().find(|(name, _)| name == b"PATH").map(|(_, path)| path.clone());
        let program = if self.program.contains(&b'/') {
            self.program.clone()
        } else {
            system.find_program(&self.program, own_path.or_else(|| system.variable(b"PATH")).as_deref())?
        };
        let _lent = Lent::new(&self.descriptors)?;
        match start(&mut self.command(system, &program, &self.words)?) {
            Err(error) if error.raw_os_error() == Some(libc::ENOEXEC) => {
                start(&mut self.command(system, SHELL, &[&[b"sh".to_vec(), program], &self.words[1..]].concat())?)
            }
            outcome => outcome,
        }
    }
}

/// Descriptors past the standard three that are left open for a child, until this is dropped.
///
/// Safe code cannot act between `fork` and `exec`, so each must be in its place beforehand: it has the wanted number
/// already, or that number is free.
#[derive(Default)]
struct Lent<'a> {
    own: Vec<(&'a Descriptor, FdFlags)>,
    copies: Vec<OwnedFd>,
}

impl<'a> Lent<'a> {
    fn new(descriptors: &'a [(i32, Option<Descriptor>)]) -> io::Result<Self> {
        let mut lent = Lent::default();
        for (number, descriptor) in descriptors.iter().filter(|(number, _)| *number > 2) {
            let Some(descriptor) = descriptor else { continue };
            if descriptor.number() == *number {
                lent.own.push((descriptor, rustix::io::fcntl_getfd(descriptor.raw())?));
                rustix::io::fcntl_setfd(descriptor.raw(), FdFlags::empty())?;
                continue;
            }
            let copy = rustix::io::fcntl_dupfd_cloexec(descriptor.raw(), *number)?;
            if copy.as_raw_fd() != *number {
                let message = format!("cannot pass a file as descriptor {number}, which this process is using");
                return Err(io::Error::new(io::ErrorKind::Unsupported, message));
            }
            rustix::io::fcntl_setfd(&copy, FdFlags::empty())?;
            lent.copies.push(copy);
        }
        Ok(lent)
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        for (descriptor, flags) in self.own.iter().rev() {
            // The descriptor is open, so this cannot fail.
            let _ = rustix::io::fcntl_setfd(descriptor.raw(), *flags);
        }
    }
}

impl System {
    /// Starts a child, and returns its id.
    pub fn spawn(&self, launch: &Launch) -> io::Result<i32> {
        let child = Pid::from_child(&launch.start(self, Command::spawn)?);
        self.children.borrow_mut().0.push(child);
        Ok(child.as_raw_pid())
    }

    /// Replaces the process, or else says why it could not.
    pub fn exec(&self, launch: &Launch) -> io::Result<()> {
        self.require_grant()?;
        launch.start(self, |command| Err(command.exec()))
    }

    /// The id and the status of a child that has ended, or stopped if `sees_stops`. `which` is as `waitpid` takes it.
    pub fn try_wait(&self, which: i32, sees_stops: bool) -> io::Result<Option<(i32, i32)>> {
        let children = &mut self.children.borrow_mut().0;
        let is_in =
            |child: Pid, group: i32| rustix::process::getpgid(Some(child)).is_ok_and(|own| own.as_raw_pid() == group);
        let is_meant = |&child: &Pid| match which {
            -1 => true,
            0 => is_in(child, rustix::process::getpgrp().as_raw_pid()),
            1.. => child.as_raw_pid() == which,
            _ => is_in(child, which.saturating_neg()),
        };
        let meant: Vec<Pid> = children.iter().copied().filter(is_meant).collect();
        let options = WaitOptions::NOHANG | if sees_stops { WaitOptions::UNTRACED } else { WaitOptions::empty() };
        for &child in &meant {
            let outcome = rustix::process::waitpid(Some(child), options).map(|found| found.map(|(_, status)| status));
            if !outcome.is_ok_and(|status| status.is_none_or(|status| status.stopped())) {
                children.retain(|&other| other != child);
            }
            if let Some(status) = outcome? {
                return Ok(Some((child.as_raw_pid(), status.as_raw())));
            }
        }
        if meant.is_empty() { Err(Errno::CHILD.into()) } else { Ok(None) }
    }

    /// Sends a signal to a process, or to a group if `id` is negative. Signal 0 only asks whether that could be done.
    pub fn kill(&self, id: i32, signal: i32) -> io::Result<()> {
        use rustix::process as system;
        let target = Pid::from_raw(id.saturating_abs());
        if !self.is_unconfined() && !target.is_some_and(|target| self.children.borrow_mut().0.contains(&target)) {
            return Err(denied());
        }
        let signal = if signal == 0 { None } else { Some(Signal::from_named_raw(signal).ok_or(Errno::INVAL)?) };
        Ok(match (target, signal) {
            (None, None) => system::test_kill_current_process_group(),
            (None, Some(signal)) => system::kill_current_process_group(signal),
            (Some(group), None) if id < 0 => system::test_kill_process_group(group),
            (Some(group), Some(signal)) if id < 0 => system::kill_process_group(group, signal),
            (Some(process), None) => system::test_kill_process(process),
            (Some(process), Some(signal)) => system::kill_process(process, signal),
        }?)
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
