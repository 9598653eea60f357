//! Sampling the Ruby stack.
//!
//! A ticker counts the time that has passed. The VM looks at it wherever its activity changes and its stack can be read:
//! at each look, and on both sides of a native method, a collection, a compilation and a wait. What it finds there goes
//! to the activity that has just ended. So no signal is needed, and no other thread reads the VM.

use std::cell::{Cell, RefCell};
use std::io;
use std::time::Duration;

use inlay_os::Ticker;

use super::samples::{Activity, CallNode, SampledFrame, Samples};
use crate::class::{Cx, Method, Visibility};
use crate::code::{Flags, Frame};
use crate::object::{FastMap, Func, Gc};
use crate::runtime::backtrace_line::Label;
use crate::runtime::vm::Vm;

/// Reading a frame takes about a hundredth of this, so a deep stack is sampled less often.
const NANOSECONDS_PER_FRAME: i64 = 3_000;
/// Past either of these, time goes to the deepest caller that has a node.
const MOST_DEPTH: usize = 1_000;
const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(crate) struct Sampler {
    /// How far below zero the VM's ticker was last set. The next sample is due once that is above zero.
    rest: Cell<i64>,
    /// Where the host's last call left the ticker.
    carried: Cell<i64>,
    tree: RefCell<Tree>,
}

#[derive(Default)]
struct Tree {
    samples: Samples,
    /// By the addresses of the func and of its label's context, until a major collection may have freed those.
    frames_by_address: FastMap<(u64, u64), usize>,
    frames_by_text: FastMap<SampledFrame, usize>,
    /// By the caller and the frame.
    nodes: FastMap<(usize, usize), usize>,
    bytes: usize,
}

/// A frame of the stack, or a native method that has none.
#[derive(Clone, Copy)]
struct Running {
    label: Label,
    /// Absent for what is built in.
    func: Option<Gc<Func>>,
}

impl Tree {
    fn frame_for(&mut self, vm: &Vm, Running { label, func }: Running) -> Option<usize> {
        let address = (func.map_or(0, |func| func.value().bits()), label.context.bits());
        if let Some(&known) = self.frames_by_address.get(&address) {
            return Some(known);
        }
        if self.bytes > MOST_BYTES {
            return None;
        }
        let file = func.map(|func| String::from_utf8_lossy(&func.code().file).into_owned()).unwrap_or_default();
        let frame = SampledFrame { label: label.text(vm), file, line: func.map_or(0, |func| func.code().line) };
        let index = *self.frames_by_text.entry(frame).or_insert_with_key(|frame| {
            self.bytes += 2 * (size_of::<SampledFrame>() + frame.label.len() + frame.file.len());
            self.samples.frames.push(frame.clone());
            self.samples.frames.len() - 1
        });
        self.frames_by_address.insert(address, index);
        Some(index)
    }

    fn callee_of(&mut self, caller: usize, frame: usize) -> Option<usize> {
        // A method that calls itself is shown once.
        if self.samples.nodes[caller].frame == frame {
            return Some(caller);
        }
        if self.bytes > MOST_BYTES {
            return self.nodes.get(&(caller, frame)).copied();
        }
        Some(*self.nodes.entry((caller, frame)).or_insert_with(|| {
            self.bytes += 2 * size_of::<CallNode>();
            self.samples.nodes.push(CallNode { caller, frame, ..CallNode::default() });
            self.samples.nodes.len() - 1
        }))
    }

    /// The node for a stack that is given from the outermost frame.
    fn node_for(&mut self, vm: &Vm, stack: impl Iterator<Item = Running>) -> usize {
        let (mut node, mut depth) = (0, 0);
        for running in stack {
            let callee = self.frame_for(vm, running).and_then(|frame| self.callee_of(node, frame));
            let Some(callee) = callee else { break };
            depth += usize::from(callee != node);
            node = callee;
            if depth == MOST_DEPTH {
                break;
            }
        }
        node
    }
}

fn activity_of(frame: &Frame) -> Activity {
    if frame.has(Flags::NATIVE) {
        Activity::Native
    } else if frame.has(Flags::COMPILED | Flags::INLINED) {
        Activity::Compiled
    } else {
        Activity::Interpreter
    }
}

