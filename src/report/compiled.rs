//! `--dump=jit` and `--perf-map`: what is told of each piece of code as it is compiled.

use std::fs::File;
use std::io::{self, Write};
use std::sync::LazyLock;

use inlay::internal::CompiledCode;

pub fn hook(dumps: bool, maps: bool) -> Option<fn(&CompiledCode<'_>)> {
    match (dumps, maps) {
        (false, false) => None,
        (true, false) => Some(dump),
        (false, true) => Some(add_to_map),
        (true, true) => Some(|code| [dump, add_to_map].into_iter().for_each(|tell| tell(code))),
    }
}

fn dump(code: &CompiledCode<'_>) {
    let text = format!("== {}, {} bytes\n{}\n", code.name.escape_debug(), code.bytes, code.graph);
    // A report that nobody reads is no reason to stop the program.
    let _ = io::stderr().write_all(text.as_bytes());
}

fn add_to_map(code: &CompiledCode<'_>) {
    // `perf` looks only there. The file must be new, since anyone can plant a link in that folder.
    static MAP: LazyLock<Option<File>> = LazyLock::new(|| {
        let path = format!("/tmp/perf-{}.map", std::process::id());
        File::create_new(&path).inspect_err(|error| eprintln!("inlay: cannot write {path}: {error}")).ok()
    });
    if let Some(mut file) = MAP.as_ref() {
        let line = format!("{:x} {:x} {}\n", code.address, code.bytes, code.name.escape_debug());
        let _ = file.write_all(line.as_bytes());
    }
}
