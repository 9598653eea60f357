//! Calling a block, and making a Proc of one.

use std::cell::Cell;

use super::invoke::ENTERED;
use super::window::Window;
use crate::class::{Method, Result, Visibility};
use crate::code::{BlockTarget, Callee, ProcBody};
use crate::known;
use crate::object::{Func, Gc, Header, KeywordList, Kind};
use crate::runtime::vm::Vm;
use crate::value::{ARGUMENT_ERROR, PROC, Raw, Sym};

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
            Some(BlockTarget::Code { func, outer, is_lambda }) => {
                window.all()[0] = outer.this();
                if !is_lambda && window.count == 1 && func.plain_arity > 1 {
                    self.spread_plain_array(func, window)?;
                }
                self.push_frame(Callee::Block { outer, is_lambda }, func, window).map(|_| ENTERED)
            }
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

    /// Makes the elements of a lone array the arguments of a plain block.
    #[inline]
    fn spread_plain_array(&self, func: Gc<Func>, window: &mut Window) -> Result<()> {
        let is_plain = window.keywords == KeywordList::NONE && func.plain_arity != Func::NOT_PLAIN;
        let Some(array) = window.arguments()[0].as_array().filter(|_| is_plain) else { return Ok(()) };
        let (items, arity) = (array.as_slice(), usize::from(func.plain_arity));
        window.count = 0;
        window.extend(self, &items[..items.len().min(arity)])?;
        (items.len()..arity).try_for_each(|_| window.extend(self, &[Raw::NIL]))
    }

    /// Starts a method that `define_method` made from `block`.
    pub(super) fn call_as_method(&self, method: Gc<Method>, block: Raw, window: &mut Window) -> Result<Raw> {
        match block.block_target() {
            Some(BlockTarget::Code { func, outer, .. }) => {
                self.push_frame(Callee::DefinedMethod { outer, method }, func, window).map(|_| ENTERED)
            }
            target => self.call_codeless(target, window),
        }
    }

    /// Starts `block` with the window's receiver for `self`. `definee` is where `def` adds methods: a module, or `nil`
    /// for the singleton class of `self`.
    pub(crate) fn call_block_under(&self, block: Raw, definee: Raw, window: &mut Window) -> Result<Raw> {
        match block.block_target() {
            Some(BlockTarget::Code { func, outer, is_lambda }) => {
                self.push_frame(Callee::Under { outer, definee, is_lambda }, func, window).map(|_| ENTERED)
            }
            target => self.call_codeless(target, window),
        }
    }
}
