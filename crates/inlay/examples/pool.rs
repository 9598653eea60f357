//! A pool of VMs on several threads, which share one compiled script.

use std::thread;

use inlay::{Error, Script, Vm};

fn main() -> Result<(), Error> {
    let script = Script::compile("squares.rb", "def squares(limit) = (1..limit).sum { it * it }")?;
    let mut workers = Vec::new();
    for limit in 1..=4 {
        let mut vm = Vm::builder().memory_limit(8 << 20).build()?;
        let script = script.clone();
        workers.push(thread::spawn(move || {
            vm.run(&script)?;
            vm.call::<u64>("squares", (limit,))
        }));
    }
    let sums = workers.into_iter().map(|worker| worker.join().expect("no worker panics"));
    let sums = sums.collect::<Result<Vec<_>, _>>()?;
    assert_eq!(sums, [1, 5, 14, 30]);
    println!("{sums:?}");
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
