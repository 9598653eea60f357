//! File's methods on paths as text.

use super::failure::OrRaise;
use crate::os::Bytes;
use crate::prelude::*;
use crate::support::call::given;
use crate::support::text::frozen_text;

pub static METHODS: Topic = Topic::new(
    class::FILE,
    &[
        method!("basename", basename).singleton(),
        method!("dirname", dirname).singleton(),
        method!("extname", extname).singleton(),
        method!("split", split).singleton(),
        method!("join", join).singleton(),
        method!("path", path).singleton(),
        method!("expand_path", expand_path).singleton(),
        method!("absolute_path", absolute_path).singleton(),
        method!("absolute_path?", is_absolute).singleton(),
        method!("realpath", realpath).singleton(),
        method!("realdirpath", realdirpath).singleton(),
    ],
)
.constants(&[
    constant!("SEPARATOR", |cx| frozen_text(cx, "/")),
    constant!("Separator", |cx| frozen_text(cx, "/")),
    constant!("PATH_SEPARATOR", |cx| frozen_text(cx, ":")),
    constant!("ALT_SEPARATOR", |_| Ok(Value::NIL)),
]);

/// How many times a path is copied on its way to the system, or into the message of an error.
const MOST_COPIES: usize = 5;

/// An argument that names a file: a String, or whatever has `to_path`.
pub struct PathName(pub Bytes);

impl<'s> FromValue<'s> for PathName {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        Ok(PathName(path_string(cx, value)?.bytes(cx).to_vec()))
    }
}

/// A path with its encoding, which what is made from it keeps.
struct Text(Bytes, Encoding);

impl<'s> FromValue<'s> for Text {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        path_string(cx, value).map(|path| Text(path.bytes(cx).to_vec(), path.encoding(cx)))
    }
}

/// The string of an argument that names a file.
pub fn path_string<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Str<'s>> {
    let named = if value.as_str().is_some() { None } else { cx.try_call(value, sym!("to_path"), &[])? };
    let path = cx.to_str(named.unwrap_or(value))?;
    if !path.encoding(cx).is_ascii_compatible() {
        let (name, shown) = (path.encoding(cx).name(), cx.inspect_text(path)?);
        return Err(
            cx.error(class::COMPATIBILITY_ERROR, format!("path name must be ASCII-compatible ({name}): {shown}"))
        );
    }
    if memchr::memchr(0, path.bytes(cx)).is_some() {
        return Err(cx.argument_error("path name contains null byte"));
    }
    // The system's side knows no limits. Its copies are gone by the time the method returns.
    cx.make_room(path.len(cx).saturating_mul(MOST_COPIES))?;
    cx.work(path.len(cx).saturating_mul(MOST_COPIES))?;
    Ok(path)
}

impl PathName {
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.0)
    }
}

fn without_trailing_slashes(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|&byte| byte != b'/').map_or(0, |last| last + 1)]
}

fn without_leading_slashes(path: &[u8]) -> &[u8] {
    &path[path.iter().take_while(|&&byte| byte == b'/').count()..]
}

fn last_part(path: &[u8]) -> &[u8] {
    match without_trailing_slashes(path) {
        [] => &path[..path.len().min(1)],
        trimmed => trimmed.rsplit(|&byte| byte == b'/').next().unwrap_or(trimmed),
    }
}

pub fn parent(path: &[u8]) -> &[u8] {
    let root = path.len() - without_leading_slashes(path).len();
    let path = &path[root.saturating_sub(1)..];
    let trimmed = without_trailing_slashes(path);
    match without_trailing_slashes(&trimmed[..trimmed.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]) {
        [] if root > 0 => b"/",
        [] => b".",
        folder => folder,
    }
}

fn extension(name: &[u8]) -> &[u8] {
    let name = &name[name.iter().take_while(|&&byte| byte == b'.').count()..];
    &name[name.iter().rposition(|&byte| byte == b'.').unwrap_or(name.len())..]
}

/// `path` as seen from `base`, or from the current folder, with no `.` or `..` left.
pub fn absolute(cx: &mut Cx<'_>, path: &[u8], base: Option<&[u8]>) -> Result<Bytes> {
    let start = match base {
        _ if path.starts_with(b"/") => Vec::new(),
        Some(base) => absolute(cx, base, None)?,
        None if !cx.os().is_unconfined() && crate::kernel::load::is_caller_supplied(cx) => b"/".to_vec(),
        None => cx.os().current_folder().or_raise(cx, "getcwd")?,
    };
    let (first, mut whole) =
        (if start.is_empty() { path } else { &start }, Vec::with_capacity(start.len() + path.len() + 1));
    // POSIX lets a system give a meaning to more slashes at the start.
    let root = (first.len() - without_leading_slashes(first).len()).saturating_sub(1);
    whole.resize(root, b'/');
    for part in start.split(|&byte| byte == b'/').chain(path.split(|&byte| byte == b'/')) {
        match part {
            b"" | b"." => {}
            b".." => whole.truncate(memchr::memrchr(b'/', &whole).unwrap_or(0).max(root)),
            _ => {
                whole.push(b'/');
                whole.extend_from_slice(part);
            }
        }
    }
    whole.resize(whole.len().max(root + 1), b'/');
    Ok(whole)
}

