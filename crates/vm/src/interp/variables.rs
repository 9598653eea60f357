//! The slow paths of the instructions that read and write variables and constants. Each fills its site's cache.

use inlay_compiler::{Question, Reg};

use crate::class::{Class, Content, Cx, Keys, Result, Subject, modules};
use crate::code::{Cached, Frame, Scope, Site};
use crate::object::{Gc, Header, Obj};
use crate::runtime::{Missing, Vm};
use crate::value::{OBJECT, RUNTIME_ERROR, Raw};

impl Vm {
    /// Has a site remember a field of objects whose header gives `key`.
    #[inline]
    fn fill_field(&self, site: &Site, key: u32, index: usize, next_key: u32) {
        if self.options.inline_caches {
            let is_spilled = Header(key.into()).is_spilled();
            site.keys.set(if is_spilled { Keys::NO_MATCH } else { key }, if is_spilled { key } else { Keys::NO_MATCH });
            site.cached.set(Cached::Field { index: index as u32, next_key });
        }
    }

    /// Has a variable's site remember what its keys cannot say.
    #[inline]
    fn fill_keyless(&self, site: &Site, cached: Cached) {
        if self.options.inline_caches {
            site.keys.empty();
            site.cached.set(cached);
        }
    }

    /// Runs `action` on the site's variable in an object that has no shape, if it has that one.
    #[inline(always)]
    fn with_table_entry<R>(&self, object: Obj, site: &Site, action: impl FnOnce(&mut Raw) -> R) -> Option<R> {
        let name = site.name.get();
        let found = self.with_ivar_table(object, |table| {
            if let Cached::Position(position) = *site.cached()
                && site.keys.is_listed()
                && let Some(value) = table.get_at(position, name)
            {
                return Some(action(value));
            }
            self.count_miss(site);
            let position = table.position(name)?;
            self.fill_keyless(site, Cached::Position(position));
            table.get_at(position, name).map(action)
        });
        found.flatten()
    }

    #[inline(never)]
    pub(crate) fn finish_get_ivar(&self, this: Raw, site: &Site) -> Raw {
        let Some(object) = this.object() else { return Raw::NIL };
        let Some(shape) = object.shape() else {
            return self.with_table_entry(object, site, |value| *value).unwrap_or(Raw::NIL);
        };
        let key = object.header().load_key();
        if matches!(*site.cached(), Cached::NoField { key: known } if known == key) {
            return Raw::NIL;
        }
        self.count_miss(site);
        let Some(index) = self.shapes.borrow().index_of(shape, site.name.get()) else {
            self.fill_keyless(site, Cached::NoField { key });
            return Raw::NIL;
        };
        self.fill_field(site, key, index, key);
        // SAFETY: objects of this shape have that field.
        unsafe { object.fields().add(index).read() }
    }

    #[inline(never)]
    pub(crate) fn finish_set_ivar(&self, this: Raw, site: &Site, value: Raw) -> Result<()> {
        let name = site.name.get();
        let Some(object) = this.object().filter(|object| !object.header().is_frozen()) else {
            return self.set_ivar(this, name, value);
        };
        let Some(shape) = object.shape() else {
            self.barrier(object, value);
            if self.with_table_entry(object, site, |place| *place = value).is_none() {
                self.store_ivar(object, name, value);
            }
            return Ok(());
        };
        self.count_miss(site);
        let key = object.header().store_key();
        if let Some(index) = self.store_in_shaped(object, shape, name, value) {
            self.fill_field(site, key, index, object.header().store_key());
        }
        Ok(())
    }

    /// Has a site remember what the name of a constant, a class variable or a global stands for.
    fn fill_binding(&self, frame: &Frame, site: &Site, cached: Cached) {
        if !self.options.inline_caches {
            return;
        }
        if !site.keys.is_listed() {
            self.watch_site(&site.keys, frame.func().object(), Subject::Binding(site.name.get()));
        }
        site.keys.set(Keys::FILLED, Keys::NO_MATCH);
        site.cached.set(cached);
    }

    /// `NAME`, or `scope::NAME`.
    pub(super) fn get_constant(&self, frame: &Frame, dst: Reg, scope: Option<Raw>, site: &Site) -> Result<()> {
        self.count_miss(site);
        let (name, nesting) = (site.name.get(), frame.func().nesting.get());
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
                self.fill_binding(frame, site, Cached::Constant { value, scope: scope.unwrap_or(Raw::NIL) });
            }
            Ok(value)
        })?;
        frame.put(dst, value);
        Ok(())
    }

    /// The index of the site's global variable.
    #[inline]
    pub(super) fn global_at(&self, frame: &Frame, site: &Site) -> usize {
        if let (Keys::FILLED, &Cached::Global { index }) = (site.keys.first.get(), site.cached()) {
            return index as usize;
        }
        let index = self.global_index(site.name.get());
        self.fill_binding(frame, site, Cached::Global { index: index as u32 });
        index
    }

    /// Has the site remember which class holds its class variable.
    pub(super) fn note_class_var(&self, frame: &Frame, site: &Site, holder: Gc<Class>) {
        self.fill_binding(frame, site, Cached::Holder(holder));
    }

    pub(crate) fn known_class_var(&self, site: &Site) -> Option<Raw> {
        let (Keys::FILLED, &Cached::Holder(holder)) = (site.keys.first.get(), site.cached()) else { return None };
        holder.with_rare(|rare| rare.class_vars.get(site.name.get()).copied())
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
        frame: &Frame,
        site: &Site,
        question: Question,
        subject: Reg,
    ) -> Result<bool> {
        let name = site.name.get();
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
            Question::Method => match self.resolve(frame.func(), site, frame.get(subject)) {
                Ok(_) => true,
                Err(Missing::Private | Missing::Protected) => false,
                Err(_) => {
                    cx.responds_by_missing(frame.get(subject), name, site.style != inlay_compiler::CallStyle::Public)?
                }
            },
            Question::Super => {
                let current = frame.chain().find_map(Scope::method);
                current.is_some_and(|method| self.find_super(self.class_of(frame.this()), &method).is_some())
            }
        })
    }
}
