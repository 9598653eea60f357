//! The static description of a core library: its classes, methods, constants and globals.

use std::sync::OnceLock;

use inlay_compiler::{Code, Placement};

use super::core_index::CoreIndex;
use super::native::{Cx, Getter, Leaf, NativeFn, Result, Setter};
use crate::object::{Fiber, Str};
use crate::value::{CORE_CLASS_COUNT, ClassId, ClassRow, Sym};

/// All that a VM needs of its core library. Starting a VM reads only `classes`.
pub struct CoreLibrary {
    /// Made from `classes` and `topics`.
    pub index: &'static CoreIndex,
    /// The classes after the VM's own.
    pub classes: &'static [ClassRow],
    /// The classes whose hidden variables are the runtime's own state, which freezing does not stop.
    pub stateful: &'static [ClassId],
    /// Whether the running method is changing the library's own state, so that a limit should let it finish.
    pub is_atomic: fn(&Cx<'_>) -> bool,
    pub requires: Requires,
    /// The native methods that only raise `NotImplementedError` in a VM that does not own its process. As in Ruby,
    /// `respond_to?` denies them there.
    pub for_command: &'static [Sym],
    /// The classes on whose instances the library's Ruby calls the built-in methods, whatever scripts have defined.
    pub sealed: &'static [ClassId],
    /// Those of them whose subclasses are not sealed.
    pub open_to_subclasses: &'static [ClassId],
    pub topics: &'static [&'static [&'static Topic]],
    pub ruby: RubyMethods,
}

/// The methods that are written in Ruby. Their code lies packed, since the system's loader would have to relocate
/// every pointer in it at each start.
pub struct RubyMethods {
    /// The rows of each `class` or `module` body, with its name.
    pub bodies: &'static [(&'static str, &'static [RubyRow])],
    pub packed: &'static [u8],
    /// The code of each method, from when any VM first looks it up.
    pub unpacked: &'static [OnceLock<Box<Code>>],
}

/// One name of a method in Ruby.
pub struct RubyRow {
    pub name: Sym,
    pub placement: Placement,
    /// Its place among the unpacked, and where it starts among the packed.
    pub index: u32,
    pub offset: u32,
}

impl RubyMethods {
    pub(crate) fn code(&self, row: &RubyRow) -> &'static Code {
        self.unpacked[row.index as usize].get_or_init(|| Box::new(Code::unpack(&self.packed[row.offset as usize..])))
    }
}

impl CoreLibrary {
    /// Whether `class` is one of the VM's or the library's.
    pub(crate) fn has_class(&self, class: ClassId) -> bool {
        (class.0 as usize) < CORE_CLASS_COUNT + self.classes.len()
    }

    pub(crate) fn topics(&self) -> impl Iterator<Item = &'static Topic> + use<> {
        self.topics.iter().flat_map(|topics| topics.iter().copied())
    }

    /// The methods of `class` and of its singleton that are not in Ruby, with their symbols.
    pub(crate) fn methods_of(&self, class: ClassId) -> impl Iterator<Item = (Sym, &'static MethodRow)> + use<> {
        let topics = self.index.topics_of(class, self.topics);
        topics.flat_map(|(topic, names)| names.iter().copied().zip(topic.methods))
    }

    pub(crate) fn constants_of(&self, class: ClassId) -> impl Iterator<Item = &'static ConstantRow> + use<> {
        self.index.topics_of(class, self.topics).flat_map(|(topic, _)| topic.constants)
    }
}

/// What one file of the library adds to one class.
pub struct Topic {
    pub(crate) class: ClassId,
    pub(crate) methods: &'static [MethodRow],
    pub(crate) constants: &'static [ConstantRow],
    pub(crate) globals: &'static [GlobalRow],
}

impl Topic {
    pub const fn new(class: ClassId, methods: &'static [MethodRow]) -> Topic {
        Topic { class, methods, constants: &[], globals: &[] }
    }

    pub const fn constants(self, constants: &'static [ConstantRow]) -> Topic {
        Topic { constants, ..self }
    }

    pub const fn globals(self, globals: &'static [GlobalRow]) -> Topic {
        Topic { globals, ..self }
    }
}

/// A method that passes control on with no frame of its own, and so must be part of the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// `Class#new`
    New,
    /// `send` and `__send__`
    Send,
    /// `public_send`
    PublicSend,
    /// `Proc#call` and its aliases
    CallProc,
}

/// What a built-in method does, where the compiler knows how to do the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Identical,
    /// The same of its two arguments.
    AreIdentical,
    /// The opposite of the receiver's `==`.
    Different,
    Class,
    /// The receiver, if that is a direct instance of the method's owner.
    Itself,
    IsA,
    /// `IsA`, with the receiver and the argument the other way round.
    HasInstance,
    InstanceOf,
    RespondTo,
    ArrayAt,
    ArrayStore,
    ArrayFirst,
    ArrayLast,
    ArrayLength,
    ArrayIsEmpty,
    ArrayPush,
    HashHasKey,
    /// The value for a key or `nil`, whatever the default is.
    HashGet,
    StringByte,
    StringSetByte,
    StringByteSize,
    StringIsEmpty,
    IntegerBit,
    Negate,
    Invert,
    Abs,
    ToFloat,
    Truncate,
    Floor,
    Sqrt,
    RangeBegin,
    RangeEnd,
    RangeIsExclusive,
    /// Of the calling method's block: its arity, whether it takes a pair apart, and whether it can count its arguments.
    BlockArity,
    BlockSpreads,
    BlockCounts,
}

