//! What each node of a tree can match, worked out from the leaves up.

use crate::Result;
use crate::budget::Budget;
use crate::charset::Charset;
use crate::lookahead::Lookahead;
use crate::tree::{Assertion, Node, Repeat, Tree};

/// How many nodes deep a tree may be, which bounds the recursion of `generate`.
pub const MAX_DEPTH: usize = 4 * (crate::MAX_NESTING + 1);
/// The most bytes that one character has in any encoding, and that fold to one byte.
const WIDEST: usize = 6;

#[derive(Clone, Copy)]
pub struct Facts {
    /// What the text may have where the node starts, unless the node `defers`.
    first: Lookahead,
    /// Whether it may leave it to the nodes after it to say what comes first.
    defers: bool,
    pub may_be_empty: bool,
    /// The number of characters, if that is always the same.
    pub characters: Option<usize>,
    pub most_bytes: Option<usize>,
    pub has_capture: bool,
    /// Whether matching it changes what the search reports, other than the end.
    pub has_effect: bool,
    may_be_behind: bool,
    depth: usize,
}

impl Facts {
    const EMPTY: Self = Self {
        first: Lookahead::NONE,
        defers: true,
        may_be_empty: true,
        characters: Some(0),
        most_bytes: Some(0),
        has_capture: false,
        has_effect: false,
        may_be_behind: true,
        depth: 0,
    };
    const UNKNOWN: Self = Self { first: Lookahead::ANY, characters: None, most_bytes: None, ..Self::EMPTY };

    /// What the text may have where the node starts, given what it may have where the node ends.
    pub fn first(&self, follow: Lookahead) -> Lookahead {
        if self.defers { self.first.union(follow) } else { self.first }
    }

    fn solid(first: Lookahead, characters: Option<usize>, most_bytes: Option<usize>) -> Self {
        Self { first, defers: false, may_be_empty: false, characters, most_bytes, ..Self::EMPTY }
    }

    /// Something that takes no text, and holds only before one of `first`.
    fn before(first: Lookahead) -> Self {
        Self { first, defers: false, ..Self::EMPTY }
    }

    /// Takes on what is true of anything that has `part` in it.
    fn holding(self, part: &Self) -> Self {
        Self {
            has_capture: self.has_capture || part.has_capture,
            has_effect: self.has_effect || part.has_effect,
            may_be_behind: self.may_be_behind && part.may_be_behind,
            depth: self.depth.max(part.depth),
            ..self
        }
    }

    fn never_behind(self) -> Self {
        Self { may_be_behind: false, ..self }
    }

    fn then(self, next: &Self) -> Self {
        let add = |left: Option<usize>, right| left?.checked_add(right?);
        Self {
            first: self.first(next.first),
            defers: self.defers && next.defers,
            may_be_empty: self.may_be_empty && next.may_be_empty,
            characters: add(self.characters, next.characters),
            most_bytes: add(self.most_bytes, next.most_bytes),
            ..self.holding(next)
        }
    }

    fn or(self, other: &Self) -> Self {
        Self {
            first: self.first.union(other.first),
            defers: self.defers || other.defers,
            may_be_empty: self.may_be_empty || other.may_be_empty,
            characters: self.characters.filter(|_| self.characters == other.characters),
            most_bytes: self.most_bytes.zip(other.most_bytes).map(|(left, right)| left.max(right)),
            ..self.holding(other)
        }
    }

    fn repeated(self, Repeat { min, max, .. }: Repeat) -> Self {
        let times = |amount: Option<usize>, count: Option<u32>| amount?.checked_mul(count? as usize);
        Self {
            defers: self.defers || min == 0,
            may_be_empty: self.may_be_empty || min == 0,
            characters: times(self.characters, max.filter(|&max| max == min)),
            most_bytes: times(self.most_bytes, max),
            ..self
        }
    }
}

/// The facts of each node. It refuses a look-behind that Ruby refuses.
pub fn gather(tree: &Tree, budget: &mut Budget<'_>) -> Result<Vec<Facts>> {
    budget.allocate(tree.nodes.len() * size_of::<Facts>())?;
    let mut facts = vec![Facts::UNKNOWN; tree.nodes.len()];
    // The length of a call is known one round after that of a later group.
    loop {
        let mut has_learned = false;
        for (id, node) in tree.nodes.iter().enumerate() {
            let found = of(node, tree, &facts);
            has_learned |= found.characters != facts[id].characters;
            facts[id] = Facts { depth: found.depth + 1, ..found };
        }
        if !(tree.has_calls && has_learned) {
            break;
        }
        budget.work(size_of_val(&facts[..]))?;
    }
    if facts[tree.root()].depth > MAX_DEPTH {
        return Err("parse depth limit over".into());
    }
    let is_refused = |node: &Node| match *node {
        Node::Behind(body) => facts[body].characters.is_none() || !facts[body].may_be_behind,
        Node::Look { body, is_negated: true, is_behind: true } => facts[body].has_capture,
        _ => false,
    };
    if tree.nodes.iter().any(is_refused) { Err("invalid pattern in look-behind".into()) } else { Ok(facts) }
}

