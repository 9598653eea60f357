//! Linking: the symbols, sites and literals that this VM keeps beside shared bytecode.

use std::cell::Cell;
use std::sync::Arc;

use inlay_compiler::{ChildId, Code, CodeKind, Keywords, Literal, LiteralId, SourceEncoding, Text};
use inlay_strings::Encoding;
use num_bigint::{BigInt, Sign};

use super::source::string_encoding;
use super::vm::Vm;
use crate::class::Result;
use crate::code::{CODE_UNIT, Profile, Site};
use crate::object::{Array, Func, Gc, Header, KeywordList, Obj, usual_encoding};
use crate::value::{RUNTIME_ERROR, Raw, Sym};

impl Vm {
    pub(crate) fn keyword_list_of(&self, code: &Code, names: &[Text]) -> Result<KeywordList> {
        let names: Vec<Sym> = names.iter().map(|name| self.intern_name(code, name)).collect::<Result<_>>()?;
        Ok(self.keyword_lists.intern(&names))
    }
}

impl Vm {
    /// The func for a whole file or `eval`.
    pub(crate) fn unit_func(&self, unit: Arc<Code>, nesting: Raw) -> Gc<Func> {
        let func = self.new_func(&unit, Some(unit.clone()), nesting);
        self.count_code(func);
        func
    }

    /// A func for a class body, which is new each time since its nesting is.
    pub(crate) fn body_func(&self, parent: Gc<Func>, child: ChildId, nesting: Raw) -> Gc<Func> {
        let code = &parent.code().children[child.0 as usize];
        let func = self.new_func(code, parent.unit.as_ref().map(|_| code.clone()), nesting);
        if code.kind == CodeKind::Method {
            self.count_code(func);
        }
        func
    }

    /// Counts the bytecode that `func` keeps alive, as large as that is now.
    fn count_code(&self, func: Gc<Func>) {
        let Some(code) = &func.unit else { return };
        let counted = func.header.get().detail() as usize;
        let units = code.size().div_ceil(CODE_UNIT).clamp(counted, Header::DETAIL_LIMIT as usize - 1);
        func.header.update(|header| header.with_detail(units as u32));
        self.add_outside(func.object(), (units - counted) * CODE_UNIT);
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

    #[cold]
    pub(crate) fn start_profile<'a>(&self, func: Gc<Func>) -> &'a Profile {
        let instructions = func.code().insns.len();
        self.add_outside(func.object(), Profile::bytes(instructions));
        func.profile.set(Box::into_raw(Box::new(Profile::new(instructions))).cast());
        func.profile().expect("it has just been made")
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
        let sites = code.sites.iter().map(|site| {
            let (keywords, count) = match &site.keywords {
                Keywords::None => (KeywordList::NONE, 0),
                Keywords::Hash => (KeywordList::HASH, 1),
                Keywords::Named(names) => (self.keyword_list_of(code, names)?, names.len() as u16),
            };
            Ok(Site::new(self.intern_name(code, &site.name)?, site.positional + count, keywords, site))
        });
        let sites = sites.collect::<Result<Box<[Site]>>>()?;
        let first_keyword = code.params.first_keyword() - 1;
        func.keywords.set(self.keyword_list_of(code, &code.locals[first_keyword..][..code.params.keywords.len()])?);
        let slots: Box<[Cell<Raw>]> = vec![Cell::new(Raw::ABSENT); code.literals.len() + code.children.len()].into();
        self.add_outside(func.object(), size_of_val(&*sites) + size_of_val(&*slots));
        if code.kind == CodeKind::Method {
            self.count_code(func);
        }
        func.entry.set(code.insns.as_ptr());
        func.slots.set(Box::into_raw(slots).cast());
        func.sites.set(Box::into_raw(sites).cast());
        func.machine_entry.set(self.uncompiled_entry.get());
        func.heat.set(self.first_heat());
        self.linked.borrow_mut().push(func);
        Ok(())
    }

    /// How many calls it takes for a func that has just been linked to be warm.
    pub(crate) fn first_heat(&self) -> i32 {
        match self.make_tier {
            None => i32::MAX,
            Some(_) if self.options.jit_stress => 1,
            Some(_) => Func::CALLS_TO_WARM,
        }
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
            Literal::Empty(growable) => self.first_mould(*growable).into(),
        })
    }

    /// `nesting` with one more entry, innermost.
    pub(crate) fn nest(&self, innermost: Raw, nesting: Raw) -> Raw {
        self.hidden_array(&[&[innermost][..], nesting.as_array().map_or(&[][..], Array::as_slice)].concat()).value()
    }

    /// The symbol for `name`. Like a raw value, it must be stored or pinned by the next safepoint.
    pub(crate) fn intern(&self, name: &[u8]) -> Result<Sym> {
        self.try_intern(name, None).ok_or_else(|| self.error(RUNTIME_ERROR, "too many symbols"))
    }

    /// As `intern`, for text in `encoding`.
    pub(crate) fn intern_in(&self, encoding: Encoding, name: &[u8]) -> Result<Sym> {
        let is_usual = (encoding.is_ascii_compatible() && name.is_ascii()) || encoding == usual_encoding(name);
        self.try_intern(name, (!is_usual).then_some(encoding))
            .ok_or_else(|| self.error(RUNTIME_ERROR, "too many symbols"))
    }
}
