//! Generated programs: a copy of an image does what the VM that was loaded would, whatever the other copies have done.
//!
//! `IMAGE_PROGRAMS` sets how many there are.

use inlay::{Builder, Vm};

/// Something that a VM can hold: how it is made, changed and shown. `%` stands for a number that names it.
struct Subject {
    make: &'static str,
    changes: &'static [&'static str],
    show: &'static str,
}

macro_rules! subjects {
    ($($make:literal, [$($change:literal),*], $show:literal;)*) => {
        &[$(Subject { make: $make, changes: &[$($change),*], show: $show }),*]
    };
}

const SUBJECTS: &[Subject] = subjects! {
    "$g% = [1, 2.5, 1e300, 2**80, :\"s#{%}\"]",
        ["$g% << 'a'", "$g%.map! { it == 2**80 ? it + 1 : it }", "$g% = $g% * 30", "$g%.shift"],
        "$g%";
    "A% = Array.new(400) { it.to_s }; B% = A%[9..]",
        ["A%.shift(9)", "A%[20] << '!'", "B%.reverse!", "B%.fill(0, 3, 9)"],
        "[A%, B%]";
    "S% = 'é' * 900; T% = S%[100..]",
        ["S% << 'x'", "T%.succ!", "S%.replace('a')", "S%.instance_variable_set(:@a, 1)"],
        "[S%, T%, S%.instance_variables]";
    "H% = (1..30).to_h { [[it, 'k'], it] }; H%.default = 'none'",
        ["H%.delete([3, 'k'])", "H%['new'] = 1", "H%.default = 9"],
        "[H%, H%[[7, 'k']], H%[0]]";
    "M% = Hash.new { |hash, key| hash[key] = key * 2 }",
        ["M%[1]", "M%['a']", "20.times { M%[it] }", "M%.clear"],
        "M%";
    "N% = Hash.new(0).merge!(a: 1); E% = Set[1, 'b', [2]]",
        ["N%[:b] += 1", "E% << :c", "E%.delete([2])"],
        "[N%, N%[:z], E%, E%.include?([2])]";
    "class C%; attr_accessor :a; def initialize = @a = 1; def m = a + 1; end; O% = C%.new",
        ["O%.a = 5", "class C%; def m = 7; end", "C%.prepend(Module.new { def m = super * 2 })", "def O%.m = 0",
            "class C%; def initialize = @a = 3; end", "999.times { C%.new.m }"],
        "[O%.m, C%.new.m, C%.ancestors.size]";
    "W% = Object.new; 9.times { W%.instance_variable_set(\"@v#{it}\", [it]) }",
        ["W%.instance_variable_get(:@v8) << 1", "200.times { W%.instance_variable_set(\"@w#{it}\", it) }",
            "W%.instance_variable_set(:@x, 1); W%.remove_instance_variable(:@x)"],
        "W%.instance_variables.map { [it, W%.instance_variable_get(it)] }";
    "module K%; V = 1; @@n = 0; @own = []; def self.all = [V, @@n, @own]; def self.bump = @own << (@@n += 1); end",
        ["K%.bump", "K%.send(:remove_const, :V); K%::V = 2", "999.times { K%.all }"],
        "K%.all";
    "n = 0; P% = proc { n += 1 }; Q% = -> { n }; BOUND% = binding",
        ["P%.call", "999.times(&P%)", "BOUND%.eval('n *= 2')"],
        "Q%.call";
    "def f%(...) = g%(...); def g%(a = 1, b: 2, &c) = -> { [a, b, c&.call] }; F% = f%(3, b: +'x') { 4 }",
        ["F%.call[1] << 'y'", "def g%(*) = -> { 0 }"],
        "[F%.call, f%.call]";
    "class Integer; def p% = self + 1; end",
        ["class Integer; def p% = self - 1; end", "(1..2000).sum(&:p%)"],
        "(1..300).sum { it.p% }";
    "def hot%(n) = n / 3; 3000.times { hot%(it) }",
        ["class Float; def /(_) = 1; end", "3000.times { hot%(it * 0.5) }"],
        "[hot%(9), hot%(9.0)]";
    "module R%; refine(String) { def r = size }; end; using R%; def refined% = 'abc'.r",
        ["module R%; refine(String) { def r = 0 }; end"],
        "refined%";
    "D% = Struct.new(:a, :b).new(1, [2]); V% = Data.define(:a).new([3])",
        ["D%.a += 1", "D%.b << 1", "V%.a << 1"],
        "[D%.to_a, V%.to_h]";
    "X% = /(?<w>b+)/.match('abbc'); def once%(a) = /#{a}/o; once%(1)",
        ["'é'.match(X%.regexp)", "once%(2)"],
        "[X%[:w], once%(3), X%.regexp.match('éb')]";
    "G% = Random.new(%); L% = (1..).lazy.map { it * 2 }; U% = 5.method(:+)",
        ["G%.rand", "L%.next"],
        "[G%.dup.rand, L%.first(2), U%.call(1)]";
    "Z% = (raise ArgumentError, 'z' rescue $!); Y% = Fiber.new { 1 }",
        ["Z%.set_backtrace([])", "Y%.resume if Y%.alive?"],
        "[Z%.backtrace, Y%.alive?]";
    "J% = Queue.new([1]); Thread.current[:t%] = 0",
        ["Thread.new { J% << 2 }.join", "Thread.new { sleep }", "Thread.current[:t%] += 1"],
        "[J%.size, Thread.list.size, Thread.current[:t%]]";
    "define_singleton_method(:d%) { :one }; alias $a% $b%; $b% = 1",
        ["$a% += 1", "define_singleton_method(:d%) { :two }"],
        "[d%, $b%]";
};

