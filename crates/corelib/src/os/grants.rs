//! What the host has granted, and where a path leads under those grants.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};

use cap_std::fs::Dir;

use crate::prelude::*;

/// What a script may do with a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Right {
    Read,
    Write,
    Require,
}

/// A folder that is held open, so that no path or link within it can lead out.
pub struct Folder {
    handle: Dir,
    /// Its absolute path as the host spelt it, and without links.
    given: PathBuf,
    real: PathBuf,
    right: Right,
}

impl Folder {
    pub fn open(path: &Path, right: Right) -> io::Result<Folder> {
        let handle = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
        Ok(Folder { handle, given: path::absolute(path)?, real: path.canonicalize()?, right })
    }
}

#[derive(Default)]
pub struct Grants {
    /// Whether scripts reach whatever the process can, whatever the other fields say.
    pub everything: bool,
    pub environment: bool,
    pub input: bool,
    pub folders: Vec<Folder>,
}

/// Replaces the grants, and puts the folders to `require` from on `$LOAD_PATH`.
pub fn grant(cx: &mut Cx<'_>, grants: Grants) -> Result<()> {
    for folder in grants.folders.iter().filter(|folder| folder.right == Right::Require) {
        let load_path = cx.global(sym!("$LOAD_PATH")).and_then(|list| cx.to_ary(list))?;
        load_path.push(cx, cx.string(folder.real.as_os_str().as_bytes())?)?;
    }
    *cx.state::<Grants>() = grants;
    Ok(())
}

/// Lets scripts reach whatever the process can.
pub fn grant_everything(cx: &Cx<'_>) {
    cx.state::<Grants>().everything = true;
}

fn denied() -> io::Error {
    io::Error::from_raw_os_error(libc::EACCES)
}

/// Fails unless everything has been granted, or `allows` finds the grant that it looks for.
pub(super) fn check(cx: &Cx<'_>, allows: fn(&Grants) -> bool) -> io::Result<()> {
    let grants = cx.state::<Grants>();
    if grants.everything || allows(&grants) { Ok(()) } else { Err(denied()) }
}

/// Where a path leads.
pub(super) enum Place<'a> {
    Anywhere(&'a Path),
    Within { folder: &'a Dir, real: &'a Path, rest: &'a Path },
}

/// Runs `action` on the place of `path`, if that is granted with one of `rights`.
pub(super) fn reach<R>(
    cx: &Cx<'_>,
    path: &[u8],
    rights: &[Right],
    action: impl FnOnce(Place<'_>) -> io::Result<R>,
) -> io::Result<R> {
    let (grants, path) = (cx.state::<Grants>(), Path::new(OsStr::from_bytes(path)));
    if grants.everything {
        return action(Place::Anywhere(path));
    }
    let path = path::absolute(path).map_err(|_| denied())?;
    let place = grants.folders.iter().filter(|folder| rights.contains(&folder.right)).find_map(|folder| {
        let rest = path.strip_prefix(&folder.real).or_else(|_| path.strip_prefix(&folder.given)).ok()?;
        let rest = if rest.as_os_str().is_empty() { Path::new(".") } else { rest };
        Some(Place::Within { folder: &folder.handle, real: &folder.real, rest })
    });
    // cap-std's refusal to leave a folder has no number of the system's.
    action(place.ok_or_else(denied)?).map_err(|error| if error.raw_os_error().is_some() { error } else { denied() })
}
