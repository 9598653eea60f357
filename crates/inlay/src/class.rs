//! Defining Ruby classes whose instances hold a Rust value.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use inlay_vm::{Cx, HostFn, Module, Result, Visibility};

use crate::body::{self, Awaiting, Comparing, Filling, Returning, Yielding};
use crate::error::HostError;
use crate::instance::Data;
use crate::names::{self, Known, KnownType};
use crate::{Context, Error, HostFunction, IntoRuby, Shared, Value, Vm};

/// Marks a type that Ruby objects can hold, once [`Vm::define_class`] has given it a class.
///
/// The value is dropped once: some time after its object has become garbage, or with the VM. A panic in that drop is
/// discarded. The value's own size counts toward the memory limit, and what it points to only if its class has a
/// [`size`](ClassBuilder::size).
pub trait HostType: Send + Sync + 'static {}

/// What a constructor returns: a `T`, or a `Result` of one. It cannot be named from outside.
pub trait Constructed<T> {
    #[doc(hidden)]
    fn into_result(self) -> std::result::Result<T, HostError>;
}

impl<T: HostType> Constructed<T> for T {
    fn into_result(self) -> std::result::Result<T, HostError> {
        Ok(self)
    }
}

impl<T: HostType, E: Into<HostError>> Constructed<T> for std::result::Result<T, E> {
    fn into_result(self) -> std::result::Result<T, HostError> {
        self.map_err(Into::into)
    }
}

enum Placement {
    Private,
    Instance,
    Class,
}

/// All that a class has, but for its name.
struct Parts<T> {
    methods: Vec<(Placement, String, Box<dyn HostFn>)>,
    modules: Vec<String>,
    has_constructor: bool,
    copy: Option<CopyData<T>>,
    size: Option<fn(&T) -> usize>,
}

type CopyData<T> = fn(&Data<T>) -> Option<Data<T>>;

/// A class that is being defined. See [`Vm::define_class`].
#[must_use = "the class is defined only by `finish`"]
pub struct ClassBuilder<'vm, T> {
    vm: &'vm mut Vm,
    name: String,
    parts: Parts<T>,
}

