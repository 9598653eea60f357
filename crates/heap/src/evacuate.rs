//! Compaction in bounded steps.
//!
//! Sweeping *surveys* the pages for free slots and for waste. Before the next major collection marks, the worst pages
//! are each given a *turn*, and allocation leaves them alone. Every scan from then on notes which objects refer into
//! them. Once marking has ended, each step empties the next few, and updates only those referrers and the roots.
//!
//! Invariant: straight after a collection, each reference into a page with a turn is in a root, in that same page or in
//! a noted referrer. Where that would cost too much, the page is *spared*: it loses its turn, and nothing in it moves.

use std::marker::PhantomData;

use crate::compact::{Forwarding, Movable, Pins, WORTHWHILE_BYTES};
use crate::heap::Heap;
use crate::mark::Marker;
use crate::pacing::HASTE;
use crate::page::{PAGE_SIZE, Page};
use crate::poison::IS_SANITIZED;
use crate::slot::Slot;

/// A page is worth emptying if that gains this much.
const LEAST_GAIN: usize = PAGE_SIZE / 4;
/// A page with more referrers is spared.
const MOST_REFERRERS: usize = 4096;
/// A step ends with the page that brings its objects and their referrers to this many.
const STEP_WORK: usize = 12_288 / HASTE;
/// One compaction moves a quarter of the objects, which bounds the memory for its notes, or else this many.
const LEAST_OBJECTS: usize = 256 << 10;

/// An object that has been seen to refer into a page with a turn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Referrer {
    pub object: Slot,
    pub part: u32,
    /// The turn of its own page. Once that has come, the address is stale, and the object has been noted anew.
    pub home: u16,
}

enum Turn {
    Waiting { page: Page, referrers: Vec<Referrer> },
    Spared,
    Taken,
}

/// What the pages that have adopted the last major collection's marks hold.
#[derive(Clone, Copy, Default)]
pub(crate) struct Survey {
    /// Those that are not empty.
    pub pages: usize,
    /// Bytes that their objects would give up.
    pub waste: usize,
    /// What emptying those that are worth it would gain, in free slots and waste.
    gain: usize,
}

#[derive(Default)]
pub(crate) struct Evacuation {
    is_enabled: bool,
    is_forced: bool,
    pub survey: Survey,
    /// The pages that are worth emptying, each with its waste.
    wasteful: Vec<(Page, usize)>,
    turns: Vec<Turn>,
    /// How many turns have passed.
    passed: usize,
    /// Whether the last compaction emptied most of its pages, if there has been one.
    has_paid: Option<bool>,
    /// How many pages the running one has emptied.
    emptied: usize,
}

fn gain(page: Page, waste: usize) -> usize {
    (page.slot_count() - page.live.count()) * page.slot_size() + waste
}

fn is_worth_emptying(page: Page, waste: usize) -> bool {
    IS_SANITIZED || gain(page, waste) >= LEAST_GAIN
}

impl Evacuation {
    pub fn forget_survey(&mut self) {
        self.survey = Survey::default();
        self.wasteful.clear();
    }

    /// Counts a page that has just adopted its marks. Unless it is empty, only a compaction frees it before the next.
    pub fn survey(&mut self, page: Page) {
        let waste = page.waste.take() as usize;
        if page.live.is_empty() {
            return;
        }
        self.survey.pages += 1;
        self.survey.waste += waste;
        if self.is_enabled && page.turn.get() == 0 && is_worth_emptying(page, waste) {
            self.survey.gain += gain(page, waste);
            self.wasteful.push((page, waste));
        }
    }

    pub fn note(&mut self, page: Page, referrer: Referrer) {
        let Turn::Waiting { referrers, .. } = &mut self.turns[usize::from(page.turn.get()) - 1] else { return };
        if referrer.home == page.turn.get() || referrers.last() == Some(&referrer) {
            return;
        }
        if referrers.len() < MOST_REFERRERS { referrers.push(referrer) } else { self.spare(page) }
    }

    /// Takes away the turn of `page`, if it has one.
    pub fn spare(&mut self, page: Page) {
        if let Some(index) = page.turn.take().checked_sub(1) {
            self.turns[usize::from(index)] = Turn::Spared;
        }
    }

