//! The tables that say where values are at exits and sites.
//!
//! A list of locations is a run of variable-length numbers: the offset of its parent's list plus one, or zero; how
//! many locations follow; and those. Equal lists are stored once, so the frames around an inlined call cost nothing
//! more until one of their values moves.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashTable};
use smallvec::SmallVec;

use crate::Refusal;
use crate::allocate::{Allocation, Place, part};
use crate::graph::{Graph, Value};
use crate::x64::registers::{REGISTER_COUNT, Register};

/// A location's number is a register's, or else this much more than twice a slot's, or one more for a constant's.
const FIRST_SLOT: u32 = REGISTER_COUNT as u32;

const UNKNOWN: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) enum Source {
    Register(Register),
    Slot(u32),
    Constant(u64),
}

#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub number: u16,
    /// How far below the stack pointer its return address is.
    pub return_depth: u16,
    /// The offsets of two lists.
    pub values: u32,
    pub tagged: u32,
    /// The offset in the code at which a diverted call goes on.
    pub diversion: u32,
}

pub(crate) struct Tables {
    lists: Box<[u8]>,
    constants: Box<[u64]>,
    /// In order of number.
    sites: Box<[Site]>,
    /// The offsets of the lists that the words of exits name.
    exit_lists: Box<[u32]>,
}

impl Tables {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.lists)
            + size_of_val(&*self.constants)
            + size_of_val(&*self.sites)
            + size_of_val(&*self.exit_lists)
    }

    pub fn site(&self, number: u32) -> Option<&Site> {
        let index = self.sites.binary_search_by_key(&number, |site| site.number.into()).ok()?;
        Some(&self.sites[index])
    }

    /// The list of the exit that pushed `word`, which is no site.
    pub fn list_of_exit(&self, word: u64) -> u32 {
        self.exit_lists[(word >> 16) as usize]
    }

    /// The list at `offset`, and then each of its parents.
    #[inline]
    pub fn chain(&self, offset: u32) -> impl Iterator<Item = Sources<'_>> {
        let mut next = Some(offset);
        std::iter::from_fn(move || {
            let mut rest = &self.lists[next? as usize..];
            next = read_number(&mut rest).checked_sub(1);
            Some(Sources { left: read_number(&mut rest), rest, constants: &self.constants })
        })
    }
}

/// The locations in one list.
pub(crate) struct Sources<'t> {
    left: u32,
    rest: &'t [u8],
    constants: &'t [u64],
}

impl Iterator for Sources<'_> {
    type Item = Source;

    #[inline]
    fn next(&mut self) -> Option<Source> {
        self.left = self.left.checked_sub(1)?;
        let number = read_number(&mut self.rest);
        Some(match number.checked_sub(FIRST_SLOT) {
            None => Source::Register(Register(number as u8)),
            Some(beyond) if beyond % 2 == 0 => Source::Slot(beyond / 2),
            Some(beyond) => Source::Constant(self.constants[beyond as usize / 2]),
        })
    }
}

#[inline]
fn read_number(bytes: &mut &[u8]) -> u32 {
    let (mut number, mut shift) = (0, 0);
    while let Some(&byte) = bytes.split_off_first() {
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
        shift += 7;
    }
    number
}

#[inline]
fn write_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub(crate) struct TablesBuilder<'p> {
    graph: &'p Graph<'p>,
    allocation: &'p Allocation,
    lists: Vec<u8>,
    known_lists: HashTable<Range<u32>>,
    constants: Vec<u64>,
    exit_lists: Vec<u32>,
    exit_list_indices: HashMap<u32, u32, FixedState>,
    /// The number of each value's location, where it is known. During a list, dirty values have their registers.
    numbers: Vec<u32>,
    has_overflowed: bool,
}

