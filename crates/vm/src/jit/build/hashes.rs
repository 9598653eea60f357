//! Small hash literals, which need not be allocated, and lookups that run no Ruby.

use std::rc::Rc;

use inlay_compiler::Reg;
use inlay_jit::{Op, Rep, Test, Value as Node};

use super::Builder;
use super::emit::{helper, negated};
use super::facts::Type;
use super::objects::MOST_ITEMS;
use super::sends::Call;
use super::state::Held;
use crate::class::{Method, Primitive};
use crate::code::Kinds;
use crate::object::{Gc, Kind};
use crate::value::{Raw, STRING, Sym};

impl Builder<'_> {
    fn symbol_of(&self, held: Held) -> Option<Sym> {
        self.constant_of(held)?.as_sym()
    }

    /// The hash of the pairs from `first` on, if they are few, and their keys are symbols that differ.
    pub(super) fn new_small_hash(&mut self, first: Reg, count: usize) -> Option<Held> {
        // An empty literal is nearly always about to grow.
        let (header, size_class) = self.vm.embedded_hash_layout(count, if count == 0 { 4 } else { count })?;
        let fields = (count <= MOST_ITEMS).then(|| self.values_from(first, 2 * count))?;
        let keys: Vec<Sym> = fields.iter().step_by(2).map(|&key| self.symbol_of(key)).collect::<Option<_>>()?;
        let are_distinct = keys.iter().enumerate().all(|(index, key)| !keys[..index].contains(key));
        are_distinct.then(|| self.new_object(header, size_class, &fields))
    }

    /// The value for a symbol in a hash that has not been allocated, or `nil`.
    pub(super) fn known_entry(&mut self, hash: Held, key: Held) -> Option<Held> {
        let (_, fields) = self.now.as_virtual(hash).filter(|(header, _)| header.kind() == Kind::Hash)?;
        let name = self.symbol_of(key)?;
        let value =
            fields.chunks(2).find(|pair| self.symbol_of(pair[0]) == Some(name)).map(|pair| self.now.resolve(pair[1]));
        Some(value.unwrap_or_else(|| self.held_constant(Raw::NIL)))
    }

    /// The address of what is known of a key, if that is a constant symbol or frozen string.
    pub(super) fn known_key(&mut self, key: Held) -> Option<Node> {
        let is_fixed = |key: &Raw| key.as_sym().is_some() || (key.class_id() == STRING && key.is_frozen());
        let known = Rc::new(self.vm.known_key(self.constant_of(key).filter(is_fixed)?));
        let address = self.address_of(Rc::as_ptr(&known));
        self.tables.keys.push(known);
        Some(address)
    }

    /// `key?` or `__get`. A key that has a `hash` method of its own needs the call.
    pub(super) fn find_in_hash(&mut self, call: &Call<'_>, method: Gc<Method>) -> Option<Held> {
        let arguments = [self.tagged(call.values[0]), self.tagged(call.values[1])];
        let found = self.call_helper(helper!(find_in_hash), &arguments);
        self.typed(found, Type::ANY);
        let answer = |this: &mut Self, ()| {
            let is_missing = this.test_with(Test::Equal, found, Raw::ABSENT.bits() as i64);
            if method.primitive == Some(Primitive::HashHasKey) {
                return Some(this.boolean(negated(is_missing)));
            }
            let nil = this.constant(Raw::NIL);
            Some(Held::Word(this.push(Op::Select(is_missing, nil, found), Rep::Tagged)))
        };
        let is_settled = |this: &mut Self, ()| negated(this.test_with(Test::Equal, found, 0));
        let may_need_call = self.is_wary() || self.top().plan.func.is_builtin || !self.has_simple_argument(call);
        let make_call = |this: &mut Self| this.call_native(call, method);
        self.chain(&[()], &is_settled, &answer, may_need_call.then_some(&make_call), call.window)
    }

    fn has_simple_argument(&self, call: &Call<'_>) -> bool {
        call.is_as_written && self.expected(call.values[1], 1).is(Kinds::INTEGER.or(Kinds::SPECIAL).or(Kinds::STRING))
    }
}
