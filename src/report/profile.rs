//! `--profile`: a flame graph that grows downward, and a table of the methods that took the most.
//!
//! The page is whole without its script, which only zooms and searches. Names reach it as escaped text alone.

use std::cmp::Reverse;
use std::time::Duration;

use inlay::Activity;
use inlay::internal::{SampledFrame, Samples, Split};

use super::html::{escape, page};
use super::{count, duration, percent};

const MOST_ROWS: usize = 30;
/// The widest boxes are drawn, up to this many.
const MOST_BOXES: usize = 30_000;

pub fn render(samples: &Samples, program: &str) -> String {
    let tree = Tree::of(samples);
    let body = if samples.count == 0 {
        "<p>The program ended before a sample was taken.</p>\n".to_owned()
    } else {
        format!("{}{}{}<script>\n{}</script>\n", tree.summary(), tree.graph(), tree.table(), include_str!("profile.js"))
    };
    page(&format!("Profile of {program}"), include_str!("profile.css"), &body)
}

/// The samples, with what is worked out for each node.
struct Tree<'a> {
    samples: &'a Samples,
    /// With the time of all that it called.
    totals: Vec<Split>,
    /// The longest first.
    callees: Vec<Vec<usize>>,
}

fn class_of(activity: Activity) -> &'static str {
    activity.name().split(' ').next().unwrap_or_default()
}

/// The activities that took any time, with that time.
fn parts(split: Split) -> impl Iterator<Item = (Activity, Duration)> {
    Activity::ALL.into_iter().map(move |activity| (activity, split.of(activity))).filter(|part| !part.1.is_zero())
}

/// Every file has the same label, so the name of each is added.
fn label_of(frame: &SampledFrame) -> String {
    match frame.file.rsplit('/').next() {
        Some(name) if frame.label.ends_with("<top (required)>") => format!("{} {name}", frame.label),
        _ => frame.label.clone(),
    }
}

fn place_of(frame: &SampledFrame) -> String {
    if frame.file.is_empty() { "built in".to_owned() } else { format!("{}:{}", frame.file, frame.line) }
}

/// A bar of the activities side by side, whose full width stands for `whole`.
fn bar(split: Split, whole: Duration) -> String {
    let cells = parts(split).map(|(activity, time)| {
        let width = percent(time.div_duration_f64(whole));
        format!(
            "<i class={} style='width:{width}' title='{}: {}'></i>",
            class_of(activity),
            activity.name(),
            duration(time)
        )
    });
    format!("<div class=split>{}</div>", cells.collect::<String>())
}

impl<'a> Tree<'a> {
    fn of(samples: &'a Samples) -> Tree<'a> {
        let mut totals: Vec<Split> = samples.nodes.iter().map(|node| node.own_time).collect();
        let mut callees = vec![Vec::new(); totals.len()];
        for (index, node) in samples.nodes.iter().enumerate().skip(1).rev() {
            let total = totals[index];
            totals[node.caller] += total;
            callees[node.caller].push(index);
        }
        callees.iter_mut().for_each(|list| list.sort_by_key(|&callee| Reverse(totals[callee].total())));
        Tree { samples, totals, callees }
    }

    fn share(&self, time: Duration) -> f64 {
        time.div_duration_f64(self.totals[0].total())
    }

    fn amount(&self, time: Duration) -> String {
        format!("{} ({})", duration(time), percent(self.share(time)))
    }

    fn summary(&self) -> String {
        let whole = self.totals[0];
        let legend = parts(whole).map(|(activity, time)| {
            format!(
                "<span><i class={}></i> {} <b>{}</b></span>",
                class_of(activity),
                activity.name(),
                self.amount(time)
            )
        });
        format!(
            "<p>{} samples over {} of wall time.</p>\n{}\n<p class=legend>{}</p>\n",
            count(self.samples.count),
            duration(whole.total()),
            bar(whole, whole.total()),
            legend.collect::<String>()
        )
    }

    fn graph(&self) -> String {
        let mut widths: Vec<Duration> = self.totals.iter().map(Split::total).collect();
        widths.sort_unstable_by_key(|&width| Reverse(width));
        let too_narrow = widths.get(MOST_BOXES).copied().unwrap_or_default();
        let (mut boxes, mut deepest) = (String::new(), 0);
        let mut pending = vec![(0, 0, Duration::ZERO)];
        while let Some((node, depth, mut start)) = pending.pop() {
            boxes += &self.frame_box(node, depth, start);
            for (activity, time) in parts(self.samples.nodes[node].own_time) {
                let title = format!("{}: {}", activity.name(), self.amount(time));
                boxes += &self.any_box(class_of(activity), depth + 1, [start, time], &title, activity.name());
                start += time;
            }
            for &callee in self.callees[node].iter().filter(|&&callee| self.totals[callee].total() > too_narrow) {
                pending.push((callee, depth + 1, start));
                start += self.totals[callee].total();
            }
            deepest = deepest.max(depth + 1);
        }
        format!(
            "<h2>Calls</h2>\n<p>A grey box is a method or a block, as wide as its time. Under it are what it called and, \
             in colour, its own work. Click a box to zoom in, and one above it to zoom out.</p>\n\
             <p><input id=search type=search placeholder='Find a method or a file' aria-label=Find> <span id=found></span></p>\n\
             <div id=view><div id=graph style='--rows:{}'>\n{boxes}</div></div>\n",
            deepest + 1
        )
    }

    fn frame_box(&self, node: usize, depth: usize, start: Duration) -> String {
        let (frame, total) = (&self.samples.frames[self.samples.nodes[node].frame], self.totals[node]);
        let split = parts(total).map(|(activity, time)| format!("\n{}: {}", activity.name(), duration(time)));
        let (label, place) =
            if node == 0 { ("all".to_owned(), String::new()) } else { (label_of(frame), place_of(frame) + "\n") };
        let title = format!("{label}\n{place}{}{}", self.amount(total.total()), split.collect::<String>());
        self.any_box("frame", depth, [start, total.total()], &title, &label)
    }

    fn any_box(&self, class: &str, depth: usize, [start, time]: [Duration; 2], title: &str, label: &str) -> String {
        let (x, width, title, label) = (self.share(start), self.share(time), escape(title), escape(label));
        format!("<div class={class} style='--x:{x:.7};--w:{width:.7};--y:{depth}' title='{title}'>{label}</div>\n")
    }

    fn table(&self) -> String {
        let mut own = vec![Split::default(); self.samples.frames.len()];
        self.samples.nodes.iter().for_each(|node| own[node.frame] += node.own_time);
        let mut rows: Vec<_> =
            self.samples.frames.iter().zip(own).skip(1).filter(|row| !row.1.total().is_zero()).collect();
        rows.sort_by_key(|row| Reverse(row.1.total()));
        let longest = rows.first().map_or(Duration::ZERO, |row| row.1.total());
        let rows = rows.into_iter().take(MOST_ROWS).map(|(frame, split)| {
            format!(
                "<tr><td class=name>{}<br><small>{}</small><td>{}<td>{}<td>{}\n",
                escape(&label_of(frame)),
                escape(&place_of(frame)),
                duration(split.total()),
                percent(self.share(split.total())),
                bar(split, longest)
            )
        });
        format!(
            "<h2>Methods that took the most</h2>\n<p>Their own work, wherever they were called from.</p>\n\
             <table><tr><th class=name>Method<th>Time<th>Share<th>\n{}</table>\n",
            rows.collect::<String>()
        )
    }
}
