//! What each kind of object refers to and owns. Marking and compaction both walk objects through this one list.

use std::cell::Cell;

use crate::class::{Body, Class, Classes, Constructor, FieldSource, Method, Way};
use crate::code::{Env, FiberBody, Flags, ProcBody};
use crate::object::{
    Array, BigBody, Func, Gc, Hash, Header, IvarTable, Kind, Obj, RecordBody, Str, release_fields, spilled_bytes,
};
use crate::value::{Raw, Sym};

/// Receives an object's references.
pub(crate) trait Visitor {
    /// A reference that compaction may rewrite.
    fn value(&mut self, place: &mut Raw);

    /// A reference to something that does not move.
    fn fixed(&mut self, _value: Raw) {}

    /// The shape in the low half of a plain object's header.
    fn shape(&mut self, _key: u32) {}

    #[inline(always)]
    fn values(&mut self, places: &mut [Raw]) {
        places.iter_mut().for_each(|place| self.value(place));
    }

    #[inline(always)]
    fn cell(&mut self, cell: &Cell<Raw>) {
        let mut value = cell.get();
        self.value(&mut value);
        cell.set(value);
    }

    fn table(&mut self, table: &mut IvarTable) {
        for (name, value) in table.iter_mut() {
            self.fixed(name.into());
            self.value(value);
        }
    }
}

impl Classes {
    /// Visits all that `object` refers to, but for its class, its shape, and a fiber's stack.
    #[inline(always)]
    pub(crate) fn visit_references(&self, object: Obj, visitor: &mut impl Visitor) {
        match (object.kind(), object.shape()) {
            (_, Some(shape)) => return visitor.values(self.fields_of(object, shape)),
            (Kind::String | Kind::Float | Kind::Big | Kind::Object | Kind::Frame, _) => {}
            (Kind::Array, _) => visitor.values(Array::wrap(object).references()),
            (Kind::Hash, _) => {
                visitor.values(Hash::wrap(object).pairs().as_flattened_mut());
                if let Some(table) = Hash::wrap(object).table() {
                    table.entries.iter_mut().for_each(|entry| visitor.values(&mut entry.pair));
                }
                Hash::wrap(object).default_place().into_iter().for_each(|default| visitor.value(default));
            }
            _ => self.visit_rare_kind(object, visitor),
        }
        self.with_ivar_table(object, |table| visitor.table(table));
    }

    #[inline(never)]
    fn visit_rare_kind(&self, object: Obj, visitor: &mut impl Visitor) {
        let value = object.value();
        if let Some(range) = value.as_range() {
            range.body().ends.iter().for_each(|end| visitor.cell(end));
        } else if let Some(record) = value.as_record() {
            record.body().fields.iter().for_each(|field| visitor.cell(field));
        } else if let Some(block) = value.cast::<ProcBody>() {
            visitor.cell(&block.source);
            block.func.inspect(|func| visitor.fixed(func.value()));
        } else if let Some(env) = value.cast::<Env>() {
            visit_env(env, visitor);
        } else if let Some(class) = value.cast::<Class>() {
            visit_class(class, visitor);
            class.tables.borrow().constructors().for_each(|constructor| self.visit_constructor(constructor, visitor));
        } else if let Some(method) = value.cast::<Method>() {
            self.visit_method(method, visitor);
        } else if let Some(func) = value.cast::<Func>() {
            visitor.cell(&func.nesting);
            func.slots().iter().for_each(|slot| visitor.cell(slot));
            func.sites().iter().for_each(|site| visitor.fixed(site.name.get().into()));
            let lists = func.sites().iter().map(|site| site.keywords).chain([func.keywords.get()]);
            lists.flat_map(|list| self.keyword_lists.names(list)).for_each(|&name| visitor.fixed(name.into()));
        } else if let Some(fiber) = value.cast::<FiberBody>() {
            visitor.cell(&fiber.block);
            let links = [fiber.resumer.get(), fiber.resumed.get(), fiber.root.get()];
            links.into_iter().flatten().for_each(|other| visitor.fixed(other.value()));
        }
    }

    fn visit_constructor(&self, constructor: &Constructor, visitor: &mut impl Visitor) {
        self.keyword_lists.names(constructor.keywords).iter().for_each(|&name| visitor.fixed(name.into()));
        visitor.shape(constructor.recipe().header.store_key());
        let (names, sources): (&[Sym], &[FieldSource]) = match &constructor.recipe().way {
            Way::Enter(method, _) | Way::Invoke(method) => return visitor.fixed(method.value()),
            Way::Fill(sources) => (&[], sources),
            Way::FillTable(template) => (&template.names, &template.sources),
            Way::Expired | Way::Copy(_) => return,
        };
        names.iter().for_each(|&name| visitor.fixed(name.into()));
        sources.iter().for_each(|source| visitor.fixed(source.0));
    }

