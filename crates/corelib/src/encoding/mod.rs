//! `Encoding`: an object for each encoding that strings can have, and their names.

mod codec;
mod constants;
mod converter;
mod encode;
mod errors;
mod forms;
#[cfg_attr(not(feature = "encodings"), path = "no_legacy.rs")]
mod legacy;
mod options;
mod repair;
mod stream;
mod transcoder;

pub use codec::{Codec, unicode_bytes, unicode_text};
pub use converter::METHODS as CONVERTER;
pub use encode::convert;
pub use transcoder::Transcoder;

use crate::prelude::*;
use crate::regexp::Regexp;

pub static TOPICS: &[&Topic] = &[&METHODS, &LITERALS, &constants::CONSTANTS, &encode::METHODS, &repair::METHODS];

static METHODS: Topic = Topic::new(
    class::ENCODING,
    &[
        method!("list", list).singleton(),
        method!("name_list", name_list).singleton(),
        method!("aliases", aliases).singleton(),
        method!("find", find).singleton(),
        method!("compatible?", compatible).singleton(),
        method!("default_external", default_external).singleton(),
        method!("default_external=", set_default_external).singleton(),
        method!("default_internal", default_internal).singleton(),
        method!("default_internal=", set_default_internal).singleton(),
        method!("locale_charmap", locale_charmap).singleton(),
        method!("name", name),
        method!("to_s", name),
        method!("names", names),
        MethodRow::undefined("clone"),
        method!("_dump", dump),
        method!("_load", load).singleton(),
        method!("inspect", inspect),
        method!("dummy?", is_dummy),
        method!("ascii_compatible?", is_ascii_compatible),
    ],
);

static LITERALS: Topic = Topic::new(class::BASIC_OBJECT, &[method!("__encoding", source_encoding)]);

/// Inlay takes every locale to be UTF-8.
const LOCALE: Encoding = Encoding::UTF_8;

/// `Encoding.default_external` and `Encoding.default_internal`.
#[derive(Clone, Copy)]
pub struct Defaults {
    pub external: Encoding,
    pub internal: Option<Encoding>,
}

impl Default for Defaults {
    fn default() -> Self {
        Self { external: LOCALE, internal: None }
    }
}

pub fn defaults(cx: &Cx<'_>) -> Defaults {
    *cx.state::<Defaults>()
}

/// The encoding in which `inspect` writes.
pub fn for_display(cx: &Cx<'_>) -> Encoding {
    let Defaults { external, internal } = defaults(cx);
    Some(internal.unwrap_or(external)).filter(|encoding| encoding.is_ascii_compatible()).unwrap_or(Encoding::US_ASCII)
}

/// Every other name for an encoding, including those that follow the defaults.
fn all_aliases(cx: &Cx<'_>) -> impl Iterator<Item = (&'static str, Encoding)> + use<> {
    let Defaults { external, internal } = defaults(cx);
    let changing = [("locale", LOCALE), ("external", external), ("filesystem", external)];
    let fixed = Encoding::ALL.iter().flat_map(|&encoding| encoding.aliases().iter().map(move |&name| (name, encoding)));
    fixed.chain(changing).chain(internal.map(|internal| ("internal", internal)))
}

fn own_names() -> impl Iterator<Item = (&'static str, Encoding)> {
    Encoding::ALL.iter().map(|&encoding| (encoding.name(), encoding))
}

fn look_up(mut names: impl Iterator<Item = (&'static str, Encoding)>, name: &[u8]) -> Option<Encoding> {
    names.find(|(other, _)| other.as_bytes().eq_ignore_ascii_case(name)).map(|(_, encoding)| encoding)
}

/// The encoding with this name or fixed alias, in any case.
pub fn named(name: &[u8]) -> Option<Encoding> {
    Encoding::named(name)
}

/// How messages name an encoding.
pub fn label(encoding: Encoding) -> &'static str {
    if encoding == Encoding::BINARY { "BINARY (ASCII-8BIT)" } else { encoding.name() }
}

#[cold]
pub fn incompatible(cx: &Cx<'_>, left: Encoding, right: Encoding) -> Error {
    cx.error(
        class::COMPATIBILITY_ERROR,
        format!("incompatible character encodings: {} and {}", label(left), label(right)),
    )
}

/// The encoding of two strings joined, if they can be.
pub fn common(cx: &Cx<'_>, left: Str<'_>, right: Str<'_>) -> Option<Encoding> {
    left.try_compatible_encoding(cx, right)
}

