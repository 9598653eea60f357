//! Copying one open database into another, some pages at a time.
//!
//! Invariant: no statement of the target runs while it is half copied. SQLite requires that, but does not check it.

use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use super::connection::Shared;
use super::{Code, Connection, Host, Result, ffi};

pub struct Backup {
    handle: NonNull<ffi::sqlite3_backup>,
    /// The target and the source.
    ends: ManuallyDrop<[Connection; 2]>,
    /// Whether it is this that has the target half copied.
    is_under_way: bool,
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
        Ok(Backup { handle, ends: ManuallyDrop::new([target.clone(), source.clone()]), is_under_way: false })
    }

    /// Runs `body` on the handle, which is valid and locked meanwhile, and on the target.
    fn enter<R>(
        &self,
        host: Option<&mut dyn Host>,
        body: impl FnOnce(*mut ffi::sqlite3_backup, &Shared) -> Result<R>,
    ) -> Result<R> {
        let [Connection(target), Connection(source)] = &*self.ends;
        source.enter(None, |_| target.enter(host, |_| body(self.handle.as_ptr(), target)))
    }

    /// Copies so many pages, or all. It gives SQLite's code, the pages that remain, and how many there are.
    pub fn step(&mut self, host: &mut dyn Host, pages: i32) -> Result<[i32; 3]> {
        // SAFETY: see `enter`.
        let [code, remaining, all] = self.enter(Some(host), |handle, target| unsafe {
            if !self.is_under_way && (target.is_half_copied.get() || has_running_statement(target.handle.get())) {
                return Err(Code(ffi::SQLITE_LOCKED));
            }
            target.is_half_copied.set(true);
            let code = ffi::sqlite3_backup_step(handle, pages);
            target.is_half_copied.set(code != ffi::SQLITE_DONE);
            Ok([code, ffi::sqlite3_backup_remaining(handle), ffi::sqlite3_backup_pagecount(handle)])
        })?;
        self.is_under_way = code != ffi::SQLITE_DONE;
        Ok([code, remaining, all])
    }
}

/// # Safety
/// `connection` must be open and locked.
unsafe fn has_running_statement(connection: *mut ffi::sqlite3) -> bool {
    // SAFETY: the caller's promise, and each statement is one that the connection has just listed.
    unsafe {
        let after = |statement| NonNull::new(ffi::sqlite3_next_stmt(connection, statement));
        let mut statements = std::iter::successors(after(ptr::null_mut()), |statement| after(statement.as_ptr()));
        statements.any(|statement| ffi::sqlite3_stmt_busy(statement.as_ptr()) != 0)
    }
}

impl Drop for Backup {
    fn drop(&mut self) {
        let ended = self.enter(None, |handle, target| {
            target.is_half_copied.update(|is_half_copied| is_half_copied && !self.is_under_way);
            // SAFETY: nothing uses the handle again.
            Ok(unsafe { ffi::sqlite3_backup_finish(handle) })
        });
        // If it cannot be ended now, its connections must never close.
        if ended.is_ok() {
            // SAFETY: nothing uses them again.
            unsafe { ManuallyDrop::drop(&mut self.ends) };
        }
    }
}
