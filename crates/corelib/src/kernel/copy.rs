//! `dup` and `clone`.

use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::KERNEL,
    &[
        method!("dup", dup),
        method!("clone", clone),
        method!("initialize_copy", initialize_copy),
        method!("initialize_dup", initialize_dup),
        method!("initialize_clone", initialize_clone),
    ],
);

/// Whether `value` is its own copy.
fn is_unique(value: Value<'_>) -> bool {
    value.is_immediate() || value.is_integer() || value.as_float().is_some()
}

/// Runs the copy's `hook`, or `initialize_copy` directly if the hook is the built-in one, which only calls that.
fn initialize(cx: &mut Cx<'_>, copy: Value<'_>, hook: Sym, original: Value<'_>) -> Result<()> {
    if !cx.is_builtin(copy, hook) {
        return cx.call(copy, hook, &[original]).map(drop);
    }
    // A string, array or hash has its contents already, which is all that its own `initialize_copy` would give it.
    let is_filled = matches!(copy.unpack(), Unpacked::Str(_) | Unpacked::Array(_) | Unpacked::Hash(_));
    if is_filled && cx.is_builtin(copy, sym!("initialize_copy")) {
        return Ok(());
    }
    cx.call(copy, sym!("initialize_copy"), &[original]).map(drop)
}

/// `dup -> object`
fn dup<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    if is_unique(this) {
        return Ok(this);
    }
    let copy = cx.copy_object(this, false)?;
    initialize(cx, copy, sym!("initialize_dup"), this).map(|()| copy)
}

/// `clone(freeze: nil) -> object`
fn clone<'s>(cx: &mut Cx<'s>, this: Value<'s>, keywords: Keywords<'s>) -> Result<Value<'s>> {
    let [freeze] = keywords.take(cx, [sym!("freeze")])?;
    let freeze = match freeze.map(|freeze| (freeze, freeze.unpack())) {
        None | Some((_, Unpacked::Nil)) => None,
        Some((_, Unpacked::Bool(freeze))) => Some(freeze),
        Some((other, _)) => {
            return Err(cx.argument_error(format!("unexpected value for freeze: {}", cx.class_name(other))));
        }
    };
    if is_unique(this) {
        return if freeze == Some(false) {
            Err(cx.argument_error(format!("can't unfreeze {}", cx.class_name(this))))
        } else {
            Ok(this)
        };
    }
    let copy = cx.copy_object(this, true)?;
    match freeze.filter(|_| !cx.is_builtin(copy, sym!("initialize_clone"))) {
        Some(freeze) => {
            let keywords = cx.hash()?;
            keywords.insert(cx, sym!("freeze"), Value::from(freeze))?;
            cx.invoke(copy, sym!("initialize_clone"), Call::new(&[this, keywords.value()]).keywords(true))?;
        }
        None => initialize(cx, copy, sym!("initialize_clone"), this)?,
    }
    if freeze.unwrap_or(this.is_frozen()) {
        cx.freeze(copy);
    } else if let (Some(text), Some(original), None) = (copy.as_str(), this.as_str(), freeze) {
        text.chill_like(original);
    }
    Ok(copy)
}

/// `initialize_copy(original) -> self`
fn initialize_copy<'s>(cx: &mut Cx<'s>, this: Value<'s>, original: Value<'s>) -> Result<Value<'s>> {
    if this != original {
        cx.check_frozen(this)?;
        if cx.class_of(this).id() != cx.class_of(original).id() {
            return Err(cx.type_error("initialize_copy should take same class object"));
        }
    }
    Ok(this)
}

/// `initialize_dup(original) -> self`
fn initialize_dup<'s>(cx: &mut Cx<'s>, this: Value<'s>, original: Value<'s>) -> Result<Value<'s>> {
    cx.call(this, sym!("initialize_copy"), &[original]).map(|_| this)
}

/// `initialize_clone(original, freeze: nil) -> self`
fn initialize_clone<'s>(
    cx: &mut Cx<'s>,
    this: Value<'s>,
    original: Value<'s>,
    keywords: Keywords<'s>,
) -> Result<Value<'s>> {
    keywords.take(cx, [sym!("freeze")])?;
    initialize_dup(cx, this, original)
}
