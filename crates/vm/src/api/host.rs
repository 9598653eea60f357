//! What an embedding host needs: roots that it holds, methods that are its closures, and jumps that wait for it.

use std::ptr::fn_addr_eq;
use std::sync::Arc;

use corosensei::stack::{DefaultStack, Stack};

use crate::class::{Body, Cx, Definition, Error, Method, NativeFn, Result, Visibility};
use crate::code::{Unwinding, native_room, on_stack};
use crate::object::{Gc, Module};
use crate::runtime::{Block, Dropped, HostFn, Hosted, Slot};
use crate::value::{Allocator, OBJECT, Raw, Sym, Value};

/// Keeps a value alive until it is dropped. The value may move meanwhile.
pub struct Root {
    place: usize,
    dropped: Arc<Dropped>,
}

impl Drop for Root {
    fn drop(&mut self) {
        self.dropped.lock().push(self.place);
    }
}

/// Holds a `break`, `return`, `throw` or halt while the host function that it is leaving runs on.
#[derive(Clone, Copy)]
pub struct ParkedJump<'s>(Slot<'s>);

impl ParkedJump<'_> {
    /// Takes what is unwinding, and returns it only if it is an exception.
    pub fn park<'t>(self, cx: &Cx<'t>, _error: Error) -> Option<Value<'t>> {
        match cx.vm().stack.take_unwinding() {
            Unwinding::Raise(exception) => return Some(cx.keep(exception)),
            jump => self.0.set(cx, jump.pack(cx.vm())),
        }
        None
    }

    /// Goes on with the jump, if there is one.
    pub fn resume(self, cx: &Cx<'_>) -> Result<()> {
        let packed = self.0.get(cx).raw();
        if packed.is_nil() { Ok(()) } else { Err(cx.vm().stack.unwind(Unwinding::unpack(packed))) }
    }
}

/// Where the VM has the body of `method`, if that is the host's.
pub(super) fn host_function_of(method: Gc<Method>) -> Option<usize> {
    let is_hosts = matches!(method.body.get(), Body::Native(function) if fn_addr_eq(function, CALL_HOST));
    is_hosts.then(|| method.identity as usize - 1)
}

/// A static, so that it has one address to be known by.
static CALL_HOST: NativeFn = call_host;

fn call_host<'s>(cx: &mut Cx<'s>, window: &'s [Value<'s>]) -> Result<Value<'s>> {
    let vm = cx.vm();
    let method = vm.stack.frame().method().expect("a native frame has its method");
    let function = vm.hosted.functions.borrow()[method.identity as usize - 1].clone();
    let outcome = function.expect("a copy has the functions of its methods").call(cx, window);
    // A limit that was passed meanwhile takes the place of the function's own result or error.
    vm.check_time()?;
    outcome
}

impl<'s> Cx<'s> {
    /// The same context, for a type that must own one.
    pub fn reborrow(&mut self) -> Cx<'_> {
        Cx::new(self.vm())
    }

    /// Runs the host's own code, which must not unwind. Its frames may not be `Send`, so meanwhile the running fiber
    /// is not left suspended, and the call is not parked.
    #[inline]
    pub fn holding<R>(&mut self, body: impl FnOnce(&mut Cx<'s>) -> R) -> R {
        self.vm().fibers.holding(|| body(self))
    }

    /// Runs `body`, whose C can neither check the native stack nor be suspended, where `bytes` of stack are left. It
    /// may call Ruby, which cannot switch to another thread meanwhile.
    pub fn in_foreign_code<R>(&mut self, bytes: usize, body: impl FnOnce(&mut Cx<'s>) -> R) -> Result<R> {
        #[derive(Default)]
        struct Spare(Option<DefaultStack>);

        let vm = self.vm();
        if self.stack_room() >= bytes {
            return Ok(vm.fibers.holding(|| body(self)));
        }
        let spare = self.state::<Spare>().0.take().filter(|stack| stack.base().get() - stack.limit().get() > bytes);
        let mut stack = spare.map_or_else(|| DefaultStack::new(2 * bytes), Ok).map_err(|_| vm.out_of_memory())?;
        let held = || vm.fibers.holding(|| body(self));
        let result = on_stack(&mut stack, || vm.stack.with_native_room(native_room(), held));
        self.state::<Spare>().0 = Some(stack);
        Ok(result)
    }

    /// As [`intern`](Self::intern), and quicker for a name that the host uses again and again.
    #[inline]
    pub fn intern_again(&self, name: &str) -> Result<Sym> {
        let (vm, recent) = (self.vm(), &self.vm().hosted.recent_names);
        let place = &recent[name.as_ptr().addr() % recent.len()];
        if !vm.symbols.is_named(Sym(place.get()), name.as_bytes()) {
            return self.intern(name.as_bytes()).inspect(|symbol| place.set(symbol.0));
        }
        vm.keep_symbol(Sym(place.get()));
        Ok(self.keep_sym(Sym(place.get())))
    }

    pub fn root(&self, value: Value<'_>) -> Root {
        let Hosted { roots, dropped, .. } = &self.vm().hosted;
        let roots = &mut *roots.borrow_mut();
        let place = dropped.lock().pop().unwrap_or_else(|| {
            roots.push(Raw::NIL);
            roots.len() - 1
        });
        roots[place] = value.raw();
        Root { place, dropped: Arc::clone(dropped) }
    }

    /// The root's value, unless it is another VM's.
    pub fn rooted(&self, root: &Root) -> Option<Value<'s>> {
        let Hosted { roots, dropped, .. } = &self.vm().hosted;
        Arc::ptr_eq(dropped, &root.dropped).then(|| self.keep(roots.borrow()[root.place]))
    }

    #[inline]
    pub fn jump_parking(&self) -> ParkedJump<'s> {
        ParkedJump(self.slot(Value::NIL))
    }

    /// The receiver of the running native method, or `nil` outside any.
    pub fn receiver(&self) -> Value<'s> {
        let frame = self.vm().stack.frame();
        if frame.method().is_some() { self.keep(frame.this()) } else { Value::NIL }
    }

    /// The block of the running native method.
    pub fn given_block(&self) -> Option<Block<'s>> {
        Block::new(self.vm().stack.frame().block.get())
    }

    /// A nameless class whose instances are records.
    pub fn new_record_class(&self) -> Result<Module<'s>> {
        let class = self.new_class(self.module(OBJECT))?;
        class.class().allocator.set(Allocator::Record);
        Ok(class)
    }
}

impl Module<'_> {
    /// Defines a method whose body is `function`, which lasts as long as the VM. It calls no hook.
    pub fn define_host_method(self, cx: &mut Cx<'_>, name: Sym, visibility: Visibility, function: Box<dyn HostFn>) {
        let functions = &cx.vm().hosted.functions;
        functions.borrow_mut().push(Some(function.into()));
        let identity = functions.borrow().len() as u32;
        let definition = Definition { identity, ..Definition::new(name, self.id(), visibility) };
        cx.vm().add_method(cx.vm().new_method(definition, Body::Native(CALL_HOST)));
    }
}
