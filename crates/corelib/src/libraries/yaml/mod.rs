//! The `yaml` library's parser and emitter of events: libyaml's, as Ruby's are. The rest is in `lib/psych.rb`.

mod emit;
mod input;
mod long_keys;
mod parse;

use libyaml_safer::ScalarStyle;

use super::module_under;
use crate::prelude::*;

static NATIVE: [MethodRow; 2] = [method!("parse", parse::parse).singleton(), method!("emit", emit::emit).singleton()];

/// How deeply collections may nest.
const MOST_DEPTH: usize = 1000;

/// In the order of Psych's numbers for them.
#[rustfmt::skip]
const SCALAR_STYLES: [ScalarStyle; 6] = [
    ScalarStyle::Any, ScalarStyle::Plain, ScalarStyle::SingleQuoted, ScalarStyle::DoubleQuoted, ScalarStyle::Literal,
    ScalarStyle::Folded,
];

pub fn install(cx: &mut Cx<'_>) -> Result<()> {
    let psych = module_under(cx, cx.module(class::OBJECT), sym!("Psych"))?;
    let native = module_under(cx, psych, sym!("Native"))?;
    NATIVE.iter().try_for_each(|row| native.define_builtin(cx, row))
}
