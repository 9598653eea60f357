//! The typed views of objects, whose methods work through a `Cx`.

#[allow(unsafe_code)]
pub(super) mod array;
pub(super) mod hash;
pub(super) mod hash_keys;
pub(super) mod method;
pub(super) mod module;
pub(super) mod procs;
#[allow(unsafe_code)]
pub(super) mod record;
#[allow(unsafe_code)]
pub(super) mod string;
