//! The ids of the built-in classes: the VM's own, and those that this library adds.

pub use inlay_vm::value::core_classes::*;

/// The classes on whose instances the core library's Ruby calls the built-in methods, as Ruby's C does.
#[rustfmt::skip]
pub const SEALED: &[inlay_vm::ClassId] = &[
    ARRAY, HASH, STRING, SYMBOL, RANGE, INTEGER, FLOAT, RATIONAL, COMPLEX, NIL_CLASS, PROC, SET, ENUMERATOR,
    ENUMERATOR_GENERATOR, ENUMERATOR_YIELDER, FIBER, THREAD, MUTEX, MONITOR, CONDITION_VARIABLE, QUEUE, SIZED_QUEUE,
];

inlay_vm::classes! {
    first = CORE_CLASS_COUNT;
    REGEXP: class "Regexp" < OBJECT, allocate Record;
    MATCH_DATA: class "MatchData" < OBJECT, allocate None;
    REGEXP_ERROR: class "RegexpError" < STANDARD_ERROR;
    REGEXP_TIMEOUT_ERROR: class "Regexp::TimeoutError" < REGEXP_ERROR;
    CONVERTER_NOT_FOUND_ERROR: class "Encoding::ConverterNotFoundError" < ENCODING_ERROR;
    INVALID_BYTE_SEQUENCE_ERROR: class "Encoding::InvalidByteSequenceError" < ENCODING_ERROR;
    UNDEFINED_CONVERSION_ERROR: class "Encoding::UndefinedConversionError" < ENCODING_ERROR;

    MARSHAL: module "Marshal";
    MATH: module "Math";
    MATH_DOMAIN_ERROR: class "Math::DomainError" < ARGUMENT_ERROR;
    RATIONAL: class "Rational" < NUMERIC, allocate None;
    COMPLEX: class "Complex" < NUMERIC, allocate None;
    RANDOM: class "Random" < OBJECT, allocate Record;
    SET: class "Set" < OBJECT, include [ENUMERABLE];
    ENUMERATOR: class "Enumerator" < OBJECT, include [ENUMERABLE];
    ARITHMETIC_SEQUENCE: class "Enumerator::ArithmeticSequence" < ENUMERATOR, allocate None;
    ENUMERATOR_CHAIN: class "Enumerator::Chain" < ENUMERATOR;
    ENUMERATOR_LAZY: class "Enumerator::Lazy" < ENUMERATOR;
    ENUMERATOR_PRODUCT: class "Enumerator::Product" < ENUMERATOR;
    ENUMERATOR_GENERATOR: class "Enumerator::Generator" < OBJECT, include [ENUMERABLE];
    ENUMERATOR_PRODUCER: class "Enumerator::Producer" < OBJECT;
    ENUMERATOR_YIELDER: class "Enumerator::Yielder" < OBJECT;

    GC: module "GC";
    OBJECT_SPACE: module "ObjectSpace";
    WEAK_MAP: class "ObjectSpace::WeakMap" < OBJECT, include [ENUMERABLE];
    WEAK_KEY_MAP: class "ObjectSpace::WeakKeyMap" < OBJECT;
    INLAY: module "Inlay";
    PROCESS: module "Process";
    SIGNAL: module "Signal";
    WARNING: module "Warning";
    ERRNO: module "Errno";
    IO: class "IO" < OBJECT, include [FILE_CONSTANTS, ENUMERABLE], allocate Record;
    FILE: class "File" < IO;
    FILE_CONSTANTS: module "File::Constants";
    FILE_STAT: class "File::Stat" < OBJECT, include [COMPARABLE], allocate Record;
    FILE_TEST: module "FileTest";
    DIR: class "Dir" < OBJECT, include [ENUMERABLE];
    TIME: class "Time" < OBJECT, include [COMPARABLE];
    THREAD: class "Thread" < OBJECT, allocate None;
    MUTEX: class "Thread::Mutex" < OBJECT;
    CONDITION_VARIABLE: class "Thread::ConditionVariable" < OBJECT;
    QUEUE: class "Thread::Queue" < OBJECT;
    SIZED_QUEUE: class "Thread::SizedQueue" < QUEUE;
    CLOSED_QUEUE_ERROR: class "ClosedQueueError" < STOP_ITERATION;
    THREAD_GROUP: class "ThreadGroup" < OBJECT;
    MONITOR: class "Monitor" < OBJECT;
    REFINEMENT: class "Refinement" < MODULE;
    BACKTRACE: class "Thread::Backtrace" < OBJECT, allocate None;
    LOCATION: class "Thread::Backtrace::Location" < OBJECT, allocate None;
}
