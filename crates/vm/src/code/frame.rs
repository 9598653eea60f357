//! Frames, and the part of them that an environment shares.

use std::cell::Cell;
use std::mem::offset_of;

use inlay_compiler::{Insn, Reg, SiteId, is_built_in_file};

use super::env::Env;
use super::site::Site;
use crate::class::Method;
use crate::object::{Func, Gc, Header, Kind, Obj};
use crate::value::{BLOCK_TAG, Raw, Value};

/// Bits in the first word of a frame or an environment, clear of those that an object's header uses.
pub(crate) struct Flags;

impl Flags {
    /// `outer` is set: the code is a block or `eval`.
    pub const BLOCK: u64 = 1 << 8;
    /// `return` and `break` leave this scope.
    pub const LAMBDA: u64 = 1 << 9;
    /// `method` is set.
    pub const METHOD: u64 = 1 << 10;
    /// `block` holds the module that `def` adds to, or `nil` for the singleton class of `self`.
    pub const DEFINEE: u64 = 1 << 11;
    /// A method in Rust. `func` is not set, and the top of the word is the size of its window.
    pub const NATIVE: u64 = 1 << 12;
    /// The last argument of a native method is the call's keywords.
    pub const KEYWORDS: u64 = 1 << 13;
    /// An environment whose variables are still a frame's registers.
    pub const OPEN: u64 = 1 << 14;

    /// The frame gives `self` as its result.
    pub const CONSTRUCTOR: u64 = 1 << 16;
    /// The frame's result is dropped.
    pub const DISCARD: u64 = 1 << 17;
    /// The frame returns to Rust.
    pub const ENTRY: u64 = 1 << 18;
    /// `env` is set.
    pub const ESCAPED: u64 = 1 << 19;
    pub const UNUSUAL_RETURN: u64 =
        Flags::CONSTRUCTOR | Flags::DISCARD | Flags::ENTRY | Flags::ESCAPED | Flags::RETURNS_TO_RECORDED;

    /// What a bare `private`, `protected` or `module_function` said.
    pub const PRIVATE: u64 = 1 << 20;
    pub const PROTECTED: u64 = 1 << 21;
    pub const MODULE_FUNCTION: u64 = 1 << 22;
    /// One of those words or `public` was said in this very scope, which matters for an `eval`.
    pub const OWN_VISIBILITY: u64 = 1 << 23;
    pub const VISIBILITY: u64 = Flags::PRIVATE | Flags::PROTECTED | Flags::MODULE_FUNCTION | Flags::OWN_VISIBILITY;

    /// The call had a `**` with nothing in it.
    pub const EMPTY_KEYWORDS: u64 = 1 << 24;

    /// The recording copy of the loop runs it.
    pub const RECORDED: u64 = 1 << 25;
    /// Its caller is recorded, so the loop changes over when it returns.
    pub const RETURNS_TO_RECORDED: u64 = 1 << 15;
    /// It is a compiled unit's own frame, and has been filled in. The top of the word tells the call that it is in.
    pub const COMPILED: u64 = 1 << 26;
    /// It is inlined in the compiled unit of a frame below.
    pub const INLINED: u64 = 1 << 7;
    /// Compiled code has its variables, and its registers are leftovers.
    pub const UNWRITTEN: u64 = 1 << 27;
    /// A compiled unit's frames have been made whole, and it will leave them to the interpreter.
    pub const HANDED_OVER: u64 = 1 << 28;
    /// Its caller needs its result, so an exit from compiled code must interpret it to its end.
    pub const IS_AWAITED: u64 = 1 << 29;
    /// A poll has found compiled code running in it.
    pub const SAMPLED: u64 = 1 << 30;
    /// It has jumped backward, so a tracer that finds it at its start does not take that for a call. Only the recording
    /// copy of the loop sets it, and a jump that may change over to that.
    pub const HAS_LOOPED: u64 = 1 << 31;

    pub const WINDOW_SHIFT: u32 = 32;
    /// Clear of the heap's own bits, so that a frame can stand where a barrier expects an environment.
    pub const CALL_SHIFT: u32 = 34;
}

/// A set of local variables and their context: a frame, or an environment that outlives one.
///
/// A call sets only the fields that its flags name, so the others hold whatever was there before.
#[repr(C)]
pub(crate) struct Scope {
    pub header: Cell<Header>,
    pub vars: Cell<*mut Raw>,
    pub outer: Cell<*const Scope>,
    pub func: Cell<Option<Gc<Func>>>,
    /// In a scope that is not a block, the block that it was given.
    pub block: Cell<Raw>,
    pub method: Cell<Option<Gc<Method>>>,
}

