//! The numbers and names of groups, and the back-references and calls that use them.
//!
//! Once any group has a name, only the named ones capture. That is known only at the end, so groups are first numbered
//! by their parentheses.

use foldhash::HashMap;

use super::Parser;
use crate::tree::{NamedGroup, Node, NodeId, Reference};
use crate::{Error, Result};

const MAX_GROUPS: usize = 32_767;
const INVALID_NUMBER: &str = "invalid backref number/name";

fn about(before: &str, name: &[u8], after: &str) -> Error {
    Error::Invalid(format!("{before} <{}>{after}", String::from_utf8_lossy(name)))
}

fn integer(text: &[u8]) -> Option<isize> {
    str::from_utf8(text).ok()?.parse().ok()
}

enum Callee<'a> {
    Named(&'a [u8]),
    Numbered(usize, &'a [u8]),
}

#[derive(Default)]
pub struct Groups<'a> {
    /// For each capturing parenthesis, its number among the named groups, if it is one.
    named_numbers: Vec<Option<usize>>,
    named_count: usize,
    names: Vec<NamedGroup>,
    name_indices: HashMap<&'a [u8], usize>,
    highest_reference: Option<usize>,
    calls: Vec<(NodeId, Callee<'a>)>,
}

impl<'a> Groups<'a> {
    /// How many have been opened.
    pub fn count(&self) -> usize {
        self.named_numbers.len()
    }

    pub fn has_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    pub fn open(&mut self, name: Option<&'a [u8]>) -> Result<usize> {
        if self.count() == MAX_GROUPS {
            return Err("too many capture groups are specified".into());
        }
        if let Some(name) = name {
            let index = *self.name_indices.entry(name).or_insert(self.names.len());
            if index == self.names.len() {
                self.names.push(NamedGroup { name: name.into(), numbers: Vec::new() });
            }
            self.named_count += 1;
            self.names[index].numbers.push(self.named_count);
        }
        self.named_numbers.push(name.map(|_| self.named_count));
        Ok(self.count())
    }

    /// Notes a reference to a group by its number, which may still be to come.
    pub fn numbered(&mut self, number: usize) -> Vec<usize> {
        self.highest_reference = self.highest_reference.max(Some(if number == 0 { usize::MAX } else { number }));
        vec![number]
    }

    fn named(&self, name: &[u8]) -> Result<&[usize]> {
        let index = self.name_indices.get(name).ok_or_else(|| about("undefined name", name, " reference"))?;
        Ok(&self.names[*index].numbers)
    }

    /// Gives captures and calls their final numbers, and returns the node of each group, and the names.
    pub fn resolve(self, nodes: &mut [Node], root: NodeId) -> Result<(Vec<NodeId>, Vec<NamedGroup>)> {
        let has_names = self.named_count > 0;
        let calls_by_number = self.calls.iter().any(|(_, callee)| matches!(callee, Callee::Numbered(1.., _)));
        if has_names && (self.highest_reference.is_some() || calls_by_number) {
            return Err("numbered backref/call is not allowed. (use name)".into());
        }
        let mut groups = vec![root; 1 + if has_names { self.named_count } else { self.count() }];
        for (id, node) in nodes.iter_mut().enumerate() {
            let Node::Capture { number, body } = *node else { continue };
            match if has_names { self.named_numbers[number - 1] } else { Some(number) } {
                Some(number) => (*node, groups[number]) = (Node::Capture { number, body }, id),
                None => *node = Node::Sequence(vec![body]),
            }
        }
        for (id, callee) in &self.calls {
            nodes[*id] = Node::Call(match *callee {
                Callee::Numbered(number, _) if number < groups.len() => number,
                Callee::Numbered(_, text) => return Err(about("undefined group", text, " reference")),
                Callee::Named(name) => match self.named(name)? {
                    [number] => *number,
                    _ => return Err(about("multiplex definition name", name, " call")),
                },
            });
        }
        if self.highest_reference >= Some(groups.len()) {
            return Err(INVALID_NUMBER.into());
        }
        Ok((groups, self.names))
    }
}

impl<'a> Parser<'a, '_> {
    /// Reads up to the `>` or `'` that matches `opening`.
    fn name(&mut self, opening: u8) -> Result<&'a [u8]> {
        let (start, closing) = (self.rest, if opening == b'<' { b'>' } else { opening });
        while self.rest.first().is_some_and(|&byte| byte != closing && byte != b')') {
            self.character();
        }
        let name = &start[..start.len() - self.rest.len()];
        match (name, self.eat(&[closing])) {
            ([], _) => Err("group name is empty".into()),
            (_, false) => Err(about("invalid group name", name, "")),
            (_, true) => Ok(name),
        }
    }

    pub(super) fn group_name(&mut self, opening: u8) -> Result<&'a [u8]> {
        match self.name(opening)? {
            name @ [b'0'..=b'9' | b'-', ..] => Err(about("invalid group name", name, "")),
            name => Ok(name),
        }
    }

    /// Reads `name>`, `number>` or `-back>`, each of which may end with a level such as `+1`.
    pub(super) fn referenced_groups(&mut self, opening: u8) -> Result<(Vec<usize>, Option<isize>)> {
        let text = self.name(opening)?;
        let (name, level) = match text[1..].iter().position(|byte| b"+-".contains(byte)) {
            Some(len) => {
                let level = integer(&text[1 + len..]).ok_or_else(|| about("invalid group name", text, ""))?;
                (&text[..1 + len], Some(level))
            }
            None => (text, None),
        };
        let groups = match (name[0], integer(name)) {
            (b'0'..=b'9', Some(number @ 1..)) => self.groups.numbered(number.unsigned_abs()),
            (b'-', Some(back @ ..0)) => {
                let number = (self.groups.count() + 1).checked_add_signed(back).ok_or(INVALID_NUMBER)?;
                self.groups.numbered(number)
            }
            (b'0'..=b'9' | b'-', _) => return Err(about("invalid group name", name, "")),
            _ => self.groups.named(name)?.to_vec(),
        };
        self.budget.allocate(size_of_val(&groups[..]))?;
        Ok((groups, level))
    }

    pub(super) fn add_reference(&mut self, (groups, level): (Vec<usize>, Option<isize>)) -> Result<NodeId> {
        self.add(Node::Reference(Box::new(Reference { groups, level, ignores_case: self.scope.options.ignores_case })))
    }

    /// Reads what follows `\g<`.
    pub(super) fn call(&mut self, opening: u8) -> Result<NodeId> {
        let (name, count) = (self.name(opening)?, self.groups.count());
        let callee = match (name[0], integer(name)) {
            (b'0'..=b'9', Some(number)) => Callee::Numbered(number.unsigned_abs(), name),
            (b'+', Some(ahead @ 1..)) => Callee::Numbered(count.saturating_add_signed(ahead), name),
            (b'-', Some(back @ ..0)) => {
                let number = (count + 1).checked_add_signed(back).filter(|&number| number > 0);
                Callee::Numbered(number.ok_or(INVALID_NUMBER)?, name)
            }
            (b'0'..=b'9' | b'-', _) => return Err(about("invalid group name", name, "")),
            _ => Callee::Named(name),
        };
        let id = self.add(Node::Call(0))?;
        self.groups.calls.push((id, callee));
        Ok(id)
    }
}
