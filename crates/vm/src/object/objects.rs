//! The heap, with the tables that objects need beside it.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use foldhash::fast::SeedableRandomState;
use inlay_heap::{Heap, Release, SizeClass, SizeClasses};

use super::array::Array;
use super::hash::Hash;
use super::header::{Header, Kind};
use super::keywords::KeywordLists;
use super::reference::{Gc, Layout, Obj};
use super::shape::Shapes;
use super::shared_strings::SharedStrings;
use super::side_table::{FIRST_OBJECT_ID, SideTable};
use super::symbols::Symbols;
use crate::value::{Raw, StaticSymbols, Value};

/// The barrier never has a longer array scanned again, since that is done in one pause.
const MOST_RESCANNED: usize = 1024;

/// An allocation up to this size may overdraw the memory limit until the next safepoint.
pub(crate) const UNCHECKED_BYTES: usize = 16 << 10;
/// The size classes that fixed layouts need, whatever list the user chose.
const FIXED_SIZES: [usize; 5] = [24, 40, 64, 96, 192];
/// A slice of calls that each pass over less than this is still brief.
const LONG_BYTES: usize = 16 << 10;
/// How much may be lent between two readings of the clock.
const LENT_BYTES: usize = 256 << 10;

/// Watches the time that passes over long data, which no safepoint counts.
pub(crate) trait Timekeeper {
    fn watch_clock(&self) -> bool;
}

pub struct Objects {
    pub(crate) heap: Heap,
    pub(crate) shapes: RefCell<Shapes>,
    pub(crate) symbols: Symbols,
    pub(crate) keyword_lists: KeywordLists,
    pub(crate) shared_strings: RefCell<SharedStrings>,
    pub(crate) object_ids: RefCell<SideTable<u64>>,
    pub(crate) last_object_id: Cell<u64>,
    /// Classes, methods and funcs made since the last collection. A minor collection keeps them all, so that plain
    /// objects and sites need not.
    pub(crate) lasting: RefCell<Vec<Obj>>,
    pub(crate) hasher: SeedableRandomState,
    /// `Warning[:deprecated]`
    pub(crate) warns_of_deprecation: Cell<bool>,
    /// Bytes of long strings and arrays that have been lent since the clock was last read for them.
    lent: Cell<usize>,
    /// The VM, once it is in its box.
    pub(crate) timekeeper: Cell<Option<NonNull<dyn Timekeeper>>>,
}

impl Objects {
    #[inline(always)]
    pub(crate) fn new(size_classes: &SizeClasses, symbols: &'static StaticSymbols, release: Release) -> Objects {
        let size_classes = size_classes.and_fixed(&FIXED_SIZES).expect("a list has room for the fixed sizes");
        Objects {
            shapes: RefCell::new(Shapes::new(&size_classes)),
            heap: Heap::new(size_classes, release),
            symbols: Symbols::new(symbols),
            keyword_lists: KeywordLists::default(),
            shared_strings: RefCell::default(),
            object_ids: RefCell::default(),
            last_object_id: Cell::new(FIRST_OBJECT_ID - 8),
            lasting: RefCell::default(),
            hasher: SeedableRandomState::random(),
            warns_of_deprecation: Cell::new(false),
            lent: Cell::new(0),
            timekeeper: Cell::new(None),
        }
    }

    /// Notes that the caller may pass over `bytes` of memory.
    #[inline(always)]
    pub(crate) fn lend(&self, bytes: usize) {
        if bytes > LONG_BYTES {
            self.lend_much(bytes);
        }
    }

    #[cold]
    #[inline(never)]
    fn lend_much(&self, bytes: usize) {
        let lent = self.lent.take().saturating_add(bytes);
        if lent < LENT_BYTES {
            self.lent.set(lent);
        } else if let Some(timekeeper) = self.timekeeper.get() {
            // SAFETY: these objects are part of it.
            unsafe { timekeeper.as_ref() }.watch_clock();
        }
    }