/// The home folder of `user`, or the process's own if that is empty.
pub fn home_of(cx: &Cx<'_>, user: &[u8]) -> Result<Bytes> {
    if user.is_empty() {
        let home = cx.os().variable(b"HOME").or_else(|| cx.os().home_folder(None));
        return home.ok_or_else(|| cx.argument_error("couldn't find HOME environment -- expanding '~'"));
    }
    let unknown = || cx.argument_error(format!("user {} doesn't exist", String::from_utf8_lossy(user)));
    cx.os().home_folder(Some(user)).ok_or_else(unknown)
}

/// Replaces a leading `~` or `~user` with that home folder.
pub fn with_home(cx: &Cx<'_>, PathName(path): PathName) -> Result<Bytes> {
    let Some(rest) = path.strip_prefix(b"~") else { return Ok(path) };
    let (user, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'/').unwrap_or(rest.len()));
    let home = home_of(cx, user)?;
    if home.starts_with(b"/") { Ok([&home, rest].concat()) } else { Err(cx.argument_error("non-absolute home")) }
}

fn optional_path<'s>(cx: &mut Cx<'s>, value: Option<Value<'s>>) -> Result<Option<PathName>> {
    given(value).map(|value| PathName::from_value(cx, value)).transpose()
}

/// `File.basename(path, suffix = "") -> String`
fn basename<'s>(cx: &mut Cx<'s>, _: Value<'s>, Text(path, encoding): Text, suffix: Option<Str<'s>>) -> Result<Str<'s>> {
    let name = last_part(&path);
    let suffix = suffix.map_or(&b""[..], |suffix| suffix.bytes(cx));
    let suffix = if suffix == b".*" { extension(name) } else { suffix };
    cx.string_in(encoding, name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name))
}

/// `File.dirname(path, levels = 1) -> String`
fn dirname<'s>(cx: &mut Cx<'s>, _: Value<'s>, Text(path, encoding): Text, levels: Option<i64>) -> Result<Str<'s>> {
    let levels = levels.unwrap_or(1);
    let Ok(levels) = usize::try_from(levels) else {
        return Err(cx.argument_error(format!("negative level: {levels}")));
    };
    cx.string_in(encoding, (0..levels.min(path.len() + 1)).fold(&path[..], |path, _| parent(path)))
}

/// `File.extname(path) -> String`
fn extname<'s>(cx: &mut Cx<'s>, _: Value<'s>, Text(path, encoding): Text) -> Result<Str<'s>> {
    cx.string_in(encoding, extension(last_part(&path)))
}

/// `File.split(path) -> [folder, name]`
fn split<'s>(cx: &mut Cx<'s>, _: Value<'s>, Text(path, encoding): Text) -> Result<Vec<Str<'s>>> {
    [parent(&path), last_part(&path)].into_iter().map(|part| cx.string_in(encoding, part)).collect()
}

/// `File.join(*parts) -> String`
fn join<'s>(cx: &mut Cx<'s>, _: Value<'s>, parts: Rest<'s>) -> Result<Str<'s>> {
    joined(cx, &parts)
}

