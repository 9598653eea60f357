//! `Symbol`. A method that reads a symbol as text asks the String of its name.

mod literal;

pub use literal::{inspect_symbol, is_plain_label};

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&METHODS];

static METHODS: Topic = Topic::new(
    class::SYMBOL,
    &[
        method!("all_symbols", all_symbols).singleton(),
        leaf!("==", equal).primitive(Primitive::Identical),
        leaf!("===", equal).primitive(Primitive::Identical),
        leaf!("hash", hash),
        leaf!("<=>", compare),
        leaf!("to_s", to_s),
        leaf!("id2name", to_s),
        leaf!("__text", to_s),
        method!("name", name),
        leaf!("to_sym", to_sym).primitive(Primitive::Itself),
        leaf!("intern", to_sym),
        method!("to_proc", to_proc),
        method!("inspect", inspect),
        leaf!("length", length),
        leaf!("size", length),
        leaf!("empty?", is_empty),
    ],
);

/// `Symbol.all_symbols -> Array`
fn all_symbols<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Array<'s>> {
    cx.array_of(cx.symbols().into_iter().map(Value::from))
}

/// `symbol == other -> true or false`
fn equal<'s>(_: &Cx<'s>, this: Sym, other: Value<'s>) -> Result<bool> {
    Ok(other.as_sym() == Some(this))
}

/// `hash -> Integer`
fn hash<'s>(cx: &Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    Ok(Value::from_hash(cx.builtin_hash(this)))
}

/// `symbol <=> other -> -1, 0, 1 or nil`
fn compare<'s>(cx: &Cx<'s>, this: Sym, other: Value<'s>) -> Result<Option<i64>> {
    Ok(other.as_sym().map(|other| {
        let by_encoding = || cx.sym_encoding(this).index().cmp(&cx.sym_encoding(other).index());
        cx.sym_name(this).cmp(cx.sym_name(other)).then_with(by_encoding) as i64
    }))
}

/// `to_s -> String`
fn to_s<'s>(cx: &Cx<'s>, this: Sym) -> Result<Str<'s>> {
    let text = cx.sym_string(this)?;
    text.chill_as_name();
    Ok(text)
}

/// `name -> String`: the same frozen string each time.
fn name<'s>(cx: &mut Cx<'s>, this: Sym) -> Result<Value<'s>> {
    crate::string::deduplicated(cx, cx.sym_string(this)?)
}

/// `to_sym -> self`
fn to_sym(_: &Cx<'_>, this: Sym) -> Result<Sym> {
    Ok(this)
}

/// `to_proc -> Proc`
fn to_proc<'s>(cx: &mut Cx<'s>, this: Sym) -> Result<Proc<'s>> {
    cx.symbol_proc(this)
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Sym) -> Result<Str<'s>> {
    inspect_symbol(cx, this)
}

/// `length -> Integer`
fn length(cx: &Cx<'_>, this: Sym) -> Result<usize> {
    Ok(cx.sym_encoding(this).chars(cx.sym_name(this)).count())
}

/// `empty? -> true or false`
fn is_empty(cx: &Cx<'_>, this: Sym) -> Result<bool> {
    Ok(cx.sym_name(this).is_empty())
}
