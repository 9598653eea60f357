//! What core methods are written against: the [`Cx`], and the typed views that work through it. It is all safe code.

mod backtrace;
mod calls;
mod compare;
mod constants;
mod convert;
mod copy;
mod cx;
mod errors;
mod eval;
mod fibers;
mod gc;
pub(crate) mod globals;
mod host;
mod layout;
mod make;
mod method;
mod module;
mod procs;
mod refinements;
mod signature;

pub use self::backtrace::Location;
pub use self::calls::Call;
pub(crate) use self::cx::States;
pub use self::cx::{BuiltinCall, Cx, Slot};
pub(crate) use self::errors::arity_message;
pub use self::errors::{Error, Result, Unwound};
pub use self::eval::{Binding, EvalSource, Under};
pub use self::fibers::Fiber;
pub(crate) use self::host::Hosted;
pub use self::host::{HostFn, ParkedJump, Root};
pub use self::layout::{ObjectLayout, Storage};
pub use self::method::{DefaultVisibility, MethodEntry, Parameter};
pub use self::module::Module;
pub use self::procs::{Block, Proc};
pub use self::refinements::Caller;
pub use self::signature::{FromValue, IntoValue, Keywords, Rest, Signature, arity_of, with_cx};
