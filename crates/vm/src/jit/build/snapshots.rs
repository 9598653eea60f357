//! Exits, and the snapshots from which each rebuilds its frames.

use inlay_compiler::Reg;
use inlay_jit::{Address, Exit, Op, Poll, Rep, State as GraphState, Test, Value as Node, Width};
use smallvec::SmallVec;

use super::Builder;
use super::emit::{helper, negated};
use super::facts::Changes;
use super::state::{Held, Inlined, LastSnapshot, Moment, Object, Outer, State};
use crate::code::Frame;
use crate::jit::unit::{CallId, Entry, ExitPlan, Form, Place, Reason, Snapshot, Tables};

impl Inlined {
    /// Whether the interpreter may read one of its registers, if it goes on from `moment`.
    fn needs(&self, register: usize, moment: &Moment) -> bool {
        let Some(own) = register.checked_sub(self.plan.base.into()) else { return true };
        let code = self.plan.func.code();
        let is_live = |at: usize| at < code.insns.len() && self.liveness.is_live(at, own);
        let in_call = |window: usize| {
            let is_visible = (!code.builtin || self.plan.is_written) && self.locals().contains(&register);
            let is_handled = !code.handlers.is_empty() && is_live(self.position);
            register < window && (own == 0 || is_visible || is_handled || is_live(self.position + 1))
        };
        match *moment {
            _ if register >= self.top() => false,
            Moment::Before(at) => is_live(at) || (!code.handlers.is_empty() && is_live(self.position)),
            Moment::InCall { window } => in_call(window),
            Moment::InConstructor { window } => register == window || in_call(window),
            Moment::InStep { window, ref results } => in_call(window) && !results.contains(&register),
        }
    }

    /// Forgets the registers that nothing will read after `moment`.
    pub(super) fn prune(&self, state: &mut State, moment: &Moment) {
        state.registers.truncate(self.top());
        for (register, held) in state.registers.iter_mut().enumerate().skip(self.plan.base.into()) {
            if *held != Held::Nothing && !self.needs(register, moment) {
                *held = if self.keeps_at_home(register) { Held::AtHome } else { Held::Nothing };
            }
        }
    }
}

