//! The text of `nil`, `true` and `false`.

use super::object::case_equal;
use crate::prelude::*;

pub static NIL: Topic =
    Topic::new(class::NIL_CLASS, &[method!("to_s", to_s), method!("inspect", inspect_nil), method!("===", case_equal)]);
pub static TRUE: Topic = Topic::new(class::TRUE_CLASS, BOOLEAN);
pub static FALSE: Topic = Topic::new(class::FALSE_CLASS, BOOLEAN);

const BOOLEAN: &[MethodRow] = &[method!("to_s", to_s), method!("inspect", to_s), method!("===", case_equal)];

/// `to_s -> String`, which is the same frozen one every time.
fn to_s<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    let (key, text) = match this.unpack() {
        Unpacked::Bool(true) => (sym!("%true"), "true"),
        Unpacked::Bool(false) => (sym!("%false"), "false"),
        _ => (sym!("%nil"), ""),
    };
    if cx.registered(key).is_nil() {
        let text = cx.string_in(Encoding::US_ASCII, text)?;
        cx.freeze(text);
        cx.register(key, text);
    }
    Ok(cx.registered(key))
}

/// `nil.inspect -> "nil"`
fn inspect_nil<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Str<'s>> {
    cx.string_in(Encoding::US_ASCII, "nil")
}
