//! `ENV`: an object whose singleton methods read and change the VM's copy of the environment.

use std::ops::ControlFlow;

use crate::encoding;
use crate::exception::errno::system_error;
use crate::os::Bytes;
use crate::prelude::*;

pub static OBJECT: Topic = Topic::new(class::OBJECT, &[]).constants(&[constant!("ENV", |cx| create(cx))]);

/// A row for a method that only reads or deletes, and is the same as that of a Hash of the variables.
macro_rules! as_hash {
    ($name:expr) => {
        as_hash!($name, $name)
    };
    ($name:expr, $original:expr) => {{
        fn forward<'s>(
            cx: &mut Cx<'s>,
            this: Value<'s>,
            rest: Rest<'s>,
            block: Option<Block<'s>>,
        ) -> Result<Value<'s>> {
            through_hash(cx, this, sym!($name), Call::new(&rest).block(block))
        }
        MethodRow::native($name, |cx, window| Signature::call(forward, cx, window), -1)
            .identified(concat!(module_path!(), stringify!($original)))
    }};
}

static METHODS: &[MethodRow] = &[
    method!("[]", get),
    method!("[]=", set),
    method!("store", set),
    method!("fetch", fetch),
    method!("delete", delete),
    method!("key?", has_key),
    method!("has_key?", has_key),
    method!("include?", has_key),
    method!("member?", has_key),
    method!("to_hash", to_hash),
    method!("to_s", to_s),
    method!("clear", clear),
    method!("update", update),
    method!("merge!", update),
    method!("replace", replace),
    as_hash!("to_h"),
    as_hash!("each", "each_pair"),
    as_hash!("each_pair"),
    as_hash!("each_key"),
    as_hash!("each_value"),
    as_hash!("keys"),
    as_hash!("values"),
    method!("values_at", values_at),
    as_hash!("size"),
    as_hash!("length", "size"),
    as_hash!("empty?"),
    as_hash!("select"),
    as_hash!("filter", "select"),
    as_hash!("reject"),
    method!("slice", slice),
    as_hash!("except"),
    method!("key", key),
    method!("value?", has_value),
    as_hash!("invert"),
    method!("has_value?", has_value),
    method!("assoc", pair_named),
    method!("rassoc", pair_with),
    as_hash!("to_a"),
    as_hash!("inspect"),
    as_hash!("delete_if"),
    as_hash!("reject!"),
    as_hash!("keep_if"),
    as_hash!("select!"),
    as_hash!("filter!", "select!"),
    as_hash!("shift"),
    method!("rehash", rehash),
    method!("freeze", freeze),
    method!("dup", copy),
    method!("clone", clone),
];

/// Calls `name` on a Hash of the variables, and then deletes those that it has deleted.
fn through_hash<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Sym, call: Call<'_>) -> Result<Value<'s>> {
    let pairs = to_hash(cx, this)?;
    let names = Buffer::collect(cx, pairs.entries(cx).map(|(name, _)| cx.keep(name)))?;
    let outcome = cx.invoke(pairs, name, call);
    let result = cx.ensure(outcome, |cx| {
        for &name in names.iter() {
            if pairs.get(cx, name)?.is_none() {
                delete(cx, this, name, None)?;
            }
        }
        Ok(())
    })?;
    if cx.is_a(result, class::ENUMERATOR) {
        let size = cx
            .call(this, sym!("method"), &[sym!("size").into()])
            .and_then(|size| cx.call(size, sym!("to_proc"), &[]))?;
        return cx.invoke(this, sym!("enum_for"), Call::new(&[name.into()]).block(size.as_proc().map(Proc::block)));
    }
    Ok(if result == pairs.value() && name != sym!("to_h") { this } else { result })
}

/// `ENV.rehash -> nil`
fn rehash<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    Ok(())
}

/// `ENV.freeze`, which raises.
fn freeze<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    Err(cx.type_error("ENV cannot be frozen"))
}

/// `ENV.clone(freeze: nil)`, which raises.
fn clone<'s>(cx: &mut Cx<'s>, _: Value<'s>, keywords: Keywords<'s>) -> Result<()> {
    let [freeze] = keywords.take(cx, [sym!("freeze")])?;
    Err(match freeze.filter(|&flag| flag.is_truthy() && flag != Value::TRUE) {
        Some(flag) => cx.argument_error(format!("unexpected value for freeze: {}", cx.class_name(flag))),
        None => cx.type_error("Cannot clone ENV, use ENV.to_h to get a copy of ENV as a hash"),
    })
}

/// `ENV.dup`, which raises.
fn copy<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    Err(cx.type_error("Cannot dup ENV, use ENV.to_h to get a copy of ENV as a hash"))
}

fn create<'s>(cx: &mut Cx<'s>) -> Result<Value<'s>> {
    let env = cx.allocate(cx.module(class::OBJECT))?;
    let singleton = cx.singleton_class(env)?;
    singleton.include(cx, cx.module(class::ENUMERABLE))?;
    METHODS.iter().try_for_each(|row| singleton.define_builtin(cx, row))?;
    Ok(env)
}