fn joined<'s>(cx: &mut Cx<'s>, parts: &[Value<'s>]) -> Result<Str<'s>> {
    cx.check_stack()?;
    let (mut path, mut encoding) = (ByteBuffer::new(), Encoding::US_ASCII);
    for (index, &part) in parts.iter().enumerate() {
        cx.poll()?;
        let part = part_to_join(cx, part)?;
        if index > 0 && part.bytes(cx).starts_with(b"/") {
            path.truncate(without_trailing_slashes(&path).len());
        } else if index > 0 && !path.ends_with(b"/") {
            path.push(cx, b'/')?;
        }
        if index == 0 || !part.is_ascii(cx) {
            encoding = part.encoding(cx);
        }
        path.extend_from_slice(cx, part.bytes(cx))?;
    }
    cx.string_in(encoding, path)
}

fn part_to_join<'s>(cx: &mut Cx<'s>, part: Value<'s>) -> Result<Str<'s>> {
    if let Some(list) = part.as_array() {
        let parts = list.to_buffer(cx)?;
        let path = cx.guard_recursion(sym!("join"), list, Value::NIL, |cx| joined(cx, &parts))?;
        return path.ok_or_else(|| cx.argument_error("recursive array join"));
    }
    if part.as_str().is_some_and(|text| text.bytes(cx).contains(&0)) {
        return Err(cx.argument_error("string contains null byte"));
    }
    path_string(cx, part)
}

/// `File.path(path) -> String`
fn path<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: Value<'s>) -> Result<Str<'s>> {
    path_string(cx, path)?.copy(cx)
}

/// A path that was made from one in `encoding` and from the system's own.
fn resolved<'s>(cx: &Cx<'s>, path: Bytes, encoding: Encoding) -> Result<Str<'s>> {
    cx.string_in(if encoding == Encoding::US_ASCII && !path.is_ascii() { Encoding::UTF_8 } else { encoding }, path)
}

/// `File.expand_path(path, base = nil) -> String`
fn expand_path<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    Text(path, encoding): Text,
    base: Option<Value<'s>>,
) -> Result<Str<'s>> {
    let base = optional_path(cx, base)?.map(|base| with_home(cx, base)).transpose()?;
    let path = absolute(cx, &with_home(cx, PathName(path))?, base.as_deref())?;
    resolved(cx, path, encoding)
}

/// `File.absolute_path(path, base = nil) -> String`
fn absolute_path<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    Text(path, encoding): Text,
    base: Option<Value<'s>>,
) -> Result<Str<'s>> {
    let base = optional_path(cx, base)?.map(|base| base.0);
    let path = absolute(cx, &path, base.as_deref())?;
    resolved(cx, path, encoding)
}

/// `File.absolute_path?(path) -> bool`
fn is_absolute<'s>(_: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<bool> {
    Ok(path.0.starts_with(b"/"))
}

fn under<'s>(cx: &mut Cx<'s>, base: Option<Value<'s>>, path: Bytes) -> Result<Bytes> {
    Ok(match optional_path(cx, base)? {
        Some(base) if !path.starts_with(b"/") => [base.0, path].join(&b'/'),
        _ => path,
    })
}

/// Takes each `file/..` for the file's folder, as in `File.realpath("../lib", __FILE__)`. The system refuses those.
fn without_left_files(cx: &Cx<'_>, mut path: Bytes) -> Result<Bytes> {
    let mut searched = 0;
    while let Some(at) = memchr::memmem::find(&path[searched..], b"/..").map(|at| searched + at) {
        cx.work(super::CALL_NANOSECONDS + at)?;
        searched = at + b"/..".len();
        let left = without_trailing_slashes(&path[..at]);
        let is_file = || cx.os().metadata(left).is_ok_and(|found| !found.is_dir());
        if matches!(path.get(searched), None | Some(b'/'))
            && is_file()
            && let Ok(real) = cx.os().real_path(left)
        {
            (path, searched) = ([parent(&real), &path[searched..]].concat(), parent(&real).len());
        }
    }
    Ok(path)
}

/// `File.realpath(path, base = nil) -> String`
fn realpath<'s>(cx: &mut Cx<'s>, _: Value<'s>, Text(path, encoding): Text, base: Option<Value<'s>>) -> Result<Str<'s>> {
    let path = under(cx, base, path).and_then(|path| without_left_files(cx, path))?;
    let real = cx.os().real_path(&path).or_raise_in(cx, "rb_realpath_internal", path)?;
    resolved(cx, real, encoding)
}

/// `File.realdirpath(path, base = nil) -> String`, whose last part need not exist.
fn realdirpath<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    Text(path, encoding): Text,
    base: Option<Value<'s>>,
) -> Result<Str<'s>> {
    let mut path = under(cx, base, path).and_then(|path| without_left_files(cx, path))?;
    // Links that go round in a circle give another error, which ends this.
    while cx.os().real_path(&path).is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound) {
        let folder = cx.os().real_path(parent(&path)).or_raise_in(cx, "realpath_rec", parent(&path))?;
        let whole = absolute(cx, last_part(&path), Some(&folder))?;
        let Ok(target) = cx.os().read_link(&whole) else { return resolved(cx, whole, encoding) };
        path = if target.starts_with(b"/") { target } else { [folder, target].join(&b'/') };
        cx.poll()?;
    }
    let real = cx.os().real_path(&path).or_raise_in(cx, "realpath_rec", path)?;
    resolved(cx, real, encoding)
}
