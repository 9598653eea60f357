//! Running strings and blocks in another context: `eval`, `instance_eval` and `class_eval`.

use crate::io::path;
use crate::numeric::CInt;
use crate::prelude::*;
use crate::support::call::forwarded;

pub static KERNEL: Topic = Topic::new(
    class::KERNEL,
    &[
        method!("eval", eval).module_function(),
        method!("binding", binding).module_function(),
        method!("local_variables", local_variables).module_function(),
        method!("__dir__", folder).module_function(),
    ],
);

pub static BASIC_OBJECT: Topic = Topic::new(
    class::BASIC_OBJECT,
    &[method!("instance_eval", instance_eval), method!("instance_exec", instance_exec)],
);

pub static MODULE: Topic = Topic::new(
    class::MODULE,
    &[
        method!("class_eval", module_eval),
        method!("module_eval", module_eval),
        method!("class_exec", module_exec),
        method!("module_exec", module_exec),
    ],
);

pub static OBJECT: Topic = Topic::new(class::OBJECT, &[])
    .constants(&[constant!("TOPLEVEL_BINDING", |cx| cx.top_level_binding().map(Value::from))]);

/// Runs `code` in `binding`. `place` is the file and line that were given, if any.
pub fn eval_string<'s>(
    cx: &mut Cx<'s>,
    binding: Binding<'s>,
    code: Str<'s>,
    place: [Option<Value<'s>>; 2],
    under: Option<Under<'s>>,
) -> Result<Value<'s>> {
    let [file, line] = place.map(|part| part.filter(|part| !part.is_nil()));
    let file = match (file, cx.caller_position()) {
        (Some(file), _) => cx.to_str(file)?.text(cx).into_owned(),
        (None, Some((path, line))) => format!("(eval at {path}:{line})"),
        (None, None) => "(eval)".to_owned(),
    };
    let CInt(line) = line.map_or(Ok(CInt(1)), |line| CInt::from_value(cx, line))?;
    let text = ByteBuffer::from_slice(cx, code.bytes(cx))?;
    let source = EvalSource { text: &text, file: &file, line, encoding: code.encoding(cx) };
    binding.eval(cx, source, under)
}

/// `eval(code, binding = nil, file = nil, line = 1) -> object`
fn eval<'s>(
    cx: &mut Cx<'s>,
    this: Value<'s>,
    code: Str<'s>,
    binding: Option<Value<'s>>,
    file: Option<Value<'s>>,
    line: Option<Value<'s>>,
) -> Result<Value<'s>> {
    if let Some(binding) = binding.filter(|binding| !binding.is_nil()) {
        let binding = Binding::from_value(cx, binding)?;
        return eval_string(cx, binding, code, [file, line], None);
    }
    let binding = cx.caller_binding()?;
    eval_string(cx, binding, code, [file, line], Some(Under::Receiver(this)))
}

/// `binding -> Binding`
fn binding<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    let binding = cx.caller_binding()?;
    if let Some((path, line)) = cx.caller_position() {
        binding.record().set_field(cx, 1, cx.string(path)?)?;
        binding.record().set_field(cx, 2, Value::from(line))?;
    }
    Ok(binding.into())
}

/// `local_variables -> Array`
fn local_variables<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<Sym>> {
    let binding = cx.caller_binding()?;
    crate::callable::binding::local_variables(cx, binding)
}

/// `__dir__ -> String or nil`
fn folder<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Str<'s>>> {
    super::load::calling_file(cx).map(|file| cx.string(path::parent(&file))).transpose()
}

fn eval_under<'s>(
    cx: &mut Cx<'s>,
    under: Under<'s>,
    this: Value<'s>,
    rest: Rest<'s>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    match (block, rest.len()) {
        (Some(block), 0) => block.call_under(cx, under, Call::new(&[this])),
        (Some(_), count) => Err(cx.arity_error(count, 0, Some(0))),
        (None, 1..=3) => {
            let (code, binding) = (cx.to_str(rest[0])?, cx.caller_binding()?);
            eval_string(cx, binding, code, [rest.get(1).copied(), rest.get(2).copied()], Some(under))
        }
        (None, count) => Err(cx.arity_error(count, 1, Some(3))),
    }
}

/// `instance_eval(code, file = nil, line = 1) or instance_eval { |self| } -> object`
fn instance_eval<'s>(cx: &mut Cx<'s>, this: Value<'s>, rest: Rest<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    eval_under(cx, Under::Instance(this), this, rest, block)
}

/// `instance_exec(*arguments) { } -> object`
fn instance_exec<'s>(cx: &mut Cx<'s>, this: Value<'s>, rest: Rest<'s>, block: Block<'s>) -> Result<Value<'s>> {
    block.call_under(cx, Under::Instance(this), forwarded(cx, rest, None))
}

/// `module_eval(code, file = nil, line = 1) or module_eval { |self| } -> object`
fn module_eval<'s>(cx: &mut Cx<'s>, this: Module<'s>, rest: Rest<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    eval_under(cx, Under::Module(this), this.value(), rest, block)
}

/// `module_exec(*arguments) { } -> object`
fn module_exec<'s>(cx: &mut Cx<'s>, this: Module<'s>, rest: Rest<'s>, block: Block<'s>) -> Result<Value<'s>> {
    block.call_under(cx, Under::Module(this), forwarded(cx, rest, None))
}
