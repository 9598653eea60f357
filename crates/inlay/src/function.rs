//! The closures that Ruby can call, and how each kind is kept.

use std::sync::{Arc, Mutex, PoisonError};

use inlay_vm::{Result, Value as Pinned};

use crate::Context;
use crate::parameter::{Given, Parameter};

/// A closure or function that Ruby can call. `Parameters` is inferred, and `Output` is what it returns.
///
/// It may take `&mut` [`Context`] first, and must then be `Fn`, since Ruby may call it again meanwhile. Otherwise it
/// can be `FnMut`. Up to eight parameters follow, whose types must be written out:
///
/// | Type | Takes |
/// |---|---|
/// | A [`FromRuby`](crate::FromRuby) type | One argument |
/// | `&str`, `&[u8]` | A String, borrowed for the call |
/// | `&T` or `&mut T` of a [`HostType`](crate::HostType) | An instance of its class, borrowed for the call |
/// | `Option` of any of those | `nil` or that, which may be left out if no required argument follows |
/// | [`Rest<T>`](crate::Rest) | The remaining arguments, so it comes after those above |
/// | [`Keywords<T>`](crate::Keywords) | The keywords |
/// | [`Block`](crate::Block) or `Option<Block>` | The block |
///
/// To raise, return a `Result`: see [`IntoRuby`](crate::IntoRuby). A panic stops the script as a limit does, and then
/// goes on from the host's outer call. `Fiber.yield` across a host function is a `FiberError`.
pub trait HostFunction<Parameters, Output>: Invoke<Parameters, Output> {}

impl<F: Invoke<Parameters, Output>, Parameters, Output> HostFunction<Parameters, Output> for F {}

/// A [`HostFunction`] that is `Fn` and `Sync`, so that the copies of an [`Image`](crate::Image) can call it at once.
///
/// Copies share each function, with whatever it has captured. Without this they take turns at it, which is slow if it
/// is. One that takes a [`Context`] could keep the others waiting on a script, so an image refuses it unless it is
/// wrapped in this.
#[derive(Clone, Copy, Debug)]
pub struct Shared<F>(pub F);

type Window<'s> = &'s [Pinned<'s>];

/// It cannot be named from outside, so the VM's types stay out of the public interface.
pub trait Invoke<Parameters, Output>: Send + 'static {
    #[doc(hidden)]
    type Kept: Send + 'static;

    #[doc(hidden)]
    fn keep(self) -> Self::Kept;
    #[doc(hidden)]
    fn share(kept: &Self::Kept) -> Option<Self::Kept>;
    #[doc(hidden)]
    fn invoke<'s>(kept: &Self::Kept, context: &mut Context<'s>, window: Window<'s>, is_method: bool) -> Result<Output>;
}

/// A function that can be called through a shared reference.
pub trait Reentrant<Parameters, Output>: Send + 'static {
    fn call_with<'s>(&self, context: &mut Context<'s>, window: Window<'s>, is_method: bool) -> Result<Output>;
}

/// Marks the parameters of a function that takes a context.
pub struct WithContext<Parameters>(Parameters);

impl<F: Reentrant<WithContext<P>, Output>, P, Output> Invoke<WithContext<P>, Output> for F {
    type Kept = F;

    fn keep(self) -> F {
        self
    }

    fn share(_: &F) -> Option<F> {
        None
    }

    fn invoke<'s>(kept: &F, context: &mut Context<'s>, window: Window<'s>, is_method: bool) -> Result<Output> {
        kept.call_with(context, window, is_method)
    }
}

impl<F: Reentrant<P, Output> + Sync, P, Output> Invoke<Shared<P>, Output> for Shared<F> {
    type Kept = Arc<F>;

    fn keep(self) -> Arc<F> {
        Arc::new(self.0)
    }

    fn share(kept: &Arc<F>) -> Option<Arc<F>> {
        Some(Arc::clone(kept))
    }

