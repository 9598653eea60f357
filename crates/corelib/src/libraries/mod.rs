//! The libraries that are compiled in, and that cost nothing until they are required.
//!
//! A library is a part in Rust, a file of ordinary Ruby in this crate's `lib` folder, or both in that order.

mod argf;
mod console;
mod date;
#[cfg(feature = "digest")]
mod digest;
mod escape;
mod json;
pub mod opaque;
mod strscan;
mod system;
mod timeout;
#[cfg(feature = "yaml")]
mod yaml;

use std::sync::{Arc, OnceLock};

use inlay_vm::bytecode::{Code, Role, Source, SourceEncoding, Switches};

use crate::prelude::*;

/// Defines the part of a library that is in Rust.
type Install = fn(&mut Cx<'_>) -> Result<()>;

#[rustfmt::skip]
static NATIVE: &[(&str, Install)] = &[
    ("cgi/escape", escape::install_cgi),
    ("date", date::install),
    #[cfg(feature = "digest")]
    ("digest", digest::install),
    ("encoding/converter", crate::encoding::install_converter),
    ("erb/escape", escape::install_erb),
    ("etc", system::install_etc),
    ("fcntl", system::install_fcntl),
    ("inlay/argf", argf::install),
    ("io/console", console::install),
    ("json", json::install),
    ("objspace", crate::object_space::install_objspace),
    #[cfg(feature = "yaml")]
    ("psych/native", yaml::install),
    ("rbconfig", system::install_rbconfig),
    ("stringio", crate::io::string_io::install),
    ("strscan", strscan::install),
    ("timeout", timeout::install),
];

const SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));
/// Each source is compiled when a VM first requires it, and then serves all.
static COMPILED: [OnceLock<Arc<Code>>; SOURCES.len()] = [const { OnceLock::new() }; SOURCES.len()];

/// Whether `require` has nothing to do for `file`, because the core has it.
pub fn is_part_of_core(file: &[u8]) -> bool {
    let features = ["complex", "enumerator", "fiber", "rational", "ruby2_keywords", "set", "thread"];
    features.iter().any(|feature| file.strip_suffix(b".rb") == Some(feature.as_bytes()))
}

/// Whether `file` only stands in for a gem that Ruby no longer ships with.
pub fn is_stub(file: &[u8]) -> bool {
    matches!(file, b"cgi.rb" | b"cgi/util.rb")
}

pub struct BuiltIn {
    install: Option<Install>,
    /// Its place in [`SOURCES`].
    source: Option<usize>,
}

/// The library that `file`, such as `json.rb`, names.
pub fn find(file: &[u8]) -> Option<BuiltIn> {
    let wanted = file.strip_suffix(b".rb")?;
    let native = NATIVE.iter().find(|(name, _)| name.as_bytes() == wanted);
    let source = SOURCES.iter().position(|(name, _)| name.as_bytes() == wanted);
    (native.is_some() || source.is_some()).then(|| BuiltIn { install: native.map(|row| row.1), source })
}

impl BuiltIn {
    pub fn load(&self, cx: &mut Cx<'_>) -> Result<()> {
        if let Some(install) = self.install {
            install(cx)?;
        }
        if let Some(index) = self.source {
            let code = compiled(cx, index)?;
            cx.run_file(code)?;
        }
        Ok(())
    }
}

fn compiled(cx: &Cx<'_>, index: usize) -> Result<Arc<Code>> {
    if let Some(code) = COMPILED[index].get() {
        return Ok(Arc::clone(code));
    }
    let (name, text) = SOURCES[index];
    let file = &format!("<internal:{name}>");
    let role = if opaque::is_opaque(name) { Role::Opaque } else { Role::Required };
    let source = Source { text, file, line: 1, encoding: SourceEncoding::Utf8, role };
    let compiled = inlay_vm::compile(&source, Switches::default());
    let code = compiled.map_err(|error| cx.error(class::LOAD_ERROR, error.message))?.code;
    Ok(Arc::clone(COMPILED[index].get_or_init(|| Arc::new(code))))
}

/// The module `name` in `scope`. It is `new` unless a script has opened it already.
fn open<'s>(cx: &mut Cx<'s>, scope: Module<'s>, name: Sym, new: Module<'s>) -> Result<Module<'s>> {
    if scope.has_constant(cx, name, false) && scope.autoload_path(cx, name, false).is_none() {
        return scope.get_constant(cx, name, false).and_then(|known| Module::from_value(cx, known));
    }
    scope.set_constant(cx, name, new).map(|()| new)
}

/// The module `name` in `scope`, as `module` would open it.
fn module_under<'s>(cx: &mut Cx<'s>, scope: Module<'s>, name: Sym) -> Result<Module<'s>> {
    open(cx, scope, name, cx.new_module()?)
}
