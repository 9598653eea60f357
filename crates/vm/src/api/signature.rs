//! From a Rust function's signature to a Ruby method: its arity and the conversion of its arguments and result.

use std::ops::Deref;

use num_bigint::BigInt;

use crate::class::{Cx, Error, Result};
use crate::known;
use crate::object::{Array, Fiber, Hash, MethodEntry, Module, Proc, Range, Record, Str};
use crate::runtime::{Binding, Block};
use crate::value::{Raw, Sym, Value};

/// A type that a receiver or an argument converts to.
pub trait FromValue<'s>: Sized {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self>;

    /// The same, where that takes no conversion and cannot fail. A leaf runs with no frame only then.
    #[inline(always)]
    fn as_it_is(_cx: &Cx<'s>, _value: Value<'s>) -> Option<Self> {
        None
    }
}

/// A type that a core method can return.
pub trait IntoValue<'s> {
    fn into_value(self, cx: &Cx<'s>) -> Result<Value<'s>>;
}

/// The remaining positional arguments.
#[derive(Clone, Copy)]
pub struct Rest<'s>(pub &'s [Value<'s>]);

impl<'s> Deref for Rest<'s> {
    type Target = [Value<'s>];

    fn deref(&self) -> &[Value<'s>] {
        self.0
    }
}

/// The keywords of a call, which are then not among its positional arguments.
#[derive(Clone, Copy)]
pub struct Keywords<'s>(Option<Hash<'s>>);

impl<'s> Keywords<'s> {
    /// The callee's own copy of them, if there are any.
    pub fn hash(self) -> Option<Hash<'s>> {
        self.0
    }

    /// The value for each of `names`. Any other keyword is an error.
    pub fn take<const N: usize>(self, cx: &mut Cx<'s>, names: [Sym; N]) -> Result<[Option<Value<'s>>; N]> {
        let (mut values, mut unknown) = ([None; N], Vec::new());
        for (key, value) in self.0.into_iter().flat_map(Hash::raw_entries) {
            match names.iter().position(|&name| key == name.into()) {
                Some(index) => values[index] = Some(cx.keep(value)),
                None => unknown.push(cx.keep(key)),
            }
        }
        if unknown.is_empty() { Ok(values) } else { Err(cx.keywords_error("unknown", &unknown)) }
    }
}

/// What is left of a call as its parameters are filled in order.
pub struct Arguments<'s> {
    positional: &'s [Value<'s>],
    keywords: Option<Hash<'s>>,
}

/// A type that a parameter can have.
pub trait Param<'s>: Sized {
    const REQUIRED: usize = 0;
    const OPTIONAL: usize = 0;
    const IS_REST: bool = false;
    const IS_KEYWORDS: bool = false;

    fn take(cx: &mut Cx<'s>, arguments: &mut Arguments<'s>) -> Result<Self>;

    /// The parameter for one argument of a leaf, which is absent if it was not given.
    #[inline(always)]
    fn take_as_it_is(_cx: &Cx<'s>, _argument: Value<'s>) -> Option<Self> {
        None
    }
}

impl<'s, T: FromValue<'s>> Param<'s> for T {
    const REQUIRED: usize = 1;

    #[inline(always)]
    fn take(cx: &mut Cx<'s>, arguments: &mut Arguments<'s>) -> Result<Self> {
        T::from_value(cx, arguments.positional.split_off_first().copied().unwrap_or(Value::NIL))
    }

    #[inline(always)]
    fn take_as_it_is(cx: &Cx<'s>, argument: Value<'s>) -> Option<Self> {
        if argument.is_absent() { None } else { T::as_it_is(cx, argument) }
    }
}

impl<'s, T: FromValue<'s>> Param<'s> for Option<T> {
    const OPTIONAL: usize = 1;

    #[inline(always)]
    fn take(cx: &mut Cx<'s>, arguments: &mut Arguments<'s>) -> Result<Self> {
        arguments.positional.split_off_first().map(|&value| T::from_value(cx, value)).transpose()
    }

    #[inline(always)]
    fn take_as_it_is(cx: &Cx<'s>, argument: Value<'s>) -> Option<Self> {
        if argument.is_absent() { Some(None) } else { T::as_it_is(cx, argument).map(Some) }
    }
}

