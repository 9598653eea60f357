//! Which symbols can be written without quotes.

use crate::prelude::*;
use crate::regexp::unicode;
use crate::string::quoted_for;

const OPERATORS: [&str; 28] = [
    "+", "-", "*", "/", "%", "**", "+@", "-@", "~", "!", "==", "===", "!=", "=~", "!~", "<", "<=", ">", ">=", "<=>",
    "<<", ">>", "&", "|", "^", "[]", "[]=", "`",
];

fn is_name_char(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || (!letter.is_ascii() && unicode::is_printable(letter.into()))
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_name_char)
}

/// Whether `name` can follow a `$`.
fn is_global_name(name: &str) -> bool {
    match name.as_bytes() {
        [mark] if b"~*$?!@/\\;,.=:<>\"&`'+0".contains(mark) => true,
        [b'-', ..] => name.chars().count() == 2 && name.ends_with(is_name_char),
        [b'1'..=b'9', rest @ ..] => rest.iter().all(u8::is_ascii_digit),
        _ => is_identifier(name),
    }
}

fn is_plain(name: &str) -> bool {
    if let Some(global) = name.strip_prefix('$') {
        return is_global_name(global);
    }
    let variable = name.strip_prefix("@@").or(name.strip_prefix('@'));
    is_identifier(variable.or(name.strip_suffix(['?', '!', '='])).unwrap_or(name)) || OPERATORS.contains(&name)
}

/// Whether a Hash key with this name can be written `name: value`.
pub fn is_plain_label(name: &[u8]) -> bool {
    str::from_utf8(name).is_ok_and(|name| is_identifier(name.strip_suffix(['?', '!']).unwrap_or(name)))
}

/// What the built-in `Symbol#inspect` returns.
pub fn inspect_symbol<'s>(cx: &Cx<'s>, symbol: Sym) -> Result<Str<'s>> {
    let name = cx.sym_name(symbol);
    let (encoding, display) = (cx.sym_encoding(symbol), crate::encoding::for_display(cx));
    let is_bare = match encoding {
        Encoding::US_ASCII => str::from_utf8(name).is_ok_and(is_plain),
        Encoding::UTF_8 if display == encoding => str::from_utf8(name).is_ok_and(is_plain),
        // In any other encoding, a character beyond ASCII is a letter.
        _ if display == encoding && encoding != Encoding::BINARY => {
            let letter = |character: &[u8]| if character[0].is_ascii() { char::from(character[0]) } else { 'é' };
            is_plain(&encoding.chars(name).map(letter).collect::<String>())
        }
        _ => false,
    };
    if is_bare {
        cx.concat(encoding, &[b":", name])
    } else {
        cx.concat(display, &[b":", &quoted_for(display, encoding, name)])
    }
}
