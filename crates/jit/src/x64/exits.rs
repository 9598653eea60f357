//! The code of exits, which stands last in a function.
//!
//! An exit pushes one word, with its number and the index of its list of locations, and jumps to a tail that calls
//! the shared stub and then leaves the function. Calls and returns stay paired, so later returns are predicted.

use super::SAVE_AREA;
use super::assembler::{Arithmetic, Operand};
use super::emit::Emitter;
use super::link::{Code, Label};
use super::registers::{FRAME, Register, STACK};
use super::stubs::Stub;
use crate::Refusal;
use crate::allocate::{Allocation, Place, part};
use crate::graph::Width;
use crate::plan::{Plan, Position};
use crate::tables::{Site, Tables, TablesBuilder};

/// How many exits share a tail. They are few enough that nearly all reach it with a short jump.
const EXITS_TO_A_TAIL: usize = 24;

/// How many of the latest exits are looked through for an equal one.
const SHARING_REACH: usize = 4;

/// What puts back an operand that was overwritten before the overflow showed.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Undo {
    pub operation: Arithmetic,
    pub register: Register,
    pub operand: Operand,
}

/// What the code does after the call of a site, before it looks at the result.
#[derive(Clone, Copy)]
pub(super) enum Return {
    InLine { frame_step: i32 },
    Rare { padding: i32, restore: Stub },
}

struct Way {
    label: Label,
    number: u32,
    /// The offset of its list of locations.
    list: u32,
    undo: Option<Undo>,
    site: Option<SiteWay>,
}

#[derive(Clone, Copy)]
struct SiteWay {
    after_call: Return,
    diversion: Label,
    tagged: u32,
}

pub(super) struct Exits<'p> {
    allocation: &'p Allocation,
    tables: TablesBuilder<'p>,
    ways: Vec<Way>,
}

impl<'p> Exits<'p> {
    pub fn new(plan: &'p Plan<'p>, allocation: &'p Allocation) -> Exits<'p> {
        let ways = Vec::with_capacity(allocation.places.len());
        Exits { allocation, tables: TablesBuilder::new(plan.graph, allocation), ways }
    }

    fn place(&self, position: Position) -> &'p Place {
        let index = self.allocation.steps[position as usize].place.expect("what can exit has a place");
        &self.allocation.places[index as usize]
    }

    pub fn finish(self, code: &Code) -> Result<Tables, Refusal> {
        let sites = self.ways.iter().filter_map(|way| {
            let SiteWay { after_call, diversion, tagged } = way.site?;
            let return_depth = match after_call {
                Return::InLine { .. } => 8,
                Return::Rare { padding, .. } => (SAVE_AREA + padding + 8) as u16,
            };
            Some(Site {
                number: way.number as u16,
                return_depth,
                values: way.list,
                tagged,
                diversion: code.offset(diversion),
            })
        });
        self.tables.finish(sites.collect())
    }
}

impl Emitter<'_> {
    /// Whether the exit of the current operation reads a value from `register`.
    pub fn exit_reads(&self, register: Register) -> bool {
        let place = self.exits.place(self.position);
        let held = part(&self.allocation.dirty, &place.dirty).iter().find(|held| held.1 == register);
        held.is_some_and(|(value, _)| {
            self.plan.graph.state_chain(place.exit.state).any(|values| values.contains(value))
        })
    }

    /// Where to jump to take the exit at `position`.
    pub fn exit_label(&mut self, position: Position) -> Label {
        self.exit_label_with(position, None)
    }

    pub fn exit_label_with(&mut self, position: Position, undo: Option<Undo>) -> Label {
        let place = self.exits.place(position);
        let (number, list) = (place.exit.number, self.exits.tables.state_list(place));
        let mut latest = self.exits.ways.iter().rev().take(SHARING_REACH);
        if let Some(equal) = latest.find(|way| way.number == number && way.list == list && way.undo == undo) {
            return equal.label;
        }
        let label = self.asm.code.label();
        self.exits.ways.push(Way { label, number, list, undo, site: None });
        label
    }

    /// Where to jump to take the exit of the current site.
    pub fn site_label(&mut self, after_call: Return) -> Label {
        let place = self.exits.place(self.position);
        let (list, tagged) = (self.exits.tables.state_list(place), self.exits.tables.tagged_list(place));
        let (label, diversion) = (self.asm.code.label(), self.asm.code.label());
        let site = Some(SiteWay { after_call, diversion, tagged });
        self.exits.ways.push(Way { label, number: place.exit.number, list, undo: None, site });
        label
    }

    pub fn emit_exits(&mut self) {
        let ways = std::mem::take(&mut self.exits.ways);
        let is_rare = |way: &&Way| matches!(way.site, Some(SiteWay { after_call: Return::Rare { .. }, .. }));
        let (rare, plain): (Vec<&Way>, Vec<&Way>) = ways.iter().partition(is_rare);
        for (group, stub) in [(plain, Stub::Exit), (rare, Stub::ExitAfterRareCall)] {
            group.chunks(EXITS_TO_A_TAIL).for_each(|sharers| self.emit_around_tail(sharers, stub));
        }
        self.exits.ways = ways;
    }

    fn emit_around_tail(&mut self, ways: &[&Way], stub: Stub) {
        let tail = self.asm.code.label();
        for (index, way) in ways.iter().enumerate() {
            self.emit_way(way);
            if index == ways.len() / 2 {
                self.asm.code.bind(tail);
                self.asm.call_stub(stub);
                self.asm.leave(self.frame_bytes + 8);
            } else {
                self.asm.jump(tail);
            }
        }
    }

    fn emit_way(&mut self, way: &Way) {
        if let Some(site) = way.site {
            self.asm.code.bind(site.diversion);
            match site.after_call {
                Return::InLine { frame_step } => self.asm.add_immediate(FRAME, -frame_step),
                Return::Rare { padding, restore } => {
                    self.asm.add_immediate(STACK, padding);
                    self.asm.call_stub(restore);
                }
            }
        }
        self.asm.code.bind(way.label);
        if let Some(Undo { operation, register, operand }) = way.undo {
            self.asm.arithmetic(operation, Width::Full, register.into(), operand);
        }
        let word = self.exits.tables.exit_word(way.number, way.site.is_none().then_some(way.list));
        self.asm.push_word(word as i32);
    }
}
