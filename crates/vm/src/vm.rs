//! The state of one VM.
//!
//! Everything is reached through `&Vm`, with cells for what changes: fibers suspend Rust frames that hold that
//! reference. [`Vm::enter`] takes a unique one only to keep the host's calls apart.

use corosensei::stack::DefaultStack;
use inlay_heap::{Heap, SizeClasses};

use crate::api::globals::Globals;
use crate::class::ClassTable;
use crate::class::autoloads::Autoloads;
use crate::class::dependents::Dependents;
use crate::class::lookup::Recent;
use crate::fiber::Fibers;
use crate::gc::{Collector, WeakTable};
use crate::internal::*;
use crate::interp::{FastPaths, KeywordLists, Stack};
use crate::limits::Meter;
use crate::native_stack;
use crate::object::FIXED_SIZES;
use crate::object::ivars::IvarTable;
use crate::object::shape::Shapes;
use crate::object::shared_strings::SharedStrings;
use crate::object::side_table::{FIRST_OBJECT_ID, SideTable};
use crate::record::Recorder;
use crate::symbol::Symbols;

/// A call from a host that has less native stack left, or one of unknown size, runs on a stack of its own.
const LEAST_NATIVE_ROOM: usize = 192 << 10;
const OWN_NATIVE_ROOM: usize = 2 << 20;

/// How a VM stores and creates objects. A program prints the same under any of these.
#[derive(Clone, Debug)]
pub struct Options {
    pub size_classes: SizeClasses,
    /// Collect and compact at one in so many of the safepoints that follow an allocation.
    pub gc_stress: Option<u32>,
    pub opt_new: bool,
    pub inline_caches: bool,
    pub shapes: bool,
    /// Count what the caches and the collector do, for [`Cx::report`]. It slows the VM a little.
    pub records: bool,
    /// The most frames that the main fiber may have.
    pub max_depth: usize,
    /// Runs after a compaction or a large release, so that the global allocator can return what was freed.
    pub on_memory_freed: Option<fn()>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            size_classes: SizeClasses::default(),
            gc_stress: None,
            opt_new: true,
            inline_caches: true,
            shapes: true,
            records: false,
            max_depth: 20_000,
            on_memory_freed: None,
        }
    }
}

/// One Ruby world, with its own heap.
pub struct Vm {
    /// The running fiber's registers, frames and pins.
    pub(crate) stack: Stack,
    pub(crate) fast: FastPaths,
    pub(crate) heap: Heap,
    pub(crate) collector: Collector,
    pub(crate) meter: Meter,
    pub(crate) classes: RefCell<ClassTable>,
    pub(crate) shapes: RefCell<Shapes>,
    pub(crate) symbols: Symbols,
    pub(crate) dependents: RefCell<Dependents>,
    pub(crate) recent: Recent,
    pub(crate) keyword_lists: KeywordLists,
    pub(crate) globals: RefCell<Globals>,
    pub(crate) fibers: Fibers,
    pub(crate) autoloads: Autoloads,
    pub(crate) has_refinements: Cell<bool>,
    /// `Warning[:deprecated]`
    pub(crate) warns_of_deprecation: Cell<bool>,
    pub(crate) shared_strings: RefCell<SharedStrings>,
    pub(crate) side_ivars: RefCell<SideTable<IvarTable>>,
    /// What the tables in `side_ivars` have allocated.
    pub(crate) side_ivar_bytes: Cell<usize>,
    pub(crate) object_ids: RefCell<SideTable<u64>>,
    pub(crate) last_object_id: Cell<u64>,
    pub(crate) weak: RefCell<WeakTable>,
    /// Present when the options ask for a record.
    pub(crate) recorder: Option<Box<Recorder>>,
    /// `self` at the top level.
    pub(crate) main: Cell<Raw>,
    /// Values that the core library keeps by name.
    pub(crate) registry: RefCell<crate::object::ordered::Ordered<Raw>>,
    /// The core library's Rust state, one of each type.
    pub(crate) states: crate::api::States,
    pub(crate) os: inlay_os::System,
    pub(crate) hosted: crate::api::Hosted,
    pub(crate) hasher: foldhash::fast::RandomState,
    pub(crate) library: &'static CoreLibrary,
    pub(crate) options: Options,
}

impl Vm {
    /// A VM with `library` for its core classes. It must stay in its box, because its fibers point back at it.
    pub fn new(library: &'static CoreLibrary, options: Options) -> Box<Vm> {
        let size_classes = options.size_classes.and_fixed(&FIXED_SIZES).expect("a list has room for the fixed sizes");
        let vm = Box::new(Vm {
            stack: Stack::new(options.max_depth).expect("there is address space for a stack"),
            fast: FastPaths::default(),
            shapes: RefCell::new(Shapes::new(&size_classes)),
            heap: Heap::new(size_classes, crate::gc::release),
            collector: Collector::default(),
            meter: Meter::default(),
            classes: RefCell::default(),
            symbols: Symbols::new(&library.index.symbols),
            dependents: RefCell::default(),
            recent: Recent::default(),
            keyword_lists: KeywordLists::default(),
            globals: RefCell::default(),
            fibers: Fibers::default(),
            autoloads: Autoloads::default(),
            has_refinements: Cell::new(false),
            warns_of_deprecation: Cell::new(false),
            shared_strings: RefCell::default(),
            side_ivars: RefCell::default(),
            side_ivar_bytes: Cell::new(0),
            object_ids: RefCell::default(),
            last_object_id: Cell::new(FIRST_OBJECT_ID - 8),
            weak: RefCell::default(),
            recorder: options.records.then(Box::default),
            main: Cell::new(Raw::NIL),
            registry: RefCell::default(),
            states: Default::default(),
            os: inlay_os::System::default(),
            hosted: Default::default(),
            hasher: Default::default(),
            library,
            options,
        });
        assert!(vm.create_builtin_classes().is_ok(), "there are ids for the built-in classes");
        vm.class(OBJECT).fields.set(Some(0));
        vm.main.set(vm.new_object(vm.class(OBJECT)).value());
        vm.heap.set_stress(vm.options.gc_stress.is_some());
        vm
    }

    /// Runs `body` with access to the VM. An error that it leaves pending is dropped.
    pub fn enter<R>(&mut self, body: impl for<'s> FnOnce(&mut Cx<'s>) -> R) -> R {
        let room = native_stack::room();
        if room < LEAST_NATIVE_ROOM
            && let Ok(stack) = DefaultStack::new(OWN_NATIVE_ROOM)
        {
            return self.enter_on(stack, body);
        }
        self.enter_with_room(room, body)
    }

    #[cold]
    #[inline(never)]
    fn enter_on<R>(&mut self, stack: DefaultStack, body: impl for<'s> FnOnce(&mut Cx<'s>) -> R) -> R {
        native_stack::on_stack(stack, || self.enter_with_room(native_stack::room(), body))
    }

    fn enter_with_room<R>(&mut self, room: usize, body: impl for<'s> FnOnce(&mut Cx<'s>) -> R) -> R {
        self.stack.set_native_room(room);
        self.start_metering();
        let result = Cx::new(self).scope(body);
        self.stack.take_unwinding();
        self.finish_metering();
        result
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        self.end_all_fibers();
    }
}
