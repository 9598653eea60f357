//! The `bigdecimal` library, which is all in Ruby.

#![forbid(unsafe_code)]

use inlay_corelib::library::prelude::*;

pub static LIBRARY: Library = Library {
    symbols: &[],
    features: &[
        feature!(opaque "bigdecimal"),
        feature!(opaque "bigdecimal/arithmetic"),
        feature!(opaque "bigdecimal/math"),
        feature!(opaque "bigdecimal/powers"),
        feature!(opaque "bigdecimal/reading"),
        feature!(opaque "bigdecimal/rounding"),
        feature!(opaque "bigdecimal/series"),
        feature!(opaque "bigdecimal/settings"),
        feature!(opaque "bigdecimal/util"),
        feature!(opaque "bigdecimal/writing"),
    ],
};
