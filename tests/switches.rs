//! Checks that no switch changes what a program does, on random class hierarchies that keep being redefined.
//!
//! `PROPTEST_CASES=2000 cargo test --test switches` runs more programs, and `PROPTEST_RNG_SEED` picks other ones.

use inlay::Vm;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const CLASSES: &[&str] = &["C0", "C1", "C2", "C3"];
const MODULES: &[&str] = &["M0", "M1", "M2"];
const METHODS: &[&str] = &["a", "b"];
const VARIABLES: &[&str] = &["@a", "@b", "@c", "@d", "@e", "@f"];

const PRELUDE: &str = r##"
K = :top
LOG = []
module M0; end
module M1; end
module M2; end

class Base
  K = :base
  def a = :base
end

def note
  LOG << yield.inspect
rescue StandardError => error
  LOG << error.class.name
end

def state(object) = object.instance_variables.map { [it, object.instance_variable_get(it)] }
"##;

/// Uses a class and its long-lived instance. Each class gets its own copy, so that every site stays warm for one.
const PROBE: &str = "
  note { state(CLASS.new(1)) }
  note { state(CLASS.new(x: 2)) }
  note { state(CLASS.new) }
  note { CLASS.new(3).a }
  note { CLASS::K }
  note { CLASS_KEPT.a }
  note { CLASS_KEPT.b }
  note { state(CLASS_KEPT) }
";

#[derive(Clone, Copy, Debug)]
struct Switches {
    opt_new: bool,
    inline_caches: bool,
    shapes: bool,
    size_classes: Option<&'static [usize]>,
}

impl Switches {
    const DEFAULT: Switches = Switches { opt_new: true, inline_caches: true, shapes: true, size_classes: None };

    /// Every other combination of the three switches, and then other size classes.
    fn others() -> impl Iterator<Item = Switches> {
        let combinations = (0..7).map(|bits| Switches {
            opt_new: bits & 1 != 0,
            inline_caches: bits & 2 != 0,
            shapes: bits & 4 != 0,
            size_classes: None,
        });
        let sizes: [&[usize]; 3] = [&[16], &[40], &[40, 80, 160, 320]];
        combinations.chain(sizes.map(|sizes| Switches { size_classes: Some(sizes), ..Switches::DEFAULT }))
    }

    fn builder(self) -> inlay::Builder {
        let mut builder = Vm::builder().opt_new(self.opt_new).inline_caches(self.inline_caches).shapes(self.shapes);
        if let Some(sizes) = self.size_classes {
            builder = builder.size_classes(sizes);
        }
        builder
    }

    fn run(self, program: &str) -> String {
        self.builder().build().unwrap().eval(program).unwrap_or_else(|error| panic!("{self:?}: {error}\n{program}"))
    }

    /// The least fuel with which `program` ends.
    fn fuel_for(self, program: &str) -> usize {
        let fails = |fuel: &u64| self.builder().fuel(*fuel).build().unwrap().eval::<()>(program).is_err();
        Vec::from_iter(0..1 << 16).partition_point(fails)
    }
}

/// Calls that some cache or template stands in for.
const SHORT_CUTS: &[&str] = &[
    "class A; def initialize = @a = 1; def a = @a; attr_reader :b; end; x = A.new; 1000.times { x.a; x.b }; x.a; nil",
    "class A; def initialize(a) = @a = a; end; class B < A; def initialize(b:) = (super(1); @b = b); end
     500.times { A.new(1); B.new(b: 2); B.send(:new, b: 3) }; B.new(b: 4); nil",
    "class A; def self.make(...) = new(...); def initialize(a, b = 2) = @b = b; end; 700.times { A.make(1) }; nil",
    "S = Struct.new(:a, :b); D = Data.define(:a); 900.times { S.new(1, 2).a; D.new(1).a; D.new(a: 1) }; nil",
    "class A; def a = @a; def initialize = @a = 1; end; class B < A; end; [A.new, B.new].cycle(400) { it.a; it != 1 }",
    "300.times { case [it, 'a', :b][it % 3] when Integer then 1 when String then 2 end; Array.new(2); 'a'.size }; nil",
];

#[test]
fn a_program_needs_the_same_fuel_under_every_switch() {
    for program in SHORT_CUTS {
        let fuel = Switches::DEFAULT.fuel_for(program);
        assert!((300..1 << 16).contains(&fuel), "{fuel} for {program}");
        for switches in Switches::others() {
            assert_eq!(switches.fuel_for(program), fuel, "{switches:?}: {program}");
        }
    }
}

/// The line that opens a class or a module.
fn owner() -> impl Strategy<Value = String> {
    prop_oneof![
        3 => select(CLASSES).prop_map(|class| format!("class {class}")),
        2 => select(MODULES).prop_map(|module| format!("module {module}")),
        1 => select(CLASSES).prop_map(|class| format!("class << {class}_KEPT")),
    ]
}

