//! A connection, and the one way into SQLite for it and its statements.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::{self, NonNull};
use std::sync::Arc;

use super::files::Files;
use super::memory::{self, Meter};
use super::{Code, Host, Result, bytes_of, callbacks, check, ffi};
use crate::System;

/// How many of SQLite's instructions run between two reports of progress, and about how long each takes.
pub(super) const PROGRESS_INTERVAL: c_int = 500;
pub(super) const INSTRUCTION_NANOSECONDS: usize = 20;

/// It closes when its last statement has gone too.
#[derive(Clone)]
pub struct Connection(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub handle: Cell<*mut ffi::sqlite3>,
    files: *mut Files,
    meter: Meter,
    /// That of the innermost call, but for while it is being asked something.
    host: Cell<Option<NonNull<dyn Host>>>,
    panic: Cell<Option<Box<dyn Any + Send>>>,
    pub is_confined: bool,
    pub asks_authority: Cell<bool>,
    /// A callback is running from which SQLite allows no use of the connection.
    pub is_out_of_use: Cell<bool>,
    /// The statements that were dropped meanwhile.
    pub dropped: RefCell<Vec<*mut ffi::sqlite3_stmt>>,
    /// A backup into it has begun and not ended.
    pub is_half_copied: Cell<bool>,
    pub wants_to_wait: Cell<bool>,
    pub groups: Cell<u32>,
}

// SAFETY: the connection is in SQLite's serialized mode, and all the cells are used only under its recursive mutex.
unsafe impl Send for Shared {}
// SAFETY: as above.
unsafe impl Sync for Shared {}

impl Shared {
    /// Runs `body`, which must not panic, under the connection's mutex.
    pub fn locked<R>(&self, body: impl FnOnce(*mut ffi::sqlite3) -> R) -> R {
        // SAFETY: the connection is open. While it is opening its handle is null, and so is the mutex, which is allowed.
        unsafe {
            let mutex =
                if self.handle.get().is_null() { ptr::null_mut() } else { ffi::sqlite3_db_mutex(self.handle.get()) };
            ffi::sqlite3_mutex_enter(mutex);
            let result = Meter::during(Some(&self.meter), || body(self.handle.get()));
            ffi::sqlite3_mutex_leave(mutex);
            result
        }
    }

