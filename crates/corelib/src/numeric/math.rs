//! The Math module.

use std::f64::consts;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::number::Number;
use crate::os::math;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::MATH,
    &[
        leaf!("sqrt", sqrt).primitive(Primitive::Sqrt).module_function(),
        leaf!("cbrt", cbrt).module_function(),
        leaf!("sin", sin).module_function(),
        leaf!("cos", cos).module_function(),
        leaf!("tan", tan).module_function(),
        leaf!("asin", asin).module_function(),
        leaf!("acos", acos).module_function(),
        leaf!("atan", atan).module_function(),
        leaf!("atan2", atan2).module_function(),
        leaf!("sinh", sinh).module_function(),
        leaf!("cosh", cosh).module_function(),
        leaf!("tanh", tanh).module_function(),
        leaf!("asinh", asinh).module_function(),
        leaf!("acosh", acosh).module_function(),
        leaf!("atanh", atanh).module_function(),
        leaf!("exp", exp).module_function(),
        leaf!("expm1", expm1).module_function(),
        method!("log", log).module_function(),
        method!("log2", log2).module_function(),
        method!("log10", log10).module_function(),
        leaf!("log1p", log1p).module_function(),
        leaf!("hypot", hypot).module_function(),
        method!("frexp", frexp).module_function(),
        method!("ldexp", ldexp).module_function(),
        leaf!("erf", erf).module_function(),
        leaf!("erfc", erfc).module_function(),
        method!("gamma", gamma).module_function(),
        method!("lgamma", lgamma).module_function(),
    ],
)
.constants(&[constant!("PI", |cx| cx.float(consts::PI)), constant!("E", |cx| cx.float(consts::E))]);

/// An argument, which must be a Numeric.
struct Real(f64);

impl<'s> FromValue<'s> for Real {
    #[inline]
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        match Number::of(value) {
            Some(number) => Ok(Self(number.to_f64())),
            None if cx.is_a(value, class::NUMERIC) => cx.to_f64(value).map(Self),
            None => Err(cx.type_error(format!("can't convert {} into Float", cx.type_name(value)))),
        }
    }

    #[inline]
    fn as_it_is(cx: &Cx<'s>, value: Value<'s>) -> Option<Self> {
        f64::as_it_is(cx, value).map(Self)
    }
}

#[cold]
fn domain_error(cx: &Cx<'_>, function: &str) -> Error {
    cx.error(class::MATH_DOMAIN_ERROR, format!("Numerical argument is out of domain - {function}"))
}

/// Defines functions of one argument, each with the range outside which it is a DomainError.
macro_rules! functions {
    ($($name:ident: $function:expr $(, within $domain:expr)?;)*) => {$(
        #[doc = concat!("`", stringify!($name), "(x) -> Float`")]
        fn $name<'s>(_cx: &Cx<'s>, _: Value<'s>, Real(x): Real) -> Result<f64> {
            $(if !$domain.contains(&x) && !x.is_nan() {
                return Err(domain_error(_cx, stringify!($name)));
            })?
            Ok($function(x))
        }
    )*};
}

functions! {
    // Adding zero turns -0.0 into 0.0.
    sqrt: |x: f64| (x + 0.0).sqrt(), within 0.0..;
    cbrt: math::cube_root;
    sin: f64::sin;
    cos: f64::cos;
    tan: f64::tan;
    asin: f64::asin, within -1.0..=1.0;
    acos: f64::acos, within -1.0..=1.0;
    atan: f64::atan;
    sinh: f64::sinh;
    cosh: f64::cosh;
    tanh: f64::tanh;
    asinh: math::asinh;
    acosh: math::acosh, within 1.0..;
    atanh: math::atanh, within -1.0..=1.0;
    exp: f64::exp;
    expm1: f64::exp_m1;
    log1p: f64::ln_1p, within -1.0..;
    erf: math::erf;
    erfc: math::erfc;
}

/// `big` as a float and the number of low bits that were dropped to keep that float finite.
pub fn split_big(big: &BigInt) -> (f64, u64) {
    let too_big = big.bits() >= f64::MAX_EXP as u64;
    let dropped = if too_big { big.bits() - u64::from(f64::MANTISSA_DIGITS) } else { 0 };
    ((big >> dropped).to_f64().unwrap_or(f64::NAN), dropped)
}

