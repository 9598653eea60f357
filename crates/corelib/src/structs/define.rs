//! Making the classes that `Struct.new` and `Data.define` return.

use std::collections::HashSet;

use super::common::symbol_array;
use crate::prelude::*;

/// Roughly what a member takes, with its reader and its writer.
const MEMBER_BYTES: usize = 256;
const MEMBER_NANOSECONDS: usize = 500;

static CLASS_METHODS: [MethodRow; 3] = [
    MethodRow::intrinsic("new", Intrinsic::New).singleton(),
    MethodRow::intrinsic("[]", Intrinsic::New).singleton(),
    method!("members", members).singleton(),
];

static STRUCT_CLASS_METHODS: [MethodRow; 2] =
    [method!("keyword_init?", keyword_init).singleton(), method!("inspect", inspect).singleton()];

/// `Struct.new(name = nil, *members, keyword_init: nil) { ... } -> Class`
pub fn new_struct<'s>(
    cx: &mut Cx<'s>,
    this: Module<'s>,
    arguments: Rest<'s>,
    keywords: Keywords<'s>,
    block: Option<Block<'s>>,
) -> Result<Module<'s>> {
    let [keyword_init] = keywords.take(cx, [sym!("keyword_init")])?;
    let keyword_init = keyword_init.filter(|choice| !choice.is_nil()).map(Value::is_truthy);
    let (constant, names) = match arguments.split_first() {
        Some((&constant, names)) if constant.as_sym().is_none() => (constant, names),
        _ => (Value::NIL, &arguments[..]),
    };
    let names = member_names(cx, names)?;
    let style = if keyword_init == Some(true) { MemberStyle::KeywordStruct } else { MemberStyle::Struct };
    let class = new_class(cx, this, &names, style)?;
    for (index, &name) in names.iter().enumerate() {
        let writer = cx.intern_in(cx.sym_encoding(name), &[cx.sym_name(name), b"="].concat())?;
        class.define_writer(cx, writer, Sym::member(index))?;
    }
    STRUCT_CLASS_METHODS.iter().try_for_each(|row| class.define_builtin(cx, row))?;
    cx.set_ivar(class, sym!("%keyword_init"), keyword_init.map_or(Value::NIL, Value::from))?;
    if !constant.is_nil() {
        let constant = cx.to_str(constant)?;
        name_class(cx, this, constant, class)?;
    }
    open_class(cx, this, class, block)
}

/// `Data.define(*members) { ... } -> Class`
pub fn new_data<'s>(
    cx: &mut Cx<'s>,
    this: Module<'s>,
    names: Rest<'s>,
    block: Option<Block<'s>>,
) -> Result<Module<'s>> {
    let names = member_names(cx, &names)?;
    if let Some(&writer) = names.iter().find(|&&name| cx.sym_name(name).ends_with(b"=")) {
        return Err(cx.argument_error(format!("invalid data member: {}", cx.sym_text(writer))));
    }
    let class = new_class(cx, this, &names, MemberStyle::Data)?;
    let singleton = cx.call(class, sym!("singleton_class"), &[])?;
    cx.call(singleton, sym!("undef_method"), &[sym!("define").into()])?;
    open_class(cx, this, class, block)
}

fn member_names<'s>(cx: &mut Cx<'s>, arguments: &[Value<'s>]) -> Result<Vec<Sym>> {
    let _tables = Claim::new(cx, arguments.len() * MEMBER_BYTES)?;
    cx.work(arguments.len() * MEMBER_NANOSECONDS)?;
    let (mut names, mut seen) = (Vec::with_capacity(arguments.len()), HashSet::new());
    for &argument in arguments {
        let name = cx.to_sym(argument)?;
        if !seen.insert(name) {
            return Err(cx.argument_error(format!("duplicate member: {}", cx.sym_text(name))));
        }
        names.push(name);
    }
    Ok(names)
}

fn new_class<'s>(cx: &mut Cx<'s>, parent: Module<'s>, names: &[Sym], style: MemberStyle) -> Result<Module<'s>> {
    let class = cx.new_class(parent)?;
    class.set_members(cx, names, style)?;
    CLASS_METHODS.iter().try_for_each(|row| class.define_builtin(cx, row))?;
    for (index, &name) in names.iter().enumerate() {
        class.define_reader(cx, name, Sym::member(index))?;
    }
    Ok(class)
}

fn name_class<'s>(cx: &mut Cx<'s>, parent: Module<'s>, name: Str<'s>, class: Module<'s>) -> Result<()> {
    let text = name.text(cx).into_owned();
    if !text.starts_with(char::is_uppercase) {
        return Err(cx.error(class::NAME_ERROR, format!("identifier {text} needs to be constant")));
    }
    if cx.call(parent, sym!("const_defined?"), &[name.value(), Value::FALSE])?.is_truthy() {
        let warning = format!("redefining constant {}::{text}", parent.name_text(cx));
        cx.warn(&warning)?;
        cx.call(parent, sym!("remove_const"), &[name.value()])?;
    }
    cx.call(parent, sym!("const_set"), &[name.value(), class.value()]).map(drop)
}

/// Announces the finished class to its parent, and runs the block in it.
fn open_class<'s>(
    cx: &mut Cx<'s>,
    parent: Module<'s>,
    class: Module<'s>,
    body: Option<Block<'s>>,
) -> Result<Module<'s>> {
    cx.call(parent, sym!("inherited"), &[class.value()])?;
    if body.is_some() {
        cx.invoke(class, sym!("class_eval"), Call::new(&[]).block(body))?;
    }
    Ok(class)
}

/// `members -> Array`
fn members<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Array<'s>> {
    symbol_array(cx, &this.members(cx).map(|(names, _)| names).unwrap_or_default())
}

fn takes_keywords_only(cx: &Cx<'_>, class: Module<'_>) -> bool {
    matches!(class.members(cx), Some((_, MemberStyle::KeywordStruct)))
}

/// `keyword_init? -> true, false or nil`
fn keyword_init<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Value<'s>> {
    Ok(if takes_keywords_only(cx, this) { Value::TRUE } else { cx.ivar(this, sym!("%keyword_init")) })
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<String> {
    Ok(this.name_text(cx) + if takes_keywords_only(cx, this) { "(keyword_init: true)" } else { "" })
}
