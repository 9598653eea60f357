//! `String#encode`.

use super::errors::no_converter;
use super::options::{Options, flag};
use super::transcoder::{Problem, Transcoder};
use crate::prelude::*;
use crate::string::Builder;
use crate::string::text::{self};
use crate::support::call::given;

pub static METHODS: Topic =
    Topic::new(class::STRING, &[method!("encode", encode), method!("encode!", encode_in_place)]);

/// `text` in the encoding `to`, as `encode` gives it without options.
pub fn convert<'s>(cx: &mut Cx<'s>, text: Str<'s>, to: Encoding) -> Result<Str<'s>> {
    transcode(cx, text, text.encoding(cx), to, &Options::default())
}

fn transcode<'s>(
    cx: &mut Cx<'s>,
    text: Str<'s>,
    from: Encoding,
    to: Encoding,
    options: &Options<'s>,
) -> Result<Str<'s>> {
    let source = text.copy(cx)?;
    if source.encoding(cx) != from {
        source.set_encoding(cx, from)?;
    }
    let source = match from == to && options.flags & flag::INVALID_REPLACE != 0 {
        true => super::repair::scrub(cx, source, options.replacement.map(Str::value), None)?,
        false => source,
    };
    if options.flags & flag::DECORATORS == 0 && (from == to || (source.is_ascii(cx) && to.is_ascii_compatible())) {
        return source.set_encoding(cx, to).map(|()| source);
    }
    let transcoder = Transcoder::new(from, to, options.flags);
    let mut transcoder = transcoder.ok_or_else(|| no_converter(cx, from.name(), to.name(), options.flags))?;
    if let Some(replacement) = options.replacement {
        transcoder.set_replacement(cx, replacement)?;
    }
    let (mut out, mut left) = (Builder::new(to), source.len(cx));
    loop {
        let mut rest = &source.bytes(cx)[source.len(cx) - left..];
        let problem = transcoder.run(cx, &mut rest, true, &mut out.bytes)?;
        left = rest.len();
        if let Some(problem) = problem {
            cx.scope(|cx| fall_back(cx, &mut transcoder, &problem, options.fallback, &mut out))?;
        } else if left == 0 {
            transcoder.finish(out.bytes.room(cx, 0)?);
            return out.finish(cx);
        }
        cx.poll()?;
    }
}

/// Appends what `fallback` has for an undefined character, or raises.
fn fall_back(
    cx: &mut Cx<'_>,
    transcoder: &mut Transcoder,
    problem: &Problem,
    fallback: Option<Value<'_>>,
    out: &mut Builder,
) -> Result<()> {
    if let Some((fallback, character)) = fallback.zip(transcoder.culprit(cx, problem)?)
        && let Some(replacement) = given(cx.try_call(fallback, sym!("[]"), &[character.value()])?)
    {
        let replacement = cx.to_str(replacement)?;
        let is_written = transcoder.insert_str(cx, replacement, &mut out.bytes)?;
        return if is_written { Ok(()) } else { Err(cx.argument_error("too big fallback string")) };
    }
    Err(transcoder.error(cx, problem))
}

/// `encode(to = Encoding.default_internal, from = encoding, **options) -> String`
fn encode<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    to: Option<Value<'s>>,
    from: Option<Value<'s>>,
    options: Keywords<'s>,
) -> Result<Str<'s>> {
    let mut options = Options::new(cx, options.hash())?;
    let (own, internal) = (this.encoding(cx), super::defaults(cx).internal);
    let target = to.map_or(Ok(Ok(internal.unwrap_or(own))), |to| super::resolve(cx, to))?;
    let source = from.map_or(Ok(Ok(own)), |from| super::resolve(cx, from))?;
    let (&Ok(source), &Ok(target)) = (&source, &target) else {
        let [from, to] = [source, target].map(|end| end.map_or_else(|name| name, |encoding| encoding.name().into()));
        return Err(no_converter(cx, &from, &to, options.flags));
    };
    if to.is_none() && internal.is_some_and(|internal| internal != own) {
        options.flags |= flag::INVALID_REPLACE | flag::UNDEF_REPLACE;
    }
    let (encoded, class) = (transcode(cx, this, source, target, &options)?, cx.class_of(this));
    if class.id() == class::STRING {
        return Ok(encoded);
    }
    let instance = cx.allocate(class)?;
    let instance = cx.to_str(instance)?;
    instance.replace(cx, encoded).map(|()| instance)
}

/// `encode!(...) -> self`
fn encode_in_place<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    to: Option<Value<'s>>,
    from: Option<Value<'s>>,
    options: Keywords<'s>,
) -> Result<Str<'s>> {
    cx.check_frozen(this)?;
    let encoded = encode(cx, this, to, from, options)?;
    text::in_place(cx, this, Some(encoded)).map(|_| this)
}
