//! The samples give the right answers, in little code.

use inlay_jit::{Activation, Bump, CodeSpace, Function};

use crate::samples::{self, Context};

const EXITED: u64 = 1000;

pub extern "C" fn give_number(_: *mut u8, _: *mut u8, _: Activation, number: u32, _: u64) -> u64 {
    EXITED + u64::from(number)
}

/// Gives the result, and the count of polls.
pub fn run(space: &CodeSpace, function: &Function, arguments: [u64; 4]) -> (u64, u32) {
    let mut context = Context { countdown: 100, polls: 0, entry: function.entry() };
    // SAFETY: the samples use this context, no frame, and the arguments that their tests give them.
    let result = unsafe { space.enter(function.entry(), (&raw mut context).cast(), std::ptr::null_mut(), arguments) };
    (result, context.polls)
}

#[test]
fn fibonacci_calls_itself_and_polls() {
    let mut space = CodeSpace::new(give_number).unwrap();
    let function = space.compile(&samples::fibonacci(&Bump::new())).unwrap();
    assert_eq!(run(&space, &function, [2 * 20 + 1, 0, 0, 0]), (2 * 6765 + 1, 10_945 / 101));
    assert_eq!(run(&space, &function, [8, 0, 0, 0]), (EXITED, 0));
}

#[test]
fn matrices_are_multiplied() {
    let mut space = CodeSpace::new(give_number).unwrap();
    let function = space.compile(&samples::matrix_product(&Bump::new())).unwrap();
    let row = |items: [f64; 2]| [2, items[0].to_bits(), items[1].to_bits()];
    let mut rows = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0], [0.0; 2], [0.0; 2]].map(row);
    let first = rows.as_mut_ptr() as u64;
    let matrices = [0, 48, 96].map(|offset| [2, first + offset, first + offset + 24]);
    let [left, right, product] = [0, 1, 2].map(|index| matrices[index].as_ptr() as u64);
    assert_eq!(run(&space, &function, [left, right, product, 2]).0, product);
    assert_eq!(rows[4..], [row([19.0, 22.0]), row([43.0, 50.0])]);
    assert_eq!(run(&space, &function, [left, right, product, 3]).0, EXITED + 2);
}

#[test]
fn tables_take_about_a_byte_for_each_value() {
    let mut space = CodeSpace::new(give_number).unwrap();
    let function = space.compile(&samples::inlined_calls(&Bump::new(), 1200)).unwrap();
    let values_in_states = 100 * 3 * 24;
    assert!(function.table_bytes() < values_in_states * 3 / 2, "{}", function.table_bytes());
}
