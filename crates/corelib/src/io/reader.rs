//! The methods that read by line, character or byte, written once for IO and whatever is like it.

use super::failure::end_of_file;
use super::lines::LineRule;
use crate::numeric::number::low_byte;
use crate::prelude::*;
use crate::support::call::given;

/// Something to read from. Each method gives `None` at the end.
pub trait Reader<'s>: FromValue<'s> + Copy {
    fn value(self) -> Value<'s>;
    /// The encoding of its bytes. It fails unless it is open for reading.
    fn source_encoding(self, cx: &mut Cx<'_>) -> Result<Encoding>;
    fn next_line<'t>(self, cx: &mut Cx<'t>, rule: &LineRule<'_>) -> Result<Option<Str<'t>>>;
    fn next_character<'t>(self, cx: &mut Cx<'t>) -> Result<Option<Str<'t>>>;
    fn next_byte(self, cx: &mut Cx<'_>) -> Result<Option<u8>>;
}

/// The rows of these methods for one type of [`Reader`].
#[macro_export]
macro_rules! reader_rows {
    ($type:ty) => {{
        use $crate::library::exports::io::reader::*;
        &[
            method!("gets", get_line::<$type>),
            method!("readline", read_line::<$type>),
            method!("readlines", read_lines::<$type>),
            method!("each_line", each_line::<$type>),
            method!("each", each_line::<$type>),
            method!("getc", get_character::<$type>),
            method!("readchar", read_character::<$type>),
            method!("each_char", each_character::<$type>),
            method!("each_codepoint", each_codepoint::<$type>),
            method!("getbyte", get_byte::<$type>),
            method!("readbyte", read_byte::<$type>),
            method!("each_byte", each_byte::<$type>),
        ]
    }};
}

pub use reader_rows;

fn rule<'s>(cx: &mut Cx<'s>, this: impl Reader<'s>, rest: Rest<'s>, keywords: Keywords<'s>) -> Result<LineRule<'s>> {
    let encoding = this.source_encoding(cx)?;
    LineRule::parse(cx, &rest, keywords.hash(), encoding)
}

/// `this.enum_for(name, *arguments, **options)`
pub fn enumerator<'s>(
    cx: &mut Cx<'s>,
    this: Value<'s>,
    name: Sym,
    arguments: &[Value<'s>],
    options: Option<Hash<'s>>,
) -> Result<Value<'s>> {
    let all: Vec<_> =
        [name.into()].into_iter().chain(arguments.iter().copied()).chain(options.map(Hash::value)).collect();
    cx.invoke(this, sym!("enum_for"), Call::new(&all).keywords(options.is_some()))
}

/// Runs `round` in a scope of its own until it says that there is no more.
fn repeat(cx: &mut Cx<'_>, mut round: impl FnMut(&mut Cx<'_>) -> Result<bool>) -> Result<()> {
    while cx.scope(&mut round)? {
        cx.poll()?;
    }
    Ok(())
}

fn yield_any(cx: &mut Cx<'_>, block: Block<'_>, item: Option<Value<'_>>) -> Result<bool> {
    item.map_or(Ok(false), |item| block.call(cx, &[item]).map(|_| true))
}

/// `gets(separator = $/, limit = nil, chomp: false) -> String or nil`
pub fn get_line<'s, R: Reader<'s>>(
    cx: &mut Cx<'s>,
    this: R,
    rest: Rest<'s>,
    keywords: Keywords<'s>,
) -> Result<Option<Str<'s>>> {
    let rule = rule(cx, this, rest, keywords)?;
    let line = this.next_line(cx, &rule)?;
    cx.set_last_line(line.map_or(Value::NIL, Str::value));
    Ok(line)
}

/// `readline(separator = $/, limit = nil, chomp: false) -> String`
pub fn read_line<'s, R: Reader<'s>>(
    cx: &mut Cx<'s>,
    this: R,
    rest: Rest<'s>,
    keywords: Keywords<'s>,
) -> Result<Str<'s>> {
    get_line(cx, this, rest, keywords)?.ok_or_else(|| end_of_file(cx))
}

/// `readlines(separator = $/, limit = nil, chomp: false) -> Array`
pub fn read_lines<'s, R: Reader<'s>>(
    cx: &mut Cx<'s>,
    this: R,
    rest: Rest<'s>,
    keywords: Keywords<'s>,
) -> Result<Array<'s>> {
    let (rule, lines) = (rule(cx, this, rest, keywords)?.for_every_line(cx, "readlines")?, cx.array(&[])?);
    repeat(cx, |cx| this.next_line(cx, &rule)?.map_or(Ok(false), |line| lines.push(cx, line).map(|()| true)))?;
    Ok(lines)
}

/// Gives `block` every line.
pub fn yield_lines<'s>(cx: &mut Cx<'_>, this: impl Reader<'s>, rule: &LineRule<'_>, block: Block<'_>) -> Result<()> {
    repeat(cx, |cx| this.next_line(cx, rule).and_then(|line| yield_any(cx, block, line.map(Str::value))))
}

