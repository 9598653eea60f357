//! Finds a few ASCII bytes in any case, many places at once.

use crate::charset::Charset;
use crate::facts::utf8_leads_folding_to;

/// A longer text would rule out no more places, and would cost more at each that is left.
const LONGEST: usize = 16;
/// How many places are tested together. The loop over them compiles to vector instructions.
const LANES: usize = 32;
/// The bit in which the two cases of a letter differ.
const CASE: u8 = 0x20;

/// The start of a folded text, for as long as only ASCII can match it.
pub struct AnyCase {
    bytes: [u8; LONGEST],
    len: usize,
}

impl AnyCase {
    /// `None` unless that start has two bytes or more.
    pub fn new(folded: &[u8], charset: Charset) -> Option<Self> {
        let is_only_ascii = |&&byte: &&u8| match charset {
            Charset::Bytes => byte.is_ascii(),
            Charset::Utf8 => byte.is_ascii() && utf8_leads_folding_to(byte).is_empty(),
            Charset::Other(_) => false,
        };
        let len = folded.iter().take(LONGEST).take_while(is_only_ascii).count();
        let mut bytes = [0; LONGEST];
        bytes[..len].copy_from_slice(&folded[..len]);
        (len >= 2).then_some(Self { bytes, len })
    }

    /// The first of the first `places` offsets in `text` where it stands.
    pub fn find(&self, text: &[u8], places: usize) -> Option<usize> {
        let needle = &self.bytes[..self.len];
        let (first, last) = (needle[0] | CASE, needle[self.len - 1] | CASE);
        let lasts = text.get(self.len - 1..)?;
        let places = places.min(lasts.len());
        let is_at = |&place: &usize| text[place..][..self.len].eq_ignore_ascii_case(needle);
        let (starts, ends) = (text[..places].as_chunks::<LANES>().0, lasts[..places].as_chunks::<LANES>().0);
        for (index, (starts, ends)) in starts.iter().zip(ends).enumerate() {
            let mut has_both_ends = false;
            for lane in 0..LANES {
                has_both_ends |= (starts[lane] | CASE == first) & (ends[lane] | CASE == last);
            }
            if has_both_ends && let Some(place) = (index * LANES..(index + 1) * LANES).find(is_at) {
                return Some(place);
            }
        }
        (starts.len() * LANES..places).find(is_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_found_at_every_place_and_only_there() {
        let finder = AnyCase::new(b"ze-bra", Charset::Bytes).unwrap();
        for place in 0..3 * LANES {
            let before = &b"zE\rbrA ze-bza ".repeat(LANES)[..place];
            for after in [0, 1, LANES] {
                let text = [before, b"Ze-BrA", &b".".repeat(after)].concat();
                assert_eq!(finder.find(&text, text.len()), Some(place));
                assert_eq!(finder.find(&text, place), None);
                assert_eq!(finder.find(&text[..place + 5], text.len()), None);
            }
        }
    }
}
