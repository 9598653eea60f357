//! RSA. Numbers come and go as big-endian strings, and an operation that fails gives `nil`.

use getrandom::SysRng;
use inlay_corelib::library::prelude::*;
use rsa::traits::{PaddingScheme, PrivateKeyParts, PublicKeyParts};
use rsa::{BoxedUint, Oaep, Pkcs1v15Encrypt, Pkcs1v15Sign, PrivateKey, Pss, PublicKey, hazmat};
use sha1::Sha1;
use sha2::{Sha256, Sha384, Sha512};

use crate::{binaries, maybe_binary};

const SMALLEST_BITS: usize = 512;
const LARGEST_BITS: usize = 16_384;

pub static METHODS: &[MethodRow] = &[
    method!("generate", generate).singleton(),
    method!("from", from_numbers).singleton(),
    method!("sign", sign),
    method!("verify", verify),
    method!("sign_pss", sign_pss),
    method!("verify_pss", verify_pss),
    method!("pkcs1", pkcs1),
    method!("oaep", oaep),
    method!("unpadded", unpadded),
];

struct Key {
    public: PublicKey,
    private: Option<PrivateKey>,
}

/// Evaluates `$body` with `$hash` as the type of the hash function called `$name`.
macro_rules! with_hash {
    ($cx:ident, $name:expr, $hash:ident => $body:expr) => {
        with_hash!($cx, $name, $hash => $body; b"SHA1" Sha1, b"SHA256" Sha256, b"SHA384" Sha384, b"SHA512" Sha512)
    };
    ($cx:ident, $name:expr, $hash:ident => $body:expr; $($text:literal $type:ty),*) => {
        match $name.bytes($cx) {
            $($text => {
                type $hash = $type;
                $body
            })*
            _ => return Err($cx.not_implemented(format!("RSA padding with {}", $name.text($cx)))),
        }
    };
}

fn number(bytes: &[u8]) -> Option<BoxedUint> {
    (1..=LARGEST_BITS / 8).contains(&bytes.len()).then(|| BoxedUint::from_be_slice_vartime(bytes))
}

/// The key of `this`, once an operation with it has been charged for.
fn charged<'c>(cx: &'c Cx<'_>, this: Record<'_>, is_private: bool) -> Result<&'c Key> {
    let key = this.payload::<Key>(cx).ok_or_else(|| cx.type_error("uninitialized key"))?;
    let size = key.public.size();
    cx.work(if is_private { size.pow(3) / 8 } else { size.pow(2) * 2 })?;
    Ok(key)
}

/// `Rsa.generate(bits, exponent) -> [n, e, d, p, q]`
fn generate<'s>(cx: &mut Cx<'s>, _: Value<'s>, bits: i64, exponent: i64) -> Result<Option<Vec<Str<'s>>>> {
    let (bits, exponent) = (bits as usize, exponent as u64);
    let is_exponent_usable = exponent % 2 == 1 && (3..=PublicKey::MAX_PUB_EXPONENT).contains(&exponent);
    if !(SMALLEST_BITS..=LARGEST_BITS).contains(&bits) || !is_exponent_usable {
        return Ok(None);
    }
    cx.work((bits / 8).pow(4) / 32)?;
    let Ok(key) = PrivateKey::new_with_exp_unchecked(&mut SysRng, bits, exponent.into()) else { return Ok(None) };
    let numbers = [key.n().as_ref(), key.e(), key.d()].into_iter().chain(key.primes().iter().map(AsRef::as_ref));
    binaries(cx, numbers.map(BoxedUint::to_be_bytes)).map(Some)
}

/// `Rsa.from(n, e, d = nil, *primes) -> Rsa`
fn from_numbers<'s>(cx: &mut Cx<'s>, class: Module<'s>, numbers: Rest<'s>) -> Result<Option<Record<'s>>> {
    let parse = |value: &Value<'_>| number(value.as_str()?.bytes(cx));
    let Some(key) = numbers.iter().map(parse).collect::<Option<Vec<_>>>().and_then(|numbers| assemble(&numbers)) else {
        return Ok(None);
    };
    let size = key.public.size();
    cx.work(size.pow(2) * 8)?;
    let record = cx.record(class.id(), &[], key)?;
    record.count_payload_bytes(cx, size * 16);
    Ok(Some(record))
}

fn assemble(numbers: &[BoxedUint]) -> Option<Key> {
    let [n, e, secrets @ ..] = numbers else { return None };
    let public = PublicKey::new_with_size_limits(n.clone(), e.clone(), SMALLEST_BITS..=LARGEST_BITS).ok()?;
    let private = match secrets {
        [] => None,
        [d, primes @ ..] => Some(PrivateKey::from_components(n.clone(), e.clone(), d.clone(), primes.to_vec()).ok()?),
    };
    Some(Key { public, private })
}

