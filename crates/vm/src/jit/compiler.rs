//! One VM's compiled code: the table of units, their invalidation, and their part in collection.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::time::Instant;

use inlay_jit::{Activation, CodeSpace};

use super::unit::{CallId, Cause, Start, Tables, Unit, UnitId};
use super::{build, exits, tiers};
use crate::class::{Dependant, Result, Subject};
use crate::code::{CompiledFrames, Flags, Frame};
use crate::object::{FastMap, Func, Gc, Header, Obj, ShapeId};
use crate::runtime::watch::Activity;
use crate::runtime::{CompilerRecord, Handled, Tier, Vm};
use crate::value::Raw;

/// What is remembered of a function that has been compiled, whatever becomes of its code.
#[derive(Default)]
pub(super) struct History {
    pub units: smallvec::SmallVec<[UnitId; 2]>,
    pub setbacks: Setbacks,
}

/// How many units that did a function's work have been thrown away.
#[derive(Clone, Copy, Default)]
pub(super) struct Setbacks {
    pub all: u8,
    /// Those that went for their exits, which alone is a reason to trust its profile less.
    pub misjudgements: u8,
}

#[derive(Default)]
struct Units {
    slots: Vec<Option<Box<Unit>>>,
    free: Vec<UnitId>,
    by_entry: BTreeMap<usize, UnitId>,
    /// The units that have taken exits lately, by a hash of the address. An error may pass through many in a row.
    leaving: [Cell<Option<UnitId>>; 32],
}

pub(super) struct Compiler {
    vm: *const Vm,
    /// `None` where the system refuses executable memory.
    space: OnceCell<Option<RefCell<CodeSpace>>>,
    units: RefCell<Units>,
    /// By the address of the func.
    pub histories: RefCell<FastMap<u64, History>>,
    /// A panic that is waiting for compiled code to return, since it cannot unwind through that.
    pub panic: Cell<Option<Box<dyn Any + Send>>>,
    pub record: RefCell<CompilerRecord>,
}

pub(crate) fn new_compiler(vm: &Vm) -> Box<dyn Tier> {
    let (space, units, histories, panic, record) = Default::default();
    Box::new(Compiler { vm, space, units, histories, panic, record })
}

impl Compiler {
    /// The compiler of a VM that is running compiled code.
    #[inline]
    pub fn of(vm: &Vm) -> &Compiler {
        // SAFETY: nothing else is ever a VM's tier.
        unsafe { &*std::ptr::from_ref(vm.tier().expect("compiled code has a compiler")).cast() }
    }

    #[inline]
    pub fn vm(&self) -> &Vm {
        // SAFETY: the VM owns this, and stays in its box.
        unsafe { &*self.vm }
    }

    /// A unit, until the next major collection finds it unused.
    #[inline]
    pub fn unit<'a>(&self, id: UnitId) -> &'a Unit {
        let units = self.units.borrow();
        // SAFETY: it is boxed, and only `purge` frees it.
        unsafe { &*std::ptr::from_ref(units.slots[id.0 as usize].as_deref().expect("the unit is in use")) }
    }

    /// The unit that is taking an exit.
    ///
    /// # Safety
    /// `activation` must be that of compiled code which is doing so.
    pub unsafe fn unit_at<'a>(&self, activation: Activation) -> &'a Unit {
        // SAFETY: the caller's promise.
        let address = unsafe { activation.exit_address() };
        let units = self.units.borrow();
        let recent = &units.leaving[(address >> 4 ^ address >> 9) % units.leaving.len()];
        let holds_it =
            |id: &UnitId| units.slots[id.0 as usize].as_ref().is_some_and(|unit| unit.code.contains(address));
        let search = || units.by_entry.range(..address).next_back().map(|(_, &id)| id);
        recent.set(recent.get().filter(holds_it).or_else(search));
        self.unit(recent.get().expect("the address is in a unit"))
    }

    fn all_units<'a>(&self) -> Vec<&'a Unit> {
        let ids: Vec<UnitId> = self.units.borrow().by_entry.values().copied().collect();
        ids.into_iter().map(|id| self.unit(id)).collect()
    }

    fn space(&self) -> Option<&RefCell<CodeSpace>> {
        let start = || {
            let mut space = CodeSpace::new(exits::on_exit)?;
            let adapter = build::adapter(self.vm(), &mut space)?;
            let vm = self.vm();
            vm.dependant.set(Some(NonNull::from(self)));
            vm.engine.set(tiers::call);
            vm.uncompiled_entry.set(adapter.entry());
            vm.linked.borrow().iter().for_each(|func| func.machine_entry.set(adapter.entry()));
            Some(RefCell::new(space))
        };
        self.space.get_or_init(start).as_ref()
    }

