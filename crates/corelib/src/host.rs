//! What a host needs to start a program and to see it end.

pub use crate::exception::report::{backtrace_lines, uncaught};
pub use crate::exception::spelling::close_names;
pub use crate::image::{KEEPERS_OF_HASH_CODES, allow_clones, carry, carry_state, prepare as prepare_image};
use crate::kernel;
pub use crate::kernel::load::{Supplied, set_supplier};
pub use crate::kernel::sources::{note_source, source_of};
use crate::library::{self, Libraries};
pub use crate::os::network::Endpoints;
pub use crate::os::{Folder, Grants, HostClock, Right, describe as describe_io_error};
use crate::prelude::*;
pub use crate::random::set_seed;
use crate::structs;
pub use crate::system::ending::{Ending, describe_halt, finish, finish_entry};
pub use crate::system::invocation::{Invocation, Program, Verbosity, define_data};
pub use crate::system::process::description;
pub use crate::system::prompt::{completions, locals as prompt_locals, run_entry};
use crate::system::{ending, invocation};
pub use crate::thread::futures::{check_can_wait, wait_for};

/// Does the little that a new VM needs and that cannot be static.
pub fn prepare(cx: &mut Cx<'_>, libraries: Libraries) -> Result<()> {
    library::offer(cx, libraries);
    cx.singleton_class(cx.module(class::WARNING))?.include(cx, cx.module(class::WARNING))?;
    kernel::prepare_main(cx)
}

/// Replaces the grants, and puts the folders to `require` from on `$LOAD_PATH`.
pub fn grant(cx: &mut Cx<'_>, grants: Grants) -> Result<()> {
    for folder in grants.load_path() {
        let load_path = cx.global(sym!("$LOAD_PATH")).and_then(|list| cx.to_ary(list))?;
        if !load_path.items(cx).iter().filter_map(|known| known.as_str()).any(|known| known.bytes(cx) == folder) {
            load_path.push(cx, cx.string(folder)?)?;
        }
    }
    cx.os().grant(grants);
    Ok(())
}

/// Ends a call: writes what is buffered, sees to the children, and reports a write that has failed unseen.
#[inline]
pub fn flush(cx: &Cx<'_>) -> std::io::Result<()> {
    cx.os().settle(&|| ending::is_late(cx))
}

/// Prepares a new VM to run `program` as the command does.
pub fn start(cx: &mut Cx<'_>, libraries: Libraries, program: &Program, invocation: &Invocation) -> Result<()> {
    prepare(cx, libraries)?;
    invocation::apply(cx, program, invocation)
}

/// The folder that has the tools of the installed Ruby, which is the one with `standard_library` if that is given.
pub fn installed_programs(cx: &mut Cx<'_>, standard_library: Option<Vec<u8>>) -> Result<Option<Vec<u8>>> {
    kernel::stdlib::choose(cx, standard_library);
    kernel::stdlib::programs(cx)
}

/// `text` in UTF-8. Binary and US-ASCII strings are taken to hold that already.
pub fn for_rust<'s>(cx: &mut Cx<'s>, text: Str<'s>) -> Result<Str<'s>> {
    match text.encoding(cx) {
        Encoding::UTF_8 | Encoding::US_ASCII | Encoding::BINARY => Ok(text),
        _ => crate::encoding::convert(cx, text, Encoding::UTF_8),
    }
}

/// The members of a Struct or a Data as a Hash, the elements of a Set as an Array, and any other value as it is.
pub fn as_plain_data<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Value<'s>> {
    if cx.is_a(value, class::SET) {
        let Some(table) = cx.ivar(value, sym!("%table")).as_hash() else { return Ok(cx.array(&[])?.value()) };
        return Ok(cx.array_of(table.to_buffer(cx)?.iter().map(|&(element, _)| element))?.value());
    }
    if !cx.is_a(value, class::STRUCT) && !cx.is_a(value, class::DATA) {
        return Ok(value);
    }
    let members = cx.hash()?;
    for (index, name) in structs::common::names(cx, value).into_iter().enumerate() {
        members.insert(cx, name, structs::common::member(cx, value, index))?;
    }
    Ok(members.value())
}