impl<'p> TablesBuilder<'p> {
    pub fn new(graph: &'p Graph<'p>, allocation: &'p Allocation) -> TablesBuilder<'p> {
        TablesBuilder {
            graph,
            allocation,
            lists: Vec::with_capacity(16 * allocation.places.len()),
            known_lists: HashTable::with_capacity(allocation.places.len()),
            constants: Vec::new(),
            exit_lists: Vec::new(),
            exit_list_indices: HashMap::default(),
            numbers: vec![UNKNOWN; graph.len()],
            has_overflowed: false,
        }
    }

    /// Gives the offset of the list, as [`Self::tagged_list`] does.
    pub fn state_list(&mut self, place: &Place) -> u32 {
        let graph = self.graph;
        let chain: SmallVec<[&[Value]; 8]> = graph.state_chain(place.exit.state).collect();
        self.at(place, |builder| {
            let mut list = None;
            for values in chain.iter().rev() {
                list = Some(builder.list(list, values));
            }
            list.expect("a chain has its first state")
        })
    }

    pub fn tagged_list(&mut self, place: &Place) -> u32 {
        let tagged = part(&self.allocation.tagged, &place.tagged);
        self.at(place, |builder| builder.list(None, tagged))
    }

    /// What an exit pushes: its number, and above that the index of its list, which a site does not need.
    pub fn exit_word(&mut self, number: u32, list: Option<u32>) -> u32 {
        let index = list.map_or(0, |list| {
            *self.exit_list_indices.entry(list).or_insert_with(|| {
                self.exit_lists.push(list);
                self.exit_lists.len() as u32 - 1
            })
        });
        self.has_overflowed |= number >= 1 << 16 || index >= 1 << 15;
        index << 16 | number
    }

    pub fn finish(self, mut sites: Vec<Site>) -> Result<Tables, Refusal> {
        if self.has_overflowed {
            return Err(Refusal::TooLarge);
        }
        sites.sort_unstable_by_key(|site| site.number);
        if sites.windows(2).any(|pair| pair[0].number == pair[1].number) {
            return Err(Refusal::Malformed);
        }
        // Copies, since shrinking in place would leave a hole beside each table that lives on.
        let (lists, constants, exit_lists) =
            (self.lists[..].into(), self.constants[..].into(), self.exit_lists[..].into());
        Ok(Tables { lists, constants, sites: sites[..].into(), exit_lists })
    }

    fn at(&mut self, place: &Place, write: impl FnOnce(&mut Self) -> u32) -> u32 {
        let dirty = part(&self.allocation.dirty, &place.dirty);
        dirty.iter().for_each(|&(value, register)| self.numbers[value.index()] = register.0.into());
        let list = write(self);
        dirty.iter().for_each(|&(value, _)| self.numbers[value.index()] = UNKNOWN);
        list
    }

    fn list(&mut self, parent: Option<u32>, values: &[Value]) -> u32 {
        let start = self.lists.len();

        write_number(&mut self.lists, parent.map_or(0, |parent| parent + 1));
        write_number(&mut self.lists, values.len() as u32);
        // Most often every location is known and takes one byte.
        let (first, numbers) = (self.lists.len(), &self.numbers[..]);
        let mut all_bits = 0;
        self.lists.extend(values.iter().map(|value| {
            all_bits |= numbers[value.index()];
            numbers[value.index()] as u8
        }));
        if all_bits >= 0x80 {
            self.lists.truncate(first);
            for &value in values {
                let number = match self.numbers[value.index()] {
                    UNKNOWN => self.number_of_home(value),
                    number => number,
                };
                write_number(&mut self.lists, number);
            }
        }
        self.share_from(start)
    }

    fn number_of_home(&mut self, value: Value) -> u32 {
        let number = match self.graph.constant(value) {
            Some(bits) => {
                self.constants.push(bits);
                FIRST_SLOT + 2 * self.constants.len() as u32 - 1
            }
            None => FIRST_SLOT + 2 * self.allocation.slots[value.index()],
        };
        self.numbers[value.index()] = number;
        number
    }

    /// Takes back the list that was just written at `start` if there is an equal one. Gives the offset to use.
    fn share_from(&mut self, start: usize) -> u32 {
        let (lists, hasher) = (&self.lists, FixedState::default());
        let hash = hasher.hash_one(&lists[start..]);
        if let Some(equal) = self.known_lists.find(hash, |known| part(lists, known) == &lists[start..]) {
            self.lists.truncate(start);
            return equal.start;
        }
        self.known_lists
            .insert_unique(hash, start as u32..lists.len() as u32, |known| hasher.hash_one(part(lists, known)));
        start as u32
    }
}