/// `each_line(separator = $/, limit = nil, chomp: false) { |line| } -> self`
pub fn each_line<'s, R: Reader<'s>>(
    cx: &mut Cx<'s>,
    this: R,
    rest: Rest<'s>,
    keywords: Keywords<'s>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    let Some(block) = block else { return enumerator(cx, this.value(), sym!("each_line"), &rest, keywords.hash()) };
    let rule = rule(cx, this, rest, keywords)?.for_every_line(cx, "each_line")?;
    yield_lines(cx, this, &rule, block).map(|()| this.value())
}

/// `getc -> String or nil`
pub fn get_character<'s, R: Reader<'s>>(cx: &mut Cx<'s>, this: R) -> Result<Option<Str<'s>>> {
    this.next_character(cx)
}

/// `readchar -> String`
pub fn read_character<'s, R: Reader<'s>>(cx: &mut Cx<'s>, this: R) -> Result<Str<'s>> {
    this.next_character(cx)?.ok_or_else(|| end_of_file(cx))
}

/// `each_char { |character| } -> self`
pub fn each_character<'s, R: Reader<'s>>(cx: &mut Cx<'s>, this: R, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let Some(block) = block else { return enumerator(cx, this.value(), sym!("each_char"), &[], None) };
    repeat(cx, |cx| this.next_character(cx).and_then(|text| yield_any(cx, block, text.map(Str::value))))?;
    Ok(this.value())
}

/// `each_codepoint { |integer| } -> self`
pub fn each_codepoint<'s, R: Reader<'s>>(cx: &mut Cx<'s>, this: R, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let Some(block) = block else { return enumerator(cx, this.value(), sym!("each_codepoint"), &[], None) };
    repeat(cx, |cx| {
        let number = this.next_character(cx)?.map(|text| cx.call(text, sym!("ord"), &[])).transpose()?;
        yield_any(cx, block, number)
    })?;
    Ok(this.value())
}

/// `getbyte -> Integer or nil`
pub fn get_byte<'s, R: Reader<'s>>(cx: &mut Cx<'s>, this: R) -> Result<Option<u8>> {
    this.next_byte(cx)
}

/// `readbyte -> Integer`
pub fn read_byte<'s, R: Reader<'s>>(cx: &mut Cx<'s>, this: R) -> Result<u8> {
    this.next_byte(cx)?.ok_or_else(|| end_of_file(cx))
}

/// `each_byte { |integer| } -> self`
pub fn each_byte<'s, R: Reader<'s>>(cx: &mut Cx<'s>, this: R, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let Some(block) = block else { return enumerator(cx, this.value(), sym!("each_byte"), &[], None) };
    repeat(cx, |cx| this.next_byte(cx).and_then(|byte| yield_any(cx, block, byte.map(Value::from))))?;
    Ok(this.value())
}

/// The optional argument that a read is to put its result in.
#[derive(Clone, Copy)]
pub struct Destination<'s>(Option<Str<'s>>);

impl<'s> Destination<'s> {
    pub fn new(cx: &mut Cx<'s>, value: Option<Value<'s>>) -> Result<Self> {
        let buffer = given(value).map(|value| cx.to_str(value)).transpose()?;
        buffer.map_or(Ok(()), |buffer| cx.check_frozen(buffer)).map(|()| Destination(buffer))
    }

    /// `text`, or the buffer with its contents and encoding.
    pub fn text(self, cx: &mut Cx<'s>, text: Str<'s>) -> Result<Str<'s>> {
        self.0.map_or(Ok(text), |buffer| buffer.replace(cx, text).map(|()| buffer))
    }

    /// `bytes`, or the buffer with them in its own encoding. `None` if some were `wanted` and there are none.
    pub fn bytes(self, cx: &mut Cx<'s>, bytes: Str<'s>, wanted: usize) -> Result<Option<Str<'s>>> {
        bytes.set_encoding(cx, self.0.map_or(Encoding::BINARY, |buffer| buffer.encoding(cx)))?;
        Ok(Some(self.text(cx, bytes)?).filter(|bytes| wanted == 0 || !bytes.is_empty(cx)))
    }
}

/// The bytes that the argument of `ungetbyte` stands for.
pub fn bytes_to_unget<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<&'s [u8]> {
    let text = match value {
        _ if value.is_nil() => return Ok(b""),
        _ if value.is_integer() => low_byte(cx, value).and_then(|byte| cx.string([byte]))?,
        _ => cx.to_str(value)?,
    };
    Ok(text.stable_bytes(cx))
}

/// The bytes that the argument of `ungetc` stands for.
pub fn character_to_unget<'s>(cx: &mut Cx<'s>, value: Value<'s>, encoding: Encoding) -> Result<Str<'s>> {
    if !value.is_integer() {
        return cx.to_str(value);
    }
    let encoding = crate::encoding::object(cx, encoding)?;
    cx.call(value, sym!("chr"), &[encoding]).and_then(|text| cx.to_str(text))
}
