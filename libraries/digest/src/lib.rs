//! The hash functions of `Digest`. What they all share is in `lib/digest.rb`.

#![forbid(unsafe_code)]

use inlay_corelib::library::prelude::*;
use md5::Md5;
use ripemd::Ripemd160;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha384, Sha512};

/// The bytes that are hashed between two looks at the clock.
const CHUNK: usize = 1 << 20;
const NANOSECONDS_PER_BYTE: usize = 2;

pub static LIBRARY: Library = Library {
    symbols: &["ALGORITHM"],
    features: &[
        feature!("digest").defining(CLASSES).with_setup(allow_in_images),
        feature!("digest/bubblebabble"),
        feature!("digest/md5"),
        feature!("digest/rmd160"),
        feature!("digest/sha1"),
        feature!("digest/sha2"),
    ],
};

static CLASSES: &[Definition] =
    &[Definition::records("Digest::Class", &[]), Definition::subclass("Digest::Base", "Digest::Class", &[METHODS])];

static METHODS: &[MethodRow] = &[
    method!("initialize_copy", initialize_copy).private(),
    method!("update", update),
    method!("<<", update),
    method!("reset", reset),
    method!("finish", finish).private(),
    method!("digest_length", digest_length),
    method!("block_length", block_length),
];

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
        if !class.has_constant(cx, sym!(cx, "ALGORITHM"), true) {
            return Err(cx.not_implemented("Digest::Base is an abstract class"));
        }
        let name = class.get_constant(cx, sym!(cx, "ALGORITHM"), true)?;
        let (function, block_len): (Box<dyn Function>, _) = match cx.to_str(name)?.bytes(cx) {
            b"MD5" => (Box::new(Md5::new()), 64),
            b"RMD160" => (Box::new(Ripemd160::new()), 64),
            b"SHA1" => (Box::new(Sha1::new()), 64),
            b"SHA256" => (Box::new(Sha256::new()), 64),
            b"SHA384" => (Box::new(Sha384::new()), 128),
            b"SHA512" => (Box::new(Sha512::new()), 128),
            _ => return Err(cx.not_implemented("Digest::Base has no such algorithm")),
        };
        Ok(Self { function, block_len })
    }

    fn copy(&self) -> Self {
        Self { function: self.function.copy(), block_len: self.block_len }
    }
}

fn allow_in_images(cx: &mut Cx<'_>) -> Result<()> {
    let copy = |payload: &Lendable<State>| payload.copy_by(|state| State { function: state.function.copy(), ..*state });
    cx.allow_in_images(copy, None);
    Ok(())
}

/// Runs `body` with the state of `this`, which starts at its first use.
fn with_state<'s, R>(
    cx: &mut Cx<'s>,
    this: Record<'_>,
    body: impl FnOnce(&mut Cx<'s>, &mut State) -> Result<R>,
) -> Result<R> {
    if this.payload::<Lendable<State>>(cx).is_none() {
        let mut state = State::new(cx, this)?;
        if this.value().is_frozen() {
            return body(cx, &mut state);
        }
        this.set_payload(cx, Lendable::new(state))?;
    }
    Lendable::lend(cx, this, body)
}

fn replace_state(cx: &mut Cx<'_>, this: Record<'_>, new: State) -> Result<()> {
    if this.payload::<Lendable<State>>(cx).is_none() {
        return this.set_payload(cx, Lendable::new(new));
    }
    cx.check_frozen(this)?;
    Lendable::lend(cx, this, |_, state| {
        *state = new;
        Ok(())
    })
}

/// `initialize_copy(original) -> self`
fn initialize_copy<'s>(cx: &mut Cx<'s>, this: Record<'s>, original: Record<'s>) -> Result<Record<'s>> {
    let copy = with_state(cx, original, |_, state| Ok(state.copy()))?;
    replace_state(cx, this, copy)?;
    Ok(this)
}

/// `update(string) -> self`
fn update<'s>(cx: &mut Cx<'s>, this: Record<'s>, text: Str<'s>) -> Result<Record<'s>> {
    cx.check_frozen(this)?;
    with_state(cx, this, |cx, state| {
        let mut done = 0;
        while let Some(chunk) = text.bytes(cx).get(done..).and_then(|rest| rest.chunks(CHUNK).next()) {
            cx.work(chunk.len() * NANOSECONDS_PER_BYTE)?;
            state.function.update(chunk);
            done += chunk.len();
            if done < text.len(cx) {
                cx.poll()?;
            }
        }
        Ok(this)
    })
}

/// `reset -> self`
fn reset<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Record<'s>> {
    let new = State::new(cx, this)?;
    replace_state(cx, this, new)?;
    Ok(this)
}

/// `finish -> String`
fn finish<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Str<'s>> {
    with_state(cx, this, |cx, state| cx.string_in(Encoding::BINARY, state.function.result()))
}

/// `digest_length -> Integer`
fn digest_length<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<usize> {
    with_state(cx, this, |_, state| Ok(state.function.result().len()))
}

/// `block_length -> Integer`
fn block_length<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<usize> {
    with_state(cx, this, |_, state| Ok(state.block_len))
}
