//! What goes into the compiler and what comes out.

use crate::{Code, Covering, Point, SourceEncoding, Warning};

/// One piece of source to compile.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub text: &'a [u8],
    pub file: &'a str,
    pub line: i32,
    /// The encoding of its literals, unless a magic comment names another.
    pub encoding: SourceEncoding,
    pub role: Role<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Role<'a> {
    /// The program that was asked for.
    Main,
    /// A file that is required or loaded.
    Required,
    /// A file of a built-in library, whose instance variables are hidden and which may call internal methods.
    Opaque,
    /// A string given to `eval`, with the code of the scopes around it, innermost first.
    Eval(&'a [&'a Code]),
}

/// The command's options that change what source means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Switches {
    /// Whether string literals are frozen where no magic comment says.
    pub frozen_literals: Option<bool>,
    /// `-e`
    pub is_inline: bool,
    /// `-n`
    pub loops: bool,
    /// `-p`
    pub prints: bool,
    /// `-a`
    pub splits: bool,
    /// `-l`
    pub chomps: bool,
    pub covering: Covering,
}

/// The encodings that source may name.
#[derive(Clone, Copy, Debug)]
pub struct Encodings {
    pub named: fn(&str) -> Option<SourceEncoding>,
    pub name: fn(SourceEncoding) -> &'static str,
}

const BASIC_NAMES: [&str; 3] = ["ASCII-8BIT", "UTF-8", "US-ASCII"];

impl Encodings {
    pub(crate) const BASIC: Encodings = Encodings {
        named: |name| {
            (0..)
                .zip(BASIC_NAMES)
                .find(|row| row.1.eq_ignore_ascii_case(name))
                .map(|row| SourceEncoding::numbered(row.0))
        },
        name: |encoding| BASIC_NAMES.get(usize::from(encoding.number())).unwrap_or(&BASIC_NAMES[0]),
    };
}

#[derive(Debug)]
pub struct Compiled {
    pub code: Code,
    /// What the code counts, if it is covered.
    pub points: Vec<Point>,
    /// Where the text after the `__END__` line starts.
    pub data: Option<usize>,
    pub warnings: Vec<Warning>,
}

/// Source that is not Ruby, or that is beyond the compiler's limits.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    /// The line of the first error.
    pub line: i32,
    /// The whole report: `file:line: ...`, then each error's source line with a caret.
    pub message: String,
    /// Whether more lines could mend it, as they could an open `def` or string.
    pub is_unfinished: bool,
    /// The bytes that each error is about, with its words, as they were found.
    pub problems: Vec<(std::ops::Range<usize>, String)>,
}
