//! The text of the scripts that the host has given, so that its errors can show their lines.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use inlay_vm::bytecode::Code;

use crate::prelude::*;

/// All the code of one compilation shares the name of its file, so the address of that tells scripts of one name apart.
#[derive(Clone, Default)]
pub struct Sources {
    by_file: HashMap<usize, Source>,
    /// How many there may be before those whose code has died are dropped.
    room: usize,
}

#[derive(Clone)]
struct Source {
    /// It keeps the address from being used again.
    file: Weak<[u8]>,
    text: Arc<str>,
}

/// Notes that `code` was compiled from `text`, for as long as any of it lives.
pub fn note_source(cx: &Cx<'_>, code: &Code, text: Arc<str>) {
    let Sources { by_file, room } = &mut *cx.state();
    if by_file.len() >= *room {
        by_file.retain(|_, source| source.file.strong_count() > 0);
        *room = 2 * by_file.len() + 1;
    }
    by_file.insert(code.file.as_ptr().addr(), Source { file: Arc::downgrade(&code.file), text });
}

pub fn source_of(cx: &Cx<'_>, location: &Location) -> Option<Arc<str>> {
    cx.state::<Sources>().by_file.get(&location.file.as_ptr().addr()).map(|source| Arc::clone(&source.text))
}
