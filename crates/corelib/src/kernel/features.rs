//! Which features have been required, and which are being required now.

use std::collections::HashMap;

use crate::io::path::{self, PathName};
use crate::os::{self, Bytes};
use crate::prelude::*;
use crate::thread;

#[derive(Default)]
struct Features {
    /// The files that are being required, each with its thread.
    loading: HashMap<Bytes, u64>,
    /// The name in `$LOADED_FEATURES` of each real path, so that links to one file load it once.
    names: HashMap<Bytes, Bytes>,
}

fn loaded<'s>(cx: &mut Cx<'s>) -> Result<Array<'s>> {
    cx.global(sym!("$LOADED_FEATURES")).and_then(|features| cx.to_ary(features))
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

/// Whether `name` has been loaded as it is, or from any folder that is on the load path now.
pub fn is_provided(cx: &mut Cx<'_>, name: &[u8]) -> Result<bool> {
    let prefixes = prefixes_of(cx, name)?;
    if prefixes.is_empty() || prefixes.iter().any(Vec::is_empty) {
        return Ok(!prefixes.is_empty());
    }
    let folders = load_path(cx)?;
    Ok(prefixes.iter().filter_map(|prefix| prefix.strip_suffix(b"/")).any(|found| folders.iter().any(|f| f == found)))
}

/// The folders of `$LOAD_PATH`, as absolute paths.
pub fn load_path(cx: &mut Cx<'_>) -> Result<Vec<Bytes>> {
    let folders = cx.global(sym!("$LOAD_PATH"))?.as_array().map_or_else(Vec::new, |folders| folders.to_vec(cx));
    let absolute = |folder| {
        let folder = PathName::from_value(cx, folder).and_then(|folder| path::with_home(cx, folder))?;
        path::absolute(cx, &folder, None)
    };
    folders.into_iter().map(absolute).collect()
}

/// Runs `load` and lists `name`, unless that is loaded or this thread is loading it. Returns whether it ran.
pub fn provide(cx: &mut Cx<'_>, name: &[u8], load: impl FnOnce(&mut Cx<'_>) -> Result<()>) -> Result<bool> {
    let key = cx.os().real_path(name).ok().filter(|_| name.starts_with(b"/")).unwrap_or_else(|| name.to_vec());
    let this_thread = thread::current_id(cx);
    while let Some(loader) = { cx.state::<Features>().loading.get(&key).copied() } {
        if loader == this_thread || !cx.can_switch() {
            let file = String::from_utf8_lossy(name);
            cx.warn_verbose(format!("loading in progress, circular require considered harmful - {file}"))?;
            return Ok(false);
        }
        os::sleep(thread::idle(cx)? / 10);
    }
    let listed_as = cx.state::<Features>().names.get(&key).cloned();
    if is_listed(cx, name)? || listed_as.map_or(Ok(false), |other| is_listed(cx, &other))? {
        return Ok(false);
    }
    cx.state::<Features>().loading.insert(key.clone(), this_thread);
    let outcome = load(cx);
    cx.state::<Features>().loading.remove(&key);
    outcome?;
    loaded(cx)?.push(cx, cx.string(name)?)?;
    cx.state::<Features>().names.insert(key, name.to_vec());
    Ok(true)
}
