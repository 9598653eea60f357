//! Values as words, with the ids of names and of classes. This layer knows no heap.

pub mod core_classes;
mod symbol;
mod word;

pub use self::core_classes::{
    ARGUMENT_ERROR, ARRAY, Allocator, BASIC_OBJECT, BINDING, CLASS, COMPATIBILITY_ERROR, CORE_CLASS_COUNT, ClassId,
    ClassRow, DATA, ENCODING_ERROR, EXCEPTION, FALSE_CLASS, FIBER, FIBER_ERROR, FLOAT, FROZEN_ERROR, HASH, INDEX_ERROR,
    INTEGER, KERNEL, LOCAL_JUMP_ERROR, METHOD, MODULE, NAME_ERROR, NIL_CLASS, NO_MEMORY_ERROR, NO_METHOD_ERROR,
    NOT_IMPLEMENTED_ERROR, NUMERIC, OBJECT, PROC, RANGE, RANGE_ERROR, ROWS, RUNTIME_ERROR, STANDARD_ERROR, STRING,
    STRUCT, SYMBOL, SYNTAX_ERROR, SYSTEM_STACK_ERROR, THREAD_ERROR, TRUE_CLASS, TYPE_ERROR, UNCAUGHT_THROW_ERROR,
};
pub(crate) use self::symbol::FIRST_MEMBER;
pub use self::symbol::{StaticSymbols, Sym, known_symbol};
pub use self::word::Value;
pub(crate) use self::word::{BLOCK_TAG, FLOAT_BIAS, Raw, SYMBOL_TAG};