    /// Runs `body`, which changes the connection and may call back.
    pub fn enter<R>(
        &self,
        host: Option<&mut dyn Host>,
        body: impl FnOnce(*mut ffi::sqlite3) -> Result<R>,
    ) -> Result<R> {
        // SAFETY: only the lifetime changes, and the pointer is taken back before that ends.
        let host =
            host.map(|host| unsafe { std::mem::transmute::<NonNull<dyn Host + '_>, NonNull<dyn Host>>(host.into()) });
        let (outcome, panic) = self.locked(|handle| {
            if self.is_out_of_use.get() {
                return (Err(Code(ffi::SQLITE_MISUSE)), None);
            }
            // SAFETY: their owners have gone.
            self.dropped.take().into_iter().for_each(|statement| _ = unsafe { ffi::sqlite3_finalize(statement) });
            let outer = self.host.replace(host);
            let outcome = body(handle);
            self.host.set(outer);
            (outcome, self.panic.take())
        });
        panic.map_or(outcome, |panic| resume_unwind(panic))
    }

    /// As `enter`, for a `body` that reads or writes the database.
    pub fn enter_data<R>(&self, host: &mut dyn Host, body: impl FnOnce(*mut ffi::sqlite3) -> Result<R>) -> Result<R> {
        self.enter(
            Some(host),
            |handle| if self.is_half_copied.get() { Err(Code(ffi::SQLITE_LOCKED)) } else { body(handle) },
        )
    }

    /// Asks the host of the running call, if there is one. A panic waits until SQLite has returned.
    pub fn ask<R>(&self, question: impl FnOnce(&mut dyn Host) -> R) -> Option<R> {
        let mut host = self.host.take()?;
        // SAFETY: `enter` has it borrowed, and it has been taken out of the only place that it can be reached from.
        let outcome = Meter::during(None, || catch_unwind(AssertUnwindSafe(|| question(unsafe { host.as_mut() }))));
        self.host.set(outcome.is_ok().then_some(host));
        outcome.map_err(|panic| self.panic.set(Some(panic))).ok()
    }

    /// The same, where SQLite is in no state to be used.
    pub fn ask_aside<R>(&self, question: impl FnOnce(&mut dyn Host) -> R) -> Option<R> {
        let was_out_of_use = self.is_out_of_use.replace(true);
        let answer = self.ask(question);
        self.is_out_of_use.set(was_out_of_use);
        answer
    }

    /// Returns whether to go on.
    pub fn progress(&self, nanoseconds: usize) -> bool {
        self.ask_aside(|host| host.progress(nanoseconds, self.meter.bytes())).unwrap_or(true)
    }

    pub fn as_argument(&self) -> *mut c_void {
        ptr::from_ref(self).cast_mut().cast()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: each statement and backup keeps this alive, so none is left but those that wait here.
        unsafe {
            self.dropped.take().into_iter().for_each(|statement| _ = ffi::sqlite3_finalize(statement));
            if Meter::during(None, || ffi::sqlite3_close(self.handle.get())) == ffi::SQLITE_OK {
                Files::withdraw(self.files);
            }
        }
    }
}

impl Connection {
    /// Opens a database with SQLite's `flags`, on the file system named `vfs` if there is one. Its memory is held to
    /// `most_bytes`. A confined VM has only its folders: no URI, no other file system, and no cache in common.
    pub fn open(
        system: &System,
        name: &CStr,
        mut flags: i32,
        vfs: Option<&CStr>,
        most_bytes: Option<usize>,
    ) -> Result<Connection> {
        let (is_counted, is_confined) = (memory::start_counting(), !system.is_unconfined());
        if (most_bytes.is_some() && !is_counted)
            || (is_confined && (vfs.is_some() || callbacks::is_uri(name.to_bytes())))
        {
            return Err(Code(ffi::SQLITE_AUTH));
        }
        flags = flags & !ffi::SQLITE_OPEN_NOMUTEX | ffi::SQLITE_OPEN_FULLMUTEX;
        if is_confined {
            flags = flags & !ffi::SQLITE_OPEN_SHAREDCACHE | ffi::SQLITE_OPEN_PRIVATECACHE;
        }
        // Only connections on the same file system can share a cache, so those have SQLite's.
        let asks_to_share = callbacks::is_uri(name.to_bytes()) && name.to_string_lossy().contains("cache=shared");
        let shares_cache = flags & ffi::SQLITE_OPEN_SHAREDCACHE != 0 || asks_to_share;
        let files = Files::register(system).ok_or(Code(ffi::SQLITE_NOMEM))?;
        let (host, panic, asks_authority, is_out_of_use, dropped, wants_to_wait, groups) = Default::default();
        let (handle, meter) = (Cell::new(ptr::null_mut()), Meter::new(most_bytes));
        let shared = Arc::new(Shared {
            handle,
            files,
            meter,
            host,
            panic,
            is_confined,
            asks_authority,
            is_out_of_use,
            dropped,
            is_half_copied: Cell::new(false),
            wants_to_wait,
            groups,
        });
        // SAFETY: the names are C strings, and nothing else has the files yet. A handle that failed is closed on drop.
        shared.enter(None, |_| unsafe {
            (*files).owner = Arc::as_ptr(&shared);
            let vfs = vfs.or((!shares_cache).then_some(&(*files).name)).map_or(ptr::null(), CStr::as_ptr);
            check(ffi::sqlite3_open_v2(name.as_ptr(), shared.handle.as_ptr(), flags, vfs))
        })?;
        let connection = Connection(shared);
        connection.set_up().map(|()| connection)
    }

    fn set_up(&self) -> Result<()> {
        let shared = &*self.0;
        // This build has foreign keys on, which SQLite's users do not expect.
        self.configure(ffi::SQLITE_DBCONFIG_ENABLE_FKEY, false)?;
        self.configure(ffi::SQLITE_DBCONFIG_DEFENSIVE, shared.is_confined)?;
        // SAFETY: the callbacks get `shared`, which outlives the connection.
        shared.enter(None, |handle| unsafe {
            if shared.is_confined {
                check(ffi::sqlite3_exec(
                    handle,
                    c"PRAGMA temp_store = MEMORY".as_ptr(),
                    None,
                    ptr::null_mut(),
                    ptr::null_mut(),
                ))?;
                ffi::sqlite3_limit(handle, ffi::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1000);
            }
            super::math::define(handle)?;
            ffi::sqlite3_progress_handler(handle, PROGRESS_INTERVAL, Some(callbacks::progress), shared.as_argument());
            check(ffi::sqlite3_set_authorizer(handle, Some(callbacks::authorize), shared.as_argument()))
        })
    }

    fn configure(&self, option: c_int, is_on: bool) -> Result<()> {
        self.0.enter(None, |handle| {
            // SAFETY: each option that is given here takes an integer and a pointer that may be null.
            check(unsafe { ffi::sqlite3_db_config(handle, option, c_int::from(is_on), ptr::null_mut::<c_int>()) })
        })
    }

    /// Has double quotes mean only a name.
    pub fn be_strict(&self) -> Result<()> {
        self.configure(ffi::SQLITE_DBCONFIG_DQS_DDL, false)?;
        self.configure(ffi::SQLITE_DBCONFIG_DQS_DML, false)
    }

    /// The memory that it holds, or `None` if it has been refused some since this was last asked.
    pub fn bytes(&self) -> Option<usize> {
        self.0.locked(|_| (!self.0.meter.has_refused.take()).then(|| self.0.meter.bytes()))
    }

    /// The code, the message and the offset in the SQL of the last call.
    pub fn last_error(&self) -> (i32, Vec<u8>, i32) {
        // SAFETY: the message is copied under the mutex.
        self.0.locked(|handle| unsafe {
            let message = bytes_of(ffi::sqlite3_errmsg(handle)).unwrap_or_default().to_vec();
            (ffi::sqlite3_errcode(handle), message, ffi::sqlite3_error_offset(handle))
        })
    }

    /// The rows that the last statement changed, those that all have, and the id of the last that was inserted.
    pub fn changes(&self) -> [i64; 3] {
        // SAFETY: these only read the connection.
        self.0.locked(|handle| unsafe {
            [
                ffi::sqlite3_changes64(handle),
                ffi::sqlite3_total_changes64(handle),
                ffi::sqlite3_last_insert_rowid(handle),
            ]
        })
    }

    pub fn is_in_transaction(&self) -> bool {
        // SAFETY: as above.
        self.0.locked(|handle| unsafe { ffi::sqlite3_get_autocommit(handle) } == 0)
    }

    pub fn file_name(&self, database: &CStr) -> Option<Vec<u8>> {
        self.0.locked(|handle| {
            // SAFETY: the name is copied under the mutex.
            unsafe { bytes_of(ffi::sqlite3_db_filename(handle, database.as_ptr())) }.map(<[u8]>::to_vec)
        })
    }

    pub fn interrupt(&self) {
        // SAFETY: it only sets a flag.
        self.0.locked(|handle| unsafe { ffi::sqlite3_interrupt(handle) });
    }

    pub fn use_extended_codes(&self, is_on: bool) -> Result<()> {
        // SAFETY: as above.
        self.0.enter(None, |handle| check(unsafe { ffi::sqlite3_extended_result_codes(handle, is_on.into()) }))
    }

    /// Has SQLite itself wait so long for a lock.
    pub fn set_busy_timeout(&self, milliseconds: i32) -> Result<()> {
        // SAFETY: as above.
        self.0.enter(None, |handle| check(unsafe { ffi::sqlite3_busy_timeout(handle, milliseconds) }))
    }

    /// Has a call that finds a lock fail at once, and [say](Self::wanted_to_wait) whether it may be tried again.
    pub fn leave_waiting_to_host(&self) -> Result<()> {
        self.0.enter(None, |handle| {
            // SAFETY: as in `set_up`.
            check(unsafe { ffi::sqlite3_busy_handler(handle, Some(callbacks::busy), self.0.as_argument()) })
        })
    }

    /// Whether SQLite has wished to wait since this was last asked. It does not where that would be a deadlock.
    pub fn wanted_to_wait(&self) -> bool {
        self.0.locked(|_| self.0.wants_to_wait.take())
    }
}
