//! How the names of variables and constants are spelt.

/// Whether `name` is spelt as a local variable or a constant is.
pub fn is_identifier(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte == b'_' || byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

pub fn is_constant_name(name: &[u8]) -> bool {
    is_identifier(name) && String::from_utf8_lossy(name).starts_with(char::is_uppercase)
}
