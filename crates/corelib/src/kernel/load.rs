//! `require`, `require_relative` and `load`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use inlay_vm::bytecode::Role;

use crate::io::path::{self, PathName};
use crate::libraries;
use crate::os::{self, Bytes};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::KERNEL,
    &[
        method!("require", require).module_function(),
        method!("require_relative", require_relative).module_function(),
        method!("load", load).module_function(),
        method!("autoload", autoload).module_function(),
        method!("autoload?", autoload_path).module_function(),
    ],
)
.globals(&[
    GlobalRow::new(sym!("$LOAD_PATH")).initially(|cx| cx.array(&[]).map(Array::value)).read_only(),
    GlobalRow::new(sym!("$:")).alias_of(sym!("$LOAD_PATH")),
    GlobalRow::new(sym!("$-I")).alias_of(sym!("$LOAD_PATH")),
    GlobalRow::new(sym!("$LOADED_FEATURES")).initially(|cx| cx.array(&[]).map(Array::value)).read_only(),
    GlobalRow::new(sym!("$\"")).alias_of(sym!("$LOADED_FEATURES")),
]);

#[derive(Default)]
struct Loader {
    /// The files that are being required, so that a cycle ends.
    loading: HashSet<Bytes>,
    /// The real path of each file that has run, by the name that its code has.
    real_paths: HashMap<String, Bytes>,
    /// The name in `$LOADED_FEATURES` of each real path, so that links to one file load it once.
    features: HashMap<Bytes, Bytes>,
    supplier: Option<Box<Supplier>>,
    /// The names of the files that came from the supplier.
    supplied: HashSet<Bytes>,
}

/// The host's source for a feature, which is named without `.rb`.
pub type Supplier = dyn FnMut(&Cx<'_>, &str) -> Result<Option<String>> + Send;

/// Has `require` ask `supplier` before it looks for a file.
pub fn set_supplier(cx: &Cx<'_>, supplier: Box<Supplier>) {
    cx.state::<Loader>().supplier = Some(supplier);
}

fn supplied_source(cx: &Cx<'_>, name: &[u8]) -> Result<Option<String>> {
    let feature = str::from_utf8(name).ok().and_then(|name| name.strip_suffix(".rb"));
    match (&mut cx.state::<Loader>().supplier, feature) {
        (Some(supplier), Some(feature)) => supplier(cx, feature),
        _ => Ok(None),
    }
}

/// Runs `load` unless the file is being loaded already, and returns whether it did.
fn unless_loading(cx: &mut Cx<'_>, key: &Bytes, load: impl FnOnce(&mut Cx<'_>) -> Result<()>) -> Result<bool> {
    if !cx.state::<Loader>().loading.insert(key.clone()) {
        return Ok(false);
    }
    let outcome = load(cx);
    cx.state::<Loader>().loading.remove(key);
    outcome.map(|()| true)
}

/// Notes where the code named `name` really is.
pub fn note_file(cx: &Cx<'_>, name: &[u8]) {
    if let Ok(real) = os::real_path(cx, name) {
        cx.state::<Loader>().real_paths.insert(String::from_utf8_lossy(name).into_owned(), real);
    }
}

/// The path of the calling script, unless it has no file.
pub fn calling_file(cx: &Cx<'_>) -> Option<Bytes> {
    let (name, _) = cx.caller_position().filter(|(name, _)| !name.starts_with("(eval"))?;
    let real = cx.state::<Loader>().real_paths.get(&name).cloned();
    Some(real.unwrap_or_else(|| name.into_bytes()))
}

fn cannot_load(cx: &Cx<'_>, name: &[u8]) -> Error {
    let message = format!("cannot load such file -- {}", String::from_utf8_lossy(name));
    cx.string(name)
        .map_or_else(|error| error, |path| cx.error_with(class::LOAD_ERROR, message, &[(sym!("%path"), path.value())]))
}

fn is_file(cx: &Cx<'_>, path: &[u8]) -> bool {
    os::metadata(cx, path).is_ok_and(|found| !found.is_dir())
}

/// The file that `name` means: itself if it says where it is, or else the first in `$LOAD_PATH`.
fn locate(cx: &mut Cx<'_>, name: Bytes) -> Result<Option<Bytes>> {
    let name = if name.starts_with(b"~") { path::with_home(cx, PathName(name))? } else { name };
    let folders = match &name[..] {
        [b'/', ..] | [b'.', b'/', ..] | [b'.', b'.', b'/', ..] => vec![cx.string(".")?.value()],
        _ => cx.global(sym!("$LOAD_PATH"))?.as_array().map_or_else(Vec::new, |folders| folders.to_vec(cx)),
    };
    for folder in folders {
        let folder = PathName::from_value(cx, folder)?;
        if is_file(cx, &if name.starts_with(b"/") { name.clone() } else { [&folder.0[..], &name].join(&b'/') }) {
            return path::absolute(cx, &name, Some(&folder.0)).map(Some);
        }
    }
    Ok(None)
}