fn method_change() -> impl Strategy<Value = String> {
    (select(METHODS), select(METHODS), select(VARIABLES), 0..1000).prop_flat_map(|(name, other, variable, tag)| {
        select(vec![
            format!("def {name} = {tag}"),
            format!("def {name} = [{tag}, K, {variable}]"),
            format!("def {name} = [{tag}, defined?(super) && super]"),
            format!("def {name} = {variable} = \"#{{{variable}}}{tag}\""),
            format!("define_method(:{name}) {{ [{tag}, {variable}] }}"),
            format!("attr_reader :{name}"),
            format!("alias_method :{name}, :{other}"),
            format!("remove_method :{name}"),
            format!("undef_method :{name}"),
            format!("private :{name}"),
            format!("public :{name}"),
            format!("def method_missing(name) = [{tag}, name]"),
        ])
    })
}

/// An `initialize`. Those that only store are the ones that become templates.
fn constructor() -> impl Strategy<Value = String> {
    let parameters = select(&["x", "x = 7", "x:", "x: 8", "*x", "x = 9, **"][..]);
    let value = select(&["x", "x", "nil", "5", ":s", "[x]", "K"][..]);
    let ending = select(&["", "", "super", "super(x)", "super()", "freeze"][..]);
    (parameters, vec((select(VARIABLES), value), 0..6), ending).prop_map(|(parameters, stores, ending)| {
        let stores: String = stores.iter().map(|(variable, value)| format!("{variable} = {value}; ")).collect();
        format!("def initialize({parameters}); {stores}{ending}; end")
    })
}

fn class_change() -> impl Strategy<Value = String> {
    prop_oneof![
        6 => method_change(),
        4 => constructor(),
        3 => (select(&["include", "prepend"][..]), select(MODULES)).prop_map(|(how, module)| format!("{how} {module}")),
        1 => (0..1000).prop_map(|tag| format!("remove_const :K if const_defined?(:K, false); K = {tag}")),
        1 => select(&[
            "remove_const :K",
            "remove_method :initialize",
            "def self.new(...) = super(...).dup",
            "singleton_class.remove_method :new",
            "private_class_method :new",
            "public_class_method :new",
        ][..]).prop_map(String::from),
    ]
}

fn object_change() -> impl Strategy<Value = String> {
    (select(VARIABLES), select(MODULES), 0..80).prop_flat_map(|(variable, module, count)| {
        select(vec![
            format!("instance_variable_set(:{variable}, \"v\" * {count})"),
            format!("remove_instance_variable(:{variable})"),
            format!("then {{ |object| {count}.times {{ object.instance_variable_set(\"@v#{{it}}\", [it]) }} }}"),
            format!("extend({module})"),
        ])
    })
}

fn step() -> impl Strategy<Value = String> {
    prop_oneof![
        12 => (owner(), class_change()).prop_map(|(owner, change)| format!("{owner}; note {{ {change}; nil }}; end")),
        3 => (select(CLASSES), object_change())
            .prop_map(|(class, change)| format!("note {{ {class}_KEPT.{change}; nil }}")),
        1 => select(&["GC.start", "GC.start(full_mark: false)", "GC.compact"][..]).prop_map(String::from),
    ]
}

/// A program that probes every class twice after each step, and whose value is all that it saw.
fn program() -> impl Strategy<Value = String> {
    (vec(any::<prop::sample::Index>(), CLASSES.len()), vec(step(), 0..40)).prop_map(|(parents, steps)| {
        let mut lines = vec![PRELUDE.to_owned()];
        for (rank, (class, parent)) in CLASSES.iter().zip(parents).enumerate() {
            let parent = if rank == 0 { "Base" } else { parent.get(&CLASSES[..rank]) };
            lines.push(format!("class {class} < {parent}; end; {class}_KEPT = {class}.new"));
        }
        let probes: String = CLASSES.iter().map(|class| PROBE.replace("CLASS", class)).collect();
        lines.push(format!("def probe{probes}end"));
        lines.extend(steps.iter().map(|step| format!("{step}; probe; probe")));
        lines.push(r#"LOG.join("\n")"#.to_owned());
        lines.join("\n")
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_switch_gives_the_same_output(program in program()) {
        let expected = Switches::DEFAULT.run(&program);
        for switches in Switches::others() {
            let actual = switches.run(&program);
            let difference = expected.lines().zip(actual.lines()).enumerate().find(|(_, (left, right))| left != right);
            prop_assert!(expected == actual, "{switches:?} differs from the default at {difference:?}");
        }
    }
}