    /// Takes the turns of one step, and returns their pages with the referrers that are still where they were.
    fn take_turns(&mut self) -> (Vec<Page>, Vec<Referrer>) {
        let (mut pages, mut all_referrers, mut objects) = (Vec::new(), Vec::new(), 0);
        while self.passed < self.turns.len() && objects + all_referrers.len() < STEP_WORK {
            if let Turn::Waiting { page, referrers } = &mut self.turns[self.passed] {
                objects += page.live.count();
                page.turn.set(0);
                pages.push(*page);
                all_referrers.append(referrers);
                self.turns[self.passed] = Turn::Taken;
            }
            self.passed += 1;
        }
        all_referrers.retain(|referrer| !self.is_stale(referrer));
        (pages, all_referrers)
    }

    fn is_stale(&self, referrer: &Referrer) -> bool {
        referrer.home != 0 && matches!(self.turns[usize::from(referrer.home) - 1], Turn::Taken)
    }

    fn end(&mut self) {
        for turn in std::mem::take(&mut self.turns) {
            if let Turn::Waiting { page, .. } = turn {
                page.turn.set(0);
            }
        }
        (self.passed, self.emptied) = (0, 0);
    }

    pub fn agrees_with(&self, page: Page) -> bool {
        let Some(index) = page.turn.get().checked_sub(1) else { return true };
        matches!(self.turns.get(usize::from(index)), Some(Turn::Waiting { page: listed, .. }) if *listed == page)
    }

    /// Whether a reference from `object` to `target` would be updated if that moved.
    ///
    /// # Safety
    /// Both must lie in pages that are in use.
    pub unsafe fn knows_of(&self, object: Slot, target: Slot) -> bool {
        // SAFETY: the caller's promise.
        let (home, page) = unsafe { (Page::of(object), Page::of(target)) };
        match page.turn.get().checked_sub(1).map(|index| &self.turns[usize::from(index)]) {
            Some(Turn::Waiting { referrers, .. }) if home != page => {
                referrers.iter().any(|referrer| referrer.object == object && !self.is_stale(referrer))
            }
            _ => true,
        }
    }
}

impl Heap {
    /// Says whether the client takes [steps of compaction](Self::compact_step). At first it does not.
    pub fn set_compacts_in_steps(&self, compacts: bool) {
        let evacuation = &mut *self.evacuation.borrow_mut();
        evacuation.is_enabled = compacts;
        if !compacts {
            evacuation.end();
        }
    }

    /// Whether a compaction in steps has chosen its pages, and has yet to empty them all.
    #[inline]
    pub fn is_compacting(&self) -> bool {
        !self.evacuation.borrow().turns.is_empty()
    }

    /// Whether the survey has found enough to gain for the next major collection to prepare a compaction.
    pub(crate) fn wants_evacuation(&self) -> bool {
        let evacuation = self.evacuation.borrow();
        let Survey { pages, gain, .. } = evacuation.survey;
        let share = if evacuation.has_paid == Some(true) { 12 } else { 4 };
        let is_worthwhile =
            gain >= WORTHWHILE_BYTES.max((pages * PAGE_SIZE + self.counters.outside_bytes.get()) / share);
        evacuation.is_enabled && (is_worthwhile || evacuation.is_forced || (IS_SANITIZED && gain > 0))
    }

    /// That gain, if it may be a reason to start a major collection. It is not once a compaction has come to little.
    pub(crate) fn urgent_gain(&self) -> Option<usize> {
        let evacuation = self.evacuation.borrow();
        let is_urgent = evacuation.has_paid != Some(false) && self.wants_evacuation() && !self.has_unswept_pages();
        is_urgent.then_some(evacuation.survey.gain)
    }

    /// Has the next [step](crate::Collection::MajorStep) that starts a major collection prepare to move every page that
    /// it can, whatever that gains. This is for testing a client's barriers and updates.
    pub fn force_compaction_in_steps(&self) {
        self.evacuation.borrow_mut().is_forced = true;
    }

