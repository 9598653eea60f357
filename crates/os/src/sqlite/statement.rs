//! Prepared statements.

use std::ffi::{CStr, c_int};
use std::ptr::{self, NonNull};

use super::{Code, Connection, Datum, Host, Result, bytes_of, check, ffi, slice_of};

pub struct Statement {
    handle: NonNull<ffi::sqlite3_stmt>,
    connection: Connection,
}

// SAFETY: it is used only under its connection's mutex.
unsafe impl Send for Statement {}

impl Connection {
    /// The first statement of `sql`, if there is one, and how many bytes it takes.
    pub fn prepare(&self, host: &mut dyn Host, sql: &[u8]) -> Result<(Option<Statement>, usize)> {
        let len = c_int::try_from(sql.len()).map_err(|_| Code(ffi::SQLITE_TOOBIG))?;
        // SAFETY: SQLite reads no more than `len` bytes, and points the tail among them or just past them.
        self.0.enter_data(host, |connection| unsafe {
            let (mut handle, start) =
                (ptr::null_mut(), if sql.is_empty() { c"".as_ptr() } else { sql.as_ptr().cast() });
            let mut tail = start;
            check(ffi::sqlite3_prepare_v2(connection, start, len, &mut handle, &mut tail))?;
            let statement = NonNull::new(handle).map(|handle| Statement { handle, connection: self.clone() });
            Ok((statement, tail.addr() - start.addr()))
        })
    }
}

/// # Safety
/// `handle` must be a statement whose connection is locked.
pub(super) unsafe fn expanded_sql(handle: *mut ffi::sqlite3_stmt) -> Vec<u8> {
    // SAFETY: the caller's promise. The text is ours to free.
    unsafe {
        let text = ffi::sqlite3_expanded_sql(handle);
        let sql = bytes_of(text).unwrap_or_default().to_vec();
        ffi::sqlite3_free(text.cast());
        sql
    }
}

impl Statement {
    /// Runs `body` on the handle, which is valid and locked meanwhile.
    fn read<R>(&self, body: impl FnOnce(*mut ffi::sqlite3_stmt) -> R) -> R {
        self.connection.0.locked(|_| body(self.handle.as_ptr()))
    }

    fn change<R>(&mut self, body: impl FnOnce(*mut ffi::sqlite3_stmt) -> Result<R>) -> Result<R> {
        self.connection.0.enter(None, |_| body(self.handle.as_ptr()))
    }

    /// Runs it to its next row, and returns whether there is one. After a busy database it can be stepped again.
    pub fn step(&mut self, host: &mut dyn Host) -> Result<bool> {
        // SAFETY: see `read`.
        self.connection.0.enter_data(host, |_| match unsafe { ffi::sqlite3_step(self.handle.as_ptr()) } {
            ffi::SQLITE_ROW => Ok(true),
            ffi::SQLITE_DONE => Ok(false),
            code => Err(Code(code)),
        })
    }

    /// Takes it back to its start. The error of its last step is not repeated.
    pub fn reset(&mut self) -> Result<()> {
        // SAFETY: see `read`.
        self.change(|handle| Ok(unsafe { ffi::sqlite3_reset(handle) })).map(drop)
    }

    pub fn clear_bindings(&mut self) -> Result<()> {
        // SAFETY: see `read`.
        self.change(|handle| check(unsafe { ffi::sqlite3_clear_bindings(handle) }))
    }

    /// Binds the parameter at `index`, from one.
    pub fn bind(&mut self, index: i32, datum: &Datum<'_>) -> Result<()> {
        // SAFETY: see `read`. SQLite checks the index, and copies the bytes.
        self.change(|handle| unsafe {
            check(match datum {
                Datum::Null => ffi::sqlite3_bind_null(handle, index),
                Datum::Integer(number) => ffi::sqlite3_bind_int64(handle, index, *number),
                Datum::Float(number) => ffi::sqlite3_bind_double(handle, index, *number),
                Datum::Text(text) => {
                    let start = if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() };
                    ffi::sqlite3_bind_text64(
                        handle,
                        index,
                        start,
                        text.len() as u64,
                        ffi::SQLITE_TRANSIENT(),
                        ffi::SQLITE_UTF8 as u8,
                    )
                }
                Datum::Blob(bytes) => ffi::sqlite3_bind_blob64(
                    handle,
                    index,
                    bytes.as_ptr().cast(),
                    bytes.len() as u64,
                    ffi::SQLITE_TRANSIENT(),
                ),
            })
        })
    }

    /// One column of the current row. Only a call that needs `&mut self` ends or converts what that points to.
    pub fn column(&mut self, index: i32) -> Datum<'_> {
        // SAFETY: see `read`. SQLite checks the index, and the length is asked for after the conversion.
        self.read(|handle| unsafe {
            let len = || ffi::sqlite3_column_bytes(handle, index);
            match ffi::sqlite3_column_type(handle, index) {
                ffi::SQLITE_INTEGER => Datum::Integer(ffi::sqlite3_column_int64(handle, index)),
                ffi::SQLITE_FLOAT => Datum::Float(ffi::sqlite3_column_double(handle, index)),
                ffi::SQLITE_TEXT => Datum::Text(slice_of(ffi::sqlite3_column_text(handle, index), len())),
                ffi::SQLITE_BLOB => Datum::Blob(slice_of(ffi::sqlite3_column_blob(handle, index).cast(), len())),
                _ => Datum::Null,
            }
        })
    }

    pub fn column_count(&self) -> i32 {
        // SAFETY: see `read`.
        self.read(|handle| unsafe { ffi::sqlite3_column_count(handle) })
    }

    /// A column's name, its declared type and its database.
    pub fn describe_column(&self, index: i32) -> [Option<Vec<u8>>; 3] {
        let questions = [ffi::sqlite3_column_name, ffi::sqlite3_column_decltype, ffi::sqlite3_column_database_name];
        // SAFETY: see `read`. Each text is copied at once.
        self.read(|handle| questions.map(|ask| unsafe { bytes_of(ask(handle, index)) }.map(<[u8]>::to_vec)))
    }

    pub fn parameter_count(&self) -> i32 {
        // SAFETY: see `read`.
        self.read(|handle| unsafe { ffi::sqlite3_bind_parameter_count(handle) })
    }

    /// The index of a named parameter, or zero.
    pub fn parameter_index(&self, name: &CStr) -> i32 {
        // SAFETY: see `read`.
        self.read(|handle| unsafe { ffi::sqlite3_bind_parameter_index(handle, name.as_ptr()) })
    }

    /// Its text, with its parameters' values in their places if it `is_expanded`.
    pub fn sql(&self, is_expanded: bool) -> Vec<u8> {
        // SAFETY: see `read`.
        self.read(|handle| unsafe {
            if is_expanded {
                expanded_sql(handle)
            } else {
                bytes_of(ffi::sqlite3_sql(handle)).unwrap_or_default().to_vec()
            }
        })
    }

    pub fn counter(&mut self, counter: i32) -> Result<i32> {
        // SAFETY: see `read`. This build checks the counter.
        self.change(|handle| Ok(unsafe { ffi::sqlite3_stmt_status(handle, counter, 0) }))
    }
}

impl Drop for Statement {
    fn drop(&mut self) {
        let (handle, shared) = (self.handle.as_ptr(), &self.connection.0);
        // SAFETY: nothing uses the handle again.
        if shared.enter(None, |_| Ok(unsafe { ffi::sqlite3_finalize(handle) })).is_err() {
            shared.locked(|_| shared.dropped.borrow_mut().push(handle));
        }
    }
}
