//! What the recording copy of the loop notes in a function's profile, before it runs each instruction.

use inlay_compiler::Insn::*;
use inlay_compiler::{Reg, Spread};

use crate::code::{BlockTarget, Focus, Frame, Kinds, Profile, Sight};
use crate::object::{Array, Func, Gc};
use crate::runtime::{SiteKind, Vm};
use crate::value::Raw;

impl Vm {
    fn profile_of<'a>(&self, func: Gc<Func>) -> &'a Profile {
        func.profile().unwrap_or_else(|| self.start_profile(func))
    }

    pub(super) fn count_entry(&self, frame: &Frame) {
        if self.recorder.is_some() {
            self.profile_of(frame.func()).entries.update(|entries| entries + 1);
        }
    }

    pub(super) fn count_round(&self, frame: &Frame) {
        self.profile_of(frame.func()).rounds.update(|rounds| rounds + 1);
    }

    /// It is noted with the block, since one `yield` of the core library serves them all.
    fn observe_lone_argument(&self, block: Gc<Func>, argument: Raw) {
        if (2..Func::NOT_PLAIN).contains(&block.plain_arity) {
            let profile = self.profile_of(block);
            profile.lone_arguments.update(|kinds| kinds.or(Kinds::of(argument)));
            let is_short = argument.as_array().is_some_and(|array| array.count() < block.plain_arity.into());
            profile.has_been_padded.update(|has_been| has_been || is_short);
        }
    }

    fn observe_yield(&self, frame: &Frame, at: usize, lone_argument: Option<Raw>) {
        let (profile, block) = (self.profile_of(frame.func()), frame.home().block.get());
        if let Some(BlockTarget::Code { func, .. }) = block.block_target() {
            profile.add_sight(at, Sight::Block(func), Focus::Class);
            lone_argument.inspect(|&argument| self.observe_lone_argument(func, argument));
        }
        profile.add_kind(at, 0, block);
    }

    #[inline(never)]
    pub(super) fn observe(&self, frame: &Frame, at: usize) {
        let (profile, insn) = (self.profile_of(frame.func()), &frame.func().code().insns[at]);
        self.count_use(SiteKind::of(insn));
        profile.count_run(at);
        let receiver = |register: Reg, focus: Focus| {
            let value = frame.get(register);
            profile.add_kind(at, 0, value);
            profile.add_sight(at, Sight::of(value), focus);
        };
        let operands = |left: Reg, right: Option<Reg>| {
            receiver(left, Focus::Class);
            profile.add_kind(at, 1, right.map_or(Raw::int(0), |right| frame.get(right)));
        };
        if let SendSpread { base, site, .. }
        | OptNew { base, site, .. }
        | Super { base, site, .. }
        | YieldSpread { base, site, .. } = *insn
            && let site = &frame.func().code().sites[site.0 as usize]
            && site.spread == Spread::Array
        {
            profile.add_splat(at, frame.get(Reg(base.0 + 1 + site.positional)).as_array().map_or(0, Array::count));
        }
        match *insn {
            GetIvar { .. } | SetIvar { .. } => receiver(Reg(0), Focus::Shape),
            Super { .. } | IsPlainArray { .. } => receiver(Reg(0), Focus::Class),
            Send { base, receiver, site, .. } | SendBlock { base, receiver, site, .. } => {
                operands(receiver, (frame.site(site).count > 0).then_some(Reg(base.0 + 1)));
            }
            SendSpread { receiver: left, .. } | OptNew { receiver: left, .. } => operands(left, None),
            Yield { base, count, .. } => {
                self.observe_yield(frame, at, (count == 1).then(|| frame.get(Reg(base.0 + 1))))
            }
            YieldSpread { base, site, .. } => {
                let splat = frame.get(Reg(base.0 + 1)).as_array().filter(|_| frame.site(site).count == 0);
                self.observe_yield(frame, at, splat.filter(|splat| splat.count() == 1).map(|splat| splat.at(0)));
            }
            SetIndex { target, key, .. } => operands(target, Some(key)),
            ArrayAt { array, index, .. } => operands(array, Some(index)),
            ArrayLen { array, .. } | ArrayPush { array, .. } => operands(array, None),
            Not { src, .. } | IsNil { src, .. } | Size { src, .. } | TestNot { src, .. } | TestNil { src, .. } => {
                operands(src, None);
            }
            Stringify { src, .. } | Destructure { src, .. } | Splat { src, .. } | ToBlock { src, .. } => {
                operands(src, None);
            }
            Switch { subject, .. } => operands(subject, None),
            NewRange { left, right, .. } => operands(left, Some(right)),
            _ => {
                if let Some((left, right)) = insn.operator_operands() {
                    operands(left, right);
                }
            }
        }
    }
}
