//! Finds the places where a match may start, so that the machine need not try the others.

use std::sync::Arc;

use memchr::memmem::Finder;

use crate::class::Class;
use crate::facts::Facts;
use crate::lookahead::Lookahead;
use crate::tree::{Assertion, Node, NodeId, Repeat, Tree};

/// The most bytes that are passed over at once, so that a search of a huge text still pauses.
const LONGEST_SKIP: usize = 1 << 20;

/// How to find the next place.
enum Skip {
    /// It is only here.
    Anchor(Assertion),
    ToLine,
    ToText(Box<Finder<'static>>),
    ToBytes([u8; 3]),
    ToMember(Box<[bool; 256]>),
    /// Bytes do not show where characters start.
    ByCharacter,
}

pub struct Start {
    /// What the text has where a match starts.
    pub first: Lookahead,
    skip: Skip,
    /// Text that every match has somewhere.
    required: Option<Box<Finder<'static>>>,
    /// How near to the end of the text every match starts.
    tail: Option<usize>,
    /// The class of the `x*` or `x+` that the pattern starts with. If that fails, so does any later start in its run.
    pub leading_run: Option<Arc<Class>>,
}

/// The nodes that every match goes through in turn.
fn spine(tree: &Tree) -> Vec<&Node> {
    let (mut spine, mut pending) = (Vec::new(), vec![tree.root()]);
    while let Some(id) = pending.pop() {
        match &tree.nodes[id] {
            node @ (Node::Sequence(_) | Node::Capture { .. }) => pending.extend(node.children().iter().rev()),
            node => spine.push(node),
        }
    }
    spine
}

/// The anchor that every alternative of a node starts with.
fn anchor(tree: &Tree, id: NodeId) -> Option<Assertion> {
    let (mut found, mut pending) = (None, vec![id]);
    while let Some(id) = pending.pop() {
        match tree.nodes[id] {
            Node::Assert(assertion) if *found.get_or_insert(assertion) == assertion => {}
            Node::Sequence(ref items) => pending.push(*items.first()?),
            ref node @ (Node::Choice(_) | Node::Capture { .. } | Node::Atomic(_)) => pending.extend(node.children()),
            _ => return None,
        }
    }
    found
}

fn finder(text: &[u8]) -> Box<Finder<'static>> {
    Box::new(Finder::new(text).into_owned())
}

fn leading_run(tree: &Tree, spine: &[&Node]) -> Option<Arc<Class>> {
    let Node::Repeat(Repeat { body, min: 0 | 1, max: None, .. }) = spine.first()? else { return None };
    let Node::Class(class) = &tree.nodes[*body] else { return None };
    let sees_groups = tree.has_calls || tree.nodes.iter().any(|node| matches!(node, Node::Reference(_)));
    (!sees_groups).then(|| class.clone())
}

impl Start {
    pub fn new(tree: &Tree, facts: &[Facts]) -> Self {
        let (spine, whole) = (spine(tree), &facts[tree.root()]);
        let first = whole.first(Lookahead::ANY);
        let skip = match (anchor(tree, tree.root()), spine.first()) {
            (Some(anchor @ (Assertion::TextStart | Assertion::SearchStart)), _) => Skip::Anchor(anchor),
            _ if !tree.charset.is_searchable_as_bytes() => Skip::ByCharacter,
            (Some(Assertion::LineStart), _) => Skip::ToLine,
            (_, Some(Node::Text(text))) if text.len() > 1 => Skip::ToText(finder(text)),
            _ if first.len() <= 3
                && let Some(byte) = first.bytes().next() =>
            {
                let mut bytes = first.bytes();
                Skip::ToBytes([(); 3].map(|()| bytes.next().unwrap_or(byte)))
            }
            _ => Skip::ToMember(Box::new(first.to_table())),
        };
        let texts = spine.iter().filter_map(|node| if let Node::Text(text) = node { Some(text) } else { None });
        let required = match skip {
            Skip::ToLine | Skip::ToMember(_) => texts.max_by_key(|text| text.len()).map(|text| finder(text)),
            _ => None,
        };
        let ends_text = matches!(spine.last(), Some(Node::Assert(Assertion::TextEnd | Assertion::LastLineEnd)));
        let tail = whole.most_bytes.filter(|_| ends_text && tree.charset.is_searchable_as_bytes());
        Self { first, skip, required, tail, leading_run: leading_run(tree, &spine) }
    }

    pub fn memory(&self) -> usize {
        let finder_memory = |finder: &Finder<'_>| size_of_val(finder) + finder.needle().len();
        let skip = match &self.skip {
            Skip::ToText(finder) => finder_memory(finder),
            Skip::ToMember(table) => table.len(),
            _ => 0,
        };
        skip + self.required.as_deref().map_or(0, finder_memory)
    }

    /// Whether only the first place of a forward search can match.
    #[inline]
    pub fn is_anchored(&self) -> bool {
        matches!(self.skip, Skip::Anchor(_))
    }

    /// Where a forward search from `from` need begin, unless it is sure to fail.
    #[inline]
    pub fn earliest(&self, text: &[u8], from: usize) -> Option<usize> {
        if let Skip::Anchor(anchor) = self.skip {
            return (from == 0 || anchor == Assertion::SearchStart).then_some(from);
        }
        // `\Z` may leave a newline.
        let from = self.tail.map_or(from, |tail| from.max(text.len().saturating_sub(tail.saturating_add(1))));
        match &self.required {
            Some(required) => required.find(&text[from..]).map(|_| from),
            None => Some(from),
        }
    }

    /// An offset from `from` on, before which no match starts. It may be inside a character.
    #[inline]
    pub fn skip(&self, text: &[u8], from: usize) -> usize {
        let window = &text[from..text.len().min(from + LONGEST_SKIP)];
        let len = match &self.skip {
            Skip::Anchor(_) | Skip::ByCharacter => Some(0),
            Skip::ToLine if from == 0 || text[from - 1] == b'\n' => Some(0),
            Skip::ToLine => memchr::memchr(b'\n', window).map(|len| len + 1),
            Skip::ToText(finder) => return finder.find(&text[from..]).map_or(text.len(), |len| from + len),
            Skip::ToBytes([one, two, _]) if one == two => memchr::memchr(*one, window),
            Skip::ToBytes([one, two, three]) => memchr::memchr3(*one, *two, *three, window),
            Skip::ToMember(table) => window.iter().position(|&byte| table[usize::from(byte)]),
        };
        from + len.unwrap_or(window.len())
    }
}
