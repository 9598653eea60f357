//! Methods, and the tables that hold them. A built-in method is a static row until it is first looked up.

use std::cell::Cell;
use std::ptr;
use std::sync::Arc;

use inlay_compiler::{BlockParam, CallStyle, Code, KeywordRest, Placement, Rest};

use super::constants::Place;
use super::hierarchy::{Class, Classes, Visibility};
use super::library::{Intrinsic, MethodRow, Primitive, RowBody, RubyRow};
use super::native::{Leaf, NativeFn};
use super::refinements::active;
use crate::known;
use crate::object::{Func, Gc, Header, KeywordList, Kind, Layout, Obj};
use crate::value::{Allocator, ClassId, MODULE, Raw, Sym};

#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum Body {
    Ruby(Gc<Func>),
    Native(NativeFn),
    /// A native method that most calls can run with no frame.
    Leaf(&'static Leaf),
    /// An attribute's variable, and where a script defined it. The file is the empty name if none did.
    Reader(Sym, Place),
    Writer(Sym, Place),
    /// The Proc that `define_method` was given.
    Proc(Raw),
    Intrinsic(Intrinsic),
    /// Whatever the ancestors have, with this entry's visibility.
    Inherited,
    Undefined,
}

/// What a method is, apart from being an object.
#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub name: Sym,
    /// The name that it was defined under, which `super` looks for.
    pub original_name: Sym,
    /// The class whose table holds it.
    pub owner: ClassId,
    /// The ancestor that `super` goes on from: the owner, but for an alias of an inherited method.
    pub home: ClassId,
    /// Where a `def` in its body puts a method.
    pub definee: ClassId,
    pub visibility: Visibility,
    /// Which of the places of `home` among the ancestors it was found at, for a module that is there twice.
    pub occurrence: u8,
    /// The arity of a native or intrinsic.
    pub arity: i8,
    pub is_builtin: bool,
    pub primitive: Option<Primitive>,
    /// See [`MethodRow::identified`].
    pub identity: u32,
}

impl Definition {
    /// Whether a call in that style may reach it, whatever `self` is.
    #[inline]
    pub fn is_reachable_by(&self, style: CallStyle) -> bool {
        match self.visibility {
            Visibility::Public => true,
            Visibility::Internal => style == CallStyle::Internal,
            Visibility::Private | Visibility::Protected => style != CallStyle::Public,
        }
    }

    /// Whether a script's `send`, or its `public_send`, may call it.
    #[inline]
    pub fn is_reachable_by_send(&self, is_public: bool) -> bool {
        self.visibility == Visibility::Public || (!is_public && self.visibility != Visibility::Internal)
    }

    /// Whether it is one of Module's built-in methods, such as the `===` that asks for an object's class.
    #[inline]
    pub fn is_builtin_of_module(&self) -> bool {
        self.is_builtin && self.home == MODULE
    }

    pub fn new(name: Sym, owner: ClassId, visibility: Visibility) -> Definition {
        let (original_name, home, definee) = (name, owner, owner);
        Definition {
            name,
            original_name,
            owner,
            home,
            definee,
            visibility,
            occurrence: 0,
            arity: -1,
            is_builtin: false,
            primitive: None,
            identity: 0,
        }
    }
}

#[repr(C)]
pub(crate) struct Method {
    header: Cell<Header>,
    /// It changes only when compaction moves a Proc.
    pub body: Cell<Body>,
    pub definition: Definition,
}

// SAFETY: it is `repr(C)`, starts with the header, changes only through cells, and is its kind's only layout.
unsafe impl Layout for Method {
    const KIND: Kind = Kind::Method;
}

impl Method {
    /// Where a method in Ruby has its func: after the tag of its body.
    pub const FUNC: usize = std::mem::offset_of!(Method, body) + 8;
}

const _: () = assert!(size_of::<Method>() <= 64);

impl std::ops::Deref for Method {
    type Target = Definition;

    #[inline(always)]
    fn deref(&self) -> &Definition {
        &self.definition
    }
}

/// A word in a method table: a pointer to one of three things, told apart by its low bits.
#[derive(Clone, Copy)]
pub(crate) struct Entry(usize);

