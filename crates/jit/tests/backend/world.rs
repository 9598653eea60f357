//! What random programs run in: their memory, the functions that they call, and a log of what those saw.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::collections::HashMap;
use std::rc::Rc;

use inlay_jit::{Activation, Binary, Bump, CodeSpace, End, Function, Op, Rep, Target};

use crate::builder::Builder;

/// Offsets in the memory, which is both context and frame. Its data comes first.
pub const COUNTER: i32 = 256;
pub const ENTRY: i32 = 264;

/// What the log has for the stack pointer, and what a function that exits returns.
pub const STACK: u64 = 0x57ac;
pub const EXITED: u64 = 0xe817;

pub type Memory = [u64; 34];

/// What decides a program and its run.
#[derive(Clone, Debug)]
pub struct Plan {
    pub seed: u64,
    pub size: u32,
    pub words: u32,
    pub floats: u32,
    pub calls: bool,
    /// How often each exit has ended a run. It is then made not to, so that the next run gets further.
    pub taken: HashMap<u32, u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Call(Vec<u64>),
    /// A compiled function was called, with this frame.
    Entered(u64),
    Site {
        number: u32,
        arguments: [u64; 2],
        values: Vec<u64>,
    },
    Exit {
        number: u32,
        values: Vec<u64>,
        result: Option<u64>,
    },
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub events: Vec<Event>,
    pub result: u64,
    pub memory: Memory,
}

struct Run {
    plan: Plan,
    function: Rc<Function>,
    events: Vec<Event>,
    tagged: Vec<Vec<u64>>,
}

thread_local! {
    static MEMORY: UnsafeCell<Memory> = const { UnsafeCell::new([0; 34]) };
    static RUN: RefCell<Option<Run>> = const { RefCell::new(None) };
    static WAS_MISALIGNED: Cell<bool> = const { Cell::new(false) };
}

pub fn mix(first: u64, second: u64) -> u64 {
    let product =
        u128::from(first ^ 0x9e37_79b9_7f4a_7c15) * u128::from(second.wrapping_mul(0xd134_2543_de82_ef95) | 1);
    let folded = (product >> 64) as u64 ^ product as u64 ^ second;
    (folded ^ folded >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31)
}

pub fn address() -> u64 {
    MEMORY.with(|memory| memory.get() as u64)
}

impl Plan {
    pub fn times_taken(&self, number: u32) -> u32 {
        self.taken.get(&number).copied().unwrap_or(0)
    }

    /// Small words and plain floats are common, so that comparisons go both ways.
    fn datum(&self, index: u64) -> u64 {
        let bits = mix(!self.seed, index);
        [bits, bits % 4, (bits as i64 >> 50) as u64, f64::from(bits as i8).to_bits()][(bits >> 20) as usize % 4]
    }

    pub fn arguments(&self) -> [u64; 4] {
        [100, 101, 102, 103].map(|index| self.datum(index))
    }

    pub fn memory(&self, callee: &Function) -> Memory {
        let mut memory = std::array::from_fn(|index| self.datum(index as u64));
        (memory[COUNTER as usize / 8], memory[ENTRY as usize / 8]) = (2, callee.entry() as u64);
        memory
    }

    /// What a site gives after so many events, and whether it is diverted.
    pub fn at_site(&self, number: u32, events: usize) -> (u64, bool) {
        let bits = mix(self.seed ^ u64::from(number), events as u64);
        let may_exit = self.times_taken(number) == 0;
        (if may_exit && bits.is_multiple_of(5) { 0 } else { bits | 1 }, may_exit && bits.is_multiple_of(3))
    }
}

pub fn digest(arguments: &[u64]) -> u64 {
    arguments.iter().fold(1, |sum, &argument| mix(sum, argument))
}

/// Spoils every register that a C function may.
fn scramble() {
    let stack: usize;
    // SAFETY: all that it writes is declared.
    unsafe {
        std::arch::asm!(
            ".irp r, rcx, rdx, rsi, rdi, r8, r9, r10, r11", "mov \\r, -77", ".endr",
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15", "movq xmm\\n, rcx", ".endr",
            "mov rax, rsp", out("rax") stack, clobber_abi("C"),
        );
    }
    WAS_MISALIGNED.set(WAS_MISALIGNED.get() || !stack.is_multiple_of(16));
}

fn with_run<T>(action: impl FnOnce(&mut Run) -> T) -> T {
    let result = RUN.with_borrow_mut(|run| action(run.as_mut().unwrap()));
    scramble();
    result
}

fn called(arguments: &[u64]) -> u64 {
    with_run(|run| run.events.push(Event::Call(arguments.to_vec())));
    digest(arguments)
}

