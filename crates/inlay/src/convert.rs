//! Rust values as Ruby values, and back. No conversion changes a value to make it fit.
//!
//! Each trait has a hidden method that works on the VM's own values. A host's type implements the public method, on
//! which the hidden one stands, and for the types here it is the other way round.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use inlay_corelib::host;
use inlay_vm::{Cx, Encoding, Halt, Result, Unpacked, Value as Pinned};

use crate::arguments::Spread;
use crate::error::{self, HostError};
use crate::parameter::Kind;
use crate::{Arguments, Block, Bytes, Context, Error, Symbol, Value};

/// A type that a Ruby value can be converted to.
///
/// | Rust | Ruby |
/// |---|---|
/// | `()` | Anything, which is ignored |
/// | `bool` | Anything, by its truthiness |
/// | `i8` to `i128`, `u8` to `u64`, `isize`, `usize` | An Integer that fits |
/// | `f64` | A Float, or an Integer up to 2<sup>53</sup> |
/// | `f32` | The same, rounded, unless it is too large |
/// | [`Bytes`] | A String |
/// | `String`, [`Symbol`] | A String or a Symbol, in that order, that is valid UTF-8 or converts to it |
/// | `Option<T>` | `nil`, or a `T` |
/// | `Vec<T>`, tuples of up to six | An Array |
/// | `HashMap`, `BTreeMap` | A Hash |
/// | [`Value`] | Anything, as a handle |
/// | [`Block`] | A Proc |
/// | A [`HostType`](crate::HostType) that is `Clone` | An instance of its class |
/// | `Serde<T>` | Whatever `T` deserializes from |
///
/// One conversion copies no more than the VM's memory limit, however often the value repeats its parts.
///
/// A host can implement it, and [`IntoRuby`], for a type of its own:
///
/// ```
/// use inlay::{Context, Error, FromRuby, IntoRuby, Value};
///
/// struct Percent(u8);
///
/// impl FromRuby for Percent {
///     fn from_ruby(value: &Value, context: &mut Context<'_>) -> Result<Self, Error> {
///         match value.to(context)? {
///             number @ 0..=100 => Ok(Percent(number)),
///             _ => Err(Error::new("RangeError", "more than all")),
///         }
///     }
/// }
///
/// impl IntoRuby for Percent {
///     fn into_ruby(self, context: &mut Context<'_>) -> Result<Value, Error> {
///         context.convert(self.0)
///     }
/// }
///
/// let mut vm = inlay::Vm::builder().build()?;
/// vm.define_function("rest_of", |part: Percent| Percent(100 - part.0))?;
/// assert_eq!(vm.eval::<Percent>("rest_of(30)")?.0, 70);
/// # Ok::<(), Error>(())
/// ```
pub trait FromRuby: Sized {
    /// Converts `value`. An error is raised in the script that passed it, or else fails the host's call.
    fn from_ruby(value: &Value, context: &mut Context<'_>) -> std::result::Result<Self, Error>;

    /// What it takes of a call, as a host function's parameter.
    #[doc(hidden)]
    const KIND: Kind = Kind::Required;

    #[doc(hidden)]
    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        let handle = Value::new(cx, value);
        by_host(cx, value, budget, |context| Self::from_ruby(&handle, context))
    }
}

/// A type that can be converted to a Ruby value.
///
/// These are the types of [`FromRuby`], with `()` as `nil`, and also `&str`, slices, and
/// references to handles. The `Err` of a `Result` is raised: an [`Error`] as its own class, and any other
/// error as a `RuntimeError` or its [own class](crate::Vm::define_error), from which
/// [`Error::downcast_ref`] recovers it.
pub trait IntoRuby: Sized {
    /// Makes the Ruby value.
    fn into_ruby(self, context: &mut Context<'_>) -> std::result::Result<Value, Error>;

    #[doc(hidden)]
    fn make<'s>(self, cx: &mut Cx<'s>) -> Result<Pinned<'s>> {
        by_host(cx, Pinned::NIL, &mut Budget::new(cx), |context| self.into_ruby(context))?.get_pinned(cx)
    }
}

