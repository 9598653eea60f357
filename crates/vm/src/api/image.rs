//! Images: a VM at rest, from which others are copied.
//!
//! Invariant: a copy shares with its original only what never changes, such as bytecode and the names of symbols, and
//! the host's own functions. It has no cache, profile or machine code, and nothing of the operating system's.
//!
//! Copying takes three passes. Every slot is copied as it is, so that all addresses are known. Each kind is then given
//! outside memory of its own. Last, the references that compaction would update are led to the copies.

use std::any::{Any, TypeId};
use std::sync::Arc;

use inlay_heap::{Collection, Marker, Model, Slot};

use super::host::{Root, host_function_of};
use crate::class::{Body, Class, Cx, Method, Result};
use crate::code::{Env, FiberBody, ProcBody};
use crate::gc::Visitor;
use crate::known;
use crate::object::{Census, Copies, Func, Gc, Hash, Kind, Obj, Record, is_simple, spread};
use crate::runtime::{Copier, Options, Renew, Vm};
use crate::value::{ClassId, Raw, Value};

/// Hash codes have 63 bits, so nearly all are further from zero than this.
const LEAST_HASH_CODE: u64 = 1 << 40;

/// A VM that never runs.
pub struct Image {
    vm: Box<Vm>,
    census: Census,
    keeps_hash_seed: bool,
}

// SAFETY: the census points only into the VM, which is `Send` and goes with it.
unsafe impl Send for Image {}

/// Why a VM cannot be copied.
#[derive(Debug)]
pub enum Uncopyable {
    Fiber,
    Thread,
    /// An instance of the class of this name.
    Instance(String),
    HostFunction(String),
    /// Strings or arrays share their contents, and apart they would pass the memory limit.
    TooLarge,
}

/// A new VM, on which [`Cx::finish_copy`] must be called before anything else.
pub struct UnfinishedCopy {
    pub vm: Box<Vm>,
    pub work: Root,
}

struct Following<'c>(&'c Copies<'c>);

impl Visitor for Following<'_> {
    #[inline]
    fn value(&mut self, place: &mut Raw) {
        *place = self.0.of_value(*place);
    }
}

/// Has a minor collection make these objects old, without looking into any.
struct Everything<'o>(&'o [Obj]);

// SAFETY: they are all the objects of their heap.
unsafe impl Model for Everything<'_> {
    fn mark_roots(&self, marker: &mut Marker<'_>) {
        // SAFETY: nothing has been collected since they were made.
        self.0.iter().for_each(|object| unsafe { marker.mark(object.0) });
    }

    unsafe fn scan(&self, _: Slot, _: &mut Marker<'_>) {}
}

impl Image {
    /// An image of the VM of `cx`, in which no Ruby may be running. `carry` copies the states that must go with it.
    ///
    /// Copies get a hash seed of their own, unless codes are stored: by an instance of one of `keepers`, or by an object
    /// that remembers its own.
    pub fn of(
        cx: &mut Cx<'_>,
        keepers: &[ClassId],
        carry: fn(&Cx<'_>, &Cx<'_>),
    ) -> std::result::Result<Image, Uncopyable> {
        let from = cx.vm();
        // The first collection unwinds the fibers that nothing can resume, and the second frees what they held.
        (0..2).for_each(|_| from.collect_fully(false));
        if let Some(fiber) = from.fibers.with_stacks().first() {
            return Err(if fiber.thread() == from.main_fiber() { Uncopyable::Fiber } else { Uncopyable::Thread });
        }
        let is_keeper = |object: Obj| keepers.iter().any(|&class| from.is_a(object.value(), from.class(class)));
        let keeps_hash_seed =
            Census::of(from).objects.into_iter().any(|object| is_keeper(object) || from.remembers_hash_code(object));
        // Those lookups may have made methods, which must be in the census too.
        from.collect_fully(false);
        let room = cx.limits().memory.unwrap_or(usize::MAX).max(from.memory_used());
        let (vm, _) = from.copy(&Census::of(from), from.options.clone(), true, room)?;
        carry(cx, &Cx::new(&vm));
        // What only a cache or the host's handles kept is garbage now.
        vm.collect_fully(false);
        Ok(Image { census: Census::of(&vm), vm, keeps_hash_seed })
    }

    pub fn options(&self) -> &Options {
        &self.vm.options
    }

