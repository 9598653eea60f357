//! The one protocol for calls: from a site to a plan, and from a window of arguments to a frame.

#[allow(unsafe_code)]
pub(super) mod bind;
pub(super) mod block;
pub(super) mod from_rust;
#[allow(unsafe_code)]
pub(super) mod invoke;
#[allow(unsafe_code)]
pub(super) mod opt_new;
pub(super) mod resolve;
pub(super) mod template;
#[allow(unsafe_code)]
pub(super) mod window;
