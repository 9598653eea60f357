//! Compiled code does what the evaluator does. `PROPTEST_CASES` sets how many programs are tried.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use inlay_jit::{Binary, Bump, CodeSpace, End, Op, Rep};
use proptest::prelude::*;

use crate::builder::Builder;
use crate::evaluate::{binary, evaluate};
use crate::generate::generate;
use crate::programs::{give_number, run};
use crate::world::{self, Event, Plan};

/// How many of a program's exits are taken, one after another.
const MOST_RUNS: usize = 16;

fn compare(mut plan: Plan) -> Result<(), TestCaseError> {
    let mut space = CodeSpace::new(world::on_exit).unwrap();
    let callee = world::compile_callee(&mut space);
    for _ in 0..MOST_RUNS {
        let arena = Bump::new();
        let program = generate(&arena, &plan);
        let function = Rc::new(space.compile(&program.graph).unwrap());
        let (expected, bounds) = evaluate(&program, &plan, plan.memory(&callee));
        let (outcome, tagged) = world::run(&space, &function, &callee, &plan);
        prop_assert_eq!(&outcome, &expected, "in\n{}", program.graph);
        for (shown, bounds) in tagged.into_iter().map(HashSet::from_iter).zip(bounds) {
            prop_assert!(bounds.needed.is_subset(&shown) && shown.is_subset(&bounds.possible), "in\n{}", program.graph);
        }
        // SAFETY: it has returned, and this is the last of it.
        unsafe { space.free(Rc::into_inner(function).unwrap()) };
        match outcome.events.last() {
            Some(&Event::Exit { number, .. }) if plan.times_taken(number) < 3 => {
                *plan.taken.entry(number).or_default() += 1
            }
            _ => break,
        }
    }
    Ok(())
}

fn cases() -> u32 {
    if std::env::var_os("PROPTEST_CASES").is_some() { ProptestConfig::default().cases } else { 96 }
}

fn word() -> impl Strategy<Value = i64> {
    let near_a_power = (0..64_u32, -2..3_i64, any::<bool>()).prop_map(|(places, offset, is_negative)| {
        let word = (1_i64 << places).wrapping_add(offset);
        if is_negative { word.wrapping_neg() } else { word }
    });
    prop_oneof![any::<i64>(), -100..100_i64, near_a_power]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: cases(), ..ProptestConfig::default() })]

    #[test]
    fn programs_with_few_values(seed: u64, size in 1..60_u32, words in 0..6_u32, floats in 1..4_u32, calls: bool) {
        compare(Plan { seed, size, words, floats, calls, taken: HashMap::new() })?;
    }

    #[test]
    fn programs_with_more_values_than_registers(
        seed: u64, size in 1..80_u32, words in 6..30_u32, floats in 1..24_u32, calls: bool,
    ) {
        compare(Plan { seed, size, words, floats, calls, taken: HashMap::new() })?;
    }

    #[test]
    fn division_by_a_constant(divisor in word(), dividends in prop::collection::vec(word(), 40)) {
        prop_assume!(divisor != 0);
        let mut space = CodeSpace::new(give_number).unwrap();
        for operation in [Binary::Div, Binary::Rem] {
            let arena = Bump::new();
            let mut code = Builder::new(&arena);
            let (left, right) = (code.push(Op::Argument(0), Rep::Word), code.word(divisor));
            let result = code.binary(operation, left, right);
            code.end(End::Return(result));
            let function = space.compile(&code.graph).unwrap();
            // A multiple of the divisor and its neighbours are where a reciprocal would first be wrong.
            let multiples = dividends.iter().filter_map(|dividend| Some(dividend - dividend.checked_rem(divisor)?));
            for dividend in multiples.flat_map(|multiple| [-1, 0, 1].map(|offset| multiple.wrapping_add(offset))) {
                if dividend.checked_div(divisor).is_some() {
                    let expected = binary(operation, dividend as u64, divisor as u64);
                    prop_assert_eq!(run(&space, &function, [dividend as u64, 0, 0, 0]).0, expected);
                }
            }
        }
    }
}
