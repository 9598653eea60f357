//! From the signature of a function that takes `&Cx` to a leaf: a method that most calls run with no frame.

use super::signature::{FromValue, IntoValue, Param, Signature};
use crate::class::{Cx, LeafResult, MOST_LEAF_ARGUMENTS, Result};
use crate::code::Unwinding;
use crate::value::Value;

/// A function that can be a leaf. `Types` is its receiver, parameters and result.
pub trait LeafSignature<'s, Types> {
    const ARITY: i8;

    fn call(self, cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>>;

    fn call_frameless(self, cx: Cx<'s>, this: Value<'s>, arguments: [Value<'s>; MOST_LEAF_ARGUMENTS]) -> LeafResult;
}

pub const fn leaf_arity_of<'s, Types, F: LeafSignature<'s, Types>>(_: &F) -> i8 {
    F::ARITY
}

/// Runs a leaf's body, which gives `None` if an argument is not of the right type as it is.
#[inline(always)]
fn run<'s>(cx: &Cx<'s>, body: impl FnOnce() -> Option<Result<Value<'s>>>) -> LeafResult {
    let pins = cx.vm().stack.pin_count();
    let outcome = body();
    cx.vm().stack.unpin_to(pins);
    match outcome {
        Some(Ok(value)) => LeafResult(value.bits()),
        Some(Err(_)) => withdraw_error(cx),
        None => LeafResult(0),
    }
}

/// An exception lacks the leaf's frame in its backtrace, so it is dropped, and the call made again with one.
#[cold]
fn withdraw_error(cx: &Cx<'_>) -> LeafResult {
    if !matches!(cx.vm().stack.unwinding(), Unwinding::Halt(_)) {
        cx.vm().stack.take_unwinding();
    }
    LeafResult(0)
}

macro_rules! leaf_signatures {
    ($(($($param:ident)*))*) => {$(
        #[allow(non_snake_case)]
        impl<'s, F, This, Output, $($param),*> LeafSignature<'s, (This, Output, $($param),*)> for F
        where
            F: FnOnce(&Cx<'s>, This, $($param),*) -> Result<Output>,
            This: FromValue<'s>,
            Output: IntoValue<'s>,
            $($param: Param<'s>,)*
        {
            const ARITY: i8 = if false $(|| $param::REQUIRED == 0)* { -1 } else { 0 $(+ $param::REQUIRED as i8)* };

            fn call(self, cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>> {
                let framed = |cx: &mut Cx<'s>, this: This, $($param: $param),*| self(cx, this, $($param),*);
                Signature::call(framed, cx, window)
            }

            #[inline(always)]
            fn call_frameless(
                self,
                cx: Cx<'s>,
                this: Value<'s>,
                arguments: [Value<'s>; MOST_LEAF_ARGUMENTS],
            ) -> LeafResult {
                run(&cx, || {
                    let (this, mut arguments) = (This::as_it_is(&cx, this)?, arguments.into_iter());
                    $(let $param = $param::take_as_it_is(&cx, arguments.next()?)?;)*
                    if arguments.next().is_some_and(|extra| !extra.is_absent()) {
                        return None;
                    }
                    Some(self(&cx, this, $($param),*).and_then(|output| output.into_value(&cx)))
                })
            }
        }
    )*};
}

leaf_signatures! { () (A) (A B) }
