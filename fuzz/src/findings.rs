//! Lets a run go on past a panic, and keeps the smallest input of each kind as `finding-TARGET-HASH`, beside its message.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{self, AssertUnwindSafe};

use crate::Target;

thread_local!(static MESSAGE: RefCell<String> = const { RefCell::new(String::new()) });

pub fn going_on(name: String, mut target: Target) -> Target {
    // libFuzzer's own hook aborts.
    panic::set_hook(Box::new(|panic| MESSAGE.set(panic.to_string())));
    let mut smallest = HashMap::new();
    Box::new(move |input| {
        if panic::catch_unwind(AssertUnwindSafe(|| target(input))).is_ok() {
            return;
        }
        let message = MESSAGE.take();
        let path = format!("finding-{name}-{:x}", kind(&message));
        if smallest.get(&path).is_none_or(|&size| input.len() < size) {
            fs::write(&path, input).and_then(|()| fs::write(format!("{path}.txt"), message)).expect("it can be saved");
            smallest.insert(path, input.len());
        }
    })
}

/// Findings are of one kind if they have the same place, and the same first line but for its digits.
fn kind(message: &str) -> u32 {
    let (mut hasher, mut lines) = (DefaultHasher::new(), message.lines());
    lines.next().hash(&mut hasher);
    lines.next().unwrap_or_default().replace(|letter: char| letter.is_ascii_digit(), "").hash(&mut hasher);
    hasher.finish() as u32
}
