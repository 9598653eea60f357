//! `DIFFERENTIAL_PROGRAMS` sets how many patterns are generated, and `DIFFERENTIAL_SEED` the seed of the first.

mod generator;
mod with_ruby;

use std::{env, thread};

use crate::{
    Charset, Contents, Error, MAX_NESTING, Matcher, Options, Pattern, Program, Progress, Search, UNSET, Usage,
};
use generator::Generator;

struct Case {
    seed: u32,
    pattern: String,
    texts: [String; 6],
}

impl Case {
    fn new(seed: u32) -> Self {
        let mut generator = Generator::new(seed);
        Self { seed, pattern: generator.pattern(), texts: [(); 6].map(|()| generator.text()) }
    }
}

fn cases(default_count: u32) -> impl Iterator<Item = Case> {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = setting("DIFFERENTIAL_SEED", 0);
    (first..first + setting("DIFFERENTIAL_PROGRAMS", default_count)).map(Case::new)
}

/// The cases with their programs, but for the few whose searches take exponential time.
fn quick_cases(default_count: u32) -> impl Iterator<Item = (Case, Program)> {
    cases(default_count).filter_map(|case| {
        let program = compile(&case.pattern, Charset::Utf8).ok()?.0;
        (program.is_linear() || case.texts.iter().all(|text| is_quick(&program, text))).then_some((case, program))
    })
}

fn is_quick(program: &Program, text: &str) -> bool {
    let is_quick_at = |at| Matcher::default().start(program, text.as_bytes(), Search::At(at)) != Progress::Paused;
    (0..=text.len()).all(is_quick_at)
}

fn compile(source: &str, charset: Charset) -> Result<(Program, Contents), Error> {
    let pattern = Pattern::parse(source.as_bytes(), Options::default(), charset, &mut |_| true)?;
    Ok((pattern.compile(&mut |_| true)?, pattern.contents()))
}

/// Whether a search finds a match in the end, and the work that it does.
fn finish(matcher: &mut Matcher, program: &Program, text: &[u8], mut progress: Progress) -> (bool, usize) {
    let mut work = matcher.work();
    while progress == Progress::Paused {
        progress = matcher.resume(program, text);
        work += matcher.work();
    }
    (progress == Progress::Found, work)
}

fn spans(matcher: &Matcher, program: &Program) -> Vec<Vec<usize>> {
    matcher.groups(program).iter().map(|span| if span[1] == UNSET { Vec::new() } else { span.to_vec() }).collect()
}

type Begin = fn(&mut Matcher, &Program, &[u8], Search) -> Progress;

fn find(begin: Begin, program: &Program, text: &[u8], search: Search) -> Option<Vec<Vec<usize>>> {
    let mut matcher = Matcher::default();
    let progress = begin(&mut matcher, program, text, search);
    finish(&mut matcher, program, text, progress).0.then(|| spans(&matcher, program))
}

#[test]
fn remembering_changes_no_match() {
    for (Case { seed, pattern, texts }, program) in quick_cases(5_000) {
        for text in &texts {
            let [plain, remembering] = [Matcher::start, Matcher::start_remembering]
                .map(|begin| find(begin, &program, text.as_bytes(), Search::Forward(0)));
            assert_eq!(plain, remembering, "seed {seed}: /{pattern}/ in {text:?}");
        }
    }
}

#[test]
fn a_search_finds_what_trying_each_place_finds() {
    for (Case { seed, pattern, texts }, program) in quick_cases(5_000).filter(|(case, _)| !case.pattern.contains(r"\G"))
    {
        for text in &texts {
            let find = |search| find(Matcher::start, &program, text.as_bytes(), search);
            let mut places = (0..=text.len()).filter(|&at| text.is_char_boundary(at));
            let first = places.clone().find_map(|at| find(Search::At(at)));
            assert_eq!(find(Search::Forward(0)), first, "seed {seed}: /{pattern}/ in {text:?}");
            let last = places.by_ref().rev().find_map(|at| find(Search::At(at)));
            assert_eq!(find(Search::Backward(text.len())), last, "seed {seed}: /{pattern}/ in {text:?}");
        }
    }
}

