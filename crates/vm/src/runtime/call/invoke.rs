//! The general call: a method and a window of registers, with no cache.
//!
//! A call either gives its value at once or pushes a frame for the loop to go on in. No function here runs Ruby code
//! to its end, so a chain of `send`, `new`, `method_missing` and `Proc#call` does not recurse in Rust.

use super::window::Window;
use crate::class::{Body, Cx, Error, Intrinsic, Leaf, LeafResult, Method, NativeFn, Result, Visibility};
use crate::code::{Arrangement, Callee, Flags, Frame, Scope, Site, Unwinding};
use crate::known;
use crate::object::UNCHECKED_BYTES;
use crate::object::{Func, Gc, Header, Unpacked};
use crate::runtime::make::NAME_COPIES;
use crate::runtime::vm::Vm;
use crate::value::{ARGUMENT_ERROR, BASIC_OBJECT, Raw, Sym, Value};

/// Why a call went to `method_missing`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Missing {
    #[default]
    Method,
    Variable,
    Private,
    Protected,
    Super,
}

/// What a call gives when it has pushed a frame instead of finishing.
pub(crate) const ENTERED: Raw = Raw::ABSENT;

impl Vm {
    /// Finishes a call from Rust, which `start` begins with a window that has the `ENTRY` flag.
    #[inline]
    pub(crate) fn complete(&self, start: impl FnOnce() -> Result<Raw>) -> Result<Raw> {
        if !self.stack.has_native_room() {
            return Err(self.stack_overflow());
        }
        let result = start()?;
        if result == ENTERED { self.engine.get()(self) } else { Ok(result) }
    }

    /// Calls `name`. With `public_only`, it reaches what a call with an explicit receiver from outside would.
    pub(crate) fn send(&self, name: Sym, window: &mut Window, public_only: bool) -> Result<Raw> {
        self.send_found(self.find_method_by_id(window.receiver().class_id(), name), name, window, public_only)
    }

    /// Like [`send`](Self::send), for what a lookup has found.
    #[inline]
    pub(super) fn send_found(
        &self,
        found: Option<Gc<Method>>,
        name: Sym,
        window: &mut Window,
        public_only: bool,
    ) -> Result<Raw> {
        match found {
            None => self.call_missing(name, Missing::Method, window),
            Some(method) => match method.visibility {
                Visibility::Private if public_only => self.call_missing(name, Missing::Private, window),
                Visibility::Protected if public_only => self.call_missing(name, Missing::Protected, window),
                _ => self.invoke(method, window),
            },
        }
    }

    /// Calls a site of the running `func` without its cache, and so with no short cut.
    #[inline(never)]
    pub(crate) fn send_uncached(&self, func: Gc<Func>, site: &Site, window: &mut Window) -> Result<Raw> {
        match self.resolve(func, site, window.receiver()) {
            Ok(method) => self.invoke(method, window),
            Err(reason) => self.call_missing(site.name.get(), reason, window),
        }
    }

    #[inline(never)]
    pub(crate) fn call_missing(&self, name: Sym, reason: Missing, window: &mut Window) -> Result<Raw> {
        let handler = self.find_method(self.class_of(window.receiver()), known!("method_missing"));
        match handler.filter(|method| !(method.is_builtin && method.owner == BASIC_OBJECT)) {
            Some(method) => {
                self.last_missing.set(reason);
                window.prepend(self, name.into())?;
                self.invoke(method, window)
            }
            None => {
                window.pack_keywords(self);
                Err(self.no_method_error(window.receiver(), name, reason, window.arguments()))
            }
        }
    }

