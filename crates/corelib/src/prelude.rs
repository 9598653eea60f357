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

/// The row for a method whose function takes `&Cx`, and so runs no Ruby and changes nothing. It needs no frame.
#[macro_export]
macro_rules! leaf {
    ($name:expr, $function:expr $(,)?) => {{
        use ::inlay_vm::{Cx, Leaf, LeafResult, LeafSignature, Value};
        extern "C-unwind" fn frameless<'s>(cx: Cx<'s>, this: Value<'s>, a: Value<'s>, b: Value<'s>) -> LeafResult {
            LeafSignature::call_frameless($function, cx, this, [a, b])
        }
        const LEAF: &Leaf = &Leaf { framed: |cx, window| LeafSignature::call($function, cx, window), frameless };
        ::inlay_vm::MethodRow::leaf($name, LEAF, ::inlay_vm::leaf_arity_of(&$function))
            .identified(concat!(module_path!(), stringify!($function)))
    }};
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

pub(crate) use {constant, leaf, method, sym};
