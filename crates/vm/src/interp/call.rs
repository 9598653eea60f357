//! The general call: a method and a window of registers, with no cache.
//!
//! A call either gives its value at once or pushes a frame for the loop to go on in. No function here runs Ruby code
//! to its end, so a chain of `send`, `new`, `method_missing` and `Proc#call` does not recurse in Rust.

use super::keywords::KeywordList;
use super::window::Window;
use crate::class::library::NativeFn;
use crate::internal::*;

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
pub(super) const ENTERED: Raw = Raw::ABSENT;

impl Vm {
    /// Finishes a call from Rust, which `start` begins with a window that has the `ENTRY` flag.
    #[inline]
    pub(crate) fn complete(&self, start: impl FnOnce() -> Result<Raw>) -> Result<Raw> {
        if !self.stack.has_native_room() {
            return Err(self.stack_overflow());
        }
        let result = start()?;
        if result == ENTERED { self.run() } else { Ok(result) }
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

    #[inline(never)]
    pub(crate) fn call_missing(&self, name: Sym, reason: Missing, window: &mut Window) -> Result<Raw> {
        let handler = self.find_method(self.class_of(window.receiver()), known!("method_missing"));
        match handler.filter(|method| !(method.is_builtin && method.owner == BASIC_OBJECT)) {
            Some(method) => {
                self.fast.last_missing.set(reason);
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
            Body::Ruby(func) => return self.enter_method(method, func, window),
            Body::Native(function) => {
                let keywords = if window.pack_keywords(self).is_some() { Flags::KEYWORDS } else { 0 };
                self.call_native(self.stack.frame(), method, function, window.all(), window.block, keywords)?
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

    fn expect_arguments(&self, window: &mut Window, count: usize) -> Result<()> {
        window.pack_keywords(self);
        if window.count == count { Ok(()) } else { Err(self.arity_error(window.count, count, Some(count))) }
    }

    #[inline]
    fn enter_method(&self, method: Gc<Method>, func: Gc<Func>, window: &mut Window) -> Result<Raw> {
        let frame = self.push_frame(func, window, true, |frame| {
            frame.set(Flags::METHOD, true);
            frame.method.set(Some(method));
        })?;
        frame.block.set(window.block);
        Ok(ENTERED)
    }

    /// Binds the arguments, and pushes a frame for `func` that `describe` completes. If the arguments are wrong,
    /// that frame is in the error's backtrace.
    #[inline]
    pub(crate) fn push_frame<'a>(
        &self,
        func: Gc<Func>,
        window: &mut Window,
        strict: bool,
        describe: impl FnOnce(&Frame),
    ) -> Result<&'a Frame> {
        self.link(func)?;
        let is_plain = func.takes_exactly(window.count) && window.keywords == KeywordList::NONE;
        let mismatch = if is_plain { None } else { self.bind(func, window, strict)? };
        let is_ready = self.stack.reserve(window.base.wrapping_add(func.registers.into()));
        let pushed = if is_ready { self.try_push(self.stack.frame(), window.flags, window.base, func) } else { None };
        let frame = pushed.ok_or_else(|| self.stack_overflow())?;
        frame.block.set(Raw::NIL);
        describe(frame);
        match mismatch {
            None => Ok(frame),
            Some(mismatch) => {
                let error = self.mismatch_error(func, *mismatch);
                self.pop_frame();
                Err(error)
            }
        }
    }

    /// Pushes a frame for linked code whose parameters are at `window`, if there is room.
    #[inline(always)]
    pub(super) fn try_push<'a>(
        &self,
        caller: &Frame,
        flags: u64,
        window: *mut Raw,
        func: Gc<Func>,
    ) -> Option<&'a Frame> {
        self.stack.has_room(caller, window.wrapping_add(func.registers.into())).then(|| {
            // SAFETY: there is room for another frame, and its fields are cells of plain data.
            let frame = unsafe { &*caller.above() };
            frame.start(flags, window, func);
            frame.pc.set(func.entry);
            self.stack.set_frame(frame);
            frame
        })
    }

    /// Runs a native method to its end, in a frame of its own.
    #[inline(always)]
    pub(super) fn call_native(
        &self,
        caller: &Frame,
        method: Gc<Method>,
        function: NativeFn,
        window: &[Raw],
        block: Raw,
        flags: u64,
    ) -> Result<Raw> {
        if std::ptr::from_ref(caller) >= self.stack.last_frame.get() {
            self.stack.set_frame(caller);
            return Err(self.stack_overflow());
        }
        // SAFETY: there is room for another frame, and its fields are cells of plain data.
        let frame = unsafe { &*caller.above() };
        frame.header.set(Header(flags | Flags::NATIVE | Flags::METHOD | (window.len() as u64) << Flags::WINDOW_SHIFT));
        frame.vars.set(window.as_ptr().cast_mut());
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
                let name = self.method_name(window.shift())?;
                let found = self.find_method_from_script(window.receiver().class_id(), name);
                let is_hidden = found.is_some_and(|method| method.visibility == Visibility::Internal);
                if is_hidden && (intrinsic == Intrinsic::PublicSend || self.stack.frame().is_script()) {
                    return self.call_missing(name, Missing::Method, window);
                }
                self.send_found(found, name, window, intrinsic == Intrinsic::PublicSend)
            }
        }
    }

    fn method_name(&self, name: Raw) -> Result<Sym> {
        match name.unpack() {
            Unpacked::Sym(name) => Ok(name),
            Unpacked::Str(text) => self.intern_in(text.storage(self).encoding(), text.raw_bytes(self)),
            _ => Cx::new(self).scope(|cx| {
                let name = cx.keep(name);
                Err(cx.not_a_name_error(name))
            }),
        }
    }
}
