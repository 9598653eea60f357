//! What every file of core methods imports.

pub(crate) use inlay_vm::prelude::*;

pub(crate) use crate::class;

/// The symbol for a name, as a constant. The name must be that of a row, or be in the core's Ruby or in `names.rs`.
macro_rules! sym {
    ($name:expr) => {
        const { $crate::INDEX.symbols.get($name) }
    };
}

/// The row for a method, whose arity and conversions come from the signature of its function.
#[macro_export]
macro_rules! method {
    ($name:expr, $function:expr $(,)?) => {
        ::inlay_vm::MethodRow::native(
            $name,
            |cx, window| ::inlay_vm::Signature::call($function, cx, window),
            ::inlay_vm::arity_of(&$function),
        )
        .identified(concat!(module_path!(), stringify!($function)))
    };
}

/// The row for a constant, whose value is made on first use from anything that a method could return.
macro_rules! constant {
    ($name:literal, |$cx:pat_param| $value:expr $(,)?) => {
        ::inlay_vm::ConstantRow::new($name, |cx| {
            let value = ::inlay_vm::with_cx(cx, |$cx| $value)?;
            cx.value(value)
        })
    };
}

pub(crate) use {constant, method, sym};
