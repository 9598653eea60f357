//! The types that a host function's parameters can have.
//!
//! A parameter is filled in three steps, so that a host object can be lent: its source is taken from the call, the
//! source is locked, and the guard lends the item.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, RwLock, RwLockReadGuard, RwLockWriteGuard};

use inlay_corelib::class::LOCAL_JUMP_ERROR;
use inlay_vm::{Cx, Hash, Result, Value as Pinned};

use crate::convert::{Budget, Read, part};
use crate::{Block, HostType, Symbol, Value, class};

/// As a host function's parameter, all the remaining positional arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rest<T>(pub Vec<T>);

/// As a host function's parameter, the keyword arguments, converted from a Hash that is empty if there are none.
///
/// `T` is usually a map with [`Symbol`] keys, or `Serde` of a struct with a field for each keyword.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Keywords<T>(pub T);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Required,
    Optional,
    Rest,
    Keywords,
    Block,
}

/// What is left of a call as its parameters are filled in order.
pub struct Given<'s> {
    positional: &'s [Pinned<'s>],
    keywords: Option<Hash<'s>>,
    budget: Budget,
}

impl<'s> Given<'s> {
    /// Checks the number of arguments. `window` starts with the receiver, which a method takes as an argument.
    #[inline]
    pub(crate) fn new(cx: &Cx<'s>, window: &'s [Pinned<'s>], is_method: bool, kinds: &[Kind]) -> Result<Self> {
        let mut positional = &window[usize::from(!is_method)..];
        let has_keywords = kinds.contains(&Kind::Keywords) && cx.keywords_given();
        let keywords = if has_keywords { positional.split_off_last().and_then(|last| last.as_hash()) } else { None };
        let singles = || kinds.iter().filter(|kind| matches!(kind, Kind::Required | Kind::Optional));
        let most = singles().count();
        let least = most - singles().rev().take_while(|&&kind| kind == Kind::Optional).count();
        let most = (!kinds.contains(&Kind::Rest)).then_some(most);
        if positional.len() < least || most.is_some_and(|most| positional.len() > most) {
            let shown = |count: usize| count.saturating_sub(is_method.into());
            return Err(cx.arity_error(shown(positional.len()), shown(least), most.map(shown)));
        }
        Ok(Given { positional, keywords, budget: Budget::new(cx) })
    }

    fn next(&mut self) -> Pinned<'s> {
        self.positional.split_off_first().copied().unwrap_or(Pinned::NIL)
    }

    fn read<T: Read>(&mut self, cx: &mut Cx<'s>) -> Result<T> {
        T::read(cx, self.next(), &mut self.budget)
    }

    fn rest<T: Read>(&mut self, cx: &mut Cx<'s>) -> Result<Vec<T>> {
        std::mem::take(&mut self.positional).iter().map(|&value| part(cx, value, &mut self.budget)).collect()
    }

    fn keywords<T: Read>(&mut self, cx: &mut Cx<'s>) -> Result<T> {
        let hash = self.keywords.map_or_else(|| cx.hash(), Ok)?;
        T::read(cx, hash.value(), &mut self.budget)
    }
}

fn block(cx: &Cx<'_>) -> Result<Option<Block>> {
    cx.given_block().map(|block| Ok(Block(Value::new(cx, block.to_proc(cx)?.value())))).transpose()
}

pub trait Parameter {
    const KIND: Kind;
    type Source: 'static;
    type Guard<'g>;
    type Item<'i>;

    fn take<'s>(cx: &mut Cx<'s>, given: &mut Given<'s>) -> Result<Self::Source>;
    fn lock<'g>(cx: &Cx<'_>, source: &'g mut Self::Source) -> Result<Self::Guard<'g>>;
    fn lend<'i>(guard: &'i mut Self::Guard<'_>) -> Self::Item<'i>;
}

