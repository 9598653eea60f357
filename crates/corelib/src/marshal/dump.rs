//! `Marshal.dump`.

use std::ops::ControlFlow;

use num_bigint::Sign;

use super::builtin::{Shape, Shapes, call_core, module_at};
use super::{VERSION, Variables, needs_io, number, tag};
use crate::numeric::CInt;
use crate::prelude::*;
use crate::time::DUMP_VARIABLES;

/// `Marshal.dump(object, io = nil, depth = -1) -> String or io`
pub fn dump<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    object: Value<'s>,
    second: Option<Value<'s>>,
    third: Option<Value<'s>>,
) -> Result<Value<'s>> {
    let (sink, limit) =
        if second.is_some_and(Value::is_integer) && third.is_none() { (None, second) } else { (second, third) };
    let depth = limit
        .filter(|limit| !limit.is_nil())
        .map_or(Ok(-1), |limit| CInt::from_value(cx, limit).map(|limit| limit.0.into()))?;
    if let Some(sink) = sink {
        if !cx.responds_to(sink, sym!("write"), false)? {
            return Err(needs_io(cx));
        }
        cx.try_call(sink, sym!("binmode"), &[])?;
    }
    let mut dumper = Dumper::new(cx, depth)?;
    dumper.value(cx, object)?;
    let bytes = cx.string_in(Encoding::BINARY, dumper.output)?.value();
    sink.map_or(Ok(bytes), |sink| cx.call(sink, sym!("write"), &[bytes]).map(|_| sink))
}

struct Dumper<'d> {
    output: LongByteBuffer,
    /// How much deeper it may go. Below zero there is no limit.
    depth: i64,
    /// The number of each object and of each symbol that has been written.
    objects: Hash<'d>,
    symbols: Hash<'d>,
    object_count: i64,
    /// The name of each class and encoding that has been met.
    names: Hash<'d>,
    shapes: Shapes,
}

impl<'d> Dumper<'d> {
    fn new(cx: &mut Cx<'d>, depth: i64) -> Result<Self> {
        let (objects, symbols, names) = (cx.hash()?, cx.hash()?, cx.hash()?);
        objects.compare_by_identity(cx)?;
        names.compare_by_identity(cx)?;
        let (output, shapes) = (LongByteBuffer::from_slice(cx, &VERSION)?, Shapes::default());
        Ok(Dumper { output, depth, objects, symbols, object_count: 0, names, shapes })
    }

    fn long(&mut self, cx: &Cx<'_>, number: i64) -> Result<()> {
        number::write_long(self.output.room(cx, size_of::<i64>())?, number);
        Ok(())
    }

    fn tagged_long(&mut self, cx: &Cx<'_>, tag: u8, number: i64) -> Result<()> {
        self.output.push(cx, tag)?;
        self.long(cx, number)
    }

    fn count(&mut self, cx: &Cx<'_>, count: usize) -> Result<()> {
        let count = i32::try_from(count).map_err(|_| cx.argument_error("long too big to dump"))?;
        self.long(cx, count.into())
    }

    fn bytes(&mut self, cx: &Cx<'_>, bytes: &[u8]) -> Result<()> {
        self.count(cx, bytes.len())?;
        self.output.extend_from_slice(cx, bytes)
    }

    /// Gives `value` the next number.
    fn remember(&mut self, cx: &mut Cx<'_>, value: Value<'_>) -> Result<()> {
        self.object_count += 1;
        self.objects.insert(cx, value, cx.integer(self.object_count - 1)?)
    }

    fn value(&mut self, cx: &mut Cx<'_>, value: Value<'_>) -> Result<()> {
        if self.depth == 0 {
            return Err(cx.argument_error("exceed depth limit"));
        }
        cx.check_stack()?;
        self.depth -= 1;
        cx.scope(|cx| self.entry(cx, cx.keep(value)))?;
        self.depth += 1;
        cx.poll()
    }

