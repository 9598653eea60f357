//! Raising and rescuing from Rust, `catch` and `throw`, and the errors that the VM itself raises.
//!
//! An exception is a plain object with hidden variables: `%message`, `%trace` (positions, see `backtrace`),
//! `%backtrace` (what `set_backtrace` was given), `%cause`, and those of its class, such as `%name` and `%receiver`.

use inlay_strings::Encoding;

use super::call::invoke::Missing;
use super::eval::is_named;
use super::vm::Vm;
use crate::class::{Cx, Error, Result};
use crate::code::{Halt, Unwinding};
use crate::known;
use crate::object::{Header, Obj, Unpacked};
use crate::value::{
    ARGUMENT_ERROR, COMPATIBILITY_ERROR, ClassId, EXCEPTION, FROZEN_ERROR, INDEX_ERROR, LOCAL_JUMP_ERROR, NAME_ERROR,
    NO_MEMORY_ERROR, NO_METHOD_ERROR, NOT_IMPLEMENTED_ERROR, RANGE_ERROR, RUNTIME_ERROR, Raw, SYSTEM_STACK_ERROR, Sym,
    TYPE_ERROR, UNCAUGHT_THROW_ERROR, Value,
};

/// What reached the host.
pub enum Unwound<'a> {
    Exception(Value<'a>),
    Halt(Halt),
}

/// Following one cause takes about as long as reading this much text.
const LINK_BYTES: usize = 64;

pub(crate) fn arity_message(given: usize, least: usize, most: Option<usize>, note: &str) -> String {
    let expected = match most {
        None => format!("{least}+"),
        Some(most) if most == least => least.to_string(),
        Some(most) => format!("{least}..{most}"),
    };
    format!("wrong number of arguments (given {given}, expected {expected}{note})")
}

impl Vm {
    /// Raises `exception`, giving it a backtrace without the top `skip` frames, and a cause, if it has none.
    pub(crate) fn raise(&self, exception: Raw, skip: usize) -> Error {
        // A script's own `new` or `exception` may have made it.
        if !self.is_a(exception, self.class(EXCEPTION)) {
            return self.error(TYPE_ERROR, "exception object expected");
        }
        if let Some(object) = exception.object().filter(|_| !exception.is_frozen()) {
            let lacks = |name: Sym| self.ivar(exception, name).is_none_or(Raw::is_nil);
            if lacks(known!("%trace")) && lacks(known!("%backtrace")) {
                self.store_ivar(object, known!("%trace"), self.capture_trace(skip).value());
            }
            let cause = self.current_exception();
            match self.ivar(exception, known!("%cause")) {
                // `cause: nil` holds for one `raise`, unless that was of another thread or fiber.
                Some(Raw::NIL) if self.ivar(exception, known!("%is_settled")).is_none() => {
                    self.remove_ivar(object, known!("%cause"));
                }
                None if !cause.is_nil() && !self.leads_to(cause, exception) => self.store_cause(object, cause),
                _ => {}
            }
        }
        self.note_raised(exception);
        self.stack.unwind(Unwinding::Raise(exception))
    }

    fn store_cause(&self, exception: Obj, cause: Raw) {
        cause.object().inspect(|cause| cause.update_header(|header| header.with(Header::IS_CAUSE, true)));
        self.store_ivar(exception, known!("%cause"), cause);
    }

    /// Whether `wanted` is `exception` or one of its causes. For one that never was a cause, that takes no search.
    fn leads_to(&self, exception: Raw, wanted: Raw) -> bool {
        if !wanted.object().is_some_and(|wanted| wanted.header().has(Header::IS_CAUSE)) {
            return exception == wanted;
        }
        // `Marshal.load` can make a ring of causes, which shows when the walk meets a link that it has noted.
        let mut noted = Raw::NIL;
        let chain = std::iter::successors(Some(exception), |&link| self.ivar(link, known!("%cause")));
        for (steps, link) in (1_usize..).zip(chain) {
            if link == wanted || link == noted {
                self.lend(steps * LINK_BYTES);
                return link == wanted;
            }
            if steps.is_power_of_two() {
                noted = link;
                self.lend(steps * LINK_BYTES);
            }
        }
        false
    }

