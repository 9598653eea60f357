//! Compares one key with several at once.

/// The most keys that [`position`] compares.
pub const MAX_LANES: usize = 16;

/// A mask whose bit `i` is set where `keys[i] == key`.
#[inline(always)]
pub fn matches(keys: &[u32; 4], key: u32) -> u32 {
    std::cfg_select! {
        all(target_arch = "x86_64", target_feature = "sse2") => { sse2(keys, key) }
        all(target_arch = "aarch64", target_feature = "neon") => { neon(keys, key) }
        _ => { portable(keys, key) }
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
fn sse2(keys: &[u32; 4], key: u32) -> u32 {
    use std::arch::x86_64::{_mm_castsi128_ps, _mm_cmpeq_epi32, _mm_loadu_si128, _mm_movemask_ps, _mm_set1_epi32};
    // SAFETY: the target has SSE2, and the unaligned load reads exactly the 16 bytes of `keys`.
    unsafe {
        let equal = _mm_cmpeq_epi32(_mm_loadu_si128(keys.as_ptr().cast()), _mm_set1_epi32(key.cast_signed()));
        _mm_movemask_ps(_mm_castsi128_ps(equal)).cast_unsigned()
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
#[inline(always)]
fn neon(keys: &[u32; 4], key: u32) -> u32 {
    use std::arch::aarch64::{vaddvq_u32, vandq_u32, vceqq_u32, vdupq_n_u32, vld1q_u32};
    const LANE_BITS: [u32; 4] = [1, 2, 4, 8];
    // SAFETY: the target has NEON, and each load reads exactly one array of four lanes.
    unsafe {
        let equal = vceqq_u32(vld1q_u32(keys.as_ptr()), vdupq_n_u32(key));
        vaddvq_u32(vandq_u32(equal, vld1q_u32(LANE_BITS.as_ptr())))
    }
}

#[allow(dead_code, reason = "only tests call it on targets that have a vector path")]
#[inline(always)]
fn portable(keys: &[u32; 4], key: u32) -> u32 {
    keys.iter().rev().fold(0, |mask, &lane| mask << 1 | u32::from(lane == key))
}

/// [`matches()`] for eight keys.
#[inline(always)]
pub fn matches_eight(keys: &[u32; 8], key: u32) -> u32 {
    let (halves, _) = keys.as_chunks();
    matches(&halves[0], key) | matches(&halves[1], key) << 4
}

/// The position of `key` among the first `len` of `keys`, which has at most [`MAX_LANES`] lanes.
#[inline(always)]
pub fn position(keys: &[u32], len: usize, key: u32) -> Option<usize> {
    // The comparisons overlap unless the lanes are just enough for them all.
    let lanes = keys.len();
    let mask = if lanes > 8 {
        matches_eight(keys.first_chunk()?, key) | matches_eight(keys.last_chunk()?, key) << (lanes - 8)
    } else if lanes >= 4 {
        matches(keys.first_chunk()?, key) | matches(keys.last_chunk()?, key) << (lanes - 4)
    } else {
        u32::from(*keys.first()? == key) | u32::from(keys[lanes / 2] == key) << 1 | u32::from(*keys.last()? == key) << 2
    };
    // A vacant lane may hold a stale copy of the key, but it comes after every occupied one.
    let lane = mask.trailing_zeros() as usize;
    (lane < len).then_some(lane)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_paths_report_every_pattern_of_lanes() {
        for key in [0, 1, 0x8000_0000, u32::MAX] {
            for mask in 0..16 {
                let keys = std::array::from_fn(|lane| if mask >> lane & 1 == 1 { key } else { key ^ 1 << (lane * 8) });
                assert_eq!(matches(&keys, key), mask);
                assert_eq!(portable(&keys, key), mask);
            }
        }
    }

    #[test]
    fn position_ignores_vacant_lanes() {
        let keys: Vec<u32> = (10..).take(MAX_LANES).collect();
        for lanes in 1..=MAX_LANES {
            for len in 0..=lanes {
                for (lane, &key) in keys.iter().enumerate() {
                    assert_eq!(position(&keys[..lanes], len, key), (lane < len).then_some(lane));
                }
            }
        }
    }
}
