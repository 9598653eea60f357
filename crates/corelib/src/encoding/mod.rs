//! `Encoding`: an object for each encoding that strings can have, and their names.

mod transcode;

use crate::prelude::*;
use crate::regexp::Regexp;

pub static TOPICS: &[&Topic] = &[&METHODS, &LITERALS, &transcode::METHODS];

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
        method!("inspect", inspect),
        method!("dummy?", is_dummy),
        method!("ascii_compatible?", is_ascii_compatible),
    ],
)
.constants(&[
    constant!("UTF_8", |cx| object(cx, Encoding::UTF_8)),
    constant!("CP65001", |cx| object(cx, Encoding::UTF_8)),
    constant!("US_ASCII", |cx| object(cx, Encoding::US_ASCII)),
    constant!("ASCII", |cx| object(cx, Encoding::US_ASCII)),
    constant!("ANSI_X3_4_1968", |cx| object(cx, Encoding::US_ASCII)),
    constant!("ASCII_8BIT", |cx| object(cx, Encoding::BINARY)),
    constant!("BINARY", |cx| object(cx, Encoding::BINARY)),
]);

static LITERALS: Topic = Topic::new(class::BASIC_OBJECT, &[method!("__encoding", source_encoding)]);

const ALIASES: [(&str, Encoding); 5] = [
    ("BINARY", Encoding::BINARY),
    ("CP65001", Encoding::UTF_8),
    ("ASCII", Encoding::US_ASCII),
    ("ANSI_X3.4-1968", Encoding::US_ASCII),
    ("646", Encoding::US_ASCII),
];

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

/// Every other name for an encoding, including those that follow the defaults.
fn all_aliases(cx: &Cx<'_>) -> impl Iterator<Item = (&'static str, Encoding)> + use<> {
    let Defaults { external, internal } = defaults(cx);
    let changing = [("locale", LOCALE), ("external", external), ("filesystem", external)];
    ALIASES.into_iter().chain(changing).chain(internal.map(|internal| ("internal", internal)))
}

fn own_names() -> impl Iterator<Item = (&'static str, Encoding)> {
    Encoding::ALL.iter().map(|&encoding| (encoding.name(), encoding))
}

fn look_up(mut names: impl Iterator<Item = (&'static str, Encoding)>, name: &[u8]) -> Option<Encoding> {
    names.find(|(other, _)| other.as_bytes().eq_ignore_ascii_case(name)).map(|(_, encoding)| encoding)
}

/// The encoding with this name or fixed alias, in any case.
pub fn named(name: &[u8]) -> Option<Encoding> {
    look_up(own_names().chain(ALIASES), name)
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
    if left.encoding(cx) == right.encoding(cx) || right.is_ascii(cx) {
        Some(left.encoding(cx))
    } else {
        left.is_ascii(cx).then(|| right.encoding(cx))
    }
}

/// The one object for `encoding`.
pub fn object<'s>(cx: &mut Cx<'s>, encoding: Encoding) -> Result<Value<'s>> {
    let known = cx.registered(sym!("%encodings")).as_array().and_then(|all| all.get(cx, encoding.index()));
    if let Some(object) = known {
        return Ok(object);
    }
    let mut all = Vec::new();
    for &encoding in Encoding::ALL {
        let name = frozen_name(cx, encoding.name())?;
        let object = cx.record(class::ENCODING, &[name], encoding)?.value();
        cx.freeze(object);
        all.push(object);
    }
    let instances = cx.array(&all)?;
    cx.register(sym!("%encodings"), instances);
    Ok(all[encoding.index()])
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
    Ok(look_up(own_names().chain(all_aliases(cx)), name.bytes(cx)).ok_or_else(|| name.text(cx).into_owned()))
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
    let encoding = named(cx.sym_name(name));
    let encoding = encoding.ok_or_else(|| cx.not_implemented(format!("the encoding {}", cx.sym_text(name))))?;
    object(cx, encoding)
}

/// `Encoding.list -> Array`
fn list<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Array<'s>> {
    let all = Encoding::ALL.iter().map(|&encoding| object(cx, encoding)).collect::<Result<Vec<_>>>()?;
    cx.array(&all)
}

/// `Encoding.name_list -> Array`
fn name_list<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Array<'s>> {
    name_array(cx, own_names().chain(all_aliases(cx)))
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
        Unpacked::Sym(name) => Some(if cx.sym_name(name).is_ascii() { Encoding::US_ASCII } else { Encoding::UTF_8 }),
        _ => Regexp::of(cx, value).map(|regexp| regexp.encoding(cx)).or_else(|| of_object(cx, value)),
    }
}

/// `Encoding.compatible?(left, right) -> Encoding or nil`
fn compatible<'s>(cx: &mut Cx<'s>, _: Value<'s>, left: Value<'s>, right: Value<'s>) -> Result<Value<'s>> {
    let Some((first, second)) = encoding_of(cx, left).zip(encoding_of(cx, right)) else { return Ok(Value::NIL) };
    let encoding = match (left.as_str(), right.as_str()) {
        (Some(left), Some(right)) => common(cx, left, right),
        (_, Some(right)) if right.is_empty(cx) => Some(first),
        (_, None) if second == Encoding::US_ASCII => Some(first),
        (None, _) if first == Encoding::US_ASCII => Some(second),
        (Some(left), None) if left.is_ascii(cx) => Some(second),
        (None, Some(right)) if right.is_ascii(cx) => Some(first),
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
    cx.string_in(Encoding::US_ASCII, format!("#<Encoding:{}>", label(encoding)))
}

/// `dummy? -> false`, for each of the encodings that there are.
fn is_dummy<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(false)
}

/// `ascii_compatible? -> true`, for each of the encodings that there are.
fn is_ascii_compatible<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(true)
}
