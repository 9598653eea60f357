//! The fast step of each operator: what it does without a call, an error or a safepoint. The loop inlines these.
//!
//! Each gives `None` or `false` where the method must be called after all: for another type, a
//! redefinition, an error. A step takes both operands, and a way to its site that few of them use.

use std::cmp::Ordering;
use std::hint::cold_path;

use inlay_compiler::CallStyle;
use inlay_strings::Validity;

use crate::class::{Builtin, Class, Method, Visibility};
use crate::code::Site;
use crate::known;
use crate::object::{Array, Gc, Hash, Header, Kind, Str, UNCHECKED_BYTES};
use crate::runtime::Vm;
use crate::value::{BASIC_OBJECT, ClassId, Raw, Sym};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Arithmetic {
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
    /// What must be intact for it to be done on integers, and on floats if it can be.
    #[inline(always)]
    pub fn builtins(self) -> (Builtin, Option<Builtin>) {
        match self {
            Arithmetic::Add => (Builtin::IntegerAdd, Some(Builtin::FloatAdd)),
            Arithmetic::Sub => (Builtin::IntegerSub, Some(Builtin::FloatSub)),
            Arithmetic::Mul => (Builtin::IntegerMul, Some(Builtin::FloatMul)),
            Arithmetic::Div => (Builtin::IntegerDiv, Some(Builtin::FloatDiv)),
            Arithmetic::Mod => (Builtin::IntegerMod, None),
            Arithmetic::And => (Builtin::IntegerAnd, None),
            Arithmetic::Or => (Builtin::IntegerOr, None),
            Arithmetic::Xor => (Builtin::IntegerXor, None),
            Arithmetic::ShiftLeft => (Builtin::IntegerShiftLeft, None),
            Arithmetic::ShiftRight => (Builtin::IntegerShiftRight, None),
        }
    }

    #[inline(always)]
    pub fn apply<'a>(self, vm: &Vm, left: Raw, right: Raw, site: impl Fn() -> &'a Site) -> Option<Raw> {
        let (on_integers, on_floats) = self.builtins();
        if vm.intact.for_integers(on_integers, left, right) {
            if let Some(result) = self.on_tagged(left, right) {
                return Some(result);
            }
        } else if on_floats.is_some_and(|builtin| vm.intact.for_floats(builtin, left, right))
            && let Some(result) = self.on_floats(left.decode_float(), right.decode_float()).and_then(Raw::inline_float)
        {
            return Some(result);
        }
        cold_path();
        if left.of_kind(Kind::Object).is_some() { None } else { self.on_others(vm, left, right, site()) }
    }

    /// Strings, mixed numbers, and results that need an object.
    #[inline(never)]
    fn on_others(self, vm: &Vm, left: Raw, right: Raw, site: &Site) -> Option<Raw> {
        let (on_integers, on_floats) = self.builtins();
        if let (Arithmetic::Add, Some(text)) = (self, vm.intact.for_object(Builtin::StringAdd, left)) {
            return add_strings(vm, Str::wrap(text), right.as_str()?);
        }
        if let (Some(left), Some(right)) = (left.as_int(), right.as_int()) {
            let result = self.on_integers(left, right).filter(|_| applies(vm, on_integers, site))?;
            return Some(vm.integer(result));
        }
        let (left, right) = as_floats(vm, left, right, [on_integers, on_floats?], site)?;
        self.on_floats(left, right).map(|number| vm.float(number))
    }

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

/// Whether a site means the built-in method. In the core library it does, whatever a script has defined.
#[inline]
fn applies(vm: &Vm, builtin: Builtin, site: &Site) -> bool {
    vm.intact.has(builtin) || site.style == CallStyle::Core
}

/// Both operands as floats, where one is a float and the left has the built-in operator for its class.
#[inline]
fn as_floats(
    vm: &Vm,
    left: Raw,
    right: Raw,
    [on_integers, on_floats]: [Builtin; 2],
    site: &Site,
) -> Option<(f64, f64)> {
    let exact = |value: Raw| value.as_int().filter(|number| number.abs() <= EXACT).map(|number| number as f64);
    match left.as_float() {
        Some(left) if applies(vm, on_floats, site) => Some((left, right.as_float().or_else(|| exact(right))?)),
        None if applies(vm, on_integers, site) => Some((exact(left)?, right.as_float()?)),
        _ => None,
    }
}