    pub fn is_panicking(&self) -> bool {
        let panic = self.panic.take();
        let is_panicking = panic.is_some();
        self.panic.set(panic);
        is_panicking
    }

    pub fn setbacks(&self, func: Gc<Func>) -> Setbacks {
        self.histories.borrow().get(&func.value().bits()).map_or(Setbacks::default(), |history| history.setbacks)
    }

    /// The valid unit that starts so, if there is one.
    pub fn find<'a>(&self, func: Gc<Func>, start: Start) -> Option<&'a Unit> {
        let histories = self.histories.borrow();
        histories.get(&func.value().bits())?.units.iter().map(|&id| self.unit(id)).find(|unit| unit.start == start)
    }

    /// Compiles the frame's function, unless it is too large or the system refuses the memory.
    pub fn compile<'a>(&self, frame: &Frame, start: Start) -> Option<&'a Unit> {
        let (func, has_specials) = (frame.func(), frame.holder_of_specials().is_some());
        let (vm, space, began) = (self.vm(), self.space()?, Instant::now());
        let next = self.units.borrow().slots.len();
        let id = self.units.borrow().free.last().copied().unwrap_or(UnitId(next as u32));
        if id.0 as usize >= CallId::MOST_UNITS {
            return None;
        }
        let request = build::Request {
            id,
            func,
            start,
            has_specials,
            misjudgements: self.setbacks(tiers::worker(func, start)).misjudgements,
            budget: tiers::budget(vm, func, start),
        };
        vm.sample();
        let built = build::compile(vm, &mut space.borrow_mut(), request);
        vm.sample_after(Activity::Compiler);
        self.record.borrow_mut().time += began.elapsed();
        let (code, mut tables) = built?;
        for assumption in &tables.assumptions {
            vm.watch_unit(id.0, assumption.subject());
        }
        tables.shapes.iter().for_each(|&key| vm.keep_shape(ShapeId(Header(key.into()).detail())));
        let bytes = code.code_bytes() + code.table_bytes() + tables.shrink() + size_of::<Unit>();
        vm.heap.add_unowned(bytes);
        self.record.borrow_mut().add_unit(vm, func, matches!(start, Start::Loop { .. }), code.code_bytes());
        if start == Start::Call {
            func.machine_entry.set(code.entry());
        }
        let (is_valid, (surprises, samples, all_samples, is_on_stack, exits_under_way)) =
            (Cell::new(true), Default::default());
        self.add(Unit {
            id,
            func,
            start,
            code,
            tables,
            bytes,
            is_valid,
            surprises,
            samples,
            all_samples,
            is_on_stack,
            exits_under_way,
        });
        Some(self.unit(id))
    }

    fn add(&self, unit: Unit) {
        self.histories.borrow_mut().entry(unit.func.value().bits()).or_default().units.push(unit.id);
        let (units, index) = (&mut *self.units.borrow_mut(), unit.id.0 as usize);
        units.by_entry.insert(unit.code.entry(), unit.id);
        if units.free.pop().is_none() {
            units.slots.push(None);
        }
        units.slots[index] = Some(Box::new(unit));
    }

    /// Lets nothing enter a unit again, and returns whether anything could. The frames that are in it go on there.
    pub fn withdraw(&self, unit: &Unit, cause: Cause) -> bool {
        if !unit.is_valid.replace(false) {
            return false;
        }
        *self.record.borrow_mut().withdrawn.entry(cause.name()).or_default() += 1;
        if unit.start == Start::Call {
            unit.func.machine_entry.set(self.vm().uncompiled_entry.get());
        }
        self.histories.borrow_mut().entry(unit.func.value().bits()).or_default().units.retain(|id| *id != unit.id);
        true
    }

    /// Withdraws a unit that has turned out wrong, and has its function recorded again.
    pub fn retire(&self, unit: &Unit, cause: Cause) {
        if self.withdraw(unit, cause) {
            // An iterator that all code shares is not blamed for one block.
            let (worker, histories) = (tiers::worker(unit.func, unit.start), &mut *self.histories.borrow_mut());
            let setbacks = &mut histories.entry(worker.value().bits()).or_default().setbacks;
            setbacks.all = setbacks.all.saturating_add(1);
            setbacks.misjudgements = setbacks.misjudgements.saturating_add(matches!(cause, Cause::Surprises).into());
            tiers::cool(self.vm(), worker, *setbacks);
        }
    }

