//! The layout of objects in their slots: a file for each kind, and here what all share.

pub(crate) mod array;
mod chilled;
pub(crate) mod hash;
pub(crate) mod hash_lookup;
mod header;
pub(crate) mod ivars;
pub(crate) mod number;
pub(crate) mod ordered;
pub(crate) mod record;
pub(crate) mod shape;
pub(crate) mod shared_strings;
pub(crate) mod side_table;
mod string;

use std::ops::Deref;
use std::ptr::NonNull;

use inlay_heap::{SizeClass, Slot};

pub use self::array::Array;
pub use self::hash::{Hash, HashDefault};
pub(crate) use self::header::{Header, Kind};
pub use self::record::{Range, Record};
pub use self::string::Str;
use crate::internal::*;

/// The size classes that fixed layouts need, whatever list the user chose.
pub(crate) const FIXED_SIZES: [usize; 5] = [24, 40, 64, 96, 192];

/// A raw reference to an object of any kind.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Obj(pub Slot);

impl Obj {
    #[inline(always)]
    pub fn value(self) -> Raw {
        Raw::from_bits(self.0.address() as u64)
    }

    #[inline(always)]
    pub fn header(self) -> Header {
        // SAFETY: a raw reference is used only while its object is live.
        Header(unsafe { self.0.header() })
    }

    /// Changes the header, which must keep the heap's bits and go on describing the body.
    #[inline(always)]
    pub fn update_header(self, change: impl FnOnce(Header) -> Header) {
        // SAFETY: the object is live, and every caller changes only its own flags, the detail or the class.
        unsafe { self.0.set_header(change(self.header()).0) }
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        self.header().kind()
    }

    #[inline(always)]
    pub fn class_id(self) -> ClassId {
        self.header().class()
    }

    #[inline(always)]
    pub fn is_watched(self) -> bool {
        // SAFETY: the object is live.
        unsafe { self.0.is_watched() }
    }

    pub fn slot_size(self) -> usize {
        // SAFETY: the object is live.
        unsafe { self.0.size() }
    }

    /// The first word after the header, which every slot has.
    #[inline(always)]
    pub fn body<T>(self) -> *mut T {
        self.0.word(1).cast()
    }
}

/// A struct that is the whole of an object.
///
/// # Safety
/// It must be `repr(C)`, start with the header, change only through cells, and be the only layout of its kind.
pub(crate) unsafe trait Layout {
    const KIND: Kind;
}

/// A raw reference to an object of a fixed layout.
#[repr(transparent)]
pub(crate) struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    #[inline(always)]
    pub fn object(self) -> Obj {
        // SAFETY: the pointer is not null.
        Obj(unsafe { Slot::from_address(self.0.as_ptr().expose_provenance()) })
    }

    #[inline(always)]
    pub fn value(self) -> Raw {
        self.object().value()
    }

    /// # Safety
    /// `object` must have the layout `T`.
    #[inline(always)]
    pub unsafe fn assume(object: Obj) -> Gc<T> {
        // SAFETY: a slot's address is not null.
        Gc(unsafe { NonNull::new_unchecked(object.0.word(0).cast()) })
    }

    /// # Safety
    /// The object must stay live and in place for `'a`.
    #[inline(always)]
    pub unsafe fn extend<'a>(self) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: a raw reference is used only while its object is live.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Clone for Gc<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Value<'_> {
    #[inline(always)]
    pub(crate) fn of_kind(self, kind: Kind) -> Option<Obj> {
        self.object().filter(|object| object.kind() == kind)
    }

    #[inline(always)]
    pub(crate) fn cast<T: Layout>(self) -> Option<Gc<T>> {
        // SAFETY: a kind has one layout.
        self.of_kind(T::KIND).map(|object| unsafe { Gc::assume(object) })
    }
}

/// Declares a typed view: a [`Value`] that is known to be an object of one kind.
macro_rules! view {
    ($(#[$doc:meta])* $name:ident, $kind:ident, $cast:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name<'a>(pub(crate) Obj, std::marker::PhantomData<&'a ()>);

        impl<'a> $name<'a> {
            #[inline(always)]
            pub(crate) fn wrap(object: Obj) -> Self {
                debug_assert!(object.kind() == Kind::$kind);
                $name(object, std::marker::PhantomData)
            }

            #[inline(always)]
            pub fn value(self) -> Value<'a> {
                self.0.value()
            }
        }

        impl<'a: 'b, 'b> From<$name<'a>> for Value<'b> {
            #[inline(always)]
            fn from(view: $name<'a>) -> Self {
                view.value()
            }
        }

        impl<'a> Value<'a> {
            #[inline(always)]
            pub fn $cast(self) -> Option<$name<'a>> {
                self.of_kind(Kind::$kind).map($name::wrap)
            }
        }
    };
}
pub(crate) use view;

impl Vm {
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

    #[cold]
    #[inline(never)]
    fn record_store(&self, owner: Obj, value: Raw) {
        let is_large = match owner.kind() {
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
}
