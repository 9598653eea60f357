//! The parts of the core that are seldom used. They are loaded as a library is, when a script first names one.

use super::{Definition, Feature, Library};
use crate::kernel::{coverage, gems, ruby_vm, stdlib};
use crate::object_space::gc_log;
use crate::prelude::*;
use crate::system::children;
use crate::{encoding, feature, io, tracing};

const RB_CONFIG: &[MethodRow] = &[
    method!("executable", executable).private_singleton(),
    method!("installed_library", installed_library).private_singleton(),
];

pub static LIBRARY: Library = Library {
    symbols: &[],
    features: &[
        feature!("coverage").defining(&[Definition::module("Coverage", &[coverage::METHODS])]),
        feature!("encoding/converter").defining(&[Definition::records("Encoding::Converter", &[encoding::CONVERTER])]),
        feature!("error_highlight"),
        feature!("inlay/argf").with_setup(io::argf::define),
        feature!("inlay/completion"),
        feature!(opaque "inlay/gc_profiler").defining(&[Definition::module("GC::Profiler", &[gc_log::PROFILER])]),
        feature!(opaque "inlay/identity"),
        feature!(opaque "inlay/io_buffer").defining(io::buffer::DEFINITIONS),
        feature!("inlay/process").defining(&[Definition::class("Process::Status", &[children::STATUS])]),
        feature!("inlay/ruby"),
        feature!("inlay/ruby_vm").defining(&[Definition::class("RubyVM", &[ruby_vm::METHODS])]),
        feature!("inlay/tools"),
        Feature::new("inlay/trace_point").defining(tracing::DEFINITIONS),
        feature!("io/wait"),
        feature!("monitor"),
        feature!("pathname"),
        feature!("pp"),
        feature!("prettyprint"),
        feature!("random/formatter"),
        feature!("rbconfig").defining(&[Definition::module("RbConfig", &[RB_CONFIG])]),
        feature!("rubygems/defaults/ruby").with_setup(gems::note_start),
    ],
};

/// `RbConfig.executable -> String`, or `nil` in a VM that is not the command's.
fn executable<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Str<'s>>> {
    cx.os().executable().ok().map(|path| cx.string(path)).transpose()
}

/// `RbConfig.installed_library -> String or nil`: the standard library that `require` borrows from.
fn installed_library<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Str<'s>>> {
    stdlib::library(cx)?.map(|path| cx.string(path)).transpose()
}
