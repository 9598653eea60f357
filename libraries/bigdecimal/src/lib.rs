//! The `bigdecimal` library, which is in Ruby but for reading numerals.

#![forbid(unsafe_code)]

mod numeral;

use inlay_corelib::library::prelude::*;

pub static LIBRARY: Library = Library {
    symbols: &[],
    features: &[
        feature!(opaque "bigdecimal"),
        feature!(opaque "bigdecimal/arithmetic"),
        feature!(opaque "bigdecimal/math"),
        feature!(opaque "bigdecimal/powers"),
        feature!(opaque "bigdecimal/reading").defining(NUMERAL),
        feature!(opaque "bigdecimal/rounding"),
        feature!(opaque "bigdecimal/series"),
        feature!(opaque "bigdecimal/settings"),
        feature!(opaque "bigdecimal/util"),
        feature!(opaque "bigdecimal/writing"),
    ],
};

static NUMERAL: &[Definition] =
    &[Definition::module("BigDecimal::Numeral", &[&[leaf!("read", numeral::read).singleton()]])];
