//! Internal to Inlay, with no stable API: compiles Ruby to register bytecode.
//!
//! Invariant: bytecode is immutable and holds no heap pointer, so VMs can share it. This crate knows no heap.

#![forbid(unsafe_code)]

mod code;
mod disassemble;
mod generate;
mod insn;
mod library;
mod parse;
mod report;
mod statics;
mod unit;
mod verify;

pub use code::*;
pub use disassemble::disassemble;
pub use insn::*;
pub use library::compile_library;
pub use statics::library_to_rust;
pub use unit::*;

/// Compiles `source`.
pub fn compile(source: &Source<'_>) -> Result<Code, SyntaxError> {
    compile_with(source, Switches::default()).map(|(code, _)| code)
}

/// Compiles `source`, and says where the text after its `__END__` line starts.
pub fn compile_with(source: &Source<'_>, switches: Switches) -> Result<(Code, Option<usize>), SyntaxError> {
    parse::with_tree(source, switches, |program| generate::Generator::new(source, false).program(program))
}
