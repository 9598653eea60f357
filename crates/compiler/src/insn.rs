//! The instruction set. One table gives the enum and the operands that the disassembler prints.
//!
//! # Registers
//!
//! Register 0 is `self` and is never written. Parameters follow, in the order that [`Params`](crate::Params) gives,
//! then the other locals, then temporaries. Only parameters hold a value on entry; `ClearLocals` does the rest.
//!
//! # Calls
//!
//! A call's *window* starts at `base`: the receiver, then the arguments as its [`Site`](crate::Site) describes them,
//! then the block if it has one. The callee's frame starts at `base`, so a call destroys `base` and every register
//! above it. Operators have no window: when their fast path does not apply, the VM builds one above the frame.
//!
//! Invariant: an instruction that can enter a method has `dst` as its first operand. `Return` finds it there, and
//! writes it only after every operand has been read, so `dst` may be any register, a local or an operand included.

use serde::{Deserialize, Serialize};

/// A register, counted from the base of its frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reg(pub u16);

/// An index into [`Code::sites`](crate::Code::sites), and into the caches that a VM keeps beside them.
/// No two instructions share a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SiteId(pub u32);

/// An index into [`Code::literals`](crate::Code::literals).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LiteralId(pub u32);

/// An index into [`Code::children`](crate::Code::children).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChildId(pub u32);

/// A distance in instructions, from the one after the jump. A jump backward is a safepoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offset(pub i32);

/// What a `Defined` instruction asks about its site's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u8)]
pub enum Question {
    Ivar,
    Global,
    ClassVar,
    /// A constant, looked up lexically.
    Const,
    /// A constant under the module in `subject`.
    ScopedConst,
    /// A method of `subject` that this site may call.
    Method,
    Super,
}

/// An operand, as the disassembler sees it.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Reg(Reg),
    Site(SiteId),
    Literal(LiteralId),
    Child(ChildId),
    Offset(Offset),
    Question(Question),
    Number(i64),
    Flag(bool),
}

macro_rules! operands {
    ($($type:ty => $variant:ident),* $(,)?) => {
        $(impl From<$type> for Operand {
            fn from(operand: $type) -> Self {
                Operand::$variant(operand.into())
            }
        })*
    };
}

operands! {
    Reg => Reg, SiteId => Site, LiteralId => Literal, ChildId => Child, Offset => Offset, Question => Question,
    u16 => Number, i16 => Number, i32 => Number, bool => Flag,
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* },)*) => {
        /// One instruction, 12 bytes wide.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[repr(u16)]
        pub enum Insn {
            $($(#[$doc])* $name { $($field: $type),* },)*
        }

        impl Insn {
            /// The name of the variant.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Insn::$name { .. } => stringify!($name),)*
                }
            }

            /// Each operand with its name, in order.
            pub fn operands(&self) -> Vec<(&'static str, Operand)> {
                match *self {
                    $(Insn::$name { $($field),* } => vec![$((stringify!($field), $field.into())),*],)*
                }
            }
        }
    };
}

const _: () = assert!(size_of::<Insn>() == 12);