/// Refuses text that a reader of ASCII would misread.
#[inline]
pub fn require_ascii_compatible(cx: &Cx<'_>, text: Str<'_>) -> Result<()> {
    match text.encoding(cx) {
        encoding if encoding.is_ascii_compatible() => Ok(()),
        other => Err(cx.error(class::COMPATIBILITY_ERROR, format!("ASCII incompatible encoding: {}", other.name()))),
    }
}

/// Refuses a string that is not read as characters.
#[inline]
pub fn require_characters(cx: &Cx<'_>, encoding: Encoding) -> Result<()> {
    if encoding.is_ascii_compatible() || !encoding.is_dummy() {
        return Ok(());
    }
    Err(cx.error(class::COMPATIBILITY_ERROR, format!("incompatible encoding with this operation: {}", encoding.name())))
}

/// The one object for `encoding`.
pub fn object<'s>(cx: &mut Cx<'s>, encoding: Encoding) -> Result<Value<'s>> {
    let all = cx.registered(sym!("%encodings")).as_array().map_or_else(|| cx.array(&[]), Ok)?;
    if let Some(object) = all.get(cx, encoding.index()).filter(|object| !object.is_nil()) {
        return Ok(object);
    }
    let name = frozen_name(cx, encoding.name())?;
    let object = cx.record(class::ENCODING, &[name], encoding)?.value();
    cx.freeze(object);
    cx.register(sym!("%encodings"), all);
    all.set(cx, encoding.index(), object).map(|()| object)
}

fn frozen_name<'s>(cx: &mut Cx<'s>, name: &str) -> Result<Value<'s>> {
    let name = cx.string_in(Encoding::US_ASCII, name)?;
    cx.freeze(name);
    Ok(name.value())
}

fn of_object(cx: &Cx<'_>, value: Value<'_>) -> Option<Encoding> {
    value.as_record()?.payload(cx).copied()
}

/// The encoding that an object or a name stands for, or else the name.
fn resolve(cx: &mut Cx<'_>, value: Value<'_>) -> Result<std::result::Result<Encoding, String>> {
    if let Some(encoding) = of_object(cx, value) {
        return Ok(Ok(encoding));
    }
    let name = cx.to_str(value)?;
    if !name.encoding(cx).is_ascii_compatible() {
        return Err(cx.argument_error("invalid encoding name (non ASCII)"));
    }
    if name.bytes(cx).contains(&0) {
        return Err(cx.argument_error("invalid encoding name (NUL byte)"));
    }
    Ok(named(name.bytes(cx))
        .or_else(|| look_up(all_aliases(cx), name.bytes(cx)))
        .ok_or_else(|| name.text(cx).into_owned()))
}

/// The encoding that an object or a name stands for.
pub fn from_value(cx: &mut Cx<'_>, value: Value<'_>) -> Result<Encoding> {
    resolve(cx, value)?.map_err(|name| cx.argument_error(format!("unknown encoding name - {name}")))
}

fn name_array<'s>(cx: &mut Cx<'s>, names: impl Iterator<Item = (&'static str, Encoding)>) -> Result<Array<'s>> {
    let names = names.map(|(name, _)| frozen_name(cx, name)).collect::<Result<Vec<_>>>()?;
    cx.array(&names)
}

/// `__encoding(name) -> Encoding`: the value of `__ENCODING__`.
fn source_encoding<'s>(cx: &mut Cx<'s>, _: Value<'s>, name: Sym) -> Result<Value<'s>> {
    let encoding = from_value(cx, cx.sym_string(name)?.value())?;
    object(cx, encoding)
}

/// `Encoding.list -> Array`
fn list<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Array<'s>> {
    let all = Encoding::ALL.iter().map(|&encoding| object(cx, encoding)).collect::<Result<Vec<_>>>()?;
    cx.array(&all)
}

/// `Encoding.name_list -> Array`
fn name_list<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Array<'s>> {
    let unset = defaults(cx).internal.is_none().then_some(("internal", LOCALE));
    name_array(cx, own_names().chain(all_aliases(cx)).chain(unset))
}

/// `Encoding.aliases -> Hash`
fn aliases<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Hash<'s>> {
    let table = cx.hash()?;
    for (alias, encoding) in all_aliases(cx) {
        let (alias, name) = (frozen_name(cx, alias)?, frozen_name(cx, encoding.name())?);
        table.insert(cx, alias, name)?;
    }
    Ok(table)
}

