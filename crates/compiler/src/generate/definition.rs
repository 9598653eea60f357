//! Everything that has a body of its own: programs, methods, blocks, classes and modules.

use ruby_prism::{ConstantList, DefNode, ForNode, Location, Node, PostExecutionNode, ProgramNode, StatementsNode};

use super::params::Prologue;
use super::scan::Facts;
use super::{Dest, Generator, SELF};
use crate::report::Problem;
use crate::{CallStyle, ChildId, Code, CodeKind, Insn, Point, Reg, Role, Site, StopKind};

fn names<'a>(locals: &ConstantList<'a>) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    locals.iter().map(|name| name.as_slice())
}

impl<'a> Generator<'a> {
    pub fn program(mut self, program: &ProgramNode<'a>) -> Result<(Code, Vec<Point>), Problem> {
        let (kind, name) = match self.role {
            Role::Main => (CodeKind::File, crate::code::MAIN),
            Role::Required | Role::Opaque => (CodeKind::File, "<top (required)>"),
            Role::Eval(_) => (CodeKind::Eval, ""),
        };
        self.open(kind, name.as_bytes(), Facts::of([&program.as_node()]));
        self.declare_locals(names(&program.locals()));
        let statements = program.statements().body();
        let is_begin = |node: &Node<'a>| node.as_pre_execution_node().is_some();
        let hoisted = begin_blocks(&program.statements()).into_iter();
        self.sequence(hoisted.chain(statements.iter().filter(|node| !is_begin(node))), Dest::Return);
        let code = self.close();
        self.problem.map_or(Ok((code, self.points)), Err)
    }

    pub fn library_method(&mut self, def: &DefNode<'a>) -> Result<Code, Problem> {
        self.locate(&def.location());
        self.method_body(def);
        let code = self.close();
        self.problem.take().map_or(Ok(code), Err)
    }

    /// Compiles `node` if it defines something.
    pub(super) fn definition(&mut self, node: &Node<'a>, dst: Reg) -> bool {
        dispatch!(node, {
            as_def_node(def) => self.def(&def, dst),
            as_class_node(class) => {
                let (scope, name) = (self.definition_scope(&class.constant_path()), class.name().as_slice());
                let inherits = class.superclass().map(|superclass| self.push(&superclass)).is_some();
                let site = self.name_site(name);
                self.emit(Insn::OpenClass { dst: scope, scope, inherits, site });
                self.module_body(node, &[b"<class:", name, b">"].concat(), &class.locals(), class.body(), dst, scope);
            },
            as_module_node(module) => {
                let (scope, name) = (self.definition_scope(&module.constant_path()), module.name().as_slice());
                let site = self.name_site(name);
                self.emit(Insn::OpenModule { dst: scope, scope, site });
                self.module_body(node, &[b"<module:", name, b">"].concat(), &module.locals(), module.body(), dst, scope);
            },
            as_singleton_class_node(class) => {
                let base = self.push(&class.expression());
                self.emit(Insn::OpenSingleton { dst: base, src: base });
                self.module_body(node, crate::code::SINGLETON_BODY, &class.locals(), class.body(), dst, base);
            },
            _ => return self.declaration(node, dst),
        });
        true
    }

    /// The statements of this topic whose value is `nil`.
    fn declaration(&mut self, node: &Node<'a>, dst: Reg) -> bool {
        dispatch!(node, {
            as_alias_method_node(alias) => {
                let (new, old) = (self.push(&alias.new_name()), self.push(&alias.old_name()));
                self.emit(Insn::Alias { new, old });
            },
            as_alias_global_variable_node(alias) => {
                let new = self.symbol_temp(alias.new_name().location().as_slice());
                let old = self.symbol_temp(alias.old_name().location().as_slice());
                self.emit(Insn::AliasGlobal { new, old });
            },
            as_undef_node(undef) => {
                let name = self.temp();
                for symbol in &undef.names() {
                    self.compile_into(&symbol, name);
                    self.emit(Insn::Undef { name });
                }
            },
            as_post_execution_node(node) => self.end_block(&node),
            _ => return false,
        });
        self.emit(Insn::LoadNil { dst });
        true
    }

    fn def(&mut self, def: &DefNode<'a>, dst: Reg) {
        let target = def.receiver().map(|receiver| self.operand(&receiver));
        self.method_body(def);
        let child = self.close_child(&def.location());
        self.emit(match target {
            Some(target) => Insn::DefineSingletonMethod { dst, target, child },
            None => Insn::DefineMethod { dst, child },
        });
    }