const UPSETS: &[&str] = &["GC.start", "GC.compact", "20_000.times { [it.to_s] }", "require 'json'", "$VERBOSE = nil"];

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

fn numbered(text: &str, number: usize) -> String {
    text.replace('%', &number.to_string())
}

fn changes(dice: &mut Dice, subjects: &[&Subject]) -> Vec<String> {
    let change = |dice: &mut Dice| match dice.below(subjects.len() + 1) {
        number if number < subjects.len() => numbered(dice.pick::<&str>(subjects[number].changes), number),
        _ => dice.pick(UPSETS).to_string(),
    };
    (0..dice.below(12)).map(|_| change(dice)).collect()
}

fn run(vm: &mut Vm, steps: &[String]) {
    steps.iter().for_each(|step| vm.eval::<()>(step).expect(step));
}

fn settings(builder: Builder, seed: u64) -> Builder {
    builder.jit_stress(seed % 3 == 1).shapes(seed % 5 != 4).stderr(std::io::sink())
}

fn check(seed: u64) {
    let dice = &mut Dice(seed);
    let subjects: Vec<&Subject> = (0..8).map(|_| dice.pick(SUBJECTS)).collect();
    let mut loading: Vec<String> = subjects.iter().zip(0..).map(|(it, number)| numbered(it.make, number)).collect();
    // An image holds no thread and no suspended fiber.
    loading
        .extend(changes(dice, &subjects).into_iter().filter(|step| !step.contains("sleep") && !step.ends_with("next")));
    let shown: Vec<String> = subjects.iter().zip(0..).map(|(it, number)| numbered(it.show, number)).collect();
    let show = |vm: &mut Vm| vm.eval::<String>(&format!("[{}, defined?(JSON)].inspect", shown.join(", "))).unwrap();
    let load = || {
        let mut vm = settings(Vm::builder(), seed).build().unwrap();
        run(&mut vm, &loading);
        vm
    };

    let mut original = load();
    let image = original.snapshot().unwrap();
    let mut vms = vec![original];
    vms.extend((0..3).map(|_| settings(image.builder(), seed).build().unwrap()));
    let mut histories = vec![Vec::new(); vms.len()];
    for _ in 0..2 {
        for (vm, history) in vms.iter_mut().zip(&mut histories) {
            let steps = changes(dice, &subjects);
            run(vm, &steps);
            history.extend(steps);
        }
    }
    vms.push(settings(image.builder(), seed).build().unwrap());
    histories.push(Vec::new());
    // Each outlives the image and the VMs before it.
    drop(image);
    for (mut vm, history) in vms.into_iter().zip(histories) {
        let mut alone = load();
        run(&mut alone, &history);
        assert_eq!(show(&mut vm), show(&mut alone), "seed {seed}, after {loading:#?} and {history:#?}");
    }
}

#[test]
fn nothing_that_one_copy_does_shows_in_another() {
    let count = std::env::var("IMAGE_PROGRAMS").map_or(60, |count| count.parse().unwrap());
    (0..count).for_each(check);
}
