//! The context of a core method, and the pins that keep its values alive.

use std::any::{Any, TypeId};
use std::cell::{OnceCell, RefCell, RefMut};
use std::hash::BuildHasher;
use std::marker::PhantomData;
use std::ptr::NonNull;

use foldhash::fast::FixedState;
use inlay_compiler::Insn;

use super::vm::Vm;
use crate::class::{Class, Cx, Result};
use crate::code::{Flags, on_new_stack};
use crate::object::Header;
use crate::value::{ClassId, Raw, Sym, Value};

/// One pin that can be given another value, to carry a result out of the rounds of a loop.
#[derive(Clone, Copy)]
pub struct Slot<'s>(usize, PhantomData<&'s ()>);

impl Slot<'_> {
    #[inline]
    pub fn get<'t>(self, cx: &Cx<'t>) -> Value<'t> {
        cx.keep(cx.vm().stack.with_pins(|pins| pins[self.0]))
    }

    #[inline]
    pub fn set<'v>(self, cx: &Cx<'_>, value: impl Into<Value<'v>>) {
        let value = value.into().raw();
        cx.vm().stack.with_pins(|pins| pins[self.0] = value);
    }
}

/// A call of a built-in method that is under way.
#[derive(Clone, Copy)]
pub struct BuiltinCall {
    /// The class that has the method, for its instances or for itself.
    pub class: ClassId,
    pub is_native: bool,
    pub has_block: bool,
    pub is_yielding: bool,
}

/// A tree that only grows, so that one state can be borrowed while another is added. A type's hash is its path.
#[derive(Default)]
pub(crate) struct States([OnceCell<Box<State>>; BRANCHES]);

const BRANCHES: usize = 8;

struct State {
    id: TypeId,
    state: RefCell<Box<dyn Any + Send>>,
    rest: States,
}