/// What a variable takes, besides its name and its value.
const PAIR_BYTES: usize = 128;

/// The claim for the variables, which are outside the heap.
#[derive(Default)]
struct Held(Claim);

/// Changes the variables, which then hold at most `added` bytes more.
fn change<R>(cx: &Cx<'_>, added: usize, action: impl FnOnce(&mut Vec<(Bytes, Bytes)>) -> R) -> Result<R> {
    let size =
        || cx.os().with_environment(|pairs| pairs.iter().map(|pair| pair.0.len() + pair.1.len() + PAIR_BYTES).sum());
    charge_for_search(cx)?;
    let Held(mut claim) = std::mem::take(&mut *cx.state());
    let outcome = claim.resize(cx, usize::saturating_add(size(), added)).map(|()| cx.os().with_environment(action));
    let settled = claim.resize(cx, size());
    *cx.state() = Held(claim);
    settled.and(outcome)
}

fn charge_for_search(cx: &Cx<'_>) -> Result<()> {
    cx.work(cx.os().with_environment(|pairs| pairs.len()) * 8)
}

/// The name or value of a variable.
#[derive(Clone, Copy)]
struct Word<'s>(&'s [u8]);

impl<'s> FromValue<'s> for Word<'s> {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let text = cx.to_str(value)?;
        if !text.encoding(cx).is_ascii_compatible() {
            let name = text.encoding(cx).name();
            return Err(cx.argument_error(format!("bad environment variable: ASCII incompatible encoding: {name}")));
        }
        if text.bytes(cx).contains(&0) {
            return Err(cx.argument_error("bad environment variable: contains null byte"));
        }
        Ok(Word(text.stable_bytes(cx)))
    }
}

/// `text` as scripts get it: frozen, and in the internal encoding if that has its characters.
fn exported<'s>(cx: &mut Cx<'s>, mut text: Str<'s>) -> Result<Value<'s>> {
    if let Some(internal) = encoding::defaults(cx).internal {
        match encoding::convert(cx, text, internal) {
            Ok(converted) => text = converted,
            Err(error) => _ = cx.rescue(error, class::ENCODING_ERROR)?,
        }
    }
    cx.freeze(text);
    Ok(text.value())
}

/// `ENV[name] -> String or nil`
fn get<'s>(cx: &mut Cx<'s>, _: Value<'s>, Word(name): Word<'s>) -> Result<Value<'s>> {
    charge_for_search(cx)?;
    let value =
        cx.os().with_environment(|pairs| pairs.iter().find(|pair| pair.0 == name).map(|pair| cx.string(&pair.1)));
    value.map_or(Ok(Value::NIL), |value| exported(cx, value?))
}

/// `ENV[name] = value`; `nil` deletes.
fn set<'s>(cx: &mut Cx<'s>, _: Value<'s>, Word(name): Word<'s>, value: Value<'s>) -> Result<Value<'s>> {
    if value.is_nil() {
        return change(cx, 0, |pairs| pairs.retain(|pair| pair.0 != name)).map(|()| value);
    }
    let Word(text) = Word::from_value(cx, value)?;
    check_name(cx, name)?;
    change(cx, name.len() + text.len(), |pairs| match pairs.iter_mut().find(|pair| pair.0 == name) {
        Some(pair) => pair.1 = text.into(),
        None => pairs.push((name.into(), text.into())),
    })?;
    Ok(value)
}

fn check_name(cx: &mut Cx<'_>, name: &[u8]) -> Result<()> {
    if !name.is_empty() && !name.contains(&b'=') {
        return Ok(());
    }
    let invalid = std::io::Error::from_raw_os_error(libc::EINVAL);
    Err(system_error(cx, &invalid, format!("setenv({})", String::from_utf8_lossy(name))))
}

/// `ENV.fetch(name[, default]) { |name| } -> object`
fn fetch<'s>(
    cx: &mut Cx<'s>,
    this: Value<'s>,
    name: Str<'s>,
    default: Option<Value<'s>>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    if block.is_some() && default.is_some() {
        cx.warn("block supersedes default value argument")?;
    }
    let word = Word::from_value(cx, name.value())?;
    match (get(cx, this, word)?, block, default) {
        (found, ..) if !found.is_nil() => Ok(found),
        (_, Some(block), _) => block.call(cx, &[name.value()]),
        (_, _, Some(default)) => Ok(default),
        _ => {
            let details = [(sym!("%receiver"), this), (sym!("%key"), name.value())];
            Err(cx.error_with(class::KEY_ERROR, format!("key not found: \"{}\"", name.text(cx)), &details))
        }
    }
}

/// `ENV.delete(name) { |name| } -> String or nil`
fn delete<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Value<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let word = Word::from_value(cx, name)?;
    let old = get(cx, this, word)?;
    set(cx, this, word, Value::NIL)?;
    block.filter(|_| old.is_nil()).map_or(Ok(old), |block| block.call(cx, &[name]))
}

