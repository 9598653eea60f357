//! Chilled strings: literals that no magic comment speaks for, and what `Symbol#to_s` returns.
//!
//! A later Ruby will freeze them. Until one is changed, `+` copies it, and that first change is a deprecation.
//!
//! A string that an `IO::Buffer` has locked takes the same slow path to a change, and is refused there.

use super::header::Header;
use super::objects::Objects;
use super::string::Str;

const CHILLED: u64 = Header::VARIANT;

impl Objects {
    /// Whether the string may change with nothing to raise or to say. It is no longer chilled if so.
    #[inline(always)]
    pub(crate) fn opens_quietly(&self, text: Str<'_>) -> bool {
        let header = text.0.header();
        if !header.has(Header::FROZEN | CHILLED) {
            return true;
        }
        let is_quiet = !header.has(Header::FROZEN | Header::IS_LOCKED) && !self.warns_of_deprecation.get();
        if is_quiet {
            text.thaw();
        }
        is_quiet
    }
}

impl Str<'_> {
    #[inline]
    pub fn is_chilled(self) -> bool {
        self.0.header().has(CHILLED) && !self.is_locked()
    }

    #[inline]
    pub fn is_locked(self) -> bool {
        self.0.header().has(Header::IS_LOCKED)
    }

    /// Has every change to a string raise, or no longer. The string must not be chilled.
    pub fn set_locked(self, is_locked: bool) {
        self.0.update_header(|header| header.with(CHILLED | Header::IS_LOCKED, is_locked));
    }

    /// Makes a new string as chilled as `original`.
    pub fn chill_like(self, original: Str<'_>) {
        if original.is_locked() {
            return;
        }
        self.0.update_header(|header| header.with(original.0.header().0 & (CHILLED | Header::FROM_SYMBOL), true));
    }

    /// Marks a new string as the name of a symbol.
    #[inline]
    pub fn chill_as_name(self) {
        self.0.update_header(|header| header.with(CHILLED | Header::FROM_SYMBOL, true));
    }

    #[inline]
    pub(crate) fn thaw(self) {
        self.0.update_header(|header| header.with(CHILLED | Header::FROM_SYMBOL, false));
    }
}
