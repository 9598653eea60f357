//! From compiled code back to frames: filled in for whatever walks the stack, or made whole for the interpreter.
//!
//! A unit's own frame is pushed by its caller, and the frames that it inlines are reserved above that, where the
//! interpreter would put them. During a call the innermost has the call's id for its `pc`, and nothing else is written.

use inlay_compiler::{Handler, Insn, Reg};
use inlay_jit::Activation;
use smallvec::SmallVec;

use super::compiler::Compiler;
use super::helpers::shield;
use super::unit::{CallId, Cause, Entry, ExitPlan, Form, FramePlan, Place, Reason, Snapshot, Unit};
use crate::class::Error;
use crate::code::{Flags, Frame, Unwinding};
use crate::interp::{Resume, go_on};
use crate::object::{Header, Obj};
use crate::runtime::{ENTERED, Vm};
use crate::value::Raw;

/// How many surprises a unit survives. They are recorded, so that the next one is compiled for them all.
const MOST_SURPRISES: u32 = 10;

/// Under `--jit-stress`, compiled code exits after this many instructions that could call, or up to twice as many.
const STRESS_INTERVAL: u32 = 37;

/// The call that a unit's own frame is in, once it has been filled.
pub(super) fn call_of(root: &Frame) -> CallId {
    CallId((root.header.get().0 >> Flags::CALL_SHIFT) as u32)
}

/// How much of each frame is written.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    /// What a backtrace and the collector need. Nothing is allocated.
    Outline,
    Whole,
}

/// Those that an exit has allocated, by number.
type Objects = SmallVec<[(u16, Obj); 4]>;

/// One exit of a running unit, with the values that it has at hand.
struct Departure<'a> {
    vm: &'a Vm,
    unit: &'a Unit,
    exit: u32,
    root: &'a Frame,
    activation: Activation,
}