/// Runs a conversion that the host has written.
fn by_host<'s, T>(
    cx: &mut Cx<'s>,
    receiver: Pinned<'s>,
    budget: &mut Budget,
    conversion: impl FnOnce(&mut Context<'_>) -> std::result::Result<T, Error>,
) -> Result<T> {
    // A type that holds itself would follow a cycle for ever.
    cx.check_stack()?;
    let mut context = Context::new(cx.reborrow(), receiver);
    context.budget = Some(*budget);
    let outcome = conversion(&mut context);
    *budget = context.budget.unwrap_or(*budget);
    context.resume()?;
    outcome.map_err(|error| error::raise(cx, error.into()))
}

/// The public method of a type that implements [`FromRuby::read`].
macro_rules! by_reading {
    () => {
        fn from_ruby(
            value: &crate::Value,
            context: &mut crate::Context<'_>,
        ) -> std::result::Result<Self, crate::Error> {
            context.convert(value)
        }
    };
}

/// The public method of a type that implements [`IntoRuby::make`].
macro_rules! by_making {
    () => {
        fn into_ruby(self, context: &mut crate::Context<'_>) -> std::result::Result<crate::Value, crate::Error> {
            context.convert(self)
        }
    };
}

pub(crate) use {by_making, by_reading};

/// The bytes that a conversion may still copy out of the VM.
#[derive(Clone, Copy)]
pub struct Budget(usize);

impl Budget {
    pub(crate) fn new(cx: &Cx<'_>) -> Budget {
        Budget(cx.limits().memory.unwrap_or(usize::MAX))
    }

    /// It is a safepoint.
    pub(crate) fn spend(&mut self, cx: &mut Cx<'_>, bytes: usize) -> Result<()> {
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| cx.halt(Halt::Memory))?;
        cx.poll()
    }
}

pub(crate) fn read<'s, T: FromRuby>(cx: &mut Cx<'s>, value: Pinned<'s>) -> Result<T> {
    T::read(cx, value, &mut Budget::new(cx))
}

pub(crate) fn integer(value: Pinned<'_>) -> Option<i128> {
    value.as_int().map(i128::from).or_else(|| value.as_big()?.try_into().ok())
}

pub(crate) fn exact_float(value: Pinned<'_>) -> Option<f64> {
    match value.unpack() {
        Unpacked::Float(number) => Some(number),
        Unpacked::Int(number) if number.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => Some(number as f64),
        _ => None,
    }
}

pub(crate) fn text<'b>(cx: &Cx<'_>, bytes: &'b [u8]) -> Result<&'b str> {
    str::from_utf8(bytes).map_err(|_| cx.argument_error("invalid byte sequence in UTF-8"))
}

macro_rules! integers {
    ($($type:ident)*) => {$(
        impl FromRuby for $type {
            by_reading!();

            fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, _: &mut Budget) -> Result<Self> {
                match integer(value).and_then(|number| number.try_into().ok()) {
                    Some(number) => Ok(number),
                    None if value.is_integer() => Err(cx.range_error(concat!("integer out of range of ", stringify!($type)))),
                    None => Err(cx.conversion_error(value, "Integer")),
                }
            }
        }

        impl IntoRuby for $type {
            by_making!();

            fn make<'s>(self, cx: &mut Cx<'s>) -> Result<Pinned<'s>> {
                cx.value(self as i128)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 usize);

impl FromRuby for () {
    by_reading!();

    fn read<'s>(_: &mut Cx<'s>, _: Pinned<'s>, _: &mut Budget) -> Result<Self> {
        Ok(())
    }
}

impl FromRuby for bool {
    by_reading!();

    fn read<'s>(_: &mut Cx<'s>, value: Pinned<'s>, _: &mut Budget) -> Result<Self> {
        Ok(value.is_truthy())
    }
}

impl FromRuby for f64 {
    by_reading!();

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, _: &mut Budget) -> Result<Self> {
        exact_float(value).ok_or_else(|| cx.conversion_error(value, "Float"))
    }
}