/// `Encoding.find(name) -> Encoding`, or `nil` for `"internal"` when there is none.
fn find<'s>(cx: &mut Cx<'s>, class: Value<'s>, name: Value<'s>) -> Result<Value<'s>> {
    if name.as_str().is_some_and(|name| name.bytes(cx).eq_ignore_ascii_case(b"internal")) {
        return default_internal(cx, class);
    }
    from_value(cx, name).and_then(|encoding| object(cx, encoding))
}

/// The encoding of anything that has one.
fn encoding_of(cx: &Cx<'_>, value: Value<'_>) -> Option<Encoding> {
    match value.unpack() {
        Unpacked::Str(string) => Some(string.encoding(cx)),
        Unpacked::Sym(name) => Some(cx.sym_encoding(name)),
        _ => Regexp::of(cx, value).map(|regexp| regexp.encoding(cx)).or_else(|| of_object(cx, value)),
    }
}

/// `Encoding.compatible?(left, right) -> Encoding or nil`
fn compatible<'s>(cx: &mut Cx<'s>, _: Value<'s>, left: Value<'s>, right: Value<'s>) -> Result<Value<'s>> {
    let Some((first, second)) = encoding_of(cx, left).zip(encoding_of(cx, right)) else { return Ok(Value::NIL) };
    let encoding = match (left.as_str(), right.as_str()) {
        (Some(left), Some(right)) => common(cx, left, right),
        (_, Some(right)) if right.is_empty(cx) => Some(first),
        _ if first != second && !(first.is_ascii_compatible() && second.is_ascii_compatible()) => None,
        (_, None) if second == Encoding::US_ASCII => Some(first),
        (None, _) if first == Encoding::US_ASCII => Some(second),
        (Some(left), None) if left.is_ascii(cx) => Some(second),
        (None, Some(right)) if right.is_ascii(cx) => Some(second),
        _ => (first == second).then_some(first),
    };
    encoding.map_or(Ok(Value::NIL), |encoding| object(cx, encoding))
}

/// `Encoding.default_external -> Encoding`
fn default_external<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    object(cx, defaults(cx).external)
}

/// `Encoding.default_external = encoding`
fn set_default_external<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Value<'s>) -> Result<Value<'s>> {
    if value.is_nil() {
        return Err(cx.argument_error("default external can not be nil"));
    }
    let encoding = from_value(cx, value)?;
    cx.state::<Defaults>().external = encoding;
    Ok(value)
}

/// `Encoding.default_internal -> Encoding or nil`
fn default_internal<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    defaults(cx).internal.map_or(Ok(Value::NIL), |encoding| object(cx, encoding))
}

/// `Encoding.default_internal = encoding or nil`
fn set_default_internal<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Value<'s>) -> Result<Value<'s>> {
    let encoding = if value.is_nil() { None } else { Some(from_value(cx, value)?) };
    cx.state::<Defaults>().internal = encoding;
    Ok(value)
}

/// `Encoding.locale_charmap -> String`
fn locale_charmap<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Str<'s>> {
    cx.string_in(Encoding::US_ASCII, LOCALE.name())
}

/// `name -> String`
fn name<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Value<'s>> {
    Ok(this.field(cx, 0))
}

/// `names -> Array`
fn names<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Array<'s>> {
    let this = of_object(cx, this);
    name_array(cx, own_names().chain(all_aliases(cx)).filter(|&(_, encoding)| Some(encoding) == this))
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Str<'s>> {
    let encoding = from_value(cx, this)?;
    cx.string_in(
        Encoding::US_ASCII,
        format!("#<Encoding:{}{}>", label(encoding), if encoding.is_dummy() { " (dummy)" } else { "" }),
    )
}

/// `dummy? -> true or false`
fn is_dummy<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<bool> {
    from_value(cx, this).map(Encoding::is_dummy)
}

/// `ascii_compatible? -> true or false`
fn is_ascii_compatible<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<bool> {
    from_value(cx, this).map(Encoding::is_ascii_compatible)
}

/// `_dump(depth = nil) -> String`, for `Marshal`.
fn dump<'s>(cx: &mut Cx<'s>, this: Record<'s>, _: Option<Value<'s>>) -> Result<Value<'s>> {
    name(cx, this)
}

/// `Encoding._load(name) -> name`. `Marshal` finds the encoding from the name's own.
fn load<'s>(_: &mut Cx<'s>, _: Value<'s>, name: Value<'s>) -> Result<Value<'s>> {
    Ok(name)
}
