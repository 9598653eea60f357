//! A host's samples. Each test runs until it has seen what it looks for, so none depends on how fast it runs.

use std::time::Duration;

use inlay::{Activity, Profile, Sample, Vm};

const INTERVAL: Duration = Duration::from_micros(200);

fn labels(sample: &Sample) -> Vec<&str> {
    sample.stack.iter().map(|frame| &*frame.label).collect()
}

fn profile(vm: &mut Vm, source: &str) -> Profile {
    vm.start_profiling(INTERVAL).unwrap();
    vm.eval::<()>(source).unwrap();
    vm.stop_profiling().unwrap()
}

fn find_sample(vm: &mut Vm, source: &str, is_wanted: impl Fn(&Sample) -> bool) -> Sample {
    (0..200).find_map(|_| profile(vm, source).samples().find(&is_wanted)).expect("no such sample was ever taken")
}

#[test]
fn a_host_function_is_native_time_under_its_callers() {
    let mut vm = Vm::builder().build().unwrap();
    vm.define_function("render", || std::thread::sleep(Duration::from_millis(5))).unwrap();
    let source = "def frame\n  1.times { render }\nend\nframe";
    let sample =
        find_sample(&mut vm, source, |sample| labels(sample).last().is_some_and(|last| last.ends_with("render")));
    assert_eq!(labels(&sample)[1..4], ["Object#frame", "Integer#times", "block in Object#frame"]);
    assert_eq!((sample.activity, sample.stack[3].line, &*sample.stack[2].file), (Activity::Native, 2, ""));
}

#[test]
fn each_activity_is_told_apart() {
    let mut vm = Vm::builder().jit(false).build().unwrap();
    let cases = [
        ("index = 0; index += 1 while index < 500_000", Activity::Interpreter),
        ("20.times { GC.start }", Activity::Collector),
        ("sleep 0.005", Activity::Waiting),
        ("text = 'ab' * 500_000; 5.times { text.tr('a', 'c') }", Activity::Native),
    ];
    for (source, activity) in cases {
        assert!(!find_sample(&mut vm, source, |sample| sample.activity == activity).stack.is_empty());
    }
}

#[test]
#[cfg(all(feature = "jit", target_arch = "x86_64", target_os = "linux"))]
fn inlined_frames_are_in_the_stack() {
    let mut vm = Vm::builder().build().unwrap();
    let source = "def sum(rows) = rows.each { |row| row.each { |cell| $sum = cell + 1 } }
                  rows = Array.new(50) { Array.new(50, 1) }
                  1000.times { sum(rows) }";
    let is_innermost = |sample: &Sample| sample.activity == Activity::Compiled && sample.stack.len() > 6;
    let sample = find_sample(&mut vm, source, is_innermost);
    assert_eq!(labels(&sample)[3..7], ["Object#sum", "Array#each", "block in Object#sum", "Array#each"]);
}

#[test]
fn the_time_between_calls_is_left_out() {
    let mut vm = Vm::builder().build().unwrap();
    vm.start_profiling(INTERVAL).unwrap();
    let pause = Duration::from_millis(300);
    let began = std::time::Instant::now();
    std::thread::sleep(pause);
    vm.eval::<()>("sleep 0.01").unwrap();
    let sampled: Duration = vm.stop_profiling().unwrap().samples().map(|sample| sample.time).sum();
    assert!(sampled <= began.elapsed() - pause / 2, "{sampled:?}");
    assert!(vm.stop_profiling().is_none());
}

#[test]
fn profiling_changes_no_fuel_and_folds_to_lines() {
    let mut vm = Vm::builder().build().unwrap();
    let source = "def deep(n) = n == 0 ? sleep(0.005) : deep(n - 1); 2000.times { |n| [n].join.size }; deep(500)";
    let fuel_of =
        |vm: &mut Vm| vm.eval::<()>("20_000.times { |n| [n, 1].join.size }").map(|()| vm.usage().fuel).unwrap();
    let plain = fuel_of(&mut vm);
    vm.start_profiling(INTERVAL).unwrap();
    assert_eq!(fuel_of(&mut vm), plain);
    let folded =
        (0..200).map(|_| profile(&mut vm, source).to_string()).find(|text| text.contains("[waiting]")).unwrap();
    assert!(folded.lines().any(|line| line.contains(">;Object#deep;Kernel#sleep;[waiting] ")), "{folded}");
}
