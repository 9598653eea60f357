//! What the heap holds, object by object, for `Inlay.layout`, `ObjectSpace` and the heap report.

use super::vm::Vm;
use crate::code::Env;
use crate::gc::outside_bytes;
use crate::object::{Kind, Obj, Unpacked};
use crate::value::BASIC_OBJECT;

/// Where an object keeps its contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In its slot.
    Embedded,
    /// In a buffer outside the heap.
    Spilled,
    /// In a sparse table outside the heap.
    Table,
}

/// How one object is stored.
#[derive(Clone, Copy, Debug)]
pub struct ObjectLayout {
    /// Such as `object`, `string` or `env`.
    pub kind: &'static str,
    pub storage: Storage,
    /// The id of a plain object's shape.
    pub shape: Option<u32>,
    pub slot_bytes: usize,
    /// How much of the slot is in use, header included.
    pub used_bytes: usize,
    pub outside_bytes: usize,
}

impl ObjectLayout {
    /// Its slot, and what it owns outside the heap.
    pub fn bytes(&self) -> usize {
        self.slot_bytes + self.outside_bytes
    }
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Object => "object",
            Kind::String => "string",
            Kind::Array => "array",
            Kind::Hash => "hash",
            Kind::Range => "range",
            Kind::Float => "float",
            Kind::Big => "big_integer",
            Kind::Record | Kind::Fiber | Kind::Proc => "data",
            Kind::Class => "module",
            Kind::Frame | Kind::Env | Kind::Method | Kind::Func => "internal",
        }
    }
}

impl Obj {
    /// Whether a script could hold the object.
    pub(crate) fn is_visible(self) -> bool {
        self.kind() == Kind::Object || self.class_id() != BASIC_OBJECT
    }
}

impl Vm {
    pub(crate) fn layout(&self, object: Obj) -> ObjectLayout {
        let (value, shape) = (object.value(), object.shape());
        let storage = match object.kind() {
            Kind::Object if shape.is_none() => Storage::Table,
            _ if object.header().is_spilled() => Storage::Spilled,
            _ => Storage::Embedded,
        };
        let used_bytes = match (value.unpack(), value.cast::<Env>(), shape) {
            (_, Some(env), _) => {
                size_of::<Env>() + if storage == Storage::Embedded { size_of_val(env.variables()) } else { 0 }
            }
            _ if storage != Storage::Embedded => 16,
            (.., Some(shape)) => 8 + 8 * self.shapes.borrow().len(shape),
            (Unpacked::Str(text), ..) => 8 + text.storage(self).len(),
            (Unpacked::Array(array), ..) => 8 + 8 * array.count(),
            (Unpacked::Hash(hash), ..) => 8 + 16 * hash.count(),
            _ => object.slot_size(),
        };
        let aside =
            (object.kind() != Kind::Object).then(|| self.with_ivar_table(object, |table| table.allocated_bytes()));
        ObjectLayout {
            kind: if object.is_visible() { object.kind().name() } else { "internal" },
            storage,
            shape: shape.map(|shape| shape.0),
            slot_bytes: object.slot_size(),
            used_bytes,
            outside_bytes: outside_bytes(self, object) + aside.flatten().unwrap_or(0),
        }
    }
}
