//! Lists of keyword names, interned so that a call and its callee compare them in one step.

use std::cell::RefCell;

use super::side_table::FastMap;
use crate::value::Sym;

/// The names of a call's keywords, or of a method's, as an index that makes equal lists equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KeywordList(pub u32);

impl KeywordList {
    pub const NONE: KeywordList = KeywordList(0);
    /// The last argument is a Hash of keywords, not empty, which the callee must copy if it keeps it.
    pub const HASH: KeywordList = KeywordList(1);
}

/// Every list of keywords that is in use. Whatever has a list keeps its names alive, so a list goes when a name does.
#[derive(Clone, Default)]
pub(crate) struct KeywordLists {
    lists: RefCell<Vec<Box<[Sym]>>>,
    ids: RefCell<FastMap<Box<[Sym]>, KeywordList>>,
    free: RefCell<Vec<KeywordList>>,
}

impl KeywordLists {
    const FIRST: u32 = 2;

    #[inline]
    pub fn names(&self, list: KeywordList) -> &[Sym] {
        let Some(index) = list.0.checked_sub(Self::FIRST) else { return &[] };
        // SAFETY: a list is boxed, and is never changed or freed while the code or class that has it lives.
        unsafe { &*std::ptr::from_ref(&*self.lists.borrow()[index as usize]) }
    }

    pub fn intern(&self, names: &[Sym]) -> KeywordList {
        if names.is_empty() {
            return KeywordList::NONE;
        }
        let known = self.ids.borrow().get(names).copied();
        known.unwrap_or_else(|| {
            let mut lists = self.lists.borrow_mut();
            let id = self.free.borrow_mut().pop().unwrap_or_else(|| {
                lists.push(Box::default());
                KeywordList(lists.len() as u32 - 1 + Self::FIRST)
            });
            lists[(id.0 - Self::FIRST) as usize] = names.into();
            self.ids.borrow_mut().insert(names.into(), id);
            id
        })
    }

    /// Frees the lists that have a name which does not survive.
    pub fn purge(&self, survives: impl Fn(Sym) -> bool) {
        let (mut ids, mut lists) = (self.ids.borrow_mut(), self.lists.borrow_mut());
        for (_, id) in ids.extract_if(|names, _| !names.iter().all(|&name| survives(name))) {
            lists[(id.0 - Self::FIRST) as usize] = Box::default();
            self.free.borrow_mut().push(id);
        }
    }
}
