//! How a VM is set up: its limits, its grants and where its output goes.

use std::fmt;
use std::io::Write;
use std::ops::{Bound, RangeBounds, RangeInclusive};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use inlay_corelib::LIBRARY;
use inlay_corelib::host::{self, Endpoints, Folder, Grants, HostClock, Right, Supplied};
use inlay_vm::heap::SizeClasses;
use inlay_vm::{Cx, Limits, Options, Root, UnfinishedCopy};

use crate::error::{self, HostError};
use crate::libraries::LIBRARIES;
use crate::panics::{self, Panics};
use crate::{Error, Image, InterruptHandle, Script, Vm};

const DEPTHS: RangeInclusive<usize> = 16..=1_000_000;

/// What a copy of an image may take beyond its limits, while the keys of its hashes run their `hash`.
const REHASHING_FUEL: u64 = 10_000_000;
const REHASHING_TIME: Duration = Duration::from_secs(1);

/// A network as the host wrote it, and some of its ports.
type NetworkGrant = (String, (Bound<u16>, Bound<u16>));

type Loader = Box<dyn FnMut(&str) -> Result<Option<Supplied>, HostError> + Send>;

/// The settings for a new [`Vm`]. By default it has no limit but that on depth, and no grant.
///
/// A script cannot rescue a limit on fuel, time or memory, and its `ensure` clauses do not run.
#[derive(Default)]
#[must_use]
pub struct Builder {
    stdout: Option<Box<dyn Write + Send>>,
    stderr: Option<Box<dyn Write + Send>>,
    loader: Option<Loader>,
    limits: Limits,
    grants: Grants,
    folders: Vec<(PathBuf, Right)>,
    peers: Vec<NetworkGrant>,
    listeners: Vec<NetworkGrant>,
    size_classes: Option<Vec<usize>>,
    options: Options,
    clock: Option<HostClock>,
    image: Option<Image>,
}

impl Builder {
    pub(crate) fn from_image(image: Image, options: Options) -> Builder {
        Builder { image: Some(image), options, ..Builder::default() }
    }

    /// Limits each call from the host to `fuel`, which a given script spends alike on every run of a given release.
    ///
    /// A call of a Ruby method or block and a round of a loop cost one each. Long native work costs more.
    pub fn fuel(mut self, fuel: u64) -> Self {
        self.limits.fuel = Some(fuel);
        self
    }

