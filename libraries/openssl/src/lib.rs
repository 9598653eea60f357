//! The library `openssl`, on RustCrypto and rustls.
//!
//! The Rust is a thin layer of strings in and strings out, under the private module `OpenSSL::Native`. It calls those
//! crates and charges for their work. Ruby's interface, with its objects and formats, is in `lib`.

#![forbid(unsafe_code)]

mod cipher;
mod curve;
mod hash;
mod kdf;
mod rsa_key;
mod tls;
mod watch;

use inlay_corelib::library::exports::exception::class_named;
use inlay_corelib::library::prelude::*;
use subtle::ConstantTimeEq;

pub static LIBRARY: Library = Library {
    symbols: &[],
    features: &[
        feature!("openssl"),
        feature!("openssl/asn1"),
        feature!("openssl/bn"),
        feature!("openssl/buffering"),
        feature!("openssl/cipher"),
        feature!("openssl/der"),
        feature!("openssl/digest"),
        feature!("openssl/hmac"),
        feature!("openssl/kdf"),
        feature!("openssl/native").defining(DEFINITIONS),
        feature!("openssl/oids"),
        feature!("openssl/pkey"),
        feature!("openssl/pkey/ec"),
        feature!("openssl/pkey/encryption"),
        feature!("openssl/pkey/rsa"),
        feature!("openssl/random"),
        feature!("openssl/ssl"),
        feature!("openssl/ssl/channel"),
        feature!("openssl/ssl/context"),
        feature!("openssl/ssl/server"),
        feature!("openssl/ssl/socket"),
        feature!("openssl/ssl/suites"),
        feature!("openssl/x509"),
        feature!("openssl/x509/certificate"),
        feature!("openssl/x509/extension"),
        feature!("openssl/x509/extension_factory"),
        feature!("openssl/x509/general_name"),
        feature!("openssl/x509/name"),
        feature!("openssl/x509/profile"),
        feature!("openssl/x509/request"),
        feature!("openssl/x509/signed"),
        feature!("openssl/x509/store"),
        feature!("openssl/x509/store_context"),
    ],
};

static DEFINITIONS: &[Definition] = &[
    Definition::module("OpenSSL", &[COMPARISON]),
    Definition::module("OpenSSL::Native", &[CONVERSIONS, cipher::FUNCTIONS, kdf::FUNCTIONS, tls::FUNCTIONS]),
    Definition::module("OpenSSL::Native::Curve", &[curve::FUNCTIONS]),
    Definition::records("OpenSSL::Native::Hasher", &[hash::METHODS]),
    Definition::records("OpenSSL::Native::Rsa", &[rsa_key::METHODS]),
    Definition::records("OpenSSL::Native::Settings", &[tls::settings::METHODS]),
    Definition::records("OpenSSL::Native::Tls", &[tls::METHODS]),
];

static COMPARISON: &[MethodRow] = &[method!("fixed_length_secure_compare", fixed_length_secure_compare).singleton()];

static CONVERSIONS: &[MethodRow] = &[method!("bytes", bytes).singleton(), method!("integer", integer).singleton()];

/// `OpenSSL.fixed_length_secure_compare(left, right) -> true or false`
fn fixed_length_secure_compare<'s>(cx: &mut Cx<'s>, _: Value<'s>, left: Str<'s>, right: Str<'s>) -> Result<bool> {
    if left.len(cx) != right.len(cx) {
        return Err(cx.argument_error("inputs must be of equal length"));
    }
    cx.work(left.len(cx))?;
    Ok(left.bytes(cx).ct_eq(right.bytes(cx)).into())
}

/// `Native.bytes(text) -> String`: a binary copy of whatever converts to a string.
fn bytes<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>) -> Result<Str<'s>> {
    let copy = text.copy(cx)?;
    copy.set_encoding(cx, Encoding::BINARY)?;
    Ok(copy)
}

/// `Native.integer(number) -> Integer`, of whatever converts to one.
fn integer<'s>(_: &mut Cx<'s>, _: Value<'s>, number: i64) -> Result<i64> {
    Ok(number)
}

fn binary<'s>(cx: &Cx<'s>, bytes: impl AsRef<[u8]>) -> Result<Str<'s>> {
    cx.string_in(Encoding::BINARY, bytes)
}

fn maybe_binary<'s>(cx: &Cx<'s>, bytes: Option<impl AsRef<[u8]>>) -> Result<Option<Str<'s>>> {
    bytes.map(|bytes| binary(cx, bytes)).transpose()
}

fn binaries<'s>(cx: &Cx<'s>, items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<Vec<Str<'s>>> {
    items.into_iter().map(|bytes| binary(cx, bytes)).collect()
}

/// An error of the class at `path` under `OpenSSL`.
fn failure(cx: &mut Cx<'_>, path: [&str; 2], message: impl AsRef<str>) -> Error {
    error_class(cx, path).map_or_else(|error| error, |class| cx.error(class, message))
}

fn error_class(cx: &mut Cx<'_>, [scope, name]: [&str; 2]) -> Result<ClassId> {
    let root = Module::from_value(cx, cx.registered(cx.intern(b"OpenSSL")?))?;
    let scope = root.constant(cx, cx.intern(scope.as_bytes())?)?;
    let scope = Module::from_value(cx, scope)?;
    class_named(cx, scope, cx.intern(name.as_bytes())?)
}
