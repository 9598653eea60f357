//! Making values. Each is pinned, and a large one is first checked against the memory limit.

use inlay_strings::Encoding;
use num_bigint::BigInt;

use crate::class::{Cx, Result};
use crate::known;
use crate::object::{Array, ENTRY_BYTES, Hash, Module, Range, Record, Str};
use crate::value::{ClassId, RANGE, Raw, Sym, Value};

/// A symbol keeps one copy of its name, and a message that quotes it takes more on the way.
pub(super) const NAME_COPIES: usize = 4;

impl<'s> Cx<'s> {
    #[inline]
    pub fn integer(&self, number: i64) -> Result<Value<'s>> {
        Ok(self.keep(self.vm().integer(number)))
    }

    /// An Integer, small if it fits.
    pub fn big_integer(&self, number: BigInt) -> Result<Value<'s>> {
        Ok(self.keep(self.vm().big_integer(number)))
    }

    #[inline]
    pub fn float(&self, number: f64) -> Result<Value<'s>> {
        Ok(self.keep(self.vm().float(number)))
    }

    /// A UTF-8 string.
    #[inline]
    pub fn string(&self, bytes: impl AsRef<[u8]>) -> Result<Str<'s>> {
        self.string_in(Encoding::UTF_8, bytes)
    }

    #[inline]
    pub fn string_in(&self, encoding: Encoding, bytes: impl AsRef<[u8]>) -> Result<Str<'s>> {
        self.concat(encoding, &[bytes.as_ref()])
    }

    /// A string of `parts` joined, in one allocation.
    #[inline]
    pub fn concat(&self, encoding: Encoding, parts: &[&[u8]]) -> Result<Str<'s>> {
        self.make_room(parts.iter().fold(0, |len: usize, part| len.saturating_add(part.len())))?;
        Ok(self.pinned(self.vm().concat(encoding, parts, None)))
    }

    /// A string of `len` bytes, which `fill` writes.
    #[inline]
    pub fn string_with(&self, encoding: Encoding, len: usize, fill: impl FnOnce(&mut [u8])) -> Result<Str<'s>> {
        let string = self.string_with_capacity(encoding, len)?;
        let mut storage = string.storage(self.vm());
        storage.resize(len);
        fill(storage.bytes_mut());
        Ok(string)
    }

    /// An empty string that can take `capacity` bytes without moving.
    #[inline]
    pub fn string_with_capacity(&self, encoding: Encoding, capacity: usize) -> Result<Str<'s>> {
        self.make_room(capacity)?;
        Ok(self.pinned(self.vm().string_with_capacity(encoding, capacity)))
    }

    #[inline(always)]
    pub fn array(&self, items: &[Value<'_>]) -> Result<Array<'s>> {
        self.make_room(size_of_val(items))?;
        Ok(self.pinned(self.vm().array(items)))
    }

    /// An Array of `items`, which must be as many as they say, and be pinned or borrowed.
    #[inline]
    pub fn array_of<'v>(&self, items: impl ExactSizeIterator<Item = Value<'v>>) -> Result<Array<'s>> {
        self.array_of_count(items.len(), items)
    }

    /// The same, for `count` items that cannot say how many they are.
    #[inline]
    pub fn array_of_count<'v>(&self, count: usize, items: impl Iterator<Item = Value<'v>>) -> Result<Array<'s>> {
        let array = self.array_with_capacity(count)?;
        array.fill_room(items);
        // Making the items may have made the array old.
        self.vm().touch(array.0);
        Ok(array)
    }

    #[inline(always)]
    pub fn array_with_capacity(&self, capacity: usize) -> Result<Array<'s>> {
        self.make_room(capacity.saturating_mul(size_of::<Raw>()))?;
        Ok(self.pinned(self.vm().array_with_capacity(capacity)))
    }

    pub fn hash(&self) -> Result<Hash<'s>> {
        self.hash_with_capacity(2)
    }

    #[inline]
    pub fn hash_with_capacity(&self, capacity: usize) -> Result<Hash<'s>> {
        self.make_room(capacity.saturating_mul(ENTRY_BYTES))?;
        Ok(self.pinned(self.vm().hash_with_capacity(capacity)))
    }

    /// A frozen Range, once its ends are known to be comparable.
    pub fn range<'v, 'w>(
        &mut self,
        start: impl Into<Value<'v>>,
        end: impl Into<Value<'w>>,
        exclusive: bool,
    ) -> Result<Range<'s>> {
        let ends = [start.into().raw(), end.into().raw()];
        self.check_range_ends(ends[0], ends[1])?;
        Ok(self.pinned(self.vm().range(RANGE, ends, exclusive)))
    }

    #[inline]
    pub(crate) fn check_range_ends(&mut self, start: Value<'_>, end: Value<'_>) -> Result<()> {
        let is_plain = start.as_int().and(end.as_int()).is_some() || start.is_nil() || end.is_nil();
        if is_plain || !self.call(start, known!("<=>"), &[end])?.is_nil() {
            return Ok(());
        }
        Err(self.argument_error("bad value for range"))
    }

    /// A record with up to three `fields`.
    pub fn record<T: std::any::Any + Send>(
        &self,
        class: impl Into<ClassId>,
        fields: &[Value<'_>],
        payload: T,
    ) -> Result<Record<'s>> {
        let record = self.vm().record(class.into(), fields);
        record.attach(self.vm(), payload);
        Ok(self.pinned(record))
    }

    /// An instance of any class, as `allocate` makes it.
    pub fn allocate(&self, class: Module<'_>) -> Result<Value<'s>> {
        self.vm().allocate_instance(class.class()).map(|object| self.keep(object))
    }

    /// A plain object of a class whose instances scripts cannot allocate themselves.
    pub fn plain_object(&self, class: impl Into<ClassId>) -> Value<'s> {
        self.keep(self.vm().new_object(self.vm().class(class.into())).value())
    }

    /// Whether there is a symbol for `name` already.
    pub fn has_symbol(&self, name: &[u8]) -> bool {
        self.vm().has_symbol(name)
    }

    #[inline]
    pub fn intern(&self, name: &[u8]) -> Result<Sym> {
        self.make_room(NAME_COPIES * name.len())?;
        self.vm().intern(name).map(|symbol| self.keep_sym(symbol))
    }

    /// The symbol for text in `encoding`. Beyond ASCII, the same bytes in another encoding are another symbol.
    #[inline]
    pub fn intern_in(&self, encoding: Encoding, name: &[u8]) -> Result<Sym> {
        self.make_room(NAME_COPIES * name.len())?;
        self.vm().intern_in(encoding, name).map(|symbol| self.keep_sym(symbol))
    }

    pub fn sym_encoding(&self, symbol: Sym) -> Encoding {
        self.vm().symbols.encoding(symbol)
    }

    #[inline]
    pub fn sym_name(&self, symbol: Sym) -> &[u8] {
        let name = self.vm().symbols.name(symbol);
        self.vm().lend(name.len());
        name
    }

    /// The name, for a message.
    pub fn sym_text(&self, symbol: Sym) -> String {
        self.vm().sym_text(symbol)
    }

    /// A new string of the name.
    pub fn sym_string(&self, symbol: Sym) -> Result<Str<'s>> {
        self.string_in(self.sym_encoding(symbol), self.sym_name(symbol))
    }

    /// Every symbol, pinned.
    pub fn symbols(&self) -> Vec<Sym> {
        self.vm().symbols.all().into_iter().map(|symbol| self.keep_sym(symbol)).collect()
    }
}
