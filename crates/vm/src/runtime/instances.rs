//! Making classes and their instances, with the errors for what cannot be made.

use inlay_strings::Encoding;

use super::vm::Vm;
use crate::class::{Class, Result, chain_of};
use crate::object::{Gc, Obj};
use crate::value::{ARGUMENT_ERROR, Allocator, ClassId, Raw, Sym, TYPE_ERROR};

impl Vm {
    /// An uninitialised instance, as `allocate` makes it.
    pub(crate) fn allocate_instance(&self, class: Gc<Class>) -> Result<Raw> {
        if class.is_singleton() {
            return Err(self.error(TYPE_ERROR, "can't create instance of singleton class"));
        }
        let object = match class.allocator.get() {
            Allocator::Object => return Ok(self.new_object(class).value()),
            Allocator::String => self.string_with_capacity(Encoding::BINARY, 24).0,
            Allocator::Array => self.array_with_capacity(4).0,
            Allocator::Hash => self.hash_with_capacity(4).0,
            Allocator::Range => self.range(class.id, [Raw::ABSENT; 2], false).0,
            Allocator::Record => self.record(class.id, &[]).0,
            Allocator::Fiber => self.new_fiber().object(),
            Allocator::Module => self.new_module(class.id)?.object(),
            Allocator::Class => return Ok(self.new_class(None)?.value()),
            Allocator::None if class.superclass.get().is_none() => {
                return Err(self.error(TYPE_ERROR, "can't instantiate uninitialized class"));
            }
            Allocator::None => {
                return Err(self.error(TYPE_ERROR, format!("allocator undefined for {}", self.class_text(class))));
            }
        };
        object.update_header(|header| header.with_class(class.id));
        Ok(object.value())
    }

    pub(crate) fn new_class(&self, superclass: Option<Gc<Class>>) -> Result<Gc<Class>> {
        self.try_new_class(superclass).ok_or_else(|| self.runtime_limit("classes"))
    }

    pub(crate) fn new_module(&self, instance_of: ClassId) -> Result<Gc<Class>> {
        self.try_new_module(instance_of).ok_or_else(|| self.runtime_limit("classes"))
    }

    pub(crate) fn singleton_class(&self, object: Obj) -> Result<Gc<Class>> {
        self.try_singleton_class(object).ok_or_else(|| self.runtime_limit("classes"))
    }

    pub(crate) fn mix_in(&self, target: Gc<Class>, module: Gc<Class>, prepend: bool) -> Result<()> {
        if chain_of(module).contains(&target) {
            let verb = if prepend { "prepend" } else { "include" };
            return Err(self.error(ARGUMENT_ERROR, format!("cyclic {verb} detected")));
        }
        self.add_to_chains(target, module, prepend);
        Ok(())
    }

    /// Sets a variable, unless its owner is frozen.
    #[inline]
    pub(crate) fn set_ivar(&self, owner: Raw, name: Sym, value: Raw) -> Result<()> {
        let is_open = |object: &Obj| !object.header().is_frozen() || self.is_runtime_state(owner, name);
        self.store_ivar(owner.object().filter(is_open).ok_or_else(|| self.frozen_error(owner))?, name, value);
        Ok(())
    }

    #[cold]
    fn is_runtime_state(&self, owner: Raw, name: Sym) -> bool {
        let class = owner.cast().unwrap_or_else(|| self.class_of(owner));
        let is_stateful = |class: Gc<Class>| self.library.stateful.contains(&class.id);
        self.symbols.name(name).starts_with(b"%") && class.lineage().any(is_stateful)
    }
}