/// The argument of a logarithm as a float, and the power of two that was taken out to keep that finite.
fn scaled<'s>(cx: &mut Cx<'s>, value: Value<'s>, name: &str) -> Result<(f64, f64)> {
    crate::integer::cost::reading(cx, value)?;
    let (x, dropped) = match value.as_big() {
        Some(big) => split_big(big),
        None => (Real::from_value(cx, value)?.0, 0),
    };
    if x < 0.0 { Err(domain_error(cx, name)) } else { Ok((x, dropped as f64)) }
}

/// A logarithm that also works for integers beyond the range of floats.
fn logarithm<'s>(cx: &mut Cx<'s>, value: Value<'s>, name: &str, function: fn(f64) -> f64) -> Result<f64> {
    scaled(cx, value, name).map(|(x, dropped)| function(x) + dropped * function(2.0))
}

/// `log(x, base = Math::E) -> Float`
fn log<'s>(cx: &mut Cx<'s>, _: Value<'s>, x: Value<'s>, base: Option<Value<'s>>) -> Result<f64> {
    let Some(base) = base else { return logarithm(cx, x, "log", f64::ln) };
    let (x, dropped) = scaled(cx, x, "log")?;
    // Ruby's answers are quotients of binary logarithms, which makes `log(1000, 10)` exactly 3.
    Ok(match (x, logarithm(cx, base, "log", f64::log2)?) {
        (0.0, f64::NEG_INFINITY) => f64::NAN,
        (0.0, _) => f64::NEG_INFINITY,
        (_, f64::NEG_INFINITY) => -0.0,
        (_, 0.0) => f64::NAN,
        (_, divisor) => x.log2() / divisor + dropped / divisor,
    })
}

/// `log2(x) -> Float`
fn log2<'s>(cx: &mut Cx<'s>, _: Value<'s>, x: Value<'s>) -> Result<f64> {
    logarithm(cx, x, "log2", f64::log2)
}

/// `log10(x) -> Float`
fn log10<'s>(cx: &mut Cx<'s>, _: Value<'s>, x: Value<'s>) -> Result<f64> {
    logarithm(cx, x, "log10", f64::log10)
}

/// `atan2(y, x) -> Float`
fn atan2<'s>(_: &Cx<'s>, _: Value<'s>, Real(y): Real, Real(x): Real) -> Result<f64> {
    Ok(y.atan2(x))
}

/// `hypot(x, y) -> Float`
fn hypot<'s>(_: &Cx<'s>, _: Value<'s>, Real(x): Real, Real(y): Real) -> Result<f64> {
    Ok(x.hypot(y))
}

/// `frexp(x) -> [fraction, exponent]`
fn frexp<'s>(cx: &mut Cx<'s>, _: Value<'s>, Real(x): Real) -> Result<Array<'s>> {
    let (fraction, exponent) = libm::frexp(x);
    cx.array(&[cx.float(fraction)?, exponent.into()])
}

/// `ldexp(fraction, exponent) -> Float`
fn ldexp<'s>(_: &mut Cx<'s>, _: Value<'s>, Real(fraction): Real, exponent: super::rounding::Places) -> Result<f64> {
    Ok(libm::ldexp(fraction, exponent.0))
}

/// `gamma(x) -> Float`
fn gamma<'s>(cx: &mut Cx<'s>, _: Value<'s>, Real(x): Real) -> Result<f64> {
    match x {
        // These factorials are exact as floats.
        1.0..=23.0 if x.fract() == 0.0 => Ok((2..x as u32).map(f64::from).product()),
        ..0.0 if x == x.floor() => Err(domain_error(cx, "gamma")),
        _ => Ok(math::tgamma(x)),
    }
}

/// `lgamma(x) -> [Float, -1 or 1]`
fn lgamma<'s>(cx: &mut Cx<'s>, _: Value<'s>, Real(x): Real) -> Result<Array<'s>> {
    if x == f64::NEG_INFINITY {
        return Err(domain_error(cx, "lgamma"));
    }
    let (logarithm, sign) = math::log_gamma(x);
    cx.array(&[cx.float(logarithm)?, sign.into()])
}
