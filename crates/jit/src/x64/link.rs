//! Code whose jumps and addresses are still open, and how they are settled.
//!
//! What is open takes no room in the bytes, and is put in between them at the end. So a jump can be made short
//! without moving anything.

use super::assembler::Flag;
use super::stubs::{Stub, Stubs};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Label(u32);

#[derive(Clone, Copy)]
pub(super) enum Link {
    Jump(Option<Flag>, Label),
    /// Four bytes, of the distance from their end.
    Distance(Label),
    DistanceToStub(Stub),
    /// Eight bytes.
    Address(Label),
    /// No-ops up to a multiple of this. Functions start at a multiple of [`Code::ALIGNMENT`].
    Align(u8),
}

struct Gap {
    /// How many of the bytes come before it.
    at: u32,
    size: u8,
    link: Link,
}

/// A point after so many bytes and so many gaps.
#[derive(Clone, Copy, Default)]
struct Mark {
    bytes: u32,
    gaps: u32,
}

#[derive(Default)]
pub(crate) struct Code {
    pub(super) bytes: Vec<u8>,
    gaps: Vec<Gap>,
    labels: Vec<Mark>,
    /// For each gap, and for the end, the sum of the sizes of the gaps before.
    shifts: Vec<u32>,
}

const SHORT_JUMP: u8 = 2;

const NO_OPS: [&[u8]; 9] = [
    &[],
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

impl Code {
    pub const ALIGNMENT: usize = 16;

    pub(super) fn with_capacity(operations: usize) -> Code {
        let (gaps, labels) = (Vec::with_capacity(operations), Vec::with_capacity(operations));
        Code { bytes: Vec::with_capacity(12 * operations), gaps, labels, shifts: Vec::new() }
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels.push(Mark::default());
        Label(self.labels.len() as u32 - 1)
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = Mark { bytes: self.bytes.len() as u32, gaps: self.gaps.len() as u32 };
    }

    pub(super) fn open(&mut self, link: Link) {
        let size = match link {
            Link::Jump(None, _) => 5,
            Link::Jump(Some(_), _) => 6,
            Link::Distance(_) | Link::DistanceToStub(_) => 4,
            Link::Address(_) => 8,
            Link::Align(multiple) => multiple - 1,
        };
        self.gaps.push(Gap { at: self.bytes.len() as u32, size, link });
    }

    /// Fixes the size of every gap. Gaps only ever shrink, so a jump that has come within reach stays there.
    pub(super) fn settle(&mut self) {
        self.sum_shifts(false);
        for round in 0..2 {
            for index in 0..self.gaps.len() {
                let Gap { at, size, link: Link::Jump(_, label) } = self.gaps[index] else { continue };
                let (start, target) = (i64::from(at + self.shifts[index]), i64::from(self.offset(label)));
                let end = start + i64::from(if target > start { size } else { SHORT_JUMP });
                if i8::try_from(target - end).is_ok() {
                    self.gaps[index].size = SHORT_JUMP;
                }
            }
            self.sum_shifts(round == 1);
        }
    }

    fn sum_shifts(&mut self, is_final: bool) {
        self.shifts.clear();
        let mut shift = 0;
        for gap in &mut self.gaps {
            if is_final && let Link::Align(multiple) = gap.link {
                gap.size = ((gap.at + shift).wrapping_neg() % u32::from(multiple)) as u8;
            }
            self.shifts.push(shift);
            shift += u32::from(gap.size);
        }
        self.shifts.push(shift);
    }

    /// Of settled code.
    pub fn offset(&self, label: Label) -> u32 {
        let mark = self.labels[label.0 as usize];
        mark.bytes + self.shifts[mark.gaps as usize]
    }

    /// Of settled code.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.shifts[self.gaps.len()] as usize
    }

    /// The settled code, as it must be to run at `address`.
    pub fn link(&self, address: usize, stubs: &Stubs) -> Vec<u8> {
        let mut output = Vec::with_capacity(self.size());
        let mut copied = 0;
        for gap in &self.gaps {
            output.extend_from_slice(&self.bytes[copied..gap.at as usize]);
            copied = gap.at as usize;
            let end = output.len() + usize::from(gap.size);
            let distance = |label| self.offset(label).wrapping_sub(end as u32).to_le_bytes();
            match gap.link {
                Link::Jump(flag, label) if gap.size == SHORT_JUMP => {
                    output.extend([flag.map_or(0xeb, |flag| 0x70 | flag.0), distance(label)[0]]);
                }
                Link::Jump(flag, label) => {
                    match flag {
                        Some(flag) => output.extend([0x0f, 0x80 | flag.0]),
                        None => output.push(0xe9),
                    }
                    output.extend(distance(label));
                }
                Link::Distance(label) => output.extend(distance(label)),
                Link::DistanceToStub(stub) => {
                    output.extend((stubs.address(stub).wrapping_sub(address + end) as u32).to_le_bytes());
                }
                Link::Address(label) => output.extend((address as u64 + u64::from(self.offset(label))).to_le_bytes()),
                Link::Align(_) => {
                    while output.len() < end {
                        output.extend_from_slice(NO_OPS[(end - output.len()).min(8)]);
                    }
                }
            }
        }
        output.extend_from_slice(&self.bytes[copied..]);
        output
    }
}
