//! The list of slot sizes, and the rounding of a request up to one of them.

use std::fmt;
use std::str::FromStr;

/// The smallest slot: a header and one word.
pub const MIN_SLOT_SIZE: usize = 16;
/// The largest slot that a list of classes may have.
pub const MAX_SLOT_SIZE: usize = 1024;
pub(crate) const MAX_CLASSES: usize = 32;
/// The longest list of classes, which leaves room for those of [`SizeClasses::and_fixed`].
const MAX_LISTED: usize = 26;

/// Steps of 8 bytes, then as wide as wasting at most a fifth of a slot allows.
const DEFAULT_SIZES: [usize; 22] =
    [16, 24, 32, 40, 48, 56, 64, 72, 80, 96, 112, 128, 144, 168, 192, 224, 256, 304, 368, 440, 528, 640];

/// An index into a list of slot sizes, not a count of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct SizeClass(pub(crate) u8);

impl SizeClass {
    /// The class at a position that [`index`](Self::index) gave.
    #[inline]
    pub fn at(index: u8) -> SizeClass {
        SizeClass(index)
    }

    /// The class's position in its list.
    #[inline]
    pub fn index(self) -> usize {
        // The remainder changes nothing, but spares a bounds check on the allocation path.
        usize::from(self.0) % MAX_CLASSES
    }
}

/// The slot sizes of one heap. It parses from a list such as `40,80,160`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SizeClasses {
    sizes: [u16; MAX_CLASSES],
    count: usize,
    largest: usize,
    by_words: [u8; MAX_SLOT_SIZE / 8 + 1],
}

impl SizeClasses {
    /// Checks a list of slot sizes in bytes.
    pub fn new(list: &[usize]) -> Result<SizeClasses, InvalidSizeClasses> {
        if list.len() > MAX_LISTED {
            return Err(InvalidSizeClasses);
        }
        SizeClasses::build(list)
    }

    /// Adds those of `sizes` that are above every class, for objects of a fixed layout, which cannot spill. Only
    /// [`holding`](Self::holding) chooses them. There is always room for six.
    pub fn and_fixed(&self, sizes: &[usize]) -> Result<SizeClasses, InvalidSizeClasses> {
        let mut list: Vec<usize> = self.iter().map(|class| self.size_of(class)).collect();
        let last = list[list.len() - 1];
        list.extend(sizes.iter().filter(|&&size| size > last));
        Ok(SizeClasses { largest: self.largest, ..SizeClasses::build(&list)? })
    }

    fn build(list: &[usize]) -> Result<SizeClasses, InvalidSizeClasses> {
        let allowed = |size: &usize| size.is_multiple_of(8) && (MIN_SLOT_SIZE..=MAX_SLOT_SIZE).contains(size);
        let largest = *list.last().ok_or(InvalidSizeClasses)?;
        if list.len() > MAX_CLASSES || !list.iter().all(allowed) || !list.is_sorted_by(|a, b| a < b) {
            return Err(InvalidSizeClasses);
        }
        Ok(SizeClasses {
            sizes: std::array::from_fn(|index| list.get(index).map_or(0, |&size| size as u16)),
            count: list.len(),
            largest,
            by_words: std::array::from_fn(|words| list.partition_point(|&size| size < words * 8) as u8),
        })
    }

    /// The smallest class that holds `bytes`, or `None` if none does.
    #[inline]
    pub fn fitting(&self, bytes: usize) -> Option<SizeClass> {
        (bytes <= self.largest.min(MAX_SLOT_SIZE)).then(|| SizeClass(self.by_words[bytes.div_ceil(8)]))
    }

    /// Like [`fitting`](Self::fitting), but among the classes for fixed layouts too.
    #[inline]
    pub fn holding(&self, bytes: usize) -> Option<SizeClass> {
        let index = *self.by_words.get(bytes.div_ceil(8))?;
        (usize::from(index) < self.count).then_some(SizeClass(index))
    }

    /// The first class, which holds at least [`MIN_SLOT_SIZE`] bytes.
    #[inline]
    pub fn smallest(&self) -> SizeClass {
        SizeClass(0)
    }

    /// The most bytes that [`fitting`](Self::fitting) finds a class for.
    #[inline]
    pub fn largest_size(&self) -> usize {
        self.largest
    }

    /// The size in bytes of the slots of `class`.
    #[inline]
    pub fn size_of(&self, class: SizeClass) -> usize {
        self.sizes[class.index()].into()
    }

    /// Every class, smallest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = SizeClass> + use<> {
        (0..self.count as u8).map(SizeClass)
    }
}

impl Default for SizeClasses {
    /// Steps of 8 bytes from 16 to 80, and then wider ones up to 640. The list may be tuned between releases.
    fn default() -> Self {
        SizeClasses::new(&DEFAULT_SIZES).expect("the default list follows the rule")
    }
}

impl FromStr for SizeClasses {
    type Err = InvalidSizeClasses;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        let sizes: Result<Vec<usize>, _> = list.split(',').map(|size| size.trim().parse()).collect();
        SizeClasses::new(&sizes.map_err(|_| InvalidSizeClasses)?)
    }
}

/// A list of slot sizes that breaks the rule which its message states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InvalidSizeClasses;

impl fmt::Display for InvalidSizeClasses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "size classes must be 1 to {MAX_LISTED} increasing multiples of 8, from {MIN_SLOT_SIZE} to \
             {MAX_SLOT_SIZE} bytes, such as 40,80,160,320"
        )
    }
}

impl std::error::Error for InvalidSizeClasses {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_request_gets_the_smallest_class_that_holds_it() {
        let classes = SizeClasses::default();
        for bytes in 0..2000 {
            let expected = DEFAULT_SIZES.iter().copied().find(|&size| size >= bytes);
            assert_eq!(classes.fitting(bytes).map(|class| classes.size_of(class)), expected);
        }
    }

    #[test]
    fn default_classes_waste_under_a_word_or_a_fifth() {
        for pair in DEFAULT_SIZES.windows(2) {
            let waste = pair[1] - (pair[0] + 1);
            assert!(waste < 8 || waste * 5 <= pair[1], "{pair:?}");
        }
    }

    #[test]
    fn lists_that_break_the_rule_are_refused() {
        for list in ["", "8", "41", "80,40", "40,40", "40,", "2048", "forty", "-40"] {
            assert_eq!(list.parse::<SizeClasses>(), Err(InvalidSizeClasses), "{list}");
        }
        assert_eq!("40, 80".parse::<SizeClasses>().unwrap().largest_size(), 80);
    }
}
