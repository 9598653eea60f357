//! What every file of core methods imports.

pub(crate) use inlay_vm::prelude::*;

pub(crate) use crate::class;

/// The symbol for a name, as a constant. `build.rs` finds each use, so the name must be a plain literal.
macro_rules! sym {
    ($name:literal) => {
        const { $crate::SYMBOLS.get($name) }
    };
}

/// The row for a method, whose arity and conversions come from the signature of its function.
macro_rules! method {
    ($name:literal, $function:expr $(,)?) => {
        ::inlay_vm::MethodRow::native(
            $crate::SYMBOLS.get($name),
            |cx, window| ::inlay_vm::Signature::call($function, cx, window),
            ::inlay_vm::arity_of(&$function),
        )
        .identified(concat!(module_path!(), stringify!($function)))
    };
}

/// The row for a constant, whose value is made on first use from anything that a method could return.
macro_rules! constant {
    ($name:literal, |$cx:pat_param| $value:expr $(,)?) => {
        ::inlay_vm::ConstantRow::new($crate::SYMBOLS.get($name), |cx| {
            let value = ::inlay_vm::with_cx(cx, |$cx| $value)?;
            cx.value(value)
        })
    };
}

pub(crate) use {constant, method, sym};