    fn invoke<'s>(kept: &Arc<F>, context: &mut Context<'s>, window: Window<'s>, is_method: bool) -> Result<Output> {
        kept.call_with(context, window, is_method)
    }
}

/// A function's first bound lets its parameters be inferred, and the second lets them be borrowed for just the call.
macro_rules! invoke {
    ($(($($type:ident $how:ident $name:ident)*))*) => {$(
        impl<Function, Output, $($type: Parameter<$how>, $how),*> Invoke<fn($($type, $how),*), Output> for Function
        where
            Function: FnMut($($type),*) -> Output + FnMut($($type::Item<'_>),*) -> Output + Send + 'static,
        {
            type Kept = Arc<Mutex<Function>>;

            fn keep(self) -> Self::Kept {
                Arc::new(Mutex::new(self))
            }

            fn share(kept: &Self::Kept) -> Option<Self::Kept> {
                Some(Arc::clone(kept))
            }

            fn invoke<'s>(kept: &Self::Kept, context: &mut Context<'s>, window: Window<'s>, is_method: bool) -> Result<Output> {
                // No Ruby runs under the lock. After a panic the host has heard of it already.
                let function = || kept.lock().unwrap_or_else(PoisonError::into_inner);
                invoke!(@call context, window, is_method, (&mut *function()), [], $($type $name)*)
            }
        }

        impl<Function, Output, $($type: Parameter<$how>, $how),*> Reentrant<fn($($type, $how),*), Output> for Function
        where
            Function: Fn($($type),*) -> Output + Fn($($type::Item<'_>),*) -> Output + Send + 'static,
        {
            fn call_with<'s>(&self, context: &mut Context<'s>, window: Window<'s>, is_method: bool) -> Result<Output> {
                invoke!(@call context, window, is_method, (self), [], $($type $name)*)
            }
        }

        impl<Function, Output, $($type: Parameter<$how>, $how),*> Reentrant<WithContext<fn($($type, $how),*)>, Output>
            for Function
        where
            Function: Fn(&mut Context<'_>, $($type),*) -> Output,
            Function: Fn(&mut Context<'_>, $($type::Item<'_>),*) -> Output + Send + 'static,
        {
            fn call_with<'s>(&self, context: &mut Context<'s>, window: Window<'s>, is_method: bool) -> Result<Output> {
                invoke!(@call context, window, is_method, (self), [First first (&mut *context)], $($type $name)*)
            }
        }
    )*};
    (
        @call $context:ident, $window:ident, $is_method:ident, ($function:expr),
        [$($first_type:ident $first:ident ($first_value:expr))?], $($type:ident $name:ident)*
    ) => {{
        fn call<Output, $($first_type,)? $($type),*>(
            mut function: impl FnMut($($first_type,)? $($type),*) -> Output,
            ($($first,)? $($name,)*): ($($first_type,)? $($type,)*),
        ) -> Output {
            function($($first,)? $($name),*)
        }
        let mut _given = Given::new(&$context.cx, $window, $is_method, &[$($type::KIND),*])?;
        $(let mut $name = $type::take(&mut $context.cx, &mut _given)?;)*
        let output = {
            $(let mut $name = $type::lock(&$context.cx, &mut $name)?;)*
            call($function, ($($first_value,)? $($type::lend(&mut $name),)*))
        };
        $($type::settle(&mut $context.cx, $name);)*
        Ok(output)
    }};
}

invoke! {
    ()
    (A HowA a)
    (A HowA a B HowB b)
    (A HowA a B HowB b C HowC c)
    (A HowA a B HowB b C HowC c D HowD d)
    (A HowA a B HowB b C HowC c D HowD d E HowE e)
    (A HowA a B HowB b C HowC c D HowD d E HowE e F HowF f)
    (A HowA a B HowB b C HowC c D HowD d E HowE e F HowF f G HowG g)
    (A HowA a B HowB b C HowC c D HowD d E HowE e F HowF f G HowG g H HowH h)
}