/// One implementation for all of `Read` would overlap with those for references.
macro_rules! by_value {
    ($kind:ident, |$cx:ident, $given:ident| $take:expr; $([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> Parameter for $type where Self: 'static {
            by_value!(@items $kind, |$cx, $given| $take);
        }
    )*};
    (read $kind:ident; $([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> Parameter for $type where Self: Read + 'static {
            by_value!(@items $kind, |cx, given| given.read(cx));
        }
    )*};
    (@items $kind:ident, |$cx:ident, $given:ident| $take:expr) => {
        const KIND: Kind = Kind::$kind;
        type Source = Option<Self>;
        type Guard<'g> = Option<Self>;
        type Item<'i> = Self;

        fn take<'s>($cx: &mut Cx<'s>, $given: &mut Given<'s>) -> Result<Option<Self>> {
            $take.map(Some)
        }

        fn lock<'g>(_: &Cx<'_>, source: &'g mut Self::Source) -> Result<Self::Guard<'g>> {
            Ok(source.take())
        }

        fn lend<'i>(guard: &'i mut Self::Guard<'_>) -> Self::Item<'i> {
            guard.take().expect("a parameter is lent once")
        }
    };
}

by_value!(read Required; [] i8, [] i16, [] i32, [] i64, [] i128, [] isize, [] u8, [] u16, [] u32, [] u64, [] usize);
by_value!(read Required; [] (), [] bool, [] f64, [] String, [] Symbol, [] Value);
by_value!(read Required; [T] Vec<T>, [K, V, S] HashMap<K, V, S>, [K, V] BTreeMap<K, V>);
by_value!(read Required; [A] (A,), [A, B] (A, B), [A, B, C] (A, B, C), [A, B, C, D] (A, B, C, D));
by_value!(read Required; [A, B, C, D, E] (A, B, C, D, E), [A, B, C, D, E, F] (A, B, C, D, E, F));
#[cfg(feature = "serde")]
by_value!(read Required; [T] crate::Serde<T>);
by_value!(Optional, |cx, given| given.read(cx); [T: Read] Option<T>);
by_value!(Rest, |cx, given| given.rest(cx).map(Rest); [T: Read] Rest<T>);
by_value!(Keywords, |cx, given| given.keywords(cx).map(Keywords); [T: Read] Keywords<T>);
by_value!(Block, |cx, _given| block(cx); [] Option<Block>);
by_value!(Block, |cx, _given| block(cx)?.ok_or_else(|| cx.error(LOCAL_JUMP_ERROR, "no block given (yield)")); [] Block);

impl<T: HostType> Parameter for &T {
    const KIND: Kind = Kind::Required;
    type Source = Arc<RwLock<T>>;
    type Guard<'g> = RwLockReadGuard<'g, T>;
    type Item<'i> = &'i T;

    fn take<'s>(cx: &mut Cx<'s>, given: &mut Given<'s>) -> Result<Self::Source> {
        class::data_of(cx, given.next())
    }

    fn lock<'g>(cx: &Cx<'_>, source: &'g mut Self::Source) -> Result<Self::Guard<'g>> {
        class::borrowed::<T, _>(cx, source.try_read())
    }

    fn lend<'i>(guard: &'i mut Self::Guard<'_>) -> Self::Item<'i> {
        guard
    }
}

impl<T: HostType> Parameter for &mut T {
    const KIND: Kind = Kind::Required;
    type Source = Arc<RwLock<T>>;
    type Guard<'g> = RwLockWriteGuard<'g, T>;
    type Item<'i> = &'i mut T;

    fn take<'s>(cx: &mut Cx<'s>, given: &mut Given<'s>) -> Result<Self::Source> {
        let object = given.next();
        let data = class::data_of(cx, object)?;
        cx.check_frozen(object).map(|()| data)
    }

    fn lock<'g>(cx: &Cx<'_>, source: &'g mut Self::Source) -> Result<Self::Guard<'g>> {
        class::borrowed::<T, _>(cx, source.try_write())
    }

    fn lend<'i>(guard: &'i mut Self::Guard<'_>) -> Self::Item<'i> {
        guard
    }
}
