//! SQLite's mathematical functions, which users expect and the bundled build leaves out.

use std::ffi::{CStr, c_int};
use std::ptr;

use super::{Result, check, ffi};

/// Each gives NaN for `NULL`.
enum Formula {
    Constant(f64),
    /// One that leaves an integer as it is.
    Rounding(fn(f64) -> f64),
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
}

use Formula::{Binary, Constant, Rounding, Unary};

static FUNCTIONS: &[(&CStr, Formula)] = &[
    (c"acos", Unary(f64::acos)),
    (c"acosh", Unary(f64::acosh)),
    (c"asin", Unary(f64::asin)),
    (c"asinh", Unary(f64::asinh)),
    (c"atan", Unary(f64::atan)),
    (c"atan2", Binary(f64::atan2)),
    (c"atanh", Unary(f64::atanh)),
    (c"ceil", Rounding(f64::ceil)),
    (c"ceiling", Rounding(f64::ceil)),
    (c"cos", Unary(f64::cos)),
    (c"cosh", Unary(f64::cosh)),
    (c"degrees", Unary(f64::to_degrees)),
    (c"exp", Unary(f64::exp)),
    (c"floor", Rounding(f64::floor)),
    (c"ln", Unary(|x| positive(x).ln())),
    (c"log", Unary(|x| positive(x).log10())),
    (c"log", Binary(|base, x| positive(x).ln() / positive(base.ln()))),
    (c"log10", Unary(|x| positive(x).log10())),
    (c"log2", Unary(|x| positive(x).log2())),
    (c"mod", Binary(|x, y| x % y)),
    (c"pi", Constant(std::f64::consts::PI)),
    (c"pow", Binary(f64::powf)),
    (c"power", Binary(f64::powf)),
    (c"radians", Unary(f64::to_radians)),
    (c"sin", Unary(f64::sin)),
    (c"sinh", Unary(f64::sinh)),
    (c"sqrt", Unary(f64::sqrt)),
    (c"tan", Unary(f64::tan)),
    (c"tanh", Unary(f64::tanh)),
    (c"trunc", Rounding(f64::trunc)),
];

fn positive(number: f64) -> f64 {
    if number > 0.0 { number } else { f64::NAN }
}

/// # Safety
/// `handle` must be an open connection.
pub(super) unsafe fn define(handle: *mut ffi::sqlite3) -> Result<()> {
    let flags = ffi::SQLITE_UTF8 | ffi::SQLITE_DETERMINISTIC | ffi::SQLITE_INNOCUOUS;
    FUNCTIONS.iter().try_for_each(|(name, formula)| {
        let count = match formula {
            Constant(_) => 0,
            Rounding(_) | Unary(_) => 1,
            Binary(_) => 2,
        };
        let (name, formula) = (name.as_ptr(), ptr::from_ref(formula).cast_mut().cast());
        // SAFETY: the caller's promise. The formula is static, and is only read.
        check(unsafe {
            ffi::sqlite3_create_function_v2(handle, name, count, flags, formula, Some(apply), None, None, None)
        })
    })
}

unsafe extern "C" fn apply(context: *mut ffi::sqlite3_context, _: c_int, values: *mut *mut ffi::sqlite3_value) {
    // SAFETY: it was registered with a formula, and for as many arguments as that reads.
    unsafe {
        let kind = |index| ffi::sqlite3_value_numeric_type(*values.add(index));
        let is_number = |index| matches!(kind(index), ffi::SQLITE_INTEGER | ffi::SQLITE_FLOAT);
        let number = |index| ffi::sqlite3_value_double(*values.add(index));
        let result = match *ffi::sqlite3_user_data(context).cast::<Formula>() {
            Constant(constant) => constant,
            Rounding(_) if kind(0) == ffi::SQLITE_INTEGER => {
                return ffi::sqlite3_result_int64(context, ffi::sqlite3_value_int64(*values));
            }
            Rounding(function) | Unary(function) if is_number(0) => function(number(0)),
            Binary(function) if is_number(0) && is_number(1) => function(number(0), number(1)),
            _ => f64::NAN,
        };
        ffi::sqlite3_result_double(context, result);
    }
}
