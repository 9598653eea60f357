//! The last place that `require` looks: the standard library and the gems of an installed Ruby.
//!
//! Invariant: nothing is looked for until a script needs it, and never in a confined VM.

use bstr::ByteSlice;

use super::{features, gems, load};
use crate::io::path::{absolute, parent};
use crate::io::wait;
use crate::os::Bytes;
use crate::os::children::Launch;
use crate::prelude::*;

/// Ruby's own libraries that are in C, and that are not built in here.
const EXTENSIONS: &[&str] = &["continuation", "fiddle", "nkf", "pty", "racc/cparse", "rbs_extension", "syslog"];

#[derive(Default)]
struct Installed {
    /// What `--stdlib` named.
    chosen: Option<Bytes>,
    /// Once they have been looked for: the folders that a packager or `gem update` adds, and last the standard library.
    folders: Option<Vec<Bytes>>,
    /// The `lib` of each gem beside the standard library, the highest version first.
    gems: Option<Vec<Bytes>>,
    has_upgraded_gem: Option<bool>,
}

/// Where the standard library is, as far as that can be told without running anything.
enum Lead {
    Library(Bytes),
    /// A `ruby` with no library beside it, such as a version manager's stand-in.
    Ruby(Bytes),
    Nowhere,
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

fn names_in(cx: &Cx<'_>, folder: &[u8]) -> Vec<Bytes> {
    cx.os().list_folder(folder).unwrap_or_default().into_iter().map(|(name, _)| name).collect()
}

fn last_part(path: &[u8]) -> &[u8] {
    path.rsplit_str("/").next().unwrap_or_default()
}

/// The paths in `folder` whose names have a version, the highest first.
fn versions_in(cx: &Cx<'_>, folder: &[u8]) -> Vec<Bytes> {
    let mut names = names_in(cx, folder);
    names.retain(|name| !version(name).is_empty());
    names.sort_by_cached_key(|name| std::cmp::Reverse((version(name), name.clone())));
    names.iter().map(|name| join(folder, name)).collect()
}

fn lead(cx: &Cx<'_>) -> Lead {
    if !cx.os().is_unconfined() {
        return Lead::Nowhere;
    }
    let chosen = cx.state::<Installed>().chosen.clone();
    if let Some(library) = chosen.or_else(|| cx.os().variable(b"INLAY_STDLIB").filter(|folder| !folder.is_empty())) {
        return Lead::Library(library);
    }
    let Some((ruby, real)) = other_ruby(cx) else { return Lead::Nowhere };
    versions_in(cx, &join(parent(parent(&real)), "lib/ruby")).into_iter().next().map_or(Lead::Ruby(ruby), Lead::Library)
}

/// The first `ruby` on `PATH` that is not a link to this program, and its real path.
fn other_ruby(cx: &Cx<'_>) -> Option<(Bytes, Bytes)> {
    let (inlay, path) = (cx.os().executable().ok(), cx.os().variable(b"PATH"));
    let in_folder = |folder: Option<&[u8]>| {
        let ruby = cx.os().find_program(b"ruby", folder).ok()?;
        let real = cx.os().real_path(&ruby).ok().filter(|real| Some(real) != inlay.as_ref())?;
        Some((ruby, real))
    };
    match path {
        Some(path) => path.split_str(":").map(Some).find_map(in_folder),
        None => in_folder(None),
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
        limits: Vec::new(),
        owner: (None, None),
    };
    let Ok(child) = cx.os().spawn(&launch) else { return Ok(None) };
    drop(launch);
    wait::for_child(cx, child, |cx| Ok(cx.os().try_wait(child, false).transpose().map(drop)))?;
    let mut answer = Vec::new();
    let has_answered = reader.read(&mut answer, libc::PATH_MAX as usize, std::time::Duration::ZERO).is_ok();
    Ok((has_answered && answer.starts_with(b"/")).then_some(answer))
}

/// Notes and returns the folders that go with `library`.
fn settle(cx: &Cx<'_>, library: Option<Bytes>) -> Vec<Bytes> {
    let mut found = Vec::new();
    if let Some(library) = library.map(|library| cx.os().real_path(&library).unwrap_or(library)) {
        for name in ["site_ruby", "vendor_ruby"] {
            let added = join(parent(&library), name);
            found.extend([join(&added, last_part(&library)), added]);
        }
        found.retain(|folder| cx.os().metadata(folder).is_ok());
        found.push(library);
    }
    cx.state::<Installed>().folders = Some(found.clone());
    found
}

/// The folders, or else the `ruby` that must be asked for them.
fn known_folders(cx: &Cx<'_>) -> std::result::Result<Vec<Bytes>, Bytes> {
    if !cx.os().is_unconfined() {
        return Ok(Vec::new());
    }
    if let Some(known) = &cx.state::<Installed>().folders {
        return Ok(known.clone());
    }
    match lead(cx) {
        Lead::Library(library) => Ok(settle(cx, Some(library))),
        Lead::Ruby(ruby) => Err(ruby),
        Lead::Nowhere => Ok(settle(cx, None)),
    }
}

fn folders(cx: &mut Cx<'_>) -> Result<Vec<Bytes>> {
    known_folders(cx).or_else(|ruby| ask(cx, ruby).map(|library| settle(cx, library)))
}

/// The standard library's own folder.
pub fn library(cx: &mut Cx<'_>) -> Result<Option<Bytes>> {
    Ok(folders(cx)?.pop())
}

/// The installed Ruby's `bin`.
pub fn programs(cx: &mut Cx<'_>) -> Result<Option<Bytes>> {
    Ok(library(cx)?.map(|library| join(parent(parent(parent(&library))), "bin")))
}

/// Whether files have been looked for in `folder` as part of the standard library.
pub fn is_library_folder(cx: &Cx<'_>, folder: &[u8]) -> bool {
    cx.state::<Installed>().folders.iter().flatten().any(|known| known == folder)
}

/// Whether `path` lies in some Ruby's standard library, or in the gem of its own name.
pub fn is_copy_of_library(cx: &Cx<'_>, path: &[u8]) -> bool {
    let (folder, name) = (parent(path), last_part(path).strip_suffix(b".rb").unwrap_or_default());
    let project = last_part(parent(folder));
    let is_revision = |text: &[u8]| !version(text).is_empty() || text.iter().all(u8::is_ascii_hexdigit);
    let gem = project.split_once_str("-").filter(|(_, rest)| is_revision(rest)).map_or(project, |(gem, _)| gem);
    (last_part(folder) == b"lib" && gem.eq_ignore_ascii_case(name)) || is_file(cx, &join(folder, "optparse.rb"))
}

/// Whether the standard library has `name`, or that cannot be told without running a Ruby.
pub fn may_have(cx: &Cx<'_>, name: &[u8]) -> bool {
    known_folders(cx).map_or(true, |folders| folders.iter().any(|folder| is_file(cx, &join(folder, name))))
}

/// Whether the standard library has been found, and is named for a Ruby before `wanted`.
pub fn is_older_than(cx: &Cx<'_>, wanted: &[u32]) -> bool {
    let installed = cx.state::<Installed>();
    let found = installed.folders.iter().flatten().last().map(|library| version(last_part(library)));
    found.is_some_and(|found| !found.is_empty() && found[..] < *wanted)
}

/// Where the gems that come with `library` are.
fn gem_home(library: &[u8]) -> Bytes {
    join(&join(parent(library), "gems"), last_part(library))
}

fn gem_folders(cx: &mut Cx<'_>) -> Result<Vec<Bytes>> {
    let Some(library) = library(cx)? else { return Ok(Vec::new()) };
    if let Some(known) = &cx.state::<Installed>().gems {
        return Ok(known.clone());
    }
    let gems = versions_in(cx, &join(&gem_home(&library), "gems"));
    let found: Vec<Bytes> = gems.iter().map(|gem| join(gem, "lib")).collect();
    cx.state::<Installed>().gems = Some(found.clone());
    Ok(found)
}

/// Every folder that RubyGems looks for gems in by default, or is told to by the environment.
fn gem_homes(cx: &Cx<'_>, library: &[u8]) -> Vec<Bytes> {
    let variable = |name: &str| cx.os().variable(name.as_bytes());
    let home = variable("HOME").unwrap_or_default();
    let data = variable("XDG_DATA_HOME").unwrap_or_else(|| join(&home, ".local/share"));
    let versioned = [join(&home, ".gem/ruby"), join(&data, "gem/ruby"), b"/var/lib/gems".to_vec()];
    let mut homes: Vec<Bytes> = versioned.iter().map(|folder| join(folder, last_part(library))).collect();
    homes.push(gem_home(library));
    for list in ["GEM_HOME", "GEM_PATH"].into_iter().filter_map(variable) {
        homes.extend(list.split_str(":").map(Bytes::from));
    }
    homes
}

/// The names of the gems that a folder of specifications describes.
fn gems_described_in(cx: &Cx<'_>, folder: &[u8]) -> Vec<Bytes> {
    let name_of = |file: &Bytes| {
        let version = file.windows(2).position(|pair| pair[0] == b'-' && pair[1].is_ascii_digit())?;
        Some(file[..version].to_vec())
    };
    names_in(cx, folder).iter().filter_map(name_of).collect()
}

/// Whether a part of the standard library has also been installed as a gem, which RubyGems may prefer.
pub fn has_upgraded_gem(cx: &mut Cx<'_>) -> Result<bool> {
    let Some(library) = library(cx)? else { return Ok(false) };
    if let Some(known) = cx.state::<Installed>().has_upgraded_gem {
        return Ok(known);
    }
    let defaults = gems_described_in(cx, &join(&gem_home(&library), "specifications/default"));
    let homes = gem_homes(cx, &library);
    let mut installed = homes.iter().flat_map(|home| gems_described_in(cx, &join(home, "specifications")));
    let found = installed.any(|name| defaults.contains(&name));
    cx.state::<Installed>().has_upgraded_gem = Some(found);
    Ok(found)
}

/// The file that `name`, such as `optparse.rb`, is in the standard library.
pub fn locate(cx: &mut Cx<'_>, name: &[u8]) -> Result<Option<Bytes>> {
    let folders = folders(cx)?;
    locate_among(cx, &folders, name)
}

/// The file that `name` is in the highest version of a gem beside the standard library.
pub fn locate_in_gem(cx: &mut Cx<'_>, name: &[u8]) -> Result<Option<Bytes>> {
    let folders = gem_folders(cx)?;
    locate_among(cx, &folders, name)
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
    let is_built = |cx: &Cx<'_>, stem: &[u8]| endings.iter().any(|end| is_file(cx, &[stem, end.as_bytes()].concat()));
    if load::is_explicit(feature) {
        return Ok(is_built(cx, feature));
    }
    let mut places = [features::load_path(cx)?, folders(cx)?].concat();
    if !gems::has_started(cx) {
        places.extend(gem_folders(cx)?);
    }
    Ok(places.iter().any(|folder| is_built(cx, &join(folder, feature))))
}

/// What to add to the message for a feature that was not found.
pub fn advice(cx: &mut Cx<'_>, feature: &[u8]) -> Result<&'static str> {
    Ok(if is_extension(cx, feature)? {
        " (it is a C extension, which Inlay cannot load)"
    } else if load::is_explicit(feature) {
        ""
    } else if !cx.os().is_unconfined() {
        " (it is not built in, and this sandbox has not been granted it)"
    } else if folders(cx)?.is_empty() {
        " (add its folder with -I or RUBYLIB, or name a Ruby's standard library with --stdlib, or put ruby on PATH)"
    } else if gems::has_started(cx) {
        " (add its folder with -I or RUBYLIB, or install its gem and name it in the Gemfile if there is one)"
    } else {
        " (add its folder with -I or RUBYLIB, or name another Ruby's standard library with --stdlib)"
    })
}
