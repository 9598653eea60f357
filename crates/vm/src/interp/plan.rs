//! Where each parameter's argument lies, worked out once for a site whose arguments are fixed.

use inlay_compiler::{BlockParam, KeywordRest, Rest};
use smallvec::SmallVec;

use super::keywords::KeywordList;
use crate::internal::*;

/// For each parameter, four bits from the lowest: the register that its argument comes in, or zero if there is none.
/// The top four bits are the number of parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Plan(u64);

impl Plan {
    const MOST: usize = 15;

    /// The plan for `count` arguments with `keywords`, if they suit `func` and nothing has to be allocated.
    pub fn new(vm: &Vm, func: Gc<Func>, count: usize, keywords: KeywordList) -> Option<Plan> {
        let params = &func.code().params;
        let (given, wanted) = (vm.keyword_lists.names(keywords), vm.keyword_lists.names(func.keywords.get()));
        let (required, optional, post) =
            (usize::from(params.required), usize::from(params.optional), usize::from(params.post));
        let (positional, total) = (count - given.len(), required + optional + post + wanted.len());
        let optional_given = positional.checked_sub(required + post).filter(|&extra| extra <= optional)?;
        let allocates =
            params.rest != Rest::None || params.keyword_rest == KeywordRest::Hash || params.block == BlockParam::Eager;
        if allocates
            || total > Plan::MOST
            || keywords == KeywordList::HASH
            || !given.iter().all(|name| wanted.contains(name))
        {
            return None;
        }
        let mut sources: SmallVec<[usize; 16]> = (1..=required + optional_given).collect();
        sources.resize(required + optional, 0);
        sources.extend(positional + 1 - post..=positional);
        for (name, &is_required) in wanted.iter().zip(params.keywords.iter()) {
            let source = given.iter().position(|other| other == name).map(|index| 1 + positional + index);
            sources.push(source.or((!is_required).then_some(0))?);
        }
        Some(Plan(sources.iter().rev().fold(0, |plan, &source| plan << 4 | source as u64) | (total as u64) << 60))
    }

    /// The number of parameters.
    pub fn len(self) -> usize {
        (self.0 >> 60) as usize
    }

    /// Whether the `count` arguments are in their places, and the other parameters not given.
    pub fn only_pads(self, count: usize) -> bool {
        self.sources().zip(1..).all(|(source, register)| source == if register <= count { register } else { 0 })
    }

    pub fn sources(self) -> impl Iterator<Item = usize> {
        (0..self.len()).map(move |index| (self.0 >> (4 * index)) as usize & 0xF)
    }

    /// Whether every parameter is already in its place.
    pub fn is_identity(self) -> bool {
        self.sources().zip(1..).all(|(source, register)| source == register)
    }

    /// # Safety
    /// `base` must be a window of the call that the plan is for.
    #[inline(always)]
    pub unsafe fn apply(self, base: *mut Raw) {
        // SAFETY: a window starts among the ready registers, and the stack's slack past those is more than sixteen.
        unsafe {
            let mut arguments = base.cast::<[Raw; 16]>().read();
            arguments[0] = Raw::ABSENT;
            self.sources().zip(1..).for_each(|(source, register)| base.add(register).write(arguments[source]));
        }
    }
}
