//! Rust values as Ruby values, and back. No conversion changes a value to make it fit.
//!
//! `Read`, `Make` and `Spread` cannot be named from outside, so the VM's types stay out of the public interface.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use inlay_corelib::host;
use inlay_vm::{Cx, Halt, Result, Unpacked, Value as Pinned};

use crate::error::{self, HostError};
use crate::{Block, Symbol, Value};

/// A type that a Ruby value can be converted to.
///
/// | Rust | Ruby |
/// |---|---|
/// | `()` | Anything, which is ignored |
/// | `bool` | Anything, by its truthiness |
/// | `i8` to `i128`, `u8` to `u64`, `isize`, `usize` | An Integer that fits |
/// | `f64` | A Float, or an Integer up to 2<sup>53</sup> |
/// | `String`, [`Symbol`] | A String or a Symbol, in that order, that is valid UTF-8 or converts to it |
/// | `Option<T>` | `nil`, or a `T` |
/// | `Vec<T>`, tuples of up to six | An Array |
/// | `HashMap`, `BTreeMap` | A Hash |
/// | [`Value`] | Anything, as a handle |
/// | A [`HostType`](crate::HostType) that is `Clone` | An instance of its class |
/// | `Serde<T>` | Whatever `T` deserializes from |
///
/// One conversion copies no more than the VM's memory limit, however often the value repeats its parts.
pub trait FromRuby: Read {}

impl<T: Read> FromRuby for T {}

/// A type that can be converted to a Ruby value.
///
/// These are the types of [`FromRuby`], with `()` as `nil`, and also `&str`, slices, [`Block`] as a Proc, and
/// references to handles. The `Err` of a `Result` is raised: an [`Error`](crate::Error) as its own class, and any other
/// error as a `RuntimeError` from which [`Error::downcast_ref`](crate::Error::downcast_ref) recovers it.
pub trait IntoRuby: Make {}

impl<T: Make> IntoRuby for T {}

/// The arguments of a call into Ruby: `()`, or a tuple of up to six [`IntoRuby`] values, such as `(1,)`.
pub trait Arguments: Spread {}

impl<T: Spread> Arguments for T {}

pub trait Read: Sized {
    #[doc(hidden)]
    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self>;
}

pub trait Make {
    #[doc(hidden)]
    fn make<'s>(self, cx: &mut Cx<'s>) -> Result<Pinned<'s>>;
}

pub trait Spread {
    #[doc(hidden)]
    fn spread<'s>(self, cx: &mut Cx<'s>) -> Result<impl AsRef<[Pinned<'s>]> + use<'s, Self>>;
}

/// The bytes that a conversion may still copy out of the VM.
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

pub(crate) fn read<'s, T: Read>(cx: &mut Cx<'s>, value: Pinned<'s>) -> Result<T> {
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

fn text(cx: &Cx<'_>, bytes: &[u8]) -> Result<String> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|_| cx.argument_error("invalid byte sequence in UTF-8"))
}

macro_rules! integers {
    ($($type:ident)*) => {$(
        impl Read for $type {
            fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, _: &mut Budget) -> Result<Self> {
                match integer(value).and_then(|number| number.try_into().ok()) {
                    Some(number) => Ok(number),
                    None if value.is_integer() => Err(cx.range_error(concat!("integer out of range of ", stringify!($type)))),
                    None => Err(cx.conversion_error(value, "Integer")),
                }
            }
        }

        impl Make for $type {
            fn make<'s>(self, cx: &mut Cx<'s>) -> Result<Pinned<'s>> {
                cx.value(self as i128)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 usize);

impl Read for () {
    fn read<'s>(_: &mut Cx<'s>, _: Pinned<'s>, _: &mut Budget) -> Result<Self> {
        Ok(())
    }
}

impl Read for bool {
    fn read<'s>(_: &mut Cx<'s>, value: Pinned<'s>, _: &mut Budget) -> Result<Self> {
        Ok(value.is_truthy())
    }
}

impl Read for f64 {
    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, _: &mut Budget) -> Result<Self> {
        exact_float(value).ok_or_else(|| cx.conversion_error(value, "Float"))
    }
}

impl Read for String {
    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        let string = value.as_str().ok_or_else(|| cx.conversion_error(value, "String"))?;
        let len = string.len(cx);
        budget.spend(cx, len)?;
        let string = host::for_rust(cx, string)?;
        text(cx, string.bytes(cx))
    }
}

