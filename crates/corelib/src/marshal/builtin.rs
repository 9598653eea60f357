//! What Marshal knows of the core classes: finding one by name, and the variables that stand for their hidden state.

use super::Variables;
use crate::prelude::*;

/// The details of exceptions: the class that has one, its name in the format, and its hidden variable.
const DETAILS: [(ClassId, Sym, Sym); 10] = [
    (class::NAME_ERROR, sym!("name"), sym!("%name")),
    (class::NO_METHOD_ERROR, sym!("args"), sym!("%args")),
    (class::KEY_ERROR, sym!("receiver"), sym!("%receiver")),
    (class::KEY_ERROR, sym!("key"), sym!("%key")),
    (class::SYSTEM_CALL_ERROR, sym!("errno"), sym!("%errno")),
    (class::SYSTEM_EXIT, sym!("status"), sym!("%status")),
    (class::STOP_ITERATION, sym!("result"), sym!("%result")),
    (class::UNCAUGHT_THROW_ERROR, sym!("tag"), sym!("%tag")),
    (class::UNCAUGHT_THROW_ERROR, sym!("value"), sym!("%value")),
    (class::EXCEPTION, sym!("cause"), sym!("%cause")),
];

/// What an instance holds besides the variables that scripts see.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Plain,
    Range,
    Set,
    Exception,
    /// Something that the format has no place for.
    Opaque,
}

/// The shapes of the classes that one dump or load has met, since finding one takes a search of the core classes.
#[derive(Default)]
pub struct Shapes(Vec<(ClassId, Shape)>);

impl Shapes {
    /// The caller keeps `class` alive, so that its id is not used again.
    pub fn get(&mut self, cx: &Cx<'_>, class: Module<'_>) -> Shape {
        let known = self.0.iter().find(|known| known.0 == class.id()).map(|known| known.1);
        known.unwrap_or_else(|| {
            let shape = Shape::of(cx, class);
            self.0.push((class.id(), shape));
            shape
        })
    }
}

impl Shape {
    fn of(cx: &Cx<'_>, class: Module<'_>) -> Shape {
        if class.descends_from(cx.module(class::EXCEPTION)) {
            return Shape::Exception;
        }
        let is_core = |class: &Module<'_>| {
            (0..class::CORE_CLASS_COUNT + class::ROWS.len()).any(|index| ClassId::builtin(index) == class.id())
        };
        match std::iter::successors(Some(class), |class| class.superclass(cx)).find(is_core).map(Module::id) {
            Some(class::BASIC_OBJECT | class::OBJECT | class::NUMERIC) => Shape::Plain,
            Some(class::RANGE) => Shape::Range,
            Some(class::SET) => Shape::Set,
            _ => Shape::Opaque,
        }
    }

    /// The variables that are written for the hidden state of `object`.
    pub fn variables<'s>(self, cx: &mut Cx<'s>, object: Value<'s>) -> Result<Variables<'s>> {
        Ok(match (self, object.as_range()) {
            (_, Some(range)) => {
                let is_exclusive = range.is_exclusive(cx).into();
                vec![(sym!("excl"), is_exclusive), (sym!("begin"), range.start(cx)), (sym!("end"), range.end(cx))]
            }
            (Shape::Set, _) => {
                let table = cx.call(object, sym!("__table"), &[])?;
                let table = cx.to_hash(table)?.copy(cx)?;
                table.set_default(cx, HashDefault::Value(Value::FALSE))?;
                vec![(sym!("@hash"), table.value())]
            }
            (Shape::Exception, _) => {
                let backtrace = call_core(cx, class::EXCEPTION, sym!("backtrace"), object, &[])?;
                let mut variables = vec![(sym!("mesg"), cx.ivar(object, sym!("%message"))), (sym!("bt"), backtrace)];
                let details = DETAILS.iter().filter(|detail| cx.is_a(object, detail.0));
                variables.extend(details.map(|&(_, name, hidden)| (name, cx.ivar(object, hidden))).filter(is_set));
                variables
            }
            _ => Vec::new(),
        })
    }

    /// Gives `object` a variable that was read for it.
    pub fn restore(self, cx: &mut Cx<'_>, object: Value<'_>, name: Sym, value: Value<'_>) -> Result<()> {
        match self {
            Shape::Set if name == sym!("@hash") => {
                let table = cx.to_hash(value)?.copy(cx)?;
                cx.set_ivar(object, sym!("%table"), table)
            }
            Shape::Exception if name == sym!("mesg") => cx.set_ivar(object, sym!("%message"), value),
            Shape::Exception if name == sym!("bt") => {
                call_core(cx, class::EXCEPTION, sym!("set_backtrace"), object, &[value]).map(drop)
            }
            _ if cx.sym_name(name).starts_with(b"@") => cx.set_ivar(object, name, value),
            Shape::Exception => restore_detail(cx, object, name, value),
            _ => Ok(()),
        }
    }
}

fn is_set(variable: &(Sym, Value<'_>)) -> bool {
    !variable.1.is_nil()
}

fn restore_detail(cx: &mut Cx<'_>, exception: Value<'_>, name: Sym, value: Value<'_>) -> Result<()> {
    let is_sound = name != sym!("cause") || cx.is_a(value, class::EXCEPTION);
    let detail = DETAILS.iter().find(|detail| is_sound && detail.1 == name && cx.is_a(exception, detail.0));
    detail.map_or(Ok(()), |detail| cx.set_ivar(exception, detail.2, value))
}

/// Calls the method that `class` has for `name`, whatever a subclass says.
pub fn call_core<'s>(
    cx: &mut Cx<'s>,
    class: ClassId,
    name: Sym,
    receiver: Value<'_>,
    arguments: &[Value<'_>],
) -> Result<Value<'s>> {
    let method = cx.module(class).expect_method(cx, name, false)?;
    cx.call_method(method, receiver, Call::new(arguments))
}

/// The class or module that a path such as `A::B` names.
pub fn module_at<'s>(cx: &mut Cx<'s>, path: &[u8]) -> Result<Module<'s>> {
    let path = String::from_utf8_lossy(path);
    if path.is_empty() || path.starts_with('#') {
        return Err(cx.argument_error(format!("can't retrieve anonymous class {path}")));
    }
    let (mut module, mut length) = (cx.module(class::OBJECT), 0);
    for part in path.split("::") {
        length = path.len().min(length + part.len() + 2);
        let name = cx.intern(part.as_bytes())?;
        if !module.has_constant(cx, name, false) {
            return Err(cx.argument_error(format!("undefined class/module {}", &path[..length])));
        }
        let found = module.get_constant(cx, name, false)?.as_module();
        module = found.ok_or_else(|| cx.type_error(format!("{path} does not refer to class/module")))?;
    }
    Ok(module)
}
