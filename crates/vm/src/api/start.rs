//! Starting a VM.

use std::cell::{Cell, OnceCell, RefCell};
use std::ptr::NonNull;

use crate::class::{Classes, CoreLibrary};
use crate::code::Stack;
use crate::gc::release;
use crate::interp::interpret;
use crate::object::Objects;
use crate::runtime::{MakeTier, Options, Vm};
use crate::value::{OBJECT, Raw};

impl Vm {
    /// A VM with `library` for its core classes. It must stay in its box, because its fibers point back at it.
    pub fn new(library: &'static CoreLibrary, options: Options) -> Box<Vm> {
        let objects = Objects::new(&options.size_classes, &library.index.symbols, release);
        let vm = Box::new(Vm {
            stack: Stack::new(options.max_depth).expect("there is address space for a stack"),
            classes: Classes::new(objects, library, options.shapes),
            collector: Default::default(),
            meter: Default::default(),
            linked: RefCell::default(),
            last_missing: Cell::default(),
            globals: RefCell::default(),
            fibers: Default::default(),
            autoloads: Default::default(),
            weak: RefCell::default(),
            recorder: options.records.then(Box::default),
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
        });
        vm.timekeeper.set(Some(NonNull::from(&*vm)));
        assert!(vm.create_builtin_classes().is_some(), "there are ids for the built-in classes");
        vm.class(OBJECT).fields.set(Some(0));
        vm.main.set(vm.new_object(vm.class(OBJECT)).value());
        vm.heap.set_stress(vm.options.gc_stress.is_some());
        vm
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
