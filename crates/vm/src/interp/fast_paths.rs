//! Whether the fast instructions may still stand in for the core methods.
//!
//! Each switch is a value that its instructions' type checks already compare with, so honouring redefinition costs
//! them nothing. An instruction that has stood down is an ordinary call through its site.

use crate::internal::*;

pub(crate) struct FastPaths {
    /// The tag bit of small integers, or zero.
    pub integer_tag: Cell<u64>,
    /// The tag of inline floats, or a pattern that no two bits equal.
    pub float_tag: Cell<u64>,
    /// The id of each class, or one that no class has.
    pub array: Cell<ClassId>,
    pub hash: Cell<ClassId>,
    pub string: Cell<ClassId>,
    /// The same for Array, as long as it has the built-in `each`.
    pub iterable_array: Cell<ClassId>,
    /// Whether `nil`, `true`, `false` and symbols still compare by identity.
    pub identity: Cell<bool>,
    /// Whether every object still has the built-in `!`, `nil?` and `block_given?`.
    pub not: Cell<bool>,
    pub nil_test: Cell<bool>,
    pub block_test: Cell<bool>,
    /// Whether strings have the built-in `freeze`, and integers and floats the built-in `<=>`.
    pub string_freeze: Cell<bool>,
    pub number_order: Cell<bool>,
    /// Why `method_missing` was last called, for the message of the built-in one.
    pub last_missing: Cell<super::Missing>,
    /// The operators that some refinement of a core class or module has.
    refined: RefCell<Vec<(ClassId, Sym)>>,
}

const NO_CLASS: ClassId = ClassId(u32::MAX);

#[rustfmt::skip]
const NUMERIC_NAMES: &[Sym] = &[
    known!("+"), known!("-"), known!("*"), known!("/"), known!("%"), known!("<"), known!("<="), known!(">"),
    known!(">="), known!("=="), known!("!="), known!("==="),
];
const BIT_NAMES: &[Sym] = &[known!("&"), known!("|"), known!("^"), known!("<<"), known!(">>")];
const EQUALITY_NAMES: &[Sym] = &[known!("=="), known!("!="), known!("===")];
const INDEX_NAMES: &[Sym] = &[known!("[]"), known!("[]="), known!("size"), known!("length")];
const APPEND_NAMES: &[Sym] = &[known!("<<"), known!("+")];
const OTHER_NAMES: &[Sym] = &[known!("to_s"), known!("default"), known!("freeze"), known!("<=>"), known!("each")];

impl Default for FastPaths {
    fn default() -> Self {
        FastPaths {
            integer_tag: Cell::new(1),
            float_tag: Cell::new(2),
            array: Cell::new(ARRAY),
            hash: Cell::new(HASH),
            string: Cell::new(STRING),
            iterable_array: Cell::new(ARRAY),
            identity: Cell::new(true),
            not: Cell::new(true),
            nil_test: Cell::new(true),
            block_test: Cell::new(true),
            string_freeze: Cell::new(true),
            number_order: Cell::new(true),
            last_missing: Cell::default(),
            refined: RefCell::default(),
        }
    }
}

impl Vm {
    /// Stands fast paths down, or up again, after `name` has changed in `class`.
    pub(crate) fn review_fast_paths(&self, class: Gc<Class>, name: Sym) {
        let fast = &self.fast;
        fast.not.update(|intact| intact && name != known!("!"));
        fast.nil_test.update(|intact| intact && name != known!("nil?"));
        fast.block_test.update(|intact| intact && name != known!("block_given?"));
        if ![NUMERIC_NAMES, BIT_NAMES, INDEX_NAMES, OTHER_NAMES].iter().any(|names| names.contains(&name)) {
            return;
        }
        let is_core = |class: &Gc<Class>| (class.id.0 as usize) < CORE_CLASS_COUNT;
        let target = self.refined_by(class).filter(is_core);
        fast.refined.borrow_mut().extend(target.map(|target| (target.id, name)));
        if !(is_core(&class) || class.mixed_in.get() || target.is_some()) {
            return;
        }
        let is_refined = |class: Gc<Class>, name: Sym| {
            fast.refined.borrow().iter().any(|&(id, refined)| refined == name && class.descends_from(self.class(id)))
        };
        let intact = |class: ClassId, groups: &[&[Sym]]| {
            let is_builtin =
                |&name: &Sym| self.is_builtin(self.class(class), name) && !is_refined(self.class(class), name);
            groups.iter().all(|names| names.iter().all(is_builtin))
        };
        let id_if = |class: ClassId, groups: &[&[Sym]]| if intact(class, groups) { class } else { NO_CLASS };
        let printing: &[Sym] = &[known!("to_s")];
        fast.integer_tag.set(intact(INTEGER, &[NUMERIC_NAMES, BIT_NAMES, printing]).into());
        fast.float_tag.set(if intact(FLOAT, &[NUMERIC_NAMES]) { 2 } else { 4 });
        fast.array.set(id_if(ARRAY, &[INDEX_NAMES, APPEND_NAMES]));
        fast.hash.set(id_if(HASH, &[INDEX_NAMES, &[known!("default")]]));
        fast.string.set(id_if(STRING, &[INDEX_NAMES, APPEND_NAMES, EQUALITY_NAMES]));
        fast.iterable_array.set(id_if(ARRAY, &[&[known!("each")]]));
        fast.string_freeze.set(intact(STRING, &[&[known!("freeze")]]));
        fast.number_order.set([INTEGER, FLOAT].into_iter().all(|class| intact(class, &[&[known!("<=>")]])));
        let specials = [NIL_CLASS, TRUE_CLASS, FALSE_CLASS, SYMBOL];
        fast.identity.set(specials.into_iter().all(|class| intact(class, &[EQUALITY_NAMES, printing])));
    }
}
