//! Plug-ins register blocks, which the host calls later.

use std::sync::mpsc;

use inlay::{Block, Error, Symbol, Vm};

const PLUGIN: &str = r##"
saves = 0
on(:save) { |name| "#{name} is save number #{saves += 1}" }
on(:quit) { "goodbye" }
"##;

fn main() -> Result<(), Error> {
    let mut vm = Vm::builder().fuel(100_000).build()?;
    let (register, registered) = mpsc::channel();
    vm.define_function("on", move |event: Symbol, block: Block| register.send((event, block)))?;
    vm.eval::<()>(PLUGIN)?;

    let hooks: Vec<(Symbol, Block)> = registered.try_iter().collect();
    let mut replies = Vec::new();
    for file in ["a.txt", "b.txt"] {
        for (_, block) in hooks.iter().filter(|(event, _)| event.0 == "save") {
            replies.push(vm.call_block::<String>(block, (file,))?);
        }
    }
    assert_eq!(replies, ["a.txt is save number 1", "b.txt is save number 2"]);
    println!("{}", replies.join("\n"));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
