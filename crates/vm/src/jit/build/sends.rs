//! Calls by name: which classes a site is compiled for, and what each of their methods comes to.

use inlay_compiler::{CallStyle, Reg};
use inlay_jit::{Condition, Test, Value as Node};
use smallvec::SmallVec;

use super::Builder;
use super::emit::{Seldom, holds, negated};
use super::facts::Type;
use super::fields::MOST_CASES;
use super::frames::Entering;
use super::state::{Held, Inlined, Moment, Outer, State};
use crate::class::{
    Body, Builtin, Class, FieldSource, Intrinsic, MOST_LEAF_ARGUMENTS, Method, Recipe, Visibility, Way,
};
use crate::code::{Cached, Flags, Frame, Kinds, Note, Seen, Sight, Site};
use crate::jit::assumption::Assumption;
use crate::known;
use crate::object::{Func, Gc, KeywordList};
use crate::value::{ARRAY, ClassId, HASH, Raw, STRING};

/// Once so many units have gone for their exits, no instruction counts on its profile being complete.
const MISJUDGEMENTS_FOR_WARINESS: u8 = 8;
/// So many exits that its profile does not explain make the compiler wary of one instruction.
const EXITS_FOR_WARINESS: u8 = 3;

/// A call that is being compiled.
#[derive(Clone)]
pub(super) struct Call<'a> {
    pub site: &'a Site,
    /// The receiver, and then the arguments.
    pub values: SmallVec<[Held; 6]>,
    pub keywords: KeywordList,
    pub block: Held,
    /// Where its window is among the unit's registers.
    pub window: usize,
    pub dst: Option<Reg>,
    /// What becomes of the result of the callee's frame.
    pub flags: u64,
    /// Whether the arguments are the site's own, so that the site can make the call itself.
    pub is_as_written: bool,
}

impl Call<'_> {
    pub fn receiver(&self) -> Held {
        self.values[0]
    }

    pub fn count(&self) -> usize {
        self.values.len() - 1
    }
}

pub(super) type Arm<'f, 'a, T> = &'f dyn Fn(&mut Builder<'a>, T) -> Option<Held>;
pub(super) type Fallback<'f, 'a> = &'f dyn Fn(&mut Builder<'a>) -> Option<Held>;

impl<'a> Builder<'a> {
    pub(super) fn note(&self) -> Note {
        let frame = self.top();
        frame.plan.func.profile().map_or(Note::default(), |profile| profile.consult(frame.position))
    }

    pub(super) fn seen(&self) -> Seen {
        let frame = self.top();
        frame.plan.func.profile().map_or(Seen::default(), |profile| profile.seen(frame.position))
    }

    /// Whether the current instruction must be ready for what its profile does not show.
    pub(super) fn is_wary(&self) -> bool {
        let note = self.note();
        note.exits >= EXITS_FOR_WARINESS || note.runs == 0 || self.is_wary_of_all()
    }

    pub(super) fn is_wary_of_all(&self) -> bool {
        self.request.misjudgements >= MISJUDGEMENTS_FOR_WARINESS
    }

    /// What the current instruction's first or second operand is expected to be.
    pub(super) fn expected(&self, held: Held, operand: usize) -> Kinds {
        let (kind, class) = (self.type_of(held), self.known_class(held));
        let objects = match class {
            Some(STRING) => Kinds::STRING,
            Some(ARRAY) => Kinds::ARRAY,
            Some(HASH) => Kinds::HASH,
            Some(_) => Kinds::OTHER,
            None => Kinds::STRING.or(Kinds::ARRAY).or(Kinds::HASH).or(Kinds::OTHER),
        };
        let by_type = [
            (Type::INTEGER, Kinds::INTEGER),
            (Type::INLINE_FLOAT, Kinds::INLINE_FLOAT),
            (Type::BOXED_FLOAT, Kinds::BOXED_FLOAT),
            (Type::SPECIAL, Kinds::SPECIAL),
            (Type::OBJECT, objects),
        ];
        let possible =
            by_type.iter().filter(|pair| kind.may_be(pair.0)).fold(Kinds::default(), |all, pair| all.or(pair.1));
        let likely = possible.and(self.note().kinds[operand]);
        if likely == Kinds::default() { possible } else { likely }
    }

