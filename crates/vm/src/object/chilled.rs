//! Chilled strings: literals that no magic comment speaks for, and what `Symbol#to_s` returns.
//!
//! A later Ruby will freeze them. Until one is changed, `+` copies it, and that first change is a deprecation.

use crate::internal::*;

const CHILLED: u64 = Header::VARIANT;

impl Vm {
    /// Whether the string may change with nothing to raise or to say. It is no longer chilled if so.
    #[inline(always)]
    pub(crate) fn opens_quietly(&self, text: Str<'_>) -> bool {
        let header = text.0.header();
        if !header.has(Header::FROZEN | CHILLED) {
            return true;
        }
        let is_quiet = !header.is_frozen() && !self.warns_of_deprecation.get();
        if is_quiet {
            text.thaw();
        }
        is_quiet
    }
}

impl Str<'_> {
    #[inline]
    pub fn is_chilled(self) -> bool {
        self.0.header().has(CHILLED)
    }

    /// Makes a new string as chilled as `original`.
    pub fn chill_like(self, original: Str<'_>) {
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

impl Cx<'_> {
    /// Tells the VM what `Warning[:deprecated]` is.
    pub fn warn_of_deprecation(&self, is_on: bool) {
        self.vm.warns_of_deprecation.set(is_on);
    }

    /// Notes that `value` is about to change, in case it is a chilled string.
    #[inline(never)]
    pub fn thaw(&mut self, value: Value<'_>) -> Result<()> {
        match value.as_str() {
            Some(text) if !value.is_frozen() && !self.vm.opens_quietly(text) => self.scope(|cx| cx.thaw_aloud(text)),
            _ => Ok(()),
        }
    }

    #[cold]
    fn thaw_aloud(&mut self, text: Str<'_>) -> Result<()> {
        self.keep(text);
        let message = if text.0.header().has(Header::FROM_SYMBOL) {
            format!("string returned by :{}.to_s will be frozen in the future", text.text(self))
        } else {
            "literal string will be frozen in the future".to_owned()
        };
        text.thaw();
        let (before, message) = (text.copy(self)?, self.string(message)?);
        self.call(self.main(), known!("__warn_deprecated"), &[message.value()])?;
        // The caller may have measured the string already, and the warning has run Ruby.
        if !text.equals(self, before) || text.encoding(self) != before.encoding(self) {
            return Err(self.runtime_error("string modified"));
        }
        self.check_frozen(text)
    }
}
