//! Numbers, strings and symbols.

use ruby_prism::{Integer, Node, NodeList, StringNode, SymbolNode};

use super::collection::CHUNK;
use super::{Generator, SELF};
use crate::{CallStyle, Growable, Insn, Literal, Reg, SourceEncoding, Text};

/// A piece of an interpolated string.
enum Part<'a> {
    Text(Vec<u8>, SourceEncoding),
    Code(Node<'a>),
}

/// What a string literal gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mutability {
    Frozen,
    /// No magic comment says: the string may change, but `+` copies it until it has.
    Chilled,
    Mutable,
}

impl Mutability {
    fn of(is_frozen: bool, is_mutable: bool) -> Mutability {
        match (is_frozen, is_mutable) {
            (true, _) => Mutability::Frozen,
            (_, true) => Mutability::Mutable,
            _ => Mutability::Chilled,
        }
    }
}

/// The value of an integer literal, if it fits.
pub(super) fn small_integer<T: TryFrom<i64>>(node: &Node<'_>) -> Option<T> {
    to_i64(&node.as_integer_node()?.value())?.try_into().ok()
}

fn to_i64(integer: &Integer<'_>) -> Option<i64> {
    let (negative, digits) = integer.to_u32_digits();
    let magnitude =
        digits.iter().rev().try_fold(0i64, |sum, &digit| sum.checked_mul(1 << 32)?.checked_add(digit.into()));
    magnitude.map(|magnitude| if negative { -magnitude } else { magnitude })
}

impl<'a> Generator<'a> {
    /// Compiles `node` if it is a literal of this topic.
    pub(super) fn literal(&mut self, node: &Node<'a>, dst: Reg) -> bool {
        dispatch!(node, {
            as_nil_node(_) => self.emit(Insn::LoadNil { dst }),
            as_true_node(_) => self.emit(Insn::LoadBool { dst, value: true }),
            as_false_node(_) => self.emit(Insn::LoadBool { dst, value: false }),
            as_integer_node(integer) => self.integer(&integer.value(), dst),
            as_float_node(float) => self.load_literal(dst, Literal::Float(float.value().to_bits())),
            as_symbol_node(symbol) => self.symbol(&symbol, dst),
            as_string_node(string) => self.string(&string, Mutability::of(string.is_frozen(), string.is_mutable()), dst),
            as_interpolated_string_node(string) => {
                self.interpolated_string(&string.parts(), Mutability::of(string.is_frozen(), string.is_mutable()), dst)
            },
            as_interpolated_symbol_node(symbol) => {
                let src = self.scratch(dst);
                self.interpolated_string(&symbol.parts(), Mutability::Frozen, src);
                self.emit(Insn::Intern { dst, src });
            },
            as_rational_node(rational) => self.once(dst, |this| {
                this.internal_call("__rational", dst, |this| {
                    for integer in [rational.numerator(), rational.denominator()] {
                        let argument = this.temp();
                        this.integer(&integer, argument);
                    }
                });
            }),
            as_imaginary_node(imaginary) => self.once(dst, |this| {
                this.internal_call("__imaginary", dst, |this| _ = this.push(&imaginary.numeric()));
            }),
            as_x_string_node(command) => self.command(dst, |this, text| {
                let encoding = this.string_encoding(command.unescaped(), command.is_forced_utf8_encoding(), false);
                this.load_frozen_string(text, command.unescaped(), encoding);
            }),
            as_interpolated_x_string_node(command) => {
                self.command(dst, |this, text| this.interpolated_string(&command.parts(), Mutability::Mutable, text))
            },
            as_source_line_node(_) => self.emit(Insn::LoadInt { dst, value: self.line }),
            as_source_file_node(file) => {
                let mutability = Mutability::of(file.is_frozen(), file.is_mutable());
                self.load_string(Text::from(&*self.file), SourceEncoding::Utf8, mutability, dst)
            },
            as_source_encoding_node(_) => {
                let name = (self.encodings.name)(self.encoding);
                self.internal_call("__encoding", dst, |this| _ = this.symbol_temp(name.as_bytes()));
            },
            _ => return false,
        });
        true
    }

