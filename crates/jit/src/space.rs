//! The code space: compiles graphs, and packs their code into chunks of executable memory.

use std::ops::Range;

use crate::allocate::allocate;
use crate::graph::Graph;
use crate::pages::{PAGE, Pages};
use crate::plan::Plan;
use crate::x64::stubs::{self, Stubs};
use crate::x64::{Code, emit};
use crate::{ExitHandler, Function, Refusal};

const CHUNK_BYTES: usize = 1 << 20;

/// Pages with their own copy of the stubs, so that a 32-bit call always reaches those.
struct Chunk {
    pages: Pages,
    stubs: Stubs,
    /// In order of address. No two touch.
    free: Vec<Range<usize>>,
    /// The end of the pages that have been written.
    written_until: usize,
}

/// The memory of compiled functions, all of which is given back on drop.
pub struct CodeSpace {
    on_exit: ExitHandler,
    chunks: Vec<Chunk>,
}

impl CodeSpace {
    /// `None` where the system refuses executable memory, and on any target but Linux on x86-64.
    pub fn new(on_exit: ExitHandler) -> Option<CodeSpace> {
        Some(CodeSpace { on_exit, chunks: vec![Chunk::new(0, on_exit)?] })
    }

    /// The memory of the pages that hold code or have held some.
    pub fn bytes(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.written_until - chunk.pages.start).sum()
    }

    /// Compiles `graph`. After a refusal, the functions that were compiled before still run.
    ///
    /// # Panics
    ///
    /// It may, if the graph breaks a rule that its types state.
    pub fn compile(&mut self, graph: &Graph) -> Result<Function, Refusal> {
        let plan = Plan::new(graph)?;
        let (code, tables) = emit(&plan, &allocate(&plan)?)?;
        let entry = self.install(&code).ok_or(Refusal::NoMemory)?;
        Ok(Function { entry, code_bytes: code.size(), tables })
    }

    /// Lets later functions have the memory of `function`.
    ///
    /// # Safety
    ///
    /// It is from this space, has no activation, and is not entered or called again.
    pub unsafe fn free(&mut self, function: Function) {
        let holds = |chunk: &&mut Chunk| function.entry.wrapping_sub(chunk.pages.start) < chunk.pages.size;
        let chunk = self.chunks.iter_mut().find(holds).expect("the function is from this space");
        chunk.release(function.entry..function.entry + function.code_bytes.next_multiple_of(Code::ALIGNMENT));
    }

    /// Runs the function at `entry`, and gives what it returns, or what the exit handler does.
    ///
    /// # Safety
    ///
    /// As for [`enter`].
    #[inline]
    pub unsafe fn enter(&self, entry: usize, context: *mut u8, frame: *mut u8, arguments: [u64; 4]) -> u64 {
        // SAFETY: the caller promises the same.
        unsafe { enter(entry, context, frame, arguments) }
    }

    fn install(&mut self, code: &Code) -> Option<usize> {
        let size = code.size().next_multiple_of(Code::ALIGNMENT);
        if let Some((chunk, hole)) =
            self.chunks.iter_mut().find_map(|chunk| chunk.find_hole(size).map(|hole| (chunk, hole)))
        {
            return chunk.install(hole, code);
        }
        let mut chunk = Chunk::new(size, self.on_exit)?;
        let entry = chunk.install(0, code)?;
        self.chunks.push(chunk);
        Some(entry)
    }
}

/// [`CodeSpace::enter`] without a borrow of the space, for code that calls something that compiles or frees.
///
/// # Safety
///
/// `entry` is that of a function that stays in its space until this returns. What its graph does is sound with this
/// context, frame and arguments, nothing that it calls unwinds, and the stack has room for 4 KiB beside what those
/// calls need.
#[inline]
pub unsafe fn enter(entry: usize, context: *mut u8, frame: *mut u8, arguments: [u64; 4]) -> u64 {
    // SAFETY: the caller promises the same.
    unsafe { stubs::enter(entry, context, frame, arguments) }
}

impl Chunk {
    /// A chunk with room for at least `size` bytes of code.
    fn new(size: usize, on_exit: ExitHandler) -> Option<Chunk> {
        let mut pages = Pages::reserve((size + PAGE).next_multiple_of(CHUNK_BYTES))?;
        let (stubs, code) = Stubs::assemble(pages.start, on_exit);
        pages.write(pages.start, &code)?;
        let rest = pages.start + code.len().next_multiple_of(Code::ALIGNMENT)..pages.start + pages.size;
        Some(Chunk { written_until: pages.start + PAGE, pages, stubs, free: vec![rest] })
    }

    fn find_hole(&self, size: usize) -> Option<usize> {
        self.free.iter().position(|hole| hole.len() >= size)
    }

    fn install(&mut self, hole: usize, code: &Code) -> Option<usize> {
        let entry = self.free[hole].start;
        self.pages.write(entry, &code.link(entry, &self.stubs))?;
        let end = entry + code.size().next_multiple_of(Code::ALIGNMENT);
        self.written_until = self.written_until.max(end.next_multiple_of(PAGE));
        self.free[hole].start = end;
        if self.free[hole].is_empty() {
            self.free.remove(hole);
        }
        Some(entry)
    }

    fn release(&mut self, mut range: Range<usize>) {
        let index = self.free.partition_point(|hole| hole.start < range.start);
        if self.free.get(index).is_some_and(|next| next.start == range.end) {
            range.end = self.free.remove(index).end;
        }
        match self.free[..index].last_mut() {
            Some(previous) if previous.end == range.start => previous.end = range.end,
            _ => self.free.insert(index, range),
        }
    }
}
