//! All that the crate shows to others.

pub use inlay_compiler as bytecode;
pub use inlay_heap as heap;

pub use self::prelude::*;
pub use crate::api::image::{Image, Uncopyable, UnfinishedCopy};
pub use crate::api::loan::{Lender, Place, PlaceMut, PlaceRef, Unavailable, lending};
pub use inlay_compiler::Covering;

pub use crate::code::on_new_stack;
pub use crate::runtime::watch::{Activity, CallNode, SampledFrame, Samples, Split};
pub use crate::runtime::{CompiledCode, Job, Options, Usage, Vm, compile, record, syntax};

/// What a file of core methods needs.
pub mod prelude {
    pub use inlay_strings::Encoding;
    pub use num_bigint::BigInt;

    pub use crate::api::{
        FromValue, IntoValue, Keywords, LeafSignature, ParkedJump, Rest, Root, Signature, arity_of, leaf_arity_of,
        with_cx,
    };
    pub use crate::class::{
        ConstantRow, CoreIndex, CoreLibrary, Cx, Error, GlobalRow, Intrinsic, Leaf, LeafResult, MemberStyle, MethodRow,
        Primitive, Requires, Result, RubyMethods, RubyRow, Topic, Visibility,
    };
    pub use crate::code::{EventKind, Events, Halt};
    pub use crate::object::{Array, Fiber, Hash, MethodEntry, Module, Proc, Range, Record, Str, Unpacked};
    pub use crate::runtime::watch::{Allocation, Event, Traceable};
    pub use crate::runtime::{
        Binding, Block, Buffer, BuiltinCall, ByteBuffer, Call, Caller, Claim, CollectionCause, CollectionLog, Coverage,
        DefaultVisibility, EndedCollection, EvalSource, HashDefault, HostFn, Limits, Location, LongByteBuffer, Moment,
        ObjectLayout, Parameter, PeriodicTask, Slot, SmallBuffer, Storage, TraceLine, Under, Unwound,
    };
    pub use crate::value::{ClassId, Sym, Value};
}