fn run(cx: &mut Cx<'_>, path: &[u8]) -> Result<()> {
    let text = os::read_source(cx, path).map_err(|_| cannot_load(cx, path))?;
    note_file(cx, path);
    run_text(cx, path, &text)
}

pub fn run_text(cx: &mut Cx<'_>, path: &[u8], text: &[u8]) -> Result<()> {
    let file = String::from_utf8_lossy(path);
    let code = cx.compile(EvalSource { text, file: &file, line: 1, encoding: Encoding::UTF_8 }, Role::Required)?;
    cx.run_file(Arc::new(code)).map(drop)
}

/// `require(feature) -> bool`
fn require<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(feature): PathName) -> Result<bool> {
    let features = cx.global(sym!("$LOADED_FEATURES")).and_then(|features| cx.to_ary(features))?;
    let is_loaded = |cx: &Cx<'_>, name: &[u8]| {
        features.items(cx).iter().any(|known| known.as_str().is_some_and(|known| known.bytes(cx) == name))
    };
    let name = if feature.ends_with(b".rb") { feature.clone() } else { [&feature, &b".rb"[..]].concat() };
    if is_loaded(cx, &name) || libraries::is_part_of_core(&feature) {
        return Ok(false);
    }
    if let Some(library) = libraries::find(&name) {
        let has_run = unless_loading(cx, &name, |cx| library.load(cx))?;
        return if has_run { features.push(cx, cx.string(name)?).map(|()| true) } else { Ok(false) };
    }
    if let Some(text) = supplied_source(cx, &name)? {
        cx.state::<Loader>().supplied.insert(name.clone());
        let has_run = unless_loading(cx, &name, |cx| run_text(cx, &name, text.as_bytes()))?;
        return if has_run { features.push(cx, cx.string(name)?).map(|()| true) } else { Ok(false) };
    }
    let Some(path) = locate(cx, name)? else { return Err(cannot_load(cx, &feature)) };
    let real = os::real_path(cx, &path).unwrap_or_else(|_| path.clone());
    let listed_as = cx.state::<Loader>().features.get(&real).cloned();
    if is_loaded(cx, &path) || listed_as.is_some_and(|other| is_loaded(cx, &other)) {
        return Ok(false);
    }
    if !unless_loading(cx, &real, |cx| run(cx, &path))? {
        return Ok(false);
    }
    features.push(cx, cx.string(&path)?)?;
    cx.state::<Loader>().features.insert(real, path);
    Ok(true)
}

/// `require_relative(feature) -> bool`
fn require_relative<'s>(cx: &mut Cx<'s>, this: Value<'s>, feature: PathName) -> Result<bool> {
    let file = calling_file(cx).filter(|file| !matches!(&file[..], b"-e" | b"-"));
    let file = file.ok_or_else(|| cx.error(class::LOAD_ERROR, "cannot infer basepath"))?;
    let is_supplied = cx.state::<Loader>().supplied.contains(&file);
    let feature = if is_supplied {
        // The supplier's names are paths from a root of their own.
        path::absolute(cx, &feature.0, Some(path::parent(&[b"/", &file[..]].concat())))?.split_off(1)
    } else {
        path::absolute(cx, &feature.0, Some(path::parent(&file)))?
    };
    require(cx, this, PathName(feature))
}

/// `load(file, wrap = false) -> true`
fn load<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(name): PathName, wrap: Option<bool>) -> Result<bool> {
    if wrap == Some(true) {
        return Err(cx.not_implemented("loading a file inside a module is not supported"));
    }
    let path = locate(cx, name.clone())?.unwrap_or(name);
    run(cx, &path).map(|()| true)
}

fn enclosing_module<'s>(cx: &Cx<'s>) -> Module<'s> {
    cx.caller_nesting().into_iter().find(|module| !module.is_singleton()).unwrap_or_else(|| cx.module(class::OBJECT))
}

/// `autoload(name, path) -> nil`
fn autoload<'s>(cx: &mut Cx<'s>, _: Value<'s>, name: Sym, path: PathName) -> Result<()> {
    crate::module::constants::autoload(cx, enclosing_module(cx), name, path)
}

/// `autoload?(name, inherit = true) -> String or nil`
fn autoload_path<'s>(cx: &mut Cx<'s>, _: Value<'s>, name: Sym, inherit: Option<bool>) -> Result<Option<Value<'s>>> {
    Ok(enclosing_module(cx).autoload_path(cx, name, inherit.unwrap_or(true)))
}
