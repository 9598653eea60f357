//! SQLite, behind a safe interface. It opens files and takes memory by itself, so both are checked here.
//!
//! Invariant: SQLite calls back only during a call that was given a [`Host`], and only that host.

mod backup;
mod callbacks;
mod connection;
mod files;
mod math;
mod memory;
mod statement;

use std::borrow::Cow;
use std::ffi::{CStr, c_char};

use libsqlite3_sys as ffi;

pub use self::backup::Backup;
pub use self::connection::Connection;
pub use self::statement::Statement;

/// One of SQLite's result codes that is not a success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub i32);

pub type Result<T> = std::result::Result<T, Code>;

#[derive(Clone, Debug, PartialEq)]
pub enum Datum<'a> {
    Null,
    Integer(i64),
    Float(f64),
    Text(Cow<'a, [u8]>),
    Blob(Cow<'a, [u8]>),
}

/// What SQLite asks of its host. Functions and collations are known by the numbers that they were defined with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Function(u32),
    /// A row for one group of an aggregate, and then that group's result.
    Step {
        function: u32,
        group: u32,
    },
    Finish {
        function: u32,
        group: u32,
    },
    Collate(u32),
    Authorize,
    Trace,
}

pub trait Host {
    /// Is told of about `nanoseconds` of work and of the memory that the connection holds. It returns whether to go on.
    fn progress(&mut self, nanoseconds: usize, bytes: usize) -> bool;

    /// `None` makes the statement fail.
    fn answer(&mut self, question: Question, arguments: &[Datum<'_>]) -> Option<Datum<'static>>;
}

fn check(code: i32) -> Result<()> {
    if code == ffi::SQLITE_OK { Ok(()) } else { Err(Code(code)) }
}

/// # Safety
/// `text` must be null or a C string that lasts for `'a`.
unsafe fn bytes_of<'a>(text: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes())
}

/// # Safety
/// `start` must point to `len` bytes that last for `'a`, unless there are none or it is null.
unsafe fn slice_of<'a>(start: *const u8, len: i32) -> Cow<'a, [u8]> {
    if start.is_null() || len <= 0 {
        return Cow::Borrowed(&[]);
    }
    // SAFETY: the caller's promise.
    Cow::Borrowed(unsafe { std::slice::from_raw_parts(start, len as usize) })
}

impl Code {
    pub fn describe(self) -> Vec<u8> {
        // SAFETY: SQLite has a static text for any number.
        unsafe { bytes_of(ffi::sqlite3_errstr(self.0)) }.unwrap_or_default().to_vec()
    }
}

/// The version, as text and as a number.
pub fn version() -> (String, i32) {
    (ffi::SQLITE_VERSION.to_string_lossy().into_owned(), ffi::SQLITE_VERSION_NUMBER)
}

/// Whether `sql` ends with a whole statement.
pub fn is_complete(sql: &CStr) -> bool {
    // SAFETY: it only reads the string.
    unsafe { ffi::sqlite3_complete(sql.as_ptr()) != 0 }
}

/// One of the process's counters, as it is and at its highest.
pub fn status(counter: i32, resets: bool) -> Result<[i64; 2]> {
    memory::start_counting();
    let [mut now, mut highest] = [0; 2];
    // SAFETY: it checks the counter, and writes only those two.
    check(unsafe { ffi::sqlite3_status64(counter, &mut now, &mut highest, resets.into()) }).map(|()| [now, highest])
}
