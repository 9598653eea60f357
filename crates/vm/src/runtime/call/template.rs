//! Recognising an `initialize` that only stores, by running its bytecode on the names of its arguments.

use inlay_compiler::{Insn, Literal, Reg, Spread};

use crate::class::{Body, Class, FieldSource, MemberStyle, Method, Result, Template};
use crate::code::Arrangement;
use crate::known;
use crate::object::{Func, Gc, KeywordList};
use crate::runtime::vm::Vm;
use crate::value::{BASIC_OBJECT, DATA, Raw, STRUCT, Sym};

/// A call, with sources for values.
struct Arguments {
    sources: Vec<FieldSource>,
    keywords: KeywordList,
}

/// The analysis recurses at each `super` and cannot poll, so it follows no more of them than this.
const MOST_CALLS: usize = 32;

struct Analysis<'v> {
    vm: &'v Vm,
    class: Gc<Class>,
    template: Template,
    calls_left: usize,
}

impl Vm {
    /// What `initialize` would store for `count` arguments with `keywords`, if that is all that it would do.
    pub(super) fn template(
        &self,
        class: Gc<Class>,
        initialize: Gc<Method>,
        count: usize,
        keywords: KeywordList,
    ) -> Result<Option<Template>> {
        if let Body::Ruby(func) = initialize.body.get() {
            self.link(func)?;
        }
        let mut analysis = Analysis { vm: self, class, template: Template::default(), calls_left: MOST_CALLS };
        let mut arguments = Arguments { sources: (1..=count).map(FieldSource::argument).collect(), keywords };
        if keywords == KeywordList::NONE {
            // `new` names a Data class's positional arguments.
            let named = self.members(class, |names, style| {
                names.get(..count).filter(|_| style == MemberStyle::Data).map(<[Sym]>::to_vec)
            });
            arguments.keywords = named.flatten().map_or(keywords, |names| self.keyword_lists.intern(&names));
        }
        Ok(analysis.call(initialize, &arguments).map(|()| analysis.template))
    }
}

impl Analysis<'_> {
    fn call(&mut self, method: Gc<Method>, arguments: &Arguments) -> Option<()> {
        self.calls_left = self.calls_left.checked_sub(1)?;
        // Templates are dropped when `initialize` changes, so they must depend on no other name.
        if arguments.keywords == KeywordList::HASH || method.original_name != known!("initialize") {
            return None;
        }
        match method.body.get() {
            _ if method.is_builtin && method.home == BASIC_OBJECT => arguments.sources.is_empty().then_some(()),
            _ if method.is_builtin && (method.home == STRUCT || method.home == DATA) => self.store_members(arguments),
            Body::Ruby(func) => self.run(method, func, arguments),
            _ => None,
        }
    }

    fn store(&mut self, name: Sym, source: FieldSource) -> Option<()> {
        let template = &mut self.template;
        if source == FieldSource::UNKNOWN || template.freezes {
            return None;
        }
        match template.names.iter().position(|&other| other == name) {
            Some(index) => template.sources[index] = source,
            None => {
                template.names.push(name);
                template.sources.push(source);
            }
        }
        Some(())
    }

    fn store_members(&mut self, arguments: &Arguments) -> Option<()> {
        let (members, style) = self.vm.members(self.class, |names, style| (names.to_vec(), style))?;
        let (given, count) = (self.vm.keyword_lists.names(arguments.keywords), arguments.sources.len());
        let fits = match style {
            MemberStyle::Struct => given.is_empty() && count <= members.len(),
            MemberStyle::KeywordStruct => given.len() == count,
            MemberStyle::Data => given.len() == count && count == members.len(),
        };
        if !fits || !given.iter().all(|name| members.contains(name)) {
            return None;
        }
        for (index, member) in members.iter().enumerate() {
            let position = if given.is_empty() { Some(index) } else { given.iter().position(|name| name == member) };
            let source = position.and_then(|position| arguments.sources.get(position));
            self.store(Sym::member(index), source.copied().unwrap_or(FieldSource(Raw::NIL)))?;
        }
        self.template.freezes = style == MemberStyle::Data;
        Some(())
    }

    fn run(&mut self, method: Gc<Method>, func: Gc<Func>, arguments: &Arguments) -> Option<()> {
        self.vm.link(func).ok()?;
        let code = func.code();
        let mut registers = vec![FieldSource::UNKNOWN; code.registers.into()];
        let (forwards_all, count) = (func.forwards_all(), arguments.sources.len());
        let arrangement = Arrangement::of(&self.vm.keyword_lists, func, count, arguments.keywords)?;
        if arrangement == Arrangement::Collect {
            return None;
        }
        for register in (1..=func.parameters.into()).filter(|_| !forwards_all) {
            let source = arrangement.source(register, count);
            registers[register] = source.map_or(FieldSource::UNKNOWN, |source| arguments.sources[source - 1]);
        }
        self.template.calls += 1;
        let at = |register: Reg| usize::from(register.0);
        let mut next = 0;
        loop {
            next += 1;
            match code.insns[next - 1] {
                Insn::Move { dst, src } => registers[at(dst)] = registers[at(src)],
                Insn::MovePair { dst, first, second } => {
                    registers[at(dst)] = registers[at(first)];
                    registers[at(dst) + 1] = registers[at(second)];
                }
                Insn::LoadNil { dst } => registers[at(dst)] = FieldSource(Raw::NIL),
                Insn::LoadBool { dst, value } => registers[at(dst)] = FieldSource(value.into()),
                Insn::LoadInt { dst, value } => registers[at(dst)] = FieldSource(value.into()),
                Insn::LoadTwoInts { dst, first, second } => {
                    registers[at(dst)] = FieldSource(Raw::int(first.into()));
                    registers[at(dst) + 1] = FieldSource(Raw::int(second.into()));
                }
                Insn::LoadLiteral { dst, literal } if !matches!(code.literals[literal.0 as usize], Literal::Once) => {
                    registers[at(dst)] =
                        FieldSource(self.vm.literal(func, literal).ok().filter(|value| value.is_immediate())?);
                }
                Insn::ForwardBlock { dst } => registers[at(dst)] = FieldSource::UNKNOWN,
                Insn::ClearLocals { first, count } => {
                    registers[at(first)..][..count.into()].fill(FieldSource(Raw::NIL))
                }
                Insn::BranchGiven { param, .. } if registers[at(param)] == FieldSource::UNKNOWN => {
                    registers[at(param)] = FieldSource(Raw::NIL)
                }
                Insn::BranchGiven { offset, .. } | Insn::Jump { offset } => next += usize::try_from(offset.0).ok()?,
                Insn::SetIvar { src, site } => {
                    self.store(func.sites()[site.0 as usize].name.get(), registers[at(src)])?
                }
                Insn::Super { dst, base, site } => {
                    let (cache, site) = (&func.sites()[site.0 as usize], &code.sites[site.0 as usize]);
                    let sources = registers[at(base) + 1..][..cache.count.into()].to_vec();
                    let own = Arguments { sources, keywords: cache.keywords };
                    let passed = match site.spread {
                        Spread::None if !own.sources.contains(&FieldSource::UNKNOWN) => &own,
                        Spread::Forwarded if forwards_all && own.sources.is_empty() => arguments,
                        _ => return None,
                    };
                    self.call(self.vm.find_super(self.class, &method)?, passed)?;
                    registers[at(base)..].fill(FieldSource::UNKNOWN);
                    registers[at(dst)] = FieldSource::UNKNOWN;
                }
                Insn::Return { .. } => return Some(()),
                _ => return None,
            }
        }
    }
}