opcodes! {
    /// `dst = src`
    Move { dst: Reg, src: Reg },
    /// `dst = first`, then `dst + 1 = second`.
    MovePair { dst: Reg, first: Reg, second: Reg },
    /// `dst = nil`
    LoadNil { dst: Reg },
    /// `dst = true` or `dst = false`
    LoadBool { dst: Reg, value: bool },
    /// `dst = value`
    LoadInt { dst: Reg, value: i32 },
    /// `dst = first` and `dst + 1 = second`.
    LoadTwoInts { dst: Reg, first: i16, second: i16 },
    /// As `LoadTwoInts`, for three registers.
    LoadThreeInts { dst: Reg, first: i16, second: i16, third: i16 },
    /// As `LoadTwoInts`, for four registers.
    LoadFourInts { dst: Reg, first: i16, second: i16, third: i16, fourth: i16 },
    /// `dst =` the literal's one frozen object.
    LoadLiteral { dst: Reg, literal: LiteralId },
    /// `dst =` a new, unfrozen copy of a string literal. It `is_chilled` where no magic comment says what literals are.
    LoadString { dst: Reg, is_chilled: bool, literal: LiteralId },
    /// `dst = "literal".freeze`, which is the literal's one frozen object while `freeze` is the built-in one.
    LoadFrozen { dst: Reg, literal: LiteralId, site: SiteId },
    /// Sets `count` registers from `first` to `nil`.
    ClearLocals { first: Reg, count: u16 },
    /// Once `StoreOnce` has filled the `Literal::Once` numbered `slot`: `dst =` its value, and jump.
    LoadOnce { dst: Reg, slot: u16, offset: Offset },
    /// Keeps `src` as the value of the `Literal::Once` numbered `slot`.
    StoreOnce { src: Reg, slot: u16 },

    /// `dst =` register `local` of the scope `depth` levels out; `depth` is at least 1.
    GetOuter { dst: Reg, depth: u16, local: Reg },
    /// The reverse of `GetOuter`.
    SetOuter { src: Reg, depth: u16, local: Reg },
    /// `dst = @name`
    GetIvar { dst: Reg, site: SiteId },
    /// `@name = src`
    SetIvar { src: Reg, site: SiteId },
    /// `dst = $name`, including `$~`, `$_` and `$!`.
    GetGlobal { dst: Reg, site: SiteId },
    /// `$name = src`
    SetGlobal { src: Reg, site: SiteId },
    /// `dst = @@name`
    GetClassVar { dst: Reg, site: SiteId },
    /// `@@name = src`
    SetClassVar { src: Reg, site: SiteId },
    /// `dst = NAME`
    GetConst { dst: Reg, site: SiteId },
    /// `dst = scope::NAME`
    GetScopedConst { dst: Reg, scope: Reg, site: SiteId },
    /// `scope::NAME = src`
    SetConst { src: Reg, scope: Reg, site: SiteId },
    /// `dst =` the lexically innermost class or module, where a bare constant is assigned.
    LoadLexicalModule { dst: Reg },
    /// `dst = Object`, for `::NAME`.
    LoadObjectClass { dst: Reg },
    /// `dst = true` or `false`: whether the site's name is defined.
    Defined { dst: Reg, subject: Reg, question: Question, site: SiteId },

    /// Jumps.
    Jump { offset: Offset },
    /// Jumps if the truthiness of `test` equals `when`.
    Branch { test: Reg, when: bool, offset: Offset },
    /// Jumps if `test` being `nil` equals `when`.
    BranchNil { test: Reg, when: bool, offset: Offset },
    /// Jumps if the caller gave the optional parameter `param`; else sets it to `nil`, ahead of its default.
    BranchGiven { param: Reg, offset: Offset },
    /// Jumps if the enclosing method having a block equals `when`.
    BranchBlock { when: bool, offset: Offset },
    /// `count + 1` jumps follow. Takes the one whose number the Hash `table` has for `subject`, or the last. Where a
    /// lookup cannot stand in for `===`, it goes on after them.
    Switch { subject: Reg, table: Reg, count: u16 },

    /// `dst = left + right`
    Add { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left - right`
    Sub { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left * right`
    Mul { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left / right`
    Div { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left % right`
    Mod { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left & right`
    BitAnd { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left | right`
    BitOr { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left ^ right`
    BitXor { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left << right`
    ShiftLeft { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left >> right`
    ShiftRight { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left + right`
    AddInt { dst: Reg, left: Reg, right: i16, site: SiteId },
    /// `dst = left - right`
    SubInt { dst: Reg, left: Reg, right: i16, site: SiteId },
    /// `dst = left * right`
    MulInt { dst: Reg, left: Reg, right: i16, site: SiteId },
    /// `dst = left / right`
    DivInt { dst: Reg, left: Reg, right: i16, site: SiteId },
    /// `dst = left % right`
    ModInt { dst: Reg, left: Reg, right: i16, site: SiteId },
    /// `dst = left & right`
    BitAndInt { dst: Reg, left: Reg, right: i16, site: SiteId },
    /// `dst = left[right]`
    Index { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `target[key] = value`. It has no `dst`, so a result is dropped.
    SetIndex { target: Reg, key: Reg, value: Reg, site: SiteId },
    /// `dst = !src`
    Not { dst: Reg, src: Reg, site: SiteId },
    /// `dst = src.nil?`
    IsNil { dst: Reg, src: Reg, site: SiteId },
    /// `dst = block_given?`
    HasBlock { dst: Reg, site: SiteId },
    /// `dst = __plain_array?`, which the core library asks before it loops over `self` without calling `each`.
    IsPlainArray { dst: Reg, site: SiteId },
    /// `dst = src.size` or `src.length`, as the site names it.
    Size { dst: Reg, src: Reg, site: SiteId },

    /// `dst = left < right`
    Lt { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left <= right`
    Le { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left > right`
    Gt { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left >= right`
    Ge { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left == right`
    Eq { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `dst = left != right`
    Ne { dst: Reg, left: Reg, right: Reg, site: SiteId },

    /// `Lt`, always followed by a `Branch` on `dst`, which is otherwise dead. The fast path takes that branch
    /// itself and leaves `dst` alone. Every `Test` instruction works this way.
    TestLt { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `left <= right`, then the branch.
    TestLe { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `left > right`, then the branch.
    TestGt { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `left >= right`, then the branch.
    TestGe { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `left == right`, then the branch.
    TestEq { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `left != right`, then the branch.
    TestNe { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `left < right`, then the branch.
    TestLtInt { dst: Reg, left: Reg, right: i16, site: SiteId },
    /// `left <= right`, then the branch.
    TestLeInt { dst: Reg, left: Reg, right: i16, site: SiteId },
    /// `left > right`, then the branch.
    TestGtInt { dst: Reg, left: Reg, right: i16, site: SiteId },
    /// `left >= right`, then the branch.
    TestGeInt { dst: Reg, left: Reg, right: i16, site: SiteId },
    /// `left == right`, then the branch.
    TestEqInt { dst: Reg, left: Reg, right: i16, site: SiteId },
    /// `left != right`, then the branch.
    TestNeInt { dst: Reg, left: Reg, right: i16, site: SiteId },
    /// `left === right`, then the branch: `when` and `in`.
    TestCase { dst: Reg, left: Reg, right: Reg, site: SiteId },
    /// `!src`, then the branch.
    TestNot { dst: Reg, src: Reg, site: SiteId },
    /// `src.nil?`, then the branch.
    TestNil { dst: Reg, src: Reg, site: SiteId },
    /// `block_given?`, then the branch.
    TestBlock { dst: Reg, site: SiteId },

    /// `base = receiver`, then `dst = base.name(...)`. The site has fixed arguments and no block.
    Send { dst: Reg, base: Reg, receiver: Reg, site: SiteId },
    /// `Send` for a site with fixed arguments and a block.
    SendBlock { dst: Reg, base: Reg, receiver: Reg, site: SiteId },
    /// `Send` for a site whose arguments are not fixed, with or without a block.
    SendSpread { dst: Reg, base: Reg, receiver: Reg, site: SiteId },
    /// `Send` of `new`, for any site: allocates and enters `initialize` if `new` is the built-in one.
    OptNew { dst: Reg, base: Reg, receiver: Reg, site: SiteId },
    /// `base = self`, then `dst = super(...)`, for any site. A site with no block passes the method's own.
    Super { dst: Reg, base: Reg, site: SiteId },
    /// `dst = yield(...)` with `count` positional arguments after `base`, which the VM fills.
    Yield { dst: Reg, base: Reg, count: u16 },
    /// `Yield` with keywords or a splat.
    YieldSpread { dst: Reg, base: Reg, site: SiteId },
    /// `dst =` a reference to a literal block, without allocating. The call that takes it must come next.
    MakeBlock { dst: Reg, child: ChildId },
    /// `dst =` the enclosing method's block as it is, to be passed on and for nothing else.
    ForwardBlock { dst: Reg },
    /// `dst =` the enclosing method's block as a `Proc`, or `nil`.
    BlockToProc { dst: Reg },
    /// `dst = &src`: converts with `to_proc` where needed, to be passed as a block.
    ToBlock { dst: Reg, src: Reg },
    /// `dst = -> { child }`
    MakeLambda { dst: Reg, child: ChildId },

    /// Leaves this frame with `src`: the end of a body, `return` in a method, `next` in a block. The compiler has
    /// already run the `ensure` clauses.
    Return { src: Reg },
    /// `return src` in a block or in `eval`. The VM runs the `ensure` clauses, this frame's too.
    ReturnFromBlock { src: Reg },
    /// `break src` out of a block. The VM runs the `ensure` clauses, this frame's too.
    Break { src: Reg },
    /// Enters an `ensure` clause: notes the next instruction in `link`, and jumps.
    CallEnsure { link: Reg, offset: Offset },
    /// Ends an `ensure` clause, or a `rescue` that matched nothing: goes back to the `CallEnsure` noted in `link`,
    /// or goes on with the unwinding that a [`Handler`](crate::Handler) put there.
    Resume { link: Reg },
    /// `dst = class === exception` for a `rescue` clause; with `splat`, `class` is an array of them.
    Rescues { dst: Reg, class: Reg, exception: Reg, splat: bool },
    /// `dst = StandardError === exception`
    RescuesStandard { dst: Reg, exception: Reg },

    /// `dst = [first, ...]`
    NewArray { dst: Reg, first: Reg, count: u16 },
    /// Pushes `count` registers from `first` onto `array`, which must be an Array.
    ArrayPush { array: Reg, first: Reg, count: u16 },
    /// Pushes the elements of `*src` onto `array`, which must be an Array.
    ArrayConcat { array: Reg, src: Reg },
    /// `dst = *src`, by `to_a`. The result may be `src` itself, so it must not be changed.
    Splat { dst: Reg, src: Reg },
    /// Destructures `src`, by `to_ary`, into consecutive registers from `dst`: `before` elements, then an array of
    /// the middle ones if `rest`, then `after` elements.
    Destructure { dst: Reg, src: Reg, before: u16, after: u16, rest: bool },
    /// `dst =` the length of `array`, which must be an Array.
    ArrayLen { dst: Reg, array: Reg },
    /// `dst =` an element of `array`, which must be an Array, or `nil`. A negative `index` counts from the end.
    ArrayAt { dst: Reg, array: Reg, index: Reg },
    /// `dst = { first => first + 1, ... }`
    NewHash { dst: Reg, first: Reg, pairs: u16 },
    /// Stores `pairs` pairs of registers from `first` in `hash`, which must be a Hash.
    HashInsert { hash: Reg, first: Reg, pairs: u16 },
    /// Stores the pairs of `**src` in `hash`, which must be a Hash.
    HashMerge { hash: Reg, src: Reg },
    /// `dst = left..right`, or `left...right`
    NewRange { dst: Reg, left: Reg, right: Reg, exclusive: bool },
    /// `dst = src.to_s`, unless `src` is a String or another value that `Interpolate` prints itself. A
    /// `RequireString` always follows, and is skipped where there was no call.
    Stringify { dst: Reg, src: Reg, site: SiteId },
    /// `dst =` the default text of `src`, unless `dst` is a String.
    RequireString { dst: Reg, src: Reg },
    /// `dst =` a new string of `count` parts from `first`, each a string literal or the result of `Stringify`.
    /// Unless it `is_utf8`, it starts out in the encoding of the first part, which is a literal.
    Interpolate { dst: Reg, first: Reg, count: u16, is_utf8: bool },
    /// `dst =` the symbol for the String `src`.
    Intern { dst: Reg, src: Reg },

    /// `def name`, with the name of `child`; `dst =` that name.
    DefineMethod { dst: Reg, child: ChildId },
    /// `def target.name`; `dst =` the name.
    DefineSingletonMethod { dst: Reg, target: Reg, child: ChildId },
    /// `dst =` the class `scope::NAME`, made if it is new. Its superclass is in `scope + 1` if `inherits`.
    OpenClass { dst: Reg, scope: Reg, inherits: bool, site: SiteId },
    /// `dst =` the module `scope::NAME`, made if it is new.
    OpenModule { dst: Reg, scope: Reg, site: SiteId },
    /// `dst = src.singleton_class`
    OpenSingleton { dst: Reg, src: Reg },
    /// Runs `child` as the body of the module in `base`, which is a call window; `dst =` its value.
    RunBody { dst: Reg, base: Reg, child: ChildId },
    /// `alias new old`, with symbols in both registers.
    Alias { new: Reg, old: Reg },
    /// `alias $new $old`, with symbols in both registers.
    AliasGlobal { new: Reg, old: Reg },
    /// `undef name`, with a symbol in the register.
    Undef { name: Reg },
}
