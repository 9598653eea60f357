//! The instructions that are too rare or too long for the loop. They run on the stored state of the frame.

use inlay_compiler::{Insn, LiteralId, Reg};

use crate::class::{Builtin, Cx, Result, active};
use crate::code::Frame;
use crate::known;
use crate::object::{Array, Func, Gc, Hash, MethodEntry};
use crate::runtime::{Call, Vm};
use crate::value::{OBJECT, Raw, STANDARD_ERROR, Sym, Value};

impl Vm {
    /// Runs the instruction before the frame's `pc`.
    #[inline(never)]
    pub(crate) fn step(&self, frame: &Frame, insn: &Insn) -> Result<()> {
        let func = frame.func();
        match *insn {
            Insn::LoadLiteral { dst, literal } => frame.put(dst, self.literal(func, literal)?),
            Insn::NewEmpty { dst, literal } => {
                self.literal(func, literal)?;
                frame.put(dst, self.new_empty(func, literal))
            }
            Insn::LoadString { dst, is_chilled, literal } => {
                frame.put(dst, self.new_string(func, literal, is_chilled)?)
            }
            Insn::LoadFrozen { dst, literal, .. } if self.intact.has(Builtin::StringFreeze) => {
                frame.put(dst, self.literal(func, literal)?)
            }
            Insn::LoadFrozen { literal, site, .. } => {
                self.send_operator(frame, frame.site(site), &[self.new_string(func, literal, false)?], 0)?
            }
            Insn::RequireString { dst, .. } if frame.get(dst).as_str().is_some() => {}
            Insn::RequireString { dst, src } => frame.put(dst, self.string(self.default_to_s(frame.get(src))).value()),
            Insn::StoreOnce { src, slot } => {
                func.literal(slot.into()).set(frame.get(src));
                self.barrier(func.object(), frame.get(src));
            }
            Insn::LoadLexicalModule { dst } => frame.put(dst, self.innermost_module(func.nesting.get()).value()),
            Insn::LoadObjectClass { dst } => frame.put(dst, self.class(OBJECT).value()),
            Insn::MakeBlock { dst, child } => {
                frame.literal.set(Some(self.block_func(func, child)?));
                frame.put(dst, Raw::literal_block(frame));
            }
            Insn::MakeLambda { dst, child } => {
                let code = self.block_func(func, child)?;
                frame.put(dst, self.new_proc(self.capture(frame).value(), Some(code), true).value());
            }
            Insn::BlockToProc { dst } => {
                let block = &frame.home().block;
                // Only a frame can hold a block that is not yet a Proc, so this needs no barrier.
                block.set(self.block_to_proc(block.get()));
                frame.put(dst, block.get());
            }
            Insn::ReturnFromBlock { src } => return Err(self.return_from_block(frame, frame.get(src))),
            Insn::Break { src } => return Err(self.break_from_block(frame, frame.get(src))),
            Insn::Resume { link } => self.resume(frame, link)?,
            Insn::RescuesStandard { dst, exception } if self.has_plain_standard_error() => {
                frame.put(dst, self.is_a(frame.get(exception), self.class(STANDARD_ERROR)).into())
            }
            Insn::Destructure { dst, src, before, after, rest } if let Some(array) = frame.get(src).as_array() => {
                destructure(self, frame, dst, array, [before, after].map(usize::from), rest);
            }
            Insn::GetClassVar { dst, site } if let Some(value) = self.known_class_var(frame.site(site)) => {
                frame.put(dst, value)
            }
            Insn::GetConst { dst, site } => self.get_constant(frame, dst, None, frame.site(site))?,
            Insn::GetScopedConst { dst, scope, site } => {
                self.get_constant(frame, dst, Some(frame.get(scope)), frame.site(site))?
            }
            Insn::RunBody { base, child, .. } => self.run_body(frame, base, child)?,
            _ => Cx::new(self).scope(|cx| cx.step(frame, insn))?,
        }
        Ok(())
    }

    fn new_string(&self, func: Gc<Func>, literal: LiteralId, is_chilled: bool) -> Result<Raw> {
        let text = self.literal(func, literal)?;
        Ok(text.as_str().map_or(text, |text| text.instantiate(self, is_chilled).value()))
    }

