//! Sizes learnt by allocation site: each `[]`, `{}` and `""` comes to give its objects the room that they end up using.
//!
//! A site's [`Mould`] lies in its literal's slot, where both tiers read it, so a change compiles nothing again. An object
//! that happens to start a run of slots is a sample. Each collection sizes the sites that have new ones. A site keeps
//! samples of every age, since an object may grow long after it is made.

use std::cell::RefCell;

use inlay_compiler::{Growable, Literal, LiteralId};
use inlay_heap::{SizeClass, Slot};
use inlay_strings::{Validity, layout};
use smallvec::SmallVec;

use super::source::string_encoding;
use super::vm::Vm;
use crate::object::{Array, FastMap, Func, Gc, Hash, Header, Kind, Obj, SMALL, Str, embedded_array_header};
use crate::value::{HASH, Raw, STRING};

const SAMPLES: usize = 12;
/// A site with fewer samples keeps its first size.
const LEAST_SAMPLES: usize = 4;
/// How many samples are taken between two collections. Where free slots are scattered, every run is short.
const SAMPLES_PER_COLLECTION: usize = 256;
const LARGEST_SLOT: usize = 256;
/// What a buffer takes beyond its contents, in bytes.
const SPILL_OVERHEAD: usize = 112;
/// For an object that dies young, making and freeing a buffer takes as long as a slot that is this much larger.
const SPILL_TIME: usize = 400;
/// A byte in an object that survives costs this many in one that does not.
const SURVIVOR_WEIGHT: usize = 4;

/// The header and the size class of a site's next object, packed in an Integer.
#[derive(Clone, Copy)]
pub(crate) struct Mould(u64);

impl Mould {
    /// The size class takes the byte of the header that is zero in a new object.
    pub const CLASS_SHIFT: u32 = 32;
    pub const HEADER: u64 = !(0xFF << Mould::CLASS_SHIFT);

    #[inline]
    pub fn of(literal: Raw) -> Mould {
        Mould(literal.bits() >> 1)
    }

    #[inline]
    pub fn header(self) -> Header {
        Header(self.0 & Mould::HEADER)
    }

    #[inline]
    pub fn size_class(self) -> SizeClass {
        SizeClass::at((self.0 >> Mould::CLASS_SHIFT) as u8)
    }
}

impl From<Mould> for Raw {
    fn from(mould: Mould) -> Raw {
        Raw::int(mould.0 as i64)
    }
}

#[derive(Clone, Copy)]
enum Sample {
    Living(Obj),
    /// It died young, and needed a slot of this size.
    Passed(u32),
    /// The same, after it had survived a collection.
    Retired(u32),
}

#[derive(Default)]
struct Samples {
    kept: SmallVec<[Sample; SAMPLES]>,
    taken: u32,
    /// A bit for each of `kept` that is new since the last collection.
    young: u16,
}

type SiteKey = (Slot, u32);

#[derive(Default)]
pub(crate) struct SiteSizes(RefCell<Tables>);

#[derive(Default)]
struct Tables {
    sites: FastMap<SiteKey, Samples>,
    /// Those with young samples.
    recent: Vec<SiteKey>,
    taken_since_collection: usize,
}

impl Samples {
    /// Each place is taken half as often as the one before it.
    fn add(&mut self, object: Obj) {
        self.taken = self.taken.wrapping_add(1);
        let place = match self.kept.len() {
            SAMPLES => (self.taken.trailing_zeros() as usize).min(SAMPLES - 1),
            next => {
                self.kept.push(Sample::Passed(0));
                next
            }
        };
        self.kept[place] = Sample::Living(object);
        self.young |= 1 << place;
    }
}

impl SiteSizes {
    /// Follows the samples that compaction has moved.
    pub fn update(&self, follow: impl Fn(Obj) -> Obj) {
        for sample in self.0.borrow_mut().sites.values_mut().flat_map(|samples| &mut samples.kept) {
            if let Sample::Living(object) = sample {
                *object = follow(*object);
            }
        }
    }
}

/// The slot of a site that has learnt nothing. An empty literal is nearly always about to grow.
fn first_size(growable: Growable) -> usize {
    match growable {
        Growable::Array => 8 + 4 * 8,
        Growable::Hash => 8 + 4 * 16,
        Growable::String { .. } => 16,
    }
}

impl Vm {
    pub(super) fn first_mould(&self, growable: Growable) -> Mould {
        self.mould(growable, first_size(growable))
    }

    fn mould(&self, growable: Growable, bytes: usize) -> Mould {
        let classes = self.heap.size_classes();
        let class = classes.fitting(bytes).unwrap_or(classes.smallest());
        let size = classes.size_of(class);
        let header = match growable {
            Growable::Array => embedded_array_header(0, size),
            Growable::Hash => Header::new(Kind::Hash, HASH).with_detail(Hash::embedded_detail(0, size)),
            Growable::String { encoding, is_chilled } => {
                let encoding = string_encoding(encoding);
                let validity = if encoding.is_ascii_compatible() { Validity::Ascii } else { Validity::Valid };
                let tag = Header::new(Kind::String, STRING).with(Header::VARIANT, is_chilled);
                Header(tag.0 | layout::embedded(encoding, 0, validity))
            }
        };
        Mould(header.0 | (class.index() as u64) << Mould::CLASS_SHIFT)
    }

