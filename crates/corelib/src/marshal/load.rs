//! `Marshal.load`: the order of entries, their links and their wrappers. `load_objects` makes each kind of object.

use super::builtin::{Shapes, module_at};
use super::source::Source;
use super::{VERSION, tag};
use crate::prelude::*;
use crate::string::basics::deduplicated;

/// `Marshal.load(source, callback = nil, freeze: false) -> Object`
pub fn load<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    source: Value<'s>,
    callback: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<Value<'s>> {
    let [freeze] = keywords.take(cx, [sym!("freeze")])?;
    let mut source = Source::open(cx, source)?;
    let [major, minor] = [source.byte(cx)?, source.byte(cx)?];
    if major != VERSION[0] || minor > VERSION[1] {
        let versions = format!("format version {}.{} required; {major}.{minor} given", VERSION[0], VERSION[1]);
        return Err(cx.type_error(format!("incompatible marshal file format (can't be read)\n\t{versions}")));
    }
    let mut loader = Loader {
        source,
        objects: cx.array(&[])?,
        announces_links: Buffer::new(),
        symbols: cx.array(&[])?,
        modules: cx.hash()?,
        shapes: Shapes::default(),
        callback: callback.filter(|callback| !callback.is_nil()),
        freezes: freeze.is_some_and(Value::is_truthy),
    };
    loader.value(cx)
}

pub struct Loader<'l> {
    pub source: Source<'l>,
    /// What links refer to, and whether the callback hears of a link to each: not before it is whole.
    objects: Array<'l>,
    announces_links: Buffer<bool>,
    symbols: Array<'l>,
    /// The classes and modules that have been found, by name.
    modules: Hash<'l>,
    pub shapes: Shapes,
    callback: Option<Value<'l>>,
    freezes: bool,
}

/// What the tags before an object said of it.
#[derive(Default)]
pub struct Wrappers<'s> {
    pub has_variables: bool,
    pub subclass: Option<Module<'s>>,
    pub is_by_identity: bool,
    pub extensions: Option<Array<'s>>,
}

