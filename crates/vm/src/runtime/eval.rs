//! Running source: whole files, and strings in a binding.

use std::sync::Arc;

use inlay_compiler::{
    BlockParam, Code, CodeKind, Compiled, Covering, IT, Reg, Role, Source, Switches, Warning, is_built_in_file,
};
use inlay_strings::Encoding;

use super::backtrace_line::LONGEST_NAME;
use super::call::from_rust::Call;
use super::call::invoke::ENTERED;
use super::namespaces::WITH_REAL_CLASS;
use super::recent_evals::{Evaluable, RecentEvals};
use super::source::{compile, source_encoding};
use crate::class::{Cx, Result};
use crate::code::{BlockTarget, Callee, Env, EventKind, Flags, Frame, Scope};
use crate::known;
use crate::object::{Gc, Kind, Module, Proc, Record};
use crate::value::{BINDING, Raw, SYNTAX_ERROR, Sym, Value};

/// Compiling a longer source takes megabytes, which the allocator would keep to the end of the program.
const LARGE_SOURCE: usize = 128 << 10;

/// Source text, with where it says that it is from.
#[derive(Clone, Copy)]
pub struct EvalSource<'a> {
    pub text: &'a [u8],
    pub file: &'a str,
    pub line: i32,
    pub encoding: Encoding,
}

impl<'a> EvalSource<'a> {
    fn clipped_file(self) -> &'a str {
        &self.file[..self.file.floor_char_boundary(LONGEST_NAME)]
    }
}

/// Another `self` for a block or a string, and with it another place for `def`.
#[derive(Clone, Copy)]
pub enum Under<'a> {
    /// As `instance_eval` has it: methods go to the singleton class.
    Instance(Value<'a>),
    /// As `class_eval` has it.
    Module(Module<'a>),
    /// As `receiver.eval` has it: only `self` differs. It is for strings alone.
    Receiver(Value<'a>),
}

impl Under<'_> {
    /// `self`, and the definee as a frame holds it.
    pub(super) fn parts(self) -> (Raw, Raw) {
        match self {
            Under::Instance(instance) | Under::Receiver(instance) => (instance.raw(), Raw::NIL),
            Under::Module(module) => (module.value().raw(), module.value().raw()),
        }
    }
}

/// A Binding: a record whose first field is an environment. Its other two fields are the core library's.
#[derive(Clone, Copy)]
pub struct Binding<'a>(Record<'a>);

impl<'a: 'b, 'b> From<Binding<'a>> for Value<'b> {
    fn from(binding: Binding<'a>) -> Self {
        binding.0.value()
    }
}

impl<'a> Value<'a> {
    pub fn as_binding(self) -> Option<Binding<'a>> {
        self.as_record().filter(|record| record.body().fields[0].get().of_kind(Kind::Env).is_some()).map(Binding)
    }
}

/// Whether a local has a name that a script could have written.
pub(super) fn is_named(name: &[u8]) -> bool {
    name.first().is_some_and(|&first| first == b'_' || first.is_ascii_alphabetic() || !first.is_ascii())
}

