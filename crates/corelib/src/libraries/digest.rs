//! The hash functions of `Digest`. What they all share is in `lib/digest.rb`.

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::prelude::*;

/// The bytes that are hashed between two looks at the clock.
const CHUNK: usize = 1 << 20;
const NANOSECONDS_PER_BYTE: usize = 2;

static METHODS: &[MethodRow] = &[
    method!("initialize_copy", initialize_copy).private(),
    method!("update", update),
    method!("<<", update),
    method!("reset", reset),
    method!("finish", finish).private(),
    method!("digest_length", digest_length),
    method!("block_length", block_length),
];

/// `require "digest"`
pub fn install(cx: &mut Cx<'_>) -> Result<()> {
    let digest = super::open(cx, cx.module(class::OBJECT), sym!("Digest"), cx.new_module()?)?;
    let root = cx.new_record_class()?;
    digest.set_constant(cx, sym!("Class"), root)?;
    let base = cx.new_class(root)?;
    digest.set_constant(cx, sym!("Base"), base)?;
    METHODS.iter().try_for_each(|row| base.define_builtin(cx, row))
}

trait Function: Send {
    fn update(&mut self, bytes: &[u8]);
    fn result(&self) -> Vec<u8>;
    fn copy(&self) -> Box<dyn Function>;
}

impl<D: Digest + Clone + Send + 'static> Function for D {
    fn update(&mut self, bytes: &[u8]) {
        Digest::update(self, bytes);
    }

    fn result(&self) -> Vec<u8> {
        self.clone().finalize().to_vec()
    }

    fn copy(&self) -> Box<dyn Function> {
        Box::new(self.clone())
    }
}

struct State {
    function: Box<dyn Function>,
    block_len: usize,
}

impl State {
    /// A new state, for the function that the class of `this` names in `ALGORITHM`.
    fn new(cx: &mut Cx<'_>, this: Record<'_>) -> Result<Self> {
        let class = cx.class_of(this);
        if !class.has_constant(cx, sym!("ALGORITHM"), true) {
            return Err(cx.not_implemented("Digest::Base is an abstract class"));
        }
        let name = class.get_constant(cx, sym!("ALGORITHM"), true)?;
        let (function, block_len): (Box<dyn Function>, _) = match cx.to_str(name)?.bytes(cx) {
            b"MD5" => (Box::new(Md5::new()), 64),
            b"SHA1" => (Box::new(Sha1::new()), 64),
            b"SHA256" => (Box::new(Sha256::new()), 64),
            b"SHA384" => (Box::new(Sha384::new()), 128),
            b"SHA512" => (Box::new(Sha512::new()), 128),
            _ => return Err(cx.not_implemented("Digest::Base has no such algorithm")),
        };
        Ok(Self { function, block_len })
    }

    /// A copy of the state of `this`, which starts at its first use.
    fn of(cx: &mut Cx<'_>, this: Record<'_>) -> Result<Self> {
        match this.payload::<Self>(cx) {
            Some(state) => Ok(Self { function: state.function.copy(), block_len: state.block_len }),
            None => Self::new(cx, this),
        }
    }
}

/// `initialize_copy(original) -> self`
fn initialize_copy<'s>(cx: &mut Cx<'s>, this: Record<'s>, original: Record<'s>) -> Result<Record<'s>> {
    State::of(cx, original).and_then(|state| this.set_payload(cx, state)).map(|()| this)
}

/// `update(string) -> self`
fn update<'s>(cx: &mut Cx<'s>, this: Record<'s>, text: Str<'s>) -> Result<Record<'s>> {
    let (mut state, mut done) = (State::of(cx, this)?, 0);
    while let Some(chunk) = text.bytes(cx).get(done..).and_then(|rest| rest.chunks(CHUNK).next()) {
        cx.work(chunk.len() * NANOSECONDS_PER_BYTE)?;
        state.function.update(chunk);
        done += chunk.len();
        cx.poll()?;
    }
    this.set_payload(cx, state).map(|()| this)
}

/// `reset -> self`
fn reset<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Record<'s>> {
    State::new(cx, this).and_then(|state| this.set_payload(cx, state)).map(|()| this)
}

/// `finish -> String`
fn finish<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Str<'s>> {
    State::of(cx, this).and_then(|state| cx.string_in(Encoding::BINARY, state.function.result()))
}

/// `digest_length -> Integer`
fn digest_length<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<usize> {
    Ok(State::of(cx, this)?.function.result().len())
}

/// `block_length -> Integer`
fn block_length<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<usize> {
    Ok(State::of(cx, this)?.block_len)
}
