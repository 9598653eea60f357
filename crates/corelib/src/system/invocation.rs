//! What the command's options set up before the main program runs.

use inlay_vm::bytecode::Switches;

use super::signal;
use crate::exception::report::BacktraceLimit;
use crate::io::path;
use crate::io::standard::standard;
use crate::kernel::{gems, load, stdlib};
use crate::os::{Bytes, Stream};
use crate::prelude::*;
use crate::support::call::forwarded;

pub static OBJECT: Topic = Topic::new(class::OBJECT, &[]).globals(&[
    GlobalRow::new("$-a").initially(|_| Ok(Value::FALSE)).read_only(),
    GlobalRow::new("$-l").initially(|_| Ok(Value::FALSE)).read_only(),
    GlobalRow::new("$-p").initially(|_| Ok(Value::FALSE)).read_only(),
]);

/// The body of a function that replaces `$_` with what its method of that name gives.
macro_rules! line_editor {
    ($name:expr) => {{
        fn edit<'s>(cx: &mut Cx<'s>, _: Value<'s>, rest: Rest<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
            let line = cx.last_line();
            if line.as_str().is_none() {
                return Err(cx.type_error(format!("$_ value need to be String ({} given)", cx.type_name(line))));
            }
            cx.invoke(line, sym!($name), forwarded(cx, rest, block)).inspect(|&edited| cx.set_last_line(edited))
        }
        (sym!($name), MethodRow::native($name, |cx, window| Signature::call(edit, cx, window), -1).private())
    }};
}

/// What `-n` and `-p` add to Kernel.
static LINE_EDITORS: &[(Sym, MethodRow)] =
    &[line_editor!("sub"), line_editor!("gsub"), line_editor!("chomp"), line_editor!("chop")];

/// The main program.
pub struct Program {
    pub name: String,
    pub text: Bytes,
    /// Where its Ruby starts, which `-x` moves on.
    pub start: usize,
    /// The name of its encoding where no magic comment says, if `-K` has given one.
    pub encoding: Option<&'static str>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Verbosity {
    None,
    #[default]
    Usual,
    All,
}

/// How the main program was started.
#[derive(Default)]
pub struct Invocation {
    pub arguments: Vec<Bytes>,
    pub load_path: Vec<Bytes>,
    pub libraries: Vec<Bytes>,
    pub standard_library: Option<Bytes>,
    pub disabled: gems::Disabled,
    /// Whether the program is a tool that `-S` has found, whose children are to run on Inlay too.
    pub is_tool: bool,
    pub switches: Switches,
    pub verbosity: Verbosity,
    /// Categories of warnings to turn on or off, in order.
    pub warnings: Vec<(String, bool)>,
    pub is_debugging: bool,
    pub backtrace_limit: Option<usize>,
    /// `$/`, if it is to change; it may change to `nil`.
    pub line_separator: Option<Option<Bytes>>,
    pub output_separator: Option<Bytes>,
    pub field_separator: Option<Bytes>,
    /// Present if files are edited in place.
    pub backup_extension: Option<Bytes>,
    pub external_encoding: Option<Bytes>,
    pub internal_encoding: Option<Bytes>,
    /// Globals to set, each to a string or else to `true`.
    pub variables: Vec<(Bytes, Option<Bytes>)>,
}

impl Invocation {
    /// Moves the arguments that look like options to the variables, as `-s` asks.
    pub fn take_variables(&mut self) {
        while self.arguments.first().is_some_and(|word| word.len() > 1 && word[0] == b'-') {
            let word = self.arguments.remove(0);
            if word == b"--" {
                break;
            }
            let mut parts = word[1..].splitn(2, |&byte| byte == b'=');
            let name = parts.next().unwrap_or_default().iter().map(|&byte| if byte == b'-' { b'_' } else { byte });
            self.variables.push(([b'$'].into_iter().chain(name).collect(), parts.next().map(Bytes::from)));
        }
    }
}

/// Sets `$0`, `ARGV`, `$LOAD_PATH` and the rest, and requires the libraries.
pub fn apply(cx: &mut Cx<'_>, program: &Program, invocation: &Invocation) -> Result<()> {
    signal::raise_on_stop_signals(cx);
    load::note_file(cx, program.name.as_bytes());
    cx.store_global(sym!("$0"), cx.string(&program.name)?);
    cx.register(sym!("%argv0"), cx.string(&program.name)?.frozen_copy(cx)?);
    *cx.state() = Switches { frozen_literals: invocation.switches.frozen_literals, ..Switches::default() };
    *cx.state() = BacktraceLimit(invocation.backtrace_limit);
    stdlib::choose(cx, invocation.standard_library.clone());
    gems::disable(cx, invocation.disabled)?;
    set_warnings(cx, invocation)?;
    set_up_lines(cx, invocation)?;
    set_encodings(cx, invocation)?;
    for argument in &invocation.arguments {
        append(cx, sym!("$*"), argument)?;
    }
    for folder in &invocation.load_path {
        let folder = if cx.os().is_unconfined() { path::absolute(cx, folder, None)? } else { folder.clone() };
        append(cx, sym!("$LOAD_PATH"), &folder)?;
    }
    for (name, value) in &invocation.variables {
        let value = value.as_ref().map_or(Ok(Value::TRUE), |value| cx.string(value).map(Str::value))?;
        cx.set_global(cx.intern(name)?, value)?;
    }
    if invocation.is_tool && cx.os().is_unconfined() {
        cx.call(cx.main(), sym!("require"), &[cx.string("inlay/tools")?.value()])?;
    }
    for library in &invocation.libraries {
        cx.call(cx.main(), sym!("require"), &[cx.string(library)?.value()])?;
    }
    Ok(())
}

