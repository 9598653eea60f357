//! `--heap-report`: one self-contained page, with no script and nothing to fetch.

use inlay::internal::record::{PauseKind, Report};

use super::html::{escape, page};
use super::{bytes, class_rows, count, duration, pause_summary, percent, share};

/// A size class with more pages than this shows several in each cell.
const MOST_CELLS: usize = 480;
const MOST_CLASSES: usize = 20;

/// The plotting area of a chart, which has margins for its labels.
const WIDTH: f64 = 900.0;
const HEIGHT: f64 = 180.0;

pub fn render(report: &Report, program: &str) -> String {
    let body = format!(
        "<p>{} objects allocated in {}. Pages, sizes and classes show the heap at about its fullest, {} in, with the \
         garbage that it then held.</p>\n{}{}{}{}",
        count(report.heap.allocated_objects),
        duration(report.elapsed),
        duration(report.fullest.at),
        pages(report),
        sizes(report),
        pauses(report),
        classes(report),
    );
    page(&format!("Heap of {program}"), "", &body)
}

fn pages(report: &Report) -> String {
    let rows = class_rows(report).into_iter().filter(|row| !row.pages.is_empty()).map(|mut row| {
        row.pages.sort_unstable_by(|a, b| b.cmp(a));
        let cells = row.pages.chunks(row.pages.len().div_ceil(MOST_CELLS)).map(|pages| {
            let (objects, slots) =
                pages.iter().fold((0, 0), |sum, page| (sum.0 + page.0 as u64, sum.1 + page.1 as u64));
            format!("<i style='--full:{}'></i>", percent(share(objects, slots)))
        });
        let (cells, pages): (String, _) = (cells.collect(), count(row.pages.len() as u64));
        format!(
            "<tr><td>{} B<td>{pages}<td>{}<td><div class=pages>{cells}</div>\n",
            row.class.slot_bytes,
            percent(row.fullness())
        )
    });
    format!(
        "<h2>Pages</h2>\n<p>A cell is a 16 KiB page, filled as far as its slots are. Past {MOST_CELLS} pages, a cell \
         is several.</p>\n<table><tr><th>Slot<th>Pages<th>Full<th>Map\n{}</table>\n",
        rows.collect::<String>()
    )
}

/// An SVG with `marks` drawn from the origin at its lower left, `top` on its vertical axis, and `ticks` along the other.
fn chart(label: &str, marks: &str, top: &str, ticks: &[(f64, String)]) -> String {
    let ticks: String =
        ticks.iter().map(|(x, text)| format!("<text x={x:.1} y=16 text-anchor=middle>{text}</text>")).collect();
    format!(
        "<svg viewBox='-75 -{} {} {}' role=img aria-label='{label}'><path class=axis d='M0 -{HEIGHT}V0H{WIDTH}'/>\
         <text x=-6 y=-{} text-anchor=end>{top}</text><text x=-6 text-anchor=end>0</text>{ticks}\n{marks}</svg>\n",
        HEIGHT + 10.0,
        WIDTH + 115.0,
        HEIGHT + 34.0,
        HEIGHT - 8.0,
    )
}

/// A bar that stands on `base`, with a tooltip.
fn bar(class: &str, [x, width]: [f64; 2], [base, height]: [f64; 2], title: &str) -> String {
    let y = -base - height;
    format!("<rect class={class} x={x:.2} y={y:.2} width={width:.2} height={height:.2}><title>{title}</title></rect>\n")
}

