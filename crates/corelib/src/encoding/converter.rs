//! The part of `Encoding::Converter` that holds a [`Transcoder`]. Its buffers are in `lib/encoding/converter.rb`.

use super::errors::no_converter;
use super::options::{self, Options};
use super::transcoder::{Problem, Transcoder};
use crate::prelude::*;
use crate::string::Builder;

pub static METHODS: &[MethodRow] = &[
    method!("open", open).private(),
    method!("transcode", transcode).private(),
    method!("encode_insertion", encode_insertion).private(),
    method!("flags", flags).private(),
    method!("replacement", replacement),
    method!("replacement=", set_replacement),
];

fn transcoder(cx: &Cx<'_>, this: Record<'_>) -> Result<Transcoder> {
    this.payload(cx).cloned().ok_or_else(|| cx.type_error("uninitialized encoding converter"))
}

/// `open(source, destination, flags or options) -> [Encoding, Encoding]`, or `[]` where both are named `""`.
fn open<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    from: Value<'s>,
    to: Value<'s>,
    with: Value<'s>,
) -> Result<Vec<Value<'s>>> {
    let options = match with.as_hash() {
        Some(options) => Options::new(cx, Some(options))?,
        None => Options { flags: cx.to_i64(with)? as u32, ..Options::default() },
    };
    let ends = [super::resolve(cx, from)?, super::resolve(cx, to)?];
    let (transcoder, encodings) = match &ends {
        [Err(from), Err(to)] if from.is_empty() && to.is_empty() => {
            (Transcoder::new(Encoding::BINARY, Encoding::BINARY, options.flags), vec![])
        }
        &[Ok(from), Ok(to)] if from != to => (Transcoder::new(from, to, options.flags), vec![from, to]),
        _ => (None, vec![]),
    };
    let [from, to] = ends.map(|end| end.map_or_else(|name| name, |encoding| encoding.name().into()));
    this.set_payload(cx, transcoder.ok_or_else(|| no_converter(cx, &from, &to, options.flags))?)?;
    if let Some(replacement) = options.replacement {
        set_replacement(cx, this, replacement.value()).or_else(|error| {
            cx.rescue(error, class::UNDEFINED_CONVERSION_ERROR)?;
            Err(no_converter(cx, &from, &to, options.flags))
        })?;
    }
    encodings.into_iter().map(|encoding| super::object(cx, encoding)).collect()
}

/// `flags -> Integer`
fn flags<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<u32> {
    Ok(transcoder(cx, this)?.flags())
}

/// `transcode(input, is_last) -> [output, bytes read, exception or nil]`
fn transcode<'s>(cx: &mut Cx<'s>, this: Record<'s>, input: Str<'s>, is_last: bool) -> Result<Array<'s>> {
    let (mut transcoder, input) = (transcoder(cx, this)?, input.frozen_copy(cx)?);
    let (mut out, mut read) = (Builder::new(Encoding::BINARY), 0);
    let problem: Option<Problem> = loop {
        let mut rest = &input.bytes(cx)[read..];
        let problem = transcoder.run(cx, &mut rest, is_last, &mut out.bytes)?;
        let before = std::mem::replace(&mut read, input.len(cx) - rest.len());
        if problem.is_some() || read == before {
            break problem;
        }
        cx.poll()?;
    };
    if problem.is_none() && is_last {
        transcoder.finish(out.bytes.room(cx, 0)?);
    }
    let error = problem.map(|problem| transcoder.error(cx, &problem));
    let exception = error.map_or(Ok(Value::NIL), |error| cx.rescue(error, class::ENCODING_ERROR))?;
    this.set_payload(cx, transcoder)?;
    cx.array(&[out.finish(cx)?.value(), cx.value(read)?, exception])
}

/// `encode_insertion(text) -> String`
fn encode_insertion<'s>(cx: &mut Cx<'s>, this: Record<'s>, text: Str<'s>) -> Result<Str<'s>> {
    let (mut transcoder, mut out) = (transcoder(cx, this)?, ByteBuffer::new());
    if !transcoder.insert_str(cx, text, &mut out)? {
        super::convert(cx, text, transcoder.to)?;
        return Err(cx.argument_error("too big string"));
    }
    this.set_payload(cx, transcoder)?;
    cx.string_in(Encoding::BINARY, out)
}

/// `replacement -> String`
fn replacement<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Str<'s>> {
    let transcoder = transcoder(cx, this)?;
    let (encoding, bytes) = transcoder.replacement();
    cx.string_in(encoding, bytes)
}

/// `replacement = text`, which the destination must be able to hold.
fn set_replacement<'s>(cx: &mut Cx<'s>, this: Record<'s>, text: Value<'s>) -> Result<Value<'s>> {
    let (text, mut transcoder) = (options::replacement(cx, text)?, transcoder(cx, this)?);
    if !transcoder.clone().insert_str(cx, text, &mut ByteBuffer::new())? {
        return Err(cx.error(class::UNDEFINED_CONVERSION_ERROR, "replacement character setup failed"));
    }
    let kept = if transcoder.to.is_ascii_compatible() { super::convert(cx, text, transcoder.to)? } else { text };
    transcoder.set_replacement(cx, kept)?;
    this.set_payload(cx, transcoder).map(|()| text.value())
}
