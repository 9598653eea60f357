//! Targets in Ruby: a file in `drivers` defines `exercise(bytes)`.

use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;

use inlay::{ErrorKind, Vm};

use crate::{Target, limited, read};

/// libFuzzer sees no branch of a parser that is written in Ruby, so it is told which errors the input has raised.
// SAFETY: libFuzzer takes all that is in this section for counters of one byte, which it reads and clears between inputs.
#[unsafe(link_section = "__libfuzzer_extra_counters")]
static OUTCOMES: [AtomicU8; 1 << 14] = [const { AtomicU8::new(0) }; 1 << 14];

/// The VM is kept from one input to the next, as loading a library is slow.
pub fn target(name: &str) -> Target {
    let driver = [read("drivers/checks.rb"), read(&format!("drivers/{name}.rb"))].join("\n");
    let mut kept = None;
    Box::new(move |input| {
        let mut vm = kept.take().unwrap_or_else(|| load(&driver));
        match vm.call::<Vec<usize>>("exercise_bytes", (input,)) {
            Ok(outcomes) => {
                outcomes.iter().for_each(|outcome| OUTCOMES[outcome % OUTCOMES.len()].store(1, Ordering::Relaxed));
                kept = Some(vm);
            }
            Err(error) if matches!(error.kind(), ErrorKind::Timeout | ErrorKind::Memory) => {}
            Err(error) => {
                kept = Some(vm);
                panic!("{error}");
            }
        }
    })
}

fn load(driver: &str) -> Vm {
    let mut vm = limited().timeout(Duration::from_secs(3)).build().expect("the settings are valid");
    // On a busy machine one try may run out of time, and the next goes on with the libraries that are left.
    let mut outcome = vm.eval::<()>(driver);
    for _ in 0..4 {
        outcome = outcome.or_else(|_| vm.eval(driver));
    }
    outcome.expect("the driver loads");
    vm
}