#[inline]
fn add_strings(vm: &Vm, text: Str<'_>, other: Str<'_>) -> Option<Raw> {
    let (encoding, left, right) = (text.common_encoding(vm, other)?, text.storage(vm), other.storage(vm));
    if left.len() + right.len() > UNCHECKED_BYTES {
        return None;
    }
    // An empty string may be joined to one of any encoding, and then says nothing of the result.
    let validity = Validity::join(left.known_validity(), right.known_validity())
        .filter(|&joined| joined == Validity::Ascii || left.encoding() == right.encoding());
    Some(vm.concat(encoding, &[left.bytes(), right.bytes()], validity).value())
}

#[inline(always)]
pub(crate) fn shift_left<'a>(vm: &Vm, left: Raw, right: Raw, site: impl Fn() -> &'a Site) -> Option<Raw> {
    if left.is_immediate() {
        return Arithmetic::ShiftLeft.apply(vm, left, right, site);
    }
    let is_done = match vm.intact.for_object(Builtin::ArrayAppend, left) {
        Some(array) => {
            !array.header().is_frozen() && !site().borrows_literal && Array::wrap(array).try_append(vm, right)
        }
        None => append_string(vm, left, right),
    };
    is_done.then_some(left)
}

#[inline(never)]
fn append_string(vm: &Vm, left: Raw, right: Raw) -> bool {
    let text = vm.intact.for_object(Builtin::StringAppend, left).map(Str::wrap);
    text.zip(right.as_str()).is_some_and(|(text, other)| append_text(vm, text, other))
}

/// The built-in `text << other`, unless that would raise, warn or take much memory.
#[inline(always)]
pub(crate) fn append_text(vm: &Vm, text: Str<'_>, other: Str<'_>) -> bool {
    let is_open = !text.0.header().has(Header::FROZEN | Header::VARIANT);
    (is_open && text.0 != other.0 && text.storage(vm).try_append(&other.storage(vm)))
        || append_any_text(vm, text, other)
}

#[inline(never)]
fn append_any_text(vm: &Vm, text: Str<'_>, other: Str<'_>) -> bool {
    let cost = text.storage(vm).cost_of_appending(other.storage(vm).len());
    let is_simple = cost <= UNCHECKED_BYTES && vm.opens_quietly(text);
    is_simple && text.common_encoding(vm, other).is_some() && text.push_str(vm, other).is_ok()
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Order {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Order {
    /// What must be intact for it to be asked of integers.
    #[inline(always)]
    pub fn builtin(self) -> Builtin {
        match self {
            Order::Less => Builtin::IntegerLess,
            Order::LessOrEqual => Builtin::IntegerLessOrEqual,
            Order::Greater => Builtin::IntegerGreater,
            Order::GreaterOrEqual => Builtin::IntegerGreaterOrEqual,
        }
    }

    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Order::Less => left < right,
            Order::LessOrEqual => left <= right,
            Order::Greater => left > right,
            Order::GreaterOrEqual => left >= right,
        }
    }

    #[inline(always)]
    pub fn apply<'a>(self, vm: &Vm, left: Raw, right: Raw, site: impl Fn() -> &'a Site) -> Option<bool> {
        if vm.intact.for_integers(self.builtin(), left, right) {
            return Some(self.holds(left.bits() as i64, right.bits() as i64));
        }
        if vm.intact.for_floats(Builtin::FloatOrder, left, right) {
            return Some(self.holds(left.decode_float(), right.decode_float()));
        }
        cold_path();
        let order = compare_numbers(vm, left, right, [self.builtin(), Builtin::FloatOrder], site())?;
        Some(order.is_some_and(|order| self.holds(order, Ordering::Equal)))
    }
}

/// How two numbers compare: `Some(None)` where one is NaN.
#[inline(never)]
fn compare_numbers(vm: &Vm, left: Raw, right: Raw, builtins: [Builtin; 2], site: &Site) -> Option<Option<Ordering>> {
    if let (Some(left), Some(right)) = (left.as_int(), right.as_int()) {
        return applies(vm, builtins[0], site).then(|| Some(left.cmp(&right)));
    }
    as_floats(vm, left, right, builtins, site).map(|(left, right)| left.partial_cmp(&right))
}

#[inline(always)]
fn compares_by_bits(vm: &Vm, left: Raw, right: Raw) -> bool {
    vm.intact.for_integers(Builtin::IntegerEquality, left, right)
        || (left.is_special() && vm.intact.has(Builtin::SpecialEquality))
}

