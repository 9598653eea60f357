//! Pattern matching. A pattern falls through if it matches, and jumps if it does not.

use ruby_prism::{
    ArrayPatternNode, CaseMatchNode, FindPatternNode, HashPatternNode, MatchPredicateNode, MatchRequiredNode, Node,
    SplatNode,
};

use super::emit::Label;
use super::operator::{Comparison, Right};
use super::{Dest, Generator};
use crate::{CallStyle, Insn, Reg};

/// One value that is being matched.
#[derive(Clone, Copy)]
struct Attempt {
    subject: Reg,
    failed: Label,
    /// Where the subject's `deconstruct` is remembered: `nil` until it is asked for, and `false` if it has none.
    elements: Option<Reg>,
    /// For a lone pattern, whose error says what went wrong: three registers for a reason and its two details.
    reason: Option<Reg>,
}

impl Attempt {
    fn new(subject: Reg, failed: Label) -> Self {
        Attempt { subject, failed, elements: None, reason: None }
    }

    fn part(self, subject: Reg) -> Self {
        Attempt { subject, elements: None, ..self }
    }
}

impl<'a> Generator<'a> {
    pub(super) fn case_in(&mut self, node: &CaseMatchNode<'a>, dest: Dest) {
        let subject = self.temp();
        self.compile_or_nil(node.predicate(), Dest::Reg(subject));
        let is_lone = node.conditions().len() == 1 && node.else_clause().is_none();
        let reason = is_lone.then(|| self.temps(3));
        let elements = (node.conditions().len() > 1).then(|| self.temp());
        elements.into_iter().for_each(|dst| self.emit(Insn::LoadNil { dst }));
        let (done, arms) = (self.label(), self.arms_of_case_in(node));
        for (index, clause) in node.conditions().iter().filter_map(|clause| clause.as_in_node()).enumerate() {
            let failed = self.label();
            self.pattern(&clause.pattern(), Attempt { subject, failed, elements, reason });
            self.count_arm(arms, index);
            self.statements(clause.statements(), dest);
            self.jump(done);
            self.bind(failed);
        }
        self.count_arm(arms, node.conditions().len());
        match node.else_clause() {
            Some(clause) => self.statements(clause.statements(), dest),
            None => self.raise_mismatch(subject, reason),
        }
        self.bind(done);
    }

    /// `value => pattern`
    pub(super) fn match_required(&mut self, node: &MatchRequiredNode<'a>, dest: Dest) {
        let (subject, reason) = (self.push(&node.value()), Some(self.temps(3)));
        let (failed, done) = (self.label(), self.label());
        self.pattern(&node.pattern(), Attempt { reason, ..Attempt::new(subject, failed) });
        self.jump(done);
        self.bind(failed);
        self.raise_mismatch(subject, reason);
        self.bind(done);
        self.deliver_nil(dest);
    }

    /// `value in pattern`
    pub(super) fn match_predicate(&mut self, node: &MatchPredicateNode<'a>, failed: Label) {
        let subject = self.push(&node.value());
        self.pattern(&node.pattern(), Attempt::new(subject, failed));
    }

    fn raise_mismatch(&mut self, subject: Reg, reason: Option<Reg>) {
        let details = reason.into_iter().flat_map(|first| (first.0..u16::MAX).take(3).map(Reg));
        let arguments: Vec<_> = [subject].into_iter().chain(details).collect();
        self.helper("__no_matching_pattern", &arguments);
    }

    /// Calls a helper of the core library, into a new temporary.
    fn helper(&mut self, name: &str, arguments: &[Reg]) -> Reg {
        let dst = self.temp();
        self.internal_call(name, dst, |this| this.push_copies(arguments));
        dst
    }

    /// Fails the attempt unless a test holds. `test` jumps to its label if the outcome is its flag.
    fn require(&mut self, attempt: Attempt, why: &str, details: [Reg; 2], test: impl FnOnce(&mut Self, bool, Label)) {
        let Some(reason) = attempt.reason else { return test(self, false, attempt.failed) };
        let passed = self.label();
        test(self, true, passed);
        self.load_symbol(reason, why.as_bytes());
        (reason.0..u16::MAX).skip(1).zip(details).for_each(|(dst, src)| self.copy(Reg(dst), src));
        self.jump(attempt.failed);
        self.bind(passed);
    }

    fn require_truthy(&mut self, attempt: Attempt, why: &str, details: [Reg; 2], test: Reg) {
        self.require(attempt, why, details, |this, when, target| this.jump_if(test, when, target));
    }

