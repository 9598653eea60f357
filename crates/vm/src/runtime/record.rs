//! The record of what the caches and the collector did, kept only when the options ask for it.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::time::{Duration, Instant};

use inlay_compiler::{Code, CodeKind, Insn, SiteId};
use inlay_heap::{PageUse, Stats};

use super::tier::{CompilerRecord, Tier};
use super::vm::Vm;
use crate::class::Cx;
use crate::code::{Seen, Site};
use crate::object::{FastMap, Func, Gc, Obj};
use crate::value::ClassId;

/// What a site caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SiteKind {
    Call,
    New,
    Variable,
    Constant,
}

impl SiteKind {
    pub const ALL: [SiteKind; 4] = [SiteKind::Call, SiteKind::New, SiteKind::Variable, SiteKind::Constant];

    /// The kind of cache that an instruction always uses. An operator uses one only when it has no fast path.
    #[inline(always)]
    pub(crate) fn of(insn: &Insn) -> Option<SiteKind> {
        match insn {
            Insn::Send { .. } | Insn::SendBlock { .. } | Insn::SendSpread { .. } | Insn::Super { .. } => {
                Some(SiteKind::Call)
            }
            Insn::OptNew { .. } => Some(SiteKind::New),
            Insn::GetIvar { .. } | Insn::SetIvar { .. } => Some(SiteKind::Variable),
            Insn::GetConst { .. } | Insn::GetScopedConst { .. } => Some(SiteKind::Constant),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PauseKind {
    Minor,
    /// One step of a major collection, or all of one.
    Major,
    /// The last step of a major collection, with the compaction that followed it.
    Compaction,
}

#[derive(Clone, Copy, Debug)]
pub struct Pause {
    pub kind: PauseKind,
    /// From the start of the VM.
    pub at: Duration,
    pub length: Duration,
}

/// How often the caches of one kind were used, and how often they missed.
#[derive(Clone, Copy, Debug)]
pub struct CacheUse {
    pub kind: SiteKind,
    pub uses: u64,
    pub misses: u64,
}

#[derive(Clone, Debug)]
pub struct MissingSite {
    pub kind: SiteKind,
    pub file: String,
    pub line: i32,
    pub name: String,
    pub misses: u64,
}

/// How much one method, block or body has run.
#[derive(Clone, Debug)]
pub struct FunctionUse {
    pub name: String,
    pub file: String,
    pub line: i32,
    pub entries: u64,
    /// The rounds of its loops.
    pub rounds: u64,
    pub mixed_sites: Vec<MixedSite>,
}

/// A site that has met more than one class, or a variable's site more than one layout.
#[derive(Clone, Debug)]
pub struct MixedSite {
    pub line: i32,
    pub name: String,
    pub seen: String,
}

/// How many objects asked for one size and were given one size of slot.
#[derive(Clone, Copy, Debug)]
pub struct SizeCount {
    pub used_bytes: usize,
    pub slot_bytes: usize,
    pub objects: usize,
}

/// What the instances of one class hold, in their slots and outside.
#[derive(Clone, Debug)]
pub struct ClassTotal {
    pub name: String,
    pub objects: usize,
    pub bytes: usize,
}

/// The heap at one moment, with every object that had not been found dead.
#[derive(Clone, Debug, Default)]
pub struct Census {
    pub at: Duration,
    pub pages: Vec<PageUse>,
    /// By `used_bytes`.
    pub sizes: Vec<SizeCount>,
    /// The largest first.
    pub classes: Vec<ClassTotal>,
}

#[derive(Clone, Copy, Debug)]
pub struct SizeClassUse {
    pub slot_bytes: usize,
    /// Objects ever allocated.
    pub allocated: u64,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub elapsed: Duration,
    pub heap: Stats,
    /// By `SizeClass::index`.
    pub size_classes: Vec<SizeClassUse>,
    pub pauses: Vec<Pause>,
    pub caches: Vec<CacheUse>,
    /// The worst first.
    pub missing_sites: Vec<MissingSite>,
    /// The functions that are still alive, the busiest first.
    pub functions: Vec<FunctionUse>,
    pub compiler: CompilerRecord,
    /// The heap at about its fullest: a census is taken each time that it has grown by an eighth, and at the end.
    pub fullest: Census,
}

pub(crate) struct Recorder {
    started: Instant,
    uses: [Cell<u64>; SiteKind::ALL.len()],
    /// By the address of each site whose code is alive.
    misses: RefCell<FastMap<usize, u64>>,
    /// The sites that missed, of code that has died.
    dead_sites: RefCell<Vec<MissingSite>>,
    pauses: RefCell<Vec<Pause>>,
    /// The census, and the memory that was in use at it.
    fullest: RefCell<(Census, usize)>,
}

impl Default for Recorder {
    fn default() -> Self {
        let (uses, misses, dead_sites, pauses, fullest) = Default::default();
        Recorder { started: Instant::now(), uses, misses, dead_sites, pauses, fullest }
    }
}

impl Recorder {
    pub fn add_pause(&self, kind: PauseKind, started: Instant, length: Duration) {
        self.pauses.borrow_mut().push(Pause { kind, at: started - self.started, length });
    }

    #[cold]
    fn add_miss(&self, site: &Site) {
        *self.misses.borrow_mut().entry(std::ptr::from_ref(site).addr()).or_default() += 1;
    }

    fn missing_sites(&self, func: Gc<Func>) -> impl Iterator<Item = MissingSite> {
        func.sites().iter().zip(0..).filter_map(move |(site, id)| {
            let misses = *self.misses.borrow().get(&std::ptr::from_ref(site).addr())?;
            Some(MissingSite { misses, ..describe_site(func.code(), SiteId(id)) })
        })
    }

    /// Keeps the misses of code that has died, since its sites' addresses will be used again.
    pub fn bury(&self, func: Gc<Func>) {
        self.dead_sites.borrow_mut().extend(self.missing_sites(func));
        for site in func.sites() {
            self.misses.borrow_mut().remove(&std::ptr::from_ref(site).addr());
        }
    }

    pub fn take_census_if_grown(&self, vm: &Vm) {
        let before = self.fullest.borrow().1;
        if vm.memory_used() > before + before / 8 {
            self.fullest.replace((self.census(vm), vm.memory_used()));
        }
    }

    fn census(&self, vm: &Vm) -> Census {
        let mut sizes: FastMap<(usize, usize), usize> = FastMap::default();
        let mut classes: FastMap<Option<ClassId>, (usize, usize)> = FastMap::default();
        vm.heap.for_each_object(|slot| {
            let (object, layout) = (Obj(slot), vm.layout(Obj(slot)));
            *sizes.entry((layout.used_bytes, layout.slot_bytes)).or_default() += 1;
            let total = classes.entry(object.is_visible().then(|| vm.real_class(object.value()).id)).or_default();
            *total = (total.0 + 1, total.1 + layout.bytes());
        });
        let name = |id: Option<ClassId>| id.map_or("(internal)".to_owned(), |id| vm.class_text(vm.class(id)));
        let mut census = Census {
            at: self.started.elapsed(),
            pages: vm.heap.page_uses(),
            sizes: sizes
                .into_iter()
                .map(|((used_bytes, slot_bytes), objects)| SizeCount { used_bytes, slot_bytes, objects })
                .collect(),
            classes: classes
                .into_iter()
                .map(|(id, (objects, bytes))| ClassTotal { name: name(id), objects, bytes })
                .collect(),
        };
        census.sizes.sort_by_key(|size| (size.used_bytes, size.slot_bytes));
        census.classes.sort_by_key(|class| Reverse(class.bytes));
        census
    }
}

fn describe_site(code: &Code, site: SiteId) -> MissingSite {
    let index = code.insns.iter().position(|insn| insn.site() == Some(site)).unwrap_or(0);
    let name = String::from_utf8_lossy(&code.sites[site.0 as usize].name);
    MissingSite {
        kind: SiteKind::of(&code.insns[index]).unwrap_or(SiteKind::Call),
        file: String::from_utf8_lossy(&code.file).into_owned(),
        line: code.lines[index],
        name: if name.is_empty() { "super".to_owned() } else { name.into_owned() },
        misses: 0,
    }
}

impl Vm {
    /// Without `opt_new`, a `new` is a call like any other.
    fn counted_as(&self, kind: SiteKind) -> SiteKind {
        if kind == SiteKind::New && !self.options.opt_new { SiteKind::Call } else { kind }
    }

    #[inline(always)]
    pub(crate) fn count_miss(&self, site: &Site) {
        if let Some(recorder) = &self.recorder {
            recorder.add_miss(site);
        }
    }

    fn function_use(&self, func: Gc<Func>) -> Option<FunctionUse> {
        let (profile, code) = (func.profile()?, func.code());
        let mut mixed_sites = Vec::new();
        for (at, insn) in code.insns.iter().enumerate() {
            let Some(site) = insn.site().map(|site| describe_site(code, site)) else { continue };
            let seen = profile.seen(at);
            if seen.sights.len() > 1 && (site.kind == SiteKind::Variable || !self.has_one_class(&seen)) {
                mixed_sites.push(MixedSite {
                    line: site.line,
                    name: site.name,
                    seen: self.describe_seen(&seen, site.kind),
                });
            }
        }
        Some(FunctionUse {
            name: if code.kind == CodeKind::Block {
                "block".to_owned()
            } else {
                String::from_utf8_lossy(&code.name).into()
            },
            file: String::from_utf8_lossy(&code.file).into_owned(),
            line: code.line,
            entries: profile.entries.get(),
            rounds: profile.rounds.get(),
            mixed_sites,
        })
    }

    fn has_one_class(&self, seen: &Seen) -> bool {
        seen.layouts().all(|layout| seen.layouts().next().is_some_and(|first| first.class() == layout.class()))
    }

    fn describe_seen(&self, seen: &Seen, kind: SiteKind) -> String {
        let more = if seen.is_overfull { " and more" } else { "" };
        if kind == SiteKind::Variable {
            return format!("{} layouts{more}", seen.sights.len());
        }
        let mut names: Vec<String> = seen.layouts().map(|layout| self.class_text(self.class(layout.class()))).collect();
        names.sort();
        names.dedup();
        names.join(", ") + more
    }

    #[inline(always)]
    pub(crate) fn count_use(&self, kind: Option<SiteKind>) {
        if let (Some(kind), Some(recorder)) = (kind, &self.recorder) {
            recorder.uses[self.counted_as(kind) as usize].update(|uses| uses + 1);
        }
    }
}

impl Cx<'_> {
    /// What has been recorded so far, if the VM's options asked for it.
    pub fn report(&self) -> Option<Report> {
        let (recorder, heap) = (self.vm().recorder.as_ref()?, &self.vm().heap);
        recorder.take_census_if_grown(self.vm());
        let linked = self.vm().linked.borrow().clone();
        let mut functions: Vec<FunctionUse> = linked.iter().filter_map(|&func| self.vm().function_use(func)).collect();
        functions.sort_by_key(|function| Reverse(function.entries + function.rounds));
        let mut missing_sites = recorder.dead_sites.borrow().clone();
        missing_sites.extend(linked.iter().flat_map(|&func| recorder.missing_sites(func)));
        missing_sites.iter_mut().for_each(|site| site.kind = self.vm().counted_as(site.kind));
        missing_sites.sort_by(|a, b| (b.misses, &a.file, a.line).cmp(&(a.misses, &b.file, b.line)));
        let misses = |kind| missing_sites.iter().filter(|site| site.kind == kind).map(|site| site.misses).sum();
        let class_use = |class| SizeClassUse {
            slot_bytes: heap.size_classes().size_of(class),
            allocated: heap.allocated_in(class),
        };
        Some(Report {
            elapsed: recorder.started.elapsed(),
            heap: heap.stats(),
            size_classes: heap.size_classes().iter().map(class_use).collect(),
            pauses: recorder.pauses.borrow().clone(),
            caches: SiteKind::ALL
                .map(|kind| CacheUse { kind, uses: recorder.uses[kind as usize].get(), misses: misses(kind) })
                .into(),
            missing_sites,
            functions,
            compiler: self.vm().tier().map(Tier::record).unwrap_or_default(),
            fullest: recorder.fullest.borrow().0.clone(),
        })
    }
}
