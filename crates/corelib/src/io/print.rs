//! `puts`, `print` and `p`. They write through `write`, unless it is the built-in one.

use super::stream::Io;
use crate::numeric::number::low_byte;
use crate::prelude::*;

pub static KERNEL: Topic = Topic::new(
    class::KERNEL,
    &[
        method!("puts", kernel_puts).module_function(),
        method!("print", kernel_print).module_function(),
        method!("p", p).module_function(),
        method!("__default_to_s", default_to_s),
    ],
);

pub static IO: Topic = Topic::new(class::IO, WRITING);

/// The methods that need only `write`, for IO and whatever is like it.
pub const WRITING: &[MethodRow] = &[
    method!("puts", puts),
    method!("print", print),
    method!("printf", print_formatted),
    method!("putc", put_character),
    method!("<<", append),
];

/// Does what [`write_to`] does, with no call, if the port is of a kind that it knows. Returns whether it was.
type DirectWriter = fn(&mut Cx<'_>, Value<'_>, Str<'_>, bool) -> Result<bool>;

#[derive(Clone, Default)]
pub struct Direct(Option<DirectWriter>);

/// Has `writer` try each port that is not an IO and whose `write` is built in.
pub fn set_direct_writer(cx: &Cx<'_>, writer: DirectWriter) {
    cx.state::<Direct>().0 = Some(writer);
}

/// Writes `text` to `port`, and then a newline if `ends_line`.
pub fn write_to(cx: &mut Cx<'_>, port: Value<'_>, text: Str<'_>, ends_line: bool) -> Result<()> {
    if cx.is_builtin(port, sym!("write")) {
        if let Some(io) = Io::of(cx, port) {
            return io.write(cx, text, ends_line).map(drop);
        }
        let direct = cx.state::<Direct>().0;
        if let Some(write) = direct
            && write(cx, port, text, ends_line)?
        {
            return Ok(());
        }
    }
    if !ends_line {
        return cx.call(port, sym!("write"), &[text.value()]).map(drop);
    }
    // A `write` that can take the whole line gets it in one call.
    let takes_one = cx.find_method(port, sym!("write")).is_some_and(|write| write.arity(cx) == 1);
    let line = [text.value(), cx.string("\n")?.value()];
    line.chunks(if takes_one { 1 } else { 2 }).try_for_each(|parts| cx.call(port, sym!("write"), parts).map(drop))
}

/// `Kernel#puts(*objects) -> nil`
fn kernel_puts<'s>(cx: &mut Cx<'s>, this: Value<'s>, objects: Rest<'s>) -> Result<()> {
    let port = cx.global(sym!("$stdout"))?;
    if port == this || cx.is_builtin(port, sym!("puts")) {
        return puts(cx, port, objects);
    }
    cx.call(port, sym!("puts"), &objects).map(drop)
}

/// `puts(*objects) -> nil`
fn puts<'s>(cx: &mut Cx<'s>, port: Value<'s>, objects: Rest<'s>) -> Result<()> {
    if objects.is_empty() {
        let newline = cx.string("\n")?;
        return write_to(cx, port, newline, false);
    }
    objects.iter().try_for_each(|&object| put_line(cx, port, object))
}

fn put_line(cx: &mut Cx<'_>, port: Value<'_>, object: Value<'_>) -> Result<()> {
    cx.check_stack()?;
    let list = if object.as_str().is_some() || object.is_immediate() { None } else { cx.try_to_ary(object)? };
    let Some(list) = list else {
        let text = cx.to_s(object)?;
        return write_to(cx, port, text, !text.bytes(cx).ends_with(b"\n"));
    };
    let printed = cx.guard_recursion(sym!("puts"), list, Value::NIL, |cx| {
        let mut index = 0;
        while index < list.len(cx) {
            cx.scope(|cx| list.get(cx, index).map_or(Ok(()), |item| put_line(cx, port, item)))?;
            cx.poll()?;
            index += 1;
        }
        Ok(())
    })?;
    if printed.is_none() {
        let cycle = cx.string("[...]")?;
        write_to(cx, port, cycle, true)?;
    }
    Ok(())
}

/// `Kernel#print(*objects) -> nil`
fn kernel_print<'s>(cx: &mut Cx<'s>, _: Value<'s>, objects: Rest<'s>) -> Result<()> {
    let port = cx.global(sym!("$stdout"))?;
    print(cx, port, objects)
}

/// `print(*objects) -> nil`
fn print<'s>(cx: &mut Cx<'s>, port: Value<'s>, objects: Rest<'s>) -> Result<()> {
    let last_line = if objects.is_empty() { Some(cx.global(sym!("$_"))?) } else { None };
    let (between, after) = (cx.global(sym!("$,"))?.as_str(), cx.global(sym!("$\\"))?.as_str());
    for (index, &object) in objects.iter().chain(&last_line).enumerate() {
        if let Some(between) = between.filter(|_| index > 0) {
            write_to(cx, port, between, false)?;
        }
        let text = cx.to_s(object)?;
        write_to(cx, port, text, false)?;
    }
    after.map_or(Ok(()), |after| write_to(cx, port, after, false))
}

/// `printf(format, *objects) -> nil`
fn print_formatted<'s>(cx: &mut Cx<'s>, port: Value<'s>, arguments: Rest<'s>) -> Result<()> {
    if arguments.is_empty() {
        return Ok(());
    }
    let text = cx.call(cx.module(class::KERNEL), sym!("format"), &arguments).and_then(|text| cx.to_s(text))?;
    write_to(cx, port, text, false)
}

/// `putc(string or integer) -> the same`
fn put_character<'s>(cx: &mut Cx<'s>, port: Value<'s>, character: Value<'s>) -> Result<Value<'s>> {
    let text = match character.as_str() {
        Some(text) => text.substring(cx, 0..text.byte_offset(cx, 1).unwrap_or(0))?,
        None => low_byte(cx, character).and_then(|byte| cx.string_in(Encoding::BINARY, [byte]))?,
    };
    write_to(cx, port, text, false).map(|()| character)
}

/// `self << object -> self`
fn append<'s>(cx: &mut Cx<'s>, port: Value<'s>, object: Value<'s>) -> Result<Value<'s>> {
    match object.as_str() {
        Some(text) => write_to(cx, port, text, false).map(|()| port),
        None => cx.call(port, sym!("write"), &[object]).map(|_| port),
    }
}

/// `p(*objects) -> nil, the object, or an Array of them`
fn p<'s>(cx: &mut Cx<'s>, _: Value<'s>, objects: Rest<'s>) -> Result<Value<'s>> {
    for &object in objects.iter() {
        let (text, port) = (cx.inspect(object)?, cx.global(sym!("$stdout"))?);
        write_to(cx, port, text, true)?;
        if let Some(file) = Io::of(cx, port).filter(|file| file.state(cx).standard.is_none() && !file.is_closed(cx)) {
            file.flush(cx)?;
        }
    }
    Ok(match *objects {
        [] => Value::NIL,
        [only] => only,
        _ => cx.array(&objects)?.value(),
    })
}

/// `__default_to_s(object) -> String`
fn default_to_s<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<String> {
    Ok(cx.default_to_s(object))
}
