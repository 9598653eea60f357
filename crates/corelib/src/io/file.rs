//! Reading and writing whole files, and asking about them.

use std::io::{Read, Seek, SeekFrom};

use super::path::PathName;
use crate::exception::errno::{system_error, system_error_in};
use crate::os::{self, Access};
use crate::prelude::*;

/// How much is read between two checks of the memory limit.
const CHUNK: usize = 1 << 20;

pub static IO: Topic = Topic::new(
    class::IO,
    &[
        method!("read", read).singleton(),
        method!("binread", read_binary).singleton(),
        method!("write", write).singleton(),
        method!("binwrite", write).singleton(),
    ],
);

pub static FILE: Topic = Topic::new(
    class::FILE,
    &[
        method!("exist?", exists).singleton(),
        method!("file?", is_file).singleton(),
        method!("directory?", is_folder).singleton(),
        method!("symlink?", is_symlink).singleton(),
        method!("readable?", is_readable).singleton(),
        method!("writable?", is_writable).singleton(),
        method!("executable?", is_executable).singleton(),
        method!("size", size).singleton(),
        method!("size?", size_if_any).singleton(),
        method!("delete", delete).singleton(),
        method!("unlink", delete).singleton(),
    ],
);

pub static DIR: Topic = Topic::new(
    class::DIR,
    &[method!("pwd", pwd).singleton(), method!("getwd", pwd).singleton(), method!("exist?", is_folder).singleton()],
);

/// A length or offset that may be left out or `nil`.
pub fn optional_size(cx: &mut Cx<'_>, value: Option<Value<'_>>, what: &str) -> Result<Option<usize>> {
    let Some(value) = value.filter(|value| !value.is_nil()) else { return Ok(None) };
    let size = cx.to_i64(value)?;
    usize::try_from(size).map(Some).map_err(|_| cx.argument_error(format!("negative {what} {size} given")))
}

/// The bytes of a file, and whether they count as read: a positive length at the end gives none.
fn contents(cx: &mut Cx<'_>, path: &PathName, length: Option<usize>, offset: Option<usize>) -> Result<Option<Vec<u8>>> {
    let mut file = os::open(cx, &path.0).map_err(|error| system_error_in(cx, &error, "rb_sysopen", &path.text()))?;
    let failed = |cx: &mut Cx<'_>, error| system_error_in(cx, &error, "io_fread", &path.text());
    if let Some(offset) = offset {
        file.seek(SeekFrom::Start(offset as u64)).map_err(|error| failed(cx, error))?;
    }
    let mut bytes = Vec::new();
    loop {
        let wanted = length.map_or(CHUNK, |length| CHUNK.min(length - bytes.len()));
        if file.by_ref().take(wanted as u64).read_to_end(&mut bytes).map_err(|error| failed(cx, error))? == 0 {
            return Ok(Some(bytes).filter(|bytes| !bytes.is_empty() || length.unwrap_or(0) == 0));
        }
        cx.reserve(bytes.len())?;
    }
}

/// `IO.read(path, length = nil, offset = nil, mode: "r", encoding: nil) -> String or nil`
fn read<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    path: PathName,
    length: Option<Value<'s>>,
    offset: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<Option<Value<'s>>> {
    let [mode, encoding] = keywords.take(cx, [sym!("mode"), sym!("encoding")])?;
    let (length, offset) = (optional_size(cx, length, "length")?, optional_size(cx, offset, "offset")?);
    let is_binary = open_mode(cx, mode, &["r", "rt", "rb"])? == "rb" || length.is_some();
    let Some(bytes) = contents(cx, &path, length, offset)? else { return Ok(None) };
    let text = cx.string_in(if is_binary { Encoding::BINARY } else { Encoding::UTF_8 }, bytes)?.value();
    match encoding.filter(|encoding| !encoding.is_nil() && length.is_none()) {
        Some(encoding) => cx.call(text, sym!("force_encoding"), &[encoding]).map(Some),
        None => Ok(Some(text)),
    }
}