    fn has_plain_standard_error(&self) -> bool {
        let test = self.find_method(self.class_of(self.class(STANDARD_ERROR).value()), known!("==="));
        test.is_some_and(|method| method.is_builtin_of_module())
    }
}

impl<'s> Cx<'s> {
    /// The instructions that may run Ruby to its end. Their operands are in registers, and so are pinned.
    fn step(&mut self, frame: &Frame, insn: &Insn) -> Result<()> {
        let (vm, get) = (self.vm(), |register: Reg| frame.get(register));
        let site = |id| frame.site(id);
        let (dst, result): (Reg, Value<'s>) = match *insn {
            Insn::GetGlobal { dst, site: id } => (dst, self.read_global(vm.global_at(frame, site(id)))?),
            Insn::GetClassVar { dst, site: id } => {
                let (owner, name) = (vm.class_var_owner(frame)?, site(id).name.get());
                vm.class_var_holder(owner, name)?.inspect(|&holder| vm.note_class_var(frame, site(id), holder));
                (dst, self.keep_class(owner).class_var(self, name)?)
            }
            Insn::Defined { dst, subject, question, site: id } => {
                (dst, vm.is_defined(self, frame, site(id), question, subject)?.into())
            }
            Insn::ToBlock { dst, src } => (dst, self.convert_to_block(frame.func(), get(src))?),
            Insn::RescuesStandard { dst, exception } => {
                (dst, self.case_equal(self.module(STANDARD_ERROR), get(exception))?.into())
            }
            Insn::Rescues { dst, class, exception, splat } => {
                (dst, self.rescues(get(class), get(exception), splat)?.into())
            }
            Insn::Splat { dst, src } => (dst, self.splat(get(src))?.value()),
            Insn::NewHash { dst, first, pairs } => {
                let hash = self.hash_with_capacity(if pairs == 0 { 4 } else { pairs.into() })?;
                self.insert_pairs(hash, frame.registers(first, 2 * usize::from(pairs)))?;
                (dst, hash.value())
            }
            Insn::NewRange { dst, left, right, exclusive } => {
                (dst, self.range(get(left), get(right), exclusive)?.value())
            }
            Insn::Intern { dst, src } => (dst, self.to_sym(get(src))?.into()),
            Insn::DefineMethod { dst, child } => (dst, self.define_from_code(frame, None, child)?.into()),
            Insn::DefineSingletonMethod { dst, target, child } => {
                (dst, self.define_from_code(frame, Some(get(target)), child)?.into())
            }
            Insn::OpenClass { dst, scope, inherits, site: id } => {
                let superclass = inherits.then(|| get(Reg(scope.0 + 1)));
                (dst, self.open_class(get(scope), site(id).name.get(), superclass)?.value())
            }
            Insn::OpenModule { dst, scope, site: id } => {
                (dst, self.open_module(get(scope), site(id).name.get())?.value())
            }
            Insn::OpenSingleton { dst, src } => (dst, self.singleton_class(get(src))?.value()),
            _ => return self.step_for_effect(frame, insn),
        };
        frame.put(dst, result);
        Ok(())
    }

    fn step_for_effect(&mut self, frame: &Frame, insn: &Insn) -> Result<()> {
        let (vm, get) = (self.vm(), |register: Reg| frame.get(register));
        let site = |id| frame.site(id);
        match *insn {
            Insn::SetGlobal { src, site: id } => {
                self.write_global(vm.global_at(frame, site(id)), site(id).name.get(), get(src))
            }
            Insn::SetClassVar { src, site: id } => {
                self.keep_class(vm.class_var_owner(frame)?).set_class_var(self, site(id).name.get(), get(src))
            }
            Insn::SetConst { src, scope, site: id } => {
                self.expect_namespace(get(scope))?.set_constant(self, site(id).name.get(), get(src))
            }
            Insn::ArrayPush { array, first, count } => {
                let array = self.to_ary(get(array))?;
                frame.registers(first, count).iter().try_for_each(|&value| array.append(vm, value))
            }
            Insn::ArrayConcat { array, src } => {
                let (array, elements) = (self.to_ary(get(array))?, self.splat(get(src))?);
                array.splice_array(self, array.count()..array.count(), elements)
            }
            Insn::Destructure { dst, src, before, after, rest } => {
                let source = self.keep(get(src));
                let array = self.try_to_ary(source)?.unwrap_or_else(|| vm.array(&[source]));
                destructure(vm, frame, dst, array, [before, after].map(usize::from), rest);
                Ok(())
            }
            Insn::HashInsert { hash, first, pairs } => {
                let hash = self.to_hash(get(hash))?;
                self.insert_pairs(hash, frame.registers(first, 2 * usize::from(pairs)))
            }
            Insn::HashMerge { src, .. } if get(src).is_nil() => Ok(()),
            Insn::HashMerge { hash, src } => {
                let (hash, other) = (self.to_hash(get(hash))?, self.to_hash(get(src))?);
                hash.merge(self, other)
            }
            Insn::Alias { new, old } => {
                let (new, old) = (self.to_sym(get(new))?, self.to_sym(get(old))?);
                self.definee(frame)?.alias_method(self, new, old)
            }
            Insn::AliasGlobal { new, old } => {
                let (new, old) = (self.to_sym(get(new))?, self.to_sym(get(old))?);
                vm.alias_global(new, old);
                Ok(())
            }
            Insn::Undef { name } => {
                let name = self.to_sym(get(name))?;
                self.definee(frame)?.undef_method(self, name)
            }
            _ => unreachable!("the loop runs {} itself", insn.name()),
        }
    }

