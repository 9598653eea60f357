//! A module's class variables, by name.

use super::distinct;
use crate::prelude::*;
use crate::support::names::{Name, is_identifier};

pub static METHODS: Topic = Topic::new(
    class::MODULE,
    &[
        method!("class_variables", class_variables),
        method!("class_variable_get", get),
        method!("class_variable_set", set),
        method!("class_variable_defined?", is_defined),
        method!("remove_class_variable", remove),
    ],
);

fn checked(cx: &Cx<'_>, this: Module<'_>, name: Name<'_>) -> Result<Sym> {
    if cx.sym_name(name.symbol).strip_prefix(b"@@").is_some_and(is_identifier) {
        return Ok(name.symbol);
    }
    Err(name.error(cx, format!("'{}' is not allowed as a class variable name", cx.sym_text(name.symbol)), this.value()))
}

/// `class_variables(inherit = true) -> Array`
fn class_variables<'s>(cx: &mut Cx<'s>, this: Module<'s>, inherit: Option<bool>) -> Result<Vec<Sym>> {
    let roots = [Some(this), this.attached(cx).and_then(Value::as_module)].into_iter().flatten();
    let inherited = roots.flat_map(|root| root.ancestors(cx)).filter(|_| inherit != Some(false));
    Ok(distinct([this].into_iter().chain(inherited).flat_map(|module| module.class_var_names(cx))))
}

/// `class_variable_get(name) -> object`
fn get<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Name<'s>) -> Result<Value<'s>> {
    this.class_var(cx, checked(cx, this, name)?)
}

/// `class_variable_set(name, value) -> value`
fn set<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Name<'s>, value: Value<'s>) -> Result<Value<'s>> {
    this.set_class_var(cx, checked(cx, this, name)?, value).map(|()| value)
}

/// `class_variable_defined?(name) -> bool`
fn is_defined<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Name<'s>) -> Result<bool> {
    Ok(this.try_class_var(cx, checked(cx, this, name)?).is_some())
}

/// `remove_class_variable(name) -> object`
fn remove<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Name<'s>) -> Result<Value<'s>> {
    let name = checked(cx, this, name)?;
    this.remove_class_var(cx, name)?.ok_or_else(|| {
        let (variable, module) = (cx.sym_text(name), this.name_text(cx));
        let message = match this.try_class_var(cx, name) {
            Some(_) => format!("cannot remove {variable} for {module}"),
            None => format!("class variable {variable} not defined for {module}"),
        };
        cx.name_error(message, this, name)
    })
}
