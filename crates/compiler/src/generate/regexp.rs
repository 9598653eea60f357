//! Regular expression literals, and the variables that a match sets.

use ruby_prism::{MatchWriteNode, Node, NodeList};

use super::Generator;
use crate::{CallStyle, Insn, Reg};

/// What the letters after a regular expression say.
#[derive(Clone, Copy)]
struct RegexpOptions {
    /// As `Regexp#options` gives them.
    flags: i32,
    /// The name of the encoding that `u`, `e` or `s` asks for.
    encoding: Option<&'static str>,
}

/// The options of any of Prism's four regular expression nodes.
macro_rules! regexp_options {
    ($node:expr) => {
        RegexpOptions {
            flags: i32::from($node.is_ignore_case())
                | i32::from($node.is_extended()) << 1
                | i32::from($node.is_multi_line()) << 2
                | i32::from($node.is_utf_8() || $node.is_euc_jp() || $node.is_windows_31j()) << 4
                | i32::from($node.is_ascii_8bit()) << 5,
            encoding: [($node.is_utf_8(), "UTF-8"), ($node.is_euc_jp(), "EUC-JP"), ($node.is_windows_31j(), "CP932")]
                .into_iter()
                .find_map(|(is_asked, name)| is_asked.then_some(name)),
        }
    };
}

impl<'a> Generator<'a> {
    /// Compiles `node` if it is a regular expression, or reads the last match.
    pub(super) fn regexp_literal(&mut self, node: &Node<'a>, dst: Reg) -> bool {
        dispatch!(node, {
            as_regular_expression_node(regexp) => self.static_regexp(regexp.unescaped(), regexp_options!(regexp), dst),
            as_interpolated_regular_expression_node(regexp) => {
                self.dynamic_regexp(&regexp.parts(), regexp_options!(regexp), regexp.is_once(), dst)
            },
            as_match_last_line_node(regexp) => self.match_last_line(dst, |this, pattern| {
                this.static_regexp(regexp.unescaped(), regexp_options!(regexp), pattern);
            }),
            as_interpolated_match_last_line_node(regexp) => self.match_last_line(dst, |this, pattern| {
                this.dynamic_regexp(&regexp.parts(), regexp_options!(regexp), regexp.is_once(), pattern);
            }),
            as_numbered_reference_read_node(reference) => match i32::try_from(reference.number()) {
                Ok(number @ 1..) => self.ask_last_match("__nth_match", dst, |this| this.int_temp(number)),
                _ => self.emit(Insn::LoadNil { dst }),
            },
            as_back_reference_read_node(reference) => {
                self.ask_last_match("__back_reference", dst, |this| this.symbol_temp(reference.name().as_slice()))
            },
            _ => return false,
        });
        true
    }

    fn regexp(&mut self, helper: &str, options: RegexpOptions, dst: Reg, source: impl FnOnce(&mut Self, Reg)) {
        let asked = options.encoding.and_then(self.encodings.named);
        self.internal_call(helper, dst, |this| {
            let text = this.temp();
            source(this, text);
            this.int_temp(options.flags | asked.map_or(0, |encoding| i32::from(encoding.number())) << 8);
        });
    }

    fn static_regexp(&mut self, source: &[u8], options: RegexpOptions, dst: Reg) {
        let encoding = self.string_encoding(source, false, false);
        self.once(dst, |this| {
            this.regexp("__regexp", options, dst, |this, text| this.load_frozen_string(text, source, encoding))
        });
    }

    fn dynamic_regexp(&mut self, parts: &NodeList<'a>, options: RegexpOptions, is_once: bool, dst: Reg) {
        let build = |this: &mut Self| {
            this.regexp("__interpolated_regexp", options, dst, |this, list| this.interpolated_parts(parts, list))
        };
        if is_once { self.once(dst, build) } else { build(self) }
    }

    /// A regular expression alone in a condition, which is matched against `$_`.
    fn match_last_line(&mut self, dst: Reg, pattern: impl FnOnce(&mut Self, Reg)) {
        let base = self.window(dst);
        pattern(self, base);
        let line = self.temp();
        self.read_global(b"$_", line);
        let site = self.call_site(b"=~", CallStyle::Public, 1);
        self.emit(Insn::Send { dst, base, receiver: base, site });
    }

    /// `dst = helper($~, key)`
    fn ask_last_match(&mut self, helper: &str, dst: Reg, key: impl FnOnce(&mut Self) -> Reg) {
        self.internal_call(helper, dst, |this| {
            let found = this.temp();
            this.read_global(b"$~", found);
            key(this);
        });
    }

    /// `/(?<name>.)/ =~ text`, which assigns a local for each name.
    pub(super) fn named_captures(&mut self, node: &MatchWriteNode<'a>, dst: Reg) {
        let result = self.scratch(dst);
        self.compile_into(&node.call().as_node(), result);
        let capture = self.temp();
        for target in node.targets().iter().filter_map(|target| target.as_local_variable_target_node()) {
            let name = target.name().as_slice();
            self.ask_last_match("__named_capture", capture, |this| this.symbol_temp(name));
            let local = self.local(name, target.depth());
            self.write_local(local, capture);
        }
        self.copy(dst, result);
    }
}
