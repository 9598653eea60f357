//! The code of the strings that were evaluated last. A template is evaluated again for each rendering.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use inlay_compiler::{Code, Switches, Warning};
use inlay_strings::Encoding;

use super::eval::EvalSource;
use crate::code::Scope;

const MOST_ENTRIES: usize = 16;
/// What they take is not charged to the VM, so their sources together are no longer than this.
const MOST_SOURCE_BYTES: usize = 32 << 10;

/// What a source has compiled to.
#[derive(Clone)]
pub(super) struct Evaluable {
    pub code: Arc<Code>,
    pub warnings: Arc<[Warning]>,
}

struct Entry {
    text: Box<[u8]>,
    file: Box<str>,
    line: i32,
    encoding: Encoding,
    switches: Switches,
    /// The code of the scopes that it was compiled in. These keep their addresses from being used again.
    scopes: Vec<Weak<Code>>,
    compiled: Evaluable,
}

impl Entry {
    fn is_for(&self, source: EvalSource<'_>, switches: Switches, scope: &Scope) -> bool {
        let addresses = scope.chain().map(|scope| std::ptr::from_ref(scope.func().code()));
        (&*self.text, &*self.file) == (source.text, source.file)
            && (self.line, self.encoding, self.switches) == (source.line, source.encoding, switches)
            && self.scopes.iter().map(Weak::as_ptr).eq(addresses)
    }
}

/// The latest comes first.
#[derive(Default)]
pub(super) struct RecentEvals(VecDeque<Entry>);

impl RecentEvals {
    pub fn find(&mut self, source: EvalSource<'_>, switches: Switches, scope: &Scope) -> Option<Evaluable> {
        let index = self.0.iter().position(|entry| entry.is_for(source, switches, scope))?;
        let entry = self.0.remove(index)?;
        let compiled = entry.compiled.clone();
        self.0.push_front(entry);
        Some(compiled)
    }

    pub fn add(&mut self, source: EvalSource<'_>, switches: Switches, scope: &Scope, compiled: &Evaluable) {
        let EvalSource { text, file, line, encoding } = source;
        let scopes = scope.chain().map(|scope| scope.func().unit.as_ref().map(Arc::downgrade)).collect();
        let (Some(scopes), 0..=MOST_SOURCE_BYTES) = (scopes, text.len() + file.len()) else { return };
        let (text, file, compiled) = (text.into(), file.into(), compiled.clone());
        self.0.push_front(Entry { text, file, line, encoding, switches, scopes, compiled });
        while self.0.len() > MOST_ENTRIES || self.source_bytes() > MOST_SOURCE_BYTES {
            self.0.pop_back();
        }
    }

    fn source_bytes(&self) -> usize {
        self.0.iter().map(|entry| entry.text.len() + entry.file.len()).sum()
    }
}
