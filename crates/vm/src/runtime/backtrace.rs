//! Backtraces: recorded as positions when an exception is raised, and turned into text only when they are read.

use inlay_compiler::{CodeKind, is_built_in_file};
use smallvec::SmallVec;

use super::backtrace_line::{Label, Location, TraceLine};
use super::vm::Vm;
use crate::class::{Cx, Method, Place, Visibility};
use crate::code::{Flags, Frame, Stack};
use crate::known;
use crate::object::{Array, Func, Gc};
use crate::value::{Raw, Value};

/// A trace has three values for each frame: its func if it is a script's, the method or func that it is in, and its
/// position with the number of blocks around it.
const STRIDE: usize = 3;

impl Frame {
    /// Whether backtraces leave the frame out: the core library's blocks and internal methods are not Ruby's.
    pub(super) fn is_hidden(&self) -> bool {
        let is_internal =
            |method: Gc<Method>| method.visibility == Visibility::Internal && method.name == method.original_name;
        !self.is_script() && (self.has(Flags::BLOCK) || self.method().is_none_or(is_internal))
    }

    #[inline]
    pub(super) fn label(&self) -> Label {
        if !self.is_script() {
            return Label { context: self.method().map_or(Raw::NIL, Gc::value), blocks: 0 };
        }
        let blocks = self.chain().filter(|scope| scope.func().code().kind == CodeKind::Block).count() as u32;
        Label { context: self.home().method().map_or(self.home().func().value(), Gc::value), blocks }
    }

    fn trace_entry(&self) -> [Raw; STRIDE] {
        let Label { context, blocks } = self.label();
        if !self.is_script() {
            return [Raw::NIL, context, Raw::int(0)];
        }
        // A frame whose arguments were wrong has not begun, and is shown at its first line.
        let position = if self.has_begun() { self.position() as u32 } else { u32::MAX };
        [self.func().value(), context, Raw::int(i64::from(blocks) << 32 | i64::from(position))]
    }
}

/// The entries of all frames but the innermost `skip`, up to the first that gives a place to `least` of them or more.
#[inline]
fn entries_of(stack: &Stack, skip: usize, least: usize) -> SmallVec<[[Raw; STRIDE]; 16]> {
    let mut entries = SmallVec::new();
    // Ruby tells a tracer of a built-in method's call before that has a frame, and of its return after.
    let traced = stack
        .event
        .get()
        .filter(|event| event.is_of_builtin())
        .map_or(std::ptr::null(), |event| event.frame.wrapping_add(1));
    for frame in stack.frames().skip(skip).filter(|&frame| !frame.is_hidden() && !std::ptr::eq(frame, traced)) {
        entries.push(frame.trace_entry());
        // Lines of built-in code take their place from a script's frame further out.
        if entries.len() >= least && frame.is_user_code() {
            break;
        }
    }
    entries
}

/// The lines of a trace, innermost first.
fn lines_of(trace: &[Raw]) -> Vec<TraceLine<'static>> {
    let (mut lines, mut place) = (Vec::with_capacity(trace.len() / STRIDE), None);
    // From the outermost, since a built-in method or library is shown at the line that called it.
    for entry in trace.chunks_exact(STRIDE).rev() {
        let numbers = entry[2].as_int().unwrap_or(0);
        let func = entry[0].cast::<Func>().filter(|func| place.is_none() || !is_built_in_file(&func.code().file));
        place = func.map(|func| (func, numbers as u32)).or(place);
        let label = Label { context: entry[1], blocks: (numbers >> 32) as u32 };
        lines.extend(place.map(|(func, position)| TraceLine::new(func, position, label)));
    }
    lines.reverse();
    lines
}

impl Vm {
    pub(crate) fn capture_trace(&self, skip: usize) -> Array<'static> {
        self.trace_of(&self.stack, skip)
    }

    pub(crate) fn trace_of(&self, stack: &Stack, skip: usize) -> Array<'static> {
        self.hidden_array(entries_of(stack, skip, usize::MAX).as_flattened())
    }

    pub(crate) fn locations(&self, trace: &[Raw]) -> Vec<Location> {
        lines_of(trace).iter().map(|line| line.location_in(self)).collect()
    }

    /// Where the nearest script is.
    pub(crate) fn script_place(&self) -> Option<Place> {
        let frame = self.stack.script_frame()?;
        Some(Place { file: self.intern(&frame.func().code().file).ok()?, line: frame.line() })
    }
}

impl<'s> Cx<'s> {
    /// The lines of a trace, pinned.
    pub(crate) fn trace_lines(&self, trace: &[Raw]) -> Vec<TraceLine<'s>> {
        trace.iter().for_each(|&part| _ = self.keep(part));
        lines_of(trace)
    }

    /// The start of the backtrace, from the caller of the running native method.
    pub fn backtrace(&self, most_lines: usize) -> Vec<TraceLine<'s>> {
        let entries = entries_of(&self.vm().stack, 1, most_lines);
        let mut lines = self.trace_lines(entries.as_flattened());
        lines.truncate(most_lines);
        lines
    }

    /// Where an exception was raised, if it has been.
    pub fn exception_trace(&self, exception: Value<'_>) -> Option<Vec<TraceLine<'s>>> {
        let trace = self.vm().ivar(exception.raw(), known!("%trace"))?.as_array()?;
        Some(self.trace_lines(trace.as_slice()))
    }

    /// The same as text, for the host.
    pub fn exception_backtrace(&self, exception: Value<'_>) -> Option<Vec<Location>> {
        let trace = self.vm().ivar(exception.raw(), known!("%trace"))?.as_array()?;
        Some(self.vm().locations(trace.as_slice()))
    }

    /// The file and line that the nearest script is at.
    pub fn caller_position(&self) -> Option<(String, i32)> {
        let frame = self.vm().stack.script_frame()?;
        Some((String::from_utf8_lossy(&frame.func().code().file).into_owned(), frame.line()))
    }
}
