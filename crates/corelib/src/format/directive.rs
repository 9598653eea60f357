//! Reads one directive of a format, such as `%-8.3f` or `%<name>d`, and finds its operand.

use crate::prelude::*;

/// How to write one value.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Directive {
    pub is_left_aligned: bool,
    pub pads_with_zeroes: bool,
    /// The `#` flag.
    pub is_alternate: bool,
    /// What goes before a number that is not negative.
    pub plus: Option<u8>,
    pub width: usize,
    pub precision: Option<usize>,
    pub conversion: u8,
}

impl Directive {
    pub fn sign(&self, is_negative: bool) -> Option<u8> {
        if is_negative { Some(b'-') } else { self.plus }
    }
}

/// How a format has referred to its arguments so far. It must keep to one way.
#[derive(Clone, Copy)]
enum Style {
    /// This many have been taken in turn.
    InTurn(usize),
    Numbered,
    Named,
}

pub struct Arguments<'a, 's> {
    values: &'a [Value<'s>],
    style: Style,
}

impl<'a, 's> Arguments<'a, 's> {
    pub fn new(values: &'a [Value<'s>]) -> Self {
        Self { values, style: Style::InTurn(0) }
    }

    fn at(&self, cx: &Cx<'s>, index: usize) -> Result<Value<'s>> {
        self.values.get(index).copied().ok_or_else(|| cx.argument_error("too few arguments"))
    }

    fn next(&mut self, cx: &Cx<'s>) -> Result<Value<'s>> {
        match self.style {
            Style::InTurn(taken) => {
                self.style = Style::InTurn(taken + 1);
                self.at(cx, taken)
            }
            Style::Numbered => Err(cx.argument_error("unnumbered(1) mixed with numbered")),
            Style::Named => Err(cx.argument_error("unnumbered(1) mixed with named")),
        }
    }

    fn numbered(&mut self, cx: &Cx<'s>, number: usize) -> Result<Value<'s>> {
        let problem = match std::mem::replace(&mut self.style, Style::Numbered) {
            Style::InTurn(taken @ 1..) => format!("numbered({number}) after unnumbered({taken})"),
            Style::Named => format!("numbered({number}) after named"),
            _ if number == 0 => "invalid index - 0$".into(),
            _ => return self.at(cx, number - 1),
        };
        Err(cx.argument_error(problem))
    }

    /// The value for `reference`, which is a name within its brackets.
    fn named(&mut self, cx: &mut Cx<'s>, reference: &[u8]) -> Result<Value<'s>> {
        let shown = || String::from_utf8_lossy(reference);
        match std::mem::replace(&mut self.style, Style::Named) {
            Style::InTurn(taken @ 1..) => {
                return Err(cx.argument_error(format!("named{} after unnumbered({taken})", shown())));
            }
            Style::Numbered => return Err(cx.argument_error(format!("named{} after numbered", shown()))),
            _ => {}
        }
        let table = if let [only] = *self.values { cx.try_to_hash(only)? } else { None };
        let table = table.ok_or_else(|| cx.argument_error("one hash required"))?;
        let key = Value::from(cx.intern(&reference[1..reference.len() - 1])?);
        if let Some(value) = table.get(cx, key)? {
            return Ok(value);
        }
        let default = cx.call(table, sym!("default"), &[key])?;
        if default.is_nil() {
            let details = [(sym!("%receiver"), table.value()), (sym!("%key"), key)];
            return Err(cx.error_with(class::KEY_ERROR, format!("key{} not found", shown()), &details));
        }
        Ok(default)
    }

    /// Complains of arguments left over, when the script has asked for such complaints.
    pub fn finish(&self, cx: &mut Cx<'s>) -> Result<()> {
        const MESSAGE: &str = "too many arguments for format string";
        let is_one_hash = matches!(self.values, [only] if only.as_hash().is_some());
        if !matches!(self.style, Style::InTurn(taken) if taken < self.values.len()) || is_one_hash {
            return Ok(());
        }
        if cx.global(sym!("$DEBUG"))?.is_truthy() { Err(cx.argument_error(MESSAGE)) } else { cx.warn_verbose(MESSAGE) }
    }
}

/// Reads a run of digits, which may be empty.
fn number(cx: &Cx<'_>, rest: &mut &[u8], what: &str) -> Result<usize> {
    let mut value = 0_i32;
    while let [digit @ b'0'..=b'9', tail @ ..] = *rest {
        let next = value.checked_mul(10).and_then(|value| value.checked_add((digit - b'0').into()));
        value = next.ok_or_else(|| cx.argument_error(format!("{what} too big")))?;
        *rest = tail;
    }
    if rest.is_empty() {
        return Err(cx.argument_error("malformed format string - %*[0-9]"));
    }
    Ok(value as usize)
}

/// The argument for a `*` or `*2$`, whose star has been read.
fn starred<'s>(cx: &mut Cx<'s>, rest: &mut &[u8], arguments: &mut Arguments<'_, 's>) -> Result<i32> {
    let mut ahead = *rest;
    let position = number(cx, &mut ahead, "width")?;
    let value = match ahead.strip_prefix(b"$") {
        Some(tail) => {
            *rest = tail;
            arguments.numbered(cx, position)?
        }
        None => arguments.next(cx)?,
    };
    let value = cx.to_i64(value)?;
    value.try_into().map_err(|_| cx.range_error(format!("integer {value} too big to convert to 'int'")))
}

/// A directive that has been read in part.
#[derive(Default)]
struct Draft<'s> {
    directive: Directive,
    value: Option<Value<'s>>,
    has_width: bool,
    has_precision: bool,
}

impl<'s> Draft<'s> {
    fn set_flag(&mut self, cx: &Cx<'s>, flag: u8) -> Result<()> {
        match flag {
            _ if self.has_precision => return Err(cx.argument_error("flag after precision")),
            _ if self.has_width => return Err(cx.argument_error("flag after width")),
            b' ' => self.directive.plus = self.directive.plus.or(Some(b' ')),
            b'+' => self.directive.plus = Some(b'+'),
            b'-' => self.directive.is_left_aligned = true,
            b'0' => self.directive.pads_with_zeroes = true,
            _ => self.directive.is_alternate = true,
        }
        Ok(())
    }

    fn set_width(&mut self, cx: &Cx<'s>, width: i32) -> Result<()> {
        if self.has_width || self.has_precision {
            return Err(cx.argument_error(if self.has_width { "width given twice" } else { "width after precision" }));
        }
        self.directive.is_left_aligned |= width < 0;
        (self.directive.width, self.has_width) = (width.unsigned_abs() as usize, true);
        Ok(())
    }

    /// Reads a width, or the `2$` that picks an argument.
    fn read_number(&mut self, cx: &Cx<'s>, rest: &mut &[u8], arguments: &mut Arguments<'_, 's>) -> Result<()> {
        let number = number(cx, rest, "width")?;
        let Some(tail) = rest.strip_prefix(b"$") else { return self.set_width(cx, number as i32) };
        *rest = tail;
        match self.value.replace(arguments.numbered(cx, number)?) {
            Some(_) => Err(cx.argument_error(format!("value given twice - {number}$"))),
            None => Ok(()),
        }
    }

    /// Reads what follows a `.`.
    fn read_precision(&mut self, cx: &mut Cx<'s>, rest: &mut &[u8], arguments: &mut Arguments<'_, 's>) -> Result<()> {
        if std::mem::replace(&mut self.has_precision, true) {
            return Err(cx.argument_error("precision given twice"));
        }
        self.directive.precision = match rest.strip_prefix(b"*") {
            Some(tail) => {
                *rest = tail;
                starred(cx, rest, arguments)?.try_into().ok()
            }
            None => Some(number(cx, rest, "precision")?),
        };
        Ok(())
    }

    /// Reads `<name>` or `{name}`.
    fn read_name(&mut self, cx: &mut Cx<'s>, rest: &mut &[u8], arguments: &mut Arguments<'_, 's>) -> Result<()> {
        let close = memchr::memchr(if rest.starts_with(b"<") { b'>' } else { b'}' }, rest);
        let reference = close.and_then(|close| rest.split_off(..=close));
        let reference = reference.ok_or_else(|| cx.argument_error("malformed name - unmatched parenthesis"))?;
        match self.value.replace(arguments.named(cx, reference)?) {
            Some(_) => Err(cx.argument_error("named after named")),
            None => Ok(()),
        }
    }
}

/// Reads what follows a `%`. Returns `None` for a second `%`.
pub fn parse<'s>(
    cx: &mut Cx<'s>,
    rest: &mut &[u8],
    arguments: &mut Arguments<'_, 's>,
) -> Result<Option<(Directive, Value<'s>)>> {
    if rest.is_empty() {
        return Err(cx.argument_error("incomplete format specifier; use %% (double %) instead"));
    }
    let mut draft = Draft::default();
    let conversion = loop {
        match rest.first() {
            Some(b'1'..=b'9') => draft.read_number(cx, rest, arguments)?,
            Some(b'<') => draft.read_name(cx, rest, arguments)?,
            Some(b'{') => break draft.read_name(cx, rest, arguments).map(|()| b's')?,
            _ => match rest.split_off_first().copied().unwrap_or(0) {
                flag @ (b' ' | b'+' | b'-' | b'0' | b'#') => draft.set_flag(cx, flag)?,
                b'*' => starred(cx, rest, arguments).and_then(|width| draft.set_width(cx, width))?,
                b'.' => draft.read_precision(cx, rest, arguments)?,
                b'%' if draft.directive == Directive::default() && !draft.has_precision => return Ok(None),
                letter @ (b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'b' | b'B') => break letter,
                letter @ (b'f' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' | b's' | b'p' | b'c') => break letter,
                other => return Err(malformed(cx, other)),
            },
        }
    };
    let value = draft.value.map_or_else(|| arguments.next(cx), Ok)?;
    Ok(Some((Directive { conversion, ..draft.directive }, value)))
}

#[cold]
fn malformed(cx: &Cx<'_>, byte: u8) -> Error {
    match byte {
        b'%' => cx.argument_error("invalid format character - %"),
        b'!'..=b'~' => cx.argument_error(format!("malformed format string - %{}", char::from(byte))),
        _ => cx.argument_error("malformed format string"),
    }
}
