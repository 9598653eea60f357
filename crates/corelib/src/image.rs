//! What of the core library's Rust data goes into an image.
//!
//! A payload that is not listed here, by a library or by the host is refused. A state that is not listed starts afresh
//! in each copy, as caches and all that depends on the grants must.

use crate::encoding::{Defaults, Transcoder};
use crate::io::{print, stream, warning};
use crate::kernel::{features, gems, load, sources};
use crate::prelude::*;
use crate::{library, os, random, regexp, thread};

/// The classes whose instances store hash codes.
pub const KEEPERS_OF_HASH_CODES: &[ClassId] = &[class::WEAK_KEY_MAP];

/// Lets images hold the records whose payload is a `T`, which shares nothing that can change with its clones.
pub fn allow_clones<T: Clone + Send + 'static>(cx: &Cx<'_>) {
    cx.allow_in_images(|payload: &T| Some(payload.clone()), None);
}

/// Lists the core's payloads, ahead of making an image.
pub fn prepare(cx: &Cx<'_>) {
    allow_clones::<()>(cx);
    allow_clones::<Encoding>(cx);
    allow_clones::<Transcoder>(cx);
    allow_clones::<os::Stat>(cx);
    allow_clones::<regexp::Groups>(cx);
    regexp::allow_in_images(cx);
    random::allow_in_images(cx);
    stream::allow_in_images(cx);
}

pub fn carry_state<T: Clone + Default + Send + 'static>(from: &Cx<'_>, to: &Cx<'_>) {
    *to.state::<T>() = from.state::<T>().clone();
}

/// Gives a copy the states of its original.
pub fn carry(from: &Cx<'_>, to: &Cx<'_>) {
    carry_state::<Defaults>(from, to);
    carry_state::<print::Direct>(from, to);
    carry_state::<warning::Shown>(from, to);
    carry_state::<gems::RubyGems>(from, to);
    carry_state::<sources::Sources>(from, to);
    carry_state::<thread::Schedulers>(from, to);
    library::carry(from, to);
    features::carry(from, to);
    load::carry(from, to);
    regexp::carry(from, to);
}