#[inline(always)]
pub(crate) fn equal<'a>(vm: &Vm, left: Raw, right: Raw, site: impl Fn() -> &'a Site) -> Option<bool> {
    if compares_by_bits(vm, left, right) {
        return Some(left == right);
    }
    cold_path();
    if left.of_kind(Kind::Object).is_some() { None } else { equal_as_core_values(vm, left, right, site()) }
}

#[inline(always)]
pub(crate) fn unequal<'a>(vm: &Vm, left: Raw, right: Raw, site: impl Fn() -> &'a Site) -> Option<bool> {
    if compares_by_bits(vm, left, right) {
        return Some(left != right);
    }
    cold_path();
    match left.of_kind(Kind::Object) {
        // The built-in `!=` would call `==` from Rust.
        Some(object) => compares_by_identity(vm, object.class_id()).then_some(left != right),
        None => equal_as_core_values(vm, left, right, site()).map(|is_equal| !is_equal),
    }
}

#[inline(never)]
pub(crate) fn compares_by_identity(vm: &Vm, class: ClassId) -> bool {
    let is_default = |name: Sym| {
        let found = vm.find_method_by_id(class, name);
        found.is_some_and(|method| method.is_builtin && method.owner == BASIC_OBJECT && method.original_name == name)
    };
    !vm.may_be_refined(known!("!=")) && is_default(known!("!=")) && is_default(known!("=="))
}

#[inline(never)]
fn equal_as_core_values(vm: &Vm, left: Raw, right: Raw, site: &Site) -> Option<bool> {
    if let Some(text) = vm.intact.for_object(Builtin::StringEquality, left).map(Str::wrap) {
        return right.as_str().map(|other| text.same_text(vm, other)).or(right.is_special().then_some(false));
    }
    if right.is_special() && left.as_int().is_some() && applies(vm, Builtin::IntegerEquality, site) {
        return vm.intact.has(Builtin::SpecialEquality).then_some(false);
    }
    let order = compare_numbers(vm, left, right, [Builtin::IntegerEquality, Builtin::FloatEquality], site)?;
    Some(order == Some(Ordering::Equal))
}

/// `pattern === value`
#[inline(always)]
pub(crate) fn matches<'a>(vm: &Vm, pattern: Raw, value: Raw, site: impl Fn() -> &'a Site) -> Option<bool> {
    if compares_by_bits(vm, pattern, value) {
        Some(pattern == value)
    } else {
        matches_object(vm, pattern, value, site())
    }
}

#[inline(never)]
fn matches_object(vm: &Vm, pattern: Raw, value: Raw, site: &Site) -> Option<bool> {
    let Some(module) = pattern.cast::<Class>() else { return equal(vm, pattern, value, || site) };
    let method = site.plan_for(pattern.class_id())?.method()?;
    (method.is_builtin_of_module() && method.is_original()).then(|| vm.is_a(value, module))
}

/// Whether the site's `!`, `nil?` or `block_given?` is the built-in one for `value`.
#[inline(always)]
fn has_plain_test<'a>(vm: &Vm, builtin: Builtin, value: Raw, site: impl Fn() -> &'a Site) -> bool {
    vm.intact.has(builtin) || has_plain_method(vm, value.class_id(), site())
}

#[inline(never)]
pub(crate) fn has_plain_method(vm: &Vm, class: ClassId, site: &Site) -> bool {
    let is_plain = |method: Gc<Method>| {
        let is_reachable = method.visibility == Visibility::Public || site.style != CallStyle::Public;
        method.is_builtin && method.original_name == method.name && is_reachable
    };
    let name = site.name.get();
    !vm.may_be_refined(name) && vm.find_method_by_id(class, name).is_some_and(is_plain)
}

#[inline(always)]
pub(crate) fn not<'a>(vm: &Vm, value: Raw, _: Raw, site: impl Fn() -> &'a Site) -> Option<bool> {
    has_plain_test(vm, Builtin::Not, value, site).then_some(!value.is_truthy())
}

#[inline(always)]
pub(crate) fn is_nil<'a>(vm: &Vm, value: Raw, _: Raw, site: impl Fn() -> &'a Site) -> Option<bool> {
    has_plain_test(vm, Builtin::NilTest, value, site).then_some(value.is_nil())
}