/// `sign(digest_info) -> String`, with the padding of PKCS #1 1.5.
fn sign<'s>(cx: &mut Cx<'s>, this: Record<'s>, info: Str<'s>) -> Result<Option<Str<'s>>> {
    let Some(key) = &charged(cx, this, true)?.private else { return Ok(None) };
    maybe_binary(cx, key.sign_with_rng(&mut SysRng, Pkcs1v15Sign::new_unprefixed(), info.bytes(cx)).ok())
}

/// `verify(signature, digest_info) -> true or false`
fn verify<'s>(cx: &mut Cx<'s>, this: Record<'s>, signature: Str<'s>, info: Str<'s>) -> Result<bool> {
    let (key, signature) = (&charged(cx, this, false)?.public, signature.bytes(cx));
    Ok(signature.len() == key.size() && key.verify(Pkcs1v15Sign::new_unprefixed(), info.bytes(cx), signature).is_ok())
}

/// `sign_pss(hash, digest, salt_length) -> String`
fn sign_pss<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    hash: Str<'s>,
    digest: Str<'s>,
    salt: i64,
) -> Result<Option<Str<'s>>> {
    let (Some(key), Ok(salt)) = (&charged(cx, this, true)?.private, u16::try_from(salt)) else { return Ok(None) };
    let signature = with_hash!(cx, hash, H => {
        key.sign_with_rng(&mut SysRng, Pss::<H>::new_with_salt(salt.into()), digest.bytes(cx))
    });
    maybe_binary(cx, signature.ok())
}

/// `verify_pss(signature, hash, digest, salt_length = any) -> true or false`
fn verify_pss<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    signature: Str<'s>,
    hash: Str<'s>,
    digest: Str<'s>,
    salt: Option<i64>,
) -> Result<bool> {
    let (key, signature) = (&charged(cx, this, false)?.public, signature.bytes(cx));
    let Ok(salt) = salt.map(u16::try_from).transpose() else { return Ok(false) };
    Ok(with_hash!(cx, hash, H => {
        let mut scheme = Pss::<H>::new();
        scheme.salt_len = salt.map(usize::from);
        signature.len() == key.size() && key.verify(scheme, digest.bytes(cx), signature).is_ok()
    }))
}

fn crypt(key: &Key, padding: impl PaddingScheme, text: &[u8], decrypts: bool) -> Option<Vec<u8>> {
    if decrypts {
        key.private.as_ref()?.decrypt_blinded(&mut SysRng, padding, text).ok()
    } else {
        key.public.encrypt(&mut SysRng, padding, text).ok()
    }
}

/// `pkcs1(text, decrypts) -> String`
fn pkcs1<'s>(cx: &mut Cx<'s>, this: Record<'s>, text: Str<'s>, decrypts: bool) -> Result<Option<Str<'s>>> {
    maybe_binary(cx, crypt(charged(cx, this, decrypts)?, Pkcs1v15Encrypt, text.bytes(cx), decrypts))
}

/// `oaep(text, decrypts, hash, mask_hash, label) -> String`
fn oaep<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    text: Str<'s>,
    decrypts: bool,
    hash: Str<'s>,
    mask_hash: Str<'s>,
    label: Str<'s>,
) -> Result<Option<Str<'s>>> {
    let (key, text, label) = (charged(cx, this, decrypts)?, text.bytes(cx), label.bytes(cx));
    let output = match (hash.bytes(cx), mask_hash.bytes(cx)) {
        (b"SHA256", b"SHA1") => crypt(key, Oaep::<Sha256, Sha1>::new_with_mgf_hash_and_label(label), text, decrypts),
        (one, other) if one != other => return Err(cx.not_implemented("OAEP with these two hash functions")),
        _ => with_hash!(cx, hash, H => crypt(key, Oaep::<H>::new_with_label(label), text, decrypts)),
    };
    maybe_binary(cx, output)
}

/// `unpadded(text, is_private) -> String`: the bare operation, on a text of the key's size.
fn unpadded<'s>(cx: &mut Cx<'s>, this: Record<'s>, text: Str<'s>, is_private: bool) -> Result<Option<Str<'s>>> {
    maybe_binary(cx, exponentiate(charged(cx, this, is_private)?, text.bytes(cx), is_private))
}

fn exponentiate(key: &Key, text: &[u8], is_private: bool) -> Option<Vec<u8>> {
    let input = BoxedUint::from_be_slice(text, key.public.n_bits_precision()).ok()?;
    if text.len() != key.public.size() || input >= *key.public.n().as_ref() {
        return None;
    }
    let output = if is_private {
        hazmat::rsa_decrypt_and_check(key.private.as_ref()?, Some(&mut SysRng), &input)
    } else {
        hazmat::rsa_encrypt(&key.public, &input)
    };
    let bytes = output.ok()?.to_be_bytes();
    Some(bytes[bytes.len().checked_sub(text.len())?..].to_vec())
}
