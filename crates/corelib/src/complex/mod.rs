//! Complex, which is written in Ruby.

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&METHODS];

static METHODS: Topic = Topic::new(class::COMPLEX, &UNORDERED).constants(&[constant!("I", |cx| cx.call(
    Value::NIL,
    sym!("__imaginary"),
    &[1.into()]
))]);

/// What Numeric and Comparable offer that makes sense only for numbers on a line.
static UNORDERED: [MethodRow; 19] = [
    MethodRow::undefined(sym!("%")),
    MethodRow::undefined(sym!("<")),
    MethodRow::undefined(sym!("<=")),
    MethodRow::undefined(sym!(">")),
    MethodRow::undefined(sym!(">=")),
    MethodRow::undefined(sym!("between?")),
    MethodRow::undefined(sym!("clamp")),
    MethodRow::undefined(sym!("div")),
    MethodRow::undefined(sym!("divmod")),
    MethodRow::undefined(sym!("floor")),
    MethodRow::undefined(sym!("ceil")),
    MethodRow::undefined(sym!("modulo")),
    MethodRow::undefined(sym!("remainder")),
    MethodRow::undefined(sym!("round")),
    MethodRow::undefined(sym!("step")),
    MethodRow::undefined(sym!("truncate")),
    MethodRow::undefined(sym!("i")),
    MethodRow::undefined(sym!("positive?")),
    MethodRow::undefined(sym!("negative?")),
];
