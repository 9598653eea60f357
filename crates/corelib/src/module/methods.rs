//! Defining, removing and listing a module's methods.

use foldhash::{HashSet, HashSetExt};

use crate::callable::method::Handle;
use crate::prelude::*;
use crate::support::call::expect_block;
use crate::support::names::is_identifier;

pub static METHODS: Topic = Topic::new(
    class::MODULE,
    &[
        method!("attr_reader", attr_reader),
        method!("attr", attr),
        method!("attr_writer", attr_writer),
        method!("attr_accessor", attr_accessor),
        method!("define_method", define),
        method!("alias_method", alias_method),
        method!("remove_method", remove_method),
        method!("undef_method", undef_method),
        method!("ruby2_keywords", ruby2_keywords).private(),
        method!("instance_methods", instance_methods),
        method!("public_instance_methods", public_instance_methods),
        method!("protected_instance_methods", protected_instance_methods),
        method!("private_instance_methods", private_instance_methods),
        method!("undefined_instance_methods", undefined_instance_methods),
        method!("method_defined?", is_defined),
        method!("public_method_defined?", is_public),
        method!("protected_method_defined?", is_protected),
        method!("private_method_defined?", is_private),
    ],
);

/// Which methods a question is about.
#[derive(Clone, Copy)]
pub enum Listing {
    NotPrivate,
    Only(Visibility),
}

impl Listing {
    fn includes(self, visibility: Visibility) -> bool {
        match self {
            Listing::NotPrivate => visibility != Visibility::Private,
            Listing::Only(wanted) => visibility == wanted,
        }
    }
}

/// The methods of `modules`, where the first to mention a name decides about it.
pub fn method_names(cx: &Cx<'_>, modules: &[Module<'_>], listing: Listing) -> Vec<Sym> {
    let mut seen = HashSet::with_capacity(128);
    let entries = modules.iter().flat_map(|module| module.own_methods(cx)).filter(|&(name, _)| seen.insert(name));
    entries
        .filter(|(_, visibility)| visibility.is_some_and(|found| listing.includes(found)))
        .map(|(name, _)| name)
        .collect()
}

fn attributes<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>, kinds: &[bool]) -> Result<Vec<Sym>> {
    let (visibility, mut defined) = (cx.default_visibility(this).visibility(), Vec::new());
    for &name in names.iter() {
        let name = cx.to_sym(name)?;
        if !is_identifier(cx.sym_name(name)) {
            return Err(cx.name_error(format!("invalid attribute name '{}'", cx.sym_text(name)), this, name));
        }
        let variable = cx.intern_in(cx.sym_encoding(name), &[b"@", cx.sym_name(name)].concat())?;
        for &writes in kinds {
            let method =
                if writes { cx.intern_in(cx.sym_encoding(name), &[cx.sym_name(name), b"="].concat())? } else { name };
            this.define_attribute(cx, method, variable, writes, visibility)?;
            defined.push(method);
        }
    }
    Ok(defined)
}

/// `attr_reader(*names) -> Array`
fn attr_reader<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Vec<Sym>> {
    attributes(cx, this, names, &[false])
}

/// `attr(*names) or attr(name, writable) -> Array`
fn attr<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Vec<Sym>> {
    let [_, flag @ (Value::TRUE | Value::FALSE)] = *names.0 else { return attr_reader(cx, this, names) };
    cx.call(this, sym!("__warn_deprecated"), &[cx.value("optional boolean argument is obsoleted")?])?;
    attributes(cx, this, Rest(&names.0[..1]), if flag.is_truthy() { &[false, true] } else { &[false] })
}

/// `attr_writer(*names) -> Array`
fn attr_writer<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Vec<Sym>> {
    attributes(cx, this, names, &[true])
}

/// `attr_accessor(*names) -> Array`
fn attr_accessor<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Vec<Sym>> {
    attributes(cx, this, names, &[false, true])
}

/// `define_method(name, body = nil, &block) -> Symbol`
fn define<'s>(
    cx: &mut Cx<'s>,
    this: Module<'s>,
    name: Sym,
    body: Option<Value<'s>>,
    block: Option<Block<'s>>,
) -> Result<Sym> {
    define_method(cx, this, name, body, block, cx.default_visibility(this))
}

pub fn define_method<'s>(
    cx: &mut Cx<'s>,
    module: Module<'s>,
    name: Sym,
    body: Option<Value<'s>>,
    block: Option<Block<'s>>,
    default: DefaultVisibility,
) -> Result<Sym> {
    let body = body.map_or_else(|| expect_block(cx, block)?.to_proc(cx).map(Proc::value), Ok)?;
    if let Some(block) = body.as_proc() {
        module.define_method(cx, name, block, default.visibility())?;
    } else if let Some(method) = Handle::of(cx, body) {
        let owner = method.entry.owner(cx);
        if owner.is_class() && !module.descends_from(owner) {
            return Err(cx.type_error(match owner.is_singleton() {
                true => "can't bind singleton method to a different class".to_owned(),
                false => format!("bind argument must be a subclass of {}", owner.name_text(cx)),
            }));
        }
        module.adopt_method(cx, name, method.entry, default.visibility())?;
    } else {
        let given = cx.class_name(body);
        return Err(cx.type_error(format!("wrong argument type {given} (expected Proc/Method/UnboundMethod)")));
    }
    if default == DefaultVisibility::ModuleFunction {
        module.copy_to_singleton(cx, name)?;
    }
    Ok(name)
}

