//! Prints the bytecode of each Ruby file that is named.

use inlay_compiler::{Role, Source, SourceEncoding, compile, disassemble};

fn main() -> std::io::Result<()> {
    for file in std::env::args().skip(1) {
        let text = std::fs::read(&file)?;
        match compile(&Source { text: &text, file: &file, line: 1, encoding: SourceEncoding::Utf8, role: Role::Main }) {
            Ok(code) => print!("{}", disassemble(&code)),
            Err(error) => eprint!("{}", error.message),
        }
    }
    Ok(())
}