#[repr(C)]
pub(crate) struct Frame {
    pub scope: Scope,
    /// The next instruction. The loop keeps it in a register, and stores it before any call or slow path. Compiled code
    /// stores an odd number instead, and the frame is then to be filled in before it is read.
    pub pc: Cell<*const Insn>,
    /// Those of `func`, one load nearer.
    sites: Cell<*const Site>,
    /// The code of the literal block that this frame is passing.
    pub literal: Cell<Option<Gc<Func>>>,
    pub env: Cell<Option<Gc<Env>>>,
    /// Where compiled code has its native frame. While the frame is recorded, how many rounds its loops have made.
    pub activation: Cell<usize>,
}

/// What a new frame runs its code as.
#[derive(Clone, Copy)]
pub(crate) enum Callee<'a> {
    Method {
        method: Gc<Method>,
        block: Raw,
    },
    /// A block or an `eval`.
    Block {
        outer: &'a Scope,
        is_lambda: bool,
    },
    /// A block that `define_method` has made a method of.
    DefinedMethod {
        outer: &'a Scope,
        method: Gc<Method>,
    },
    /// A block or an `eval` with a place of its own for `def`: a module, or `nil` for the singleton class of `self`.
    Under {
        outer: &'a Scope,
        definee: Raw,
        is_lambda: bool,
    },
    /// A file or the body of a module.
    Body,
}

impl<'a> Callee<'a> {
    #[inline(always)]
    pub fn flags(self) -> u64 {
        let lambda = |is_lambda: bool| if is_lambda { Flags::LAMBDA } else { 0 };
        match self {
            Callee::Method { .. } => Flags::METHOD,
            Callee::Block { is_lambda, .. } => Flags::BLOCK | lambda(is_lambda),
            Callee::DefinedMethod { .. } => Flags::BLOCK | Flags::LAMBDA | Flags::METHOD,
            Callee::Under { is_lambda, .. } => Flags::BLOCK | Flags::DEFINEE | lambda(is_lambda),
            Callee::Body => 0,
        }
    }

    /// Whether the number of arguments must be right, as it need not be for a Proc.
    #[inline(always)]
    pub fn is_strict(self) -> bool {
        self.flags() & (Flags::BLOCK | Flags::LAMBDA) != Flags::BLOCK
    }

    pub fn outer(self) -> Option<&'a Scope> {
        match self {
            Callee::Block { outer, .. } | Callee::DefinedMethod { outer, .. } | Callee::Under { outer, .. } => {
                Some(outer)
            }
            Callee::Method { .. } | Callee::Body => None,
        }
    }
}

impl Scope {
    #[inline(always)]
    pub fn has(&self, flag: u64) -> bool {
        self.header.get().has(flag)
    }

    #[inline]
    pub fn set(&self, flag: u64, on: bool) {
        self.header.update(|header| header.with(flag, on));
    }

    /// The code. A native frame has none.
    #[inline(always)]
    pub fn func(&self) -> Gc<Func> {
        debug_assert!(!self.has(Flags::NATIVE));
        // SAFETY: every scope but a native frame sets it.
        unsafe { self.func.get().unwrap_unchecked() }
    }

    #[inline(always)]
    pub fn method(&self) -> Option<Gc<Method>> {
        if self.has(Flags::METHOD) { self.method.get() } else { None }
    }

    #[inline(always)]
    pub fn outer<'a>(&self) -> Option<&'a Scope> {
        // SAFETY: an outer scope is a frame below, or an environment that this scope keeps alive.
        self.has(Flags::BLOCK).then(|| unsafe { &*self.outer.get() })
    }

    /// This scope and those around it.
    #[inline]
    pub fn chain(&self) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(self), |scope| scope.outer())
    }

    /// The method, class body or file that this scope is in.
    #[inline(always)]
    pub fn home(&self) -> &Scope {
        let mut scope = self;
        while let Some(outer) = scope.outer() {
            scope = outer;
        }
        scope
    }

    /// `block_given?`
    #[inline(always)]
    pub fn has_block(&self) -> bool {
        !self.home().block.get().is_nil()
    }

    #[inline(always)]
    pub fn get(&self, register: Reg) -> Raw {
        // SAFETY: the compiler's verifier checks registers against the size of their frame.
        unsafe { self.vars.get().add(register.0.into()).read() }
    }

    /// Stores with no barrier, which a frame does not need.
    #[inline(always)]
    pub fn put(&self, register: Reg, value: Value<'_>) {
        // SAFETY: as in `get`.
        unsafe { self.vars.get().add(register.0.into()).write(value.raw()) }
    }

    #[inline(always)]
    pub fn this(&self) -> Raw {
        self.get(Reg(0))
    }

    #[inline(always)]
    pub fn as_env(&self) -> Option<Gc<Env>> {
        // SAFETY: a scope of that kind is the start of an environment.
        (self.header.get().kind() == Kind::Env).then(|| unsafe { Gc::assume(Obj(slot_of(self))) })
    }

    pub fn as_frame(&self) -> Option<&Frame> {
        // SAFETY: a scope of that kind is the start of a frame.
        (self.header.get().kind() == Kind::Frame).then(|| unsafe { &*std::ptr::from_ref(self).cast() })
    }

    /// Where this scope's changing flags are kept: its environment, once it has one.
    pub fn canonical(&self) -> &Scope {
        // SAFETY: a frame keeps its environment alive and in place.
        self.as_frame().and_then(Frame::env).map_or(self, |env| unsafe { &env.extend().scope })
    }
}