/// `IO.binread(path, length = nil, offset = nil) -> String or nil`
fn read_binary<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    path: PathName,
    length: Option<Value<'s>>,
    offset: Option<Value<'s>>,
) -> Result<Option<Str<'s>>> {
    let (length, offset) = (optional_size(cx, length, "length")?, optional_size(cx, offset, "offset")?);
    contents(cx, &path, length, offset)?.map(|bytes| cx.string_in(Encoding::BINARY, bytes)).transpose()
}

/// Which of the `supported` modes was asked for; the first by default.
fn open_mode(cx: &mut Cx<'_>, mode: Option<Value<'_>>, supported: &[&'static str]) -> Result<&'static str> {
    let Some(mode) = mode.filter(|mode| !mode.is_nil()) else { return Ok(supported[0]) };
    let mode = cx.to_str(mode)?.text(cx).into_owned();
    let known = supported.iter().copied().find(|known| *known == mode);
    known.ok_or_else(|| cx.not_implemented(format!("mode {mode} is not supported here")))
}

/// `IO.write(path, object, mode: "w") -> Integer`
fn write<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    path: PathName,
    object: Value<'s>,
    keywords: Keywords<'s>,
) -> Result<usize> {
    let [mode] = keywords.take(cx, [sym!("mode")])?;
    let appends = open_mode(cx, mode, &["w", "wb", "a", "ab"])?.starts_with('a');
    let text = cx.to_s(object)?;
    let written = os::write_file(cx, &path.0, text.bytes(cx), appends);
    written.map(|()| text.len(cx)).map_err(|error| system_error_in(cx, &error, "rb_sysopen", &path.text()))
}

/// `File.exist?(path) -> bool`
fn exists<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<bool> {
    Ok(os::metadata(cx, &path.0).is_ok())
}

/// `File.file?(path) -> bool`
fn is_file<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<bool> {
    Ok(os::metadata(cx, &path.0).is_ok_and(|found| found.is_file()))
}

/// `File.directory?(path) -> bool`
fn is_folder<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<bool> {
    Ok(os::metadata(cx, &path.0).is_ok_and(|found| found.is_dir()))
}

/// `File.symlink?(path) -> bool`
fn is_symlink<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<bool> {
    Ok(os::is_symlink(cx, &path.0))
}

/// `File.readable?(path) -> bool`
fn is_readable<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<bool> {
    Ok(os::may_access(cx, &path.0, Access::READ_OK))
}

/// `File.writable?(path) -> bool`
fn is_writable<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<bool> {
    Ok(os::may_access(cx, &path.0, Access::WRITE_OK))
}

/// `File.executable?(path) -> bool`
fn is_executable<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<bool> {
    Ok(os::may_access(cx, &path.0, Access::EXEC_OK))
}

/// `File.size(path) -> Integer`
fn size<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<usize> {
    let found =
        os::metadata(cx, &path.0).map_err(|error| system_error_in(cx, &error, "rb_file_s_size", &path.text()))?;
    Ok(found.len() as usize)
}

/// `File.size?(path) -> Integer or nil`
fn size_if_any<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<Option<usize>> {
    Ok(os::metadata(cx, &path.0).ok().map(|found| found.len() as usize).filter(|&size| size > 0))
}

/// `File.delete(*paths) -> Integer`
fn delete<'s>(cx: &mut Cx<'s>, _: Value<'s>, paths: Rest<'s>) -> Result<usize> {
    for &path in paths.iter() {
        let path = PathName::from_value(cx, path)?;
        os::remove_file(cx, &path.0).map_err(|error| system_error_in(cx, &error, "apply2files", &path.text()))?;
    }
    Ok(paths.len())
}

/// `Dir.pwd -> String`
fn pwd<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Str<'s>> {
    let folder = os::current_folder(cx).map_err(|error| system_error(cx, &error, "getcwd"))?;
    cx.string(folder)
}
