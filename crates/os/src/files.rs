//! Files and folders by their paths, as far as the grants reach.

use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path};
use std::{env, fs, io};

use cap_std::fs::{OpenOptions, OpenOptionsExt};
pub use rustix::fs::{Access, FileType};
use rustix::fs::{AtFlags, Gid, Mode, OFlags, Timespec, Timestamps, Uid};

use crate::System;
use crate::grants::Place::{Anywhere, Within};
use crate::grants::Right::{self, Read, Require, Write};
use crate::grants::{Links, denied, refusal};
use crate::{Account, Bytes, Descriptor, Timestamp};

/// The flags that a confined script may open a file with, beside those for access and creation.
const HARMLESS: OFlags =
    OFlags::NONBLOCK.union(OFlags::NOFOLLOW).union(OFlags::SYNC).union(OFlags::DIRECTORY).union(OFlags::NOCTTY);

impl System {
    /// Permission bits. A confined script cannot make a program that runs as the host's user or group.
    pub(crate) fn permissions(&self, bits: u32) -> Mode {
        Mode::from_raw_mode((bits & if self.is_unconfined() { 0o7777 } else { 0o1777 }) as _)
    }

    /// Opens without waiting, even for the other end of a named pipe.
    fn open_with(&self, path: &[u8], rights: &[Right], flags: OFlags, mode: Mode) -> io::Result<OwnedFd> {
        let flags = flags | OFlags::NONBLOCK | OFlags::NOCTTY;
        match self.grants.borrow().place(path, rights)? {
            Anywhere(path) => Ok(rustix::fs::open(path, flags | OFlags::CLOEXEC, mode)?),
            Within { folder, rest } => {
                let mut options = OpenOptions::new();
                options.read(!flags.contains(OFlags::WRONLY)).write(rights.contains(&Write));
                options.append(flags.contains(OFlags::APPEND) && rights.contains(&Write));
                options
                    .create(flags.contains(OFlags::CREATE))
                    .create_new(flags.contains(OFlags::CREATE | OFlags::EXCL));
                options.truncate(flags.contains(OFlags::TRUNC)).mode(mode.as_raw_mode() as _);
                options.custom_flags((flags & HARMLESS).bits() as i32);
                Ok(folder.handle.open_with(rest, &options).map_err(refusal)?.into_std().into())
            }
        }
    }

    /// Opens a file with the system's `O_` flags. For a named pipe that has no reader yet, it fails with `ENXIO`.
    pub fn open(&self, path: &[u8], flags: i32, bits: u32) -> io::Result<Descriptor> {
        let flags = OFlags::from_bits_retain(flags as _);
        let changes = flags.intersects(OFlags::WRONLY | OFlags::RDWR | OFlags::CREATE | OFlags::TRUNC);
        let rights: &[Right] = match (flags.contains(OFlags::WRONLY), changes) {
            (true, _) => &[Write],
            (false, true) => &[Read, Write],
            (false, false) => &[Read],
        };
        self.check_room()?;
        let fd = self.open_with(path, rights, flags, self.permissions(bits))?;
        if !flags.contains(OFlags::NONBLOCK) {
            rustix::fs::fcntl_setfl(&fd, flags & OFlags::APPEND)?;
        }
        Ok(self.adopt(fd, changes))
    }

    /// Opens a file for `require` or `load`.
    pub fn open_source(&self, path: &[u8]) -> io::Result<Descriptor> {
        Ok(self.adopt(self.open_with(path, &[Require], OFlags::RDONLY, Mode::empty())?, false))
    }

    /// The names in a folder, with `.` and `..`, and what each is if the file system says.
    pub fn list_folder(&self, path: &[u8]) -> io::Result<Vec<(Bytes, FileType)>> {
        entries(rustix::fs::Dir::new(self.open_with(path, &[Read], OFlags::DIRECTORY, Mode::empty())?)?)
    }

    pub fn make_folder(&self, path: &[u8], bits: u32) -> io::Result<()> {
        let entry = self.reach(path, &[Write], Links::Keep)?;
        Ok(rustix::fs::mkdirat(entry.parent(), &entry.name, self.permissions(bits))?)
    }

    pub fn remove_folder(&self, path: &[u8]) -> io::Result<()> {
        let entry = self.reach(path, &[Write], Links::Keep)?;
        Ok(rustix::fs::unlinkat(entry.parent(), &entry.name, AtFlags::REMOVEDIR)?)
    }

    pub fn remove_file(&self, path: &[u8]) -> io::Result<()> {
        let entry = self.reach(path, &[Write], Links::Keep)?;
        Ok(rustix::fs::unlinkat(entry.parent(), &entry.name, AtFlags::empty())?)
    }

    pub fn rename(&self, from: &[u8], to: &[u8]) -> io::Result<()> {
        let grants = self.grants.borrow();
        let (from, to) = grants.ends(from, to)?;
        let (from, to) = (from.entry(Links::Keep)?, to.entry(Links::Keep)?);
        Ok(rustix::fs::renameat(from.parent(), &from.name, to.parent(), &to.name)?)
    }

