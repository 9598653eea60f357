//! Making instances: the allocator of each class, and the size of slot that its plain objects get.

use inlay_compiler::Insn;
use inlay_heap::SizeClass;

use crate::internal::*;
use crate::object::shape::MAX_FIELDS;

impl Vm {
    /// An uninitialised instance, as `allocate` makes it.
    pub(crate) fn allocate_instance(&self, class: Gc<Class>) -> Result<Raw> {
        if class.is_singleton() {
            return Err(self.error(TYPE_ERROR, "can't create instance of singleton class"));
        }
        let object = match class.allocator.get() {
            Allocator::Object => return Ok(self.new_object(class).value()),
            Allocator::String => self.string_with_capacity(Encoding::BINARY, 24).0,
            Allocator::Array => self.array_with_capacity(4).0,
            Allocator::Hash => self.hash_with_capacity(2).0,
            Allocator::Range => self.range(class.id, [Raw::ABSENT; 2], false).0,
            Allocator::Record => self.record(class.id, &[]).0,
            Allocator::Fiber => self.new_fiber().object(),
            Allocator::Module => self.new_module(class.id)?.object(),
            Allocator::Class => return Ok(self.new_class(None)?.value()),
            Allocator::None if class.superclass.get().is_none() => {
                return Err(self.error(TYPE_ERROR, "can't instantiate uninitialized class"));
            }
            Allocator::None => {
                return Err(self.error(TYPE_ERROR, format!("allocator undefined for {}", self.class_text(class))));
            }
        };
        object.update_header(|header| header.with_class(class.id));
        Ok(object.value())
    }

    #[inline]
    pub(crate) fn instance_size_class(&self, class: Gc<Class>) -> SizeClass {
        let fields = class.fields.get().unwrap_or_else(|| self.prepare_first_instance(class));
        let classes = self.heap.size_classes();
        classes.fitting(8 + 8 * usize::from(fields)).unwrap_or(classes.smallest())
    }

    #[cold]
    fn prepare_first_instance(&self, class: Gc<Class>) -> u8 {
        if !class.descends_from(self.class(KERNEL)) {
            // Its instances have no `nil?`.
            self.fast.nil_test.set(false);
        }
        // An exception is about to be given its message, backtrace and cause.
        let hidden = if class.descends_from(self.class(EXCEPTION)) { 3 } else { 0 };
        let members = self.members(class, |names, _| names.len()).unwrap_or(0);
        let fields = self.clamp_fields(hidden + members + self.count_initialized_variables(class));
        class.fields.set(Some(fields));
        fields
    }

    fn clamp_fields(&self, fields: usize) -> u8 {
        fields.min(MAX_FIELDS).min(self.heap.size_classes().largest_size() / 8 - 1) as u8
    }

    /// How many variables `initialize` and the ones that it reaches by `super` assign.
    fn count_initialized_variables(&self, class: Gc<Class>) -> usize {
        let mut names: Vec<&[u8]> = Vec::new();
        let mut next = self.find_method(class, known!("initialize"));
        while let Some(method) = next.take() {
            let Body::Ruby(func) = method.body.get() else { break };
            for insn in func.code().insns.iter() {
                match *insn {
                    Insn::SetIvar { site, .. } => names.push(&func.code().sites[site.0 as usize].name),
                    Insn::Super { .. } if next.is_none() => next = self.find_super(class, &method),
                    _ => {}
                }
            }
        }
        names.sort_unstable();
        names.dedup();
        names.len()
    }

    /// Gives later instances room for `fields`, since one has outgrown its slot.
    pub(crate) fn learn_instance_size(&self, class: Gc<Class>, fields: usize) {
        let fields = Some(self.clamp_fields(fields));
        // Plain `Object`s are too many and too unlike to learn from one of them.
        if fields > class.fields.get() && class.id != OBJECT {
            class.fields.set(fields);
            if class.tables.borrow().constructors.is_some() {
                self.forget_constructor_sites();
                class.tables.borrow_mut().constructors = None;
            }
        }
    }

    /// Runs `read` on the members of a Struct or Data class.
    pub(crate) fn members<R>(&self, class: Gc<Class>, read: impl Fn(&[Sym], MemberStyle) -> R) -> Option<R> {
        class
            .lineage()
            .find_map(|class| class.with_rare(|rare| rare.members.as_ref().map(|(names, style)| read(names, *style))))
    }
}