/// `alias_method(name, original) -> Symbol`
fn alias_method<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Sym, original: Sym) -> Result<Sym> {
    this.alias_method(cx, name, original).map(|()| name)
}

/// Runs `action` on each of the names among `values`.
pub fn for_each_name<'s>(
    cx: &mut Cx<'s>,
    values: &[Value<'s>],
    mut action: impl FnMut(&mut Cx<'s>, Sym) -> Result<()>,
) -> Result<()> {
    values.iter().try_for_each(|&value| cx.to_sym(value).and_then(|name| action(cx, name)))
}

/// `remove_method(*names) -> self`
fn remove_method<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Module<'s>> {
    for_each_name(cx, &names, |cx, name| this.remove_method(cx, name)).map(|()| this)
}

/// `undef_method(*names) -> self`
fn undef_method<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<Module<'s>> {
    for_each_name(cx, &names, |cx, name| this.undef_method(cx, name)).map(|()| this)
}

/// `ruby2_keywords(*names) -> nil`
fn ruby2_keywords<'s>(cx: &mut Cx<'s>, this: Module<'s>, names: Rest<'s>) -> Result<()> {
    for_each_name(cx, &names, |cx, name| {
        let method = this.expect_method(cx, name, true)?;
        let why = match method.owner(cx).id() == this.id() {
            true if method.flag_keywords(cx) => return Ok(()),
            true => "method accepts keywords or post arguments or method does not accept argument splat",
            false => "can only set in method defining module",
        };
        cx.warn(format!("Skipping set of ruby2_keywords flag for {} ({why})", cx.sym_text(name)))
    })
}

fn listed(cx: &Cx<'_>, this: Module<'_>, inherit: Option<bool>, listing: Listing) -> Result<Vec<Sym>> {
    Ok(if inherit == Some(false) {
        method_names(cx, &[this], listing)
    } else {
        method_names(cx, &this.ancestors(cx), listing)
    })
}

/// `instance_methods(inherit = true) -> Array`
fn instance_methods<'s>(cx: &mut Cx<'s>, this: Module<'s>, inherit: Option<bool>) -> Result<Vec<Sym>> {
    listed(cx, this, inherit, Listing::NotPrivate)
}

/// `public_instance_methods(inherit = true) -> Array`
fn public_instance_methods<'s>(cx: &mut Cx<'s>, this: Module<'s>, inherit: Option<bool>) -> Result<Vec<Sym>> {
    listed(cx, this, inherit, Listing::Only(Visibility::Public))
}

/// `protected_instance_methods(inherit = true) -> Array`
fn protected_instance_methods<'s>(cx: &mut Cx<'s>, this: Module<'s>, inherit: Option<bool>) -> Result<Vec<Sym>> {
    listed(cx, this, inherit, Listing::Only(Visibility::Protected))
}

/// `private_instance_methods(inherit = true) -> Array`
fn private_instance_methods<'s>(cx: &mut Cx<'s>, this: Module<'s>, inherit: Option<bool>) -> Result<Vec<Sym>> {
    listed(cx, this, inherit, Listing::Only(Visibility::Private))
}

/// `undefined_instance_methods -> Array`
fn undefined_instance_methods<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Vec<Sym>> {
    Ok(this.own_methods(cx).into_iter().filter(|(_, visibility)| visibility.is_none()).map(|(name, _)| name).collect())
}

fn has_method(cx: &Cx<'_>, this: Module<'_>, name: Sym, inherit: Option<bool>, listing: Listing) -> Result<bool> {
    if inherit == Some(false) {
        return Ok(method_names(cx, &[this], listing).contains(&name));
    }
    Ok(this.find_method(cx, name).is_some_and(|method| listing.includes(method.visibility())))
}

/// `method_defined?(name, inherit = true) -> bool`
fn is_defined<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Sym, inherit: Option<bool>) -> Result<bool> {
    has_method(cx, this, name, inherit, Listing::NotPrivate)
}

/// `public_method_defined?(name, inherit = true) -> bool`
fn is_public<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Sym, inherit: Option<bool>) -> Result<bool> {
    has_method(cx, this, name, inherit, Listing::Only(Visibility::Public))
}

/// `protected_method_defined?(name, inherit = true) -> bool`
fn is_protected<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Sym, inherit: Option<bool>) -> Result<bool> {
    has_method(cx, this, name, inherit, Listing::Only(Visibility::Protected))
}

/// `private_method_defined?(name, inherit = true) -> bool`
fn is_private<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Sym, inherit: Option<bool>) -> Result<bool> {
    has_method(cx, this, name, inherit, Listing::Only(Visibility::Private))
}