impl<'a> Binding<'a> {
    pub fn record(self) -> Record<'a> {
        self.0
    }

    fn env(self) -> Gc<Env> {
        self.0.body().fields[0].get().cast().expect("a binding has an environment")
    }

    pub fn receiver<'s>(self, cx: &Cx<'s>) -> Value<'s> {
        cx.keep(self.env().this())
    }

    /// The local variables, innermost first.
    pub fn local_names(self, cx: &Cx<'_>) -> Result<Vec<Sym>> {
        let (env, mut names) = (self.env(), Vec::new());
        for name in env.chain().flat_map(|scope| scope.func().code().locals.iter()).filter(|name| is_named(name)) {
            let name = cx.intern(name)?;
            if !names.contains(&name) {
                names.push(name);
            }
        }
        Ok(names)
    }

    /// The numbered parameters or the `it` of the block that it was made in, with their values.
    pub fn implicit_parameters<'s>(self, cx: &Cx<'s>) -> Result<Vec<(Sym, Value<'s>)>> {
        let env = self.env();
        let block = env.chain().find(|scope| scope.func().code().kind != CodeKind::Eval).unwrap_or(&env);
        let implicit = block.func().code().locals.iter().zip(1..).filter_map(|(name, register)| match &**name {
            IT => Some((&b"it"[..], Reg(register))),
            name @ [b'_', b'1'..=b'9'] => Some((name, Reg(register))),
            _ => None,
        });
        implicit.map(|(name, register)| Ok((cx.intern(name)?, cx.keep(block.get(register))))).collect()
    }

    fn with_local<R>(self, name: &[u8], action: impl FnOnce(&Scope, Reg) -> R) -> Option<R> {
        let env = self.env();
        let place = |scope: &Scope| scope.func().code().locals.iter().position(|local| **local == *name);
        let (scope, index) = env.chain().find_map(|scope| Some((scope, place(scope)?))).filter(|_| is_named(name))?;
        Some(action(scope, Reg(index as u16 + 1)))
    }

    pub fn local<'s>(self, cx: &Cx<'s>, name: Sym) -> Option<Value<'s>> {
        let value = self.with_local(cx.sym_name(name), Scope::get)?;
        Some(cx.keep(if value.is_absent() { Raw::NIL } else { value }))
    }

    /// Assigns a local, which is added to this binding if it is new.
    pub fn set_local(self, cx: &mut Cx<'_>, name: Sym, value: Value<'_>) -> Result<()> {
        if self.local(cx, name).is_none() {
            let mut code = cx.compile(
                EvalSource { text: b"local = nil", file: "(eval)", line: 1, encoding: Encoding::UTF_8 },
                Role::Eval(&[]),
            )?;
            code.rename_local(b"local", cx.sym_name(name));
            code.last_match = None;
            self.run(cx, self.env(), Arc::new(code), None)?;
        }
        self.with_local(cx.sym_name(name), |scope, register| cx.vm().store_variable(scope, register, value.raw()));
        Ok(())
    }

    /// Runs `source` here. Locals that it adds stay in the binding.
    pub fn eval<'s>(self, cx: &mut Cx<'s>, source: EvalSource<'_>, under: Option<Under<'_>>) -> Result<Value<'s>> {
        // A warning can run Ruby that adds a scope to this binding, and the code must run in those it was made for.
        let env = self.env();
        cx.keep(env.value());
        let Evaluable { code, warnings } = cx.compile_in(&env, source)?;
        let text =
            cx.vm().tracing.events().has(EventKind::Compiled).then(|| cx.string_in(source.encoding, source.text));
        cx.show_warnings(source.clipped_file(), &warnings)?;
        if let Some(text) = text.transpose()? {
            cx.announce(EventKind::Compiled, text.value())?;
        }
        self.run(cx, env, code, under)
    }

    fn run<'s>(self, cx: &mut Cx<'s>, env: Gc<Env>, code: Arc<Code>, under: Option<Under<'_>>) -> Result<Value<'s>> {
        let vm = cx.vm();
        let around = env.func().nesting.get();
        let nesting = match under {
            Some(Under::Module(module)) => vm.nest(module.value().raw(), around),
            Some(Under::Instance(instance)) if instance.is_immediate() || instance.is_integer() => {
                vm.nest(vm.class_of(instance).value(), around)
            }
            Some(Under::Instance(instance)) => {
                vm.nest(cx.singleton_class(instance)?.value().raw(), vm.nest(WITH_REAL_CLASS, around))
            }
            Some(Under::Receiver(_)) | None => around,
        };
        let adds_locals = code.locals.iter().any(|name| is_named(name));
        let func = vm.unit_func(code, nesting);
        let result = vm.complete(|| {
            let (this, definee) = under.map_or((env.this(), Raw::NIL), Under::parts);
            let callee = match under {
                Some(Under::Instance(_) | Under::Module(_)) => Callee::Under { outer: &env, definee, is_lambda: false },
                _ => Callee::Block { outer: &env, is_lambda: false },
            };
            let frame = vm.push_frame(callee, func, &mut vm.window_for(this, &Call::new(&[]))?)?;
            if adds_locals {
                (1..func.variables()).for_each(|index| frame.put(Reg(index as u16), Raw::NIL));
                self.0.store(vm, 0, vm.capture(frame).value());
            }
            Ok(ENTERED)
        });
        result.map(|result| cx.keep(result))
    }
}

impl Proc<'_> {
    /// The binding that it was made in, unless it has no code of a script's.
    pub fn binding<'s>(self, cx: &Cx<'s>) -> Option<Binding<'s>> {
        match self.value().raw().block_target()? {
            BlockTarget::Code { func, outer, .. } if !func.is_builtin => Some(cx.binding_of(outer)),
            _ => None,
        }
    }
}

