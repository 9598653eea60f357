//! `Zlib::Codec`: the state of one compression or decompression. It raises none of zlib's errors, but names them.

use inlay_corelib::library::prelude::*;
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status, Strategy};

/// The most input and output of one run.
const MOST_INPUT: usize = 64 << 10;
const MOST_OUTPUT: usize = 16 << 10;
/// What the states take at most: the window, and for compression its tables.
const DEFLATE_BYTES: usize = 448 << 10;
const INFLATE_BYTES: usize = 48 << 10;
const DEFLATE_NANOSECONDS: usize = 30;
const INFLATE_NANOSECONDS: usize = 2;

pub static METHODS: &[MethodRow] = &[
    method!("start_deflating", start_deflating),
    method!("start_inflating", start_inflating),
    method!("run", run),
    method!("use_dictionary", use_dictionary),
    method!("use_level", use_level),
    method!("release", release),
];

enum Engine {
    Deflate(Deflate),
    Inflate(Inflate),
}

struct Codec {
    engine: Engine,
    _claim: Claim,
}

/// How a run has ended.
enum Outcome {
    Status(Status),
    NeedsDictionary(u32),
    Failed { class: &'static str, message: &'static str },
}

impl Engine {
    /// How much it has read and written.
    fn totals(&self) -> [u64; 2] {
        match self {
            Engine::Deflate(engine) => [engine.total_in(), engine.total_out()],
            Engine::Inflate(engine) => [engine.total_in(), engine.total_out()],
        }
    }

    fn run(&mut self, input: &[u8], output: &mut [u8], flush: DeflateFlush) -> Outcome {
        match self {
            Engine::Deflate(engine) => engine.compress(input, output, flush).map_or_else(
                |error| Outcome::Failed { class: "StreamError", message: error.as_str() },
                Outcome::Status,
            ),
            Engine::Inflate(engine) => match engine.decompress(input, output, InflateFlush::SyncFlush) {
                Ok(status) => Outcome::Status(status),
                Err(InflateError::NeedDict { dict_id }) => Outcome::NeedsDictionary(dict_id),
                Err(error) => Outcome::Failed {
                    class: if error == InflateError::DataError { "DataError" } else { "StreamError" },
                    message: engine.error_message().unwrap_or(error.as_str()),
                },
            },
        }
    }
}

fn start(cx: &mut Cx<'_>, this: Record<'_>, bytes: usize, make: impl FnOnce() -> Engine) -> Result<bool> {
    let claim = Claim::new(cx, bytes)?;
    cx.hasten_collection(bytes);
    this.set_payload(cx, Lendable::new(Codec { engine: make(), _claim: claim })).map(|()| true)
}

/// `start_deflating(level, window_bits, memory_level, strategy) -> whether those are valid`
fn start_deflating<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    level: i64,
    bits: i64,
    memory: i64,
    strategy: i64,
) -> Result<bool> {
    let has_window = matches!(bits, -15..=-9 | 8..=15 | 25..=31);
    let strategy = i32::try_from(strategy).ok().and_then(|strategy| Strategy::try_from(strategy).ok());
    let Some(strategy) = strategy.filter(|_| has_window && (-1..=9).contains(&level) && (1..=9).contains(&memory))
    else {
        return Ok(false);
    };
    let (level, window_bits, mem_level) = (level as i32, bits as i32, memory as i32);
    let config = DeflateConfig { level, window_bits, mem_level, strategy, ..DeflateConfig::default() };
    start(cx, this, DEFLATE_BYTES, || Engine::Deflate(Deflate::new_with_config(config)))
}

/// `start_inflating(window_bits) -> whether that is valid`
fn start_inflating<'s>(cx: &mut Cx<'s>, this: Record<'s>, bits: i64) -> Result<bool> {
    if !matches!(bits, -15..=-8 | 0 | 8..=16 | 24..=32 | 40..=47) {
        return Ok(false);
    }
    start(cx, this, INFLATE_BYTES, || Engine::Inflate(Inflate::new(bits >= 0, bits.unsigned_abs() as u8)))
}

/// `run(input, offset, output, room, flush) -> [bytes read, outcome, detail]`
///
/// It appends up to `room` bytes to `output`. The outcome is `:ok`, `:stuck`, `:end`, `:dictionary` with its checksum, or
/// the name of an error with its message. A flush applies once the end of the input is in reach.
fn run<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    input: Str<'s>,
    offset: i64,
    output: Str<'s>,
    room: i64,
    flush: i64,
) -> Result<Array<'s>> {
    let (read, outcome) = Lendable::lend(cx, this, |cx, Codec { engine, .. }: &mut Codec| {
        let rest = input.bytes(cx).get(offset as usize..).unwrap_or_default();
        let flush =
            if rest.len() > MOST_INPUT { Ok(DeflateFlush::NoFlush) } else { DeflateFlush::try_from(flush as i32) };
        let Ok(flush) = flush else {
            return Ok((0, Outcome::Failed { class: "StreamError", message: "stream error" }));
        };
        let (mut piece, before) = ([0; MOST_OUTPUT], engine.totals());
        let outcome =
            engine.run(&rest[..rest.len().min(MOST_INPUT)], &mut piece[..MOST_OUTPUT.min(room as usize)], flush);
        let [read, written] = [0, 1].map(|index| (engine.totals()[index] - before[index]) as usize);
        output.append(cx, &piece[..written])?;
        let cost = if matches!(engine, Engine::Deflate(_)) { DEFLATE_NANOSECONDS } else { INFLATE_NANOSECONDS };
        cx.work(cost * (read + written)).map(|()| (read, outcome))
    })?;
    let (name, detail) = match outcome {
        Outcome::Status(Status::Ok) => ("ok", Value::NIL),
        Outcome::Status(Status::BufError) => ("stuck", Value::NIL),
        Outcome::Status(Status::StreamEnd) => ("end", Value::NIL),
        Outcome::NeedsDictionary(checksum) => ("dictionary", cx.value(checksum)?),
        Outcome::Failed { class, message } => (class, cx.value(message)?),
    };
    cx.array(&[cx.value(read)?, cx.intern(name.as_bytes())?.into(), detail])
}

/// `use_dictionary(text) -> nil, or the name of an error`
fn use_dictionary<'s>(cx: &mut Cx<'s>, this: Record<'s>, text: Str<'s>) -> Result<Option<&'static str>> {
    Lendable::lend(cx, this, |cx, codec: &mut Codec| {
        cx.work(text.len(cx))?;
        Ok(match &mut codec.engine {
            Engine::Deflate(engine) => engine.set_dictionary(text.bytes(cx)).err().map(|_| "StreamError"),
            Engine::Inflate(engine) => match engine.set_dictionary(text.bytes(cx)) {
                Ok(_) => None,
                Err(InflateError::DataError) => Some("DataError"),
                Err(_) => Some("StreamError"),
            },
        })
    })
}

/// `use_level(level) -> whether it could`. All the input so far must have been flushed.
fn use_level<'s>(cx: &mut Cx<'s>, this: Record<'s>, level: i64) -> Result<bool> {
    Lendable::lend(cx, this, |_, codec: &mut Codec| match &mut codec.engine {
        Engine::Deflate(engine) if (-1..=9).contains(&level) => Ok(engine.set_level(level as i32) == Ok(Status::Ok)),
        _ => Ok(false),
    })
}

/// `release`: gives its memory back now.
fn release<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<()> {
    this.set_payload(cx, ())
}