/// `ENV.key?(name) -> bool`
fn has_key<'s>(cx: &mut Cx<'s>, _: Value<'s>, Word(name): Word<'s>) -> Result<bool> {
    charge_for_search(cx)?;
    Ok(cx.os().with_environment(|pairs| pairs.iter().any(|pair| pair.0 == name)))
}

/// `ENV.values_at(*names) -> Array`
fn values_at<'s>(cx: &mut Cx<'s>, this: Value<'s>, names: Rest<'s>) -> Result<Array<'s>> {
    let values = cx.array(&[])?;
    for &name in names.iter() {
        let value = Word::from_value(cx, name).and_then(|word| get(cx, this, word))?;
        values.push(cx, value)?;
    }
    Ok(values)
}

/// `ENV.slice(*names) -> Hash`
fn slice<'s>(cx: &mut Cx<'s>, this: Value<'s>, names: Rest<'s>) -> Result<Hash<'s>> {
    let found = cx.hash()?;
    for &name in names.iter() {
        let value = Word::from_value(cx, name).and_then(|word| get(cx, this, word))?;
        if !value.is_nil() {
            found.insert(cx, name, value)?;
        }
    }
    Ok(found)
}

/// `ENV.assoc(name) -> [name, value] or nil`
fn pair_named<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Str<'s>) -> Result<Option<Array<'s>>> {
    let value = Word::from_value(cx, name.value()).and_then(|word| get(cx, this, word))?;
    if value.is_nil() { Ok(None) } else { cx.array(&[name.value(), value]).map(Some) }
}

/// `ENV.key(value) -> String or nil`
fn key<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Str<'s>) -> Result<Option<Value<'s>>> {
    charge_for_search(cx)?;
    let has_it = |pair: &&(Bytes, Bytes)| pair.1 == value.bytes(cx);
    let name = cx.os().with_environment(|pairs| pairs.iter().find(has_it).map(|pair| cx.string(&pair.0)));
    name.map(|name| exported(cx, name?)).transpose()
}

/// `ENV.rassoc(value) -> [name, value] or nil`
fn pair_with<'s>(cx: &mut Cx<'s>, this: Value<'s>, value: Value<'s>) -> Result<Option<Array<'s>>> {
    let Some(value) = cx.try_to_str(value)? else { return Ok(None) };
    key(cx, this, value)?.map(|name| cx.array(&[name, value.value()])).transpose()
}

/// `ENV.value?(value) -> bool`, or `nil` for what is no string.
fn has_value<'s>(cx: &mut Cx<'s>, this: Value<'s>, value: Value<'s>) -> Result<Option<bool>> {
    cx.try_to_str(value)?.map(|value| Ok(key(cx, this, value)?.is_some())).transpose()
}

/// `ENV.to_hash -> Hash`
fn to_hash<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Hash<'s>> {
    let hash = cx.hash()?;
    let pair_at = |cx: &Cx<'s>, index: usize| {
        cx.os().with_environment(|pairs| pairs.get(index).map(|pair| [&pair.0, &pair.1].map(|text| cx.string(text))))
    };
    for index in 0.. {
        let Some([name, value]) = pair_at(cx, index) else { break };
        let (name, value) = (exported(cx, name?)?, exported(cx, value?)?);
        hash.insert(cx, name, value)?;
    }
    Ok(hash)
}

/// `ENV.to_s -> "ENV"`
fn to_s<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<&'static str> {
    Ok("ENV")
}

/// `ENV.clear -> ENV`
fn clear<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    change(cx, 0, Vec::clear).map(|()| this)
}

/// `ENV.update(*hashes) { |name, old, new| } -> ENV`
fn update<'s>(cx: &mut Cx<'s>, this: Value<'s>, hashes: Rest<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    for &hash in hashes.iter() {
        let _ = cx.to_hash(hash)?.for_each(cx, |cx, name, value| {
            let this = cx.keep(this);
            let word = Word::from_value(cx, name)?;
            let old = get(cx, this, word)?;
            let value =
                block.filter(|_| !old.is_nil()).map_or(Ok(value), |block| block.call(cx, &[name, old, value]))?;
            set(cx, this, word, value).map(|_| ControlFlow::Continue(()))
        })?;
    }
    Ok(this)
}

/// `ENV.replace(hash) -> ENV`
fn replace<'s>(cx: &mut Cx<'s>, this: Value<'s>, hash: Hash<'s>) -> Result<Value<'s>> {
    let checked = cx.hash()?;
    let _ = hash.for_each(cx, |cx, name, value| {
        let (Word(name), Word(value)) = (Word::from_value(cx, name)?, Word::from_value(cx, value)?);
        check_name(cx, name)?;
        checked.insert(cx, cx.string(name)?, cx.string(value)?).map(ControlFlow::Continue)
    })?;
    clear(cx, this)?;
    let _ = checked.for_each(cx, |cx, name, value| {
        let name = Word::from_value(cx, name)?;
        set(cx, Value::NIL, name, value).map(|_| ControlFlow::Continue(()))
    })?;
    Ok(this)
}
