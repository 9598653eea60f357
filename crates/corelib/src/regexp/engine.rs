//! The regular expression engine. Only this module and `charset` name ferroni.
//!
//! It backtracks without memoising and cannot poll, so `metered` gives it a little work at a time. To bound the stack
//! that compiling takes, it refuses a pattern of more than [`MOST_TERMS`] terms or 128 nested groups.

use std::time::Duration;

use ferroni::error::RegexError;
use ferroni::oniguruma::{self as onig, OnigRegion, OnigSyntaxType, RegexType};
use ferroni::regsyntax::OnigSyntaxRuby;
use ferroni::{regcomp, regexec, regparse};

use super::groups::Groups;
use super::simple::{Simple, Verdict};
use super::{charset, option};
use crate::prelude::Encoding;
use crate::string::text::is_searchable_as_bytes;

/// Ruby's syntax, plus the `(?P)` option that the translation of `(?a)` needs.
static SYNTAX: OnigSyntaxType = OnigSyntaxType {
    op: OnigSyntaxRuby.op,
    op2: OnigSyntaxRuby.op2 | onig::ONIG_SYN_OP2_OPTION_ONIGURUMA,
    behavior: OnigSyntaxRuby.behavior,
    options: OnigSyntaxRuby.options,
    meta_char_table: onig::OnigMetaCharTableType { ..OnigSyntaxRuby.meta_char_table },
};

/// The engine recurses for each term and group of a pattern, and never checks the stack. So a long pattern is compiled
/// on a stack of its own, and so is any other where little is left.
const MOST_TERMS: u32 = 200_000;
const LONG_PATTERN: usize = 1024;
const BASE_STACK: usize = 2 << 20;
const STACK_PER_TERM: usize = 1024;
const STACK_PER_GROUP: usize = 16 << 10;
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

/// What one run of the engine may use.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub time: Option<Duration>,
    pub backtracks: u64,
    pub bytes: Option<usize>,
}

/// Why a search did not finish.
pub enum Failure {
    OutOfTime,
    OutOfBacktracks,
    OutOfMemory,
    Other(String),
}

/// Memory that searches reuse.
#[derive(Default)]
pub struct Scratch(Option<OnigRegion>);

impl Scratch {
    /// The groups of the last search that succeeded, in a text that starts at `origin`.
    #[inline]
    pub fn groups(&self, origin: usize) -> Option<Groups> {
        let region = self.0.as_ref()?;
        let count = region.num_regs as usize;
        Some(Groups::from_offsets(origin, &region.beg[..count], &region.end[..count]))
    }
}

/// A name, and the numbers of the groups that have it.
pub struct NamedGroup {
    pub name: Box<[u8]>,
    pub numbers: Vec<usize>,
}

/// A compiled pattern.
pub struct Program {
    code: RegexType,
    charset: Encoding,
    /// Whether it may have `\G`, which matches where the search started.
    sees_search_start: bool,
    simple: Option<Simple>,
}

fn describe(error: RegexError) -> String {
    match error {
        RegexError::Syntax { message, .. } | RegexError::Encoding { message, .. } => message,
        other => other.to_string(),
    }
}

