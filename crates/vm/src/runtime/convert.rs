//! Ruby's implicit conversions, with its errors. Every core method takes its arguments through these.

use num_traits::ToPrimitive;

use crate::class::{Cx, Error, Result};
use crate::known;
use crate::object::{Array, Hash, Str, Unpacked};
use crate::value::{ENCODING_ERROR, NUMERIC, Sym, Value};

/// Declares the pair of conversions to one type: one that may decline, and one that insists.
macro_rules! conversions {
    ($($try:ident, $insist:ident: $method:literal -> $type:ident by $cast:expr, $class:literal;)*) => {$(
        #[doc = concat!("The value if it is ", $class, ", or what `", $method, "` gives, unless that is absent or `nil`.")]
        #[inline]
        pub fn $try<'v>(&mut self, value: impl Into<Value<'v>>) -> Result<Option<$type<'s>>> {
            let converted = self.convert(value.into(), known!($method), $class, |value| $cast(value).is_some(), false)?;
            Ok(converted.and_then($cast))
        }

        #[doc = concat!("The value if it is ", $class, ", or what `", $method, "` gives.")]
        #[inline]
        pub fn $insist<'v>(&mut self, value: impl Into<Value<'v>>) -> Result<$type<'s>> {
            let value = value.into();
            let converted = self.convert(value, known!($method), $class, |value| $cast(value).is_some(), true)?;
            converted.and_then($cast).ok_or_else(|| self.conversion_error(value, $class))
        }
    )*};
}

