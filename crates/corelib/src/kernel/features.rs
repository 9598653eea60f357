//! Which features have been required, and which are being required now.

use std::collections::HashMap;
use std::time::Duration;

use super::{gems, stdlib};
use crate::io::path::{self, PathName};
use crate::os::Bytes;
use crate::prelude::*;
use crate::thread::{self, Waiter};

pub const REQUIRES: Requires = Requires { is_required, wait_for: |cx, fiber| wait_for(cx, Waiter::of(cx, fiber)) };

/// A file that is being required.
struct Loading {
    /// What `$LOADED_FEATURES` will have for it.
    name: Bytes,
    loader: Waiter,
}

#[derive(Default)]
struct Features {
    /// By their real paths.
    loading: HashMap<Bytes, Loading>,
    /// Each that is waiting, and the loader that it waits for.
    awaited: Vec<(Waiter, Waiter)>,
    /// The name in `$LOADED_FEATURES` of each real path, so that links to one file load it once.
    names: HashMap<Bytes, Bytes>,
}

/// Tells the copy of an image what has been loaded.
pub fn carry(from: &Cx<'_>, to: &Cx<'_>) {
    to.state::<Features>().names = from.state::<Features>().names.clone();
}

/// In the child of a `fork`: a file that another thread or fiber was requiring may be required afresh.
pub fn forget_other_loaders(cx: &Cx<'_>, forker: Waiter) {
    let features = &mut *cx.state::<Features>();
    features.loading.retain(|_, file| file.loader == forker || file.loader == Waiter { fiber: None, ..forker });
    features.awaited.clear();
}

/// The array of `$LOADED_FEATURES` or `$LOAD_PATH`, which no script can replace.
pub fn list<'s>(cx: &mut Cx<'s>, global: Sym) -> Result<Array<'s>> {
    let list = cx.registered(global).as_array().map_or_else(|| cx.array(&[]), Ok)?;
    cx.register(global, list);
    Ok(list)
}

fn loaded<'s>(cx: &mut Cx<'s>) -> Result<Array<'s>> {
    list(cx, sym!("$LOADED_FEATURES"))
}

/// The strings in a [`list`].
fn texts_in<'c>(cx: &'c Cx<'_>, global: Sym) -> impl Iterator<Item = &'c [u8]> {
    let items = cx.registered(global).as_array().map_or(&[][..], |list| list.items(cx));
    items.iter().filter_map(|item| item.as_str()).map(|text| text.bytes(cx))
}

pub fn with_extension(feature: &[u8]) -> Bytes {
    if feature.ends_with(b".rb") { feature.to_vec() } else { [feature, b".rb"].concat() }
}

/// Whether an autoload of `feature` would do nothing, as when that has been loaded or the asker is loading it. It
/// runs no Ruby.
fn is_required(cx: &Cx<'_>, feature: Str<'_>) -> bool {
    let (wanted, asker) = (with_extension(feature.bytes(cx)), Waiter::of(cx, cx.current_fiber()));
    if gems::is_unavailable(cx, &wanted) {
        return true;
    }
    let real_path = |path: &[u8]| cx.os().real_path(path).unwrap_or_else(|_| path.to_vec());
    let file_name = wanted.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    let is_meant = |file: &[u8]| match file.strip_suffix(&wanted[..]) {
        Some([]) => true,
        Some([folder @ .., b'/']) => {
            stdlib::is_library_folder(cx, folder)
                || texts_in(cx, sym!("$LOAD_PATH")).any(|other| real_path(other) == real_path(folder))
        }
        _ => super::load::is_explicit(&wanted) && file.ends_with(file_name) && real_path(file) == real_path(&wanted),
    };
    let features = cx.state::<Features>();
    let loading = features.loading.values().filter(|file| !asker.can_wait_for(file.loader)).map(|file| &file.name[..]);
    loading.chain(texts_in(cx, sym!("$LOADED_FEATURES"))).any(is_meant)
}