impl<'s> Param<'s> for Rest<'s> {
    const IS_REST: bool = true;

    #[inline(always)]
    fn take(_: &mut Cx<'s>, arguments: &mut Arguments<'s>) -> Result<Self> {
        Ok(Rest(std::mem::take(&mut arguments.positional)))
    }
}

impl<'s> Param<'s> for Keywords<'s> {
    const IS_KEYWORDS: bool = true;

    #[inline(always)]
    fn take(_: &mut Cx<'s>, arguments: &mut Arguments<'s>) -> Result<Self> {
        Ok(Keywords(arguments.keywords))
    }
}

impl<'s> Param<'s> for Option<Block<'s>> {
    #[inline(always)]
    fn take(cx: &mut Cx<'s>, _: &mut Arguments<'s>) -> Result<Self> {
        Ok(Block::new(cx.vm().stack.frame().block.get()))
    }
}

impl<'s> Param<'s> for Block<'s> {
    #[inline(always)]
    fn take(cx: &mut Cx<'s>, arguments: &mut Arguments<'s>) -> Result<Self> {
        let block: Option<Block<'s>> = Param::take(cx, arguments)?;
        block.ok_or_else(|| cx.vm().local_jump_error("no block given (yield)", known!("noreason"), Raw::NIL))
    }
}

/// A function that can be a core method. `Types` is its receiver, parameters and result.
pub trait Signature<'s, Types> {
    /// As `Method#arity` gives it for a built-in method.
    const ARITY: i8;

    fn call(self, cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>>;
}

pub const fn arity_of<'s, Types, F: Signature<'s, Types>>(_: &F) -> i8 {
    F::ARITY
}

/// The receiver and the arguments in `window`, once their number is known to be right.
#[inline(always)]
fn open<'s>(
    cx: &Cx<'s>,
    window: &'s [Value<'s>],
    least: usize,
    most: Option<usize>,
    takes_keywords: bool,
) -> Result<(Value<'s>, Arguments<'s>)> {
    let (&receiver, mut positional) = window.split_first().unwrap_or((&Value::NIL, &[]));
    let keywords = if takes_keywords && cx.keywords_given() {
        positional.split_off_last().and_then(|last| last.as_hash())
    } else {
        None
    };
    if positional.len() < least || most.is_some_and(|most| positional.len() > most) {
        return Err(cx.arity_error(positional.len(), least, most));
    }
    Ok((receiver, Arguments { positional, keywords }))
}

