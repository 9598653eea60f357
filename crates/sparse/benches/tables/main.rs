//! The sparse table beside other maps from `u32` to `u64`. `--features judy` adds JudyL.

mod counting;
#[cfg(feature = "judy")]
mod judy;
mod maps;
mod workloads;

use std::collections::BTreeMap;
use std::time::Duration;

use inlay_sparse::Table;
use inlay_study::{Cell, Report, Study, mean};

use crate::maps::{Chained, Hashbrown, Map};
use crate::workloads::Workload;

const SIZES: [usize; 11] = [0, 1, 2, 4, 8, 16, 48, 64, 256, 1024, 4096];

struct Contender {
    name: &'static str,
    measure: fn(&mut Study, Workload, &str, usize) -> Option<f64>,
    bytes: fn(usize) -> f64,
}

impl Contender {
    const fn of<M: Map>() -> Contender {
        Contender { name: M::NAME, measure: workloads::measure::<M>, bytes: workloads::bytes::<M> }
    }
}

/// The sparse table, and then its rivals.
const CONTENDERS: &[Contender] = &[
    Contender::of::<Table<u64>>(),
    Contender::of::<Hashbrown>(),
    #[cfg(feature = "judy")]
    Contender::of::<judy::Judy>(),
    Contender::of::<Chained>(),
    Contender::of::<BTreeMap<u32, u64>>(),
];

fn main() {
    Study::run(Duration::from_millis(1), reports);
}

fn reports(study: &mut Study) -> Vec<Report> {
    let mut reports = vec![sizes()];
    let mut lookups = vec![Vec::new(); CONTENDERS.len()];
    for (workload, group, description) in Workload::ALL {
        let (report, ratios) = times(study, workload, group, description);
        reports.push(report);
        if matches!(workload, Workload::Lookup { .. }) {
            lookups.iter_mut().zip(ratios).for_each(|(all, ratio)| all.push(ratio));
        }
    }
    let title = "Lookup time as a multiple of the sparse table's (geometric means over the sizes)";
    let mut summary = Report::new(title, ["Map", "Hot hit", "Hot miss", "Hit, many", "Miss, many", "All"]);
    for (rival, ratios) in CONTENDERS.iter().zip(lookups).skip(1) {
        summary.row(rival.name, ratios.iter().copied().chain([mean(ratios.clone())]).map(Cell::Ratio));
    }
    reports.push(summary);
    reports
}

fn by_size(title: &str, sizes: &[usize], last: &str) -> Report {
    let sizes = sizes.iter().map(usize::to_string);
    Report::new(title, ["Entries".to_owned()].into_iter().chain(sizes).chain([last.to_owned()]))
}

fn sizes() -> Report {
    let mut report = by_size("Bytes allocated for each entry", &SIZES[1..], "Least multiple of sparse, at 1 to 64");
    for contender in CONTENDERS {
        let each = SIZES[1..].iter().map(|&len| Cell::Number(Some((contender.bytes)(len) / len as f64)));
        let least = (1..=64).map(|len| (contender.bytes)(len) / (CONTENDERS[0].bytes)(len)).min_by(f64::total_cmp);
        report.row(contender.name, each.chain([Cell::Ratio(least)]));
    }
    report
}

/// One workload's table, and each contender's mean time as a multiple of the sparse table's.
fn times(study: &mut Study, workload: Workload, group: &str, description: &str) -> (Report, Vec<Option<f64>>) {
    // Rivals run next to each other in time, so that a slow spell of the machine falls on them all.
    let columns = SIZES.map(|len| {
        CONTENDERS.iter().map(|contender| (contender.measure)(study, workload, group, len)).collect::<Vec<_>>()
    });
    let mut report = by_size(&format!("Nanoseconds for {description}"), &SIZES, "Mean multiple of sparse");
    let mut ratios = Vec::new();
    for (row, contender) in CONTENDERS.iter().enumerate() {
        let ratio = mean(columns.iter().map(|times| Cell::ratio(times[row], times[0]).value()));
        report.row(contender.name, columns.iter().map(|times| Cell::Number(times[row])).chain([Cell::Ratio(ratio)]));
        ratios.push(ratio);
    }
    (report, ratios)
}
