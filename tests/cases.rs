//! Runs Ruby programs, each of which must print exactly the `.out` file beside it, recorded from Ruby 4.0.
//!
//! `CASE=word cargo test --test cases` runs only the programs whose path contains that word.
//!
//! A line in a program, usually its last, asks for more runs:
//!
//! | Line | Run |
//! |---|---|
//! | `# gc-stress: N` | With a collection after every N allocations, in CI. N is 1 unless that would take too long |
//! | `# switches: all` | Under each switch that changes how objects are made or how methods are found |

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use std::{env, fs, thread};

use assert_cmd::Command;

/// The programs that allocate little enough to run with a collection after every allocation.
const QUICK: &[&str] = &["tests/cases/language", "tests/cases/kernel", "examples"];
/// The folders of cases: the language's and the core's by topic, and each library's own.
const CASES: &[&str] = &["tests/cases", "libraries"];
/// Every folder that a test here runs.
const ALL: &[&str] = &["tests/cases", "libraries", "examples", "benches/programs"];

#[test]
fn cases() {
    check(CASES, &[]);
}

#[test]
fn cases_under_jit_stress() {
    check(CASES, &["--jit-stress"]);
}

#[test]
fn examples() {
    check(&["examples"], &[]);
}

#[test]
fn quick_set_under_gc_stress() {
    check(QUICK, &["--gc-stress"]);
    check(QUICK, &["--gc-stress", "--jit-stress"]);
}

#[test]
#[ignore = "slow; CI runs it"]
fn marked_cases_under_gc_stress() {
    let stress = |program: &Path| Some(format!("--gc-stress={}", marker(program, "gc-stress")?));
    check_each(CASES, |program| Some(vec![stress(program)?]));
    check_each(CASES, |program| Some(vec![stress(program)?, "--jit-stress".into()]));
}

#[test]
fn marked_cases_under_each_switch() {
    let switches =
        ["--size-classes=40", "--size-classes=40,80,160,320", "--no-opt-new", "--no-inline-cache", "--no-shapes"];
    for switch in switches {
        check_each(CASES, |program| marker(program, "switches").map(|_| vec![switch.to_owned()]));
    }
}

#[test]
#[ignore = "slow without --release"]
fn benchmark_programs() {
    check(&["benches/programs"], &[]);
}

fn check(folders: &[&str], options: &[&str]) {
    check_each(folders, |_| Some(options.iter().map(ToString::to_string).collect()));
}

/// The value in the program's line `# name: value`.
fn marker(program: &Path, name: &str) -> Option<String> {
    let (source, start) = (fs::read(program).unwrap(), format!("# {name}: "));
    String::from_utf8_lossy(&source).lines().find_map(|line| line.strip_prefix(&start)).map(str::to_owned)
}

/// Runs each program that `options_for` gives options for.
fn check_each(folders: &[&str], options_for: impl Fn(&Path) -> Option<Vec<String>> + Sync) {
    let pending = chosen(folders);
    let (pending, failures) = (Mutex::new(pending), Mutex::new(Vec::new()));
    let next = || pending.lock().unwrap().pop();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(program) = next() {
                    let Some(options) = options_for(&program) else { continue };
                    if let Err(why) = run(&program, &options) {
                        failures.lock().unwrap().push(format!("{} {options:?}: {why}", program.display()));
                    }
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

/// The programs in `folders` that `CASE` picks.
fn chosen(folders: &[&str]) -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let word = env::var("CASE").unwrap_or_default();
    let pick = |folders: &[&str]| -> Vec<PathBuf> {
        let all: Vec<_> = folders.iter().flat_map(|folder| programs(&root.join(folder))).collect();
        assert!(!all.is_empty(), "no programs in {folders:?}");
        all.into_iter().filter(|path| path.strip_prefix(root).unwrap().to_string_lossy().contains(&word)).collect()
    };
    assert!(!pick(ALL).is_empty(), "CASE={word} matches no program");
    pick(folders)
}

/// Every `.rb` file under `folder`, but for those that programs load: their `fixtures`, and a library's `lib`.
fn programs(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("fixtures") && !path.ends_with("lib") {
            found.extend(programs(&path));
        } else if path.extension().is_some_and(|extension| extension == "rb") {
            found.push(path);
        }
    }
    found
}

fn run(program: &Path, options: &[String]) -> Result<(), String> {
    let expected = fs::read(program.with_extension("out")).map_err(|error| format!("no .out file: {error}"))?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_inlay"));
    command.current_dir(program.parent().unwrap()).args(options).arg(program.file_name().unwrap());
    let output = command.timeout(Duration::from_secs(300)).output().map_err(|error| error.to_string())?;
    if !output.status.success() {
        return Err(format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr)));
    }
    if output.stdout == expected { Ok(()) } else { Err(first_difference(&expected, &output.stdout)) }
}

fn first_difference(expected: &[u8], actual: &[u8]) -> String {
    let (expected, actual) = (String::from_utf8_lossy(expected), String::from_utf8_lossy(actual));
    let same = expected.lines().zip(actual.lines()).take_while(|(left, right)| left == right).count();
    format!("line {}: expected {:?}, got {:?}", same + 1, expected.lines().nth(same), actual.lines().nth(same))
}
