//! The Rust value in an instance of a host class.

use std::any::{TypeId, type_name};
use std::sync::Arc;

use inlay_vm::{Cx, Module, Place, Record, Result, Unavailable, Value as Pinned};

use crate::convert::{Budget, by_making, by_reading};
use crate::names::Known;
use crate::{FromRuby, HostType, IntoRuby, panics};

/// An instance's payload.
pub(crate) struct Data<T> {
    /// A running method shares it, so that initializing the object again cannot free it. It is absent only in `drop`.
    place: Option<Arc<Place<T>>>,
    /// What the value points to, and how much that was when it was last asked.
    size: Option<fn(&T) -> usize>,
    counted: usize,
}

impl<T> Drop for Data<T> {
    fn drop(&mut self) {
        // This runs in the middle of a sweep, which must not be unwound.
        let _ = panics::catch(|| drop(self.place.take()));
    }
}

impl<T: Clone> Data<T> {
    /// The payload for a copy of an image.
    pub fn copy(&self) -> Option<Data<T>> {
        let value = self.place.as_ref()?.read().ok()?.get().clone();
        Some(Data { place: Some(Arc::new(Place::new(value))), size: self.size, counted: self.counted })
    }
}

pub(crate) fn class_of<'s, T: HostType>(cx: &Cx<'s>) -> Result<Module<'s>> {
    let class = cx.state::<Known>().types.iter().find(|known| known.id == TypeId::of::<T>()).map(|known| known.class);
    class.map(|id| cx.module(id)).ok_or_else(|| cx.type_error(format!("no class is defined for {}", type_name::<T>())))
}

pub(crate) fn place_of<T: HostType>(cx: &Cx<'_>, object: Pinned<'_>) -> Result<Arc<Place<T>>> {
    let place = object.as_record().and_then(|record| record.payload::<Data<T>>(cx)?.place.clone());
    place.ok_or_else(|| mismatch::<T>(cx, object))
}

fn mismatch<T: HostType>(cx: &Cx<'_>, object: Pinned<'_>) -> inlay_vm::Error {
    match class_of::<T>(cx) {
        Ok(class) if cx.is_a(object, class) => cx.type_error(format!("uninitialized {}", class.name_text(cx))),
        Ok(class) => cx.conversion_error(object, &class.name_text(cx)),
        Err(error) => error,
    }
}

/// The guard of a borrow, or the exception for one that cannot be made.
pub(crate) fn borrowed<T: HostType, Guard>(
    cx: &Cx<'_>,
    attempt: std::result::Result<Guard, Unavailable>,
) -> Result<Guard> {
    let problem = match attempt {
        Ok(guard) => return Ok(guard),
        Err(Unavailable::InUse) => "is already in use",
        Err(Unavailable::Returned) => "was lent by the host, and its scope has ended",
    };
    Err(cx.runtime_error(format!("this {} {problem}", class_of::<T>(cx)?.name_text(cx))))
}

fn record_of<'s>(cx: &Cx<'_>, object: Pinned<'s>) -> Result<Record<'s>> {
    object.as_record().ok_or_else(|| cx.type_error("the object cannot hold a host's value"))
}

pub(crate) fn fill<'s, T: HostType>(cx: &mut Cx<'s>, object: Pinned<'s>, value: T) -> Result<Pinned<'s>> {
    let record = record_of(cx, object)?;
    let known = cx.state::<Known>();
    let size = known.types.iter().find(|known| known.id == TypeId::of::<T>()).and_then(|known| known.size.as_ref());
    let size = size.and_then(|size| size.downcast_ref().copied());
    drop(known);
    record.set_payload(cx, Data { place: Some(Arc::new(Place::new(value))), size, counted: 0 })?;
    record.count_payload_bytes(cx, size_of::<Place<T>>());
    measure::<T>(cx, object);
    Ok(object)
}

/// Has `object` stand for the host's data, even if a script has frozen it.
pub(crate) fn lend<T: HostType>(cx: &mut Cx<'_>, object: Pinned<'_>, place: Arc<Place<T>>) -> Result<()> {
    if !cx.is_a(object, class_of::<T>(cx)?) {
        return Err(mismatch::<T>(cx, object));
    }
    let record = record_of(cx, object)?;
    match record.payload_mut::<Data<T>>(cx) {
        Some(data) => (data.place, data.size) = (Some(place), None),
        None => record.set_payload(cx, Data { place: Some(place), size: None, counted: 0 })?,
    }
    Ok(())
}

/// Counts what the value in `object` points to now, if its class can tell.
#[inline]
pub(crate) fn measure<T: HostType>(cx: &mut Cx<'_>, object: Pinned<'_>) {
    let Some(record) = object.as_record() else { return };
    let Some(Data { place: Some(place), size: Some(size), counted }) = record.payload_mut::<Data<T>>(cx) else {
        return;
    };
    let Ok(now) = place.read().map(|value| size(value.get()).min(isize::MAX as usize >> 16)) else { return };
    let before = std::mem::replace(counted, now);
    if now > before {
        record.count_payload_bytes(cx, now - before);
    } else {
        record.discount_payload_bytes(cx, before - now);
    }
}

impl<T: HostType> IntoRuby for T {
    by_making!();

    fn make<'s>(self, cx: &mut Cx<'s>) -> Result<Pinned<'s>> {
        let object = cx.allocate(class_of::<T>(cx)?)?;
        fill(cx, object, self)
    }
}

impl<T: HostType + Clone> FromRuby for T {
    by_reading!();

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, _: &mut Budget) -> Result<Self> {
        let place = place_of::<T>(cx, value)?;
        borrowed::<T, _>(cx, place.read()).map(|guard| guard.get().clone())
    }
}
