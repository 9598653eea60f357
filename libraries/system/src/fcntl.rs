//! `fcntl`: the system's numbers for `IO#fcntl`.

use inlay_corelib::library::prelude::*;

const NUMBERS: &[(&str, i32)] = &[
    ("F_DUPFD", libc::F_DUPFD),
    ("F_DUPFD_CLOEXEC", libc::F_DUPFD_CLOEXEC),
    ("F_GETFD", libc::F_GETFD),
    ("F_SETFD", libc::F_SETFD),
    ("F_GETFL", libc::F_GETFL),
    ("F_SETFL", libc::F_SETFL),
    ("F_GETLK", libc::F_GETLK),
    ("F_SETLK", libc::F_SETLK),
    ("F_SETLKW", libc::F_SETLKW),
    ("F_RDLCK", libc::F_RDLCK),
    ("F_WRLCK", libc::F_WRLCK),
    ("F_UNLCK", libc::F_UNLCK),
    ("F_GETPIPE_SZ", libc::F_GETPIPE_SZ),
    ("F_SETPIPE_SZ", libc::F_SETPIPE_SZ),
    ("FD_CLOEXEC", libc::FD_CLOEXEC),
    ("O_ACCMODE", libc::O_ACCMODE),
    ("O_RDONLY", libc::O_RDONLY),
    ("O_WRONLY", libc::O_WRONLY),
    ("O_RDWR", libc::O_RDWR),
    ("O_APPEND", libc::O_APPEND),
    ("O_CREAT", libc::O_CREAT),
    ("O_EXCL", libc::O_EXCL),
    ("O_TRUNC", libc::O_TRUNC),
    ("O_NOCTTY", libc::O_NOCTTY),
    ("O_NONBLOCK", libc::O_NONBLOCK),
    ("O_NDELAY", libc::O_NONBLOCK),
];

pub fn define(cx: &mut Cx<'_>) -> Result<()> {
    let module = Definition::module("Fcntl", &[]).make(cx)?;
    for &(name, number) in NUMBERS {
        module.set_constant(cx, cx.intern(name.as_bytes())?, Value::from(number))?;
    }
    Ok(())
}
