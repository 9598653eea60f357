//! Adding up an array: exactly while the terms are integers, then with compensation while they are floats.

use crate::numeric::number::Number;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(class::ARRAY, &[method!("__sum", sum), method!("__integer_sum", integer_sum)]);

/// The most integers that are added between two polls.
const LONGEST_RUN: usize = 1 << 20;

/// A float sum that keeps what each addition rounds away (Kahan-Babuska summation).
struct CompensatedSum {
    total: f64,
    lost: f64,
}

impl CompensatedSum {
    fn add(&mut self, term: f64) {
        let total = self.total + term;
        if total.is_finite() {
            let (larger, smaller) =
                if self.total.abs() >= term.abs() { (self.total, term) } else { (term, self.total) };
            self.lost += (larger - total) + smaller;
        }
        self.total = total;
    }
}

/// `__sum(initial) -> object`
fn sum<'s>(cx: &mut Cx<'s>, this: Array<'s>, initial: Value<'s>) -> Result<Value<'s>> {
    let (total, mut index) = (cx.slot(initial), 0);
    while index < this.len(cx) {
        index += cx.scope(|cx| {
            let so_far = cx.keep(total.get(cx));
            let (sum, count) = add_run(cx, so_far, this, index)?;
            total.set(cx, sum);
            cx.poll().map(|()| count)
        })?;
    }
    Ok(cx.keep(total.get(cx)))
}

/// `__integer_sum -> Integer or nil`: the sum, if there are terms and all are small integers.
fn integer_sum<'s>(cx: &mut Cx<'s>, this: Array<'s>) -> Result<Option<i128>> {
    let mut total = 0;
    for terms in this.items(cx).chunks(LONGEST_RUN) {
        let (sum, count) = leading_integers(terms);
        cx.work(count)?;
        if count < terms.len() {
            return Ok(None);
        }
        total += sum;
    }
    Ok((!this.is_empty(cx)).then_some(total))
}

/// The sum of the small integers that `terms` start with, and how many they are.
fn leading_integers(terms: &[Value<'_>]) -> (i128, usize) {
    let (mut sum, mut count) = (0, 0);
    // Two small integers cannot overflow, so only every other addition need be wide.
    for [first, second, third, fourth] in terms.as_chunks().0 {
        let (Some(first), Some(second), Some(third), Some(fourth)) =
            (first.as_int(), second.as_int(), third.as_int(), fourth.as_int())
        else {
            break;
        };
        sum += i128::from(first + second) + i128::from(third + fourth);
        count += 4;
    }
    let rest = terms[count..].iter().map_while(|term| term.as_int());
    rest.fold((sum, count), |(sum, count), term| (sum + i128::from(term), count + 1))
}

/// Adds to `total` as many terms from `start` on as one method suits, and tells how many they were.
fn add_run<'s>(cx: &mut Cx<'s>, total: Value<'s>, array: Array<'_>, start: usize) -> Result<(Value<'s>, usize)> {
    let terms = &array.items(cx)[start..];
    let terms = &terms[..terms.len().min(LONGEST_RUN)];
    if let (Some(small), Some(_)) = (total.as_int(), terms[0].as_int()) {
        let (sum, count) = leading_integers(terms);
        cx.work(count)?;
        return Ok((cx.value(sum + i128::from(small))?, count));
    }
    let term = cx.keep(terms[0]);
    if total.as_float().or(term.as_float()).is_some() && is_real(cx, total) && is_real(cx, term) {
        return add_as_floats(cx, total, array, start);
    }
    Ok((cx.call(total, sym!("+"), &[term])?, 1))
}

fn is_real(cx: &Cx<'_>, value: Value<'_>) -> bool {
    Number::of(value).is_some() || cx.is_a(value, class::RATIONAL)
}

fn add_as_floats<'s>(cx: &mut Cx<'s>, total: Value<'s>, array: Array<'_>, start: usize) -> Result<(Value<'s>, usize)> {
    let (mut sum, mut index) = (CompensatedSum { total: cx.to_f64(total)?, lost: 0.0 }, start);
    loop {
        let terms = array.items(cx).get(index..).unwrap_or_default();
        let count = terms.iter().map_while(|&term| Number::of(term)).map(|term| sum.add(term.to_f64())).count();
        cx.work(4 * count)?;
        index += count;
        match array.get(cx, index).filter(|&term| is_real(cx, term)) {
            Some(rational) => sum.add(cx.to_f64(rational)?),
            None => return Ok((cx.float(sum.total + sum.lost)?, (index - start).max(1))),
        }
        index += 1;
        cx.poll()?;
    }
}
