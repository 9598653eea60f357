//! `public`, `protected`, `private` and `module_function`.

use super::methods::for_each_name;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::MODULE,
    &[
        method!("public", public).private(),
        method!("protected", protected).private(),
        method!("private", private).private(),
        method!("module_function", module_function).private(),
        method!("public_class_method", public_class_method),
        method!("private_class_method", private_class_method),
    ],
);

/// Sets the named methods, or with no names the default for those that follow. Returns what it was given.
fn set<'s>(cx: &mut Cx<'s>, module: Module<'s>, names: Rest<'s>, setting: DefaultVisibility) -> Result<Value<'s>> {
    let (listed, given) = match *names {
        [] => {
            cx.set_default_visibility(setting);
            return Ok(Value::NIL);
        }
        [only] => (only.as_array().map_or_else(|| Buffer::collect(cx, [only]), |list| list.to_buffer(cx))?, only),
        _ => (Buffer::from_slice(cx, &names)?, cx.array(&names)?.value()),
    };
    for_each_name(cx, &listed, |cx, name| {
        module.set_visibility(cx, name, setting.visibility())?;
        if setting == DefaultVisibility::ModuleFunction { module.copy_to_singleton(cx, name) } else { Ok(()) }
    })?;
    Ok(given)
}

/// `public(*names)`
fn public<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Value<'s>> {
    set(cx, this, names, DefaultVisibility::Public)
}

/// `protected(*names)`
fn protected<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Value<'s>> {
    set(cx, this, names, DefaultVisibility::Protected)
}

/// `private(*names)`
fn private<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Value<'s>> {
    set(cx, this, names, DefaultVisibility::Private)
}

/// `module_function(*names)`
fn module_function<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Value<'s>> {
    if this.is_class() {
        return Err(cx.type_error("module_function must be called for modules"));
    }
    set(cx, this, names, DefaultVisibility::ModuleFunction)
}

fn set_on_singleton<'s>(
    cx: &mut Cx<'s>,
    this: Module<'s>,
    names: Rest<'s>,
    setting: DefaultVisibility,
) -> Result<Module<'s>> {
    if !names.is_empty() {
        set(cx, cx.singleton_class(this)?, names, setting)?;
    }
    Ok(this)
}

/// `public_class_method(*names) -> self`
fn public_class_method<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Module<'s>> {
    set_on_singleton(cx, this, names, DefaultVisibility::Public)
}

/// `private_class_method(*names) -> self`
fn private_class_method<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Module<'s>> {
    set_on_singleton(cx, this, names, DefaultVisibility::Private)
}
