//! A pricing service: its users write the rules, which see carts through serde and money as a host class.

use std::time::Duration;

use inlay::{Error, ErrorKind, HostType, Script, Serde, Vm};
use serde::{Deserialize, Serialize};

const RULES: &str = r#"
def quote(cart)
  loop {} if cart[:prices].empty?
  net = cart[:prices].sum(Money.new(0)) { Money.new(it) }
  { total: net.cents * (100 + tax_percent(cart[:region])) / 100 }
end
"#;

#[derive(Serialize)]
struct Cart {
    region: &'static str,
    prices: Vec<i64>,
}

#[derive(Deserialize)]
struct Quote {
    total: i64,
}

struct Money(i64);

impl HostType for Money {}

fn main() -> Result<(), Error> {
    let mut vm = Vm::builder().memory_limit(16 << 20).timeout(Duration::from_millis(500)).build()?;
    vm.define_function("tax_percent", |region: String| if region == "north" { 20 } else { 0 })?;
    vm.define_class::<Money>("Money")
        .constructor(|cents: i64| Money(cents))
        .method("+", |a: &Money, b: &Money| a.0.checked_add(b.0).map(Money).ok_or("too much money"))
        .method("cents", |money: &Money| money.0)
        .finish()?;
    vm.run(&Script::compile("pricing.rb", RULES)?)?;

    let Serde(Quote { total }) = vm.call("quote", (Serde(&Cart { region: "north", prices: vec![700, 300] }),))?;
    assert_eq!(total, 1200);

    let error = vm.call::<()>("quote", (Serde(&Cart { region: "north", prices: Vec::new() }),)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
    println!("The first cart costs {total}, and the second gave: {error}");
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
