//! A module's constants, by name.

use super::distinct;
use super::methods::for_each_name;
use crate::callable::location_pair;
use crate::io::path::PathName;
use crate::prelude::*;
use crate::support::names::is_constant_name;

pub static METHODS: Topic = Topic::new(
    class::MODULE,
    &[
        method!("constants", constants),
        method!("constants", visible_constants).singleton(),
        method!("const_get", get),
        method!("const_set", set),
        method!("const_defined?", is_defined),
        method!("const_source_location", source_location),
        method!("const_missing", missing),
        method!("remove_const", remove).private(),
        method!("private_constant", make_private),
        method!("public_constant", make_public),
        method!("deprecate_constant", deprecate),
        method!("autoload", autoload),
        method!("autoload?", autoload_path),
    ],
);

fn own_constants(cx: &Cx<'_>, module: Module<'_>) -> Vec<Sym> {
    let mut names = module.constant_names(cx);
    if module.id() == class::OBJECT {
        names.retain(|&name| !crate::kernel::gems::is_absent(cx, name));
    }
    names
}

/// `constants(inherit = true) -> Array`
fn constants<'s>(cx: &mut Cx<'s>, this: Module<'s>, inherit: Option<bool>) -> Result<Vec<Sym>> {
    let ancestors = if inherit == Some(false) { Vec::new() } else { this.ancestors(cx) };
    let inherited =
        ancestors.into_iter().take_while(|module| module.id() != class::OBJECT || this.id() == class::OBJECT);
    Ok(distinct([this].into_iter().chain(inherited).flat_map(|module| own_constants(cx, module))))
}

/// `Module.constants -> Array`: those that the caller can see.
fn visible_constants<'s>(cx: &mut Cx<'s>, this: Module<'s>, inherit: Option<bool>) -> Result<Vec<Sym>> {
    if inherit.is_some() || this.id() != class::MODULE {
        return constants(cx, this, inherit);
    }
    let modules = cx.caller_nesting().into_iter().chain(cx.module(class::OBJECT).ancestors(cx));
    Ok(distinct(modules.flat_map(|module| own_constants(cx, module))))
}

fn checked(cx: &Cx<'_>, this: Module<'_>, name: Sym) -> Result<Sym> {
    if is_constant_name(cx.sym_name(name)) {
        return Ok(name);
    }
    Err(cx.name_error(format!("wrong constant name {}", cx.sym_text(name)), this, name))
}

/// Where a name or a `Scoped::Name` starts, and its parts.
fn path_of<'s>(cx: &mut Cx<'s>, this: Module<'s>, path: Value<'s>) -> Result<(Module<'s>, Vec<Sym>)> {
    if let Some(name) = path.as_sym() {
        return Ok((this, vec![checked(cx, this, name)?]));
    }
    let path = cx.to_str(path)?.text(cx).into_owned();
    let (start, rest) = path.strip_prefix("::").map_or((this, &*path), |rest| (cx.module(class::OBJECT), rest));
    let part = |part: &str| checked(cx, this, cx.intern(if part.is_empty() { &path } else { part }.as_bytes())?);
    Ok((start, rest.split("::").map(part).collect::<Result<_>>()?))
}

fn expect_scope<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Module<'s>> {
    if let Some(module) = value.as_module() {
        return Ok(module);
    }
    let text = cx.inspect_text(value)?;
    Err(cx.type_error(format!("{text} does not refer to class/module")))
}

/// `const_get(name, inherit = true) -> object`
fn get<'s>(cx: &mut Cx<'s>, this: Module<'s>, path: Value<'s>, inherit: Option<bool>) -> Result<Value<'s>> {
    // As in Ruby, a missing name that was never a symbol stays a string in the error.
    let last_name = |text: Str<'s>| text.bytes(cx).rsplit(|&byte| byte == b':').next().unwrap_or_default();
    let is_unheard_of = path.as_str().is_some_and(|text| !cx.has_symbol(last_name(text)));
    if let Some(name) = path.as_sym() {
        return this.get_constant(cx, checked(cx, this, name)?, inherit.unwrap_or(true));
    }
    let (start, names) = path_of(cx, this, path)?;
    let (mut value, inherit) = (start.value(), inherit.unwrap_or(true));
    for (index, name) in names.into_iter().enumerate() {
        let scope = expect_scope(cx, value)?;
        let inherit = inherit && (index == 0 || is_nested_in(cx, scope, name));
        if is_unheard_of && is_plainly_missing(cx, scope, name, inherit) {
            let error = scope.missing_constant_error(cx, name);
            let exception = cx.rescue(error, class::NAME_ERROR)?;
            cx.set_ivar(exception, sym!("%name"), cx.sym_string(name)?)?;
            return Err(cx.raise(exception));
        }
        value = scope.get_constant(cx, name, inherit)?;
    }
    Ok(value)
}

