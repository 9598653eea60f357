//! The counts for `Coverage`, whose lines are also those that a tracer stops at.
//!
//! Ruby decides what is a line or an arm, and where each is said to be.

use ruby_prism::{CallNode, CaseMatchNode, CaseNode, ElseNode, IfNode, Location, Node, StatementsNode, UnlessNode};

use super::Generator;
use super::condition::constant_truth;
use super::emit::Label;
use super::first_step::first_step;
use super::variable::is_inert;
use crate::{Point, Reg, StopKind};

pub(super) type Span = [i32; 4];

/// The point of a construct's first arm, if branches are covered.
#[derive(Clone, Copy)]
pub(super) struct Arms(Option<usize>);

impl Arms {
    pub fn are_counted(self) -> bool {
        self.0.is_some()
    }
}

pub(super) fn span(place: &Location<'_>) -> Span {
    [place.start_line(), place.start_column() as i32, place.end_line(), place.end_column() as i32]
}

fn span_or(statements: Option<StatementsNode<'_>>, otherwise: Span) -> Span {
    statements.map_or(otherwise, |statements| span(&statements.location()))
}

fn span_of_else(clause: Option<ElseNode<'_>>, whole: Span) -> Span {
    clause.map_or(whole, |clause| span_or(clause.statements(), span(&clause.location())))
}

impl<'a> Generator<'a> {
    fn count(&mut self, point: usize) {
        let (top, unit) = (self.body.top, self.covering.unit);
        let dst = self.temp();
        self.internal_call("__cover", dst, |this| _ = [unit, point as i32].map(|number| this.int_temp(number)));
        self.body.top = top;
    }

    fn add_point(&mut self, kind: &'static str, span: Span, name: &[u8]) -> usize {
        self.points.push(Point { kind, span, name: name.into() });
        self.points.len() - 1
    }

    /// Counts the line of a statement and has a tracer stop there, unless the body's last statement was on it too.
    pub(super) fn count_line(&mut self, statement: &Node<'a>, is_unused: bool) {
        if !self.is_traceable || (is_unused && is_inert(statement)) {
            return;
        }
        let Some(place) = first_step(statement) else { return };
        let line = place.start_line();
        if self.body.counted_line.replace(line) == Some(line) {
            return;
        }
        // A stop ahead of a loop that starts with its body would come again in each round.
        let tests_last = statement.as_while_node().is_some_and(|node| node.is_begin_modifier())
            || statement.as_until_node().is_some_and(|node| node.is_begin_modifier());
        if !tests_last {
            self.stop(StopKind::Line, line);
        }
        if self.covering.lines {
            let point = self.add_point("line", span(&place), b"");
            self.count(point);
        }
    }

    /// Runs `generate`, whose code has no lines if a constant condition keeps it from ever running.
    pub(super) fn unless_dead(&mut self, is_dead: bool, generate: impl FnOnce(&mut Self)) {
        let was_traceable = self.is_traceable;
        self.is_traceable &= !is_dead;
        generate(self);
        self.is_traceable = was_traceable;
    }

    /// Counts the calls of a method, or of a block that may become one.
    pub(super) fn count_calls(&mut self, kind: &'static str, place: &Location<'_>, name: &[u8]) {
        if self.covering.methods {
            let point = self.add_point(kind, span(place), name);
            self.count(point);
        }
    }

    pub(super) fn count_arm(&mut self, Arms(first): Arms, index: usize) {
        first.into_iter().for_each(|first| self.count(first + index));
    }

    fn arms(
        &mut self,
        kind: &'static str,
        place: impl FnOnce() -> Span,
        arms: impl FnOnce(Span) -> Vec<(&'static str, Span)>,
    ) -> Arms {
        Arms(self.covering.branches.then(|| {
            let whole = place();
            let construct = self.add_point(kind, whole, b"");
            arms(whole).into_iter().for_each(|(kind, span)| _ = self.add_point(kind, span, b""));
            construct + 1
        }))
    }

    pub(super) fn arms_of_if(&mut self, node: &IfNode<'a>) -> Arms {
        if constant_truth(&node.predicate()).is_some() {
            return Arms(None);
        }
        self.arms(
            "if",
            || span(&node.location()),
            |whole| {
                let [.., line, column] = span(&node.predicate().location());
                let otherwise = match node.subsequent() {
                    Some(elsif) if elsif.as_if_node().is_some() => span(&elsif.location()),
                    other => span_of_else(other.and_then(|other| other.as_else_node()), whole),
                };
                vec![("then", span_or(node.statements(), [line, column, line, column])), ("else", otherwise)]
            },
        )
    }

    /// The `else` comes first.
    pub(super) fn arms_of_unless(&mut self, node: &UnlessNode<'a>) -> Arms {
        if constant_truth(&node.predicate()).is_some() {
            return Arms(None);
        }
        self.arms(
            "unless",
            || span(&node.location()),
            |whole| {
                let otherwise = span_or(node.else_clause().and_then(|clause| clause.statements()), whole);
                vec![("else", otherwise), ("then", span_or(node.statements(), whole))]
            },
        )
    }

    pub(super) fn arms_of_case(&mut self, node: &CaseNode<'a>) -> Arms {
        self.arms(
            "case",
            || span(&node.location()),
            |whole| {
                let clauses = node.conditions().iter().filter_map(|clause| clause.as_when_node());
                let arms = clauses.map(|clause| ("when", span_or(clause.statements(), span(&clause.location()))));
                arms.chain([("else", span_of_else(node.else_clause(), whole))]).collect()
            },
        )
    }

    pub(super) fn arms_of_case_in(&mut self, node: &CaseMatchNode<'a>) -> Arms {
        self.arms(
            "case",
            || span(&node.location()),
            |whole| {
                let clauses = node.conditions().iter().filter_map(|clause| clause.as_in_node());
                let arms = clauses.map(|clause| ("in", span_or(clause.statements(), span(&clause.location()))));
                arms.chain([("else", span_of_else(node.else_clause(), whole))]).collect()
            },
        )
    }

    pub(super) fn arms_of_loop(
        &mut self,
        kind: &'static str,
        node: &Node<'a>,
        body: Option<StatementsNode<'a>>,
    ) -> Arms {
        self.arms(kind, || span(&node.location()), |whole| vec![("body", span_or(body, whole))])
    }

    /// The jump of an assignment through `&.`, which is the node being compiled.
    pub(super) fn skip_if_nil(&mut self, receiver: Reg, done: Label) {
        let Some(whole) = self.covered_span else { return self.jump_if_nil(receiver, true, done) };
        let [_, then, otherwise] = ["&.", "then", "else"].map(|kind| self.add_point(kind, whole, b""));
        let present = self.label();
        self.jump_if_nil(receiver, false, present);
        self.count(otherwise);
        self.jump(done);
        self.bind(present);
        self.count(then);
    }

    /// A block that follows the call is no part of it.
    pub(super) fn arms_of_safe_call(&mut self, call: &CallNode<'a>) -> Arms {
        let place = || {
            let last =
                call.closing_loc().or_else(|| call.arguments().map(|list| list.location())).or(call.message_loc());
            let last = last.filter(|_| call.block().is_some_and(|block| block.as_block_node().is_some()));
            let ([first_line, first_column, ..], [.., line, column]) =
                (span(&call.location()), span(&last.unwrap_or(call.location())));
            [first_line, first_column, line, column]
        };
        self.arms("&.", place, |whole| vec![("then", whole), ("else", whole)])
    }
}
