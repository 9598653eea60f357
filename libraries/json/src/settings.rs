//! The generator's settings, which come from a Hash of options or from the variables of a `JSON::State`.

use inlay_corelib::library::exports::exception::wrong_type;
use inlay_corelib::library::prelude::*;

use super::quote::Escapes;
use super::{DEFAULT_NESTING, nesting_limit};

#[derive(Default)]
pub struct Settings<'g> {
    pub indent: &'g [u8],
    /// After and before a colon.
    pub space: &'g [u8],
    pub space_before: &'g [u8],
    pub object_break: &'g [u8],
    pub array_break: &'g [u8],
    pub depth: i64,
    pub max_nesting: i64,
    pub escapes: Escapes,
    pub allows_nan: bool,
    pub refuses_duplicates: bool,
    /// Whether only JSON's own types are taken, and `to_json` is never called.
    pub is_strict: bool,
    /// Turns any other object into one of those.
    pub as_json: Option<Value<'g>>,
}

impl<'g> Settings<'g> {
    pub fn read(cx: &mut Cx<'g>, source: Value<'g>) -> Result<Self> {
        let mut settings = Settings { max_nesting: DEFAULT_NESTING, ..Settings::default() };
        let pairs = match source.as_hash() {
            Some(options) => {
                let named = options.entries(cx).filter_map(|(name, value)| Some((name.as_sym()?, cx.keep(value))));
                Buffer::collect(cx, named)?
            }
            None => Buffer::collect(cx, cx.ivars(source))?,
        };
        pairs.iter().try_for_each(|&(name, value)| settings.set(cx, name, value))?;
        Ok(settings)
    }

    fn set(&mut self, cx: &mut Cx<'g>, name: Sym, value: Value<'g>) -> Result<()> {
        let name = cx.sym_name(name);
        match name.strip_prefix(b"@").unwrap_or(name) {
            b"indent" => self.indent = text(cx, value)?,
            b"space" => self.space = text(cx, value)?,
            b"space_before" => self.space_before = text(cx, value)?,
            b"object_nl" => self.object_break = text(cx, value)?,
            b"array_nl" => self.array_break = text(cx, value)?,
            b"depth" if value.is_truthy() => self.depth = cx.to_i64(value)?.clamp(0, i32::MAX.into()),
            b"max_nesting" => self.max_nesting = nesting_limit(cx, value)?,
            b"ascii_only" => self.escapes.is_ascii_only = value.is_truthy(),
            b"script_safe" | b"escape_slash" => self.escapes.is_script_safe = value.is_truthy(),
            b"allow_nan" => self.allows_nan = value.is_truthy(),
            b"allow_duplicate_key" => self.refuses_duplicates = value == Value::FALSE,
            b"strict" => self.is_strict = value.is_truthy(),
            b"as_json" => self.as_json = value.is_truthy().then_some(value),
            _ => {}
        }
        Ok(())
    }
}

fn text<'g>(cx: &Cx<'g>, value: Value<'_>) -> Result<&'g [u8]> {
    let string = value.is_truthy().then(|| expect_string(cx, value)).transpose()?;
    Ok(string.filter(|string| !string.is_empty(cx)).map_or(b"", |string| string.stable_bytes(cx)))
}

pub fn expect_string<'v>(cx: &Cx<'_>, value: Value<'v>) -> Result<Str<'v>> {
    value.as_str().ok_or_else(|| wrong_type(cx, value, "String"))
}
