//! `require`, `require_relative` and `load`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use inlay_vm::bytecode::{Code, Role};

use super::features::{self, with_extension};
use super::{gems, sources, stdlib};
use crate::io::path::{self, PathName};
use crate::io::wait;
use crate::library;
use crate::os::{Bytes, Events};
use crate::prelude::*;

/// The built-in libraries that need no C on Ruby. A file that is taken in place of one of these works whatever it is.
#[rustfmt::skip]
const PURE_LIBRARIES: &[&str] = &[
    "English.rb", "base64.rb", "benchmark.rb", "delegate.rb", "forwardable.rb", "pp.rb", "prettyprint.rb",
    "securerandom.rb", "singleton.rb", "time.rb", "timeout.rb",
];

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
    GlobalRow::new("$LOAD_PATH").initially(new_load_path).read_only(),
    GlobalRow::new("$:").alias_of("$LOAD_PATH"),
    GlobalRow::new("$-I").alias_of("$LOAD_PATH"),
    GlobalRow::new("$LOADED_FEATURES")
        .initially(|cx| features::list(cx, sym!("$LOADED_FEATURES")).map(Array::value))
        .read_only(),
    GlobalRow::new("$\"").alias_of("$LOADED_FEATURES"),
]);

pub static LOCATION: Topic = Topic::new(class::LOCATION, &[method!("__real_path_of", real_path_of)]);

#[derive(Default)]
struct Loader {
    /// The real path of each file that has run, by the name that its code has.
    real_paths: HashMap<String, Bytes>,
    supplier: Option<Box<Supplier>>,
    /// The names of the files that came from the supplier.
    supplied: HashSet<Bytes>,
}

/// What the host has for a feature.
pub enum Supplied {
    Source(String),
    Compiled(Arc<Code>, Arc<str>),
}

