//! The input is a program, which is compiled, packed, unpacked and run.

use std::time::Duration;

use inlay::Script;
use inlay_compiler::{Code, Role, Source, SourceEncoding, compile, disassemble};

pub fn compile_and_run(input: &[u8]) {
    survive_packing(input);
    let limited = crate::limited().fuel(5_000).timeout(Duration::from_millis(100));
    let mut vm = limited.jit_stress(input.len().is_multiple_of(2)).build().expect("the settings are valid");
    // Only `eval` takes source that is not UTF-8.
    let _ = match str::from_utf8(input) {
        Ok(source) => Script::compile("fuzz.rb", source).and_then(|script| vm.run(&script)),
        Err(_) => vm.eval(&format!("eval({input:?}.pack('C*').force_encoding('UTF-8'))")),
    };
}

/// Only what this build has packed is ever unpacked, so the bytes themselves are not varied.
fn survive_packing(text: &[u8]) {
    let source = Source { text, file: "fuzz.rb", line: 1, encoding: SourceEncoding::Utf8, role: Role::Required };
    let Ok(code) = compile(&source) else { return };
    let unpacked = Code::unpack(&code.pack());
    assert_eq!(disassemble(&code), disassemble(&unpacked), "packing changed the code");
}
