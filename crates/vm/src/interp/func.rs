//! Linked code: shared bytecode with this VM's symbols, caches and literals beside it.

use std::ptr::NonNull;
use std::sync::Arc;

use inlay_compiler::{
    BlockParam, ChildId, Code, Insn, KeywordRest, Keywords, Literal, LiteralId, Rest, SourceEncoding,
};
use num_bigint::Sign;

use super::cache::Cache;
use super::keywords::KeywordList;
use crate::class::refinements;
use crate::internal::*;
use crate::object::Layout;
use crate::source::string_encoding;

#[repr(C)]
pub(crate) struct Func {
    header: Cell<Header>,
    pub entry: *const Insn,
    /// One for each site. Null until the code is linked, when it first runs.
    pub caches: Cell<*const Cache>,
    /// The literals and then the children, each absent until it is first needed.
    slots: Cell<*const Cell<Raw>>,
    code: NonNull<Code>,
    /// Keeps `code` alive, unless that is static.
    unit: Option<Arc<Code>>,
    /// The modules around the code and its arrays of refinements, innermost first: a hidden array, or `nil` for none.
    /// Among them are the funcs that this one was renested from.
    pub nesting: Cell<Raw>,
    pub registers: u16,
    /// How many arguments a `yield` can leave in place for it: its arity if it has only required parameters.
    pub plain_arity: u16,
    pub keywords: Cell<KeywordList>,
    pub is_builtin: bool,
    pub is_refined: bool,
    /// Whether `ruby2_keywords` was said of it.
    pub flags_keywords: Cell<bool>,
}

// SAFETY: it is `repr(C)`, starts with the header, changes only through cells, and is its kind's only layout.
unsafe impl Layout for Func {
    const KIND: Kind = Kind::Func;
}

impl Func {
    /// The `plain_arity` of code that has other kinds of parameters.
    pub const NOT_PLAIN: u16 = u16::MAX;

    /// The bytecode, for as long as this object lives.
    #[inline(always)]
    pub fn code<'a>(&self) -> &'a Code {
        // SAFETY: the code is static, or part of `unit`.
        unsafe { self.code.as_ref() }
    }

    #[inline]
    pub fn is_linked(&self) -> bool {
        !self.caches.get().is_null()
    }

    /// Whether the fixed arguments of a site are this code's parameters, with nothing to move or fill.
    #[inline(always)]
    pub fn takes_as_they_lie(&self, site: &Cache) -> bool {
        self.plain_arity == site.count && site.keywords == KeywordList::NONE
    }

    /// Whether its parameters are `count` required ones, for a count of any size.
    #[inline(always)]
    pub fn takes_exactly(&self, count: usize) -> bool {
        // Extending the sign keeps a splat from being as long as `NOT_PLAIN`. Over 32,767 parameters are then not
        // plain either, which only sends them the long way.
        self.plain_arity.cast_signed() as usize == count
    }

    /// The variable that linked code returns, if it takes no argument and does nothing else.
    pub fn variable_read(&self) -> Option<Sym> {
        match *self.code().insns {
            [Insn::GetIvar { dst, site }, Insn::Return { src }] if dst == src && self.plain_arity == 0 => {
                Some(self.caches()[site.0 as usize].name.get())
            }
            _ => None,
        }
    }

    /// Whether its only parameter is `...`.
    pub fn forwards_all(&self) -> bool {
        let params = &self.code().params;
        params.rest == Rest::Forwarded && params.required + params.optional == 0
    }

    pub fn caches<'a>(&self) -> &'a [Cache] {
        if self.is_linked() {
            // SAFETY: linking made one for each site, and they last as long as this object.
            unsafe { std::slice::from_raw_parts(self.caches.get(), self.code().sites.len()) }
        } else {
            &[]
        }
    }

    pub fn slots<'a>(&self) -> &'a [Cell<Raw>] {
        let count = self.code().literals.len() + self.code().children.len();
        // SAFETY: linking made that many, and they last as long as this object.
        if self.is_linked() { unsafe { std::slice::from_raw_parts(self.slots.get(), count) } } else { &[] }
    }

    /// The slot of a literal of code that is running.
    #[inline(always)]
    pub fn literal(&self, index: usize) -> &Cell<Raw> {
        // SAFETY: running code is linked, and the compiler's verifier checks its indices.
        unsafe { &*self.slots.get().add(index) }
    }