    #[cold]
    pub(crate) fn error_with(&self, class: ClassId, message: &str, details: &[(Sym, Value<'_>)]) -> Error {
        let exception = self.new_object(self.class(class));
        self.store_ivar(exception, known!("%message"), self.string(message).value());
        details.iter().for_each(|&(name, value)| self.store_ivar(exception, name, value.raw()));
        self.raise(exception.value(), 0)
    }

    #[cold]
    pub(crate) fn error(&self, class: ClassId, message: impl AsRef<str>) -> Error {
        self.error_with(class, message.as_ref(), &[])
    }

    #[cold]
    pub(crate) fn stack_overflow(&self) -> Error {
        self.error(SYSTEM_STACK_ERROR, "stack level too deep")
    }

    #[cold]
    pub(crate) fn runtime_limit(&self, what: &str) -> Error {
        self.error(NO_MEMORY_ERROR, format!("too many {what}"))
    }

    #[cold]
    pub(crate) fn arity_error(&self, given: usize, least: usize, most: Option<usize>) -> Error {
        self.error(ARGUMENT_ERROR, arity_message(given, least, most, ""))
    }

    #[cold]
    pub(crate) fn local_jump_error(&self, message: &str, reason: Sym, value: Raw) -> Error {
        self.error_with(
            LOCAL_JUMP_ERROR,
            message,
            &[(known!("%reason"), reason.into()), (known!("%exit_value"), value)],
        )
    }

    #[cold]
    pub(crate) fn incompatible_encodings(&self, left: Encoding, right: Encoding) -> Error {
        let name =
            |encoding: Encoding| if encoding == Encoding::BINARY { "BINARY (ASCII-8BIT)" } else { encoding.name() };
        self.error(COMPATIBILITY_ERROR, format!("incompatible character encodings: {} and {}", name(left), name(right)))
    }

    /// It runs `inspect`, and so is a safepoint.
    #[cold]
    pub(crate) fn frozen_error(&self, value: Raw) -> Error {
        Cx::new(self).scope(|cx| {
            let value = cx.keep(value);
            match cx.guard_recursion(known!("%receiver"), value, Value::NIL, |cx| cx.inspect_text(value)) {
                Ok(text) => {
                    let class = self.class_text(self.class_of(value));
                    let message = format!("can't modify frozen {class}: {}", text.as_deref().unwrap_or(" ..."));
                    self.error_with(FROZEN_ERROR, &message, &[(known!("%receiver"), value)])
                }
                Err(error) => error,
            }
        })
    }

    /// It may run a class's own `name`, and so is a safepoint.
    #[cold]
    pub(crate) fn no_method_error(&self, receiver: Raw, name: Sym, reason: Missing, arguments: &[Value<'_>]) -> Error {
        Cx::new(self).scope(|cx| {
            let (receiver, name) = (cx.keep(receiver), cx.keep_sym(name));
            let context = match reason {
                Missing::Variable => (known!("%locals"), cx.keep(self.array(&self.visible_locals()))),
                _ => (known!("%args"), cx.keep(self.array(arguments))),
            };
            match cx.describe_receiver(receiver) {
                Ok(subject) => self.word_missing_method(receiver, &subject, name, reason, context),
                Err(error) => error,
            }
        })
    }

    fn word_missing_method(
        &self,
        receiver: Value<'_>,
        subject: &str,
        name: Sym,
        reason: Missing,
        context: (Sym, Value<'_>),
    ) -> Error {
        let text = self.sym_text(name);
        let message = match reason {
            Missing::Method => format!("undefined method '{text}' for {subject}"),
            Missing::Variable => format!("undefined local variable or method '{text}' for {subject}"),
            Missing::Private => format!("private method '{text}' called for {subject}"),
            Missing::Protected => format!("protected method '{text}' called for {subject}"),
            Missing::Super => format!("super: no superclass method '{text}' for {subject}"),
        };
        let class = if reason == Missing::Variable { NAME_ERROR } else { NO_METHOD_ERROR };
        self.error_with(class, &message, &[(known!("%name"), name.into()), (known!("%receiver"), receiver), context])
    }

    /// The names of the nearest script's local variables.
    fn visible_locals(&self) -> Vec<Raw> {
        let scopes = self.stack.script_frame().into_iter().flat_map(|frame| frame.chain());
        let names = scopes.flat_map(|scope| scope.func().code().locals.iter()).filter(|name| is_named(name));
        names.filter_map(|name| self.intern(name).ok()).map(Raw::from).collect()
    }
}

macro_rules! shorthands {
    ($($name:ident: $class:ident,)*) => {$(
        #[cold]
        pub fn $name(&self, message: impl AsRef<str>) -> Error {
            self.error($class, message)
        }
    )*};
}

impl<'s> Cx<'s> {
    shorthands! {
        type_error: TYPE_ERROR,
        argument_error: ARGUMENT_ERROR,
        index_error: INDEX_ERROR,
        range_error: RANGE_ERROR,
        runtime_error: RUNTIME_ERROR,
        not_implemented: NOT_IMPLEMENTED_ERROR,
    }

    fn describe_receiver(&mut self, receiver: Value<'s>) -> Result<String> {
        let (kind, module) = match receiver.unpack() {
            Unpacked::Nil => return Ok("nil".to_owned()),
            Unpacked::Bool(flag) => return Ok(flag.to_string()),
            Unpacked::Module(module) => (module.keyword(), module),
            _ if receiver == self.main() => return Ok("main".to_owned()),
            _ if self.method_class(receiver).is_singleton() => return Ok(self.default_to_s(receiver)),
            _ => ("an instance of", self.class_of(receiver)),
        };
        let name = module.own_text(self, known!("name"))?.unwrap_or_else(|| module.name_text(self));
        Ok(format!("{kind} {name}"))
    }

    /// Whether `wanted` is `exception` or one of its causes.
    pub fn leads_to(&self, exception: Value<'_>, wanted: Value<'_>) -> bool {
        self.vm().leads_to(exception.raw(), wanted.raw())
    }

    /// Gives an exception its cause, unless it is frozen.
    pub fn set_cause(&self, exception: Value<'_>, cause: Value<'_>) {
        if let Some(object) = exception.object().filter(|_| !exception.is_frozen()) {
            self.vm().store_cause(object, cause.raw());
        }
    }

    /// Raises a new exception, without calling its `initialize`.
    #[cold]
    pub fn error(&self, class: ClassId, message: impl AsRef<str>) -> Error {
        self.vm().error(class, message)
    }

    /// Like [`error`](Self::error), with hidden variables.
    #[cold]
    pub fn error_with(&self, class: ClassId, message: impl AsRef<str>, details: &[(Sym, Value<'_>)]) -> Error {
        self.vm().error_with(class, message.as_ref(), details)
    }

    #[cold]
    pub fn name_error<'v>(&self, message: impl AsRef<str>, receiver: impl Into<Value<'v>>, name: Sym) -> Error {
        self.error_with(NAME_ERROR, message, &[(known!("%name"), name.into()), (known!("%receiver"), receiver.into())])
    }

    #[cold]
    pub fn arity_error(&self, given: usize, least: usize, most: Option<usize>) -> Error {
        self.vm().arity_error(given, least, most)
    }

    /// Raises an Exception, giving it a backtrace and a cause if it has none.
    pub fn raise<'v>(&self, exception: impl Into<Value<'v>>) -> Error {
        self.vm().raise(exception.into().raw(), 0)
    }

    /// Like [`raise`](Self::raise), but leaves the running native method out of the backtrace, as `Kernel#raise` does.
    pub fn raise_from_caller<'v>(&self, exception: impl Into<Value<'v>>) -> Error {
        self.vm().raise(exception.into().raw(), 1)
    }

    /// Takes the exception that is unwinding if it is of `class`, and otherwise passes the error on.
    pub fn rescue(&mut self, error: Error, class: impl Into<ClassId>) -> Result<Value<'s>> {
        match self.vm().stack.unwinding() {
            Unwinding::Raise(exception) if self.is_a(exception, class) => {
                self.vm().stack.take_unwinding();
                Ok(self.keep(exception))
            }
            _ => Err(error),
        }
    }

    /// Takes whatever is unwinding, at the outermost call.
    pub fn take_unwound(&mut self, _error: Error) -> Unwound<'s> {
        match self.vm().stack.take_unwinding() {
            Unwinding::Raise(exception) => Unwound::Exception(self.keep(exception)),
            Unwinding::Halt(reason) => Unwound::Halt(reason),
            _ => {
                let error = self.vm().local_jump_error(
                    "a jump left the call that it was made in",
                    known!("noreason"),
                    Raw::NIL,
                );
                self.take_unwound(error)
            }
        }
    }

    /// Runs `cleanup`, and then goes on with `outcome` unless `cleanup` fails.
    pub fn ensure<R>(&mut self, outcome: Result<R>, cleanup: impl FnOnce(&mut Cx<'s>) -> Result<()>) -> Result<R> {
        let unwinding = self.vm().stack.take_unwinding();
        let _pinned = unwinding.values().map(|value| self.keep(value));
        let cleaned = cleanup(self);
        if !matches!(unwinding, Unwinding::Halt(_)) {
            cleaned?;
        }
        outcome.map_err(|_| self.vm().stack.unwind(unwinding))
    }

    /// `$!`
    pub fn current_exception(&self) -> Value<'s> {
        self.keep(self.vm().current_exception())
    }

    /// Runs `body`, and gives the value of a `throw` of `tag` from within it.
    pub fn catch(&mut self, tag: Value<'_>, body: impl FnOnce(&mut Cx<'s>) -> Result<Value<'s>>) -> Result<Value<'s>> {
        let (stack, tag) = (&self.vm().stack, self.keep(tag).raw());
        stack.catching.borrow_mut().push(tag);
        let outcome = body(self);
        stack.catching.borrow_mut().pop();
        outcome.or_else(|error| match stack.unwinding() {
            Unwinding::Throw { tag: thrown, value } if thrown == tag => {
                stack.take_unwinding();
                Ok(self.keep(value))
            }
            _ => Err(error),
        })
    }

    /// Unwinds to the `catch` of `tag`, or raises `UncaughtThrowError` with `%tag` and `%value`.
    pub fn throw(&mut self, tag: Value<'_>, value: Value<'_>) -> Error {
        if self.vm().stack.catching.borrow().contains(&tag.raw()) {
            return self.vm().stack.unwind(Unwinding::Throw { tag: tag.raw(), value: value.raw() });
        }
        let details = [(known!("%tag"), tag), (known!("%value"), value)];
        self.inspect_text(tag).map_or_else(
            |error| error,
            |text| self.error_with(UNCAUGHT_THROW_ERROR, format!("uncaught throw {text}"), &details),
        )
    }

    /// Prints `file:line: warning: message`, unless `$VERBOSE` is `nil`.
    pub fn warn(&mut self, message: impl AsRef<str>) -> Result<()> {
        self.warn_at(self.caller_position(), message.as_ref())
    }

    /// Like [`warn`](Self::warn), for another file and line than the caller's.
    pub fn warn_at(&mut self, place: Option<(String, i32)>, message: &str) -> Result<()> {
        if self.global(known!("$VERBOSE"))?.is_nil() {
            return Ok(());
        }
        let place = place.map(|(path, line)| format!("{path}:{line}: ")).unwrap_or_default();
        let text = self.string(format!("{place}warning: {message}\n"))?;
        self.call(self.main(), known!("__warn"), &[text.value(), Value::NIL]).map(drop)
    }

    /// Warns if `$VERBOSE` is true.
    pub fn warn_verbose(&mut self, message: impl AsRef<str>) -> Result<()> {
        if self.global(known!("$VERBOSE"))?.is_truthy() { self.warn(message) } else { Ok(()) }
    }
}

impl Cx<'_> {
    /// `unknown keywords: :a, :b`, or the same with another `label`.
    pub fn keywords_error(&mut self, label: &str, keys: &[Value<'_>]) -> Error {
        let texts: Result<Vec<String>> = keys.iter().map(|&key| self.inspect_text(key)).collect();
        let plural = if keys.len() > 1 { "s" } else { "" };
        texts.map_or_else(
            |error| error,
            |texts| self.argument_error(format!("{label} keyword{plural}: {}", texts.join(", "))),
        )
    }
}