impl FromRuby for f32 {
    by_reading!();

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        match f64::read(cx, value, budget)? {
            wide if wide.is_finite() && (wide as f32).is_infinite() => Err(cx.range_error("float out of range of f32")),
            wide => Ok(wide as f32),
        }
    }
}

impl FromRuby for Bytes {
    by_reading!();

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        let string = value.as_str().ok_or_else(|| cx.conversion_error(value, "String"))?;
        let len = string.len(cx);
        budget.spend(cx, len)?;
        Ok(Bytes(string.bytes(cx).to_vec()))
    }
}

impl FromRuby for Block {
    by_reading!();

    const KIND: Kind = Kind::Block;

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, _: &mut Budget) -> Result<Self> {
        value.as_proc().map(|_| Block(Value::new(cx, value))).ok_or_else(|| cx.conversion_error(value, "Proc"))
    }
}

impl FromRuby for String {
    by_reading!();

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        let string = value.as_str().ok_or_else(|| cx.conversion_error(value, "String"))?;
        let len = string.len(cx);
        budget.spend(cx, len)?;
        let string = host::for_rust(cx, string)?;
        text(cx, string.bytes(cx)).map(str::to_owned)
    }
}

impl FromRuby for Symbol {
    by_reading!();

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        let symbol = value.as_sym().ok_or_else(|| cx.conversion_error(value, "Symbol"))?;
        let len = cx.sym_name(symbol).len();
        budget.spend(cx, len)?;
        let name = host::for_rust(cx, cx.sym_string(symbol)?)?;
        text(cx, name.bytes(cx)).map(Symbol::from)
    }
}

impl FromRuby for Value {
    by_reading!();

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, _: &mut Budget) -> Result<Self> {
        Ok(Value::new(cx, value))
    }
}

impl<T: FromRuby> FromRuby for Option<T> {
    by_reading!();

    const KIND: Kind = if matches!(T::KIND, Kind::Block) { Kind::OptionalBlock } else { Kind::Optional };

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        (!value.is_nil()).then(|| T::read(cx, value, budget)).transpose()
    }
}

/// Reads one part of a collection.
pub(crate) fn part<'s, T: FromRuby>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<T> {
    budget.spend(cx, size_of::<T>().max(1))?;
    cx.scope(|cx| T::read(cx, value, budget))
}

impl<T: FromRuby> FromRuby for Vec<T> {
    by_reading!();

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        let list = value.as_array().ok_or_else(|| cx.conversion_error(value, "Array"))?;
        list.to_buffer(cx)?.iter().map(|&item| part(cx, item, budget)).collect()
    }
}

fn read_pairs<'s, K: FromRuby, V: FromRuby, M>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<M>
where
    M: FromIterator<(K, V)>,
{
    let hash = value.as_hash().ok_or_else(|| cx.conversion_error(value, "Hash"))?;
    hash.to_buffer(cx)?.iter().map(|&(key, value)| Ok((part(cx, key, budget)?, part(cx, value, budget)?))).collect()
}

/// The pairs of a Hash, in its order.
pub(crate) struct Pairs<K, V>(pub Vec<(K, V)>);

impl<K: FromRuby, V: FromRuby> FromRuby for Pairs<K, V> {
    by_reading!();

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        read_pairs(cx, value, budget).map(Pairs)
    }
}

impl<K: FromRuby + Eq + Hash, V: FromRuby, S: BuildHasher + Default> FromRuby for HashMap<K, V, S> {
    by_reading!();

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        read_pairs(cx, value, budget)
    }
}

impl<K: FromRuby + Ord, V: FromRuby> FromRuby for BTreeMap<K, V> {
    by_reading!();

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        read_pairs(cx, value, budget)
    }
}

fn make_array<'s>(cx: &mut Cx<'s>, items: impl Iterator<Item = impl IntoRuby>) -> Result<Pinned<'s>> {
    let array = cx.array(&[])?;
    for item in items {
        cx.scope(|cx| item.make(cx).and_then(|item| array.push(cx, item)))?;
    }
    Ok(array.value())
}