    /// Builds `arm` for the first of `cases` whose test holds. With no fallback, the last test is a guard.
    pub(super) fn chain<T: Copy>(
        &mut self,
        cases: &[T],
        test: &dyn Fn(&mut Self, T) -> Condition,
        arm: Arm<'_, 'a, T>,
        fallback: Option<Fallback<'_, 'a>>,
        window: usize,
    ) -> Option<Held> {
        if let (&[only], None) = (cases, fallback) {
            let condition = test(self, only);
            self.guard(condition)?;
            return arm(self, only);
        }
        let mut ends = Vec::new();
        for (index, &case) in cases.iter().enumerate() {
            let (condition, is_last) = (test(self, case), index + 1 == cases.len());
            let other = match self.outcome(condition) {
                Some(false) if !is_last || fallback.is_some() => continue,
                None if !is_last || fallback.is_some() => {
                    Some(self.split(condition, if is_last { Seldom::Second } else { Seldom::Neither }))
                }
                _ => None,
            };
            if let Some(result) = self.guard(condition).and_then(|()| arm(self, case)) {
                ends.push(self.take_with(window, result));
            }
            let Some(other) = other else { break };
            self.resume(other);
        }
        if let Some(result) = fallback.filter(|_| self.is_open).and_then(|fallback| fallback(self)) {
            ends.push(self.take_with(window, result));
        }
        self.join_results(ends, window)
    }

    /// Goes on from paths that each have a result in `window`.
    pub(super) fn join_results(&mut self, mut ends: Vec<State>, window: usize) -> Option<Held> {
        if ends.len() > 1 {
            for end in &mut ends {
                let result = end.get(window);
                self.top().prune(end, &Moment::InCall { window });
                end.set(window, result);
            }
        }
        self.merge(ends)?;
        self.now.retry = None;
        Some(self.now.get(window))
    }

    /// Gives a helper's answer. Where that is zero, it exits, or does `otherwise` if that is no surprise.
    pub(super) fn unless_declined(&mut self, answer: Node, otherwise: Fallback<'_, 'a>) -> Option<Held> {
        let is_done = |this: &mut Self, ()| negated(this.test_with(Test::Equal, answer, 0));
        self.chain(
            &[()],
            &is_done,
            &|_, ()| Some(Held::Word(answer)),
            self.is_wary().then_some(otherwise),
            self.top().top(),
        )
    }

    /// The classes to compile for, the commonest first, and whether there may be others.
    fn classes_for(&self, receiver: Held) -> (SmallVec<[ClassId; 4]>, bool) {
        let (seen, kind) = (self.seen(), self.type_of(receiver));
        let mut counts: SmallVec<[(ClassId, u32); 6]> = SmallVec::new();
        for &(sight, count) in &seen.sights {
            let Sight::Layout(layout) = sight else { continue };
            match counts.iter_mut().find(|known| known.0 == layout.class()) {
                Some(known) => known.1 += u32::from(count),
                None if kind.may_be(Type::of_instances(layout.class())) => counts.push((layout.class(), count.into())),
                None => {}
            }
        }
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let has_others = seen.is_overfull || counts.len() > MOST_CASES + 2 || counts.is_empty() || self.is_wary();
        counts.truncate(if seen.is_overfull { 2 } else { MOST_CASES + 2 });
        (counts.iter().map(|known| known.0).collect(), has_others)
    }

    /// Builds `arm` for each class that the receiver is expected to have, and `otherwise` for any other.
    pub(super) fn by_class(
        &mut self,
        receiver: Held,
        window: usize,
        arm: Arm<'_, 'a, ClassId>,
        otherwise: Fallback<'_, 'a>,
    ) -> Option<Held> {
        if let Some(class) = self.known_class(receiver) {
            return arm(self, class);
        }
        let (classes, has_others) = self.classes_for(receiver);
        if classes.is_empty() {
            return otherwise(self);
        }
        let (node, kinds) = (self.tagged(receiver), self.expected(receiver, 0));
        if !has_others && (kinds == Kinds::INTEGER || kinds == Kinds::INLINE_FLOAT) {
            let kind = if kinds == Kinds::INTEGER { Type::INTEGER } else { Type::INLINE_FLOAT };
            self.expect_type(receiver, kind)?;
            return arm(self, kind.class()?);
        }
        if !has_others && !kinds.meets(Kinds::INTEGER.or(Kinds::INLINE_FLOAT).or(Kinds::SPECIAL)) {
            self.expect_type(receiver, Type::POINTER)?;
        }
        let with_class = |this: &mut Self, class: ClassId| {
            this.note_class(node, class);
            arm(this, class)
        };
        let test = |this: &mut Self, class: ClassId| this.class_test(node, class);
        self.chain(&classes, &test, &with_class, has_others.then_some(otherwise), window)
    }