    /// An equal image, so that another thread can copy at the same time.
    pub fn duplicate(&mut self, carry: fn(&Cx<'_>, &Cx<'_>)) -> std::result::Result<Image, Uncopyable> {
        let (vm, _) = self.vm.copy(&self.census, self.options().clone(), true, usize::MAX)?;
        carry(&Cx::new(&self.vm), &Cx::new(&vm));
        Ok(Image { census: Census::of(&vm), vm, keeps_hash_seed: self.keeps_hash_seed })
    }

    /// A new VM with `options`, but for the size classes and shapes, which are the image's.
    pub fn start(
        &mut self,
        options: Options,
        carry: fn(&Cx<'_>, &Cx<'_>),
    ) -> std::result::Result<UnfinishedCopy, Uncopyable> {
        let options =
            Options { size_classes: self.options().size_classes.clone(), shapes: self.options().shapes, ..options };
        let (vm, unfinished) = self.vm.copy(&self.census, options, self.keeps_hash_seed, usize::MAX)?;
        carry(&Cx::new(&self.vm), &Cx::new(&vm));
        let work = Cx::new(&vm).root(vm.hidden_array(&unfinished).value());
        Ok(UnfinishedCopy { vm, work })
    }
}

impl Vm {
    /// Whether `object` seems to keep the result of its own `hash`, which would be wrong under another seed.
    fn remembers_hash_code(&self, object: Obj) -> bool {
        let is_code = |value: Raw| value.as_int().is_some_and(|number| number.unsigned_abs() > LEAST_HASH_CODE);
        let is_own = |method: Gc<Method>| !method.is_builtin && !matches!(method.body.get(), Body::Native(_));
        object.is_visible()
            && self.ivars(object).iter().any(|&(_, value)| is_code(value))
            && self.find_method(self.class_of(object.value()), known!("hash")).is_some_and(is_own)
    }

    /// A copy, with those of its hashes and records that are not ready to use. It may have `room` outside its heap.
    fn copy(
        &self,
        census: &Census,
        options: Options,
        keeps_hash_seed: bool,
        room: usize,
    ) -> std::result::Result<(Box<Vm>, Vec<Raw>), Uncopyable> {
        let mut vm = Vm::empty(self.library, options);
        let mut copies = Copies { census, objects: Vec::with_capacity(census.objects.len()) };
        for &original in &census.objects {
            let copy = vm.copy_slot(self, original);
            let is_long = matches!(copy.kind(), Kind::String | Kind::Array) && copy.header().is_spilled();
            if is_long && vm.heap.stats().outside_bytes > room {
                return Err(Uncopyable::TooLarge);
            }
            copies.objects.push(copy);
        }
        vm.copy_state(self, &copies);
        if keeps_hash_seed {
            vm.classes.set_hasher(self.hasher.clone());
        }
        let mut unfinished = Vec::new();
        for (&original, &copy) in census.objects.iter().zip(&copies.objects) {
            vm.copy_owned(self, original, &copies)?;
            let needs_codes = !keeps_hash_seed && copy.value().as_hash().is_some_and(|hash| hash.table().is_some());
            if needs_codes || copy.value().as_record().is_some_and(|record| vm.renewal_of(record).is_some()) {
                unfinished.push(copy.value());
            }
        }
        copies.objects.iter().for_each(|&copy| vm.visit_references(copy, &mut Following(&copies)));
        vm.visit_tables(&mut Following(&copies));
        // SAFETY: the model describes this heap, whose objects are all whole now.
        unsafe { vm.heap.collect(&Everything(&copies.objects), Collection::Minor) };
        vm.wake();
        Ok((vm, unfinished))
    }

    /// Takes the tables of `from`. The roots among them are still the originals.
    fn copy_state(&mut self, from: &Vm, copies: &Copies<'_>) {
        self.classes.copy_all_tables(from, copies);
        self.main.set(from.main.get());
        *self.registry.get_mut() = from.registry.borrow().clone();
        *self.globals.get_mut() = from.globals.borrow().clone();
        let (weak, original) = (self.weak.get_mut(), from.weak.borrow());
        weak.objects = original.objects.iter().map(|(&id, &object)| (id, copies.of(object))).collect();
        weak.finalized = original.finalized.clone();
        self.fibers.main.set(from.fibers.main.get().map(|main| copies.of_fixed(main)));
        self.collector.is_disabled.set(from.collector.is_disabled.get());
        self.collector.never_compacts.set(from.collector.never_compacts.get());
        self.collector.puts_off_major.set(from.collector.puts_off_major.get());
        self.collector.is_untimed.set(from.collector.is_untimed.get());
        self.trace_like(from);
        *self.hosted.copiers.get_mut() = from.hosted.copiers.borrow().clone();
        let functions = from.hosted.functions.borrow();
        let functions = functions.iter().map(|function| function.as_ref()?.share().map(Into::into));
        *self.hosted.functions.get_mut() = functions.collect();
    }

