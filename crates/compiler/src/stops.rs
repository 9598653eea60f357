//! The places in a body at which a tracer stops. They take no instruction, and about two bytes each until they are read.

use serde::{Deserialize, Serialize};

use crate::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    /// The parameters have their values, and the other locals are `nil`.
    Enter,
    /// The first statement of a line.
    Line,
    /// A `rescue` clause has matched.
    Rescue,
    /// The instruction that ends a `return`.
    Return,
    /// Nothing stops here: it only tells the body's last line.
    End,
}

const KINDS: [StopKind; 5] = [StopKind::Enter, StopKind::Line, StopKind::Rescue, StopKind::Return, StopKind::End];

/// A stop, which comes before the instruction at `position`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    pub kind: StopKind,
    pub position: u32,
    pub line: i32,
}

/// The stops of one body in order, each as its distance from the one before.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Stops(Text);

impl Stops {
    pub(crate) fn pack(stops: &[Stop], first_line: i32) -> Stops {
        let (mut bytes, mut position, mut line) = (Vec::with_capacity(2 * stops.len()), 0, first_line);
        for stop in stops {
            let step = u64::from(stop.position - position) * KINDS.len() as u64 + stop.kind as u64;
            bytes = postcard::to_extend(&(step, stop.line.wrapping_sub(line)), bytes).expect("numbers can be packed");
            (position, line) = (stop.position, stop.line);
        }
        Stops(bytes.into())
    }

    pub fn unpack(&self, first_line: i32) -> Vec<Stop> {
        let (mut stops, mut bytes, mut position, mut line) = (Vec::new(), &*self.0, 0, first_line);
        while let Ok(((step, lines), rest)) = postcard::take_from_bytes::<(u64, i32)>(bytes) {
            position += (step / KINDS.len() as u64) as u32;
            line = line.wrapping_add(lines);
            stops.push(Stop { kind: KINDS[(step % KINDS.len() as u64) as usize], position, line });
            bytes = rest;
        }
        stops
    }
}
