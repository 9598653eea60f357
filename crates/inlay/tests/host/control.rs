//! Limits for each call, usage, and what a host function can do about its call.

use std::time::{Duration, SystemTime};
use std::{fmt, fs};

use inlay::{Context, ErrorKind, Limits, Script, Value, Vm};

use crate::vm;

#[test]
fn usage_is_the_least_fuel_that_a_call_needs() {
    let mut vm = vm();
    vm.eval::<()>("def work(rounds) = rounds.times.map { it * 2 }").unwrap();
    for rounds in [0, 10, 50_000] {
        vm.set_limits(Limits::new());
        let list: Value = vm.call("work", (rounds,)).unwrap();
        assert_eq!(list.len(&mut vm).unwrap(), rounds);
        let fuel = vm.usage().fuel;
        assert!(fuel > rounds as u64);
        vm.set_limits(Limits::new().fuel(fuel));
        vm.call::<()>("work", (rounds,)).unwrap();
        vm.set_limits(Limits::new().fuel(fuel - 1));
        assert_eq!(vm.call::<()>("work", (rounds,)).unwrap_err().kind(), ErrorKind::Fuel);
        assert_eq!(vm.usage().fuel, fuel - 1);
    }
}

#[test]
fn usage_has_the_peak_of_memory_and_the_limit_can_change() {
    let mut vm = vm();
    vm.eval::<()>("def big = ('x' * 9_000_000).size; big; GC.start").unwrap();
    assert!(vm.usage().peak_memory > 9_000_000 && vm.usage().memory < 2_000_000, "{:?}", vm.usage());
    vm.eval::<()>("1").unwrap();
    assert!(vm.usage().peak_memory < 2_000_000);
    vm.set_memory_limit(Some(4 << 20));
    vm.set_limits(Limits::new());
    assert_eq!(vm.call::<()>("big", ()).unwrap_err().kind(), ErrorKind::Memory);
    vm.set_memory_limit(None);
    vm.call::<()>("big", ()).unwrap();
}

#[test]
fn a_host_function_reads_charges_and_stops_its_call() {
    let mut vm = Vm::builder().fuel(1000).timeout(Duration::from_secs(600)).build().unwrap();
    let left = |context: &mut Context| (context.fuel_left(), context.time_left().map(|time| time.as_secs() > 500));
    vm.define_function("left", left).unwrap();
    vm.define_function("charge", |context: &mut Context, fuel: u64| drop(context.charge_fuel(fuel))).unwrap();
    vm.define_function("give_up", |context: &mut Context| drop(context.stop(fmt::Error))).unwrap();
    let ((before, has_time), (after, _)): ((u64, bool), (u64, bool)) = vm.eval("[left, (charge(300); left)]").unwrap();
    assert!(has_time && before - after == 300);
    for (call, kind) in [("charge(2**63)", ErrorKind::Fuel), ("give_up", ErrorKind::Stopped)] {
        let error = vm.eval::<()>(&format!("begin; {call}; rescue Exception; ensure; $ran = true; end")).unwrap_err();
        assert_eq!((error.kind(), error.downcast_ref::<fmt::Error>().is_some()), (kind, kind == ErrorKind::Stopped));
        assert!(!vm.eval::<bool>("$ran").unwrap());
    }
}

#[test]
fn a_late_interrupt_can_be_cleared() {
    let mut vm = vm();
    vm.interrupt_handle().interrupt();
    vm.interrupt_handle().clear();
    vm.eval::<()>("9999.times {}").unwrap();
}

#[test]
fn a_seed_and_a_clock_make_runs_repeat() {
    let run = |seed| {
        let noon = SystemTime::UNIX_EPOCH + Duration::from_secs(43_200);
        let mut vm = Vm::builder().seed(seed).clock(move || noon).build().unwrap();
        assert_eq!(vm.eval::<String>("Time.now.utc.to_s").unwrap(), "1970-01-01 12:00:00 UTC");
        assert_eq!(vm.eval::<f64>("sleep 0.001; Process.clock_gettime(Process::CLOCK_MONOTONIC)").unwrap(), 43_200.0);
        vm.eval::<Vec<String>>("[rand, Random.new.rand, [*1..20].shuffle, 'a'.hash, [:b, 1.5].hash].map(&:to_s)")
            .unwrap()
    };
    assert_eq!(run(1), run(1));
    assert!(run(1).iter().zip(run(2)).all(|(one, other)| *one != other));
}

#[test]
fn vms_share_the_descriptor_of_a_granted_folder() {
    let folder = tempfile::tempdir().unwrap();
    let real = folder.path().canonicalize().unwrap();
    let descriptors = || {
        let all = fs::read_dir("/proc/self/fd").unwrap().filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
        all.filter(|target| *target == real).count()
    };
    let vms: Vec<Vm> = (0..20).map(|_| Vm::builder().allow_read(&real).allow_write(&real).build().unwrap()).collect();
    assert_eq!(descriptors(), 1);
    drop(vms);
    assert_eq!(descriptors(), 0);
}

#[test]
fn a_loader_can_give_compiled_scripts() {
    let main = Script::compile("any name", "require_relative 'tax'").unwrap();
    let tax = Script::compile("tax.rb", "TAX = 7").unwrap();
    let loader = move |name: &str| {
        Ok([("shop/main", &main), ("shop/tax", &tax)].iter().find(|row| row.0 == name).map(|row| row.1.clone()))
    };
    let mut vm = Vm::builder().script_loader(loader).build().unwrap();
    assert_eq!(
        vm.eval::<(bool, bool, i64)>("[require('shop/main'), require('shop/tax'), TAX]").unwrap(),
        (true, false, 7)
    );
}

#[test]
fn a_library_from_a_loader_can_find_its_own_folder() {
    let files = [
        ("shop/main", "HERE = File.expand_path(__dir__); require File.expand_path('../tax', __FILE__)"),
        ("shop/tax", ""),
    ];
    let loader = move |name: &str| Ok(files.iter().find(|row| row.0 == name).map(|row| row.1.to_owned()));
    let mut vm = Vm::builder().loader(loader).build().unwrap();
    assert_eq!(
        vm.eval::<(String, bool)>("require 'shop/main'; [HERE, require('shop/tax')]").unwrap(),
        ("/shop".into(), false)
    );
    assert_eq!(crate::failure(&mut vm, "File.expand_path('a')"), "Errno::EACCES");
}
