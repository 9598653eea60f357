//! The `date` and `time` libraries. The calendar is in Ruby. Formats, timestamps and zones are in Rust.

#![forbid(unsafe_code)]

mod format;
mod reader;
mod template;
mod timestamp;
mod zones;

use inlay_corelib::library::prelude::*;

pub static LIBRARY: Library = Library {
    symbols: &["__year_fields", "cwday", "cweek", "cwyear", "leftover", "sec_fraction", "seconds", "wnum0", "wnum1"],
    features: &[
        feature!(opaque "date").defining(CLASSES),
        feature!(opaque "date/creation"),
        feature!(opaque "date/date_time"),
        feature!(opaque "date/day_count"),
        feature!(opaque "date/fields"),
        feature!(opaque "date/formats"),
        feature!(opaque "date/guess"),
        feature!("date/infinity"),
        feature!(opaque "date/reading"),
        feature!(opaque "date/standards"),
        feature!("time"),
    ],
};

static CLASSES: &[Definition] = &[Definition::class("Date", &[]), Definition::module("Date::Native", &[NATIVE])];

static NATIVE: &[MethodRow] = &[
    method!("format", format::format).singleton(),
    method!("strptime", template::strptime).singleton(),
    method!("timestamp", timestamp::timestamp).singleton(),
    method!("offset", zones::offset_of).singleton(),
];
