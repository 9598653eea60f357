//! The autoloads that are under way. What a fiber autoloads is hidden from the others until its file has ended.

use std::cell::RefCell;

use super::vm::Vm;
use crate::class::Cx;
use crate::code::FiberBody;
use crate::object::{Gc, Str};
use crate::value::{ClassId, Raw, Sym};

/// One file that is being autoloaded. The frames that are loading it keep all of this alive and in place.
struct Autoload {
    path: Str<'static>,
    loader: Gc<FiberBody>,
    /// The constant that was asked for, and any others that name the same file and that it has defined.
    constants: Vec<(ClassId, Sym)>,
}

#[derive(Default)]
pub(crate) struct Autoloads(RefCell<Vec<Autoload>>);

impl Cx<'_> {
    /// In the child of a `fork`, where the other threads and scheduled fibers will never end theirs.
    pub fn forget_others_autoloads(&self) {
        self.vm().autoloads.0.borrow_mut().retain(|autoload| self.vm().runs_for(autoload.loader));
    }
}

impl Vm {
    /// Runs `require` as the autoload of a constant. `path` must be pinned.
    pub(crate) fn while_autoloading<R>(
        &self,
        owner: ClassId,
        name: Sym,
        path: Str<'static>,
        require: impl FnOnce() -> R,
    ) -> R {
        let loader = self.current_fiber();
        self.autoloads.0.borrow_mut().push(Autoload { path, loader, constants: vec![(owner, name)] });
        let result = require();
        self.autoloads.0.borrow_mut().retain(|autoload| autoload.constants[0] != (owner, name));
        result
    }

    /// The fiber that is autoloading the constant.
    pub(crate) fn autoloader(&self, owner: ClassId, name: Sym) -> Option<Gc<FiberBody>> {
        let autoloads = self.autoloads.0.borrow();
        autoloads.iter().find(|autoload| autoload.constants.contains(&(owner, name))).map(|autoload| autoload.loader)
    }

    /// Whether what is running is part of the work of `loader`: that is the running fiber, or has resumed it.
    pub(crate) fn runs_for(&self, loader: Gc<FiberBody>) -> bool {
        loader.innermost() == self.current_fiber()
    }

    /// Notes that a constant which was to be autoloaded from `path` is being defined.
    pub(crate) fn note_autoloaded(&self, owner: ClassId, name: Sym, path: Str<'_>) {
        let autoloads = &mut *self.autoloads.0.borrow_mut();
        if let Some(autoload) = autoloads.iter_mut().find(|autoload| autoload.path.same_text(self, path)) {
            autoload.constants.push((owner, name));
        }
    }

    /// Whether a constant that is to be autoloaded from `path` counts as not defined, since `require` would do nothing.
    pub(crate) fn is_autoload_void(&self, owner: ClassId, name: Sym, path: Raw) -> bool {
        match self.autoloader(owner, name) {
            Some(loader) => self.runs_for(loader),
            None => path.as_str().is_some_and(|path| (self.library.requires.is_required)(&Cx::new(self), path)),
        }
    }

    /// Empties the caches of half-made constants, before another fiber runs.
    #[inline]
    pub(crate) fn hide_autoloads(&self) {
        for autoload in self.autoloads.0.borrow().iter() {
            autoload.constants.iter().for_each(|&(_, name)| self.binding_changed(name));
        }
    }
}