impl Program {
    /// Compiles a translated pattern, or says what is wrong with it.
    pub fn new(pattern: &[u8], options: u8, charset: Encoding, stack_room: usize) -> Result<Self, String> {
        let mut flags = onig::ONIG_OPTION_NONE;
        flags.set(onig::ONIG_OPTION_IGNORECASE, options & option::IGNORECASE != 0);
        flags.set(onig::ONIG_OPTION_EXTEND, options & option::EXTENDED != 0);
        flags.set(onig::ONIG_OPTION_MULTILINE, options & option::MULTILINE != 0);
        let encoding = charset::for_engine(charset);
        let compile = || regcomp::onig_new(pattern, flags, encoding, &SYNTAX).map_err(describe);
        let code = if pattern.len() < LONG_PATTERN && stack_room >= (1 + pattern.len()) * STACK_PER_GROUP {
            compile()?
        } else {
            // The engine has this setting for the whole process alone. Every VM gives it the same value.
            regparse::onig_set_ast_node_limit(MOST_TERMS);
            stacker::grow(BASE_STACK + STACK_PER_TERM * (2 * pattern.len()).min(MOST_TERMS as usize), compile)?
        };
        let simple = is_searchable_as_bytes(charset).then(|| Simple::new(pattern, options)).flatten();
        Ok(Self { code, charset, simple, sees_search_start: memchr::memmem::find(pattern, br"\G").is_some() })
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

    /// Whether the engine can find the starts to try. It skips ahead by bytes, which may land inside a character.
    #[inline]
    pub fn can_skip(&self) -> bool {
        is_searchable_as_bytes(self.charset)
    }

    /// What can be told without the engine of a match at the start of `text`.
    #[inline]
    pub fn try_simply(&self, text: &[u8]) -> Verdict {
        self.simple.as_ref().map_or(Verdict::AskEngine, |simple| simple.try_match(text))
    }

    pub fn sees_search_start(&self) -> bool {
        self.sees_search_start
    }

    /// Whether a character of `text` starts, or it ends, at `offset`.
    pub fn is_boundary(&self, text: &[u8], offset: usize) -> bool {
        self.charset.char_start(text, offset) == offset
    }

    /// Searches `text`, which must be valid in the program's charset, and leaves the groups in `scratch`. Without
    /// that, it only finds whether there is a match, which is cheaper.
    ///
    /// A backward search cuts a match off just after its start, so it is of use only where `\G` must be right.
    #[inline]
    pub fn run(
        &self,
        text: &[u8],
        search: Search,
        bounds: Bounds,
        scratch: Option<&mut Scratch>,
    ) -> Result<bool, Failure> {
        let limits = regexec::OnigMatchParam {
            match_stack_limit: bounds.bytes.map_or(0, |bytes| (bytes / STACK_ENTRY).clamp(1, 1 << 30) as u32),
            retry_limit_in_match: 0,
            retry_limit_in_search: bounds.backtracks,
            time_limit: bounds.time.map_or(0, |timeout| timeout.as_millis().clamp(1, u32::MAX.into()) as u64),
            progress_callout: None,
            retraction_callout: None,
            callout_user_data: std::ptr::null_mut(),
        };
        let (program, len, none) = (&self.code, text.len(), onig::ONIG_OPTION_NONE);
        with_region(scratch, |region| match search {
            Search::Forward(start) => {
                regexec::onig_search_with_param(program, text, len, start, len, region, none, &limits)
            }
            Search::Backward(start @ 1..) => {
                regexec::onig_search_with_param(program, text, len, start, 0, region, none, &limits)
            }
            Search::Backward(start) | Search::At(start) => {
                regexec::onig_match_with_param(program, text, len, start, region, none, &limits)
            }
        })
    }

    /// Matches at `start` within the engine's own bound on backtracks. Unlike [`run`](Self::run), it reuses memory.
    #[inline]
    pub fn match_at(&self, text: &[u8], start: usize, scratch: Option<&mut Scratch>) -> Result<bool, Failure> {
        with_region(scratch, |region| {
            regexec::onig_match(&self.code, text, text.len(), start, region, onig::ONIG_OPTION_NONE)
        })
    }
}

#[inline]
fn with_region(
    mut scratch: Option<&mut Scratch>,
    run: impl FnOnce(Option<OnigRegion>) -> (i32, Option<OnigRegion>),
) -> Result<bool, Failure> {
    let (result, region) = run(scratch.as_mut().map(|scratch| scratch.0.take().unwrap_or_default()));
    if let Some(scratch) = scratch {
        scratch.0 = region;
    }
    match result {
        0.. => Ok(true),
        onig::ONIG_MISMATCH => Ok(false),
        onig::ONIGERR_TIME_LIMIT_OVER => Err(Failure::OutOfTime),
        onig::ONIGERR_RETRY_LIMIT_IN_SEARCH_OVER | onig::ONIGERR_RETRY_LIMIT_IN_MATCH_OVER => {
            Err(Failure::OutOfBacktracks)
        }
        onig::ONIGERR_MATCH_STACK_LIMIT_OVER => Err(Failure::OutOfMemory),
        code => Err(Failure::Other(describe(code.into()))),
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
