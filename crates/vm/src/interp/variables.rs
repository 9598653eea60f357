//! The slow paths of the instructions that read and write variables and constants. Each fills its site's cache.

use inlay_compiler::{Question, Reg, SiteId};

use super::cache::{Action, Cache};
use super::send::CallSite;
use crate::class::constants::{Content, modules};
use crate::internal::*;

/// The index that a cache gives for a variable that objects of its shape lack.
const UNSET: u32 = u32::MAX;

impl Vm {
    /// Sets a variable, unless its owner is frozen.
    #[inline]
    pub(crate) fn set_ivar(&self, owner: Raw, name: Sym, value: Raw) -> Result<()> {
        let is_open = |object: &Obj| !object.header().is_frozen() || self.is_runtime_state(owner, name);
        self.store_ivar(owner.object().filter(is_open).ok_or_else(|| self.frozen_error(owner))?, name, value);
        Ok(())
    }

    #[cold]
    fn is_runtime_state(&self, owner: Raw, name: Sym) -> bool {
        let class = owner.cast().unwrap_or_else(|| self.class_of(owner));
        let is_stateful = |class: Gc<Class>| self.library.stateful.contains(&class.id);
        self.symbols.name(name).starts_with(b"%") && class.lineage().any(is_stateful)
    }

    #[inline(never)]
    pub(super) fn get_ivar_slowly(&self, frame: &Frame, site: SiteId) -> Raw {
        let (this, cache) = (frame.this(), frame.cache(site));
        let Some((object, shape)) = this.object().and_then(|object| Some((object, object.shape()?))) else {
            self.count_miss(CallSite::new(frame, site));
            return self.ivar(this, cache.name.get()).unwrap_or(Raw::NIL);
        };
        let key = object.header().load_key();
        let index = match *cache.action() {
            Action::Field { index, .. } if cache.key.get() == key | Cache::INDIRECT => index,
            _ => {
                self.count_miss(CallSite::new(frame, site));
                let index = self.shapes.borrow().index_of(shape, cache.name.get()).map_or(UNSET, |index| index as u32);
                let is_direct = index != UNSET && !object.header().is_spilled();
                self.fill(
                    cache,
                    if is_direct { key } else { key | Cache::INDIRECT },
                    Action::Field { index, next_key: key },
                );
                index
            }
        };
        // SAFETY: objects of this shape have that field.
        if index == UNSET { Raw::NIL } else { unsafe { object.fields().add(index as usize).read() } }
    }

    #[inline(never)]
    pub(super) fn set_ivar_slowly(&self, frame: &Frame, site: SiteId, value: Raw) -> Result<()> {
        let (this, cache) = (frame.this(), frame.cache(site));
        let (name, before) = (cache.name.get(), this.object().map_or(0, |object| object.header().store_key()));
        if let (Some(object), &Action::Field { index, .. }) = (this.object(), cache.action())
            && cache.key.get() == before | Cache::INDIRECT
        {
            // SAFETY: objects of this shape have that field.
            unsafe { object.fields().add(index as usize).write(value) };
            self.barrier(object, value);
            return Ok(());
        }
        self.count_miss(CallSite::new(frame, site));
        self.set_ivar(this, name, value)?;
        let Some((header, shape)) = this.object().and_then(|object| Some((object.header(), object.shape()?))) else {
            return Ok(());
        };
        let index = self.shapes.borrow().index_of(shape, name).map_or(UNSET, |index| index as u32);
        let field = Action::Field { index, next_key: header.store_key() };
        // Adding a variable to a spilled object may need a larger buffer, so that is never cached.
        if !header.is_spilled() {
            self.fill(cache, before, field);
        } else if header.store_key() == before {
            self.fill(cache, before | Cache::INDIRECT, field);
        }
        Ok(())
    }

