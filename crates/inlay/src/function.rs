//! From a Rust closure to the body of a Ruby method.

use inlay_vm::{Cx, HostFn, Result, Value as Pinned};

use crate::parameter::{Given, Parameter};
use crate::{Context, panics};

/// A closure or function that Ruby can call. `Parameters` is inferred, and `Output` is what it returns.
///
/// It may take `&mut` [`Context`] first, and then up to eight parameters, whose types must be written out:
///
/// | Type | Takes |
/// |---|---|
/// | A [`FromRuby`](crate::FromRuby) type, other than a host type | One argument |
/// | `&T` or `&mut T` of a [`HostType`](crate::HostType) | An instance of its class, borrowed for the call |
/// | `Option<T>` | `nil` or a `T`, which may be left out if no required argument follows |
/// | [`Rest<T>`](crate::Rest) | The remaining arguments, so it comes after those above |
/// | [`Keywords<T>`](crate::Keywords) | The keywords |
/// | [`Block`](crate::Block) or `Option<Block>` | The block |
///
/// To raise, return a `Result`: see [`IntoRuby`](crate::IntoRuby). A panic stops the script as a limit does, and then
/// goes on from the host's outer call. `Fiber.yield` across a host function is a `FiberError`.
pub trait HostFunction<Parameters, Output>: Invoke<Parameters, Output> {}

impl<F: Invoke<Parameters, Output>, Parameters, Output> HostFunction<Parameters, Output> for F {}

/// It cannot be named from outside, so the VM's types stay out of the public interface.
pub trait Invoke<Parameters, Output>: Send + 'static {
    #[doc(hidden)]
    fn invoke<'s>(&self, context: &mut Context<'s>, window: &'s [Pinned<'s>], is_method: bool) -> Result<Output>;
}

/// Marks the parameters of a function that takes a context.
pub struct WithContext;

/// The method body that calls `function`, and has `finish` make its value from the receiver and the output.
pub(crate) fn body<P, R: 'static>(
    function: impl HostFunction<P, R>,
    is_method: bool,
    finish: for<'s> fn(&mut Cx<'s>, Pinned<'s>, R) -> Result<Pinned<'s>>,
) -> Box<HostFn> {
    Box::new(move |cx, window| {
        let outcome = panics::catch(|| {
            let mut context = Context::new(cx.reborrow(), window[0]);
            let output = function.invoke(&mut context, window, is_method)?;
            context.resume()?;
            finish(cx, window[0], output)
        });
        outcome.unwrap_or_else(|payload| Err(panics::halt(cx, payload)))
    })
}

/// The first `Fn` bound lets the parameters be inferred, and the second lets them be borrowed for just the call.
macro_rules! invoke {
    ($(($($type:ident $name:ident)*))*) => {$(
        impl<Function, Output, $($type: Parameter),*> Invoke<fn($($type),*), Output> for Function
        where
            Function: Fn($($type),*) -> Output + Fn($($type::Item<'_>),*) -> Output + Send + 'static,
        {
            fn invoke<'s>(&self, context: &mut Context<'s>, window: &'s [Pinned<'s>], is_method: bool) -> Result<Output> {
                fn call<Output, $($type),*>(function: impl Fn($($type),*) -> Output, ($($name,)*): ($($type,)*)) -> Output {
                    function($($name),*)
                }
                invoke!(@lock context, window, is_method, $($type $name)*);
                Ok(call(self, ($($type::lend(&mut $name),)*)))
            }
        }

        impl<Function, Output, $($type: Parameter),*> Invoke<(WithContext, fn($($type),*)), Output> for Function
        where
            Function: Fn(&mut Context<'_>, $($type),*) -> Output,
            Function: Fn(&mut Context<'_>, $($type::Item<'_>),*) -> Output + Send + 'static,
        {
            fn invoke<'s>(&self, context: &mut Context<'s>, window: &'s [Pinned<'s>], is_method: bool) -> Result<Output> {
                fn call<First, Output, $($type),*>(
                    function: impl Fn(First, $($type),*) -> Output,
                    (first, $($name,)*): (First, $($type,)*),
                ) -> Output {
                    function(first, $($name),*)
                }
                invoke!(@lock context, window, is_method, $($type $name)*);
                Ok(call(self, (context, $($type::lend(&mut $name),)*)))
            }
        }
    )*};
    (@lock $context:ident, $window:ident, $is_method:ident, $($type:ident $name:ident)*) => {
        let mut _given = Given::new(&$context.cx, $window, $is_method, &[$($type::KIND),*])?;
        $(let mut $name = $type::take(&mut $context.cx, &mut _given)?;)*
        $(let mut $name = $type::lock(&$context.cx, &mut $name)?;)*
    };
}

invoke! {
    ()
    (A a)
    (A a B b)
    (A a B b C c)
    (A a B b C c D d)
    (A a B b C c D d E e)
    (A a B b C c D d E e F f)
    (A a B b C c D d E e F f G g)
    (A a B b C c D d E e F f G g H h)
}