impl Sampler {
    /// Leaves out the time that passes between the host's calls.
    pub fn pause(&self, ticker: &Ticker) {
        self.carried.set(ticker.nanoseconds());
    }

    pub fn resume(&self, ticker: &Ticker) {
        ticker.replace(self.carried.take());
    }

    pub fn forget_addresses(&self) {
        self.tree.borrow_mut().frames_by_address.clear();
    }

    fn take(&self, vm: &Vm, activity: Activity, callee: Option<Gc<Method>>) {
        let running =
            |frame: &Frame| Running { label: frame.label(), func: frame.is_user_code().then(|| frame.func()) };
        let stack: Vec<Running> = vm.stack.frames().filter(|frame| !frame.is_hidden()).map(running).collect();
        let callee = callee.filter(|method| method.visibility != Visibility::Internal);
        let callee = callee.map(|method| Running { label: Label { context: method.value(), blocks: 0 }, func: None });
        let rest = stack.len() as i64 * NANOSECONDS_PER_FRAME;
        let tree = &mut *self.tree.borrow_mut();
        let node = tree.node_for(vm, stack.into_iter().rev().chain(callee));
        let passed = vm.ticker.replace(-rest) + self.rest.replace(rest);
        tree.samples.nodes[node].own_time.add(activity, passed.unsigned_abs());
        tree.samples.count += 1;
    }
}

impl Vm {
    /// Samples the stack once in each `interval` of the calls that follow, and drops any samples so far.
    pub fn start_sampling(&mut self, interval: Duration) -> io::Result<()> {
        self.set_sampler(Some(Box::default()), Ticker::start(interval)?);
        Ok(())
    }

    pub fn stop_sampling(&mut self) -> Option<Samples> {
        self.sampler.as_ref()?;
        self.set_sampler(None, Ticker::default()).map(|sampler| sampler.tree.into_inner().samples)
    }

    fn set_sampler(&mut self, sampler: Option<Box<Sampler>>, ticker: Ticker) -> Option<Box<Sampler>> {
        self.abandon_call();
        let before = std::mem::replace(&mut self.sampler, sampler);
        self.ticker = ticker;
        self.choose_native_wrapper();
        // Sites and compiled code know how native methods are called.
        self.between_calls(|cx| cx.vm().hierarchy_changed());
        before
    }

    #[inline(always)]
    pub(crate) fn is_sample_due(&self) -> bool {
        self.ticker.nanoseconds() > 0
    }

    /// Samples the stack from `frame` down, with `callee` on top. With no `activity`, it is that of the frame.
    #[cold]
    #[inline(never)]
    fn sample_stack(&self, frame: &Frame, activity: Option<Activity>, callee: Option<Gc<Method>>) {
        let innermost = self.stack.running();
        self.stack.set_frame(frame);
        let activity = activity.unwrap_or_else(|| activity_of(self.stack.frame()));
        self.sampler.as_ref().inspect(|sampler| sampler.take(self, activity, callee));
        self.stack.set_frame(innermost);
    }

    /// Takes a sample if one is due, of what the innermost frame does. The stack must hold the state of that frame.
    #[inline]
    pub(crate) fn sample(&self) {
        if self.is_sample_due() {
            self.sample_stack(self.stack.running(), None, None);
        }
    }

    /// The same at the end of another activity.
    #[inline]
    pub(crate) fn sample_after(&self, activity: Activity) {
        if self.is_sample_due() {
            self.sample_stack(self.stack.running(), Some(activity), None);
        }
    }

    /// The same for `caller`, which is about to call a native method or has just begun to.
    #[inline(always)]
    pub(crate) fn sample_before_native(&self, caller: &Frame) {
        if self.is_sample_due() {
            self.sample_stack(caller, None, None);
        }
    }

    /// The same once `method` has returned to the innermost frame.
    #[inline(always)]
    #[cfg(feature = "jit")]
    pub(crate) fn sample_after_native(&self, method: Gc<Method>) {
        if self.is_sample_due() {
            self.sample_stack(self.stack.running(), Some(Activity::Native), Some(method));
        }
    }
}

impl Cx<'_> {
    /// Tells a profile that the VM has been blocked until now.
    #[inline]
    pub fn note_wait(&self) {
        self.vm().sample_after(Activity::Waiting);
    }
}