fn make_hash<'s>(cx: &mut Cx<'s>, pairs: impl Iterator<Item = (impl IntoRuby, impl IntoRuby)>) -> Result<Pinned<'s>> {
    let hash = cx.hash()?;
    for (key, value) in pairs {
        cx.scope(|cx| {
            let (key, value) = (key.make(cx)?, value.make(cx)?);
            hash.insert(cx, key, value)
        })?;
    }
    Ok(hash.value())
}

macro_rules! make {
    ($([$($generics:tt)*] $type:ty => |$cx:ident, $this:ident| $conversion:expr;)*) => {$(
        impl<$($generics)*> IntoRuby for $type {
            by_making!();

            fn make<'s>(self, $cx: &mut Cx<'s>) -> Result<Pinned<'s>> {
                let $this = self;
                $conversion
            }
        }
    )*};
}

make! {
    [] () => |_cx, _this| Ok(Pinned::NIL);
    [] bool => |cx, this| cx.value(this);
    [] f64 => |cx, this| cx.value(this);
    [] f32 => |cx, this| cx.value(f64::from(this));
    [] &Bytes => |cx, this| Ok(cx.string_in(Encoding::BINARY, &this.0)?.value());
    [] Bytes => |cx, this| (&this).make(cx);
    [] &str => |cx, this| cx.value(this);
    [] &String => |cx, this| this.as_str().make(cx);
    [] String => |cx, this| this.as_str().make(cx);
    [] Symbol => |cx, this| cx.intern(this.0.as_bytes()).map(Pinned::from);
    [] Value => |cx, this| this.get_pinned(cx);
    [] &Value => |cx, this| this.get_pinned(cx);
    [] Block => |cx, this| this.0.get_pinned(cx);
    [] &Block => |cx, this| this.0.get_pinned(cx);
    [T: IntoRuby] Option<T> => |cx, this| this.map_or(Ok(Pinned::NIL), |value| value.make(cx));
    [T: IntoRuby] Vec<T> => |cx, this| make_array(cx, this.into_iter());
    [T: IntoRuby + Clone] &[T] => |cx, this| make_array(cx, this.iter().cloned());
    [K: IntoRuby, V: IntoRuby, S] HashMap<K, V, S> => |cx, this| make_hash(cx, this.into_iter());
    [K: IntoRuby, V: IntoRuby] BTreeMap<K, V> => |cx, this| make_hash(cx, this.into_iter());
    [T: IntoRuby, E: Into<HostError>] std::result::Result<T, E> =>
        |cx, this| this.map_err(|error| error::raise(cx, error.into()))?.make(cx);
}

macro_rules! tuples {
    ($($len:literal: $($type:ident $index:tt)*;)*) => {$(
        impl<$($type: IntoRuby),*> Arguments for ($($type,)*) {
            fn spread<'s>(self, cx: &mut Cx<'s>) -> Result<Spread<'s, impl AsRef<[Pinned<'s>]> + use<'s, $($type),*>>> {
                Ok(Spread::positional([$(self.$index.make(cx)?),*]))
            }
        }

        impl<$($type: IntoRuby),*> IntoRuby for ($($type,)*) {
            by_making!();

            fn make<'s>(self, cx: &mut Cx<'s>) -> Result<Pinned<'s>> {
                let items = self.spread(cx)?;
                Ok(cx.array(items.values.as_ref())?.value())
            }
        }

        impl<$($type: FromRuby),*> FromRuby for ($($type,)*) {
            by_reading!();

            fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
                let items = value.as_array().ok_or_else(|| cx.conversion_error(value, "Array"))?.to_buffer(cx)?;
                if items.len() != $len {
                    return Err(cx.argument_error(format!("wrong array length (expected {}, was {})", $len, items.len())));
                }
                Ok(($(part::<$type>(cx, items[$index], budget)?,)*))
            }
        }
    )*};
}

tuples! {
    1: A 0;
    2: A 0 B 1;
    3: A 0 B 1 C 2;
    4: A 0 B 1 C 2 D 3;
    5: A 0 B 1 C 2 D 3 E 4;
    6: A 0 B 1 C 2 D 3 E 4 F 5;
}
