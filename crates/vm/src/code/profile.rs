//! What a function has been seen to do: how often it ran, and what each instruction met. The sites' caches stay
//! monomorphic, and this is kept beside them.
//!
//! A profile keeps nothing alive. A major collection takes out the classes, shapes and blocks that have died.

use std::cell::{Cell, RefCell};

use crate::object::{Func, Gc, Header, Kind, Obj};
use crate::value::{ARRAY, BASIC_OBJECT, FLOAT, HASH, INTEGER, Raw, STRING};

/// A set of kinds of value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kinds(pub u8);

impl Kinds {
    pub const INTEGER: Kinds = Kinds(1);
    pub const INLINE_FLOAT: Kinds = Kinds(1 << 1);
    pub const BOXED_FLOAT: Kinds = Kinds(1 << 2);
    /// `nil`, `true`, `false` or a symbol.
    pub const SPECIAL: Kinds = Kinds(1 << 3);
    /// These three are direct instances.
    pub const STRING: Kinds = Kinds(1 << 4);
    pub const ARRAY: Kinds = Kinds(1 << 5);
    pub const HASH: Kinds = Kinds(1 << 6);
    pub const OTHER: Kinds = Kinds(1 << 7);
    pub const FLOAT: Kinds = Kinds::INLINE_FLOAT.or(Kinds::BOXED_FLOAT);

    pub fn of(value: Raw) -> Kinds {
        match (value.class_id(), value.is_immediate()) {
            (INTEGER, true) => Kinds::INTEGER,
            (FLOAT, true) => Kinds::INLINE_FLOAT,
            (FLOAT, false) => Kinds::BOXED_FLOAT,
            (_, true) => Kinds::SPECIAL,
            (STRING, _) => Kinds::STRING,
            (ARRAY, _) => Kinds::ARRAY,
            (HASH, _) => Kinds::HASH,
            _ => Kinds::OTHER,
        }
    }

    pub const fn or(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub fn and(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }

    pub fn meets(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is(self, other: Kinds) -> bool {
        self.0 & !other.0 == 0
    }
}

/// One thing that an instruction has met.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sight {
    /// A value, by the part of its header that does not change with its length. An immediate has only a class.
    Layout(Header),
    /// The code of a block.
    Block(Gc<Func>),
}

impl Sight {
    pub fn of(value: Raw) -> Sight {
        let Some(header) = value.object().map(Obj::header) else {
            return Sight::Layout(Header::new(Kind::Frame, value.class_id()));
        };
        let layout = Header::new(header.kind(), header.class()).with(Header::SPILLED, header.is_spilled());
        Sight::Layout(match header.kind() {
            Kind::Object => layout.with_store_key(header.store_key()),
            _ => layout,
        })
    }
}

/// What matters most to an instruction, and so what is kept of its sights once they are too many.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Focus {
    Class,
    Shape,
}

/// The different things that one instruction has met, with a count of each.
#[derive(Clone, Default)]
pub(crate) struct Seen {
    pub sights: smallvec::SmallVec<[(Sight, u16); 1]>,
    /// Only the focus of each sight is left.
    pub is_coarse: bool,
    /// There have been more than these.
    pub is_overfull: bool,
}

impl Seen {
    const MOST: usize = 6;

    pub fn layouts(&self) -> impl Iterator<Item = Header> {
        self.sights.iter().filter_map(|&(sight, _)| if let Sight::Layout(header) = sight { Some(header) } else { None })
    }

    fn add(&mut self, sight: Sight, count: u16, focus: Focus) {
        let sight = match sight {
            Sight::Layout(header) if self.is_coarse => Sight::Layout(match focus {
                Focus::Class => header.with_store_key(header.kind() as u32),
                Focus::Shape => header.with_class(BASIC_OBJECT),
            }),
            _ => sight,
        };
        if let Some((_, known)) = self.sights.iter_mut().find(|(other, _)| *other == sight) {
            *known = known.saturating_add(count);
        } else if self.sights.len() < Seen::MOST {
            self.sights.push((sight, count));
        } else if self.is_coarse {
            self.is_overfull = true;
        } else {
            self.is_coarse = true;
            for (sight, count) in std::mem::take(&mut self.sights).into_iter().chain([(sight, count)]) {
                self.add(sight, count, focus);
            }
        }
    }
}

/// The lengths of the arrays that a call has spread, a bit for each. The last stands for all greater ones too.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Splats(u8);

