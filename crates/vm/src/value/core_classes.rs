//! The built-in classes that the VM itself needs. A core library continues the table.

/// Declares built-in classes: a `ClassId` constant for each, numbered from `first`, and their `ROWS`.
///
/// A row is `ID: class "Name" < SUPERCLASS, include [MODULE], allocate Allocator;` or `ID: module "Name";`. The
/// last two parts are optional. A superclass, and the module that a `Nested::Name` is in, must come earlier.
#[macro_export]
macro_rules! classes {
    (first = $first:expr; $(
        $id:ident: $flavor:ident $name:literal $(< $superclass:ident)?
        $(, include [$($include:ident),*])? $(, allocate $allocator:ident)?;
    )*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($id),* }

        $(pub const $id: $crate::value::ClassId = $crate::value::ClassId::builtin($first + Position::$id as usize);)*

        pub const ROWS: &[$crate::value::ClassRow] = &[$($crate::value::ClassRow {
            name: $name,
            is_module: matches!(stringify!($flavor).as_bytes(), b"module"),
            superclass: [$(Some($superclass),)? None][0],
            includes: &[$($($include),*)?],
            allocator: [$(Some($crate::value::Allocator::$allocator),)? None][0],
        }),*];
    };
}

/// The number of rows here, which is where a core library's own start.
pub const CORE_CLASS_COUNT: usize = ROWS.len();

classes! {
    first = 0;
    BASIC_OBJECT: class "BasicObject", allocate Object;
    KERNEL: module "Kernel";
    OBJECT: class "Object" < BASIC_OBJECT, include [KERNEL];
    MODULE: class "Module" < OBJECT, allocate Module;
    CLASS: class "Class" < MODULE, allocate Class;
    COMPARABLE: module "Comparable";
    ENUMERABLE: module "Enumerable";
    NIL_CLASS: class "NilClass" < OBJECT, allocate None;
    TRUE_CLASS: class "TrueClass" < OBJECT, allocate None;
    FALSE_CLASS: class "FalseClass" < OBJECT, allocate None;
    NUMERIC: class "Numeric" < OBJECT, include [COMPARABLE];
    INTEGER: class "Integer" < NUMERIC, allocate None;
    FLOAT: class "Float" < NUMERIC, allocate None;
    STRING: class "String" < OBJECT, include [COMPARABLE], allocate String;
    SYMBOL: class "Symbol" < OBJECT, include [COMPARABLE], allocate None;
    ARRAY: class "Array" < OBJECT, include [ENUMERABLE], allocate Array;
    HASH: class "Hash" < OBJECT, include [ENUMERABLE], allocate Hash;
    RANGE: class "Range" < OBJECT, include [ENUMERABLE], allocate Range;
    PROC: class "Proc" < OBJECT, allocate None;
    METHOD: class "Method" < OBJECT, allocate None;
    UNBOUND_METHOD: class "UnboundMethod" < OBJECT, allocate None;
    BINDING: class "Binding" < OBJECT, allocate None;
    FIBER: class "Fiber" < OBJECT, allocate Fiber;
    STRUCT: class "Struct" < OBJECT, include [ENUMERABLE];
    DATA: class "Data" < OBJECT;
    ENCODING: class "Encoding" < OBJECT, allocate None;

    EXCEPTION: class "Exception" < OBJECT;
    NO_MEMORY_ERROR: class "NoMemoryError" < EXCEPTION;
    SCRIPT_ERROR: class "ScriptError" < EXCEPTION;
    LOAD_ERROR: class "LoadError" < SCRIPT_ERROR;
    NOT_IMPLEMENTED_ERROR: class "NotImplementedError" < SCRIPT_ERROR;
    SYNTAX_ERROR: class "SyntaxError" < SCRIPT_ERROR;
    SECURITY_ERROR: class "SecurityError" < EXCEPTION;
    SIGNAL_EXCEPTION: class "SignalException" < EXCEPTION;
    INTERRUPT: class "Interrupt" < SIGNAL_EXCEPTION;
    SYSTEM_EXIT: class "SystemExit" < EXCEPTION;
    SYSTEM_STACK_ERROR: class "SystemStackError" < EXCEPTION;
    STANDARD_ERROR: class "StandardError" < EXCEPTION;
    ARGUMENT_ERROR: class "ArgumentError" < STANDARD_ERROR;
    UNCAUGHT_THROW_ERROR: class "UncaughtThrowError" < ARGUMENT_ERROR;
    ENCODING_ERROR: class "EncodingError" < STANDARD_ERROR;
    COMPATIBILITY_ERROR: class "Encoding::CompatibilityError" < ENCODING_ERROR;
    FIBER_ERROR: class "FiberError" < STANDARD_ERROR;
    IO_ERROR: class "IOError" < STANDARD_ERROR;
    EOF_ERROR: class "EOFError" < IO_ERROR;
    INDEX_ERROR: class "IndexError" < STANDARD_ERROR;
    KEY_ERROR: class "KeyError" < INDEX_ERROR;
    STOP_ITERATION: class "StopIteration" < INDEX_ERROR;
    LOCAL_JUMP_ERROR: class "LocalJumpError" < STANDARD_ERROR;
    NAME_ERROR: class "NameError" < STANDARD_ERROR;
    NO_METHOD_ERROR: class "NoMethodError" < NAME_ERROR;
    NO_MATCHING_PATTERN_ERROR: class "NoMatchingPatternError" < STANDARD_ERROR;
    NO_MATCHING_PATTERN_KEY_ERROR: class "NoMatchingPatternKeyError" < NO_MATCHING_PATTERN_ERROR;
    RANGE_ERROR: class "RangeError" < STANDARD_ERROR;
    FLOAT_DOMAIN_ERROR: class "FloatDomainError" < RANGE_ERROR;
    RUNTIME_ERROR: class "RuntimeError" < STANDARD_ERROR;
    FROZEN_ERROR: class "FrozenError" < RUNTIME_ERROR;
    SYSTEM_CALL_ERROR: class "SystemCallError" < STANDARD_ERROR;
    THREAD_ERROR: class "ThreadError" < STANDARD_ERROR;
    TYPE_ERROR: class "TypeError" < STANDARD_ERROR;
    ZERO_DIVISION_ERROR: class "ZeroDivisionError" < STANDARD_ERROR;
}