/// Waits a little for `loader`, unless that wait would hold it up.
fn wait_for(cx: &mut Cx<'_>, loader: Waiter) -> Result<bool> {
    let own = Waiter::current(cx)?;
    let mut features = cx.state::<Features>();
    let awaited_by =
        |held: &Waiter| features.awaited.iter().find(|wait| !wait.0.can_wait_for(*held)).map(|wait| wait.1);
    let mut chain = std::iter::successors(Some(loader), awaited_by).take(1 + features.awaited.len());
    if chain.any(|other| !own.can_wait_for(other)) || !cx.can_switch() {
        return Ok(false);
    }
    features.awaited.push((own, loader));
    drop(features);
    let outcome = thread::doze(cx, Duration::from_millis(1));
    cx.state::<Features>().awaited.retain(|wait| wait.0 != own);
    outcome.map(|()| true)
}

/// What comes before `name` in each loaded feature that ends with it.
fn prefixes_of(cx: &mut Cx<'_>, name: &[u8]) -> Result<Vec<Bytes>> {
    let features = loaded(cx)?;
    let texts = features.items(cx).iter().filter_map(|feature| feature.as_str());
    Ok(texts.filter_map(|text| text.bytes(cx).strip_suffix(name).map(<[u8]>::to_vec)).collect())
}

pub fn is_listed(cx: &mut Cx<'_>, name: &[u8]) -> Result<bool> {
    Ok(prefixes_of(cx, name)?.iter().any(Vec::is_empty))
}

/// Whether `name` has been loaded as it is, from the standard library, or from any folder that is on the load
/// path now.
pub fn is_provided(cx: &mut Cx<'_>, name: &[u8]) -> Result<bool> {
    let prefixes = prefixes_of(cx, name)?;
    if prefixes.is_empty() || prefixes.iter().any(Vec::is_empty) {
        return Ok(!prefixes.is_empty());
    }
    if prefixes
        .iter()
        .filter_map(|prefix| prefix.strip_suffix(b"/"))
        .any(|folder| stdlib::is_library_folder(cx, folder))
    {
        return Ok(true);
    }
    let folders = load_path(cx)?;
    let has_provided = |folder: &Bytes| prefixes.iter().any(|prefix| prefix.strip_suffix(b"/") == Some(folder));
    let is_link_to_one = |folder: &Bytes| cx.os().real_path(folder).is_ok_and(|real| has_provided(&real));
    Ok(folders.iter().any(has_provided) || folders.iter().any(is_link_to_one))
}

/// The folders of `$LOAD_PATH`, as absolute paths.
pub fn load_path(cx: &mut Cx<'_>) -> Result<Vec<Bytes>> {
    let Some(folders) = cx.global(sym!("$LOAD_PATH"))?.as_array() else { return Ok(Vec::new()) };
    let folders = folders.to_buffer(cx)?;
    let absolute = |&folder| {
        let folder = PathName::from_value(cx, folder).and_then(|folder| path::with_home(cx, folder))?;
        path::absolute(cx, &folder, None)
    };
    folders.iter().map(absolute).collect()
}

/// Runs `load` and lists `name`, unless that is loaded or the asker is loading it. Returns whether it ran.
pub fn provide(cx: &mut Cx<'_>, name: &[u8], load: impl FnOnce(&mut Cx<'_>) -> Result<()>) -> Result<bool> {
    let key = cx.os().real_path(name).ok().filter(|_| name.starts_with(b"/")).unwrap_or_else(|| name.to_vec());
    while let Some(loader) = { cx.state::<Features>().loading.get(&key).map(|file| file.loader) } {
        if !wait_for(cx, loader)? {
            let file = String::from_utf8_lossy(name);
            cx.warn_verbose(format!("loading in progress, circular require considered harmful - {file}"))?;
            return Ok(false);
        }
    }
    let listed_as = cx.state::<Features>().names.get(&key).cloned();
    if is_listed(cx, name)? || listed_as.map_or(Ok(false), |other| is_listed(cx, &other))? {
        return Ok(false);
    }
    let loader = Waiter::current(cx)?;
    cx.state::<Features>().loading.insert(key.clone(), Loading { name: name.to_vec(), loader });
    let outcome = load(cx);
    cx.state::<Features>().loading.remove(&key);
    outcome?;
    loaded(cx)?.push(cx, cx.string(name)?)?;
    cx.state::<Features>().names.insert(key, name.to_vec());
    Ok(true)
}
