//! Rational, which is written in Ruby but for reading digits.

use crate::numeric::parse::exact_decimal;
use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&METHODS];

static METHODS: Topic = Topic::new(class::STRING, &[method!("__read_decimal", read_decimal)]);

/// `__read_decimal -> [Rational or nil, the text after it]`
fn read_decimal<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Array<'s>> {
    let Some(decimal) = exact_decimal(cx, this.bytes(cx))? else { return cx.array(&[Value::NIL, this.value()]) };
    let rest = this.substring(cx, decimal.len..this.len(cx))?;
    let (digits, exponent) = (cx.big_integer(decimal.digits)?, cx.integer(decimal.exponent)?);
    let small_unit =
        u32::try_from(decimal.exponent.saturating_neg()).ok().and_then(|places| 10_i64.checked_pow(places));
    let value = match small_unit {
        Some(1) => cx.call(cx.module(class::RATIONAL), sym!("__make"), &[digits, 1.into()])?,
        Some(unit) => cx.call(this, sym!("__rational"), &[digits, cx.integer(unit)?])?,
        None => {
            let ten = cx.call(this, sym!("__rational"), &[10.into(), 1.into()])?;
            let scale = cx.call(ten, sym!("**"), &[exponent])?;
            cx.call(scale, sym!("*"), &[digits])?
        }
    };
    cx.array(&[value, rest.value()])
}
