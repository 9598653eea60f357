//! The deserializer, which reads Ruby values. It runs no Ruby code.

use inlay_vm::{Array, Cx, Hash, Unpacked, Value as Pinned};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};

use super::Fault;
use crate::convert::{Budget, exact_float, integer};

type Result<T> = std::result::Result<T, Fault>;
type Names = &'static [&'static str];

const MAX_DEPTH: usize = 128;
/// What each value is taken to cost the host, apart from its text.
const VALUE_BYTES: usize = 8;

pub(super) struct Reader<'c, 's> {
    pub cx: &'c mut Cx<'s>,
    pub budget: &'c mut Budget,
    pub value: Pinned<'s>,
    pub depth: usize,
}

impl<'s> Reader<'_, 's> {
    fn part<'de, S: DeserializeSeed<'de>>(&mut self, seed: S, value: Pinned<'s>) -> Result<S::Value> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::new("nested too deeply, or a cycle"));
        }
        self.cx.check_stack()?;
        self.budget.spend(self.cx, VALUE_BYTES)?;
        self.cx.scope(|cx| seed.deserialize(Reader { cx, budget: self.budget, value, depth: self.depth + 1 }))
    }

    fn expected(&self, what: &str) -> Fault {
        Fault::new(format_args!("expected {what}, found {}", self.cx.type_name(self.value)))
    }

    /// The bytes of a String or a Symbol.
    fn bytes(&mut self) -> Result<Vec<u8>> {
        let bytes = match self.value.unpack() {
            Unpacked::Str(string) => string.bytes(self.cx).to_vec(),
            Unpacked::Sym(symbol) => self.cx.sym_name(symbol).to_vec(),
            _ => return Err(self.expected("String")),
        };
        self.budget.spend(self.cx, bytes.len())?;
        Ok(bytes)
    }

    fn text(&mut self) -> Result<String> {
        if let Some(string) =
            self.value.as_sym().map(|name| self.cx.sym_string(name)).transpose()?.or(self.value.as_str())
        {
            self.value = inlay_corelib::host::for_rust(self.cx, string)?.value();
        }
        String::from_utf8(self.bytes()?).map_err(|_| Fault::new("invalid byte sequence in UTF-8"))
    }

    fn integer<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let Some(number) = integer(self.value) else {
            let big = self.value.as_big().ok_or_else(|| self.expected("Integer"))?;
            return visitor.visit_u128(big.try_into().map_err(|_| Fault::new("integer out of range"))?);
        };
        match (i64::try_from(number), u64::try_from(number)) {
            (Ok(signed), _) => visitor.visit_i64(signed),
            (_, Ok(unsigned)) => visitor.visit_u64(unsigned),
            _ => visitor.visit_i128(number),
        }
    }

    fn float<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f64(exact_float(self.value).ok_or_else(|| self.expected("Float"))?)
    }

    fn string<'de, V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        visitor.visit_string(self.text()?)
    }

    fn binary<'de, V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        visitor.visit_byte_buf(self.bytes()?)
    }

    /// The value, or what stands for it if it is a Struct, a Data or a Set.
    fn plain(&mut self) -> Result<Pinned<'s>> {
        let is_plain = self.value.as_array().is_some() || self.value.as_hash().is_some();
        Ok(if is_plain { self.value } else { inlay_corelib::host::as_plain_data(self.cx, self.value)? })
    }

    fn array<'de, V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        let array = self.plain()?.as_array().ok_or_else(|| self.expected("Array"))?;
        let mut items = Items { reader: self, array, index: 0 };
        let value = visitor.visit_seq(&mut items)?;
        match array.len(items.reader.cx) {
            len if len > items.index => Err(Fault::new(format_args!("expected {} items, found {len}", items.index))),
            _ => Ok(value),
        }
    }

    fn hash<'de, V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        let hash = self.plain()?.as_hash().ok_or_else(|| self.expected("Hash"))?;
        visitor.visit_map(Pairs::new(self, hash))
    }
}