    /// Calls the site's name.
    pub(super) fn send(&mut self, call: &Call<'_>) -> Option<Held> {
        let on_class = |this: &mut Self, class: ClassId| match this.method_at(call.site, class) {
            Some(method) => this.call_method(call, class, method),
            None => this.send_unknown(call),
        };
        self.with_breaks(call.window, |this| {
            this.by_class(call.receiver(), call.window, &on_class, &|this| this.send_to_many(call))
        })
    }

    /// Builds a call, and joins its result with those of each `break` from its block.
    pub(super) fn with_breaks(&mut self, window: usize, build: impl FnOnce(&mut Self) -> Option<Held>) -> Option<Held> {
        let earlier = std::mem::take(&mut self.top_mut().breaks);
        let result = build(self);
        let mut ends = std::mem::replace(&mut self.top_mut().breaks, earlier);
        if ends.is_empty() {
            return result;
        }
        if let Some(result) = result {
            ends.push(self.take_with(window, result));
        }
        self.join_results(ends, window)
    }

    /// The method that the site calls on instances of `class`, if it may. The code then relies on that.
    pub(super) fn method_at(&mut self, site: &Site, class: ClassId) -> Option<Gc<Method>> {
        let func = self.top().plan.func;
        let found = self.vm.find_method_at(func, site, class)?;
        let is_kin = |this: &Self| {
            let own = this.known_class(this.now.get(this.top().register(Reg(0))));
            own.is_some_and(|own| this.vm.class(own).descends_from(this.vm.class(found.owner)))
        };
        let is_protected = found.visibility == Visibility::Protected && site.style == CallStyle::Public;
        if !(found.is_reachable_by(site.style) || is_protected && is_kin(self)) {
            return None;
        }
        self.tables.objects.extend([found.object(), self.vm.class(class).object()]);
        self.assume(Assumption::MethodAt { func, site, class, found });
        Some(found)
    }

    /// Calls `method` on a receiver that is known to be of `class`.
    pub(super) fn call_method(&mut self, call: &Call<'_>, class: ClassId, method: Gc<Method>) -> Option<Held> {
        let (count, is_positional) = (call.count(), call.keywords == KeywordList::NONE);
        if is_positional && let Some(outcome) = self.primitive(method, call, class) {
            return outcome;
        }
        match method.body.get() {
            Body::Ruby(func) if self.vm.link(func).is_ok() => self.call_ruby_method(call, method, func),
            Body::Reader(name, _) if count == 0 => self.get_ivar(call.receiver(), name, None),
            Body::Writer(name, _) if count == 1 && is_positional => {
                self.set_ivar(call.receiver(), name, call.values[1], |this| this.invoke(call, method).map(drop))?;
                Some(call.values[1])
            }
            Body::Leaf(leaf) if is_positional && count <= MOST_LEAF_ARGUMENTS && !self.is_wary() => {
                self.call_leaf(call, method, leaf)
            }
            Body::Native(_) | Body::Leaf(_) if is_positional => self.call_native(call, method),
            Body::Proc(body) => self.call_defined_method(call, method, body),
            Body::Intrinsic(Intrinsic::New) => self.construct(call, class, method),
            Body::Intrinsic(Intrinsic::CallProc) if is_positional && call.flags == 0 => self.call_proc(call, method),
            Body::Intrinsic(intrinsic @ (Intrinsic::Send | Intrinsic::PublicSend)) => {
                self.send_by_name(call, class, method, intrinsic == Intrinsic::PublicSend)
            }
            _ => self.invoke(call, method),
        }
    }

    fn call_ruby_method(&mut self, call: &Call<'_>, method: Gc<Method>, func: Gc<Func>) -> Option<Held> {
        if let Some(name) = func.variable_read().filter(|_| call.count() == 0 && call.flags == 0) {
            let value = self.get_ivar(call.receiver(), name, None)?;
            self.now.ticks += 1;
            return Some(value);
        }
        let Some(registers) = self.arrange(func, &call.values, call.keywords) else { return self.invoke(call, method) };
        let entering = Entering {
            func,
            method: Some(method),
            flags: Flags::METHOD | call.flags,
            block: call.block,
            outer: Outer::None,
        };
        self.enter(entering, call, &registers)
    }

    /// Whether a name that is looked up for the nearest script meets no refinement. The core library cannot tell which
    /// script that is.
    pub(super) fn sees_no_refinements(&mut self) -> bool {
        let func = self.top().plan.func;
        if func.is_builtin { self.relies_on(Builtin::NoRefinements) } else { !func.is_refined }
    }

