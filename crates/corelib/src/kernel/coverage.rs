//! The native half of `coverage`. The compiler puts in the counts, and `lib/coverage.rb` makes the reports.

use inlay_vm::Covering;

use crate::prelude::*;

pub static INTERNAL: Topic = Topic::new(class::BASIC_OBJECT, &[method!("__cover", cover)]);

pub const METHODS: &[MethodRow] = &[
    method!("want", want).private_singleton(),
    method!("run", run).private_singleton(),
    method!("sources", sources).private_singleton(),
    method!("first_visits", first_visits).private_singleton(),
    method!("calls", calls).private_singleton(),
    method!("clear", clear).private_singleton(),
    method!("lines_in", lines_in).private_singleton(),
];

/// `__cover(unit, point) -> nil`
fn cover<'s>(cx: &mut Cx<'s>, this: Value<'s>, unit: i64, point: i64) -> Result<()> {
    let Some(method) = cx.cover(unit as i32, point as usize) else { return Ok(()) };
    // One body may be the method of several modules.
    let (owner, all) = (method.origin(cx).value(), calls(cx, this)?);
    let known = all.get(cx, owner)?.and_then(Value::as_hash);
    let counts = known.map_or_else(|| cx.hash(), Ok)?;
    all.insert(cx, owner, counts)?;
    let key = cx.array(&[cx.integer(unit)?, cx.integer(point)?, method.original_name().into()])?;
    let before = counts.get(cx, key.value())?.and_then(Value::as_int).unwrap_or(0);
    counts.insert(cx, key, cx.integer(before + 1)?)
}

/// `calls -> { owner => { [unit, point, name] => count } }`
fn calls<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Hash<'s>> {
    if let Some(calls) = cx.registered(sym!("%calls")).as_hash() {
        return Ok(calls);
    }
    let calls = cx.hash()?;
    cx.call(calls, sym!("compare_by_identity"), &[])?;
    cx.register(sym!("%calls"), calls);
    Ok(calls)
}

/// `want(lines, branches, methods, evals) -> nil`, which forgets the sources so far.
fn want<'s>(cx: &mut Cx<'s>, _: Value<'s>, lines: bool, branches: bool, methods: bool, evals: bool) -> Result<()> {
    let coverage = &mut *cx.state::<Coverage>();
    (coverage.wanted, coverage.covers_evals) = (Covering { unit: 0, lines, branches, methods }, evals);
    coverage.sources.clear();
    Ok(())
}

/// `run(flag) -> nil`
fn run<'s>(cx: &mut Cx<'s>, _: Value<'s>, is_running: bool) -> Result<()> {
    cx.state::<Coverage>().is_running = is_running;
    Ok(())
}

/// `clear(also_lines) -> nil`. A line that is reported once keeps its count, which says that it has been.
fn clear<'s>(cx: &mut Cx<'s>, _: Value<'s>, also_lines: bool) -> Result<()> {
    cx.register(sym!("%calls"), Value::NIL);
    let coverage = &mut *cx.state::<Coverage>();
    coverage.first_visits.clear();
    let points = coverage.sources.values_mut().flat_map(|source| source.points.iter().zip(&mut source.counts));
    points.filter(|(point, _)| also_lines || point.kind != "line").for_each(|(_, count)| *count = 0);
    Ok(())
}

/// In the child of a `fork`, so that results which are merged count nothing twice. As in Ruby, those of methods stay.
pub fn forget_parents_counts(cx: &Cx<'_>) {
    let coverage = &mut *cx.state::<Coverage>();
    coverage.first_visits.clear();
    coverage.sources.values_mut().for_each(|source| source.counts.fill(0));
}

/// `first_visits -> [[unit, point], ...]`
fn first_visits<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<Vec<i64>>> {
    Ok(cx.state::<Coverage>().first_visits.iter().map(|&(unit, point)| vec![unit.into(), point as i64]).collect())
}

/// `sources -> [[unit, file, last_line, is_eval, [[kind, name, count, *span], ...]], ...]`
fn sources<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<Array<'s>>> {
    let (coverage, mut all) = (cx.state::<Coverage>(), Vec::new());
    for (&unit, source) in &coverage.sources {
        let mut points = Vec::new();
        for (point, &count) in source.points.iter().zip(&source.counts) {
            let (kind, name) = (cx.intern(point.kind.as_bytes())?, cx.intern(&point.name)?);
            let head = [kind.into(), name.into(), cx.integer(count as i64)?];
            points.push(cx.array(&[&head[..], &point.span.map(Value::from)].concat())?.value());
        }
        let (file, points) = (cx.string(&source.file)?.value(), cx.array(&points)?.value());
        all.push(cx.array(&[unit.into(), file, source.last_line.into(), source.is_eval.into(), points])?);
    }
    Ok(all)
}

/// `lines_in(text, file) -> Array`: the lines that would be counted.
fn lines_in<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>, file: Str<'s>) -> Result<Vec<i64>> {
    let source = EvalSource { text: text.stable_bytes(cx), file: &file.text(cx), line: 1, encoding: Encoding::UTF_8 };
    Ok(cx.counted_lines(source)?.into_iter().map(i64::from).collect())
}
