//! Classes and modules, as core methods see them: their names, their place in the hierarchy, and their methods.

use smallvec::SmallVec;

use crate::class::{
    Body, Class, Cx, Definition, Error, MemberStyle, Method, MethodRow, Place, Result, Visibility, is_always_private,
};
use crate::known;
use crate::object::{Gc, MethodEntry, Module, Proc, Str, Unpacked};
use crate::value::{BASIC_OBJECT, CLASS, ClassId, FROZEN_ERROR, MODULE, OBJECT, STANDARD_ERROR, Sym, Value};

impl From<Module<'_>> for ClassId {
    #[inline]
    fn from(module: Module<'_>) -> ClassId {
        module.id()
    }
}

/// The three things that can happen to a method, each with a hook of its own.
#[derive(Clone, Copy)]
enum Change {
    Added,
    Removed,
    Undefined,
}

impl<'s> Cx<'s> {
    #[inline]
    pub(crate) fn keep_class(&self, class: Gc<Class>) -> Module<'s> {
        self.pinned(Module::wrap(class.object()))
    }

    #[inline]
    pub fn module(&self, id: ClassId) -> Module<'s> {
        self.keep_class(self.vm().class(id))
    }

    /// The value's class, not its singleton.
    #[inline]
    pub fn class_of<'v>(&self, value: impl Into<Value<'v>>) -> Module<'s> {
        self.keep_class(self.vm().real_class(value.into()))
    }

    /// The class that the value's methods are looked up in, which may be a singleton.
    pub fn method_class<'v>(&self, value: impl Into<Value<'v>>) -> Module<'s> {
        self.keep_class(self.vm().class_of(value.into()))
    }

    #[inline]
    pub fn is_a<'v>(&self, value: impl Into<Value<'v>>, class: impl Into<ClassId>) -> bool {
        self.vm().is_a(value.into(), self.vm().class(class.into()))
    }

    /// The value's singleton class, made if need be.
    pub fn singleton_class<'v>(&self, value: impl Into<Value<'v>>) -> Result<Module<'s>> {
        let value = value.into();
        match (value.unpack(), value.object()) {
            (Unpacked::Nil | Unpacked::Bool(_), _) => Ok(self.class_of(value)),
            (Unpacked::Big(_) | Unpacked::Float(_), _) | (_, None) => Err(self.type_error("can't define singleton")),
            (_, Some(object)) => self.vm().singleton_class(object).map(|class| self.keep_class(class)),
        }
    }

    /// A nameless class. Its superclass's `inherited` is not called.
    pub fn new_class(&self, superclass: Module<'_>) -> Result<Module<'s>> {
        self.vm().new_class(Some(superclass.class())).map(|class| self.keep_class(class))
    }

    pub fn new_module(&self) -> Result<Module<'s>> {
        self.vm().new_module(MODULE).map(|module| self.keep_class(module))
    }

    /// Every class and module that has not been collected.
    pub fn all_modules(&self) -> Vec<Module<'s>> {
        self.vm().all_classes().into_iter().map(|class| self.keep_class(class)).collect()
    }

    /// The classes that inherit straight from `class`, but for singleton ones.
    pub fn subclasses(&self, class: Module<'_>) -> Vec<Module<'s>> {
        let (table, above) = (self.vm().class_table.borrow(), class.class());
        let candidates = if above.has_subclasses.get() { &table.slots[..] } else { &[] };
        let is_child = |class: &&Gc<Class>| class.superclass.get() == Some(above) && !class.is_singleton();
        candidates.iter().flatten().filter(is_child).map(|&class| self.keep_class(class)).collect()
    }

    /// `value` as something that can be inherited from.
    pub fn expect_superclass(&self, value: Value<'s>) -> Result<Module<'s>> {
        let Some(class) = value.as_module().filter(|module| module.is_class()) else {
            let given = if value.is_special() && value.as_sym().is_none() { "" } else { "an instance of " };
            return Err(self.type_error(format!(
                "superclass must be an instance of Class (given {given}{})",
                self.type_name(value)
            )));
        };
        match class {
            _ if class.is_singleton() => Err(self.type_error("can't make subclass of singleton class")),
            _ if class.id() == CLASS => Err(self.type_error("can't make subclass of Class")),
            _ if !class.is_initialized() => Err(self.type_error("can't inherit uninitialized class")),
            _ => Ok(class),
        }
    }
}

impl<'a> Module<'a> {
    #[inline]
    pub(crate) fn class(self) -> Gc<Class> {
        self.value().cast().expect("the view is of this kind")
    }

    #[inline]
    pub fn id(self) -> ClassId {
        self.class().id
    }

    pub fn is_class(self) -> bool {
        !self.class().is_module()
    }

    pub fn is_singleton(self) -> bool {
        self.class().is_singleton()
    }

    /// False for a class that `allocate` made and nothing has given a superclass.
    pub fn is_initialized(self) -> bool {
        !self.is_class() || self.class().superclass.get().is_some() || self.id() == BASIC_OBJECT
    }

    /// `class` or `module`.
    pub fn keyword(self) -> &'static str {
        if self.is_class() { "class" } else { "module" }
    }

    /// The one instance of a singleton class.
    pub fn attached<'s>(self, cx: &Cx<'s>) -> Option<Value<'s>> {
        self.class().attached().map(|instance| cx.keep(instance))
    }

    pub fn superclass<'s>(self, cx: &Cx<'s>) -> Option<Module<'s>> {
        self.class().superclass.get().map(|class| cx.keep_class(class))
    }

    /// Gives an uninitialised class its superclass, which `expect_superclass` has checked. It calls no hook.
    pub fn set_superclass(self, cx: &mut Cx<'_>, superclass: Module<'_>) -> Result<()> {
        if self.is_initialized() {
            return Err(cx.type_error("already initialized class"));
        }
        cx.vm().set_superclass(self.class(), superclass.class());
        Ok(())
    }

    /// The frozen name, if it has one.
    pub fn name<'s>(self, cx: &Cx<'s>) -> Option<Str<'s>> {
        cx.vm().class_name(self.class()).map(|name| cx.pinned(name))
    }

    /// What the built-in `to_s` gives.
    pub fn name_text(self, cx: &Cx<'_>) -> String {
        cx.vm().class_text(self.class())
    }

    /// The string that a script's `method` gives for it. An exception in that is as good as none.
    pub(crate) fn own_text(self, cx: &mut Cx<'_>, method: Sym) -> Result<Option<String>> {
        if cx.find_method(self, method).is_none_or(MethodEntry::is_builtin) {
            return Ok(None);
        }
        match cx.guard_recursion(method, self, Value::NIL, |cx| cx.call(self, method, &[])) {
            Ok(answer) => Ok(answer.and_then(Value::as_str).map(|text| text.text(cx).into_owned())),
            Err(error) => cx.rescue(error, STANDARD_ERROR).map(|_| None),
        }
    }

    pub fn has_permanent_name(self) -> bool {
        self.class().has_permanent_name.get()
    }

    /// Names, or unnames, a module that has no permanent name.
    pub fn set_temporary_name(self, cx: &mut Cx<'_>, name: Option<&[u8]>) {
        if !self.has_permanent_name() && !self.is_singleton() {
            cx.vm().set_class_name(self.class(), name, false);
        }
    }

    pub fn ancestors<'s>(self, cx: &Cx<'s>) -> Vec<Module<'s>> {
        self.class().ancestors().into_iter().map(|class| cx.keep_class(class)).collect()
    }

    /// Whether `other` is this module or one of its ancestors.
    pub fn descends_from(self, other: Module<'_>) -> bool {
        self.class().descends_from(other.class())
    }

    /// What `append_features` does. `module` must not be a class.
    pub fn include(self, cx: &mut Cx<'_>, module: Module<'_>) -> Result<()> {
        self.check_modifiable(cx)?;
        cx.vm().mix_in(self.class(), module.class(), false)
    }

    /// What `prepend_features` does. `module` must not be a class.
    pub fn prepend(self, cx: &mut Cx<'_>, module: Module<'_>) -> Result<()> {
        self.check_modifiable(cx)?;
        cx.vm().mix_in(self.class(), module.class(), true)
    }

    /// Raises `FrozenError` as changing the methods of a frozen module does.
    pub fn check_modifiable(self, cx: &mut Cx<'_>) -> Result<()> {
        if !self.value().is_frozen() {
            return Ok(());
        }
        let subject = self.attached(cx).unwrap_or(cx.keep(self));
        let kind = cx.class_name(subject);
        let message = format!("can't modify frozen {kind}: {}", cx.to_s(subject)?.text(cx));
        Err(cx.error_with(FROZEN_ERROR, message, &[(known!("%receiver"), subject)]))
    }

    /// The method that instances run for `name`, of any visibility that scripts know of.
    pub fn find_method<'s>(self, cx: &Cx<'s>, name: Sym) -> Option<MethodEntry<'s>> {
        let method =
            cx.vm().find_method(self.class(), name).filter(|method| method.visibility != Visibility::Internal)?;
        Some(cx.pinned(MethodEntry::wrap(method.object())))
    }

    /// Like [`find_method`](Self::find_method), but raises `NameError`. A refinement falls back on its
    /// target, and another module on Object if `in_object`.
    pub fn expect_method<'s>(self, cx: &Cx<'s>, name: Sym, in_object: bool) -> Result<MethodEntry<'s>> {
        let in_object = || (in_object && !self.is_class()).then(|| cx.module(OBJECT));
        let fallback = || self.refined(cx).or_else(in_object)?.find_method(cx, name);
        self.find_method(cx, name).or_else(fallback).ok_or_else(|| self.undefined_method_error(cx, name))
    }

    fn undefined_method_error(self, cx: &Cx<'_>, name: Sym) -> Error {
        let subject = self.class().attached().and_then(Value::as_module).unwrap_or(self);
        let message =
            format!("undefined method '{}' for {} '{}'", cx.sym_text(name), subject.keyword(), subject.name_text(cx));
        cx.name_error(message, self, name)
    }

    /// The entries of its own table, with `None` for a name that it undefines.
    pub fn own_methods(self, cx: &Cx<'_>) -> Vec<(Sym, Option<Visibility>)> {
        let methods = cx
            .vm()
            .own_method_names(self.class())
            .into_iter()
            .filter_map(|name| cx.vm().own_method(self.class(), name));
        let visible = methods.filter(|method| method.visibility != Visibility::Internal);
        visible
            .map(|method| {
                (cx.keep_sym(method.name), (!matches!(method.body.get(), Body::Undefined)).then_some(method.visibility))
            })
            .collect()
    }

    /// Adds a method, and calls the hook.
    pub(crate) fn install(self, cx: &mut Cx<'_>, mut definition: Definition, body: Body) -> Result<()> {
        self.check_modifiable(cx)?;
        if !self.is_singleton() && is_always_private(definition.name) {
            definition.visibility = Visibility::Private;
        }
        cx.vm().add_method(cx.vm().new_method(definition, body));
        self.announce(
            cx,
            if matches!(body, Body::Undefined) { Change::Undefined } else { Change::Added },
            definition.name,
        )
    }

    fn announce(self, cx: &mut Cx<'_>, change: Change, name: Sym) -> Result<()> {
        let hooks = match change {
            Change::Added => [known!("method_added"), known!("singleton_method_added")],
            Change::Removed => [known!("method_removed"), known!("singleton_method_removed")],
            Change::Undefined => [known!("method_undefined"), known!("singleton_method_undefined")],
        };
        let subject = self.attached(cx).unwrap_or(cx.keep(self));
        cx.call_hook(subject, hooks[usize::from(self.is_singleton())], name.into())
    }

    /// `define_method(name, &block)`
    pub fn define_method(self, cx: &mut Cx<'_>, name: Sym, block: Proc<'_>, visibility: Visibility) -> Result<()> {
        self.install(cx, Definition::new(name, self.id(), visibility), Body::Proc(block.value().raw()))
    }

    /// `define_method(name, method)`. The caller checks that this module's instances can run it.
    pub fn adopt_method(
        self,
        cx: &mut Cx<'_>,
        name: Sym,
        entry: MethodEntry<'_>,
        visibility: Visibility,
    ) -> Result<()> {
        let (method, owner) = (entry.method(), self.id());
        self.install(
            cx,
            Definition { name, owner, home: owner, visibility, occurrence: 0, ..method.definition },
            method.body.get(),
        )
    }

    /// A public method that reads `variable`.
    pub fn define_reader(self, cx: &mut Cx<'_>, name: Sym, variable: Sym) -> Result<()> {
        self.install_attribute(cx, name, Body::Reader(variable, Place::NONE), Visibility::Public)
    }

    /// A public method that writes `variable`.
    pub fn define_writer(self, cx: &mut Cx<'_>, name: Sym, variable: Sym) -> Result<()> {
        self.install_attribute(cx, name, Body::Writer(variable, Place::NONE), Visibility::Public)
    }

    /// A reader or writer that the calling script defines.
    pub fn define_attribute(
        self,
        cx: &mut Cx<'_>,
        name: Sym,
        variable: Sym,
        writes: bool,
        visibility: Visibility,
    ) -> Result<()> {
        let place = cx.vm().script_place().unwrap_or(Place::NONE);
        let body = if writes { Body::Writer(variable, place) } else { Body::Reader(variable, place) };
        self.install_attribute(cx, name, body, visibility)
    }

    fn install_attribute(self, cx: &mut Cx<'_>, name: Sym, body: Body, visibility: Visibility) -> Result<()> {
        let arity = matches!(body, Body::Writer(..)).into();
        self.install(cx, Definition { arity, ..Definition::new(name, self.id(), visibility) }, body)
    }

    /// Adds a built-in method at run time, to the singleton class if the row says so. It calls no hook.
    pub fn define_builtin(self, cx: &mut Cx<'_>, row: &'static MethodRow) -> Result<()> {
        use inlay_compiler::Placement::{ModuleFunction, PrivateSingleton, Singleton};
        let name = cx.intern(row.name.as_bytes())?;
        if matches!(row.placement, Singleton | PrivateSingleton | ModuleFunction) {
            cx.vm().add_row(cx.singleton_class(self)?.class(), name, row);
        }
        if !matches!(row.placement, Singleton | PrivateSingleton) {
            cx.vm().add_row(self.class(), name, row);
        }
        Ok(())
    }

    pub fn alias_method(self, cx: &mut Cx<'_>, name: Sym, original: Sym) -> Result<()> {
        self.check_modifiable(cx)?;
        let method = self.expect_method(cx, original, true)?.method();
        self.install(cx, Definition { name, owner: self.id(), ..method.definition }, method.body.get())
    }

    pub fn undef_method(self, cx: &mut Cx<'_>, name: Sym) -> Result<()> {
        self.check_modifiable(cx)?;
        self.expect_method(cx, name, false)?;
        self.install(cx, Definition::new(name, self.id(), Visibility::Public), Body::Undefined)
    }

    pub fn remove_method(self, cx: &mut Cx<'_>, name: Sym) -> Result<()> {
        self.check_modifiable(cx)?;
        let own = cx.vm().own_method(self.class(), name);
        if own.is_none_or(|method| {
            matches!(method.body.get(), Body::Undefined) || method.visibility == Visibility::Internal
        }) {
            return Err(cx.name_error(
                format!("method '{}' not defined in {}", cx.sym_text(name), self.name_text(cx)),
                self,
                name,
            ));
        }
        cx.vm().remove_method(self.class(), name);
        self.announce(cx, Change::Removed, name)
    }

    /// `private :name` and its like. An inherited method gets an entry here that goes on following the original.
    pub fn set_visibility(self, cx: &mut Cx<'_>, name: Sym, visibility: Visibility) -> Result<()> {
        self.check_modifiable(cx)?;
        let current = self.expect_method(cx, name, true)?;
        let is_inherited = || {
            let above = cx.vm().find_super(self.class(), &Definition::new(name, self.id(), visibility));
            above.is_some() || (!self.is_class() && cx.vm().find_method(self.class(), name).is_none())
        };
        if cx.vm().own_method(self.class(), name).is_none() && !is_inherited() {
            // Only a prepended module has it, and that is out of this class's reach.
            return Err(self.undefined_method_error(cx, name));
        }
        match cx.vm().own_method(self.class(), name) {
            Some(own) if own.visibility != visibility => {
                cx.vm().add_method(cx.vm().new_method(Definition { visibility, ..own.definition }, own.body.get()));
                Ok(())
            }
            None if current.visibility() != visibility => {
                self.install(cx, Definition::new(name, self.id(), visibility), Body::Inherited)
            }
            _ => Ok(()),
        }
    }

    /// The singleton's half of `module_function :name`.
    pub fn copy_to_singleton(self, cx: &mut Cx<'_>, name: Sym) -> Result<()> {
        let method = self.expect_method(cx, name, true)?;
        cx.singleton_class(self)?.adopt_method(cx, name, method, Visibility::Public)
    }

    /// Records the members of a new Struct or Data class. Member `i` is the hidden variable `Sym::member(i)`.
    pub fn set_members(self, cx: &mut Cx<'_>, names: &[Sym], style: MemberStyle) -> Result<()> {
        cx.vm().edit_rare(self.class(), |rare| rare.members = Some((names.into(), style)));
        Ok(())
    }

    /// The members of a Struct or Data class, or of its superclass.
    pub fn members(self, cx: &Cx<'_>) -> Option<(SmallVec<[Sym; 8]>, MemberStyle)> {
        cx.vm().members(self.class(), |names, style| (SmallVec::from_slice(names), style))
    }
}

impl Cx<'_> {
    /// Calls a hook, unless it is the built-in one, which does nothing.
    pub(crate) fn call_hook(&mut self, subject: Value<'_>, hook: Sym, argument: Value<'_>) -> Result<()> {
        // Asking a new singleton class would give it a cache, so the search starts at the first that could differ.
        let could_differ = |class: &Gc<Class>| {
            !class.is_singleton()
                || class.tables.borrow().rare.is_some()
                || self.vm().own_method(*class, hook).is_some()
        };
        let class = self.vm().class_of(subject).lineage().find(could_differ);
        let is_default =
            |method: Gc<Method>| method.is_builtin && [BASIC_OBJECT, MODULE, CLASS].contains(&method.owner);
        if class.and_then(|class| self.vm().find_method(class, hook)).is_some_and(is_default) {
            Ok(())
        } else {
            self.call(subject, hook, &[argument]).map(drop)
        }
    }
}