    fn visit_method(&self, method: Gc<Method>, visitor: &mut impl Visitor) {
        [method.name, method.original_name].into_iter().for_each(|name| visitor.fixed(name.into()));
        [method.owner, method.home, method.definee].into_iter().for_each(|id| visitor.fixed(self.class(id).value()));
        match method.body.get() {
            Body::Ruby(func) => visitor.fixed(func.value()),
            Body::Reader(name, place) | Body::Writer(name, place) => {
                [name, place.file].into_iter().for_each(|name| visitor.fixed(name.into()))
            }
            Body::Proc(mut block) => {
                visitor.value(&mut block);
                method.body.set(Body::Proc(block));
            }
            Body::Native(_) | Body::Leaf(..) | Body::Intrinsic(_) | Body::Inherited | Body::Undefined => {}
        }
    }
}

fn visit_env(env: Gc<Env>, visitor: &mut impl Visitor) {
    if !env.has(Flags::OPEN | Header::SPILLED) {
        // The environment itself may have moved.
        env.vars.set(env.embedded());
    }
    visitor.values(env.variables());
    visitor.cell(&env.block);
    visitor.fixed(env.func().value());
    env.method().inspect(|method| visitor.fixed(method.value()));
    if env.has(Flags::BLOCK) {
        let mut outer = Raw::from_bits(env.outer.get().expose_provenance() as u64);
        visitor.value(&mut outer);
        env.outer.set(std::ptr::with_exposed_provenance(outer.bits() as usize));
    }
}

fn visit_class(class: Gc<Class>, visitor: &mut impl Visitor) {
    visitor.cell(&class.label);
    class.superclass.get().inspect(|superclass| visitor.fixed(superclass.value()));
    let tables = &mut *class.tables.borrow_mut();
    tables.methods.iter().filter_map(|(_, entry)| entry.method()).for_each(|method| visitor.fixed(method.value()));
    tables.cache.iter().filter_map(|(_, answer)| answer).for_each(|method| visitor.fixed(method.value()));
    let Some(rare) = &mut tables.rare else { return };
    rare.chain.iter().for_each(|module| visitor.fixed(module.value()));
    rare.members.iter().flat_map(|(names, _)| names).for_each(|&name| visitor.fixed(name.into()));
    visitor.table(&mut rare.class_vars);
    rare.replaced.iter().for_each(|method| visitor.fixed(method.value()));
    for (name, constant) in rare.constants.iter_mut() {
        visitor.fixed(name.into());
        constant.place.inspect(|place| visitor.fixed(place.file.into()));
        constant.reference().into_iter().for_each(|value| visitor.value(value));
    }
}

/// The memory that `object` owns outside its slot.
pub(crate) fn outside_bytes(classes: &Classes, object: Obj) -> usize {
    let value = object.value();
    match object.kind() {
        Kind::Object => spilled_bytes(object),
        Kind::String => Str::wrap(object).storage(classes).outside_bytes(),
        Kind::Array => Array::wrap(object).outside_bytes(),
        Kind::Hash => Hash::wrap(object).outside_bytes(),
        Kind::Class => value.cast::<Class>().map_or(0, |class| class.outside_bytes()),
        _ => counted_bytes(object),
    }
}

/// What was counted for an object of a fixed layout.
fn counted_bytes(object: Obj) -> usize {
    let value = object.value();
    match object.kind() {
        Kind::Class => value.cast::<Class>().map(|class| class.counted_bytes()),
        Kind::Big => value.cast::<BigBody>().map(|big| big.outside_bytes()),
        Kind::Record => value.cast::<RecordBody>().map(|record| record.outside_bytes()),
        Kind::Func => value.cast::<Func>().map(|func| func.outside_bytes()),
        Kind::Env => value.cast::<Env>().and_then(Gc::spilled).map(|variables| variables.len() * 8),
        Kind::Fiber => value.cast::<FiberBody>().map(|fiber| fiber.bytes.get() as usize),
        _ => None,
    }
    .unwrap_or(0)
}

/// The heap's [`Release`](inlay_heap::Release) function.
///
/// # Safety
/// `slot` must hold an object that is dead, and that is released once.
pub(crate) unsafe fn release(slot: inlay_heap::Slot) -> usize {
    let (object, start) = (Obj(slot), slot.word(0));
    // SAFETY: each kind is dropped as its own layout, and nothing uses the object again.
    unsafe {
        let bytes = counted_bytes(object);
        match object.kind() {
            Kind::Object => return release_fields(object),
            Kind::String => return inlay_strings::HeapString::release(slot),
            Kind::Array => return Array::wrap(object).release(),
            Kind::Hash => return Hash::wrap(object).release(),
            Kind::Big => start.cast::<BigBody>().drop_in_place(),
            Kind::Record => start.cast::<RecordBody>().drop_in_place(),
            Kind::Class => start.cast::<Class>().drop_in_place(),
            Kind::Func => start.cast::<Func>().drop_in_place(),
            Kind::Fiber => start.cast::<FiberBody>().drop_in_place(),
            Kind::Env => drop(Gc::<Env>::assume(object).spilled().map(|variables| Box::from_raw(variables))),
            Kind::Frame | Kind::Range | Kind::Float | Kind::Proc | Kind::Method => {}
        }
        bytes
    }
}