pub extern "C" fn leaf(a: u64, x: f64, b: u64, c: u64, d: u64, y: f64, e: u64, f: u64) -> u64 {
    called(&[a, x.to_bits(), b, c, d, y.to_bits(), e, f])
}

pub extern "C" fn float_leaf(a: u64, x: f64, b: u64, c: u64, d: u64, y: f64, e: u64, f: u64) -> f64 {
    f64::from_bits(leaf(a, x, b, c, d, y, e, f))
}

pub extern "C" fn rare(a: u64, b: u64, c: u64, d: u64) -> u64 {
    called(&[a, b, c, d])
}

pub extern "C" fn float_rare(a: u64, b: u64, c: u64, d: u64) -> f64 {
    f64::from_bits(rare(a, b, c, d))
}

extern "C" fn entered(frame: u64) {
    with_run(|run| run.events.push(Event::Entered(frame)));
}

fn disguise(bits: u64, activation: Activation) -> u64 {
    if bits == activation.0 as u64 { STACK } else { bits }
}

/// It serves as a poll too.
pub unsafe extern "C" fn site(a: u64, b: u64, activation: Activation, number: u32) -> u64 {
    with_run(|run| {
        let (result, is_diverted) = run.plan.at_site(number, run.events.len());
        let mut tagged = Vec::new();
        // SAFETY: programs call this only from a site, with their stack pointer and its number.
        let values = unsafe {
            if is_diverted {
                run.function.divert(activation, number);
            }
            run.function.for_each_tagged(activation, number, |bits| tagged.push(bits));
            outermost_first(run.function.states(activation, number), activation)
        };
        run.events.push(Event::Site { number, arguments: [a, b], values });
        run.tagged.push(tagged);
        result
    })
}

pub unsafe extern "C" fn on_exit(
    context: *mut u8,
    frame: *mut u8,
    activation: Activation,
    number: u32,
    result: u64,
) -> u64 {
    with_run(|run| {
        assert_eq!([context as u64, frame as u64], [address(); 2]);
        let is_site = matches!(run.events.last(), Some(Event::Site { number: last, .. }) if *last == number);
        // SAFETY: this is the exit handler, and only the function of the run has exits.
        let values = unsafe {
            assert!(run.function.contains(activation.exit_address()));
            if is_site {
                run.function.divert(activation, number);
            }
            outermost_first(run.function.states(activation, number), activation)
        };
        run.events.push(Event::Exit { number, values, result: is_site.then_some(result) });
    });
    EXITED
}

/// A function that passes its arguments on to [`site`]. It keeps them, changed, in the registers that C preserves.
pub fn compile_callee(space: &mut CodeSpace) -> Function {
    let arena = Bump::new();
    let mut code = Builder::new(&arena);
    let mask = code.word(0x5555);
    let arguments = [0, 1, 2, 3].map(|position| code.push(Op::Argument(position), Rep::Word));
    let hidden = arguments.map(|argument| code.binary(Binary::Xor, argument, mask));
    let (target, frame) = (Target::C(code.word(entered as *const () as i64)), code.push(Op::Frame, Rep::Word));
    code.push(Op::Call { target, arguments: code.graph.list(&[frame]), exit: None }, Rep::Word);
    let arguments = hidden.map(|argument| code.binary(Binary::Xor, argument, mask));
    let target = Target::C(code.word(site as *const () as i64));
    let result = code.push(Op::Call { target, arguments: code.graph.list(&arguments), exit: None }, Rep::Word);
    code.end(End::Return(result));
    space.compile(&code.graph).unwrap()
}

/// Runs a program's function. Also gives the tagged values that each site showed.
pub fn run(space: &CodeSpace, function: &Rc<Function>, callee: &Function, plan: &Plan) -> (Outcome, Vec<Vec<u64>>) {
    RUN.set(Some(Run { plan: plan.clone(), function: function.clone(), events: Vec::new(), tagged: Vec::new() }));
    let pointer = MEMORY.with(UnsafeCell::get);
    // SAFETY: the memory is this thread's, and programs keep within it.
    let (result, memory) = unsafe {
        pointer.write(plan.memory(callee));
        (space.enter(function.entry(), pointer.cast(), pointer.cast(), plan.arguments()), pointer.read())
    };
    assert!(!WAS_MISALIGNED.get());
    let run = RUN.take().unwrap();
    (Outcome { events: run.events, result, memory }, run.tagged)
}

fn outermost_first(states: impl Iterator<Item = impl Iterator<Item = u64>>, activation: Activation) -> Vec<u64> {
    let states: Vec<Vec<u64>> = states.map(Iterator::collect).collect();
    states.into_iter().rev().flatten().map(|bits| disguise(bits, activation)).collect()
}
