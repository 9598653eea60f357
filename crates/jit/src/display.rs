//! A graph as text, without its dead code.

use std::fmt::{self, Display, Formatter};

use crate::flow::Flow;
use crate::graph::{Address, Block, Condition, End, Exit, Graph, Op, Rep, Target, Test, Value};
use crate::usage::Usage;

struct Printer<'g> {
    graph: &'g Graph<'g>,
    usage: Usage,
}

impl Display for Graph<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let flow = Flow::new(self);
        let printer = Printer { graph: self, usage: Usage::new(self, &flow) };
        let mut remarks = vec![Vec::new(); self.bodies.len()];
        self.remarks.iter().for_each(|remark| remarks[remark.block.index()].push(remark));
        for &block in &flow.order {
            let (body, links) = (self.body(block), &flow[block]);
            let (kind, heat) =
                (if flow.is_head(block) { " loop" } else { "" }, if links.is_cold { " cold" } else { "" });
            writeln!(out, "b{}{}:{kind}{heat}", block.0, printer.passed(block, &body.parameters))?;
            let mut remarks = remarks[block.index()].iter().peekable();
            for index in 0..=body.ops.len() {
                while let Some(remark) = remarks.next_if(|remark| remark.after == index) {
                    writeln!(out, "  # {}", remark.text)?;
                }
                if let Some(line) = body.ops.get(index).and_then(|&value| printer.line(value)) {
                    writeln!(out, "  {line}")?;
                }
            }
            if let Some(end) = body.end {
                writeln!(out, "  {}", printer.end(end))?;
            }
        }
        Ok(())
    }
}

impl Printer<'_> {
    fn value(&self, value: Value) -> String {
        match (self.graph.op(value), self.graph.rep(value)) {
            (Op::Constant(bits), Rep::Float) => format!("{:?}", f64::from_bits(bits)),
            (Op::Constant(bits), _) if i16::try_from(bits as i64).is_ok() => (bits as i64).to_string(),
            (Op::Constant(bits), _) => format!("{bits:#x}"),
            (Op::Context, _) => "context".into(),
            (Op::Frame, _) => "frame".into(),
            (Op::StackPointer, _) => "stack".into(),
            (Op::Argument(position), _) => format!("argument{position}"),
            (_, Rep::Tagged) => format!("t{}", value.0),
            (_, Rep::Word) => format!("w{}", value.0),
            (_, Rep::Float) => format!("f{}", value.0),
        }
    }

    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    /// Those of `values` that stand for the used parameters of `block`.
    fn passed(&self, block: Block, values: &[Value]) -> String {
        let pairs = self.graph.body(block).parameters.iter().zip(values);
        let used: Vec<Value> = pairs.filter(|pair| self.usage.is_used(*pair.0)).map(|pair| *pair.1).collect();
        if used.is_empty() { String::new() } else { format!("({})", self.list(&used)) }
    }

    fn address(&self, address: Address) -> String {
        let index =
            address.index.map(|(index, scale)| format!(" + {} * {scale}", self.value(index))).unwrap_or_default();
        let offset = match address.offset {
            0 => String::new(),
            offset => format!(" {} {}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs()),
        };
        format!("[{}{index}{offset}]", self.value(address.base))
    }

    fn condition(&self, condition: Condition) -> String {
        let (left, right) = (self.value(condition.left), self.value(condition.right));
        let test = match condition.test {
            Test::Equal | Test::FloatEqual => format!("{left} == {right}"),
            Test::Less | Test::FloatLess => format!("{left} < {right}"),
            Test::LessOrEqual | Test::FloatLessOrEqual => format!("{left} <= {right}"),
            Test::Below => format!("{left} below {right}"),
            Test::NoBits => format!("{left} & {right} == 0"),
        };
        if condition.wanted { test } else { format!("not {test}") }
    }

    fn exit(&self, exit: Exit) -> String {
        let mut lists: Vec<String> = self.graph.state_chain(exit.state).map(|values| self.list(values)).collect();
        lists.reverse();
        format!("exit {} {{{}}}", exit.number, lists.join(" | "))
    }

    fn line(&self, value: Value) -> Option<String> {
        if !self.usage.survives(self.graph, value) {
            return None;
        }
        let op = self.graph.op(value);
        let name = if self.usage.is_used(value) { format!("{} = ", self.value(value)) } else { String::new() };
        let exit = op.exit().map(|exit| format!(", or {}", self.exit(exit))).unwrap_or_default();
        Some(format!("{name}{}{exit}", self.op(op)))
    }

    fn op(&self, op: Op) -> String {
        match op {
            Op::Constant(_) | Op::Context | Op::Frame | Op::StackPointer | Op::Argument(_) | Op::Parameter => {
                format!("{op:?}")
            }
            Op::Binary(binary, left, right) => format!("{binary:?} {}", self.list(&[left, right])),
            Op::Checked(binary, left, right, _) => format!("Checked {binary:?} {}", self.list(&[left, right])),
            Op::Unary(unary, operand) => format!("{unary:?} {}", self.value(operand)),
            Op::Offset(address) => format!("Offset {}", self.address(address)),
            Op::Select(condition, then, otherwise) => {
                format!("Select {}, {}", self.condition(condition), self.list(&[then, otherwise]))
            }
            Op::Load(width, address) => format!("Load {width:?} {}", self.address(address)),
            Op::Store(width, address, value) => {
                format!("Store {width:?} {}, {}", self.address(address), self.value(value))
            }
            Op::Keep(value) => format!("Keep {}", self.value(value)),
            Op::Guard(condition, _) => format!("Guard {}", self.condition(condition)),
            Op::Call { target: Target::C(function), arguments, .. } => {
                format!("Call {}({})", self.value(function), self.list(arguments))
            }
            Op::Call { target: Target::Compiled { entry, frame_step }, arguments, .. } => {
                format!("Call {}({}), frame + {frame_step}", self.address(entry), self.list(arguments))
            }
            Op::Rarely { when, function, arguments, otherwise, .. } => {
                let otherwise = otherwise.map(|value| format!(" else {}", self.value(value))).unwrap_or_default();
                format!("Rarely {function:#x}({}) if {}{otherwise}", self.list(arguments), self.condition(when))
            }
            Op::Countdown { counter, amount, .. } => format!("Countdown {}, {amount}", self.address(counter)),
        }
    }

    fn end(&self, end: End) -> String {
        match end {
            End::Jump(target, arguments) => format!("Jump b{}{}", target.0, self.passed(target, arguments)),
            End::Branch(condition, then, otherwise) => {
                format!("Branch {}, b{}, b{}", self.condition(condition), then.0, otherwise.0)
            }
            End::Switch(index, targets) => {
                let targets: Vec<String> = targets.iter().map(|target| format!("b{}", target.0)).collect();
                format!("Switch {}, {}", self.value(index), targets.join(", "))
            }
            End::Return(value) => format!("Return {}", self.value(value)),
            End::Exit(exit) => format!("Take {}", self.exit(exit)),
        }
    }
}
