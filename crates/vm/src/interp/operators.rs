//! What operators on core types do without a call, beyond the few cases that the loop has inline.
//!
//! Each function gives `None` where the method must be called after all: for another type, a redefinition, an error.

use std::cmp::Ordering;

use inlay_compiler::{CallStyle, SiteId};
use inlay_strings::Validity;

use super::cache::{Action, Cache};
use crate::internal::*;
use crate::limits::UNCHECKED_BYTES;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

impl Arithmetic {
    /// The result for two small integers if it is small too, from their tagged words where that is quicker.
    #[inline(always)]
    pub fn on_tagged(self, left: Raw, right: Raw) -> Option<Raw> {
        let (left, right) = (left.bits() as i64, right.bits() as i64);
        let tagged = match self {
            Arithmetic::Add => left.checked_add(right - 1)?,
            Arithmetic::Sub => left.checked_sub(right - 1)?,
            Arithmetic::Mul => (left - 1).checked_mul(right >> 1)? | 1,
            Arithmetic::And => left & right,
            Arithmetic::Or => left | right,
            _ => return Raw::small_int(self.on_integers(left >> 1, right >> 1)?),
        };
        Some(Raw::from_bits(tagged as u64))
    }

    /// The result for two small integers, if it fits 64 bits.
    #[inline(always)]
    pub fn on_integers(self, left: i64, right: i64) -> Option<i64> {
        let shift = || u32::try_from(right).ok().filter(|&places| places < 63);
        match self {
            Arithmetic::Add => Some(left + right),
            Arithmetic::Sub => Some(left - right),
            Arithmetic::Mul => left.checked_mul(right),
            Arithmetic::Div => divide(left, right).map(|(quotient, _)| quotient),
            Arithmetic::Mod => divide(left, right).map(|(_, modulo)| modulo),
            Arithmetic::And => Some(left & right),
            Arithmetic::Or => Some(left | right),
            Arithmetic::Xor => Some(left ^ right),
            Arithmetic::ShiftLeft => left.checked_mul(1 << shift()?),
            Arithmetic::ShiftRight => Some(left >> shift()?),
        }
    }

    #[inline(always)]
    pub fn on_floats(self, left: f64, right: f64) -> Option<f64> {
        match self {
            Arithmetic::Add => Some(left + right),
            Arithmetic::Sub => Some(left - right),
            Arithmetic::Mul => Some(left * right),
            Arithmetic::Div => Some(left / right),
            _ => None,
        }
    }
}

/// The quotient rounded down, and the modulo.
#[inline(always)]
fn divide(left: i64, right: i64) -> Option<(i64, i64)> {
    if right <= 0 || left < 0 {
        let (quotient, remainder) = (left.checked_div(right)?, left.checked_rem(right)?);
        let rounds_down = remainder != 0 && (remainder ^ right) < 0;
        return Some(if rounds_down { (quotient - 1, remainder + right) } else { (quotient, remainder) });
    }
    let (left, right) = (left as u64, right as u64);
    // Many divisors are powers of two, and a shift is far quicker than a division.
    if right.is_power_of_two() {
        return Some(((left >> right.trailing_zeros()) as i64, (left & (right - 1)) as i64));
    }
    Some(((left / right) as i64, (left % right) as i64))
}

/// Integers up to this size convert to floats exactly.
const EXACT: i64 = 1 << 53;

impl Vm {
    /// Whether a small integer on the left has its built-in operators. In the core library it always does.
    #[inline]
    fn integers_are_builtin(&self, frame: &Frame) -> bool {
        self.fast.integer_tag.get() != 0 || frame.func().is_builtin
    }

    fn numbers_are_intact(&self) -> bool {
        self.fast.integer_tag.get() != 0 && self.fast.float_tag.get() == 2
    }

    /// Both operands as floats, where one is a float and the left has its built-in operators.
    #[inline]
    fn floats(&self, frame: &Frame, left: Raw, right: Raw) -> Option<(f64, f64)> {
        let exact = |value: Raw| value.as_int().filter(|number| number.abs() <= EXACT).map(|number| number as f64);
        match left.as_float() {
            Some(left) if self.fast.float_tag.get() == 2 || frame.func().is_builtin => {
                Some((left, right.as_float().or_else(|| exact(right))?))
            }
            None if self.integers_are_builtin(frame) => Some((exact(left)?, right.as_float()?)),
            _ => None,
        }
    }