fn of(node: &Node, tree: &Tree, facts: &[Facts]) -> Facts {
    let charset = tree.charset;
    let line_end = || Lookahead::END.union(Lookahead::byte(b'\n'));
    match *node {
        Node::Text(ref text) => {
            Facts::solid(Lookahead::byte(text[0]), Some(charset.codes(text).count()), Some(text.len()))
        }
        Node::Folded(ref text, count) => {
            Facts::solid(first_in_any_case(text[0], charset), Some(count), Some(WIDEST * text.len()))
        }
        Node::Class(ref class) => Facts::solid(class.first, Some(1), Some(if class.is_ascii() { 1 } else { WIDEST })),
        Node::Ligature(_, count) => {
            let firsts = b"afhijstwy".iter().map(|&letter| first_in_any_case(letter, charset));
            Facts::solid(firsts.fold(Lookahead::NONE, Lookahead::union), Some(count), Some(WIDEST * count))
        }
        Node::Grapheme => Facts::solid(Lookahead::ANY, None, None),
        Node::Assert(Assertion::TextEnd) => Facts::before(Lookahead::END).never_behind(),
        Node::Assert(Assertion::LastLineEnd) => Facts::before(line_end()).never_behind(),
        Node::Assert(Assertion::LineEnd) => Facts::before(line_end()),
        Node::Assert(_) => Facts::EMPTY,
        Node::Keep => Facts { has_effect: true, ..Facts::EMPTY },
        Node::Sequence(ref items) => items.iter().fold(Facts::EMPTY, |all, &item| all.then(&facts[item])),
        Node::Choice(ref items) => items[1..].iter().fold(facts[items[0]], |all, &item| all.or(&facts[item])),
        Node::Repeat(repeat) => facts[repeat.body].repeated(repeat),
        Node::Capture { body, .. } => Facts { has_capture: true, has_effect: true, ..facts[body] },
        Node::Atomic(body) => facts[body].never_behind(),
        Node::Look { body, is_behind: true, .. } => Facts::EMPTY.holding(&facts[body]),
        Node::Look { body, is_negated: true, .. } => Facts::EMPTY.holding(&facts[body]).never_behind(),
        Node::Look { body, .. } if facts[body].defers => Facts::EMPTY.holding(&facts[body]).never_behind(),
        Node::Look { body, .. } => Facts::before(facts[body].first).holding(&facts[body]).never_behind(),
        Node::Behind(body) => Facts::before(Lookahead::ANY).holding(&facts[body]),
        Node::Absent(body) => Facts::UNKNOWN.holding(&facts[body]),
        Node::Reference(_) => Facts::UNKNOWN,
        Node::Call(group) => {
            Facts { characters: facts[tree.groups[group]].characters, has_effect: true, ..Facts::UNKNOWN }
        }
        Node::Condition { branches: [yes, no], .. } => facts[yes].or(&facts[no]).never_behind(),
    }
}

/// What a text may start with whose folding starts with `byte`.
fn first_in_any_case(byte: u8, charset: Charset) -> Lookahead {
    let ascii = Lookahead::byte(byte).union(Lookahead::byte(byte.to_ascii_uppercase()));
    match charset {
        Charset::Bytes => ascii,
        Charset::Utf8 if byte.is_ascii() => {
            utf8_leads_folding_to(byte).iter().fold(ascii, |all, &lead| all.union(Lookahead::byte(lead)))
        }
        _ if byte.is_ascii() && !byte.is_ascii_alphabetic() => ascii,
        _ => ascii.union(Lookahead::BEYOND_ASCII),
    }
}

/// The first bytes of the characters beyond ASCII whose folding starts with `letter`. With so few, a search for a word
/// in any case can skip to its first letter by `memchr`.
fn utf8_leads_folding_to(letter: u8) -> &'static [u8] {
    match letter {
        // ẚ ẖ ẗ ẘ ẙ
        b'a' | b'h' | b't' | b'w' | b'y' => &[0xE1],
        // ﬀ to ﬄ
        b'f' => &[0xEF],
        // İ
        b'i' => &[0xC4],
        // ǰ
        b'j' => &[0xC7],
        // The Kelvin sign
        b'k' => &[0xE2],
        // ß ſ ẞ ﬅ ﬆ
        b's' => &[0xC3, 0xC5, 0xE1, 0xEF],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_may_start_its_own_folding() {
        for letter in '\0'..=char::MAX {
            let first = first_in_any_case(Charset::Utf8.fold(letter.into())[0], Charset::Utf8);
            assert!(first.admits(letter.encode_utf8(&mut [0; 4]).as_bytes(), 0), "{letter:?}");
        }
    }
}
