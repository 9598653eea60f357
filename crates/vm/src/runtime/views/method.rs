//! Reflection on methods and on code: names, arities, parameters and places.

use inlay_compiler::{BlockParam, Code, CodeKind, IT, KeywordRest, Rest as RestParam};

use crate::class::{Body, Cx, Method, Result, Visibility, modules};
use crate::code::{BlockTarget, Flags, Scope};
use crate::known;
use crate::object::{Func, Gc, MethodEntry, Module};
use crate::value::{Raw, Sym};

/// One entry of `parameters`, such as `req` and `name`.
pub struct Parameter {
    pub kind: Sym,
    pub name: Option<Sym>,
}

/// What a bare `private`, `protected`, `public` or `module_function` last said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultVisibility {
    Public,
    Protected,
    Private,
    ModuleFunction,
}

impl DefaultVisibility {
    const FLAGS: [(DefaultVisibility, u64); 3] = [
        (DefaultVisibility::Protected, Flags::PROTECTED),
        (DefaultVisibility::Private, Flags::PRIVATE),
        (DefaultVisibility::ModuleFunction, Flags::MODULE_FUNCTION),
    ];

    pub(crate) fn of(scope: &Scope) -> DefaultVisibility {
        Self::FLAGS
            .into_iter()
            .find(|&(_, flag)| scope.has(flag))
            .map_or(DefaultVisibility::Public, |(default, _)| default)
    }

    /// The visibility of an instance method that is defined under it.
    pub fn visibility(self) -> Visibility {
        match self {
            DefaultVisibility::Public => Visibility::Public,
            DefaultVisibility::Protected => Visibility::Protected,
            DefaultVisibility::Private | DefaultVisibility::ModuleFunction => Visibility::Private,
        }
    }
}

impl<'s> Cx<'s> {
    /// The default for methods that the calling script defines in `module`: public, unless it is in that module's body.
    pub fn default_visibility(&self, module: Module<'_>) -> DefaultVisibility {
        let scope = self.vm().stack.script_frame().map(|frame| frame.visibility_scope());
        let is_its_body = |scope: &&Scope| {
            scope.this() == module.value() && self.definee(scope).is_ok_and(|definee| definee.0 == module.0)
        };
        scope.filter(is_its_body).map_or(DefaultVisibility::Public, DefaultVisibility::of)
    }

    /// Sets the default for the calling script's scope.
    pub fn set_default_visibility(&mut self, default: DefaultVisibility) {
        let Some(frame) = self.vm().stack.script_frame() else { return };
        frame.chain().filter_map(Scope::as_frame).for_each(|frame| self.vm().take_from_compiled_code(frame));
        let ends_it =
            |scope: &&Scope| scope.has(Flags::DEFINEE | Flags::METHOD) || scope.func().code().kind == CodeKind::Eval;
        let scope = frame.chain().find(ends_it).unwrap_or(frame.home()).canonical();
        scope.set(Flags::OWN_VISIBILITY, true);
        DefaultVisibility::FLAGS.into_iter().for_each(|(candidate, flag)| scope.set(flag, candidate == default));
    }

    /// The method that the calling script is in, for `__method__`.
    pub fn caller_method(&self) -> Option<MethodEntry<'s>> {
        let method = self.vm().stack.script_frame()?.chain().find_map(Scope::method)?;
        Some(self.pinned(MethodEntry::wrap(method.object())))
    }

    /// The name that the nearest public built-in method was called by, if it is `name` or one of its aliases.
    pub fn builtin_called_as(&self, name: Sym) -> Sym {
        let mut methods = self.vm().stack.frames().filter_map(|frame| frame.home().method());
        match methods.find(|method| method.visibility != Visibility::Internal) {
            Some(method)
                if method.is_builtin
                    && let Body::Ruby(func) = method.body.get()
                    && *func.code().name == *self.sym_name(name) =>
            {
                method.original_name
            }
            _ => name,
        }
    }

    /// `Module.nesting` of the calling script.
    pub fn caller_nesting(&self) -> Vec<Module<'s>> {
        let nesting = self.vm().stack.script_frame().map_or(Raw::NIL, |frame| frame.func().nesting.get());
        modules(nesting).map(|module| self.keep_class(module)).collect()
    }
}

