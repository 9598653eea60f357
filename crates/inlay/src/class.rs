//! Ruby classes whose instances hold a Rust value.

use std::any::{TypeId, type_name};
use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, RwLock, TryLockError, TryLockResult};

use inlay_corelib::class::OBJECT;
use inlay_vm::{Cx, HostFn, Module, Result, Value as Pinned, Visibility};

use crate::convert::{Budget, Make, Read};
use crate::error::{self, HostError};
use crate::{Error, HostFunction, IntoRuby, Value, Vm, function, panics};

/// Marks a type that Ruby objects can hold, once [`Vm::define_class`] has given it a class.
///
/// The value is dropped once: some time after its object has become garbage, or with the VM. A panic in that drop is
/// discarded. Only the value's own size counts toward the memory limit, and not what it points to.
pub trait HostType: Send + Sync + 'static {}

/// The class of each host type.
#[derive(Default)]
struct Classes(HashMap<TypeId, Value>);

/// An instance's payload. A running method shares it, so that initializing the object again cannot free it.
struct Data<T>(Option<Arc<RwLock<T>>>);

impl<T> Drop for Data<T> {
    fn drop(&mut self) {
        // This runs in the middle of a sweep, which must not be unwound.
        let _ = panics::catch(|| drop(self.0.take()));
    }
}

fn class_of<'s, T: HostType>(cx: &Cx<'s>) -> Result<Module<'s>> {
    let class = cx.state::<Classes>().0.get(&TypeId::of::<T>()).and_then(|class| class.try_get(cx)?.as_module());
    class.ok_or_else(|| cx.type_error(format!("no class is defined for {}", type_name::<T>())))
}

pub(crate) fn data_of<T: HostType>(cx: &Cx<'_>, object: Pinned<'_>) -> Result<Arc<RwLock<T>>> {
    if let Some(data) = object.as_record().and_then(|record| record.payload::<Data<T>>(cx)?.0.clone()) {
        return Ok(data);
    }
    let class = class_of::<T>(cx)?;
    let name = class.name_text(cx);
    Err(if cx.is_a(object, class) {
        cx.type_error(format!("uninitialized {name}"))
    } else {
        cx.conversion_error(object, &name)
    })
}

/// The guard of a borrow, or the exception for one that conflicts with another.
pub(crate) fn borrowed<T: HostType, Guard>(cx: &Cx<'_>, attempt: TryLockResult<Guard>) -> Result<Guard> {
    match attempt {
        Ok(guard) => Ok(guard),
        // The host has had the panic already.
        Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => {
            Err(cx.runtime_error(format!("this {} is already in use", class_of::<T>(cx)?.name_text(cx))))
        }
    }
}

fn fill<'s, T: HostType>(cx: &mut Cx<'s>, object: Pinned<'s>, value: T) -> Result<Pinned<'s>> {
    let record = object.as_record().ok_or_else(|| cx.type_error("the object cannot hold a host's value"))?;
    record.set_payload(cx, Data(Some(Arc::new(RwLock::new(value)))))?;
    record.count_payload_bytes(cx, size_of::<RwLock<T>>());
    Ok(object)
}

impl<T: HostType> Make for T {
    fn make<'s>(self, cx: &mut Cx<'s>) -> Result<Pinned<'s>> {
        let object = cx.allocate(class_of::<T>(cx)?)?;
        fill(cx, object, self)
    }
}

impl<T: HostType + Clone> Read for T {
    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, _: &mut Budget) -> Result<Self> {
        let data = data_of::<T>(cx, value)?;
        borrowed::<T, _>(cx, data.try_read()).map(|guard| T::clone(&guard))
    }
}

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
    Constructor,
    Instance,
    Class,
}

/// A class that is being defined. See [`Vm::define_class`].
#[must_use = "the class is defined only by `finish`"]
pub struct ClassBuilder<'vm, T> {
    vm: &'vm mut Vm,
    name: String,
    methods: Vec<(Placement, String, Box<HostFn>)>,
    holds: PhantomData<fn() -> T>,
}

impl<'vm, T: HostType> ClassBuilder<'vm, T> {
    pub(crate) fn new(vm: &'vm mut Vm, name: &str) -> Self {
        ClassBuilder { vm, name: name.to_owned(), methods: Vec::new(), holds: PhantomData }
    }

    fn with(mut self, placement: Placement, name: &str, body: Box<HostFn>) -> Self {
        self.methods.push((placement, name.to_owned(), body));
        self
    }

    /// Has `new` call `function`, which returns a `T` or a `Result` of one. Without this, the class has no `new`.
    pub fn constructor<P, R: Constructed<T> + 'static>(self, function: impl HostFunction<P, R>) -> Self {
        let body = function::body(function, false, |cx, object, output: R| {
            let value = output.into_result().map_err(|error| error::raise(cx, error))?;
            fill(cx, object, value)
        });
        self.with(Placement::Constructor, "initialize", body)
    }

    /// Adds an instance method, whose first argument is the receiver: usually `&T` or `&mut T`.
    ///
    /// A borrow that conflicts with a running one is a `RuntimeError`, and `&mut T` of a frozen object a `FrozenError`.
    pub fn method<P, R: IntoRuby + 'static>(self, name: &str, function: impl HostFunction<P, R>) -> Self {
        self.with(Placement::Instance, name, function::body(function, true, |cx, _, output| output.make(cx)))
    }

    /// Adds a method of the class itself. It is not given the receiver.
    pub fn class_method<P, R: IntoRuby + 'static>(self, name: &str, function: impl HostFunction<P, R>) -> Self {
        self.with(Placement::Class, name, function::body(function, false, |cx, _, output| output.make(cx)))
    }

    /// Defines the class.
    ///
    /// # Errors
    /// If the name is taken or is not that of a constant, or if `T` has a class already.
    pub fn finish(self) -> std::result::Result<(), Error> {
        self.vm.enter(|context| context.attempt(|cx| define::<T>(cx, &self.name, self.methods)))
    }
}

fn define<T: HostType>(cx: &mut Cx<'_>, name: &str, methods: Vec<(Placement, String, Box<HostFn>)>) -> Result<()> {
    let (object, constant) = (cx.module(OBJECT), cx.intern(name.as_bytes())?);
    if !name.starts_with(char::is_uppercase) || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
        return Err(cx.name_error(format!("wrong constant name {name}"), object, constant));
    }
    if object.has_constant(cx, constant, false) {
        return Err(cx.name_error(format!("{name} is already defined"), object, constant));
    }
    if cx.state::<Classes>().0.contains_key(&TypeId::of::<T>()) {
        return Err(cx.argument_error(format!("{} already has a class", type_name::<T>())));
    }
    let class = cx.new_record_class()?;
    let singleton = cx.singleton_class(class)?;
    if !methods.iter().any(|(placement, ..)| matches!(placement, Placement::Constructor)) {
        let new = cx.intern(b"new")?;
        singleton.undef_method(cx, new)?;
    }
    for (placement, name, body) in methods {
        let (owner, visibility) = match placement {
            Placement::Constructor => (class, Visibility::Private),
            Placement::Instance => (class, Visibility::Public),
            Placement::Class => (singleton, Visibility::Public),
        };
        let name = cx.intern(name.as_bytes())?;
        owner.define_host_method(cx, name, visibility, body);
    }
    object.set_constant(cx, constant, class)?;
    cx.state::<Classes>().0.insert(TypeId::of::<T>(), Value::new(cx, class.value()));
    Ok(())
}

impl<T> fmt::Debug for ClassBuilder<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClassBuilder").field("name", &self.name).finish_non_exhaustive()
    }
}
