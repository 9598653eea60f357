//! The size of slot that the plain objects of each class get.

use inlay_compiler::Insn;
use inlay_heap::SizeClass;

use super::constructor::Constructor;
use super::hierarchy::{Class, Classes, MemberStyle};
use super::intact::Builtin;
use super::method::Body;
use crate::known;
use crate::object::{Gc, MAX_FIELDS};
use crate::value::{EXCEPTION, KERNEL, OBJECT, Sym};

impl Classes {
    #[inline]
    pub(crate) fn instance_size_class(&self, class: Gc<Class>) -> SizeClass {
        let fields = match class.fields.get() {
            Class::UNKNOWN_FIELDS => self.prepare_first_instance(class),
            fields => fields,
        };
        let classes = self.heap.size_classes();
        classes.fitting(8 + 8 * usize::from(fields)).unwrap_or(classes.smallest())
    }

    #[cold]
    fn prepare_first_instance(&self, class: Gc<Class>) -> u8 {
        if !class.descends_from(self.class(KERNEL)) {
            // Its instances have no `nil?`.
            self.set_intact(Builtin::NilTest, false);
        }
        // An exception is about to be given its message, backtrace and cause.
        let hidden = if class.descends_from(self.class(EXCEPTION)) { 3 } else { 0 };
        let members = self.members(class, |names, _| names.len()).unwrap_or(0);
        let fields = self.clamp_fields(hidden + members + self.count_initialized_variables(class));
        class.fields.set(fields);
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
        let (fields, known) = (self.clamp_fields(fields), class.fields.get());
        // Plain `Object`s are too many and too unlike to learn from one of them.
        if (fields > known || known == Class::UNKNOWN_FIELDS) && class.id != OBJECT {
            class.fields.set(fields);
            class.tables.borrow().constructors().for_each(Constructor::expire);
        }
    }

    /// Runs `read` on the members of a Struct or Data class.
    pub(crate) fn members<R>(&self, class: Gc<Class>, read: impl Fn(&[Sym], MemberStyle) -> R) -> Option<R> {
        class
            .lineage()
            .find_map(|class| class.with_rare(|rare| rare.members.as_ref().map(|(names, style)| read(names, *style))))
    }
}
