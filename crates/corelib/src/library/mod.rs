//! What a built-in library is made of, and how `require` links one into a VM.
//!
//! A library is a crate with one static [`Library`], named `LIBRARY`, which a host lists when it prepares a VM. Until a
//! script requires one of its features, the VM holds nothing of it and the process has unpacked none of its code.

mod deferred;
mod definition;
pub mod exports;
mod feature;
mod lending;
pub(crate) mod opaque;
mod symbols;

pub use self::definition::Definition;
pub use self::feature::{Bytecode, Feature};
pub use self::lending::Lendable;
pub use self::symbols::Name;
use crate::prelude::*;

/// What every file of a library imports.
pub mod prelude {
    pub use inlay_vm::prelude::*;

    pub use super::{Definition, Feature, Lendable, Library};
    pub use crate::{class, feature, leaf, library_symbol as sym, method};
}

/// A library, or a small family of them.
pub struct Library {
    /// The names that its Rust gives to [`sym!`](crate::library_symbol), but for those that the core has.
    pub symbols: &'static [&'static str],
    pub features: &'static [Feature],
}

/// The libraries that a VM may require.
pub type Libraries = &'static [&'static Library];

#[derive(Clone, Default)]
struct Offered(Libraries);

/// Gives the copy of an image the libraries of its original.
pub(crate) fn carry(from: &Cx<'_>, to: &Cx<'_>) {
    crate::image::carry_state::<Offered>(from, to);
    crate::image::carry_state::<symbols::Linked>(from, to);
}

pub(crate) fn offer(cx: &Cx<'_>, libraries: Libraries) {
    cx.state::<Offered>().0 = libraries;
}

/// Whether `require` has nothing to do for `file`, because the core has it.
pub(crate) fn is_part_of_core(file: &[u8]) -> bool {
    let features = ["complex", "enumerator", "fiber", "rational", "ruby2_keywords", "set", "thread"];
    features.iter().any(|feature| file.strip_suffix(b".rb") == Some(feature.as_bytes()))
}

/// A feature, with the library that has it.
pub(crate) struct BuiltIn {
    library: &'static Library,
    feature: &'static Feature,
}

/// The feature that `file`, such as `name.rb`, stands for.
pub(crate) fn find(cx: &Cx<'_>, file: &[u8]) -> Option<BuiltIn> {
    let (wanted, offered) = (file.strip_suffix(b".rb")?, cx.state::<Offered>().0);
    offered.iter().copied().chain([&deferred::LIBRARY]).find_map(|library| {
        let feature = library.features.iter().find(|feature| feature.name.as_bytes() == wanted)?;
        Some(BuiltIn { library, feature })
    })
}

impl BuiltIn {
    pub fn yields_to_gem(&self) -> bool {
        self.feature.yields_to_gem
    }

    pub fn load(&self, cx: &mut Cx<'_>) -> Result<()> {
        self.library.link_symbols(cx)?;
        self.feature.load(cx)
    }
}
