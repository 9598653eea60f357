//! What `lib/inlay/ruby_vm.rb` needs of the compiler.

use inlay_vm::bytecode::{Role, node_mark};

use crate::exception::location::line_of;
use crate::numeric::CInt;
use crate::prelude::*;

pub static OBJECT: Topic =
    Topic::new(class::OBJECT, &[]).constants(&[ConstantRow::autoload("RubyVM", "inlay/ruby_vm")]);

pub const METHODS: &[MethodRow] =
    &[method!("check_syntax", check_syntax).private_singleton(), method!("stands_at?", stands_at).private_singleton()];

/// `check_syntax(source, file, line) -> nil`
fn check_syntax<'s>(cx: &mut Cx<'s>, _: Value<'s>, source: Str<'s>, file: Str<'s>, CInt(line): CInt) -> Result<()> {
    let mut text = ByteBuffer::new();
    text.extend_from_slice(cx, source.bytes(cx))?;
    let (file, encoding) = (file.text(cx).into_owned(), source.encoding(cx));
    cx.compile(EvalSource { text: &text, file: &file, line, encoding }, Role::Main).map(drop)
}

/// `stands_at?(location, start, end) -> bool or nil`: whether it may be at the node between those offsets. It is
/// `nil` for a method or block that has not begun, as when its arguments are wrong.
fn stands_at<'s>(cx: &mut Cx<'s>, _: Value<'s>, location: Value<'s>, start: i64, end: i64) -> Result<Option<bool>> {
    Ok(line_of(cx, location)?.mark().map(|mark| mark == node_mark(start as u32, end as u32)))
}
