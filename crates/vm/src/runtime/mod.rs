//! Ruby at work: calls, errors, constants, globals, `eval`, fibers and limits, and the [`Cx`] that offers them.

mod autoloads;
mod backtrace;
mod backtrace_line;
mod call;
#[allow(unsafe_code)]
mod capture;
#[allow(unsafe_code)]
mod collection;
mod collection_log;
mod compare;
mod constants;
mod convert;
mod coverage;
mod cx;
mod define;
mod errors;
mod eval;
#[allow(unsafe_code)]
mod fibers;
mod finalizers;
mod globals;
mod hosted;
mod instances;
mod layout;
mod limits;
mod link;
mod make;
mod namespaces;
#[allow(unsafe_code)]
mod parking;
mod pausing;
mod recent_evals;
pub mod record;
mod refinements;
#[allow(unsafe_code)]
mod roots;
mod site_sizes;
mod source;
#[allow(unsafe_code)]
pub mod syntax;
mod tier;
mod unwind;
mod views;
mod vm;
pub mod watch;

pub use self::backtrace_line::{Location, TraceLine};
pub(crate) use self::call::bind::Forwarded;
pub use self::call::from_rust::Call;
pub(crate) use self::call::invoke::{ENTERED, Missing};
pub(crate) use self::call::window::Window;
pub use self::collection_log::{CollectionCause, CollectionLog, EndedCollection};
pub use self::coverage::Coverage;
pub use self::cx::{BuiltinCall, Slot};
pub use self::errors::Unwound;
pub use self::eval::{Binding, EvalSource, Under};
pub(crate) use self::hosted::{Copier, Dropped, Hosted};
pub use self::hosted::{HostFn, Renew};
pub use self::layout::{ObjectLayout, Storage};
pub use self::limits::buffer::{Buffer, ByteBuffer, LongByteBuffer, SmallBuffer};
pub use self::limits::memory::Claim;
pub use self::limits::meter::PeriodicTask;
pub use self::limits::meter::{Limits, Moment, Usage};
pub use self::parking::Job;
pub use self::record::SiteKind;
pub use self::refinements::Caller;
pub(crate) use self::site_sizes::Mould;
pub use self::source::compile;
pub use self::tier::{CompiledCode, CompilerRecord};
pub(crate) use self::tier::{Handled, MakeTier, Tier, describe_func};
pub use self::views::hash::HashDefault;
pub(crate) use self::views::method::arity;
pub use self::views::method::{DefaultVisibility, Parameter};
pub use self::views::procs::Block;
pub(crate) use self::vm::Pause;
pub use self::vm::{Options, Vm};
