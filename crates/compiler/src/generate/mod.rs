//! Generates bytecode from Prism's tree, in one pass. Each file adds the methods for one topic to [`Generator`].
//!
//! Temporaries are a stack above the locals: whatever a node takes is given back when it is done, so a call window
//! is always at the top.
//!
//! Invariant: a destination that is a local is written only once the value is final, since the expression may read
//! it or fail. A destination that is a temporary is dead until then, and serves as scratch space.

/// Matches a Prism node by its `as_*` casts.
macro_rules! dispatch {
    ($node:expr, { $($cast:ident($bound:pat) => $arm:expr,)* _ => $otherwise:expr $(,)? }) => {
        $(if let Some($bound) = $node.$cast() { $arm } else)* { $otherwise }
    };
}

mod arguments;
mod assign;
mod body;
mod call;
mod collection;
mod condition;
mod control;
mod coverage;
mod defined;
mod definition;
mod emit;
mod exception;
mod expression;
mod first_step;
mod literal;
mod operator;
mod params;
mod pattern;
mod place;
mod regexp;
mod scan;
mod variable;

use ruby_prism::{Location, Node};

use self::body::Body;
use crate::report::Problem;
use crate::{Covering, Encodings, Point, Reg, Role, Source, SourceEncoding, Text, parse};

const SELF: Reg = Reg(0);

/// Where the value of a node goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dest {
    Unused,
    Reg(Reg),
    /// Out of the frame. No `ensure` clause is in the way.
    Return,
}

/// The state of one compilation.
pub(crate) struct Generator<'a> {
    role: Role<'a>,
    file: std::sync::Arc<[u8]>,
    builtin: bool,
    /// Whether the bodies get stops.
    is_traceable: bool,
    /// Whether `@name` is a hidden variable, and `__name` an internal method.
    has_secrets: bool,
    /// Whether the source so far has given another name to `eval`, `binding` or `last_match`.
    has_aliased_reflection: bool,
    /// The encoding of the literals being compiled.
    encoding: SourceEncoding,
    encodings: Encodings,
    /// The body being generated.
    body: Body<'a>,
    /// The bodies around it, outermost first. Those around an `eval` have locals and no code.
    outer: Vec<Body<'a>>,
    /// The line that new instructions get.
    line: i32,
    /// The mark that they get.
    mark: u8,
    /// Where the node being compiled starts, for errors.
    offset: usize,
    /// Room in which methods are packed.
    packing: Vec<u8>,
    covering: Covering,
    points: Vec<Point>,
    /// Where the node being compiled is, if branches are covered.
    covered_span: Option<coverage::Span>,
    /// The first error. Generation goes on after it, and its output is dropped.
    problem: Option<Problem>,
}

impl<'a> Generator<'a> {
    pub fn new(source: &Source<'a>, encodings: Encodings, builtin: bool) -> Self {
        let mut outer: Vec<_> = match source.role {
            Role::Eval(scopes) => scopes.iter().rev().map(|code| Body::around_eval(code)).collect(),
            Role::Main | Role::Required | Role::Opaque => Vec::new(),
        };
        Generator {
            role: source.role,
            file: source.file.as_bytes().to_vec().into(),
            builtin,
            is_traceable: !builtin && !crate::is_built_in_file(source.file.as_bytes()),
            has_aliased_reflection: false,
            has_secrets: builtin || matches!(source.role, Role::Opaque),
            encoding: parse::declared_encoding(source, encodings),
            encodings,
            body: outer.pop().unwrap_or_else(|| Body::new(crate::CodeKind::File, Text::default(), source.line)),
            outer,
            line: source.line,
            mark: 0,
            offset: 0,
            packing: Vec::new(),
            covering: Covering::default(),
            points: Vec::new(),
            covered_span: None,
            problem: None,
        }
    }

    pub fn covering(self, covering: Covering) -> Self {
        Generator { covering, ..self }
    }

    fn fail(&mut self, message: impl Into<String>) {
        self.problem.get_or_insert_with(|| Problem::new(self.offset..self.offset, message));
    }

    fn text(&mut self, bytes: &[u8]) -> Text {
        bytes.into()
    }

    /// Runs `generate` at the line of `node`, and frees the temporaries that it took.
    fn at(&mut self, node: &Node<'a>, generate: impl FnOnce(&mut Self)) {
        let saved = (self.line, self.mark, self.offset, self.body.top, self.covered_span);
        let location = node.location();
        self.locate(&location);
        self.mark = crate::node_mark(location.start(), location.end());
        self.covered_span = self.covering.branches.then(|| coverage::span(&location));
        if crate::stack::is_low() {
            self.fail("nesting too deep");
        } else if self.problem.is_none() {
            generate(self);
        }
        (self.line, self.mark, self.offset, self.body.top, self.covered_span) = saved;
    }

    fn locate(&mut self, location: &Location<'_>) {
        (self.line, self.offset) = (location.start_line(), location.start() as usize);
    }
}

/// The one expression inside parentheses.
fn parenthesized<'a>(node: &Node<'a>) -> Option<Node<'a>> {
    let body = node.as_parentheses_node()?.body()?;
    match body.as_statements_node().map(|statements| statements.body()) {
        Some(statements) => statements.first().filter(|_| statements.len() == 1),
        None => Some(body),
    }
}
