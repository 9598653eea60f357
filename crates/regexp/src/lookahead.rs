//! Sets of what may come next in a text, with which a search avoids the choices that must fail.

/// A set of bytes, which may also hold the end of the text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lookahead([u64; 5]);

const END_INDEX: usize = 256;

impl Lookahead {
    pub const NONE: Self = Self([0; 5]);
    pub const END: Self = Self([0, 0, 0, 0, 1]);
    pub const ANY: Self = Self([!0, !0, !0, !0, 1]);
    pub const BEYOND_ASCII: Self = Self([0, 0, !0, !0, 0]);

    pub fn byte(byte: u8) -> Self {
        let mut words = [0; 5];
        words[usize::from(byte / 64)] = 1 << (byte % 64);
        Self(words)
    }

    /// The bytes whose bits are set.
    pub fn ascii(bits: u128) -> Self {
        Self([bits as u64, (bits >> 64) as u64, 0, 0, 0])
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    pub fn without_end(mut self) -> Self {
        self.0[END_INDEX / 64] = 0;
        self
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).any(|(left, right)| left & right != 0)
    }

    /// Whether it has what is at `offset` in `text`.
    #[inline(always)]
    pub fn admits(&self, text: &[u8], offset: usize) -> bool {
        self.has(text.get(offset).map_or(END_INDEX, |&byte| byte.into()))
    }

    #[inline(always)]
    fn has(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let index = left[..END_INDEX / 64].iter().position(|&word| word != 0)?;
            let bit = left[index].trailing_zeros() as usize;
            left[index] &= left[index] - 1;
            Some((index * 64 + bit) as u8)
        })
    }

    /// A flag for each byte, which is quicker to ask in a loop.
    pub fn to_table(self) -> [bool; 256] {
        let mut table = [false; 256];
        for (flags, word) in table.chunks_mut(64).zip(self.0) {
            match word {
                0 => {}
                u64::MAX => flags.fill(true),
                _ => flags.iter_mut().enumerate().for_each(|(bit, flag)| *flag = word >> bit & 1 == 1),
            }
        }
        table
    }
}
