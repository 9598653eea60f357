//! Internal to Inlay: what its benchmarks share.
//!
//! A [`Study`] times cases with criterion, briefly, and keeps their medians for a [`Report`] in Markdown.

#![forbid(unsafe_code)]

mod report;

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};

pub use report::{Cell, Report, mean};

const SAMPLES: usize = 11;

/// A run of one benchmark program. It obeys criterion's flags, such as a filter and `--measurement-time`.
pub struct Study(Criterion);

impl Study {
    /// A study that measures each case for `time`, after a quarter of that to warm up.
    pub fn new(time: Duration) -> Study {
        let criterion = Criterion::default().sample_size(SAMPLES).nresamples(1001);
        Study(criterion.warm_up_time(time / 4).measurement_time(time).configure_from_args())
    }

    /// The median nanoseconds for one round of a case, or `None` if it is filtered out.
    ///
    /// `prepare` runs at most once, and gives a function that times any number of rounds.
    pub fn measure<F>(&mut self, group: &str, case: &str, prepare: impl Fn() -> F) -> Option<f64>
    where
        F: FnMut(u64) -> Duration,
    {
        let (mut run, mut samples) = (None, Vec::new());
        self.0.benchmark_group(group).sampling_mode(SamplingMode::Flat).bench_function(case, |bencher| {
            let run = run.get_or_insert_with(&prepare);
            bencher.iter_custom(|rounds| {
                let time = run(rounds);
                samples.push(time.as_secs_f64() * 1e9 / rounds as f64);
                time
            });
        });
        // The earlier ones are the warm-up.
        let mut samples = samples.split_off(samples.len().saturating_sub(SAMPLES));
        samples.sort_by(f64::total_cmp);
        samples.get(samples.len() / 2).copied()
    }
}

/// How long `work` takes, without dropping its result.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let _result = std::hint::black_box(work());
    start.elapsed()
}
