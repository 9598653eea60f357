//! Array, hash and range literals.

use ruby_prism::{AssocSplatNode, Node, NodeList, RangeNode, SplatNode};

use super::Generator;
use super::operator::{Comparison, Right};
use crate::{CallStyle, Growable, Insn, Reg};

/// The most registers that one step of building a literal takes.
pub(super) const CHUNK: usize = 256;

/// Whether `node` adds exactly one element to an array.
fn is_single(node: &Node<'_>) -> bool {
    let only_splats = |pairs: NodeList<'_>| pairs.iter().all(|pair| pair.as_assoc_splat_node().is_some());
    node.as_splat_node().is_none() && !node.as_keyword_hash_node().is_some_and(|hash| only_splats(hash.elements()))
}

impl<'a> Generator<'a> {
    pub(super) fn array(&mut self, elements: &[Node<'a>], dst: Reg) {
        // A site in the core library serves every caller, so it has no size of its own to learn.
        if elements.is_empty() && !self.builtin {
            return self.new_empty(dst, Growable::Array);
        }
        let top = self.body.top;
        let run = |elements: &[Node<'a>]| elements.iter().take(CHUNK).take_while(|node| is_single(node)).count();
        let (head, mut rest) = elements.split_at(run(elements));
        let first = self.window(dst);
        for (index, element) in head.iter().enumerate() {
            let reg = if index == 0 { first } else { self.temp() };
            self.compile_into(element, reg);
        }
        let array = if rest.is_empty() { dst } else { first };
        self.emit(Insn::NewArray { dst: array, first, count: head.len() as u16 });
        while let Some(next) = rest.first() {
            self.free_above(first);
            let count = run(rest);
            if let Some(splat) = next.as_splat_node() {
                let src = self.splat_operand(&splat, None);
                self.emit(Insn::ArrayConcat { array, src });
            } else if count == 0 {
                self.push_unless_empty(array, next);
            } else {
                let first = Reg(self.body.top);
                rest[..count].iter().for_each(|element| _ = self.push(element));
                self.emit(Insn::ArrayPush { array, first, count: count as u16 });
            }
            rest = &rest[count.max(1)..];
        }
        self.copy(dst, array);
        self.body.top = top;
    }

    /// `[**hash]` has no element if the hash is empty.
    fn push_unless_empty(&mut self, array: Reg, hash: &Node<'a>) {
        let (first, size, skip) = (self.push(hash), self.temp(), self.label());
        let site = self.call_site(b"size", CallStyle::Public, 0);
        self.emit(Insn::Size { dst: size, src: first, site });
        self.compare_and_jump(Comparison::Eq, size, Right::Int(0), true, skip);
        self.emit(Insn::ArrayPush { array, first, count: 1 });
        self.bind(skip);
    }

    /// What follows `*`, or the anonymous rest parameter.
    pub(super) fn splat_operand(&mut self, splat: &SplatNode<'a>, spare: Option<Reg>) -> Reg {
        match splat.expression() {
            Some(expression) => self.operand_in(&expression, spare),
            None => self.anonymous_parameter(b"*"),
        }
    }

    /// What follows `**`, or the anonymous keyword rest parameter.
    pub(super) fn double_splat_operand(&mut self, splat: &AssocSplatNode<'a>, spare: Option<Reg>) -> Reg {
        match splat.value() {
            Some(value) => self.operand_in(&value, spare),
            None => self.anonymous_parameter(b"**"),
        }
    }

    fn anonymous_parameter(&mut self, name: &[u8]) -> Reg {
        let local = self.local(name, 0);
        self.local_operand(local)
    }

    pub(super) fn hash(&mut self, elements: &NodeList<'a>, dst: Reg) {
        let top = self.body.top;
        let elements: Vec<_> = elements.iter().collect();
        if elements.is_empty() && !self.builtin {
            return self.new_empty(dst, Growable::Hash);
        }
        let hash = self.window(dst);
        // The first pairs start in the register that will hold the hash.
        self.body.top = hash.0;
        let pairs = self.push_pairs(&elements);
        let mut rest = &elements[usize::from(pairs)..];
        if rest.is_empty() {
            self.emit(Insn::NewHash { dst, first: hash, pairs });
        } else {
            self.emit(Insn::NewHash { dst: hash, first: hash, pairs });
            while let Some(next) = rest.first() {
                self.free_above(hash);
                rest = &rest[self.extend_hash(hash, next, rest)..];
            }
            self.copy(dst, hash);
        }
        self.body.top = top;
    }

    /// Adds `next`, the first of `elements`, and as many more as suit. Returns how many that was.
    fn extend_hash(&mut self, hash: Reg, next: &Node<'a>, elements: &[Node<'a>]) -> usize {
        if let Some(splat) = next.as_assoc_splat_node() {
            let src = self.double_splat_operand(&splat, None);
            self.emit(Insn::HashMerge { hash, src });
            return 1;
        }
        let first = Reg(self.body.top);
        let pairs = self.push_pairs(elements);
        self.emit(Insn::HashInsert { hash, first, pairs });
        usize::from(pairs).max(1)
    }

    /// Evaluates the leading pairs of `elements` into new temporaries, and counts them.
    fn push_pairs(&mut self, elements: &[Node<'a>]) -> u16 {
        let mut pairs = 0;
        for pair in elements.iter().take(CHUNK / 2).map_while(Node::as_assoc_node) {
            let key = pair.key();
            // A hash would copy and freeze a string key anyway.
            if key.as_string_node().is_some() {
                self.borrowed_operand(&key)
            } else {
                self.push(&key)
            };
            self.push(&pair.value());
            pairs += 1;
        }
        pairs
    }

    pub(super) fn range(&mut self, range: &RangeNode<'a>, dst: Reg) {
        let (left, right) = (range.left(), range.right());
        let is_constant = [&left, &right].into_iter().flatten().all(|end| {
            matches!(end, Node::IntegerNode { .. } | Node::FloatNode { .. } | Node::NilNode { .. })
                || end.as_string_node().is_some_and(|string| string.is_frozen())
        });
        let build = |this: &mut Self| {
            let is_at_risk = right.as_ref().is_some_and(|right| this.may_assign(right));
            let left = this.range_end(left.as_ref(), is_at_risk);
            let right = this.range_end(right.as_ref(), false);
            this.emit(Insn::NewRange { dst, left, right, exclusive: range.is_exclude_end() });
        };
        if is_constant { self.once(dst, build) } else { build(self) }
    }

    fn range_end(&mut self, end: Option<&Node<'a>>, is_at_risk: bool) -> Reg {
        if let Some(end) = end {
            return self.held_operand(end, None, is_at_risk);
        }
        let dst = self.temp();
        self.emit(Insn::LoadNil { dst });
        dst
    }
}
