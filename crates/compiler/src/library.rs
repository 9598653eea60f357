//! Compiles the core library's Ruby to rows of methods, so that no class body has to run.

use ruby_prism::{DefNode, Node};

use crate::generate::Generator;
use crate::report::Problem;
use crate::{Code, Encodings, List, Role, Source, SourceEncoding, Switches, SyntaxError, Text, parse};

/// The methods that one `class` or `module` body of the core library's Ruby defines.
#[derive(Debug)]
pub struct LibraryClass {
    /// The full name, such as `Enumerator::Lazy`.
    pub name: Text,
    pub methods: List<LibraryMethod>,
}

#[derive(Debug)]
pub struct LibraryMethod {
    /// The name of `code` first, then its aliases.
    pub names: List<Text>,
    pub placement: Placement,
    pub code: Code,
}

/// Where a built-in method goes, and who may call it. A name that starts with `__` and does not end with it is
/// internal wherever it goes: only the core library and the compiler's own calls can see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Public,
    Private,
    Singleton,
    PrivateSingleton,
    /// Both private and on the singleton.
    ModuleFunction,
}

/// Compiles a file of `class` and `module` bodies that hold only `def`, `alias` and changes of visibility.
///
/// In these methods `@name` is the hidden variable `%name`, a call of `__name` is internal, a bare `raise` calls
/// `__raise`, and `__len`, `__at` and `__push` are single instructions. Other calls have [`CallStyle::Core`], but for
/// `__send__(:name, ...)`, which is an ordinary call of `name`.
///
/// [`CallStyle::Core`]: crate::CallStyle::Core
pub fn compile_library(text: &[u8], file: &str) -> Result<Vec<LibraryClass>, SyntaxError> {
    let source = Source { text, file, line: 1, encoding: SourceEncoding::Utf8, role: Role::Required };
    parse::with_tree(&source, Switches::default(), Encodings::BASIC, |program, _| {
        let mut library = Library { generator: Generator::new(&source, Encodings::BASIC, true), classes: Vec::new() };
        program.statements().body().iter().try_for_each(|node| library.class(&node, b""))?;
        Ok(library.classes)
    })
}

struct Library<'a> {
    generator: Generator<'a>,
    classes: Vec<LibraryClass>,
}

struct Row {
    names: Vec<Text>,
    placement: Placement,
    code: Code,
}

impl<'a> Library<'a> {
    fn class(&mut self, node: &Node<'a>, prefix: &[u8]) -> Result<(), Problem> {
        let (path, body) = match (node.as_class_node(), node.as_module_node()) {
            (Some(class), _) if class.superclass().is_none() => (class.constant_path(), class.body()),
            (_, Some(module)) => (module.constant_path(), module.body()),
            _ => return Err(Problem::at(&node.location(), "expected a module, or a class with no superclass")),
        };
        let name = [prefix, path.location().as_slice()].concat();
        let (mut rows, mut placement) = (Vec::new(), Placement::Public);
        let statements = body.and_then(|body| body.as_statements_node());
        for statement in statements.iter().flat_map(|statements| statements.body().iter()) {
            if matches!(statement, Node::ClassNode { .. } | Node::ModuleNode { .. }) {
                self.class(&statement, &[&name, &b"::"[..]].concat())?;
            } else {
                self.statement(&statement, &mut rows, &mut placement)?;
            }
        }
        let method = |Row { names, placement, code }| LibraryMethod { names: names.into(), placement, code };
        let methods: Vec<_> = rows.into_iter().map(method).collect();
        self.classes.push(LibraryClass { name: name.into(), methods: methods.into() });
        Ok(())
    }

    fn statement(&mut self, node: &Node<'a>, rows: &mut Vec<Row>, current: &mut Placement) -> Result<(), Problem> {
        let unexpected = || Problem::at(&node.location(), "expected a def, an alias of one above, or a visibility");
        if let Some(def) = node.as_def_node() {
            rows.push(self.method(&def, if def.receiver().is_some() { Placement::Public } else { *current })?);
        } else if let Some(alias) = node.as_alias_method_node() {
            let name = |node: Node<'_>| node.as_symbol_node().map(|symbol| symbol.unescaped().to_vec());
            let (new, old) = name(alias.new_name()).zip(name(alias.old_name())).ok_or_else(unexpected)?;
            let row = rows.iter_mut().rfind(|row| row.names.iter().any(|name| **name == *old));
            row.ok_or_else(unexpected)?.names.push(new.into());
        } else {
            let call = node.as_call_node().ok_or_else(unexpected)?;
            let placement = match call.name().as_slice() {
                b"public" => Placement::Public,
                b"private" | b"private_class_method" => Placement::Private,
                b"module_function" => Placement::ModuleFunction,
                _ => return Err(unexpected()),
            };
            match call.arguments().and_then(|arguments| arguments.arguments().first()) {
                Some(argument) => rows.push(self.method(&argument.as_def_node().ok_or_else(unexpected)?, placement)?),
                None => *current = placement,
            }
        }
        Ok(())
    }

    fn method(&mut self, def: &DefNode<'a>, placement: Placement) -> Result<Row, Problem> {
        let placement = match (def.receiver(), placement) {
            (None, placement) => placement,
            (Some(_), Placement::Private) => Placement::PrivateSingleton,
            (Some(_), _) => Placement::Singleton,
        };
        let always_private = matches!(
            def.name().as_slice(),
            b"initialize" | b"initialize_copy" | b"initialize_dup" | b"initialize_clone" | b"respond_to_missing?"
        );
        let placement = if always_private && placement == Placement::Public { Placement::Private } else { placement };
        let code = self.generator.library_method(def)?;
        Ok(Row { names: vec![code.name.clone()], placement, code })
    }
}
