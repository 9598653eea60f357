//! A library's own symbols. A script may have made any of them before it requires the library, so their ids differ
//! from VM to VM, and each VM has a table of them.

use std::ptr;

use super::Library;
use crate::prelude::*;

/// A library's symbol for a name, which must be among its [`Library::symbols`] or the core's.
/// The prelude has it as `sym!`.
#[macro_export]
#[expect(clippy::crate_in_macro_def, reason = "the library is the calling crate")]
macro_rules! library_symbol {
    ($cx:expr, $name:literal) => {
        crate::LIBRARY.symbol($cx, const { crate::LIBRARY.name($name) })
    };
}

/// Where a library finds one of its symbols.
#[derive(Clone, Copy)]
pub enum Name {
    Core(Sym),
    /// A place in its [`Library::symbols`].
    Own(usize),
}

/// The symbols of each library that this VM has linked.
#[derive(Clone, Default)]
pub(super) struct Linked(Vec<(&'static Library, Vec<Sym>)>);

impl Linked {
    fn of(&self, library: &Library) -> Option<&[Sym]> {
        self.0.iter().find(|(linked, _)| ptr::eq(*linked, library)).map(|(_, symbols)| &symbols[..])
    }
}

const fn same(mut left: &[u8], mut right: &[u8]) -> bool {
    while let ([first, left_rest @ ..], [other, right_rest @ ..]) = (left, right)
        && *first == *other
    {
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}

impl Library {
    /// Use [`sym!`](crate::library_symbol) instead.
    pub const fn name(&self, text: &str) -> Name {
        if let Some(symbol) = crate::INDEX.symbols.find(text.as_bytes()) {
            return Name::Core(symbol);
        }
        let mut index = 0;
        while index < self.symbols.len() {
            if same(self.symbols[index].as_bytes(), text.as_bytes()) {
                return Name::Own(index);
            }
            index += 1;
        }
        panic!("list this name among the library's symbols")
    }

    /// Use [`sym!`](crate::library_symbol) instead.
    #[inline]
    pub fn symbol(&self, cx: &Cx<'_>, name: Name) -> Sym {
        match name {
            Name::Core(symbol) => symbol,
            Name::Own(index) => self.own_symbol(cx, index),
        }
    }

    fn own_symbol(&self, cx: &Cx<'_>, index: usize) -> Sym {
        cx.state::<Linked>().of(self).expect("a library is linked before any of it runs")[index]
    }

    pub(super) fn link_symbols(&'static self, cx: &mut Cx<'_>) -> Result<()> {
        if self.symbols.is_empty() || cx.state::<Linked>().of(self).is_some() {
            return Ok(());
        }
        let symbols = self.symbols.iter().map(|name| cx.intern(name.as_bytes())).collect::<Result<Vec<_>>>()?;
        // The array keeps them from the collector.
        let kept = cx.registered(sym!("%linked")).as_array().map_or_else(|| cx.array(&[]), Ok)?;
        cx.register(sym!("%linked"), kept);
        for &symbol in &symbols {
            kept.push(cx, symbol)?;
        }
        cx.state::<Linked>().0.push((self, symbols));
        Ok(())
    }
}
