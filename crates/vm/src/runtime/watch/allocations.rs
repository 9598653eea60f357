//! Where objects were allocated.
//!
//! The heap lists the slots that it hands out. Before each instruction, and before a collection, those are put down to
//! the line of a script that ran last.

use std::sync::Arc;

use inlay_heap::Heap;

use crate::class::{Cx, Method};
use crate::object::{Func, Gc, Obj, SideTable};
use crate::runtime::backtrace_line::clipped;
use crate::runtime::vm::Vm;
use crate::value::Value;

#[derive(Debug)]
pub struct Origin {
    pub file: Arc<[u8]>,
    pub line: i32,
    /// The name of the class that has the method, and the method's own.
    pub class_path: Option<Vec<u8>>,
    pub method: Option<Vec<u8>>,
}

impl Origin {
    /// Each entry is charged for an origin of its own, which it may have.
    fn bytes(&self) -> usize {
        size_of::<Origin>() + self.class_path.iter().chain(&self.method).map(Vec::len).sum::<usize>()
    }
}

#[derive(Clone, Debug)]
pub struct Allocation {
    pub origin: Arc<Origin>,
    /// How many collections there had been.
    pub generation: u64,
}

/// An origin as it is noted at each instruction. It does not outlast a collection.
#[derive(Clone, Copy, PartialEq)]
struct Spot {
    func: Gc<Func>,
    method: Option<Gc<Method>>,
    line: i32,
}

#[derive(Default)]
pub(super) struct Allocations {
    /// How many more times tracing has been started than stopped.
    starts: usize,
    spot: Option<Spot>,
    /// That of the spot, once it has been asked for.
    origin: Option<Arc<Origin>>,
    table: SideTable<Allocation>,
}

impl Allocations {
    pub fn is_on(&self) -> bool {
        self.starts > 0
    }

    pub fn purge(&mut self, heap: &Heap, is_major: bool, survives: impl Fn(Obj) -> bool) {
        self.table.purge(is_major, survives, |dead| heap.subtract_outside(dead.origin.bytes()));
    }

    fn origin(&mut self, vm: &Vm) -> Option<Arc<Origin>> {
        if self.origin.is_none() {
            self.origin = self.spot.map(|Spot { func, method, line }| {
                let class = method.and_then(|method| vm.class_name(vm.class(method.home)));
                let class_path = class.map(|name| clipped(name.raw_bytes(vm)).to_vec());
                let method = method.map(|method| clipped(vm.symbols.name(method.original_name)).to_vec());
                Arc::new(Origin { file: Arc::clone(&func.code().file), line, class_path, method })
            });
        }
        self.origin.clone()
    }

    /// Enters what the heap has listed.
    fn catch_up(&mut self, vm: &Vm) {
        let listed = vm.heap.take_listed();
        if listed.is_empty() {
            return;
        }
        let Some(origin) = self.origin(vm) else { return };
        let generation = vm.heap.collections();
        for object in listed.into_iter().map(Obj).filter(|object| object.is_visible()) {
            self.table.get_or_insert(object, || {
                vm.heap.add_unowned(origin.bytes());
                Allocation { origin: Arc::clone(&origin), generation }
            });
        }
    }
}

impl Vm {
    /// Notes the line that is about to run. After a return, that is the caller's.
    pub(super) fn follow_allocations(&self, is_returning: bool) {
        let allocations = &mut *self.tracing.allocations.borrow_mut();
        if !allocations.is_on() {
            return;
        }
        allocations.catch_up(self);
        let frame = self.stack.frames().skip(is_returning.into()).find(|frame| frame.is_user_code());
        let spot = frame.map(|frame| Spot { func: frame.func(), method: frame.enclosing_method(), line: frame.line() });
        if spot != allocations.spot {
            (allocations.spot, allocations.origin) = (spot, None);
        }
    }

    /// Runs a collection, whose moves are no allocations.
    pub(crate) fn without_tracing_allocations<R>(&self, collect: impl FnOnce() -> R) -> R {
        if let allocations = &mut *self.tracing.allocations.borrow_mut()
            && allocations.is_on()
        {
            allocations.catch_up(self);
            allocations.origin(self);
            allocations.spot = None;
        }
        let result = collect();
        self.heap.take_listed();
        result
    }

    pub(crate) fn follow_traced_object(&self, from: Obj, to: Obj) {
        let table = &mut self.tracing.allocations.borrow_mut().table;
        if !table.is_empty() {
            table.rekey(from, to);
        }
    }

    pub(crate) fn traced_allocation_bytes(&self) -> usize {
        self.tracing.allocations.borrow().table.allocated_bytes()
    }
}

impl Cx<'_> {
    /// Starts to note where objects are allocated, or takes back one start.
    pub fn trace_allocations(&mut self, starts: bool) {
        let vm = self.vm();
        let mut allocations = vm.tracing.allocations.borrow_mut();
        allocations.catch_up(vm);
        allocations.starts = if starts { allocations.starts + 1 } else { allocations.starts.saturating_sub(1) };
        (allocations.spot, allocations.origin) = (None, None);
        vm.heap.set_listing(allocations.is_on());
        drop(allocations);
        vm.review_tracing();
        vm.follow_allocations(false);
    }

    pub fn forget_allocations(&mut self) {
        let vm = self.vm();
        vm.heap.take_listed();
        vm.tracing.allocations.borrow_mut().purge(&vm.heap, true, |_| false);
    }

    pub fn allocation_of(&self, value: Value<'_>) -> Option<Allocation> {
        let allocations = &mut *self.vm().tracing.allocations.borrow_mut();
        allocations.catch_up(self.vm());
        allocations.table.get_mut(value.object()?).cloned()
    }
}
