//! Runs Ruby programs, each of which must print exactly the `.out` file beside it, recorded from Ruby 4.0.
//!
//! `CASE=word cargo test --test cases` runs only the programs whose path contains that word.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use std::{env, fs, thread};

use assert_cmd::Command;

/// The programs that allocate little enough to run with a collection after every allocation.
const QUICK: &[&str] = &["tests/cases/language", "tests/cases/kernel", "examples"];
/// These allocate so much that a collection after every allocation would take hours, so they get one in so many.
const HEAVY: &[(&str, u32)] = &[
    ("arrays_every_length.rb", 97),
    ("gc_closures_and_deep_chains.rb", 4999),
    ("gc_identity.rb", 13),
    ("gc_old_to_young.rb", 7),
    ("ivars_many_frozen_copied.rb", 13),
    ("ivars_order_and_removal.rb", 7),
    ("runaway_recursion.rb", 97),
    ("strings_every_length.rb", 97),
    ("strings_shared_and_multibyte.rb", 97),
];
/// Every folder that a test here runs.
const ALL: &[&str] = &["tests/cases", "libraries", "examples", "benches/programs"];

#[test]
fn cases() {
    check(&["tests/cases", "libraries"], &[]);
}

#[test]
fn examples() {
    check(&["examples"], &[]);
}

#[test]
fn quick_set_under_gc_stress() {
    check(QUICK, &["--gc-stress"]);
}

#[test]
#[ignore = "slow; CI runs it"]
fn object_model_and_hard_under_gc_stress() {
    check_each(&["tests/cases/object-model", "tests/cases/hard"], |program| {
        let interval = HEAVY.iter().find(|(name, _)| program.ends_with(name)).map_or(1, |row| row.1);
        vec![format!("--gc-stress={interval}")]
    });
}

#[test]
fn object_model_under_each_switch() {
    let switches =
        ["--size-classes=40", "--size-classes=40,80,160,320", "--no-opt-new", "--no-inline-cache", "--no-shapes"];
    for switch in switches {
        check(&["tests/cases/object-model"], &[switch]);
    }
}

#[test]
#[ignore = "slow without --release"]
fn benchmark_programs() {
    check(&["benches/programs"], &[]);
}

fn check(folders: &[&str], options: &[&str]) {
    check_each(folders, |_| options.iter().map(ToString::to_string).collect());
}

fn check_each(folders: &[&str], options_for: impl Fn(&Path) -> Vec<String> + Sync) {
    let pending = chosen(folders);
    let (pending, failures) = (Mutex::new(pending), Mutex::new(Vec::new()));
    let next = || pending.lock().unwrap().pop();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(program) = next() {
                    let options = options_for(&program);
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