macro_rules! read_as {
    ($($reader:ident: $($method:ident)*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.$reader(visitor)
        }
    )*)*};
}

impl<'de> de::Deserializer<'de> for Reader<'_, '_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        match self.value.unpack() {
            Unpacked::Nil => visitor.visit_unit(),
            Unpacked::Bool(flag) => visitor.visit_bool(flag),
            Unpacked::Int(_) | Unpacked::Big(_) => self.integer(visitor),
            Unpacked::Float(number) => visitor.visit_f64(number),
            Unpacked::Str(_) | Unpacked::Sym(_) => self.string(visitor),
            Unpacked::Array(_) => self.array(visitor),
            Unpacked::Hash(_) => self.hash(visitor),
            _ => match self.plain()? {
                plain if plain == self.value => Err(self.expected("plain data")),
                value => Reader { value, ..self }.deserialize_any(visitor),
            },
        }
    }

    read_as! {
        integer: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128;
        integer: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128;
        float: deserialize_f32 deserialize_f64;
        string: deserialize_char deserialize_str deserialize_string deserialize_identifier;
        binary: deserialize_bytes deserialize_byte_buf;
        array: deserialize_seq;
        hash: deserialize_map;
    }

    serde::forward_to_deserialize_any!(bool unit unit_struct);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.value.is_nil() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        self.cx.check_stack()?;
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.array(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &'static str, _: usize, visitor: V) -> Result<V::Value> {
        self.array(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &'static str, _: Names, visitor: V) -> Result<V::Value> {
        self.hash(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(mut self, _: &'static str, _: Names, visitor: V) -> Result<V::Value> {
        match self.value.unpack() {
            Unpacked::Str(_) | Unpacked::Sym(_) => visitor.visit_enum(self.text()?.into_deserializer()),
            Unpacked::Hash(hash) if hash.len(self.cx) == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Pairs::new(self, hash)))
            }
            _ => Err(self.expected("Symbol, or Hash of one pair")),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }
}

struct Items<'c, 's> {
    reader: Reader<'c, 's>,
    array: Array<'s>,
    index: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let index = self.index;
        let Some(item) = self.array.get(self.reader.cx, index) else { return Ok(None) };
        self.index += 1;
        self.reader.part(seed, item).map(Some).map_err(|fault| fault.inside(format_args!("[{index}]")))
    }
}

struct Pairs<'c, 's> {
    reader: Reader<'c, 's>,
    hash: Hash<'s>,
    from: usize,
    pair: (Pinned<'s>, Pinned<'s>),
}

impl<'c, 's> Pairs<'c, 's> {
    fn new(reader: Reader<'c, 's>, hash: Hash<'s>) -> Self {
        Pairs { reader, hash, from: 0, pair: (Pinned::NIL, Pinned::NIL) }
    }

    fn inside_pair(&self, fault: Fault) -> Fault {
        let cx = &*self.reader.cx;
        match self.pair.0.unpack() {
            Unpacked::Sym(name) => fault.inside(format_args!(".{:.64}", cx.sym_text(name))),
            Unpacked::Str(name) => fault.inside(format_args!(".{:.64}", name.text(cx))),
            Unpacked::Int(number) => fault.inside(format_args!("[{number}]")),
            _ => fault.inside(format_args!("[{}]", cx.type_name(self.pair.0))),
        }
    }
}

impl<'de> de::MapAccess<'de> for Pairs<'_, '_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let position = self.hash.next_position(self.reader.cx, self.from);
        let Some((position, pair)) = position.and_then(|at| Some((at, self.hash.entry_at(self.reader.cx, at)?))) else {
            return Ok(None);
        };
        (self.from, self.pair) = (position + 1, pair);
        self.reader.part(seed, pair.0).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.reader.part(seed, self.pair.1).map_err(|fault| self.inside_pair(fault))
    }
}
