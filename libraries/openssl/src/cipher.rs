//! AES and ChaCha20. These functions keep no state: `OpenSSL::Cipher` tells them how far a message has come.

use aes::cipher::consts::{U8, U12, U16, U32};
use aes::cipher::{
    Array as Bytes, BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, KeyInit, KeyIvInit,
    StreamCipher, StreamCipherSeek,
};
use aes::{Aes128, Aes192, Aes256, Block};
use aes_gcm::{AeadInOut, AesGcm};
use chacha20::ChaCha20;
use chacha20poly1305::ChaCha20Poly1305;
use inlay_corelib::library::prelude::*;

use crate::{binary, failure};

const NANOSECONDS_PER_BYTE: usize = 1;
/// ChaCha20-Poly1305 spends its first block on the authenticator's key.
const CHACHA_BLOCK: u64 = 64;

pub static FUNCTIONS: &[MethodRow] =
    &[method!("blocks", blocks).singleton(), method!("stream", stream).singleton(), method!("tag", tag).singleton()];

/// Calls a function that is generic over AES, for the size of `key`.
macro_rules! by_key_size {
    ($function:ident($key:ident $(, $argument:expr)*)) => {
        match $key.len() {
            16 => $function::<Aes128>($key $(, $argument)*),
            24 => $function::<Aes192>($key $(, $argument)*),
            _ => $function::<Aes256>($key $(, $argument)*),
        }
    };
}

trait Aes: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt + KeyInit {}
impl<A: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt + KeyInit> Aes for A {}

/// Runs `change` on a copy of `text`, and gives that copy and its answer.
fn on_copy<'s, R>(
    cx: &mut Cx<'s>,
    text: Str<'_>,
    change: impl FnOnce(&Cx<'s>, &mut [u8]) -> Option<R>,
) -> Result<(Str<'s>, R)> {
    cx.work(text.len(cx) * NANOSECONDS_PER_BYTE)?;
    let mut answer = None;
    let copy = cx.string_with(Encoding::BINARY, text.len(cx), |copy| {
        copy.copy_from_slice(text.bytes(cx));
        answer = change(cx, copy);
    })?;
    match answer {
        Some(answer) => Ok((copy, answer)),
        None => Err(failure(cx, ["Cipher", "CipherError"], "cipher operation failed")),
    }
}

/// `Native.blocks(key, iv, text, encrypts) -> String`: whole blocks in CBC, or in ECB if `iv` is empty.
fn blocks<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    key: Str<'s>,
    iv: Str<'s>,
    text: Str<'s>,
    encrypts: bool,
) -> Result<Str<'s>> {
    let (output, ()) = on_copy(cx, text, |cx, text| {
        let (key, (blocks, _)) = (key.bytes(cx), Block::slice_as_chunks_mut(text));
        by_key_size!(apply_to_blocks(key, iv.bytes(cx), blocks, encrypts))
    })?;
    Ok(output)
}

fn apply_to_blocks<A: Aes>(key: &[u8], iv: &[u8], blocks: &mut [Block], encrypts: bool) -> Option<()> {
    match (iv.is_empty(), encrypts) {
        (true, true) => A::new_from_slice(key).ok()?.encrypt_blocks(blocks),
        (true, false) => A::new_from_slice(key).ok()?.decrypt_blocks(blocks),
        (false, true) => cbc::Encryptor::<A>::new_from_slices(key, iv).ok()?.encrypt_blocks(blocks),
        (false, false) => cbc::Decryptor::<A>::new_from_slices(key, iv).ok()?.decrypt_blocks(blocks),
    }
    Some(())
}

/// `Native.stream(mode, key, iv, offset, text) -> String`: the part of a message that starts at `offset`.
fn stream<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    mode: Str<'s>,
    key: Str<'s>,
    iv: Str<'s>,
    offset: i64,
    text: Str<'s>,
) -> Result<Str<'s>> {
    let (output, ()) = on_copy(cx, text, |cx, text| {
        let (key, iv, offset) = (key.bytes(cx), iv.bytes(cx), u64::try_from(offset).ok()?);
        match mode.bytes(cx) {
            b"CTR" => by_key_size!(ctr_stream(key, iv, offset, text)),
            b"GCM" => by_key_size!(gcm_stream(key, iv, offset, text)),
            _ => apply_stream::<ChaCha20>(key, iv, offset + CHACHA_BLOCK, text),
        }
    })?;
    Ok(output)
}

fn apply_stream<S>(key: &[u8], iv: &[u8], offset: u64, text: &mut [u8]) -> Option<()>
where
    S: KeyIvInit + StreamCipher + StreamCipherSeek,
{
    let mut stream = S::new_from_slices(key, iv).ok()?;
    stream.try_seek(offset).ok()?;
    stream.try_apply_keystream(text).ok()
}

fn ctr_stream<A: Aes>(key: &[u8], iv: &[u8], offset: u64, text: &mut [u8]) -> Option<()> {
    apply_stream::<ctr::Ctr128BE<A>>(key, iv, offset, text)
}

/// aes-gcm takes only whole messages. Its first counter is found again from what it makes of a block of zeros.
fn gcm_stream<A: Aes>(key: &[u8], iv: &[u8], offset: u64, text: &mut [u8]) -> Option<()> {
    let mut counter = Block::default();
    gcm_seal::<A>(key, iv, &[], &mut counter)?;
    A::new_from_slice(key).ok()?.decrypt_block(&mut counter);
    apply_stream::<ctr::Ctr32BE<A>>(key, &counter, offset, text)
}

/// `Native.tag(mode, key, iv, associated_data, plaintext) -> String`
fn tag<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    mode: Str<'s>,
    key: Str<'s>,
    iv: Str<'s>,
    associated: Str<'s>,
    plaintext: Str<'s>,
) -> Result<Str<'s>> {
    cx.work(associated.len(cx) * NANOSECONDS_PER_BYTE)?;
    let (_, tag) = on_copy(cx, plaintext, |cx, text| {
        let (key, iv, associated) = (key.bytes(cx), iv.bytes(cx), associated.bytes(cx));
        match mode.bytes(cx) {
            b"GCM" => by_key_size!(gcm_seal(key, iv, associated, text)),
            _ => seal::<ChaCha20Poly1305>(key, iv, associated, text),
        }
    })?;
    binary(cx, tag)
}

fn gcm_seal<A: Aes>(key: &[u8], iv: &[u8], associated: &[u8], text: &mut [u8]) -> Option<Block> {
    match iv.len() {
        8 => seal::<AesGcm<A, U8>>(key, iv, associated, text),
        16 => seal::<AesGcm<A, U16>>(key, iv, associated, text),
        32 => seal::<AesGcm<A, U32>>(key, iv, associated, text),
        _ => seal::<AesGcm<A, U12>>(key, iv, associated, text),
    }
}

fn seal<C>(key: &[u8], iv: &[u8], associated: &[u8], text: &mut [u8]) -> Option<Block>
where
    C: KeyInit + AeadInOut<TagSize = U16>,
{
    let nonce = Bytes::try_from(iv).ok()?;
    C::new_from_slice(key).ok()?.encrypt_inout_detached(&nonce, associated, text.into()).ok()
}
