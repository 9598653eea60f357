//! Calls every built-in method, found by reflection, with awkward arguments. Each call must return, raise or be
//! stopped by a limit.
//!
//! The calls include `File.delete` and `Process.kill`, so the VMs here must never be given a grant.
//!
//! `AWKWARD_CALLS` sets the calls of each method on each receiver, `AWKWARD_SEED` picks other ones, `AWKWARD_ONLY`
//! keeps the receivers whose source has that text, and `AWKWARD_LOG` names a file that always holds the running call.

mod calls;

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use std::{env, fs, io, process, thread};

use inlay::{ErrorKind, InterruptHandle, Vm};

use calls::{Call, Chooser};

const HELPERS: &str = include_str!("helpers.rb");
/// How long a call may run before it is interrupted. Work that cannot be interrupted is bound by the timeout.
const TURN: Duration = Duration::from_millis(20);
const TIMEOUT: Duration = Duration::from_secs(2);
/// A call that outlasts its turn by this much has hung, however busy the machine is.
const PATIENCE: Duration = Duration::from_secs(20);
/// Calls leave threads, finalizers and settings behind, so a VM is replaced after this many.
const CALLS_PER_VM: usize = 5000;

/// A call as it starts, and `None` as it ends.
type Watched = Option<(String, InterruptHandle)>;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().expect(name))
}

fn new_vm() -> Vm {
    let limited = Vm::builder().timeout(TIMEOUT).memory_limit(24 << 20).max_depth(500);
    let mut vm = limited.stdout(io::sink()).stderr(io::sink()).build().unwrap();
    // On a busy machine one try may run out of time, and the next goes on with the libraries that are left.
    (0..5).find_map(|_| vm.eval::<()>(HELPERS).ok()).expect("the helpers load");
    vm
}

/// Interrupts a call that takes long, and ends the process if that does not help, as a thread cannot be killed.
fn watchdog() -> Sender<Watched> {
    let (sender, calls) = mpsc::channel::<Watched>();
    thread::spawn(move || {
        while let Ok(started) = calls.recv() {
            let Some((source, handle)) = started else { continue };
            if calls.recv_timeout(TURN).is_ok() {
                continue;
            }
            handle.interrupt();
            if calls.recv_timeout(PATIENCE).is_err() {
                // What `eprintln!` prints is held back until a test ends.
                let _ = writeln!(io::stderr(), "hung: {source}");
                process::exit(1);
            }
        }
    });
    sender
}

struct Trials {
    vm: Vm,
    watchdog: Sender<Watched>,
    log: Option<String>,
    calls: usize,
    taken: usize,
    stopped: usize,
    panics: Vec<String>,
}

impl Trials {
    /// Asks the helpers a question, in a new VM if earlier calls have damaged this one.
    fn ask<T: inlay::FromRuby>(&mut self, source: &str) -> Result<T, inlay::Error> {
        let source = format!("Awkward.reset; r = nil; {source}");
        self.vm.eval(&source).or_else(|_| {
            self.vm = new_vm();
            self.vm.eval(&source)
        })
    }

    /// Whether the method took the arguments.
    fn try_call(&mut self, call: &Call, receiver: &str, name: &str) -> bool {
        let source = call.source(receiver, name);
        self.log.iter().for_each(|path| fs::write(path, &source).unwrap());
        self.watchdog.send(Some((source.clone(), self.vm.interrupt_handle()))).unwrap();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.vm.eval::<bool>(&source)));
        self.watchdog.send(None).unwrap();

        let failure = outcome.as_ref().ok().and_then(|result| result.as_ref().err()).map(inlay::Error::kind);
        let is_stopped = matches!(failure, Some(ErrorKind::Interrupted | ErrorKind::Timeout | ErrorKind::Memory));
        let is_taken = matches!(outcome, Ok(Ok(true)));
        self.calls += 1;
        self.taken += usize::from(is_taken);
        self.stopped += usize::from(is_stopped);
        if outcome.is_err() {
            eprintln!("in: {source}");
            self.panics.push(source);
        }
        // A call that is stopped runs no `ensure`, so it may leave methods overridden.
        if outcome.is_err() || (failure.is_some() && call.overrides()) || self.calls.is_multiple_of(CALLS_PER_VM) {
            self.vm = new_vm();
        }
        is_taken
    }

    /// Once the method takes a call, most of the next ones differ from that call in one place.
    fn try_method(&mut self, chooser: &mut Chooser, receiver: &str, name: &str, arity: i64, count: u64) {
        let mut taken: Option<Call> = None;
        for _ in 0..count {
            let call = chooser.next_call(taken.as_ref(), arity);
            if self.try_call(&call, receiver, name) && call.has_arguments() {
                taken = Some(call);
            } else if arity == 0 && chooser.one_in(4) {
                break;
            }
        }
    }
}

#[test]
fn every_method_returns_or_raises() {
    let (vm, log, panics) = (new_vm(), env::var("AWKWARD_LOG").ok(), Vec::new());
    let mut trials = Trials { vm, watchdog: watchdog(), log, calls: 0, taken: 0, stopped: 0, panics };
    let mut chooser = Chooser::new(setting("AWKWARD_SEED", 1));
    let (count, only) = (setting("AWKWARD_CALLS", 1), env::var("AWKWARD_ONLY").unwrap_or_default());

    let mut receivers: Vec<String> = calls::section("receivers").into_iter().map(String::from).collect();
    receivers.extend(trials.ask::<Vec<String>>("Awkward.receivers").unwrap());
    let mut methods = 0;
    for receiver in receivers.iter().filter(|receiver| receiver.contains(&only)) {
        let found = trials.ask::<Vec<(String, i64)>>(&format!("Awkward.methods_of(({receiver}))"));
        for (name, arity) in found.expect(receiver) {
            methods += 1;
            trials.try_method(&mut chooser, receiver, &name, arity, count);
        }
    }

    let Trials { calls, taken, stopped, panics, .. } = trials;
    println!("{calls} calls of {methods} methods on their receivers: {taken} taken, {stopped} stopped by a limit");
    assert!(panics.is_empty(), "{panics:#?}");
    assert!(taken > calls / 10, "too few calls got past the checks of their arguments");
}
