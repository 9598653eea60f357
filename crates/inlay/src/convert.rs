//! Ruby values as Rust values.

use inlay_vm::{Cx, Result, Unpacked, Value};

/// A type that a script's result can be converted to.
///
/// `()` ignores the value, `bool` takes its truthiness, and an `Option` is `None` for `nil`. `i64`, `f64`, `String`
/// and `Vec` take only a value of their kind, and never change it to make it fit.
pub trait FromRuby: Sealed {}

impl<T: Sealed> FromRuby for T {}

/// It cannot be named from outside, so the VM's types stay out of the public interface.
pub trait Sealed: Sized {
    #[doc(hidden)]
    fn from_ruby<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self>;
}

impl Sealed for () {
    fn from_ruby<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<Self> {
        Ok(())
    }
}

impl Sealed for bool {
    fn from_ruby<'s>(_: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        Ok(value.is_truthy())
    }
}

impl Sealed for i64 {
    fn from_ruby<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        if value.is_integer() { cx.to_i64(value) } else { Err(cx.conversion_error(value, "Integer")) }
    }
}

impl Sealed for f64 {
    fn from_ruby<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        match value.unpack() {
            Unpacked::Float(number) => Ok(number),
            Unpacked::Int(number) if number.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => Ok(number as f64),
            _ => Err(cx.conversion_error(value, "Float")),
        }
    }
}

impl Sealed for String {
    fn from_ruby<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let text = value.as_str().ok_or_else(|| cx.conversion_error(value, "String"))?;
        String::from_utf8(text.bytes(cx).to_vec()).map_err(|_| cx.argument_error("invalid byte sequence in UTF-8"))
    }
}

impl<T: Sealed> Sealed for Option<T> {
    fn from_ruby<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        (!value.is_nil()).then(|| T::from_ruby(cx, value)).transpose()
    }
}

impl<T: Sealed> Sealed for Vec<T> {
    fn from_ruby<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let list = value.as_array().ok_or_else(|| cx.conversion_error(value, "Array"))?;
        list.to_vec(cx).into_iter().map(|item| T::from_ruby(cx, item)).collect()
    }
}
