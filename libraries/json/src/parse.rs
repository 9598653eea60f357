//! Parses a JSON text straight into Ruby objects.

use inlay_corelib::library::exports::numeric::lenient_integer;
use inlay_corelib::library::exports::string::deduplicated;
use inlay_corelib::library::prelude::*;
use smallvec::SmallVec;

use super::number::{self, Numeral};
use super::problem::{Problem, parser_error};
use super::{DEFAULT_NESTING, json_error, nesting_limit, unquote};

/// The most keys that are remembered, and the bytes of text that earn each of them.
const MOST_KEYS: usize = 512;
const BYTES_PER_KEY: usize = 16;
/// A container is made at its final size if it has at most this many elements. Every collection visits those that
/// wait for it, so any more are added one by one.
const MOST_PINNED: usize = 1024;

const AFTER_ITEM: &str = "expected ',' or ']' after array value";
const AFTER_PAIR: &str = "expected ',' or '}' after object value, got: %s";

type Pair<'s> = (Value<'s>, Value<'s>);

#[derive(Default)]
struct Options<'p> {
    max_nesting: i64,
    allows_nan: bool,
    allows_trailing_comma: bool,
    allows_controls: bool,
    refuses_duplicates: bool,
    symbolizes: bool,
    freezes: bool,
    /// Is given every value, and gives the one to keep.
    on_load: Option<Value<'p>>,
    /// Is given the text of a decimal, and gives its value.
    on_decimal: Option<Value<'p>>,
}

impl<'p> Options<'p> {
    fn read(cx: &mut Cx<'p>, given: Value<'p>) -> Result<Self> {
        let mut options = Options { max_nesting: DEFAULT_NESTING, ..Options::default() };
        let Some(given) = given.as_hash() else { return Ok(options) };
        let mut nesting = None;
        for (name, value) in given.entries(cx) {
            let (Some(name), is_on) = (name.as_sym(), value.is_truthy()) else { continue };
            match cx.sym_name(name) {
                b"allow_nan" => options.allows_nan = is_on,
                b"allow_trailing_comma" => options.allows_trailing_comma = is_on,
                b"allow_control_characters" => options.allows_controls = is_on,
                b"allow_duplicate_key" => options.refuses_duplicates = value == Value::FALSE,
                b"symbolize_names" => options.symbolizes = is_on,
                b"freeze" => options.freezes = is_on,
                b"on_load" if is_on => options.on_load = Some(cx.keep(value)),
                b"on_decimal" if is_on => options.on_decimal = Some(cx.keep(value)),
                b"max_nesting" => nesting = Some(cx.keep(value)),
                _ => {}
            }
        }
        if let Some(limit) = nesting {
            options.max_nesting = nesting_limit(cx, limit)?;
        }
        Ok(options)
    }
}

/// `Native.parse(source, options or nil) -> Object`
pub fn parse<'s>(cx: &mut Cx<'s>, _: Value<'s>, source: Str<'s>, options: Value<'s>) -> Result<Value<'s>> {
    let options = Options::read(cx, options)?;
    let is_utf8 = [Encoding::UTF_8, Encoding::BINARY, Encoding::US_ASCII].contains(&source.encoding(cx));
    let source = if is_utf8 { source } else { super::quote::transcode(cx, source)? };
    let text = source.stable_bytes(cx);
    cx.work(text.len())?;
    let key_count = (text.len() / BYTES_PER_KEY).next_power_of_two().min(MOST_KEYS);
    let keys = cx.array(&[Value::NIL; MOST_KEYS][..key_count])?;
    let mut parser = Parser { text, at: 0, options, keys, buffer: LongByteBuffer::new() };
    let value = parser.value(cx, 0)?;
    parser.next_token(cx)?;
    if parser.at < text.len() { Err(parser.fail(cx, "unexpected token at end of stream %s")) } else { Ok(value) }
}

struct Parser<'p> {
    text: &'p [u8],
    at: usize,
    options: Options<'p>,
    /// Recent keys by a hash of their bytes, so that objects of one form share theirs. Its length is a power of two.
    keys: Array<'p>,
    /// For strings with escapes.
    buffer: LongByteBuffer,
}

