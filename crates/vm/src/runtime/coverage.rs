//! The counts that `Coverage` reports.

use std::collections::BTreeMap;

use inlay_compiler::{Covering, Point, Role};

use super::eval::EvalSource;
use super::limits::memory::Claim;
use crate::class::{Cx, Result};
use crate::object::MethodEntry;

/// One source that was compiled while coverage was set up.
pub struct CoveredSource {
    pub file: String,
    pub last_line: i32,
    pub is_eval: bool,
    pub points: Vec<Point>,
    /// One for each point.
    pub counts: Vec<u64>,
    _claim: Claim,
}

/// A VM's [`state`](Cx::state).
#[derive(Default)]
pub struct Coverage {
    /// What is counted in the sources that are compiled from here on.
    pub wanted: Covering,
    pub covers_evals: bool,
    pub is_running: bool,
    /// By their numbers, which are never used again: code outlives the measurement that it was compiled for.
    pub sources: BTreeMap<i32, CoveredSource>,
    /// The points of lines, in the order in which each was first reached.
    pub first_visits: Vec<(i32, usize)>,
    last_unit: i32,
}

impl<'s> Cx<'s> {
    /// What is to be counted in the next source.
    pub(super) fn covering_for(&self, role: Role<'_>) -> Covering {
        let coverage = self.state::<Coverage>();
        let is_covered =
            matches!(role, Role::Required) || (matches!(role, Role::Eval([_, ..])) && coverage.covers_evals);
        let is_wanted = coverage.wanted != Covering::default();
        if is_covered && is_wanted {
            Covering { unit: coverage.last_unit + 1, ..coverage.wanted }
        } else {
            Covering::default()
        }
    }

    pub(super) fn add_covered(&self, source: EvalSource<'_>, role: Role<'_>, points: Vec<Point>) -> Result<()> {
        let _claim = Claim::new(self, source.file.len() + points.len() * (size_of::<Point>() + 32))?;
        let lines = source.text.split_inclusive(|&byte| byte == b'\n').count() as i32;
        let (file, last_line) = (source.file.to_owned(), source.line.saturating_add(lines - 1));
        let (is_eval, counts) = (matches!(role, Role::Eval(_)), vec![0; points.len()]);
        let coverage = &mut *self.state::<Coverage>();
        coverage.last_unit += 1;
        coverage.sources.insert(coverage.last_unit, CoveredSource { file, last_line, is_eval, points, counts, _claim });
        Ok(())
    }

    /// The lines that would be counted in a file.
    pub fn counted_lines(&self, source: EvalSource<'_>) -> Result<Vec<i32>> {
        let _tree = self.pay_to_compile(source.text)?;
        let compiled =
            self.compile_covering(source, Role::Required, Covering { lines: true, ..Covering::default() })?;
        Ok(compiled.points.iter().map(|point| point.span[0]).collect())
    }

    /// Counts a point that the calling script has reached. If that is the start of a method, this gives the method.
    pub fn cover(&self, unit: i32, point: usize) -> Option<MethodEntry<'s>> {
        let Coverage { is_running: true, sources, first_visits, .. } = &mut *self.state::<Coverage>() else {
            return None;
        };
        let source = sources.get_mut(&unit)?;
        let (kind, count) = (source.points.get(point)?.kind, &mut source.counts[point]);
        *count += 1;
        match kind {
            "line" if *count == 1 => first_visits.push((unit, point)),
            "def" | "block" => {
                let method = self.vm().stack.script_frame()?.method()?;
                return Some(self.pinned(MethodEntry::wrap(method.object())));
            }
            _ => {}
        }
        None
    }
}
