//! The types that a host function's parameters can have.
//!
//! A parameter is filled in three steps, so that a host object can be lent: its source is taken from the call, the
//! source is locked, and the guard lends the item.

use std::sync::Arc;

use inlay_corelib::class::LOCAL_JUMP_ERROR;
use inlay_corelib::host;
use inlay_vm::{Cx, Hash, Place, PlaceMut, PlaceRef, Result, Value as Pinned};

use crate::convert::{Budget, part, text};
use crate::{FromRuby, HostType, instance};

/// As a host function's parameter, all the remaining positional arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rest<T>(pub Vec<T>);

/// As a host function's parameter, the keyword arguments, converted from a Hash that is empty if there are none.
///
/// `T` is usually a map with [`Symbol`](crate::Symbol) keys, or `Serde` of a struct with a field for each keyword.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Keywords<T>(pub T);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Required,
    Optional,
    Rest,
    Keywords,
    Block,
    OptionalBlock,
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

    /// The argument or the block for a parameter of `kind`.
    #[inline]
    fn value_for(&mut self, cx: &Cx<'s>, kind: Kind) -> Result<Pinned<'s>> {
        if !matches!(kind, Kind::Block | Kind::OptionalBlock) {
            return Ok(self.next());
        }
        match cx.given_block() {
            Some(block) => Ok(block.to_proc(cx)?.value()),
            None if kind == Kind::Block => Err(cx.error(LOCAL_JUMP_ERROR, "no block given (yield)")),
            None => Ok(Pinned::NIL),
        }
    }

    fn string(&mut self, cx: &Cx<'s>) -> Result<inlay_vm::Str<'s>> {
        let value = self.next();
        value.as_str().ok_or_else(|| cx.conversion_error(value, "String"))
    }
}

/// `How` is inferred. It keeps apart implementations that would otherwise overlap.
pub trait Parameter<How> {
    const KIND: Kind;
    type Source<'s>;
    type Guard<'g>;
    type Item<'i>;

    fn take<'s>(cx: &mut Cx<'s>, given: &mut Given<'s>) -> Result<Self::Source<'s>>;
    fn lock<'g>(cx: &Cx<'_>, source: &'g mut Self::Source<'_>) -> Result<Self::Guard<'g>>;
    fn lend<'i>(guard: &'i mut Self::Guard<'_>) -> Self::Item<'i>;

    /// Runs once the function has returned.
    fn settle<'s>(_: &mut Cx<'s>, _: Self::Source<'s>) {}
}

pub struct Converted;
pub struct Gathered;
pub struct Borrowed;
pub struct BorrowedIfGiven;

macro_rules! by_value {
    ($($how:ty: $type:ty, $kind:expr, |$cx:ident, $given:ident| $take:expr;)*) => {$(
        impl<T: FromRuby + 'static> Parameter<$how> for $type {
            const KIND: Kind = $kind;
            type Source<'s> = Option<Self>;
            type Guard<'g> = Option<Self>;
            type Item<'i> = Self;

            #[inline]
            fn take<'s>($cx: &mut Cx<'s>, $given: &mut Given<'s>) -> Result<Option<Self>> {
                $take.map(Some)
            }

            fn lock<'g>(_: &Cx<'_>, source: &'g mut Self::Source<'_>) -> Result<Self::Guard<'g>> {
                Ok(source.take())
            }

            fn lend<'i>(guard: &'i mut Self::Guard<'_>) -> Self::Item<'i> {
                guard.take().expect("a parameter is lent once")
            }
        }
    )*};
}

by_value! {
    Converted: T, <T as FromRuby>::KIND, |cx, given| {
        let value = given.value_for(cx, <T as FromRuby>::KIND)?;
        T::read(cx, value, &mut given.budget)
    };
    Gathered: Rest<T>, Kind::Rest, |cx, given| {
        let values = std::mem::take(&mut given.positional);
        values.iter().map(|&value| part(cx, value, &mut given.budget)).collect::<Result<_>>().map(Rest)
    };
    Gathered: Keywords<T>, Kind::Keywords, |cx, given| {
        let hash = given.keywords.map_or_else(|| cx.hash(), Ok)?;
        T::read(cx, hash.value(), &mut given.budget).map(Keywords)
    };
}

