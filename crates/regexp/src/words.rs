//! A long choice between plain words, as `Regexp.union` makes. Only the words that fit the text are looked at.

/// The words in the order of their bytes, each with its place in the pattern.
pub struct Words {
    sorted: Vec<(Box<[u8]>, usize)>,
    /// Whether the words are in lower case, and match ASCII in either.
    ignores_case: bool,
}

/// A word that the text starts with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Found {
    pub rank: usize,
    pub len: usize,
}

impl Words {
    pub fn new(words: &[&[u8]], ignores_case: bool) -> Self {
        let mut sorted: Vec<(Box<[u8]>, _)> = words.iter().map(|&word| word.into()).zip(0..).collect();
        sorted.sort_unstable();
        sorted.dedup_by(|later, earlier| later.0 == earlier.0);
        Self { sorted, ignores_case }
    }

    pub fn memory(&self) -> usize {
        self.sorted.iter().map(|entry| size_of_val(entry) + entry.0.len()).sum()
    }

    /// Of the words from `least_rank` on that `text` starts with, the first in the pattern. Also counts the bytes read.
    pub fn find(&self, text: &[u8], least_rank: usize) -> (Option<Found>, usize) {
        let (mut left, mut best, mut len) = (&self.sorted[..], None::<Found>, 0);
        while let (Some(&byte), [_, ..]) = (text.get(len), left) {
            let byte = if self.ignores_case { byte.to_ascii_lowercase() } else { byte };
            left = &left[left.partition_point(|(word, _)| word[len] < byte)..];
            left = &left[..left.partition_point(|(word, _)| word[len] == byte)];
            len += 1;
            if let [(word, rank), longer @ ..] = left
                && word.len() == len
            {
                if *rank >= least_rank && best.is_none_or(|best| *rank < best.rank) {
                    best = Some(Found { rank: *rank, len });
                }
                left = longer;
            }
        }
        (best, len)
    }
}