impl MethodEntry<'_> {
    pub(crate) fn method(self) -> Gc<Method> {
        self.value().cast().expect("the view is of this kind")
    }

    pub(crate) fn func(self) -> Option<Gc<Func>> {
        match self.method().body.get() {
            Body::Ruby(func) => Some(func),
            Body::Proc(block) => block_func(block),
            _ => None,
        }
    }

    pub fn name(self) -> Sym {
        self.method().name
    }

    pub fn original_name(self) -> Sym {
        self.method().original_name
    }

    pub fn owner<'s>(self, cx: &Cx<'s>) -> Module<'s> {
        cx.module(self.method().owner)
    }

    /// The module that it was defined in: its owner, but for an alias of an inherited method.
    pub fn origin<'s>(self, cx: &Cx<'s>) -> Module<'s> {
        let method = self.method();
        cx.module(if method.name == method.original_name { method.owner } else { method.home })
    }

    pub fn visibility(self) -> Visibility {
        self.method().visibility
    }

    pub fn is_builtin(self) -> bool {
        self.method().is_builtin
    }

    pub(crate) fn is_implemented(self, cx: &Cx<'_>) -> bool {
        let is_native = self.is_builtin() && matches!(self.method().body.get(), Body::Native(_));
        !is_native || !cx.vm().library.for_command.contains(&self.name()) || cx.os().owns_process()
    }

    pub fn arity(self, _cx: &Cx<'_>) -> i32 {
        self.func().map_or(self.method().arity.into(), |func| arity(func.code(), true))
    }

    /// A built-in method's are nameless, as a native one's are, unless it has keywords: libraries look for those to
    /// tell what they must supply themselves.
    pub fn parameters(self, cx: &Cx<'_>) -> Result<Vec<Parameter>> {
        match self.func().filter(|func| !func.is_builtin || !func.code().params.keywords.is_empty()) {
            Some(func) => parameters(cx, func, true),
            None => Ok(nameless_parameters(self.arity(cx))),
        }
    }

    /// The file and line of a script's method.
    pub fn source_location(self, cx: &Cx<'_>) -> Option<(String, i32)> {
        match self.method().body.get() {
            Body::Reader(_, place) | Body::Writer(_, place) => {
                (place.file != known!("")).then(|| (cx.sym_text(place.file), place.line))
            }
            _ => self.func().and_then(source_location),
        }
    }

    /// What `super` from this method runs on an instance of `class`. For an alias of a superclass's method, it is that
    /// method.
    pub fn super_method<'s>(self, cx: &Cx<'s>, class: Module<'_>) -> Option<MethodEntry<'s>> {
        let mut from = self.method().definition;
        if from.name != from.original_name && !cx.vm().class(from.home).is_module() {
            from.home = from.owner;
        }
        cx.vm().find_super(class.class(), &from).map(|method| cx.pinned(MethodEntry::wrap(method.object())))
    }

    /// Whether both run the same definition, as a method and its alias do.
    pub fn is_same_as(self, other: MethodEntry<'_>) -> bool {
        match (self.method().body.get(), other.method().body.get()) {
            (Body::Ruby(left), Body::Ruby(right)) => std::ptr::eq(left.code(), right.code()),
            (Body::Native(left), Body::Native(right)) => {
                let identity = self.method().identity;
                if identity == 0 { std::ptr::fn_addr_eq(left, right) } else { identity == other.method().identity }
            }
            (Body::Leaf(_), Body::Leaf(_)) => self.method().identity == other.method().identity,
            (Body::Reader(left, _), Body::Reader(right, _)) | (Body::Writer(left, _), Body::Writer(right, _)) => {
                left == right
            }
            (Body::Proc(left), Body::Proc(right)) => left == right,
            (Body::Intrinsic(left), Body::Intrinsic(right)) => left == right,
            _ => false,
        }
    }

    /// `ruby2_keywords`. Returns whether the method is one that it applies to.
    pub fn flag_keywords(self, _cx: &mut Cx<'_>) -> bool {
        self.func().is_some_and(flag_keywords)
    }
}

