//! The part of `dup` and `clone` that needs the layout: a new object with the same contents and variables.

use std::cell::Cell;

use crate::class::{Class, Cx, Definition, Result};
use crate::gc::outside_bytes;
use crate::known;
use crate::object::{Gc, Kind, Obj, Unpacked};
use crate::runtime::Vm;
use crate::value::{BASIC_OBJECT, ClassId, TYPE_ERROR, Value};

impl Vm {
    /// Gives `to` the methods, mixins, constants and class variables of `from`.
    fn copy_tables(&self, from: Gc<Class>, to: Gc<Class>) {
        let own = |id: ClassId| if id == from.id { to.id } else { id };
        for method in self.own_method_names(from).into_iter().filter_map(|name| self.own_method(from, name)) {
            let definition =
                Definition { owner: to.id, home: own(method.home), definee: own(method.definee), ..method.definition };
            self.add_method(self.new_method(definition, method.body.get()));
        }
        self.constant_names(from);
        if let Some(mut rare) = from.with_rare(|rare| Some(rare.clone())) {
            rare.chain.iter_mut().filter(|module| **module == from).for_each(|module| *module = to);
            self.edit_rare(to, |own| *own = rare);
        }
    }

    fn copy_singleton(&self, from: Obj, to: Obj) -> Result<()> {
        if let Some(singleton) = self.existing_singleton(from) {
            let copy = self.singleton_class(to)?;
            self.copy_tables(singleton, copy);
            self.copy_ivars(singleton.object(), copy.object());
        }
        Ok(())
    }

    fn copy_ivars(&self, from: Obj, to: Obj) {
        self.ivars(from).into_iter().for_each(|(name, value)| self.store_ivar(to, name, value));
    }

    fn copy_module(&self, module: Gc<Class>) -> Result<Obj> {
        let copy = match module.superclass.get() {
            _ if module.is_singleton() => return Err(self.error(TYPE_ERROR, "can't copy singleton class")),
            _ if module.id == BASIC_OBJECT => return Err(self.error(TYPE_ERROR, "can't copy the root class")),
            _ if module.is_module() => self.new_module(self.real_class(module.value()).id)?,
            superclass => self.new_class(superclass)?,
        };
        copy.allocator.set(module.allocator.get());
        self.copy_tables(module, copy);
        self.copy_singleton(module.object(), copy.object())?;
        Ok(copy.object())
    }
}

impl<'s> Cx<'s> {
    /// An unfrozen copy, with the singleton class too if `with_singleton`. Strings, arrays, hashes, ranges, Procs and
    /// modules get their contents, and a record its fields but not its payload. No `initialize_copy` is called.
    pub fn copy_object(&mut self, value: Value<'s>, with_singleton: bool) -> Result<Value<'s>> {
        let copy = self.copy_contents(value, with_singleton)?;
        if let Some(id) = self.watched_id(value) {
            self.call(self.main(), known!("__copy_finalizers"), &[Value::int(id as i64), copy])?;
        }
        Ok(copy)
    }

    fn copy_contents(&mut self, value: Value<'s>, with_singleton: bool) -> Result<Value<'s>> {
        let (vm, Some(object)) = (self.vm(), value.object()) else { return Ok(value) };
        let class = self.class_of(value);
        if let Some(copy) = vm.copy_embedded(object, class.id()) {
            return with_singleton
                .then(|| vm.copy_singleton(object, copy))
                .transpose()
                .map(|_| self.keep(copy.value()));
        }
        if value.as_str().is_none() && value.as_array().is_none() {
            self.make_room(outside_bytes(vm, object))?;
        }
        let copy = match value.unpack() {
            Unpacked::Big(_) | Unpacked::Float(_) => return Ok(value),
            Unpacked::Str(text) => text.duplicate(vm).0,
            Unpacked::Array(array) => array.copy(self)?.0,
            Unpacked::Hash(hash) => {
                let copy = hash.copy(self)?;
                copy.set_default(self, hash.default(self))?;
                copy.0
            }
            Unpacked::Range(range) => {
                vm.range(BASIC_OBJECT, range.body().ends.each_ref().map(Cell::get), range.is_exclusive(self)).0
            }
            Unpacked::Proc(block) => block.copy_as(self, class).0,
            Unpacked::Module(module) => vm.copy_module(module.class())?,
            _ => match value.as_record() {
                Some(record) => vm.record(class.id(), &record.body().fields.each_ref().map(Cell::get)).0,
                None if object.kind() == Kind::Object => vm.new_object(class.class()),
                None => return Err(self.type_error(format!("can't copy {}", class.name_text(self)))),
            },
        };
        if value.as_module().is_none() {
            copy.update_header(|header| header.with_class(class.id()));
            if with_singleton {
                vm.copy_singleton(object, copy)?;
            }
        }
        vm.copy_ivars(object, copy);
        Ok(self.keep(copy.value()))
    }
}
