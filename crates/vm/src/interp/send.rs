//! Calls from a site that missed, or whose cache says only which method to run: looks the method up, checks its
//! visibility, records how to call it next time, and spreads splats.

use inlay_compiler::{CallStyle, Keywords, Reg, Site, SiteId, Spread};

use super::cache::{Action, Cache};
use super::call::{ENTERED, Missing};
use super::keywords::KeywordList;
use super::plan::Plan;
use super::window::Window;
use crate::internal::*;

/// One site of the running frame.
#[derive(Clone, Copy)]
pub(super) struct CallSite<'a> {
    pub frame: &'a Frame,
    pub cache: &'a Cache,
    id: SiteId,
}

impl<'a> CallSite<'a> {
    #[inline(always)]
    pub fn new(frame: &'a Frame, id: SiteId) -> Self {
        CallSite { frame, cache: frame.cache(id), id }
    }

    #[inline(always)]
    pub fn code(self) -> &'a Site {
        &self.frame.func().code().sites[self.id.0 as usize]
    }

    #[inline(always)]
    pub fn name(self) -> Sym {
        self.cache.name.get()
    }

    /// The window of a site with fixed arguments.
    #[inline(always)]
    pub fn window(self, base: *mut Raw, block: Raw) -> Window {
        Window { base, count: self.cache.count.into(), keywords: self.cache.keywords, block, flags: 0 }
    }
}

impl Action {
    /// The method that a call site has found.
    #[inline]
    fn method(&self) -> Option<Gc<Method>> {
        match *self {
            Action::Enter { method, .. }
            | Action::Read { method, .. }
            | Action::Native { method, .. }
            | Action::Write { method, .. }
            | Action::Pad { method, .. }
            | Action::Arrange { method, .. }
            | Action::Forward { method, .. }
            | Action::Invoke { method } => Some(method),
            _ => None,
        }
    }
}

impl Vm {
    /// Gives the running frame's call its result, unless that has pushed a frame.
    #[inline]
    pub(super) fn deliver(&self, frame: &Frame, result: Raw) {
        if result != ENTERED {
            frame.receive(result);
        }
    }

    /// Any call instruction, whose receiver is already in `base`.
    #[inline(never)]
    pub(super) fn send_slowly(&self, frame: &Frame, base: Reg, site: SiteId) -> Result<()> {
        let site = CallSite::new(frame, site);
        let mut window = self.gather(site, base, Raw::NIL)?;
        self.send_from(site, &mut window).map(|result| self.deliver(frame, result))
    }

    /// Calls the site's name with `window`.
    #[inline]
    pub(super) fn send_from(&self, site: CallSite<'_>, window: &mut Window) -> Result<Raw> {
        let (receiver, cache) = (window.receiver(), site.cache);
        if cache.key.get() == receiver.class_id().0 {
            match *cache.action() {
                Action::Construct { class, constructor } if class == receiver => {
                    // SAFETY: a site is emptied before its constructor is dropped.
                    return self.construct(unsafe { &*constructor }, window);
                }
                // Its receiver's shape has changed.
                Action::Read { method, .. } | Action::Write { method, .. } => self.learn(site, receiver, method)?,
                _ => {}
            }
            if let Some(method) = cache.action().method() {
                return self.invoke(method, window);
            }
        }
        self.count_miss(site);
        match self.resolve(site, receiver) {
            Ok(method) => {
                // What a protected method allows depends on `self`, which the cache does not know.
                if method.visibility != Visibility::Protected || site.code().style != CallStyle::Public {
                    self.learn(site, receiver, method)?;
                }
                self.invoke(method, window)
            }
            Err(reason) => self.call_missing(site.name(), reason, window),
        }
    }

    /// The method that the site's name stands for on instances of `class`, whatever its visibility.
    #[inline(always)]
    fn find_method_at(&self, site: CallSite<'_>, class: ClassId) -> Option<Gc<Method>> {
        let found = self.find_method_from(site.frame.func(), class, site.name());
        let style = site.cache.style;
        if matches!(style, CallStyle::Core | CallStyle::Internal) && !found.is_some_and(|method| method.is_original()) {
            return self.method_for_core(style, class, site.name()).or(found);
        }
        found
    }

    /// The method that the site may call on `receiver`.
    #[inline]
    pub(super) fn resolve(&self, site: CallSite<'_>, receiver: Raw) -> std::result::Result<Gc<Method>, Missing> {
        let style = || site.code().style;
        let absent = || if style() == CallStyle::Variable { Missing::Variable } else { Missing::Method };
        let method = self.find_method_at(site, receiver.class_id()).ok_or_else(absent)?;
        match method.visibility {
            Visibility::Public => Ok(method),
            Visibility::Internal if style() != CallStyle::Internal => Err(absent()),
            Visibility::Private if style() == CallStyle::Public => Err(Missing::Private),
            Visibility::Protected
                if style() == CallStyle::Public && !self.is_a(site.frame.this(), self.class(method.owner)) =>
            {
                Err(Missing::Protected)
            }
            _ => Ok(method),
        }
    }

