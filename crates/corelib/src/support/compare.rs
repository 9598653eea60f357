//! Ordering two values by `<=>`, with the error that Ruby raises when they have no order.

use std::cmp::Ordering;

use crate::prelude::*;

/// Roughly what a comparison takes that needs no call.
pub const PLAIN_NANOSECONDS: usize = 8;

/// Orders `left` and `right`, or raises "comparison of X with Y failed".
#[inline]
pub fn compare(cx: &mut Cx<'_>, left: Value<'_>, right: Value<'_>) -> Result<Ordering> {
    if let Some(order) = plain_order(cx, left, right) {
        cx.work(PLAIN_NANOSECONDS)?;
        return Ok(order);
    }
    cx.poll()?;
    cx.scope(|cx| {
        let answer = cx.call(left, sym!("<=>"), &[right])?;
        order_of(cx, answer, left, right)
    })
}

/// Orders `left` and `right`; `None` when `<=>` answers `nil`.
pub fn try_compare(cx: &mut Cx<'_>, left: Value<'_>, right: Value<'_>) -> Result<Option<Ordering>> {
    if let Some(order) = plain_order(cx, left, right) {
        return Ok(Some(order));
    }
    cx.poll()?;
    cx.scope(|cx| {
        let answer = cx.call(left, sym!("<=>"), &[right])?;
        if answer.is_nil() { Ok(None) } else { order_of(cx, answer, left, right).map(Some) }
    })
}

/// The order of two small integers, floats or short strings, which needs no call and takes little time.
#[inline]
pub fn plain_order(cx: &Cx<'_>, left: Value<'_>, right: Value<'_>) -> Option<Ordering> {
    if let (Some(left), Some(right)) = (left.as_int(), right.as_int()) {
        return cx.numbers_order_plainly().then(|| left.cmp(&right));
    }
    if let (Some(left), Some(right)) = (left.as_float(), right.as_float()) {
        return left.partial_cmp(&right).filter(|_| cx.numbers_order_plainly());
    }
    let (first, second) = (plain_text(cx, left)?, right.as_str()?);
    (first.encoding(cx) == second.encoding(cx)).then(|| first.bytes(cx).cmp(second.bytes(cx)))
}

/// `value`, if it is a string with the built-in order, and short enough to compare many times between two polls.
#[inline]
pub fn plain_text<'v>(cx: &Cx<'_>, value: Value<'v>) -> Option<Str<'v>> {
    const LONGEST: usize = 1024;
    value.as_str().filter(|text| text.len(cx) <= LONGEST && cx.is_builtin(value, sym!("<=>")))
}

/// Reads the answer that `<=>`, or a block standing in for it, gave about `left` and `right`.
#[inline]
pub fn order_of(cx: &mut Cx<'_>, answer: Value<'_>, left: Value<'_>, right: Value<'_>) -> Result<Ordering> {
    if let Some(sign) = answer.as_int() {
        return Ok(sign.cmp(&0));
    }
    if answer.is_nil() {
        return Err(comparison_failed(cx, left, right));
    }
    if let Some(big) = answer.as_big() {
        return Ok(big.sign().cmp(&num_bigint::Sign::NoSign));
    }
    if cx.call(answer, sym!(">"), &[Value::from(0)])?.is_truthy() {
        return Ok(Ordering::Greater);
    }
    let below = cx.call(answer, sym!("<"), &[Value::from(0)])?.is_truthy();
    Ok(if below { Ordering::Less } else { Ordering::Equal })
}

/// The ArgumentError for two values that have no order.
#[cold]
pub fn comparison_failed(cx: &mut Cx<'_>, left: Value<'_>, right: Value<'_>) -> Error {
    match describe_operand(cx, right) {
        Ok(right) => cx.argument_error(format!("comparison of {} with {right} failed", cx.class_name(left))),
        Err(error) => error,
    }
}

/// Names an operand in a message: simple values by themselves, others by their class.
pub fn describe_operand(cx: &mut Cx<'_>, value: Value<'_>) -> Result<String> {
    if value.is_immediate() || value.as_float().is_some() { cx.inspect_text(value) } else { Ok(cx.class_name(value)) }
}

/// What `<=>` returns for `order`.
pub fn order_value(order: Option<Ordering>) -> Value<'static> {
    order.map_or(Value::NIL, |order| Value::from(order as i32))
}

/// Which notion of sameness a container applies to its elements.
#[derive(Clone, Copy)]
pub enum Sameness {
    /// `==`
    Equal,
    /// `eql?`
    Eql,
}

impl Sameness {
    /// The method's name.
    pub fn name(self) -> Sym {
        match self {
            Self::Equal => sym!("=="),
            Self::Eql => sym!("eql?"),
        }
    }

    /// Whether `left` is the same as `right` in this sense.
    #[inline]
    pub fn holds(self, cx: &mut Cx<'_>, left: Value<'_>, right: Value<'_>) -> Result<bool> {
        match self {
            Self::Equal => cx.equal(left, right),
            Self::Eql => cx.eql(left, right),
        }
    }
}

/// Whether comparing, hashing or printing `value` can never lead back to the container that holds it.
#[inline]
pub fn is_leaf(value: Value<'_>) -> bool {
    value.is_immediate() || value.as_str().is_some() || value.as_float().is_some()
}

/// The hash code of a container whose elements `body` hashes.
///
/// Containers that hold themselves can be `eql?` while their cycles close at different depths, so a container that
/// meets a cycle anywhere below it hashes to a code that ignores its elements.
pub fn hash_container<'s>(
    cx: &mut Cx<'s>,
    container: Value<'s>,
    body: impl FnOnce(&mut Cx<'s>) -> Result<u64>,
) -> Result<Value<'static>> {
    #[derive(Default)]
    struct CyclesMet(u64);

    let before = cx.state::<CyclesMet>().0;
    let code = cx.guard_recursion(sym!("hash"), container, Value::NIL, body)?;
    let mut cycles = cx.state::<CyclesMet>();
    cycles.0 += u64::from(code.is_none());
    Ok(Value::from_hash(code.filter(|_| cycles.0 == before).unwrap_or(0)))
}
