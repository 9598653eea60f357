//! What the host has granted, and where a path leads under those grants.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use cap_std::fs::{Dir, MetadataExt};
use rustix::fs::{AtFlags, CWD};

use crate::network::Endpoints;
use crate::{System, lock};

/// What a script may do with a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Right {
    Read,
    Write,
    Require,
}

/// A folder that is held open, so that no path or link within it can lead out.
pub struct Folder {
    pub(crate) handle: Arc<Dir>,
    /// Its absolute path as the host spelt it, and without links.
    given: PathBuf,
    pub(crate) real: PathBuf,
    pub(crate) right: Right,
}

impl Folder {
    pub fn open(path: &Path, right: Right) -> io::Result<Folder> {
        let (opened, real) = (Dir::open_ambient_dir(path, cap_std::ambient_authority())?, path.canonicalize()?);
        Ok(Folder { handle: shared(opened, &real)?, given: path::absolute(path)?, real, right })
    }
}

/// The one handle of the process to the folder that has just been `opened`, so that many VMs take one descriptor.
fn shared(opened: Dir, real: &Path) -> io::Result<Arc<Dir>> {
    /// A folder that is held open keeps its numbers, so one that has taken its path is told apart.
    type Identity = (u64, u64, PathBuf);
    static OPEN: Mutex<BTreeMap<Identity, Weak<Dir>>> = Mutex::new(BTreeMap::new());
    let status = opened.dir_metadata()?;
    let (identity, mut open) = ((status.dev(), status.ino(), real.to_owned()), lock(&OPEN));
    if let Some(handle) = open.get(&identity).and_then(Weak::upgrade) {
        return Ok(handle);
    }
    let handle = Arc::new(opened);
    open.retain(|_, other| other.strong_count() > 0);
    open.insert(identity, Arc::downgrade(&handle));
    Ok(handle)
}

#[derive(Default)]
pub struct Grants {
    /// Whether scripts reach whatever the process can, whatever the other fields say.
    pub everything: bool,
    pub environment: bool,
    pub input: bool,
    pub processes: bool,
    pub folders: Vec<Folder>,
    /// What scripts may connect and send to.
    pub peers: Vec<Endpoints>,
    /// What scripts may bind their sockets to.
    pub listeners: Vec<Endpoints>,
}

impl System {
    pub fn grant(&self, grants: Grants) {
        *self.grants.borrow_mut() = grants;
    }

    /// Lets scripts reach whatever the process can.
    pub fn grant_everything(&self) {
        self.grants.borrow_mut().everything = true;
    }
}

pub(crate) fn denied() -> io::Error {
    io::Error::from_raw_os_error(libc::EACCES)
}

impl System {
    /// Fails unless everything has been granted, or `allows` finds the grant that it looks for.
    pub(crate) fn check(&self, allows: fn(&Grants) -> bool) -> io::Result<()> {
        let grants = self.grants.borrow();
        if grants.everything || allows(&grants) { Ok(()) } else { Err(denied()) }
    }
}

impl Grants {
    /// The real paths of the folders that scripts may `require` from.
    pub fn load_path(&self) -> impl Iterator<Item = &[u8]> {
        let folders = self.folders.iter().filter(|folder| folder.right == Right::Require);
        folders.map(|folder| folder.real.as_os_str().as_bytes())
    }

    /// Whether `right` holds throughout `folder`, by its own grant or by that of a folder around it.
    fn gives(&self, folder: &Folder, right: Right) -> bool {
        self.folders.iter().any(|outer| outer.right == right && folder.real.starts_with(&outer.real))
    }

    /// Whether a script could read or load anything that is in `folder`.
    fn shows_part_of(&self, folder: &Folder) -> bool {
        let overlaps = |other: &Folder| other.real.starts_with(&folder.real) || folder.real.starts_with(&other.real);
        self.folders.iter().any(|other| other.right != Right::Write && overlaps(other))
    }

    /// Where `path` leads, if a folder that holds it gives all of `rights`. With no rights, any grant will do.
    pub(crate) fn place(&self, path: &[u8], rights: &[Right]) -> io::Result<Place<'_>> {
        let path = Path::new(OsStr::from_bytes(path));
        if self.everything {
            return Ok(Place::Anywhere(path.to_owned()));
        }
        let path = path::absolute(path).map_err(|_| denied())?;
        let mut fitting = self.folders.iter().filter(|folder| rights.iter().all(|&right| self.gives(folder, right)));
        let place = fitting.find_map(|folder| {
            let rest = path.strip_prefix(&folder.real).or_else(|_| path.strip_prefix(&folder.given)).ok()?;
            let rest = if rest.as_os_str().is_empty() { Path::new(".") } else { rest };
            Some(Place::Within { folder, rest: rest.to_owned() })
        });
        place.ok_or_else(denied)
    }

    /// The two ends of a rename or a hard link. Neither may bring a file that cannot be read to where it can.
    pub(crate) fn ends(&self, from: &[u8], to: &[u8]) -> io::Result<(Place<'_>, Place<'_>)> {
        let target = self.place(to, &[Right::Write])?;
        let is_shown = matches!(target, Place::Within { folder, .. } if self.shows_part_of(folder));
        Ok((self.place(from, if is_shown { &[Right::Read, Right::Write] } else { &[Right::Write] })?, target))
    }
}

/// Where a path leads.
pub(crate) enum Place<'a> {
    Anywhere(PathBuf),
    Within { folder: &'a Folder, rest: PathBuf },
}

/// Whether an operation on a symbolic link is one on its target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    Keep,
}

/// A name in a folder, for the system calls that end in `at`.
pub(crate) struct Entry {
    /// The current folder if there is none.
    parent: Option<Dir>,
    pub name: PathBuf,
    pub flags: AtFlags,
}

impl Entry {
    pub fn parent(&self) -> BorrowedFd<'_> {
        self.parent.as_ref().map_or(CWD, Dir::as_fd)
    }
}

impl Place<'_> {
    /// Within a folder, cap-std does all the resolving, and leaves the system one plain name to look up.
    pub fn entry(self, links: Links) -> io::Result<Entry> {
        match self {
            Place::Anywhere(name) => {
                let flags = if links == Links::Keep { AtFlags::SYMLINK_NOFOLLOW } else { AtFlags::empty() };
                Ok(Entry { parent: None, name, flags })
            }
            Place::Within { folder, rest } => {
                let is_resolved = links == Links::Keep && rest.file_name().is_some();
                let rest = if is_resolved { rest } else { folder.handle.canonicalize(rest).map_err(refusal)? };
                let parent = rest.parent().filter(|parent| !parent.as_os_str().is_empty());
                let parent = folder.handle.open_dir(parent.unwrap_or(Path::new("."))).map_err(refusal)?;
                let name = rest.file_name().unwrap_or(OsStr::new(".")).into();
                Ok(Entry { parent: Some(parent), name, flags: AtFlags::SYMLINK_NOFOLLOW })
            }
        }
    }
}

/// cap-std's refusal to leave a folder has no number of the system's.
pub(crate) fn refusal(error: io::Error) -> io::Error {
    if error.raw_os_error().is_some() { error } else { denied() }
}

impl System {
    /// The entry for `path`, if that is granted with all of `rights`.
    pub(crate) fn reach(&self, path: &[u8], rights: &[Right], links: Links) -> io::Result<Entry> {
        self.grants.borrow().place(path, rights)?.entry(links)
    }

    /// Whether scripts reach whatever the process can.
    pub fn is_unconfined(&self) -> bool {
        self.grants.borrow().everything
    }
}
