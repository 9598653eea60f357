//! Method and UnboundMethod: records of a receiver, a method entry, and the class that it was looked up in.

use super::{location_pair, parameter_list};
use crate::kernel::object::existing_singleton;
use crate::prelude::*;
use crate::support::call::forwarded;

pub static KERNEL: Topic = Topic::new(
    class::KERNEL,
    &[
        method!("method", method_of),
        method!("public_method", public_method),
        method!("singleton_method", singleton_method),
    ],
);

pub static MODULE: Topic = Topic::new(
    class::MODULE,
    &[method!("instance_method", instance_method), method!("public_instance_method", public_instance_method)],
);

pub static BOUND: Topic = Topic::new(
    class::METHOD,
    &[
        method!("call", call),
        method!("[]", call),
        method!("===", call),
        method!("receiver", receiver),
        method!("unbind", unbind),
        method!("to_proc", to_proc),
    ],
);

pub static UNBOUND: Topic =
    Topic::new(class::UNBOUND_METHOD, &[method!("bind", bind), method!("bind_call", bind_call)]);
pub static BOUND_REFLECTION: Topic = Topic::new(class::METHOD, REFLECTION);
pub static UNBOUND_REFLECTION: Topic = Topic::new(class::UNBOUND_METHOD, REFLECTION);

const REFLECTION: &[MethodRow] = &[
    method!("name", name),
    method!("original_name", original_name),
    method!("owner", owner),
    method!("arity", arity),
    method!("parameters", parameters),
    method!("source_location", source_location),
    method!("super_method", super_method),
    method!("==", equals),
    method!("eql?", equals),
    method!("hash", hash),
    method!("to_s", inspect),
    method!("inspect", inspect),
];

/// What a Method or an UnboundMethod holds.
#[derive(Clone, Copy)]
pub struct Handle<'s> {
    receiver: Option<Value<'s>>,
    pub entry: MethodEntry<'s>,
    class: Module<'s>,
    /// The name that `respond_to_missing?` answered for, in which case `entry` is `method_missing`.
    missing: Option<Sym>,
}

impl<'s> Handle<'s> {
    pub fn of(cx: &Cx<'s>, value: Value<'s>) -> Option<Self> {
        let record = value.as_record()?;
        let (entry, class) = (record.field(cx, 1).as_method_entry()?, record.field(cx, 2).as_module()?);
        let receiver = cx.is_a(value, class::METHOD).then(|| record.field(cx, 0));
        Some(Handle { receiver, entry, class, missing: cx.ivar(value, sym!("%missing")).as_sym() })
    }

    fn record(self, cx: &mut Cx<'s>) -> Result<Record<'s>> {
        let class = if self.receiver.is_some() { class::METHOD } else { class::UNBOUND_METHOD };
        let record =
            cx.record(class, &[self.receiver.unwrap_or(Value::NIL), self.entry.value(), self.class.value()], ())?;
        self.missing.map_or(Ok(()), |name| cx.set_ivar(record, sym!("%missing"), name)).map(|()| record)
    }

    fn invoke(self, cx: &mut Cx<'s>, arguments: Rest<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
        let receiver = self.receiver.unwrap_or(Value::NIL);
        let Some(name) = self.missing else {
            return cx.call_method(self.entry, receiver, forwarded(cx, arguments, block));
        };
        let named = [&[name.into()], arguments.0].concat();
        cx.invoke(receiver, sym!("method_missing"), Call::new(&named).keywords(cx.keywords_given()).block(block))
    }

    fn bound_to(self, cx: &Cx<'s>, receiver: Value<'s>) -> Result<Self> {
        let owner = self.entry.owner(cx);
        match owner.is_class() && !cx.is_a(receiver, owner) {
            true if owner.is_singleton() => Err(cx.type_error("singleton method called for a different object")),
            true => Err(cx.type_error(format!("bind argument must be an instance of {}", owner.name_text(cx)))),
            false => Ok(Handle { receiver: Some(receiver), class: cx.method_class(receiver), ..self }),
        }
    }
}

impl<'s> FromValue<'s> for Handle<'s> {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        Handle::of(cx, value).ok_or_else(|| cx.type_error("uninitialized method"))
    }
}