    /// The second pass, for one object of `from`.
    fn copy_owned(&self, from: &Vm, original: Obj, copies: &Copies<'_>) -> std::result::Result<(), Uncopyable> {
        let value = original.value();
        if let Some(class) = value.cast::<Class>() {
            self.copy_class(class, copies);
        } else if let Some(method) = value.cast::<Method>() {
            if host_function_of(method).is_some_and(|place| self.hosted.functions.borrow()[place].is_none()) {
                return Err(Uncopyable::HostFunction(from.sym_text(method.original_name)));
            }
            self.copy_method(method, copies);
        } else if let Some(func) = value.cast::<Func>() {
            self.copy_func(func, copies, self.first_heat());
            if func.is_linked() {
                self.linked.borrow_mut().push(copies.of_fixed(func));
            }
        } else if let Some(env) = value.cast::<Env>() {
            self.copy_env(env, copies);
        } else if let Some(block) = value.cast::<ProcBody>() {
            self.copy_proc(block, copies);
        } else if let Some(fiber) = value.cast::<FiberBody>() {
            self.copy_fiber(fiber, copies);
        } else if matches!(original.kind(), Kind::Record | Kind::Big | Kind::Object | Kind::Hash) {
            let copiers = self.hosted.copiers.borrow();
            let copier = |id| copiers.iter().find(|copier| copier.payload == id).map(|copier| &copier.copy);
            let refusal = || Uncopyable::Instance(from.class_text(from.real_class(value)));
            self.copy_outside(original, copies.of(original), copier).ok_or_else(refusal)?;
        }
        Ok(())
    }

    fn renewal_of(&self, record: Record<'_>) -> Option<Renew> {
        let id = record.body().payload_type()?;
        self.hosted.copiers.borrow().iter().find(|copier| copier.payload == id)?.renew
    }
}

impl Cx<'_> {
    /// Lets images hold the records whose payload is a `T` that `copy` accepts. `renew` is given each of them in a new
    /// VM, before that runs.
    pub fn allow_in_images<T: Any + Send>(&self, copy: fn(&T) -> Option<T>, renew: Option<Renew>) {
        let copy = move |data: &dyn Any| Some(Box::new(copy(data.downcast_ref()?)?) as Box<dyn Any + Send>);
        let copiers = &mut *self.vm().hosted.copiers.borrow_mut();
        copiers.retain(|copier| copier.payload != TypeId::of::<T>());
        copiers.push(Copier { payload: TypeId::of::<T>(), copy: Arc::new(copy), renew });
    }

    /// Hashes the keys of a new copy under its own seed, and renews its records. Keys may run their `hash`.
    pub fn finish_copy(&mut self, work: &Root) -> Result<()> {
        let objects = self.rooted(work).and_then(Value::as_array).expect("it is this VM's list").to_buffer(self)?;
        // A key's `hash` may use other hashes, so those that need no Ruby come first.
        let needs_ruby =
            |hash: &Hash<'_>| !hash.is_by_identity(self) && !hash.raw_entries().all(|(key, _)| is_simple(key));
        let (later, simple): (Vec<_>, Vec<_>) =
            objects.iter().filter_map(|object| object.as_hash()).partition(needs_ruby);
        simple.into_iter().try_for_each(|hash| self.scope(|cx| cx.recode(hash)))?;
        for record in objects.iter().filter_map(|object| object.as_record()) {
            self.vm().renewal_of(record).map_or(Ok(()), |renew| self.scope(|cx| renew(cx, record)))?;
        }
        later.into_iter().try_for_each(|hash| self.scope(|cx| cx.recode(hash)))
    }

    fn recode(&mut self, hash: Hash<'_>) -> Result<()> {
        let mut codes = Vec::with_capacity(hash.count());
        for (key, _) in hash.to_buffer(self)?.iter().copied() {
            let code = if hash.is_by_identity(self) { self.vm().identity_hash(key) } else { self.hash_of(key)? };
            codes.push((key.raw(), spread(code)));
        }
        if !hash.raw_entries().map(|(key, _)| key).eq(codes.iter().map(|&(key, _)| key)) || hash.is_iterated() {
            return Err(self.runtime_error("a hash was changed by the `hash` of one of its keys"));
        }
        hash.set_codes(self.vm(), codes.into_iter().map(|(_, code)| code));
        Ok(())
    }
}
