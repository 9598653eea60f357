//! Compares generated patterns with Ruby 4.0: what is refused and in which words, and where each group matches.
//!
//! `answers.txt` has Ruby's answers for the first patterns. The ignored test asks the Ruby in `DIFFERENTIAL_RUBY` about
//! more, and with `DIFFERENTIAL_RECORD=1` writes its answers to that file.

use std::process::Command;
use std::{env, fs};

use super::{Case, cases, compile, finish, is_quick, spans};
use crate::{Charset, Error, Matcher, Search};

/// Reads each pattern and its texts, and writes a line of answers. Ruby keeps a pattern in the encoding that it last
/// searched, so each search has a new one.
const DRIVER: &str = r#"
$VERBOSE = nil
File.read(ARGV[0], encoding: "UTF-8").split("\0", -1).each_slice(7) do |source, *texts|
  answers = texts.map do |text|
    found = Regexp.new(source, timeout: 0.2).match(text)
    found ? found.size.times.map { found.byteoffset(it).compact.join("-") }.join(",") : "nil"
  rescue Regexp::TimeoutError
    "slow"
  rescue RegexpError => error
    error.message.b[/\A.*?(?=: \/)|.*/].inspect
  end
  puts (answers.uniq.one? ? answers.uniq : answers).join("\t")
end
"#;

/// What the driver prints.
fn outcome(pattern: &str, text: &str) -> String {
    let program = compile(pattern, Charset::Utf8).and_then(|(program, contents)| {
        let is_ascii = !(contents.has_high_bytes || contents.has_unicode || contents.has_property) && text.is_ascii();
        if is_ascii { Ok(compile(pattern, Charset::Bytes)?.0) } else { Ok(program) }
    });
    match program {
        Ok(program) => {
            if !program.is_linear() && !is_quick(&program, text) {
                return "slow".into();
            }
            let mut matcher = Matcher::default();
            let progress = matcher.start(&program, text.as_bytes(), Search::Forward(0));
            let is_found = finish(&mut matcher, &program, text.as_bytes(), progress).0;
            if is_found { shown(&spans(&matcher, &program)) } else { "nil".into() }
        }
        Err(Error::Invalid(message)) => format!("{message:?}"),
        Err(Error::Stopped) => unreachable!("there is no limit"),
    }
}

fn shown(spans: &[Vec<usize>]) -> String {
    let span = |span: &Vec<usize>| span.iter().map(usize::to_string).collect::<Vec<_>>().join("-");
    spans.iter().map(span).collect::<Vec<_>>().join(",")
}

fn agrees(pattern: &str, expected: &str, actual: &str) -> bool {
    // Ruby reads escaped characters in a pass of their own, so of two faults it may name the other.
    let may_name_another = actual.starts_with('"') && expected.starts_with('"') && pattern.contains(['\\', '<']);
    // Ruby refuses a look-behind once ignoring case has given it several lengths. Inlay keeps to the written one.
    let is_laxer = expected.contains("look-behind") && pattern.contains("(?i");
    actual == expected || [expected, actual].contains(&"slow") || may_name_another || is_laxer
}

/// The seed and a report of each case that differs from its line of `answers`.
fn differences(cases: impl Iterator<Item = Case>, answers: &str) -> Vec<(u32, String)> {
    let difference = |(Case { seed, pattern, texts }, line): (Case, &str)| {
        texts.iter().zip(line.split('\t').cycle()).find_map(|(text, expected)| {
            let actual = outcome(&pattern, text);
            let report = format!("{seed}\t/{pattern}/\t{text:?}\tRuby: {expected}\tInlay: {actual}");
            (!agrees(&pattern, expected, &actual)).then_some((seed, report))
        })
    };
    cases.zip(answers.lines()).filter_map(difference).collect()
}

#[test]
fn generated_patterns_match_as_recorded() {
    // Whether Ruby ends a counted loop at an empty round depends on the size of its own code for the body.
    const KNOWN: [u32; 1] = [636];
    let answers = include_str!("answers.txt");
    assert!(answers.lines().count() >= 2_000);
    let mut differences = differences((0..).map(Case::new), answers);
    differences.retain(|(seed, _)| !KNOWN.contains(seed));
    assert_eq!(differences, []);
}

#[test]
#[ignore = "needs Ruby 4.0"]
fn generated_patterns_match_as_in_ruby() {
    let cases: Vec<Case> = cases(2_000).collect();
    let input = tempfile::NamedTempFile::new().unwrap();
    let fields = cases.iter().map(|case| format!("{}\0{}", case.pattern, case.texts.join("\0")));
    fs::write(&input, fields.collect::<Vec<_>>().join("\0")).unwrap();
    let ruby = env::var("DIFFERENTIAL_RUBY").unwrap_or("ruby".into());
    let output = Command::new(ruby).args(["-e", DRIVER]).arg(input.path()).output().unwrap();
    let answers = String::from_utf8(output.stdout).unwrap();
    assert_eq!(answers.lines().count(), cases.len(), "{}", String::from_utf8_lossy(&output.stderr));
    if env::var_os("DIFFERENTIAL_RECORD").is_some() {
        return fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tests/answers.txt"), answers).unwrap();
    }
    let reports: Vec<_> = differences(cases.into_iter(), &answers).into_iter().map(|(_, report)| report).collect();
    assert!(reports.is_empty(), "{} patterns differ:\n{}", reports.len(), reports.join("\n"));
}
