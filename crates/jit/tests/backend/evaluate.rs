//! A plain evaluator of graphs, which says what compiled code must do.

use std::collections::HashSet;

use inlay_jit::{Address, Binary, Condition, End, Exit, Op, Rep, Target, Test, Unary, Value, Width};

use crate::generate::Program;
use crate::world::{self, Event, Memory, Outcome, Plan};

/// Of one call at a site.
#[derive(Default)]
pub struct Tagged {
    /// The tagged values that its state or anything later went on to use.
    pub needed: HashSet<u64>,
    /// Every tagged value that there was.
    pub possible: HashSet<u64>,
}

/// The function has exited.
struct Exited;

struct Evaluator<'p> {
    program: &'p Program<'p>,
    plan: &'p Plan,
    is_live: Vec<bool>,
    bits: Vec<u64>,
    /// How many calls there had been at sites when each value was last defined.
    born: Vec<usize>,
    defined_tagged: HashSet<Value>,
    memory: Vec<u8>,
    events: Vec<Event>,
    tagged: Vec<Tagged>,
}

pub fn evaluate<'p>(program: &'p Program<'p>, plan: &'p Plan, memory: Memory) -> (Outcome, Vec<Tagged>) {
    let count = program.graph.len();
    let mut evaluator = Evaluator {
        program,
        plan,
        is_live: live_values(program),
        bits: vec![0; count],
        born: vec![0; count],
        defined_tagged: HashSet::new(),
        memory: memory.iter().flat_map(|word| word.to_le_bytes()).collect(),
        events: Vec::new(),
        tagged: Vec::new(),
    };
    let result = evaluator.run().unwrap_or(world::EXITED);
    let memory = std::array::from_fn(|index| evaluator.load(world::address() + 8 * index as u64, Width::Full));
    (Outcome { events: evaluator.events, result, memory }, evaluator.tagged)
}

/// Dead code keeps no tagged value alive, so the evaluator has to know it.
fn live_values(program: &Program) -> Vec<bool> {
    let mut needs = vec![Vec::new(); program.graph.len()];
    let mut pending = Vec::new();
    for body in program.blocks.values() {
        for &value in &body.ops {
            let (inputs, has_effect) = inputs(program, program.graph.op(value));
            needs[value.index()] = inputs;
            pending.extend(has_effect.then_some(value));
        }
        match body.end.unwrap() {
            End::Jump(target, arguments) => {
                let pairs = program.blocks[&target].parameters.iter().zip(arguments);
                pairs.for_each(|(parameter, &argument)| needs[parameter.index()].push(argument));
            }
            End::Branch(condition, ..) => pending.extend([condition.left, condition.right]),
            End::Switch(value, _) | End::Return(value) => pending.push(value),
            End::Exit(exit) => pending.extend(&program.states[&exit.state]),
        }
    }
    let mut is_live = vec![false; needs.len()];
    while let Some(value) = pending.pop() {
        is_live[value.index()] = true;
        pending.append(&mut needs[value.index()]);
    }
    is_live
}

/// What `op` reads, and whether it has an effect.
fn inputs(program: &Program, op: Op) -> (Vec<Value>, bool) {
    let parts =
        |address: Address| [address.base].into_iter().chain(address.index.map(|index| index.0)).collect::<Vec<_>>();
    let state = |exit: Option<Exit>| exit.map_or(&[][..], |exit| &program.states[&exit.state]);
    match op {
        Op::Constant(_) | Op::Context | Op::Frame | Op::StackPointer | Op::Argument(_) | Op::Parameter => {
            (vec![], false)
        }
        Op::Binary(_, left, right) => (vec![left, right], false),
        Op::Unary(_, operand) => (vec![operand], false),
        Op::Offset(address) | Op::Load(_, address) => (parts(address), false),
        Op::Select(when, then, otherwise) => (vec![when.left, when.right, then, otherwise], false),
        Op::Store(_, address, value) => ([parts(address), vec![value]].concat(), true),
        Op::Keep(value) => (vec![value], true),
        Op::Guard(Condition { left, right, .. }, exit) | Op::Checked(_, left, right, exit) => {
            ([&[left, right], state(Some(exit))].concat(), true)
        }
        Op::Call { target: Target::C(function), arguments, exit } => {
            ([&[function], arguments, state(exit)].concat(), true)
        }
        Op::Call { target: Target::Compiled { entry, .. }, arguments, exit } => {
            ([&parts(entry), arguments, state(exit)].concat(), true)
        }
        Op::Rarely { when, arguments, otherwise, exit, .. } => {
            ([&[when.left, when.right], arguments, otherwise.as_slice(), state(exit)].concat(), true)
        }
        Op::Countdown { counter, poll, .. } => ([&parts(counter), state(poll.map(|poll| poll.exit))].concat(), true),
    }
}