fn as_integer(value: Value<'_>) -> Option<Value<'_>> {
    value.is_integer().then_some(value)
}

impl<'s> Cx<'s> {
    conversions! {
        try_to_str, to_str: "to_str" -> Str by Value::as_str, "String";
        try_to_ary, to_ary: "to_ary" -> Array by Value::as_array, "Array";
        try_to_a, to_a: "to_a" -> Array by Value::as_array, "Array";
        try_to_hash, to_hash: "to_hash" -> Hash by Value::as_hash, "Hash";
        try_to_int, to_integer: "to_int" -> Value by as_integer, "Integer";
    }

    #[inline]
    fn convert(
        &mut self,
        value: Value<'_>,
        method: Sym,
        class: &str,
        fits: fn(Value<'_>) -> bool,
        insists: bool,
    ) -> Result<Option<Value<'s>>> {
        if fits(value) { Ok(Some(self.keep(value))) } else { self.convert_by_call(value, method, class, fits, insists) }
    }

    #[inline(never)]
    fn convert_by_call(
        &mut self,
        value: Value<'_>,
        method: Sym,
        class: &str,
        fits: fn(Value<'_>) -> bool,
        insists: bool,
    ) -> Result<Option<Value<'s>>> {
        match self.try_call(value, method, &[])? {
            Some(converted) if fits(converted) => Ok(Some(converted)),
            Some(converted) if insists || !converted.is_nil() => {
                Err(self.bad_conversion_error(value, class, method, converted))
            }
            _ => Ok(None),
        }
    }

    /// An integer argument that must fit 64 bits. Floats are truncated.
    #[inline]
    pub fn to_i64<'v>(&mut self, value: impl Into<Value<'v>>) -> Result<i64> {
        let value = value.into();
        value.as_int().map_or_else(|| self.convert_to_i64(value), Ok)
    }

    #[inline(never)]
    fn convert_to_i64(&mut self, value: Value<'_>) -> Result<i64> {
        match value.unpack() {
            Unpacked::Int(number) => Ok(number),
            Unpacked::Nil => Err(self.type_error("no implicit conversion from nil to integer")),
            Unpacked::Big(number) => {
                number.to_i64().ok_or_else(|| self.range_error("bignum too big to convert into 'long'"))
            }
            Unpacked::Float(number) => number.to_i64().ok_or_else(|| {
                let text = if number.is_finite() {
                    format!("{number:e}").replace('e', "e+")
                } else {
                    number.to_string().replace("inf", "Inf")
                };
                self.range_error(format!("float {text} out of range of integer"))
            }),
            _ => {
                let converted = self.to_integer(value)?;
                self.convert_to_i64(converted)
            }
        }
    }

    /// A numeric argument as a float.
    #[inline]
    pub fn to_f64<'v>(&mut self, value: impl Into<Value<'v>>) -> Result<f64> {
        let value = value.into();
        value.as_float().or(value.as_int().map(|number| number as f64)).map_or_else(|| self.convert_to_f64(value), Ok)
    }

    #[inline(never)]
    fn convert_to_f64(&mut self, value: Value<'_>) -> Result<f64> {
        if let Some(number) = value.as_big().and_then(ToPrimitive::to_f64) {
            return Ok(number);
        }
        let is_float = |value: Value<'_>| value.as_float().is_some();
        let converted = if self.is_a(value, NUMERIC) {
            self.convert_by_call(value, known!("to_f"), "Float", is_float, true)?
        } else {
            None
        };
        converted
            .and_then(Value::as_float)
            .ok_or_else(|| self.type_error(format!("can't convert {} into Float", self.type_name(value))))
    }

    /// A name, given as a Symbol or a String.
    #[inline]
    pub fn to_sym<'v>(&mut self, value: impl Into<Value<'v>>) -> Result<Sym> {
        let value = value.into();
        value.as_sym().map_or_else(|| self.convert_to_sym(value), Ok)
    }

    fn convert_to_sym(&mut self, value: Value<'_>) -> Result<Sym> {
        match self.try_to_str(value)? {
            Some(text) if text.is_valid(self) => self.intern_in(text.encoding(self), text.bytes(self)),
            Some(text) => {
                let message =
                    format!("invalid symbol in encoding {} :{}", text.encoding(self).name(), self.inspect_text(text)?);
                Err(self.error(ENCODING_ERROR, message))
            }
            None => Err(self.not_a_name_error(value)),
        }
    }

    pub(crate) fn not_a_name_error(&mut self, value: Value<'_>) -> Error {
        self.inspect_text(value)
            .map_or_else(|error| error, |text| self.type_error(format!("{text} is not a symbol nor a string")))
    }

    /// The value as interpolation prints it.
    #[inline]
    pub fn to_s<'v>(&mut self, value: impl Into<Value<'v>>) -> Result<Str<'s>> {
        let value = self.keep(value);
        if let Some(text) = value.as_str() {
            return Ok(text);
        }
        self.call(value, known!("to_s"), &[])?.as_str().map_or_else(|| self.string(self.default_to_s(value)), Ok)
    }

    pub fn inspect<'v>(&mut self, value: impl Into<Value<'v>>) -> Result<Str<'s>> {
        let shown = self.call(value, known!("inspect"), &[])?;
        self.to_s(shown)
    }

    /// `inspect`, for a message.
    pub fn inspect_text<'v>(&mut self, value: impl Into<Value<'v>>) -> Result<String> {
        self.inspect(value).map(|text| text.text(self).into_owned())
    }

    /// `#<Foo:0x...>`
    pub fn default_to_s<'v>(&self, value: impl Into<Value<'v>>) -> String {
        self.vm().default_to_s(value.into())
    }

    /// The name of the value's class.
    pub fn class_name<'v>(&self, value: impl Into<Value<'v>>) -> String {
        self.vm().class_text(self.vm().real_class(value.into()))
    }

    /// `nil`, `true`, `false`, or the name of the value's class.
    pub fn type_name<'v>(&self, value: impl Into<Value<'v>>) -> String {
        let value = value.into();
        match value.unpack() {
            Unpacked::Nil => "nil".to_owned(),
            Unpacked::Bool(flag) => flag.to_string(),
            _ => self.class_name(value),
        }
    }

    /// `no implicit conversion of Foo into target`
    pub fn conversion_error<'v>(&self, value: impl Into<Value<'v>>, target: &str) -> Error {
        self.type_error(format!("no implicit conversion of {} into {target}", self.type_name(value)))
    }

    /// The error for a conversion method that gave the wrong type.
    pub fn bad_conversion_error(&self, value: Value<'_>, target: &str, method: Sym, given: Value<'_>) -> Error {
        let (class, method, given) = (self.class_name(value), self.sym_text(method), self.class_name(given));
        self.type_error(format!("can't convert {class} to {target} ({class}#{method} gives {given})"))
    }
}
