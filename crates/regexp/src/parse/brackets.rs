//! Classes in square brackets.

use super::Parser;
use crate::Result;
use crate::class::{self, Set};
use crate::tree::NodeId;

const UNFINISHED: &str = "premature end of char-class";
const LONGEST_POSIX_NAME: usize = 20;

/// What was read last, which says what a `-` means.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    /// Nothing, or a whole range.
    Nothing,
    /// A character, which is added only when it is known not to start a range.
    Character(u32),
    /// A character and a `-`.
    RangeStart(u32),
    /// A class with a name.
    Named,
}

/// The members between two `&&`.
struct Members {
    set: Set,
    last: Last,
}

impl Members {
    fn new() -> Self {
        Self { set: Set::default(), last: Last::Nothing }
    }

    fn move_to(&mut self, next: Last) {
        if let Last::Character(code) = std::mem::replace(&mut self.last, next) {
            self.set.add([code, code]);
        }
    }

    fn add_character(&mut self, code: u32) -> Result<()> {
        match self.last {
            Last::RangeStart(first) if first > code => return Err("empty range in char class".into()),
            Last::RangeStart(first) => {
                self.set.add([first, code]);
                self.last = Last::Nothing;
            }
            _ => self.move_to(Last::Character(code)),
        }
        Ok(())
    }

    fn add_dash(&mut self, is_last: bool) -> Result<()> {
        match self.last {
            Last::Character(first) if !is_last => self.last = Last::RangeStart(first),
            Last::Named if !is_last => return Err("unmatched range specifier in char-class".into()),
            _ => self.add_character(b'-'.into())?,
        }
        Ok(())
    }

    fn add_named(&mut self, set: Set) -> Result<()> {
        if let Last::RangeStart(_) = self.last {
            return Err("char-class value at end of range".into());
        }
        self.move_to(Last::Named);
        self.set.add_all(set);
        Ok(())
    }

    fn finish(mut self) -> Set {
        self.move_to(Last::Nothing);
        self.set
    }
}

impl<'a> Parser<'a, '_> {
    /// Reads what follows the `[` at `start`.
    pub(super) fn brackets(&mut self, start: &'a [u8]) -> Result<NodeId> {
        let is_negated = self.eat(b"^");
        let set = self.nested(Self::operands)?;
        self.add_cased_class(start, set, is_negated)
    }

    /// Reads `a&&b]`.
    fn operands(&mut self) -> Result<Set> {
        let mut members = Members::new();
        // A bracket in first place is a member, provided that another closes the class.
        if self.eat(b"]") {
            if !self.rest.contains(&b']') {
                return Err("empty char-class".into());
            }
            members.add_character(b']'.into())?;
        }
        let mut set = self.members(members)?;
        while self.eat(b"&&") {
            set = set.intersection(self.members(Members::new())?);
            self.budget.allocate(set.memory())?;
        }
        self.eat(b"]");
        Ok(set)
    }

    fn is_at_operand_end(&self) -> bool {
        !self.is_in_code_list && matches!(self.rest, [b']', ..] | [b'&', b'&', ..])
    }

    fn members(&mut self, mut members: Members) -> Result<Set> {
        while !self.is_at_operand_end() {
            let memory = members.set.memory();
            self.member(&mut members)?;
            self.budget.allocate(size_of::<u32>() + 4 * members.set.memory().saturating_sub(memory))?;
        }
        Ok(members.finish())
    }

    fn member(&mut self, members: &mut Members) -> Result<()> {
        if self.is_in_code_list {
            return members.add_character(self.listed_code()?);
        }
        if self.eat(b"-") {
            return members.add_dash(self.is_at_operand_end());
        }
        if self.eat(b"[") {
            if let Some(set) = self.posix_class()? {
                return members.add_named(set);
            }
            let is_negated = self.eat(b"^");
            let set = self.nested(Self::operands)?;
            self.budget.work(set.memory())?;
            members.set.add_all(if is_negated { set.complement() } else { set });
            return Ok(());
        }
        if !self.eat(b"\\") {
            self.rest.first().ok_or(UNFINISHED)?;
            return members.add_character(self.character());
        }
        match *self.rest {
            [b'd' | b'D' | b'h' | b'H' | b's' | b'S' | b'w' | b'W', ..] => members.add_named(self.shorthand()?),
            [b'p' | b'P', b'{', ..] => {
                let (name, is_negated) = self.property_name()?;
                members.add_named(self.property(name, is_negated)?)
            }
            [b'b', ..] => {
                self.rest = &self.rest[1..];
                members.add_character(0x08)
            }
            _ => members.add_character(self.escaped_character()?),
        }
    }

    /// Reads `:name:]`, if that is what follows.
    fn posix_class(&mut self) -> Result<Option<Set>> {
        let Some(rest) = self.rest.strip_prefix(b":") else { return Ok(None) };
        let len = rest.iter().take(LONGEST_POSIX_NAME).take_while(|byte| !b":]".contains(byte)).count();
        let (name, Some(rest)) = (&rest[..len], rest[len..].strip_prefix(b":]")) else { return Ok(None) };
        self.rest = rest;
        let set = class::posix(name, self.scope.reach, self.charset, self.budget)?;
        Ok(Some(set.ok_or("invalid POSIX bracket type")?))
    }
}
