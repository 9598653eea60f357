//! What an object or the VM itself keeps alive, as far as scripts can hold that.

use crate::class::{Cx, Result};
use crate::code::FiberBody;
use crate::gc::Visitor;
use crate::object::{Array, FastMap, Obj};
use crate::runtime::{Claim, Vm};
use crate::value::{ClassId, Raw, Value};

/// What one object that has been found takes in the lists, and in time.
const BYTES_PER_OBJECT: usize = 48;
const NANOSECONDS_PER_OBJECT: usize = 40;

/// Collects the objects that it is shown, and looks through those that only the VM sees.
#[derive(Default)]
struct Finder {
    seen: FastMap<u64, ()>,
    found: Vec<Raw>,
    hidden: Vec<Obj>,
}

impl Visitor for Finder {
    fn value(&mut self, place: &mut Raw) {
        self.fixed(*place);
    }

    fn fixed(&mut self, value: Raw) {
        let Some(object) = value.object().filter(|_| self.seen.insert(value.bits(), ()).is_none()) else { return };
        if object.is_visible() { self.found.push(value) } else { self.hidden.push(object) }
    }
}

impl Finder {
    fn finish<'s>(mut self, cx: &Cx<'s>) -> Result<Array<'s>> {
        let vm: &Vm = cx.vm();
        while let Some(object) = self.hidden.pop() {
            vm.visit_references(object, &mut self);
        }
        // The list is made before anything can collect, since only the roots may hold some of these.
        let found = cx.pinned(vm.array(&self.found));
        cx.work(self.seen.len() * NANOSECONDS_PER_OBJECT)?;
        Claim::new(cx, self.seen.len() * BYTES_PER_OBJECT).map(|_| found)
    }
}

impl<'s> Cx<'s> {
    /// The object's class and all that it refers to. An immediate has no list.
    pub fn reachable_from(&self, value: Value<'_>) -> Result<Option<Array<'s>>> {
        let (vm, mut finder) = (self.vm(), Finder::default());
        let Some(object) = value.object() else { return Ok(None) };
        finder.fixed(vm.class_of(value).value());
        vm.visit_references(object, &mut finder);
        if let Some(fiber) = value.cast::<FiberBody>() {
            vm.with_stack_of(fiber, |stack| stack.for_each_reference(|value| finder.fixed(value)));
        }
        finder.finish(self).map(Some)
    }

    /// The built-in classes and what the VM's own tables hold, globals and the host's values among it.
    pub fn reachable_from_tables(&self) -> Result<Array<'s>> {
        let mut finder = Finder::default();
        let vm = self.vm();
        vm.visit_tables(&mut finder);
        (0..vm.builtin_rows().count()).for_each(|index| finder.fixed(vm.class(ClassId::builtin(index)).value()));
        finder.finish(self)
    }

    /// What the stacks of all fibers hold.
    pub fn reachable_from_stacks(&self) -> Result<Array<'s>> {
        let mut finder = Finder::default();
        self.vm().for_each_stack(|stack| stack.for_each_reference(|value| finder.fixed(value)));
        finder.finish(self)
    }
}
