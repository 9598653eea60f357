//! The `yaml` library's parser and emitter of events: libyaml's, as Ruby's are. The rest is in `lib/psych.rb`.

#![forbid(unsafe_code)]

mod emit;
mod input;
mod long_keys;
mod parse;

use inlay_corelib::library::prelude::*;
use libyaml_safer::ScalarStyle;

#[rustfmt::skip]
const SYMBOLS: &[&str] = &[
    "alias", "end_document", "end_mapping", "end_sequence", "end_stream", "event_location", "scalar", "start_document",
    "start_mapping", "start_sequence", "start_stream",
];

pub static LIBRARY: Library = Library {
    symbols: SYMBOLS,
    features: &[
        feature!("psych").defining(&[Definition::module("Psych::Native", &[NATIVE])]),
        feature!("psych/class_loader"),
        feature!("psych/coder"),
        feature!("psych/handlers"),
        feature!("psych/nodes"),
        feature!("psych/revival"),
        feature!("psych/scalar_scanner"),
        feature!("psych/scalar_style"),
        feature!("psych/to_ruby"),
        feature!("psych/yaml_tree"),
        feature!("yaml"),
    ],
};

static NATIVE: &[MethodRow] = &[method!("parse", parse::parse).singleton(), method!("emit", emit::emit).singleton()];

/// How deeply collections may nest.
const MOST_DEPTH: usize = 1000;

/// In the order of Psych's numbers for them.
#[rustfmt::skip]
const SCALAR_STYLES: [ScalarStyle; 6] = [
    ScalarStyle::Any, ScalarStyle::Plain, ScalarStyle::SingleQuoted, ScalarStyle::DoubleQuoted, ScalarStyle::Literal,
    ScalarStyle::Folded,
];