#[derive(Clone, Copy)]
pub(crate) enum RowBody {
    Native(NativeFn),
    Leaf(&'static Leaf),
    Intrinsic(Intrinsic),
    Undefined,
}

/// One built-in method that is not written in Ruby.
pub struct MethodRow {
    pub(crate) name: &'static str,
    pub(crate) body: RowBody,
    /// As `Method#arity` gives it.
    pub(crate) arity: i8,
    pub(crate) placement: Placement,
    pub(crate) primitive: Option<Primitive>,
    pub(crate) identity: u32,
}

impl MethodRow {
    /// Use the `method!` macro instead.
    pub const fn native(name: &'static str, function: NativeFn, arity: i8) -> MethodRow {
        MethodRow {
            name,
            body: RowBody::Native(function),
            arity,
            placement: Placement::Public,
            primitive: None,
            identity: 0,
        }
    }

    /// Use the `leaf!` macro instead.
    pub const fn leaf(name: &'static str, leaf: &'static Leaf, arity: i8) -> MethodRow {
        MethodRow { name, body: RowBody::Leaf(leaf), arity, placement: Placement::Public, primitive: None, identity: 0 }
    }

    pub const fn intrinsic(name: &'static str, intrinsic: Intrinsic) -> MethodRow {
        MethodRow {
            name,
            body: RowBody::Intrinsic(intrinsic),
            arity: -1,
            placement: Placement::Public,
            primitive: None,
            identity: 0,
        }
    }

    /// Hides an inherited method, as `undef` does.
    pub const fn undefined(name: &'static str) -> MethodRow {
        MethodRow {
            name,
            body: RowBody::Undefined,
            arity: 0,
            placement: Placement::Public,
            primitive: None,
            identity: 0,
        }
    }

    /// Notes the path of the row's function, so that two rows for one function are known as aliases.
    pub const fn identified(self, path: &str) -> MethodRow {
        let (mut identity, mut index) = (0x811C_9DC5_u32, 0);
        while index < path.len() {
            identity = (identity ^ path.as_bytes()[index] as u32).wrapping_mul(0x0100_0193);
            index += 1;
        }
        MethodRow { identity, ..self }
    }

    /// Says that it takes `required` arguments and maybe more, as Ruby does of the few that it writes in Ruby.
    pub const fn requiring(self, required: i8) -> MethodRow {
        MethodRow { arity: -required - 1, ..self }
    }

    /// Says what it does for its commonest arguments, so that the compiler can do that in line.
    pub const fn primitive(self, primitive: Primitive) -> MethodRow {
        MethodRow { primitive: Some(primitive), ..self }
    }

    pub const fn private(self) -> MethodRow {
        MethodRow { placement: Placement::Private, ..self }
    }

    pub const fn singleton(self) -> MethodRow {
        MethodRow { placement: Placement::Singleton, ..self }
    }

    pub const fn private_singleton(self) -> MethodRow {
        MethodRow { placement: Placement::PrivateSingleton, ..self }
    }

    pub const fn module_function(self) -> MethodRow {
        MethodRow { placement: Placement::ModuleFunction, ..self }
    }
}

/// A built-in constant, whose value is made when it is first read.
pub struct ConstantRow {
    pub(crate) name: &'static str,
    pub(crate) source: ConstantSource,
}

#[derive(Clone, Copy)]
pub(crate) enum ConstantSource {
    Made(Getter),
    Feature(&'static str),
}

impl ConstantRow {
    pub const fn new(name: &'static str, make: Getter) -> ConstantRow {
        ConstantRow { name, source: ConstantSource::Made(make) }
    }

    /// A constant that requiring `feature` defines.
    pub const fn autoload(name: &'static str, feature: &'static str) -> ConstantRow {
        ConstantRow { name, source: ConstantSource::Feature(feature) }
    }
}

/// A built-in global variable. With no hooks it is an ordinary one that starts as `nil`.
pub struct GlobalRow {
    pub(crate) name: &'static str,
    pub(crate) alias_of: Option<&'static str>,
    pub(crate) initial: Option<Getter>,
    pub(crate) get: Option<Getter>,
    pub(crate) set: Option<Setter>,
    pub(crate) read_only: bool,
}

impl GlobalRow {
    pub const fn new(name: &'static str) -> GlobalRow {
        GlobalRow { name, alias_of: None, initial: None, get: None, set: None, read_only: false }
    }

    /// Another name for `original`.
    pub const fn alias_of(self, original: &'static str) -> GlobalRow {
        GlobalRow { alias_of: Some(original), ..self }
    }

    /// Makes the value on the first read, unless one has been assigned.
    pub const fn initially(self, make: Getter) -> GlobalRow {
        GlobalRow { initial: Some(make), ..self }
    }

    /// Makes the value on every read.
    pub const fn computed(self, get: Getter) -> GlobalRow {
        GlobalRow { get: Some(get), ..self }
    }

    pub const fn on_assignment(self, set: Setter) -> GlobalRow {
        GlobalRow { set: Some(set), ..self }
    }

    pub const fn read_only(self) -> GlobalRow {
        GlobalRow { read_only: true, ..self }
    }
}

/// What the VM asks the core library about `require`.
pub struct Requires {
    /// Whether a feature has been loaded, or the running fiber is loading it.
    pub is_required: fn(&Cx<'_>, Str<'_>) -> bool,
    /// Waits a little for a fiber that is loading. Gives `false` instead if that cannot go on meanwhile.
    pub wait_for: fn(&mut Cx<'_>, Fiber<'_>) -> Result<bool>,
}