    /// Gives turns to the pages that are still worth emptying, now that allocation has had its chance to fill them.
    /// No page may be young or unswept.
    pub(crate) fn choose_evacuation(&self) {
        let (all, evacuation) = (&self.pages.borrow().all, &mut *self.evacuation.borrow_mut());
        evacuation.end();
        let mut room = (self.counters.old.get().objects / 4).max(LEAST_OBJECTS);
        let has_room = |page: &Page| room.checked_sub(page.live.count()).map(|left| room = left).is_some();
        let chosen: Vec<Page> = if std::mem::take(&mut evacuation.is_forced) {
            all.iter().copied().take_while(has_room).take(u16::MAX.into()).collect()
        } else {
            let still = evacuation.wasteful.iter().filter(|&&(page, waste)| is_worth_emptying(page, waste));
            still.map(|&(page, _)| page).take_while(has_room).take(u16::MAX.into()).collect()
        };
        evacuation.forget_survey();
        evacuation.has_paid = Some(false);
        for page in chosen {
            evacuation.turns.push(Turn::Waiting { page, referrers: Vec::new() });
            page.turn.set(evacuation.turns.len() as u16);
        }
    }

    pub(crate) fn cancel_evacuation(&self) {
        self.evacuation.borrow_mut().end();
    }

    /// Empties the next few pages of the running compaction, if it is ready for that, and returns whether it was.
    /// A client that has [asked for steps](Self::set_compacts_in_steps) calls this after each minor collection.
    ///
    /// A step takes bounded time, apart from the model's roots and the size of the parts that it updates.
    ///
    /// # Safety
    /// `model` must describe this heap. A minor collection must just have ended, with no allocation and no barrier
    /// since.
    pub unsafe fn compact_step(&self, model: &impl Movable) -> bool {
        if !self.is_compacting() || self.marking.get() || self.has_unswept_pages() {
            return false;
        }
        let (pages, referrers) = self.evacuation.borrow_mut().take_turns();
        self.while_moving(|| {
            let survivors = self.move_out_of(model, &pages);
            update_references(model, &survivors, referrers);
            let emptied = self.free_pages(&pages);
            self.note_anew(model, survivors);
            self.count_step(emptied);
        });
        true
    }

    /// Returns where the objects of `pages` are now.
    fn move_out_of(&self, model: &impl Movable, pages: &[Page]) -> Vec<Slot> {
        pages.iter().for_each(|page| page.has_forwards.set(true));
        model.pin_roots(&Pins { is_for_step: true, heap: PhantomData });
        let mut survivors = Vec::new();
        for &page in pages {
            for index in page.live.ones() {
                let moved = match page.marked.get(index) {
                    true => None,
                    // SAFETY: the bit is of a live object that is not pinned.
                    false => unsafe { self.relocate(model, page, index, true) },
                };
                survivors.push(moved.unwrap_or(page.slot(index)));
            }
        }
        survivors
    }

    /// Returns how many of `pages` have become empty.
    fn free_pages(&self, moved_from: &[Page]) -> usize {
        self.sweep_young();
        let pages = &mut *self.pages.borrow_mut();
        let before = pages.all.len();
        moved_from.iter().for_each(|&page| self.free_old_slots(pages, page));
        before - pages.all.len()
    }

    /// Scans objects whose notes have gone stale, for what they refer to in the pages that still wait.
    fn note_anew(&self, model: &impl Movable, objects: Vec<Slot>) {
        self.gray.borrow_mut().extend(objects);
        Marker::new(self, isize::MAX).drain(model);
    }

    fn count_step(&self, emptied: usize) {
        let evacuation = &mut *self.evacuation.borrow_mut();
        evacuation.emptied += emptied;
        if evacuation.passed == evacuation.turns.len() {
            evacuation.has_paid = Some(evacuation.emptied > evacuation.turns.len() / 2);
            evacuation.end();
            self.counters.compactions.update(|count| count + 1);
        }
    }
}

fn update_references(model: &impl Movable, survivors: &[Slot], mut referrers: Vec<Referrer>) {
    let forwarding = Forwarding(PhantomData);
    referrers.sort_unstable_by_key(|referrer| (referrer.object.address(), referrer.part));
    referrers.dedup();
    // SAFETY: a referrer was marked when it was noted, and since then no major collection has started and its page has
    // had no turn. The survivors are at their new addresses.
    unsafe {
        survivors.iter().for_each(|&object| model.update(object, &forwarding));
        for notes in referrers.chunk_by(|one, other| one.object == other.object) {
            match notes[0].part {
                0 => model.update(notes[0].object, &forwarding),
                _ => model.update_parts(notes[0].object, notes.iter().map(|note| note.part), &forwarding),
            }
        }
    }
    model.update_roots(&forwarding);
}