fn is_plainly_missing(cx: &Cx<'_>, scope: Module<'_>, name: Sym, inherit: bool) -> bool {
    !scope.has_constant(cx, name, inherit) && cx.is_builtin(scope, sym!("const_missing"))
}

/// Whether `scope::name` would find the constant. That does not take one of Object's own, unless `scope` is Object.
fn is_nested_in(cx: &Cx<'_>, scope: Module<'_>, name: Sym) -> bool {
    if scope.has_constant(cx, name, false) {
        return true;
    }
    let holder = scope.ancestors(cx).into_iter().find(|module| module.has_constant(cx, name, false));
    holder.is_some_and(|holder| holder.id() != class::OBJECT || scope.id() == class::OBJECT)
}

/// The module that would be asked for the last name of `path`, that name, and whether its ancestors count. It is
/// `None` if a module on the way is missing.
fn last_step<'s>(
    cx: &mut Cx<'s>,
    this: Module<'s>,
    path: Value<'s>,
    inherit: Option<bool>,
) -> Result<Option<(Module<'s>, Sym, bool)>> {
    let ((mut scope, names), inherit) = (path_of(cx, this, path)?, inherit.unwrap_or(true));
    for (index, &name) in names.iter().enumerate() {
        let inherit = inherit && (index == 0 || is_nested_in(cx, scope, name));
        if index + 1 == names.len() {
            return Ok(Some((scope, name, inherit)));
        } else if !scope.has_constant(cx, name, inherit) {
            break;
        }
        let value = scope.get_constant(cx, name, inherit)?;
        scope = expect_scope(cx, value)?;
    }
    Ok(None)
}

/// `const_defined?(name, inherit = true) -> bool`
fn is_defined<'s>(cx: &mut Cx<'s>, this: Module<'s>, path: Value<'s>, inherit: Option<bool>) -> Result<bool> {
    Ok(last_step(cx, this, path, inherit)?.is_some_and(|(scope, name, inherit)| scope.has_constant(cx, name, inherit)))
}

/// `const_source_location(name, inherit = true) -> [file, line], [] or nil`
fn source_location<'s>(
    cx: &mut Cx<'s>,
    this: Module<'s>,
    path: Value<'s>,
    inherit: Option<bool>,
) -> Result<Option<Array<'s>>> {
    let step = last_step(cx, this, path, inherit)?;
    let found = step.and_then(|(scope, name, inherit)| scope.constant_place(cx, name, inherit));
    found.map(|place| location_pair(cx, place)?.map_or_else(|| cx.array(&[]), Ok)).transpose()
}

/// `const_set(name, value) -> value`
fn set<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Sym, value: Value<'s>) -> Result<Value<'s>> {
    this.set_constant(cx, checked(cx, this, name)?, value).map(|()| value)
}

/// `const_missing(name)`
fn missing<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Sym) -> Result<()> {
    Err(this.missing_constant_error(cx, name))
}

/// `remove_const(name) -> object`
fn remove<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Sym) -> Result<Value<'s>> {
    this.remove_constant(cx, checked(cx, this, name)?)
}

/// `private_constant(*names) -> nil`
fn make_private<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<()> {
    for_each_name(cx, &names, |cx, name| this.set_constant_private(cx, name, true))
}

/// `public_constant(*names) -> nil`
fn make_public<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<()> {
    for_each_name(cx, &names, |cx, name| this.set_constant_private(cx, name, false))
}

/// `deprecate_constant(*names) -> self`
fn deprecate<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Module<'s>> {
    for_each_name(cx, &names, |cx, name| this.deprecate_constant(cx, name)).map(|()| this)
}

/// `autoload(name, path) -> nil`
pub fn autoload<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Sym, path: PathName) -> Result<()> {
    if path.0.is_empty() {
        return Err(cx.argument_error("empty file name"));
    }
    let path = cx.string(path.0)?;
    cx.freeze(path);
    this.set_autoload(cx, checked(cx, this, name)?, path)
}

/// `autoload?(name, inherit = true) -> String or nil`
fn autoload_path<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Sym, inherit: Option<bool>) -> Result<Option<Value<'s>>> {
    Ok(this.autoload_path(cx, name, inherit.unwrap_or(true)))
}
