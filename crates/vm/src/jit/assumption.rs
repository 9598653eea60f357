//! What compiled code takes for granted. The registry says when a name changes, and the code survives if it still holds.

use crate::class::{Builtin, Class, Constructor, Method, Subject, Way};
use crate::code::Site;
use crate::known;
use crate::object::{Func, Gc, Header};
use crate::runtime::Vm;
use crate::value::{ClassId, Raw, Sym};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Assumption {
    Builtin(Builtin),
    /// What instances of `class` run for `name`.
    Method {
        class: ClassId,
        name: Sym,
        found: Option<Gc<Method>>,
    },
    /// The same as a site of `func` sees it, with its refinements and its style.
    MethodAt {
        func: Gc<Func>,
        site: *const Site,
        class: ClassId,
        found: Gc<Method>,
    },
    Super {
        class: ClassId,
        from: Gc<Method>,
        found: Gc<Method>,
    },
    /// A constant as the code of `func` sees it, or under `scope`.
    Constant {
        func: Gc<Func>,
        scope: Option<Gc<Class>>,
        name: Sym,
        value: Raw,
    },
    /// That no instance of a class gets a singleton class.
    KeepsInstances(ClassId),
    NoSubclass(ClassId),
    /// That a constructor still fills its objects as it did.
    Recipe {
        constructor: *const Constructor,
        header: Header,
    },
}

impl Assumption {
    pub fn subject(self) -> Subject {
        match self {
            Assumption::Builtin(builtin) => Subject::Builtin(builtin),
            Assumption::Method { name, .. } => Subject::Method(name),
            // SAFETY: the unit dies with the func that has the site.
            Assumption::MethodAt { site, .. } => Subject::Method(unsafe { &*site }.name.get()),
            Assumption::Super { from, .. } => Subject::Method(from.original_name),
            Assumption::Constant { name, .. } => Subject::Binding(name),
            Assumption::KeepsInstances(class) | Assumption::NoSubclass(class) => Subject::Instances(class),
            Assumption::Recipe { .. } => Subject::Method(known!("initialize")),
        }
    }

    pub fn holds(self, vm: &Vm) -> bool {
        match self {
            Assumption::Builtin(builtin) => vm.intact.has(builtin),
            Assumption::Method { class, name, found } => vm.find_method_by_id(class, name) == found,
            Assumption::MethodAt { func, site, class, found } => {
                // SAFETY: as in `subject`.
                vm.find_method_at(func, unsafe { &*site }, class) == Some(found)
            }
            Assumption::Super { class, from, found } => vm.find_super(vm.class(class), &from) == Some(found),
            Assumption::Constant { func, scope, name, value } => vm.settled_constant(func, scope, name) == Some(value),
            Assumption::KeepsInstances(class) => !vm.class(class).has_lost_instance.get(),
            Assumption::NoSubclass(class) => !vm.class(class).has_subclasses.get(),
            Assumption::Recipe { constructor, header } => {
                // SAFETY: the unit dies with the class that has the constructor.
                let recipe = unsafe { &*constructor }.recipe();
                recipe.header == header && !matches!(recipe.way, Way::Expired)
            }
        }
    }
}
