//! The regular expression engine. This is the only module that names ferroni.
//!
//! It backtracks without memoising, so a pattern such as `/^(a*)*$/` can reach [`BACKTRACK_LIMIT`] and raise
//! `Regexp::TimeoutError`. To bound the stack that compiling takes, it refuses a pattern of more than about 4,000 terms
//! or 128 nested groups.

use std::time::Duration;

use ferroni::encodings::ascii::ONIG_ENCODING_ASCII;
use ferroni::encodings::utf8::ONIG_ENCODING_UTF8;
use ferroni::error::RegexError;
use ferroni::oniguruma::{self as onig, OnigRegion, OnigSyntaxType, RegexType};
use ferroni::regenc::OnigEncoding;
use ferroni::regsyntax::OnigSyntaxRuby;
use ferroni::{regcomp, regexec};

use super::groups::Groups;
use super::option;

/// Ruby's syntax, plus the `(?P)` option that the translation of `(?a)` needs.
static SYNTAX: OnigSyntaxType = OnigSyntaxType {
    op: OnigSyntaxRuby.op,
    op2: OnigSyntaxRuby.op2 | onig::ONIG_SYN_OP2_OPTION_ONIGURUMA,
    behavior: OnigSyntaxRuby.behavior,
    options: OnigSyntaxRuby.options,
    meta_char_table: onig::OnigMetaCharTableType { ..OnigSyntaxRuby.meta_char_table },
};

/// A search cannot poll, so one attempt gives up after this many backtracks, plus some for each byte of the subject.
const BACKTRACK_LIMIT: u64 = 100_000_000;
const BACKTRACKS_PER_BYTE: u64 = 64;
/// About the bytes that the engine keeps for each place that it may backtrack to.
const STACK_ENTRY: usize = 64;

/// Where a match may start, as a byte offset.
#[derive(Clone, Copy)]
pub enum Search {
    /// The first place from here on.
    Forward(usize),
    /// The last place up to here.
    Backward(usize),
    /// Only here.
    At(usize),
}

/// What a character is, to a program.
#[derive(Clone, Copy, PartialEq)]
pub enum Charset {
    Utf8,
    Bytes,
}

/// What a search may use.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub time: Option<Duration>,
    pub backtracks: Option<u64>,
    pub bytes: Option<usize>,
}

/// Why a search did not finish.
pub enum Failure {
    GaveUp,
    OutOfBacktracks,
    OutOfMemory,
    Other(String),
}

/// Memory that searches reuse.
#[derive(Default)]
pub struct Scratch(Option<OnigRegion>);

/// A name, and the numbers of the groups that have it.
pub struct NamedGroup {
    pub name: Box<[u8]>,
    pub numbers: Vec<usize>,
}

/// A compiled pattern.
pub struct Program {
    code: RegexType,
    charset: Charset,
    /// Whether it may have `\G`, which matches where the search started.
    sees_search_start: bool,
}

fn describe(error: RegexError) -> String {
    match error {
        RegexError::Syntax { message, .. } | RegexError::Encoding { message, .. } => message,
        other => other.to_string(),
    }
}

impl Program {
    /// Compiles a translated pattern, or says what is wrong with it.
    pub fn new(pattern: &[u8], options: u8, charset: Charset) -> Result<Self, String> {
        let mut flags = onig::ONIG_OPTION_NONE;
        flags.set(onig::ONIG_OPTION_IGNORECASE, options & option::IGNORECASE != 0);
        flags.set(onig::ONIG_OPTION_EXTEND, options & option::EXTENDED != 0);
        flags.set(onig::ONIG_OPTION_MULTILINE, options & option::MULTILINE != 0);
        let encoding: OnigEncoding = match charset {
            Charset::Utf8 => &ONIG_ENCODING_UTF8,
            Charset::Bytes => &ONIG_ENCODING_ASCII,
        };
        let code = regcomp::onig_new(pattern, flags, encoding, &SYNTAX).map_err(describe)?;
        Ok(Self { code, charset, sees_search_start: memchr::memmem::find(pattern, br"\G").is_some() })
    }

    /// The names, in the order in which they first appear.
    pub fn named_groups(&self) -> Vec<NamedGroup> {
        let mut groups = Vec::new();
        regexec::onig_foreach_name(&self.code, |name, numbers| {
            groups.push(NamedGroup { name: name.into(), numbers: numbers.iter().map(|&n| n as usize).collect() });
            onig::ONIG_NORMAL
        });
        groups.sort_by_key(|group| group.numbers.first().copied());
        groups
    }

    /// Searches `text`, which must be valid in the program's charset.
    pub fn search(
        &self,
        text: &[u8],
        search: Search,
        bounds: Bounds,
        scratch: &mut Scratch,
    ) -> Result<Option<Groups>, Failure> {
        let (found, region) = self.run(text, search, bounds, Some(scratch.0.take().unwrap_or_default()));
        scratch.0 = region;
        let is_found = found?;
        Ok(scratch.0.as_ref().filter(|_| is_found).map(|region| {
            let count = region.num_regs as usize;
            Groups::from_offsets(&region.beg[..count], &region.end[..count])
        }))
    }

