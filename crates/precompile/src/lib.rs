//! Internal to Inlay, with no stable API: compiles a library's Ruby while its crate is built.
//!
//! These are macros so that no library needs a build script. They are used through `inlay_corelib::feature!`.

#![forbid(unsafe_code)]

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use inlay_compiler::{Role, Source, SourceEncoding, compile};
use proc_macro::{Literal, TokenStream, TokenTree};

/// Given `"name"`, the packed bytecode of the calling crate's `lib/name.rb`, as a byte string.
#[proc_macro]
pub fn packed(name: TokenStream) -> TokenStream {
    expand(&name, Role::Required)
}

/// As [`packed!`], for a file of an opaque library.
#[proc_macro]
pub fn packed_opaque(name: TokenStream) -> TokenStream {
    expand(&name, Role::Opaque)
}

fn expand(name: &TokenStream, role: Role<'_>) -> TokenStream {
    match pack(name.to_string().trim_matches('"'), role) {
        Ok(bytes) => TokenTree::from(Literal::byte_string(&bytes)).into(),
        Err(error) => format!("compile_error!({:?})", error.to_string()).parse().expect("it is a call of a macro"),
    }
}

fn pack(name: &str, role: Role<'_>) -> Result<Vec<u8>, Box<dyn Error>> {
    let path = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(format!("lib/{name}.rb"));
    let text = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    let file = format!("<internal:{name}>");
    let source = Source { text: &text, file: &file, line: 1, encoding: SourceEncoding::Utf8, role };
    Ok(compile(&source).map_err(|error| error.message)?.pack())
}