    /// `send` or `public_send`.
    fn send_by_name(&mut self, call: &Call<'_>, class: ClassId, send: Gc<Method>, is_public: bool) -> Option<Held> {
        let has_name = call.count() > self.vm.keyword_lists.names(call.keywords).len() && self.sees_no_refinements();
        let name = has_name.then(|| self.constant_of(call.values[1])?.as_sym()).flatten();
        let is_reachable = |method: &Gc<Method>| method.is_reachable_by_send(is_public);
        if has_name && name.is_none() && call.keywords == KeywordList::NONE && call.flags == 0 {
            return self.send_any_name(call, send, is_public);
        }
        let Some(method) = name.and_then(|name| self.method_of(class, name)).filter(is_reachable) else {
            return self.invoke(call, send);
        };
        let mut shifted = Call { is_as_written: false, ..call.clone() };
        shifted.values.remove(1);
        self.call_method(&shifted, class, method)
    }

    /// `new`, on a receiver whose class is `singleton`.
    fn construct(&mut self, call: &Call<'_>, singleton: ClassId, new: Gc<Method>) -> Option<Held> {
        let class = self.vm.class(singleton).attached().and_then(Raw::cast::<Class>).filter(|_| call.flags == 0);
        let constructor = class.and_then(|class| self.vm.constructor_for(class, call.count(), call.keywords).ok()?);
        let (Some(class), Some(constructor)) = (class, constructor) else { return self.invoke(call, new) };
        // The singleton classes of its instances answer as it does.
        let expected = self.held_constant(class.value());
        let is_that_class = self.are_identical(call.receiver(), expected);
        self.guard(is_that_class)?;
        let Recipe { header, size_class, calls, ref way } = *constructor.recipe();
        let fields: SmallVec<[Held; 8]> = match way {
            &Way::Copy(count) => call.values[1..=count].into(),
            Way::Fill(sources) => {
                let field =
                    |source: &FieldSource| source.register().map(|register| call.values[register]).ok_or(source.0);
                sources.iter().map(|source| field(source).unwrap_or_else(|value| self.held_constant(value))).collect()
            }
            Way::Enter(..) | Way::Invoke(_)
                if let Some(initialize) = self.method_of(class.id, known!("initialize")) =>
            {
                let mut call = Call { flags: Flags::CONSTRUCTOR, is_as_written: false, ..call.clone() };
                call.values[0] = self.new_object(header, size_class, &[]);
                return match initialize.body.get() {
                    Body::Ruby(func) if self.vm.link(func).is_ok() => self.call_ruby_method(&call, initialize, func),
                    _ => self.invoke(&call, initialize),
                };
            }
            _ => return self.invoke(call, new),
        };
        self.assume(Assumption::Recipe { constructor, header });
        self.now.ticks += u16::from(calls);
        Some(self.new_object(header, size_class, &fields))
    }

    /// `super` with fixed arguments, from an inlined method or from the one method that has this code.
    pub(super) fn call_super(&mut self, call: &Call<'_>) -> Option<Held> {
        let Some(from) = self.running_method(call.site)? else { return self.step_for(call) };
        let on_class = |this: &mut Self, class: ClassId| {
            let (vm, home) = (this.vm, this.vm.class(from.home));
            let found = vm.find_super(vm.class(class), &from).filter(|_| vm.class(class).descends_from(home));
            let is_lasting = |found: &Gc<Method>| vm.find_super(vm.class(class), &from) == Some(*found);
            let Some(found) = found.filter(is_lasting) else { return this.step_for(call) };
            this.tables.objects.extend([found.object(), from.object(), vm.class(class).object()]);
            this.assume(Assumption::Super { class, from, found });
            this.call_method(call, class, found)
        };
        self.with_breaks(call.window, |this| {
            this.by_class(call.receiver(), call.window, &on_class, &|this| this.step_for(call))
        })
    }

    /// The method that the innermost frame runs as, if that is known or can be guarded.
    fn running_method(&mut self, site: &Site) -> Option<Option<Gc<Method>>> {
        let Inlined { plan, outer, .. } = *self.top();
        let (Outer::None, 0, &Cached::Super { from, .. }) = (outer, plan.depth, site.cached()) else {
            return Some(plan.method.filter(|_| outer == Outer::None));
        };
        if !site.keys.is_filled() || self.is_wary() || plan.func.code().kind != inlay_compiler::CodeKind::Method {
            return Some(None);
        }
        let frame = self.frame_address(0);
        let (running, expected) = (self.scope_word(frame, Frame::METHOD), self.constant(from.value()));
        self.guard(holds(Test::Equal, running, expected))?;
        Some(Some(from))
    }
}
