//! Copying the command's process.
//!
//! Invariant: the process is copied only while it has no thread that could hold a lock, and the copy shares with its
//! parent nothing that the script has not opened: no poll, no signal that is waiting, and no buffered output.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;

use nix::errno::Errno;

use crate::signals::{self, Blocked};
use crate::{Stream, System};

impl System {
    /// Whether this is the command's VM, with everything granted. No other may change what the whole process is.
    pub fn owns_process(&self) -> bool {
        self.has_signals.get() && self.is_unconfined()
    }

    pub(crate) fn require_process(&self) -> io::Result<()> {
        if self.owns_process() { Ok(()) } else { Err(crate::grants::denied()) }
    }

    /// Whether `fork` has made this process, and the one that the command started goes on without it.
    pub fn is_forked(&self) -> bool {
        self.is_forked.get()
    }

    /// Gives the child's id in the parent, and 0 in the child. It fails while [`Self::is_looking_up`].
    pub fn fork(&self) -> io::Result<i32> {
        let child = self.copy_process()?;
        if child == 0 {
            self.is_forked.set(true);
        }
        Ok(child)
    }

    fn copy_process(&self) -> io::Result<i32> {
        self.require_process()?;
        if self.is_looking_up() {
            return Err(Errno::EAGAIN.into());
        }
        // A signal that is sent to the child at once must not be forgotten with the parent's.
        let _blocked = Blocked::all();
        // SAFETY: the threads that look up names have been joined. The only other that the command may have is the
        // profiler's ticker, which only sleeps and counts. So the child finds no lock held, and may go on.
        let child = Errno::result(unsafe { libc::fork() })?;
        if child == 0 {
            signals::forget_arrivals();
            self.reactor.borrow_mut().leave_to_parent();
            self.table.borrow().leave_to_parent();
            self.forget_output();
        }
        Ok(child)
    }

    /// Goes on in a process that has no terminal and that nobody waits for. The one that asks ends.
    pub fn become_daemon(&self, keeps_folder: bool, keeps_streams: bool) -> io::Result<()> {
        self.move_to_copy()?;
        rustix::process::setsid()?;
        if !keeps_folder {
            self.set_current_folder(b"/")?;
        }
        if !keeps_streams {
            let null = File::options().read(true).write(true).open("/dev/null")?;
            for stream in [Stream::Input, Stream::Output, Stream::Error] {
                self.replace_standard(stream, null.as_fd())?;
            }
        }
        Ok(())
    }

    fn move_to_copy(&self) -> io::Result<()> {
        if self.copy_process()? != 0 {
            // SAFETY: it takes only a number.
            unsafe { libc::_exit(0) };
        }
        Ok(())
    }

    /// Makes the process the leader of a new session, and returns the session's id.
    pub fn start_session(&self) -> io::Result<i32> {
        self.require_process()?;
        Ok(rustix::process::setsid()?.as_raw_pid())
    }

    /// The session of a process, or of this one for 0.
    pub fn session_id(&self, id: i32) -> io::Result<i32> {
        self.may_start()?;
        // SAFETY: it takes only a number.
        Ok(Errno::result(unsafe { libc::getsid(id) })?)
    }

    /// Moves a process to a group. 0 stands for this process, and for a group of the moved one's own.
    pub fn set_group_id(&self, id: i32, group: i32) -> io::Result<()> {
        self.require_process()?;
        // SAFETY: it takes only numbers.
        Errno::result(unsafe { libc::setpgid(id, group) })?;
        Ok(())
    }
}
