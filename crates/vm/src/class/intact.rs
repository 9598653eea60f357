//! Whether an instruction may still stand in for a built-in method.
//!
//! Each has a word that the instruction's type check already compares with, so honouring redefinition costs it
//! nothing. An instruction that has stood down is an ordinary call through its site.

use std::cell::{Cell, RefCell};

use super::assumptions::Subject;
use super::hierarchy::{Class, Classes};
use crate::known;
use crate::object::{Gc, Obj};
use crate::value::{
    ARRAY, CORE_CLASS_COUNT, ClassId, FALSE_CLASS, FLOAT, HASH, INTEGER, NIL_CLASS, Raw, STRING, SYMBOL, Sym,
    TRUE_CLASS, Value,
};

/// What the word of a built-in is while it is not intact: no tag has this bit, and no class this id.
const BROKEN: u32 = 1 << 31;
const INTEGER_TAG: u32 = 1;
const FLOAT_TAG: u32 = 2;
const SPECIALS: &[ClassId] = &[NIL_CLASS, TRUE_CLASS, FALSE_CLASS, SYMBOL];
const EVERY_CLASS: &[ClassId] = &[];

struct Row {
    id: Builtin,
    classes: &'static [ClassId],
    names: &'static [Sym],
    word: u32,
}

macro_rules! builtins {
    ($($id:ident: $classes:expr, $($name:literal)+, $word:expr;)*) => {
        /// Something that the VM does itself while some classes have their own methods of some names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Builtin { $($id),* }

        const ROWS: &[Row] = &[$(Row { id: Builtin::$id, classes: $classes, names: &[$(known!($name)),+], word: $word }),*];
    };
}

builtins! {
    IntegerAdd: &[INTEGER], "+", INTEGER_TAG;
    IntegerSub: &[INTEGER], "-", INTEGER_TAG;
    IntegerMul: &[INTEGER], "*", INTEGER_TAG;
    IntegerDiv: &[INTEGER], "/", INTEGER_TAG;
    IntegerMod: &[INTEGER], "%", INTEGER_TAG;
    IntegerAnd: &[INTEGER], "&", INTEGER_TAG;
    IntegerOr: &[INTEGER], "|", INTEGER_TAG;
    IntegerXor: &[INTEGER], "^", INTEGER_TAG;
    IntegerShiftLeft: &[INTEGER], "<<", INTEGER_TAG;
    IntegerShiftRight: &[INTEGER], ">>", INTEGER_TAG;
    IntegerLess: &[INTEGER], "<", INTEGER_TAG;
    IntegerLessOrEqual: &[INTEGER], "<=", INTEGER_TAG;
    IntegerGreater: &[INTEGER], ">", INTEGER_TAG;
    IntegerGreaterOrEqual: &[INTEGER], ">=", INTEGER_TAG;
    IntegerEquality: &[INTEGER], "==" "!=" "===", INTEGER_TAG;
    IntegerText: &[INTEGER], "to_s", INTEGER_TAG;
    FloatAdd: &[FLOAT], "+", FLOAT_TAG;
    FloatSub: &[FLOAT], "-", FLOAT_TAG;
    FloatMul: &[FLOAT], "*", FLOAT_TAG;
    FloatDiv: &[FLOAT], "/", FLOAT_TAG;
    FloatOrder: &[FLOAT], "<" "<=" ">" ">=", FLOAT_TAG;
    FloatEquality: &[FLOAT], "==" "!=" "===", FLOAT_TAG;
    NumberComparison: &[INTEGER, FLOAT], "<=>", 0;
    SpecialEquality: SPECIALS, "==" "!=" "===", 0;
    SpecialText: SPECIALS, "to_s", 0;
    ArrayIndex: &[ARRAY], "[]", ARRAY.0;
    ArraySetIndex: &[ARRAY], "[]=", ARRAY.0;
    ArraySize: &[ARRAY], "size" "length", ARRAY.0;
    ArrayAppend: &[ARRAY], "<<", ARRAY.0;
    ArrayEach: &[ARRAY], "each", ARRAY.0;
    HashIndex: &[HASH], "[]" "default", HASH.0;
    HashSetIndex: &[HASH], "[]=", HASH.0;
    HashSize: &[HASH], "size" "length", HASH.0;
    StringIndex: &[STRING], "[]", STRING.0;
    StringSetIndex: &[STRING], "[]=", STRING.0;
    StringSize: &[STRING], "size" "length", STRING.0;
    StringAppend: &[STRING], "<<", STRING.0;
    StringAdd: &[STRING], "+", STRING.0;
    StringEquality: &[STRING], "==" "!=" "===", STRING.0;
    StringFreeze: &[STRING], "freeze", STRING.0;
    SymbolToProc: &[SYMBOL], "to_proc", 0;
    Not: EVERY_CLASS, "!", 0;
    NilTest: EVERY_CLASS, "nil?", 0;
    BlockTest: EVERY_CLASS, "block_given?", 0;
    NoRefinements: EVERY_CLASS, "", 0;
}