    fn entry<'s>(&mut self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<()> {
        match value.unpack() {
            Unpacked::Nil => self.output.push(cx, tag::NIL),
            Unpacked::Bool(flag) => self.output.push(cx, if flag { tag::TRUE } else { tag::FALSE }),
            Unpacked::Int(small @ -0x4000_0000..0x4000_0000) => self.tagged_long(cx, tag::SMALL, small),
            Unpacked::Int(large) => {
                self.object_count += 1;
                self.big(cx, &large.into())
            }
            Unpacked::Sym(name) => self.symbol(cx, name),
            _ => match self.objects.get(cx, value)?.and_then(Value::as_int) {
                Some(number) => self.tagged_long(cx, tag::LINK, number),
                None => self.new_object(cx, value),
            },
        }
    }

    fn big(&mut self, cx: &Cx<'_>, big: &BigInt) -> Result<()> {
        let pairs = big.bits().div_ceil(16) as usize;
        self.output.extend_from_slice(cx, &[tag::BIG, if big.sign() == Sign::Minus { b'-' } else { b'+' }])?;
        self.count(cx, pairs)?;
        self.output.extend(cx, big.iter_u64_digits().flat_map(u64::to_le_bytes).take(2 * pairs))
    }

    fn symbol(&mut self, cx: &mut Cx<'_>, name: Sym) -> Result<()> {
        if let Some(number) = self.symbols.get(cx, name)?.and_then(Value::as_int) {
            return self.tagged_long(cx, tag::SYMBOL_LINK, number);
        }
        self.symbols.insert(cx, name, cx.value(self.symbols.len(cx))?)?;
        self.name(cx, tag::SYMBOL, cx.sym_string(name)?)
    }

    /// The name of a symbol or a module, which has an encoding only if it is not ASCII.
    fn name(&mut self, cx: &mut Cx<'_>, tag: u8, name: Str<'_>) -> Result<()> {
        let encoding = if name.is_ascii(cx) { Vec::new() } else { self.encoding(cx, name.encoding(cx))? };
        self.open(cx, &encoding)?;
        self.output.push(cx, tag)?;
        self.bytes(cx, name.bytes(cx))?;
        self.close(cx, &encoding)
    }

    /// The variable that says an encoding, or none for binary.
    fn encoding<'s>(&mut self, cx: &mut Cx<'s>, encoding: Encoding) -> Result<Variables<'s>> {
        match encoding {
            Encoding::BINARY => Ok(Vec::new()),
            Encoding::UTF_8 | Encoding::US_ASCII => Ok(vec![(sym!("E"), (encoding == Encoding::UTF_8).into())]),
            _ => {
                let key = cx.value(encoding.index())?;
                let name = match self.names.get(cx, key)? {
                    Some(name) => name,
                    None => cx.string_in(Encoding::BINARY, encoding.name())?.value(),
                };
                self.names.insert(cx, key, name).map(|()| vec![(sym!("encoding"), name)])
            }
        }
    }

    /// Announces `variables`, which [`close`](Self::close) writes after the entry.
    fn open(&mut self, cx: &Cx<'_>, variables: &Variables<'_>) -> Result<()> {
        if variables.is_empty() { Ok(()) } else { self.output.push(cx, tag::WITH_VARIABLES) }
    }

    fn close(&mut self, cx: &mut Cx<'_>, variables: &Variables<'_>) -> Result<()> {
        if variables.is_empty() { Ok(()) } else { self.variables(cx, variables) }
    }

    fn variables(&mut self, cx: &mut Cx<'_>, variables: &Variables<'_>) -> Result<()> {
        self.count(cx, variables.len())?;
        variables.iter().try_for_each(|&(name, value)| {
            self.symbol(cx, name)?;
            // An encoding is no level of nesting.
            if [sym!("E"), sym!("encoding")].contains(&name) {
                self.entry(cx, cx.keep(value))
            } else {
                self.value(cx, value)
            }
        })
    }

    /// The name of `module`, which must lead back to it.
    fn path(&mut self, cx: &mut Cx<'_>, module: Module<'_>) -> Result<Sym> {
        if let Some(name) = self.names.get(cx, module)?.and_then(Value::as_sym) {
            return Ok(name);
        }
        let path = module.name_text(cx);
        if path.starts_with('#') {
            return Err(cx.type_error(format!("can't dump anonymous {} {path}", module.keyword())));
        }
        if module_at(cx, path.as_bytes())?.value() != module.value() {
            return Err(cx.type_error(format!("{path} can't be referred to")));
        }
        let name = cx.intern(path.as_bytes())?;
        self.names.insert(cx, module, name).map(|()| name)
    }

    fn tagged(&mut self, cx: &mut Cx<'_>, tag: u8, module: Module<'_>) -> Result<()> {
        self.output.push(cx, tag)?;
        self.path(cx, module).and_then(|name| self.symbol(cx, name))
    }

    /// The modules that `value` has been extended with.
    fn extensions(&mut self, cx: &mut Cx<'_>, value: Value<'_>) -> Result<()> {
        let singleton = cx.method_class(value);
        if !singleton.is_singleton() {
            return Ok(());
        }
        if !singleton.own_methods(cx).is_empty() || !cx.ivars(singleton).is_empty() {
            return Err(cx.type_error("singleton can't be dumped"));
        }
        let mut modules = singleton.ancestors(cx);
        modules.truncate(modules.len() - cx.class_of(value).ancestors(cx).len());
        modules.into_iter().filter(|module| !module.is_class()).try_for_each(|module| match module.name_text(cx) {
            path if path.starts_with('#') => Err(cx.type_error(format!("can't dump anonymous class {path}"))),
            _ => self.tagged(cx, tag::EXTENDED, module),
        })
    }

    /// Writes an instance of `base` or a subclass. `body` writes its own tag and contents.
    fn wrapped<'s>(
        &mut self,
        cx: &mut Cx<'s>,
        (value, base): (Value<'s>, ClassId),
        mut variables: Variables<'s>,
        body: impl FnOnce(&mut Self, &mut Cx<'s>) -> Result<()>,
    ) -> Result<()> {
        variables.extend(cx.ivars(value));
        self.open(cx, &variables)?;
        self.extensions(cx, value)?;
        if cx.class_of(value).id() != base {
            self.tagged(cx, tag::SUBCLASS, cx.class_of(value))?;
        }
        body(self, cx)?;
        self.close(cx, &variables)
    }

    fn new_object<'s>(&mut self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<()> {
        if cx.responds_to(value, sym!("marshal_dump"), true)? {
            self.remember(cx, value)?;
            let stand_in = cx.call(value, sym!("marshal_dump"), &[])?;
            self.tagged(cx, tag::USER_OBJECT, cx.class_of(value))?;
            return self.value(cx, stand_in);
        }
        if cx.responds_to(value, sym!("_dump"), true)? {
            return self.user_bytes(cx, value);
        }
        self.remember(cx, value)?;
        match value.unpack() {
            Unpacked::Big(big) => self.big(cx, big),
            Unpacked::Float(float) => {
                self.output.push(cx, tag::FLOAT)?;
                self.bytes(cx, number::float_text(float).as_bytes())
            }
            Unpacked::Module(module) if module.is_singleton() => Err(cx.type_error("singleton class can't be dumped")),
            Unpacked::Module(module) => {
                let path = self.path(cx, module)?;
                self.name(cx, if module.is_class() { tag::CLASS } else { tag::MODULE }, cx.sym_string(path)?)
            }
            Unpacked::Str(string) => {
                let encoding = self.encoding(cx, string.encoding(cx))?;
                self.wrapped(cx, (value, class::STRING), encoding, |this, cx| {
                    this.output.push(cx, tag::STRING)?;
                    this.bytes(cx, string.bytes(cx))
                })
            }
            Unpacked::Array(array) => {
                self.wrapped(cx, (value, class::ARRAY), Vec::new(), |this, cx| this.array(cx, array))
            }
            Unpacked::Hash(hash) => {
                let flag = Vec::from_iter(hash.stands_for_keywords(cx).then_some((sym!("K"), Value::TRUE)));
                self.wrapped(cx, (value, class::HASH), flag, |this, cx| this.hash(cx, hash))
            }
            _ if cx.is_a(value, class::REGEXP) => self.regexp(cx, value),
            _ if cx.is_a(value, class::STRUCT) || cx.is_a(value, class::DATA) => self.members(cx, value),
            _ => self.instance(cx, value),
        }
    }

    fn user_bytes<'s>(&mut self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<()> {
        let string = cx.call(value, sym!("_dump"), &[cx.integer(self.depth.max(-1))?])?;
        let string = string.as_str().ok_or_else(|| cx.type_error("_dump() must return string"))?;
        let mut variables = self.encoding(cx, string.encoding(cx))?;
        variables.extend(cx.ivars(string));
        variables.extend(DUMP_VARIABLES.into_iter().filter_map(|name| Some((name, cx.try_ivar(string, name)?))));
        self.open(cx, &variables)?;
        self.tagged(cx, tag::USER_BYTES, cx.class_of(value))?;
        self.bytes(cx, string.bytes(cx))?;
        // The object gets its number only after these, so they cannot link to it.
        let written = cx.guard_recursion(sym!("_dump"), value, self.objects, |cx| self.close(cx, &variables))?;
        written.ok_or_else(|| cx.runtime_error("can't dump recursive object using _dump()"))?;
        self.remember(cx, value)
    }

    fn array(&mut self, cx: &mut Cx<'_>, array: Array<'_>) -> Result<()> {
        let length = array.len(cx);
        self.output.push(cx, tag::ARRAY)?;
        self.count(cx, length)?;
        (0..length).try_for_each(|index| {
            cx.scope(|cx| self.value(cx, array.get(cx, index).unwrap_or(Value::NIL)))?;
            if array.len(cx) == length { Ok(()) } else { Err(cx.runtime_error("array modified during dump")) }
        })
    }

    fn hash(&mut self, cx: &mut Cx<'_>, hash: Hash<'_>) -> Result<()> {
        let HashDefault::Value(default) = hash.default(cx) else {
            return Err(cx.type_error("can't dump hash with default proc"));
        };
        if hash.is_by_identity(cx) {
            self.tagged(cx, tag::SUBCLASS, cx.module(class::HASH))?;
        }
        let mut missing = hash.len(cx);
        self.output.push(cx, if default.is_nil() { tag::HASH } else { tag::HASH_WITH_DEFAULT })?;
        self.count(cx, missing)?;
        let _ = hash.for_each(cx, |cx, key, value| {
            missing = missing.wrapping_sub(1);
            self.value(cx, key).and_then(|()| self.value(cx, value)).map(ControlFlow::Continue)
        })?;
        if missing != 0 {
            return Err(cx.runtime_error("hash modified during dump"));
        }
        if default.is_nil() { Ok(()) } else { self.value(cx, default) }
    }

    fn regexp<'s>(&mut self, cx: &mut Cx<'s>, regexp: Value<'s>) -> Result<()> {
        let mut ask = |name| call_core(cx, class::REGEXP, name, regexp, &[]);
        let (source, options, encoding) = (ask(sym!("source"))?, ask(sym!("options"))?, ask(sym!("encoding"))?);
        let (source, options) = (cx.to_str(source)?, cx.to_i64(options)?);
        let encoding = crate::encoding::from_value(cx, encoding).and_then(|encoding| self.encoding(cx, encoding))?;
        self.wrapped(cx, (regexp, class::REGEXP), encoding, |this, cx| {
            this.output.push(cx, tag::REGEXP)?;
            this.bytes(cx, source.bytes(cx))?;
            this.output.push(cx, options as u8)
        })
    }

    fn members<'s>(&mut self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<()> {
        let (class, variables) = (cx.class_of(value), cx.ivars(value));
        let names = class.members(cx).map(|(names, _)| names).unwrap_or_default();
        let members = names.into_iter().enumerate().map(|(index, name)| (name, cx.ivar(value, Sym::member(index))));
        let members = members.collect();
        self.open(cx, &variables)?;
        self.extensions(cx, value)?;
        self.tagged(cx, tag::STRUCT, class)?;
        self.variables(cx, &members)?;
        self.close(cx, &variables)
    }

    fn instance<'s>(&mut self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<()> {
        let class = cx.class_of(value);
        let shape = if value.as_record().is_some() { Shape::Opaque } else { self.shapes.get(cx, class) };
        if shape == Shape::Opaque {
            let kind = [class::IO, class::MATCH_DATA].into_iter().find(|&kind| cx.is_a(value, kind));
            return Err(cx.type_error(match kind {
                Some(kind) => format!("can't dump {}", cx.module(kind).name_text(cx)),
                None => format!("no _dump_data is defined for class {}", class.name_text(cx)),
            }));
        }
        let mut variables = shape.variables(cx, value)?;
        variables.extend(cx.ivars(value));
        self.extensions(cx, value)?;
        self.tagged(cx, tag::OBJECT, class)?;
        self.variables(cx, &variables)
    }
}
