//! Sampling where a VM's scripts spend their time.

use std::fmt;
use std::time::Duration;

pub use inlay_vm::Activity;
use inlay_vm::{CallNode, Samples};

use crate::{Error, Frame, Vm};

/// Sleeping for less is not exact, and costs more than it tells.
const SHORTEST_INTERVAL: Duration = Duration::from_micros(100);

/// The samples that were taken between [`Vm::start_profiling`] and [`Vm::stop_profiling`].
#[derive(Clone, Debug)]
pub struct Profile(Samples);

/// The time that one stack was found at one activity.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// From the outermost frame, inlined ones included. Each has the line at which its method or block starts, and a
    /// built-in or host method has no file. A method that calls itself is there once.
    pub stack: Vec<Frame>,
    /// What the VM was doing.
    pub activity: Activity,
    /// The wall time of all such samples.
    pub time: Duration,
}

impl Vm {
    /// Samples the Ruby stack once in each `interval` of the calls that follow, and drops any samples so far.
    ///
    /// Five milliseconds suit most programs. A thread keeps the time until profiling is stopped, and this fails only if
    /// that cannot be started. Compiled code is made anew, both now and then.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// let mut vm = inlay::Vm::builder().build()?;
    /// vm.start_profiling(Duration::from_millis(5))?;
    /// vm.eval::<()>("def nap = sleep(0.05); nap")?;
    /// let profile = vm.stop_profiling().expect("it was started");
    /// let longest = profile.samples().max_by_key(|sample| sample.time).expect("some were taken");
    /// assert_eq!(longest.stack[1].label, "Object#nap");
    /// assert_eq!(longest.activity, inlay::Activity::Waiting);
    /// # Ok::<(), inlay::Error>(())
    /// ```
    pub fn start_profiling(&mut self, interval: Duration) -> Result<(), Error> {
        let started = self.inner.start_sampling(interval.max(SHORTEST_INTERVAL));
        started.map_err(|error| Error::new("ThreadError", format!("can't start the profiler: {error}")))
    }

    /// Stops profiling, and gives the samples if it had been started.
    pub fn stop_profiling(&mut self) -> Option<Profile> {
        self.inner.stop_sampling().map(Profile)
    }
}

impl Profile {
    /// Each stack and activity that was met, once.
    pub fn samples(&self) -> impl Iterator<Item = Sample> {
        self.0.nodes.iter().flat_map(move |node| {
            let met = Activity::ALL.into_iter().filter(|&activity| !node.own_time.of(activity).is_zero());
            met.map(move |activity| Sample { stack: self.stack_of(node), activity, time: node.own_time.of(activity) })
        })
    }

    fn stack_of(&self, node: &CallNode) -> Vec<Frame> {
        let callers = std::iter::successors(Some(node), |node| Some(&self.0.nodes[node.caller]));
        let frames = callers.take_while(|node| node.frame != 0).map(|node| &self.0.frames[node.frame]);
        let frames = frames.map(|frame| Frame {
            file: frame.file.clone(),
            line: frame.line.try_into().unwrap_or(0),
            label: frame.label.clone(),
        });
        let mut stack: Vec<Frame> = frames.collect();
        stack.reverse();
        stack
    }
}

/// The *folded* form that flame graph tools read: for each sample a line of its labels and its activity, joined by `;`,
/// and then its microseconds. A `;` or a control character in a label is shown as `?`.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for sample in self.samples() {
            for frame in &sample.stack {
                write!(
                    f,
                    "{};",
                    frame.label.replace(|character: char| character == ';' || character.is_control(), "?")
                )?;
            }
            writeln!(f, "[{}] {}", sample.activity.name(), sample.time.as_micros())?;
        }
        Ok(())
    }
}