    /// Records the quickest way for the site to call `method`.
    fn learn(&self, site: CallSite<'_>, receiver: Raw, method: Gc<Method>) -> Result<()> {
        let cache = site.cache;
        let (count, keywords) = (usize::from(cache.count), cache.keywords);
        let action = match method.body.get() {
            _ if !site.code().is_fixed() => None,
            Body::Ruby(func) => {
                self.link(func)?;
                if func.takes_as_they_lie(cache) {
                    let read = func.variable_read().and_then(|name| self.read_action(receiver, name, method));
                    read.or(Some(Action::Enter { method, func }))
                } else if func.forwards_all() {
                    Some(Action::Forward { method, func })
                } else {
                    let plan = Plan::new(self, func, count, keywords);
                    plan.map(|plan| {
                        if plan.is_identity() {
                            Action::Enter { method, func }
                        } else if plan.only_pads(count) {
                            Action::Pad { method, func, parameters: plan.len() as u16 }
                        } else {
                            Action::Arrange { method, plan }
                        }
                    })
                }
            }
            Body::Intrinsic(Intrinsic::New) if self.options.opt_new => {
                self.constructor_for(receiver, count, keywords)?.map(|constructor| {
                    self.watch_constructor_site(cache);
                    Action::Construct { class: receiver, constructor }
                })
            }
            _ if keywords != KeywordList::NONE => None,
            Body::Native(function) => Some(Action::Native { method, function }),
            Body::Reader(name, _) if count == 0 => self.read_action(receiver, name, method),
            Body::Writer(name, _) if count == 1 => self.embedded_field(receiver, name).map(|(header, index)| {
                Action::Write { index, shape_key: header.with(Header::FROZEN, false).store_key(), method }
            }),
            _ => None,
        };
        self.fill(cache, receiver.class_id().0, action.unwrap_or(Action::Invoke { method }));
        Ok(())
    }

    /// The header of `receiver` and the index of its variable, if it has that one in its slot.
    #[inline]
    fn embedded_field(&self, receiver: Raw, name: Sym) -> Option<(Header, u16)> {
        let object = receiver.object().filter(|object| !object.header().is_spilled())?;
        Some((object.header(), self.shapes.borrow().index_of(object.shape()?, name)? as u16))
    }

    #[inline]
    pub(super) fn read_action(&self, receiver: Raw, name: Sym, method: Gc<Method>) -> Option<Action> {
        self.embedded_field(receiver, name).map(|(header, index)| Action::Read {
            index,
            shape_key: header.load_key(),
            method,
        })
    }

    /// The window of any site, with its splats spread. `block` is passed if the site has none of its own.
    #[inline]
    pub(super) fn gather(&self, site: CallSite<'_>, base: Reg, block: Raw) -> Result<Window> {
        let code = site.code();
        let last = base.0 + site.cache.count + u16::from(code.spread != Spread::None);
        if matches!(code.keywords, Keywords::Hash) {
            self.convert_keywords(site.frame, Reg(last))?;
        }
        let block = if code.block { site.frame.get(Reg(last + 1)) } else { block };
        let mut window = site.window(site.frame.register(base.0), block);
        if code.spread != Spread::None {
            self.spread(site, Reg(base.0 + 1 + code.positional), &mut window)?;
        }
        if window.keywords == KeywordList::HASH
            && window.arguments()[window.count - 1].as_hash().is_none_or(|hash| hash.count() == 0)
        {
            (window.count, window.keywords) = (window.count - 1, KeywordList::NONE);
            window.flags |= Flags::EMPTY_KEYWORDS;
        }
        Ok(window)
    }

    fn convert_keywords(&self, frame: &Frame, register: Reg) -> Result<()> {
        let operand = frame.get(register);
        if !operand.is_nil() && operand.as_hash().is_none() {
            frame.put(register, Cx::new(self).scope(|cx| cx.to_hash(operand).map(|hash| hash.value().raw()))?);
        }
        Ok(())
    }

