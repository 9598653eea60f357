//! How the names of variables and constants are spelt.

use crate::prelude::*;

/// A name that a script passed, as a symbol or a string. A NameError about it gives it back as it came.
#[derive(Clone, Copy)]
pub struct Name<'s> {
    pub symbol: Sym,
    given: Value<'s>,
}

impl<'s> FromValue<'s> for Name<'s> {
    #[inline]
    fn from_value(cx: &mut Cx<'s>, given: Value<'s>) -> Result<Self> {
        Sym::from_value(cx, given).map(|symbol| Name { symbol, given })
    }
}

impl Name<'_> {
    #[cold]
    pub fn error(self, cx: &Cx<'_>, message: String, receiver: Value<'_>) -> Error {
        let name = self.given.as_str().map_or(self.symbol.into(), Str::value);
        cx.error_with(class::NAME_ERROR, message, &[(sym!("%name"), name), (sym!("%receiver"), receiver)])
    }
}

/// Whether `name` is spelt as a local variable or a constant is.
pub fn is_identifier(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte == b'_' || byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

pub fn is_constant_name(name: &[u8]) -> bool {
    is_identifier(name) && String::from_utf8_lossy(name).starts_with(char::is_uppercase)
}
