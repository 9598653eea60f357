//! The instructions that define methods and open classes, and where `def` puts what it defines.

use inlay_compiler::{ChildId, Reg};

use super::call::window::Window;
use super::source::string_encoding;
use super::views::method::DefaultVisibility;
use super::vm::Vm;
use crate::class::{Body, Cx, Definition, Error, Result};
use crate::code::{Callee, Flags, Frame, Scope};
use crate::known;
use crate::object::Module;
use crate::value::{OBJECT, Raw, Sym, Value};

impl<'s> Cx<'s> {
    /// The module that `def` adds to in `scope`.
    pub(crate) fn definee(&self, scope: &Scope) -> Result<Module<'s>> {
        let scope = scope.chain().find(|scope| scope.has(Flags::DEFINEE)).unwrap_or(scope.home());
        match (scope.has(Flags::DEFINEE), scope.method()) {
            (true, _) => {
                self.keep(scope.block.get()).as_module().map_or_else(|| self.singleton_class(scope.this()), Ok)
            }
            (_, Some(method)) => Ok(self.module(method.definee)),
            _ => Ok(self.keep_class(self.vm().innermost_module(scope.func().nesting.get()))),
        }
    }

    /// `def name`, or `def target.name`.
    pub(crate) fn define_from_code(&mut self, frame: &Frame, target: Option<Raw>, child: ChildId) -> Result<Sym> {
        let func = self.vm().child_func(frame.func(), child);
        let name = self.intern_in(string_encoding(func.code().encoding), &func.code().name)?;
        let scope = frame.defining_scope();
        let (owner, default) = match target {
            Some(target) => (self.singleton_class(target)?, DefaultVisibility::Public),
            None => (self.definee(frame)?, DefaultVisibility::of(frame.visibility_scope())),
        };
        // Under `instance_eval` the definee is made only on demand, so a singleton method does not ask for it.
        let definee = if target.is_some() && scope.has(Flags::DEFINEE) && scope.block.get().is_nil() {
            owner
        } else {
            self.definee(frame)?
        };
        let definition =
            Definition { definee: definee.id(), ..Definition::new(name, owner.id(), default.visibility()) };
        owner.install(self, definition, Body::Ruby(func))?;
        if default == DefaultVisibility::ModuleFunction {
            owner.copy_to_singleton(self, name)?;
        }
        Ok(name)
    }

    /// What `class Name` or `module Name` under `scope` would reopen.
    fn existing_module(&mut self, scope: Module<'_>, name: Sym) -> Result<Option<Value<'s>>> {
        let (vm, class) = (self.vm(), scope.class());
        let search = || vm.visible_constant(class, name);
        let Some((value, (_, constant))) = self.load_constant(name, &search)? else { return Ok(None) };
        if constant.is_private && vm.innermost_module(vm.stack.frame().func().nesting.get()) != class {
            return Err(scope.private_constant_error(self, name));
        }
        Ok(Some(value))
    }

    /// The error for reopening a constant that is not the kind of module that `keyword` opens.
    fn reopening_error(&self, scope: Module<'_>, name: Sym, keyword: &str) -> Error {
        let place = scope.constant_place(self, name, false).flatten();
        let name = self.sym_text(name);
        let previous = place.map(|(file, line)| format!("\n{file}:{line}: previous definition of {name} was here"));
        self.type_error(format!("{name} is not a {keyword}{}", previous.unwrap_or_default()))
    }

    pub(crate) fn open_class(&mut self, scope: Raw, name: Sym, superclass: Option<Raw>) -> Result<Module<'s>> {
        let scope = self.expect_namespace(scope)?;
        let superclass = superclass.map(|given| self.expect_superclass(self.keep(given))).transpose()?;
        let Some(existing) = self.existing_module(scope, name)? else {
            let superclass = superclass.unwrap_or(self.module(OBJECT));
            let class = self.new_class(superclass)?;
            scope.assign_constant(self, name, class.value())?;
            scope.announce_constant(self, name)?;
            self.call(superclass, known!("inherited"), &[class.value()])?;
            return Ok(class);
        };
        let class = existing.as_module().filter(|module| module.is_class());
        let class = class.ok_or_else(|| self.reopening_error(scope, name, "class"))?;
        if superclass.is_some_and(|given| class.superclass(self) != Some(given)) {
            return Err(self.type_error(format!("superclass mismatch for class {}", self.sym_text(name))));
        }
        Ok(class)
    }

    pub(crate) fn open_module(&mut self, scope: Raw, name: Sym) -> Result<Module<'s>> {
        let scope = self.expect_namespace(scope)?;
        let Some(existing) = self.existing_module(scope, name)? else {
            let module = self.new_module()?;
            scope.set_constant(self, name, module)?;
            return Ok(module);
        };
        let module = existing.as_module().filter(|module| !module.is_class());
        module.ok_or_else(|| self.reopening_error(scope, name, "module"))
    }
}

impl Vm {
    pub(crate) fn run_body(&self, frame: &Frame, base: Reg, child: ChildId) -> Result<()> {
        let func = self.body_func(frame.func(), child, self.nest(frame.get(base), frame.func().nesting.get()));
        self.push_frame(Callee::Body, func, &mut Window::at(frame.register(base.0)))?;
        if self.tracing.wants_bodies() {
            // The loop stops before a warm function begins, and then changes over for a tracer.
            func.heat.set(0);
        }
        Ok(())
    }
}
