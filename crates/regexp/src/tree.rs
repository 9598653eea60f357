//! A parsed pattern.
//!
//! Invariant: a node comes after its children in one list. So a plain loop visits the tree from the leaves up, and
//! dropping it does not recurse.

use std::sync::Arc;

use crate::charset::Charset;
use crate::class::Class;

/// The place of a node in its tree's list.
pub type NodeId = usize;

/// Something that holds between two characters.
#[derive(Clone, Copy, PartialEq)]
pub enum Assertion {
    /// `\A`
    TextStart,
    /// `\z`
    TextEnd,
    /// `\Z`
    LastLineEnd,
    /// `^`
    LineStart,
    /// `$`
    LineEnd,
    /// `\G`
    SearchStart,
    /// `\b` or `\B`
    WordBoundary { is_negated: bool, is_ascii: bool },
}

/// `body{min,max}`, where `None` is no bound.
#[derive(Clone, Copy)]
pub struct Repeat {
    pub body: NodeId,
    pub min: u32,
    pub max: Option<u32>,
    pub is_greedy: bool,
}

/// `\1` or `\k<name>`.
#[derive(Clone)]
pub struct Reference {
    /// Several groups may have one name.
    pub groups: Vec<usize>,
    pub ignores_case: bool,
    /// How many calls deeper than the reference the group was, as in `\k<name+1>`.
    pub level: Option<isize>,
}

pub enum Node {
    Text(Box<[u8]>),
    /// Text in any case, as its folding and the number of characters that were written.
    Folded(Box<[u8]>, usize),
    Class(Arc<Class>),
    /// The folding of a member of the class that has this many characters, as `ss` for `ß`.
    Ligature(Arc<Class>, usize),
    /// `\X`
    Grapheme,
    Assert(Assertion),
    /// `\K`
    Keep,
    Sequence(Vec<NodeId>),
    Choice(Vec<NodeId>),
    Repeat(Repeat),
    Capture {
        number: usize,
        body: NodeId,
    },
    Atomic(NodeId),
    /// A look-ahead, or a look-behind if the body is made of `Behind`s.
    Look {
        body: NodeId,
        is_negated: bool,
        is_behind: bool,
    },
    /// Matches its body so that that ends here.
    Behind(NodeId),
    /// `(?~body)`
    Absent(NodeId),
    Reference(Box<Reference>),
    /// `\g<number>`
    Call(usize),
    /// `(?(group)yes|no)`
    Condition {
        groups: Box<[usize]>,
        branches: [NodeId; 2],
    },
}

impl Node {
    pub fn children(&self) -> &[NodeId] {
        match self {
            Self::Sequence(items) | Self::Choice(items) => items,
            Self::Repeat(Repeat { body, .. })
            | Self::Capture { body, .. }
            | Self::Atomic(body)
            | Self::Look { body, .. }
            | Self::Behind(body)
            | Self::Absent(body) => std::slice::from_ref(body),
            Self::Condition { branches, .. } => branches,
            _ => &[],
        }
    }
}

/// A name, and the numbers of the groups that have it.
#[derive(Clone, Debug)]
pub struct NamedGroup {
    pub name: Box<[u8]>,
    pub numbers: Vec<usize>,
}

impl NamedGroup {
    /// About how many bytes it holds.
    pub fn memory(&self) -> usize {
        size_of::<Self>() + self.name.len() + size_of_val(&self.numbers[..])
    }
}

/// What a source has that may tie it to an encoding.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contents {
    /// Characters beyond ASCII, written out or as escaped bytes.
    pub has_high_bytes: bool,
    /// A `\u` escape beyond ASCII.
    pub has_unicode: bool,
    /// A `\p{…}`.
    pub has_property: bool,
}

pub struct Tree {
    pub nodes: Vec<Node>,
    /// The node of each group. That of group 0 is the root.
    pub groups: Vec<NodeId>,
    pub names: Vec<NamedGroup>,
    pub has_calls: bool,
    pub contents: Contents,
    pub charset: Charset,
    /// The memory of the classes, which a program shares.
    pub class_memory: usize,
}

impl Tree {
    pub fn root(&self) -> NodeId {
        self.groups[0]
    }

    /// A node without the groups around it that only set options, as interpolation leaves them.
    pub fn unwrapped(&self, mut id: NodeId) -> &Node {
        while let Node::Sequence(items) = &self.nodes[id]
            && let [only] = items[..]
        {
            id = only;
        }
        &self.nodes[id]
    }
}
