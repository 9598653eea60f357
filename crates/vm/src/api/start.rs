//! Starting a VM.

use std::cell::{Cell, OnceCell, RefCell};
use std::marker::PhantomPinned;
use std::ptr::NonNull;

use foldhash::SharedSeed;
use foldhash::fast::SeedableRandomState;

use crate::class::{Class, Classes, CoreLibrary};
use crate::code::Stack;
use crate::gc::release;
use crate::interp::interpret;
use crate::object::Objects;
use crate::runtime::{MakeTier, Options, Vm};
use crate::value::{OBJECT, Raw};

impl Vm {
    /// A VM with `library` for its core classes. It must stay in its box, because its fibers point back at it.
    pub fn new(library: &'static CoreLibrary, options: Options) -> Box<Vm> {
        let vm = Vm::empty(library, options);
        assert!(vm.create_builtin_classes().is_some(), "there are ids for the built-in classes");
        // `main` has room for a script's variables, and so needs no page but that of the classes.
        vm.class(OBJECT).fields.set((size_of::<Class>() / 8 - 1) as u8);
        vm.main.set(vm.new_object(vm.class(OBJECT)).value());
        vm.class(OBJECT).fields.set(0);
        vm.lasting.take();
        vm.collector.has_unlisted_classes.set(true);
        vm.wake();
        vm
    }

    /// A VM with no object, not even a class.
    pub(super) fn empty(library: &'static CoreLibrary, options: Options) -> Box<Vm> {
        let objects = Objects::new(&options.size_classes, &library.index.symbols, release);
        let mut vm = Box::new(Vm {
            stack: Stack::new(options.max_depth).expect("there is address space for a stack"),
            classes: Classes::new(objects, library, options.shapes),
            collector: Default::default(),
            meter: Default::default(),
            linked: RefCell::default(),
            last_missing: Cell::default(),
            globals: RefCell::default(),
            fibers: Default::default(),
            parking: Default::default(),
            autoloads: Default::default(),
            weak: RefCell::default(),
            recorder: options.records.then(Box::default),
            sampler: None,
            ticker: Default::default(),
            tracing: Default::default(),
            native_wrapper: Cell::new(None),
            main: Cell::new(Raw::NIL),
            registry: RefCell::default(),
            states: Default::default(),
            os: inlay_os::System::default(),
            hosted: Default::default(),
            engine: Cell::new(interpret),
            tier: OnceCell::new(),
            make_tier: compiler_for(&options),
            pause: Cell::new(None),
            uncompiled_entry: Cell::new(0),
            passed_arguments: Default::default(),
            barrier_mask: std::array::from_fn(|bits| Cell::new((bits % 8 == 0).into())),
            stress_countdown: Cell::new(1),
            objects_left_out: Cell::new(0),
            options,
            _is_pointed_at: PhantomPinned,
        });
        if let Some(seed) = vm.options.hash_seed {
            vm.classes.set_hasher(SeedableRandomState::with_seed(seed, SharedSeed::global_fixed()));
        }
        vm
    }

    /// The last step of making a VM, once its objects are there.
    pub(super) fn wake(&self) {
        self.timekeeper.set(Some(NonNull::from(self)));
        self.heap.set_stress(self.options.gc_stress.is_some());
    }
}

#[cfg(feature = "jit")]
fn compiler_for(options: &Options) -> Option<MakeTier> {
    // Compiled code has no caches to turn off, so it would hide what a switch is for.
    let is_wanted = options.jit && options.opt_new && options.inline_caches && options.shapes;
    (is_wanted && cfg!(all(target_arch = "x86_64", target_os = "linux"))).then_some(crate::jit::new_compiler)
}

#[cfg(not(feature = "jit"))]
fn compiler_for(_: &Options) -> Option<MakeTier> {
    None
}