pub fn binary(binary: Binary, left: u64, right: u64) -> u64 {
    let (x, y) = (f64::from_bits(left), f64::from_bits(right));
    // Rust does not say which NaN comes out. The machine gives the first, made quiet.
    let float = |result: f64| {
        [x, y].into_iter().find(|operand| operand.is_nan()).map_or(result.to_bits(), |nan| nan.to_bits() | 1 << 51)
    };
    match binary {
        Binary::Add => left.wrapping_add(right),
        Binary::Sub => left.wrapping_sub(right),
        Binary::Mul => left.wrapping_mul(right),
        Binary::Div => (left as i64 / right as i64) as u64,
        Binary::Rem => (left as i64 % right as i64) as u64,
        Binary::And => left & right,
        Binary::Or => left | right,
        Binary::Xor => left ^ right,
        Binary::ShiftLeft => left << (right % 64),
        Binary::ShiftRight => left >> (right % 64),
        Binary::ShiftRightSigned => (left as i64 >> (right % 64)) as u64,
        Binary::RotateLeft => left.rotate_left(right as u32),
        Binary::FloatAdd => float(x + y),
        Binary::FloatSub => float(x - y),
        Binary::FloatMul => float(x * y),
        Binary::FloatDiv => float(x / y),
    }
}

fn unary(unary: Unary, bits: u64) -> u64 {
    let float = f64::from_bits(bits);
    match unary {
        Unary::IntToFloat => (bits as i64 as f64).to_bits(),
        Unary::FloatToInt if float.abs() < 2_f64.powi(63) => float as i64 as u64,
        Unary::FloatToInt => i64::MIN as u64,
        Unary::FloatToBits | Unary::BitsToFloat => bits,
        Unary::Sqrt => float.sqrt().to_bits(),
        Unary::FloatAbs => float.abs().to_bits(),
        Unary::FloatNeg => (-float).to_bits(),
    }
}

fn bytes(width: Width) -> usize {
    1 << width as usize
}

