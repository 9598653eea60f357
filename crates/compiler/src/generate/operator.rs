//! The calls that have instructions of their own: arithmetic, comparison and indexing.

use ruby_prism::{CallNode, Node};

use super::Generator;
use super::arguments::is_plain;
use super::call::Message;
use super::emit::Label;
use super::literal::small_integer;
use crate::{CallStyle, Insn, Reg, Site, SiteId};

type Binary<Right> = fn(Reg, Reg, Right, SiteId) -> Insn;

macro_rules! binary {
    ($variant:ident) => {
        |dst, left, right, site| Insn::$variant { dst, left, right, site }
    };
}

fn register_form(name: &[u8]) -> Option<Binary<Reg>> {
    Some(match name {
        b"+" => binary!(Add),
        b"-" => binary!(Sub),
        b"*" => binary!(Mul),
        b"/" => binary!(Div),
        b"%" => binary!(Mod),
        b"&" => binary!(BitAnd),
        b"|" => binary!(BitOr),
        b"^" => binary!(BitXor),
        b"<<" => binary!(ShiftLeft),
        b">>" => binary!(ShiftRight),
        b"[]" => binary!(Index),
        b"<" => binary!(Lt),
        b"<=" => binary!(Le),
        b">" => binary!(Gt),
        b">=" => binary!(Ge),
        b"==" => binary!(Eq),
        b"!=" => binary!(Ne),
        _ => return None,
    })
}

