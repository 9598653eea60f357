//! From a source to the engine's programs, and the encoding that a pattern is tied to.

use std::sync::{Arc, Mutex, OnceLock};

use inlay_regexp::{Charset, Contents, Meter, NamedGroup, Options, Pattern, Program, Usage};

use super::{charset, option};
use crate::encoding;
use crate::prelude::*;

/// Why there is no program.
pub enum Failure {
    /// The message of a `RegexpError`.
    Invalid(String),
    /// A limit was reached.
    Stopped(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Stopped(error)
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Self {
        Self::Invalid(message.into())
    }
}

type Outcome<T> = std::result::Result<T, Failure>;

/// A program, which counts toward the memory limit for as long as a Regexp, the cache or a search has it.
pub struct Code {
    pub program: Program,
    _claim: Claim,
}

/// What all Regexps of one source and options share.
pub struct Compiled {
    /// As the engine reads it.
    source: Box<[u8]>,
    pub options: u8,
    pub encoding: Encoding,
    pub named_groups: Box<[NamedGroup]>,
    /// It reads the encoding that the pattern is tied to, or else ASCII.
    pub code: Arc<Code>,
    /// For subjects beyond ASCII, if the pattern is tied to no encoding.
    for_utf8: OnceLock<Arc<Code>>,
    for_others: Mutex<Vec<(Encoding, Arc<Code>)>>,
    _claim: Claim,
}

impl Compiled {
    pub fn new(cx: &Cx<'_>, source: &[u8], source_encoding: Encoding, mut options: u8) -> Outcome<Self> {
        let mut claim = Claim::new(cx, source.len())?;
        let written_in = encoding_of_source(source, source_encoding, options)?;
        let source: Box<[u8]> = if written_in.is_ascii_compatible() {
            source.into()
        } else {
            options |= option::FIXEDENCODING;
            encoding::unicode_text(written_in, source).into_bytes().into()
        };
        let (parsed, fixed) = Parsed::with_encoding(cx, &source, written_in, options)?;
        let named_groups: Box<[NamedGroup]> = parsed.pattern.names().into();
        let names: usize = named_groups.iter().map(NamedGroup::memory).sum();
        claim.resize(cx, size_of::<Self>() + source.len() + names)?;
        Ok(Self {
            options: if fixed.is_some() { options | option::FIXEDENCODING } else { options },
            encoding: fixed.unwrap_or(Encoding::US_ASCII),
            code: parsed.compile(cx)?,
            named_groups,
            source,
            for_utf8: OnceLock::new(),
            for_others: Mutex::default(),
            _claim: claim,
        })
    }

    /// The same for another VM. It shares the programs that there are, and compiles others at that VM's own cost.
    pub fn copy(&self) -> Self {
        Self {
            source: self.source.clone(),
            named_groups: self.named_groups.clone(),
            code: self.code.clone(),
            for_utf8: self.for_utf8.clone(),
            for_others: Mutex::default(),
            _claim: Claim::default(),
            ..*self
        }
    }

    pub fn is_fixed(&self) -> bool {
        self.options & option::FIXEDENCODING != 0
    }

    /// The code of a pattern that is tied to no encoding, for subjects in UTF-8.
    #[inline]
    pub fn code_for_utf8(&self, cx: &Cx<'_>) -> Outcome<&Arc<Code>> {
        if let Some(code) = self.for_utf8.get() {
            return Ok(code);
        }
        let code = self.compile_for(cx, Charset::Utf8)?;
        Ok(self.for_utf8.get_or_init(|| code))
    }

    /// The same, for subjects in any other encoding.
    pub fn code_for(&self, cx: &Cx<'_>, encoding: Encoding) -> Outcome<Arc<Code>> {
        let mut known = self.for_others.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some((_, code)) = known.iter().find(|(other, _)| *other == encoding) {
            return Ok(code.clone());
        }
        let code = self.compile_for(cx, charset::of(encoding))?;
        known.push((encoding, code.clone()));
        Ok(code)
    }

    #[cold]
    fn compile_for(&self, cx: &Cx<'_>, charset: Charset) -> Outcome<Arc<Code>> {
        Parsed::new(cx, &self.source, self.options, charset)?.compile(cx)
    }
}

/// Whether Ruby accepts `source`, which is in an encoding that is based on ASCII.
pub fn is_valid(cx: &Cx<'_>, source: &[u8], encoding: Encoding, options: u8) -> Result<bool> {
    match Parsed::with_encoding(cx, source, encoding, options) {
        Ok(_) => Ok(true),
        Err(Failure::Invalid(_)) => Ok(false),
        Err(Failure::Stopped(error)) => Err(error),
    }
}

/// A pattern on its way to a program.
struct Parsed {
    pattern: Pattern,
    stack_needed: usize,
    _claim: Claim,
}

impl Parsed {
    fn new(cx: &Cx<'_>, source: &[u8], options: u8, charset: Charset) -> Outcome<Self> {
        let has = |bit| options & bit != 0;
        let options = Options {
            ignores_case: has(option::IGNORECASE),
            is_extended: has(option::EXTENDED),
            is_multiline: has(option::MULTILINE),
        };
        let stack_needed = inlay_regexp::stack_needed(source);
        let (pattern, claim) = metered(cx, stack_needed, |meter| Pattern::parse(source, options, charset, meter))?;
        Ok(Self { pattern, stack_needed, _claim: claim })
    }