    fn integer(&mut self, integer: &Integer<'_>, dst: Reg) {
        match to_i64(integer).map(|value| (value, i32::try_from(value))) {
            Some((_, Ok(value))) => self.load_int(dst, value),
            Some((value, Err(_))) => self.load_literal(dst, Literal::Integer(value)),
            None => {
                let (negative, digits) = integer.to_u32_digits();
                self.load_literal(dst, Literal::BigInteger { negative, digits: digits.to_vec().into() });
            }
        }
    }

    pub(super) fn string_encoding(&self, bytes: &[u8], is_utf8: bool, is_binary: bool) -> SourceEncoding {
        match self.encoding {
            _ if is_utf8 => SourceEncoding::Utf8,
            _ if is_binary => SourceEncoding::Binary,
            SourceEncoding::UsAscii if !bytes.is_ascii() => SourceEncoding::Binary,
            encoding => encoding,
        }
    }

    /// Whether `symbol` is what a method or a variable of the same bytes is called. An escape may say otherwise.
    pub(super) fn is_like_a_name(&self, symbol: &SymbolNode<'a>) -> bool {
        let name = symbol.unescaped();
        let encoding = self.string_encoding(name, symbol.is_forced_utf8_encoding(), symbol.is_forced_binary_encoding());
        name.is_ascii() || encoding == self.encoding
    }

    fn symbol(&mut self, symbol: &SymbolNode<'a>, dst: Reg) {
        let name = symbol.unescaped();
        match self.string_encoding(name, symbol.is_forced_utf8_encoding(), symbol.is_forced_binary_encoding()) {
            _ if self.is_like_a_name(symbol) => self.load_symbol(dst, name),
            encoding => {
                self.load_frozen_string(dst, name, encoding);
                self.emit(Insn::Intern { dst, src: dst });
            }
        }
    }

    fn encoding_of(&self, string: &StringNode<'a>) -> SourceEncoding {
        self.string_encoding(string.unescaped(), string.is_forced_utf8_encoding(), string.is_forced_binary_encoding())
    }

    pub(super) fn string(&mut self, string: &StringNode<'a>, mutability: Mutability, dst: Reg) {
        self.load_string(string.unescaped().into(), self.encoding_of(string), mutability, dst);
    }

    fn load_string(&mut self, text: Text, encoding: SourceEncoding, mutability: Mutability, dst: Reg) {
        if mutability == Mutability::Frozen {
            return self.load_literal(dst, Literal::SharedString(text, encoding));
        }
        // What built-in code returns is no literal of the script's.
        let is_chilled = mutability == Mutability::Chilled && !crate::is_built_in_file(&self.file);
        if text.is_empty() && !self.builtin {
            return self.new_empty(dst, Growable::String { encoding, is_chilled });
        }
        let literal = self.add_literal(Literal::String(text, encoding));
        self.emit(Insn::LoadString { dst, is_chilled, literal });
    }

    /// `"text".freeze`
    pub(super) fn frozen_string(&mut self, string: &StringNode<'a>, style: CallStyle, dst: Reg) {
        let literal = self.add_literal(Literal::SharedString(string.unescaped().into(), self.encoding_of(string)));
        let site = self.call_site(b"freeze", style, 0);
        self.emit(Insn::LoadFrozen { dst, literal, site });
    }

    /// An operand that is only read, so that a string literal need not be copied.
    pub(super) fn borrowed_operand(&mut self, node: &Node<'a>) -> Reg {
        let Some(string) = node.as_string_node() else { return self.operand(node) };
        let dst = self.temp();
        self.load_frozen_string(dst, string.unescaped(), self.encoding_of(&string));
        dst
    }

