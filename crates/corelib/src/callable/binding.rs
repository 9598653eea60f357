//! Binding. The second and third fields of its record are the file and line that it was made at.

use crate::kernel::eval::eval_string;
use crate::prelude::*;
use crate::support::names::{is_constant_name, is_identifier};

pub static METHODS: Topic = Topic::new(
    class::BINDING,
    &[
        method!("eval", eval),
        method!("receiver", receiver),
        method!("local_variables", local_variables),
        method!("local_variable_get", get),
        method!("local_variable_set", set),
        method!("local_variable_defined?", is_defined),
        method!("implicit_parameters", implicit_parameters),
        method!("implicit_parameter_get", get_implicit),
        method!("implicit_parameter_defined?", has_implicit),
        method!("source_location", source_location),
    ],
);

/// `eval(code, file = nil, line = 1) -> object`
fn eval<'s>(
    cx: &mut Cx<'s>,
    this: Binding<'s>,
    code: Str<'s>,
    file: Option<Value<'s>>,
    line: Option<Value<'s>>,
) -> Result<Value<'s>> {
    eval_string(cx, this, code, [file, line], None)
}

/// `receiver -> object`
fn receiver<'s>(cx: &mut Cx<'s>, this: Binding<'s>) -> Result<Value<'s>> {
    Ok(this.receiver(cx))
}

fn is_numbered(name: &[u8]) -> bool {
    matches!(name, [b'_', b'1'..=b'9'])
}

/// `local_variables -> Array`
pub fn local_variables<'s>(cx: &mut Cx<'s>, this: Binding<'s>) -> Result<Vec<Sym>> {
    Ok(this.local_names(cx)?.into_iter().filter(|&name| !is_numbered(cx.sym_name(name))).collect())
}

fn checked(cx: &Cx<'_>, this: Binding<'_>, name: Sym) -> Result<Sym> {
    let message = match cx.sym_name(name) {
        text if is_numbered(text) => format!("numbered parameter '{}' is not a local variable", cx.sym_text(name)),
        text if is_identifier(text) && !is_constant_name(text) => return Ok(name),
        _ => format!("'{}' is not allowed as a local variable name", cx.sym_text(name)),
    };
    Err(cx.name_error(message, this, name))
}

/// `local_variable_get(name) -> object`
fn get<'s>(cx: &mut Cx<'s>, this: Binding<'s>, name: Sym) -> Result<Value<'s>> {
    this.local(cx, checked(cx, this, name)?).ok_or_else(|| {
        let message = format!("local variable '{}' is not defined for {}", cx.sym_text(name), cx.default_to_s(this));
        cx.name_error(message, this, name)
    })
}

/// `local_variable_set(name, value) -> value`
fn set<'s>(cx: &mut Cx<'s>, this: Binding<'s>, name: Sym, value: Value<'s>) -> Result<Value<'s>> {
    this.set_local(cx, checked(cx, this, name)?, value).map(|()| value)
}

/// `local_variable_defined?(name) -> bool`
fn is_defined<'s>(cx: &mut Cx<'s>, this: Binding<'s>, name: Sym) -> Result<bool> {
    Ok(this.local(cx, checked(cx, this, name)?).is_some())
}

/// `implicit_parameters -> Array`
fn implicit_parameters<'s>(cx: &mut Cx<'s>, this: Binding<'s>) -> Result<Vec<Sym>> {
    Ok(this.implicit_parameters(cx)?.into_iter().map(|(name, _)| name).collect())
}

fn implicit<'s>(cx: &Cx<'s>, this: Binding<'s>, name: Sym) -> Result<Option<Value<'s>>> {
    if name != sym!("it") && !is_numbered(cx.sym_name(name)) {
        return Err(cx.name_error(format!("'{}' is not an implicit parameter", cx.sym_text(name)), this, name));
    }
    Ok(this.implicit_parameters(cx)?.into_iter().find(|&(known, _)| known == name).map(|(_, value)| value))
}

/// `implicit_parameter_get(name) -> object`
fn get_implicit<'s>(cx: &mut Cx<'s>, this: Binding<'s>, name: Sym) -> Result<Value<'s>> {
    implicit(cx, this, name)?.ok_or_else(|| {
        let message =
            format!("implicit parameter '{}' is not defined for {}", cx.sym_text(name), cx.default_to_s(this));
        cx.name_error(message, this, name)
    })
}

/// `implicit_parameter_defined?(name) -> bool`
fn has_implicit<'s>(cx: &mut Cx<'s>, this: Binding<'s>, name: Sym) -> Result<bool> {
    Ok(implicit(cx, this, name)?.is_some())
}

/// `source_location -> [file, line] or nil`
fn source_location<'s>(cx: &mut Cx<'s>, this: Binding<'s>) -> Result<Option<Array<'s>>> {
    let place = [1, 2].map(|field| this.record().field(cx, field));
    place[0].as_str().map(|_| cx.array(&place)).transpose()
}