enum Unpacked {
    Method(Gc<Method>),
    Row(&'static MethodRow),
    Ruby(&'static RubyRow),
}

impl Entry {
    fn pack(entry: Unpacked) -> Entry {
        Entry(match entry {
            Unpacked::Method(method) => method.object().0.address(),
            Unpacked::Row(row) => ptr::from_ref(row).expose_provenance() | 1,
            Unpacked::Ruby(row) => ptr::from_ref(row).expose_provenance() | 2,
        })
    }

    fn unpack(self) -> Unpacked {
        let address = self.0 & !3;
        // SAFETY: `pack` made the word from an aligned pointer of the type that the low bits name.
        unsafe {
            match self.0 & 3 {
                1 => Unpacked::Row(&*ptr::with_exposed_provenance(address)),
                2 => Unpacked::Ruby(&*ptr::with_exposed_provenance(address)),
                _ => Unpacked::Method(Gc::assume(Obj(inlay_heap::Slot::from_address(address)))),
            }
        }
    }

    pub fn method(self) -> Option<Gc<Method>> {
        if let Unpacked::Method(method) = self.unpack() { Some(method) } else { None }
    }
}

impl From<Gc<Method>> for Entry {
    fn from(method: Gc<Method>) -> Entry {
        Entry::pack(Unpacked::Method(method))
    }
}

fn belongs(placement: Placement, on_singleton: bool) -> bool {
    placement == Placement::ModuleFunction
        || matches!(placement, Placement::Singleton | Placement::PrivateSingleton) == on_singleton
}

impl Classes {
    pub(crate) fn new_method(&self, definition: Definition, body: Body) -> Gc<Method> {
        let header = Cell::new(Header::internal(Kind::Method));
        self.allocate_lasting(Method { header, body: Cell::new(body), definition })
    }

    /// The entry for `name` in the class's own table, which may be one that undefines it.
    pub(crate) fn own_method(&self, class: Gc<Class>, name: Sym) -> Option<Gc<Method>> {
        self.fill_methods(class);
        let entry = class.tables.borrow().methods.get(name.0)?;
        let method = match entry.unpack() {
            Unpacked::Method(method) => return Some(method),
            Unpacked::Row(row) => self.method_from_row(class, name, row),
            Unpacked::Ruby(row) => self.method_from_ruby(class, row),
        };
        self.store_method(class, method);
        Some(method)
    }

    pub(crate) fn own_method_names(&self, class: Gc<Class>) -> Vec<Sym> {
        self.fill_methods(class);
        let mut names: Vec<Sym> = class.tables.borrow().methods.iter().map(|(id, _)| Sym(id)).collect();
        names.sort_unstable();
        names
    }

    /// Puts `method` in its owner's table, and clears what depended on the name.
    pub(crate) fn add_method(&self, method: Gc<Method>) {
        let class = self.class(method.owner);
        self.fill_methods(class);
        self.keep_original(class, method.name);
        self.store_method(class, method);
        self.method_changed(class, method.name);
    }

    /// As [`add_method`](Self::add_method), for a built-in one, which is made when it is first looked up.
    pub(crate) fn add_row(&self, class: Gc<Class>, name: Sym, row: &'static MethodRow) {
        if self.library.index.symbols.find(row.name.as_bytes()).is_none() {
            // Only a method keeps a name alive that is not built in.
            return self.add_method(self.method_from_row(class, name, row));
        }
        self.fill_methods(class);
        self.keep_original(class, name);
        class.tables.borrow_mut().methods.insert(name.0, Entry::pack(Unpacked::Row(row)));
        self.method_changed(class, name);
    }

    pub(crate) fn remove_method(&self, class: Gc<Class>, name: Sym) {
        self.fill_methods(class);
        self.keep_original(class, name);
        class.tables.borrow_mut().methods.remove(name.0);
        self.method_changed(class, name);
    }

    fn store_method(&self, class: Gc<Class>, method: Gc<Method>) {
        class.tables.borrow_mut().methods.insert(method.name.0, Entry::pack(Unpacked::Method(method)));
        self.touch(class.object());
    }

    #[inline]
    fn fill_methods(&self, class: Gc<Class>) {
        if class.lacks_builtin_methods.get() {
            self.fill_builtin_methods(class);
        }
    }

    #[cold]
    fn fill_builtin_methods(&self, class: Gc<Class>) {
        class.lacks_builtin_methods.set(false);
        let subject = class.attached().and_then(Raw::cast::<Class>).unwrap_or(class);
        let Some(class_row) = self.builtin_row(subject.id) else { return };
        let methods = &mut class.tables.borrow_mut().methods;
        if class.is_singleton() && class_row.allocator == Some(Allocator::None) {
            static NO_NEW: MethodRow = MethodRow::undefined("new");
            methods.insert(known!("new").0, Entry::pack(Unpacked::Row(&NO_NEW)));
        }
        let is_here = |placement| belongs(placement, class.is_singleton());
        let native = self.library.methods_of(subject.id).filter(|(_, row)| is_here(row.placement));
        let bodies = self.library.ruby.bodies.iter().filter(|(name, _)| *name == class_row.name);
        let ruby = bodies.flat_map(|(_, rows)| *rows).filter(|row| is_here(row.placement));
        // They are gathered first, so that the table is made once, at its final size.
        let mut entries = Vec::new();
        native.for_each(|(name, row)| entries.push((name.0, Entry::pack(Unpacked::Row(row)))));
        ruby.for_each(|row| entries.push((row.name.0, Entry::pack(Unpacked::Ruby(row)))));
        methods.extend(entries);
    }

    fn builtin_definition(&self, class: Gc<Class>, name: Sym, placement: Placement) -> Definition {
        let text = self.symbols.name(name);
        let visibility = match placement {
            _ if text.starts_with(b"__") && !text.ends_with(b"__") => Visibility::Internal,
            Placement::Private | Placement::PrivateSingleton => Visibility::Private,
            Placement::ModuleFunction if !class.is_singleton() => Visibility::Private,
            _ if !class.is_singleton() && is_always_private(name) => Visibility::Private,
            _ => Visibility::Public,
        };
        // A loop that stands in for `each` goes by that name in backtraces.
        let original_name = if text.starts_with(b"__each_for_") { known!("each") } else { name };
        Definition { is_builtin: true, original_name, ..Definition::new(name, class.id, visibility) }
    }

    pub(crate) fn method_from_row(&self, class: Gc<Class>, name: Sym, row: &MethodRow) -> Gc<Method> {
        let body = match row.body {
            RowBody::Native(function) => Body::Native(function),
            RowBody::Leaf(leaf) => Body::Leaf(leaf),
            RowBody::Intrinsic(intrinsic) => Body::Intrinsic(intrinsic),
            RowBody::Undefined => Body::Undefined,
        };
        self.new_method(
            Definition {
                arity: row.arity,
                identity: row.identity,
                primitive: row.primitive,
                ..self.builtin_definition(class, name, row.placement)
            },
            body,
        )
    }

    fn method_from_ruby(&self, class: Gc<Class>, row: &RubyRow) -> Gc<Method> {
        let subject = class.attached().unwrap_or(class.value());
        let func = self.static_func(self.library.ruby.code(row), self.hidden_array(&[subject]).value());
        self.new_method(self.builtin_definition(class, row.name, row.placement), Body::Ruby(func))
    }
}

/// Whether Ruby makes an instance method of this name private however it is defined.
pub(crate) fn is_always_private(name: Sym) -> bool {
    let names = [known!("initialize"), known!("initialize_copy"), known!("initialize_clone"), known!("initialize_dup")];
    names.contains(&name) || name == known!("respond_to_missing?")
}

impl Classes {
    pub(crate) fn new_func(&self, code: &Code, unit: Option<Arc<Code>>, nesting: Raw) -> Gc<Func> {
        let params = &code.params;
        let is_plain = (params.optional, params.rest, params.post, params.keyword_rest)
            == (0, Rest::None, 0, KeywordRest::None)
            && params.keywords.is_empty()
            && params.block != BlockParam::Eager;
        self.allocate_lasting(Func {
            header: Cell::new(Header::internal(Kind::Func)),
            entry: Cell::new(std::ptr::null()),
            sites: Cell::new(std::ptr::null()),
            slots: Cell::new(std::ptr::null()),
            code: code.into(),
            unit,
            nesting: Cell::new(nesting),
            registers: code.registers,
            plain_arity: if is_plain { params.required } else { Func::NOT_PLAIN },
            parameters: params.registers() as u16 - 1,
            keywords: Cell::new(KeywordList::NONE),
            profile: Cell::new(std::ptr::null()),
            is_builtin: code.builtin,
            is_refined: self.has_refinements() && active(nesting).next().is_some(),
            flags_keywords: Cell::new(false),
            machine_entry: Cell::new(0),
            heat: Cell::new(i32::MAX),
            is_captured: Cell::new(false),
            is_left_interpreted: Cell::new(false),
        })
    }

    pub(crate) fn static_func(&self, code: &'static Code, nesting: Raw) -> Gc<Func> {
        self.new_func(code, None, nesting)
    }
}
