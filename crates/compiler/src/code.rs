//! A compiled body of Ruby, and the tables that its instructions index.

use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::packed::Packed;
use crate::{Insn, Reg, Stops, Text};

/// An immutable slice.
pub type List<T> = Box<[T]>;

/// The name of the local for a block's `it`, which no script can write.
pub const IT: &[u8] = b"<it>";

/// One method, block, class body, file or `eval`. It has the fields of its [`Contents`] too.
#[derive(Debug, Serialize, Deserialize)]
pub struct Code {
    pub kind: CodeKind,
    /// A method's name, or the label of another body: `<main>`, `<class:Foo>`, `singleton class`. Empty for a block
    /// and for `eval`, which take their label from what encloses them.
    pub name: Text,
    #[serde(skip)]
    pub file: Arc<[u8]>,
    pub line: i32,
    /// That of its source, and so of its names.
    pub encoding: SourceEncoding,
    /// Whether this is the core library's own Ruby.
    pub builtin: bool,
    pub params: Params,
    /// The size of the frame: `self`, locals and temporaries.
    pub registers: u16,
    /// The hidden local for `$~`, with `$_` in the next. Blocks use their method's. It is absent where neither the
    /// body nor its blocks can read them, and then a match need not be recorded.
    pub last_match: Option<Reg>,
    pub(crate) contents: Packed,
}

/// What only running code needs. Most methods never run, so a method's stay packed until they are first read.
#[derive(Debug, Serialize, Deserialize)]
pub struct Contents {
    /// The names of registers 1 and up, parameters first. A hidden local's name is empty, and anonymous parameters
    /// are `*`, `**`, `&` and `...`.
    pub locals: List<Text>,
    pub insns: List<Insn>,
    /// The source line of each instruction.
    pub lines: List<i32>,
    /// The [`node_mark`] of each instruction. The core library has none.
    pub marks: List<u8>,
    /// For tracing. Built-in code has none.
    pub stops: Stops,
    pub sites: List<Site>,
    pub literals: List<Literal>,
    /// Innermost first.
    pub handlers: List<Handler>,
    /// Each is shared on its own, so that a method does not keep its file's code.
    pub children: List<Arc<Code>>,
}

impl Deref for Code {
    type Target = Contents;

    #[inline]
    fn deref(&self) -> &Contents {
        self.contents.get(&self.file)
    }
}

/// A digest of where a node starts and ends. With a line, it nearly always finds the node again in a new parse.
pub fn node_mark(start: u32, end: u32) -> u8 {
    start.wrapping_mul(37).wrapping_add(end.wrapping_mul(3)) as u8
}

/// The label of the body of `class << object`.
pub(crate) const SINGLETON_BODY: &[u8] = b"singleton class";

/// Whether a file's name is that of the core's Ruby or a built-in library's.
pub fn is_built_in_file(name: &[u8]) -> bool {
    name.starts_with(b"<internal:")
}

/// The label of the main program.
pub(crate) const MAIN: &str = "<main>";

impl Code {
    pub fn is_main(&self) -> bool {
        self.kind == CodeKind::File && *self.name == *MAIN.as_bytes()
    }

    pub fn is_singleton_body(&self) -> bool {
        self.kind == CodeKind::Module && *self.name == *SINGLETON_BODY
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CodeKind {
    File,
    /// Sees the locals of its binding as a block does.
    Eval,
    /// The body of a class, module or singleton class.
    Module,
    Method,
    /// A block, lambda or `for` body.
    Block,
}

/// A parameter list. Its registers start at 1, in the order of these fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Params {
    pub required: u16,
    pub optional: u16,
    pub rest: Rest,
    pub post: u16,
    /// Whether each keyword is required. Their names are those of their locals.
    pub keywords: List<bool>,
    pub keyword_rest: KeywordRest,
    pub block: BlockParam,
}

impl Params {
    /// The register of the first keyword parameter.
    pub fn first_keyword(&self) -> usize {
        let has_rest = matches!(self.rest, Rest::Array | Rest::Forwarded);
        1 + usize::from(self.required + self.optional + self.post) + usize::from(has_rest)
    }

    /// The register of the block parameter.
    pub fn block_register(&self) -> usize {
        self.first_keyword() + self.keywords.len() + usize::from(self.keyword_rest == KeywordRest::Hash)
    }

    /// How many registers hold a value on entry, `self` among them.
    pub fn registers(&self) -> usize {
        self.block_register() + usize::from(self.block == BlockParam::Eager)
    }

