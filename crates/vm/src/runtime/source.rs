//! Compiling with all the encodings that strings have, which the compiler knows only by number.

use inlay_compiler::{Compiled, Encodings, Source, SourceEncoding, Switches, SyntaxError};
use inlay_strings::Encoding;

const ENCODINGS: Encodings = Encodings {
    named: |name| Encoding::named(name.as_bytes()).map(source_encoding),
    name: |encoding| string_encoding(encoding).name(),
};

/// Compiles `source`, outside any VM and its limits.
pub fn compile(source: &Source<'_>, switches: Switches) -> std::result::Result<Compiled, SyntaxError> {
    inlay_compiler::compile_with(source, switches, ENCODINGS)
}

pub(crate) fn source_encoding(encoding: Encoding) -> SourceEncoding {
    SourceEncoding::numbered(encoding.index() as u8)
}

pub(crate) fn string_encoding(encoding: SourceEncoding) -> Encoding {
    Encoding::ALL[usize::from(encoding.number())]
}