impl<'s> Cx<'s> {
    pub(super) fn binding_of(&self, scope: &Scope) -> Binding<'s> {
        let env = self.vm().capture(scope);
        let (home, params) = (env.home(), &env.home().func().code().params);
        let block = Reg(params.block_register() as u16);
        if params.block == BlockParam::Lazy && home.get(block).is_nil() {
            self.vm().store_variable(home, block, home.block.get());
        }
        Binding(self.pinned(self.vm().record(BINDING, &[env.value()])))
    }

    /// The binding of the calling script, or a new top-level one if there is none.
    pub fn caller_binding(&mut self) -> Result<Binding<'s>> {
        match self.vm().stack.script_frame() {
            Some(frame) => Ok(self.binding_of(frame)),
            None => self.top_level_binding(),
        }
    }

    /// The binding of the main program if that is running, and otherwise one of `main` with no locals.
    pub fn top_level_binding(&mut self) -> Result<Binding<'s>> {
        let outermost = self.vm().with_stack_of(self.vm().main_fiber(), |stack| stack.frames().last()).flatten();
        if let Some(frame) = outermost.filter(|frame| frame.is_script() && frame.func().code().is_main()) {
            return Ok(self.binding_of(frame));
        }
        let code =
            self.compile(EvalSource { text: b"", file: "main", line: 0, encoding: Encoding::UTF_8 }, Role::Main)?;
        let mut binding = None;
        self.enter_file(Arc::new(code), None, |cx, frame| binding = Some(cx.binding_of(frame)))?;
        Ok(binding.expect("the frame was entered"))
    }

    /// Compiles `source`, or raises `SyntaxError`. The VM's [`state`](Self::state) holds the `Switches`.
    pub fn compile(&mut self, source: EvalSource<'_>, role: Role<'_>) -> Result<Code> {
        let _tree = self.pay_to_compile(source.text)?;
        let compiled = self.compile_quietly(source, role)?;
        self.show_warnings(source.clipped_file(), &compiled.warnings).map(|()| compiled.code)
    }

    /// Compiles a string that is to run in `scope`. It costs the same fuel where that was done lately.
    fn compile_in(&self, scope: &Scope, source: EvalSource<'_>) -> Result<Evaluable> {
        let (_tree, switches) = (self.pay_to_compile(source.text)?, *self.state::<Switches>());
        let scopes: Vec<&Code> = scope.chain().map(|scope| scope.func().code()).collect();
        let is_covered = self.covering_for(Role::Eval(&scopes)) != Covering::default();
        if let Some(known) = self.state::<RecentEvals>().find(source, switches, scope).filter(|_| !is_covered) {
            return Ok(known);
        }
        let Compiled { code, warnings, .. } = self.compile_quietly(source, Role::Eval(&scopes))?;
        let compiled = Evaluable { code: Arc::new(code), warnings: warnings.into() };
        if !is_covered {
            self.state::<RecentEvals>().add(source, switches, scope, &compiled);
        }
        Ok(compiled)
    }

    fn compile_quietly(&self, source: EvalSource<'_>, role: Role<'_>) -> Result<Compiled> {
        let covering = self.covering_for(role);
        let mut compiled = self.compile_covering(source, role, covering)?;
        if source.text.len() > LARGE_SOURCE {
            self.vm().options.on_memory_freed.inspect(|hook| hook());
        }
        if covering != Covering::default() {
            self.add_covered(source, role, std::mem::take(&mut compiled.points))?;
        }
        Ok(compiled)
    }

    pub(super) fn compile_covering(
        &self,
        source: EvalSource<'_>,
        role: Role<'_>,
        covering: Covering,
    ) -> Result<Compiled> {
        let (EvalSource { text, line, encoding, .. }, file) = (source, source.clipped_file());
        if !encoding.is_ascii_compatible() {
            return Err(self.argument_error("ASCII incompatible encoding"));
        }
        let (encoding, switches) = (source_encoding(encoding), Switches { covering, ..*self.state::<Switches>() });
        compile(&Source { text, file, line, encoding, role }, switches).map_err(|error| {
            self.error_with(SYNTAX_ERROR, error.message, &[(known!("%path"), self.vm().string(file).value())])
        })
    }

    /// Prints those of the compiler's warnings that `$VERBOSE` asks for.
    pub fn show_warnings(&mut self, file: &str, warnings: &[Warning]) -> Result<()> {
        for Warning { line, message, is_verbose } in warnings {
            if !is_verbose || self.global(known!("$VERBOSE"))?.is_truthy() {
                self.scope(|cx| cx.warn_at(Some((file.to_owned(), *line)), message))?;
            }
        }
        Ok(())
    }

    /// Runs a compiled file at the top level.
    pub fn run_file(&mut self, code: Arc<Code>) -> Result<Value<'s>> {
        self.enter_file(code, None, |_, _| {})
    }

    /// Runs a compiled file as if it were inside `module`, with `this` for `self`.
    pub fn run_wrapped(&mut self, code: Arc<Code>, module: Module<'_>, this: Value<'_>) -> Result<Value<'s>> {
        self.enter_file(code, Some((module.value().raw(), this.raw())), |_, _| {})
    }

    fn enter_file(
        &mut self,
        code: Arc<Code>,
        wrapper: Option<(Raw, Raw)>,
        entered: impl FnOnce(&Cx<'s>, &Frame),
    ) -> Result<Value<'s>> {
        if !code.is_main() && !is_built_in_file(&code.file) {
            self.announce(EventKind::Compiled, Value::NIL)?;
        }
        let vm = self.vm();
        let (nesting, this) =
            wrapper.map_or((Raw::NIL, vm.main.get()), |(module, this)| (vm.nest(module, Raw::NIL), this));
        let result = vm.complete(|| {
            let (func, mut window) = (vm.unit_func(code, nesting), vm.window_for(this, &Call::new(&[]))?);
            window.flags |= Flags::PRIVATE;
            entered(self, vm.push_frame(Callee::Body, func, &mut window)?);
            Ok(ENTERED)
        });
        result.map(|result| self.keep(result))
    }
}
