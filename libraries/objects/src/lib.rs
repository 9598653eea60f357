//! The small libraries about objects: `delegate`, `forwardable`, `objspace` and `singleton`.

#![forbid(unsafe_code)]

mod objspace;

use inlay_corelib::library::prelude::*;

pub static LIBRARY: Library = Library {
    symbols: &[],
    features: &[
        feature!("delegate"),
        feature!("forwardable"),
        feature!("objspace").defining(&[Definition::module("ObjectSpace", &[objspace::METHODS])]),
        feature!("objspace/trace"),
        feature!("singleton"),
    ],
};