fn slot_of(scope: &Scope) -> inlay_heap::Slot {
    // SAFETY: a reference is not null.
    unsafe { inlay_heap::Slot::from_address(std::ptr::from_ref(scope).addr()) }
}

impl std::ops::Deref for Frame {
    type Target = Scope;

    #[inline(always)]
    fn deref(&self) -> &Scope {
        &self.scope
    }
}

impl Frame {
    pub const HEADER: usize = offset_of!(Scope, header);
    pub const VARS: usize = offset_of!(Scope, vars);
    pub const OUTER: usize = offset_of!(Scope, outer);
    pub const FUNC: usize = offset_of!(Scope, func);
    pub const BLOCK: usize = offset_of!(Scope, block);
    pub const METHOD: usize = offset_of!(Scope, method);
    pub const PC: usize = offset_of!(Frame, pc);
    pub const LITERAL: usize = offset_of!(Frame, literal);
    pub const ACTIVATION: usize = offset_of!(Frame, activation);

    /// The low bit of the `pc` of a frame that is yet to be filled in. Beside it is one if its script cannot read `$~`,
    /// and one if its scope and those around it can be read as they are, but for their variables.
    pub const UNFILLED: usize = 1;
    pub const BLIND: usize = 2;
    pub const SCOPED: usize = 4;

    /// Has the recording copy of the loop run it from here on.
    pub fn start_recording(&self) {
        if !self.has(Flags::RECORDED) {
            self.set(Flags::RECORDED, true);
            self.activation.set(0);
        }
    }

    pub fn env(&self) -> Option<Gc<Env>> {
        if self.has(Flags::ESCAPED) { self.env.get() } else { None }
    }

    /// Whether it is a frame that the interpreter is running, and `register` is one of its own.
    #[inline]
    pub fn holds(&self, register: *mut Raw) -> bool {
        self.pc.get().addr() & Frame::UNFILLED == 0 && register < self.top()
    }

    /// The first register above this frame.
    #[inline]
    pub fn top(&self) -> *mut Raw {
        let native_size = (self.header.get().0 >> Flags::WINDOW_SHIFT) as usize;
        self.register(if self.has(Flags::NATIVE) { native_size } else { self.func().registers as usize })
    }

    #[inline(always)]
    pub fn register(&self, index: impl Into<usize>) -> *mut Raw {
        self.vars.get().wrapping_add(index.into())
    }

    /// `count` registers from `first`, until one of them is written.
    #[inline(always)]
    pub fn registers<'a>(&self, first: Reg, count: impl Into<usize>) -> &'a [Raw] {
        // SAFETY: the compiler's verifier checks ranges of registers against the size of their frame.
        unsafe { std::slice::from_raw_parts(self.register(first.0), count.into()) }
    }

    /// The index of the instruction that its `pc` is at.
    pub fn next_position(&self) -> usize {
        (self.pc.get().addr() - self.func().entry.get().addr()) / size_of::<Insn>()
    }

    /// The index of the instruction that is running.
    pub fn position(&self) -> usize {
        self.next_position().saturating_sub(1)
    }

    /// Whether a frame of Ruby code has run an instruction. Until then its locals are leftovers, and so are its
    /// parameters if the arguments were wrong. Ruby can run meanwhile: at its first safepoint, or to word that error.
    #[inline]
    pub fn has_begun(&self) -> bool {
        self.pc.get() != self.func().entry.get()
    }

    /// Whether the code is a script's: not Rust, and not the core library's Ruby.
    #[inline]
    pub fn is_script(&self) -> bool {
        !self.has(Flags::NATIVE) && !self.func().is_builtin
    }

    /// Whether the code is a script's, and not a built-in library's either.
    pub fn is_user_code(&self) -> bool {
        self.is_script() && !is_built_in_file(&self.func().code().file)
    }

