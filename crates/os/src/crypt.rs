//! The C library's `crypt`. It is looked for when it is first needed, so Inlay runs where there is none.

use std::ffi::{CStr, c_char};
use std::sync::{Mutex, OnceLock};
use std::{io, mem};

use crate::{Bytes, System, lock};

type Crypt = unsafe extern "C" fn(*const c_char, *const c_char) -> *const c_char;

fn find() -> Option<Crypt> {
    // SAFETY: the names end in a zero, the library is never closed, and POSIX gives the function this signature.
    unsafe {
        let libraries = [c"libcrypt.so.1", c"libcrypt.so.2"].into_iter();
        let library =
            libraries.map(|name| libc::dlopen(name.as_ptr(), libc::RTLD_NOW)).find(|found| !found.is_null())?;
        mem::transmute::<*mut libc::c_void, Option<Crypt>>(libc::dlsym(library, c"crypt".as_ptr()))
    }
}

impl System {
    /// `None` if the system has no such function. A salt that names a method may ask for hours of work that no limit
    /// could stop, so only the command takes one.
    pub fn crypt(&self, key: &CStr, salt: &CStr) -> io::Result<Option<Bytes>> {
        static FUNCTION: OnceLock<Option<Crypt>> = OnceLock::new();
        static RESULT: Mutex<()> = Mutex::new(());
        if matches!(salt.to_bytes(), [b'$' | b'_', ..]) {
            self.require_process()?;
        }
        let Some(crypt) = FUNCTION.get_or_init(find) else { return Ok(None) };
        let _result = lock(&RESULT);
        // SAFETY: both texts end in a zero. The result is null or a text that lasts until the next call, and under the
        // lock it is copied before that.
        let hash = unsafe {
            let hash = crypt(key.as_ptr(), salt.as_ptr());
            (!hash.is_null()).then(|| CStr::from_ptr(hash).to_bytes())
        };
        match hash {
            None | Some([b'*', ..]) => Err(io::Error::from_raw_os_error(libc::EINVAL)),
            Some(hash) => Ok(Some(hash.to_vec())),
        }
    }
}
