//! What compiling a source will take. The compiler cannot poll, so it is paid for first.

use super::memory::Claim;
use super::meter::Limits;
use crate::class::{Cx, Result};
use crate::object::UNCHECKED_BYTES;

const NANOSECONDS_PER_BYTE: usize = 100;
/// The tree and the code grow with the tokens, and only literals and names with the text.
const BYTES_PER_BYTE: usize = 8;
const BYTES_PER_TOKEN: usize = 128;
const BYTES_PER_NODE: usize = 224;
/// In how many steps a source is measured, when its tokens alone say that it may not fit.
const STEPS: usize = 8;
/// Reading a number takes time by the square of its digits. This many of those squares make a nanosecond.
const SQUARED_DIGITS_PER_NANOSECOND: usize = 400;

#[derive(Default)]
struct Census {
    len: usize,
    tokens: usize,
    squared_digits: usize,
}

impl Census {
    /// It does not lex: a token is a run of letters and digits, or any other byte but a blank.
    fn of(text: &[u8]) -> Census {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        let mut census = Census { len: text.len(), ..Census::default() };
        for token in text.chunk_by(|left, right| is_word(left) && is_word(right)) {
            census.tokens += usize::from(token != b" ");
            if token[0].is_ascii_digit() {
                census.squared_digits = census.squared_digits.saturating_add(token.len().saturating_pow(2));
            }
        }
        census
    }

    fn bytes(&self) -> usize {
        self.len * BYTES_PER_BYTE + self.tokens * BYTES_PER_TOKEN
    }
}

impl Cx<'_> {
    /// Charges the time to compile `text`, and claims the memory.
    pub(crate) fn pay_to_compile(&self, text: &[u8]) -> Result<Claim> {
        self.work(text.len() * NANOSECONDS_PER_BYTE)?;
        let Limits { fuel, timeout, memory, .. } = self.limits();
        let is_limited = fuel.is_some() || timeout.is_some() || memory.is_some();
        let census = if is_limited { Census::of(text) } else { Census::default() };
        self.work(census.squared_digits / SQUARED_DIGITS_PER_NANOSECOND)?;
        let is_long = text.len() > STEPS * UNCHECKED_BYTES / BYTES_PER_TOKEN;
        if is_long && !self.vm().is_within_limit(census.bytes()) {
            return self.claim_by_parsing(text);
        }
        Claim::new(self, census.bytes().max(text.len() * BYTES_PER_BYTE))
    }

    /// What looks like tokens may be a literal or a comment. So ever more of `text` is parsed, and only the part that is
    /// new at each step is judged by its looks.
    fn claim_by_parsing(&self, text: &[u8]) -> Result<Claim> {
        let (mut claim, mut end, mut known) = (Claim::default(), 0, 0);
        for part in text.chunks(text.len().div_ceil(STEPS)) {
            let guess = known + Census::of(part).bytes();
            claim.resize(self, guess)?;
            self.check_time()?;
            end += part.len();
            let nodes = inlay_compiler::count_nodes(&text[..end]);
            known = nodes.map_or(guess, |nodes| end * BYTES_PER_BYTE + nodes * BYTES_PER_NODE);
        }
        claim.resize(self, known)?;
        Ok(claim)
    }
}