/// The host's code for a feature, which is named without `.rb`.
pub type Supplier = dyn FnMut(&Cx<'_>, &str) -> Result<Option<Supplied>> + Send;

/// Tells the copy of an image where its code came from.
pub fn carry(from: &Cx<'_>, to: &Cx<'_>) {
    let original = from.state::<Loader>();
    *to.state() =
        Loader { real_paths: original.real_paths.clone(), supplier: None, supplied: original.supplied.clone() };
}

/// Has `require` ask `supplier` before it looks for a file.
pub fn set_supplier(cx: &Cx<'_>, supplier: Box<Supplier>) {
    cx.state::<Loader>().supplier = Some(supplier);
}

fn supplied_source(cx: &Cx<'_>, name: &[u8]) -> Result<Option<Supplied>> {
    let feature = str::from_utf8(name).ok().and_then(|name| name.strip_suffix(".rb"));
    let source = match (&mut cx.state::<Loader>().supplier, feature) {
        (Some(supplier), Some(feature)) => supplier(cx, feature),
        _ => return Ok(None),
    };
    cx.check_time()?;
    source
}

/// Notes where the code named `name` really is.
pub fn note_file(cx: &Cx<'_>, name: &[u8]) {
    if let Ok(real) = cx.os().real_path(name) {
        cx.state::<Loader>().real_paths.insert(String::from_utf8_lossy(name).into_owned(), real);
    }
}

/// `__real_path_of(name) -> String or nil`: where the code of that name was when it was loaded.
fn real_path_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, name: Str<'s>) -> Result<Option<Str<'s>>> {
    let real = cx.state::<Loader>().real_paths.get(&*name.text(cx)).cloned();
    real.map(|path| cx.string(path)).transpose()
}

/// The path of the calling script, unless it has no file.
pub fn calling_file(cx: &Cx<'_>) -> Option<Bytes> {
    let (name, _) = cx.caller_position().filter(|(name, _)| !name.starts_with("(eval"))?;
    let real = cx.state::<Loader>().real_paths.get(&name).cloned();
    Some(real.unwrap_or_else(|| name.into_bytes()))
}

/// Whether the calling script came from the supplier, whose names are paths from a root of their own.
pub fn is_caller_supplied(cx: &Cx<'_>) -> bool {
    calling_file(cx).is_some_and(|file| cx.state::<Loader>().supplied.contains(&file))
}

fn cannot_load(cx: &Cx<'_>, name: &[u8], advice: &str) -> Error {
    let message = format!("cannot load such file -- {}", String::from_utf8_lossy(name));
    match (cx.string(name), cx.string(advice)) {
        (Ok(path), Ok(advice)) => cx.error_with(
            class::LOAD_ERROR,
            message,
            &[(sym!("%path"), path.value()), (sym!("%advice"), advice.value())],
        ),
        (Err(error), _) | (_, Err(error)) => error,
    }
}

fn is_file(cx: &Cx<'_>, path: &[u8]) -> bool {
    cx.os().metadata(path).is_ok_and(|found| !found.is_dir())
}

/// Whether `name` says where it is, so that the load path plays no part.
pub fn is_explicit(name: &[u8]) -> bool {
    matches!(name, [b'/' | b'~', ..] | [b'.', b'/', ..] | [b'.', b'.', b'/', ..])
}

/// The file that `name` means: itself if it says where it is, or else the first in `$LOAD_PATH`.
fn locate(cx: &mut Cx<'_>, name: &[u8]) -> Result<Option<Bytes>> {
    if is_explicit(name) {
        let path = path::with_home(cx, PathName(name.to_vec())).and_then(|path| path::absolute(cx, &path, None))?;
        return Ok(is_file(cx, &path).then_some(path));
    }
    let folder = features::load_path(cx)?.into_iter().find(|folder| is_file(cx, &[folder, name].join(&b'/')));
    folder.map(|folder| path::absolute(cx, name, Some(&cx.os().real_path(&folder).unwrap_or(folder)))).transpose()
}

/// The error for a feature that is nowhere, with advice on how to supply it.
pub fn missing(cx: &mut Cx<'_>, feature: &[u8]) -> Error {
    stdlib::advice(cx, feature).map_or_else(|error| error, |advice| cannot_load(cx, feature, advice))
}

/// The file that `name` is in the installed Ruby. Its gems count only until RubyGems is there to choose among them.
fn locate_installed(cx: &mut Cx<'_>, name: &[u8]) -> Result<Option<Bytes>> {
    if is_explicit(name) {
        return Ok(None);
    }
    let standard = if library::find(cx, name).is_some_and(|found| found.yields_to_gem()) {
        None
    } else {
        stdlib::locate(cx, name)?
    };
    if standard.is_some() || gems::has_started(cx) { Ok(standard) } else { stdlib::locate_in_gem(cx, name) }
}

/// Whether RubyGems may know of a better file for `name`, which is not on the load path, than the standard library has.
fn is_for_rubygems(cx: &mut Cx<'_>, name: &[u8]) -> Result<bool> {
    if is_explicit(name) || gems::has_started(cx) {
        return Ok(false);
    }
    Ok(stdlib::locate(cx, name)?.is_none() || stdlib::has_upgraded_gem(cx)?)
}

fn compile(cx: &mut Cx<'_>, path: &[u8], text: &[u8]) -> Result<Arc<Code>> {
    let file = String::from_utf8_lossy(path);
    cx.compile(EvalSource { text, file: &file, line: 1, encoding: Encoding::UTF_8 }, Role::Required).map(Arc::new)
}

/// The file may be a pipe or have no end, so it is read in pieces, under the limits.
fn read_source(cx: &mut Cx<'_>, path: &[u8]) -> Result<Bytes> {
    const LEAST_READ: usize = 16 << 10;
    let (file, mut text) = (cx.os().open_source(path).map_err(|_| cannot_load(cx, path, ""))?, Bytes::new());
    let mut claim = Claim::default();
    loop {
        let most = text.len().max(LEAST_READ);
        claim.resize(cx, text.len() + most)?;
        cx.poll()?;
        let read = |cx: &mut Cx<'_>, slice| file.read(&mut text, most, slice).map_err(|_| cannot_load(cx, path, ""));
        if wait::until(cx, &file, Events::IN, read)? == 0 {
            return Ok(text);
        }
    }
}

fn compile_file(cx: &mut Cx<'_>, path: &[u8]) -> Result<Arc<Code>> {
    let text = read_source(cx, path)?;
    note_file(cx, path);
    compile(cx, path, &text)
}

fn run_supplied(cx: &mut Cx<'_>, name: &[u8], supplied: Supplied) -> Result<()> {
    let (code, text) = match supplied {
        Supplied::Source(text) => (compile(cx, name, text.as_bytes())?, text.into()),
        Supplied::Compiled(code, text) => {
            // Its `require_relative` goes by the feature's name, whatever the host has called the script.
            cx.state::<Loader>().real_paths.insert(String::from_utf8_lossy(&code.file).into_owned(), name.to_vec());
            (code, text)
        }
    };
    sources::note_source(cx, &code, text);
    cx.run_file(code).map(drop)
}

fn has_gem_for(cx: &mut Cx<'_>, name: &[u8]) -> Result<bool> {
    if supplied_source(cx, name)?.is_some() || locate(cx, name)?.is_some() {
        return Ok(true);
    }
    if !gems::has_started(cx) {
        let is_installed = stdlib::locate_in_gem(cx, name)?.is_some();
        if !is_installed || !gems::load_waiting(cx, sym!("Gem"))? {
            return Ok(is_installed);
        }
    }
    gems::activate(cx, name)?;
    Ok(locate(cx, name)?.is_some())
}

/// Whether the load path has a program's own file under the name of a built-in library, such as its `benchmark.rb`.
fn has_own_file_for(cx: &mut Cx<'_>, name: &[u8]) -> Result<bool> {
    if !PURE_LIBRARIES.iter().any(|pure| pure.as_bytes() == name) || features::is_listed(cx, name)? {
        return Ok(false);
    }
    Ok(locate(cx, name)?.is_some_and(|path| !stdlib::is_copy_of_library(cx, &path)))
}

/// `require(feature) -> bool`
fn require<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(feature): PathName) -> Result<bool> {
    // A built-in library also stands for the C extension of its name.
    let built_in = with_extension(feature.strip_suffix(b".so").unwrap_or(&feature));
    if let Some(found) = library::find(cx, &built_in)
        && !(found.yields_to_gem() && has_gem_for(cx, &built_in)?)
        && !has_own_file_for(cx, &built_in)?
    {
        return cx.sheltered(|cx| features::provide(cx, &built_in, |cx| found.load(cx)));
    }
    let mut name = with_extension(&feature);
    if name.starts_with(b"/") && is_caller_supplied(cx) && supplied_source(cx, &name[1..])?.is_some() {
        name.remove(0);
    }
    gems::prepare_for(cx, &name)?;
    if library::is_part_of_core(&built_in) || features::is_provided(cx, &name)? {
        return Ok(false);
    }
    if let Some(supplied) = supplied_source(cx, &name)? {
        cx.state::<Loader>().supplied.insert(name.clone());
        return features::provide(cx, &name, |cx| run_supplied(cx, &name, supplied));
    }
    let mut found = locate(cx, &name)?;
    if found.is_none() {
        if is_for_rubygems(cx, &name)? && gems::load_waiting(cx, sym!("Gem"))? {
            return cx.call(cx.main(), sym!("require"), &[cx.string(feature)?.value()]).map(Value::is_truthy);
        }
        found = locate_installed(cx, &name)?;
    }
    match found {
        Some(path) => {
            features::provide(cx, &path, |cx| compile_file(cx, &path).and_then(|code| cx.run_file(code)).map(drop))
        }
        None if features::is_listed(cx, &feature)? => Ok(false),
        None => Err(missing(cx, &feature)),
    }
}