#[test]
fn broken_text_is_searched_from_any_offset() {
    for (Case { pattern, texts, .. }, program) in quick_cases(3_000) {
        let text = [b"\x80\xE6", texts[0].as_bytes(), b"\xFF\xC3a\xF0\x9F"].concat();
        for search in (0..=text.len() + 1).flat_map(|at| [Search::Forward(at), Search::Backward(at), Search::At(at)]) {
            let spans = find(Matcher::start, &program, &text, search).unwrap_or_default();
            assert!(spans.iter().flatten().all(|&offset| offset <= text.len()), "/{pattern}/");
        }
    }
}

#[test]
fn work_grows_with_the_text_where_that_is_promised() {
    let patterns = r"\A(\w+\s?)*\z ^(a*)*$ (a|aa)+\d (?:a?){30}\d a*a*a*\d (.*?)*\d (?:(?=a*)a)*\d (?:(?>a*)\d|a)*\d
        (?:a{1,5})*\d (?:(?!a*\d)a|a)*\d (?:(?<=a)a*|a)*\d (?i)(?:a|A|[[:alpha:]])+$ a*+\d (?:a|a){2,}?\d \s*a+\z
        (?>(a*))\d (?>(?>(a*))b?)\d (?:(a)++\d|a)*\d (?:(?:a{1,3}){1,3})*\d";
    for pattern in patterns.split_ascii_whitespace() {
        let (program, _) = compile(pattern, Charset::Utf8).unwrap();
        assert!(program.is_linear(), "/{pattern}/");
        let [short, long] = [2_000, 16_000].map(|len| {
            let (mut matcher, text) = (Matcher::default(), "a".repeat(len) + "!");
            let progress = matcher.start(&program, text.as_bytes(), Search::Forward(0));
            let (is_found, work) = finish(&mut matcher, &program, text.as_bytes(), progress);
            assert!(!is_found, "/{pattern}/");
            work
        });
        assert!(long < 20 * short, "/{pattern}/ took {short}, then {long}");
    }
}

#[test]
fn compiling_keeps_to_the_stack_that_it_asks_for() {
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "a" + &close.repeat(depth);
    let pairs = [("(", ")"), ("(?:a|b", ")*+"), ("(?:a|b", "){2,}?"), ("(?!a|", ")"), ("(?<=a", ")"), ("[a&&[^", "]]")];
    let pairs = pairs.into_iter().chain([("(?i)a|", ""), ("(?~a|b", ")"), ("", "{1,2}"), ("", "*+"), ("(?i:a|b", ")")]);
    for (open, close) in pairs {
        for depth in [1, 10, 100, MAX_NESTING / 2, MAX_NESTING, 100_000] {
            let source = nested(open, close, depth);
            let builder = thread::Builder::new().stack_size(crate::stack_needed(source.as_bytes()));
            let error = builder.spawn(move || compile(&source, Charset::Utf8).err()).unwrap().join().unwrap();
            let too_deep = Some(Error::from("parse depth limit over"));
            assert!(if depth <= 100 { error.is_none() } else { error == too_deep || depth <= MAX_NESTING }, "{open}");
        }
    }
}

#[test]
fn compiling_stops_when_the_meter_says_so() {
    let distinct = |class: &str| (0..3_000).map(|n| class.replace('#', &format!("\\u{:04X}", 0x100 + n))).collect();
    let sources: [String; 3] = ["a?".repeat(100_000), distinct(r"[[^\p{L}]#]"), distinct(r"(?i:[[:alpha:]#])")];
    for source in sources {
        let mut most = 0;
        let meter = &mut |usage: Usage| {
            most = usage.bytes;
            usage.bytes < 1 << 20
        };
        let outcome = Pattern::parse(source.as_bytes(), Options::default(), Charset::Utf8, meter);
        assert_eq!(outcome.err(), Some(Error::Stopped));
        assert!(most < 2 << 20, "{most}");
    }
}
