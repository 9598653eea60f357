//! Prints bytecode for people to read.

use std::borrow::Cow;
use std::fmt::Write;

use crate::{CallStyle, Code, Growable, Keywords, Literal, Operand, Reg, Site, Spread};

/// A listing of `code`, then of each body inside it.
pub fn disassemble(code: &Code) -> String {
    let mut out = String::new();
    let mut pending = vec![code];
    while let Some(code) = pending.pop() {
        list(code, &mut out);
        pending.extend(code.children.iter().rev().map(|child| &**child));
    }
    out
}

fn list(code: &Code, out: &mut String) {
    let gap = if out.is_empty() { "" } else { "\n" };
    let _ = writeln!(out, "{gap}== {} ({}:{}), {} registers", title(code), text(&code.file), code.line, code.registers);
    let mut last_line = None;
    for (at, (insn, &line)) in code.insns.iter().zip(code.lines.iter()).enumerate() {
        let shown = if last_line.replace(line) == Some(line) { String::new() } else { format!("({line})") };
        let mut operands = Vec::new();
        insn.for_each_operand(|name, operand| operands.push(describe(code, at, name, operand)));
        let _ = writeln!(out, "{at:04} {shown:>6} {:<20} {}", snake_case(insn.name()), operands.join(", "));
    }
    for handler in code.handlers.iter() {
        let (kind, link) = (snake_case(&format!("{:?}", handler.kind)), register(code, handler.link));
        let _ = writeln!(out, "{kind} {:04}...{:04} -> {:04}, {link}", handler.start, handler.end, handler.target);
    }
}

fn title(code: &Code) -> String {
    format!("{} {}", snake_case(&format!("{:?}", code.kind)), text(&code.name)).trim_end().to_owned()
}

fn describe(code: &Code, at: usize, name: &str, operand: Operand) -> String {
    match operand {
        Operand::Registers { first, .. } | Operand::Window { base: first, .. } => register(code, first),
        Operand::Arguments { base, .. } => register(code, base),
        Operand::Outer { local, .. } => format!("{name}: {}", local.0),
        Operand::Once(slot) => format!("{name}: {slot}"),
        Operand::Site(id) => site(&code.sites[id.0 as usize]),
        Operand::Literal(id) => literal(&code.literals[id.0 as usize]),
        Operand::Child(id) => format!("<{}>", title(&code.children[id.0 as usize])),
        Operand::Target(offset) => format!("-> {:04}", offset.target(at)),
        Operand::Question(question) => snake_case(&format!("{question:?}")),
        Operand::Number(number) if matches!(name, "value" | "right") => number.to_string(),
        Operand::Number(number) => format!("{name}: {number}"),
        Operand::Flag(flag) => format!("{name}: {flag}"),
    }
}

fn register(code: &Code, reg: Reg) -> String {
    match usize::from(reg.0).checked_sub(1).map(|index| code.locals.get(index)) {
        None => "self".into(),
        Some(Some(name)) if !name.is_empty() => text(name).into(),
        Some(_) => format!("%{}", reg.0),
    }
}

fn site(site: &Site) -> String {
    let mut parts = vec!["_".to_owned(); site.positional.into()];
    match site.spread {
        Spread::None => {}
        Spread::Array => parts.push("*".into()),
        Spread::Forwarded => parts.push("...".into()),
    }
    match &site.keywords {
        Keywords::None => {}
        Keywords::Named(names) => parts.extend(names.iter().map(|name| format!("{}:", text(name)))),
        Keywords::Hash => parts.push("**".into()),
    }
    parts.extend(site.block.then(|| "&".into()));
    let arguments = if parts.is_empty() { String::new() } else { format!("({})", parts.join(", ")) };
    let style = if site.style == CallStyle::Internal { " internal" } else { "" };
    format!("<{}{arguments}{style}>", text(&site.name))
}

fn literal(literal: &Literal) -> String {
    match literal {
        Literal::Integer(value) => value.to_string(),
        Literal::BigInteger { negative, digits } => {
            let sign = if *negative { "-0x" } else { "0x" };
            digits.iter().rev().fold(sign.to_owned(), |out, digit| out + &format!("{digit:08x}"))
        }
        Literal::Float(bits) => format!("{:?}", f64::from_bits(*bits)),
        Literal::Symbol(name) => format!(":{}", text(name)),
        Literal::String(bytes, _) | Literal::SharedString(bytes, _) => format!("{:?}", text(bytes)),
        Literal::Once => "once".into(),
        Literal::Empty(Growable::Array) => "[]".into(),
        Literal::Empty(Growable::Hash) => "{}".into(),
        Literal::Empty(Growable::String { .. }) => "\"\"".into(),
    }
}

fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

fn snake_case(name: &str) -> String {
    let mut out = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !out.is_empty() {
            out.push('_');
        }
        out.push(letter.to_ascii_lowercase());
    }
    out
}