/// No row has a name with a higher id.
const LAST_NAME: Sym = known!("to_proc");

#[derive(Clone)]
pub(crate) struct Intact {
    words: [Cell<u32>; ROWS.len()],
    /// The methods that some refinement of a core class or module has.
    refined: RefCell<Vec<(ClassId, Sym)>>,
    /// The names that any refinement has. Calls of the others cost no more for there being refinements.
    refined_names: RefCell<foldhash::HashSet<Sym>>,
}

impl Default for Intact {
    fn default() -> Self {
        debug_assert!(ROWS.iter().flat_map(|row| row.names).all(|&name| name <= LAST_NAME));
        let (refined, refined_names) = Default::default();
        Intact { words: std::array::from_fn(|index| Cell::new(ROWS[index].word)), refined, refined_names }
    }
}

impl Intact {
    #[inline(always)]
    fn word(&self, builtin: Builtin) -> u32 {
        self.words[builtin as usize].get()
    }

    #[inline(always)]
    pub fn has(&self, builtin: Builtin) -> bool {
        self.word(builtin) != BROKEN
    }

    /// Whether one of Integer's applies to both values. The last `& 1` lets the compiler drop the test of an operand
    /// that is known to be an integer.
    #[inline(always)]
    pub fn for_integers(&self, builtin: Builtin, left: Raw, right: Raw) -> bool {
        (left.bits() & right.bits()) as u32 & self.word(builtin) & 1 != 0
    }

    /// Whether one of Float's applies to both values, and they are inline.
    #[inline(always)]
    pub fn for_floats(&self, builtin: Builtin, left: Raw, right: Raw) -> bool {
        left.bits() as u32 & 3 == self.word(builtin) && right.bits() as u32 & 3 == FLOAT_TAG
    }

    /// The object, if one of Array's, Hash's or String's applies to it.
    #[inline(always)]
    pub fn for_object(&self, builtin: Builtin, value: Value<'_>) -> Option<Obj> {
        value.object().filter(|object| object.class_id().0 == self.word(builtin))
    }
}

impl Classes {
    pub(crate) fn set_intact(&self, builtin: Builtin, is_intact: bool) {
        self.intact.words[builtin as usize].set(if is_intact { ROWS[builtin as usize].word } else { BROKEN });
        self.review_units(Subject::Builtin(builtin));
    }

    /// Whether any refinement has been made.
    #[inline]
    pub(crate) fn has_refinements(&self) -> bool {
        !self.intact.has(Builtin::NoRefinements)
    }

    /// Whether some refinement has had a method of this name.
    #[inline]
    pub(crate) fn may_be_refined(&self, name: Sym) -> bool {
        self.has_refinements() && self.intact.refined_names.borrow().contains(&name)
    }

    /// Stands instructions down, or up again, after `name` has changed in `class`.
    pub(crate) fn review_builtins(&self, class: Gc<Class>, name: Sym) {
        if self.is_refinement(class) {
            self.intact.refined_names.borrow_mut().insert(name);
        }
        if name > LAST_NAME {
            return;
        }
        let is_core = |class: &Gc<Class>| (class.id.0 as usize) < CORE_CLASS_COUNT;
        let target = self.refined_by(class).filter(is_core);
        let may_matter = is_core(&class) || class.mixed_in.get() || target.is_some();
        self.intact.refined.borrow_mut().extend(target.map(|target| (target.id, name)));
        for row in ROWS.iter().filter(|row| row.names.contains(&name)) {
            if row.classes.is_empty() {
                self.set_intact(row.id, false);
            } else if may_matter {
                let has_all = |&class| row.names.iter().all(|&name| self.is_unrefined_builtin(class, name));
                self.set_intact(row.id, row.classes.iter().all(has_all));
            }
        }
    }

    fn is_unrefined_builtin(&self, class: ClassId, name: Sym) -> bool {
        let (class, refined) = (self.class(class), self.intact.refined.borrow());
        let is_refined = refined.iter().any(|&(id, other)| other == name && class.descends_from(self.class(id)));
        self.is_builtin(class, name) && !is_refined
    }
}
