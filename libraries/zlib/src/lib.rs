//! The library `zlib`. Rust has the checksums, and a codec that makes one piece of output at a time. The streams and
//! the gzip format are in Ruby, so that limits and other threads get their turn between two pieces.

#![forbid(unsafe_code)]

mod checksums;
mod codec;

use inlay_corelib::library::prelude::*;

pub static LIBRARY: Library = Library {
    symbols: &[],
    features: &[
        feature!(opaque "zlib").defining(CLASSES),
        feature!(opaque "zlib/streams"),
        feature!(opaque "zlib/gzip_file"),
        feature!(opaque "zlib/gzip_reader"),
        feature!(opaque "zlib/gzip_writer"),
    ],
};

static CLASSES: &[Definition] =
    &[Definition::module("Zlib", &[checksums::METHODS]), Definition::records("Zlib::Codec", &[codec::METHODS])];