    #[inline(always)]
    fn child_slot(&self, child: ChildId) -> &Cell<Raw> {
        self.literal(self.code().literals.len() + child.0 as usize)
    }

    /// The registers that an environment must keep: `self` and the locals.
    pub fn variables(&self) -> usize {
        1 + self.code().locals.len()
    }

    /// The memory that it owns, with its share of the bytecode.
    pub fn outside_bytes(&self) -> usize {
        size_of_val(self.caches()) + size_of_val(self.slots()) + self.header.get().detail() as usize * CODE_UNIT
    }
}

/// A unit's first func counts the whole of its bytecode in its header, in units of this many bytes.
const CODE_UNIT: usize = 256;

fn code_bytes(code: &Code) -> usize {
    let text = |literal: &Literal| match literal {
        Literal::String(text, _) | Literal::SharedString(text, _) => text.len(),
        _ => 0,
    };
    // Each of its lists has a count of owners, and the allocator's overhead.
    let own = 2 * size_of::<Code>()
        + 16 * code.insns.len()
        + 96 * code.sites.len()
        + 48 * (code.literals.len() + code.locals.len());
    own + code.literals.iter().map(text).sum::<usize>() + code.children.iter().map(code_bytes).sum::<usize>()
}

impl Drop for Func {
    fn drop(&mut self) {
        if self.is_linked() {
            // SAFETY: both came from boxed slices of these lengths.
            unsafe {
                drop(Box::from_raw(std::ptr::from_ref(self.slots()).cast_mut()));
                drop(Box::from_raw(std::ptr::from_ref(self.caches()).cast_mut()));
            }
        }
    }
}

impl Vm {
    fn new_func(&self, code: &Code, unit: Option<Arc<Code>>, nesting: Raw) -> Gc<Func> {
        let params = &code.params;
        let is_plain = (params.optional, params.rest, params.post, params.keyword_rest)
            == (0, Rest::None, 0, KeywordRest::None)
            && params.keywords.is_empty()
            && params.block != BlockParam::Eager;
        self.allocate_lasting(Func {
            header: Cell::new(Header::internal(Kind::Func)),
            entry: code.insns.as_ptr(),
            caches: Cell::new(std::ptr::null()),
            slots: Cell::new(std::ptr::null()),
            code: code.into(),
            unit,
            nesting: Cell::new(nesting),
            registers: code.registers,
            plain_arity: if is_plain { params.required } else { Func::NOT_PLAIN },
            keywords: Cell::new(KeywordList::NONE),
            is_builtin: code.builtin,
            is_refined: self.has_refinements.get() && refinements::active(nesting).next().is_some(),
            flags_keywords: Cell::new(false),
        })
    }

    pub(crate) fn static_func(&self, code: &'static Code, nesting: Raw) -> Gc<Func> {
        self.new_func(code, None, nesting)
    }

    /// The func for a whole file or `eval`.
    pub(crate) fn unit_func(&self, unit: Arc<Code>, nesting: Raw) -> Gc<Func> {
        let units = code_bytes(&unit).div_ceil(CODE_UNIT).min(Header::DETAIL_LIMIT as usize - 1);
        let func = self.new_func(&unit, Some(unit.clone()), nesting);
        func.header.update(|header| header.with_detail(units as u32));
        self.add_outside(func.object(), func.outside_bytes());
        func
    }

    /// A func for a class body, which is new each time since its nesting is.
    pub(crate) fn body_func(&self, parent: Gc<Func>, child: ChildId, nesting: Raw) -> Gc<Func> {
        self.new_func(&parent.code().children[child.0 as usize], parent.unit.clone(), nesting)
    }

    /// The same code in another nesting, with caches of its own. It keeps `func` alive, since a frame that changes
    /// over to it may be in the middle of using the old caches or passing one of the old blocks.
    pub(crate) fn renested_func(&self, func: Gc<Func>, nesting: Raw) -> Gc<Func> {
        self.new_func(func.code(), func.unit.clone(), self.nest(func.value(), nesting))
    }

