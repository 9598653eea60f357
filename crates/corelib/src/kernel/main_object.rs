//! The singleton methods of `main`.

use crate::module::refinements::main_using;
use crate::prelude::*;
use crate::support::call::forwarded;

static METHODS: &[MethodRow] = &[
    leaf!("to_s", main_to_s),
    leaf!("inspect", main_to_s),
    method!("include", main_include).private(),
    method!("using", main_using).private(),
    method!("public", main_public).private(),
    method!("private", main_private).private(),
    method!("define_method", main_define_method).private(),
    method!("ruby2_keywords", main_ruby2_keywords).private(),
];

/// Gives `main` its singleton methods.
pub fn prepare_main(cx: &mut Cx<'_>) -> Result<()> {
    let singleton = cx.singleton_class(cx.main())?;
    METHODS.iter().try_for_each(|row| singleton.define_builtin(cx, row))
}

/// `main.to_s -> "main"`
fn main_to_s<'s>(_: &Cx<'s>, _: Value<'s>) -> Result<&'static str> {
    Ok("main")
}

/// The methods of `main` that act on Object, or on the module that `load` wraps a file in.
macro_rules! on_object {
    ($($function:ident => $name:expr,)*) => {$(
        fn $function<'s>(cx: &mut Cx<'s>, this: Value<'s>, rest: Rest<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
            let wrapper = cx.caller_nesting().pop().filter(|_| this != cx.main());
            cx.invoke(wrapper.unwrap_or(cx.module(class::OBJECT)), $name, forwarded(cx, rest, block))
        }
    )*};
}

on_object! {
    main_include => sym!("include"),
    main_public => sym!("public"),
    main_private => sym!("private"),
    main_define_method => sym!("define_method"),
    main_ruby2_keywords => sym!("ruby2_keywords"),
}
