//! Ruby's regular expressions, for a host that must keep its scripts to limits. Knows no Ruby objects.
//!
//! ```
//! use inlay_regexp::{Charset, Matcher, Options, Pattern, Progress, Search};
//!
//! let unlimited = &mut |_| true;
//! let program = Pattern::parse(br"(\d+)-\d+", Options::default(), Charset::Utf8, unlimited)?.compile(unlimited)?;
//! let (mut matcher, text) = (Matcher::default(), b"pages 12-34");
//! let mut progress = matcher.start(&program, text, Search::Forward(0));
//! while progress == Progress::Paused {
//!     progress = matcher.resume(&program, text);
//! }
//! assert_eq!(matcher.groups(&program), [[6, 11], [6, 8]]);
//! # Ok::<(), inlay_regexp::Error>(())
//! ```
//!
//! A source is parsed to a tree (`parse`), what each node can match is worked out (`facts`), and the tree becomes
//! instructions (`generate`) for a backtracking machine (`matcher`). Three things are kept true, which no published
//! engine with Ruby's syntax offers:
//!
//! - A search pauses after a slice of work, and borrows nothing in between. So the host can check its limits, run
//!   another thread, and move the text.
//! - A search that backtracks much starts to remember what has failed, and so takes linear time: see
//!   [`Program::is_linear`].
//! - Compiling reports its time and memory as it goes, stops when told to, and needs no more than [`stack_needed`].

#![forbid(unsafe_code)]

mod budget;
mod charset;
mod class;
mod facts;
mod generate;
mod lookahead;
mod matcher;
mod parse;
mod program;
mod recursion;
mod start;
#[cfg(test)]
mod tests;
mod tree;
pub mod unicode;
mod words;

pub use budget::{Meter, Usage};
pub use charset::{Charset, Encoding};
pub use matcher::{Matcher, Progress, Search, UNSET};
pub use program::Program;
pub use tree::{Contents, NamedGroup};

use budget::Budget;
use facts::Facts;
use tree::Tree;

/// How deeply groups and classes may nest, as in Ruby.
const MAX_NESTING: usize = 4095;

/// The options that have a letter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// `i`
    pub ignores_case: bool,
    /// `x`
    pub is_extended: bool,
    /// `m`, which lets a dot match a newline.
    pub is_multiline: bool,
}

/// Why there is no program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// Ruby refuses the pattern, with this message.
    Invalid(String),
    /// The [`Meter`] said no.
    Stopped,
}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self::Invalid(message.into())
    }
}

type Result<T> = std::result::Result<T, Error>;

/// A pattern that Ruby accepts.
pub struct Pattern {
    tree: Tree,
    facts: Vec<Facts>,
}

impl Pattern {
    /// Reads `source`, which must be valid in `charset`.
    pub fn parse(source: &[u8], options: Options, charset: Charset, meter: Meter<'_>) -> Result<Self> {
        let mut budget = Budget::new(meter);
        let tree = parse::parse(source, options, charset, &mut budget)?;
        recursion::check(&tree, &mut budget)?;
        let facts = facts::gather(&tree, &mut budget)?;
        budget.report()?;
        Ok(Self { tree, facts })
    }

    /// What the source has that ties it to an encoding.
    pub fn contents(&self) -> Contents {
        self.tree.contents
    }

    /// The names of groups, in the order in which they first appear.
    pub fn names(&self) -> &[NamedGroup] {
        &self.tree.names
    }

    /// Makes the program that searches text in the pattern's charset.
    pub fn compile(&self, meter: Meter<'_>) -> Result<Program> {
        generate::generate(&self.tree, &self.facts, Budget::new(meter))
    }
}

/// The bytes of native stack that parsing and compiling `source` may take. A search takes hardly any.
pub fn stack_needed(source: &[u8]) -> usize {
    const BASE: usize = 16 << 10;
    const PER_LEVEL: usize = 3 << 10;
    let levels = source.iter().filter(|byte| matches!(byte, b'(' | b'[' | b'{' | b'*' | b'+' | b'?')).count();
    BASE + PER_LEVEL * levels.min(facts::MAX_DEPTH / 2)
}