    /// Starts `method`, and gives its value or [`ENTERED`].
    pub(crate) fn invoke(&self, method: Gc<Method>, window: &mut Window) -> Result<Raw> {
        let result = match method.body.get() {
            Body::Ruby(func) => {
                self.push_frame(Callee::Method { method, block: window.block }, func, window)?;
                ENTERED
            }
            Body::Native(function) | Body::Leaf(&Leaf { framed: function, .. }) => {
                let keywords = if window.pack_keywords(self).is_some() { Flags::KEYWORDS } else { 0 };
                let function = self.native_wrapper.get().unwrap_or(function);
                self.call_native(self.stack.running(), method, function, window.all(), window.block, keywords)?
            }
            Body::Reader(..) | Body::Writer(..) if self.tracing.wants_builtin_calls() => {
                self.trace_accessor(method, window)?
            }
            Body::Reader(name, _) => {
                self.expect_arguments(window, 0)?;
                self.ivar(window.receiver(), name).unwrap_or(Raw::NIL)
            }
            Body::Writer(name, _) => {
                self.expect_arguments(window, 1)?;
                let value = window.arguments()[0];
                self.set_ivar(window.receiver(), name, value)?;
                value
            }
            Body::Proc(block) => self.call_as_method(method, block, window)?,
            Body::Intrinsic(intrinsic) => self.call_intrinsic(intrinsic, window)?,
            Body::Inherited | Body::Undefined => self.call_missing(method.name, Missing::Method, window)?,
        };
        Ok(result)
    }

    pub(crate) fn expect_arguments(&self, window: &mut Window, count: usize) -> Result<()> {
        window.pack_keywords(self);
        if window.count == count { Ok(()) } else { Err(self.arity_error(window.count, count, Some(count))) }
    }