#[inline(always)]
pub(crate) fn has_block<'a>(vm: &Vm, this: Raw, block: Raw, site: impl Fn() -> &'a Site) -> Option<bool> {
    has_plain_test(vm, Builtin::BlockTest, this, site).then_some(!block.is_nil())
}

#[inline(always)]
pub(crate) fn is_plain_array<'a>(vm: &Vm, this: Raw, _: Raw, _: impl Fn() -> &'a Site) -> Option<bool> {
    vm.intact.for_object(Builtin::ArrayEach, this).map(|_| true)
}

/// `target[key]`
#[inline(always)]
pub(crate) fn index<'a>(vm: &Vm, target: Raw, key: Raw, _: impl Fn() -> &'a Site) -> Option<Raw> {
    match (vm.intact.for_object(Builtin::ArrayIndex, target), key.as_int()) {
        (Some(array), Some(index)) => Some(Array::wrap(array).at(index)),
        _ => index_hash_or_string(vm, target, key),
    }
}

#[inline(never)]
fn index_hash_or_string(vm: &Vm, target: Raw, key: Raw) -> Option<Raw> {
    if let Some(hash) = vm.intact.for_object(Builtin::HashIndex, target).map(Hash::wrap) {
        return match hash.position_quickly(vm, key)? {
            Some(position) => hash.pair_at(position).map(|pair| pair[1]),
            None => hash.plain_default(),
        };
    }
    let text = Str::wrap(vm.intact.for_object(Builtin::StringIndex, target)?).storage(vm);
    let byte = text.bytes().get(usize::try_from(key.as_int()?).ok()?).filter(|_| text.validity() == Validity::Ascii)?;
    Some(vm.concat(text.encoding(), &[std::slice::from_ref(byte)], Some(Validity::Ascii)).value())
}

/// `target[key] = value`
#[inline(always)]
pub(crate) fn set_index(vm: &Vm, target: Raw, key: Raw, value: Raw) -> bool {
    if let (Some(array), Some(index)) = (vm.intact.for_object(Builtin::ArraySetIndex, target), key.as_int())
        && !array.header().has(Header::FROZEN | Header::SHARES)
        && let Some(place) = Array::wrap(array).elements().get_mut(index as usize)
    {
        *place = value;
        vm.barrier(array, value);
        return true;
    }
    set_other_index(vm, target, key, value)
}

#[inline(never)]
fn set_other_index(vm: &Vm, target: Raw, key: Raw, value: Raw) -> bool {
    if target.is_frozen() {
        return false;
    }
    if let Some(hash) = vm.intact.for_object(Builtin::HashSetIndex, target) {
        return Hash::wrap(hash).try_insert(vm, key, value);
    }
    if let Some(array) = vm.intact.for_object(Builtin::ArraySetIndex, target).map(Array::wrap) {
        return key == Raw::int(array.count() as i64) && array.try_append(vm, value);
    }
    match (vm.intact.for_object(Builtin::StringSetIndex, target), key.as_int(), value.as_str()) {
        (Some(text), Some(index), Some(other)) => set_character(vm, Str::wrap(text), index as usize, other),
        _ => false,
    }
}

/// Replaces one ASCII character with another, and returns whether that is what was asked.
#[inline]
fn set_character(vm: &Vm, text: Str<'_>, index: usize, other: Str<'_>) -> bool {
    let mut target = text.storage(vm);
    let &[byte @ 0..0x80] = other.raw_bytes(vm) else { return false };
    let applies = index < target.len() && target.validity() == Validity::Ascii && vm.opens_quietly(text);
    if applies {
        target.splice(index..index + 1, &[byte], Some(Validity::Ascii));
    }
    applies
}

#[inline(always)]
pub(crate) fn size<'a>(vm: &Vm, target: Raw, _: Raw, _: impl Fn() -> &'a Site) -> Option<Raw> {
    match vm.intact.for_object(Builtin::ArraySize, target) {
        Some(array) => Some(Raw::int(Array::wrap(array).count() as i64)),
        None => size_of_hash_or_string(vm, target),
    }
}

#[inline(never)]
fn size_of_hash_or_string(vm: &Vm, target: Raw) -> Option<Raw> {
    let size = match vm.intact.for_object(Builtin::StringSize, target) {
        Some(text) => Str::wrap(text).storage(vm).char_len(),
        None => Hash::wrap(vm.intact.for_object(Builtin::HashSize, target)?).count(),
    };
    Some(Raw::int(size as i64))
}
