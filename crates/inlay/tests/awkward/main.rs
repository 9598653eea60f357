//! Calls every built-in method, found by reflection, with awkward arguments. Each call must return, raise or be
//! stopped by a limit.
//!
//! The calls include `File.delete` and `Process.kill`, so the VMs here must never be given a grant, but to use an
//! empty folder, which lets them make UNIX sockets.
//!
//! `AWKWARD_CALLS` sets the calls of each method on each receiver, `AWKWARD_SEED` picks other ones, `AWKWARD_ONLY`
//! keeps the receivers whose source has that text, and `AWKWARD_LOG` names a file that always holds the running call.
//! `AWKWARD_JIT_STRESS=1` puts the compiler under stress.

mod calls;

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use std::{env, fs, io, process, thread};

use inlay::{ErrorKind, InterruptHandle, Vm};
use tempfile::TempDir;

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

/// The receivers of one test, and what its VMs start with.
struct Suite {
    values: &'static str,
    setup: Vec<String>,
    folder: Option<TempDir>,
}

impl Suite {
    fn new_vm(&self) -> Vm {
        let mut builder = Vm::builder().timeout(TIMEOUT).memory_limit(24 << 20).max_depth(500);
        if let Some(folder) = &self.folder {
            builder = builder.allow_read(folder.path()).allow_write(folder.path());
        }
        let mut vm = builder
            .jit_stress(setting("AWKWARD_JIT_STRESS", 0) == 1)
            .stdout(io::sink())
            .stderr(io::sink())
            .build()
            .unwrap();
        for source in &self.setup {
            // On a busy machine one try may run out of time, and the next goes on with the libraries that are left.
            let outcome = (0..4).fold(vm.eval::<()>(source), |outcome, _| outcome.or_else(|_| vm.eval(source)));
            outcome.expect("the helpers load");
        }
        vm
    }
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
    suite: Suite,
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
            self.vm = self.suite.new_vm();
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
            self.vm = self.suite.new_vm();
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
    try_all(Suite { values: calls::VALUES, setup: vec![HELPERS.into()], folder: None });
}

#[test]
#[cfg(all(feature = "openssl", feature = "prism", feature = "socket", feature = "sqlite3", feature = "zlib"))]
fn every_method_of_the_large_libraries_does() {
    let folder = TempDir::new().unwrap();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../libraries/openssl/tests/fixtures");
    let mut setup =
        vec![HELPERS.into(), format!("FOLDER = {:?}", folder.path()), include_str!("../sqlite/gem.rb").into()];
    setup.extend(["keys", "certificates"].map(|name| fs::read_to_string(format!("{fixtures}/{name}.rb")).unwrap()));
    setup.push(include_str!("libraries.rb").into());
    try_all(Suite { values: include_str!("libraries.txt"), setup, folder: Some(folder) });
}

fn try_all(suite: Suite) {
    let (vm, values, log, panics) = (suite.new_vm(), suite.values, env::var("AWKWARD_LOG").ok(), Vec::new());
    let mut trials = Trials { suite, vm, watchdog: watchdog(), log, calls: 0, taken: 0, stopped: 0, panics };
    let mut chooser = Chooser::new(setting("AWKWARD_SEED", 1), values);
    let (count, only) = (setting("AWKWARD_CALLS", 1), env::var("AWKWARD_ONLY").unwrap_or_default());

    let mut receivers: Vec<String> = calls::section(values, "receivers").into_iter().map(String::from).collect();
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