    /// Replaces the splat or `...` in `register` with the arguments that it stands for.
    #[inline]
    fn spread(&self, site: CallSite<'_>, register: Reg, window: &mut Window) -> Result<()> {
        let (operand, positional) = (site.frame.get(register), site.code().positional);
        let named = site.frame.registers(Reg(register.0 + 1), site.cache.count - positional);
        let named: smallvec::SmallVec<[Raw; 4]> = smallvec::SmallVec::from_slice(named);
        window.count = positional.into();
        if site.code().spread == Spread::Forwarded {
            let (arguments, forwarded) = self.forwarded_arguments(site.frame.home(), operand);
            window.keywords = forwarded.map_or(KeywordList::NONE, |forwarded| forwarded.keywords);
            return window.extend(self, arguments);
        }
        let elements = operand.as_array().map_or(&[][..], Array::as_slice);
        let is_flagged = |last: &Raw| last.as_hash().is_some_and(|hash| hash.0.header().has(Header::VARIANT));
        if named.is_empty() && elements.last().is_some_and(is_flagged) {
            window.keywords = KeywordList::HASH;
        }
        window.extend(self, elements)?;
        window.extend(self, &named)
    }

    #[inline(never)]
    pub(super) fn call_super(&self, frame: &Frame, base: Reg, site: SiteId) -> Result<()> {
        let (site, this) = (CallSite::new(frame, site), frame.this());
        let Some((scope, from)) = frame.chain().find_map(|scope| Some((scope, scope.method()?))) else {
            return Err(self.error(RUNTIME_ERROR, "super called outside of method"));
        };
        if scope.has(Flags::BLOCK) && site.code().style == CallStyle::ImplicitSuper {
            let message = "implicit argument passing of super from method defined by define_method() is not supported. \
                           Specify all arguments explicitly.";
            return Err(self.error(RUNTIME_ERROR, message));
        }
        if this != scope.this() {
            self.check_self_for_super(this, from)?;
        }
        frame.put(base, this);
        let mut window = self.gather(site, base, Raw::NIL)?;
        if !site.code().block {
            window.block = frame.home().block.get();
        }
        let result = match self.super_method(site, this, from)? {
            Some(method) => self.invoke(method, &mut window),
            None => self.call_missing(from.original_name, Missing::Super, &mut window),
        };
        result.map(|result| self.deliver(frame, result))
    }

    #[inline(never)]
    fn check_self_for_super(&self, this: Raw, from: Gc<Method>) -> Result<()> {
        let home = self.class(from.home);
        let home = self.refined_by(home).unwrap_or(home);
        if self.is_a(this, home) {
            return Ok(());
        }
        let (actual, expected) = (self.class_text(self.real_class(this)), self.class_text(home));
        let message = format!("self has wrong type to call super in this context: {actual} (expected {expected})");
        Err(self.error(TYPE_ERROR, message))
    }

    #[inline]
    fn super_method(&self, site: CallSite<'_>, this: Raw, from: Gc<Method>) -> Result<Option<Gc<Method>>> {
        let cache = site.cache;
        if let Action::Super { from: known, method } = *cache.action()
            && cache.key.get() == this.class_id().0
            && known == from
        {
            return Ok(Some(method));
        }
        self.count_miss(site);
        // A module's method can be bound to any object.
        if !self.class(from.home).is_module() {
            self.check_self_for_super(this, from)?;
        }
        let found = self.find_super(self.class_of(this), &from);
        // A site is listed under one name, and a block can be the body of methods of several.
        if let Some(method) = found.filter(|_| !cache.is_listed.get() || cache.name.get() == from.original_name) {
            cache.name.set(from.original_name);
            self.fill(cache, this.class_id().0, Action::Super { from, method });
            if let Body::Ruby(func) = method.body.get()
                && func.takes_as_they_lie(cache)
                && site.code().is_fixed()
                && !cache.has_block
            {
                self.link(func)?;
                cache.enter_key.set(cache.key.get());
            }
        }
        Ok(found)
    }

    #[inline(never)]
    pub(super) fn yield_spread(&self, frame: &Frame, base: Reg, site: SiteId) -> Result<()> {
        frame.put(base, Raw::NIL);
        let mut window = self.gather(CallSite::new(frame, site), base, Raw::NIL)?;
        self.call_block(frame.home().block.get(), &mut window).map(|result| self.deliver(frame, result))
    }

    /// Calls the site's method on the first of `operands`, for an instruction that has no window of its own.
    #[inline]
    pub(super) fn send_operator(&self, frame: &Frame, site: SiteId, operands: &[Raw], flags: u64) -> Result<()> {
        let site = CallSite::new(frame, site);
        let mut window = Window { flags, ..self.open_window(operands[0], Raw::NIL)? };
        window.extend(self, &operands[1..])?;
        if let Some(literal) =
            operands.get(1).and_then(|operand| operand.as_str()).filter(|_| site.cache.borrows_literal)
        {
            window.arguments()[0] = literal.duplicate(self).value();
        }
        let result = self.send_from(site, &mut window)?;
        if flags & Flags::DISCARD == 0 {
            self.deliver(frame, result);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn count_miss(&self, site: CallSite<'_>) {
        self.recorder.as_ref().inspect(|recorder| recorder.add_miss(site.frame.func().code(), site.id));
    }
}
