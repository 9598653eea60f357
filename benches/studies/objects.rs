//! Objects: `new` with and without `opt_new`, and whole programs with and without shapes.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use inlay::Vm;
use inlay_study::{Report, Study, time};

use crate::{SWITCH, Snippet, on_and_off};

/// The share of its usual work that a program does.
const SCALE: &str = "0.04";

pub fn parameters(study: &mut Study) -> Report {
    let columns = ["Parameters", "Positional", "Without", "Speed-up", "Keywords", "Without", "Speed-up"];
    let mut report =
        Report::new("Nanoseconds for `new` with an empty `initialize`, with `opt_new` and without", columns);
    for count in 0..=8 {
        let list = |item: fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(", ");
        let positional = ("new_positional", list(|index| format!("p{index}")), list(|index| index.to_string()));
        let keywords = ("new_keywords", list(|index| format!("p{index}:")), list(|index| format!("p{index}: {index}")));
        let cells = [positional, keywords].map(|(group, parameters, arguments)| {
            let definitions = format!("class Subject; def initialize({parameters}); end; end");
            let snippet = Snippet { definitions: &definitions, locals: "", body: &format!("Subject.new({arguments})") };
            on_and_off(SWITCH.map(|(state, on)| {
                snippet.measure(study, group, &format!("{state}/{count}"), || Vm::builder().opt_new(on))
            }))
        });
        report.row(count, cells.into_iter().flatten());
    }
    report
}

pub fn shapes(study: &mut Study) -> Report {
    let title = format!("Milliseconds for a program at scale {SCALE}");
    let mut report = Report::new(&title, ["Program", "Shapes", "Sparse tables", "Speed-up"]);
    for path in programs().expect("the programs can be listed") {
        let name = path.file_stem().unwrap_or_default().display();
        let source = &fs::read_to_string(&path).expect("the program can be read");
        let times = SWITCH.map(|(state, on)| {
            let prepare = || move |rounds| (0..rounds).map(|_| run_program(source, on)).sum();
            study.measure("shapes", &format!("{state}/{name}"), prepare).map(|nanoseconds| nanoseconds / 1e6)
        });
        report.row(name, on_and_off(times));
    }
    report
}

fn programs() -> io::Result<Vec<PathBuf>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/programs/calls");
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "rb"));
    paths.sort();
    Ok(paths)
}

/// Times `source` in a new VM, whose start is left out.
fn run_program(source: &str, shapes: bool) -> Duration {
    let mut vm = Vm::builder().shapes(shapes).jit(false).stdout(io::sink()).build().expect("the settings are valid");
    vm.eval::<()>(&format!("ARGV.replace(['{SCALE}']); nil")).expect("ARGV can be set");
    time(|| vm.eval::<()>(source).expect("the program runs"))
}
