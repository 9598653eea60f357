//! What `--stats`, `--heap-report` and `--profile` show of a run.

pub mod compiled;
pub mod heap;
mod html;
pub mod profile;
pub mod text;

use std::time::Duration;

use inlay::internal::record::{Report, SizeClassUse};

/// One size class, with its pages when the heap was fullest.
struct ClassRow {
    class: SizeClassUse,
    /// For each page, its objects and its slots.
    pages: Vec<(usize, usize)>,
}

impl ClassRow {
    /// The share of its slots that held objects.
    fn fullness(&self) -> f64 {
        share(
            self.pages.iter().map(|page| page.0).sum::<usize>() as u64,
            self.pages.iter().map(|page| page.1).sum::<usize>() as u64,
        )
    }
}

/// The size classes that were used.
fn class_rows(report: &Report) -> Vec<ClassRow> {
    let rows = report.size_classes.iter().enumerate().map(|(index, &class)| {
        let pages = report.fullest.pages.iter().filter(|page| page.class.index() == index);
        ClassRow { class, pages: pages.map(|page| (page.objects, page.slots)).collect() }
    });
    rows.filter(|row| row.class.allocated > 0 || !row.pages.is_empty()).collect()
}

/// The median, 99th percentile and longest of the pauses, in words.
fn pause_summary(report: &Report) -> String {
    let mut lengths: Vec<Duration> = report.pauses.iter().map(|pause| pause.length).collect();
    lengths.sort_unstable();
    let Some(last) = lengths.len().checked_sub(1) else { return "none".to_owned() };
    let at = |percent: usize| duration(lengths[(last * percent).div_ceil(100)]);
    format!(
        "{} pauses, {} in all: p50 {}, p99 {}, longest {}",
        count(lengths.len() as u64),
        duration(lengths.iter().sum()),
        at(50),
        at(99),
        at(100)
    )
}

fn share(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..1.0 => format!("{:.2} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

/// `1,234,567`
fn count(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

fn bytes(size: usize) -> String {
    match size {
        ..1024 => format!("{size} B"),
        1024..1_048_576 => format!("{:.1} KiB", size as f64 / 1024.0),
        _ => format!("{:.1} MiB", size as f64 / 1_048_576.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_for_people() {
        assert_eq!([count(999), count(1_000), count(12_034_005)], ["999", "1,000", "12,034,005"]);
        assert_eq!([bytes(1023), bytes(1536), bytes(3 << 20)], ["1023 B", "1.5 KiB", "3.0 MiB"]);
    }
}
