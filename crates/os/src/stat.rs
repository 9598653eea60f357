//! What the system knows about a file.

use std::io;
use std::os::fd::BorrowedFd;
use std::path::Path;

use rustix::fs::{Access, AtFlags, FileType, Statx, StatxFlags, StatxTimestamp};
use rustix::io::Errno;

use crate::System;
use crate::grants::Links;
use crate::grants::Right::{Read, Write};

/// Seconds and nanoseconds since 1970.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(pub i64, pub i64);

/// The system's `struct stat`, with the same types on every system.
#[derive(Clone, Copy)]
pub struct Stat {
    pub kind: FileType,
    pub mode: u32,
    pub device: u64,
    pub inode: u64,
    pub links: u64,
    pub user: u32,
    pub group: u32,
    pub special_device: u64,
    pub size: u64,
    pub block_size: u64,
    pub blocks: u64,
    pub accessed: Timestamp,
    pub modified: Timestamp,
    pub changed: Timestamp,
    /// Present if the file system keeps it.
    pub born: Option<Timestamp>,
}

impl From<rustix::fs::Stat> for Stat {
    #[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
    fn from(stat: rustix::fs::Stat) -> Stat {
        Stat {
            kind: FileType::from_raw_mode(stat.st_mode),
            mode: stat.st_mode as u32,
            device: stat.st_dev as u64,
            inode: stat.st_ino as u64,
            links: stat.st_nlink as u64,
            user: stat.st_uid,
            group: stat.st_gid,
            special_device: stat.st_rdev as u64,
            size: stat.st_size as u64,
            block_size: stat.st_blksize as u64,
            blocks: stat.st_blocks as u64,
            accessed: Timestamp(stat.st_atime as i64, stat.st_atime_nsec as i64),
            modified: Timestamp(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: Timestamp(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
            born: None,
        }
    }
}

impl From<Statx> for Stat {
    fn from(stat: Statx) -> Stat {
        let moment = |time: StatxTimestamp| Timestamp(time.tv_sec, time.tv_nsec.into());
        Stat {
            kind: FileType::from_raw_mode(stat.stx_mode.into()),
            mode: stat.stx_mode.into(),
            device: rustix::fs::makedev(stat.stx_dev_major, stat.stx_dev_minor),
            inode: stat.stx_ino,
            links: stat.stx_nlink.into(),
            user: stat.stx_uid,
            group: stat.stx_gid,
            special_device: rustix::fs::makedev(stat.stx_rdev_major, stat.stx_rdev_minor),
            size: stat.stx_size,
            block_size: stat.stx_blksize.into(),
            blocks: stat.stx_blocks,
            accessed: moment(stat.stx_atime),
            modified: moment(stat.stx_mtime),
            changed: moment(stat.stx_ctime),
            born: (stat.stx_mask & StatxFlags::BTIME.bits() != 0).then(|| moment(stat.stx_btime)),
        }
    }
}

impl Stat {
    /// Of `name` in `folder`. Some containers refuse the newer call, which alone tells when a file was made.
    pub(crate) fn at(folder: BorrowedFd<'_>, name: &Path, flags: AtFlags) -> io::Result<Stat> {
        match rustix::fs::statx(folder, name, flags, StatxFlags::BASIC_STATS | StatxFlags::BTIME) {
            Err(Errno::NOSYS) => Ok(rustix::fs::statat(folder, name, flags)?.into()),
            outcome => Ok(outcome?.into()),
        }
    }

    pub fn is_file(&self) -> bool {
        self.kind == FileType::RegularFile
    }

    pub fn is_dir(&self) -> bool {
        self.kind == FileType::Directory
    }
}

impl System {
    pub fn stat(&self, path: &[u8], links: Links) -> io::Result<Stat> {
        let entry = self.reach(path, &[], links)?;
        Stat::at(entry.parent(), &entry.name, entry.flags)
    }

    /// [`Self::stat`] of what a link leads to.
    pub fn metadata(&self, path: &[u8]) -> io::Result<Stat> {
        self.stat(path, Links::Follow)
    }

    /// Whether both the grants and the file's permissions allow `access`, to the effective user or else the real one.
    pub fn may_access(&self, path: &[u8], access: Access, is_effective: bool) -> bool {
        let right = if access == Access::WRITE_OK { Write } else { Read };
        let flags = if is_effective { AtFlags::EACCESS } else { AtFlags::empty() };
        self.reach(path, &[right], Links::Follow)
            .is_ok_and(|entry| rustix::fs::accessat(entry.parent(), &entry.name, access, flags).is_ok())
    }
}

/// The major and the minor number of a device.
pub fn device_numbers(device: u64) -> (u32, u32) {
    (rustix::fs::major(device as _), rustix::fs::minor(device as _))
}
