//! Calls that the loop does not make inline, but that are too common for the general path: a site that has met
//! another class, a writer, keywords out of order, `...`, `Proc#call`, and `yield` of a pair or to a symbol.

use inlay_compiler::{CallStyle, Reg, SiteId};

use super::bind::Forwarded;
use super::block::BlockTarget;
use super::cache::{Action, Cache};
use super::keywords::KeywordList;
use super::send::CallSite;
use super::window::Window;
use crate::internal::*;
use crate::object::array::copy_values;

impl Vm {
    /// A call with fixed arguments that the loop could not make, whose receiver is already in `base`.
    #[inline(never)]
    pub(super) fn send_fixed(&self, frame: &Frame, base: Reg, site: SiteId) -> Result<()> {
        if !self.send_quickly(CallSite::new(frame, site), frame.register(base.0), frame.get(base)) {
            self.send_without_shortcut(CallSite::new(frame, site), frame.register(base.0))?;
        }
        self.poll_if_entered(frame)
    }

    #[inline(never)]
    fn send_without_shortcut(&self, site: CallSite<'_>, base: *mut Raw) -> Result<()> {
        // SAFETY: the window is the site's.
        let mut window = site.window(base, unsafe { site.cache.block_in(base) });
        let result = match *site.cache.action() {
            Action::Invoke { method } | Action::Native { method, .. }
                if site.cache.key.get() == window.receiver().class_id().0 =>
            {
                self.invoke(method, &mut window)
            }
            _ => self.send_from(site, &mut window),
        };
        result.map(|result| self.deliver(site.frame, result))
    }

    #[inline(always)]
    fn send_quickly(&self, site: CallSite<'_>, window: *mut Raw, receiver: Raw) -> bool {
        let (frame, cache) = (site.frame, site.cache);
        if cache.key.get() != receiver.class_id().0 && !self.refill(site, receiver) {
            return false;
        }
        // SAFETY: the window is the site's, and the action was recorded for its arguments and this class of receiver.
        unsafe {
            let block = cache.block_in(window);
            match *cache.action() {
                Action::Enter { method, func } => self.try_enter_method(frame, window, method, func, block),
                Action::Pad { method, func, parameters } => {
                    let entered = self.try_enter_method(frame, window, method, func, block);
                    for register in (cache.count + 1..parameters + 1).take_while(|_| entered) {
                        window.add(register.into()).write_volatile(Raw::ABSENT);
                    }
                    entered
                }
                Action::Arrange { method, plan } if let Body::Ruby(func) = method.body.get() => {
                    let entered = self.try_enter_method(frame, window, method, func, block);
                    if entered {
                        plan.apply(window);
                    }
                    entered
                }
                Action::Forward { method, func } => {
                    // The arguments stay where they are, below the new frame.
                    let above = window.add(1 + usize::from(cache.count));
                    let entered = self.try_enter_method(frame, above, method, func, block);
                    if entered {
                        above.write(receiver);
                        above.add(1).write(Forwarded { count: cache.count.into(), keywords: cache.keywords }.pack());
                    }
                    entered
                }
                Action::Read { index, shape_key, .. }
                    if let Some(object) = receiver.object()
                        && object.header().load_key() == shape_key =>
                {
                    frame.receive(object.body::<Raw>().add(index.into()).read());
                    true
                }
                Action::Write { index, shape_key, .. }
                    if let Some(object) = receiver.object()
                        && object.header().store_key() == shape_key =>
                {
                    let value = window.add(1).read();
                    object.body::<Raw>().add(index.into()).write(value);
                    self.barrier(object, value);
                    frame.receive(value);
                    true
                }
                Action::Invoke { method } => match method.body.get() {
                    Body::Intrinsic(Intrinsic::CallProc) => self.try_call_proc(frame, window, receiver, cache),
                    Body::Proc(body) => self.try_enter_defined(frame, window, method, body, cache),
                    _ => false,
                },
                _ => false,
            }
        }
    }

    /// `OptNew` or `SendSpread` that the loop could not make, whose receiver is already in `base`.
    #[inline(never)]
    pub(super) fn send_any(&self, frame: &Frame, base: Reg, site: SiteId) -> Result<()> {
        let (cache, receiver) = (frame.cache(site), frame.get(base));
        let is_hit = cache.forwards_only && cache.key.get() == receiver.class_id().0;
        match *cache.action() {
            Action::Invoke { method } if is_hit && self.forward_quickly(frame, base, method, cache)? => {}
            _ => self.send_slowly(frame, base, site)?,
        }
        self.poll_if_entered(frame)
    }

    /// Passes `...` on to a template or to a method that takes it as it lies, and returns whether it could.
    #[inline(always)]
    fn forward_quickly(&self, frame: &Frame, base: Reg, method: Gc<Method>, site: &Cache) -> Result<bool> {
        let (arguments, Some(forwarded)) = self.forwarded_arguments(frame.home(), frame.get(Reg(base.0 + 1))) else {
            return Ok(false);
        };
        match method.body.get() {
            Body::Intrinsic(Intrinsic::New) if self.options.opt_new => {
                let constructor = self.constructor_for(frame.get(base), forwarded.count, forwarded.keywords)?;
                // SAFETY: the constructor is for these arguments, and reads them as it would after a receiver.
                let object = constructor
                    .and_then(|found| unsafe { (*found).instantiate(self, arguments.as_ptr().wrapping_sub(1)) });
                Ok(object.inspect(|&object| frame.receive(object)).is_some())
            }
            Body::Ruby(func) if func.takes_exactly(arguments.len()) && forwarded.keywords == KeywordList::NONE => {
                let (window, block) =
                    (frame.register(base.0), if site.has_block { frame.get(Reg(base.0 + 2)) } else { Raw::NIL });
                let entered = func.is_linked() && self.try_enter_method(frame, window, method, func, block);
                if entered {
                    // SAFETY: the new frame has a register for each argument, and they lie elsewhere.
                    unsafe { copy_values(arguments.as_ptr(), window.add(1), arguments.len()) };
                }
                Ok(entered)
            }
            _ => Ok(false),
        }
    }

