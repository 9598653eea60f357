//! Equality, hash codes and identity.

use std::hash::BuildHasher;

use super::vm::Vm;
use crate::class::{Builtin, Class, Cx, Result};
use crate::known;
use crate::object::{Unpacked, is_simple};
use crate::value::{KERNEL, Sym, Value};

impl Vm {
    /// Whether `value` is an immediate or a plain String, which compare with their like without a call.
    #[inline]
    fn compares_natively(&self, value: Value<'_>) -> bool {
        match value.object() {
            Some(object) => self.intact.for_object(Builtin::StringEquality, object.value()).is_some(),
            None if value.is_special() => self.intact.has(Builtin::SpecialEquality),
            None => self.intact.for_integers(Builtin::IntegerEquality, value.raw(), value.raw()),
        }
    }

    /// Whether `value` has the `hash` that every object starts with.
    #[inline]
    fn hashes_by_identity(&self, value: Value<'_>) -> bool {
        let method = self.find_method(self.class_of(value), known!("hash"));
        method
            .is_some_and(|method| method.is_builtin && method.home == KERNEL && method.original_name == known!("hash"))
    }

    /// `left == right`, where both compare natively.
    #[inline]
    fn equal_natively(&self, left: Value<'_>, right: Value<'_>) -> Option<bool> {
        let same_text = || left.as_str().zip(right.as_str()).is_some_and(|(left, right)| left.same_text(self, right));
        (self.compares_natively(left) && self.compares_natively(right)).then(|| left == right || same_text())
    }
}

impl<'s> Cx<'s> {
    /// Whether integers and floats still have their built-in `<=>`.
    #[inline(always)]
    pub fn numbers_order_plainly(&self) -> bool {
        self.vm().intact.has(Builtin::NumberComparison)
    }

    /// Whether integers, symbols, `nil`, `true` and `false` still have their built-in `==`.
    #[inline(always)]
    pub fn immediates_compare_plainly(&self) -> bool {
        self.vm().intact.has(Builtin::SpecialEquality) && self.vm().intact.has(Builtin::IntegerEquality)
    }

    /// Identity, or else `==`.
    #[inline]
    pub fn equal<'v, 'w>(&mut self, left: impl Into<Value<'v>>, right: impl Into<Value<'w>>) -> Result<bool> {
        self.compare_by(left.into(), known!("=="), right.into())
    }

    /// Identity, or else `eql?`.
    #[inline]
    pub fn eql<'v, 'w>(&mut self, left: impl Into<Value<'v>>, right: impl Into<Value<'w>>) -> Result<bool> {
        self.compare_by(left.into(), known!("eql?"), right.into())
    }

    #[inline]
    fn compare_by(&mut self, left: Value<'_>, name: Sym, right: Value<'_>) -> Result<bool> {
        if left == right {
            return Ok(true);
        }
        self.vm().equal_natively(left, right).map_or_else(|| Ok(self.call(left, name, &[right])?.is_truthy()), Ok)
    }

    /// `pattern === value`
    pub fn case_equal<'v, 'w>(&mut self, pattern: impl Into<Value<'v>>, value: impl Into<Value<'w>>) -> Result<bool> {
        let (pattern, value) = (pattern.into(), value.into());
        let is_module_test = || {
            self.vm()
                .find_method(self.vm().class_of(pattern), known!("==="))
                .is_some_and(|method| method.is_builtin_of_module())
        };
        if let Some(module) = pattern.cast::<Class>().filter(|_| is_module_test()) {
            return Ok(self.vm().is_a(value, module));
        }
        self.vm()
            .equal_natively(pattern, value)
            .map_or_else(|| Ok(self.call(pattern, known!("==="), &[value])?.is_truthy()), Ok)
    }

    /// The code that `value` has as a hash key.
    pub fn hash_of<'v>(&mut self, value: impl Into<Value<'v>>) -> Result<u64> {
        let value = value.into();
        let hash = if is_simple(value) || self.vm().hashes_by_identity(value) {
            Value::from_hash(self.vm().builtin_hash(value))
        } else {
            let hash = self.call(value, known!("hash"), &[])?;
            self.to_integer(hash)?
        };
        Ok(hash.as_int().map_or_else(|| self.vm().builtin_hash(hash), |hash| hash as u64))
    }

    /// The hash code of a string or number by its value, and of anything else by its identity.
    #[inline]
    pub fn builtin_hash<'v>(&self, value: impl Into<Value<'v>>) -> u64 {
        self.vm().builtin_hash(value.into())
    }

    pub fn hash_bytes(&self, bytes: &[u8]) -> u64 {
        self.vm().hash_bytes(bytes)
    }

    #[inline]
    pub fn hash_combine(&self, first: u64, second: u64) -> u64 {
        self.vm().hasher.hash_one((first, second))
    }

    /// `object_id`
    pub fn object_id(&self, value: Value<'_>) -> Result<Value<'s>> {
        let id = match value.unpack() {
            Unpacked::Nil => 8,
            Unpacked::Bool(flag) => i64::from(flag) * 20,
            _ => value.object().map_or(value.bits(), |object| self.vm().object_id(object)) as i64,
        };
        self.integer(id)
    }
}
