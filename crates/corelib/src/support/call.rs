//! The arguments and block that a native method was given.

use crate::prelude::*;

/// The arguments and block of the running native method, to be passed on.
pub fn forwarded<'s>(cx: &Cx<'s>, arguments: Rest<'s>, block: Option<Block<'s>>) -> Call<'s> {
    Call::new(arguments.0).keywords(cx.keywords_given() && !arguments.is_empty()).block(block)
}

/// The block of a method that makes a Proc of it.
pub fn expect_block<'s>(cx: &Cx<'s>, block: Option<Block<'s>>) -> Result<Block<'s>> {
    block.ok_or_else(|| cx.argument_error("tried to create Proc object without a block"))
}

/// An optional argument, with `nil` taken as absent.
pub fn given(argument: Option<Value<'_>>) -> Option<Value<'_>> {
    argument.filter(|value| !value.is_nil())
}