    /// Fills the cache for another class of receiver if its method is a plain one, and returns whether it did.
    #[inline(always)]
    fn refill(&self, site: CallSite<'_>, receiver: Raw) -> bool {
        let (cache, found) = (site.cache, self.find_method_from(site.frame.func(), receiver.class_id(), site.name()));
        let is_reachable = |method: &Gc<Method>| match cache.style {
            CallStyle::Public => method.visibility == Visibility::Public,
            // The core library may mean another method than a script's.
            CallStyle::Core | CallStyle::Internal if !method.is_original() => false,
            _ => matches!(method.visibility, Visibility::Public | Visibility::Private),
        };
        let Some(method) = found.filter(is_reachable) else { return false };
        let action = match method.body.get() {
            // A site that has not run yet looks for a better way.
            Body::Ruby(func) if func.takes_as_they_lie(cache) && func.is_linked() && cache.is_listed.get() => {
                Some(Action::Enter { method, func })
            }
            Body::Reader(name, _) if cache.count == 0 => self.read_action(receiver, name, method),
            Body::Native(function) if cache.keywords == KeywordList::NONE => Some(Action::Native { method, function }),
            _ => None,
        };
        let Some(action) = action.filter(|_| self.options.inline_caches) else { return false };
        self.count_miss(site);
        self.fill(site.cache, receiver.class_id().0, action);
        true
    }

    #[inline(always)]
    fn try_enter_method(
        &self,
        caller: &Frame,
        window: *mut Raw,
        method: Gc<Method>,
        func: Gc<Func>,
        block: Raw,
    ) -> bool {
        let Some(frame) = self.try_push(caller, Flags::METHOD, window, func) else { return false };
        frame.block.set(block);
        frame.method.set(Some(method));
        true
    }

    #[inline(always)]
    fn try_enter_block(
        &self,
        caller: &Frame,
        window: *mut Raw,
        func: Gc<Func>,
        outer: &Scope,
        is_lambda: bool,
    ) -> bool {
        let flags = if is_lambda { Flags::BLOCK | Flags::LAMBDA } else { Flags::BLOCK };
        let Some(frame) = self.try_push(caller, flags, window, func) else { return false };
        frame.outer.set(outer);
        frame.put(Reg(0), outer.this());
        true
    }

    #[inline(always)]
    fn try_call_proc(&self, caller: &Frame, window: *mut Raw, block: Raw, site: &Cache) -> bool {
        let Some(BlockTarget::Code { func, outer, is_lambda }) = block.block_target() else { return false };
        func.takes_as_they_lie(site) && self.try_enter_block(caller, window, func, outer, is_lambda)
    }

    /// Enters a method that `define_method` made from the Proc `body`.
    #[inline(always)]
    fn try_enter_defined(&self, caller: &Frame, window: *mut Raw, method: Gc<Method>, body: Raw, site: &Cache) -> bool {
        let Some(BlockTarget::Code { func, outer, .. }) = body.block_target() else { return false };
        let flags = Flags::BLOCK | Flags::LAMBDA | Flags::METHOD;
        let frame = func.takes_as_they_lie(site).then(|| self.try_push(caller, flags, window, func)).flatten();
        frame.inspect(|frame| frame.outer.set(outer)).inspect(|frame| frame.method.set(Some(method))).is_some()
    }

    /// The method that `&:name` calls on `receiver`, if it has a public one.
    #[inline(always)]
    fn public_method(&self, receiver: Raw, name: Sym) -> Option<Gc<Method>> {
        self.find_method_from_script(receiver.class_id(), name).filter(|method| method.visibility == Visibility::Public)
    }

    /// A `yield` with `count` arguments after `base` that the loop could not make.
    #[inline(never)]
    pub(super) fn yield_fixed(&self, frame: &Frame, base: Reg, count: u16) -> Result<()> {
        let (block, first) = (frame.home().block.get(), Reg(base.0 + 1));
        let mut window = Window {
            base: frame.register(base.0),
            count: count.into(),
            keywords: KeywordList::NONE,
            block: Raw::NIL,
            flags: 0,
        };
        frame.put(base, Raw::NIL);
        let is_done = match block.block_target() {
            Some(BlockTarget::Code { func, outer, is_lambda }) if func.plain_arity == count => {
                self.try_enter_block(frame, window.base, func, outer, is_lambda)
            }
            Some(BlockTarget::Code { func, outer, is_lambda: false })
                if count == 1
                    && let Some(items) = frame.get(first).as_array().map(Array::as_slice)
                    && (2..=items.len().min(16)).contains(&func.plain_arity.into()) =>
            {
                let entered = self.try_enter_block(frame, window.base, func, outer, false);
                if entered {
                    // SAFETY: the new frame has a register for each parameter, and the array an element.
                    unsafe { copy_values(items.as_ptr(), window.base.add(1), func.plain_arity.into()) };
                }
                entered
            }
            Some(BlockTarget::Symbol(name))
                if count == 1
                    && let Some(method) = self.public_method(frame.get(first), name) =>
            {
                frame.put(base, frame.get(first));
                window.count = 0;
                self.invoke(method, &mut window).map(|result| self.deliver(frame, result))?;
                true
            }
            _ => false,
        };
        if !is_done {
            self.call_block(block, &mut window).map(|result| self.deliver(frame, result))?;
        }
        self.poll_if_entered(frame)
    }
}
