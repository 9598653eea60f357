//! What the collector needs to know of each kind of object.

mod compaction;
mod long;
mod references;
mod trace;
mod weak;

pub(crate) use self::compaction::Updating;
pub(crate) use self::references::{Visitor, outside_bytes, release};
pub(crate) use self::trace::Marking;
pub(crate) use self::weak::WeakTable;