fn sizes(report: &Report) -> String {
    // For each size asked for, the objects, and the bytes of the slots that they were given.
    let by_size = report.fullest.sizes.chunk_by(|a, b| a.used_bytes == b.used_bytes).map(|group| {
        let (objects, given) =
            group.iter().fold((0, 0), |sum, size| (sum.0 + size.objects, sum.1 + size.objects * size.slot_bytes));
        (group[0].used_bytes, objects, given)
    });
    let by_size: Vec<_> = by_size.collect();
    let (asked, given) =
        by_size.iter().fold((0, 0), |sum, &(size, objects, given)| (sum.0 + size * objects, sum.1 + given));
    let (widest, tallest) =
        by_size.iter().fold((16, 1), |most, &(size, _, given)| (size.max(most.0), given.max(most.1)));
    let step = WIDTH / (widest + 1) as f64;
    let height = |size: usize| HEIGHT * share(size as u64, tallest as u64);
    let marks = by_size.iter().map(|&(size, objects, given)| {
        let (place, used) = ([(size as f64 - 0.5) * step, step], size * objects);
        let title =
            format!("{} objects of {size} B: {} in {} of slots", count(objects as u64), bytes(used), bytes(given));
        bar("used", place, [0.0, height(used)], &title)
            + &bar("waste", place, [height(used), height(given - used)], &title)
    });
    let mut ticks: Vec<_> = report
        .size_classes
        .iter()
        .map(|class| (class.slot_bytes as f64 * step, class.slot_bytes.to_string()))
        .collect();
    ticks.retain(|tick| tick.0 <= WIDTH);
    ticks.dedup_by(|next, kept| next.0 - kept.0 < 26.0);
    format!(
        "<h2>Sizes asked for, and slots given</h2>\n<p>Bytes by the size of the object, with slot sizes along the axis. \
         Objects <b class=used>use</b> {} of {} of slots, and <b class=waste>waste</b> {}.</p>\n{}",
        bytes(asked),
        bytes(given),
        percent(share((given - asked) as u64, given as u64)),
        chart("Bytes used and wasted by object size", &marks.collect::<String>(), &bytes(tallest), &ticks)
    )
}

fn pauses(report: &Report) -> String {
    let Some(longest) = report.pauses.iter().map(|pause| pause.length).max() else {
        return "<h2>Pauses</h2>\n<p>The collector never ran.</p>\n".to_owned();
    };
    let column = |at: std::time::Duration| (WIDTH / 2.0 * at.div_duration_f64(report.elapsed)) as u32;
    // Of the pauses that would be drawn over each other, the longest stands for all.
    let columns = report.pauses.chunk_by(|a, b| column(a.at) == column(b.at));
    let marks = columns.filter_map(|pauses| pauses.iter().max_by_key(|pause| pause.length)).map(|pause| {
        let class = match pause.kind {
            PauseKind::Minor => "minor",
            PauseKind::Major => "major",
            PauseKind::Compaction => "compaction",
        };
        let title = format!("{class}: {} at {}", duration(pause.length), duration(pause.at));
        bar(
            class,
            [2.0 * f64::from(column(pause.at)), 2.0],
            [0.0, HEIGHT * pause.length.div_duration_f64(longest)],
            &title,
        )
    });
    let ticks = [0.25, 0.5, 0.75, 1.0].map(|part| (WIDTH * part, duration(report.elapsed.mul_f64(part))));
    format!(
        "<h2>Pauses</h2>\n<p>{}. Each is a <b class=minor>minor collection</b>, a <b class=major>step of a major one</b> \
         or a <b class=compaction>compaction</b>.</p>\n{}",
        pause_summary(report),
        chart("Pauses over time", &marks.collect::<String>(), &duration(longest), &ticks)
    )
}

fn classes(report: &Report) -> String {
    let most = report.fullest.classes.first().map_or(0, |class| class.bytes as u64);
    let rows = report.fullest.classes.iter().take(MOST_CLASSES).map(|class| {
        format!(
            "<tr><td class=name>{}<td>{}<td>{}<td><div class=bar style='width:{}'></div>\n",
            escape(&class.name),
            count(class.objects as u64),
            bytes(class.bytes),
            percent(share(class.bytes as u64, most))
        )
    });
    format!(
        "<h2>Classes that hold the most</h2>\n<p>Their slots, and what they own outside the heap.</p>\n\
         <table><tr><th class=name>Class<th>Objects<th>Bytes<th>\n{}</table>\n",
        rows.collect::<String>()
    )
}
