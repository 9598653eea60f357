//! Looks through a body and its blocks for what must be known before its code is generated.

use std::ops::Range;

use foldhash::HashSet;
use ruby_prism::{self as prism, ConstantId, Location, Node, Visit};

use crate::stack;

/// Ruby's own globals that have nothing to do with `$~` or `$_`.
#[rustfmt::skip]
const OTHER_GLOBALS: [&[u8]; 27] = [
    b"$stdin", b"$stdout", b"$stderr", b"$VERBOSE", b"$DEBUG", b"$LOAD_PATH", b"$LOADED_FEATURES", b"$PROGRAM_NAME",
    b"$FILENAME", b"$!", b"$@", b"$?", b"$$", b"$0", b"$*", b"$:", b"$\"", b"$/", b"$\\", b"$,", b"$;", b"$.", b"$<", b"$>",
    b"$-w", b"$-v", b"$-d",
];

#[derive(Default)]
pub(super) struct Facts<'a> {
    pub is_too_deep: bool,
    pub reads_last_match: bool,
    pub flip_flops: usize,
    /// Whether it names `binding` or `eval`, through which any local may be assigned.
    pub evaluates: bool,
    /// Whether it gives another name to a method that reaches its caller's locals or match.
    pub aliases_reflection: bool,
    pub has_blocks: bool,
    /// Whether one of its blocks assigns a variable from outside that block.
    pub blocks_assign: bool,
    pub assigned: HashSet<&'a [u8]>,
    /// The source offset of each assignment to a local, in order.
    assignments: Vec<u32>,
    /// The same for each bare name that is a call, and so could be an alias of `binding`.
    bare_calls: Vec<u32>,
}

impl<'a> Facts<'a> {
    pub fn of<'n>(parts: impl IntoIterator<Item = &'n Node<'a>>) -> Self
    where
        'a: 'n,
    {
        let mut scan = Scan { facts: Facts::default(), blocks: 0, loops: 0 };
        parts.into_iter().for_each(|part| scan.visit(part));
        scan.facts.assignments.sort_unstable();
        scan.facts.bare_calls.sort_unstable();
        scan.facts
    }

    /// Whether a local is assigned anywhere in this range of the source.
    pub fn assigns_within(&self, span: Range<u32>) -> bool {
        any_within(&self.assignments, span)
    }

    pub fn has_bare_call_within(&self, span: Range<u32>) -> bool {
        any_within(&self.bare_calls, span)
    }
}

fn evaluates(method: &[u8]) -> bool {
    matches!(method, b"eval" | b"binding" | b"instance_eval" | b"class_eval" | b"module_eval")
}

fn reads_last_match(method: &[u8]) -> bool {
    method == b"last_match" || evaluates(method)
}

fn any_within(offsets: &[u32], span: Range<u32>) -> bool {
    let first = offsets.partition_point(|&offset| offset < span.start);
    offsets.get(first).is_some_and(|offset| span.contains(offset))
}

struct Scan<'a> {
    facts: Facts<'a>,
    /// How many blocks, and how many `for` loops, the walk is inside.
    blocks: u32,
    loops: u32,
}

impl<'a> Scan<'a> {
    fn assignment(&mut self, name: &ConstantId<'a>, depth: u32, location: &Location<'a>) {
        self.facts.assigned.insert(name.as_slice());
        self.facts.assignments.push(location.start());
        self.facts.blocks_assign |= self.blocks + self.loops > 0 && depth >= self.blocks;
    }

    fn method_name(&mut self, name: &[u8]) {
        self.facts.evaluates |= evaluates(name);
        self.facts.reads_last_match |= reads_last_match(name);
    }

    fn alias(&mut self, original: Option<Node<'a>>) {
        let original = original.and_then(|original| original.as_symbol_node());
        self.facts.aliases_reflection |= original.is_some_and(|original| reads_last_match(original.unescaped()));
    }

    fn call(&mut self, node: &prism::CallNode<'a>) {
        let name = node.name().as_slice();
        // These use `$_` without naming it: the first with no arguments, and the others as `-n` defines them.
        self.facts.reads_last_match |= (name == b"print" && node.arguments().is_none())
            || (matches!(name, b"sub" | b"gsub" | b"chomp" | b"chop") && node.receiver().is_none());
        self.method_name(name);
        if name == b"alias_method" {
            self.alias(node.arguments().and_then(|arguments| arguments.arguments().iter().last()));
        }
        if node.is_variable_call() {
            self.facts.bare_calls.push(node.location().start());
        }
    }

    fn global(&mut self, name: &ConstantId<'a>) {
        // A global that Ruby does not define may be an alias of `$~`, `$_` or a part of the match.
        self.facts.reads_last_match |= !OTHER_GLOBALS.contains(&name.as_slice());
    }

    fn descend(&mut self, walk: impl FnOnce(&mut Self)) {
        if stack::is_low() { self.facts.is_too_deep = true } else { walk(self) }
    }

    fn block(&mut self, walk: impl FnOnce(&mut Self)) {
        self.facts.has_blocks = true;
        self.blocks += 1;
        self.descend(walk);
        self.blocks -= 1;
    }