    fn pattern(&mut self, node: &Node<'a>, attempt: Attempt) {
        self.at(node, |this| dispatch!(node, {
            as_local_variable_target_node(_) => this.assign_to(node, attempt.subject),
            as_implicit_node(implicit) => this.pattern(&implicit.value(), attempt),
            as_parentheses_node(group) => group.body().iter().for_each(|inner| this.pattern(inner, attempt)),
            as_statements_node(only) => only.body().iter().for_each(|inner| this.pattern(&inner, attempt)),
            as_if_node(guard) => this.guard(guard.statements().map(|s| s.as_node()), &guard.predicate(), true, attempt),
            as_unless_node(guard) => {
                this.guard(guard.statements().map(|s| s.as_node()), &guard.predicate(), false, attempt)
            },
            as_capture_pattern_node(capture) => {
                this.pattern(&capture.value(), attempt);
                this.assign_to(&capture.target().as_node(), attempt.subject);
            },
            as_alternation_pattern_node(either) => {
                let (second, matched) = (this.label(), this.label());
                this.pattern(&either.left(), Attempt { failed: second, reason: None, ..attempt });
                this.jump(matched);
                this.bind(second);
                this.pattern(&either.right(), attempt);
                this.bind(matched);
            },
            as_array_pattern_node(array) => this.array_pattern(&array, attempt),
            as_find_pattern_node(find) => this.find_pattern(&find, attempt),
            as_hash_pattern_node(hash) => this.hash_pattern(&hash, attempt),
            as_pinned_variable_node(pinned) => this.value_pattern(&pinned.variable(), attempt),
            as_pinned_expression_node(pinned) => this.value_pattern(&pinned.expression(), attempt),
            _ => this.value_pattern(node, attempt),
        }));
    }

    fn guard(&mut self, pattern: Option<Node<'a>>, condition: &Node<'a>, wanted: bool, attempt: Attempt) {
        pattern.iter().for_each(|pattern| self.pattern(pattern, attempt));
        self.require(attempt, "guard", [attempt.subject; 2], |this, when, target| {
            this.branch(condition, when == wanted, target);
        });
    }

    fn value_pattern(&mut self, node: &Node<'a>, attempt: Attempt) {
        let pattern = self.borrowed_operand(node);
        self.require(attempt, "unequal", [pattern, attempt.subject], |this, when, target| {
            this.case_equal_and_jump(pattern, attempt.subject, when, target);
        });
    }

    /// Deconstructs the subject into `count` elements, or at least that many if `is_open`. Returns the registers of
    /// the array and of its length.
    fn elements(&mut self, constant: Option<Node<'a>>, count: usize, is_open: bool, attempt: Attempt) -> (Reg, Reg) {
        constant.iter().for_each(|constant| self.value_pattern(constant, attempt));
        let (array, known) = (attempt.elements.unwrap_or_else(|| self.temp()), self.label());
        if attempt.elements.is_some() {
            self.jump_if_nil(array, false, known);
        }
        self.internal_call("__deconstruct", array, |this| this.push_copies(&[attempt.subject]));
        self.bind(known);
        self.require_truthy(attempt, "deconstruct", [attempt.subject; 2], array);

        let (length, site) = (self.temp(), self.call_site(b"length", CallStyle::Public, 0));
        self.emit(Insn::Size { dst: length, src: array, site });
        let small = i16::try_from(count).ok().filter(|_| attempt.reason.is_none());
        let expected = small.map_or_else(|| Right::Reg(self.int_temp(count as i32)), Right::Int);
        let shown = if let Right::Reg(reg) = expected { reg } else { length };
        let (why, comparison) = if is_open { ("too_short", Comparison::Ge) } else { ("length", Comparison::Eq) };
        self.require(attempt, why, [array, shown], |this, when, target| {
            this.compare_and_jump(comparison, length, expected, when, target);
        });
        (array, length)
    }

    /// Matches the element of `array` at `index`, which is the topmost temporary and is then freed.
    fn element_pattern(&mut self, node: &Node<'a>, array: Reg, index: Reg, attempt: Attempt) {
        let site = self.call_site(b"[]", CallStyle::Public, 1);
        self.emit(Insn::Index { dst: index, left: array, right: index, site });
        self.pattern(node, attempt.part(index));
        self.body.top = index.0;
    }

    /// Assigns `array[from...to]` to the name after a `*`, if it has one.
    fn bind_slice(&mut self, splat: &SplatNode<'a>, array: Reg, bounds: impl FnOnce(&mut Self) -> [Reg; 2]) {
        if let Some(target) = splat.expression() {
            let [from, to] = bounds(self);
            let slice = self.helper("__pattern_slice", &[array, from, to]);
            self.assign_to(&target, slice);
        }
    }

