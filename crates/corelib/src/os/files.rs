//! Files, as far as the grants reach.

use std::os::unix::ffi::OsStringExt;
use std::{env, fs, io};

use cap_std::fs::{OpenOptions, OpenOptionsExt};
pub use rustix::fs::Access;

use super::Bytes;
use super::grants::Place::{Anywhere, Within};
use super::grants::Right::{self, Read, Require, Write};
use super::grants::{check, reach};
use crate::prelude::*;

fn open_with(cx: &Cx<'_>, path: &[u8], right: Right) -> io::Result<fs::File> {
    reach(cx, path, &[right], |place| match place {
        Anywhere(path) => fs::File::open(path),
        Within { folder, rest, .. } => folder.open(rest).map(cap_std::fs::File::into_std),
    })
}

pub fn open(cx: &Cx<'_>, path: &[u8]) -> io::Result<impl io::Read + io::Seek + use<>> {
    open_with(cx, path, Read)
}

/// Reads a file for `require` or `load`.
pub fn read_source(cx: &Cx<'_>, path: &[u8]) -> io::Result<Bytes> {
    let mut text = Vec::new();
    io::Read::read_to_end(&mut open_with(cx, path, Require)?, &mut text).map(|_| text)
}

pub fn write_file(cx: &Cx<'_>, path: &[u8], bytes: &[u8], appends: bool) -> io::Result<()> {
    let mut file = reach(cx, path, &[Write], |place| match place {
        Anywhere(path) => fs::File::options().create(true).write(true).append(appends).truncate(!appends).open(path),
        Within { folder, rest, .. } => folder
            .open_with(rest, OpenOptions::new().create(true).write(true).append(appends).truncate(!appends))
            .map(cap_std::fs::File::into_std),
    })?;
    io::Write::write_all(&mut file, bytes)
}

pub fn remove_file(cx: &Cx<'_>, path: &[u8]) -> io::Result<()> {
    reach(cx, path, &[Write], |place| match place {
        Anywhere(path) => fs::remove_file(path),
        Within { folder, rest, .. } => folder.remove_file(rest),
    })
}

pub fn metadata(cx: &Cx<'_>, path: &[u8]) -> io::Result<fs::Metadata> {
    reach(cx, path, &[Read, Write, Require], |place| match place {
        Anywhere(path) => fs::metadata(path),
        // Opening a pipe must not wait for a writer.
        Within { folder, rest, .. } => {
            folder.open_with(rest, OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK))?.into_std().metadata()
        }
    })
}

pub fn is_symlink(cx: &Cx<'_>, path: &[u8]) -> bool {
    let answer = reach(cx, path, &[Read, Write, Require], |place| match place {
        Anywhere(path) => Ok(path.is_symlink()),
        Within { folder, rest, .. } => Ok(folder.symlink_metadata(rest)?.is_symlink()),
    });
    answer.unwrap_or(false)
}

pub fn may_access(cx: &Cx<'_>, path: &[u8], access: Access) -> bool {
    let right = if access == Access::WRITE_OK { Write } else { Read };
    let answer = reach(cx, path, &[right], |place| match place {
        Anywhere(path) => Ok(rustix::fs::access(path, access)?),
        Within { folder, real, rest } => Ok(rustix::fs::access(real.join(folder.canonicalize(rest)?), access)?),
    });
    answer.is_ok()
}

pub fn real_path(cx: &Cx<'_>, path: &[u8]) -> io::Result<Bytes> {
    let real = reach(cx, path, &[Read, Write, Require], |place| match place {
        Anywhere(path) => fs::canonicalize(path),
        Within { folder, real, rest } => Ok(real.join(folder.canonicalize(rest)?).components().collect()),
    })?;
    Ok(real.into_os_string().into_vec())
}

pub fn current_folder(cx: &Cx<'_>) -> io::Result<Bytes> {
    check(cx, |_| false)?;
    Ok(env::current_dir()?.into_os_string().into_vec())
}
