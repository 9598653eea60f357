//! The last place that `require` looks: the standard library and the gems of an installed Ruby.
//!
//! Invariant: nothing is looked for until a feature is missing, and never in a confined VM.

use bstr::ByteSlice;

use super::features;
use crate::io::path::{absolute, parent};
use crate::io::wait;
use crate::os::Bytes;
use crate::os::children::Launch;
use crate::prelude::*;

/// Ruby's own libraries that are in C, and that are not built in here.
const EXTENSIONS: [&str; 14] = [
    "continuation",
    "coverage",
    "fiddle",
    "nkf",
    "openssl",
    "prism/prism",
    "pty",
    "racc/cparse",
    "rbconfig/sizeof",
    "rbs_extension",
    "ripper",
    "socket",
    "syslog",
    "zlib",
];

#[derive(Default)]
struct Installed {
    /// What `--stdlib` named.
    chosen: Option<Bytes>,
    /// The standard library and then each gem's folder, once they have been looked for.
    folders: Option<Vec<Bytes>>,
}

/// Uses `folder`, if there is one, in place of the library of a Ruby on `PATH`.
pub fn choose(cx: &Cx<'_>, folder: Option<Bytes>) {
    if folder.is_some() {
        cx.state::<Installed>().chosen = folder;
    }
}

fn join(folder: &[u8], name: impl AsRef<[u8]>) -> Bytes {
    [folder, name.as_ref()].join(&b'/')
}

fn is_file(cx: &Cx<'_>, path: &[u8]) -> bool {
    cx.os().metadata(path).is_ok_and(|found| found.is_file())
}

/// The numbers of the version that a name such as `4.0.0` or `csv-3.3.5` has.
fn version(name: &[u8]) -> Vec<u32> {
    let parts = name.split(|&byte| byte == b'-' || byte == b'.');
    parts.filter_map(|part| part.to_str().ok()?.parse().ok()).collect()
}

/// The paths in `folder` whose names have a version, the highest first.
fn versions_in(cx: &Cx<'_>, folder: &[u8]) -> Vec<Bytes> {
    let mut names: Vec<Bytes> =
        cx.os().list_folder(folder).unwrap_or_default().into_iter().map(|(name, _)| name).collect();
    names.retain(|name| !version(name).is_empty());
    names.sort_by_cached_key(|name| std::cmp::Reverse((version(name), name.clone())));
    names.iter().map(|name| join(folder, name)).collect()
}

/// The standard library of the first `ruby` on `PATH`.
fn on_path(cx: &mut Cx<'_>) -> Result<Option<Bytes>> {
    let found = cx.os().find_program(b"ruby", cx.os().variable(b"PATH").as_deref());
    let Ok(ruby) = found.and_then(|ruby| cx.os().real_path(&ruby).map(|real| (ruby, real))) else { return Ok(None) };
    match versions_in(cx, &join(parent(parent(&ruby.1)), "lib/ruby")).into_iter().next() {
        None => ask(cx, ruby.0),
        beside => Ok(beside),
    }
}

/// Has `ruby` say where its library is, since a version manager's stand-in has none beside it.
fn ask(cx: &mut Cx<'_>, ruby: Bytes) -> Result<Option<Bytes>> {
    let Ok([reader, writer]) = cx.os().pipe() else { return Ok(None) };
    let Ok(null) = cx.os().open(b"/dev/null", libc::O_RDWR, 0) else { return Ok(None) };
    let words = ["ruby", "--disable=gems,rubyopt", "-rrbconfig", "-e", "print RbConfig::CONFIG['rubylibdir']"];
    let launch = Launch {
        program: ruby,
        words: words.map(Bytes::from).into(),
        environment: cx.os().with_environment(|pairs| pairs.clone()),
        descriptors: vec![(0, Some(null.clone())), (1, Some(writer)), (2, Some(null))],
        folder: None,
        group: None,
    };
    let Ok(child) = cx.os().spawn(&launch) else { return Ok(None) };
    drop(launch);
    wait::for_child(cx, child, |cx| Ok(cx.os().try_wait(child, false).transpose().map(drop)))?;
    let mut answer = Vec::new();
    let has_answered = reader.read(&mut answer, libc::PATH_MAX as usize, std::time::Duration::ZERO).is_ok();
    Ok((has_answered && answer.starts_with(b"/")).then_some(answer))
}

fn folders(cx: &mut Cx<'_>) -> Result<Vec<Bytes>> {
    if !cx.os().is_unconfined() {
        return Ok(Vec::new());
    }
    if let Some(known) = &cx.state::<Installed>().folders {
        return Ok(known.clone());
    }
    let chosen = cx.state::<Installed>().chosen.clone();
    let library = if chosen.is_some() { chosen } else { on_path(cx)? };
    let mut found = Vec::from_iter(library.map(|library| cx.os().real_path(&library).unwrap_or(library)));
    if let Some(library) = found.first().cloned() {
        let version = library.rsplit_str("/").next().unwrap_or_default();
        let gems = join(&join(&join(parent(&library), "gems"), version), "gems");
        found.extend(versions_in(cx, &gems).iter().map(|gem| join(gem, "lib")));
    }
    cx.state::<Installed>().folders = Some(found.clone());
    Ok(found)
}

/// The file that `name`, such as `optparse.rb`, is in the installed Ruby.
pub fn locate(cx: &mut Cx<'_>, name: &[u8]) -> Result<Option<Bytes>> {
    let folders = folders(cx)?;
    locate_among(cx, &folders, name)
}

/// Like [`locate`], but passes over the standard library.
pub fn locate_in_gem(cx: &mut Cx<'_>, name: &[u8]) -> Result<Option<Bytes>> {
    let folders = folders(cx)?;
    locate_among(cx, folders.get(1..).unwrap_or_default(), name)
}

fn locate_among(cx: &mut Cx<'_>, folders: &[Bytes], name: &[u8]) -> Result<Option<Bytes>> {
    let folder = folders.iter().find(|folder| is_file(cx, &join(folder, name)));
    folder.map(|folder| absolute(cx, name, Some(folder))).transpose()
}

fn is_extension(cx: &mut Cx<'_>, feature: &[u8]) -> Result<bool> {
    let endings = [".so", ".bundle"];
    if EXTENSIONS.iter().any(|name| name.as_bytes() == feature) || endings.iter().any(|end| feature.ends_with_str(end))
    {
        return Ok(true);
    }
    let places = [features::load_path(cx)?, folders(cx)?].concat();
    Ok(places
        .iter()
        .any(|folder| endings.iter().any(|end| is_file(cx, &[&join(folder, feature), end.as_bytes()].concat()))))
}

/// What to add to the message for a feature that was not found.
pub fn advice(cx: &mut Cx<'_>, feature: &[u8]) -> Result<&'static str> {
    Ok(if is_extension(cx, feature)? {
        " (it is a C extension, which Inlay cannot load)"
    } else if !cx.os().is_unconfined() {
        " (it is not built in, and this sandbox has not been granted it)"
    } else if folders(cx)?.is_empty() {
        " (add its folder with -I or RUBYLIB, or name a Ruby's standard library with --stdlib, or put ruby on PATH)"
    } else {
        " (add its folder with -I or RUBYLIB, or name another Ruby's standard library with --stdlib)"
    })
}
