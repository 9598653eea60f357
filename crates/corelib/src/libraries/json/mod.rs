//! The `json` library's parser and generator. Its options, classes and conveniences are in `lib/json.rb`.

mod generate;
mod number;
mod parse;
mod problem;
mod quote;
mod settings;
mod unquote;

use super::module_under;
use crate::exception::class_named;
use crate::prelude::*;

static NATIVE: [MethodRow; 2] =
    [method!("parse", parse::parse).singleton(), method!("generate", generate::generate).singleton()];
static TO_JSON: MethodRow = method!("to_json", generate::to_json);

/// The classes that get a `to_json` of their own, each through a module of the same name.
#[rustfmt::skip]
const CONVERTIBLE: [ClassId; 9] = [
    class::OBJECT, class::HASH, class::ARRAY, class::STRING, class::INTEGER, class::FLOAT, class::TRUE_CLASS,
    class::FALSE_CLASS, class::NIL_CLASS,
];

pub fn install(cx: &mut Cx<'_>) -> Result<()> {
    let json = module_under(cx, cx.module(class::OBJECT), sym!("JSON"))?;
    cx.register(sym!("JSON"), json);
    let native = module_under(cx, json, sym!("Native"))?;
    NATIVE.iter().try_for_each(|row| native.define_builtin(cx, row))?;
    let path = [sym!("Ext"), sym!("Generator"), sym!("GeneratorMethods")];
    let scope = path.into_iter().try_fold(json, |scope, name| module_under(cx, scope, name))?;
    CONVERTIBLE.into_iter().try_for_each(|id| {
        let class = cx.module(id);
        let methods = module_under(cx, scope, cx.intern(class.name_text(cx).as_bytes())?)?;
        methods.define_builtin(cx, &TO_JSON)?;
        class.include(cx, methods)
    })
}

/// The class `JSON::name`.
fn json_class<'s>(cx: &mut Cx<'s>, name: Sym) -> Result<Module<'s>> {
    let json = Module::from_value(cx, cx.registered(sym!("JSON")))?;
    let class = json.constant(cx, name)?;
    Module::from_value(cx, class)
}

/// Raises a `JSON::name` with the given variables.
#[cold]
fn json_error(cx: &mut Cx<'_>, name: Sym, message: &str, details: &[(Sym, Value<'_>)]) -> Error {
    let class = Module::from_value(cx, cx.registered(sym!("JSON"))).and_then(|json| class_named(cx, json, name));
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
