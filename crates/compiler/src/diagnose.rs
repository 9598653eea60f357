//! Places in a source, for those who show a script's author what is wrong. Each question parses it again.

use std::ops::Range;

use ruby_prism::{CallNode, Location, Node, Options, ParseResult, Version, Visit};

use crate::{SyntaxError, node_mark, stack, with_room_to_parse};

/// An error or a warning about some bytes of a source.
pub struct Diagnostic {
    pub span: Range<usize>,
    pub message: String,
    pub is_error: bool,
}

fn parsed<T>(text: &[u8], read: impl FnOnce(&ParseResult<'_>) -> T) -> Option<T> {
    let options = Options::default().version(Version::CRuby4_0).build();
    with_room_to_parse(text, || read(&ruby_prism::parse_with_options(text, &options))).ok()
}

fn span(location: &Location<'_>) -> Range<usize> {
    location.start() as usize..location.end() as usize
}

/// The errors that compiling `text` gave, if it failed, and then its warnings.
pub fn diagnose(text: &[u8], failure: Option<SyntaxError>) -> Vec<Diagnostic> {
    let errors = failure.into_iter().flat_map(|failure| failure.problems);
    let mut found: Vec<_> = errors.map(|(span, message)| Diagnostic { span, message, is_error: true }).collect();
    parsed(text, |parsed| {
        found.extend(parsed.warnings().map(|warning| Diagnostic {
            span: span(&warning.location()),
            message: String::from_utf8_lossy(warning.message()).into_owned(),
            is_error: false,
        }));
    });
    found
}

/// Where in `line`, some bytes of `text`, the node with this [`node_mark`] is: for a call, where its name is. There is
/// no answer if several could be meant.
pub fn locate(text: &[u8], line: Range<usize>, mark: u8) -> Option<usize> {
    let mut search = Search { line, mark, calls: Vec::new(), others: Vec::new() };
    parsed(text, |parsed| search.visit(&parsed.node()))?;
    let places = if search.calls.is_empty() { search.others } else { search.calls };
    places.first().copied().filter(|first| places.iter().all(|place| place == first))
}

struct Search {
    line: Range<usize>,
    mark: u8,
    calls: Vec<usize>,
    others: Vec<usize>,
}

impl<'a> Visit<'a> for Search {
    fn visit_branch_node_enter(&mut self, node: Node<'a>) {
        self.visit_leaf_node_enter(node);
    }

    fn visit_leaf_node_enter(&mut self, node: Node<'a>) {
        let (whole, call) = (node.location(), node.as_call_node());
        let place = call.as_ref().and_then(CallNode::message_loc).map_or(whole.start(), |name| name.start()) as usize;
        if node_mark(whole.start(), whole.end()) == self.mark && self.line.contains(&place) {
            if call.is_some() { &mut self.calls } else { &mut self.others }.push(place);
        }
    }

    /// Only a chain of calls can be deeper than the stack.
    fn visit_call_node(&mut self, call: &CallNode<'a>) {
        if !stack::is_low() {
            ruby_prism::visit_call_node(self, call);
        }
    }
}