    /// Flattens `nodes` onto `parts`, joining neighbouring text.
    fn gather_parts(&mut self, nodes: &NodeList<'a>, parts: &mut Vec<Part<'a>>) {
        for node in nodes {
            if let Some(string) = node.as_string_node() {
                let (bytes, encoding) = (string.unescaped(), self.encoding_of(&string));
                match parts.last_mut() {
                    Some(Part::Text(text, known)) if *known == encoding || bytes.is_ascii() => text.extend(bytes),
                    _ => parts.push(Part::Text(bytes.to_vec(), encoding)),
                }
            } else if let Some(nested) = node.as_interpolated_string_node() {
                self.gather_parts(&nested.parts(), parts);
            } else {
                let statements = node.as_embedded_statements_node().and_then(|embedded| embedded.statements());
                let only = statements.filter(|all| all.body().len() == 1).and_then(|all| all.body().first());
                parts.push(Part::Code(only.unwrap_or(node)));
            }
        }
    }

    /// `mutability` applies only if nothing is interpolated after all.
    pub(super) fn interpolated_string(&mut self, nodes: &NodeList<'a>, mutability: Mutability, dst: Reg) {
        let mut parts = Vec::new();
        self.gather_parts(nodes, &mut parts);
        if let [Part::Text(bytes, encoding)] = &parts[..] {
            return self.load_string(bytes.clone().into(), *encoding, mutability, dst);
        }
        // Other than in UTF-8, the result takes its encoding from the first part.
        let is_utf8 = self.encoding == SourceEncoding::Utf8;
        if !is_utf8 && !matches!(parts.first(), Some(Part::Text(..))) {
            parts.insert(0, Part::Text(Vec::new(), self.encoding));
        }
        let top = self.body.top;
        let first = self.window(dst);
        let mut count = 0;
        for part in &parts {
            if usize::from(count) == CHUNK {
                self.emit(Insn::Interpolate { dst: first, first, count, is_utf8 });
                self.free_above(first);
                count = 1;
            }
            let reg = if count == 0 { first } else { self.temp() };
            self.part(part, reg);
            count += 1;
        }
        self.emit(Insn::Interpolate { dst, first, count, is_utf8 });
        self.body.top = top;
    }

    /// An array of the parts of an interpolation, each in its own encoding. The first is in the source's.
    pub(super) fn interpolated_parts(&mut self, nodes: &NodeList<'a>, dst: Reg) {
        let mut parts = vec![Part::Text(Vec::new(), self.encoding)];
        self.gather_parts(nodes, &mut parts);
        let top = self.body.top;
        for (index, chunk) in parts.chunks(CHUNK).enumerate() {
            let (first, count) = (self.temp(), chunk.len() as u16);
            for (index, part) in chunk.iter().enumerate() {
                let reg = if index == 0 { first } else { self.temp() };
                self.part(part, reg);
            }
            self.emit(match index {
                0 => Insn::NewArray { dst, first, count },
                _ => Insn::ArrayPush { array: dst, first, count },
            });
            self.body.top = top;
        }
    }

    fn part(&mut self, part: &Part<'a>, dst: Reg) {
        match part {
            Part::Text(bytes, encoding) => self.load_frozen_string(dst, bytes, *encoding),
            Part::Code(node) => {
                let src = self.operand(node);
                let site = self.call_site(b"to_s", CallStyle::Private, 0);
                self.emit(Insn::Stringify { dst, src, site });
                self.emit(Insn::RequireString { dst, src });
                self.free_above(dst);
            }
        }
    }

    fn command(&mut self, dst: Reg, text: impl FnOnce(&mut Self, Reg)) {
        let base = self.window(dst);
        let argument = self.temp();
        text(self, argument);
        let site = self.call_site(b"`", CallStyle::Private, 1);
        self.emit(Insn::Send { dst, base, receiver: SELF, site });
    }
}