macro_rules! signatures {
    ($(($($param:ident)*))*) => {$(
        impl<'s, F, This, Output, $($param),*> Signature<'s, (This, Output, $($param),*)> for F
        where
            F: FnOnce(&mut Cx<'s>, This, $($param),*) -> Result<Output>,
            This: FromValue<'s>,
            Output: IntoValue<'s>,
            $($param: Param<'s>,)*
        {
            const ARITY: i8 = {
                let varies = false $(|| $param::OPTIONAL > 0 || $param::IS_REST || $param::IS_KEYWORDS)*;
                if varies { -1 } else { 0 $(+ $param::REQUIRED as i8)* }
            };

            #[inline(always)]
            fn call(self, cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>> {
                let least = 0 $(+ $param::REQUIRED)*;
                let most = (true $(&& !$param::IS_REST)*).then_some(least $(+ $param::OPTIONAL)*);
                let (receiver, mut _arguments) = open(cx, window, least, most, false $(|| $param::IS_KEYWORDS)*)?;
                let this = This::from_value(cx, receiver)?;
                #[allow(non_snake_case)]
                let ($($param,)*) = ($($param::take(cx, &mut _arguments)?,)*);
                self(cx, this, $($param),*)?.into_value(cx)
            }
        }
    )*};
}

signatures! { () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E G) }

/// Each row has a type, what a value is as that type with no conversion, and what is done where it is not one.
macro_rules! from_value {
    ($($type:ty => |$cx:pat_param, $value:ident| $plain:expr, $conversion:expr;)*) => {$(
        impl<'s> FromValue<'s> for $type {
            #[inline(always)]
            fn from_value($cx: &mut Cx<'s>, $value: Value<'s>) -> Result<Self> {
                match $plain {
                    Some(plain) => Ok(plain),
                    None => $conversion,
                }
            }

            #[inline(always)]
            fn as_it_is(_: &Cx<'s>, $value: Value<'s>) -> Option<Self> {
                $plain
            }
        }
    )*};
}

#[cold]
fn wrong_type(cx: &Cx<'_>, value: Value<'_>, expected: &str) -> Error {
    cx.type_error(format!("wrong argument type {} (expected {expected})", cx.type_name(value)))
}

from_value! {
    Value<'s> => |_, value| Some(value), Ok(value);
    bool => |_, value| Some(value.is_truthy()), Ok(false);
    i64 => |cx, value| value.as_int(), cx.to_i64(value);
    f64 => |cx, value| value.as_float().or(value.as_int().map(|number| number as f64)), cx.to_f64(value);
    Sym => |cx, value| value.as_sym(), cx.to_sym(value);
    Str<'s> => |cx, value| value.as_str(), cx.to_str(value);
    Array<'s> => |cx, value| value.as_array(), cx.to_ary(value);
    Hash<'s> => |cx, value| value.as_hash(), cx.to_hash(value);
    Range<'s> => |cx, value| value.as_range(), Err(wrong_type(cx, value, "Range"));
    Module<'s> => |cx, value| value.as_module(), Err(wrong_type(cx, value, "Module"));
    Proc<'s> => |cx, value| value.as_proc(), Err(wrong_type(cx, value, "Proc"));
    Fiber<'s> => |cx, value| value.as_fiber(), Err(wrong_type(cx, value, "Fiber"));
    Record<'s> => |cx, value| value.as_record(), Err(wrong_type(cx, value, "a built-in object"));
    Binding<'s> => |cx, value| value.as_binding(), Err(wrong_type(cx, value, "binding"));
}

macro_rules! into_value {
    ($($($type:ty),+ => |$cx:pat_param, $this:pat_param| $conversion:expr;)*) => {$($(
        impl<'s> IntoValue<'s> for $type {
            #[inline(always)]
            fn into_value(self, $cx: &Cx<'s>) -> Result<Value<'s>> {
                let $this = self;
                $conversion
            }
        }
    )+)*};
}

into_value! {
    () => |_, ()| Ok(Value::NIL);
    bool, u8, i32, Sym => |_, this| Ok(this.into());
    i64 => |cx, this| cx.integer(this);
    u32 => |cx, this| cx.integer(this.into());
    usize, u64, i128 => |cx, this| i64::try_from(this).map_or_else(|_| cx.big_integer(this.into()), |small| cx.integer(small));
    f64 => |cx, this| cx.float(this);
    BigInt => |cx, this| cx.big_integer(this);
    String, &str => |cx, this| cx.string(this).map(Str::value);
}

macro_rules! views_into_value {
    ($($view:ident),*) => {$(
        impl<'a: 's, 's> IntoValue<'s> for $view<'a> {
            #[inline(always)]
            fn into_value(self, _: &Cx<'s>) -> Result<Value<'s>> {
                Ok(self.into())
            }
        }
    )*};
}

views_into_value!(Value, Str, Array, Hash, Range, Module, Proc, Record, Fiber, Binding, MethodEntry);

impl<'s, T: IntoValue<'s>> IntoValue<'s> for Option<T> {
    #[inline(always)]
    fn into_value(self, cx: &Cx<'s>) -> Result<Value<'s>> {
        self.map_or(Ok(Value::NIL), |value| value.into_value(cx))
    }
}

/// An Array of the items.
impl<'s, T: IntoValue<'s>> IntoValue<'s> for Vec<T> {
    fn into_value(self, cx: &Cx<'s>) -> Result<Value<'s>> {
        let array = cx.array_with_capacity(self.len())?;
        self.into_iter().try_for_each(|item| item.into_value(cx).and_then(|item| array.append(cx.vm(), item)))?;
        Ok(array.value())
    }
}

/// Runs `body`. Macros call a closure through this, so that its types are inferred.
#[inline(always)]
pub fn with_cx<'s, R>(cx: &mut Cx<'s>, body: impl FnOnce(&mut Cx<'s>) -> Result<R>) -> Result<R> {
    body(cx)
}

impl<'s> Cx<'s> {
    #[inline]
    pub fn value(&self, value: impl IntoValue<'s>) -> Result<Value<'s>> {
        value.into_value(self)
    }
}
