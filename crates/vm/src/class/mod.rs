//! Classes and modules: their methods, constants and variables, and what is assumed of them.

mod assumptions;
mod constants;
mod constructor;
mod core_index;
mod hierarchy;
mod image;
mod instances;
mod intact;
mod library;
mod lookup;
mod method;
mod mixins;
mod names;
mod native;
mod refinements;
mod sealed;
mod variables;

pub(crate) use self::assumptions::{Dependant, Keys, Subject};
pub(crate) use self::constants::{Constant, Content, Place, modules};
pub(crate) use self::constructor::{Constructor, FieldSource, Recipe, Template, Way};
pub use self::core_index::CoreIndex;
pub(crate) use self::hierarchy::Class;
pub use self::hierarchy::{Classes, MemberStyle, Visibility};
pub(crate) use self::intact::Builtin;
pub use self::library::Primitive;
pub use self::library::{
    ConstantRow, CoreLibrary, GlobalRow, Intrinsic, MethodRow, Requires, RubyMethods, RubyRow, Topic,
};
pub(crate) use self::method::{Body, Definition, Method, is_always_private};
pub(crate) use self::mixins::chain_of;
pub use self::native::{Cx, Error, Leaf, LeafResult, MOST_LEAF_ARGUMENTS, NativeFn, Result};
pub(crate) use self::refinements::active;