    #[inline(always)]
    pub(crate) fn allocate_slot(&self, class: SizeClass, header: Header) -> Obj {
        Obj(self.heap.allocate(class, header.0))
    }

    /// The class for `bytes` of a fixed layout, at most the last of [`FIXED_SIZES`].
    #[inline]
    pub(crate) fn fixed_class(&self, bytes: usize) -> SizeClass {
        self.heap.size_classes().holding(bytes).expect("every heap has the classes for fixed layouts")
    }

    /// Moves `object` into the heap.
    #[inline]
    pub(crate) fn allocate<T: Layout>(&self, object: T) -> Gc<T> {
        self.allocate_in(self.fixed_class(size_of::<T>()), object)
    }

    /// Moves `object` into a slot of `class`, which may have room to spare after it.
    #[inline]
    pub(crate) fn allocate_in<T: Layout>(&self, class: SizeClass, object: T) -> Gc<T> {
        assert!(self.heap.size_classes().size_of(class) >= size_of::<T>());
        let slot = self.heap.allocate(class, 0);
        // SAFETY: the slot is new and large enough, and now has the layout `T`.
        let allocated: Gc<T> = unsafe {
            slot.word(0).cast::<T>().write(object);
            Gc::assume(Obj(slot))
        };
        if std::mem::needs_drop::<T>() {
            self.add_outside(allocated.object(), 0);
        }
        allocated
    }

    /// Counts memory that `owner` will give back when it is released.
    #[inline]
    pub(crate) fn add_outside(&self, owner: Obj, bytes: usize) {
        // SAFETY: the object is live, and `gc::release` handles every kind.
        unsafe { self.heap.add_outside(owner.0, bytes) }
    }

    /// The write barrier: call it when `value` is stored in `owner`.
    #[inline(always)]
    pub(crate) fn barrier(&self, owner: Obj, value: Value<'_>) {
        if owner.is_watched() && value.is_collectable() {
            self.record_store(owner, value.raw());
        }
    }

    /// The write barrier for a change of any number of references in `owner`.
    #[inline]
    pub(crate) fn touch(&self, owner: Obj) {
        if owner.header().is_spilled() {
            // If it is being scanned in pieces, the scan starts over.
            owner.value().as_array().and_then(Array::buffer).into_iter().for_each(|buffer| buffer.unscanned = 0);
            owner.value().as_hash().and_then(Hash::table).into_iter().for_each(|table| table.unscanned = 0);
        }
        // SAFETY: the object is live.
        unsafe { self.heap.remember(owner.0) }
    }

    /// Whether the next minor collection would find nothing new in `object`.
    #[inline]
    pub(crate) fn is_clean(&self, object: Obj) -> bool {
        // SAFETY: the object is live.
        unsafe { self.heap.is_clean(object.0) }
    }

    #[cold]
    #[inline(never)]
    fn record_store(&self, owner: Obj, value: Raw) {
        let is_large = match owner.kind() {
            // Keeping each stored object promotes garbage, so once that has cost as much as a scan, the scan is better.
            Kind::Array if Array::wrap(owner).count() <= self.heap.shaded().min(MOST_RESCANNED) => false,
            Kind::Array => Array::wrap(owner).is_large(),
            Kind::Hash => Hash::wrap(owner).is_large(),
            _ => false,
        };
        match (value.object(), value.as_sym()) {
            // SAFETY: the stored object is live.
            (Some(stored), _) if is_large => unsafe { self.heap.shade(stored.0) },
            (_, Some(symbol)) => self.keep_symbol(symbol),
            _ => self.touch(owner),
        }
    }

    /// Allocates an object that never moves, and that only a major collection frees.
    pub(crate) fn allocate_lasting<T: Layout>(&self, object: T) -> Gc<T> {
        let allocated = self.allocate(object);
        self.lasting.borrow_mut().push(allocated.object());
        allocated
    }
}