/// The code that a block runs in the end.
pub(crate) fn block_func(block: Raw) -> Option<Gc<Func>> {
    match block.block_target()? {
        BlockTarget::Code { func, .. } => Some(func),
        BlockTarget::Method { method, .. } => {
            if let Body::Ruby(func) = method.body.get() {
                Some(func)
            } else {
                None
            }
        }
        BlockTarget::Symbol(_) | BlockTarget::RefinedSymbol(..) => None,
    }
}

pub(super) fn flag_keywords(func: Gc<Func>) -> bool {
    let params = &func.code().params;
    let applies = (params.rest, params.post, params.keyword_rest) == (RestParam::Array, 0, KeywordRest::None)
        && params.keywords.is_empty();
    func.flags_keywords.set(applies);
    applies
}

pub(super) fn source_location(func: Gc<Func>) -> Option<(String, i32)> {
    (!func.is_builtin).then(|| (String::from_utf8_lossy(&func.code().file).into_owned(), func.code().line))
}

/// The arity of a method or lambda if `strict`, and otherwise of a block.
pub(crate) fn arity(code: &Code, strict: bool) -> i32 {
    let params = &code.params;
    let needs_keywords = params.keywords.contains(&true);
    let required = i32::from(params.required + params.post);
    let may_take_keywords = !params.keywords.is_empty() || params.keyword_rest == KeywordRest::Hash;
    let is_open = matches!(params.rest, RestParam::Array | RestParam::Forwarded)
        || (strict && params.optional > 0)
        || (strict && may_take_keywords && !needs_keywords);
    match (is_open, code.builtin) {
        (true, true) if strict && code.kind == CodeKind::Method => -1,
        (true, _) => -(required + i32::from(needs_keywords)) - 1,
        (false, _) => required + i32::from(needs_keywords),
    }
}

pub(super) fn nameless_parameters(arity: i32) -> Vec<Parameter> {
    let required = if arity < 0 { -arity - 1 } else { arity };
    let kinds = (0..required).map(|_| known!("req")).chain((arity < 0).then_some(known!("rest")));
    kinds.map(|kind| Parameter { kind, name: None }).collect()
}

pub(crate) fn parameters(cx: &Cx<'_>, func: Gc<Func>, strict: bool) -> Result<Vec<Parameter>> {
    let (code, params) = (func.code(), &func.code().params);
    let required = if strict { known!("req") } else { known!("opt") };
    let times = |kind: Sym, count: u16| std::iter::repeat_n(kind, count.into());
    let kinds = times(required, params.required)
        .chain(times(known!("opt"), params.optional))
        .chain(times(known!("rest"), (params.rest == RestParam::Array).into()))
        .chain(times(required, params.post))
        .chain(params.keywords.iter().map(|&is_required| if is_required { known!("keyreq") } else { known!("key") }))
        .chain(times(known!("keyrest"), (params.keyword_rest == KeywordRest::Hash).into()))
        .chain(times(known!("block"), (params.block != BlockParam::None).into()));
    let named = kinds.zip(code.locals.iter()).map(|(kind, name)| {
        Ok(Parameter { kind, name: (!name.is_empty() && **name != *IT).then(|| cx.intern(name)).transpose()? })
    });
    let mut list: Vec<Parameter> = named.collect::<Result<_>>()?;
    if func.flags_keywords.get() {
        list.push(Parameter { kind: known!("keyrest"), name: Some(known!("**")) });
    }
    if params.keyword_rest == KeywordRest::Forbidden {
        list.push(Parameter { kind: known!("nokey"), name: None });
    }
    // Required keywords are listed before optional ones, and the block last.
    let late = [known!("keyreq"), known!("key"), known!("keyrest"), known!("nokey"), known!("block")];
    list.sort_by_key(|parameter| late.iter().position(|&kind| kind == parameter.kind));
    if params.rest == RestParam::Forwarded {
        let anonymous =
            [(known!("rest"), known!("*")), (known!("keyrest"), known!("**")), (known!("block"), known!("&"))];
        list.extend(anonymous.map(|(kind, name)| Parameter { kind, name: Some(name) }));
    }
    Ok(list)
}