impl Parser<'_> {
    #[cold]
    fn fail(&self, cx: &mut Cx<'_>, message: &'static str) -> Error {
        Problem { message, at: self.at }.raise(cx, self.text)
    }

    /// Skips spaces and comments, and gives the next byte, which is 0 at the end.
    #[inline(always)]
    fn next_token(&mut self, cx: &mut Cx<'_>) -> Result<u8> {
        loop {
            match self.text.get(self.at).copied().unwrap_or(0) {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                b'/' => self.skip_comment(cx)?,
                byte => return Ok(byte),
            }
        }
    }

    #[cold]
    fn skip_comment(&mut self, cx: &mut Cx<'_>) -> Result<()> {
        self.at += match &self.text[self.at..] {
            rest @ [_, b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            [_, b'*', rest @ ..] => {
                let length = memchr::memmem::find(rest, b"*/");
                length.ok_or_else(|| self.fail(cx, "unterminated comment, expected closing '*/'"))? + 4
            }
            _ => return Err(self.fail(cx, "unexpected token %s")),
        };
        Ok(())
    }

    #[inline]
    fn value<'s>(&mut self, cx: &mut Cx<'s>, depth: i64) -> Result<Value<'s>> {
        let value = match self.next_token(cx)? {
            b'"' => self.string(cx)?,
            b'{' => cx.scope_value(|cx| self.object(cx, depth + 1))?,
            b'[' => cx.scope_value(|cx| self.array(cx, depth + 1))?,
            b't' => self.word(cx, b"true", true).map(|()| Value::TRUE)?,
            b'f' => self.word(cx, b"false", true).map(|()| Value::FALSE)?,
            b'n' => self.word(cx, b"null", true).map(|()| Value::NIL)?,
            b'N' => self.special_float(cx, b"NaN", f64::NAN)?,
            b'I' => self.special_float(cx, b"Infinity", f64::INFINITY)?,
            b'-' if self.text[self.at..].starts_with(b"-Infinity") => {
                self.special_float(cx, b"-Infinity", f64::NEG_INFINITY)?
            }
            b'-' | b'0'..=b'9' => self.number(cx)?,
            0 => return Err(self.fail(cx, "unexpected end of input")),
            _ => return Err(self.fail(cx, "unexpected character: %s")),
        };
        if self.options.freezes {
            cx.freeze(value);
        }
        self.loaded(cx, value)
    }

    #[inline(always)]
    fn loaded<'s>(&self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<Value<'s>> {
        self.options.on_load.map_or(Ok(value), |callback| cx.call(callback, sym!(cx, "call"), &[value]))
    }

    #[inline]
    fn word(&mut self, cx: &mut Cx<'_>, word: &[u8], is_allowed: bool) -> Result<()> {
        if !is_allowed || !self.text[self.at..].starts_with(word) {
            return Err(self.fail(cx, "unexpected token %s"));
        }
        self.at += word.len();
        Ok(())
    }

    fn special_float<'s>(&mut self, cx: &mut Cx<'s>, word: &[u8], float: f64) -> Result<Value<'s>> {
        self.word(cx, word, self.options.allows_nan).and_then(|()| cx.float(float))
    }

    #[inline]
    fn number<'s>(&mut self, cx: &mut Cx<'s>) -> Result<Value<'s>> {
        let rest = &self.text[self.at..];
        let (numeral, length) = number::read(rest).ok_or_else(|| self.fail(cx, "invalid number: %s"))?;
        self.at += length;
        let digits = &rest[..length];
        match (numeral, self.options.on_decimal) {
            (Numeral::Small(small), _) => cx.integer(small),
            (Numeral::Big, _) => lenient_integer(cx, digits, 10),
            (Numeral::Decimal, Some(callback)) => cx.call(callback, sym!(cx, "call"), &[cx.string(digits)?.value()]),
            (Numeral::Decimal, None) => {
                cx.float(str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok()).unwrap_or(f64::NAN))
            }
        }
    }

    #[inline]
    fn string<'s>(&mut self, cx: &mut Cx<'s>) -> Result<Value<'s>> {
        let (bytes, after) = unquote::read(cx, self.text, self.at + 1, &mut self.buffer, self.options.allows_controls)?;
        let string = cx.string(bytes)?;
        self.at = after;
        if self.options.freezes { deduplicated(cx, string) } else { Ok(string.value()) }
    }

    #[inline]
    fn key<'s>(&mut self, cx: &mut Cx<'s>) -> Result<Value<'s>> {
        let (bytes, after) = unquote::read(cx, self.text, self.at + 1, &mut self.buffer, self.options.allows_controls)?;
        self.at = after;
        let place = key_hash(bytes) & (self.keys.len(cx) - 1);
        let known = self.keys.items(cx)[place];
        let spelling = known.as_str().map(|key| key.bytes(cx)).or_else(|| Some(cx.sym_name(known.as_sym()?)));
        if spelling == Some(bytes) {
            let key = cx.keep(known);
            return self.loaded(cx, key);
        }
        let string = cx.string(bytes)?;
        cx.freeze(string);
        let key = if self.options.symbolizes { cx.to_sym(string)?.into() } else { string.value() };
        self.keys.set(cx, place, key)?;
        self.loaded(cx, key)
    }

    /// Steps into a container, and says whether it has contents. An empty one, as in Ruby, has no depth.
    #[inline]
    fn open(&mut self, cx: &mut Cx<'_>, closing: u8, depth: i64) -> Result<bool> {
        self.at += 1;
        if self.next_token(cx)? == closing {
            self.at += 1;
            return Ok(false);
        }
        if depth > self.options.max_nesting {
            return Err(json_error(cx, sym!(cx, "NestingError"), &format!("nesting of {depth} is too deep"), &[]));
        }
        cx.check_stack().map(|()| true)
    }

    /// Steps over what follows an element, and says whether another comes.
    #[inline(always)]
    fn has_more(&mut self, cx: &mut Cx<'_>, closing: u8, complaint: &'static str) -> Result<bool> {
        cx.poll()?;
        let token = self.next_token(cx)?;
        if token != b',' && token != closing {
            return Err(self.fail(cx, complaint));
        }
        self.at += 1;
        if token == b',' && self.options.allows_trailing_comma && self.next_token(cx)? == closing {
            self.at += 1;
            return Ok(false);
        }
        Ok(token == b',')
    }

    fn array<'s>(&mut self, cx: &mut Cx<'s>, depth: i64) -> Result<Value<'s>> {
        let mut items = SmallVec::<[Value<'s>; 16]>::new();
        let mut has_more = self.open(cx, b']', depth)?;
        while has_more && items.len() < MOST_PINNED {
            items.push(self.value(cx, depth)?);
            has_more = self.has_more(cx, b']', AFTER_ITEM)?;
        }
        let array = cx.array(&items)?;
        while has_more {
            cx.scope(|cx| self.value(cx, depth).and_then(|item| array.push(cx, item)))?;
            has_more = self.has_more(cx, b']', AFTER_ITEM)?;
        }
        Ok(array.value())
    }

    fn object<'s>(&mut self, cx: &mut Cx<'s>, depth: i64) -> Result<Value<'s>> {
        let (start, mut pairs) = (self.at, SmallVec::<[Pair<'s>; 12]>::new());
        let mut has_more = self.open(cx, b'}', depth)?;
        while has_more && pairs.len() < MOST_PINNED {
            pairs.push(self.pair(cx, depth, pairs.is_empty())?);
            has_more = self.has_more(cx, b'}', AFTER_PAIR)?;
        }
        let hash = cx.hash_with_capacity(pairs.len())?;
        pairs.iter().try_for_each(|&pair| self.store(cx, hash, pair, start))?;
        while has_more {
            cx.scope(|cx| self.pair(cx, depth, false).and_then(|pair| self.store(cx, hash, pair, start)))?;
            has_more = self.has_more(cx, b'}', AFTER_PAIR)?;
        }
        Ok(hash.value())
    }

    #[inline]
    fn pair<'s>(&mut self, cx: &mut Cx<'s>, depth: i64, is_first: bool) -> Result<Pair<'s>> {
        if self.next_token(cx)? != b'"' {
            let complaint = if is_first { "expected object key, got %s" } else { "expected object key, got: %s" };
            return Err(self.fail(cx, complaint));
        }
        let key = self.key(cx)?;
        if self.next_token(cx)? != b':' {
            let complaint =
                if is_first { "expected ':' after object key" } else { "expected ':' after object key, got: %s" };
            return Err(self.fail(cx, complaint));
        }
        self.at += 1;
        Ok((key, self.value(cx, depth)?))
    }

    /// Adds a pair to the object whose text is at `start`.
    #[inline(always)]
    fn store(&self, cx: &mut Cx<'_>, hash: Hash<'_>, (key, value): Pair<'_>, start: usize) -> Result<()> {
        if self.options.refuses_duplicates && hash.get(cx, key)?.is_some() {
            let name = cx.to_s(key).and_then(|name| cx.inspect_text(name))?;
            return Err(parser_error(cx, self.text, start, &format!("duplicate key {name}")));
        }
        hash.insert(cx, key, value)
    }
}

/// Quick rather than good: a collision only costs a new string.
#[inline]
fn key_hash(bytes: &[u8]) -> usize {
    let byte = |index: usize| bytes.get(index).copied().unwrap_or(0);
    let (len, back) = (bytes.len(), |count| byte(bytes.len().wrapping_sub(count)));
    let sample = u64::from_le_bytes([byte(0), byte(1), byte(len / 2), back(1), back(2), len as u8, 0, 0]);
    (sample.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as usize
}