impl Read for Symbol {
    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        let symbol = value.as_sym().ok_or_else(|| cx.conversion_error(value, "Symbol"))?;
        let len = cx.sym_name(symbol).len();
        budget.spend(cx, len)?;
        let name = host::for_rust(cx, cx.sym_string(symbol)?)?;
        text(cx, name.bytes(cx)).map(Symbol)
    }
}

impl Read for Value {
    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, _: &mut Budget) -> Result<Self> {
        Ok(Value::new(cx, value))
    }
}

impl<T: Read> Read for Option<T> {
    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        (!value.is_nil()).then(|| T::read(cx, value, budget)).transpose()
    }
}

/// Reads one part of a collection.
pub(crate) fn part<'s, T: Read>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<T> {
    budget.spend(cx, size_of::<T>().max(1))?;
    cx.scope(|cx| T::read(cx, value, budget))
}

impl<T: Read> Read for Vec<T> {
    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        let list = value.as_array().ok_or_else(|| cx.conversion_error(value, "Array"))?;
        list.to_buffer(cx)?.iter().map(|&item| part(cx, item, budget)).collect()
    }
}

fn read_pairs<'s, K: Read, V: Read, M>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<M>
where
    M: FromIterator<(K, V)>,
{
    let hash = value.as_hash().ok_or_else(|| cx.conversion_error(value, "Hash"))?;
    hash.to_buffer(cx)?.iter().map(|&(key, value)| Ok((part(cx, key, budget)?, part(cx, value, budget)?))).collect()
}

impl<K: Read + Eq + Hash, V: Read, S: BuildHasher + Default> Read for HashMap<K, V, S> {
    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        read_pairs(cx, value, budget)
    }
}

impl<K: Read + Ord, V: Read> Read for BTreeMap<K, V> {
    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        read_pairs(cx, value, budget)
    }
}

fn make_array<'s>(cx: &mut Cx<'s>, items: impl Iterator<Item = impl Make>) -> Result<Pinned<'s>> {
    let array = cx.array(&[])?;
    for item in items {
        cx.scope(|cx| item.make(cx).and_then(|item| array.push(cx, item)))?;
    }
    Ok(array.value())
}

fn make_hash<'s>(cx: &mut Cx<'s>, pairs: impl Iterator<Item = (impl Make, impl Make)>) -> Result<Pinned<'s>> {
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
        impl<$($generics)*> Make for $type {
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
    [] &str => |cx, this| cx.value(this);
    [] &String => |cx, this| this.as_str().make(cx);
    [] String => |cx, this| this.as_str().make(cx);
    [] Symbol => |cx, this| cx.intern(this.0.as_bytes()).map(Pinned::from);
    [] Value => |cx, this| this.get(cx);
    [] &Value => |cx, this| this.get(cx);
    [] Block => |cx, this| this.0.get(cx);
    [] &Block => |cx, this| this.0.get(cx);
    [T: Make] Option<T> => |cx, this| this.map_or(Ok(Pinned::NIL), |value| value.make(cx));
    [T: Make] Vec<T> => |cx, this| make_array(cx, this.into_iter());
    [T: Make + Clone] &[T] => |cx, this| make_array(cx, this.iter().cloned());
    [K: Make, V: Make, S] HashMap<K, V, S> => |cx, this| make_hash(cx, this.into_iter());
    [K: Make, V: Make] BTreeMap<K, V> => |cx, this| make_hash(cx, this.into_iter());
    [T: Make, E: Into<HostError>] std::result::Result<T, E> =>
        |cx, this| this.map_err(|error| error::raise(cx, error.into()))?.make(cx);
}

impl Spread for () {
    fn spread<'s>(self, _: &mut Cx<'s>) -> Result<impl AsRef<[Pinned<'s>]> + use<'s>> {
        Ok([])
    }
}

macro_rules! tuples {
    ($($len:literal: $($type:ident $index:tt)*;)*) => {$(
        impl<$($type: Make),*> Spread for ($($type,)*) {
            fn spread<'s>(self, cx: &mut Cx<'s>) -> Result<impl AsRef<[Pinned<'s>]> + use<'s, $($type),*>> {
                Ok([$(self.$index.make(cx)?),*])
            }
        }

        impl<$($type: Make),*> Make for ($($type,)*) {
            fn make<'s>(self, cx: &mut Cx<'s>) -> Result<Pinned<'s>> {
                let items = self.spread(cx)?;
                Ok(cx.array(items.as_ref())?.value())
            }
        }

        impl<$($type: Read),*> Read for ($($type,)*) {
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
