//! The input makes a grammar's choices, and the program must see the same compiled as interpreted, for the same fuel.

use std::time::Duration;

use inlay::{Builder, ErrorKind};

use crate::grammar::Grammar;
use crate::{Target, chooser, limited, read};

pub fn target(rules: &str) -> Target {
    let (grammar, prelude) = (Grammar::new(read(rules)), read("../tests/differential/hot_prelude.rb"));
    Box::new(move |input| {
        let Some((way, choices)) = input.split_first() else { return };
        let program = format!("start\n{}\nLOG", grammar.expand("program", &mut chooser(choices)));
        let is_stressed = way % 4 != 0;
        let Some(expected) = run(limited().jit(false), prelude, &program) else { return };
        let Some(actual) = run(limited().jit_stress(is_stressed), prelude, &program) else { return };
        if let Some((expected, actual)) = expected.iter().zip(&actual).find(|(expected, actual)| expected != actual) {
            panic!("expected {expected:.30}\n{expected}\n{actual}\nwith stress {is_stressed}, in\n{program}");
        }
    })
}

/// What the program has seen and then its fuel, unless it has met a limit that depends on the tier.
fn run(builder: Builder, prelude: &str, program: &str) -> Option<Vec<String>> {
    let mut vm = builder.seed(1).fuel(300_000).timeout(Duration::from_secs(5)).build().expect("the settings are valid");
    let mut seen = match vm.eval::<()>(prelude).and_then(|()| vm.eval::<Vec<String>>(program)) {
        Ok(seen) => seen,
        Err(error) if matches!(error.kind(), ErrorKind::Timeout | ErrorKind::Memory) => return None,
        Err(error) if error.kind() == ErrorKind::Fuel => return Some(vec!["out of fuel".into()]),
        Err(error) => panic!("{error}\n{program}"),
    };
    seen.push(format!("{} units of fuel", vm.usage().fuel));
    Some(seen)
}
