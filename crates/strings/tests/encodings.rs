//! Reading characters in every encoding, checked against a plain walk from the start.

use inlay_strings::{Encoding, Validity};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// Bytes that start, continue or break characters in many encodings.
const TELLING_BYTES: &[u8] = &[0, b'\n', b'0', b'\\', b'a', 0x81, 0x8E, 0x8F, 0xA4, 0xB0, 0xD8, 0xDC, 0xE3, 0xED, 0xF0];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_byte_belongs_to_the_character_that_a_walk_finds(bytes in vec(select(TELLING_BYTES), 0..24)) {
        for &encoding in Encoding::ALL {
            let mut start = 0;
            for character in encoding.chars(&bytes) {
                for offset in start..start + character.len() {
                    prop_assert_eq!(encoding.char_start(&bytes, offset), start, "{}", encoding.name());
                }
                start += character.len();
            }
            prop_assert_eq!(start, bytes.len());
        }
    }

    #[test]
    fn utf16_is_valid_where_the_standard_library_reads_it(units in vec(select(&[0x61u16, 0xD800, 0xDC00][..]), 0..6)) {
        let bytes: Vec<_> = units.iter().flat_map(|unit| unit.to_le_bytes()).collect();
        let expected = if String::from_utf16(&units).is_ok() { Validity::Valid } else { Validity::Broken };
        prop_assert_eq!(Encoding::UTF_16LE.classify(&bytes), expected);
    }
}

#[test]
fn every_name_finds_its_encoding() {
    for &encoding in Encoding::ALL {
        for name in encoding.aliases().iter().chain([&encoding.name()]) {
            assert_eq!(Encoding::named(name.to_lowercase().as_bytes()), Some(encoding));
        }
    }
    let wide = [Encoding::UTF_16BE, Encoding::UTF_16LE, Encoding::UTF_32BE, Encoding::UTF_32LE];
    assert_eq!(wide.map(Encoding::name), ["UTF-16BE", "UTF-16LE", "UTF-32BE", "UTF-32LE"]);
}
