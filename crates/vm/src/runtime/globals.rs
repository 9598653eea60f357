//! Global variables, and the two that are really a method's own: `$~` and `$_`.

use inlay_compiler::Reg;
use inlay_sparse::Table;

use super::vm::Vm;
use crate::class::{Cx, GlobalRow, Result};
use crate::code::{Flags, Scope};
use crate::known;
use crate::object::{Obj, Symbols};
use crate::value::{Raw, Sym, Value};

#[derive(Clone)]
struct Global {
    /// Absent until it is assigned or made.
    value: Raw,
    row: Option<&'static GlobalRow>,
    is_aliased: bool,
    /// The name under which the core library is told of each assignment.
    traced_as: Option<Sym>,
}

#[derive(Clone, Default)]
pub(crate) struct Globals {
    /// Several names share an index after `alias`.
    indices: Table<u32>,
    globals: Vec<Global>,
    free: Vec<u32>,
}

impl Globals {
    pub fn values(&mut self) -> impl Iterator<Item = &mut Raw> {
        self.globals.iter_mut().map(|global| &mut global.value)
    }

    /// The value of a variable that is assigned and has no hooks.
    #[inline]
    pub fn plain(&mut self, index: usize) -> Option<&mut Raw> {
        let Global { value, row, traced_as, .. } = self.globals.get_mut(index)?;
        (row.is_none() && traced_as.is_none() && !value.is_absent()).then_some(value)
    }

    pub fn names(&self) -> impl Iterator<Item = Sym> {
        self.indices.iter().map(|(id, _)| Sym(id))
    }

    fn add(&mut self, row: Option<&'static GlobalRow>) -> usize {
        let global = Global { value: Raw::ABSENT, row, is_aliased: false, traced_as: None };
        let Some(index) = self.free.pop() else {
            self.globals.push(global);
            return self.globals.len() - 1;
        };
        self.globals[index as usize] = global;
        index as usize
    }

    /// Forgets the variables that have only been read, by code that is now dead, and keeps the names of the rest.
    pub fn purge(&mut self, symbols: &Symbols) {
        self.indices.retain(|name, &mut index| {
            let Global { value, row, is_aliased, .. } = self.globals[index as usize];
            let stays = !value.is_absent() || row.is_some() || is_aliased || symbols.is_marked(Sym(name));
            if stays {
                symbols.mark(Sym(name))
            } else {
                self.free.push(index)
            }
            stays
        });
    }
}

/// Which of a method's two hidden locals.
#[derive(Clone, Copy)]
enum Special {
    Match,
    Line,
}

/// Where a hidden local is kept. The block of a fiber or thread has its own, or threads would mix up their matches.
enum Home<'a> {
    Local(&'a Scope, Reg),
    Fiber(Obj, Sym),
}

static OWN_ROWS: [GlobalRow; 3] = [
    GlobalRow::new("$!").computed(|cx| Ok(cx.current_exception())).read_only(),
    GlobalRow::new("$~").computed(|cx| Ok(cx.last_match())).on_assignment(assign_match),
    GlobalRow::new("$_").computed(|cx| Ok(cx.last_line())).on_assignment(assign_line),
];

fn assign_match<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Value<'s>> {
    if !value.is_nil() && (value.as_record().is_none() || cx.class_name(value) != "MatchData") {
        return Err(cx.type_error(format!("wrong argument type {} (expected MatchData)", cx.class_name(value))));
    }
    cx.set_last_match(value);
    Ok(Value::NIL)
}

fn assign_line<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Value<'s>> {
    cx.set_last_line(value);
    Ok(Value::NIL)
}

impl Vm {
    fn global_rows(&self) -> impl Iterator<Item = &'static GlobalRow> + use<> {
        OWN_ROWS.iter().chain(self.library.topics().flat_map(|topic| topic.globals))
    }

    pub(crate) fn global_index(&self, name: Sym) -> usize {
        if let Some(index) = self.globals.borrow().indices.get(name.0) {
            return index as usize;
        }
        let text = self.symbols.name(name);
        let row = self.global_rows().find(|row| row.name.as_bytes() == text);
        let original = row.and_then(|row| row.alias_of).map(|original| self.library.index.symbols.get(original));
        let index = original.map(|original| self.global_index(original));
        let table = &mut *self.globals.borrow_mut();
        let index = index.unwrap_or_else(|| table.add(row));
        table.indices.insert(name.0, index as u32);
        index
    }

    pub(crate) fn alias_global(&self, new: Sym, old: Sym) {
        let index = self.global_index(old);
        self.globals.borrow_mut().indices.insert(new.0, index as u32);
        self.globals.borrow_mut().globals[index].is_aliased = true;
        self.binding_changed(new);
    }

    pub(crate) fn is_global_defined(&self, name: Sym) -> bool {
        let index = self.global_index(name);
        let global = &self.globals.borrow().globals[index];
        global.row.is_some() || !global.value.is_absent()
    }

    /// Where the nearest script keeps one of its hidden locals, if it can read them.
    #[inline]
    fn special<'a>(&self, which: Special) -> Option<Home<'a>> {
        if self.stack.is_caller_blind() {
            return None;
        }
        let frame =
            self.stack.scoped_caller().filter(|frame| frame.is_script()).or_else(|| self.stack.script_frame())?;
        let (scope, first) = frame.holder_of_specials()?;
        if let Some(fiber) = self.fibers.running().filter(|_| self.is_shared_with_creator(scope)) {
            return Some(Home::Fiber(fiber.object(), [known!("$~"), known!("$_")][which as usize]));
        }
        Some(Home::Local(scope, Reg(first.0 + which as u16)))
    }

    /// Whether `scope` is around the block that the running fiber began with.
    #[cold]
    fn is_shared_with_creator(&self, scope: &Scope) -> bool {
        let first =
            self.stack.frames().filter(|frame| frame.is_script()).last().filter(|frame| frame.has(Flags::BLOCK));
        first.and_then(|frame| frame.holder_of_specials()).is_some_and(|(holder, _)| std::ptr::eq(holder, scope))
    }
}

