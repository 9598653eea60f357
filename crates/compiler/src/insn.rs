//! The instruction set. One table gives the enum, the role of each operand and the effects of each instruction. The
//! disassembler, the verifier and liveness all come from it.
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

use crate::operand::{Effects, Operand, opcodes};

/// A register, counted from the base of its frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reg(pub u16);

/// An index into [`Contents::sites`](crate::Contents::sites), and into the caches that a VM keeps beside them.
/// No two instructions share a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SiteId(pub u32);

/// An index into [`Contents::literals`](crate::Contents::literals).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LiteralId(pub u32);

/// An index into [`Contents::children`](crate::Contents::children).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChildId(pub u32);

/// A distance in instructions, from the one after the jump. A jump backward is a safepoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offset(pub i32);

impl Offset {
    /// Where it leads from the instruction at `from`.
    pub fn target(self, from: usize) -> usize {
        (from + 1).wrapping_add_signed(self.0 as isize)
    }
}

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

const _: () = assert!(size_of::<Insn>() == 12);

/// How many registers a `Destructure` fills.
fn spread(before: u16, rest: bool, after: u16) -> usize {
    usize::from(before) + usize::from(rest) + usize::from(after)
}

opcodes! {
    /// `dst = src`
    Move { dst: Out, src: In };
    /// `dst = first`, then `dst + 1 = second`.
    MovePair { dst: Out[2_usize], first: In, second: In };
    /// `dst = nil`
    LoadNil { dst: Out };
    /// `dst = true` or `dst = false`
    LoadBool { dst: Out, value: Flag };
    /// `dst = value`
    LoadInt { dst: Out, value: Number32 };
    /// `dst = first` and `dst + 1 = second`.
    LoadTwoInts { dst: Out[2_usize], first: Number16, second: Number16 };
    /// `dst =` the literal's one frozen object.
    LoadLiteral { dst: Out, literal: Literal };
    /// `dst =` a new, unfrozen copy of a string literal. It `is_chilled` where no magic comment says what literals are.
    LoadString { dst: Out, is_chilled: Flag, literal: Literal };
    /// `dst = "literal".freeze`, which is the literal's one frozen object while `freeze` is the built-in one.
    LoadFrozen { dst: Out, literal: Literal, site: Site } => CALLS;
    /// Sets `count` registers from `first` to `nil`.
    ClearLocals { first: Out[count], count: Count };
    /// Once `StoreOnce` has filled the `Literal::Once` numbered `slot`: `dst =` its value, and jump.
    LoadOnce { dst: InOut, slot: Once, offset: Target };
    /// Keeps `src` as the value of the `Literal::Once` numbered `slot`.
    StoreOnce { src: In, slot: Once };

    /// `dst =` register `local` of the scope `depth` levels out; `depth` is at least 1.
    GetOuter { dst: Out, depth: Count, local: Outer[depth] };
    /// The reverse of `GetOuter`.
    SetOuter { src: In, depth: Count, local: Outer[depth] };
    /// `dst = @name`
    GetIvar { dst: Out, site: Site };
    /// `@name = src`
    SetIvar { src: In, site: Site } => CALLS;
    /// `dst = $name`, including `$~`, `$_` and `$!`.
    GetGlobal { dst: Out, site: Site } => CALLS;
    /// `$name = src`
    SetGlobal { src: In, site: Site } => CALLS;
    /// `dst = @@name`
    GetClassVar { dst: Out, site: Site } => CALLS;
    /// `@@name = src`
    SetClassVar { src: In, site: Site } => CALLS;
    /// `dst = NAME`
    GetConst { dst: Out, site: Site } => CALLS;
    /// `dst = scope::NAME`
    GetScopedConst { dst: Out, scope: In, site: Site } => CALLS;
    /// `scope::NAME = src`
    SetConst { src: In, scope: In, site: Site } => CALLS;
    /// `dst =` the lexically innermost class or module, where a bare constant is assigned.
    LoadLexicalModule { dst: Out };
    /// `dst = Object`, for `::NAME`.
    LoadObjectClass { dst: Out };
    /// `dst = true` or `false`: whether the site's name is defined.
    Defined { dst: Out, subject: In, question: Question, site: Site } => CALLS;

    /// Jumps.
    Jump { offset: Target } => ENDS;
    /// Jumps if the truthiness of `test` equals `when`.
    Branch { test: In, when: Flag, offset: Target };
    /// Jumps if `test` being `nil` equals `when`.
    BranchNil { test: In, when: Flag, offset: Target };
    /// Jumps if the caller gave the optional parameter `param`; else sets it to `nil`, ahead of its default.
    BranchGiven { param: InOut, offset: Target };
    /// Jumps if the enclosing method having a block equals `when`.
    BranchBlock { when: Flag, offset: Target };
    /// `count + 1` jumps follow. Takes the one whose number the Hash `table` has for `subject`, or the last. Where a
    /// lookup cannot stand in for `===`, it goes on after them.
    Switch { subject: In, table: In, count: Count } => THEN_JUMPS;

    /// `dst = left + right`
    Add { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left - right`
    Sub { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left * right`
    Mul { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left / right`
    Div { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left % right`
    Mod { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left & right`
    BitAnd { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left | right`
    BitOr { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left ^ right`
    BitXor { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left << right`
    ShiftLeft { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left >> right`
    ShiftRight { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left + right`
    AddInt { dst: Out, left: In, right: Number16, site: Site } => CALLS, OPERATES;
    /// `dst = left - right`
    SubInt { dst: Out, left: In, right: Number16, site: Site } => CALLS, OPERATES;
    /// `dst = left * right`
    MulInt { dst: Out, left: In, right: Number16, site: Site } => CALLS, OPERATES;
    /// `dst = left / right`
    DivInt { dst: Out, left: In, right: Number16, site: Site } => CALLS, OPERATES;
    /// `dst = left % right`
    ModInt { dst: Out, left: In, right: Number16, site: Site } => CALLS, OPERATES;
    /// `dst = left & right`
    BitAndInt { dst: Out, left: In, right: Number16, site: Site } => CALLS, OPERATES;
    /// `dst = left[right]`
    Index { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `target[key] = value`. It has no `dst`, so a result is dropped.
    SetIndex { target: In, key: In, value: In, site: Site } => CALLS;
    /// `dst = !src`
    Not { dst: Out, src: In, site: Site } => CALLS;
    /// `dst = src.nil?`
    IsNil { dst: Out, src: In, site: Site } => CALLS;
    /// `dst = block_given?`
    HasBlock { dst: Out, site: Site } => CALLS;
    /// `dst = __plain_array?`, which the core library asks before it loops over `self` without calling `each`.
    IsPlainArray { dst: Out, site: Site } => CALLS;
    /// `dst = src.size` or `src.length`, as the site names it.
    Size { dst: Out, src: In, site: Site } => CALLS;

    /// `dst = left < right`
    Lt { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left <= right`
    Le { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left > right`
    Gt { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left >= right`
    Ge { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left == right`
    Eq { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;
    /// `dst = left != right`
    Ne { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES;

    /// `Lt`, always followed by a `Branch` on `dst`, which is otherwise dead. The fast path takes that branch
    /// itself and leaves `dst` alone. Every `Test` instruction works this way.
    TestLt { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `left <= right`, then the branch.
    TestLe { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `left > right`, then the branch.
    TestGt { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `left >= right`, then the branch.
    TestGe { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `left == right`, then the branch.
    TestEq { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `left != right`, then the branch.
    TestNe { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `left < right`, then the branch.
    TestLtInt { dst: Out, left: In, right: Number16, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `left <= right`, then the branch.
    TestLeInt { dst: Out, left: In, right: Number16, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `left > right`, then the branch.
    TestGtInt { dst: Out, left: In, right: Number16, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `left >= right`, then the branch.
    TestGeInt { dst: Out, left: In, right: Number16, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `left == right`, then the branch.
    TestEqInt { dst: Out, left: In, right: Number16, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `left != right`, then the branch.
    TestNeInt { dst: Out, left: In, right: Number16, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `left === right`, then the branch: `when` and `in`.
    TestCase { dst: Out, left: In, right: In, site: Site } => CALLS, OPERATES, THEN_BRANCH;
    /// `!src`, then the branch.
    TestNot { dst: Out, src: In, site: Site } => CALLS, THEN_BRANCH;
    /// `src.nil?`, then the branch.
    TestNil { dst: Out, src: In, site: Site } => CALLS, THEN_BRANCH;
    /// `block_given?`, then the branch.
    TestBlock { dst: Out, site: Site } => CALLS, THEN_BRANCH;

    /// `base = receiver`, then `dst = base.name(...)`. The site has fixed arguments and no block.
    Send { dst: Out, base: Window[site], receiver: In, site: Site } => CALLS;
    /// `Send` for a site with fixed arguments and a block.
    SendBlock { dst: Out, base: Window[site], receiver: In, site: Site } => CALLS;
    /// `Send` for a site whose arguments are not fixed, with or without a block.
    SendSpread { dst: Out, base: Window[site], receiver: In, site: Site } => CALLS;
    /// `Send` of `new`, for any site: allocates and enters `initialize` if `new` is the built-in one.
    OptNew { dst: Out, base: Window[site], receiver: In, site: Site } => CALLS;
    /// `base = self`, then `dst = super(...)`, for any site. A site with no block passes the method's own.
    Super { dst: Out, base: Window[site], site: Site } => CALLS;
    /// `dst = yield(...)` with `count` positional arguments after `base`, which the VM fills.
    Yield { dst: Out, base: Arguments[count], count: Count } => CALLS;
    /// `Yield` with keywords or a splat.
    YieldSpread { dst: Out, base: Window[site], site: Site } => CALLS;
    /// `dst =` a reference to a literal block, without allocating. The call that takes it must come next.
    MakeBlock { dst: Out, child: Child } => SHARES_FRAME;
    /// `dst =` the enclosing method's block as it is, to be passed on and for nothing else.
    ForwardBlock { dst: Out };
    /// `dst =` the enclosing method's block as a `Proc`, or `nil`.
    BlockToProc { dst: Out } => SHARES_FRAME;
    /// `dst = &src`: converts with `to_proc` where needed, to be passed as a block.
    ToBlock { dst: Out, src: In } => CALLS;
    /// `dst = -> { child }`
    MakeLambda { dst: Out, child: Child } => SHARES_FRAME;

    /// Leaves this frame with `src`: the end of a body, `return` in a method, `next` in a block. The compiler has
    /// already run the `ensure` clauses.
    Return { src: In } => ENDS;
    /// `return src` in a block or in `eval`. The VM runs the `ensure` clauses, this frame's too.
    ReturnFromBlock { src: In } => ENDS;
    /// `break src` out of a block. The VM runs the `ensure` clauses, this frame's too.
    Break { src: In } => ENDS;
    /// Enters an `ensure` clause: notes the next instruction in `link`, and jumps.
    CallEnsure { link: Out, offset: Target };
    /// Ends an `ensure` clause, or a `rescue` that matched nothing: goes back to the `CallEnsure` noted in `link`,
    /// or goes on with the unwinding that a [`Handler`](crate::Handler) put there.
    Resume { link: In } => ENDS;
    /// `dst = class === exception` for a `rescue` clause; with `splat`, `class` is an array of them.
    Rescues { dst: Out, class: In, exception: In, splat: Flag } => CALLS;
    /// `dst = StandardError === exception`
    RescuesStandard { dst: Out, exception: In } => CALLS;

    /// `dst = []`, `{}` or `""`, as its `Literal::Empty` says, with the room that this site's objects come to need.
    NewEmpty { dst: Out, literal: Literal };
    /// `dst = [first, ...]`
    NewArray { dst: Out, first: In[count], count: Count };
    /// Pushes `count` registers from `first` onto `array`, which must be an Array.
    ArrayPush { array: In, first: In[count], count: Count } => CALLS;
    /// Pushes the elements of `*src` onto `array`, which must be an Array.
    ArrayConcat { array: In, src: In } => CALLS;
    /// `dst = *src`, by `to_a`. The result may be `src` itself, so it must not be changed.
    Splat { dst: Out, src: In } => CALLS;
    /// Destructures `src`, by `to_ary`, into consecutive registers from `dst`: `before` elements, then an array of
    /// the middle ones if `rest`, then `after` elements.
    Destructure { dst: Out[spread(before, rest, after)], src: In, before: Count, after: Count, rest: Flag } => CALLS;
    /// `dst =` the length of `array`, which must be an Array.
    ArrayLen { dst: Out, array: In };
    /// `dst =` an element of `array`, which must be an Array, or `nil`. A negative `index` counts from the end.
    ArrayAt { dst: Out, array: In, index: In };
    /// `dst = { first => first + 1, ... }`
    NewHash { dst: Out, first: In[2 * usize::from(pairs)], pairs: Count } => CALLS;
    /// Stores `pairs` pairs of registers from `first` in `hash`, which must be a Hash.
    HashInsert { hash: In, first: In[2 * usize::from(pairs)], pairs: Count } => CALLS;
    /// Stores the pairs of `**src` in `hash`, which must be a Hash.
    HashMerge { hash: In, src: In } => CALLS;
    /// `dst = left..right`, or `left...right`
    NewRange { dst: Out, left: In, right: In, exclusive: Flag } => CALLS;
    /// `dst = src.to_s`, unless `src` is a String or another value that `Interpolate` prints itself. A
    /// `RequireString` always follows, and is skipped where there was no call.
    Stringify { dst: Out, src: In, site: Site } => CALLS, THEN_STRING;
    /// `dst =` the default text of `src`, unless `dst` is a String.
    RequireString { dst: InOut, src: In };
    /// `dst =` a new string of `count` parts from `first`, each a string literal or the result of `Stringify`.
    /// Unless it `is_utf8`, it starts out in the encoding of the first part, which is a literal.
    Interpolate { dst: Out, first: In[count], count: Count, is_utf8: Flag } => CALLS;
    /// `dst =` the symbol for the String `src`.
    Intern { dst: Out, src: In } => CALLS;

    /// `def name`, with the name of `child`; `dst =` that name.
    DefineMethod { dst: Out, child: Child } => CALLS;
    /// `def target.name`; `dst =` the name.
    DefineSingletonMethod { dst: Out, target: In, child: Child } => CALLS;
    /// `dst =` the class `scope::NAME`, made if it is new. Its superclass is in `scope + 1` if `inherits`.
    OpenClass { dst: Out, scope: In[1 + usize::from(inherits)], inherits: Flag, site: Site } => CALLS;
    /// `dst =` the module `scope::NAME`, made if it is new.
    OpenModule { dst: Out, scope: In, site: Site } => CALLS;
    /// `dst = src.singleton_class`
    OpenSingleton { dst: Out, src: In } => CALLS;
    /// Runs `child` as the body of the module in `base`, which is a call window; `dst =` its value.
    RunBody { dst: Out, base: In, child: Child } => CALLS;
    /// `alias new old`, with symbols in both registers.
    Alias { new: In, old: In } => CALLS;
    /// `alias $new $old`, with symbols in both registers.
    AliasGlobal { new: In, old: In } => CALLS;
    /// `undef name`, with a symbol in the register.
    Undef { name: In } => CALLS;
}
