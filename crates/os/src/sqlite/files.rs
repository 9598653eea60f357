//! A connection's own file system: SQLite's, but for checking each path against the grants, and the time in each wait.
//!
//! SQLite gives it paths in which every link has been resolved, and opens them with `O_NOFOLLOW`.

use std::ffi::{CString, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::ptr;

use super::connection::Shared;
use super::{bytes_of, ffi};
use crate::{Right, System};

/// SQLite has a pointer to its first field.
#[repr(C)]
pub(super) struct Files {
    table: ffi::sqlite3_vfs,
    inner: *mut ffi::sqlite3_vfs,
    pub owner: *const Shared,
    pub name: CString,
    /// Absent where everything is granted.
    folders: Option<Vec<(PathBuf, Right)>>,
}

impl Files {
    /// A file system that SQLite knows by its name until it is given to [`Files::withdraw`].
    pub fn register(system: &System) -> Option<*mut Files> {
        let grants = system.grants.borrow();
        let folders = (!grants.everything)
            .then(|| grants.folders.iter().map(|folder| (folder.real.clone(), folder.right)).collect());
        // SAFETY: the default file system lasts for good. The copy stays in its box for as long as it is registered.
        unsafe {
            let inner = ffi::sqlite3_vfs_find(ptr::null());
            let own = ffi::sqlite3_vfs {
                xOpen: Some(open),
                xDelete: Some(delete),
                xAccess: Some(access),
                xSleep: Some(sleep),
                ..*inner.as_ref()?
            };
            let files = Box::into_raw(Box::new(Files {
                table: own,
                inner,
                owner: ptr::null(),
                name: CString::default(),
                folders,
            }));
            (*files).name = CString::new(format!("inlay-{files:p}")).ok()?;
            (*files).table.zName = (*files).name.as_ptr();
            ffi::sqlite3_vfs_register(files.cast(), 0);
            Some(files)
        }
    }

    /// # Safety
    /// It must be from [`Files::register`], and its connection must have been closed.
    pub unsafe fn withdraw(files: *mut Files) {
        // SAFETY: the caller's promise.
        unsafe {
            ffi::sqlite3_vfs_unregister(files.cast());
            drop(Box::from_raw(files));
        }
    }

    /// # Safety
    /// `name` must be null, for a temporary file, or a C string.
    unsafe fn allows(&self, name: *const c_char, rights: &[Right]) -> bool {
        let Some(folders) = &self.folders else { return true };
        // SAFETY: the caller's promise.
        let Some(path) = unsafe { bytes_of(name) }.map(|name| Path::new(OsStr::from_bytes(name))) else { return false };
        // A name from inside a journal has not been resolved.
        let is_resolved = path.components().all(|part| part != Component::ParentDir)
            && path.parent().is_some_and(|parent| parent.canonicalize().is_ok_and(|real| real == parent));
        let has = |wanted: &Right| folders.iter().any(|(folder, right)| right == wanted && path.starts_with(folder));
        is_resolved && rights.iter().all(has)
    }
}

unsafe extern "C" fn open(
    files: *mut ffi::sqlite3_vfs,
    name: *const c_char,
    file: *mut ffi::sqlite3_file,
    mut flags: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: SQLite calls this with a registered `Files`, and with what the inner function needs.
    unsafe {
        let files = &*files.cast::<Files>();
        if !files.allows(name, &[Right::Read, Right::Write]) {
            // A log would be written even for reading, as its index is opened without asking.
            if flags & (ffi::SQLITE_OPEN_WAL | ffi::SQLITE_OPEN_DELETEONCLOSE) != 0
                || !files.allows(name, &[Right::Read])
            {
                (*file).pMethods = ptr::null();
                return ffi::SQLITE_CANTOPEN;
            }
            flags &= !(ffi::SQLITE_OPEN_READWRITE | ffi::SQLITE_OPEN_CREATE | ffi::SQLITE_OPEN_EXCLUSIVE);
            flags |= ffi::SQLITE_OPEN_READONLY;
        }
        (*files.inner).xOpen.map_or(ffi::SQLITE_CANTOPEN, |open| open(files.inner, name, file, flags, granted))
    }
}

unsafe extern "C" fn delete(files: *mut ffi::sqlite3_vfs, name: *const c_char, syncs: c_int) -> c_int {
    // SAFETY: as in `open`.
    unsafe {
        let files = &*files.cast::<Files>();
        let delete = (*files.inner).xDelete.filter(|_| files.allows(name, &[Right::Write]));
        delete.map_or(ffi::SQLITE_IOERR_DELETE, |delete| delete(files.inner, name, syncs))
    }
}

unsafe extern "C" fn access(
    files: *mut ffi::sqlite3_vfs,
    name: *const c_char,
    flags: c_int,
    answer: *mut c_int,
) -> c_int {
    // SAFETY: as in `open`.
    unsafe {
        let files = &*files.cast::<Files>();
        *answer = 0;
        let access = (*files.inner).xAccess.filter(|_| files.allows(name, &[Right::Read]));
        access.map_or(ffi::SQLITE_OK, |access| access(files.inner, name, flags, answer))
    }
}

/// SQLite's wait for a lock, which is a tenth of a second at most.
unsafe extern "C" fn sleep(files: *mut ffi::sqlite3_vfs, microseconds: c_int) -> c_int {
    // SAFETY: as in `open`. The owner outlives its files, and is in a call, so it holds its lock.
    unsafe {
        let files = &*files.cast::<Files>();
        if let Some(owner) = files.owner.as_ref().filter(|owner| !owner.progress(1000 * microseconds.max(0) as usize)) {
            ffi::sqlite3_busy_timeout(owner.handle.get(), 0);
            return microseconds;
        }
        (*files.inner).xSleep.map_or(0, |sleep| sleep(files.inner, microseconds))
    }
}
