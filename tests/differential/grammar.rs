//! Expands a grammar to a program for each seed. grammar.txt describes the format.

use std::collections::HashMap;

/// How many rules of the same name a rule may be within before it takes its first choice.
const NESTING: usize = 2;
/// The depth from which all rules that are within themselves take their first choice.
const DEPTH: usize = 13;

#[derive(Default)]
struct Rule {
    flags: Vec<&'static str>,
    /// Each with the flag that it needs.
    choices: Vec<(Option<&'static str>, &'static str)>,
}

pub struct Grammar(HashMap<&'static str, Rule>);

struct Expansion<'g> {
    grammar: &'g Grammar,
    /// Picks a number below the one that it is given.
    below: &'g mut dyn FnMut(usize) -> usize,
    /// The rules that are being expanded, outermost first.
    path: Vec<&'static str>,
    text: String,
}

impl Grammar {
    pub fn new(rules: &'static str) -> Grammar {
        let rules = rules.split("\n$").skip(1).map(|text| {
            let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
            let mut heading = lines.next().unwrap().split(' ');
            let choice = |line: &'static str| match line.strip_prefix('?').and_then(|rest| rest.split_once(' ')) {
                Some((flag, rest)) => (Some(flag), rest),
                None => (None, line),
            };
            (heading.next().unwrap(), Rule { flags: heading.collect(), choices: lines.map(choice).collect() })
        });
        Grammar(rules.collect())
    }

    /// A program to run after its prelude. Its value is all that it saw.
    pub fn program(&self, seed: u64) -> String {
        let mut random = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut below = |bound| {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (random >> 33) as usize % bound
        };
        format!("start\nmodule P{seed}\n{}\nend\nLOG.join(\"\\n\")", self.expand("program", &mut below))
    }

    /// The text of the rule `name`, where `below` makes each choice.
    pub fn expand(&self, name: &'static str, below: &mut dyn FnMut(usize) -> usize) -> String {
        let mut expansion = Expansion { grammar: self, below, path: Vec::new(), text: String::new() };
        expansion.expand(name);
        expansion.text
    }
}

impl Expansion<'_> {
    fn has_flag(&self, flag: &str) -> bool {
        let mut changes = self.path.iter().rev().flat_map(|&name| &self.grammar.0[name].flags);
        changes.find(|change| &change[1..] == flag).is_some_and(|change| change.starts_with('+'))
    }

    fn choose(&mut self, name: &'static str) -> &'static str {
        let rule = self.grammar.0.get(name).unwrap_or_else(|| panic!("no rule is named {name}"));
        let allowed = rule.choices.iter().filter(|(needs, _)| needs.is_none_or(|flag| self.has_flag(flag)));
        let allowed: Vec<&str> = allowed.map(|&(_, text)| text).collect();
        let nesting = self.path.iter().filter(|&&outer| outer == name).count();
        let is_deep = nesting >= NESTING || (nesting > 0 && self.path.len() >= DEPTH);
        allowed[if is_deep { 0 } else { (self.below)(allowed.len()) }]
    }

    fn expand(&mut self, name: &'static str) {
        let mut pieces = self.choose(name).split('$');
        self.path.push(name);
        self.text += pieces.next().unwrap_or_default();
        for piece in pieces {
            let end = piece.find(|c: char| !c.is_ascii_lowercase() && c != '_').unwrap_or(piece.len());
            if end == 0 {
                self.text.push('$')
            } else {
                self.expand(&piece[..end])
            }
            self.text += &piece[end..];
        }
        self.path.pop();
        if name == "step" {
            self.text.push('\n');
        }
    }
}
