//! The samples of a profile, as a tree of calls with the time that ended in each.

use std::time::Duration;

/// What a VM was doing when it was sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Activity {
    /// Running Ruby in the interpreter.
    Interpreter,
    /// Running Ruby as machine code.
    Compiled,
    /// Running a method in Rust: a built-in one, or the host's.
    Native,
    /// Collecting garbage, or compacting the heap.
    Collector,
    /// Compiling Ruby to machine code.
    Compiler,
    /// Asleep, or waiting for a stream, a child or a future, with no thread that could run.
    Waiting,
}

impl Activity {
    /// Every activity.
    pub const ALL: [Activity; 6] = [
        Activity::Interpreter,
        Activity::Compiled,
        Activity::Native,
        Activity::Collector,
        Activity::Compiler,
        Activity::Waiting,
    ];

    /// A few words for people, such as `compiled code`.
    pub fn name(self) -> &'static str {
        match self {
            Activity::Interpreter => "interpreter",
            Activity::Compiled => "compiled code",
            Activity::Native => "native methods",
            Activity::Collector => "collector",
            Activity::Compiler => "compiler",
            Activity::Waiting => "waiting",
        }
    }
}

/// Time, by activity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Split([u64; Activity::ALL.len()]);

impl Split {
    pub fn of(&self, activity: Activity) -> Duration {
        Duration::from_nanos(self.0[activity as usize])
    }

    pub fn total(&self) -> Duration {
        Duration::from_nanos(self.0.iter().sum())
    }

    pub(super) fn add(&mut self, activity: Activity, nanoseconds: u64) {
        self.0[activity as usize] += nanoseconds;
    }
}

impl std::ops::AddAssign for Split {
    fn add_assign(&mut self, other: Split) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, part)| *sum += part);
    }
}

/// A method, a block or a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SampledFrame {
    /// As in a backtrace.
    pub label: String,
    /// Where it starts. It is empty for what is built in.
    pub file: String,
    pub line: i32,
}

/// One frame, called by way of one chain of others.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallNode {
    /// An index of the nodes, which is lower than this one's.
    pub caller: usize,
    /// An index of the frames.
    pub frame: usize,
    /// That of the samples in which it was the innermost.
    pub own_time: Split,
}

/// The first frame and the first node stand for no frame at all.
#[derive(Clone, Debug)]
pub struct Samples {
    pub frames: Vec<SampledFrame>,
    pub nodes: Vec<CallNode>,
    pub count: u64,
}

impl Default for Samples {
    fn default() -> Samples {
        Samples { frames: vec![SampledFrame::default()], nodes: vec![CallNode::default()], count: 0 }
    }
}
