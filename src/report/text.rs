//! `--stats`: a run's allocations, collections, caches, functions and compiled code as plain text.

use std::cmp::Reverse;

use inlay::internal::record::{Report, SiteKind};

use super::{class_rows, count, duration, pause_summary, percent, share};

/// How many of the sites that miss most are listed.
const SITES: usize = 10;
/// How many of the busiest functions are.
const FUNCTIONS: usize = 10;

pub fn render(report: &Report) -> String {
    [totals(report), size_classes(report), caches(report), sites(report), functions(report), compiled(report)]
        .map(|lines| lines.join("\n") + "\n")
        .join("\n")
}

fn totals(report: &Report) -> Vec<String> {
    let heap = &report.heap;
    vec![
        format!("time         {}", duration(report.elapsed)),
        format!("allocations  {} objects", count(heap.allocated_objects)),
        format!(
            "collections  {} minor, {} major, {} compacting ({} objects moved)",
            count(heap.minor_collections),
            count(heap.major_collections),
            count(heap.compactions),
            count(heap.moved_objects)
        ),
        format!("pauses       {}", pause_summary(report)),
    ]
}

fn size_classes(report: &Report) -> Vec<String> {
    let line = |slot: &str, allocated: &str, pages: &str, full: &str| {
        format!("{slot:>10} {allocated:>15} {pages:>14} {full:>8}")
    };
    let rows = class_rows(report).into_iter().map(|row| {
        let (slot, pages) = (row.class.slot_bytes.to_string(), count(row.pages.len() as u64));
        line(&slot, &count(row.class.allocated), &pages, &percent(row.fullness()))
    });
    std::iter::once(line("slot bytes", "allocations", "pages at peak", "full")).chain(rows).collect()
}

fn kind_name(kind: SiteKind) -> &'static str {
    match kind {
        SiteKind::Call => "call",
        SiteKind::New => "opt_new",
        SiteKind::Variable => "variable",
        SiteKind::Constant => "constant",
    }
}

fn caches(report: &Report) -> Vec<String> {
    let line =
        |kind: &str, uses: &str, misses: &str, rate: &str| format!("{kind:<10} {uses:>15} {misses:>14} {rate:>8}");
    let rows = report.caches.iter().map(|cache| {
        let rate = if cache.uses == 0 { "-".to_owned() } else { percent(1.0 - share(cache.misses, cache.uses)) };
        line(kind_name(cache.kind), &count(cache.uses), &count(cache.misses), &rate)
    });
    std::iter::once(line("cache", "uses", "misses", "hit rate")).chain(rows).collect()
}

fn sites(report: &Report) -> Vec<String> {
    let rows = report.missing_sites.iter().take(SITES).map(|site| {
        // A name may hold anything, a terminal's escape codes included.
        let (name, file) = (site.name.escape_debug(), site.file.escape_debug());
        format!("{:>10} {:<8} {name} at {file}:{}", count(site.misses), kind_name(site.kind), site.line)
    });
    std::iter::once(format!("{:>10} site", "misses")).chain(rows).collect()
}

fn functions(report: &Report) -> Vec<String> {
    let mut lines = vec![format!("{:>10} {:>10} function", "calls", "rounds")];
    for function in report.functions.iter().take(FUNCTIONS) {
        let (name, file) = (function.name.escape_debug(), function.file.escape_debug());
        let (calls, rounds) = (count(function.entries), count(function.rounds));
        lines.push(format!("{calls:>10} {rounds:>10} {name} at {file}:{}", function.line));
        for site in function.mixed_sites.iter().take(SITES) {
            let (name, seen) = (site.name.escape_debug(), site.seen.escape_debug());
            lines.push(format!("{:24}{name} on line {} met {seen}", "", site.line));
        }
    }
    lines
}

fn compiled(report: &Report) -> Vec<String> {
    let record = &report.compiler;
    let [functions, loops, bytes] =
        [record.functions, record.loops, record.code_bytes].map(|number| count(number as u64));
    let causes = Vec::from_iter(record.withdrawn.iter().map(|(cause, &units)| format!("{} {cause}", count(units))));
    let mut lines = vec![
        format!("compiled     {functions} functions and {loops} loops, to {bytes} bytes, in {}", duration(record.time)),
        format!("given up     {}", if causes.is_empty() { "none".into() } else { causes.join(", ") }),
        format!("{:>10} code", "bytes"),
    ];
    let mut units = Vec::from_iter(&record.units);
    units.sort_by_key(|&(_, bytes)| Reverse(bytes));
    lines.extend(
        units
            .iter()
            .take(FUNCTIONS)
            .map(|(name, bytes)| format!("{:>10} {}", count(*bytes as u64), name.escape_debug())),
    );
    let mut exits = Vec::from_iter(record.exits.values());
    exits.sort_by_key(|exit| (Reverse(exit.count), &exit.file, exit.line, exit.instruction));
    lines.push(format!("{:>10} from compiled code", "exits"));
    lines.extend(exits.iter().take(SITES).map(|exit| {
        format!(
            "{:>10} {:<11} {} at {}:{}",
            count(exit.count),
            exit.reason,
            exit.instruction,
            exit.file.escape_debug(),
            exit.line
        )
    }));
    lines
}
