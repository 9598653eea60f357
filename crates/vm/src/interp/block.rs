//! Blocks: literal ones, which cost nothing to pass, and the Procs that they become when they escape.

use super::call::ENTERED;
use super::env::Env;
use super::window::Window;
use crate::internal::*;
use crate::object::Layout;

#[repr(C)]
pub(crate) struct ProcBody {
    header: Cell<Header>,
    /// The environment of `func`. Without a func, a Symbol to send, a Method to call, or a hidden array of a Symbol
    /// and the func whose refinements it uses.
    pub source: Cell<Raw>,
    pub func: Option<Gc<Func>>,
}

// SAFETY: it is `repr(C)`, starts with the header, changes only through cells, and is its kind's only layout.
unsafe impl Layout for ProcBody {
    const KIND: Kind = Kind::Proc;
}

/// What calling a block comes to.
#[derive(Clone, Copy)]
pub(crate) enum BlockTarget<'a> {
    Code {
        func: Gc<Func>,
        outer: &'a Scope,
        is_lambda: bool,
    },
    Symbol(Sym),
    /// `&:name` in code that has a refinement with that name active.
    RefinedSymbol(Sym, Gc<Func>),
    Method {
        receiver: Raw,
        method: Gc<Method>,
    },
}

impl Raw {
    /// The target of a literal block, a Proc or a Symbol; `None` for `nil`.
    #[inline(always)]
    pub(crate) fn block_target<'a>(self) -> Option<BlockTarget<'a>> {
        if let Some(creator) = self.as_literal_block() {
            // SAFETY: a literal block is used only while its creator is in the call that passed it.
            let (outer, func) = unsafe { (&(*creator).scope, (*creator).literal.get().unwrap_unchecked()) };
            return Some(BlockTarget::Code { func, outer, is_lambda: false });
        }
        let Some(body) = self.cast::<ProcBody>() else { return self.as_sym().map(BlockTarget::Symbol) };
        let source = body.source.get();
        if let Some(func) = body.func {
            // SAFETY: the source of a Proc with code is an environment.
            let outer = unsafe { &Gc::<Env>::assume(source.object().unwrap_unchecked()).extend().scope };
            return Some(BlockTarget::Code { func, outer, is_lambda: body.header.get().has(Header::VARIANT) });
        }
        let Some(bound) = source.as_record() else {
            return match source.as_array().map(Array::as_slice) {
                Some([name, func]) => Some(BlockTarget::RefinedSymbol(name.as_sym()?, func.cast()?)),
                _ => source.as_sym().map(BlockTarget::Symbol),
            };
        };
        let [receiver, method, _] = &bound.body().fields;
        method.get().cast().map(|method| BlockTarget::Method { receiver: receiver.get(), method })
    }
}

impl Vm {
    pub(crate) fn new_proc(&self, source: Raw, func: Option<Gc<Func>>, is_lambda: bool) -> Gc<ProcBody> {
        let header = Cell::new(Header::new(Kind::Proc, PROC).with(Header::VARIANT, is_lambda));
        self.allocate(ProcBody { header, source: Cell::new(source), func })
    }

    /// A block as a script may hold it: a Proc, or `nil`.
    pub(crate) fn block_to_proc(&self, block: Raw) -> Raw {
        match block.block_target().filter(|_| block.is_immediate()) {
            Some(BlockTarget::Code { func, outer, .. }) => {
                self.new_proc(self.capture(outer).value(), Some(func), false).value()
            }
            Some(_) => self.new_proc(block, None, true).value(),
            None => block,
        }
    }

    /// Starts `block` with the window's arguments, and gives its value or [`ENTERED`].
    #[inline]
    pub(crate) fn call_block(&self, block: Raw, window: &mut Window) -> Result<Raw> {
        match block.block_target() {
            Some(BlockTarget::Code { outer, .. }) => self.enter_block(block, outer.this(), 0, window).map(|_| ENTERED),
            target => self.call_codeless(target, window),
        }
    }

    fn call_codeless(&self, target: Option<BlockTarget<'_>>, window: &mut Window) -> Result<Raw> {
        match target {
            // Either kind can be the body of the method that it calls, with no frame in between.
            Some(_) if !self.stack.has_native_room() => Err(self.stack_overflow()),
            Some(BlockTarget::Symbol(name)) => self.send_to_first_argument(name, None, window),
            Some(BlockTarget::RefinedSymbol(name, func)) => self.send_to_first_argument(name, Some(func), window),
            Some(BlockTarget::Method { receiver, method }) => {
                window.all()[0] = receiver;
                self.invoke(method, window)
            }
            Some(BlockTarget::Code { .. }) => unreachable!("the callers enter code themselves"),
            None => Err(self.local_jump_error("no block given (yield)", known!("noreason"), Raw::NIL)),
        }
    }

    /// What `&:name` does, with the refinements of `refined`, or else with those of the nearest script.
    fn send_to_first_argument(&self, name: Sym, refined: Option<Gc<Func>>, window: &mut Window) -> Result<Raw> {
        if window.positional_count(self) == 0 {
            return Err(self.error(ARGUMENT_ERROR, "no receiver given"));
        }
        window.all()[0] = window.shift();
        let class = window.receiver().class_id();
        let found = refined
            .map_or_else(|| self.find_method_from_script(class, name), |func| self.find_method_from(func, class, name));
        // A script's symbol must not reach the core library's internal methods.
        self.send_found(found.filter(|method| method.visibility != Visibility::Internal), name, window, true)
    }

    /// Pushes the frame of a block that has code, with `this` for `self`.
    #[inline]
    fn enter_block<'a>(&self, block: Raw, this: Raw, flags: u64, window: &mut Window) -> Result<&'a Frame> {
        let Some(BlockTarget::Code { func, is_lambda, .. }) = block.block_target() else {
            unreachable!("the caller checked")
        };
        let flags = flags | Flags::BLOCK | if is_lambda { Flags::LAMBDA } else { 0 };
        window.all()[0] = this;
        // Binding may run `to_ary`, which may move the block's environment, but not the pinned block.
        let pins = self.stack.pin(block);
        let entered = self.push_frame(func, window, flags & Flags::LAMBDA != 0, |frame| {
            frame.set(flags, true);
            frame.method.set(None);
            if let Some(BlockTarget::Code { outer, .. }) = block.block_target() {
                frame.outer.set(outer);
            }
        });
        self.stack.unpin_to(pins);
        entered
    }

    /// Starts a method that `define_method` made from `block`.
    pub(super) fn call_as_method(&self, method: Gc<Method>, block: Raw, window: &mut Window) -> Result<Raw> {
        let target = block.block_target();
        if !matches!(target, Some(BlockTarget::Code { .. })) {
            return self.call_codeless(target, window);
        }
        self.enter_block(block, window.receiver(), Flags::LAMBDA | Flags::METHOD, window)?.method.set(Some(method));
        Ok(ENTERED)
    }

    /// Starts `block` with the window's receiver for `self`. `definee` is where `def` adds methods: a module, or `nil`
    /// for the singleton class of `self`.
    pub(crate) fn call_block_under(&self, block: Raw, definee: Raw, window: &mut Window) -> Result<Raw> {
        let target = block.block_target();
        if !matches!(target, Some(BlockTarget::Code { .. })) {
            return self.call_codeless(target, window);
        }
        self.enter_block(block, window.receiver(), Flags::DEFINEE, window)?.block.set(definee);
        Ok(ENTERED)
    }
}
