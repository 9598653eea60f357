//! Makes each kind of object that `Marshal.load` can meet.

use num_bigint::Sign;

use super::builtin::{Shape, call_core};
use super::load::{Loader, Wrappers, extend, set_variable};
use super::{number, tag};
use crate::prelude::*;
use crate::time::DUMP_VARIABLES;

/// The most elements that a container has room for before they arrive.
const MOST_ROOM: usize = 256;

/// An object, after the number that links know it by.
type Numbered<'s> = (usize, Value<'s>);

impl Loader<'_> {
    pub fn object<'s>(&mut self, cx: &mut Cx<'s>, tag: u8, wrappers: &Wrappers<'s>) -> Result<Numbered<'s>> {
        let (number, object) = match tag {
            tag::ARRAY => self.array(cx, wrappers)?,
            tag::HASH | tag::HASH_WITH_DEFAULT => self.hash(cx, tag, wrappers)?,
            tag::STRUCT => self.members(cx)?,
            tag::OBJECT => self.instance(cx)?,
            tag::USER_OBJECT => self.user_object(cx, wrappers)?,
            tag::USER_BYTES => return self.user_bytes(cx, wrappers),
            tag::REGEXP => return self.regexp(cx, wrappers),
            _ => {
                let leaf = self.leaf(cx, tag, wrappers)?;
                (self.remember(cx, leaf)?, leaf)
            }
        };
        self.decorate(cx, object, wrappers)?;
        if tag == tag::STRUCT && cx.is_a(object, class::DATA) {
            cx.freeze(object);
        }
        Ok((number, object))
    }

    /// An object that holds no other.
    fn leaf<'s>(&mut self, cx: &mut Cx<'s>, tag: u8, wrappers: &Wrappers<'s>) -> Result<Value<'s>> {
        match tag {
            tag::STRING => {
                let bytes = self.source.string(cx)?;
                let Some(string) = of_subclass(cx, wrappers, Value::as_str)? else { return Ok(bytes.value()) };
                string.replace(cx, bytes).map(|()| string.value())
            }
            tag::FLOAT => self.source.string(cx).and_then(|text| cx.float(number::read_float(cx, text.bytes(cx))?)),
            tag::BIG => {
                let sign = if self.source.byte(cx)? == b'-' { Sign::Minus } else { Sign::Plus };
                let digits = self.source.count(cx).and_then(|pairs| self.source.take(cx, pairs * 2))?;
                cx.make_room(digits.len(cx))?;
                cx.big_integer(BigInt::from_bytes_le(sign, digits.bytes(cx)))
            }
            tag::CLASS | tag::MODULE | tag::CLASS_OR_MODULE => {
                let keyword = match tag {
                    tag::CLASS => "class",
                    tag::MODULE => "module",
                    _ => "",
                };
                let name = self.source.string(cx).and_then(|path| cx.intern(path.bytes(cx)))?;
                self.module_named(cx, name, keyword).map(Module::value)
            }
            tag::DATA => self.module(cx, "class").and_then(|_| Err(cx.argument_error("dump format error"))),
            _ => Err(cx.argument_error(format!("dump format error({tag:#x})"))),
        }
    }

    fn array<'s>(&mut self, cx: &mut Cx<'s>, wrappers: &Wrappers<'s>) -> Result<Numbered<'s>> {
        let length = self.source.count(cx)?;
        let array = of_subclass(cx, wrappers, Value::as_array)?;
        let array = array.map_or_else(|| cx.array_with_capacity(length.min(MOST_ROOM)), Ok)?;
        let number = self.remember(cx, array.value())?;
        for _ in 0..length {
            cx.scope(|cx| self.value(cx).and_then(|item| array.push(cx, item)))?;
        }
        Ok((number, array.value()))
    }

    fn hash<'s>(&mut self, cx: &mut Cx<'s>, tag: u8, wrappers: &Wrappers<'s>) -> Result<Numbered<'s>> {
        let length = self.source.count(cx)?;
        let hash = of_subclass(cx, wrappers, Value::as_hash)?;
        let hash = hash.map_or_else(|| cx.hash_with_capacity(length.min(MOST_ROOM)), Ok)?;
        if wrappers.is_by_identity {
            hash.compare_by_identity(cx)?;
        }
        let number = self.remember(cx, hash.value())?;
        for _ in 0..length {
            cx.scope(|cx| {
                let (key, value) = (self.value(cx)?, self.value(cx)?);
                hash.insert(cx, key, value)
            })?;
        }
        if tag == tag::HASH_WITH_DEFAULT {
            let default = self.value(cx)?;
            hash.set_default(cx, HashDefault::Value(default))?;
        }
        Ok((number, hash.value()))
    }

    fn regexp<'s>(&mut self, cx: &mut Cx<'s>, wrappers: &Wrappers<'s>) -> Result<Numbered<'s>> {
        let (source, options) = (self.source.string(cx)?.value(), self.source.byte(cx)?);
        let regexp = cx.allocate(wrappers.subclass.unwrap_or_else(|| cx.module(class::REGEXP)))?;
        if !cx.is_a(regexp, class::REGEXP) {
            return Err(cx.argument_error("dump format error (user class)"));
        }
        let number = self.remember(cx, regexp)?;
        if wrappers.has_variables {
            self.variables_after(cx, source, |cx, name, value| set_variable(cx, regexp, name, value))?;
        }
        extend(cx, regexp, wrappers)?;
        call_core(cx, class::REGEXP, sym!("initialize"), regexp, &[source, options.into()]).map(|_| (number, regexp))
    }

    fn members<'s>(&mut self, cx: &mut Cx<'s>) -> Result<Numbered<'s>> {
        let class = self.module(cx, "class")?;
        let not_a_struct = || cx.type_error(format!("class {} not a struct", class.name_text(cx)));
        let (names, _) = class.members(cx).ok_or_else(not_a_struct)?;
        let mismatch =
            |cx: &Cx<'_>, how: &str| cx.type_error(format!("struct {} not compatible ({how})", class.name_text(cx)));
        if self.source.count(cx)? != names.len() {
            return Err(mismatch(cx, "struct size differs"));
        }
        let object = cx.allocate(class)?;
        let number = self.remember(cx, object)?;
        for (index, expected) in names.into_iter().enumerate() {
            let name = self.symbol(cx)?;
            if name != expected {
                return Err(mismatch(cx, &format!(":{} for :{}", cx.sym_text(name), cx.sym_text(expected))));
            }
            let member = self.value(cx)?;
            cx.set_ivar(object, Sym::member(index), member)?;
        }
        Ok((number, object))
    }

    fn instance<'s>(&mut self, cx: &mut Cx<'s>) -> Result<Numbered<'s>> {
        let class = self.module(cx, "class")?;
        let shape = self.shapes.get(cx, class);
        let object = if shape == Shape::Opaque { None } else { Some(cx.allocate(class)?) };
        let object = object.filter(|object| object.as_record().is_none());
        let object = object.ok_or_else(|| cx.argument_error("dump format error"))?;
        let number = self.remember(cx, object)?;
        match object.as_range() {
            Some(range) => self.range(cx, range)?,
            None => self.variables(cx, |cx, name, value| shape.restore(cx, object, name, value))?,
        }
        Ok((number, object))
    }

    fn range(&mut self, cx: &mut Cx<'_>, range: Range<'_>) -> Result<()> {
        let parts = [sym!("begin"), sym!("end"), sym!("excl")].map(|name| (name, cx.slot(Value::NIL)));
        self.variables(cx, |cx, name, value| match parts.iter().find(|part| part.0 == name) {
            Some((_, slot)) => {
                slot.set(cx, value);
                Ok(())
            }
            None => set_variable(cx, range.value(), name, value),
        })?;
        let [start, end, is_exclusive] = parts.map(|(_, slot)| slot.get(cx));
        range.initialize(cx, start, end, is_exclusive.is_truthy())
    }

    fn user_object<'s>(&mut self, cx: &mut Cx<'s>, wrappers: &Wrappers<'s>) -> Result<Numbered<'s>> {
        let class = self.module(cx, "class")?;
        if [class::RATIONAL, class::COMPLEX].contains(&class.id()) {
            let number = self.remember(cx, Value::NIL)?;
            let parts = self.value(cx)?;
            return Ok((number, number_from(cx, class, parts)?));
        }
        let object = cx.allocate(class)?;
        extend(cx, object, wrappers)?;
        if !cx.responds_to(object, sym!("marshal_load"), true)? {
            let name = class.name_text(cx);
            return Err(cx.type_error(format!("instance of {name} needs to have method 'marshal_load'")));
        }
        let number = self.remember(cx, object)?;
        let data = self.value(cx)?;
        cx.call(object, sym!("marshal_load"), &[data]).map(|_| (number, object))
    }

    fn user_bytes<'s>(&mut self, cx: &mut Cx<'s>, wrappers: &Wrappers<'s>) -> Result<Numbered<'s>> {
        let name = self.symbol(cx)?;
        // Ruby puts off wording a NameError, and writes the object that would do it as the words.
        let is_message = cx.sym_name(name) == b"NameError::message";
        let class = if is_message { None } else { Some(self.module_named(cx, name, "class")?) };
        if let Some(class) = class
            && !cx.responds_to(class, sym!("_load"), true)?
        {
            return Err(cx.type_error(format!("class {} needs to have method '_load'", cx.sym_text(name))));
        }
        let bytes = self.source.string(cx)?.value();
        if wrappers.has_variables {
            self.variables_after(cx, bytes, |cx, name, value| match DUMP_VARIABLES.contains(&name) {
                true => cx.set_ivar(bytes, name, value),
                false => set_variable(cx, bytes, name, value),
            })?;
        }
        let object = match class {
            Some(class) if class.id() == class::ENCODING => cx.call(class, sym!("find"), &[bytes])?,
            Some(class) => cx.call(class, sym!("_load"), &[bytes])?,
            None => bytes,
        };
        extend(cx, object, wrappers)?;
        Ok((self.remember(cx, object)?, object))
    }
}

/// An empty instance of the subclass that the wrappers name, if they name one.
fn of_subclass<'s, T>(cx: &Cx<'s>, wrappers: &Wrappers<'s>, cast: fn(Value<'s>) -> Option<T>) -> Result<Option<T>> {
    let allocate = |class| cast(cx.allocate(class)?).ok_or_else(|| cx.argument_error("dump format error (user class)"));
    wrappers.subclass.map(allocate).transpose()
}

/// The Rational or Complex of two `parts`.
fn number_from<'s>(cx: &mut Cx<'s>, class: Module<'s>, parts: Value<'s>) -> Result<Value<'s>> {
    let (parts, name) = (cx.to_ary(parts)?.to_buffer(cx)?, class.name_text(cx).to_lowercase());
    if parts.len() != 2 {
        let complaint = format!("marshaled {name} must have an array whose length is 2 but {}", parts.len());
        return Err(cx.argument_error(complaint));
    }
    match class.id() {
        class::COMPLEX => cx.call(class, sym!("rectangular"), &parts),
        _ if parts.iter().all(|part| part.is_integer()) => cx.call(class, sym!("__rational"), &parts),
        _ => Err(cx.type_error("not an integer")),
    }
}
