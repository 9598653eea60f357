//! What an error tells a script's author.

use std::num::ParseIntError;

use inlay::{ErrorKind, Script, Vm};

use crate::vm;

const CART: &str = "class Cart
  def total(prices)
    prices.sum { |é| é.abs + é.rond }
  rescue NameError
    raise ArgumentError, 'no total'
  end
end
";

#[test]
fn an_error_has_its_place_and_its_cause() {
    let mut vm = vm();
    vm.run(&Script::compile("cart.rb", CART).unwrap()).unwrap();
    let error = vm.eval::<()>("Cart.new.total([1])").unwrap_err();
    assert_eq!((error.line(), error.column()), (Some(5), Some(5)));
    let frames: Vec<_> = error.frames().iter().map(|frame| (&*frame.file, frame.line, &*frame.label)).collect();
    assert_eq!(frames, [("cart.rb", 5, "Cart#total"), ("(eval)", 1, "<main>")]);

    let cause = error.cause().unwrap();
    assert_eq!((cause.class_name(), cause.line(), cause.column()), ("NoMethodError", Some(3), Some(32)));
    assert_eq!(cause.source_line(), Some("    prices.sum { |é| é.abs + é.rond }"));
    assert!(cause.cause().is_none() && std::error::Error::source(&error).is_some());
}

#[test]
fn each_eval_and_each_loaded_feature_keeps_its_own_source() {
    let mut vm = Vm::builder().fuel(9999).loader(|_| Ok(Some("\r\ndef spin = loop {}\r\n".into()))).build().unwrap();
    vm.eval::<()>("require 'spin'; def half(n) = 1 / n").unwrap();
    let error = vm.eval::<()>("half(0)").unwrap_err();
    assert_eq!((error.source_line(), error.column()), (Some("require 'spin'; def half(n) = 1 / n"), Some(33)));
    assert_eq!(vm.eval::<()>("spin").unwrap_err().source_line(), Some("def spin = loop {}"));
    assert_eq!(vm.eval::<()>("eval('raise', nil, '(eval)', 1)").unwrap_err().source_line(), None);
    for error in [vm.eval::<()>("1\n'é' + )").unwrap_err(), Script::compile("a.rb", "1\n'é' + )").unwrap_err()] {
        assert_eq!((error.source_line(), error.column()), (Some("'é' + )"), Some(7)));
    }
}

#[test]
fn suggestions_cost_a_script_nothing() {
    let mut vm = Vm::builder().fuel(500).build().unwrap();
    vm.eval::<()>("def slip = 'a'.upcsae; def miss = {price: 1}.fetch(:prise)").unwrap();
    assert_eq!(vm.call::<()>("slip", ()).unwrap_err().suggestions()[0], "upcase");
    assert!(vm.usage().fuel < 100);
    assert_eq!(vm.call::<()>("miss", ()).unwrap_err().suggestions(), [":price"]);
}

#[test]
fn a_check_gives_every_error_and_warning_with_its_span() {
    let source = "def a\n  é = 1\nend\nb = [2 3]\n1 = 2\n";
    let found = Script::check(source);
    let places = |errors| {
        found.iter().filter(move |it| it.is_error == errors).map(|it| (it.line, it.column, &source[it.span.clone()]))
    };
    assert!(places(false).any(|place| place == (2, 3, "é")), "{found:?}");
    assert!(
        places(true).any(|place| (place.0, place.1) == (4, 7)) && places(true).any(|place| place == (5, 3, "=")),
        "{found:?}"
    );
    assert_eq!(Script::check("puts 1"), []);
    for broken in ["\"é", "def", "<<A\né", "\u{feff})", &"(".repeat(200_000), "\0)"] {
        Script::check(broken).into_iter().for_each(|found| assert!(broken.get(found.span).is_some()));
    }
}

#[test]
fn a_hosts_error_can_have_a_class() {
    let mut vm = vm();
    vm.define_error::<ParseIntError>("Shop::BadNumber").unwrap();
    vm.define_function("Shop.parse", |text: &str| text.parse::<i64>()).unwrap();
    assert_eq!(vm.eval::<i64>("begin; Shop.parse('x'); rescue Shop::BadNumber; 1; end").unwrap(), 1);
    let error = vm.eval::<()>("Shop.send(:remove_const, :BadNumber); GC.start; Shop.parse('x')").unwrap_err();
    assert_eq!((error.kind(), error.class_name()), (ErrorKind::Host, "Shop::BadNumber"));
    assert!(error.downcast_ref::<ParseIntError>().is_some());
    for name in ["Shop", "shop", "Shop::", "RUBY_VERSION::A"] {
        assert!(vm.define_error::<ParseIntError>(name).is_err(), "{name}");
    }
}