    #[inline]
    fn plain_string(&self, value: Raw) -> Option<Str<'static>> {
        value.object().filter(|object| object.class_id() == self.fast.string.get()).map(Str::wrap)
    }

    #[inline]
    fn plain_hash(&self, value: Raw) -> Option<Hash<'static>> {
        value.object().filter(|object| object.class_id() == self.fast.hash.get()).map(Hash::wrap)
    }

    #[inline(always)]
    pub(super) fn plain_array(&self, value: Raw) -> Option<Array<'static>> {
        value.object().filter(|object| object.class_id() == self.fast.array.get()).map(Array::wrap)
    }

    #[inline(never)]
    pub(super) fn arithmetic(
        &self,
        frame: &Frame,
        site: SiteId,
        operation: Arithmetic,
        left: Raw,
        right: Raw,
    ) -> Option<Raw> {
        if let (Arithmetic::Add, Some(text), Some(other)) = (operation, self.plain_string(left), right.as_str()) {
            return self.add_strings(text, other);
        }
        // Where the core library sends an operator, a script's own is meant too.
        if frame.func().is_builtin && frame.cache(site).style != CallStyle::Core && !self.numbers_are_intact() {
            return None;
        }
        if let (Some(left), Some(right)) = (left.as_int(), right.as_int()) {
            return operation
                .on_integers(left, right)
                .filter(|_| self.integers_are_builtin(frame))
                .map(|number| self.integer(number));
        }
        let (left, right) = self.floats(frame, left, right)?;
        operation.on_floats(left, right).map(|number| self.float(number))
    }

    /// `left << right` for two strings, and whether it was done.
    #[inline(never)]
    pub(super) fn append_string(&self, left: Raw, right: Raw) -> bool {
        let (Some(text), Some(other)) = (self.plain_string(left), right.as_str()) else { return false };
        let cost = text.storage(self).cost_of_change(other.storage(self).len());
        let is_simple = cost <= UNCHECKED_BYTES && self.opens_quietly(text);
        is_simple && text.common_encoding(self, other).is_some() && text.push_str(self, other).is_ok()
    }

    #[inline]
    fn add_strings(&self, text: Str<'_>, other: Str<'_>) -> Option<Raw> {
        let (encoding, left, right) = (text.common_encoding(self, other)?, text.storage(self), other.storage(self));
        // An empty string may be joined to one of any encoding, and then says nothing of the result.
        let validity = Validity::join(left.known_validity(), right.known_validity())
            .filter(|&joined| joined == Validity::Ascii || left.encoding() == right.encoding());
        (left.len() + right.len() <= UNCHECKED_BYTES)
            .then(|| self.concat(encoding, &[left.bytes(), right.bytes()], validity).value())
    }

    /// How two numbers compare: `Some(None)` where one is NaN.
    #[inline(never)]
    pub(super) fn order(&self, frame: &Frame, left: Raw, right: Raw) -> Option<Option<Ordering>> {
        if let (Some(left), Some(right)) = (left.as_int(), right.as_int()) {
            return self.integers_are_builtin(frame).then(|| Some(left.cmp(&right)));
        }
        self.floats(frame, left, right).map(|(left, right)| left.partial_cmp(&right))
    }

    /// Whether the site's `!`, `nil?` or `block_given?` is still the built-in one for `value`, though not for all.
    #[inline(never)]
    pub(super) fn has_plain_test(&self, value: Raw, site: &Cache) -> bool {
        let found = self.find_method_by_id(value.class_id(), site.name.get());
        let is_plain = |method: Gc<Method>| {
            let is_reachable = method.visibility == Visibility::Public || site.style != CallStyle::Public;
            method.is_builtin && method.original_name == method.name && is_reachable
        };
        !self.has_refinements.get() && found.is_some_and(is_plain)
    }

    /// `left == right`, for an `==` if `is_positive` and otherwise for a `!=`.
    #[inline(always)]
    pub(super) fn equal_quickly(&self, frame: &Frame, left: Raw, right: Raw, is_positive: bool) -> Option<bool> {
        match left.of_kind(Kind::Object) {
            // A cached call of `==` is as quick, but the built-in `!=` would call that from Rust.
            Some(object) => (!is_positive && self.compares_by_identity(object.class_id())).then_some(left == right),
            None => self.equal_as_core_values(frame, left, right),
        }
    }

    #[inline(never)]
    fn compares_by_identity(&self, class: ClassId) -> bool {
        let is_default = |name: Sym| {
            let found = self.find_method_by_id(class, name);
            found
                .is_some_and(|method| method.is_builtin && method.owner == BASIC_OBJECT && method.original_name == name)
        };
        !self.has_refinements.get() && is_default(known!("!=")) && is_default(known!("=="))
    }

    #[inline(never)]
    fn equal_as_core_values(&self, frame: &Frame, left: Raw, right: Raw) -> Option<bool> {
        if let Some(text) = self.plain_string(left) {
            return right.as_str().map(|other| text.same_text(self, other)).or(right.is_special().then_some(false));
        }
        if left.is_special() || (right.is_special() && left.as_int().is_some() && self.integers_are_builtin(frame)) {
            return self.fast.identity.get().then_some(left == right);
        }
        self.order(frame, left, right).map(|order| order == Some(Ordering::Equal))
    }

    /// `pattern === value`
    #[inline(never)]
    pub(super) fn matches_quickly(&self, frame: &Frame, cache: &Cache, pattern: Raw, value: Raw) -> Option<bool> {
        let Some(module) = pattern.cast::<Class>() else { return self.equal_quickly(frame, pattern, value, true) };
        let is_builtin = matches!(cache.action(), Action::Native { method, .. } if method.is_builtin_of_module());
        (cache.key.get() == pattern.class_id().0 && is_builtin).then(|| self.is_a(value, module))
    }

    /// `target[key]`
    #[inline(never)]
    pub(super) fn index(&self, target: Raw, key: Raw) -> Option<Raw> {
        if let Some(hash) = self.plain_hash(target) {
            let position = hash.position_quickly(self, key)?;
            return position
                .map_or_else(|| hash.plain_default(), |position| hash.pair_at(position).map(|pair| pair[1]));
        }
        let (text, index) = (self.plain_string(target)?.storage(self), key.as_int()?);
        let byte = text.bytes().get(usize::try_from(index).ok()?).filter(|_| text.validity() == Validity::Ascii)?;
        Some(self.concat(text.encoding(), &[std::slice::from_ref(byte)], Some(Validity::Ascii)).value())
    }

    /// `target[key] = value`, and whether it was done.
    #[inline(never)]
    pub(super) fn set_index(&self, target: Raw, key: Raw, value: Raw) -> bool {
        if target.is_frozen() {
            return false;
        }
        if let Some(array) = self.plain_array(target).filter(|array| key == Raw::int(array.count() as i64)) {
            return array.try_append(self, value);
        }
        if let (Some(text), Some(index), Some(other)) = (self.plain_string(target), key.as_int(), value.as_str()) {
            return self.set_character(text, index as usize, other);
        }
        self.plain_hash(target).is_some_and(|hash| hash.try_insert(self, key, value))
    }

    /// Replaces one ASCII character with another, and returns whether that is what was asked.
    #[inline]
    fn set_character(&self, text: Str<'_>, index: usize, other: Str<'_>) -> bool {
        let mut target = text.storage(self);
        let &[byte @ 0..0x80] = other.raw_bytes(self) else { return false };
        let applies = index < target.len() && target.validity() == Validity::Ascii && self.opens_quietly(text);
        if applies {
            target.splice(index..index + 1, &[byte], Some(Validity::Ascii));
        }
        applies
    }

    #[inline(never)]
    pub(super) fn size(&self, target: Raw) -> Option<Raw> {
        let characters = self.plain_string(target).map(|text| text.storage(self).char_len());
        characters.or_else(|| self.plain_hash(target).map(Hash::count)).map(|size| Raw::int(size as i64))
    }
}
