//! Copying one open database into another, some pages at a time.

use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::{Code, Connection, Host, Result, ffi};

pub struct Backup {
    handle: NonNull<ffi::sqlite3_backup>,
    /// The target and the source.
    ends: ManuallyDrop<[Connection; 2]>,
}

// SAFETY: it is used only under the mutexes of both its connections.
unsafe impl Send for Backup {}

impl Backup {
    pub fn new(target: &Connection, target_name: &CStr, source: &Connection, source_name: &CStr) -> Result<Backup> {
        let handle = source.0.enter(None, |from| {
            // SAFETY: both are open and locked, and the names are C strings.
            target.0.enter(None, |to| unsafe {
                NonNull::new(ffi::sqlite3_backup_init(to, target_name.as_ptr(), from, source_name.as_ptr()))
                    .ok_or_else(|| Code(ffi::sqlite3_errcode(to)))
            })
        })?;
        Ok(Backup { handle, ends: ManuallyDrop::new([target.clone(), source.clone()]) })
    }

    /// Runs `body` on the handle, which is valid and locked meanwhile.
    fn enter<R>(&mut self, host: Option<&mut dyn Host>, body: impl FnOnce(*mut ffi::sqlite3_backup) -> R) -> Result<R> {
        self.ends[1].0.enter(None, |_| self.ends[0].0.enter(host, |_| Ok(body(self.handle.as_ptr()))))
    }

    /// Copies so many pages, or all. It gives SQLite's code, the pages that remain, and how many there are.
    pub fn step(&mut self, host: &mut dyn Host, pages: i32) -> Result<[i32; 3]> {
        // SAFETY: see `enter`.
        self.enter(Some(host), |handle| unsafe {
            [
                ffi::sqlite3_backup_step(handle, pages),
                ffi::sqlite3_backup_remaining(handle),
                ffi::sqlite3_backup_pagecount(handle),
            ]
        })
    }
}

impl Drop for Backup {
    fn drop(&mut self) {
        // SAFETY: nothing uses the handle again. If it cannot be ended now, its connections must never close.
        if self.enter(None, |handle| unsafe { ffi::sqlite3_backup_finish(handle) }).is_ok() {
            // SAFETY: nothing uses them again.
            unsafe { ManuallyDrop::drop(&mut self.ends) };
        }
    }
}
