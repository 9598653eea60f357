//! Prism's own serialization of a source, for the library `prism`. The crate that wraps Prism has none, nor a lexer.

use std::ffi::{c_char, c_void};
use std::slice;

use inlay_strings::Encoding;
use ruby_prism_sys as _;

use crate::class::{Cx, Result};
use crate::object::Str;
use crate::value::SYNTAX_ERROR;

type Serialize = unsafe extern "C" fn(buffer: *mut c_void, source: *const u8, size: usize, options: *const c_char);

// `ruby-prism-sys` links these, but does not declare them.
unsafe extern "C" {
    fn pm_buffer_new() -> *mut c_void;
    fn pm_buffer_free(buffer: *mut c_void);
    fn pm_buffer_value(buffer: *const c_void) -> *const u8;
    fn pm_buffer_length(buffer: *const c_void) -> usize;
    fn pm_serialize_parse(buffer: *mut c_void, source: *const u8, size: usize, options: *const c_char);
    fn pm_serialize_parse_lex(buffer: *mut c_void, source: *const u8, size: usize, options: *const c_char);
}

#[derive(Clone, Copy)]
pub enum Output {
    Tree,
    TokensAndTree,
}

/// A scope around the source, as for `eval`.
#[derive(Default)]
pub struct ParseScope {
    pub locals: Vec<Vec<u8>>,
    pub forwarding: u8,
}

/// The fields of Prism's `pm_options_t`, with its numbers.
pub struct ParseOptions {
    pub filepath: Vec<u8>,
    pub line: i32,
    pub encoding: Vec<u8>,
    pub frozen_string_literal: i8,
    pub command_line: u8,
    pub version: u8,
    pub encoding_locked: bool,
    pub main_script: bool,
    pub partial_script: bool,
    pub scopes: Vec<ParseScope>,
}

impl ParseOptions {
    /// What `pm_options_read` takes, unless a length does not fit.
    fn pack(&self) -> Option<Vec<u8>> {
        let count = |length: usize| u32::try_from(length).ok().map(u32::to_ne_bytes);
        let text = |bytes: &[u8]| Some([&count(bytes.len())?[..], bytes].concat());
        let mut packed = [&text(&self.filepath)?[..], &self.line.to_ne_bytes(), &text(&self.encoding)?].concat();
        packed.extend([self.frozen_string_literal as u8, self.command_line, self.version]);
        // The last two are `freeze` and `attach_comments`.
        packed.extend([self.encoding_locked, self.main_script, self.partial_script, false, false].map(u8::from));
        packed.extend(count(self.scopes.len())?);
        for scope in &self.scopes {
            packed.extend(count(scope.locals.len())?);
            packed.push(scope.forwarding);
            for local in &scope.locals {
                packed.extend(text(local)?);
            }
        }
        Some(packed)
    }
}

/// A `pm_buffer_t`.
struct Serialized(*mut c_void);

impl Serialized {
    fn new(source: &[u8], options: &ParseOptions, output: Output) -> Option<Serialized> {
        let options = options.pack()?;
        let serialize: Serialize = match output {
            Output::Tree => pm_serialize_parse,
            Output::TokensAndTree => pm_serialize_parse_lex,
        };
        // SAFETY: this takes nothing, and returns a buffer of its own or aborts.
        let buffer = Serialized(unsafe { pm_buffer_new() });
        // SAFETY: the buffer is new, `source` has that length, and `pack` has given each part of the options its true
        // length. Prism keeps no pointer to either once it returns.
        unsafe { serialize(buffer.0, source.as_ptr(), source.len(), options.as_ptr().cast()) };
        Some(buffer)
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: the buffer has that many bytes, a header at least, and nothing changes it before it is dropped.
        unsafe { slice::from_raw_parts(pm_buffer_value(self.0), pm_buffer_length(self.0)) }
    }
}

impl Drop for Serialized {
    fn drop(&mut self) {
        // SAFETY: it came from `pm_buffer_new`, and has no other owner.
        unsafe { pm_buffer_free(self.0) };
    }
}

impl<'s> Cx<'s> {
    /// Parses `source`, which is paid for as one to compile is. Raises `SyntaxError` if it is beyond what Prism can take.
    pub fn serialize_syntax(&self, source: &[u8], options: &ParseOptions, output: Output) -> Result<Str<'s>> {
        let _tree = self.pay_to_compile(source)?;
        let serialized = inlay_compiler::with_room_to_parse(source, || Serialized::new(source, options, output))
            .map_err(|message| self.error(SYNTAX_ERROR, message))?
            .ok_or_else(|| self.argument_error("option too long"))?;
        self.string_in(Encoding::BINARY, serialized.bytes())
    }
}