    /// Opens and compiles a method, and leaves it to be closed.
    fn method_body(&mut self, def: &DefNode<'a>) {
        let (parameters, body) = (def.parameters().map(|parameters| parameters.as_node()), def.body());
        self.open(CodeKind::Method, def.name().as_slice(), Facts::of(parameters.iter().chain(&body)));
        let prologue = self.declare_parameters(parameters.as_ref());
        self.declare_locals(names(&def.locals()));
        self.run_prologue(prologue);
        self.stop(StopKind::Enter, self.body.line);
        self.count_calls("def", &def.location(), def.name().as_slice());
        // What follows the `=` of an endless method is no statement, and so no line.
        let statements = body.as_ref().filter(|_| def.equal_loc().is_some()).and_then(Node::as_statements_node);
        self.compile_or_nil(statements.and_then(|only| only.body().first()).or(body), Dest::Return);
    }

    /// A block that is given to the method named `taker`, or with no name a lambda.
    pub(super) fn block(
        &mut self,
        taker: &[u8],
        place: &Location<'a>,
        locals: &ConstantList<'a>,
        parameters: Option<Node<'a>>,
        body: Option<Node<'a>>,
    ) -> ChildId {
        self.open(CodeKind::Block, b"", Facts::of(parameters.iter().chain(&body)));
        let prologue = self.declare_parameters(parameters.as_ref());
        self.declare_locals(names(locals));
        self.count_calls("block", place, taker);
        self.finish_block(place, prologue, body)
    }

    fn finish_block(&mut self, place: &Location<'a>, prologue: Prologue<'a>, body: Option<Node<'a>>) -> ChildId {
        self.run_prologue(prologue);
        self.stop(StopKind::Enter, self.body.line);
        self.body.restart = Some(self.here());
        self.compile_or_nil(body, Dest::Return);
        self.close_child(place)
    }

    /// Passes a block whose variables are those of the scope around it, as the only argument of `site`.
    fn send_transparent_block(
        &mut self,
        site: Site,
        place: &Location<'a>,
        index: Option<Node<'a>>,
        body: Option<StatementsNode<'a>>,
        dst: Reg,
        base: Reg,
    ) {
        let body = body.map(|body| body.as_node());
        self.open(CodeKind::Block, b"", Facts::of(&body));
        self.body.is_transparent = true;
        let prologue = index.map(|index| self.declare_loop_variables(index)).unwrap_or_default();
        let child = self.finish_block(place, prologue, body);
        let block = self.temp();
        self.emit(Insn::MakeBlock { dst: block, child });
        self.send(Site { block: true, ..site }, dst, base, base);
    }

    pub(super) fn for_loop(&mut self, node: &ForNode<'a>, dst: Reg) {
        let base = self.push(&node.collection());
        let site = self.plain_site(b"each", CallStyle::Public, 0);
        self.send_transparent_block(site, &node.location(), Some(node.index()), node.statements(), dst, base);
    }

    /// `END { }`, which is registered the first time it is reached.
    fn end_block(&mut self, node: &PostExecutionNode<'a>) {
        let base = self.temp();
        self.once(base, |this| {
            this.copy(base, SELF);
            let site = this.plain_site(b"__at_exit", CallStyle::Internal, 0);
            this.send_transparent_block(site, &node.location(), None, node.statements(), base, base);
        });
    }

    /// A new temporary with the module that `class path` defines its constant in.
    fn definition_scope(&mut self, path: &Node<'a>) -> Reg {
        let dst = self.temp();
        match path.as_constant_path_node().map(|path| path.parent()) {
            Some(Some(parent)) => self.compile_into(&parent, dst),
            Some(None) => self.emit(Insn::LoadObjectClass { dst }),
            None => self.emit(Insn::LoadLexicalModule { dst }),
        }
        dst
    }

    fn module_body(
        &mut self,
        node: &Node<'a>,
        label: &[u8],
        locals: &ConstantList<'a>,
        body: Option<Node<'a>>,
        dst: Reg,
        base: Reg,
    ) {
        self.open(CodeKind::Module, label, Facts::of(&body));
        self.declare_locals(names(locals));
        self.stop(StopKind::Enter, self.body.line);
        self.compile_or_nil(body, Dest::Return);
        let child = self.close_child(&node.location());
        self.emit(Insn::RunBody { dst, base, child });
    }
}

/// The bodies of the `BEGIN` blocks, which `-n` puts inside its loop, in the order that they run.
fn begin_blocks<'a>(statements: &StatementsNode<'a>) -> Vec<Node<'a>> {
    let mut bodies = Vec::new();
    for node in statements.body().iter() {
        if let Some(body) = node.as_pre_execution_node().and_then(|begin| begin.statements()) {
            bodies.extend(begin_blocks(&body));
            bodies.push(body.as_node());
        } else if let Some(body) = node.as_while_node().and_then(|repeated| repeated.statements()) {
            bodies.extend(begin_blocks(&body));
        }
    }
    bodies
}
