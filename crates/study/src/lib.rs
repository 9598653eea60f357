//! Internal to Inlay: what its benchmarks share.
//!
//! A shared machine has slow spells that outlast any one case, so a [`Study`] goes over all its cases again and again,
//! briefly. The odd passes and the even ones each keep their best time, and a figure counts once the two agree.

#![forbid(unsafe_code)]

mod report;

use std::collections::HashMap;
use std::time::{Duration, Instant};

pub use report::{Cell, Report, mean};

const LEAST_PASSES: usize = 6;
const MOST_PASSES: usize = 40;
/// How far apart the two best times of a figure may be.
const TOLERANCE: f64 = 0.03;
const SAMPLES_PER_PASS: usize = 3;

struct Case {
    rounds: u64,
    /// Nanoseconds for a round, in the even passes and in the odd.
    best: [f64; 2],
}

impl Case {
    fn figure(&self) -> Option<f64> {
        let [even, odd] = self.best;
        (even.max(odd) <= even.min(odd) * (1.0 + TOLERANCE)).then_some(even.min(odd))
    }
}

/// A run of one benchmark program. A word among its arguments picks the cases whose `group/case` has it.
pub struct Study {
    filter: String,
    sample_time: Duration,
    pass: usize,
    cases: HashMap<String, Case>,
}

impl Study {
    /// Runs `make_reports` until its figures hold, in samples of `sample_time`, and prints what it last gave.
    pub fn run(sample_time: Duration, make_reports: impl Fn(&mut Study) -> Vec<Report>) {
        let filter = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
        let mut study = Study { filter, sample_time, pass: 0, cases: HashMap::new() };
        loop {
            let reports = make_reports(&mut study);
            study.pass += 1;
            let holds = study.cases.values().all(|case| case.figure().is_some());
            if study.pass == MOST_PASSES || (study.pass >= LEAST_PASSES && holds) {
                return reports.iter().for_each(|report| print!("{report}"));
            }
        }
    }

    /// The best nanoseconds for one round of a case, or `None` if it is filtered out or does not hold.
    ///
    /// `prepare` gives a function that times any number of rounds.
    pub fn measure<F>(&mut self, group: &str, case: &str, prepare: impl Fn() -> F) -> Option<f64>
    where
        F: FnMut(u64) -> Duration,
    {
        let name = Some(format!("{group}/{case}")).filter(|name| name.contains(&self.filter))?;
        let known = self.cases.get(&name).and_then(Case::figure);
        if known.is_some() && self.pass >= LEAST_PASSES {
            return known;
        }
        let mut run = prepare();
        let first = || Case { rounds: rounds_for(self.sample_time, &mut run), best: [f64::INFINITY; 2] };
        let case = self.cases.entry(name).or_insert_with(first);
        for _ in 0..SAMPLES_PER_PASS {
            let best = &mut case.best[self.pass % 2];
            *best = best.min(run(case.rounds).as_secs_f64() * 1e9 / case.rounds as f64);
        }
        case.figure()
    }
}

/// How many rounds take `time` by the clock, with what they leave untimed.
fn rounds_for(time: Duration, run: &mut impl FnMut(u64) -> Duration) -> u64 {
    let mut rounds = 1;
    while self::time(|| run(rounds)) < time {
        rounds *= 2;
    }
    rounds
}

/// How long `work` takes, without dropping its result.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let _result = std::hint::black_box(work());
    start.elapsed()
}