    /// A new temporary with `base + amount`.
    fn offset_temp(&mut self, base: Reg, amount: i64) -> Reg {
        let dst = self.temp();
        match i16::try_from(amount) {
            Ok(amount) => self.add_int(dst, base, amount),
            Err(_) => self.fail("pattern has too many elements"),
        }
        dst
    }

    fn array_pattern(&mut self, node: &ArrayPatternNode<'a>, attempt: Attempt) {
        let (before, after) = (node.requireds().len(), node.posts().len());
        let (array, length) = self.elements(node.constant(), before + after, node.rest().is_some(), attempt);
        for (position, element) in (0..).zip(&node.requireds()) {
            let index = self.int_temp(position);
            self.element_pattern(&element, array, index, attempt);
        }
        if let Some(splat) = node.rest().and_then(|rest| rest.as_splat_node()) {
            self.bind_slice(&splat, array, |this| {
                [this.int_temp(before as i32), this.offset_temp(length, -(after as i64))]
            });
        }
        for (position, element) in (-(after as i64)..).zip(&node.posts()) {
            let index = self.offset_temp(length, position);
            self.element_pattern(&element, array, index, attempt);
        }
    }

    fn find_pattern(&mut self, node: &FindPatternNode<'a>, attempt: Attempt) {
        let count = node.requireds().len();
        let (array, length) = self.elements(node.constant(), count, true, attempt);
        let (last, start) = (self.offset_temp(length, -(count as i64)), self.int_temp(-1));
        let next = self.here();
        self.add_int(start, start, 1);
        self.require(attempt, "not_found", [array; 2], |this, when, target| {
            this.compare_and_jump(Comparison::Le, start, Right::Reg(last), when, target);
        });
        for (position, element) in (0..).zip(&node.requireds()) {
            let index = self.offset_temp(start, position);
            self.element_pattern(&element, array, index, Attempt::new(index, next));
        }
        self.bind_slice(&node.left(), array, |this| [this.int_temp(0), start]);
        self.bind_slice(&node.right(), array, |this| [this.offset_temp(start, count as i64), length]);
    }

    fn hash_pattern(&mut self, node: &HashPatternNode<'a>, attempt: Attempt) {
        node.constant().iter().for_each(|constant| self.value_pattern(constant, attempt));
        let pairs: Vec<_> = node.elements().iter().filter_map(|pair| pair.as_assoc_node()).collect();
        let rest_target = node.rest().and_then(|rest| rest.as_assoc_splat_node()?.value());
        let keys = self.temp();
        if pairs.is_empty() || rest_target.is_some() {
            self.emit(Insn::LoadNil { dst: keys });
        } else {
            self.once(keys, |this| this.array(&pairs.iter().map(|pair| pair.key()).collect::<Vec<_>>(), keys));
        }
        let hash = self.helper("__deconstruct_keys", &[attempt.subject, keys]);
        self.require_truthy(attempt, "deconstruct_keys", [attempt.subject; 2], hash);

        let is_closed = node.rest().map_or(pairs.is_empty(), |rest| rest.as_no_keywords_parameter_node().is_some());
        let consumes = is_closed || rest_target.is_some();
        if consumes {
            self.send_registers(hash, hash, b"dup", CallStyle::Public, &[]);
        }
        for pair in &pairs {
            self.key_pattern(&pair.key(), &pair.value(), hash, consumes, attempt);
        }
        if let Some(target) = rest_target {
            self.assign_to(&target, hash);
        } else if is_closed {
            self.send_registers(keys, hash, b"empty?", CallStyle::Public, &[]);
            self.require_truthy(attempt, if pairs.is_empty() { "not_empty" } else { "leftover" }, [hash; 2], keys);
        }
    }

    fn key_pattern(&mut self, key: &Node<'a>, pattern: &Node<'a>, hash: Reg, consumes: bool, attempt: Attempt) {
        let (key, value) = (self.push(key), self.temp());
        self.send_registers(value, hash, b"key?", CallStyle::Public, &[key]);
        self.require_truthy(attempt, "key", [hash, key], value);
        if consumes {
            self.send_registers(value, hash, b"delete", CallStyle::Public, &[key]);
        } else {
            let site = self.call_site(b"[]", CallStyle::Public, 1);
            self.emit(Insn::Index { dst: value, left: hash, right: key, site });
        }
        self.pattern(pattern, attempt.part(value));
        self.body.top = key.0;
    }
}
