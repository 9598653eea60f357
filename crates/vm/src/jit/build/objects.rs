//! Objects that are not allocated until something other than this code could see them, and the barrier for the rest.

use inlay_compiler::LiteralId;
use inlay_heap::{Heap, SizeClass};
use inlay_jit::{Address, Binary, Test, Value as Node, Width};

use super::Builder;
use super::emit::{at, fails, helper, holds};
use super::facts::{Fact, Key, Topic, Type};
use super::state::{Held, Object};
use crate::object::{Func, Gc, Header, Kind, RangeBody, ShapeId, embedded_array_header};
use crate::runtime::Mould;
use crate::value::{ClassId, RANGE, STRING};

/// A longer array is made by a call.
pub(super) const MOST_ITEMS: usize = 8;

impl Builder<'_> {
    pub(super) fn new_object(&mut self, header: Header, size_class: SizeClass, fields: &[Held]) -> Held {
        self.tables.objects.push(self.vm.class(header.class()).object());
        if header.kind() == Kind::Object {
            self.tables.shapes.push(header.store_key());
        }
        self.object_count += 1;
        self.count_left_out(1);
        let object = Object::Virtual { header, size_class, fields: fields.into(), site: None };
        self.now.objects.push((self.object_count, object));
        Held::Object(self.object_count)
    }

    /// The object of a `NewEmpty`, whose literal holds `mould` for now.
    pub(super) fn new_empty(&mut self, origin: (Gc<Func>, LiteralId), mould: Mould) -> Held {
        if mould.header().kind() == Kind::String {
            let text = self.allocate_at_site(origin);
            return self.note_new(text, STRING);
        }
        let held = self.new_object(mould.header(), mould.size_class(), &[]);
        if let Object::Virtual { site, .. } = self.now.object_mut(self.object_count) {
            *site = Some(origin);
        }
        held
    }

    /// Allocates from the mould that a site has when the code runs.
    fn allocate_at_site(&mut self, (func, literal): (Gc<Func>, LiteralId)) -> Node {
        let classes = self.vm.heap.size_classes();
        let place = self.address_of(func.literal(literal.0 as usize).as_ptr());
        let tagged = self.load(Width::Full, at(place, 0));
        let mould = self.binary_with(Binary::ShiftRight, tagged, 1);
        let shifted = self.binary_with(Binary::ShiftRight, mould, Mould::CLASS_SHIFT.into());
        let class = self.binary_with(Binary::And, shifted, 0xFF);
        let run = self.binary_with(Binary::ShiftLeft, class, Heap::RUN_STRIDE.ilog2().into());
        let (next, end) = self.vm.heap.run_addresses(classes.smallest());
        let [next, end, size] = [next, end, self.vm.heap.slot_size_address(classes.smallest())]
            .map(|first| Address { index: Some((run, 1)), ..self.in_vm(first) });
        let (slot, limit) = (self.load(Width::Full, next), self.load(Width::Full, end));
        let site = [self.constant(func.value()), self.word(literal.0.into())];
        let slot = self.rarely(holds(Test::Equal, slot, limit), helper!(new_empty), &site, Some(slot));
        let size = self.load(Width::Full, size);
        let after = self.offset(Address { base: slot, index: Some((size, 1)), offset: 0 });
        self.store(Width::Full, next, after);
        let header = self.binary_with(Binary::And, mould, Mould::HEADER as i64);
        self.store(Width::Full, at(slot, 0), header);
        slot
    }

    /// An array of up to [`MOST_ITEMS`] items. Every heap has a slot for that.
    pub(super) fn new_array(&mut self, items: &[Held], class: ClassId) -> Held {
        self.new_array_with_room(items, items.len(), class)
    }

    pub(super) fn new_array_with_room(&mut self, items: &[Held], room: usize, class: ClassId) -> Held {
        let classes = self.vm.heap.size_classes();
        let size_class = classes.fitting(8 + 8 * room).unwrap_or_else(|| self.vm.fixed_class(8 + 8 * room));
        let header = embedded_array_header(items.len(), classes.size_of(size_class)).with_class(class);
        self.new_object(header, size_class, items)
    }

    pub(super) fn new_range(&mut self, ends: [Held; 2], is_exclusive: bool) -> Held {
        let header = Header::new(Kind::Range, RANGE).with(Header::VARIANT, is_exclusive).frozen();
        self.new_object(header, self.vm.fixed_class(size_of::<RangeBody>()), &ends)
    }

    /// Allocates an object, and those in its fields, unless that has been done.
    pub(super) fn allocate(&mut self, number: u16) -> Node {
        let (header, size_class, fields, site) = match self.now.object_mut(number).clone() {
            Object::Allocated(node) => return node,
            Object::Virtual { header, size_class, fields, site } => (header, size_class, fields, site),
        };
        self.count_left_out(-1);
        let object = match site.filter(|_| fields.is_empty()) {
            Some(site) => self.allocate_at_site(site),
            None => {
                let object = self.take_slot(size_class);
                self.store_bits(at(object, 0), header.0);
                object
            }
        };
        *self.now.object_mut(number) = Object::Allocated(object);
        let names = (header.kind() == Kind::Object).then(|| self.vm.shapes.borrow().names(ShapeId(header.detail())));
        for (index, &field) in fields.iter().enumerate() {
            let value = self.tagged(field);
            self.store(Width::Full, at(object, 8 + 8 * index), value);
            if let Some(name) = names.as_ref().map(|names| names[index]) {
                self.now.facts.add(Key::with(Topic::Field, object, name.0), Fact::Node(value));
            }
        }
        self.note_new(object, header.class());
        if names.is_some() {
            self.now.facts.add(Key::new(Topic::Layout, object), Fact::Number(header.store_key()));
        }
        object
    }

    /// Notes what is known of an object that has just been allocated.
    pub(super) fn note_new(&mut self, object: Node, class: ClassId) -> Held {
        self.typed(object, Type::OBJECT);
        self.note_class(object, class);
        self.now.facts.add(Key::new(Topic::Young, object), Fact::Number(1));
        Held::Word(object)
    }

    fn count_left_out(&mut self, change: i64) {
        if self.vm.options.counts_objects_left_out() {
            let place = self.in_vm(&self.vm.objects_left_out);
            let count = self.load(Width::Full, place);
            let count = self.binary_with(Binary::Add, count, change);
            self.store(Width::Full, place, count);
        }
    }

    pub(super) fn take_slot(&mut self, class: SizeClass) -> Node {
        let (next, end) = self.vm.heap.run_addresses(class);
        let (next, end) = (self.in_vm(next), self.in_vm(end));
        let (slot, limit) = (self.load(Width::Full, next), self.load(Width::Full, end));
        let index = self.word(class.index() as i64);
        let slot = self.rarely(holds(Test::Equal, slot, limit), helper!(allocate), &[index], Some(slot));
        let after = self.offset(at(slot, self.vm.heap.size_classes().size_of(class)));
        self.store(Width::Full, next, after);
        slot
    }

    /// The write barrier. `owner` may also be a frame, which is never watched.
    pub(super) fn barrier(&mut self, owner: Node, value: Node) {
        let kind = self.type_of(Held::Word(value));
        if !kind.may_be(Type::COLLECTABLE) || self.now.facts.get(Key::new(Topic::Young, owner)).is_some() {
            return;
        }
        let is_needed = if kind.is(Type::POINTER) {
            self.has_flag(owner, inlay_heap::WATCHED)
        } else {
            let (tag, table) = (self.binary_with(Binary::And, value, 63), self.in_vm(&self.vm.barrier_mask));
            let mask = self.load(Width::Byte, Address { index: Some((tag, 1)), ..table });
            fails(Test::NoBits, self.load(Width::Byte, at(owner, 4)), mask)
        };
        self.rarely(is_needed, helper!(barrier), &[owner, value], None);
    }
}