fn immediate_form(name: &[u8]) -> Option<Binary<i16>> {
    Some(match name {
        b"+" => binary!(AddInt),
        b"-" => binary!(SubInt),
        b"*" => binary!(MulInt),
        b"/" => binary!(DivInt),
        b"%" => binary!(ModInt),
        b"&" => binary!(BitAndInt),
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Comparison {
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
}

impl Comparison {
    fn named(name: &[u8]) -> Option<Self> {
        use Comparison::*;
        [Lt, Le, Gt, Ge, Eq, Ne].into_iter().find(|comparison| comparison.forms().0 == name)
    }

    fn forms(self) -> (&'static [u8], Binary<Reg>, Binary<i16>) {
        match self {
            Comparison::Lt => (b"<", binary!(TestLt), binary!(TestLtInt)),
            Comparison::Le => (b"<=", binary!(TestLe), binary!(TestLeInt)),
            Comparison::Gt => (b">", binary!(TestGt), binary!(TestGtInt)),
            Comparison::Ge => (b">=", binary!(TestGe), binary!(TestGeInt)),
            Comparison::Eq => (b"==", binary!(TestEq), binary!(TestEqInt)),
            Comparison::Ne => (b"!=", binary!(TestNe), binary!(TestNeInt)),
        }
    }
}

/// The right side of a comparison.
#[derive(Clone, Copy)]
pub(super) enum Right {
    Reg(Reg),
    Int(i16),
}

/// The receiver of a call that has no block and no `&.`.
pub(super) fn plain_receiver<'a>(call: &CallNode<'a>) -> Option<Node<'a>> {
    call.receiver().filter(|_| call.block().is_none() && !call.is_safe_navigation())
}

impl<'a> Generator<'a> {
    /// Compiles `call` if it has an instruction of its own.
    pub(super) fn operator_call(&mut self, call: &CallNode<'a>, message: &Message<'a>, dst: Reg) -> bool {
        let Some(receiver) = plain_receiver(call) else { return false };
        let (name, style) = (&*message.name, message.style);
        match (name, &message.arguments[..]) {
            (b"freeze", []) if let Some(string) = receiver.as_string_node() => self.frozen_string(&string, style, dst),
            (b"!" | b"nil?" | b"size" | b"length", []) => {
                let src = self.operand_in(&receiver, Some(dst));
                let site = self.call_site(name, style, 0);
                self.emit(match name {
                    b"!" => Insn::Not { dst, src, site },
                    b"nil?" => Insn::IsNil { dst, src, site },
                    _ => Insn::Size { dst, src, site },
                });
            }
            (_, [right]) if is_plain(right) && register_form(name).is_some() => {
                let left = self.held_operand(&receiver, Some(dst), self.may_assign(right));
                self.binary(name, style, dst, left, right);
            }
            _ => return false,
        }
        true
    }

    /// `dst = left.name(right)`, for any operator.
    pub(super) fn binary(&mut self, name: &[u8], style: CallStyle, dst: Reg, left: Reg, right: &Node<'a>) {
        let mut site = self.plain_site(name, style, 1);
        if let Some((form, right)) = immediate_form(name).zip(small_integer(right)) {
            let site = self.add_site(site);
            self.emit(form(dst, left, right, site));
        } else if let Some(form) = register_form(name) {
            let right = self.right_operand(&mut site, right);
            let site = self.add_site(site);
            self.emit(form(dst, left, right, site));
        } else {
            let base = self.temp();
            self.push(right);
            self.send(site, dst, base, left);
        }
    }

    /// `left += right`, on an integer that the compiler made.
    pub(super) fn add_int(&mut self, dst: Reg, left: Reg, right: i16) {
        let site = self.call_site(b"+", CallStyle::Public, 1);
        self.emit(Insn::AddInt { dst, left, right, site });
    }

    fn right_operand(&mut self, site: &mut Site, right: &Node<'a>) -> Reg {
        site.borrows_literal = matches!(&*site.name, b"==" | b"!=" | b"[]" | b"+" | b"<<")
            && right.as_string_node().is_some_and(|string| !string.is_frozen());
        if site.borrows_literal { self.borrowed_operand(right) } else { self.operand(right) }
    }

    /// Compiles `call` as a test and a branch, if it has such an instruction.
    pub(super) fn operator_branch(&mut self, call: &CallNode<'a>, when: bool, target: Label) -> bool {
        let message = self.message(call);
        let Some(receiver) = plain_receiver(call) else { return false };
        let (name, style) = (&*message.name, message.style);
        match (name, &message.arguments[..]) {
            // The core library ignores redefinitions of these.
            (b"!", []) if self.builtin => self.branch(&receiver, !when, target),
            (b"nil?", []) if self.builtin => {
                let test = self.operand(&receiver);
                self.jump_if_nil(test, when, target);
            }
            (b"!" | b"nil?", []) => {
                let dst = self.temp();
                let src = self.operand_in(&receiver, Some(dst));
                let site = self.call_site(name, style, 0);
                self.emit(if name == b"!" {
                    Insn::TestNot { dst, src, site }
                } else {
                    Insn::TestNil { dst, src, site }
                });
                self.jump_if(dst, when, target);
            }
            (_, [right])
                if is_plain(right)
                    && let Some(comparison) = Comparison::named(name) =>
            {
                let left = self.held_operand(&receiver, None, self.may_assign(right));
                let mut site = self.plain_site(name, style, 1);
                let right =
                    small_integer(right).map_or_else(|| Right::Reg(self.right_operand(&mut site, right)), Right::Int);
                self.test_and_jump(comparison, site, left, right, when, target);
            }
            _ => return false,
        }
        true
    }

    pub(super) fn compare_and_jump(
        &mut self,
        comparison: Comparison,
        left: Reg,
        right: Right,
        when: bool,
        target: Label,
    ) {
        let site = self.plain_site(comparison.forms().0, CallStyle::Public, 1);
        self.test_and_jump(comparison, site, left, right, when, target);
    }

    fn test_and_jump(
        &mut self,
        comparison: Comparison,
        site: Site,
        left: Reg,
        right: Right,
        when: bool,
        target: Label,
    ) {
        let (_, with_register, with_int) = comparison.forms();
        let (dst, site) = (self.temp(), self.add_site(site));
        self.emit(match right {
            Right::Reg(right) => with_register(dst, left, right, site),
            Right::Int(right) => with_int(dst, left, right, site),
        });
        self.jump_if(dst, when, target);
        self.body.top = dst.0;
    }

    /// Jumps if `pattern === subject` is `when`.
    pub(super) fn case_equal_and_jump(&mut self, pattern: Reg, subject: Reg, when: bool, target: Label) {
        let style = if self.builtin { CallStyle::Core } else { CallStyle::Private };
        let (dst, site) = (self.temp(), self.call_site(b"===", style, 1));
        self.emit(Insn::TestCase { dst, left: pattern, right: subject, site });
        self.jump_if(dst, when, target);
        self.body.top = dst.0;
    }
}
