//! What a VM learns of its process and its machine.

use std::os::unix::ffi::OsStringExt;
use std::{env, io};

use nix::errno::Errno;

use crate::{Bytes, System};

pub fn process_id() -> u32 {
    std::process::id()
}

pub fn thread_id() -> i32 {
    // SAFETY: it takes nothing.
    unsafe { libc::gettid() }
}

pub fn page_size() -> usize {
    // SAFETY: it takes only a number.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub fn processor_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub(crate) fn limit_resource(resource: i32, [rlim_cur, rlim_max]: [u64; 2]) -> io::Result<()> {
    // SAFETY: it only reads the limit.
    Errno::result(unsafe { libc::setrlimit(resource as _, &libc::rlimit { rlim_cur, rlim_max }) })?;
    Ok(())
}

impl System {
    /// Runs `action` on the environment's names and values, which are none without a grant.
    pub fn with_environment<R>(&self, action: impl FnOnce(&mut Vec<(Bytes, Bytes)>) -> R) -> R {
        let is_granted = self.check(|grants| grants.environment).is_ok();
        let inherited =
            || env::vars_os().filter(|_| is_granted).map(|(name, value)| (name.into_vec(), value.into_vec()));
        action(self.environment.borrow_mut().get_or_insert_with(|| inherited().collect()))
    }

    pub fn variable(&self, name: &[u8]) -> Option<Bytes> {
        self.with_environment(|pairs| pairs.iter().find(|pair| pair.0 == name).map(|pair| pair.1.clone()))
    }

    /// The system's name, the machine's name, the release, the version and the hardware.
    pub fn system_names(&self) -> io::Result<[Bytes; 5]> {
        self.require_grant()?;
        let all = rustix::system::uname();
        Ok([all.sysname(), all.nodename(), all.release(), all.version(), all.machine()]
            .map(|name| name.to_bytes().into()))
    }

    /// The niceness of a process, a group or a user, as `kind` says. An `id` of 0 is this process's own.
    pub fn priority(&self, kind: i32, id: u32) -> io::Result<i32> {
        self.require_grant()?;
        Errno::clear();
        // SAFETY: it takes only numbers.
        let priority = unsafe { libc::getpriority(kind as _, id) };
        if priority == -1 && Errno::last_raw() != 0 { Err(io::Error::last_os_error()) } else { Ok(priority) }
    }

    pub fn set_priority(&self, kind: i32, id: u32, priority: i32) -> io::Result<()> {
        self.require_grant()?;
        // SAFETY: it takes only numbers.
        if unsafe { libc::setpriority(kind as _, id, priority) } == 0 {
            Ok(())
        } else {
            Err(io::Error::last_os_error())
        }
    }

    /// The soft and the hard limit on one of the system's `RLIMIT_` resources.
    pub fn resource_limit(&self, resource: i32) -> io::Result<[u64; 2]> {
        self.require_grant()?;
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: it writes only to `limit`.
        Errno::result(unsafe { libc::getrlimit(resource as _, &mut limit) })?;
        Ok([limit.rlim_cur, limit.rlim_max])
    }

    pub fn set_resource_limit(&self, resource: i32, limit: [u64; 2]) -> io::Result<()> {
        self.require_grant()?;
        limit_resource(resource, limit)
    }

    /// One of the system's `_SC_` numbers. `None` if there is no bound.
    pub fn configured_number(&self, name: i32) -> io::Result<Option<i64>> {
        self.require_grant()?;
        Errno::clear();
        // SAFETY: it takes only a number.
        match unsafe { libc::sysconf(name) } {
            -1 if Errno::last_raw() != 0 => Err(io::Error::last_os_error()),
            -1 => Ok(None),
            number => Ok(Some(number)),
        }
    }

    /// One of the system's `_CS_` texts, if it has a value.
    pub fn configured_text(&self, name: i32) -> io::Result<Option<Bytes>> {
        self.require_grant()?;
        let mut text = vec![0_u8; libc::PATH_MAX as usize];
        Errno::clear();
        // SAFETY: it writes no more than the length that it is given.
        match unsafe { libc::confstr(name, text.as_mut_ptr().cast(), text.len()) } {
            0 if Errno::last_raw() != 0 => Err(io::Error::last_os_error()),
            0 => Ok(None),
            _ => Ok(Some(text.into_iter().take_while(|&byte| byte != 0).collect())),
        }
    }

    /// Makes a folder the root of all paths.
    pub fn set_root(&self, path: &[u8]) -> io::Result<()> {
        self.require_process()?;
        Ok(rustix::process::chroot(path)?)
    }

    /// The path of the running program.
    pub fn executable(&self) -> io::Result<Bytes> {
        self.require_grant()?;
        Ok(env::current_exe()?.into_os_string().into_vec())
    }

    /// Ends the process, or returns if that has not been granted.
    pub fn exit(&self, status: i32) {
        if self.is_unconfined() {
            // Nothing can be done about output that fails now.
            let _ = self.settle(&|| self.has_signal());
            std::process::exit(status);
        }
    }
}
