//! Internal to Inlay, with no stable API: compiles Ruby to register bytecode.
//!
//! Invariant: bytecode is immutable and holds no heap pointer, so VMs can share it. This crate knows no heap.

#![forbid(unsafe_code)]

mod code;
mod coverage;
mod diagnose;
mod disassemble;
mod generate;
mod insn;
mod library;
mod liveness;
mod operand;
mod packed;
mod parse;
mod report;
mod stack;
mod stops;
mod text;
mod unit;
mod verify;
mod warning;

pub use code::*;
pub use coverage::{Covering, Point};
pub use diagnose::{Diagnostic, diagnose, locate};
pub use disassemble::disassemble;
pub use insn::*;
pub use library::{LibraryClass, LibraryMethod, Placement, compile_library};
pub use liveness::Liveness;
pub use operand::{Access, Effects, Operand};
pub use parse::{count_nodes, with_room_to_parse};
pub use stops::{Stop, StopKind, Stops};
pub use text::Text;
pub use unit::*;
pub use warning::Warning;

/// Compiles `source`, which may be in UTF-8, US-ASCII or binary.
pub fn compile(source: &Source<'_>) -> Result<Code, SyntaxError> {
    compile_with(source, Switches::default(), Encodings::BASIC).map(|compiled| compiled.code)
}

/// Compiles `source`, with all that the parser has to say about it.
pub fn compile_with(source: &Source<'_>, switches: Switches, encodings: Encodings) -> Result<Compiled, SyntaxError> {
    parse::with_tree(source, switches, encodings, |program, parsed| {
        let generator = generate::Generator::new(source, encodings, false).covering(switches.covering);
        let (code, points) = generator.program(program)?;
        Ok(Compiled { code, points, data: parse::data_offset(parsed), warnings: warning::collect(source, parsed) })
    })
}