    /// Reads a pattern in the encoding that it turns out to be tied to, or as ASCII if there is none.
    fn with_encoding(
        cx: &Cx<'_>,
        source: &[u8],
        written_in: Encoding,
        options: u8,
    ) -> Outcome<(Self, Option<Encoding>)> {
        let guess = if options & option::FIXEDENCODING != 0 || !source.is_ascii() {
            written_in
        } else {
            encoding_of_escapes(source, written_in)
        };
        let parsed = Self::new(cx, source, options, charset::of(guess))?;
        let fixed = fixed_encoding(parsed.pattern.contents(), written_in, options)?;
        match fixed.unwrap_or(Encoding::US_ASCII) {
            encoding if encoding == guess => Ok((parsed, fixed)),
            encoding => Ok((Self::new(cx, source, options, charset::of(encoding))?, fixed)),
        }
    }

    fn compile(&self, cx: &Cx<'_>) -> Outcome<Arc<Code>> {
        let (program, mut claim) = metered(cx, self.stack_needed, |meter| self.pattern.compile(meter))?;
        claim.resize(cx, program.memory())?;
        cx.hasten_collection(program.memory());
        Ok(Arc::new(Code { program, _claim: claim }))
    }
}

/// Runs a step of compiling within the limits, and gives the claim on what it has made.
fn metered<T>(
    cx: &Cx<'_>,
    stack_needed: usize,
    step: impl FnOnce(Meter<'_>) -> std::result::Result<T, inlay_regexp::Error>,
) -> Outcome<(T, Claim)> {
    let (mut claim, mut charged) = (Claim::default(), Ok(()));
    let mut meter = |usage: Usage| {
        charged = cx.work(usage.work).and_then(|()| claim.resize(cx, usage.bytes));
        charged.is_ok()
    };
    let outcome = cx.with_stack_room(stack_needed, || step(&mut meter))?;
    charged?;
    match outcome {
        Ok(made) => Ok((made, claim)),
        Err(inlay_regexp::Error::Invalid(message)) => Err(Failure::Invalid(message)),
        Err(inlay_regexp::Error::Stopped) => unreachable!("the meter stops it only with an error"),
    }
}

/// The encoding in which a source is to be read.
fn encoding_of_source(source: &[u8], encoding: Encoding, options: u8) -> Outcome<Encoding> {
    let is_ascii = source.is_ascii() && encoding.is_ascii_compatible();
    if encoding.is_dummy() {
        return Err("can't make regexp with dummy encoding".into());
    }
    if !is_ascii && encoding.chars(source).any(|character| encoding.valid_width(character).is_none()) {
        return Err("invalid multibyte character".into());
    }
    if options & option::NOENCODING == 0 {
        return Ok(encoding);
    }
    if encoding != Encoding::BINARY && !is_ascii {
        return Err("/.../n has a non escaped non ASCII character in non ASCII-8BIT script".into());
    }
    Ok(Encoding::BINARY)
}

/// The encoding that the escapes of an ASCII source may need. Most have none, and so are read only once.
fn encoding_of_escapes(source: &[u8], written_in: Encoding) -> Encoding {
    let (mut needed, mut bytes) = (Encoding::US_ASCII, source.iter());
    while bytes.any(|&byte| byte == b'\\') {
        match bytes.next() {
            Some(b'u') if needed == Encoding::US_ASCII => needed = Encoding::UTF_8,
            Some(b'p' | b'P') if needed == Encoding::US_ASCII => needed = written_in,
            Some(b'x' | b'M' | b'c' | b'C' | b'2' | b'3') => return written_in,
            _ => {}
        }
    }
    needed
}

/// The one encoding whose text a pattern can match, unless it is plain ASCII and can match any.
fn fixed_encoding(contents: Contents, written_in: Encoding, options: u8) -> Outcome<Option<Encoding>> {
    let is_fixed = options & option::FIXEDENCODING != 0 || contents.has_high_bytes;
    match written_in {
        _ if written_in.is_unicode() => {
            Ok((is_fixed || contents.has_unicode || contents.has_property).then_some(written_in))
        }
        _ if is_fixed && contents.has_unicode => Err("UTF-8 character in non UTF-8 regexp".into()),
        _ if contents.has_unicode => Ok(Some(Encoding::UTF_8)),
        Encoding::US_ASCII if contents.has_high_bytes => Ok(Some(Encoding::BINARY)),
        Encoding::US_ASCII | Encoding::BINARY => Ok(is_fixed.then_some(written_in)),
        _ => Ok((is_fixed || contents.has_property).then_some(written_in)),
    }
}
