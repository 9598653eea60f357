//! Calls with and without their inline caches.

use inlay::Vm;
use inlay_study::{Report, Study};

use crate::{SWITCH, Snippet, on_and_off};

const DEFINITIONS: &str = "
    class Base
      attr_reader :weight
      def initialize = @weight = 1
      def echo(value) = value
      def named(value:) = value
    end
    class Derived < Class.new(Class.new(Base)); end
    def relay(receiver) = receiver.echo(1)";

const LOCALS: &str = "base = Base.new; derived = Derived.new";

const CALLS: [(&str, &str, &str); 6] = [
    ("method", "A method", "base.echo(1)"),
    ("inherited", "A method from three classes up", "derived.echo(1)"),
    ("keyword", "A method with a keyword", "base.named(value: 1)"),
    ("reader", "An attribute reader", "base.weight"),
    ("native", "A native method", "base.frozen?"),
    ("alternating", "Four calls, two through a site that always misses", "(relay(base); relay(derived))"),
];

pub fn caches(study: &mut Study) -> Report {
    let mut report = Report::new("Nanoseconds for a call", ["Call", "Inline cache", "Without", "Speed-up"]);
    for (name, description, body) in CALLS {
        let snippet = Snippet { definitions: DEFINITIONS, locals: LOCALS, body };
        let times = SWITCH.map(|(state, on)| {
            snippet.measure(study, "inline_cache", &format!("{state}/{name}"), || Vm::builder().inline_caches(on))
        });
        report.row(description, on_and_off(times));
    }
    report
}