impl<'vm, T: HostType> ClassBuilder<'vm, T> {
    pub(crate) fn new(vm: &'vm mut Vm, name: &str) -> Self {
        let parts = Parts { methods: Vec::new(), modules: Vec::new(), has_constructor: false, copy: None, size: None };
        let refuse = |context: &mut Context<'_>, _: Value| {
            let class = context.receiver().class_name(context)?;
            Err::<(), _>(Error::new("TypeError", format!("can't copy {class}")))
        };
        let builder = ClassBuilder { vm, name: name.to_owned(), parts };
        builder.with(Placement::Private, "initialize_copy", body::new(Shared(refuse), false, Returning))
    }

    fn with(mut self, placement: Placement, name: &str, body: Box<dyn HostFn>) -> Self {
        self.parts.methods.push((placement, name.to_owned(), body));
        self
    }

    /// Has `new` call `function`, which returns a `T` or a `Result` of one. Without this, the class has no `new`.
    pub fn constructor<P, R: Constructed<T> + 'static>(mut self, function: impl HostFunction<P, R>) -> Self {
        self.parts.has_constructor = true;
        self.with(Placement::Private, "initialize", body::new(function, false, Filling::<T>(PhantomData)))
    }

    /// Adds an instance method, whose first argument is the receiver: usually `&T` or `&mut T`.
    ///
    /// A borrow that conflicts with a running one is a `RuntimeError`, and `&mut T` of a frozen object a `FrozenError`.
    /// As in Ruby's own classes, an argument of another type makes `==` and `eql?` false, and `<=>` `nil`.
    pub fn method<P, R: IntoRuby + 'static>(self, name: &str, function: impl HostFunction<P, R>) -> Self {
        let body = match name {
            "==" | "===" | "eql?" | "<=>" => body::new(function, true, Comparing { is_ordering: name == "<=>" }),
            _ => body::new(function, true, Returning),
        };
        self.with(Placement::Instance, name, body)
    }

    /// Adds an instance method that returns a future, as [`Vm::define_async_function`] describes. The receiver is
    /// borrowed only while the future is made.
    pub fn async_method<P, R>(self, name: &str, function: impl HostFunction<P, R>) -> Self
    where
        R: Future<Output: IntoRuby> + Send + 'static,
    {
        self.with(Placement::Instance, name, body::new(function, true, Awaiting))
    }

    /// Adds an instance method that yields each item of the `Vec` that `function` returns, or with no block gives an
    /// Enumerator. The receiver is no longer borrowed by then. One named `each` makes the class Enumerable.
    pub fn iterator<P, R: IntoRuby + 'static>(self, name: &'static str, function: impl HostFunction<P, R>) -> Self {
        let builder = if name == "each" { self.include("Enumerable") } else { self };
        builder.with(Placement::Instance, name, body::new(function, true, Yielding(name)))
    }

    /// Adds a method of the class itself. It is not given the receiver.
    pub fn class_method<P, R: IntoRuby + 'static>(self, name: &str, function: impl HostFunction<P, R>) -> Self {
        self.with(Placement::Class, name, body::new(function, false, Returning))
    }

    /// Includes the module of that name, such as `Comparable`.
    pub fn include(mut self, module: &str) -> Self {
        self.parts.modules.push(module.to_owned());
        self
    }

    /// Has `dup`, `clone` and [images](Vm::snapshot) copy an instance by its `Clone`. Without this, they all refuse.
    pub fn cloneable(mut self) -> Self
    where
        T: Clone,
    {
        self.parts.copy = Some(Data::copy);
        let body = body::new(Shared(|original: &T| original.clone()), false, Filling::<T>(PhantomData));
        self.with(Placement::Private, "initialize_copy", body)
    }

    /// Has `==` compare instances by their `PartialEq`. Any other object is unequal.
    pub fn equality(self) -> Self
    where
        T: PartialEq,
    {
        self.method("==", Shared(|left: &T, right: &T| left == right))
    }

    /// Adds [`equality`](Self::equality), and makes equal instances one key in a Hash.
    pub fn hashable(self) -> Self
    where
        T: Eq + Hash,
    {
        let hash = |context: &mut Context<'_>, this: &T| {
            let mut hasher = DefaultHasher::new();
            this.hash(&mut hasher);
            context.cx.hash_combine(hasher.finish(), 0) >> 2
        };
        self.equality().method("eql?", Shared(|left: &T, right: &T| left == right)).method("hash", Shared(hash))
    }

    /// Counts the bytes that `size` says a value points to toward the memory limit. It is asked when an instance is
    /// made, and after each function that has had it as `&mut T`.
    pub fn size(mut self, size: fn(&T) -> usize) -> Self {
        self.parts.size = Some(size);
        self
    }

    /// Defines the class.
    ///
    /// # Errors
    /// If the name is taken or is not that of a constant, if a module is not there, or if `T` has a class already.
    pub fn finish(self) -> std::result::Result<(), Error> {
        self.vm.attend(|cx| define(cx, &self.name, self.parts))
    }
}

fn define<T: HostType>(cx: &mut Cx<'_>, path: &str, parts: Parts<T>) -> Result<()> {
    let (owner, name) = names::vacant(cx, path)?;
    if cx.state::<Known>().types.iter().any(|known| known.id == TypeId::of::<T>()) {
        return Err(cx.argument_error(format!("{} already has a class", type_name::<T>())));
    }
    let class = cx.new_record_class()?;
    add_members(cx, class, parts.methods, &parts.modules)?;
    if !parts.has_constructor {
        let new = cx.intern(b"new")?;
        cx.singleton_class(class)?.undef_method(cx, new)?;
    }
    names::keep(cx, class)?;
    owner.set_constant(cx, name, class)?;
    if let Some(copy) = parts.copy {
        cx.allow_in_images(copy, None);
    }
    let size = parts.size.map(|size| Arc::new(size) as Arc<dyn Any + Send + Sync>);
    cx.state::<Known>().types.push(KnownType { id: TypeId::of::<T>(), class: class.id(), size });
    Ok(())
}

fn add_members(
    cx: &mut Cx<'_>,
    class: Module<'_>,
    methods: Vec<(Placement, String, Box<dyn HostFn>)>,
    modules: &[String],
) -> Result<()> {
    for path in modules {
        let module = names::constant_at(cx, path)?.as_module().filter(|module| !module.is_class());
        class.include(cx, module.ok_or_else(|| cx.type_error(format!("{path} is not a module")))?)?;
    }
    for (placement, name, body) in methods {
        let (owner, visibility) = match placement {
            Placement::Private => (class, Visibility::Private),
            Placement::Instance => (class, Visibility::Public),
            Placement::Class => (cx.singleton_class(class)?, Visibility::Public),
        };
        let name = cx.intern(name.as_bytes())?;
        owner.define_host_method(cx, name, visibility, body);
    }
    Ok(())
}

impl<T> fmt::Debug for ClassBuilder<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClassBuilder").field("name", &self.name).finish_non_exhaustive()
    }
}
