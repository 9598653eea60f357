//! `ENV`: an object whose singleton methods read and change the VM's copy of the environment.

use crate::exception::errno::system_error;
use crate::hash;
use crate::os::Bytes;
use crate::prelude::*;
use crate::support::text::frozen_text;

pub static OBJECT: Topic = Topic::new(class::OBJECT, &[]).constants(&[constant!("ENV", |cx| create(cx))]);

/// A row for a method that only reads or deletes, and is the same as that of a Hash of the variables.
macro_rules! as_hash {
    ($name:expr) => {{
        fn forward<'s>(
            cx: &mut Cx<'s>,
            this: Value<'s>,
            rest: Rest<'s>,
            block: Option<Block<'s>>,
        ) -> Result<Value<'s>> {
            through_hash(cx, this, $name, Call::new(&rest).block(block))
        }
        MethodRow::native($name, |cx, window| Signature::call(forward, cx, window), -1)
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
    as_hash!(sym!("to_h")),
    as_hash!(sym!("each")),
    as_hash!(sym!("each_pair")),
    as_hash!(sym!("each_key")),
    as_hash!(sym!("each_value")),
    as_hash!(sym!("keys")),
    as_hash!(sym!("values")),
    as_hash!(sym!("values_at")),
    as_hash!(sym!("size")),
    as_hash!(sym!("length")),
    as_hash!(sym!("empty?")),
    as_hash!(sym!("select")),
    as_hash!(sym!("filter")),
    as_hash!(sym!("reject")),
    as_hash!(sym!("slice")),
    as_hash!(sym!("except")),
    as_hash!(sym!("key")),
    as_hash!(sym!("value?")),
    as_hash!(sym!("invert")),
    as_hash!(sym!("has_value?")),
    as_hash!(sym!("assoc")),
    as_hash!(sym!("rassoc")),
    as_hash!(sym!("to_a")),
    as_hash!(sym!("inspect")),
    as_hash!(sym!("delete_if")),
    as_hash!(sym!("reject!")),
    as_hash!(sym!("keep_if")),
    as_hash!(sym!("select!")),
    as_hash!(sym!("filter!")),
    as_hash!(sym!("shift")),
    method!("rehash", rehash),
    method!("freeze", freeze),
    method!("dup", copy),
    method!("clone", copy),
];

/// Calls `name` on a Hash of the variables, and then deletes those that it has deleted.
fn through_hash<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Sym, call: Call<'_>) -> Result<Value<'s>> {
    let pairs = to_hash(cx, this)?;
    let names: Vec<_> = pairs.entries(cx).map(|(name, _)| cx.keep(name)).collect();
    let outcome = cx.invoke(pairs, name, call);
    let result = cx.ensure(outcome, |cx| {
        for name in names {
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

/// `ENV.dup` and `ENV.clone`, which raise.
fn copy<'s>(cx: &mut Cx<'s>, _: Value<'s>, _: Keywords<'s>) -> Result<()> {
    Err(cx.type_error("Cannot dup ENV, use ENV.to_h to get a copy of ENV as a hash"))
}

fn create<'s>(cx: &mut Cx<'s>) -> Result<Value<'s>> {
    let env = cx.allocate(cx.module(class::OBJECT))?;
    let singleton = cx.singleton_class(env)?;
    singleton.include(cx, cx.module(class::ENUMERABLE))?;
    METHODS.iter().try_for_each(|row| singleton.define_builtin(cx, row))?;
    Ok(env)
}

/// The name or value of a variable.
struct Word(Bytes);

impl<'s> FromValue<'s> for Word {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let bytes = cx.to_str(value)?.bytes(cx).to_vec();
        if bytes.contains(&0) {
            Err(cx.argument_error("bad environment variable: contains null byte"))
        } else {
            Ok(Word(bytes))
        }
    }
}

/// `ENV[name] -> String or nil`
fn get<'s>(cx: &mut Cx<'s>, _: Value<'s>, name: Word) -> Result<Value<'s>> {
    cx.os().variable(&name.0).map_or(Ok(Value::NIL), |value| frozen_text(cx, &value))
}

/// `ENV[name] = value`; `nil` deletes.
fn set<'s>(cx: &mut Cx<'s>, _: Value<'s>, Word(name): Word, value: Value<'s>) -> Result<Value<'s>> {
    if value.is_nil() {
        cx.os().with_environment(|pairs| pairs.retain(|pair| pair.0 != name));
        return Ok(value);
    }
    let Word(text) = Word::from_value(cx, value)?;
    if name.is_empty() || name.contains(&b'=') {
        let invalid = std::io::Error::from_raw_os_error(libc::EINVAL);
        return Err(system_error(cx, &invalid, &format!("setenv({})", String::from_utf8_lossy(&name))));
    }
    // The variables are outside the heap, so nothing else counts them.
    let held: usize = cx.os().with_environment(|pairs| pairs.iter().map(|pair| pair.0.len() + pair.1.len()).sum());
    cx.reserve(held + name.len() + text.len())?;
    cx.os().with_environment(|pairs| match pairs.iter_mut().find(|pair| pair.0 == name) {
        Some(pair) => pair.1 = text,
        None => pairs.push((name, text)),
    });
    Ok(value)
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
    let old = get(cx, this, Word(word.0.clone()))?;
    set(cx, this, word, Value::NIL)?;
    block.filter(|_| old.is_nil()).map_or(Ok(old), |block| block.call(cx, &[name]))
}

/// `ENV.key?(name) -> bool`
fn has_key<'s>(cx: &mut Cx<'s>, _: Value<'s>, name: Word) -> Result<bool> {
    Ok(cx.os().variable(&name.0).is_some())
}

/// `ENV.to_hash -> Hash`
fn to_hash<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Hash<'s>> {
    let hash = cx.hash()?;
    for (name, value) in cx.os().with_environment(|pairs| pairs.clone()) {
        let (name, value) = (frozen_text(cx, &name)?, frozen_text(cx, &value)?);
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
    cx.os().with_environment(Vec::clear);
    Ok(this)
}

/// `ENV.update(*hashes) { |name, old, new| } -> ENV`
fn update<'s>(cx: &mut Cx<'s>, this: Value<'s>, hashes: Rest<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    for &hash in hashes.iter() {
        let hash = cx.to_hash(hash)?;
        for (name, value) in hash::pairs(cx, hash) {
            let word = Word::from_value(cx, name)?;
            let old = get(cx, this, Word(word.0.clone()))?;
            let value =
                block.filter(|_| !old.is_nil()).map_or(Ok(value), |block| block.call(cx, &[name, old, value]))?;
            set(cx, this, word, value)?;
        }
    }
    Ok(this)
}

/// `ENV.replace(hash) -> ENV`
fn replace<'s>(cx: &mut Cx<'s>, this: Value<'s>, hash: Hash<'s>) -> Result<Value<'s>> {
    let pairs = hash::pairs(cx, hash);
    let old = cx.os().with_environment(std::mem::take);
    let outcome = pairs.into_iter().try_for_each(|(name, value)| {
        let (name, value) = (Word::from_value(cx, name)?, cx.to_str(value)?);
        set(cx, this, name, value.value()).map(drop)
    });
    outcome.map(|()| this).inspect_err(|_| cx.os().with_environment(|pairs| *pairs = old))
}