fn append(cx: &mut Cx<'_>, global: Sym, item: &[u8]) -> Result<()> {
    cx.global(global).and_then(|list| cx.to_ary(list))?.push(cx, cx.string(item)?)
}

fn set_encodings(cx: &mut Cx<'_>, invocation: &Invocation) -> Result<()> {
    let encodings = [
        (sym!("default_external="), &invocation.external_encoding),
        (sym!("default_internal="), &invocation.internal_encoding),
    ];
    for (setter, name) in encodings {
        if let Some(name) = name {
            cx.call(cx.module(class::ENCODING), setter, &[cx.string(name)?.value()])?;
        }
    }
    if invocation.internal_encoding.is_some() {
        for stream in [Stream::Input, Stream::Output, Stream::Error] {
            standard(cx, stream).and_then(|io| cx.call(io, sym!("set_encoding"), &[Value::NIL]))?;
        }
    }
    Ok(())
}

fn set_warnings(cx: &mut Cx<'_>, invocation: &Invocation) -> Result<()> {
    match invocation.verbosity {
        Verbosity::None => cx.store_global(sym!("$VERBOSE"), Value::NIL),
        Verbosity::Usual => {}
        Verbosity::All => cx.store_global(sym!("$VERBOSE"), Value::TRUE),
    }
    if invocation.is_debugging {
        [sym!("$DEBUG"), sym!("$VERBOSE")].into_iter().for_each(|global| cx.store_global(global, Value::TRUE));
    }
    for (category, is_on) in &invocation.warnings {
        let arguments = [cx.intern(category.as_bytes())?.into(), (*is_on).into()];
        if let Err(error) = cx.call(cx.module(class::WARNING), sym!("[]="), &arguments) {
            cx.rescue(error, class::ARGUMENT_ERROR)?;
            cx.warn(format!("unknown warning category: '{category}'"))?;
        }
    }
    Ok(())
}

/// Acts on the options for filters: `-n`, `-p`, `-a`, `-l`, `-0`, `-F` and `-i`.
fn set_up_lines(cx: &mut Cx<'_>, invocation: &Invocation) -> Result<()> {
    let Switches { loops, prints, splits, chomps, .. } = invocation.switches;
    for (global, is_on) in [(sym!("$-a"), splits), (sym!("$-l"), chomps), (sym!("$-p"), prints)] {
        if is_on {
            cx.store_global(global, Value::TRUE);
        }
    }
    if loops || prints {
        for (name, row) in LINE_EDITORS {
            cx.module(class::KERNEL).define_builtin(cx, row)?;
            cx.module(class::KERNEL).copy_to_singleton(cx, *name)?;
        }
    }
    let texts = [
        (sym!("$/"), invocation.line_separator.clone()),
        (sym!("$\\"), invocation.output_separator.clone().map(Some)),
        (sym!("$-i"), invocation.backup_extension.clone().map(Some)),
    ];
    for (global, text) in texts.into_iter().filter_map(|(global, text)| Some((global, text?))) {
        let text = text.map(|text| cx.string(text)?.frozen_copy(cx)).transpose()?;
        cx.store_global(global, cx.value(text)?);
    }
    if let Some(pattern) = invocation.field_separator.as_ref().filter(|pattern| !pattern.is_empty()) {
        let pattern = cx.call(cx.module(class::REGEXP), sym!("new"), &[cx.string(pattern)?.value()])?;
        cx.store_global(sym!("$;"), pattern);
    }
    Ok(())
}

/// Makes an object that reads a string as an IO reads a file.
pub type OpenText = for<'s> fn(&mut Cx<'s>, Str<'s>) -> Result<Value<'s>>;

/// Defines `DATA` as the program's text from `offset` on: its file if that can be read again, or else the text itself.
pub fn define_data(cx: &mut Cx<'_>, program: &Program, offset: usize, open_text: OpenText) -> Result<()> {
    let object = cx.module(class::OBJECT);
    let is_file = program.name != "-" && cx.os().metadata(program.name.as_bytes()).is_ok_and(|found| found.is_file());
    let data = if is_file {
        cx.new_instance(cx.module(class::FILE), Call::new(&[cx.string(&program.name)?.value()]))?
    } else {
        let text = cx.string(&program.text)?.frozen_copy(cx)?;
        open_text(cx, text)?
    };
    cx.call(data, sym!("seek"), &[cx.value(offset)?])?;
    object.set_constant(cx, sym!("DATA"), data)
}