    /// Makes the window's arguments the parameters of `func`, and pushes its frame. If the arguments are wrong, that
    /// frame is in the error's backtrace.
    #[inline(always)]
    pub(crate) fn push_frame<'a>(&self, callee: Callee<'_>, func: Gc<Func>, window: &mut Window) -> Result<&'a Frame> {
        self.link(func)?;
        let may_destructure = !callee.is_strict() && window.count == 1 && func.plain_arity != 1;
        match Arrangement::of(&self.keyword_lists, func, window.count, window.keywords) {
            Some(arrangement) if !may_destructure => self.push_arranged(callee, func, arrangement, window),
            _ => self.push_bound(callee, func, window),
        }
    }

    /// [`push_frame`](Self::push_frame), for linked code and arguments that are known to have an arrangement.
    #[inline(always)]
    pub(crate) fn push_arranged<'a>(
        &self,
        callee: Callee<'_>,
        func: Gc<Func>,
        arrangement: Arrangement,
        window: &Window,
    ) -> Result<&'a Frame> {
        let below = if arrangement == Arrangement::Forward { 1 + window.count } else { 0 };
        let frame = self.stack.push(callee, window.flags, window.base.wrapping_add(below), func);
        let frame = frame.ok_or_else(|| self.stack_overflow())?;
        if arrangement != Arrangement::AsTheyLie {
            self.arrange(frame, arrangement, window);
        }
        Ok(frame)
    }

    #[inline(never)]
    fn push_bound<'a>(&self, callee: Callee<'_>, func: Gc<Func>, window: &mut Window) -> Result<&'a Frame> {
        // Binding may run `to_ary`, and the code and the environment must stay where they are meanwhile.
        let pins = self.stack.pin(func.value());
        callee.outer().and_then(Scope::as_env).inspect(|env| _ = self.stack.pin(env.value()));
        let mismatch = self.bind(func, window, callee.is_strict());
        self.stack.unpin_to(pins);
        let mismatch = mismatch?;
        // Binding may have made a Proc of the block.
        let callee = match callee {
            Callee::Method { method, .. } => Callee::Method { method, block: window.block },
            _ => callee,
        };
        let frame = self.push_arranged(callee, func, Arrangement::AsTheyLie, window)?;
        let Some(mismatch) = mismatch else { return Ok(frame) };
        let error = self.mismatch_error(func, *mismatch);
        self.pop_frame();
        Err(error)
    }

    /// Runs a native method with no frame, and gives `None` if it declines. The caller's state must be stored, and
    /// the window must lie inside its frame, where a collection finds it.
    #[inline(always)]
    pub(crate) fn call_leaf(&self, leaf: &Leaf, window: &[Raw]) -> Result<Option<Raw>> {
        let value = |index: usize| window.get(index).copied().unwrap_or(Raw::ABSENT);
        match (leaf.frameless)(Cx::new(self), value(0), value(1), value(2)) {
            LeafResult(0) if matches!(self.stack.unwinding(), Unwinding::Halt(_)) => Err(Error::pending()),
            LeafResult(0) => Ok(None),
            LeafResult(bits) => Ok(Some(Raw::from_bits(bits))),
        }
    }

    /// Runs a leaf as any other native method is run.
    #[inline(never)]
    pub(crate) fn call_with_frame(&self, method: Gc<Method>, leaf: &Leaf, window: &[Raw], block: Raw) -> Result<Raw> {
        self.call_native(self.stack.running(), method, leaf.framed, window, block, 0)
    }

    /// Charges for `calls` calls of Ruby that were not made, whose result is known to be `result`.
    #[inline]
    pub(crate) fn pay_for_calls(&self, result: Raw, calls: u8) -> Result<Raw> {
        if self.heap.countdown().spend(calls) {
            let pins = self.stack.pin(result);
            let outcome = self.safepoint();
            self.stack.unpin_to(pins);
            outcome?;
        }
        Ok(result)
    }

    /// Runs a native method to its end, in a frame of its own.
    #[inline(always)]
    pub(crate) fn call_native(
        &self,
        caller: &Frame,
        method: Gc<Method>,
        function: NativeFn,
        window: &[Raw],
        block: Raw,
        flags: u64,
    ) -> Result<Raw> {
        if !self.stack.has_frame_above(caller) {
            self.stack.set_frame(caller);
            return Err(self.stack_overflow());
        }
        // SAFETY: there is room for another frame, and its fields are cells of plain data.
        let frame = unsafe { &*caller.above() };
        frame.header.set(Header(flags | Flags::NATIVE | Flags::METHOD | (window.len() as u64) << Flags::WINDOW_SHIFT));
        frame.vars.set(window.as_ptr().cast_mut());
        frame.pc.set(std::ptr::null());
        frame.block.set(block);
        frame.method.set(Some(method));
        self.stack.set_frame(frame);
        let pins = self.stack.pin_count();
        let result = function(&mut Cx::new(self), window).map(Value::raw);
        self.stack.unpin_to(pins);
        self.stack.set_frame(caller);
        result
    }

    fn call_intrinsic(&self, intrinsic: Intrinsic, window: &mut Window) -> Result<Raw> {
        // Intrinsics can call each other for as long as there are arguments.
        if !self.stack.has_native_room() {
            return Err(self.stack_overflow());
        }
        match intrinsic {
            Intrinsic::New => self.call_new(window),
            Intrinsic::CallProc => self.call_block(window.receiver(), window),
            Intrinsic::Send | Intrinsic::PublicSend => {
                if window.positional_count(self) == 0 {
                    return Err(self.error(ARGUMENT_ERROR, "no method name given"));
                }
                let name = window.shift();
                let name = self.method_name(name, window)?;
                let found = self.find_method_from_script(window.receiver().class_id(), name);
                let is_hidden = found.is_some_and(|method| method.visibility == Visibility::Internal);
                if is_hidden && (intrinsic == Intrinsic::PublicSend || self.stack.frame().is_script()) {
                    return self.call_missing(name, Missing::Method, window);
                }
                self.send_found(found, name, window, intrinsic == Intrinsic::PublicSend)
            }
        }
    }

    fn method_name(&self, name: Raw, window: &Window) -> Result<Sym> {
        match name.unpack() {
            Unpacked::Sym(name) => Ok(name),
            Unpacked::Str(text) => {
                let storage = text.storage(self);
                if storage.len() > UNCHECKED_BYTES / NAME_COPIES {
                    self.make_room_under(window, name, NAME_COPIES * storage.len())?;
                }
                self.intern_in(storage.encoding(), text.raw_bytes(self))
            }
            _ => Cx::new(self).scope(|cx| {
                let name = cx.keep(name);
                Err(cx.not_a_name_error(name))
            }),
        }
    }

    /// Asks for memory while a call is being put together. That may collect, which would clear the window.
    #[cold]
    fn make_room_under(&self, window: &Window, kept: Raw, bytes: usize) -> Result<()> {
        Cx::new(self).scope(|cx| {
            let values: Vec<Raw> = window.all().iter().map(|&value| cx.keep(value).raw()).collect();
            let _pinned = [kept, window.block].map(|value| cx.keep(value));
            self.make_room(bytes)?;
            self.stack.reserve(window.base.wrapping_add(values.len()));
            window.all().copy_from_slice(&values);
            Ok(())
        })
    }
}
