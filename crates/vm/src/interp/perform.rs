//! Calls with fixed arguments that the loop does not make itself: plans the call if need be, and carries the plan out.

use inlay_compiler::Reg;

use super::ops;
use crate::class::{Method, Result, Subject, Visibility};
use crate::code::{Arrangement, Cached, Callee, Frame, Plan, ShortCut, Site};
use crate::object::{Func, Gc};
use crate::runtime::{ENTERED, Vm, Window};
use crate::value::{ClassId, Raw};

impl Vm {
    /// Gives the running frame's call its result, unless that has pushed a frame.
    #[inline]
    pub(super) fn deliver(&self, frame: &Frame, result: Raw) {
        if result != ENTERED {
            frame.receive(result);
        }
    }

    /// A call whose receiver and arguments are at `base`.
    #[inline(never)]
    pub(super) fn send_fixed(&self, frame: &Frame, base: *mut Raw, site: &Site) -> Result<()> {
        // SAFETY: the window is the site's.
        let mut window = Window::of(site, base, unsafe { site.block_in(base) });
        let result = self.send_from(frame.func(), site, &mut window)?;
        self.deliver(frame, result);
        Ok(())
    }

    /// Calls the site's name with `window`, and gives its value or [`ENTERED`].
    #[inline(always)]
    pub(crate) fn send_from(&self, func: Gc<Func>, site: &Site, window: &mut Window) -> Result<Raw> {
        if self.tracing.is_stepwise() {
            return self.send_uncached(func, site, window);
        }
        let receiver = window.receiver();
        if let Some(plan) = site.plan_for(receiver.class_id()).filter(|plan| plan.suits(receiver)) {
            return self.perform(*plan, window);
        }
        match self.resolve(func, site, receiver) {
            Ok(method) => self.perform(self.learn(func, site, receiver, method)?, window),
            Err(reason) => {
                self.count_miss(site);
                self.call_missing(site.name.get(), reason, window)
            }
        }
    }

    /// Plans the site's call of `method`, and remembers the plan.
    #[inline(always)]
    fn learn(&self, func: Gc<Func>, site: &Site, receiver: Raw, method: Gc<Method>) -> Result<Plan> {
        self.count_miss(site);
        let plan = self.plan_call(site, receiver, method)?;
        // What a protected method allows depends on `self`, which the site does not know.
        if method.visibility != Visibility::Protected || site.style != inlay_compiler::CallStyle::Public {
            let short_cut = match plan {
                Plan::Enter { arrangement: Arrangement::AsTheyLie, .. } => ShortCut::Enter,
                Plan::Read { .. } => ShortCut::Read,
                _ => ShortCut::None,
            };
            self.fill_call(func, site, receiver.class_id(), Cached::Call(plan), short_cut);
        }
        Ok(plan)
    }

    /// Has a site remember a call on instances of `class`.
    #[inline(always)]
    pub(super) fn fill_call(&self, func: Gc<Func>, site: &Site, class: ClassId, cached: Cached, short_cut: ShortCut) {
        if !self.options.inline_caches {
            return;
        }
        if !site.keys.is_listed() {
            self.watch_site(&site.keys, func.object(), Subject::Method(site.name.get()));
        }
        site.keys.set(class.0, class.0 | short_cut as u32);
        site.cached.set(cached);
    }

    /// Carries out a plan that suits the receiver, and gives its value or [`ENTERED`].
    #[inline(always)]
    fn perform(&self, plan: Plan, window: &mut Window) -> Result<Raw> {
        match plan {
            Plan::Enter { arrangement, method, func } => {
                self.push_arranged(Callee::Method { method, block: window.block }, func, arrangement, window)?;
                Ok(ENTERED)
            }
            Plan::Read { calls, index, key, .. } => {
                let value = window.receiver().object().and_then(|object| ops::field(object, key, index));
                self.pay_for_calls(value.unwrap_or(Raw::NIL), calls)
            }
            Plan::Write { index, .. } => {
                let &mut [receiver, value] = window.all() else { unreachable!("a writer takes one argument") };
                // SAFETY: the plan suits the receiver, which therefore has that field.
                unsafe { self.store_field(receiver.object().unwrap_unchecked(), index.into(), value) };
                Ok(value)
            }
            Plan::Native { method, function } => {
                self.call_native(self.stack.running(), method, function, window.all(), window.block, 0)
            }
            // SAFETY: a constructor lasts as long as its class, which is the receiver.
            Plan::Construct { constructor, .. } => self.construct(unsafe { &*constructor }, window),
            Plan::Leaf { leaf, .. }
                if self.stack.running().holds(window.base)
                    && let Some(result) = self.call_leaf(leaf, window.all())? =>
            {
                Ok(result)
            }
            Plan::Leaf { method, .. } | Plan::Invoke { method } => self.invoke(method, window),
        }
    }

    /// A `yield` with `count` arguments after `base` that the loop could not make.
    #[inline(never)]
    pub(super) fn finish_yield(&self, frame: &Frame, base: Reg, count: u16) -> Result<()> {
        frame.put(base, Raw::NIL);
        let mut window = Window { count: count.into(), ..Window::at(frame.register(base.0)) };
        let result = self.call_block(frame.home().block.get(), &mut window)?;
        self.deliver(frame, result);
        Ok(())
    }
}