impl<'s> Cx<'s> {
    pub fn global(&mut self, name: Sym) -> Result<Value<'s>> {
        self.read_global(self.vm().global_index(name))
    }

    pub fn set_global<'v>(&mut self, name: Sym, value: impl Into<Value<'v>>) -> Result<()> {
        self.write_global(self.vm().global_index(name), name, value.into())
    }

    /// Sets a global with no check and no hook, even a read-only one.
    pub fn store_global<'v>(&mut self, name: Sym, value: impl Into<Value<'v>>) {
        let index = self.vm().global_index(name);
        self.vm().globals.borrow_mut().globals[index].value = value.into().raw();
    }

    /// The names of the built-in globals and of those that have been used.
    pub fn global_names(&self) -> Vec<Sym> {
        let built_in = self.vm().global_rows().map(|row| self.vm().library.index.symbols.get(row.name));
        let mut names: Vec<Sym> = built_in.chain(self.vm().globals.borrow().names()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    pub(crate) fn read_global(&mut self, index: usize) -> Result<Value<'s>> {
        let Global { value, row, .. } = self.vm().globals.borrow().globals[index];
        match (row.and_then(|row| row.get), row.and_then(|row| row.initial)) {
            (Some(get), _) => get(self),
            _ if !value.is_absent() => Ok(self.keep(value)),
            (_, Some(make)) => {
                make(self).inspect(|made| self.vm().globals.borrow_mut().globals[index].value = made.raw())
            }
            _ => Ok(Value::NIL),
        }
    }

    pub(crate) fn write_global(&mut self, index: usize, name: Sym, value: Value<'_>) -> Result<()> {
        let (row, mut value) = (self.vm().globals.borrow().globals[index].row, self.keep(value));
        if row.is_some_and(|row| row.read_only) {
            return Err(self.name_error(format!("{} is a read-only variable", self.sym_text(name)), Value::NIL, name));
        }
        if let Some(set) = row.and_then(|row| row.set) {
            value = set(self, value)?;
        }
        self.vm().globals.borrow_mut().globals[index].value = value.raw();
        let Some(traced_as) = self.vm().globals.borrow().globals[index].traced_as else { return Ok(()) };
        self.call(self.main(), known!("__run_tracers"), &[traced_as.into(), value]).map(drop)
    }

    /// The name under which a global's assignments are traced, which its aliases share.
    pub fn traced_name(&self, name: Sym) -> Option<Sym> {
        let index = self.vm().global_index(name);
        self.vm().globals.borrow().globals[index].traced_as
    }

    /// Has each assignment to a global call `__run_tracers(name, value)`, or no longer. The caller keeps `name` alive.
    pub fn set_traced(&mut self, name: Sym, is_traced: bool) {
        let index = self.vm().global_index(name);
        self.vm().globals.borrow_mut().globals[index].traced_as = is_traced.then_some(name);
    }

    /// Whether the calling script can read `$~`. If not, a match need not be recorded.
    #[inline]
    pub fn wants_last_match(&self) -> bool {
        self.vm().special(Special::Match).is_some()
    }

    /// `$~`
    pub fn last_match(&self) -> Value<'s> {
        self.special(Special::Match)
    }

    pub fn set_last_match<'v>(&self, value: impl Into<Value<'v>>) {
        self.set_special(Special::Match, value.into());
    }

    /// `$_`
    pub fn last_line(&self) -> Value<'s> {
        self.special(Special::Line)
    }

    pub fn set_last_line<'v>(&self, value: impl Into<Value<'v>>) {
        self.set_special(Special::Line, value.into());
    }

    fn special(&self, which: Special) -> Value<'s> {
        match self.vm().special(which) {
            Some(Home::Local(scope, register)) => self.keep(scope.get(register)),
            Some(Home::Fiber(fiber, name)) => self.ivar(fiber.value(), name),
            None => Value::NIL,
        }
    }

    fn set_special(&self, which: Special, value: Value<'_>) {
        match self.vm().special(which) {
            Some(Home::Local(scope, register)) => self.vm().store_variable(scope, register, value.raw()),
            Some(Home::Fiber(fiber, name)) => self.vm().store_ivar(fiber, name, value.raw()),
            None => {}
        }
    }
}
