//! Capturing a frame, which is the one way that its variables come to outlive it.

use std::cell::Cell;

use inlay_compiler::{Reg, Rest};

use super::call::bind::Forwarded;
use super::vm::Vm;
use crate::code::{Env, Flags, Frame, Scope};
use crate::object::{Gc, Header, Kind, copy_values};
use crate::value::Raw;

/// The flags that describe a scope and not how its frame returns.
const KEPT: u64 = Flags::BLOCK | Flags::LAMBDA | Flags::METHOD | Flags::DEFINEE | Flags::VISIBILITY;

impl Vm {
    /// The environment of `scope`, made if need be, with those of the scopes that it needs.
    pub(crate) fn capture(&self, scope: &Scope) -> Gc<Env> {
        // Each frame needs its outer scope and its block's creator first. Both lie lower, perhaps in a long chain.
        let mut pending: smallvec::SmallVec<[&Scope; 8]> = smallvec::smallvec![scope];
        while let Some(&next) = pending.last() {
            let Some(frame) = next.canonical().as_frame() else {
                pending.pop();
                continue;
            };
            if frame.has(Flags::UNWRITTEN) {
                self.take_from_compiled_code(frame);
            }
            // SAFETY: a literal block's creator is below the frame that was given it.
            let creator = || frame.block.get().as_literal_block().map(|creator| unsafe { &(*creator).scope });
            match frame.outer().or_else(creator).filter(|needed| needed.canonical().as_frame().is_some()) {
                Some(needed) => pending.push(needed),
                None => self.open_env(frame),
            }
        }
        scope.canonical().as_env().expect("the scope has just been captured")
    }

    fn open_env(&self, frame: &Frame) {
        let func = frame.func();
        func.is_captured.set(true);
        if !frame.has_begun() {
            // It is a file or an `eval`, with no parameters. The collector is about to see its locals.
            (1..func.variables()).for_each(|index| frame.put(Reg(index as u16), Raw::NIL));
        }
        if !frame.has(Flags::BLOCK) {
            frame.block.set(self.block_to_proc(frame.block.get()));
        }
        self.keep_forwarded_arguments(frame);
        let embedding = self.heap.size_classes().holding(size_of::<Env>() + 8 * func.variables());
        let flags = frame.header.get().0 & KEPT | Flags::OPEN;
        let scope = Scope {
            header: Cell::new(Header(Header::internal(Kind::Env).0 | flags).with(Header::SPILLED, embedding.is_none())),
            vars: frame.vars.clone(),
            outer: Cell::new(frame.outer().map_or(std::ptr::null(), |outer| outer.canonical())),
            func: Cell::new(Some(func)),
            block: Cell::new(if frame.has(Flags::BLOCK) && !frame.has(Flags::DEFINEE) {
                Raw::NIL
            } else {
                frame.block.get()
            }),
            method: Cell::new(frame.method()),
        };
        let class = embedding.unwrap_or_else(|| self.fixed_class(size_of::<Env>()));
        frame.env.set(Some(self.allocate_in(class, Env { scope })));
        frame.set(Flags::ESCAPED, true);
    }

    /// Moves the arguments that `...` stands for from below the frame into an array. Their description comes
    /// first. The names of their keywords come last, to keep that list alive once the calling code has died.
    fn keep_forwarded_arguments(&self, frame: &Frame) {
        let params = &frame.func().code().params;
        if params.rest == Rest::Forwarded {
            let register = Reg(params.first_keyword() as u16 - 1);
            let saved = self.hidden_array(&[frame.get(register)]);
            let (arguments, forwarded) = self.forwarded_arguments(frame, frame.get(register));
            saved.extend(self, arguments);
            let names = forwarded.map_or(&[][..], |forwarded| self.keyword_lists.names(forwarded.keywords));
            names.iter().for_each(|&name| saved.extend(self, &[name.into()]));
            frame.put(register, saved.value());
        }
    }

    /// The arguments that the `...` parameter `value` of `home` stands for, and how they are laid out.
    #[inline]
    pub(crate) fn forwarded_arguments<'a>(&self, home: &Scope, value: Raw) -> (&'a [Raw], Option<Forwarded>) {
        if let Some((&description, rest)) = value.as_array().and_then(|saved| saved.as_slice().split_first()) {
            let forwarded = Forwarded::unpack(description);
            return (&rest[..forwarded.map_or(0, |forwarded| forwarded.count)], forwarded);
        }
        let forwarded = Forwarded::unpack(value);
        let count = forwarded.map_or(0, |forwarded| forwarded.count);
        // SAFETY: a frame with no environment still has that many arguments just below it.
        (unsafe { std::slice::from_raw_parts(home.vars.get().sub(count), count) }, forwarded)
    }

    /// Copies the variables out of a frame that is ending.
    pub(crate) fn close(&self, env: Gc<Env>) {
        let variables = &*env.variables();
        if env.object().header().is_spilled() {
            let copy: Box<[Raw]> = [&[Raw::from_bits(1 + variables.len() as u64)], variables].concat().into();
            self.add_outside(env.object(), size_of_val(&*copy));
            env.vars.set(Box::into_raw(copy).cast::<Raw>().wrapping_add(1));
        } else {
            // SAFETY: the slot was chosen to have room for the variables.
            unsafe { copy_values(variables.as_ptr(), env.embedded(), variables.len()) };
            env.vars.set(env.embedded());
        }
        env.set(Flags::OPEN, false);
        self.touch(env.object());
    }

    /// Stores in a variable of any scope, with the barrier if it needs one.
    #[inline(always)]
    pub(crate) fn store_variable(&self, scope: &Scope, register: Reg, value: Raw) {
        scope.put(register, value);
        if let Some(env) = scope.as_env() {
            self.barrier(env.object(), value);
        }
    }

    /// The running frame that `scope` is or belongs to, if it is on this fiber.
    pub(crate) fn frame_of<'a>(&self, scope: &'a Scope) -> Option<&'a Frame> {
        let env = scope.as_env();
        let is_it = |frame: &&Frame| if env.is_some() { frame.env() == env } else { std::ptr::eq(&frame.scope, scope) };
        let found = self.stack.frames().take_while(|_| env.is_none() || scope.has(Flags::OPEN)).find(is_it);
        found.or(scope.as_frame())
    }
}