    pub fn hard_link(&self, from: &[u8], to: &[u8]) -> io::Result<()> {
        let grants = self.grants.borrow();
        let (from, to) = grants.ends(from, to)?;
        let (from, to) = (from.entry(Links::Keep)?, to.entry(Links::Keep)?);
        Ok(rustix::fs::linkat(from.parent(), &from.name, to.parent(), &to.name, AtFlags::empty())?)
    }

    /// A confined script's links can only lead downwards, since the host would follow one that it cannot.
    pub fn symbolic_link(&self, target: &[u8], path: &[u8]) -> io::Result<()> {
        let target = Path::new(OsStr::from_bytes(target));
        let descends = target.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if !descends && !self.is_unconfined() {
            return Err(denied());
        }
        let entry = self.reach(path, &[Write], Links::Keep)?;
        Ok(rustix::fs::symlinkat(target, entry.parent(), &entry.name)?)
    }

    pub fn read_link(&self, path: &[u8]) -> io::Result<Bytes> {
        let entry = self.reach(path, &[Read], Links::Keep)?;
        Ok(rustix::fs::readlinkat(entry.parent(), &entry.name, Vec::new())?.into_bytes())
    }

    #[cfg(not(target_vendor = "apple"))]
    pub fn make_fifo(&self, path: &[u8], bits: u32) -> io::Result<()> {
        let entry = self.reach(path, &[Write], Links::Keep)?;
        Ok(rustix::fs::mkfifoat(entry.parent(), &entry.name, self.permissions(bits))?)
    }

    #[cfg(target_vendor = "apple")]
    pub fn make_fifo(&self, _: &[u8], _: u32) -> io::Result<()> {
        Err(io::Error::from_raw_os_error(libc::ENOSYS))
    }

    pub fn set_permissions(&self, path: &[u8], bits: u32) -> io::Result<()> {
        let mode = self.permissions(bits);
        match self.grants.borrow().place(path, &[Write])? {
            Anywhere(path) => Ok(rustix::fs::chmod(path, mode)?),
            Within { folder, rest } => {
                let permissions = cap_std::fs::PermissionsExt::from_mode(mode.as_raw_mode() as _);
                folder.handle.set_permissions(rest, permissions).map_err(refusal)
            }
        }
    }
}

/// A user and a group, either of which may be left as it is.
pub type Owner = (Option<u32>, Option<u32>);

impl System {
    pub fn set_owner(&self, path: &[u8], (user, group): Owner, links: Links) -> io::Result<()> {
        self.require_grant()?;
        let entry = self.reach(path, &[Write], links)?;
        Ok(rustix::fs::chownat(
            entry.parent(),
            &entry.name,
            user.map(Uid::from_raw),
            group.map(Gid::from_raw),
            entry.flags,
        )?)
    }

    /// Sets the times of the last access and the last change. `None` is now.
    pub fn set_times(&self, path: &[u8], times: [Option<Timestamp>; 2], links: Links) -> io::Result<()> {
        let [last_access, last_modification] = times.map(|time| match time {
            Some(Timestamp(seconds, nanoseconds)) => Timespec { tv_sec: seconds, tv_nsec: nanoseconds as _ },
            None => Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW },
        });
        let entry = self.reach(path, &[Write], links)?;
        Ok(rustix::fs::utimensat(
            entry.parent(),
            &entry.name,
            &Timestamps { last_access, last_modification },
            entry.flags,
        )?)
    }

    pub fn truncate(&self, path: &[u8], size: u64) -> io::Result<()> {
        Ok(rustix::fs::ftruncate(self.open_with(path, &[Write], OFlags::WRONLY, Mode::empty())?, size)?)
    }

    /// Sets the process's mask for the permissions of new files, and returns the old one.
    pub fn replace_mask(&self, bits: u32) -> io::Result<u32> {
        self.require_grant()?;
        Ok(rustix::process::umask(self.permissions(bits & 0o777)).as_raw_mode() as _)
    }

    pub fn real_path(&self, path: &[u8]) -> io::Result<Bytes> {
        let real = match self.grants.borrow().place(path, &[])? {
            Anywhere(path) => fs::canonicalize(path)?,
            Within { folder, rest } => {
                folder.real.join(folder.handle.canonicalize(rest).map_err(refusal)?).components().collect()
            }
        };
        Ok(real.into_os_string().into_vec())
    }

    pub fn current_folder(&self) -> io::Result<Bytes> {
        self.require_grant()?;
        Ok(env::current_dir()?.into_os_string().into_vec())
    }

    pub fn set_current_folder(&self, path: &[u8]) -> io::Result<()> {
        self.require_grant()?;
        env::set_current_dir(OsStr::from_bytes(path))
    }

    /// The home folder of the user with this name, or else of the process's user.
    pub fn home_folder(&self, name: Option<&[u8]>) -> Option<Bytes> {
        self.require_grant().ok()?;
        let account = match name {
            Some(name) => Account::Named(str::from_utf8(name).ok()?),
            None => Account::Numbered(rustix::process::getuid().as_raw()),
        };
        Some(self.user(account).ok()??.dir.into_os_string().into_vec())
    }
}

pub(crate) fn entries(folder: rustix::fs::Dir) -> io::Result<Vec<(Bytes, FileType)>> {
    folder.map(|entry| Ok(entry.map(|entry| (entry.file_name().to_bytes().to_vec(), entry.file_type()))?)).collect()
}