    fn insert_pairs(&mut self, hash: Hash<'_>, pairs: &[Raw]) -> Result<()> {
        pairs.chunks_exact(2).try_for_each(|pair| hash.insert(self, pair[0], pair[1]))
    }

    /// `*value`
    fn splat(&mut self, value: Value<'_>) -> Result<Array<'s>> {
        if value.is_nil() {
            return self.array(&[]);
        }
        self.try_to_a(value)?.map_or_else(|| self.array(&[value]), Ok)
    }

    /// `&value`, in the code of `func`.
    fn convert_to_block(&mut self, func: Gc<Func>, value: Value<'_>) -> Result<Value<'s>> {
        let (vm, class) = (self.vm(), self.class_name(value));
        let refined = |name: Sym| active(func.nesting.get()).any(|module| vm.find_method(module, name).is_some());
        let to_proc = vm.find_method_from(func, value.class_id(), known!("to_proc"));
        let converted = match (value.as_sym(), to_proc) {
            (Some(name), Some(method)) if method.is_original() && refined(name) => {
                let source = vm.hidden_array(&[name.into(), func.value()]);
                return Ok(self.keep(vm.new_proc(source.value(), None, true).value()));
            }
            (Some(name), Some(method)) if method.is_original() => return Ok(name.into()),
            (_, Some(method)) if refined(known!("to_proc")) => {
                Some(self.call_method(self.pinned(MethodEntry::wrap(method.object())), value, Call::new(&[]))?)
            }
            _ => self.try_call(value, known!("to_proc"), &[])?,
        };
        match converted {
            Some(converted) if converted.as_proc().is_some() => Ok(converted),
            Some(converted) if !converted.is_nil() => {
                Err(self.bad_conversion_error(value, "Proc", known!("to_proc"), converted))
            }
            _ => Err(self.type_error(format!("no implicit conversion of {class} into Proc"))),
        }
    }

    fn rescues(&mut self, class: Value<'_>, exception: Value<'_>, splat: bool) -> Result<bool> {
        if splat {
            let classes = self.splat(class)?.to_buffer(self)?;
            return classes.iter().try_fold(false, |found, &class| Ok(found || self.rescues(class, exception, false)?));
        }
        if class.as_module().is_none() {
            return Err(self.type_error("class or module required for rescue clause"));
        }
        self.case_equal(class, exception)
    }
}

/// Spreads `items` over the registers from `dst`.
#[inline]
fn destructure(vm: &Vm, frame: &Frame, dst: Reg, array: Array<'_>, [before, after]: [usize; 2], rest: bool) {
    let items = array.as_slice();
    let item = |index: usize| items.get(index).copied().unwrap_or(Raw::NIL);
    let tail = if rest { items.len().saturating_sub(after).max(before) } else { before };
    array.prepare_to_share(vm, tail - before);
    let middle = rest.then(|| array.part(vm, before.min(items.len())..tail.min(items.len())).value());
    let values = (0..before).map(item).chain(middle).chain((tail..tail + after).map(item));
    values.zip(dst.0..).for_each(|(value, register)| frame.put(Reg(register), value));
}