    /// The func of a method or block in running code. It may not be linked yet.
    pub(crate) fn child_func(&self, parent: Gc<Func>, child: ChildId) -> Gc<Func> {
        parent.child_slot(child).get().cast().unwrap_or_else(|| {
            let func = self.body_func(parent, child, parent.nesting.get());
            parent.child_slot(child).set(func.value());
            self.barrier(parent.object(), func.value());
            func
        })
    }

    /// The func of a block in running code, if it has run before. A block is linked as soon as it has a func.
    #[inline(always)]
    pub(crate) fn known_block(&self, parent: Gc<Func>, child: ChildId) -> Option<Gc<Func>> {
        // SAFETY: a child's slot is absent or holds its func.
        parent.child_slot(child).get().object().map(|object| unsafe { Gc::assume(object) })
    }

    pub(crate) fn block_func(&self, parent: Gc<Func>, child: ChildId) -> Result<Gc<Func>> {
        let func = self.child_func(parent, child);
        self.link(func).inspect_err(|_| parent.child_slot(child).set(Raw::ABSENT))?;
        Ok(func)
    }

    #[inline]
    pub(crate) fn link(&self, func: Gc<Func>) -> Result<()> {
        if func.is_linked() { Ok(()) } else { self.link_now(func) }
    }

    #[cold]
    fn link_now(&self, func: Gc<Func>) -> Result<()> {
        let code = func.code();
        let caches = code.sites.iter().map(|site| {
            let (keywords, count) = match &site.keywords {
                Keywords::None => (KeywordList::NONE, 0),
                Keywords::Hash => (KeywordList::HASH, 1),
                Keywords::Named(names) => (self.keyword_list_of(code, names)?, names.len() as u16),
            };
            Ok(Cache::new(self.intern_name(code, &site.name)?, site.positional + count, keywords, site))
        });
        let caches = caches.collect::<Result<Box<[Cache]>>>()?;
        let first_keyword = super::bind::first_keyword(&code.params) - 1;
        func.keywords.set(self.keyword_list_of(code, &code.locals[first_keyword..][..code.params.keywords.len()])?);
        let slots: Box<[Cell<Raw>]> = vec![Cell::new(Raw::ABSENT); code.literals.len() + code.children.len()].into();
        self.add_outside(func.object(), size_of_val(&*caches) + size_of_val(&*slots));
        func.slots.set(Box::into_raw(slots).cast());
        func.caches.set(Box::into_raw(caches).cast());
        Ok(())
    }

    /// The symbol for one of the names in `code`.
    #[inline]
    pub(crate) fn intern_name(&self, code: &Code, name: &[u8]) -> Result<Sym> {
        match code.encoding {
            SourceEncoding::Utf8 | SourceEncoding::UsAscii => self.intern(name),
            encoding => self.intern_in(string_encoding(encoding), name),
        }
    }

    /// The one frozen object of a literal in running code.
    pub(crate) fn literal(&self, func: Gc<Func>, id: LiteralId) -> Result<Raw> {
        let slot = func.literal(id.0 as usize);
        if slot.get().is_absent() {
            slot.set(self.make_literal(func.code(), &func.code().literals[id.0 as usize])?);
            self.barrier(func.object(), slot.get());
        }
        Ok(slot.get())
    }

    fn frozen_string(&self, encoding: Encoding, bytes: &[u8]) -> Obj {
        let text = self.concat(encoding, &[bytes], Some(encoding.classify(bytes))).0;
        text.update_header(Header::frozen);
        text
    }

    fn make_literal(&self, code: &Code, literal: &Literal) -> Result<Raw> {
        Ok(match literal {
            Literal::Integer(number) => self.integer(*number),
            Literal::BigInteger { negative, digits } => {
                self.big_integer(BigInt::from_slice(if *negative { Sign::Minus } else { Sign::Plus }, digits))
            }
            Literal::Float(bits) => self.float(f64::from_bits(*bits)),
            Literal::Symbol(name) => self.intern_name(code, name)?.into(),
            Literal::String(bytes, encoding) => self.frozen_string(string_encoding(*encoding), bytes).value(),
            Literal::SharedString(bytes, encoding) => {
                let encoding = string_encoding(*encoding);
                self.shared_string(encoding, bytes, || self.frozen_string(encoding, bytes)).value()
            }
            Literal::Once => Raw::NIL,
        })
    }
}
