//! File's methods on paths as text.

use crate::exception::errno::system_error;
use crate::os::{self, Bytes};
use crate::prelude::*;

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
    constant!("NULL", |cx| frozen_text(cx, "/dev/null")),
    constant!("ALT_SEPARATOR", |_| Ok(Value::NIL)),
]);

pub fn frozen_text<'s>(cx: &mut Cx<'s>, text: &str) -> Result<Value<'s>> {
    let text = cx.string(text)?;
    cx.freeze(text);
    Ok(text.value())
}

/// An argument that names a file: a String, or whatever has `to_path`.
pub struct PathName(pub Bytes);

impl<'s> FromValue<'s> for PathName {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let named = if value.as_str().is_some() { None } else { cx.try_call(value, sym!("to_path"), &[])? };
        let bytes = cx.to_str(named.unwrap_or(value))?.bytes(cx).to_vec();
        if bytes.contains(&0) { Err(cx.argument_error("path name contains null byte")) } else { Ok(PathName(bytes)) }
    }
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
        None => os::current_folder(cx).map_err(|error| system_error(cx, &error, "getcwd"))?,
    };
    let mut parts = Vec::new();
    for part in start.split(|&byte| byte == b'/').chain(path.split(|&byte| byte == b'/')) {
        match part {
            b"" | b"." => {}
            b".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    Ok([b"/", &parts.join(&b'/')[..]].concat())
}

/// Replaces a leading `~` with the home folder.
pub fn with_home(cx: &Cx<'_>, PathName(path): PathName) -> Result<Bytes> {
    match (&path[..], os::variable(cx, b"HOME")) {
        ([b'~'] | [b'~', b'/', ..], Some(home)) if home.starts_with(b"/") => Ok([&home, &path[1..]].concat()),
        ([b'~'] | [b'~', b'/', ..], _) => Err(cx.argument_error("non-absolute home")),
        ([b'~', ..], _) => Err(cx.not_implemented("the home folders of other users are not supported")),
        _ => Ok(path),
    }
}

fn optional_path<'s>(cx: &mut Cx<'s>, value: Option<Value<'s>>) -> Result<Option<PathName>> {
    value.filter(|value| !value.is_nil()).map(|value| PathName::from_value(cx, value)).transpose()
}

/// `File.basename(path, suffix = "") -> String`
fn basename<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName, suffix: Option<Str<'s>>) -> Result<Str<'s>> {
    let name = last_part(&path.0);
    let suffix = suffix.map_or(&b""[..], |suffix| suffix.bytes(cx));
    let suffix = if suffix == b".*" { extension(name) } else { suffix };
    cx.string(name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name))
}

/// `File.dirname(path, levels = 1) -> String`
fn dirname<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName, levels: Option<i64>) -> Result<Str<'s>> {
    let levels = levels.unwrap_or(1);
    let Ok(levels) = usize::try_from(levels) else {
        return Err(cx.argument_error(format!("negative level: {levels}")));
    };
    cx.string((0..levels.min(path.0.len() + 1)).fold(&path.0[..], |path, _| parent(path)))
}

/// `File.extname(path) -> String`
fn extname<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<Str<'s>> {
    cx.string(extension(last_part(&path.0)))
}

/// `File.split(path) -> [folder, name]`
fn split<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<Array<'s>> {
    cx.array(&[cx.string(parent(&path.0))?.value(), cx.string(last_part(&path.0))?.value()])
}

/// `File.join(*parts) -> String`
fn join<'s>(cx: &mut Cx<'s>, _: Value<'s>, parts: Rest<'s>) -> Result<Str<'s>> {
    let path = joined(cx, &parts)?;
    cx.string(path)
}

fn joined<'s>(cx: &mut Cx<'s>, parts: &[Value<'s>]) -> Result<Bytes> {
    cx.check_stack()?;
    let mut path = Vec::new();
    for (index, &part) in parts.iter().enumerate() {
        let part = match part.as_array() {
            Some(list) => cx
                .guard_recursion(sym!("join"), list, Value::NIL, |cx| joined(cx, &list.to_vec(cx)))?
                .ok_or_else(|| cx.argument_error("recursive array"))?,
            None => PathName::from_value(cx, part)?.0,
        };
        if index > 0 && part.starts_with(b"/") {
            path.truncate(without_trailing_slashes(&path).len());
        } else if index > 0 && !path.ends_with(b"/") {
            path.push(b'/');
        }
        path.extend(part);
    }
    Ok(path)
}

/// `File.path(path) -> String`
fn path<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<Str<'s>> {
    cx.string(path.0)
}

/// `File.expand_path(path, base = nil) -> String`
fn expand_path<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName, base: Option<Value<'s>>) -> Result<Str<'s>> {
    let base = optional_path(cx, base)?.map(|base| with_home(cx, base)).transpose()?;
    let path = absolute(cx, &with_home(cx, path)?, base.as_deref())?;
    cx.string(path)
}

/// `File.absolute_path(path, base = nil) -> String`
fn absolute_path<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName, base: Option<Value<'s>>) -> Result<Str<'s>> {
    let base = optional_path(cx, base)?.map(|base| base.0);
    let path = absolute(cx, &path.0, base.as_deref())?;
    cx.string(path)
}

/// `File.absolute_path?(path) -> bool`
fn is_absolute<'s>(_: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<bool> {
    Ok(path.0.starts_with(b"/"))
}

/// `File.realpath(path, base = nil) -> String`
fn realpath<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName, base: Option<Value<'s>>) -> Result<Str<'s>> {
    let path = match optional_path(cx, base)? {
        Some(base) if !path.0.starts_with(b"/") => PathName([base.0, path.0].join(&b'/')),
        _ => path,
    };
    let real = os::real_path(cx, &path.0).map_err(|error| system_error(cx, &error, &path.text()))?;
    cx.string(real)
}

/// `File.realdirpath(path, base = nil) -> String`, whose last part need not exist.
fn realdirpath<'s>(cx: &mut Cx<'s>, this: Value<'s>, path: PathName, base: Option<Value<'s>>) -> Result<Str<'s>> {
    let folder = realpath(cx, this, PathName(parent(&path.0).to_vec()), base)?.bytes(cx).to_vec();
    let whole = absolute(cx, last_part(&path.0), Some(&folder))?;
    cx.string(os::real_path(cx, &whole).unwrap_or(whole))
}
