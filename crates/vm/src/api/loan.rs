//! Where a host object's Rust value is: in the object, or borrowed from the host for a while.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError, TryLockResult};

enum Content<T> {
    Owned(T),
    Lent(NonNull<T>),
    Returned,
}

// SAFETY: the pointer stands for a `&mut T`, which has these traits when `T` has.
unsafe impl<T: Send> Send for Content<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Content<T> {}

/// A value that is borrowed as a `RefCell`'s is. Invariant: a lent one is taken out before its loan ends.
pub struct Place<T>(RwLock<Content<T>>);

/// Why the value of a [`Place`] cannot be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unavailable {
    InUse,
    /// Its loan has ended.
    Returned,
}

pub struct PlaceRef<'a, T>(RwLockReadGuard<'a, Content<T>>);
pub struct PlaceMut<'a, T>(RwLockWriteGuard<'a, Content<T>>);

fn usable<T, Guard: std::ops::Deref<Target = Content<T>>>(attempt: TryLockResult<Guard>) -> Result<Guard, Unavailable> {
    let guard = match attempt {
        Ok(guard) => guard,
        // The host has had the panic already.
        Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
        Err(TryLockError::WouldBlock) => return Err(Unavailable::InUse),
    };
    if matches!(*guard, Content::Returned) { Err(Unavailable::Returned) } else { Ok(guard) }
}

impl<T> Place<T> {
    pub fn new(value: T) -> Place<T> {
        Place(RwLock::new(Content::Owned(value)))
    }

    pub fn read(&self) -> Result<PlaceRef<'_, T>, Unavailable> {
        usable(self.0.try_read()).map(PlaceRef)
    }

    pub fn write(&self) -> Result<PlaceMut<'_, T>, Unavailable> {
        usable(self.0.try_write()).map(PlaceMut)
    }
}

impl<T> PlaceRef<'_, T> {
    pub fn get(&self) -> &T {
        match &*self.0 {
            Content::Owned(value) => value,
            // SAFETY: the loan cannot end while this guard has the lock.
            Content::Lent(value) => unsafe { value.as_ref() },
            Content::Returned => unreachable!("no guard is made for it"),
        }
    }
}

impl<T> PlaceMut<'_, T> {
    pub fn get(&mut self) -> &mut T {
        match &mut *self.0 {
            Content::Owned(value) => value,
            // SAFETY: the loan cannot end while this guard has the lock, and no other guard has it.
            Content::Lent(value) => unsafe { value.as_mut() },
            Content::Returned => unreachable!("no guard is made for it"),
        }
    }
}

trait Recall {
    fn recall(&self);
}

impl<T> Recall for Place<T> {
    fn recall(&self) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = Content::Returned;
    }
}

/// Lends values that outlive `'env`. It is invariant in that, and only [`lending`] makes one, so it is always dropped.
pub struct Lender<'env> {
    loans: RefCell<Vec<Arc<dyn Recall>>>,
    lifetime: PhantomData<&'env mut &'env ()>,
}

impl<'env> Lender<'env> {
    pub fn lend<T: 'static>(&self, value: &'env mut T) -> Arc<Place<T>> {
        let place = Arc::new(Place(RwLock::new(Content::Lent(value.into()))));
        self.loans.borrow_mut().push(place.clone());
        place
    }
}

impl Drop for Lender<'_> {
    fn drop(&mut self) {
        self.loans.get_mut().iter().for_each(|loan| loan.recall());
    }
}

/// Runs `body`, and ends its loans however it ends.
pub fn lending<'env, R>(body: impl FnOnce(&Lender<'env>) -> R) -> R {
    body(&Lender { loans: RefCell::default(), lifetime: PhantomData })
}