impl Loader<'_> {
    pub fn value<'s>(&mut self, cx: &mut Cx<'s>) -> Result<Value<'s>> {
        cx.check_stack()?;
        cx.poll()?;
        cx.scope_value(|cx| self.entry(cx))
    }

    fn entry<'s>(&mut self, cx: &mut Cx<'s>) -> Result<Value<'s>> {
        let (tag, wrappers) = self.wrappers(cx)?;
        let value = match tag {
            tag::NIL => Value::NIL,
            tag::TRUE | tag::FALSE => (tag == tag::TRUE).into(),
            tag::SMALL => self.source.long(cx).and_then(|small| cx.integer(small))?,
            tag::SYMBOL => {
                return self.new_symbol(cx, wrappers.has_variables).and_then(|name| self.announce(cx, name.into()));
            }
            tag::SYMBOL_LINK if !wrappers.has_variables => return self.linked_symbol(cx).map(Value::from),
            tag::LINK if !wrappers.has_variables => return self.link(cx),
            _ => {
                let (number, object) = self.object(cx, tag, &wrappers)?;
                // Ruby tells the callback of every link but those to objects that loaded themselves.
                self.announces_links[number] = !matches!(tag, tag::USER_BYTES | tag::USER_OBJECT);
                return self.finish(cx, number, object);
            }
        };
        self.decorate(cx, value, &wrappers)?;
        self.announce(cx, value)
    }

    /// Reads up to the tag of an object.
    fn wrappers<'s>(&mut self, cx: &mut Cx<'s>) -> Result<(u8, Wrappers<'s>)> {
        let mut wrappers = Wrappers::default();
        loop {
            match self.source.byte(cx)? {
                tag::WITH_VARIABLES if !wrappers.has_variables => wrappers.has_variables = true,
                tag::EXTENDED => {
                    let extensions = wrappers.extensions.map_or_else(|| cx.array(&[]), Ok)?;
                    wrappers.extensions = Some(extensions);
                    cx.scope(|cx| self.module(cx, "module").and_then(|module| extensions.push(cx, module)))?;
                }
                tag::SUBCLASS => match self.module(cx, "class")? {
                    class if class.id() == class::HASH => wrappers.is_by_identity = true,
                    class => wrappers.subclass = Some(class),
                },
                tag => return Ok((tag, wrappers)),
            }
            cx.poll()?;
        }
    }

    /// Gives the next number to an object, which links may refer to before it is whole.
    pub fn remember(&mut self, cx: &mut Cx<'_>, object: Value<'_>) -> Result<usize> {
        self.objects.push(cx, object)?;
        self.announces_links.push(cx, false)?;
        Ok(self.announces_links.len() - 1)
    }

    fn link<'s>(&mut self, cx: &mut Cx<'s>) -> Result<Value<'s>> {
        let number = usize::try_from(self.source.long(cx)?).unwrap_or(usize::MAX);
        let object = self.objects.get(cx, number).ok_or_else(|| cx.argument_error("dump format error (unlinked)"))?;
        if self.announces_links[number] { self.announce(cx, object) } else { Ok(object) }
    }

    fn finish<'s>(&mut self, cx: &mut Cx<'s>, number: usize, mut object: Value<'s>) -> Result<Value<'s>> {
        if self.freezes && object.as_module().is_none() {
            cx.freeze(object);
            object = object.as_str().map_or(Ok(object), |string| deduplicated(cx, string))?;
        }
        self.objects.set(cx, number, object)?;
        self.announce(cx, object)
    }

    fn announce<'s>(&self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<Value<'s>> {
        self.callback.map_or(Ok(value), |callback| cx.call(callback, sym!("call"), &[value]))
    }

    pub fn symbol(&mut self, cx: &mut Cx<'_>) -> Result<Sym> {
        let mut tag = self.source.byte(cx)?;
        let has_variables = tag == tag::WITH_VARIABLES;
        if has_variables {
            tag = self.source.byte(cx)?;
        }
        match tag {
            tag::SYMBOL => self.new_symbol(cx, has_variables),
            tag::SYMBOL_LINK if has_variables => Err(cx.argument_error("dump format error (symlink with encoding)")),
            tag::SYMBOL_LINK => self.linked_symbol(cx),
            _ => Err(cx.argument_error(format!("dump format error for symbol({tag:#x})"))),
        }
    }

    fn new_symbol(&mut self, cx: &mut Cx<'_>, has_variables: bool) -> Result<Sym> {
        cx.check_stack()?;
        let (number, name) = (self.symbols.len(cx), self.source.string(cx)?);
        self.symbols.push(cx, Value::NIL)?;
        if has_variables {
            self.variables_after(cx, name.value(), |_, _, _| Ok(()))?;
        }
        let name = cx.to_sym(name)?;
        self.symbols.set(cx, number, name).map(|()| name)
    }

    fn linked_symbol(&mut self, cx: &mut Cx<'_>) -> Result<Sym> {
        let number = usize::try_from(self.source.long(cx)?).unwrap_or(usize::MAX);
        self.symbols.get(cx, number).and_then(Value::as_sym).ok_or_else(|| cx.argument_error("bad symbol"))
    }

    /// Reads the name of a `class` or a `module`.
    pub fn module<'s>(&mut self, cx: &mut Cx<'s>, keyword: &str) -> Result<Module<'s>> {
        let name = self.symbol(cx)?;
        self.module_named(cx, name, keyword)
    }

    pub fn module_named<'s>(&mut self, cx: &mut Cx<'s>, name: Sym, keyword: &str) -> Result<Module<'s>> {
        let module = match self.modules.get(cx, name)?.and_then(Value::as_module) {
            Some(known) => known,
            None => {
                let path = cx.sym_string(name)?.stable_bytes(cx);
                let found = module_at(cx, path)?;
                self.modules.insert(cx, name, found).map(|()| found)?
            }
        };
        if keyword.is_empty() || module.keyword() == keyword {
            return Ok(module);
        }
        Err(cx.argument_error(format!("{} does not refer to {keyword}", cx.sym_text(name))))
    }

    /// Gives `store` each variable as it is read, since a later one may hold a hash that has its object for a key.
    pub fn variables(
        &mut self,
        cx: &mut Cx<'_>,
        mut store: impl FnMut(&mut Cx<'_>, Sym, Value<'_>) -> Result<()>,
    ) -> Result<()> {
        for _ in 0..self.source.count(cx)? {
            cx.scope(|cx| {
                let (name, value) = (self.symbol(cx)?, self.value(cx)?);
                store(cx, name, value)
            })?;
        }
        Ok(())
    }

    /// Reads the variables that follow `object`. Gives it its encoding or flag, and gives `store` the others.
    pub fn variables_after(
        &mut self,
        cx: &mut Cx<'_>,
        object: Value<'_>,
        mut store: impl FnMut(&mut Cx<'_>, Sym, Value<'_>) -> Result<()>,
    ) -> Result<()> {
        self.variables(cx, |cx, name, value| match (object.unpack(), encoding_in(cx, name, value)?) {
            (Unpacked::Str(string), Some(encoding)) => string.set_encoding(cx, encoding),
            // That of its name.
            (Unpacked::Module(_), Some(_)) => Ok(()),
            (_, Some(_)) => Err(cx.argument_error(format!("{} is not enc_capable", cx.default_to_s(object)))),
            (Unpacked::Hash(hash), _) if name == sym!("K") => {
                hash.stand_for_keywords(cx);
                Ok(())
            }
            _ => store(cx, name, value),
        })
    }

    /// Applies the wrappers that any object may have.
    pub fn decorate<'s>(&mut self, cx: &mut Cx<'s>, object: Value<'s>, wrappers: &Wrappers<'s>) -> Result<()> {
        let is_misplaced = wrappers.is_by_identity && object.as_hash().is_none();
        if is_misplaced || wrappers.subclass.is_some_and(|class| !cx.is_a(object, class)) {
            return Err(cx.argument_error("dump format error (user class)"));
        }
        extend(cx, object, wrappers)?;
        if !wrappers.has_variables {
            return Ok(());
        }
        self.variables_after(cx, object, |cx, name, value| set_variable(cx, object, name, value))
    }
}

