//! References to objects: untyped, of a fixed layout, and as the views that core methods hold.

use std::ops::Deref;
use std::ptr::NonNull;

use inlay_heap::Slot;

use super::header::{Header, Kind};
use crate::value::{ClassId, Raw, Value};

/// A raw reference to an object of any kind.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Obj(pub Slot);

impl Obj {
    /// Call it when elements of a spilled array or hash change places with no `touch`. A compaction in steps then no
    /// longer trusts what it noted of their places.
    #[inline(always)]
    pub(crate) fn note_rearranged(self) {
        self.update_header(|header| header.with(Header::IS_REARRANGED, true));
    }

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
        pub struct $name<'a>(pub(crate) $crate::object::Obj, std::marker::PhantomData<&'a ()>);

        impl<'a> $name<'a> {
            #[inline(always)]
            pub(crate) fn wrap(object: $crate::object::Obj) -> Self {
                debug_assert!(object.kind() == $crate::object::Kind::$kind);
                $name(object, std::marker::PhantomData)
            }

            #[inline(always)]
            pub fn value(self) -> $crate::value::Value<'a> {
                self.0.value()
            }
        }

        impl<'a: 'b, 'b> From<$name<'a>> for $crate::value::Value<'b> {
            #[inline(always)]
            fn from(view: $name<'a>) -> Self {
                view.value()
            }
        }

        impl<'a> $crate::value::Value<'a> {
            #[inline(always)]
            pub fn $cast(self) -> Option<$name<'a>> {
                self.of_kind($crate::object::Kind::$kind).map($name::wrap)
            }
        }
    };
}

pub(crate) use view;
