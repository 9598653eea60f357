//! ECDSA and ECDH on the NIST curves, and Ed25519.
//!
//! A secret is a string of the curve's size, a point is in SEC 1's form, and a signature is its two halves joined.
//! What is not valid gives `nil`.

use getrandom::SysRng;
use inlay_corelib::library::prelude::*;
use p256::ecdsa::signature::hazmat::{PrehashSigner, PrehashVerifier};
use p256::elliptic_curve::Generate;
use p256::elliptic_curve::sec1::ToSec1Point;
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};

use crate::hash::NANOSECONDS_PER_BYTE;
use crate::maybe_binary;

const NANOSECONDS: usize = 300_000;

pub static FUNCTIONS: &[MethodRow] = &[
    method!("generate", generate).singleton(),
    method!("public_point", public_point).singleton(),
    method!("convert_point", convert_point).singleton(),
    method!("sign", sign).singleton(),
    method!("verify", verify).singleton(),
    method!("derive", derive).singleton(),
];

type Bytes = Option<Vec<u8>>;
type Verify = fn(point: &[u8], signature: &[u8], text: &[u8]) -> Option<()>;

struct Curve {
    generate: fn() -> Bytes,
    public_point: fn(secret: &[u8]) -> Bytes,
    convert_point: fn(point: &[u8], compresses: bool) -> Bytes,
    sign: fn(secret: &[u8], text: &[u8]) -> Bytes,
    verify: Verify,
    derive: fn(secret: &[u8], point: &[u8]) -> Bytes,
}

/// These sign a digest.
macro_rules! nist {
    ($crate_name:ident) => {{
        use $crate_name::ecdsa::{Signature, SigningKey, VerifyingKey};
        use $crate_name::{PublicKey, SecretKey, ecdh};
        Curve {
            generate: || Some(SecretKey::try_generate_from_rng(&mut SysRng).ok()?.to_bytes().to_vec()),
            public_point: |secret| {
                Some(SecretKey::from_slice(secret).ok()?.public_key().to_sec1_point(false).as_bytes().to_vec())
            },
            convert_point: |point, compresses| {
                Some(PublicKey::from_sec1_bytes(point).ok()?.to_sec1_point(compresses).as_bytes().to_vec())
            },
            sign: |secret, digest| {
                let signature: Signature = SigningKey::from_slice(secret).ok()?.sign_prehash(digest).ok()?;
                Some(signature.to_bytes().to_vec())
            },
            verify: |point, signature, digest| {
                let signature = Signature::from_slice(signature).ok()?;
                VerifyingKey::from_sec1_bytes(point).ok()?.verify_prehash(digest, &signature).ok()
            },
            derive: |secret, point| {
                let (secret, point) = (SecretKey::from_slice(secret).ok()?, PublicKey::from_sec1_bytes(point).ok()?);
                Some(ecdh::diffie_hellman(secret.to_nonzero_scalar(), point.as_affine()).raw_secret_bytes().to_vec())
            },
        }
    }};
}

/// This signs the message itself.
const EDWARDS: Curve = Curve {
    generate: || {
        let mut seed = vec![0; 32];
        getrandom::fill(&mut seed).ok()?;
        Some(seed)
    },
    public_point: |seed| Some(Ed25519KeyPair::from_seed_unchecked(seed).ok()?.public_key().as_ref().to_vec()),
    convert_point: |point, _| (point.len() == 32).then(|| point.to_vec()),
    sign: |seed, text| Some(Ed25519KeyPair::from_seed_unchecked(seed).ok()?.sign(text).as_ref().to_vec()),
    verify: |point, signature, text| UnparsedPublicKey::new(&ED25519, point).verify(text, signature).ok(),
    derive: |_, _| None,
};

/// The curve called `name`, once one operation on it has been charged for.
fn charged(cx: &Cx<'_>, name: Str<'_>) -> Result<Curve> {
    cx.work(NANOSECONDS)?;
    match name.bytes(cx) {
        b"prime256v1" => Ok(nist!(p256)),
        b"secp384r1" => Ok(nist!(p384)),
        b"secp521r1" => Ok(nist!(p521)),
        b"ED25519" => Ok(EDWARDS),
        _ => Err(cx.not_implemented(format!("the curve {}", name.text(cx)))),
    }
}

/// `Curve.generate(curve) -> String`
fn generate<'s>(cx: &mut Cx<'s>, _: Value<'s>, curve: Str<'s>) -> Result<Option<Str<'s>>> {
    maybe_binary(cx, (charged(cx, curve)?.generate)())
}

/// `Curve.public_point(curve, secret) -> String`
fn public_point<'s>(cx: &mut Cx<'s>, _: Value<'s>, curve: Str<'s>, secret: Str<'s>) -> Result<Option<Str<'s>>> {
    maybe_binary(cx, (charged(cx, curve)?.public_point)(secret.bytes(cx)))
}

/// `Curve.convert_point(curve, point, compresses) -> String`
fn convert_point<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    curve: Str<'s>,
    point: Str<'s>,
    compresses: bool,
) -> Result<Option<Str<'s>>> {
    maybe_binary(cx, (charged(cx, curve)?.convert_point)(point.bytes(cx), compresses))
}

/// `Curve.sign(curve, secret, text) -> String`
fn sign<'s>(cx: &mut Cx<'s>, _: Value<'s>, curve: Str<'s>, secret: Str<'s>, text: Str<'s>) -> Result<Option<Str<'s>>> {
    cx.work(text.len(cx) * 2 * NANOSECONDS_PER_BYTE)?;
    maybe_binary(cx, (charged(cx, curve)?.sign)(secret.bytes(cx), text.bytes(cx)))
}

/// `Curve.verify(curve, point, signature, text) -> true or false`
fn verify<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    curve: Str<'s>,
    point: Str<'s>,
    signature: Str<'s>,
    text: Str<'s>,
) -> Result<bool> {
    cx.work(text.len(cx) * NANOSECONDS_PER_BYTE)?;
    Ok((charged(cx, curve)?.verify)(point.bytes(cx), signature.bytes(cx), text.bytes(cx)).is_some())
}

/// `Curve.derive(curve, secret, point) -> String`
fn derive<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    curve: Str<'s>,
    secret: Str<'s>,
    point: Str<'s>,
) -> Result<Option<Str<'s>>> {
    maybe_binary(cx, (charged(cx, curve)?.derive)(secret.bytes(cx), point.bytes(cx)))
}
