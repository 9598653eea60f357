//! Compares the ways of running a regular expression: as usual, remembering from the first step, trying each place with
//! no search for a start, and in ferroni, a port of the engine that Ruby's descends from.
//!
//! The input makes the choices of grammars/patterns.txt.

use ferroni::api::{Regex, SearchOptions};
use ferroni::regsyntax::OnigSyntaxRuby;
use inlay_regexp::{Charset, Matcher, Options, Pattern, Program, Progress, Search, UNSET};

use crate::grammar::Grammar;
use crate::{Target, chooser, read};

/// Where each group has matched, if the pattern has.
type Spans = Option<Vec<Option<[usize; 2]>>>;
type Begin = fn(&mut Matcher, &Program, &[u8], Search) -> Progress;

/// A search that takes longer is given up.
const MOST_SLICES: usize = 4;
const MOST_RETRIES: u64 = 20_000;

pub fn target() -> Target {
    let grammar = Grammar::new(read("grammars/patterns.txt"));
    Box::new(move |input| {
        let below = &mut chooser(input);
        let is_common = below(2) == 0;
        let pattern = grammar.expand(if is_common { "common" } else { "any" }, below);
        let parsed = Pattern::parse(pattern.as_bytes(), Options::default(), Charset::Utf8, &mut |_| true);
        let Ok(program) = parsed.and_then(|parsed| parsed.compile(&mut |_| true)) else { return };
        // ferroni's own search for a start passes over some matches, so the pattern itself tries each place.
        let unanchored = format!(r"\A(?m:.*?)\K(?:{pattern})");
        let other = if is_common { Regex::builder(&unanchored).syntax(&OnigSyntaxRuby).build().ok() } else { None };
        for _ in 0..3 {
            let text = grammar.expand("text", below).replace("\\n", "\n").replace("\\r", "\r").replace("\\s", " ");
            compare(&pattern, &program, other.as_ref(), &text);
        }
    })
}

/// Gives up, with `None`, at a search that is too slow.
fn compare(pattern: &str, program: &Program, other: Option<&Regex>, text: &str) -> Option<()> {
    let search = |begin, search| find(begin, program, text, search);
    let expect = |way: &str, ours: &Spans, theirs: Spans| {
        assert!(*ours == theirs, "{way} differs for {pattern:.3}\n{pattern}\n{text:?}\n{ours:?}\n{theirs:?}");
    };
    let found = search(Matcher::start, Search::Forward(0))?;
    expect("remembering", &found, search(Matcher::start_remembering, Search::Forward(0))?);
    // `\G` is where the search began.
    if !pattern.contains(r"\G") {
        let places = (0..=text.len()).filter(|&at| text.is_char_boundary(at));
        let at_each: Vec<Spans> = places.map(|at| search(Matcher::start, Search::At(at))).collect::<Option<_>>()?;
        expect("trying each place", &found, at_each.iter().flatten().next().cloned());
        let last = search(Matcher::start, Search::Backward(text.len()))?;
        expect("trying each place backward", &last, at_each.into_iter().flatten().next_back());
    }
    let captures = other?.captures_with(text, SearchOptions::new().retry_limit_in_search(MOST_RETRIES)).ok()?;
    let spans = captures.map(|all| all.iter().map(|group| group.map(|it| [it.start(), it.end()])).collect());
    expect("ferroni", &found, spans);
    Some(())
}

fn find(begin: Begin, program: &Program, text: &str, search: Search) -> Option<Spans> {
    let mut matcher = Matcher::default();
    let mut progress = begin(&mut matcher, program, text.as_bytes(), search);
    for _ in 0..MOST_SLICES {
        progress = match progress {
            Progress::Paused => matcher.resume(program, text.as_bytes()),
            Progress::NotFound => return Some(None),
            Progress::Found => {
                let spans = matcher.groups(program).iter().map(|&span| (span[1] != UNSET).then_some(span));
                return Some(Some(spans.collect()));
            }
        };
    }
    None
}