    /// A heredoc's text lies outside its node's range, so an assignment in it is also noted at its opening.
    fn heredoc(&mut self, location: &Location<'a>, walk: impl FnOnce(&mut Self)) {
        let before = self.facts.assignments.len();
        self.descend(walk);
        if self.facts.assignments.len() > before {
            self.facts.assignments.push(location.start());
        }
    }

    fn visit_each(&mut self, nodes: impl IntoIterator<Item = Node<'a>>) {
        nodes.into_iter().for_each(|node| self.visit(&node));
    }
}

/// Visitor methods that run `$note` and then walk the children, unless the stack is low.
macro_rules! noting {
    (|$scan:ident, $node:ident| $note:expr; $($visit:ident: $type:ident),* $(,)?) => {
        $(fn $visit(&mut self, $node: &prism::$type<'a>) {
            let $scan = self;
            $note;
            $scan.descend(|scan| prism::$visit(scan, $node));
        })*
    };
}

impl<'a> Visit<'a> for Scan<'a> {
    // These nest without limit, or are the usual ways to nest.
    noting! { |scan, node| {};
        visit_and_node: AndNode, visit_or_node: OrNode, visit_if_node: IfNode, visit_unless_node: UnlessNode,
        visit_while_node: WhileNode, visit_until_node: UntilNode, visit_rescue_node: RescueNode,
        visit_rescue_modifier_node: RescueModifierNode, visit_constant_path_node: ConstantPathNode,
        visit_multi_target_node: MultiTargetNode, visit_alternation_pattern_node: AlternationPatternNode,
        visit_capture_pattern_node: CapturePatternNode, visit_array_node: ArrayNode, visit_hash_node: HashNode,
        visit_statements_node: StatementsNode,
    }
    noting! { |scan, node| scan.assignment(&node.name(), node.depth(), &node.location());
        visit_local_variable_write_node: LocalVariableWriteNode,
        visit_local_variable_target_node: LocalVariableTargetNode,
        visit_local_variable_and_write_node: LocalVariableAndWriteNode,
        visit_local_variable_or_write_node: LocalVariableOrWriteNode,
        visit_local_variable_operator_write_node: LocalVariableOperatorWriteNode,
    }
    noting! { |scan, node| scan.global(&node.name());
        visit_global_variable_read_node: GlobalVariableReadNode,
        visit_global_variable_write_node: GlobalVariableWriteNode,
        visit_global_variable_target_node: GlobalVariableTargetNode,
        visit_global_variable_and_write_node: GlobalVariableAndWriteNode,
        visit_global_variable_or_write_node: GlobalVariableOrWriteNode,
        visit_global_variable_operator_write_node: GlobalVariableOperatorWriteNode,
    }
    noting! { |scan, node| scan.facts.reads_last_match = true;
        visit_back_reference_read_node: BackReferenceReadNode,
        visit_numbered_reference_read_node: NumberedReferenceReadNode,
        visit_match_write_node: MatchWriteNode, visit_match_last_line_node: MatchLastLineNode,
        visit_interpolated_match_last_line_node: InterpolatedMatchLastLineNode,
    }
    noting! { |scan, node| scan.call(node); visit_call_node: CallNode }
    noting! { |scan, node| scan.method_name(node.unescaped()); visit_symbol_node: SymbolNode }
    noting! { |scan, node| scan.alias(Some(node.old_name())); visit_alias_method_node: AliasMethodNode }
    noting! { |scan, node| scan.facts.flip_flops += 1; visit_flip_flop_node: FlipFlopNode }

    fn visit_block_node(&mut self, node: &prism::BlockNode<'a>) {
        self.block(|scan| prism::visit_block_node(scan, node));
    }

    fn visit_lambda_node(&mut self, node: &prism::LambdaNode<'a>) {
        self.block(|scan| prism::visit_lambda_node(scan, node));
    }

    fn visit_for_node(&mut self, node: &prism::ForNode<'a>) {
        self.facts.has_blocks = true;
        self.loops += 1;
        prism::visit_for_node(self, node);
        self.loops -= 1;
    }

    fn visit_interpolated_string_node(&mut self, node: &prism::InterpolatedStringNode<'a>) {
        self.heredoc(&node.location(), |scan| prism::visit_interpolated_string_node(scan, node));
    }

    fn visit_interpolated_x_string_node(&mut self, node: &prism::InterpolatedXStringNode<'a>) {
        self.heredoc(&node.location(), |scan| prism::visit_interpolated_x_string_node(scan, node));
    }

    // The bodies of these have locals of their own.

    fn visit_def_node(&mut self, node: &prism::DefNode<'a>) {
        self.visit_each(node.receiver());
    }

    fn visit_class_node(&mut self, node: &prism::ClassNode<'a>) {
        self.visit_each([node.constant_path()].into_iter().chain(node.superclass()));
    }

    fn visit_module_node(&mut self, node: &prism::ModuleNode<'a>) {
        self.visit(&node.constant_path());
    }

    fn visit_singleton_class_node(&mut self, node: &prism::SingletonClassNode<'a>) {
        self.visit(&node.expression());
    }
}