impl<'s> Cx<'s> {
    #[inline(always)]
    pub(crate) fn new(vm: &'s Vm) -> Cx<'s> {
        Cx { context: NonNull::from(vm).cast(), lifetime: PhantomData }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn vm(&self) -> &'s Vm {
        // SAFETY: `new` made the pointer from a reference with this lifetime.
        unsafe { self.context.cast().as_ref() }
    }

    /// Pins `value`.
    #[inline(always)]
    pub fn keep<'v>(&self, value: impl Into<Value<'v>>) -> Value<'s> {
        let value = value.into().raw();
        if value.is_collectable() {
            self.vm().stack.pin(value);
        }
        value
    }

    /// Pins a raw view.
    #[inline(always)]
    pub(crate) fn pinned<T: Into<Raw> + Copy>(&self, view: T) -> T {
        self.vm().stack.pin(view.into());
        view
    }

    /// Runs `body`, and then drops the pins that it made.
    #[inline]
    pub fn scope<'t, R>(&'t mut self, body: impl FnOnce(&mut Cx<'t>) -> R) -> R {
        let pins = self.vm().stack.pin_count();
        let result = body(&mut Cx::new(self.vm()));
        self.vm().stack.unpin_to(pins);
        result
    }

    /// A [`scope`](Self::scope) whose result stays pinned.
    #[inline]
    pub fn scope_value<'t>(&'t mut self, body: impl FnOnce(&mut Cx<'t>) -> Result<Value<'t>>) -> Result<Value<'s>> {
        let outer = Cx::new(self.vm());
        self.scope(|cx| body(cx).map(Value::raw)).map(|value| outer.keep(value))
    }

    pub fn slot<'v>(&self, value: impl Into<Value<'v>>) -> Slot<'s> {
        Slot(self.vm().stack.pin(value.into().raw()), PhantomData)
    }

    /// Raises `SystemStackError` if the native stack is nearly used up.
    #[inline]
    pub fn check_stack(&self) -> Result<()> {
        if self.vm().stack.has_native_room() { Ok(()) } else { Err(self.vm().stack_overflow()) }
    }

    /// The calls of built-in methods that are under way since the last script's frame, innermost first.
    pub fn builtin_calls(&self) -> impl Iterator<Item = BuiltinCall> {
        self.vm().stack.frames().take_while(|frame| !frame.is_script()).filter_map(|frame| {
            let owner = self.vm().class(frame.home().method()?.owner);
            let class = owner.attached().and_then(Raw::cast::<Class>).unwrap_or(owner).id;
            let running = (!frame.has(Flags::NATIVE)).then(|| frame.func().code().insns[frame.position()]);
            let is_yielding = matches!(running, Some(Insn::Yield { .. } | Insn::YieldSpread { .. }));
            Some(BuiltinCall {
                class,
                is_native: running.is_none(),
                has_block: !frame.home().block.get().is_nil(),
                is_yielding,
            })
        })
    }

    /// The bytes of native stack that code may use without checking it.
    pub fn stack_room(&self) -> usize {
        self.vm().stack.native_room()
    }

    /// Runs `body`, unless this fiber is already inside a guard with the same name and values.
    pub fn guard_recursion<'v, 'w, R>(
        &mut self,
        name: Sym,
        value: impl Into<Value<'v>>,
        other: impl Into<Value<'w>>,
        body: impl FnOnce(&mut Cx<'s>) -> Result<R>,
    ) -> Result<Option<R>> {
        self.check_stack()?;
        let key = (name, self.keep(value).bits(), self.keep(other).bits());
        if !self.vm().stack.visiting.borrow_mut().insert(key) {
            return Ok(None);
        }
        let result = body(self);
        self.vm().stack.visiting.borrow_mut().remove(&key);
        result.map(Some)
    }

    /// This VM's one `T`, made on first use.
    ///
    /// # Panics
    /// If the `T` is already borrowed.
    #[inline]
    #[allow(unsafe_code)]
    pub fn state<T: Any + Default + Send>(&self) -> RefMut<'_, T> {
        let (mut states, mut path) = (&self.vm().states, FixedState::default().hash_one(TypeId::of::<T>()) as usize);
        loop {
            let make = || {
                Box::new(State {
                    id: TypeId::of::<T>(),
                    state: RefCell::new(Box::new(T::default())),
                    rest: States::default(),
                })
            };
            let State { id, state, rest } = &**states.0[path % BRANCHES].get_or_init(make);
            if *id == TypeId::of::<T>() {
                // SAFETY: the state is a `T`. To downcast would ask again, by a call.
                return RefMut::map(state.borrow_mut(), |state| unsafe {
                    &mut *std::ptr::from_mut(&mut **state).cast()
                });
            }
            (states, path) = (rest, path / BRANCHES);
        }
    }

    /// The operating system, as far as this VM's grants reach.
    #[inline]
    pub fn os(&self) -> &inlay_os::System {
        &self.vm().os
    }

    /// The value that the core library keeps under `name`, or `nil`.
    pub fn registered(&self, name: Sym) -> Value<'s> {
        self.keep(self.vm().registry.borrow().get(name).copied().unwrap_or(Raw::NIL))
    }

    /// Keeps `value` under `name` for as long as the VM lives. `$!` is what `$!` gives outside any `rescue`.
    pub fn register<'v>(&mut self, name: Sym, value: impl Into<Value<'v>>) {
        self.vm().registry.borrow_mut().insert(name, value.into().raw());
    }

    /// `self` at the top level.
    pub fn main(&self) -> Value<'s> {
        self.keep(self.vm().main.get())
    }

    /// A variable, or `nil`. A name that does not start with `@` is hidden from scripts.
    #[inline]
    pub fn ivar<'v>(&self, owner: impl Into<Value<'v>>, name: Sym) -> Value<'s> {
        self.try_ivar(owner, name).unwrap_or(Value::NIL)
    }

    /// A variable, if it has been assigned.
    #[inline]
    pub fn try_ivar<'v>(&self, owner: impl Into<Value<'v>>, name: Sym) -> Option<Value<'s>> {
        self.vm().ivar(owner.into().raw(), name).map(|value| self.keep(value))
    }

    pub fn set_ivar<'v, 'w>(
        &mut self,
        owner: impl Into<Value<'v>>,
        name: Sym,
        value: impl Into<Value<'w>>,
    ) -> Result<()> {
        self.vm().set_ivar(owner.into().raw(), name, value.into().raw())
    }

    pub fn remove_ivar<'v>(&mut self, owner: impl Into<Value<'v>>, name: Sym) -> Result<Option<Value<'s>>> {
        let owner = owner.into();
        self.check_frozen(owner)?;
        Ok(owner.object().and_then(|object| self.vm().remove_ivar(object, name)).map(|value| self.keep(value)))
    }

    /// The variables that scripts can see, in the order of first assignment.
    pub fn ivars<'v>(&self, owner: impl Into<Value<'v>>) -> Vec<(Sym, Value<'s>)> {
        let all = owner.into().object().map(|object| self.vm().ivars(object)).unwrap_or_default();
        let visible = all.into_iter().filter(|&(name, _)| self.sym_name(name).starts_with(b"@"));
        visible.map(|(name, value)| (self.keep_sym(name), self.keep(value))).collect()
    }

    pub(crate) fn keep_sym(&self, name: Sym) -> Sym {
        self.keep(name);
        name
    }

    #[inline]
    pub fn check_frozen<'v>(&mut self, value: impl Into<Value<'v>>) -> Result<()> {
        let value = value.into();
        match value.object() {
            Some(object) if !object.header().has(Header::FROZEN | Header::VARIANT) => Ok(()),
            _ if value.is_frozen() => Err(self.vm().frozen_error(value.raw())),
            _ => self.thaw(value),
        }
    }

    /// Freezes a value, and its singleton class if it has one.
    pub fn freeze<'v>(&mut self, value: impl Into<Value<'v>>) {
        if let Some(object) = value.into().object() {
            object.update_header(Header::frozen);
            self.vm().existing_singleton(object).inspect(|singleton| singleton.object().update_header(Header::frozen));
        }
    }
}

impl Cx<'_> {
    /// Runs `body`, which cannot check the native stack and calls no Ruby, where `bytes` of stack are left.
    pub fn with_stack_room<R>(&self, bytes: usize, body: impl FnOnce() -> R) -> Result<R> {
        if self.stack_room() >= bytes {
            return Ok(body());
        }
        on_new_stack(bytes, body).map_err(|_| self.vm().out_of_memory())
    }
}
