//! The libraries that scripts can require.

use inlay_corelib::library::Libraries;

pub(crate) static LIBRARIES: Libraries = &[
    &inlay_bigdecimal::LIBRARY,
    &inlay_date::LIBRARY,
    &inlay_escape::LIBRARY,
    &inlay_json::LIBRARY,
    &inlay_objects::LIBRARY,
    &inlay_stringio::LIBRARY,
    &inlay_strscan::LIBRARY,
    &inlay_system::LIBRARY,
    #[cfg(feature = "digest")]
    &inlay_digest::LIBRARY,
    #[cfg(not(feature = "digest"))]
    &left_out!(
        "digest",
        ["digest", "digest/bubblebabble", "digest/md5", "digest/rmd160", "digest/sha1", "digest/sha2"]
    ),
    #[cfg(feature = "openssl")]
    &inlay_openssl::LIBRARY,
    #[cfg(not(feature = "openssl"))]
    &left_out!("openssl", ["openssl"]),
    #[cfg(feature = "sqlite3")]
    &inlay_sqlite3::LIBRARY,
    #[cfg(not(feature = "sqlite3"))]
    &left_out!("sqlite3", ["sqlite3/sqlite3_native"]),
    #[cfg(feature = "prism")]
    &inlay_prism::LIBRARY,
    #[cfg(not(feature = "prism"))]
    &left_out!("prism", ["prism", "ripper"]),
    #[cfg(feature = "socket")]
    &inlay_socket::LIBRARY,
    #[cfg(not(feature = "socket"))]
    &left_out!("socket", ["socket"]),
    #[cfg(feature = "yaml")]
    &inlay_yaml::LIBRARY,
    #[cfg(not(feature = "yaml"))]
    &left_out!("yaml", ["psych", "yaml"]),
    #[cfg(feature = "zlib")]
    &inlay_zlib::LIBRARY,
    #[cfg(not(feature = "zlib"))]
    &left_out!("zlib", ["zlib"]),
];

/// Stands in for the library of a Cargo feature that is off, so that requiring it says why it cannot be loaded.
#[allow(unused_macros, reason = "no library is left out of a default build")]
macro_rules! left_out {
    ($cargo_feature:literal, [$($name:literal),*]) => {
        inlay_corelib::library::Library {
            symbols: &[],
            features: &[$(inlay_corelib::library::Feature::new($name).with_setup(|cx| {
                let why = concat!("Inlay was built without its ", $cargo_feature, " feature");
                Err(cx.error(inlay_corelib::class::LOAD_ERROR, format!("cannot load such file -- {} ({why})", $name)))
            })),*],
        }
    };
}
#[allow(unused_imports, reason = "as for the macro")]
use left_out;