    /// What a `NewEmpty` gives, once its literal has been made.
    #[inline(never)]
    pub(crate) fn new_empty(&self, func: Gc<Func>, literal: LiteralId) -> Raw {
        let mould = Mould::of(func.literal(literal.0 as usize).get());
        let is_sample = self.heap.is_run_spent(mould.size_class());
        let object = self.allocate_slot(mould.size_class(), mould.header());
        if is_sample {
            self.take_sample((func.object().0, literal.0), object);
        }
        object.value()
    }

    #[cold]
    fn take_sample(&self, site: SiteKey, object: Obj) {
        let tables = &mut *self.collector.site_sizes.0.borrow_mut();
        if tables.taken_since_collection == SAMPLES_PER_COLLECTION {
            return;
        }
        tables.taken_since_collection += 1;
        let samples = tables.sites.entry(site).or_default();
        if samples.young == 0 {
            tables.recent.push(site);
        }
        samples.add(object);
    }

    /// Learns from the samples, at the end of marking. The dead can still be read.
    pub(super) fn size_sites(&self, is_major: bool, survives: impl Fn(Obj) -> bool) {
        let Tables { sites, recent, taken_since_collection } = &mut *self.collector.site_sizes.0.borrow_mut();
        *taken_since_collection = 0;
        if is_major {
            recent.clear();
            sites.retain(|&(func, _), _| survives(Obj(func)));
            recent.extend(sites.keys());
        }
        for site in recent.drain(..) {
            let samples = sites.get_mut(&site).expect("only a major collection drops a site");
            let young = std::mem::take(&mut samples.young);
            for (place, sample) in samples.kept.iter_mut().enumerate() {
                if let Sample::Living(object) = *sample
                    && !survives(object)
                {
                    let need = self.need_of(object);
                    *sample = if young >> place & 1 == 1 { Sample::Passed(need) } else { Sample::Retired(need) };
                }
            }
            self.size_site(site, &samples.kept);
        }
    }

    /// The size of slot that would have kept `object` from spilling.
    fn need_of(&self, object: Obj) -> u32 {
        let bytes = 8 + match object.kind() {
            Kind::Array => 8 * Array::wrap(object).count(),
            Kind::Hash if Hash::wrap(object).count() <= SMALL => 16 * Hash::wrap(object).count(),
            Kind::String => Str::wrap(object).storage(self).len(),
            _ => LARGEST_SLOT,
        };
        let has_spilled_early = object.header().is_spilled() && bytes <= object.slot_size();
        match object.kind() {
            // It has a key that no slot can hold.
            Kind::Hash if has_spilled_early => LARGEST_SLOT + 1,
            // It has been longer than it is.
            _ if has_spilled_early => object.slot_size() + 1,
            _ => bytes.min(LARGEST_SLOT + 1),
        }
        .try_into()
        .unwrap_or(u32::MAX)
    }

    /// Gives a site the size that would have cost its samples least.
    fn size_site(&self, (func, literal): SiteKey, samples: &[Sample]) {
        let Some(func) = Obj(func).value().cast::<Func>().filter(|_| samples.len() >= LEAST_SAMPLES) else { return };
        let Literal::Empty(growable) = func.code().literals[literal as usize] else { return };
        let with_fate = |sample: &Sample| match *sample {
            Sample::Living(object) => (self.need_of(object) as usize, true),
            Sample::Retired(need) => (need as usize, true),
            Sample::Passed(need) => (need as usize, false),
        };
        let needs: SmallVec<[(usize, bool); SAMPLES]> = samples.iter().map(with_fate).collect();
        let cost_in = |slot: usize, (need, has_survived): (usize, bool)| match (has_survived, need > slot) {
            (true, spills) => SURVIVOR_WEIGHT * (slot + if spills { need + SPILL_OVERHEAD } else { 0 }),
            (false, spills) => slot + if spills { SPILL_TIME } else { 0 },
        };
        let classes = self.heap.size_classes();
        // Less room gains nothing where nothing survives.
        let least = if needs.iter().any(|&(_, has_survived)| has_survived) { 0 } else { first_size(growable) };
        let sizes =
            needs.iter().map(|&(need, _)| need).filter(|&need| need <= LARGEST_SLOT).chain([first_size(growable)]);
        let slots = sizes.filter_map(|size| Some(classes.size_of(classes.fitting(size.max(least))?)));
        if let Some(best) = slots.min_by_key(|&slot| needs.iter().map(|&need| cost_in(slot, need)).sum::<usize>()) {
            func.literal(literal as usize).set(self.mould(growable, best).into());
        }
    }
}
