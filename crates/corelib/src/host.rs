//! What a host needs to start a program and to see it end.

use std::io::Write;

pub use crate::exception::report::{backtrace_lines, uncaught};
pub use crate::kernel::load::set_supplier;
pub use crate::os::{
    Folder, Grants, Right, describe as describe_io_error, flush_all as flush, grant, grant_everything, set_error_output,
};
use crate::prelude::*;
pub use crate::system::ending::{describe_halt, finish, finish_entry};
use crate::system::invocation;
pub use crate::system::invocation::{Invocation, Program, Verbosity, define_data};
pub use crate::system::process::description;
pub use crate::system::prompt::{completions, locals as prompt_locals, run_entry};
use crate::{kernel, os};

/// Does the little that a new VM needs and that cannot be static. Standard output goes to `output` if there is one.
pub fn prepare(cx: &mut Cx<'_>, output: Option<Box<dyn Write + Send>>) -> Result<()> {
    output.into_iter().for_each(|output| os::set_output(cx, output));
    cx.singleton_class(cx.module(class::WARNING))?.include(cx, cx.module(class::WARNING))?;
    kernel::prepare_main(cx)
}

/// Prepares a new VM to run `program` as the command does.
pub fn start(cx: &mut Cx<'_>, program: &Program, invocation: &Invocation) -> Result<()> {
    prepare(cx, None)?;
    invocation::apply(cx, program, invocation)
}

/// `text` in UTF-8. Binary and US-ASCII strings are taken to hold that already.
pub fn for_rust<'s>(cx: &mut Cx<'s>, text: Str<'s>) -> Result<Str<'s>> {
    match text.encoding(cx) {
        Encoding::UTF_8 | Encoding::US_ASCII | Encoding::BINARY => Ok(text),
        _ => crate::encoding::convert(cx, text, Encoding::UTF_8),
    }
}
