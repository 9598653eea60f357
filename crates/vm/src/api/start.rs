//! Starting a VM.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use crate::class::{Classes, CoreLibrary};
use crate::code::Stack;
use crate::gc::release;
use crate::interp::interpret;
use crate::object::Objects;
use crate::runtime::{Options, Vm};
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
            engine: interpret,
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
