//! The `json` library's parser and generator. Its options, classes and conveniences are in `lib/json.rb`.

#![forbid(unsafe_code)]

mod generate;
mod number;
mod parse;
mod problem;
mod quote;
mod settings;
mod unquote;

use inlay_corelib::library::exports::exception::class_named;
use inlay_corelib::library::prelude::*;

#[rustfmt::skip]
const SYMBOLS: &[&str] = &[
    "@column", "@depth", "@invalid_object", "@line", "Fragment", "GeneratorError", "JSON", "NestingError",
    "ParserError", "State", "json", "to_json",
];

pub static LIBRARY: Library = Library {
    symbols: SYMBOLS,
    features: &[
        feature!("json").defining(MODULES).with_setup(add_to_json),
        feature!("json/common"),
        feature!("json/ext"),
        feature!("json/parser"),
        feature!("json/state"),
    ],
};

static MODULES: &[Definition] = &[Definition::module("JSON", &[]), Definition::module("JSON::Native", &[NATIVE])];
static NATIVE: &[MethodRow] =
    &[method!("parse", parse::parse).singleton(), method!("generate", generate::generate).singleton()];
static TO_JSON: &[MethodRow] = &[method!("to_json", generate::to_json)];

/// The classes that get a `to_json` of their own, each through a module of the same name.
static CONVERTIBLE: &[(ClassId, Definition)] = &[
    (class::OBJECT, Definition::module("JSON::Ext::Generator::GeneratorMethods::Object", &[TO_JSON])),
    (class::HASH, Definition::module("JSON::Ext::Generator::GeneratorMethods::Hash", &[TO_JSON])),
    (class::ARRAY, Definition::module("JSON::Ext::Generator::GeneratorMethods::Array", &[TO_JSON])),
    (class::STRING, Definition::module("JSON::Ext::Generator::GeneratorMethods::String", &[TO_JSON])),
    (class::INTEGER, Definition::module("JSON::Ext::Generator::GeneratorMethods::Integer", &[TO_JSON])),
    (class::FLOAT, Definition::module("JSON::Ext::Generator::GeneratorMethods::Float", &[TO_JSON])),
    (class::TRUE_CLASS, Definition::module("JSON::Ext::Generator::GeneratorMethods::TrueClass", &[TO_JSON])),
    (class::FALSE_CLASS, Definition::module("JSON::Ext::Generator::GeneratorMethods::FalseClass", &[TO_JSON])),
    (class::NIL_CLASS, Definition::module("JSON::Ext::Generator::GeneratorMethods::NilClass", &[TO_JSON])),
];

fn add_to_json(cx: &mut Cx<'_>) -> Result<()> {
    for (class, definition) in CONVERTIBLE {
        let methods = definition.make(cx)?;
        cx.module(*class).include(cx, methods)?;
    }
    Ok(())
}

/// The class `JSON::name`.
fn json_class<'s>(cx: &mut Cx<'s>, name: Sym) -> Result<Module<'s>> {
    let json = Module::from_value(cx, cx.registered(sym!(cx, "JSON")))?;
    let class = json.constant(cx, name)?;
    Module::from_value(cx, class)
}

/// Raises a `JSON::name` with the given variables.
#[cold]
fn json_error(cx: &mut Cx<'_>, name: Sym, message: &str, details: &[(Sym, Value<'_>)]) -> Error {
    let class = Module::from_value(cx, cx.registered(sym!(cx, "JSON"))).and_then(|json| class_named(cx, json, name));
    class.map_or_else(|error| error, |class| cx.error_with(class, message, details))
}

/// The depth that a `max_nesting` option allows, where 0, `false` and `nil` allow any.
fn nesting_limit(cx: &mut Cx<'_>, option: Value<'_>) -> Result<i64> {
    let limit = if option.is_truthy() { cx.to_i64(option)? } else { 0 };
    Ok(if limit == 0 { i64::MAX } else { limit })
}

const DEFAULT_NESTING: i64 = 100;

/// How many bytes at the start of `text` are not a quote, a backslash or a control character. It reads eight at once.
#[inline]
fn plain_length(text: &[u8]) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES * 0x80);
    let (words, rest) = text.as_chunks();
    for (index, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        let special = below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5C), 1);
        if special != 0 {
            return index * 8 + special.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|byte| !matches!(byte, ..0x20 | b'"' | b'\\')).count()
}
