//! Variable-width strings: the default size classes beside CRuby's pools and fixed 40-byte slots.

use inlay::Vm;
use inlay_study::{Cell, Report, Study};

use crate::Snippet;

const WIDTHS: [usize; 6] = [16, 48, 71, 161, 302, 600];

/// Each method with its group's name and a call. `text` and `twin` are equal, and do not share their bytes.
const METHODS: [(&str, &str, &str); 3] = [
    ("==", "string_equal", "text == twin"),
    ("*", "string_times", "letter * width"),
    ("[]=", "string_store", "text[width / 2] = letter"),
];

const HEAPS: [(&str, Option<&[usize]>); 3] =
    [("default", None), ("pools", Some(&[40, 80, 160, 320])), ("fixed", Some(&[40]))];

pub fn widths(study: &mut Study) -> Report {
    let columns = ["Method, bytes", "Default", "CRuby's pools", "Fixed 40", "Default's speed-up", "Pools' speed-up"];
    let mut report = Report::new("Nanoseconds for a String method, and speed-ups over fixed width", columns);
    for (method, group, body) in METHODS {
        for width in WIDTHS {
            let locals = format!("width = {width}; letter = 'a'; text = letter * width; twin = letter * width");
            let snippet = Snippet { definitions: "", locals: &locals, body };
            let times @ [default, pools, fixed] = HEAPS.map(|(heap, sizes)| {
                let builder = || sizes.map_or_else(Vm::builder, |sizes| Vm::builder().size_classes(sizes));
                snippet.measure(study, group, &format!("{heap}/{width}"), builder)
            });
            let ratios = [Cell::ratio(fixed, default), Cell::ratio(fixed, pools)];
            report.row(format!("`{method}`, {width}"), times.map(Cell::Number).into_iter().chain(ratios));
        }
    }
    report
}