/// An index into the class table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub(crate) u32);

impl ClassId {
    /// The id of row `index` of the built-in classes.
    pub const fn builtin(index: usize) -> ClassId {
        ClassId(index as u32)
    }

    /// Whether the fast paths take this class as proof of a value's layout, so that no other kind of object may have it.
    #[inline]
    pub(crate) fn implies_layout(self) -> bool {
        matches!(self, NIL_CLASS | TRUE_CLASS | FALSE_CLASS | INTEGER | FLOAT | STRING | SYMBOL | ARRAY | HASH)
    }
}

/// What `allocate` makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocator {
    /// Nothing, and the class has no `new`.
    None,
    Object,
    String,
    Array,
    Hash,
    Range,
    Record,
    Fiber,
    Module,
    Class,
}

/// A built-in class or module, as [`classes!`](classes) declares it.
pub struct ClassRow {
    pub name: &'static str,
    pub is_module: bool,
    pub superclass: Option<ClassId>,
    pub includes: &'static [ClassId],
    /// `None` takes the superclass's.
    pub allocator: Option<Allocator>,
}

impl ClassRow {
    /// The path of the class that has it as a constant, and that constant's name.
    pub(crate) const fn scope_and_name(&self) -> (&'static str, &'static str) {
        let mut start = self.name.len();
        while start > 0 && self.name.as_bytes()[start - 1] != b':' {
            start -= 1;
        }
        let scope = if start == 0 { "Object" } else { self.name.split_at(start - "::".len()).0 };
        (scope, self.name.split_at(start).1)
    }
}