impl Evaluator<'_> {
    fn run(&mut self) -> Result<u64, Exited> {
        let program = self.program;
        let mut body = &program.blocks[&program.graph.entry()];
        loop {
            for &value in &body.ops {
                if self.is_live[value.index()] {
                    let bits = self.operation(program.graph.op(value))?;
                    self.define(value, bits);
                }
            }
            let next = match body.end.unwrap() {
                End::Jump(target, arguments) => {
                    let mut passed: Vec<_> = program.blocks[&target].parameters.iter().zip(arguments).collect();
                    passed.retain(|(parameter, _)| self.is_live[parameter.index()]);
                    let passed: Vec<_> =
                        passed.into_iter().map(|(&parameter, &argument)| (parameter, self.get(argument))).collect();
                    passed.into_iter().for_each(|(parameter, bits)| self.define(parameter, bits));
                    target
                }
                End::Branch(condition, then, otherwise) => [otherwise, then][usize::from(self.holds(condition))],
                End::Switch(index, targets) => targets[self.get(index) as usize],
                End::Return(value) => return Ok(self.get(value)),
                End::Exit(exit) => return self.exit(exit, None),
            };
            body = &program.blocks[&next];
        }
    }

    fn define(&mut self, value: Value, bits: u64) {
        (self.bits[value.index()], self.born[value.index()]) = (bits, self.tagged.len());
        if self.is_followed(value) {
            self.defined_tagged.insert(value);
        }
    }

    fn is_followed(&self, value: Value) -> bool {
        let is_fixed =
            matches!(self.program.graph.op(value), Op::Constant(_) | Op::Context | Op::Frame | Op::StackPointer);
        self.program.graph.rep(value) == Rep::Tagged && !is_fixed
    }

    fn get(&mut self, value: Value) -> u64 {
        let bits = self.bits[value.index()];
        if self.is_followed(value) {
            let since = std::mem::replace(&mut self.born[value.index()], self.tagged.len());
            self.tagged[since..].iter_mut().for_each(|site| site.needed.extend([bits]));
        }
        bits
    }

    fn all(&mut self, values: &[Value]) -> Vec<u64> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn address(&mut self, address: Address) -> u64 {
        let index = address.index.map_or(0, |(index, scale)| self.get(index) * u64::from(scale));
        self.get(address.base) + index + address.offset as u64
    }

    fn load(&self, address: u64, width: Width) -> u64 {
        let stored = &self.memory[(address - world::address()) as usize..][..bytes(width)];
        stored.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
    }

    fn store(&mut self, address: u64, width: Width, bits: u64) {
        self.memory[(address - world::address()) as usize..][..bytes(width)]
            .copy_from_slice(&bits.to_le_bytes()[..bytes(width)]);
    }

    fn holds(&mut self, condition: Condition) -> bool {
        let (left, right) = (self.get(condition.left), self.get(condition.right));
        let (x, y) = (f64::from_bits(left), f64::from_bits(right));
        let outcome = match condition.test {
            Test::Equal => left == right,
            Test::Less => (left as i64) < right as i64,
            Test::LessOrEqual => left as i64 <= right as i64,
            Test::Below => left < right,
            Test::NoBits => left & right == 0,
            Test::FloatEqual => x == y,
            Test::FloatLess => x < y,
            Test::FloatLessOrEqual => x <= y,
        };
        outcome == condition.wanted
    }

    fn operation(&mut self, op: Op) -> Result<u64, Exited> {
        Ok(match op {
            Op::Constant(bits) => bits,
            Op::Context | Op::Frame => world::address(),
            Op::StackPointer => world::STACK,
            Op::Argument(position) => self.plan.arguments()[usize::from(position)],
            Op::Parameter => unreachable!(),
            Op::Binary(operation, left, right) => binary(operation, self.get(left), self.get(right)),
            Op::Unary(operation, operand) => unary(operation, self.get(operand)),
            Op::Offset(address) => self.address(address),
            Op::Select(condition, then, otherwise) => self.all(&[otherwise, then])[usize::from(self.holds(condition))],
            Op::Load(width, address) => {
                let address = self.address(address);
                self.load(address, width)
            }
            Op::Store(width, address, value) => {
                let (address, bits) = (self.address(address), self.get(value));
                self.store(address, width, bits);
                0
            }
            Op::Keep(value) => self.get(value),
            Op::Guard(condition, _) if self.holds(condition) => 0,
            Op::Guard(_, exit) => self.exit(exit, None)?,
            Op::Checked(operation, left, right, exit) => self.checked(operation, left, right, exit)?,
            Op::Call { target, arguments, exit } => {
                if let Target::Compiled { frame_step, .. } = target {
                    self.events.push(Event::Entered(world::address() + frame_step as u64));
                }
                self.call(arguments, exit)?
            }
            Op::Rarely { when, arguments, exit, .. } if self.holds(when) => self.call(arguments, exit)?,
            Op::Rarely { otherwise, .. } => otherwise.map_or(0, |value| self.get(value)),
            Op::Countdown { counter, amount, poll } => {
                let address = self.address(counter);
                let count = (self.load(address, Width::Half) as i32).wrapping_sub(amount);
                self.store(address, Width::Half, count as u64);
                match poll {
                    Some(poll) if count < 0 => self.site([world::address(); 2], poll.exit)?,
                    _ => 0,
                }
            }
        })
    }

    fn checked(&mut self, operation: Binary, left: Value, right: Value, exit: Exit) -> Result<u64, Exited> {
        let (left, right) = (self.get(left) as i64, self.get(right) as i64);
        let result = match operation {
            Binary::Add => left.checked_add(right),
            Binary::Sub => left.checked_sub(right),
            _ => left.checked_mul(right),
        };
        result.map_or_else(|| self.exit(exit, None), |result| Ok(result as u64))
    }

    fn call(&mut self, arguments: &[Value], exit: Option<Exit>) -> Result<u64, Exited> {
        let arguments = self.all(arguments);
        if let Some(exit) = exit {
            return self.site([arguments[0], arguments[1]], exit);
        }
        let result = world::digest(&arguments);
        self.events.push(Event::Call(arguments));
        Ok(result)
    }

    fn site(&mut self, arguments: [u64; 2], exit: Exit) -> Result<u64, Exited> {
        let (result, is_diverted) = self.plan.at_site(exit.number, self.events.len());
        let possible = self.defined_tagged.iter().map(|value| self.bits[value.index()]).collect();
        self.tagged.push(Tagged { needed: HashSet::new(), possible });
        let values = self.all(&self.program.states[&exit.state]);
        self.events.push(Event::Site { number: exit.number, arguments, values });
        if result == 0 || is_diverted { self.exit(exit, Some(result)) } else { Ok(result) }
    }

    fn exit(&mut self, exit: Exit, result: Option<u64>) -> Result<u64, Exited> {
        let values = self.all(&self.program.states[&exit.state]);
        self.events.push(Event::Exit { number: exit.number, values, result });
        Err(Exited)
    }
}
