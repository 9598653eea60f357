//! Instance variables, by the layouts that an instruction has met.

use inlay_jit::{Address, Test, Value as Node, Width};
use smallvec::SmallVec;

use super::Builder;
use super::emit::{at, helper};
use super::facts::{Changes, Fact, Key, Topic, Type};
use super::state::{Held, Object};
use crate::code::{Kinds, Site};
use crate::object::{Header, Kind, ShapeId};
use crate::value::{BASIC_OBJECT, Raw, Sym};

/// How many layouts or classes one instruction is compiled for.
pub(super) const MOST_CASES: usize = 4;

impl Builder<'_> {
    fn index_in(&self, layout: Header, name: Sym) -> Option<usize> {
        self.vm.shapes.borrow().index_of(ShapeId(layout.detail()), name)
    }

    /// The layouts to compile for, the commonest first, and whether there may be others.
    fn layouts_for(&mut self, owner: Held) -> (SmallVec<[Header; 4]>, bool) {
        let node = self.tagged(owner);
        if let Some(key) = self.now.facts.number(Key::new(Topic::Layout, node)) {
            return ([Header(key.into())].into_iter().collect(), false);
        }
        let (mut seen, class) = (self.seen(), self.known_class(owner));
        seen.sights.sort_by_key(|sight| std::cmp::Reverse(sight.1));
        let is_possible =
            |layout: &Header| class.is_none_or(|class| layout.class() == class || layout.class() == BASIC_OBJECT);
        let (mut layouts, mut has_others) = (SmallVec::<[Header; 4]>::new(), seen.is_overfull || self.is_wary());
        for layout in seen.layouts().filter(is_possible).map(|layout| Header(layout.store_key().into())) {
            if layout.kind() != Kind::Object || ShapeId(layout.detail()) == ShapeId::TABLE {
                has_others = true;
            } else if !layouts.contains(&layout) {
                has_others |= layouts.len() == MOST_CASES;
                layouts.extend((layouts.len() < MOST_CASES).then_some(layout));
            }
        }
        (layouts.clone(), has_others || layouts.is_empty())
    }

    /// Builds `arm` for each of the owner's layouts, and `otherwise` for any other.
    fn by_layout(
        &mut self,
        owner: Held,
        is_usable: impl Fn(&Self, Header) -> bool,
        arm: impl Fn(&mut Self, Node, Header) -> Option<Held>,
        otherwise: impl Fn(&mut Self, Node) -> Option<Held>,
    ) -> Option<Held> {
        let (mut layouts, mut has_others) = self.layouts_for(owner);
        has_others |= !layouts.iter().all(|&layout| is_usable(self, layout));
        layouts.retain(|&mut layout| is_usable(self, layout));
        let has_immediates = self.expected(owner, 0).meets(Kinds::INTEGER.or(Kinds::INLINE_FLOAT).or(Kinds::SPECIAL));
        if layouts.is_empty() || has_immediates {
            let node = self.tagged(owner);
            return otherwise(self, node);
        }
        let object = self.expect_type(owner, Type::POINTER)?;
        let test = |this: &mut Self, layout: Header| match this.now.facts.number(Key::new(Topic::Layout, object)) {
            Some(known) => this.settled(known == layout.store_key()),
            None => {
                this.tables.shapes.push(layout.store_key());
                let bits =
                    this.remember(Key::new(Topic::LayoutBits, object), |this| this.load(Width::Half, at(object, 0)));
                this.test_with(Test::Equal, bits, layout.store_key().into())
            }
        };
        let with_layout = |this: &mut Self, layout: Header| {
            if this.now.facts.get(Key::new(Topic::Layout, object)).is_none() {
                this.now.facts.add(Key::new(Topic::Layout, object), Fact::Number(layout.store_key()));
                this.narrow(object, Type::OBJECT);
            }
            arm(this, object, layout)
        };
        let otherwise = |this: &mut Self| otherwise(this, object);
        self.chain(&layouts, &test, &with_layout, has_others.then_some(&otherwise), self.top().top())
    }

    fn field_place(&mut self, object: Node, layout: Header, index: usize) -> Address {
        if !layout.is_spilled() {
            return at(object, 8 + 8 * index);
        }
        at(self.remember(Key::new(Topic::Fields, object), |this| this.load(Width::Full, at(object, 8))), 8 * index)
    }

    /// Reads a variable, through the cache of `site` if it comes to that.
    pub(super) fn get_ivar(&mut self, owner: Held, name: Sym, site: Option<&Site>) -> Option<Held> {
        if let Some((header, fields)) = self.now.as_virtual(owner).filter(|(header, _)| header.kind() == Kind::Object) {
            let field = self.index_in(header, name).map(|index| self.now.resolve(fields[index]));
            return Some(field.unwrap_or_else(|| self.held_constant(Raw::NIL)));
        }
        let node = self.tagged(owner);
        let key = Key::with(Topic::Field, node, name.0);
        if let Some(known) = self.now.facts.node(key) {
            return Some(Held::Word(known));
        }
        let from_field = |this: &mut Self, object: Node, layout: Header| {
            let Some(index) = this.index_in(layout, name) else { return Some(this.held_constant(Raw::NIL)) };
            let place = this.field_place(object, layout, index);
            let value = this.load_value(place);
            if layout.is_spilled() {
                this.push(inlay_jit::Op::Keep(object), inlay_jit::Rep::Word);
            }
            Some(Held::Word(value))
        };
        let by_name = |this: &mut Self, owner: Node| {
            let (function, detail) = match site {
                Some(site) => (helper!(get_ivar), this.address_of(site)),
                None => (helper!(read_variable), this.word(name.0.into())),
            };
            Some(Held::Word(this.call_helper(function, &[owner, detail])))
        };
        let value = self.by_layout(owner, |_, _| true, from_field, by_name)?;
        let node = self.tagged(value);
        self.now.facts.add(key, Fact::Node(node));
        Some(value)
    }

    /// The field that a variable goes in, and the layout that an object then has, if a store is all that it takes.
    fn store_plan(&self, layout: Header, name: Sym) -> Option<(usize, Header)> {
        if layout.is_frozen() {
            return None;
        }
        if let Some(index) = self.index_in(layout, name) {
            return Some((index, layout));
        }
        let (shapes, shape) = (self.vm.shapes.borrow(), ShapeId(layout.detail()));
        let next = shapes.transition(shape, name).filter(|_| self.vm.has_room_for_field(layout))?;
        Some((shapes.len(shape), layout.with_detail(next.0)))
    }

    /// Sets a variable. Where no store will do, `otherwise` does it.
    pub(super) fn set_ivar(
        &mut self,
        owner: Held,
        name: Sym,
        value: Held,
        otherwise: impl Fn(&mut Self) -> Option<()>,
    ) -> Option<()> {
        if let (Held::Object(number), Some((header, _))) = (owner, self.now.as_virtual(owner))
            && header.kind() == Kind::Object
            && let Some((index, next)) = self.store_plan(header, name)
            && let Object::Virtual { header, fields, .. } = self.now.object_mut(number)
        {
            *header = next;
            fields.resize(fields.len().max(index + 1), value);
            fields[index] = value;
            self.tables.shapes.push(next.store_key());
            return Some(());
        }
        let node = self.tagged(value);
        let to_field = |this: &mut Self, object: Node, layout: Header| {
            let (index, next) = this.store_plan(layout, name)?;
            let place = this.field_place(object, layout, index);
            this.store(Width::Full, place, node);
            this.change(Changes { fields: Changes::bit(name.0), layouts: next != layout, ..Changes::NONE });
            if next != layout {
                let key = this.word(next.store_key().into());
                this.store(Width::Half, at(object, 0), key);
                this.tables.shapes.push(next.store_key());
                this.now.facts.add(Key::new(Topic::Layout, object), Fact::Number(next.store_key()));
            }
            this.now.facts.add(Key::with(Topic::Field, object, name.0), Fact::Node(node));
            this.barrier(object, node);
            Some(Held::Nothing)
        };
        let is_usable = |this: &Self, layout: Header| this.store_plan(layout, name).is_some();
        self.by_layout(owner, is_usable, to_field, |this, _| otherwise(this).map(|()| Held::Nothing)).map(drop)
    }

    /// `@name = value`, through the cache of its site.
    pub(super) fn set_ivar_at(&mut self, site: &Site, this: Held, value: Held) -> Option<()> {
        let arguments = [self.tagged(this), self.address_of(site), self.tagged(value)];
        let is_set = self.call_helper(helper!(set_ivar), &arguments);
        self.change(Changes { fields: Changes::bit(site.name.get().0), layouts: true, ..Changes::NONE });
        self.unless_declined(is_set, &Builder::step_to_nothing).map(drop)
    }
}