    /// Whether a search would succeed, which is cheaper to know than where.
    pub fn is_match(&self, text: &[u8], search: Search, bounds: Bounds) -> Result<bool, Failure> {
        self.run(text, search, bounds, None).0
    }

    fn run(
        &self,
        text: &[u8],
        search: Search,
        bounds: Bounds,
        region: Option<OnigRegion>,
    ) -> (Result<bool, Failure>, Option<OnigRegion>) {
        let (Search::Forward(start) | Search::Backward(start) | Search::At(start)) = search;
        let len = text.len();
        if i32::try_from(len).is_err() {
            return (Err(Failure::Other("string too long to match".into())), region);
        }
        if start > len {
            return (Ok(false), region);
        }
        let mut limits = regexec::onig_new_match_param();
        limits.retry_limit_in_match = BACKTRACK_LIMIT + BACKTRACKS_PER_BYTE * len as u64;
        limits.retry_limit_in_search = bounds.backtracks.map_or(0, |count| count.max(1));
        limits.match_stack_limit = bounds.bytes.map_or(0, |bytes| (bytes / STACK_ENTRY).clamp(1, 1 << 30) as u32);
        limits.time_limit = bounds.time.map_or(0, |timeout| timeout.as_millis().clamp(1, u32::MAX.into()) as u64);
        let (program, none) = (&self.code, onig::ONIG_OPTION_NONE);
        let (result, region) = match search {
            Search::Forward(_) => {
                regexec::onig_search_with_param(program, text, len, start, len, region, none, &limits)
            }
            Search::Backward(_) if !self.sees_search_start => self.match_backward(text, start, region, &limits),
            Search::Backward(1..) => {
                regexec::onig_search_with_param(program, text, len, start, 0, region, none, &limits)
            }
            _ => regexec::onig_match_with_param(program, text, len, start, region, none, &limits),
        };
        let found = match result {
            0.. => Ok(true),
            onig::ONIG_MISMATCH => Ok(false),
            onig::ONIGERR_TIME_LIMIT_OVER | onig::ONIGERR_RETRY_LIMIT_IN_MATCH_OVER => Err(Failure::GaveUp),
            onig::ONIGERR_RETRY_LIMIT_IN_SEARCH_OVER => Err(Failure::OutOfBacktracks),
            onig::ONIGERR_MATCH_STACK_LIMIT_OVER => Err(Failure::OutOfMemory),
            code => Err(Failure::Other(describe(code.into()))),
        };
        (found, region)
    }

    /// Tries each character from `start` back. The engine's own backward search cuts a match off just after `start`.
    fn match_backward(
        &self,
        text: &[u8],
        start: usize,
        mut region: Option<OnigRegion>,
        limits: &regexec::OnigMatchParam,
    ) -> (i32, Option<OnigRegion>) {
        let is_boundary = |&at: &usize| self.charset == Charset::Bytes || !matches!(text.get(at), Some(0x80..=0xBF));
        let mut result = onig::ONIG_MISMATCH;
        for at in (0..=start).rev().filter(is_boundary) {
            (result, region) = regexec::onig_match_with_param(
                &self.code,
                text,
                text.len(),
                at,
                region,
                onig::ONIG_OPTION_NONE,
                limits,
            );
            if result != onig::ONIG_MISMATCH {
                break;
            }
        }
        (result, region)
    }
}

/// The engine's Unicode tables, for the string methods that must agree with it.
pub mod unicode {
    use ferroni::encodings::utf8::ONIG_ENCODING_UTF8;
    use ferroni::oniguruma as onig;
    use ferroni::regenc::Encoding;

    use crate::string::text::Buffer;

    /// Whether `inspect` shows a character as itself. Line separators are not shown.
    pub fn is_printable(code: u32) -> bool {
        !matches!(code, 0x85 | 0x2028 | 0x2029) && ONIG_ENCODING_UTF8.is_code_ctype(code, onig::ONIGENC_CTYPE_PRINT)
    }

    pub fn is_digit(code: u32) -> bool {
        ONIG_ENCODING_UTF8.is_code_ctype(code, onig::ONIGENC_CTYPE_DIGIT)
    }

    /// Appends the case folding of `letter`.
    pub fn push_folded(out: &mut Buffer, letter: char) {
        let (mut source, mut folded) = ([0; 4], [0; onig::ONIGENC_MBC_CASE_FOLD_MAXLEN]);
        let source = letter.encode_utf8(&mut source).as_bytes();
        let len =
            ONIG_ENCODING_UTF8.mbc_case_fold(onig::ONIGENC_CASE_FOLD_MIN, &mut 0, source.len(), source, &mut folded);
        out.extend_from_slice(&folded[..len as usize]);
    }
}
