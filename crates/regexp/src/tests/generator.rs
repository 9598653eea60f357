//! Random patterns, and texts that they have a chance of matching.

use rand_mt::Mt;

const LETTERS: &str = "a a a a b b b c A B 1 _ - \\n é É ß ss ſ k K σ Σ ς 日 ab ba abc \\u00e9 \\x61 \\.";
const CLASSES: &str = r". . \w \W \d \D \s \S \h \R \X [ab] [^a] [a-c] [^\n] [\w-] [\W_] [^\W\d] [[:alpha:]] [[:^alpha:]]
    [[:upper:]] [[:punct:]] [[:word:]] [[:^ascii:]] [a-z&&[^b]] [[^a]é] [ßk] [é-ü] [^é] [\s\S] \p{L} \p{Lu} \P{Lower}
    [\P{Lu}] \p{^Alpha} \p{Greek} \p{Word} [\p{Han}a] \p{ASCII}";
const ASSERTIONS: &str = r"^ $ \A \z \Z \b \B \G \K";
const QUANTIFIERS: &str = "* * * + + + ? ? *? +? ?? *+ ++ ?+ {2} {0} {1,} {2,} {,2} {1,2} {2,3} {1,3}? {2,}? {2}?";
const OPENINGS: &str = "( ( ( ( (?: (?: (?: (?: (?> (?= (?! (?<= (?<! (?i: (?-i: (?m: (?a: (?u: (?~";
const REFERENCES: &str = r"\1 \1 \2 \k<-1> \g<1> \g<2> \g<0> (?(1)a|b) (?(2)b) \k<1+0>";
const FRAGMENTS: &str = r"( ) ) [ ] ] [^ - && | \ * + ? { } , 1 2 0 a b < > = ! : ' # ^ $ (? (?< (?<a> \k<a> \g<a> \k \g \w
    \d \p{ L} [: alpha :] \x \u \u{ 61 \c \C- \M- \1 \0 \8 i x (?x) (?# \b é . ~";
const TEXT_PARTS: [&str; 16] = ["a", "a", "a", "a", "a", "b", "b", "b", "ab", "c", "A", "1", " ", "\n", "-", "ss"];
const RARE_TEXT_PARTS: [&str; 14] = ["é", "É", "ß", "ſ", "k", "K", "σ", "ς", "日", "\r\n", "e\u{301}", "_", "B", "ff"];

pub struct Generator(Mt);

impl Generator {
    pub fn new(seed: u32) -> Self {
        Self(Mt::new(seed))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn pick(&mut self, words: &'static str) -> &'static str {
        let words: Vec<_> = words.split_ascii_whitespace().collect();
        words[self.below(words.len())]
    }

    /// Mostly a pattern that is well formed, and sometimes a jumble of syntax.
    pub fn pattern(&mut self) -> String {
        match self.below(10) {
            0 | 1 => (0..=self.below(7)).map(|_| self.pick(FRAGMENTS)).collect(),
            2 | 3 => format!("(?i){}", self.choice(2)),
            _ => self.choice(3),
        }
    }

    fn choice(&mut self, depth: usize) -> String {
        let count = [1, 1, 1, 2, 2, 3][self.below(6)];
        (0..count).map(|_| self.sequence(depth)).collect::<Vec<_>>().join("|")
    }

    fn sequence(&mut self, depth: usize) -> String {
        (0..[0, 1, 1, 1, 2, 2, 2, 3][self.below(8)]).map(|_| self.term(depth)).collect()
    }

    fn term(&mut self, depth: usize) -> String {
        let atom = match self.below(40) {
            0..=2 => return self.pick(ASSERTIONS).into(),
            3 => self.pick(REFERENCES).into(),
            4 if depth > 0 => format!("(?:{})", (0..20).map(|_| self.word()).collect::<Vec<_>>().join("|")),
            5..=17 if depth > 0 => format!("{}{})", self.pick(OPENINGS), self.choice(depth - 1)),
            18..=26 => self.pick(CLASSES).into(),
            _ => self.pick(LETTERS).into(),
        };
        if self.below(5) < 2 { atom + self.pick(QUANTIFIERS) } else { atom }
    }

    fn word(&mut self) -> String {
        (0..=self.below(3)).map(|_| self.pick("a a b c")).collect()
    }

    pub fn text(&mut self) -> String {
        let has_rare_parts = self.below(3) == 0;
        let part = |this: &mut Self| match this.below(3) {
            0 if has_rare_parts => RARE_TEXT_PARTS[this.below(RARE_TEXT_PARTS.len())],
            _ => TEXT_PARTS[this.below(TEXT_PARTS.len())],
        };
        (0..self.below(8)).map(|_| part(self)).collect()
    }
}
