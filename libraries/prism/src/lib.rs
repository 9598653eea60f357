//! The parser as a library: Prism's Ruby API, and Ripper on top of that.
//!
//! The linked Prism serializes what it has parsed, and Ruby reads that back into objects, so limits reach the reading
//! as they do any script. The classes of the nodes are made from Prism's own description of them.

#![forbid(unsafe_code)]

use inlay_corelib::library::prelude::*;
use inlay_vm::syntax::{Output, ParseOptions, ParseScope};

pub static LIBRARY: Library = Library {
    symbols: &[
        "command_line",
        "encoding_locked",
        "filepath",
        "frozen_string_literal",
        "line",
        "main_script",
        "partial_script",
        "scopes",
        "tokens",
        "version",
    ],
    features: &[
        feature!("prism").defining(&[Definition::module("Prism::Native", &[NATIVE])]),
        feature!("prism/attachment"),
        feature!("prism/description"),
        feature!("prism/location"),
        feature!("prism/node"),
        feature!("prism/node_classes"),
        feature!("prism/node_ext"),
        feature!("prism/options"),
        feature!("prism/parse_result"),
        feature!("prism/printer"),
        feature!("prism/reader"),
        feature!("prism/reflection"),
        feature!("prism/visitor"),
        feature!("ripper"),
        feature!("ripper/core"),
        feature!("ripper/filter"),
        feature!("ripper/lexer"),
        feature!("ripper/scanner"),
        feature!("ripper/sexp"),
        feature!("ripper/sexp/assignments"),
        feature!("ripper/sexp/calls"),
        feature!("ripper/sexp/control"),
        feature!("ripper/sexp/definitions"),
        feature!("ripper/sexp/literals"),
        feature!("ripper/sexp/patterns"),
    ],
};

static NATIVE: &[MethodRow] =
    &[method!("description", description).singleton(), method!("serialize", serialize).singleton()];

/// `description -> String`
fn description<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Str<'s>> {
    cx.string(include_str!(concat!(env!("OUT_DIR"), "/description.txt")))
}

/// `serialize(source, options) -> String`, where `options` has every key, as `lib/prism/options.rb` makes it.
fn serialize<'s>(cx: &mut Cx<'s>, _: Value<'s>, source: Str<'s>, options: Hash<'s>) -> Result<Str<'s>> {
    let output = if option(cx, options, sym!(cx, "tokens"))? { Output::TokensAndTree } else { Output::Tree };
    let mut claim = Claim::default();
    let options = ParseOptions {
        filepath: text_option(cx, options, sym!(cx, "filepath"))?,
        line: option::<i64>(cx, options, sym!(cx, "line"))? as i32,
        encoding: text_option(cx, options, sym!(cx, "encoding"))?,
        frozen_string_literal: option::<i64>(cx, options, sym!(cx, "frozen_string_literal"))? as i8,
        command_line: option::<i64>(cx, options, sym!(cx, "command_line"))? as u8,
        version: option::<i64>(cx, options, sym!(cx, "version"))? as u8,
        encoding_locked: option(cx, options, sym!(cx, "encoding_locked"))?,
        main_script: option(cx, options, sym!(cx, "main_script"))?,
        partial_script: option(cx, options, sym!(cx, "partial_script"))?,
        scopes: scopes(cx, options, &mut claim)?,
    };
    cx.serialize_syntax(source.bytes(cx), &options, output)
}

fn option<'s, T: FromValue<'s>>(cx: &mut Cx<'s>, options: Hash<'s>, name: Sym) -> Result<T> {
    let value = options.get(cx, name)?.unwrap_or(Value::NIL);
    T::from_value(cx, value)
}

fn text_option<'s>(cx: &mut Cx<'s>, options: Hash<'s>, name: Sym) -> Result<Vec<u8>> {
    option::<Str<'s>>(cx, options, name).map(|text| text.bytes(cx).to_vec())
}

/// Each scope is an array of its forwarding flags and then the names of its locals.
fn scopes<'s>(cx: &mut Cx<'s>, options: Hash<'s>, claim: &mut Claim) -> Result<Vec<ParseScope>> {
    /// What Prism keeps for a scope or a local, beside the copies of its name.
    const BYTES_EACH: usize = 256;
    const COPIES: usize = 4;
    let (mut scopes, mut bytes) = (Vec::new(), 0);
    for &scope in option::<Array<'s>>(cx, options, sym!(cx, "scopes"))?.to_buffer(cx)?.iter() {
        let mut made = ParseScope::default();
        for &item in cx.to_ary(scope)?.to_buffer(cx)?.iter() {
            let size = BYTES_EACH + COPIES * item.as_str().map_or(0, |name| name.len(cx));
            bytes += size;
            claim.resize(cx, bytes)?;
            cx.work(size)?;
            match item.as_str() {
                Some(name) => made.locals.push(name.bytes(cx).to_vec()),
                None => made.forwarding = cx.to_i64(item)? as u8,
            }
        }
        scopes.push(made);
    }
    Ok(scopes)
}
