//! Compiles a sample graph. It prints the graph to standard error and the code to standard output:
//!
//! ```sh
//! cargo run -p inlay-jit --example samples fibonacci > code.bin
//! objdump -D -b binary -m i386:x86-64 -M intel code.bin
//! ```
//!
//! The samples are `fibonacci`, `matrix`, and a number of operations. With a count after that, it times so many
//! compilations instead.

#[path = "../tests/backend/builder.rs"]
mod builder;
#[path = "../tests/backend/samples.rs"]
mod samples;

use std::error::Error;
use std::io::Write;
use std::time::Instant;

use inlay_jit::{Activation, Bump, CodeSpace};

extern "C" fn give_up(_: *mut u8, _: *mut u8, _: Activation, _: u32, _: u64) -> u64 {
    0
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let arena = Bump::new();
    let graph = match arguments.next().as_deref() {
        Some("fibonacci") | None => samples::fibonacci(&arena),
        Some("matrix") => samples::matrix_product(&arena),
        Some(size) => samples::inlined_calls(&arena, size.parse()?),
    };
    let mut space = CodeSpace::new(give_up).ok_or("there is no executable memory")?;
    let function = space.compile(&graph)?;
    eprintln!("{} values; {} bytes of code, {} of tables", graph.len(), function.code_bytes(), function.table_bytes());
    if let Some(count) = arguments.next() {
        let (count, start) = (count.parse()?, Instant::now());
        for _ in 0..count {
            space.compile(&graph)?;
        }
        eprintln!("{:?} each", start.elapsed() / u32::max(count, 1));
        return Ok(());
    }
    eprint!("{graph}");
    // SAFETY: the code of a function is readable, and stays while its space does.
    let code = unsafe { std::slice::from_raw_parts(function.entry() as *const u8, function.code_bytes()) };
    Ok(std::io::stdout().write_all(code)?)
}
