//! Instance and global variables by name.

use crate::prelude::*;
use crate::support::names::{Name, is_identifier};

pub static METHODS: Topic = Topic::new(
    class::KERNEL,
    &[
        method!("instance_variables", names),
        method!("instance_variable_get", get),
        method!("instance_variable_set", set),
        method!("instance_variable_defined?", is_defined),
        method!("remove_instance_variable", remove),
        method!("global_variables", global_names).module_function(),
        method!("__traced_name", traced_name),
        method!("__set_traced", set_traced),
    ],
)
// The compiler reads these itself. The rows are for their aliases.
.globals(&[
    GlobalRow::new("$&").computed(|cx| part_of_match(cx, sym!("to_s"))).read_only(),
    GlobalRow::new("$`").computed(|cx| part_of_match(cx, sym!("pre_match"))).read_only(),
    GlobalRow::new("$'").computed(|cx| part_of_match(cx, sym!("post_match"))).read_only(),
    GlobalRow::new("$+").computed(last_group).read_only(),
]);

fn part_of_match<'s>(cx: &mut Cx<'s>, part: Sym) -> Result<Value<'s>> {
    let found = cx.last_match();
    if found.is_nil() { Ok(found) } else { cx.call(found, part, &[]) }
}

fn last_group<'s>(cx: &mut Cx<'s>) -> Result<Value<'s>> {
    let groups = part_of_match(cx, sym!("captures"))?.as_array();
    let last = groups.and_then(|groups| groups.items(cx).iter().rfind(|group| !group.is_nil()).copied());
    Ok(last.map_or(Value::NIL, |group| cx.keep(group)))
}

fn checked(cx: &Cx<'_>, this: Value<'_>, name: Name<'_>) -> Result<Sym> {
    if cx.sym_name(name.symbol).strip_prefix(b"@").is_some_and(is_identifier) {
        return Ok(name.symbol);
    }
    Err(name.error(cx, format!("'{}' is not allowed as an instance variable name", cx.sym_text(name.symbol)), this))
}

/// `instance_variables -> Array`
fn names<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Vec<Sym>> {
    Ok(cx.ivars(this).into_iter().map(|(name, _)| name).collect())
}

/// `instance_variable_get(name) -> object`
fn get<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Name<'s>) -> Result<Value<'s>> {
    Ok(cx.ivar(this, checked(cx, this, name)?))
}

/// `instance_variable_set(name, value) -> value`
fn set<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Name<'s>, value: Value<'s>) -> Result<Value<'s>> {
    cx.thaw(this)?;
    cx.set_ivar(this, checked(cx, this, name)?, value).map(|()| value)
}

/// `instance_variable_defined?(name) -> bool`
fn is_defined<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Name<'s>) -> Result<bool> {
    Ok(cx.try_ivar(this, checked(cx, this, name)?).is_some())
}

/// `remove_instance_variable(name) -> object`
fn remove<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Name<'s>) -> Result<Value<'s>> {
    cx.remove_ivar(this, checked(cx, this, name)?)?.ok_or_else(|| {
        let message =
            format!("instance variable {} not defined for {}", cx.sym_text(name.symbol), cx.default_to_s(this));
        name.error(cx, message, this)
    })
}

/// `global_variables -> Array`
fn global_names<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<Sym>> {
    Ok(cx.global_names())
}

/// `__traced_name(name) -> Symbol or nil`
fn traced_name<'s>(cx: &mut Cx<'s>, _: Value<'s>, name: Sym) -> Result<Option<Sym>> {
    Ok(cx.traced_name(name))
}

/// `__set_traced(name, bool) -> nil`
fn set_traced<'s>(cx: &mut Cx<'s>, _: Value<'s>, name: Sym, is_traced: bool) -> Result<()> {
    cx.set_traced(name, is_traced);
    Ok(())
}
