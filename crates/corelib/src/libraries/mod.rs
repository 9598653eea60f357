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

use std::sync::Arc;

use inlay_vm::bytecode::Role;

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

static SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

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
    name: &'static str,
    install: Option<Install>,
    source: Option<&'static [u8]>,
}

/// The library that `file`, such as `json.rb`, names.
pub fn find(file: &[u8]) -> Option<BuiltIn> {
    let wanted = file.strip_suffix(b".rb")?;
    let native = NATIVE.iter().find(|(name, _)| name.as_bytes() == wanted);
    let ruby = SOURCES.iter().find(|(name, _)| name.as_bytes() == wanted);
    let name = native.map(|row| row.0).or(ruby.map(|row| row.0))?;
    Some(BuiltIn { name, install: native.map(|row| row.1), source: ruby.map(|row| row.1) })
}

impl BuiltIn {
    pub fn load(&self, cx: &mut Cx<'_>) -> Result<()> {
        self.install.map_or(Ok(()), |install| install(cx))?;
        let Some(text) = self.source else { return Ok(()) };
        let (file, encoding) = (format!("<internal:{}>", self.name), Encoding::UTF_8);
        let role = if opaque::is_opaque(self.name) { Role::Opaque } else { Role::Required };
        let code = cx.compile(EvalSource { text, file: &file, line: 1, encoding }, role)?;
        cx.run_file(Arc::new(code)).map(drop)
    }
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
