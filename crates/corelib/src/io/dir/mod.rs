//! Dir, and matching file names.

mod glob;
mod pattern;

pub use self::pattern::Flags;
use self::pattern::{STEP_NANOSECONDS, any_expansion, claim_parts, matches_path};
use super::codec::transcode;
use super::failure::OrRaise;
use super::file::change::Bits;
use super::file::stat::Subject;
use super::path::{PathName, home_of, path_string};
use super::stream::Io;
use crate::encoding;
use crate::numeric::CInt;
use crate::os::{Bytes, FileType};
use crate::prelude::*;
use crate::support::call::given;

pub static METHODS: Topic = Topic::new(
    class::DIR,
    &[
        method!("pwd", current).singleton(),
        method!("getwd", current).singleton(),
        method!("home", home).singleton(),
        method!("exist?", exists).singleton(),
        method!("mkdir", make).singleton(),
        method!("rmdir", remove).singleton(),
        method!("delete", remove).singleton(),
        method!("unlink", remove).singleton(),
        method!("chroot", set_root).singleton(),
        method!("__enter", enter).singleton(),
        method!("__enter_descriptor", enter_descriptor).singleton(),
        method!("__list", list).singleton(),
        method!("__list_open", list_open).singleton(),
        method!("__glob", glob).singleton(),
    ],
);

/// `Dir.pwd -> String`
fn current<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Str<'s>> {
    cx.os().current_folder().or_raise(cx, "getcwd").and_then(|folder| cx.string(folder))
}

/// `Dir.home(user = nil) -> String`
fn home<'s>(cx: &mut Cx<'s>, _: Value<'s>, user: Option<Value<'s>>) -> Result<Str<'s>> {
    let user = given(user).map(|user| cx.to_str(user)).transpose()?;
    cx.string(home_of(cx, user.map_or(b"", |user| user.bytes(cx)))?)
}

/// `Dir.exist?(path) -> bool`
fn exists<'s>(cx: &mut Cx<'s>, _: Value<'s>, subject: Subject) -> Result<bool> {
    Ok(subject.stat(cx).is_some_and(|stat| stat.is_dir()))
}

/// `Dir.mkdir(path, bits = 0777) -> 0`
fn make<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(path): PathName, bits: Option<Bits>) -> Result<i64> {
    cx.os().make_folder(&path, bits.map_or(0o777, |bits| bits.0)).or_raise_in(cx, "dir_s_mkdir", path).map(|()| 0)
}

/// `Dir.rmdir(path) -> 0`
fn remove<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(path): PathName) -> Result<i64> {
    cx.os().remove_folder(&path).or_raise_in(cx, "dir_s_rmdir", path).map(|()| 0)
}

/// `Dir.chroot(path) -> 0`
fn set_root<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(path): PathName) -> Result<i64> {
    cx.os().set_root(&path).or_raise_in(cx, "dir_s_chroot", path).map(|()| 0)
}

/// `Dir.__enter(path) -> 0`
fn enter<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(path): PathName) -> Result<i64> {
    cx.os().set_current_folder(&path).or_raise_in(cx, "dir_chdir0", path).map(|()| 0)
}

/// `Dir.__enter_descriptor(number) -> 0`
fn enter_descriptor<'s>(cx: &mut Cx<'s>, _: Value<'s>, CInt(number): CInt) -> Result<i64> {
    cx.os().descriptor(number).and_then(|folder| folder.enter(cx.os())).or_raise(cx, "fchdir").map(|()| 0)
}

/// `Dir.__list(path, encoding) -> Array`, with `.` and `..`.
fn list<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(path): PathName, encoding: Value<'s>) -> Result<Array<'s>> {
    let entries = cx.os().list_folder(&path).or_raise_in(cx, "dir_initialize", path)?;
    names_of(cx, entries, encoding)
}

/// `Dir.__list_open(file, encoding) -> Array`
fn list_open<'s>(cx: &mut Cx<'s>, _: Value<'s>, folder: Io<'s>, encoding: Value<'s>) -> Result<Array<'s>> {
    let entries = folder.system(cx, |_, folder| folder.list_folder())?;
    names_of(cx, entries, encoding)
}

fn names_of<'s>(cx: &mut Cx<'s>, entries: Vec<(Bytes, FileType)>, encoding: Value<'s>) -> Result<Array<'s>> {
    let defaults = encoding::defaults(cx);
    let encoding = if encoding.is_nil() { defaults.external } else { encoding::from_value(cx, encoding)? };
    let names = cx.array(&[])?;
    for (name, _) in entries {
        cx.scope(|cx| {
            let name = cx.string_in(encoding, name)?;
            // A name that cannot be converted stays as it is.
            let converted = defaults.internal.map_or(Ok(name), |internal| transcode(cx, name, internal, Value::NIL));
            let name = converted.or_else(|error| cx.rescue(error, class::ENCODING_ERROR).map(|_| name))?;
            names.push(cx, name)
        })?;
    }
    Ok(names)
}

/// `Dir.__glob(patterns, flags, base) -> Array`
fn glob<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    patterns: Array<'s>,
    CInt(flags): CInt,
    base: PathName,
) -> Result<Array<'s>> {
    let (found, PathName(mut base)) = (cx.array(&[])?, base);
    if !base.is_empty() {
        base.push(b'/');
    }
    for &pattern in patterns.to_buffer(cx)?.iter() {
        if pattern.as_str().is_some_and(|pattern| pattern.bytes(cx).contains(&0)) {
            return Err(cx.argument_error("nul-separated glob pattern is deprecated"));
        }
        let pattern = path_string(cx, pattern)?;
        let encoding = Some(pattern.encoding(cx)).filter(|&own| own != Encoding::US_ASCII).unwrap_or(Encoding::UTF_8);
        let (flags, pattern) = (Flags(flags & !Flags::CASE_FOLD), pattern.stable_bytes(cx));
        glob::Search { base: base.clone(), flags, encoding, found }.run(cx, pattern)?;
    }
    Ok(found)
}

/// `File.fnmatch(pattern, path, flags = 0) -> bool`
pub fn matches<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    pattern: Str<'s>,
    path: PathName,
    flags: Option<CInt>,
) -> Result<bool> {
    let (flags, pattern) = (Flags(flags.map_or(0, |flags| flags.0)), pattern.stable_bytes(cx));
    let mut test = |cx: &mut Cx<'_>, pattern: &[u8]| {
        cx.work(pattern.len().saturating_mul(path.0.len()).saturating_mul(STEP_NANOSECONDS))?;
        let _parts = claim_parts(cx, &[pattern, &path.0])?;
        Ok(matches_path(pattern, &path.0, flags))
    };
    if flags.has(Flags::BRACES) { any_expansion(cx, pattern, flags, &mut test) } else { test(cx, pattern) }
}
