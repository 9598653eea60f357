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

/// Reads what follows a `%`. Returns `None` for a second `%`.
pub fn parse<'s>(
    cx: &mut Cx<'s>,
    rest: &mut &[u8],
    arguments: &mut Arguments<'_, 's>,
) -> Result<Option<(Directive, Value<'s>)>> {
    if rest.is_empty() {
        return Err(cx.argument_error("incomplete format specifier; use %% (double %) instead"));
    }
    let mut directive = Directive::default();
    let (mut value, mut has_width, mut has_precision) = (None, false, false);
    let problem = loop {
        let start = *rest;
        let Some(&byte) = rest.split_off_first() else { break "malformed format string" };
        match byte {
            b' ' | b'+' | b'-' | b'0' | b'#' if has_precision => break "flag after precision",
            b' ' | b'+' | b'-' | b'0' | b'#' if has_width => break "flag after width",
            b' ' => directive.plus = directive.plus.or(Some(b' ')),
            b'+' => directive.plus = Some(b'+'),
            b'-' => directive.is_left_aligned = true,
            b'0' => directive.pads_with_zeroes = true,
            b'#' => directive.is_alternate = true,
            b'1'..=b'9' | b'*' => {
                let width = if byte == b'*' {
                    starred(cx, rest, arguments)?
                } else {
                    *rest = start;
                    number(cx, rest, "width")? as i32
                };
                if let (b'1'..=b'9', Some(tail)) = (byte, rest.strip_prefix(b"$")) {
                    if value.replace(arguments.numbered(cx, width as usize)?).is_some() {
                        return Err(cx.argument_error(format!("value given twice - {width}$")));
                    }
                    *rest = tail;
                } else if has_width {
                    break "width given twice";
                } else if has_precision {
                    break "width after precision";
                } else {
                    directive.is_left_aligned |= width < 0;
                    (directive.width, has_width) = (width.unsigned_abs() as usize, true);
                }
            }
            b'.' if has_precision => break "precision given twice",
            b'.' => {
                has_precision = true;
                directive.precision = match rest.strip_prefix(b"*") {
                    Some(tail) => {
                        *rest = tail;
                        starred(cx, rest, arguments)?.try_into().ok()
                    }
                    None => Some(number(cx, rest, "precision")?),
                };
            }
            b'<' | b'{' => {
                let close = memchr::memchr(if byte == b'<' { b'>' } else { b'}' }, start);
                let Some(close) = close else { break "malformed name - unmatched parenthesis" };
                *rest = &start[close + 1..];
                let named = arguments.named(cx, &start[..=close])?;
                if value.replace(named).is_some() {
                    break "named after named";
                }
                if byte == b'{' {
                    return Ok(Some((Directive { conversion: b's', ..directive }, named)));
                }
            }
            b'%' if directive == Directive::default() && !has_precision => return Ok(None),
            b'%' => break "invalid format character - %",
            b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'b' | b'B' | b'f' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A'
            | b's' | b'p' | b'c' => {
                let value = value.map_or_else(|| arguments.next(cx), Ok)?;
                return Ok(Some((Directive { conversion: byte, ..directive }, value)));
            }
            b'!'..=b'~' => return Err(cx.argument_error(format!("malformed format string - %{}", char::from(byte)))),
            _ => break "malformed format string",
        }
    };
    Err(cx.argument_error(problem))
}
