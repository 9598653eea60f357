//! From a source to the engine's programs, and the encoding that a pattern is tied to.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::engine::{NamedGroup, Program};
use super::option;
use super::translate::{Assertions, Translation, translate};
use crate::encoding;
use crate::prelude::Encoding;

/// A failure is the message of a `RegexpError`.
type Outcome<T> = Result<T, String>;

/// What all Regexps of one source and options share.
pub struct Compiled {
    pub options: u8,
    pub encoding: Encoding,
    pub named_groups: Vec<NamedGroup>,
    /// Whether a search is sure to take linear time.
    pub is_linear: bool,
    /// It reads the encoding that the pattern is tied to, or else UTF-8.
    pub program: Program,
    /// For subjects in other encodings, by their index.
    others: OnceLock<Vec<OnceLock<Outcome<Box<Program>>>>>,
}

/// The encoding in which the engine reads text that is in `encoding`.
fn charset_for(encoding: Encoding) -> Encoding {
    match encoding {
        Encoding::US_ASCII => Encoding::BINARY,
        _ if encoding.is_unicode() && encoding.name() != "CESU-8" => Encoding::UTF_8,
        _ => encoding,
    }
}

impl Compiled {
    pub fn new(source: &[u8], source_encoding: Encoding, mut options: u8, stack_room: usize) -> Outcome<Self> {
        let is_raw = options & option::NOENCODING != 0;
        if source_encoding.is_dummy() {
            return Err("can't make regexp with dummy encoding".into());
        }
        if source_encoding.chars(source).any(|character| source_encoding.valid_width(character).is_none()) {
            return Err("invalid multibyte character".into());
        }
        if is_raw
            && source_encoding != Encoding::BINARY
            && !(source.is_ascii() && source_encoding.is_ascii_compatible())
        {
            return Err("/.../n has a non escaped non ASCII character in non ASCII-8BIT script".into());
        }
        let mut source = Cow::Borrowed(source);
        if !source_encoding.is_ascii_compatible() {
            source = encoding::unicode_text(source_encoding, &source).into_bytes().into();
            options |= option::FIXEDENCODING;
        }
        let written_in = if is_raw { Encoding::BINARY } else { source_encoding };
        let translation = translate(&source, options, charset_for(written_in), Assertions::Bare)?;
        let fixed = fixed_encoding(&translation, written_in, options)?;
        let program = build(&source, options, fixed.map_or(Encoding::UTF_8, charset_for), stack_room)?;
        Ok(Self {
            options: if fixed.is_some() { options | option::FIXEDENCODING } else { options },
            encoding: fixed.unwrap_or(Encoding::US_ASCII),
            named_groups: program.named_groups(),
            is_linear: !translation.is_unbounded,
            program,
            others: OnceLock::new(),
        })
    }

    pub fn is_fixed(&self) -> bool {
        self.options & option::FIXEDENCODING != 0
    }

    /// The program of a pattern that is tied to no encoding, for subjects in `encoding`.
    pub fn program_for(&self, source: &[u8], encoding: Encoding, stack_room: usize) -> Result<&Program, &str> {
        let others = self.others.get_or_init(|| Encoding::ALL.iter().map(|_| OnceLock::new()).collect());
        let program = others[encoding.index()]
            .get_or_init(|| build(source, self.options, charset_for(encoding), stack_room).map(Box::new));
        program.as_deref().map_err(String::as_str)
    }
}

/// Ruby lets a quantifier follow an assertion, as in `(?:^|,)*`. The engine does so only if it is wrapped.
fn build(source: &[u8], options: u8, charset: Encoding, stack_room: usize) -> Outcome<Program> {
    let attempt = |assertions| {
        Program::new(&translate(source, options, charset, assertions)?.pattern, options, charset, stack_room)
    };
    attempt(Assertions::Bare).or_else(|problem: String| attempt(Assertions::Wrapped).map_err(|_| problem))
}

/// The one encoding whose text a pattern can match, unless it is plain ASCII and can match any.
fn fixed_encoding(translation: &Translation, written_in: Encoding, options: u8) -> Outcome<Option<Encoding>> {
    let is_fixed = options & option::FIXEDENCODING != 0 || translation.has_high_bytes;
    match written_in {
        _ if written_in.is_unicode() => {
            Ok((is_fixed || translation.has_unicode || translation.has_property).then_some(written_in))
        }
        _ if is_fixed && translation.has_unicode => Err("UTF-8 character in non UTF-8 regexp".into()),
        _ if translation.has_unicode => Ok(Some(Encoding::UTF_8)),
        Encoding::US_ASCII if translation.has_high_bytes => Ok(Some(Encoding::BINARY)),
        Encoding::US_ASCII | Encoding::BINARY => Ok(is_fixed.then_some(written_in)),
        _ => Ok((is_fixed || translation.has_property).then_some(written_in)),
    }
}
