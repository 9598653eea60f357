//! The hash codes that take no Ruby to work out.

use std::hash::{BuildHasher, Hasher};

use super::header::Kind;
use super::objects::Objects;
use super::reference::Obj;
use crate::value::Value;

impl Objects {
    /// A hash code that depends on which object `value` is, and not on where.
    #[inline]
    pub(crate) fn identity_hash(&self, value: Value<'_>) -> u64 {
        self.hasher.hash_one(value.object().map_or(value.key_bits(), |object| self.object_id(object)))
    }

    #[inline]
    pub(crate) fn hash_bytes(&self, bytes: &[u8]) -> u64 {
        self.lend(bytes.len());
        let mut hasher = self.hasher.build_hasher();
        hasher.write(bytes);
        hasher.finish()
    }

    /// The hash code of a string or number by its value, and of anything else by its identity.
    #[inline]
    pub(crate) fn builtin_hash(&self, value: Value<'_>) -> u64 {
        match value.object().map(Obj::kind) {
            Some(Kind::String) => value.as_str().map_or(0, |text| self.hash_bytes(text.raw_bytes(self))),
            Some(Kind::Float) => self.hasher.hash_one(value.as_float().map(f64::to_bits)),
            Some(Kind::Big) => {
                self.lend(value.as_big().map_or(0, |big| big.bits() as usize / 8));
                self.hasher.hash_one(value.as_big())
            }
            _ => self.identity_hash(value),
        }
    }
}