/// The bytes are those of a frozen string, which shares them if they are many.
macro_rules! strings {
    ($($type:ty, |$cx:ident, $string:ident| $take:expr;)*) => {$(
        impl Parameter<Borrowed> for &$type {
            const KIND: Kind = Kind::Required;
            type Source<'s> = &'s $type;
            type Guard<'g> = &'g $type;
            type Item<'i> = &'i $type;

            fn take<'s>($cx: &mut Cx<'s>, given: &mut Given<'s>) -> Result<&'s $type> {
                let $string = given.string($cx)?;
                $take
            }

            fn lock<'g>(_: &Cx<'_>, source: &'g mut Self::Source<'_>) -> Result<Self::Guard<'g>> {
                Ok(source)
            }

            fn lend<'i>(guard: &'i mut Self::Guard<'_>) -> Self::Item<'i> {
                guard
            }
        }
    )*};
}

strings! {
    [u8], |cx, string| Ok(string.stable_bytes(cx));
    str, |cx, string| host::for_rust(cx, string).and_then(|string| text(cx, string.stable_bytes(cx)));
}

impl<T: HostType> Parameter<Borrowed> for &T {
    const KIND: Kind = Kind::Required;
    type Source<'s> = Arc<Place<T>>;
    type Guard<'g> = PlaceRef<'g, T>;
    type Item<'i> = &'i T;

    fn take<'s>(cx: &mut Cx<'s>, given: &mut Given<'s>) -> Result<Self::Source<'s>> {
        instance::place_of(cx, given.next())
    }

    fn lock<'g>(cx: &Cx<'_>, source: &'g mut Self::Source<'_>) -> Result<Self::Guard<'g>> {
        instance::borrowed::<T, _>(cx, source.read())
    }

    fn lend<'i>(guard: &'i mut Self::Guard<'_>) -> Self::Item<'i> {
        guard.get()
    }
}

impl<T: HostType> Parameter<Borrowed> for &mut T {
    const KIND: Kind = Kind::Required;
    type Source<'s> = (Pinned<'s>, Arc<Place<T>>);
    type Guard<'g> = PlaceMut<'g, T>;
    type Item<'i> = &'i mut T;

    fn take<'s>(cx: &mut Cx<'s>, given: &mut Given<'s>) -> Result<Self::Source<'s>> {
        let object = given.next();
        let place = instance::place_of(cx, object)?;
        cx.check_frozen(object)?;
        Ok((object, place))
    }

    fn lock<'g>(cx: &Cx<'_>, (_, place): &'g mut Self::Source<'_>) -> Result<Self::Guard<'g>> {
        instance::borrowed::<T, _>(cx, place.write())
    }

    fn lend<'i>(guard: &'i mut Self::Guard<'_>) -> Self::Item<'i> {
        guard.get()
    }

    fn settle<'s>(cx: &mut Cx<'s>, (object, _): Self::Source<'s>) {
        instance::measure::<T>(cx, object);
    }
}

impl<P: Parameter<Borrowed>> Parameter<BorrowedIfGiven> for Option<P> {
    const KIND: Kind = Kind::Optional;
    type Source<'s> = Option<P::Source<'s>>;
    type Guard<'g> = Option<P::Guard<'g>>;
    type Item<'i> = Option<P::Item<'i>>;

    fn take<'s>(cx: &mut Cx<'s>, given: &mut Given<'s>) -> Result<Self::Source<'s>> {
        if given.positional.first().is_none_or(|value| value.is_nil()) {
            given.next();
            return Ok(None);
        }
        P::take(cx, given).map(Some)
    }

    fn lock<'g>(cx: &Cx<'_>, source: &'g mut Self::Source<'_>) -> Result<Self::Guard<'g>> {
        source.as_mut().map(|source| P::lock(cx, source)).transpose()
    }

    fn lend<'i>(guard: &'i mut Self::Guard<'_>) -> Self::Item<'i> {
        guard.as_mut().map(|guard| P::lend(guard))
    }

    fn settle<'s>(cx: &mut Cx<'s>, source: Self::Source<'s>) {
        source.into_iter().for_each(|source| P::settle(cx, source));
    }
}