    /// `NAME`, or `scope::NAME`.
    #[inline(never)]
    pub(super) fn get_constant(&self, frame: &Frame, dst: Reg, scope: Option<Raw>, site: SiteId) -> Result<()> {
        let site = CallSite::new(frame, site);
        self.count_miss(site);
        let (name, nesting) = (site.name(), frame.func().nesting.get());
        let value = Cx::new(self).scope(|cx| {
            let module = scope.map(|scope| cx.expect_namespace(scope)).transpose()?;
            let search = || match module {
                Some(module) => self.inherited_constant(module.class(), name, false),
                None => self.lexical_constant(frame.func().nesting.get(), name),
            };
            let asked = module.unwrap_or_else(|| cx.keep_class(self.innermost_module(nesting)));
            let value = cx.resolve_constant(asked, name, module.is_some(), &search)?.raw();
            if let Some((_, constant)) = search()
                // Only the table keeps a cached value alive, and `const_missing` may have given another.
                && matches!(constant.content, Content::Value(held) if held == value)
                && !constant.is_deprecated
                && !(constant.is_private && module.is_some())
            {
                self.fill(site.cache, Cache::FILLED, Action::Constant { value, scope: scope.unwrap_or(Raw::NIL) });
            }
            Ok(value)
        })?;
        frame.put(dst, value);
        Ok(())
    }

    /// The index of the site's global variable.
    #[inline]
    pub(super) fn global_at(&self, site: CallSite<'_>) -> usize {
        if let (Cache::FILLED, &Action::Global { index }) = (site.cache.key.get(), site.cache.action()) {
            return index as usize;
        }
        let index = self.global_index(site.name());
        self.fill(site.cache, Cache::FILLED, Action::Global { index: index as u32 });
        index
    }

    /// Has the site remember which class holds its class variable.
    pub(super) fn note_class_var(&self, site: CallSite<'_>, holder: Gc<Class>) {
        self.fill(site.cache, Cache::FILLED, Action::Constant { value: holder.value(), scope: Raw::NIL });
    }

    pub(super) fn known_class_var(&self, site: CallSite<'_>) -> Option<Raw> {
        let (Cache::FILLED, &Action::Constant { value: holder, .. }) = (site.cache.key.get(), site.cache.action())
        else {
            return None;
        };
        holder.cast::<Class>()?.with_rare(|rare| rare.class_vars.get(site.name()).copied())
    }

    /// The class whose class variables the frame's code means.
    pub(super) fn class_var_owner(&self, frame: &Frame) -> Result<Gc<Class>> {
        let mut enclosing = modules(frame.func().nesting.get());
        enclosing
            .find(|module| !module.is_singleton())
            .ok_or_else(|| self.error(RUNTIME_ERROR, "class variable access from toplevel"))
    }

    pub(super) fn is_defined(
        &self,
        cx: &mut Cx<'_>,
        site: CallSite<'_>,
        question: Question,
        subject: Reg,
    ) -> Result<bool> {
        let (frame, name) = (site.frame, site.name());
        let nesting = frame.func().nesting.get();
        Ok(match question {
            Question::Ivar => self.ivar(frame.this(), name).is_some(),
            Question::Global => self.is_global_defined(name),
            Question::ClassVar => {
                let owner = modules(nesting).find(|module| !module.is_singleton()).unwrap_or(self.class(OBJECT));
                self.class_var_holders(owner, name).is_some()
            }
            Question::Const => self.lexical_constant(nesting, name).is_some(),
            Question::ScopedConst => {
                let found = frame.get(subject).cast().and_then(|module| self.inherited_constant(module, name, false));
                found.is_some_and(|(_, constant)| !constant.is_private)
            }
            Question::Method => match self.resolve(site, frame.get(subject)) {
                Ok(_) => true,
                Err(super::Missing::Private | super::Missing::Protected) => false,
                Err(_) => cx.responds_by_missing(
                    frame.get(subject),
                    name,
                    site.code().style != inlay_compiler::CallStyle::Public,
                )?,
            },
            Question::Super => {
                let current = frame.chain().find_map(Scope::method);
                current.is_some_and(|method| self.find_super(self.class_of(frame.this()), &method).is_some())
            }
        })
    }
}
