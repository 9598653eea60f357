//! Runs frames to their end: by one copy of the loop or the other, by compiled code, and by unwinding.

use super::dispatch::dispatch;
use crate::class::Result;
use crate::code::{Flags, Frame};
use crate::runtime::{Handled, Pause, Vm};
use crate::value::Raw;

/// What is to be done next with the running frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Resume {
    /// It is about to begin, and its function is warm.
    Offer,
    Begin,
    GoOn,
    Unwind,
}

/// Runs the frame that has just been pushed, until the frame that returns to Rust ends.
#[inline]
pub(crate) fn interpret(vm: &Vm) -> Result<Raw> {
    let func = vm.stack.running().func();
    func.heat.update(|heat| heat - 1);
    go_on(vm, if func.heat.get() < 0 { Resume::Offer } else { Resume::Begin })
}

/// Goes on until the frame that returns to Rust ends.
pub(crate) fn go_on(vm: &Vm, mut resume: Resume) -> Result<Raw> {
    loop {
        let frame = vm.stack.running();
        let (handled, otherwise) = match resume {
            Resume::Offer => (offer(vm, frame), Resume::Begin),
            Resume::Unwind => match vm.unwind()? {
                Some(result) => return Ok(result),
                None => (Ok(Handled::No), Resume::GoOn),
            },
            Resume::Begin | Resume::GoOn => {
                let outcome = match vm.needs_recording_loop(frame) {
                    true => dispatch::<true>(vm, resume == Resume::Begin),
                    false => dispatch::<false>(vm, resume == Resume::Begin),
                };
                match (outcome, vm.pause.take()) {
                    (Ok(result), _) => return Ok(result),
                    (Err(error), None) => (Err(error), Resume::Unwind),
                    (_, Some(Pause::Warm)) => (Ok(Handled::No), Resume::Offer),
                    (_, Some(Pause::ChangeOver)) => (Ok(Handled::No), Resume::GoOn),
                    (_, Some(Pause::Loop)) => (offer_loop(vm), Resume::GoOn),
                }
            }
        };
        resume = match handled {
            Ok(Handled::No) => otherwise,
            Ok(Handled::Left) => Resume::GoOn,
            Ok(Handled::Returned(value)) => match vm.leave(value) {
                Some(result) => return Ok(result),
                None => Resume::GoOn,
            },
            Err(_) => Resume::Unwind,
        };
    }
}

#[inline]
fn offer(vm: &Vm, frame: &Frame) -> Result<Handled> {
    if vm.tracing.follows(frame) {
        frame.func().heat.set(0);
        if !vm.tracing.is_stepwise() {
            frame.start_recording();
        }
        return Ok(Handled::No);
    }
    let Some(tier) = vm.start_tier() else {
        frame.func().heat.set(i32::MAX);
        return Ok(Handled::No);
    };
    tier.enter(frame)
}

fn offer_loop(vm: &Vm) -> Result<Handled> {
    let frame = vm.stack.running();
    vm.start_tier().filter(|_| !vm.tracing.follows(frame)).map_or(Ok(Handled::No), |tier| tier.enter_loop(frame))
}

impl Vm {
    #[inline(always)]
    pub(super) fn needs_recording_loop(&self, frame: &Frame) -> bool {
        frame.has(Flags::RECORDED) || self.recorder.is_some() || self.tracing.is_stepwise()
    }

    /// Notes that a slice has ended in a loop of `frame`, and returns whether that is to be recorded from here on.
    #[cold]
    pub(super) fn warm_loop(&self, frame: &Frame) -> bool {
        let Some(tier) = self.start_tier().filter(|_| self.lets_compiled_code_run()) else { return false };
        tier.warm_running_frames();
        let is_recorded = !frame.func().is_resting();
        if is_recorded {
            frame.start_recording();
        }
        is_recorded
    }
}
