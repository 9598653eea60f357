//! Parameter lists: their registers, and the code that runs before the body.

use ruby_prism::{ConstantId, Node, ParametersNode};

use super::Generator;
use crate::{BlockParam, CodeKind, Insn, KeywordRest, Reg, Rest};

const NUMBERED: [&[u8]; 9] = [b"_1", b"_2", b"_3", b"_4", b"_5", b"_6", b"_7", b"_8", b"_9"];

/// What is left to do for the parameters once the other locals are cleared.
#[derive(Default)]
pub(super) struct Prologue<'a> {
    defaults: Vec<(Reg, Node<'a>)>,
    /// Hidden parameters, each with the target that it is assigned to.
    targets: Vec<(Reg, Node<'a>)>,
}

fn name_or<'a>(name: Option<ConstantId<'a>>, anonymous: &'static [u8]) -> &'a [u8] {
    name.map_or(anonymous, |name| name.as_slice())
}

impl<'a> Generator<'a> {
    /// Declares the parameters of a method, block or lambda.
    pub(super) fn declare_parameters(&mut self, node: Option<&Node<'a>>) -> Prologue<'a> {
        let mut prologue = Prologue::default();
        let Some(node) = node else { return prologue };
        dispatch!(node, {
            as_parameters_node(list) => self.declare_list(&list, &mut prologue),
            as_block_parameters_node(block) => if let Some(list) = block.parameters() {
                self.declare_list(&list, &mut prologue);
            },
            as_numbered_parameters_node(numbered) => {
                NUMBERED.iter().take(numbered.maximum().into()).for_each(|name| _ = self.declare(name));
                self.body.params.required = numbered.maximum().into();
            },
            _ => {
                self.declare(crate::IT);
                self.body.params.required = 1;
            },
        });
        prologue
    }

    /// Declares the parameters of a `for` body, which assign to its variables.
    pub(super) fn declare_loop_variables(&mut self, index: Node<'a>) -> Prologue<'a> {
        let mut prologue = Prologue::default();
        let Some(several) = index.as_multi_target_node() else {
            self.body.params.required = self.declare_required([index], &mut prologue);
            return prologue;
        };
        self.body.params.required = self.declare_required(&several.lefts(), &mut prologue);
        match several.rest() {
            Some(splat @ Node::SplatNode { .. }) => {
                self.declare_required([splat], &mut prologue);
                self.body.params.rest = Rest::Array;
            }
            _ if several.lefts().len() == 1 => self.body.params.rest = Rest::TrailingComma,
            _ => {}
        }
        self.body.params.post = self.declare_required(&several.rights(), &mut prologue);
        prologue
    }

    fn declare_list(&mut self, list: &ParametersNode<'a>, prologue: &mut Prologue<'a>) {
        self.body.params.required = self.declare_required(&list.requireds(), prologue);
        for optional in list.optionals().iter().filter_map(|node| node.as_optional_parameter_node()) {
            prologue.defaults.push((self.declare(optional.name().as_slice()), optional.value()));
        }
        self.body.params.optional = list.optionals().len() as u16;
        if let Some(rest) = list.rest() {
            let named = rest.as_rest_parameter_node().map(|rest| self.declare(name_or(rest.name(), b"*")));
            self.body.params.rest = if named.is_some() { Rest::Array } else { Rest::TrailingComma };
        }
        self.body.params.post = self.declare_required(&list.posts(), prologue);
        self.declare_keywords(list, prologue);
        if let Some(block) = list.block().and_then(|block| block.as_block_parameter_node()) {
            let name = name_or(block.name(), b"&");
            let (reg, facts) = (self.declare(name), &self.body.facts);
            let is_lazy = self.body.kind == CodeKind::Method && !facts.evaluates && !facts.assigned.contains(name);
            self.body.params.block = if is_lazy { BlockParam::Lazy } else { BlockParam::Eager };
            self.body.lazy_block = is_lazy.then_some(reg);
        }
    }

    fn declare_required(&mut self, nodes: impl IntoIterator<Item = Node<'a>>, prologue: &mut Prologue<'a>) -> u16 {
        let first = self.body.locals.len();
        for node in nodes {
            match node.as_required_parameter_node() {
                Some(parameter) => _ = self.declare(parameter.name().as_slice()),
                None => prologue.targets.push((self.declare(b""), node)),
            }
        }
        (self.body.locals.len() - first) as u16
    }

    fn declare_keywords(&mut self, list: &ParametersNode<'a>, prologue: &mut Prologue<'a>) {
        let mut required = Vec::new();
        for keyword in &list.keywords() {
            required.push(keyword.as_required_keyword_parameter_node().is_some());
            dispatch!(keyword, {
                as_required_keyword_parameter_node(keyword) => _ = self.declare(keyword.name().as_slice()),
                as_optional_keyword_parameter_node(keyword) => {
                    prologue.defaults.push((self.declare(keyword.name().as_slice()), keyword.value()));
                },
                _ => self.fail("unexpected keyword parameter"),
            });
        }
        self.body.params.keywords = required.into();
        let Some(rest) = list.keyword_rest() else { return };
        dispatch!(rest, {
            as_keyword_rest_parameter_node(rest) => {
                self.declare(name_or(rest.name(), b"**"));
                self.body.params.keyword_rest = KeywordRest::Hash;
            },
            as_forwarding_parameter_node(_) => {
                self.declare(b"...");
                self.body.params.rest = Rest::Forwarded;
            },
            _ => self.body.params.keyword_rest = KeywordRest::Forbidden,
        });
    }

    pub(super) fn run_prologue(&mut self, prologue: Prologue<'a>) {
        let end = prologue.defaults.last().map_or(0, |(last, _)| last.0.saturating_add(1));
        for (param, default) in prologue.defaults {
            self.body.awaiting_defaults = param.0.saturating_add(1)..end;
            let given = self.label();
            self.emit_jump(given, |offset| Insn::BranchGiven { param, offset });
            if default.as_nil_node().is_none() {
                self.compile_into(&default, param);
            }
            self.bind(given);
        }
        for (param, target) in prologue.targets {
            self.assign_to(&target, param);
        }
    }
}
