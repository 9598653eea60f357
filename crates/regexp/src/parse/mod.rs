//! Reads Ruby's syntax into a tree, and refuses what Ruby refuses in Ruby's words.

mod brackets;
mod escapes;
mod groups;
mod references;

use std::sync::Arc;

use foldhash::HashMap;

use crate::budget::Budget;
use crate::charset::Charset;
use crate::class::{Class, Reach, Set};
use crate::tree::{Assertion, Contents, Node, NodeId, Repeat, Tree};
use crate::{MAX_NESTING, Options, Result};
use references::Groups;

const MAX_REPEAT: u32 = 100_000;
const NANOSECONDS_PER_ATOM: usize = 20;

/// What a group can change for the pattern inside it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Scope {
    options: Options,
    reach: Reach,
    is_behind: bool,
}

/// What a quantifier can follow.
enum Atom {
    Character(u32),
    Node(NodeId),
}

struct Parser<'a, 'b> {
    rest: &'a [u8],
    charset: Charset,
    scope: Scope,
    nesting: usize,
    /// Whether the next character is a later one of `\u{…}`.
    is_in_code_list: bool,
    nodes: Vec<Node>,
    groups: Groups<'a>,
    /// The classes so far by their source, since a long pattern repeats a few.
    classes: HashMap<(&'a [u8], Scope), Arc<Class>>,
    class_memory: usize,
    contents: Contents,
    budget: &'a mut Budget<'b>,
}

pub fn parse(source: &[u8], options: Options, charset: Charset, budget: &mut Budget<'_>) -> Result<Tree> {
    let mut parser = Parser {
        rest: source,
        charset,
        scope: Scope { options, reach: Reach::Default, is_behind: false },
        nesting: 0,
        is_in_code_list: false,
        nodes: Vec::new(),
        groups: Groups::default(),
        classes: HashMap::default(),
        class_memory: 0,
        contents: Contents::default(),
        budget,
    };
    let root = parser.choice()?;
    if !parser.rest.is_empty() {
        return Err("unmatched close parenthesis".into());
    }
    let Parser { mut nodes, groups, contents, class_memory, .. } = parser;
    let has_calls = groups.has_calls();
    let (groups, names) = groups.resolve(&mut nodes, root)?;
    Ok(Tree { nodes, groups, names, has_calls, contents, charset, class_memory })
}

impl<'a> Parser<'a, '_> {
    fn eat(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next_byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn take_while(&mut self, limit: usize, accept: impl Fn(u8) -> bool) -> &'a [u8] {
        let len = self.rest.iter().take(limit).take_while(|&&byte| accept(byte)).count();
        self.rest.split_off(..len).unwrap_or_default()
    }

    /// Reads up to `limit` digits, and returns their value and number.
    fn number(&mut self, radix: u32, limit: usize) -> (u32, usize) {
        let digits = self.take_while(limit, |byte| char::from(byte).is_digit(radix));
        let values = digits.iter().filter_map(|&digit| char::from(digit).to_digit(radix));
        (values.fold(0, |value: u32, digit| value.saturating_mul(radix).saturating_add(digit)), digits.len())
    }

    /// Reads a character as it is written. There must be one.
    fn character(&mut self) -> u32 {
        let (code, width) = self.charset.decode(self.rest);
        self.rest = &self.rest[width..];
        self.contents.has_high_bytes |= code >= 0x80;
        code
    }

    fn add(&mut self, node: Node) -> Result<NodeId> {
        self.budget.allocate(2 * (size_of::<Node>() + size_of_val(node.children())))?;
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }

    /// Joins `items` with `join`, unless there is just one.
    fn add_joined(&mut self, items: Vec<NodeId>, join: fn(Vec<NodeId>) -> Node) -> Result<NodeId> {
        if let [only] = items[..] { Ok(only) } else { self.add(join(items)) }
    }