fn expect_public<'s>(cx: &Cx<'s>, class: Module<'s>, name: Sym, entry: MethodEntry<'s>) -> Result<()> {
    let hidden = match entry.visibility() {
        Visibility::Public => return Ok(()),
        Visibility::Protected => "protected",
        _ => "private",
    };
    let message =
        format!("method '{}' for {} '{}' is {hidden}", cx.sym_text(name), class.keyword(), class.name_text(cx));
    Err(cx.name_error(message, class, name))
}

fn look_up<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Sym, include_private: bool) -> Result<Handle<'s>> {
    let (receiver, class) = (Some(this), cx.method_class(this));
    if let Some(entry) = cx.find_refined_method(class, name) {
        return Ok(Handle { receiver, entry, class, missing: None });
    }
    if cx.responds_by_missing(this, name, include_private)?
        && let Some(entry) = cx.find_method(this, sym!("method_missing"))
    {
        return Ok(Handle { receiver, entry, class, missing: Some(name) });
    }
    let subject = if this.as_module().is_some() { cx.singleton_class(this)? } else { class };
    let message = format!("undefined method '{}' for class '{}'", cx.sym_text(name), subject.name_text(cx));
    Err(cx.name_error(message, this, name))
}

/// `method(name) -> Method`
fn method_of<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Sym) -> Result<Record<'s>> {
    look_up(cx, this, name, true)?.record(cx)
}

/// `public_method(name) -> Method`
fn public_method<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Sym) -> Result<Record<'s>> {
    let found = look_up(cx, this, name, false)?;
    if found.missing.is_none() {
        expect_public(cx, cx.class_of(this), name, found.entry)?;
    }
    found.record(cx)
}

/// `singleton_method(name) -> Method`
fn singleton_method<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Sym) -> Result<Record<'s>> {
    let found = existing_singleton(cx, this).and_then(|class| Some((class, class.find_method(cx, name)?)));
    match found.filter(|(_, entry)| !cx.class_of(this).descends_from(entry.owner(cx))) {
        Some((class, entry)) => Handle { receiver: Some(this), entry, class, missing: None }.record(cx),
        None => {
            let subject = cx.inspect_text(this)?;
            Err(cx.name_error(format!("undefined singleton method '{}' for {subject}", cx.sym_text(name)), this, name))
        }
    }
}

/// `instance_method(name) -> UnboundMethod`
fn instance_method<'s>(cx: &mut Cx<'s>, class: Module<'s>, name: Sym) -> Result<Record<'s>> {
    let entry = cx.find_refined_method(class, name).map_or_else(|| class.expect_method(cx, name, false), Ok)?;
    Handle { receiver: None, entry, class, missing: None }.record(cx)
}

/// `public_instance_method(name) -> UnboundMethod`
fn public_instance_method<'s>(cx: &mut Cx<'s>, class: Module<'s>, name: Sym) -> Result<Record<'s>> {
    expect_public(cx, class, name, class.expect_method(cx, name, false)?)?;
    instance_method(cx, class, name)
}

/// `call(...) -> object`
fn call<'s>(cx: &mut Cx<'s>, this: Handle<'s>, arguments: Rest<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    this.invoke(cx, arguments, block)
}

/// `receiver -> object`
fn receiver<'s>(_: &mut Cx<'s>, this: Handle<'s>) -> Result<Option<Value<'s>>> {
    Ok(this.receiver)
}

/// `unbind -> UnboundMethod`
fn unbind<'s>(cx: &mut Cx<'s>, this: Handle<'s>) -> Result<Record<'s>> {
    Handle { receiver: None, ..this }.record(cx)
}

/// `to_proc -> Proc`
fn to_proc<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Value<'s>> {
    match Handle::from_value(cx, this.value())?.missing {
        Some(_) => cx.call(this, sym!("__forwarder"), &[]),
        None => Ok(cx.method_proc(this).value()),
    }
}

/// `bind(receiver) -> Method`
fn bind<'s>(cx: &mut Cx<'s>, this: Handle<'s>, receiver: Value<'s>) -> Result<Record<'s>> {
    this.bound_to(cx, receiver)?.record(cx)
}

/// `bind_call(receiver, ...) -> object`
fn bind_call<'s>(
    cx: &mut Cx<'s>,
    this: Handle<'s>,
    receiver: Value<'s>,
    rest: Rest<'s>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    this.bound_to(cx, receiver)?.invoke(cx, rest, block)
}

/// `name -> Symbol`
fn name<'s>(_: &mut Cx<'s>, this: Handle<'s>) -> Result<Sym> {
    Ok(this.missing.unwrap_or(this.entry.name()))
}