    /// Has each frame of the chosen units leave compiled code as soon as its call returns.
    fn divert(&self, is_chosen: impl Fn(UnitId) -> bool) {
        self.vm().for_each_stack(|stack| {
            for frame in stack.frames().filter(|frame| frame.has(Flags::COMPILED)) {
                if is_chosen(exits::call_of(frame).unit()) {
                    exits::divert(self, frame);
                }
            }
        });
    }

    fn invalidate(&self, unit: &Unit) {
        self.retire(unit, Cause::Redefinition);
        self.divert(|id| id == unit.id);
    }

    fn free(&self, id: UnitId) {
        let units = &mut *self.units.borrow_mut();
        let unit = units.slots[id.0 as usize].take().expect("the unit is in its table");
        units.by_entry.remove(&unit.code.entry());
        units.free.push(id);
        self.vm().heap.subtract_outside(unit.bytes);
        let space = self.space().expect("the unit was compiled");
        // SAFETY: no frame is in the code, and nothing can enter it.
        unsafe { space.borrow_mut().free(unit.code) };
    }
}

impl Dependant for Compiler {
    fn review(&self, unit: u32, subject: Subject) -> bool {
        if self.units.borrow().slots[unit as usize].is_none() {
            return false;
        }
        // A retired unit is reviewed too, for the frames that are still in it.
        let unit = self.unit(UnitId(unit));
        let mut about = unit.tables.assumptions.iter().filter(|assumption| assumption.subject() == subject).peekable();
        if about.peek().is_none() {
            return false;
        }
        let holds = about.all(|assumption| assumption.holds(self.vm()));
        if !holds {
            self.invalidate(unit);
        }
        holds
    }

    fn forget_all(&self) {
        self.all_units().into_iter().for_each(|unit| self.retire(unit, Cause::Redefinition));
        self.divert(|_| true);
    }
}

impl CompiledFrames for Compiler {
    fn fill(&self, innermost: &Frame) {
        exits::fill(self, innermost);
    }

    fn for_each_reference(&self, root: &Frame, visit: &mut dyn FnMut(Raw)) {
        let call = exits::call_of(root);
        let unit = self.unit(call.unit());
        unit.is_on_stack.set(true);
        unit.tables.objects.iter().for_each(|object| visit(object.value()));
        let (activation, exit) = (Activation(root.activation.get()), unit.tables.exit_of(call));
        // SAFETY: the frame is in that call. A register that only seemed live when a loop was entered may be zero.
        unsafe {
            unit.code.for_each_tagged(activation, exit, |bits| {
                if bits != 0 {
                    visit(Raw::from_bits(bits))
                }
            })
        };
    }

    fn hand_over(&self, root: &Frame) {
        exits::hand_over(self, root);
    }
}

impl Tier for Compiler {
    fn enter(&self, frame: &Frame) -> Result<Handled> {
        tiers::enter(self, frame)
    }

    fn enter_loop(&self, frame: &Frame) -> Result<Handled> {
        tiers::enter_loop(self, frame)
    }

    fn warm_running_frames(&self) {
        tiers::warm_running_frames(self.vm());
    }

    fn leave_all(&self) {
        self.divert(|_| true);
    }

    fn for_each_shape(&self, visit: &mut dyn FnMut(u32)) {
        self.all_units().iter().flat_map(|unit| &unit.tables.shapes).for_each(|&key| visit(key));
    }

    fn for_each_object(&self, visit: &mut dyn FnMut(Obj)) {
        self.all_units().iter().flat_map(|unit| &unit.tables.objects).for_each(|&object| visit(object));
    }

    fn purge(&self, survives: &dyn Fn(Obj) -> bool) {
        for unit in self.all_units() {
            let is_whole = unit.tables.objects.iter().all(|&object| survives(object));
            // The flag may be an earlier collection's. A unit that is on a stack now has kept all its objects.
            let is_on_stack = unit.is_on_stack.take() && is_whole;
            if !is_whole {
                self.retire(unit, Cause::Collection);
            }
            if unit.is_valid.get() || is_on_stack {
                // A shape is kept, since one that only passing objects have is often without any at a collection.
                unit.tables.shapes.iter().for_each(|&key| self.vm().mark_shape(key));
                continue;
            }
            if unit.exits_under_way.get() == 0 {
                self.free(unit.id);
            } else if let Some(unit) = &mut self.units.borrow_mut().slots[unit.id.0 as usize] {
                // Only its way back to its caller is still needed.
                unit.tables = Tables::default();
            }
        }
        self.histories.borrow_mut().retain(|&func, _| Raw::from_bits(func).object().is_some_and(survives));
    }

    fn record(&self) -> CompilerRecord {
        self.record.borrow().clone()
    }
}
