//! What can be assigned to. A place's receiver and index are evaluated once, before the value.

use ruby_prism::{ArgumentsNode, ConstantId, Node, NodeList};

use super::arguments::{argument_list, is_plain};
use super::collection::CHUNK;
use super::variable::Local;
use super::{Generator, SELF};
use crate::{CallStyle, Insn, Reg, Spread};

pub(super) enum Place<'a> {
    Local(Local),
    Ivar(&'a [u8]),
    Global(&'a [u8]),
    ClassVar(&'a [u8]),
    Constant(&'a [u8]),
    ScopedConstant(Reg, &'a [u8]),
    Attribute {
        receiver: Receiver,
        reader: &'a [u8],
        writer: &'a [u8],
    },
    Element {
        receiver: Receiver,
        index: Index,
    },
    Several(Targets<'a>),
    /// A bare `*`.
    Nowhere,
}

#[derive(Clone, Copy)]
pub(super) struct Receiver {
    pub reg: Reg,
    pub style: CallStyle,
    /// `&.`
    pub is_safe: bool,
}

pub(super) enum Index {
    Fixed(Vec<Reg>),
    /// An array of the arguments.
    Spread(Reg),
}

/// The left side of a multiple assignment.
pub(super) struct Targets<'a> {
    /// In order, with the splat among them.
    pub places: Vec<Place<'a>>,
    pub splat: Option<usize>,
}

impl<'a> Generator<'a> {
    pub(super) fn local_place(&mut self, name: &ConstantId<'a>, depth: u32) -> Place<'a> {
        Place::Local(self.local(name.as_slice(), depth))
    }

    /// Here and below, `is_at_risk` says that locals may be assigned before the place is used.
    pub(super) fn receiver(
        &mut self,
        node: Option<Node<'a>>,
        name: &[u8],
        is_safe: bool,
        is_at_risk: bool,
    ) -> Receiver {
        let style = self.style(node.as_ref(), name);
        Receiver { reg: node.map_or(SELF, |node| self.held_operand(&node, None, is_at_risk)), style, is_safe }
    }

    pub(super) fn element_place(
        &mut self,
        receiver: Option<Node<'a>>,
        index: &[Node<'a>],
        is_at_risk: bool,
    ) -> Place<'a> {
        let is_risky = |this: &Self, later: &[Node<'a>]| is_at_risk || later.iter().any(|node| this.may_assign(node));
        let receiver = self.receiver(receiver, b"[]", false, is_risky(self, index));
        Place::Element { receiver, index: self.index(index, is_risky) }
    }

    pub(super) fn index(&mut self, nodes: &[Node<'a>], is_risky: impl Fn(&Self, &[Node<'a>]) -> bool) -> Index {
        if nodes.len() < CHUNK && nodes.iter().all(is_plain) {
            let hold = |(at, node)| self.held_operand(node, None, is_risky(self, &nodes[at + 1..]));
            return Index::Fixed(nodes.iter().enumerate().map(hold).collect());
        }
        let array = self.temp();
        self.array(nodes, array);
        Index::Spread(array)
    }

    pub(super) fn indexed_place(
        &mut self,
        receiver: Option<Node<'a>>,
        arguments: Option<ArgumentsNode<'a>>,
        is_at_risk: bool,
    ) -> Place<'a> {
        self.element_place(receiver, &argument_list(arguments), is_at_risk)
    }

    pub(super) fn scoped_place(
        &mut self,
        parent: Option<Node<'a>>,
        name: Option<ConstantId<'a>>,
        is_at_risk: bool,
    ) -> Place<'a> {
        Place::ScopedConstant(self.constant_scope(parent, None, is_at_risk), name.map_or(b"", |name| name.as_slice()))
    }

    /// The place for a target of a multiple assignment, `rescue`, `for`, pattern or destructuring parameter.
    fn target_place(&mut self, node: &Node<'a>, is_at_risk: bool) -> Place<'a> {
        if crate::stack::is_low() {
            self.fail("nesting too deep");
            return Place::Nowhere;
        }
        dispatch!(node, {
            as_local_variable_target_node(target) => self.local_place(&target.name(), target.depth()),
            as_required_parameter_node(parameter) => self.local_place(&parameter.name(), 0),
            as_instance_variable_target_node(target) => Place::Ivar(target.name().as_slice()),
            as_global_variable_target_node(target) => Place::Global(target.name().as_slice()),
            as_class_variable_target_node(target) => Place::ClassVar(target.name().as_slice()),
            as_constant_target_node(target) => Place::Constant(target.name().as_slice()),
            as_constant_path_target_node(target) => self.scoped_place(target.parent(), target.name(), is_at_risk),
            as_call_target_node(target) => {
                let writer = target.name().as_slice();
                let receiver = self.receiver(Some(target.receiver()), writer, target.is_safe_navigation(), is_at_risk);
                Place::Attribute { receiver, reader: b"", writer }
            },
            as_index_target_node(target) => self.indexed_place(Some(target.receiver()), target.arguments(), is_at_risk),
            as_multi_target_node(targets) => {
                Place::Several(self.targets(&targets.lefts(), targets.rest(), &targets.rights(), is_at_risk))
            },
            as_splat_node(splat) => {
                splat.expression().map_or(Place::Nowhere, |target| self.target_place(&target, is_at_risk))
            },
            _ => Place::Nowhere,
        })
    }

    pub(super) fn targets(
        &mut self,
        lefts: &NodeList<'a>,
        rest: Option<Node<'a>>,
        rights: &NodeList<'a>,
        is_at_risk: bool,
    ) -> Targets<'a> {
        let rest = rest.filter(|rest| rest.as_implicit_rest_node().is_none());
        let splat = rest.is_some().then_some(lefts.len());
        let nodes = lefts.iter().chain(rest).chain(rights);
        Targets { places: nodes.map(|node| self.target_place(&node, is_at_risk)).collect(), splat }
    }

    /// Evaluates the target `node` and stores `src` there.
    pub(super) fn assign_to(&mut self, node: &Node<'a>, src: Reg) {
        self.at(node, |this| {
            let place = this.target_place(node, true);
            this.store_unless_skipped(&place, src);
        });
    }

    pub(super) fn load(&mut self, place: &Place<'a>, dst: Reg) {
        let insn = match *place {
            Place::Local(local) => return self.read_local(local, dst),
            Place::Ivar(name) => Insn::GetIvar { dst, site: self.ivar_site(name) },
            Place::Global(name) => Insn::GetGlobal { dst, site: self.name_site(name) },
            Place::ClassVar(name) => Insn::GetClassVar { dst, site: self.name_site(name) },
            Place::Constant(name) => Insn::GetConst { dst, site: self.name_site(name) },
            Place::ScopedConstant(scope, name) => Insn::GetScopedConst { dst, scope, site: self.name_site(name) },
            Place::Attribute { receiver, reader, .. } => {
                return self.send_registers(dst, receiver.reg, reader, receiver.style, &[]);
            }
            Place::Element { receiver, ref index } => return self.load_element(receiver, index, dst),
            Place::Several(_) | Place::Nowhere => Insn::LoadNil { dst },
        };
        self.emit(insn);
    }

    fn load_element(&mut self, Receiver { reg, style, .. }: Receiver, index: &Index, dst: Reg) {
        match index {
            Index::Fixed(keys) if let [right] = keys[..] => {
                let site = self.call_site(b"[]", style, 1);
                self.emit(Insn::Index { dst, left: reg, right, site });
            }
            Index::Fixed(keys) => self.send_registers(dst, reg, b"[]", style, keys),
            Index::Spread(array) => {
                let base = self.temp();
                self.push_copies(&[*array]);
                let site = crate::Site { spread: Spread::Array, ..self.plain_site(b"[]", style, 0) };
                self.send(site, dst, base, reg);
            }
        }
    }

    /// Stores `src`, which keeps its value. The caller has dealt with `&.`.
    pub(super) fn store(&mut self, place: &Place<'a>, src: Reg) {
        let top = self.body.top;
        match *place {
            Place::Local(local) => self.write_local(local, src),
            Place::Ivar(name) => {
                let site = self.ivar_site(name);
                self.emit(Insn::SetIvar { src, site });
            }
            Place::Global(name) => self.emit_named(name, |site| Insn::SetGlobal { src, site }),
            Place::ClassVar(name) => self.emit_named(name, |site| Insn::SetClassVar { src, site }),
            Place::Constant(name) => {
                let scope = self.temp();
                self.emit(Insn::LoadLexicalModule { dst: scope });
                self.emit_named(name, |site| Insn::SetConst { src, scope, site });
            }
            Place::ScopedConstant(scope, name) => self.emit_named(name, |site| Insn::SetConst { src, scope, site }),
            Place::Attribute { receiver, writer, .. } => self.call_writer(receiver, writer, &[src]),
            Place::Element { receiver, ref index } => self.store_element(receiver, index, src),
            Place::Several(ref targets) => self.destructure(targets, src),
            Place::Nowhere => {}
        }
        self.body.top = top;
    }

    pub(super) fn store_unless_skipped(&mut self, place: &Place<'a>, src: Reg) {
        let Place::Attribute { receiver: Receiver { reg, is_safe: true, .. }, .. } = *place else {
            return self.store(place, src);
        };
        let skip = self.label();
        self.jump_if_nil(reg, true, skip);
        self.store(place, src);
        self.bind(skip);
    }

    fn call_writer(&mut self, receiver: Receiver, name: &[u8], arguments: &[Reg]) {
        let base = self.temp();
        self.push_copies(arguments);
        let site = self.plain_site(name, receiver.style, arguments.len() as u16);
        self.send(site, base, base, receiver.reg);
    }

    fn store_element(&mut self, receiver: Receiver, index: &Index, value: Reg) {
        match index {
            Index::Fixed(keys) if let [key] = keys[..] => {
                let site = self.call_site(b"[]=", receiver.style, 2);
                self.emit(Insn::SetIndex { target: receiver.reg, key, value, site });
            }
            Index::Fixed(keys) => self.call_writer(receiver, b"[]=", &[&keys[..], &[value]].concat()),
            Index::Spread(array) => {
                // The array is the place's own, and this is its last use.
                self.emit(Insn::ArrayPush { array: *array, first: value, count: 1 });
                let base = self.temp();
                self.push_copies(&[*array]);
                let site = crate::Site { spread: Spread::Array, ..self.plain_site(b"[]=", receiver.style, 0) };
                self.send(site, base, base, receiver.reg);
            }
        }
    }

    pub(super) fn destructure(&mut self, targets: &Targets<'a>, src: Reg) {
        let count = targets.places.len();
        let dst = self.temps(count.max(1));
        let before = targets.splat.unwrap_or(count);
        let after = targets.splat.map_or(0, |splat| count - splat - 1);
        let rest = targets.splat.is_some();
        self.emit(Insn::Destructure { dst, src, before: before as u16, after: after as u16, rest });
        for (place, reg) in targets.places.iter().zip(dst.0..u16::MAX) {
            self.store_unless_skipped(place, Reg(reg));
        }
    }
}
