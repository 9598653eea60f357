//! One name that `require` takes: its classes and methods in Rust, and its file of Ruby.

use std::sync::{Arc, OnceLock};

use inlay_vm::bytecode::Code;

use super::Definition;
use crate::prelude::*;

type Setup = fn(&mut Cx<'_>) -> Result<()>;

/// What one `require` does: it makes the definitions, calls the setup, and runs the Ruby.
pub struct Feature {
    pub(super) name: &'static str,
    definitions: &'static [Definition],
    setup: Option<Setup>,
    ruby: Option<&'static Bytecode>,
    pub(super) yields_to_gem: bool,
}

/// A file of Ruby that was compiled with its crate. The first VM to require it unpacks it for all.
pub struct Bytecode {
    packed: &'static [u8],
    unpacked: OnceLock<Arc<Code>>,
}

/// The [`Feature`] whose Ruby is the crate's `lib/NAME.rb`.
///
/// In the file of `feature!(opaque "name")`, `@name` and `__name` mean what they do in the core's Ruby, so that a
/// script sees nothing of how its objects are made.
#[macro_export]
macro_rules! feature {
    ($name:literal) => {
        $crate::feature!(@packed $name)
    };
    (opaque $name:literal) => {
        $crate::feature!(@packed_opaque $name)
    };
    (@$pack:ident $name:literal) => {{
        // This tells Cargo that the crate depends on the file.
        const _: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/lib/", $name, ".rb"));
        static RUBY: $crate::library::Bytecode = $crate::library::Bytecode::new($crate::precompile::$pack!($name));
        $crate::library::Feature::new($name).with_ruby(&RUBY)
    }};
}

impl Bytecode {
    /// Use [`feature!`](crate::feature) instead.
    pub const fn new(packed: &'static [u8]) -> Bytecode {
        Bytecode { packed, unpacked: OnceLock::new() }
    }

    fn code(&self) -> Arc<Code> {
        Arc::clone(self.unpacked.get_or_init(|| Arc::new(Code::unpack(self.packed))))
    }
}

impl Feature {
    /// A feature with no file of Ruby.
    pub const fn new(name: &'static str) -> Feature {
        Feature { name, definitions: &[], setup: None, ruby: None, yields_to_gem: false }
    }

    /// Use [`feature!`](crate::feature) instead.
    pub const fn with_ruby(self, ruby: &'static Bytecode) -> Feature {
        Feature { ruby: Some(ruby), ..self }
    }

    pub const fn defining(self, definitions: &'static [Definition]) -> Feature {
        Feature { definitions, ..self }
    }

    /// Has `setup` do what definitions cannot say.
    pub const fn with_setup(self, setup: Setup) -> Feature {
        Feature { setup: Some(setup), ..self }
    }

    /// Says that it only stands in for a gem that Ruby no longer ships with, which is loaded instead if it is there.
    pub const fn yielding_to_gem(self) -> Feature {
        Feature { yields_to_gem: true, ..self }
    }

    pub(super) fn load(&self, cx: &mut Cx<'_>) -> Result<()> {
        for definition in self.definitions {
            definition.make(cx)?;
        }
        if let Some(setup) = self.setup {
            setup(cx)?;
        }
        if let Some(ruby) = self.ruby {
            cx.run_file(ruby.code())?;
        }
        Ok(())
    }
}