impl<'a> Departure<'a> {
    fn frame_at(&self, depth: u8) -> &'a Frame {
        // SAFETY: the unit's entry has checked that there is room for its frames.
        unsafe { &*std::ptr::from_ref(self.root).add(depth.into()) }
    }

    fn innermost(&self) -> &'a Frame {
        self.frame_at(self.unit.tables.exits[self.exit as usize].depth)
    }

    /// Writes the frames. Each is left in the middle of the instruction at its position.
    #[inline(always)]
    fn write(&self, detail: Detail) {
        let (tables, mut objects) = (&self.unit.tables, Objects::new());
        // SAFETY: the code is at this exit.
        let states = unsafe { self.unit.code.states(self.activation, self.exit) };
        for (snapshot, mut values) in tables.chain(self.exit).zip(states) {
            let mut with_bits =
                |&entry: &Entry| (entry, if entry.form.takes_value() { values.next().unwrap_or(0) } else { 0 });
            let entries = tables.entries_of(snapshot).iter().map(&mut with_bits);
            match tables.plan_of(snapshot) {
                Some(plan) => {
                    self.start_frame(plan, snapshot.position as usize, detail);
                    self.write_entries(plan, entries, detail, &objects);
                }
                None if detail == Detail::Whole => self.make_objects(entries.collect(), &mut objects),
                None => {}
            }
        }
    }

    fn write_whole(&self) {
        self.write(Detail::Whole);
    }

    #[inline(always)]
    fn write_entries(
        &self,
        plan: &FramePlan,
        entries: impl Iterator<Item = (Entry, u64)>,
        detail: Detail,
        objects: &[(u16, Obj)],
    ) {
        let frame = self.frame_at(plan.depth);
        for (Entry { place, form }, bits) in entries {
            match (place, form) {
                (Place::Outer, Form::Frame(depth)) => frame.outer.set(&self.frame_at(depth).scope),
                (Place::Outer, _) => frame.outer.set(std::ptr::with_exposed_provenance(bits as usize)),
                (Place::Block, _) => frame.block.set(self.value(form, bits, objects)),
                (Place::Register(register), _) if detail == Detail::Whole => {
                    self.root.put(Reg(register), self.value(form, bits, objects));
                }
                (Place::Register(register), _) if is_in_outline(plan, register) => {
                    self.root.put(Reg(register), if form == Form::Word { Raw::from_bits(bits) } else { Raw::NIL });
                }
                (Place::Register(register), _) if register > plan.base && plan.func.code().handlers.is_empty() => break,
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn start_frame(&self, plan: &FramePlan, position: usize, detail: Detail) {
        let (frame, func, insns) = (self.frame_at(plan.depth), plan.func, &plan.func.code().insns);
        if plan.depth > 0 && !plan.is_written {
            frame.header.set(Header(plan.flags));
            frame.vars.set(self.root.register(plan.base));
            frame.method.set(plan.method);
        }
        // A frame that is written has kept its func, which `using` may have changed.
        frame.replace_func(if plan.is_written { frame.func() } else { func });
        frame.set(Flags::UNWRITTEN, detail == Detail::Outline && !plan.is_written);
        frame.pc.set(func.entry.get().wrapping_add(position + 1));
        if let Some(&Insn::MakeBlock { child, .. }) = position.checked_sub(1).map(|before| &insns[before]) {
            frame.literal.set(func.known_block(child));
        }
    }

    #[inline(always)]
    fn value(&self, form: Form, bits: u64, objects: &[(u16, Obj)]) -> Raw {
        match form {
            Form::Float => self.vm.float(f64::from_bits(bits)),
            Form::Frame(depth) => Raw::literal_block(self.frame_at(depth)),
            Form::Object(number) => {
                objects.iter().find(|object| object.0 == number).map_or(Raw::NIL, |object| object.1.value())
            }
            Form::Word | Form::Slot(_) => Raw::from_bits(bits),
        }
    }

    /// Allocates the objects that the code did without.
    #[inline(never)]
    fn make_objects(&self, described: Vec<(Entry, u64)>, objects: &mut Objects) {
        for &(entry, header) in &described {
            if let (Place::Object(number), Form::Slot(class)) = (entry.place, entry.form) {
                objects.push((number, self.vm.allocate_slot(class, Header(header))));
                let was_counted = self.vm.options.counts_objects_left_out();
                self.vm.objects_left_out.update(|count| count.wrapping_sub(was_counted.into()));
            }
        }
        let (mut next_object, mut field) = (objects.iter(), std::ptr::null_mut::<Raw>());
        for &(entry, bits) in &described {
            if entry.place == Place::Field {
                // SAFETY: an object's fields follow its description, and its slot was chosen to hold them.
                unsafe { field.write(self.value(entry.form, bits, objects)) };
                field = field.wrapping_add(1);
            } else if let Some((_, object)) = next_object.next() {
                field = object.body();
            }
        }
    }
}

/// Whether a walk of the stack may read the register: it is `self`, or the link from which `$!` is read.
fn is_in_outline(plan: &FramePlan, register: u16) -> bool {
    register == plan.base || plan.func.code().handlers.iter().any(|handler| plan.base + handler.link.0 == register)
}

fn departure_of<'a>(compiler: &'a Compiler, root: &'a Frame, call: CallId) -> Departure<'a> {
    let unit = compiler.unit(call.unit());
    let (exit, activation) = (unit.tables.exit_of(call), Activation(root.activation.get()));
    Departure { vm: compiler.vm(), unit, exit, root, activation }
}

/// Fills in the frames of the unit whose innermost frame this is.
pub(super) fn fill(compiler: &Compiler, innermost: &Frame) {
    let call = CallId::of_unfilled(innermost);
    let tables = &compiler.unit(call.unit()).tables;
    let depth = tables.exits[tables.exit_of(call) as usize].depth;
    // SAFETY: the unit's own frame is so many below.
    let root = unsafe { &*std::ptr::from_ref(innermost).sub(depth.into()) };
    departure_of(compiler, root, call).write(Detail::Outline);
    mark_filled(root, call.as_flags());
}

/// Gives a unit's own frame the flags of the call that it is in.
pub(super) fn mark_filled(root: &Frame, flags: u64) {
    root.header.update(|header| Header(header.0 & u64::from(u32::MAX) | flags));
}

/// Has a filled frame leave compiled code when its call returns.
pub(super) fn divert(compiler: &Compiler, root: &Frame) {
    let Departure { unit, exit, activation, .. } = departure_of(compiler, root, call_of(root));
    // SAFETY: the frame is in that call.
    unsafe { unit.code.divert(activation, exit) };
}

/// Makes a filled unit's frames whole while its call is still under way, so that they can be changed or captured.
pub(super) fn hand_over(compiler: &Compiler, root: &Frame) {
    if root.has(Flags::HANDED_OVER) {
        return;
    }
    let departure = departure_of(compiler, root, call_of(root));
    departure.write_whole();
    root.set(Flags::HANDED_OVER, true);
    divert(compiler, root);
    surprise(compiler, departure.unit);
}

fn surprise(compiler: &Compiler, unit: &Unit) {
    unit.surprises.update(|count| count + 1);
    if unit.surprises.get() >= MOST_SURPRISES {
        compiler.retire(unit, Cause::Surprises);
    }
}

/// Where compiled code goes at each exit. What this returns, the unit does: a result, zero for an error, or `ENTERED`
/// to have the loop that entered it go on from the frames.
///
/// # Safety
/// Only compiled code may call it.
pub(super) unsafe extern "C" fn on_exit(
    vm: *mut u8,
    root: *mut u8,
    activation: Activation,
    exit: u32,
    result: u64,
) -> u64 {
    // SAFETY: these are what the code was entered with, and it is at an exit.
    let (vm, root) = unsafe { (&*vm.cast::<Vm>(), &*root.cast::<Frame>()) };
    let compiler = Compiler::of(vm);
    if compiler.is_panicking() {
        return 0;
    }
    // SAFETY: as above.
    let departure = Departure { vm, unit: unsafe { compiler.unit_at(activation) }, exit, root, activation };
    shield(vm, || {
        if departure.only_unwinds(result) {
            departure.close_frames();
            return Err(Error::pending());
        }
        let is_awaited = root.has(Flags::IS_AWAITED);
        // Counted before leaving, which may pass a safepoint once no frame shows that the code is in use.
        let under_way = &departure.unit.exits_under_way;
        under_way.update(|count| count + 1);
        let outcome = match departure.leave(compiler, result) {
            resume if is_awaited => go_on(vm, resume),
            Resume::Unwind => Err(Error::pending()),
            _ => Ok(ENTERED),
        };
        under_way.update(|count| count - 1);
        outcome
    })
}

impl Departure<'_> {
    /// Whether an error is passing through frames that have nothing to do about it, to a compiled caller.
    fn only_unwinds(&self, result: u64) -> bool {
        let tables = &self.unit.tables;
        // Only a written frame can be where a `break` or a `return` is going.
        let is_jump = matches!(self.vm.stack.unwinding(), Unwinding::Break { .. } | Unwinding::Return { .. });
        let is_plain = |snapshot: &Snapshot| {
            let covers = |handler: &Handler| (handler.start..handler.end).contains(&snapshot.position);
            let is_concerned =
                |plan: &FramePlan| is_jump && plan.is_written || plan.func.code().handlers.iter().any(covers);
            !tables.plan_of(snapshot).is_some_and(is_concerned)
        };
        result == 0
            && matches!(tables.exits[self.exit as usize], ExitPlan { reason: Reason::Call(_), ticks: 0, .. })
            && self.root.has(Flags::IS_AWAITED)
            && !self.root.has(Flags::HANDED_OVER)
            && tables.chain(self.exit).all(is_plain)
    }

    /// Closes the environments of the frames, which are ending.
    fn close_frames(&self) {
        let tables = &self.unit.tables;
        for plan in tables.chain(self.exit).filter_map(|snapshot| tables.plan_of(snapshot)) {
            if let Some(env) = plan.is_written.then(|| self.frame_at(plan.depth).env()).flatten() {
                self.vm.close(env);
            }
        }
    }

    /// Makes the frames the interpreter's, and says how it goes on.
    fn leave(&self, compiler: &Compiler, result: u64) -> Resume {
        let (vm, root, tables) = (self.vm, self.root, &self.unit.tables);
        let (ExitPlan { reason, ticks, .. }, (plan, position)) =
            (&tables.exits[self.exit as usize], tables.innermost(self.exit));
        if !root.has(Flags::HANDED_OVER) {
            self.write_whole();
        }
        let frame = self.innermost();
        let compiled = Flags::COMPILED | Flags::HANDED_OVER | Flags::IS_AWAITED;
        root.header.update(|header| Header(header.0 & u64::from(u32::MAX) & !compiled));
        // Nothing is to be learnt from unwinding, which compiled code always leaves to the interpreter.
        let is_unwinding = matches!(reason, Reason::Call(_) | Reason::Construction { .. }) && result == 0;
        let is_recorded = !is_unwinding && !matches!(reason, Reason::NoRoom | Reason::Jump);
        for frame in (0..=plan.depth).map(|depth| self.frame_at(depth)) {
            frame.set(Flags::INLINED | Flags::RECORDED, false);
            if is_recorded {
                frame.start_recording();
            }
        }
        vm.stack.set_frame(frame);
        vm.heap.countdown().charge((*ticks).into());
        if let Some(name) = reason.name().filter(|_| vm.recorder.is_some()) {
            compiler.record.borrow_mut().add_exit(plan.func, position, name);
        }
        // A collection at the safepoint may drop the tables, and `plan` with them.
        let entry = plan.func.entry.get();
        let go_to = |position: usize| frame.pc.set(entry.wrapping_add(position));
        match *reason {
            _ if is_unwinding => return Resume::Unwind,
            Reason::Construction { dst, object } => frame.put(dst, frame.get(object)),
            Reason::Leaf if matches!(vm.stack.unwinding(), Unwinding::Halt(_)) => return Resume::Unwind,
            Reason::Call(dst) => dst.into_iter().for_each(|dst| frame.put(dst, Raw::from_bits(result))),
            Reason::Safepoint { then } => {
                if position == 0 && then == 0 {
                    go_to(0);
                }
                if !matches!(vm.stack.unwinding(), Unwinding::None) || vm.safepoint().is_err() {
                    return Resume::Unwind;
                }
                go_to(then as usize);
            }
            Reason::NoRoom => {
                go_to(position);
                if !vm.stack.reserve_for_compiled(frame) {
                    let _overflow = vm.stack_overflow();
                    return Resume::Unwind;
                }
            }
            Reason::Handover | Reason::Jump => go_to(position),
            Reason::Stress => {
                go_to(position);
                vm.stress_countdown
                    .set(STRESS_INTERVAL + (vm.heap.countdown().left() + position as u32) % STRESS_INTERVAL);
            }
            Reason::Guard | Reason::Leaf | Reason::Unreached => {
                go_to(position);
                plan.func
                    .profile()
                    .filter(|_| *reason != Reason::Unreached)
                    .inspect(|profile| profile.count_exit(position));
                surprise(compiler, self.unit);
            }
        }
        Resume::GoOn
    }
}

impl Reason {
    /// What a report calls it, if it is worth one.
    fn name(self) -> Option<&'static str> {
        match self {
            Reason::Guard | Reason::Leaf => Some("guard"),
            Reason::Unreached => Some("new path"),
            Reason::Handover => Some("handover"),
            Reason::Jump => Some("jump"),
            Reason::Call(_) | Reason::Construction { .. } => Some("after call"),
            Reason::NoRoom | Reason::Stress | Reason::Safepoint { .. } => None,
        }
    }
}
