//! Backtraces: recorded as positions when an exception is raised, and turned into text only when they are read.

use inlay_compiler::CodeKind;

use super::vm::Vm;
use crate::class::{Cx, Method, Place, Visibility};
use crate::code::{Flags, Frame, Stack};
use crate::known;
use crate::object::{Array, Func, Gc};
use crate::value::{Raw, Value};

/// One line of a backtrace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub path: String,
    pub line: i32,
    /// Tells the node from the others on its line: see [`inlay_compiler::node_mark`].
    pub mark: Option<u8>,
    /// Such as `block in Foo#bar`.
    pub label: String,
    /// Such as `bar`.
    pub base_label: String,
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:in '{}'", self.path, self.line, self.label)
    }
}

/// A trace has three values for each frame: its func if it is a script's, the method or func that it is in, and its
/// position with the number of blocks around it.
const STRIDE: usize = 3;

impl Frame {
    /// Whether backtraces leave the frame out: the core library's blocks and internal methods are not Ruby's.
    fn is_hidden(&self) -> bool {
        let is_internal =
            |method: Gc<Method>| method.visibility == Visibility::Internal && method.name == method.original_name;
        !self.is_script() && (self.has(Flags::BLOCK) || self.method().is_none_or(is_internal))
    }

    fn trace_entry(&self) -> [Raw; STRIDE] {
        if !self.is_script() {
            return [Raw::NIL, self.method().map_or(Raw::NIL, Gc::value), Raw::int(0)];
        }
        let blocks = self.chain().filter(|scope| scope.func().code().kind == CodeKind::Block).count();
        let context = self.home().method().map_or(self.home().func().value(), Gc::value);
        // A frame whose arguments were wrong has not begun, and is shown at its first line.
        let position = if self.has_begun() { self.position() as u32 } else { u32::MAX };
        [self.func().value(), context, Raw::int((blocks as i64) << 32 | i64::from(position))]
    }

    fn line(&self) -> i32 {
        self.func().code().lines[self.position()]
    }
}

/// The most bytes of a file's or a method's name. Each line of a backtrace has a copy, outside the heap.
pub(super) const LONGEST_NAME: usize = 4096;

fn is_built_in(file: &[u8]) -> bool {
    file.starts_with(b"<internal:")
}

fn clipped(name: String) -> String {
    if name.len() <= LONGEST_NAME { name } else { name[..name.floor_char_boundary(LONGEST_NAME)].to_owned() }
}

impl Vm {
    pub(crate) fn capture_trace(&self, skip: usize) -> Array<'static> {
        self.trace_of(&self.stack, skip)
    }

    pub(crate) fn trace_of(&self, stack: &Stack, skip: usize) -> Array<'static> {
        let mut entries: smallvec::SmallVec<[[Raw; STRIDE]; 16]> = smallvec::SmallVec::new();
        for frame in stack.frames().skip(skip).filter(|frame| !frame.is_hidden()) {
            entries.push(frame.trace_entry());
        }
        self.hidden_array(entries.as_flattened())
    }

    pub(crate) fn locations(&self, trace: &[Raw]) -> Vec<Location> {
        let mut locations = Vec::new();
        let mut place = None;
        // From the outermost, since a built-in method or library is shown at the line that called it.
        for entry in trace.chunks_exact(STRIDE).rev() {
            let numbers = entry[2].as_int().unwrap_or(0);
            let code = entry[0].cast::<Func>().map(|func| func.code());
            if let Some(code) = code.filter(|code| place.is_none() || !is_built_in(&code.file)) {
                let position = numbers as u32 as usize;
                let line = code.lines.get(position).copied().unwrap_or(code.line);
                place = Some((&code.file, line, code.marks.get(position).copied()));
            }
            let Some((path, line, mark)) = place else { continue };
            let (qualified, base_label) = self.labels(entry[1]);
            let [qualified, base_label] = [qualified, base_label].map(clipped);
            let label = match numbers >> 32 {
                0 => qualified,
                1 => format!("block in {qualified}"),
                levels => format!("block ({levels} levels) in {qualified}"),
            };
            locations.push(Location {
                path: String::from_utf8_lossy(path).into_owned(),
                line,
                mark,
                label,
                base_label,
            });
        }
        locations.reverse();
        locations
    }

    /// Where the nearest script is.
    pub(crate) fn script_place(&self) -> Option<Place> {
        let frame = self.stack.script_frame()?;
        Some(Place { file: self.intern(&frame.func().code().file).ok()?, line: frame.line() })
    }

    /// The name of a method or body, with its class and without.
    fn labels(&self, context: Raw) -> (String, String) {
        let Some(method) = context.cast::<Method>() else {
            let name = context
                .cast::<Func>()
                .map(|func| String::from_utf8_lossy(&func.code().name).into_owned())
                .unwrap_or_default();
            return (name.clone(), name);
        };
        let (name, owner) = (self.sym_text(method.original_name), self.class(method.home));
        let (class, separator) = owner.attached().map_or((Some(owner), '#'), |instance| (instance.cast(), '.'));
        match class.filter(|class| class.has_permanent_name.get()) {
            Some(class) => (format!("{}{separator}{name}", self.class_text(class)), name),
            None => (name.clone(), name),
        }
    }
}

impl Cx<'_> {
    /// The start of the backtrace, from the caller of the running native method.
    pub fn backtrace(&self, most_lines: usize) -> Vec<Location> {
        let mut entries = Vec::new();
        for frame in self.vm().stack.frames().skip(1).filter(|frame| !frame.is_hidden()) {
            entries.push(frame.trace_entry());
            // Lines of built-in code take their place from a script's frame further out.
            if entries.len() >= most_lines && frame.is_script() && !is_built_in(&frame.func().code().file) {
                break;
            }
        }
        let mut locations = self.vm().locations(entries.as_flattened());
        locations.truncate(most_lines);
        locations
    }

    /// Where an exception was raised, if it has been.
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
