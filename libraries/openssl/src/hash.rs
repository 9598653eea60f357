//! The hash functions by name, and the running state of a hash or an HMAC.

use hkdf::{GenericHkdf, HmacImpl};
use hmac::digest::common::BlockSizeUser;
use hmac::digest::{Digest, FixedOutput, KeyInit, Update};
use hmac::{Hmac, SimpleHmac};
use inlay_corelib::library::prelude::*;

use crate::{binary, failure, kdf};

/// The bytes that are hashed between two looks at the clock.
const CHUNK: usize = 1 << 20;
pub const NANOSECONDS_PER_BYTE: usize = 2;

pub static METHODS: &[MethodRow] = &[
    method!("start", start).singleton(),
    method!("update", update),
    method!("result", result),
    method!("copy", copy),
    method!("block_length", block_length),
];

trait Running: Send {
    fn add(&mut self, bytes: &[u8]);
    fn result(&self) -> Vec<u8>;
    fn copy(&self) -> Box<dyn Running>;
}

impl<T: Update + FixedOutput + Clone + Send + 'static> Running for T {
    fn add(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }

    fn result(&self) -> Vec<u8> {
        self.clone().finalize_fixed().to_vec()
    }

    fn copy(&self) -> Box<dyn Running> {
        Box::new(self.clone())
    }
}

/// A hash function, with all that is built on it.
pub struct Function {
    pub output_len: usize,
    pub block_len: usize,
    start: fn() -> Box<dyn Running>,
    start_mac: fn(key: &[u8]) -> Box<dyn Running>,
    pub pbkdf2: kdf::Pbkdf2,
    pub hkdf: kdf::Hkdf,
}

impl Function {
    fn of<Hash, Mac>() -> Function
    where
        Hash: Digest + BlockSizeUser + Running + 'static,
        Mac: HmacImpl + KeyInit + Update + FixedOutput + Clone + Send + 'static,
    {
        Function {
            output_len: <Hash as Digest>::output_size(),
            block_len: Hash::block_size(),
            start: || Box::new(Hash::new()),
            start_mac: |key| Box::new(<Mac as HmacImpl>::new_from_slice(key)),
            pbkdf2: kdf::run_pbkdf2::<Mac>,
            hkdf: |secret, salt, info, output| GenericHkdf::<Mac>::new(Some(salt), secret).expand(info, output).is_ok(),
        }
    }

    /// The function with a name as `OpenSSL::Digest#name` gives it.
    pub fn named(cx: &mut Cx<'_>, name: Str<'_>) -> Result<Function> {
        Ok(match name.bytes(cx) {
            b"MD5" => Self::of::<md5::Md5, Hmac<md5::Md5>>(),
            b"RIPEMD160" => Self::of::<ripemd::Ripemd160, Hmac<ripemd::Ripemd160>>(),
            b"SHA1" => Self::of::<sha1::Sha1, Hmac<sha1::Sha1>>(),
            b"SHA224" => Self::of::<sha2::Sha224, Hmac<sha2::Sha224>>(),
            b"SHA256" => Self::of::<sha2::Sha256, Hmac<sha2::Sha256>>(),
            b"SHA384" => Self::of::<sha2::Sha384, Hmac<sha2::Sha384>>(),
            b"SHA512" => Self::of::<sha2::Sha512, Hmac<sha2::Sha512>>(),
            b"SHA512-224" => Self::of::<sha2::Sha512_224, Hmac<sha2::Sha512_224>>(),
            b"SHA512-256" => Self::of::<sha2::Sha512_256, Hmac<sha2::Sha512_256>>(),
            b"SHA3-224" => Self::of::<sha3::Sha3_224, SimpleHmac<sha3::Sha3_224>>(),
            b"SHA3-256" => Self::of::<sha3::Sha3_256, SimpleHmac<sha3::Sha3_256>>(),
            b"SHA3-384" => Self::of::<sha3::Sha3_384, SimpleHmac<sha3::Sha3_384>>(),
            b"SHA3-512" => Self::of::<sha3::Sha3_512, SimpleHmac<sha3::Sha3_512>>(),
            _ => {
                let message = format!("unsupported digest algorithm: {}", name.text(cx));
                return Err(failure(cx, ["Digest", "DigestError"], message));
            }
        })
    }
}

struct Hasher {
    state: Box<dyn Running>,
    block_len: usize,
}

impl Hasher {
    /// About what the largest state takes.
    const BYTES: usize = 512;

    fn into_record<'s>(self, cx: &mut Cx<'s>, class: Module<'_>) -> Result<Record<'s>> {
        let record = cx.record(class.id(), &[], Lendable::new(self))?;
        record.count_payload_bytes(cx, Self::BYTES);
        Ok(record)
    }
}

/// `Hasher.start(name, key = nil) -> Hasher`: with a key, it is an HMAC.
fn start<'s>(cx: &mut Cx<'s>, class: Module<'s>, name: Str<'s>, key: Option<Str<'s>>) -> Result<Record<'s>> {
    let function = Function::named(cx, name)?;
    let state = match key {
        Some(key) => {
            cx.work(key.len(cx) * NANOSECONDS_PER_BYTE)?;
            (function.start_mac)(key.bytes(cx))
        }
        None => (function.start)(),
    };
    Hasher { state, block_len: function.block_len }.into_record(cx, class)
}

/// `update(string) -> self`
fn update<'s>(cx: &mut Cx<'s>, this: Record<'s>, text: Str<'s>) -> Result<Record<'s>> {
    Lendable::lend(cx, this, |cx, hasher: &mut Hasher| {
        for chunk in text.stable_bytes(cx).chunks(CHUNK) {
            cx.work(chunk.len() * NANOSECONDS_PER_BYTE)?;
            hasher.state.add(chunk);
            if chunk.len() == CHUNK {
                cx.poll()?;
            }
        }
        Ok(this)
    })
}

/// `result -> String`, which leaves the state as it is.
fn result<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Str<'s>> {
    Lendable::lend(cx, this, |cx, hasher: &mut Hasher| binary(cx, hasher.state.result()))
}

/// `copy -> Hasher`
fn copy<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Record<'s>> {
    let class = cx.class_of(this);
    Lendable::lend(cx, this, |cx, hasher: &mut Hasher| {
        Hasher { state: hasher.state.copy(), block_len: hasher.block_len }.into_record(cx, class)
    })
}

/// `block_length -> Integer`
fn block_length<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<usize> {
    Lendable::lend(cx, this, |_, hasher: &mut Hasher| Ok(hasher.block_len))
}