    /// Whether it has nothing but required parameters, optional ones and a `*rest`, in that order.
    pub fn is_positional(&self) -> bool {
        matches!(self.rest, Rest::None | Rest::Array)
            && (self.post, self.keyword_rest) == (0, KeywordRest::None)
            && self.keywords.is_empty()
            && self.block != BlockParam::Eager
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rest {
    #[default]
    None,
    /// `*name`: a register that holds an Array.
    Array,
    /// `|a,|`: no register, but a block destructures its argument.
    TrailingComma,
    /// `...`: a register that describes the remaining arguments and keywords, for [`Spread::Forwarded`] alone.
    Forwarded,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum KeywordRest {
    #[default]
    None,
    /// `**name`: a register that holds a Hash.
    Hash,
    /// `**nil`
    Forbidden,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BlockParam {
    #[default]
    None,
    /// A register that the VM fills with a `Proc` or `nil`.
    Eager,
    /// A method's `&name` that is never assigned. The code uses `ForwardBlock` and `BlockToProc`, and treats the
    /// register as a plain local to clear; the VM fills it only when a binding is made.
    Lazy,
}

/// The name, and for a call the arguments, of one instruction that has a cache.
#[derive(Debug, Serialize, Deserialize)]
pub struct Site {
    /// Empty for `super` and `yield`.
    pub name: Text,
    pub style: CallStyle,
    /// The registers after the receiver hold these, in the order of the fields.
    pub positional: u16,
    pub spread: Spread,
    pub keywords: Keywords,
    pub block: bool,
    /// The first argument of this `==`, `!=`, `[]`, `+` or `<<` is a string literal that `LoadLiteral` loaded. The
    /// fast paths only read it; the VM copies it before calling a method.
    pub borrows_literal: bool,
}

impl Site {
    /// Whether the number of arguments and the names of the keywords are known.
    pub fn is_fixed(&self) -> bool {
        self.spread == Spread::None && !matches!(self.keywords, Keywords::Hash)
    }

    /// How many registers follow the receiver in its window.
    pub fn operands(&self) -> usize {
        let keywords = match &self.keywords {
            Keywords::None => 0,
            Keywords::Named(names) => names.len(),
            Keywords::Hash => 1,
        };
        usize::from(self.positional) + usize::from(self.spread != Spread::None) + keywords + usize::from(self.block)
    }
}

/// How a call was written, which decides what it may reach and how it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CallStyle {
    /// `receiver.name`
    Public,
    /// `name()` or `self.name`, which reach private methods.
    Private,
    /// A bare `name`, which could have been a variable.
    Variable,
    /// A call that the compiler adds, which also reaches the core library's internal methods.
    Internal,
    /// A call in the core library's Ruby. On an instance of a sealed class it reaches the built-in method, whatever a
    /// script has put in its place.
    Core,
    /// `super` without parentheses, whose arguments the compiler took from the parameters.
    ImplicitSuper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spread {
    None,
    /// One register with an Array of further positional arguments. The VM only reads it.
    Array,
    /// One register with a copy of the `...` parameter. The site has no keywords of its own.
    Forwarded,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Keywords {
    None,
    /// One register for each of these distinct symbols.
    Named(List<Text>),
    /// One register with the operand of `**`. The VM converts it with `to_hash`, and only reads it.
    Hash,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Literal {
    Integer(i64),
    /// Digits in base 2^32, least significant first.
    BigInteger {
        negative: bool,
        digits: List<u32>,
    },
    /// The bits of an `f64`.
    Float(u64),
    Symbol(Text),
    /// Text that the code only reads or copies.
    String(Text, SourceEncoding),
    /// A frozen string that scripts can hold, and so one object with every literal that equals it.
    SharedString(Text, SourceEncoding),
    /// A place for `StoreOnce`.
    Once,
    /// What a `NewEmpty` makes. Each has its own, since the VM keeps there what it learns of their sizes.
    Empty(Growable),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Growable {
    Array,
    Hash,
    String { encoding: SourceEncoding, is_chilled: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SourceEncoding {
    Utf8,
    UsAscii,
    Binary,
    /// Any but those three, by the number that [`Encodings`](crate::Encodings) gives it.
    Other(u8),
}

impl SourceEncoding {
    pub fn numbered(number: u8) -> SourceEncoding {
        let known = [SourceEncoding::Binary, SourceEncoding::Utf8, SourceEncoding::UsAscii];
        known.get(usize::from(number)).copied().unwrap_or(SourceEncoding::Other(number))
    }

    pub fn number(self) -> u8 {
        match self {
            SourceEncoding::Binary => 0,
            SourceEncoding::Utf8 => 1,
            SourceEncoding::UsAscii => 2,
            SourceEncoding::Other(number) => number,
        }
    }
}

/// Where to go when the stack unwinds through instructions `start..end`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Handler {
    pub kind: HandlerKind,
    pub start: u32,
    pub end: u32,
    /// The clause is instructions `target..target_end`. `$!` is read from `link` while a frame is inside them.
    pub target: u32,
    pub target_end: u32,
    /// Receives the exception, or for `Ensure` whatever else is unwinding. It must lie below every call window of
    /// the clause.
    pub link: Reg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HandlerKind {
    /// Stops exceptions.
    Rescue,
    /// Stops `break`, `return` and `throw` too.
    Ensure,
}
