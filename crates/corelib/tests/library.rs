//! Links a library of this test's own, to check what no real one shows on its own.

use std::sync::Arc;

use inlay_corelib::host;
use inlay_corelib::library::Libraries;
use inlay_corelib::library::prelude::*;
use inlay_vm::bytecode::Role;
use inlay_vm::{Options, Vm};

static LIBRARIES: Libraries = &[&LIBRARY];

static LIBRARY: Library = Library {
    symbols: &["tally_step"],
    features: &[Feature::new("tally").defining(&[Definition::records("Tools::Tally", &[METHODS])])],
};

static METHODS: &[MethodRow] = &[
    method!("initialize", initialize).private(),
    method!("add_up", add_up),
    method!("step_name", step_name).singleton(),
];

fn initialize<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<()> {
    this.set_payload(cx, Lendable::new(0_i64))
}

/// `add_up { |total| amount } -> the new total`
fn add_up<'s>(cx: &mut Cx<'s>, this: Record<'s>, block: Block<'s>) -> Result<i64> {
    Lendable::lend(cx, this, |cx, total: &mut i64| {
        let amount = block.call(cx, &[cx.integer(*total)?])?;
        *total += cx.to_i64(amount)?;
        Ok(*total)
    })
}

fn step_name<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Sym> {
    Ok(sym!(cx, "tally_step"))
}

/// What `inspect` says of the script's value, in a new VM.
fn run(script: &str) -> String {
    let outcome = Vm::new(&inlay_corelib::LIBRARY, Options::default()).enter(|cx| {
        host::prepare(cx, LIBRARIES)?;
        let source = EvalSource { text: script.as_bytes(), file: "test.rb", line: 1, encoding: Encoding::UTF_8 };
        let code = cx.compile(source, Role::Required)?;
        let value = cx.run_file(Arc::new(code))?;
        cx.inspect_text(value)
    });
    outcome.unwrap_or_else(|_| panic!("it raised: {script}"))
}

#[test]
fn a_vm_has_nothing_of_a_library_until_it_is_required() {
    let script = "is_known = -> { [!!defined?(Tools), Symbol.all_symbols.any? { it.name == 'tally_step' }] }
        [is_known.call, require('tally'), is_known.call, require('tally')]";
    assert_eq!(run(script), "[[false, false], true, [true, true], false]");
}

#[test]
fn its_symbols_are_the_scripts_and_outlive_collections() {
    assert_eq!(run("earlier = :tally_step; require 'tally'; Tools::Tally.step_name.equal?(earlier)"), "true");
    let script = "require 'tally'; GC.start; 1000.times { \"other#{it}\".to_sym }; Tools::Tally.step_name";
    assert_eq!(run(script), ":tally_step");
}

#[test]
fn lent_state_comes_back_however_the_method_ends() {
    let script = "require 'tally'
        tally = Tools::Tally.new
        tally.add_up { GC.compact; 1 }
        tally.add_up { raise 'stop' } rescue nil
        tally.add_up { break }
        tally.add_up { 2 }";
    assert_eq!(run(script), "3");
}

#[test]
fn lent_state_is_refused_to_its_own_thread() {
    let script = "require 'tally'
        tally = Tools::Tally.new
        [(tally.add_up { tally.add_up { 1 } } rescue $!.message),
         (Tools::Tally.allocate.add_up { 1 } rescue $!.message)]";
    assert_eq!(run(script), r#"["reentrant call inside Tools::Tally", "uninitialized Tools::Tally"]"#);
}

#[test]
fn other_threads_wait_for_lent_state() {
    let script = "require 'tally'
        tally = Tools::Tally.new
        Array.new(3) { Thread.new { tally.add_up { |total| sleep 0.005; total + 1 } } }.map(&:value).sort";
    assert_eq!(run(script), "[1, 3, 7]");
}

#[test]
fn state_that_is_replaced_while_lent_stays_replaced() {
    let script = "require 'tally'
        tally = Tools::Tally.new
        tally.add_up { tally.send(:initialize); 5 }
        tally.add_up { 1 }";
    assert_eq!(run(script), "1");
}
