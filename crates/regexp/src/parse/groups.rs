//! What starts with a parenthesis.

use super::Parser;
use crate::Result;
use crate::class::Reach;
use crate::tree::{Node, NodeId};

const UNFINISHED: &str = "end pattern in group";
const UNCLOSED: &str = "end pattern with unmatched parenthesis";
const UNDEFINED_OPTION: &str = "undefined group option";

impl<'a> Parser<'a, '_> {
    /// Reads what follows a `(`.
    pub(super) fn group(&mut self) -> Result<NodeId> {
        if !self.eat(b"?") {
            return self.capture(None);
        }
        let start = self.rest;
        let node = match self.next_byte().ok_or(UNFINISHED)? {
            b':' => return self.body(),
            b'>' => Node::Atomic(self.body()?),
            b'~' => Node::Absent(self.body()?),
            kind @ (b'=' | b'!') => Node::Look { body: self.body()?, is_negated: kind == b'!', is_behind: false },
            b'<' if self.eat(b"=") => self.look_behind(false)?,
            b'<' if self.eat(b"!") => self.look_behind(true)?,
            b'<' if self.rest.is_empty() => return Err(UNCLOSED.into()),
            opening @ (b'<' | b'\'') => {
                let name = self.group_name(opening)?;
                return self.capture(Some(name));
            }
            b'(' => self.condition()?,
            b')' => return Err(UNDEFINED_OPTION.into()),
            _ => {
                self.rest = start;
                self.optioned()?
            }
        };
        self.add(node)
    }

    fn close(&mut self) -> Result<()> {
        if self.eat(b")") { Ok(()) } else { Err(UNCLOSED.into()) }
    }

    fn body(&mut self) -> Result<NodeId> {
        let body = self.choice()?;
        self.close()?;
        Ok(body)
    }

    fn capture(&mut self, name: Option<&'a [u8]>) -> Result<NodeId> {
        let number = self.groups.open(name)?;
        let body = self.body()?;
        self.add(Node::Capture { number, body })
    }

    /// Each outermost alternative may have a length of its own.
    fn look_behind(&mut self, is_negated: bool) -> Result<Node> {
        self.scope.is_behind = true;
        let body = self.body()?;
        let alternatives = if let Node::Choice(items) = &self.nodes[body] { items.clone() } else { vec![body] };
        let behind = alternatives.into_iter().map(|item| self.add(Node::Behind(item))).collect::<Result<_>>()?;
        Ok(Node::Look { body: self.add_joined(behind, Node::Choice)?, is_negated, is_behind: true })
    }

    fn condition(&mut self) -> Result<Node> {
        const INVALID: &str = "invalid conditional pattern";
        let groups = match *self.rest {
            [b'0'..=b'9', ..] => {
                let (number, _) = self.number(10, usize::MAX);
                self.groups.numbered(number as usize)
            }
            [opening @ (b'<' | b'\''), ..] => {
                self.rest = &self.rest[1..];
                self.referenced_groups(opening)?.0
            }
            [] => return Err(UNDEFINED_OPTION.into()),
            _ => return Err(INVALID.into()),
        };
        if !self.eat(b")") {
            return Err(UNDEFINED_OPTION.into());
        }
        let branches = match self.alternatives()?[..] {
            [yes] => [yes, self.add(Node::Sequence(Vec::new()))?],
            [yes, no] => [yes, no],
            _ => return Err(INVALID.into()),
        };
        self.close()?;
        Ok(Node::Condition { groups: groups.into(), branches })
    }

    /// `(?imx-imx:body)`, or `(?imx-imx)`, whose body is the rest of the group around it.
    fn optioned(&mut self) -> Result<Node> {
        let mut is_on = true;
        loop {
            match self.next_byte().ok_or(UNFINISHED)? {
                b':' => return Ok(Node::Sequence(vec![self.body()?])),
                b')' => return Ok(Node::Sequence(vec![self.choice()?])),
                b'-' => is_on = false,
                b'i' => self.scope.options.ignores_case = is_on,
                b'm' => self.scope.options.is_multiline = is_on,
                b'x' => self.scope.options.is_extended = is_on,
                b'a' if is_on => self.scope.reach = Reach::Ascii,
                b'd' if is_on => self.scope.reach = Reach::Default,
                b'u' if is_on => self.scope.reach = Reach::Unicode,
                _ => return Err(UNDEFINED_OPTION.into()),
            }
        }
    }
}
