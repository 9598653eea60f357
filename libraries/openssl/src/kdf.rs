//! Key derivation. The crates run each function in one piece, so it is charged for before it starts.

use hmac::digest::{FixedOutput, KeyInit, Update};
use inlay_corelib::library::prelude::*;

use crate::failure;
use crate::hash::{Function, NANOSECONDS_PER_BYTE};
use crate::watch::{Watched, watching};

const ERROR: [&str; 2] = ["KDF", "KDFError"];
/// What scrypt takes for each byte of its table, which it fills and then reads.
const SCRYPT_NANOSECONDS_PER_BYTE: usize = 3;

pub type Pbkdf2 = fn(password: &[u8], salt: &[u8], rounds: u32, output: &mut [u8]);
/// It is false if `output` is too long.
pub type Hkdf = fn(secret: &[u8], salt: &[u8], info: &[u8], output: &mut [u8]) -> bool;

pub static FUNCTIONS: &[MethodRow] =
    &[method!("pbkdf2", pbkdf2).singleton(), method!("hkdf", hkdf).singleton(), method!("scrypt", scrypt).singleton()];

pub fn run_pbkdf2<Mac>(password: &[u8], salt: &[u8], rounds: u32, output: &mut [u8])
where
    Mac: KeyInit + Update + FixedOutput + Clone,
{
    pbkdf2::pbkdf2::<Watched<Mac>>(password, salt, rounds, output).expect("an HMAC takes a key of any length");
}

fn output_len(cx: &Cx<'_>, length: i64) -> Result<usize> {
    let length = i32::try_from(length).ok().and_then(|length| usize::try_from(length).ok());
    length.ok_or_else(|| cx.argument_error("negative string size (or size too big)"))
}

/// Charges for hashing `once` bytes, and then `each` bytes for every block of an output of `len`.
fn charge(cx: &Cx<'_>, function: &Function, once: usize, each: usize, len: usize) -> Result<()> {
    let bytes = len.div_ceil(function.output_len).saturating_mul(each).saturating_add(once);
    cx.work(bytes.saturating_mul(NANOSECONDS_PER_BYTE))
}

/// `Native.pbkdf2(hash, password, salt, rounds, length) -> String`
fn pbkdf2<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    hash: Str<'s>,
    password: Str<'s>,
    salt: Str<'s>,
    rounds: i64,
    length: i64,
) -> Result<Str<'s>> {
    let (function, len) = (Function::named(cx, hash)?, output_len(cx, length)?);
    if rounds > i32::MAX.into() {
        return Err(cx.range_error(format!("integer {rounds} too big to convert to 'int'")));
    }
    if rounds < 1 {
        return Err(failure(cx, ERROR, "PKCS5_PBKDF2_HMAC: invalid iteration count"));
    }
    cx.make_room(len)?;
    charge(cx, &function, password.len(cx), salt.len(cx) + rounds as usize * 2 * function.block_len, len)?;
    let (password, salt) = (password.bytes(cx), salt.bytes(cx));
    let mut outcome = Ok(());
    let key = cx.string_with(Encoding::BINARY, len, |output| {
        outcome = watching(cx, || (function.pbkdf2)(password, salt, rounds as u32, output));
    })?;
    outcome.map(|()| key)
}

/// `Native.hkdf(hash, secret, salt, info, length) -> String`
fn hkdf<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    hash: Str<'s>,
    secret: Str<'s>,
    salt: Str<'s>,
    info: Str<'s>,
    length: i64,
) -> Result<Str<'s>> {
    let (function, len) = (Function::named(cx, hash)?, output_len(cx, length)?);
    charge(cx, &function, secret.len(cx) + salt.len(cx), info.len(cx) + 2 * function.block_len, len)?;
    let mut fits = false;
    let output = cx.string_with(Encoding::BINARY, len, |output| {
        fits = (function.hkdf)(secret.bytes(cx), salt.bytes(cx), info.bytes(cx), output);
    })?;
    if fits && len > 0 { Ok(output) } else { Err(failure(cx, ERROR, "EVP_PKEY_derive: invalid key length")) }
}

fn scrypt_parameters(cost: i64, block_size: i64, lanes: i64) -> Option<scrypt::Params> {
    let (cost, r, p) = (u64::try_from(cost).ok()?, u32::try_from(block_size).ok()?, u32::try_from(lanes).ok()?);
    // The crate multiplies these unchecked.
    r.checked_mul(p)?;
    if cost < 2 || !cost.is_power_of_two() || u64::from(cost.ilog2()) >= 16 * u64::from(r) {
        return None;
    }
    scrypt::Params::new(cost.ilog2() as u8, r, p).ok()
}

/// `Native.scrypt(password, salt, n, r, p, length) -> String`
#[expect(clippy::too_many_arguments)]
fn scrypt<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    password: Str<'s>,
    salt: Str<'s>,
    cost: i64,
    block_size: i64,
    lanes: i64,
    length: i64,
) -> Result<Str<'s>> {
    let len = output_len(cx, length)?;
    let Some(parameters) = scrypt_parameters(cost, block_size, lanes) else {
        return Err(failure(cx, ERROR, "EVP_PBE_scrypt: invalid parameters"));
    };
    let (block, lanes) = (128 * block_size as usize, lanes as usize);
    let (table, mixed) = (block * cost as usize, block * lanes);
    let memory = table.saturating_add(mixed + block);
    let _claim = Claim::new(cx, memory)?;
    // The crate would abort if the system refused.
    if Vec::<u8>::new().try_reserve_exact(memory).is_err() {
        return Err(failure(cx, ERROR, "EVP_PBE_scrypt: malloc failure"));
    }
    // Its first pass hashes the salt for each 32 bytes that it mixes, and its last all of those for each 32 of output.
    let first = (mixed / 32).saturating_mul(salt.len(cx) + 128);
    let hashed = first.saturating_add(len.div_ceil(32).saturating_mul(mixed)).saturating_add(password.len(cx));
    cx.work(table.saturating_mul(lanes).saturating_add(hashed).saturating_mul(SCRYPT_NANOSECONDS_PER_BYTE))?;
    cx.string_with(Encoding::BINARY, len, |output| {
        // It refuses only an empty output, which is complete as it is.
        let _ = scrypt::scrypt(password.bytes(cx), salt.bytes(cx), &parameters, output);
    })
}
