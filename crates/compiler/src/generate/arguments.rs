//! Fills a call window with arguments and a block, and describes them in the call's site.

use ruby_prism::{ArgumentsNode, KeywordHashNode, Node};

use super::Generator;
use super::collection::CHUNK;
use super::variable::is_inert;
use crate::{Insn, Keywords, Reg, Site, Spread};

pub(super) fn argument_list<'a>(arguments: Option<ArgumentsNode<'a>>) -> Vec<Node<'a>> {
    arguments.map_or_else(Vec::new, |arguments| arguments.arguments().iter().collect())
}

/// Whether `argument` is exactly one positional argument.
pub(super) fn is_plain(argument: &Node<'_>) -> bool {
    !matches!(argument, Node::SplatNode { .. } | Node::KeywordHashNode { .. } | Node::ForwardingArgumentsNode { .. })
}

/// Whether evaluating `node` could change an array or hash that was splatted before it.
fn may_mutate(node: &Node<'_>) -> bool {
    let effect = |value: Option<Node<'_>>| value.is_some_and(|value| !is_inert(&value));
    dispatch!(node, {
        as_block_argument_node(block) => effect(block.expression()),
        as_keyword_hash_node(hash) => hash.elements().iter().any(|pair| may_mutate(&pair)),
        as_assoc_splat_node(splat) => effect(splat.value()),
        as_assoc_node(pair) => effect(Some(pair.key())) || effect(Some(pair.value())),
        _ => !is_inert(node),
    })
}

impl<'a> Generator<'a> {
    /// Evaluates a call's arguments, and then its block, into new temporaries.
    pub(super) fn push_arguments(&mut self, site: &mut Site, arguments: &[Node<'a>], block: Option<&Node<'a>>) {
        let block_mutates = block.is_some_and(may_mutate);
        match arguments.split_last() {
            Some((Node::ForwardingArgumentsNode { .. }, leading)) => {
                self.push_forwarded(site, leading);
                if block.is_none() {
                    let dst = self.temp();
                    self.emit(Insn::ForwardBlock { dst });
                    site.block = true;
                }
            }
            Some((last, leading)) if let Some(keywords) = last.as_keyword_hash_node() => {
                self.push_positional(site, leading, block_mutates || may_mutate(last));
                self.push_keywords(site, &keywords, block_mutates);
            }
            _ => self.push_positional(site, arguments, block_mutates),
        }
        self.push_block(site, block);
    }

    fn push_forwarded(&mut self, site: &mut Site, leading: &[Node<'a>]) {
        leading.iter().for_each(|argument| _ = self.push(argument));
        let (local, dst) = (self.local(b"...", 0), self.temp());
        self.read_local(local, dst);
        (site.positional, site.spread) = (leading.len() as u16, Spread::Forwarded);
    }

    fn push_positional(&mut self, site: &mut Site, arguments: &[Node<'a>], must_copy: bool) {
        let fixed = arguments.iter().take(CHUNK).take_while(|argument| argument.as_splat_node().is_none()).count();
        let (fixed, rest) = arguments.split_at(fixed);
        fixed.iter().for_each(|argument| _ = self.push(argument));
        site.positional = fixed.len() as u16;
        if rest.is_empty() {
            return;
        }
        let dst = self.temp();
        match rest {
            [only] if !must_copy && let Some(splat) = only.as_splat_node() => {
                let src = self.splat_operand(&splat, Some(dst));
                self.emit(Insn::Splat { dst, src });
            }
            _ => self.array(rest, dst),
        }
        self.free_above(dst);
        site.spread = Spread::Array;
    }

    fn push_keywords(&mut self, site: &mut Site, keywords: &KeywordHashNode<'a>, must_copy: bool) {
        let elements = keywords.elements();
        let mut names = Vec::new();
        for pair in elements.iter().take(CHUNK).map_while(|pair| pair.as_assoc_node()) {
            match pair
                .key()
                .as_symbol_node()
                .filter(|key| self.is_like_a_name(key))
                .map(|key| self.text(key.unescaped()))
            {
                Some(name) if !names.iter().any(|known: &crate::Text| **known == *name) => names.push(name),
                _ => break,
            }
        }
        if names.len() == elements.len() {
            elements.iter().filter_map(|pair| pair.as_assoc_node()).for_each(|pair| _ = self.push(&pair.value()));
            site.keywords = Keywords::Named(names.into());
            return;
        }
        let dst = self.temp();
        match elements.first().and_then(|first| first.as_assoc_splat_node()) {
            Some(splat) if elements.len() == 1 && !must_copy => {
                let src = self.double_splat_operand(&splat, Some(dst));
                self.copy(dst, src);
            }
            _ => self.hash(&elements, dst),
        }
        self.free_above(dst);
        site.keywords = Keywords::Hash;
    }

    pub(super) fn push_block(&mut self, site: &mut Site, block: Option<&Node<'a>>) {
        let Some(block) = block else { return };
        let dst = self.temp();
        site.block = true;
        if let Some(literal) = block.as_block_node() {
            self.at(block, |this| {
                let child = this.block(
                    &site.name,
                    &literal.location(),
                    &literal.locals(),
                    literal.parameters(),
                    literal.body(),
                );
                this.emit(Insn::MakeBlock { dst, child });
            });
        } else {
            self.pass_block(block.as_block_argument_node().and_then(|argument| argument.expression()), dst);
        }
    }

    /// `&expression`, or a bare `&`.
    fn pass_block(&mut self, expression: Option<Node<'a>>, dst: Reg) {
        let local = match &expression {
            Some(expression) => self.local_read_by(expression),
            None => Some(self.local(b"&", 0)),
        };
        let src = match (local, expression) {
            (Some(local), _) if !local.is_lazy_block => self.local_operand(local),
            (None, Some(expression)) => self.operand_in(&expression, Some(dst)),
            _ => return self.emit(Insn::ForwardBlock { dst }),
        };
        self.emit(Insn::ToBlock { dst, src });
        self.free_above(dst);
    }
}
