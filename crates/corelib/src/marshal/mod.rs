//! Marshal, in Ruby's own format 4.8.
//!
//! Invariant: loading trusts no length in its data. Memory grows only as bytes arrive.

mod builtin;
mod dump;
mod load;
mod load_objects;
pub mod number;
mod source;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&METHODS];

static METHODS: Topic = Topic::new(
    class::MARSHAL,
    &[
        method!("dump", dump::dump).module_function(),
        method!("load", load::load).singleton(),
        method!("restore", load::load).singleton(),
    ],
)
.constants(&[constant!("MAJOR_VERSION", |_| Ok(VERSION[0])), constant!("MINOR_VERSION", |_| Ok(VERSION[1]))]);

const VERSION: [u8; 2] = [4, 8];

/// The byte that starts each kind of entry.
mod tag {
    pub const NIL: u8 = b'0';
    pub const TRUE: u8 = b'T';
    pub const FALSE: u8 = b'F';
    pub const SMALL: u8 = b'i';
    pub const BIG: u8 = b'l';
    pub const FLOAT: u8 = b'f';
    pub const SYMBOL: u8 = b':';
    pub const STRING: u8 = b'"';
    pub const REGEXP: u8 = b'/';
    pub const ARRAY: u8 = b'[';
    pub const HASH: u8 = b'{';
    pub const HASH_WITH_DEFAULT: u8 = b'}';
    pub const STRUCT: u8 = b'S';
    pub const OBJECT: u8 = b'o';
    pub const CLASS: u8 = b'c';
    pub const MODULE: u8 = b'm';
    pub const CLASS_OR_MODULE: u8 = b'M';
    /// What `_dump` gave.
    pub const USER_BYTES: u8 = b'u';
    /// What `marshal_dump` gave.
    pub const USER_OBJECT: u8 = b'U';
    /// An object of a C extension.
    pub const DATA: u8 = b'd';
    /// The number of an earlier object.
    pub const LINK: u8 = b'@';
    /// The number of an earlier symbol.
    pub const SYMBOL_LINK: u8 = b';';
    /// Variables follow the next entry.
    pub const WITH_VARIABLES: u8 = b'I';
    /// A module that the next entry is extended with.
    pub const EXTENDED: u8 = b'e';
    /// The subclass that the next string, regexp, array or hash is of.
    pub const SUBCLASS: u8 = b'C';
}

type Variables<'s> = Vec<(Sym, Value<'s>)>;

fn needs_io(cx: &Cx<'_>) -> Error {
    cx.type_error("instance of IO needed")
}