    /// Limits each call from the host to `timeout` of wall time. A host function counts, and is left to return.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = Some(timeout);
        self
    }

    /// Limits the memory of the VM's objects, symbols, code, stacks and scratch data. Garbage does not count.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.limits.memory = Some(bytes);
        self
    }

    /// Raises `SystemStackError` beyond `frames` nested calls outside fibers: 16 to 1,000,000, and 20,000 by default.
    pub fn max_depth(mut self, frames: usize) -> Self {
        self.options.max_depth = frames;
        self
    }

    /// Lets scripts list and read the files under `folder`. Neither `..` nor a symbolic link leads out of it.
    pub fn allow_read(self, folder: impl Into<PathBuf>) -> Self {
        self.allow(folder.into(), Right::Read)
    }

    /// Lets scripts make, change, rename and delete the files and folders under `folder`, but not read them.
    pub fn allow_write(self, folder: impl Into<PathBuf>) -> Self {
        self.allow(folder.into(), Right::Write)
    }

    /// Puts `folder` on `$LOAD_PATH`, and lets scripts `require` and `load` the files under it.
    pub fn allow_require(self, folder: impl Into<PathBuf>) -> Self {
        self.allow(folder.into(), Right::Require)
    }

    fn allow(mut self, folder: PathBuf, right: Right) -> Self {
        self.folders.push((folder, right));
        self
    }

    /// Lets scripts connect and send datagrams to `ports` of the addresses in `network`, and look up names.
    ///
    /// `network` is an IPv4 or IPv6 address, or one with the length of its prefix. It is never a name: what is checked
    /// is the address that a script's name resolves to. `0.0.0.0/0` includes this machine and its private networks.
    ///
    /// ```
    /// let vm = inlay::Vm::builder().allow_connect("10.1.0.0/16", 443..=443).allow_connect("::1", ..).build()?;
    /// # Ok::<(), inlay::Error>(())
    /// ```
    pub fn allow_connect(mut self, network: &str, ports: impl RangeBounds<u16>) -> Self {
        self.peers.push(network_grant(network, &ports));
        self
    }

    /// Lets scripts bind sockets to `ports` of the addresses in `network`, take connections there, and look up names.
    ///
    /// `network` is written as for [`allow_connect`](Self::allow_connect). To listen on every interface takes a grant
    /// of `0.0.0.0` or `::`, and to have the system choose a port takes one of port 0. A reply over UDP is a datagram
    /// like any other, so its address needs `allow_connect`.
    pub fn allow_listen(mut self, network: &str, ports: impl RangeBounds<u16>) -> Self {
        self.listeners.push(network_grant(network, &ports));
        self
    }

    /// Fills `ENV` with a copy of the process's environment. Without this it starts empty.
    pub fn allow_env(mut self) -> Self {
        self.grants.environment = true;
        self
    }

    /// Lets scripts read the process's standard input.
    pub fn allow_stdin(mut self) -> Self {
        self.grants.input = true;
        self
    }

    /// Lets scripts run other programs, make pipes, and wait for and signal the children that they started.
    ///
    /// A child can do whatever the process can, so **no other grant or limit confines it**. It gets the VM's `ENV`,
    /// and unless the script redirects it, it writes to the process's own standard output and error.
    pub fn allow_processes(mut self) -> Self {
        self.grants.processes = true;
        self
    }

    /// Has `require` ask `loader` for the source of a feature before it looks in any folder.
    ///
    /// The name comes from the script, without `.rb`. `Ok(None)` means that the loader has no such feature, and an
    /// error is raised as a `RuntimeError` that [`Error::downcast_ref`] recovers it from.
    ///
    /// The names are paths from a root of the loader's own, which `require_relative` and `File.expand_path` go by in
    /// the code that it gives. It gives only code: a library's data files need [`allow_read`](Self::allow_read).
    pub fn loader(
        mut self,
        mut loader: impl FnMut(&str) -> Result<Option<String>, Box<dyn std::error::Error + Send + Sync>> + Send + 'static,
    ) -> Self {
        self.loader = Some(Box::new(move |name| Ok(loader(name)?.map(Supplied::Source))));
        self
    }

    /// As [`loader`](Self::loader), which it replaces, for one that gives compiled scripts. Many VMs can share those.
    pub fn script_loader(
        mut self,
        mut loader: impl FnMut(&str) -> Result<Option<Script>, Box<dyn std::error::Error + Send + Sync>> + Send + 'static,
    ) -> Self {
        self.loader =
            Some(Box::new(move |name| Ok(loader(name)?.map(|script| Supplied::Compiled(script.code, script.source)))));
        self
    }

    /// Makes `rand`, `shuffle`, `Random.new` and hash codes the same on every run of a given release.
    ///
    /// `SecureRandom` and `Random.urandom` stay the system's.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.hash_seed = Some(seed);
        self
    }

    /// Has `Time.now` and `Process.clock_gettime` ask `clock`. Sleeps and the limits keep to the real time.
    pub fn clock(mut self, clock: impl FnMut() -> SystemTime + Send + 'static) -> Self {
        self.clock = Some(Box::new(clock));
        self
    }

    /// Sends what scripts print to `writer`, in place of the process's standard output.
    pub fn stdout(mut self, writer: impl Write + Send + 'static) -> Self {
        self.stdout = Some(Box::new(writer));
        self
    }

    /// Sends warnings and what scripts write to `$stderr` to `writer`, in place of the process's standard error.
    pub fn stderr(mut self, writer: impl Write + Send + 'static) -> Self {
        self.stderr = Some(Box::new(writer));
        self
    }

    /// Sets the sizes of the heap's slots, in bytes: `[40]` is a heap of fixed width.
    ///
    /// They must be 1 to 26 increasing multiples of 8, from 16 to 1024, or [`build`](Self::build) fails. Like the
    /// three switches below, this is for measuring what an idea buys: a script behaves the same under any of them.
    pub fn size_classes(mut self, sizes: &[usize]) -> Self {
        self.size_classes = Some(sizes.to_vec());
        self
    }

    /// Whether each `new` has its own cache of how to build its object. It does by default.
    pub fn opt_new(mut self, enabled: bool) -> Self {
        self.options.opt_new = enabled;
        self
    }

    /// Whether calls, variables and constants are cached where they are used. They are by default.
    pub fn inline_caches(mut self, enabled: bool) -> Self {
        self.options.inline_caches = enabled;
        self
    }

    /// Whether objects keep their variables in their slots, as by default, or each in a table.
    pub fn shapes(mut self, enabled: bool) -> Self {
        self.options.shapes = enabled;
        self
    }

    /// Whether hot code is compiled to machine code. It is by default, on x86-64 Linux with the feature `jit`.
    ///
    /// A script behaves the same either way, and uses the same fuel. Turning off one of the three switches above turns
    /// this off too.
    pub fn jit(mut self, enabled: bool) -> Self {
        self.options.jit = enabled;
        self
    }

    /// Compiles almost at once, and leaves compiled code where nothing is wrong. It is slow, and for finding faults.
    #[doc(hidden)]
    pub fn jit_stress(mut self, enabled: bool) -> Self {
        self.options.jit_stress = enabled;
        self
    }

    /// Runs `hook` after a compaction, and after a collection that has freed much memory outside the heap.
    ///
    /// Allocators keep what is freed. A host can have its own give that back here, as `mimalloc::collect(true)` does.
    pub fn on_memory_freed(mut self, hook: fn()) -> Self {
        self.options.on_memory_freed = Some(hook);
        self
    }

    /// Starts the VM.
    ///
    /// # Errors
    /// If a setting is out of range, a granted folder cannot be opened, or a granted network is not one. A copy of
    /// an image cannot change its size classes or shapes, and fails if the `hash` of one of its keys does.
    pub fn build(mut self) -> Result<Vm, Error> {
        if let Some(sizes) = &self.size_classes {
            self.options.size_classes = SizeClasses::new(sizes).map_err(Error::from_setting)?;
        }
        if !DEPTHS.contains(&self.options.max_depth) {
            return Err(Error::from_setting(format_args!("the depth must be in {DEPTHS:?}")));
        }
        for (path, right) in &self.folders {
            let unusable = |error| Error::from_setting(format_args!("cannot open {}: {error}", path.display()));
            self.grants.folders.push(Folder::open(path, *right).map_err(unusable)?);
        }
        (self.grants.peers, self.grants.listeners) = (endpoints(&self.peers)?, endpoints(&self.listeners)?);
        let (inner, work) = self.start()?;
        let (panics, interrupt) = (Panics::default(), InterruptHandle::new(&self.limits.interrupt));
        let mut vm = Vm { inner, panics: panics.clone(), interrupt, kept_usage: None };
        let limits = std::mem::take(&mut self.limits);
        if work.is_some() {
            vm.set_limits(crate::Limits {
                fuel: limits.fuel.map(|fuel| fuel.saturating_add(REHASHING_FUEL)),
                timeout: limits.timeout.map(|timeout| timeout.saturating_add(REHASHING_TIME)),
            });
            vm.set_memory_limit(limits.memory.map(|bytes| bytes.max(vm.usage().memory).saturating_mul(2)));
        }
        vm.enter(|context| context.attempt(|cx| self.equip(cx, panics, work)))?;
        *vm.inner.limits_mut() = limits;
        Ok(vm)
    }

    /// A new VM, or a copy of the image with the work that is left to do on it.
    fn start(&self) -> Result<(Box<inlay_vm::Vm>, Option<Root>), Error> {
        let Some(image) = &self.image else { return Ok((inlay_vm::Vm::new(&LIBRARY, self.options.clone()), None)) };
        if self.size_classes.is_some() || self.options.shapes != image.options().shapes {
            return Err(Error::from_setting("a copy of an image has the image's size classes and shapes"));
        }
        let UnfinishedCopy { vm, work } = image.start(self.options.clone())?;
        Ok((vm, Some(work)))
    }

    /// Gives a VM all that is its own, whether or not it is a copy.
    fn equip(self, cx: &mut Cx<'_>, panics: Panics, work: Option<Root>) -> inlay_vm::Result<()> {
        self.stdout.into_iter().for_each(|writer| cx.os().set_output(panics.guard(writer)));
        self.stderr.into_iter().for_each(|writer| cx.os().set_error_output(panics.guard(writer)));
        self.clock.into_iter().for_each(|clock| cx.os().set_clock(panics.guard_clock(clock)));
        self.loader.into_iter().for_each(|loader| set_loader(cx, loader));
        self.options.hash_seed.inspect(|&seed| host::set_seed(cx, seed));
        *cx.state() = panics;
        if work.is_none() {
            host::prepare(cx, LIBRARIES)?;
        }
        host::grant(cx, self.grants)?;
        work.map_or(Ok(()), |work| cx.finish_copy(&work))
    }
}

fn network_grant(network: &str, ports: &impl RangeBounds<u16>) -> NetworkGrant {
    (network.to_owned(), (ports.start_bound().cloned(), ports.end_bound().cloned()))
}

fn endpoints(grants: &[NetworkGrant]) -> Result<Vec<Endpoints>, Error> {
    let invalid = |network| Error::from_setting(format_args!("{network} is not an IP address or network"));
    grants.iter().map(|(network, ports)| Endpoints::parse(network, *ports).ok_or_else(|| invalid(network))).collect()
}

fn set_loader(cx: &Cx<'_>, mut loader: Loader) {
    let supplier = move |cx: &Cx<'_>, feature: &str| {
        let outcome = panics::catch(|| loader(feature).map_err(|error| error::raise_foreign(cx, error)));
        outcome.unwrap_or_else(|payload| Err(panics::halt(cx, payload)))
    };
    host::set_supplier(cx, Box::new(supplier));
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").finish_non_exhaustive()
    }
}
