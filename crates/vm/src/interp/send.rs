//! Calls from a site whose arguments or method are not known by its name alone: splats, `...` and `super`.

use inlay_compiler::{CallStyle, Keywords, Reg, Spread};

use crate::class::{Body, Class, Cx, Intrinsic, Method, Result};
use crate::code::{Cached, Flags, Frame, Plan, ShortCut, Site};
use crate::object::{Array, Gc, Header, KeywordList};
use crate::runtime::{Missing, Vm, Window};
use crate::value::{RUNTIME_ERROR, Raw, TYPE_ERROR};

impl Vm {
    /// Any call instruction, whose receiver is already in `base`.
    #[inline(never)]
    pub(crate) fn send_any(&self, frame: &Frame, base: Reg, site: &Site) -> Result<()> {
        let result = match self.forward_to_template(frame, base, site)? {
            Some(object) => object,
            None => self.send_from(frame.func(), site, &mut self.gather(frame, site, base)?)?,
        };
        self.deliver(frame, result);
        Ok(())
    }

    /// `new(...)`, where the object can be filled from the arguments as they lie below the frame.
    #[inline(always)]
    fn forward_to_template(&self, frame: &Frame, base: Reg, site: &Site) -> Result<Option<Raw>> {
        if site.forwards_only
            && let Some(class) = frame.get(base).cast::<Class>()
            && let Some(Plan::Invoke { method }) = site.plan_for(class.object().class_id())
            && let Body::Intrinsic(Intrinsic::New) = method.body.get()
            && let (arguments, Some(forwarded)) = self.forwarded_arguments(frame.home(), frame.get(Reg(base.0 + 1)))
            && let Some(constructor) = self.constructor_for(class, forwarded.count, forwarded.keywords)?
            // SAFETY: the constructor is for these arguments, and reads them as it would after a receiver.
            && let Some(object) = unsafe { constructor.recipe().fill(self, arguments.as_ptr().wrapping_sub(1)) }
        {
            return self.pay_for_calls(object, constructor.recipe().calls).map(Some);
        }
        Ok(None)
    }

    /// The window of any site, with its splats spread.
    #[inline]
    pub(super) fn gather(&self, frame: &Frame, site: &Site, base: Reg) -> Result<Window> {
        if site.is_fixed {
            let base = frame.register(base.0);
            // SAFETY: the window is the site's.
            return Ok(Window::of(site, base, unsafe { site.block_in(base) }));
        }
        let code = frame.func().describe(site);
        let last = base.0 + site.count + u16::from(code.spread != Spread::None);
        if matches!(code.keywords, Keywords::Hash) {
            self.convert_keywords(frame, Reg(last))?;
        }
        let block = if code.block { frame.get(Reg(last + 1)) } else { Raw::NIL };
        let mut window = Window::of(site, frame.register(base.0), block);
        if code.spread != Spread::None {
            self.spread(frame, site, Reg(base.0 + 1 + code.positional), &mut window)?;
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
    fn spread(&self, frame: &Frame, site: &Site, register: Reg, window: &mut Window) -> Result<()> {
        let code = frame.func().describe(site);
        let (operand, positional) = (frame.get(register), code.positional);
        let named = frame.registers(Reg(register.0 + 1), site.count - positional);
        let named: smallvec::SmallVec<[Raw; 4]> = smallvec::SmallVec::from_slice(named);
        window.count = positional.into();
        if code.spread == Spread::Forwarded {
            let (arguments, forwarded) = self.forwarded_arguments(frame.home(), operand);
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
    pub(crate) fn call_super(&self, frame: &Frame, base: Reg, site: &Site) -> Result<()> {
        let this = frame.this();
        let Some((scope, from)) = frame.chain().find_map(|scope| Some((scope, scope.method()?))) else {
            return Err(self.error(RUNTIME_ERROR, "super called outside of method"));
        };
        if scope.has(Flags::BLOCK) && site.style == CallStyle::ImplicitSuper {
            let message = "implicit argument passing of super from method defined by define_method() is not supported. \
                           Specify all arguments explicitly.";
            return Err(self.error(RUNTIME_ERROR, message));
        }
        if this != scope.this() {
            self.check_self_for_super(this, from)?;
        }
        frame.put(base, this);
        let mut window = self.gather(frame, site, base)?;
        if !site.has_block {
            window.block = frame.home().block.get();
        }
        let result = match self.super_method(frame, site, this, from)? {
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
    fn super_method(&self, frame: &Frame, site: &Site, this: Raw, from: Gc<Method>) -> Result<Option<Gc<Method>>> {
        if let Cached::Super { from: known, method } = *site.cached()
            && site.keys.first.get() == this.class_id().0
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
        if let Some(method) = found.filter(|_| !site.keys.is_listed() || site.name.get() == from.original_name) {
            let mut short_cut = ShortCut::None;
            if let Body::Ruby(func) = method.body.get() {
                self.link(func)?;
                if func.takes_as_they_lie(site) && site.is_fixed && !site.has_block {
                    short_cut = ShortCut::Enter;
                }
            }
            site.name.set(from.original_name);
            self.keep_symbol(from.original_name);
            self.fill_call(frame.func(), site, this.class_id(), Cached::Super { from, method }, short_cut);
        }
        Ok(found)
    }

    #[inline(never)]
    pub(crate) fn yield_spread(&self, frame: &Frame, base: Reg, site: &Site) -> Result<()> {
        frame.put(base, Raw::NIL);
        let mut window = self.gather(frame, site, base)?;
        self.call_block(frame.home().block.get(), &mut window).map(|result| self.deliver(frame, result))
    }

    /// Calls the site's method on the first of `operands`, for an instruction that has no window of its own.
    #[inline]
    pub(super) fn send_operator(&self, frame: &Frame, site: &Site, operands: &[Raw], flags: u64) -> Result<()> {
        let mut window = Window { flags, ..self.open_window(operands[0], Raw::NIL)? };
        window.extend(self, &operands[1..])?;
        let result = self.send_from(frame.func(), site, &mut window)?;
        if flags & Flags::DISCARD == 0 {
            self.deliver(frame, result);
        }
        Ok(())
    }
}
