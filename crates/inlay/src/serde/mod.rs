//! Conversions through serde.

mod make;
mod read;

use std::fmt;

use inlay_vm::{Cx, Result, Value as Pinned};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::convert::{Budget, by_making, by_reading};
use crate::{FromRuby, IntoRuby};

/// Converts a `T` to Ruby by its `Serialize`, and from Ruby by its `Deserialize`.
///
/// A struct is a Hash with Symbol keys, and is read from String keys, a Struct or a Data too. A sequence is read
/// from an Array or a Set. `None` and `()` are `nil`. A unit variant is
/// a Symbol, and any other variant a Hash of one pair. A value that does not fit is a `TypeError` that names its place,
/// such as `items[2].price: expected Integer, found String`. So is a cycle, or nesting more than 128 deep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: Serialize> IntoRuby for Serde<T> {
    by_making!();

    fn make<'s>(self, cx: &mut Cx<'s>) -> Result<Pinned<'s>> {
        self.0.serialize(make::Maker(cx)).map_err(|fault| fault.raise(cx))
    }
}

impl<T: DeserializeOwned> FromRuby for Serde<T> {
    by_reading!();

    fn read<'s>(cx: &mut Cx<'s>, value: Pinned<'s>, budget: &mut Budget) -> Result<Self> {
        T::deserialize(read::Reader { cx, budget, value, depth: 0 }).map(Serde).map_err(|fault| fault.raise(cx))
    }
}

#[derive(Debug)]
enum Fault {
    Unwinding(inlay_vm::Error),
    Mismatch { path: String, problem: String },
}

impl Fault {
    fn new(problem: impl fmt::Display) -> Fault {
        Fault::Mismatch { path: String::new(), problem: problem.to_string() }
    }

    /// Notes that it happened inside `step`, which is `.name` or `[index]`.
    fn inside(mut self, step: fmt::Arguments<'_>) -> Fault {
        if let Fault::Mismatch { path, .. } = &mut self {
            *path = format!("{step}{path}");
        }
        self
    }

    fn raise(self, cx: &Cx<'_>) -> inlay_vm::Error {
        match self {
            Fault::Unwinding(error) => error,
            mismatch => cx.type_error(mismatch.to_string()),
        }
    }
}

impl From<inlay_vm::Error> for Fault {
    fn from(error: inlay_vm::Error) -> Fault {
        Fault::Unwinding(error)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Unwinding(_) => f.write_str("the script is unwinding"),
            Fault::Mismatch { path, problem } if path.is_empty() => f.write_str(problem),
            Fault::Mismatch { path, problem } => write!(f, "{}: {problem}", path.trim_start_matches('.')),
        }
    }
}

impl std::error::Error for Fault {}

impl serde::ser::Error for Fault {
    fn custom<T: fmt::Display>(problem: T) -> Fault {
        Fault::new(problem)
    }
}

impl serde::de::Error for Fault {
    fn custom<T: fmt::Display>(problem: T) -> Fault {
        Fault::new(problem)
    }
}
