//! Conversions from a string, and `Kernel#String`.

use crate::numeric::parse::{Base, lenient_float, lenient_integer, lenient_integer_in};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        leaf!("to_s", to_s).primitive(Primitive::Itself),
        leaf!("to_str", to_s).primitive(Primitive::Itself),
        leaf!("to_sym", to_sym),
        leaf!("intern", to_sym),
        leaf!("to_i", to_i),
        leaf!("to_f", to_f),
        method!("hex", hex),
        method!("oct", oct),
        method!("__numeral", checked_numeral),
    ],
);

pub static KERNEL_METHODS: Topic = Topic::new(class::KERNEL, &[method!("String", convert).module_function()]);

/// `to_s -> String`: itself, or a plain copy of a subclass's instance.
fn to_s<'s>(cx: &Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    if cx.class_of(this).id() == class::STRING { Ok(this) } else { this.copy(cx) }
}

/// `to_sym -> Symbol`
fn to_sym<'s>(cx: &Cx<'s>, this: Str<'s>) -> Result<Sym> {
    if !this.is_valid(cx) {
        let (encoding, quoted) = (this.encoding(cx).name(), super::inspect(cx, this)?.text(cx));
        return Err(cx.error(class::ENCODING_ERROR, format!("invalid symbol in encoding {encoding} :{quoted}")));
    }
    cx.intern_in(this.encoding(cx), this.bytes(cx))
}

#[inline]
fn numeral<'c>(cx: &'c Cx<'_>, this: Str<'c>) -> Result<&'c [u8]> {
    crate::encoding::require_ascii_compatible(cx, this).map(|()| this.bytes(cx))
}

/// `__numeral -> self`, if its encoding is one that numbers can be read from.
fn checked_numeral<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    numeral(cx, this).map(|_| this)
}

/// `to_i(base = 10) -> Integer`
fn to_i<'s>(cx: &Cx<'s>, this: Str<'s>, base: Option<i64>) -> Result<Value<'s>> {
    match base.unwrap_or(10) {
        base @ (0 | 2..=36) => lenient_integer(cx, numeral(cx, this)?, base as u32),
        base => Err(cx.argument_error(format!("invalid radix {base}"))),
    }
}

/// `to_f -> Float`
fn to_f<'s>(cx: &Cx<'s>, this: Str<'s>) -> Result<f64> {
    lenient_float(cx, numeral(cx, this)?)
}

/// `hex -> Integer`
fn hex<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Value<'s>> {
    lenient_integer(cx, numeral(cx, this)?, 16)
}

/// `oct -> Integer`, in base 8 unless a prefix names another.
fn oct<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Value<'s>> {
    lenient_integer_in(cx, numeral(cx, this)?, Base::ByPrefix(8))
}

/// `String(object) -> String`, by `to_str` or else `to_s`.
fn convert<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Str<'s>> {
    if let Some(string) = cx.try_to_str(object)? {
        return Ok(string);
    }
    let result = cx.try_call(object, sym!("to_s"), &[])?;
    result.and_then(Value::as_str).ok_or_else(|| {
        let class = cx.class_name(object);
        cx.type_error(match result {
            Some(result) => format!("can't convert {class} to String ({class}#to_s gives {})", cx.class_name(result)),
            None => format!("can't convert {class} into String"),
        })
    })
}