pub fn extend(cx: &mut Cx<'_>, object: Value<'_>, wrappers: &Wrappers<'_>) -> Result<()> {
    let Some(extensions) = wrappers.extensions else { return Ok(()) };
    for module in extensions.to_buffer(cx)?.iter().rev().filter_map(|module| module.as_module()) {
        cx.singleton_class(object)?.include(cx, module)?;
        cx.poll()?;
    }
    Ok(())
}

/// Sets a variable, if a script could. Data must not reach a hidden one.
pub fn set_variable(cx: &mut Cx<'_>, object: Value<'_>, name: Sym, value: Value<'_>) -> Result<()> {
    if let Some(module) = object.as_module() {
        let (keyword, name) = (module.keyword(), module.name_text(cx));
        return Err(cx.type_error(format!("can't override instance variable of {keyword} '{name}'")));
    }
    if cx.sym_name(name).starts_with(b"@") { cx.set_ivar(object, name, value) } else { Ok(()) }
}

/// The encoding that a variable says, if it is one that says an encoding.
fn encoding_in(cx: &mut Cx<'_>, name: Sym, value: Value<'_>) -> Result<Option<Encoding>> {
    if name == sym!("E") {
        return Ok(Some(if value.is_truthy() { Encoding::UTF_8 } else { Encoding::US_ASCII }));
    }
    if name != sym!("encoding") {
        return Ok(None);
    }
    let label = cx.to_str(value)?;
    let unknown = || cx.argument_error(format!("encoding \"{}\" is not registered", label.text(cx)));
    crate::encoding::named(label.bytes(cx)).ok_or_else(unknown).map(Some)
}
