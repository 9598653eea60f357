//! The serializer, which makes Ruby values.

use inlay_vm::{Array, Cx, Encoding, Hash, Value as Pinned};
use serde::ser::{self, Serialize};

use super::Fault;
use crate::IntoRuby;

type Result<T> = std::result::Result<T, Fault>;
type Name = &'static str;

pub(super) struct Maker<'c, 's>(pub &'c mut Cx<'s>);

/// An Array or a Hash that is being filled, perhaps as the content of a variant.
pub(super) struct Filling<'c, 's, T> {
    cx: &'c mut Cx<'s>,
    target: T,
    variant: Option<Name>,
    key: Pinned<'s>,
}

fn symbol<'s>(cx: &Cx<'s>, name: Name) -> Result<Pinned<'s>> {
    Ok(cx.intern(name.as_bytes())?.into())
}

fn tagged<'s>(cx: &mut Cx<'s>, variant: Option<Name>, content: Pinned<'s>) -> Result<Pinned<'s>> {
    let Some(variant) = variant else { return Ok(content) };
    let (hash, key) = (cx.hash()?, symbol(cx, variant)?);
    hash.insert(cx, key, content)?;
    Ok(hash.value())
}

impl<'c, 's> Maker<'c, 's> {
    fn array(self, variant: Option<Name>) -> Result<Filling<'c, 's, Array<'s>>> {
        Ok(Filling { target: self.0.array(&[])?, cx: self.0, variant, key: Pinned::NIL })
    }

    fn hash(self, variant: Option<Name>) -> Result<Filling<'c, 's, Hash<'s>>> {
        Ok(Filling { target: self.0.hash()?, cx: self.0, variant, key: Pinned::NIL })
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty,)*) => {$(
        fn $method(self, value: $type) -> Result<Pinned<'s>> {
            Ok(value.make(self.0)?)
        }
    )*};
}

impl<'c, 's> ser::Serializer for Maker<'c, 's> {
    type Ok = Pinned<'s>;
    type Error = Fault;
    type SerializeSeq = Filling<'c, 's, Array<'s>>;
    type SerializeTuple = Self::SerializeSeq;
    type SerializeTupleStruct = Self::SerializeSeq;
    type SerializeTupleVariant = Self::SerializeSeq;
    type SerializeMap = Filling<'c, 's, Hash<'s>>;
    type SerializeStruct = Self::SerializeMap;
    type SerializeStructVariant = Self::SerializeMap;

    scalars! {
        serialize_bool: bool, serialize_f64: f64, serialize_str: &str,
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64,
    }

    fn serialize_u128(self, value: u128) -> Result<Pinned<'s>> {
        Ok(self.0.big_integer(value.into())?)
    }

    fn serialize_f32(self, value: f32) -> Result<Pinned<'s>> {
        self.serialize_f64(value.into())
    }

    fn serialize_char(self, value: char) -> Result<Pinned<'s>> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Pinned<'s>> {
        Ok(self.0.string_in(Encoding::BINARY, bytes)?.value())
    }

    fn serialize_none(self) -> Result<Pinned<'s>> {
        Ok(Pinned::NIL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Pinned<'s>> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Pinned<'s>> {
        Ok(Pinned::NIL)
    }

    fn serialize_unit_struct(self, _: Name) -> Result<Pinned<'s>> {
        Ok(Pinned::NIL)
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Result<Pinned<'s>> {
        symbol(self.0, variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Result<Pinned<'s>> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: Name, _: u32, variant: Name, value: &T) -> Result<Pinned<'s>>
    where
        T: Serialize + ?Sized,
    {
        let content = value.serialize(Maker(self.0))?;
        tagged(self.0, Some(variant), content)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self::SerializeSeq> {
        self.array(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self::SerializeSeq> {
        self.array(None)
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Self::SerializeSeq> {
        self.array(None)
    }

    fn serialize_tuple_variant(self, _: Name, _: u32, variant: Name, _: usize) -> Result<Self::SerializeSeq> {
        self.array(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeMap> {
        self.hash(None)
    }

    fn serialize_struct(self, _: Name, _: usize) -> Result<Self::SerializeMap> {
        self.hash(None)
    }

    fn serialize_struct_variant(self, _: Name, _: u32, variant: Name, _: usize) -> Result<Self::SerializeMap> {
        self.hash(Some(variant))
    }
}

macro_rules! fillings {
    ($($trait:ident for $target:ident { $($items:tt)* })*) => {$(
        impl<'s> ser::$trait for Filling<'_, 's, $target<'s>> {
            type Ok = Pinned<'s>;
            type Error = Fault;

            $($items)*

            fn end(self) -> Result<Pinned<'s>> {
                tagged(self.cx, self.variant, self.target.value())
            }
        }
    )*};
}

macro_rules! element {
    ($method:ident) => {
        fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
            let item = value.serialize(Maker(self.cx))?;
            Ok(self.target.push(self.cx, item)?)
        }
    };
}

macro_rules! field {
    () => {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Result<()> {
            self.key = symbol(self.cx, name)?;
            ser::SerializeMap::serialize_value(self, value)
        }
    };
}

fillings! {
    SerializeSeq for Array { element!(serialize_element); }
    SerializeTuple for Array { element!(serialize_element); }
    SerializeTupleStruct for Array { element!(serialize_field); }
    SerializeTupleVariant for Array { element!(serialize_field); }
    SerializeStruct for Hash { field!(); }
    SerializeStructVariant for Hash { field!(); }
    SerializeMap for Hash {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
            self.key = key.serialize(Maker(self.cx))?;
            Ok(())
        }

        fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
            let value = value.serialize(Maker(self.cx))?;
            Ok(self.target.insert(self.cx, self.key, value)?)
        }
    }
}