fn new_load_path<'s>(cx: &mut Cx<'s>) -> Result<Value<'s>> {
    static RESOLVE: MethodRow = method!("resolve_feature_path", resolve_feature_path);
    let folders = features::list(cx, sym!("$LOAD_PATH"))?;
    cx.singleton_class(folders)?.define_builtin(cx, &RESOLVE).map(|()| folders.value())
}

/// `$LOAD_PATH.resolve_feature_path(feature) -> [:rb, path] or nil`
fn resolve_feature_path<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(feature): PathName) -> Result<Option<Array<'s>>> {
    let name = with_extension(&feature);
    let path = match locate(cx, &name)? {
        None => locate_installed(cx, &name)?,
        found => found,
    };
    path.map(|path| cx.array(&[sym!("rb").into(), cx.string(path)?.value()])).transpose()
}

/// `require_relative(feature) -> bool`
fn require_relative<'s>(cx: &mut Cx<'s>, this: Value<'s>, feature: PathName) -> Result<bool> {
    let file = calling_file(cx).filter(|file| !matches!(&file[..], b"-e" | b"-"));
    let file = file.ok_or_else(|| cx.error(class::LOAD_ERROR, "cannot infer basepath"))?;
    let feature = if is_caller_supplied(cx) {
        path::absolute(cx, &feature.0, Some(path::parent(&[b"/", &file[..]].concat())))?.split_off(1)
    } else {
        path::absolute(cx, &feature.0, Some(path::parent(&file)))?
    };
    require(cx, this, PathName(feature))
}

/// `load(file, wrap = false) -> true`
fn load<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(name): PathName, wrap: Option<Value<'s>>) -> Result<bool> {
    let found = locate(cx, &name)?.filter(|_| !name.starts_with(b".") || !is_explicit(&name));
    let code = compile_file(cx, &found.unwrap_or(name))?;
    let Some(wrap) = wrap.filter(|wrap| wrap.is_truthy()) else { return cx.run_file(code).map(|_| true) };
    let module = wrap.as_module().filter(|module| !module.is_class()).map_or_else(|| cx.new_module(), Ok)?;
    let this = cx.call(cx.main(), sym!("clone"), &[])?;
    cx.singleton_class(this)?.include(cx, module)?;
    cx.run_wrapped(code, module, this).map(|_| true)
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
