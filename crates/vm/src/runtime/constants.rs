//! Reading and assigning constants and class variables, with Ruby's hooks, warnings and errors.

use super::namespaces::Found;
use super::vm::Vm;
use crate::class::{Class, Constant, Content, Cx, Error, Result};
use crate::known;
use crate::object::{Gc, Module, Str};
use crate::value::{OBJECT, Raw, Sym, Value};

impl<'s> Cx<'s> {
    /// `value` as the left side of `::`.
    pub(crate) fn expect_namespace(&mut self, value: Value<'_>) -> Result<Module<'s>> {
        match self.keep(value).as_module() {
            Some(module) => Ok(module),
            None => {
                let text = self.inspect_text(value)?;
                Err(self.type_error(format!("{text} is not a class/module")))
            }
        }
    }

    /// The value of the constant that `search` finds, once it has been made or autoloaded.
    pub(crate) fn load_constant(
        &mut self,
        name: Sym,
        search: &dyn Fn() -> Option<Found>,
    ) -> Result<Option<(Value<'s>, Found)>> {
        while let Some((owner, constant)) = search() {
            self.keep_class(owner);
            if let Some(loader) = self.vm().autoloader(owner.id, name)
                && !self.vm().runs_for(loader)
            {
                if self.scope(|cx| (cx.vm().library.requires.wait_for)(cx, cx.keep_fiber(loader)))? {
                    continue;
                }
                // A wait would never end, as when each needs what the other is loading, so this one takes what there is.
                if matches!(constant.content, Content::Autoload(_)) {
                    return Ok(None);
                }
            }
            match constant.content {
                Content::Value(value) => return Ok(Some((self.keep(value), (owner, constant)))),
                Content::Builtin(make) => {
                    let content = Content::Value(make(self)?.raw());
                    self.vm().store_constant(owner, name, Some(Constant { content, ..constant }));
                }
                Content::Autoload(path) => self.autoload(owner, name, constant, path)?,
            }
        }
        Ok(None)
    }

    fn autoload(&mut self, owner: Gc<Class>, name: Sym, waiting: Constant, path: Raw) -> Result<()> {
        let (vm, path) = (self.vm(), self.pinned(path.as_str().expect("an autoload's path is a string")));
        waiting.place.inspect(|place| _ = self.keep_sym(place.file));
        let require = || self.call(self.main(), known!("require"), &[path.value()]);
        let outcome = vm.while_autoloading(owner.id, name, path, require);
        vm.binding_changed(name);
        match vm.own_constant(owner, name).map(|constant| constant.content) {
            // What a file that failed has half made is not the constant. That may be tried again.
            Some(Content::Value(_)) if outcome.is_err() && !(vm.library.requires.is_required)(self, path) => {
                vm.store_constant(owner, name, Some(waiting));
            }
            // A file that did not define the constant never will.
            Some(Content::Autoload(_)) if outcome.is_ok() => vm.store_constant(owner, name, None),
            _ => {}
        }
        outcome.map(drop)
    }

    /// The value of the constant that `search` finds, or of `const_missing` on `asked`.
    pub(crate) fn resolve_constant(
        &mut self,
        asked: Module<'_>,
        name: Sym,
        is_scoped: bool,
        search: &dyn Fn() -> Option<Found>,
    ) -> Result<Value<'s>> {
        let Some((value, (owner, constant))) = self.load_constant(name, search)? else {
            if self.is_builtin(asked, known!("const_missing")) {
                return Err(asked.missing_constant_error(self, name));
            }
            return self.call(asked, known!("const_missing"), &[name.into()]);
        };
        let owner = self.keep_class(owner);
        owner.warn_if_deprecated(self, name, constant)?;
        if !(constant.is_private && is_scoped) {
            return Ok(value);
        }
        if !self.is_builtin(asked, known!("const_missing")) {
            return self.call(asked, known!("const_missing"), &[name.into()]);
        }
        Err(owner.private_constant_error(self, name))
    }
}

