//! CRC-32 and Adler-32.

use inlay_corelib::library::prelude::*;
use zlib_rs::{adler32, crc32};

/// The bytes that are summed between two looks at the limits, and how many take a nanosecond.
const CHUNK: usize = 1 << 20;
const BYTES_PER_NANOSECOND: usize = 4;

pub static METHODS: &[MethodRow] = &[
    method!("__crc32", crc).singleton(),
    method!("__adler32", adler).singleton(),
    method!("crc32_combine", combine_crcs),
    method!("adler32_combine", combine_adlers),
    method!("crc_table", crc_table),
];

fn sum(cx: &Cx<'_>, text: Str<'_>, start: i64, add: fn(u32, &[u8]) -> u32) -> Result<u32> {
    text.bytes(cx).chunks(CHUNK).try_fold(start as u32, |sum, chunk| {
        cx.work(chunk.len() / BYTES_PER_NANOSECOND)?;
        Ok(add(sum, chunk))
    })
}

fn crc<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>, start: i64) -> Result<u32> {
    sum(cx, text, start, crc32::crc32)
}

fn adler<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>, start: i64) -> Result<u32> {
    sum(cx, text, start, adler32::adler32)
}

fn length(cx: &Cx<'_>, len: i64) -> Result<u64> {
    u64::try_from(len).map_err(|_| cx.argument_error("negative length"))
}

/// `Zlib.crc32_combine(first, second, length of the second) -> Integer`
fn combine_crcs<'s>(cx: &mut Cx<'s>, _: Value<'s>, first: i64, second: i64, len: i64) -> Result<u32> {
    Ok(crc32::crc32_combine(first as u32, second as u32, length(cx, len)?))
}

/// `Zlib.adler32_combine(first, second, length of the second) -> Integer`
fn combine_adlers<'s>(cx: &mut Cx<'s>, _: Value<'s>, first: i64, second: i64, len: i64) -> Result<u32> {
    Ok(adler32::adler32_combine(first as u32, second as u32, length(cx, len)?))
}

/// `Zlib.crc_table -> Array`
fn crc_table<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<u32>> {
    Ok(crc32::get_crc_table().to_vec())
}
