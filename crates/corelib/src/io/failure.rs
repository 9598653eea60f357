//! From the system's errors to Ruby's.

use std::io;

use crate::exception::errno::{system_error, system_error_in};
use crate::prelude::*;

/// Raises the Errno of a failed system call.
pub trait OrRaise<T> {
    /// The message ends with `detail`, unless that is empty.
    fn or_raise(self, cx: &mut Cx<'_>, detail: impl AsRef<[u8]>) -> Result<T>;

    /// The message also has the name that Ruby gives the operation.
    fn or_raise_in(self, cx: &mut Cx<'_>, function: &str, detail: impl AsRef<[u8]>) -> Result<T>;
}

impl<T> OrRaise<T> for io::Result<T> {
    #[inline]
    fn or_raise(self, cx: &mut Cx<'_>, detail: impl AsRef<[u8]>) -> Result<T> {
        self.map_err(|error| system_error(cx, &error, detail))
    }

    #[inline]
    fn or_raise_in(self, cx: &mut Cx<'_>, function: &str, detail: impl AsRef<[u8]>) -> Result<T> {
        self.map_err(|error| system_error_in(cx, &error, function, detail))
    }
}

/// Raises the Errno with this number.
#[cold]
pub fn errno(cx: &mut Cx<'_>, number: i32, detail: &str) -> Error {
    system_error(cx, &io::Error::from_raw_os_error(number), detail)
}

#[cold]
pub fn io_error(cx: &Cx<'_>, message: &str) -> Error {
    cx.error(class::IO_ERROR, message)
}

#[cold]
pub fn end_of_file(cx: &Cx<'_>) -> Error {
    cx.error(class::EOF_ERROR, "end of file reached")
}

/// Raises one of the classes under IO that `io/wait` defines.
#[cold]
pub fn wait_error(cx: &mut Cx<'_>, name: Sym, message: &str) -> Error {
    let mut make = || {
        let class = cx.module(class::IO).constant(cx, name)?;
        cx.call(class, sym!("new"), &[cx.string(message)?.value()])
    };
    make().map_or_else(|error| error, |exception| cx.raise(exception))
}