    /// Reads something that nests, and then puts the scope back.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            return Err("parse depth limit over".into());
        }
        let scope = self.scope;
        self.nesting += 1;
        let result = read(self);
        (self.nesting, self.scope) = (self.nesting - 1, scope);
        result
    }

    fn alternatives(&mut self) -> Result<Vec<NodeId>> {
        let mut alternatives = vec![self.sequence()?];
        while self.eat(b"|") {
            alternatives.push(self.sequence()?);
        }
        Ok(alternatives)
    }

    fn choice(&mut self) -> Result<NodeId> {
        let alternatives = self.alternatives()?;
        self.add_joined(alternatives, Node::Choice)
    }

    fn sequence(&mut self) -> Result<NodeId> {
        let (mut items, mut text) = (Vec::new(), Vec::new());
        self.skip_blanks()?;
        while self.is_in_code_list || !matches!(self.rest, [] | [b'|' | b')', ..]) {
            let atom = self.atom()?;
            self.budget.work(NANOSECONDS_PER_ATOM)?;
            self.skip_blanks()?;
            let node = match atom {
                Atom::Character(code) if !self.is_at_quantifier()? => {
                    self.budget.allocate(2 * size_of::<u32>())?;
                    text.push(code);
                    continue;
                }
                Atom::Character(code) => self.lone_character(code)?,
                Atom::Node(node) => node,
            };
            self.end_text(&mut text, &mut items)?;
            items.push(self.quantified(node)?);
        }
        self.end_text(&mut text, &mut items)?;
        self.add_joined(items, Node::Sequence)
    }

    /// Skips comments, and white space where that means nothing.
    fn skip_blanks(&mut self) -> Result<()> {
        while !self.is_in_code_list {
            match self.rest {
                [b'(', b'?', b'#', ..] => self.skip_comment()?,
                [b' ' | b'\t' | b'\n' | b'\r' | 0x0C, rest @ ..] if self.scope.options.is_extended => self.rest = rest,
                [b'#', ..] if self.scope.options.is_extended => _ = self.take_while(usize::MAX, |byte| byte != b'\n'),
                _ => break,
            }
        }
        Ok(())
    }

    fn skip_comment(&mut self) -> Result<()> {
        loop {
            let len = match self.rest {
                [] => return Err("end pattern in group".into()),
                [b')', ..] => break,
                [b'\\', rest @ ..] if !rest.is_empty() => 1 + self.charset.width(rest),
                rest => self.charset.width(rest),
            };
            self.rest = &self.rest[len..];
        }
        self.rest = &self.rest[1..];
        Ok(())
    }

    fn atom(&mut self) -> Result<Atom> {
        if self.is_in_code_list {
            return self.listed_code().map(Atom::Character);
        }
        if self.is_at_quantifier()? {
            return Err("target of repeat operator is not specified".into());
        }
        let start = self.rest;
        let node = match self.next_byte() {
            Some(b'\\') => return self.escape(start),
            Some(b'(') => self.nested(Self::group)?,
            Some(b'[') => self.brackets(start)?,
            Some(b'^') => self.add(Node::Assert(Assertion::LineStart))?,
            Some(b'$') => self.add(Node::Assert(Assertion::LineEnd))?,
            Some(b'.') => {
                let outsiders = if self.scope.options.is_multiline { &[][..] } else { &[[b'\n'.into(); 2]] };
                let class = self.class(start, Set::of(outsiders), false, true)?;
                self.add(Node::Class(class))?
            }
            _ => {
                self.rest = start;
                return Ok(Atom::Character(self.character()));
            }
        };
        Ok(Atom::Node(node))
    }

    /// The class that was read since `start`.
    fn class(&mut self, start: &'a [u8], set: Set, ignores_case: bool, is_negated: bool) -> Result<Arc<Class>> {
        let key = (&start[..start.len() - self.rest.len()], self.scope);
        if let Some(class) = self.classes.get(&key) {
            return Ok(class.clone());
        }
        let class = self.new_class(set, ignores_case, is_negated)?;
        self.classes.insert(key, class.clone());
        Ok(class)
    }

    fn new_class(&mut self, set: Set, ignores_case: bool, is_negated: bool) -> Result<Arc<Class>> {
        let class = Class::new(set, ignores_case, is_negated, self.charset);
        self.class_memory += class.memory();
        self.budget.allocate(class.memory())?;
        Ok(Arc::new(class))
    }

    /// Adds a class that takes the scope's `i`. With that, it also matches the letters that its members fold to.
    fn add_cased_class(&mut self, start: &'a [u8], set: Set, is_negated: bool) -> Result<NodeId> {
        const NANOSECONDS_PER_SCAN: usize = 10_000;
        let ignores_case = self.scope.options.ignores_case;
        let class = self.class(start, set, ignores_case, is_negated)?;
        let mut items = vec![self.add(Node::Class(class.clone()))?];
        if ignores_case && self.charset.is_utf8() && !is_negated && !self.scope.is_behind && !class.is_ascii() {
            for count in [2, 3] {
                self.budget.work(NANOSECONDS_PER_SCAN)?;
                if class.has_ligature(|folded| folded.chars().count() == count) {
                    items.push(self.add(Node::Ligature(class.clone(), count))?);
                }
            }
        }
        self.add_joined(items, Node::Choice)
    }

    /// A character that is repeated, which is quickest as a class.
    fn lone_character(&mut self, code: u32) -> Result<NodeId> {
        let ignores_case = self.scope.options.ignores_case;
        if ignores_case && self.charset.codes(&self.charset.fold(code)).count() > 1 {
            return self.text(&[code]);
        }
        let class = self.new_class(Set::of(&[[code, code]]), ignores_case, false)?;
        self.add(Node::Class(class))
    }

    fn text(&mut self, codes: &[u32]) -> Result<NodeId> {
        let charset = self.charset;
        let may_have_case = |&code: &u32| code >= 0x80 || (code as u8).is_ascii_alphabetic();
        if self.scope.options.ignores_case && codes.iter().any(may_have_case) {
            return self.add(Node::Folded(codes.iter().flat_map(|&code| charset.fold(code)).collect(), codes.len()));
        }
        self.add(Node::Text(codes.iter().flat_map(|&code| charset.encode(code)).collect()))
    }

    fn end_text(&mut self, text: &mut Vec<u32>, items: &mut Vec<NodeId>) -> Result<()> {
        if !text.is_empty() {
            items.push(self.text(text)?);
            text.clear();
        }
        Ok(())
    }

    fn is_at_quantifier(&mut self) -> Result<bool> {
        match self.rest {
            _ if self.is_in_code_list => Ok(false),
            [b'?' | b'*' | b'+', ..] => Ok(true),
            start @ [b'{', ..] => {
                let interval = self.interval()?;
                self.rest = start;
                Ok(interval.is_some())
            }
            _ => Ok(false),
        }
    }

    /// Reads `{min,max}`, and says whether it had the comma. Anything else in braces is plain text.
    fn interval(&mut self) -> Result<Option<(u32, Option<u32>, bool)>> {
        self.eat(b"{");
        let (min, min_digits) = self.number(10, usize::MAX);
        let has_comma = self.eat(b",");
        let (max, max_digits) = if has_comma { self.number(10, usize::MAX) } else { (min, min_digits) };
        if min.max(max) > MAX_REPEAT {
            return Err("too big number for repeat range".into());
        }
        if min_digits + max_digits == 0 || !self.eat(b"}") {
            return Ok(None);
        }
        if max_digits > 0 && max < min {
            return Err("upper is smaller than lower in repeat range".into());
        }
        Ok(Some((min, (max_digits > 0).then_some(max), has_comma)))
    }

    /// Applies the quantifiers that follow `body`.
    fn quantified(&mut self, mut body: NodeId) -> Result<NodeId> {
        while self.is_at_quantifier()? {
            let is_interval = self.rest.starts_with(b"{");
            let (min, max, may_be_lazy) = match self.rest[0] {
                b'?' => (0, Some(1), true),
                b'*' => (0, None, true),
                b'+' => (1, None, true),
                _ => self.interval()?.unwrap_or_default(),
            };
            self.rest = &self.rest[usize::from(!is_interval)..];
            let is_greedy = !(may_be_lazy && self.eat(b"?"));
            body = self.add(Node::Repeat(Repeat { body, min, max, is_greedy }))?;
            if is_greedy && !is_interval && self.eat(b"+") {
                body = self.add(Node::Atomic(body))?;
            }
            self.skip_blanks()?;
        }
        Ok(body)
    }
}
