//! BasicObject, Kernel, `main`, and `nil`, `true` and `false`.

mod basic_object;
mod constants;
pub mod control;
pub mod copy;
pub mod eval;
mod features;
pub mod load;
pub mod object;
mod pattern;
pub mod stdlib;
mod variables;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[
    &basic_object::METHODS,
    &constants::NIL,
    &constants::TRUE,
    &constants::FALSE,
    &control::METHODS,
    &control::INTERNAL,
    &copy::METHODS,
    &eval::KERNEL,
    &eval::BASIC_OBJECT,
    &eval::MODULE,
    &eval::OBJECT,
    &load::METHODS,
    &object::METHODS,
    &pattern::METHODS,
    &variables::METHODS,
];

/// Gives `main` its singleton methods.
pub fn prepare_main(cx: &mut Cx<'_>) -> Result<()> {
    let singleton = cx.singleton_class(cx.main())?;
    object::MAIN.iter().try_for_each(|row| singleton.define_builtin(cx, row))
}

/// The arguments and block of the running native method, to be passed on.
pub fn forwarded<'s>(cx: &Cx<'s>, arguments: Rest<'s>, block: Option<Block<'s>>) -> Call<'s> {
    Call::new(arguments.0).keywords(cx.keywords_given() && !arguments.is_empty()).block(block)
}

/// Whether `name` is spelt as a local variable or a constant is.
pub fn is_identifier(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte == b'_' || byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

pub fn is_constant_name(name: &[u8]) -> bool {
    is_identifier(name) && String::from_utf8_lossy(name).starts_with(char::is_uppercase)
}