impl Splats {
    const LONG: usize = 7;

    pub fn short_lengths(self) -> impl Iterator<Item = usize> {
        (0..Splats::LONG).filter(move |length| self.0 >> length & 1 == 1)
    }

    pub fn has_long(self) -> bool {
        self.0 >> Splats::LONG == 1
    }
}

/// What is known of one instruction.
#[derive(Clone, Copy, Default)]
pub(crate) struct Note {
    pub runs: u16,
    /// Of its receiver or left operand, and of its first argument.
    pub kinds: [Kinds; 2],
    /// One more than the place of its [`Seen`], or zero.
    seen: u16,
    /// How often compiled code has been left here for a reason that the rest of the note does not show.
    pub exits: u8,
    pub splats: Splats,
    /// It has met something new since it was last compiled, which explains any exits.
    has_news: bool,
}

#[derive(Default)]
pub(crate) struct Profile {
    pub entries: Cell<u64>,
    /// Jumps backward.
    pub rounds: Cell<u64>,
    /// How near it is to being compiled.
    pub credit: Cell<u32>,
    /// Its compiled code has run for long.
    pub is_hot: Cell<bool>,
    /// For a block: the kinds of the lone arguments that it has been yielded, and whether one was too short for it.
    pub lone_arguments: Cell<Kinds>,
    pub has_been_padded: Cell<bool>,
    notes: Box<[Cell<Note>]>,
    seen: RefCell<Vec<Seen>>,
}

impl Profile {
    pub fn new(instructions: usize) -> Profile {
        Profile { notes: vec![Cell::default(); instructions].into(), ..Profile::default() }
    }

    /// About what one takes, for so many instructions.
    pub fn bytes(instructions: usize) -> usize {
        size_of::<Profile>() + instructions * (size_of::<Note>() + size_of::<Seen>() / 2)
    }

    pub fn note(&self, at: usize) -> Note {
        self.notes[at].get()
    }

    /// The note, for the compiler to act on.
    pub fn consult(&self, at: usize) -> Note {
        self.notes[at].replace(Note { has_news: false, ..self.note(at) })
    }

    pub fn count_exit(&self, at: usize) {
        self.notes[at].update(|note| Note { exits: note.exits.saturating_add((!note.has_news).into()), ..note });
    }

    fn add_news(&self, at: usize) {
        self.notes[at].update(|note| Note {
            exits: note.exits.saturating_sub((!note.has_news).into()),
            has_news: true,
            ..note
        });
    }

    pub fn seen(&self, at: usize) -> Seen {
        self.note(at)
            .seen
            .checked_sub(1)
            .map(|place| self.seen.borrow()[usize::from(place)].clone())
            .unwrap_or_default()
    }

    #[inline]
    pub fn count_run(&self, at: usize) {
        self.notes[at].update(|note| Note { runs: note.runs.saturating_add(1), ..note });
    }

    pub fn add_kind(&self, at: usize, operand: usize, value: Raw) {
        let mut note = self.note(at);
        if !note.kinds[operand].meets(Kinds::of(value)) {
            note.kinds[operand] = note.kinds[operand].or(Kinds::of(value));
            self.notes[at].set(note);
            self.add_news(at);
        }
    }

    pub fn add_splat(&self, at: usize, length: usize) {
        let note = self.note(at);
        let splats = Splats(note.splats.0 | 1 << length.min(Splats::LONG));
        if splats != note.splats {
            self.notes[at].set(Note { splats, ..note });
            self.add_news(at);
        }
    }

    pub fn add_sight(&self, at: usize, sight: Sight, focus: Focus) {
        let (mut note, all) = (self.note(at), &mut *self.seen.borrow_mut());
        if note.seen == 0 {
            let Ok(place) = u16::try_from(all.len() + 1) else { return };
            all.push(Seen::default());
            note.seen = place;
            self.notes[at].set(note);
        }
        let seen = &mut all[usize::from(note.seen - 1)];
        let before = (seen.sights.len(), seen.is_coarse, seen.is_overfull);
        seen.add(sight, 1, focus);
        if (seen.sights.len(), seen.is_coarse, seen.is_overfull) != before {
            self.add_news(at);
        }
    }

    pub fn purge(&self, survives: impl Fn(Sight) -> bool) {
        self.seen.borrow_mut().iter_mut().for_each(|seen| seen.sights.retain(|&mut (sight, _)| survives(sight)));
    }
}
