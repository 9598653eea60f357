//! Plans: how a call with fixed arguments is made, as plain data. The interpreter runs one, and the compiler compiles it.

use inlay_compiler::{BlockParam, KeywordRest, Rest};
use smallvec::SmallVec;

use crate::class::{Class, Constructor, Leaf, Method, NativeFn};
use crate::object::{Func, Gc, KeywordList, KeywordLists};

#[derive(Clone, Copy)]
pub(crate) enum Plan {
    /// Enter a method in Ruby.
    Enter { arrangement: Arrangement, method: Gc<Method>, func: Gc<Func> },
    /// Read field `index` of an object with this load key. It costs `calls` in fuel, since it may stand for Ruby.
    Read { calls: u8, index: u16, key: u32, method: Gc<Method> },
    /// Write field `index` of an object with this store key, which has it already.
    Write { index: u16, key: u32, method: Gc<Method> },
    /// Run a method in Rust, in a frame of its own.
    Native { method: Gc<Method>, function: NativeFn },
    /// Run one with no frame, unless it declines.
    Leaf { method: Gc<Method>, leaf: &'static Leaf },
    /// The key is not enough to know `class` by, since the singleton classes of its instances answer as it does.
    Construct { class: Gc<Class>, constructor: *const Constructor },
    /// Put the arguments in a window, and see what the method is.
    Invoke { method: Gc<Method> },
}

impl Plan {
    #[inline]
    pub fn method(self) -> Option<Gc<Method>> {
        match self {
            Plan::Enter { method, .. }
            | Plan::Read { method, .. }
            | Plan::Write { method, .. }
            | Plan::Native { method, .. }
            | Plan::Leaf { method, .. }
            | Plan::Invoke { method } => Some(method),
            Plan::Construct { .. } => None,
        }
    }
}

/// How arguments become parameters, where that takes no conversion, no Hash and no error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrangement {
    AsTheyLie,
    /// The parameters after the arguments are optional, and not given.
    Pad,
    /// The same, and the last parameter is an Array of any further arguments.
    Collect,
    /// For each parameter, four bits: the register that its argument comes in, or zero if there is none.
    Permute([u8; 6]),
    /// The only parameter is `...`. The arguments stay where they are, and the frame starts above them.
    Forward,
}

/// The most parameters that a permutation has room for.
const MOST_PERMUTED: usize = 12;

impl Arrangement {
    /// The arrangement for `count` arguments with `keywords`, if there is one. `func` must be linked.
    #[inline(always)]
    pub fn of(lists: &KeywordLists, func: Gc<Func>, count: usize, keywords: KeywordList) -> Option<Arrangement> {
        if keywords == KeywordList::NONE && func.takes_exactly(count) {
            return Some(Arrangement::AsTheyLie);
        }
        let params = &func.code().params;
        if keywords != KeywordList::NONE || !params.is_positional() {
            return Arrangement::of_any(lists, func, count, keywords);
        }
        match count.checked_sub(params.required.into())? {
            _ if params.rest == Rest::Array => Some(Arrangement::Collect),
            optional if optional == usize::from(params.optional) => Some(Arrangement::AsTheyLie),
            optional => (optional < params.optional.into()).then_some(Arrangement::Pad),
        }
    }

    #[inline(never)]
    fn of_any(lists: &KeywordLists, func: Gc<Func>, count: usize, keywords: KeywordList) -> Option<Arrangement> {
        let params = &func.code().params;
        if params.block == BlockParam::Eager {
            return None;
        }
        if func.forwards_all() {
            return Some(Arrangement::Forward);
        }
        if params.rest != Rest::None || params.keyword_rest == KeywordRest::Hash || keywords == KeywordList::HASH {
            return None;
        }
        let sources = sources(lists, func, count, keywords)?;
        if sources.iter().zip(1..).all(|(&source, register)| source == if register <= count { register } else { 0 }) {
            return Some(if sources.len() == count { Arrangement::AsTheyLie } else { Arrangement::Pad });
        }
        let packed = sources.iter().rev().fold(0, |packed: u64, &source| packed << 4 | source as u64).to_le_bytes();
        (sources.len() <= MOST_PERMUTED).then(|| Arrangement::Permute(std::array::from_fn(|index| packed[index])))
    }

    /// The register of the argument for the parameter in `register`, if one of `count` is for it. A rest has none.
    #[inline(always)]
    pub fn source(self, register: usize, count: usize) -> Option<usize> {
        match self {
            Arrangement::Permute(sources) => {
                let source = sources[(register - 1) / 2] >> (4 * ((register - 1) % 2)) & 0xF;
                (source > 0).then_some(source.into())
            }
            _ => (register <= count).then_some(register),
        }
    }
}

/// The register of each parameter's argument or zero, if the arguments suit the parameters.
fn sources(lists: &KeywordLists, func: Gc<Func>, count: usize, keywords: KeywordList) -> Option<SmallVec<[usize; 16]>> {
    let params = &func.code().params;
    let (given, wanted) = (lists.names(keywords), lists.names(func.keywords.get()));
    let [required, optional, post] = [params.required, params.optional, params.post].map(usize::from);
    let positional = count - given.len();
    let optional_given = positional.checked_sub(required + post).filter(|&extra| extra <= optional)?;
    if !given.iter().all(|name| wanted.contains(name)) {
        return None;
    }
    let mut sources: SmallVec<[usize; 16]> = (1..=required + optional_given).collect();
    sources.resize(required + optional, 0);
    sources.extend(positional + 1 - post..=positional);
    for (name, &is_required) in wanted.iter().zip(params.keywords.iter()) {
        match given.iter().position(|other| other == name) {
            Some(index) => sources.push(1 + positional + index),
            None if is_required => return None,
            None => sources.push(0),
        }
    }
    Some(sources)
}
