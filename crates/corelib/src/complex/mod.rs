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
    MethodRow::undefined("%"),
    MethodRow::undefined("<"),
    MethodRow::undefined("<="),
    MethodRow::undefined(">"),
    MethodRow::undefined(">="),
    MethodRow::undefined("between?"),
    MethodRow::undefined("clamp"),
    MethodRow::undefined("div"),
    MethodRow::undefined("divmod"),
    MethodRow::undefined("floor"),
    MethodRow::undefined("ceil"),
    MethodRow::undefined("modulo"),
    MethodRow::undefined("remainder"),
    MethodRow::undefined("round"),
    MethodRow::undefined("step"),
    MethodRow::undefined("truncate"),
    MethodRow::undefined("i"),
    MethodRow::undefined("positive?"),
    MethodRow::undefined("negative?"),
];
