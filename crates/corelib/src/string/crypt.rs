//! `String#crypt`.

use std::ffi::CString;

use crate::encoding::require_ascii_compatible;
use crate::io::failure::OrRaise;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(class::STRING, &[method!("crypt", crypt)]);

/// Roughly what the oldest method takes.
const CRYPT_NANOSECONDS: usize = 10_000;

/// `crypt(salt) -> String`
fn crypt<'s>(cx: &mut Cx<'s>, this: Str<'s>, salt: Str<'s>) -> Result<Str<'s>> {
    require_ascii_compatible(cx, this)?;
    require_ascii_compatible(cx, salt)?;
    cx.work(CRYPT_NANOSECONDS)?;
    let _copies = Claim::new(cx, this.len(cx) + salt.len(cx))?;
    let salt = CString::new(salt.bytes(cx).split(|&byte| byte == 0).next().unwrap_or_default()).unwrap_or_default();
    if salt.count_bytes() < 2 {
        return Err(cx.argument_error("salt too short (need >=2 bytes)"));
    }
    let key = CString::new(this.bytes(cx)).map_err(|_| cx.argument_error("string contains null byte"))?;
    let hash = cx.os().crypt(&key, &salt).or_raise(cx, "crypt")?;
    let hash = hash.ok_or_else(|| cx.not_implemented("crypt() function is unimplemented on this machine"))?;
    cx.string_in(Encoding::BINARY, hash)
}
