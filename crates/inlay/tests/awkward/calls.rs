//! Makes the source of calls from the expressions in values.txt, and in another file of that form.

pub const VALUES: &str = include_str!("values.txt");
/// The sections that arguments come from. Those that most methods take are named more often.
const KINDS: &[&str] = &[
    "integers",
    "integers",
    "integers",
    "numbers",
    "strings",
    "strings",
    "strings",
    "names",
    "ranges",
    "collections",
    "others",
];

/// The lines under `[name]`.
pub fn section(values: &'static str, name: &str) -> Vec<&'static str> {
    let heading = format!("[{name}]");
    values.lines().skip_while(|&line| line != heading).skip(1).take_while(|line| !line.is_empty()).collect()
}

#[derive(Clone, Copy)]
struct Argument {
    kind: usize,
    source: &'static str,
}

#[derive(Clone)]
pub struct Call {
    arguments: Vec<Argument>,
    keyword: Option<(&'static str, Argument)>,
    block: &'static str,
    mischief: String,
    is_frozen: bool,
    is_stressed: bool,
}

impl Call {
    pub fn has_arguments(&self) -> bool {
        !self.arguments.is_empty()
    }

    /// Whether core methods give wrong answers while it runs.
    pub fn overrides(&self) -> bool {
        !self.mischief.starts_with(':')
    }

    /// A program that makes the call, once helpers.rb is loaded.
    pub fn source(&self, receiver: &str, name: &str) -> String {
        let Call { block, mischief, is_stressed, .. } = self;
        let mut arguments: String = self.arguments.iter().map(|argument| format!(", {}", argument.source)).collect();
        arguments.extend(self.keyword.map(|(key, value)| format!(", {key}: {}", value.source)));
        let freeze = if self.is_frozen { "r.freeze if Enumerable === r || Comparable === r; " } else { "" };
        let call = format!("Awkward.try({mischief}, {is_stressed}, r, {name}{arguments}) {block}");
        format!("Awkward.reset; r = ({receiver}); {freeze}{call}")
    }
}

pub struct Chooser {
    state: u64,
    kinds: Vec<Vec<&'static str>>,
    keywords: Vec<&'static str>,
    blocks: Vec<&'static str>,
    mischief: Vec<&'static str>,
}

impl Chooser {
    /// If `values` has a section of arguments, half of all come from that.
    pub fn new(seed: u64, values: &'static str) -> Chooser {
        let mut kinds: Vec<_> = KINDS.iter().map(|kind| section(VALUES, kind)).collect();
        kinds.extend(vec![section(values, "arguments"); KINDS.len()].into_iter().filter(|own| !own.is_empty()));
        let [blocks, mischief] = ["blocks", "mischief"].map(|name| section(VALUES, name));
        let keywords = section(values, "keywords");
        Chooser { state: seed, kinds, keywords, blocks, mischief }
    }

    /// A linear congruential step, of which only the high bits are used.
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick(&mut self, list: impl Fn(&Chooser) -> &[&'static str]) -> &'static str {
        let index = self.below(list(self).len());
        list(self)[index]
    }

    fn argument(&mut self, kind: Option<usize>) -> Argument {
        let kind = kind.unwrap_or_else(|| self.below(self.kinds.len()));
        Argument { kind, source: self.pick(|chooser| &chooser.kinds[kind]) }
    }

    fn arguments_for(&mut self, arity: i64) -> Vec<Argument> {
        let count = if arity < 0 { !arity as usize + [0, 1, 1, 1, 2, 2, 3][self.below(7)] } else { arity as usize };
        (0..count).map(|_| self.argument(None)).collect()
    }

    fn vary(&mut self, mut arguments: Vec<Argument>, arity: i64) -> Vec<Argument> {
        if arity < 0 && arguments.len() < 8 && self.one_in(3) {
            arguments.push(self.argument(None));
        } else {
            let place = self.below(arguments.len());
            let kind = (!self.one_in(3)).then_some(arguments[place].kind);
            arguments[place] = self.argument(kind);
        }
        arguments
    }

    /// A call of a method with this arity: most often a variant of `taken`, if there is one.
    pub fn next_call(&mut self, taken: Option<&Call>, arity: i64) -> Call {
        let arguments = match taken.filter(|_| !self.one_in(4)) {
            Some(call) => self.vary(call.arguments.clone(), arity),
            None => self.arguments_for(arity),
        };
        let has_keyword = arity < 0 && self.one_in(8);
        Call {
            arguments,
            keyword: has_keyword.then(|| (self.pick(|chooser| &chooser.keywords), self.argument(None))),
            block: if self.one_in(2) { self.pick(|chooser| &chooser.blocks) } else { "" },
            mischief: self.pick(|chooser| &chooser.mischief).replace("SEED", &self.below(9999).to_string()),
            is_frozen: self.one_in(20),
            is_stressed: self.one_in(100),
        }
    }
}
