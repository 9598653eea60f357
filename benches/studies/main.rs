//! What each of Inlay's ideas buys: the same Ruby, timed with the idea on and off.

#![forbid(unsafe_code)]

mod calls;
mod objects;
mod strings;

use std::time::Duration;

use inlay::Builder;
use inlay_study::{Cell, Study, time};

/// As in the command, since a string that does not fit its slot pays for the allocator.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How often a loop's body is written out, so that the loop itself counts for little.
const REPEATS: usize = 5;

const SWITCH: [(&str, bool); 2] = [("on", true), ("off", false)];

fn main() {
    let studies = [strings::widths, objects::parameters, calls::caches, objects::shapes];
    Study::run(Duration::from_millis(6), |study| studies.map(|run| run(study)).into());
}

/// The times under each state of a [`SWITCH`], and the speed-up from having it on.
fn on_and_off([on, off]: [Option<f64>; 2]) -> [Cell; 3] {
    [Cell::Number(on), Cell::Number(off), Cell::ratio(off, on)]
}

/// A Ruby expression to time in a loop.
struct Snippet<'a> {
    /// Runs once, at the top level.
    definitions: &'a str,
    /// Sets the local variables that `body` uses.
    locals: &'a str,
    body: &'a str,
}

impl Snippet<'_> {
    /// Nanoseconds for `body`, in a VM from `builder`.
    fn measure(&self, study: &mut Study, group: &str, case: &str, builder: impl Fn() -> Builder) -> Option<f64> {
        let round = study.measure(group, case, || {
            let mut vm = builder().jit(false).build().expect("the settings are valid");
            vm.eval::<()>(&self.source()).expect("the snippet is valid");
            move |rounds| time(|| vm.eval::<()>(&format!("run({rounds})")).expect("the snippet runs"))
        });
        round.map(|round| round / REPEATS as f64)
    }

    fn source(&self) -> String {
        let Snippet { definitions, locals, body } = self;
        let bodies = format!("result = {body}\n").repeat(REPEATS);
        format!(
            "{definitions}
            def run(rounds)
              {locals}
              done = 0
              while done < rounds
                {bodies}
                done += 1
              end
            end
            nil"
        )
    }
}