    /// The line that is running.
    pub fn line(&self) -> i32 {
        self.func().code().lines[self.position()]
    }

    /// The method that it is in, or that it is a block of.
    pub fn enclosing_method(&self) -> Option<Gc<Method>> {
        self.chain().find_map(Scope::method)
    }

    /// Gives the call that this frame is making its result.
    #[inline(always)]
    pub fn receive(&self, result: Raw) {
        // SAFETY: the frame is in a call, whose instruction has a `u16` tag and then `dst`.
        self.put(unsafe { self.pc.get().sub(1).cast::<Reg>().add(1).read() }, result);
    }

    /// Readies a frame to run `func` from its start, but for its `pc`. `flags` say what becomes of its result.
    #[inline(always)]
    pub fn start(&self, callee: Callee<'_>, flags: u64, vars: *mut Raw, func: Gc<Func>) {
        self.header.set(Header(flags | callee.flags()));
        self.vars.set(vars);
        self.replace_func(func);
        match callee {
            Callee::Method { method, block } => {
                self.method.set(Some(method));
                self.block.set(block);
            }
            Callee::Block { outer, .. } => self.outer.set(outer),
            Callee::DefinedMethod { outer, method } => {
                self.outer.set(outer);
                self.method.set(Some(method));
            }
            Callee::Under { outer, definee, .. } => {
                self.outer.set(outer);
                self.block.set(definee);
            }
            Callee::Body => self.block.set(Raw::NIL),
        }
    }

    /// Sets the linked func. If the frame is running, that must have the same code.
    #[inline(always)]
    pub fn replace_func(&self, func: Gc<Func>) {
        self.func.set(Some(func));
        self.sites.set(func.sites.get().cast());
    }

    /// One of the running code's sites.
    #[inline(always)]
    pub fn site<'a>(&self, site: SiteId) -> &'a Site {
        // SAFETY: running code is linked, and the compiler's verifier checks its indices.
        unsafe { &*self.sites.get().add(site.0 as usize) }
    }

    /// The scope `depth` levels out.
    ///
    /// # Safety
    /// There must be that many, and at least one.
    #[inline(always)]
    pub unsafe fn enclosing<'a>(&self, depth: u16) -> &'a Scope {
        // SAFETY: each of those scopes but the last is a block, and so has its `outer` set.
        unsafe {
            let (mut scope, mut left) = (&*self.outer.get(), depth);
            while left > 1 {
                std::hint::cold_path();
                (scope, left) = (&*scope.outer.get(), left - 1);
            }
            scope
        }
    }

    /// The place for the frame that this one calls.
    #[inline(always)]
    pub fn above(&self) -> *const Frame {
        std::ptr::from_ref(self).wrapping_add(1)
    }

    /// The frame that called this one, which must not be the first.
    #[inline(always)]
    pub fn caller<'a>(&self) -> &'a Frame {
        // SAFETY: frames lie in one array, whose first is a native frame that never returns.
        unsafe { &*std::ptr::from_ref(self).sub(1) }
    }
}

impl Value<'static> {
    /// Stands for the literal block that `frame` is passing. It is valid until that call returns.
    #[inline(always)]
    pub(crate) fn literal_block(frame: *const Frame) -> Self {
        Value::from_bits((frame.expose_provenance() as u64) << 8 | u64::from(BLOCK_TAG))
    }
}

impl<'a> Value<'a> {
    /// The frame whose literal block this stands for.
    #[inline(always)]
    pub(crate) fn as_literal_block(self) -> Option<*const Frame> {
        (self.bits() as u8 == BLOCK_TAG).then(|| std::ptr::with_exposed_provenance((self.bits() >> 8) as usize))
    }
}

impl Scope {
    /// The scope that has the hidden locals `$~` and `$_` for this one, with the first of them.
    #[inline]
    pub(crate) fn holder_of_specials(&self) -> Option<(&Scope, Reg)> {
        self.chain().filter_map(|scope| Some((scope, scope.func().code().last_match?))).last()
    }

    /// The scope that decides where `def` puts a method.
    pub(crate) fn defining_scope(&self) -> &Scope {
        self.chain().find(|scope| scope.has(Flags::DEFINEE | Flags::METHOD)).unwrap_or(self.home()).canonical()
    }

    /// The scope whose default visibility a `def` here takes: an `eval` that has set its own, or the defining scope.
    pub(crate) fn visibility_scope(&self) -> &Scope {
        let decides = |scope: &&Scope| scope.has(Flags::DEFINEE | Flags::METHOD | Flags::OWN_VISIBILITY);
        self.chain().map(Scope::canonical).find(decides).unwrap_or(self.home().canonical())
    }
}