/// `original_name -> Symbol`
fn original_name<'s>(_: &mut Cx<'s>, this: Handle<'s>) -> Result<Sym> {
    Ok(this.missing.unwrap_or(this.entry.original_name()))
}

/// `owner -> Module`
fn owner<'s>(cx: &mut Cx<'s>, this: Handle<'s>) -> Result<Module<'s>> {
    Ok(if this.missing.is_some() { this.class } else { this.entry.owner(cx) })
}

/// `arity -> Integer`
fn arity<'s>(cx: &mut Cx<'s>, this: Handle<'s>) -> Result<i64> {
    Ok(if this.missing.is_some() { -1 } else { this.entry.arity(cx).into() })
}

/// `parameters -> Array`
fn parameters<'s>(cx: &mut Cx<'s>, this: Handle<'s>) -> Result<Vec<Vec<Sym>>> {
    if this.missing.is_some() { Ok(vec![vec![sym!("rest")]]) } else { this.entry.parameters(cx).map(parameter_list) }
}

/// `source_location -> [file, line] or nil`
fn source_location<'s>(cx: &mut Cx<'s>, this: Handle<'s>) -> Result<Option<Array<'s>>> {
    location_pair(cx, this.entry.source_location(cx).filter(|_| this.missing.is_none()))
}

/// `super_method -> Method, UnboundMethod or nil`
fn super_method<'s>(cx: &mut Cx<'s>, this: Handle<'s>) -> Result<Option<Record<'s>>> {
    let entry = this.entry.super_method(cx, this.class).filter(|_| this.missing.is_none());
    entry.map(|entry| Handle { entry, ..this }.record(cx)).transpose()
}

/// `self == other -> bool`
fn equals<'s>(cx: &mut Cx<'s>, this: Handle<'s>, other: Value<'s>) -> Result<bool> {
    Ok(Handle::of(cx, other).is_some_and(|other| {
        (this.receiver, this.missing) == (other.receiver, other.missing) && this.entry.is_same_as(other.entry)
    }))
}

/// `hash -> Integer`
fn hash<'s>(cx: &mut Cx<'s>, this: Handle<'s>) -> Result<Value<'s>> {
    let (file, line) = this.entry.source_location(cx).unwrap_or_default();
    Ok(Value::from_hash(cx.hash_combine(cx.hash_bytes(file.as_bytes()), line as u64)))
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Handle<'s>) -> Result<String> {
    let (name, original) = (name(cx, this)?, original_name(cx, this)?);
    let owner = if this.missing.is_some() { this.class } else { this.entry.origin(cx) };
    let scope = match (this.receiver, owner.attached(cx)) {
        (None, _) => format!("UnboundMethod: {}#", owner.name_text(cx)),
        (Some(receiver), Some(_)) => format!("Method: {}.", cx.inspect_text(receiver)?),
        (Some(receiver), None) => {
            let class =
                if receiver.as_module().is_some() { cx.singleton_class(receiver)? } else { cx.class_of(receiver) };
            let via = if class.id() == owner.id() { String::new() } else { format!("({})", owner.name_text(cx)) };
            format!("Method: {}{via}#", class.name_text(cx))
        }
    };
    let alias = if name == original { String::new() } else { format!("({})", cx.sym_text(original)) };
    let list: Vec<_> = parameters(cx, this)?.iter().map(|parameter| describe_parameter(cx, parameter)).collect();
    let place = this.entry.source_location(cx).map(|(file, line)| format!(" {file}:{line}")).unwrap_or_default();
    Ok(format!("#<{scope}{}{alias}({}){place}>", cx.sym_text(name), list.join(", ").replace("*, **, &", "...")))
}

fn describe_parameter(cx: &Cx<'_>, parameter: &[Sym]) -> String {
    let name = parameter.get(1).map(|&name| cx.sym_text(name)).unwrap_or_default();
    let name = name.trim_start_matches(['*', '&']);
    match cx.sym_name(parameter[0]) {
        b"req" if name.is_empty() => "_".to_owned(),
        b"req" => name.to_owned(),
        b"opt" => format!("{name}=..."),
        b"rest" => format!("*{name}"),
        b"keyreq" => format!("{name}:"),
        b"key" => format!("{name}: ..."),
        b"keyrest" => format!("**{name}"),
        b"nokey" => "**nil".to_owned(),
        _ => format!("&{name}"),
    }
}