impl Builder<'_> {
    /// The exit that has the interpreter run the current instruction, which must have done nothing yet.
    pub(super) fn retry_exit(&mut self) -> Exit {
        if let Some(exit) = self.now.retry {
            return exit;
        }
        let exit = self.exit_before(self.top().position, Reason::Guard);
        *self.now.retry.insert(exit)
    }

    pub(super) fn exit_before(&mut self, position: usize, reason: Reason) -> Exit {
        self.exit(position, &Moment::Before(position), reason)
    }

    /// An exit that leaves the innermost frame at `position`.
    pub(super) fn exit(&mut self, position: usize, moment: &Moment, reason: Reason) -> Exit {
        let (mut parent, mut objects) = (None, SmallVec::<[Held; 4]>::new());
        for depth in 0..self.frames.len() {
            let (frame, is_innermost) = (&self.frames[depth], depth + 1 == self.frames.len());
            let contents = self.contents(frame, if is_innermost { moment } else { &frame.moment });
            let position = if is_innermost { position } else { frame.position };
            objects.extend(contents.iter().map(|entry| entry.1).filter(|held| matches!(held, Held::Object(_))));
            parent = Some(self.snapshot(depth, parent, position, contents));
        }
        if !objects.is_empty() {
            parent = Some(self.describe_objects(parent, &objects));
        }
        let (snapshot, state) = parent.expect("a unit has a frame");
        self.tables.exits.push(ExitPlan { snapshot, reason, ticks: self.now.ticks, depth: self.depth() });
        Exit { number: self.tables.exits.len() as u32 - 1, state }
    }

    /// An exit for a call during which the stack may be walked.
    pub(super) fn call_exit(&mut self, moment: &Moment, reason: Reason) -> (Exit, CallId) {
        let exit = self.exit(self.top().position, moment, reason);
        self.tables.calls.push(exit.number as u16);
        (exit, CallId::new(self.request.id, self.tables.calls.len() - 1))
    }

    /// The same, with the call's id left in the innermost frame.
    pub(super) fn site(&mut self, moment: &Moment, reason: Reason) -> Exit {
        let (exit, call) = self.call_exit(moment, reason);
        let place = self.frame_field(self.depth(), Frame::PC);
        let blind = if self.is_blind() { Frame::BLIND } else { 0 };
        let scoped = if self.depth() == 0 || self.top().plan.is_written { Frame::SCOPED } else { 0 };
        self.store_bits(place, call.as_pc() | (blind | scoped) as u64);
        exit
    }

    /// Whether the nearest script is known to have no `$~`.
    fn is_blind(&self) -> bool {
        let mut scope = self.frames.iter().rfind(|frame| !frame.plan.func.is_builtin);
        while let Some(frame) = scope.filter(|frame| frame.plan.func.code().last_match.is_none()) {
            match frame.outer {
                Outer::None => return true,
                Outer::OfRoot => return !self.request.has_specials,
                Outer::Inlined(depth) => scope = self.frames.get(usize::from(depth)),
                Outer::Scope(_) => return false,
            }
        }
        false
    }

    fn contents(&self, frame: &Inlined, moment: &Moment) -> Vec<(Place, Held)> {
        let mut contents = Vec::new();
        if frame.plan.depth > 0 && !frame.plan.is_written {
            contents.push(match frame.outer {
                Outer::Inlined(depth) => (Place::Outer, Held::Block(depth)),
                Outer::Scope(node) => (Place::Outer, Held::Word(node)),
                Outer::None | Outer::OfRoot => (Place::Block, frame.block),
            });
        }
        for register in frame.window..frame.top().min(self.now.registers.len()) {
            let held = self.now.get(register);
            if !matches!(held, Held::Nothing | Held::AtHome)
                && !frame.keeps_at_home(register)
                && frame.needs(register, moment)
            {
                contents.push((Place::Register(register as u16), held));
            }
        }
        contents
    }

    fn snapshot(
        &mut self,
        depth: usize,
        parent: Option<(u32, GraphState)>,
        position: usize,
        contents: Vec<(Place, Held)>,
    ) -> (u32, GraphState) {
        if let Some(last) = &self.frames[depth].last_snapshot
            && (last.parent, last.position) == (parent, position)
            && last.contents == contents
        {
            return last.made;
        }
        let described: SmallVec<[_; 32]> = contents.iter().map(|&(place, held)| describe(place, held)).collect();
        let made = self.add_snapshot(parent, Some(self.frames[depth].number), position, &described);
        self.frames[depth].last_snapshot = Some(LastSnapshot { parent, position, contents, made });
        made
    }

    fn describe_objects(&mut self, parent: Option<(u32, GraphState)>, roots: &[Held]) -> (u32, GraphState) {
        let mut described = Vec::new();
        for number in self.now.reachable(roots.iter().copied()) {
            let Some(Object::Virtual { header, size_class, fields, .. }) = self.now.object(number).cloned() else {
                continue;
            };
            let entry = Entry { place: Place::Object(number), form: Form::Slot(size_class) };
            described.push((entry, Some(self.word(header.0 as i64))));
            described.extend(fields.iter().map(|&field| describe(Place::Field, self.now.resolve(field))));
        }
        self.add_snapshot(parent, None, 0, &described)
    }

    fn add_snapshot(
        &mut self,
        parent: Option<(u32, GraphState)>,
        frame: Option<u16>,
        position: usize,
        described: &[(Entry, Option<Node>)],
    ) -> (u32, GraphState) {
        let nodes: SmallVec<[Node; 32]> = described.iter().filter_map(|entry| entry.1).collect();
        let state = self.graph.state(parent.map(|parent| parent.1), &nodes);
        let Tables { entries, snapshots, .. } = &mut self.tables;
        let own = described.iter().map(|entry| entry.0);
        // Neighbours mostly have the same registers in the same forms.
        let is_same = |last: &&Snapshot| {
            entries[last.entries.start as usize..last.entries.end as usize].iter().copied().eq(own.clone())
        };
        let range = snapshots.last().filter(is_same).map(|last| last.entries.clone()).unwrap_or_else(|| {
            entries.extend(own);
            (entries.len() - described.len()) as u32..entries.len() as u32
        });
        snapshots.push(Snapshot {
            parent: parent.map(|parent| parent.0),
            frame,
            position: position as u32,
            entries: range,
        });
        (snapshots.len() as u32 - 1, state)
    }

    fn countdown(&mut self) -> Address {
        self.in_vm(self.vm.heap.countdown().remaining_address())
    }

    /// Counts the fuel that has been used, but for `kept`.
    pub(super) fn count_ticks(&mut self, kept: u16) {
        if self.now.ticks > kept {
            let (counter, amount) = (self.countdown(), i32::from(self.now.ticks - kept));
            self.push(Op::Countdown { counter, amount, poll: None }, Rep::Word);
            (self.now.ticks, self.now.retry) = (kept, None);
        }
    }

    /// A safepoint, after which the instruction at `then` runs.
    pub(super) fn poll(&mut self, then: usize) {
        let (counter, amount) = (self.countdown(), i32::from(std::mem::take(&mut self.now.ticks)));
        let (exit, call) = self.call_exit(&Moment::Before(then), Reason::Safepoint { then: then as u32 });
        self.push(
            Op::Countdown { counter, amount, poll: Some(Poll { function: helper!(poll), argument: call.0, exit }) },
            Rep::Word,
        );
        self.now.retry = None;
        self.change(Changes::COLLECTION);
    }

    /// Under `--jit-stress`, takes the exit of one instruction in every so many, though nothing is wrong.
    #[must_use]
    pub(super) fn stress(&mut self) -> Option<()> {
        let counter = self.in_vm(&self.vm.stress_countdown);
        self.push(Op::Countdown { counter, amount: 1, poll: None }, Rep::Word);
        let left = self.load(Width::Half, counter);
        let is_due = self.test_with(Test::Equal, left, 0);
        self.guard_with(negated(is_due), |this| this.exit_before(this.top().position, Reason::Stress))
    }

    pub(super) fn own_register(&self, register: usize) -> Reg {
        Reg((register - usize::from(self.top().plan.base)) as u16)
    }
}

fn describe(place: Place, held: Held) -> (Entry, Option<Node>) {
    let (form, node) = match held {
        Held::Word(node) => (Form::Word, Some(node)),
        Held::Float(node) => (Form::Float, Some(node)),
        Held::Block(depth) => (Form::Frame(depth), None),
        Held::Object(number) => (Form::Object(number), None),
        Held::Nothing | Held::AtHome => unreachable!("such a register is left out"),
    };
    (Entry { place, form }, node)
}
