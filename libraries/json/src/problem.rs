//! What can be wrong with a JSON text, worded and placed as Ruby's parser does it.

use inlay_corelib::library::prelude::*;

use super::json_error;

/// The most of a word that a message quotes.
const QUOTED_BYTES: usize = 32;
/// The most of a text that one quotes where there is no word.
const QUOTED_REST: usize = 64 << 10;

pub struct Problem {
    /// `%s` stands for the text from `at` on.
    pub message: &'static str,
    pub at: usize,
}

impl Problem {
    #[cold]
    pub fn raise(&self, cx: &mut Cx<'_>, text: &[u8]) -> Error {
        parser_error(cx, text, self.at, &self.message.replace("%s", &quote(text.get(self.at..).unwrap_or_default())))
    }
}

/// The word that `rest` starts with, or all of it if it starts with a space.
fn quote(rest: &[u8]) -> String {
    let word = rest.iter().take(QUOTED_BYTES).take_while(|byte| !b"\0\n \t\r".contains(byte)).count();
    let shown = if word == 0 { memchr::memchr(0, rest).unwrap_or(rest.len()).min(QUOTED_REST) } else { word };
    let text = String::from_utf8_lossy(&rest[..shown]);
    match word {
        _ if rest.is_empty() => "EOF".to_owned(),
        0 => text.into_owned(),
        // The last character may have been cut, so Ruby drops it unless it is ASCII.
        _ => format!("'{}'", text.strip_suffix(|last: char| !last.is_ascii()).unwrap_or(&text)),
    }
}

#[cold]
pub fn parser_error(cx: &mut Cx<'_>, text: &[u8], at: usize, message: &str) -> Error {
    let read = &text[..text.len().min(at + 1)];
    // Ruby does not count the line break before the place, so past the first line its number is one too low.
    let line = memchr::memchr_iter(b'\n', read).count().max(1);
    let column = memchr::memrchr(b'\n', read).map_or(at + 1, |line_break| at - line_break);
    let number = |count: usize| Value::small_int(count as i64).unwrap_or(Value::NIL);
    let place = [(sym!(cx, "@line"), number(line)), (sym!(cx, "@column"), number(column))];
    json_error(cx, sym!(cx, "ParserError"), &format!("{message} at line {line} column {column}"), &place)
}