impl Module<'_> {
    fn search(self, vm: &Vm, name: Sym, inherit: bool) -> Option<Found> {
        if inherit { vm.inherited_constant(self.class(), name, true) } else { vm.visible_constant(self.class(), name) }
    }

    fn path_of(self, cx: &Cx<'_>, name: Sym) -> String {
        if self.id() == OBJECT { cx.sym_text(name) } else { format!("{}::{}", self.name_text(cx), cx.sym_text(name)) }
    }

    pub(crate) fn private_constant_error(self, cx: &Cx<'_>, name: Sym) -> Error {
        cx.name_error(format!("private constant {}::{} referenced", self.name_text(cx), cx.sym_text(name)), self, name)
    }

    fn warn_if_deprecated(self, cx: &mut Cx<'_>, name: Sym, constant: Constant) -> Result<()> {
        if constant.is_deprecated {
            let message = cx.string(format!("constant {}::{} is deprecated", self.name_text(cx), cx.sym_text(name)))?;
            cx.call(cx.main(), known!("__warn_deprecated"), &[message.value()])?;
        }
        Ok(())
    }

    /// `const_source_location(name, inherit)`. The inner `None` is for a built-in constant.
    pub fn constant_place(self, cx: &Cx<'_>, name: Sym, inherit: bool) -> Option<Option<(String, i32)>> {
        let (_, constant) = self.search(cx.vm(), name, inherit)?;
        Some(constant.place.map(|place| (cx.sym_text(place.file), place.line)))
    }

    /// `const_get(name)`
    pub fn constant<'s>(self, cx: &mut Cx<'s>, name: Sym) -> Result<Value<'s>> {
        self.get_constant(cx, name, true)
    }

    /// `const_get(name, inherit)`
    pub fn get_constant<'s>(self, cx: &mut Cx<'s>, name: Sym, inherit: bool) -> Result<Value<'s>> {
        let vm = cx.vm();
        cx.resolve_constant(self, name, false, &|| self.search(vm, name, inherit))
    }

    /// `const_defined?(name, inherit)`
    pub fn has_constant(self, cx: &Cx<'_>, name: Sym, inherit: bool) -> bool {
        self.search(cx.vm(), name, inherit).is_some()
    }

    /// What the built-in `const_missing` raises.
    pub fn missing_constant_error(self, cx: &mut Cx<'_>, name: Sym) -> Error {
        cx.keep_sym(name);
        match self.path_as_it_says(cx, name) {
            Ok(path) => cx.name_error(format!("uninitialized constant {path}"), self, name),
            Err(error) => error,
        }
    }

    /// The path of a constant, by what the module's own `name` says, or a nameless one's `inspect`.
    fn path_as_it_says(self, cx: &mut Cx<'_>, name: Sym) -> Result<String> {
        let mut scope = if self.id() == OBJECT { None } else { self.own_text(cx, known!("name"))? };
        if scope.is_none() && self.name(cx).is_none() {
            scope = self.own_text(cx, known!("inspect"))?;
        }
        Ok(scope.map_or_else(|| self.path_of(cx, name), |scope| format!("{scope}::{}", cx.sym_text(name))))
    }

    /// Its own public constants, in the order of definition.
    pub fn constant_names(self, cx: &Cx<'_>) -> Vec<Sym> {
        let is_public =
            |&name: &Sym| cx.vm().own_constant(self.class(), name).is_some_and(|constant| !constant.is_private);
        cx.vm().constant_names(self.class()).into_iter().filter(is_public).map(|name| cx.keep_sym(name)).collect()
    }

    /// `const_set(name, value)`, without checking how the name is spelt.
    pub fn set_constant<'v>(self, cx: &mut Cx<'_>, name: Sym, value: impl Into<Value<'v>>) -> Result<()> {
        self.assign_constant(cx, name, value.into())?;
        self.announce_constant(cx, name)
    }

    pub(crate) fn assign_constant(self, cx: &mut Cx<'_>, name: Sym, value: Value<'_>) -> Result<()> {
        cx.check_frozen(self)?;
        let old = cx.vm().own_constant(self.class(), name);
        if old.is_some_and(|old| matches!(old.content, Content::Value(_) | Content::Builtin(_))) {
            let previous = self.constant_place(cx, name, false).flatten();
            cx.warn(format!("already initialized constant {}", self.path_of(cx, name)))?;
            let message = format!("previous definition of {} was here", cx.sym_text(name));
            previous.map_or(Ok(()), |place| cx.warn_at(Some(place), &message))?;
        }
        if let Some(Constant { content: Content::Autoload(path), .. }) = old {
            path.as_str().inspect(|&path| cx.vm().note_autoloaded(self.id(), name, path));
        }
        let content = Content::Value(value.raw());
        let constant = Constant { content, place: cx.vm().script_place(), ..old.unwrap_or(Constant::new(content)) };
        cx.vm().store_constant(self.class(), name, Some(constant));
        value.cast::<Class>().map_or(Ok(()), |module| cx.vm().name_module(module, self.class(), name))
    }

    /// Names a nameless module after the built-in constant of `scope` that it is being made for.
    pub fn name_under(self, cx: &mut Cx<'_>, scope: Module<'_>, name: Sym) -> Result<()> {
        cx.vm().name_module(self.class(), scope.class(), name)
    }

    pub(crate) fn announce_constant(self, cx: &mut Cx<'_>, name: Sym) -> Result<()> {
        cx.call_hook(self.value(), known!("const_added"), name.into())
    }

    fn expect_own_constant(self, cx: &mut Cx<'_>, name: Sym) -> Result<Constant> {
        cx.check_frozen(self)?;
        let missing =
            || cx.name_error(format!("constant {}::{} not defined", self.name_text(cx), cx.sym_text(name)), self, name);
        cx.vm().own_constant(self.class(), name).ok_or_else(missing)
    }

    /// `remove_const(name)`
    pub fn remove_constant<'s>(self, cx: &mut Cx<'s>, name: Sym) -> Result<Value<'s>> {
        self.expect_own_constant(cx, name).and_then(|constant| self.warn_if_deprecated(cx, name, constant))?;
        let value = match self.expect_own_constant(cx, name)?.content {
            Content::Value(value) => cx.keep(value),
            Content::Builtin(make) => make(cx)?,
            Content::Autoload(_) => Value::NIL,
        };
        cx.vm().store_constant(self.class(), name, None);
        Ok(value)
    }

    /// `private_constant` and `public_constant`.
    pub fn set_constant_private(self, cx: &mut Cx<'_>, name: Sym, is_private: bool) -> Result<()> {
        let constant = self.expect_own_constant(cx, name)?;
        cx.vm().store_constant(self.class(), name, Some(Constant { is_private, ..constant }));
        Ok(())
    }

    pub fn deprecate_constant(self, cx: &mut Cx<'_>, name: Sym) -> Result<()> {
        let constant = self.expect_own_constant(cx, name)?;
        cx.vm().store_constant(self.class(), name, Some(Constant { is_deprecated: true, ..constant }));
        Ok(())
    }

    /// `autoload(name, path)`, where `path` is frozen.
    pub fn set_autoload(self, cx: &mut Cx<'_>, name: Sym, path: Str<'_>) -> Result<()> {
        cx.check_frozen(self)?;
        let old = cx.vm().own_constant(self.class(), name);
        if old.is_some_and(|old| !matches!(old.content, Content::Autoload(_))) {
            return Ok(());
        }
        let constant =
            Constant { place: cx.vm().script_place(), ..Constant::new(Content::Autoload(path.value().raw())) };
        cx.vm().store_constant(self.class(), name, Some(constant));
        self.announce_constant(cx, name)
    }

    /// `autoload?(name, inherit)`
    pub fn autoload_path<'s>(self, cx: &Cx<'s>, name: Sym, inherit: bool) -> Option<Value<'s>> {
        let Content::Autoload(path) = self.search(cx.vm(), name, inherit)?.1.content else { return None };
        Some(cx.keep(path))
    }

    pub fn try_class_var<'s>(self, cx: &Cx<'s>, name: Sym) -> Option<Value<'s>> {
        let (_, holder) = cx.vm().class_var_holders(self.class(), name)?;
        holder.with_rare(|rare| rare.class_vars.get(name).map(|&value| cx.keep(value)))
    }

    pub fn class_var<'s>(self, cx: &Cx<'s>, name: Sym) -> Result<Value<'s>> {
        let message = || format!("uninitialized class variable {} in {}", cx.sym_text(name), self.name_text(cx));
        cx.vm().class_var_holder(self.class(), name)?;
        self.try_class_var(cx, name).ok_or_else(|| cx.name_error(message(), self, name))
    }

    pub fn set_class_var<'v>(self, cx: &mut Cx<'_>, name: Sym, value: impl Into<Value<'v>>) -> Result<()> {
        let holder = cx.vm().class_var_holder(self.class(), name)?;
        let owner = holder.unwrap_or(self.class());
        cx.check_frozen(owner.value())?;
        if holder.is_none() {
            // It may take the place of one that a subclass has.
            cx.vm().binding_changed(name);
        }
        cx.vm().edit_rare(owner, |rare| rare.class_vars.insert(name, value.into().raw()));
        Ok(())
    }

    /// Its own class variables.
    pub fn class_var_names(self, cx: &Cx<'_>) -> Vec<Sym> {
        self.class()
            .with_rare(|rare| Some(rare.class_vars.iter().map(|(name, _)| cx.keep_sym(name)).collect()))
            .unwrap_or_default()
    }

    pub fn remove_class_var<'s>(self, cx: &mut Cx<'s>, name: Sym) -> Result<Option<Value<'s>>> {
        cx.check_frozen(self)?;
        Ok(cx.vm().edit_rare(self.class(), |rare| rare.class_vars.remove(name)).map(|value| cx.keep(value)))
    }
}
