//! Prints compiled library classes as Rust, for a build script to include.

use crate::{Code, Handler, Insn, Keywords, LibraryClass, LibraryMethod, Literal, Operand, Params, Site, Text};

/// A constant expression of type `&[LibraryClass]`. This crate's types must be in scope where it is used.
pub fn library_to_rust(classes: &[LibraryClass]) -> String {
    let class = |class: &LibraryClass| {
        format!("LibraryClass {{ name: {}, methods: {} }},\n", text(&class.name), list(&class.methods, method))
    };
    format!("&[\n{}]", classes.iter().map(class).collect::<String>())
}

fn list<T>(items: &[T], print: impl Fn(&T) -> String) -> String {
    format!("List::Static(&[{}])", items.iter().map(print).collect::<Vec<_>>().join(", "))
}

fn text(bytes: &Text) -> String {
    format!("List::Static(b\"{}\")", bytes.escape_ascii())
}

fn method(method: &LibraryMethod) -> String {
    let LibraryMethod { names, placement, code: body } = method;
    format!(
        "\nLibraryMethod {{ names: {}, placement: Placement::{placement:?}, code: {} }}",
        list(names, text),
        code(body)
    )
}

fn code(body: &Code) -> String {
    let fields = [
        format!("kind: CodeKind::{:?}", body.kind),
        format!("name: {}", text(&body.name)),
        format!("file: {}", text(&body.file)),
        format!("line: {}", body.line),
        format!("builtin: {}", body.builtin),
        format!("params: {}", params(&body.params)),
        format!("locals: {}", list(&body.locals, text)),
        format!("registers: {}", body.registers),
        format!("last_match: {:?}", body.last_match),
        format!("insns: {}", list(&body.insns, insn)),
        format!("lines: {}", list(&body.lines, i32::to_string)),
        format!("sites: {}", list(&body.sites, site)),
        format!("literals: {}", list(&body.literals, literal)),
        format!("handlers: {}", list(&body.handlers, handler)),
        format!("children: {}", list(&body.children, code)),
    ];
    format!("Code {{\n{} }}", fields.join(",\n"))
}

fn params(params: &Params) -> String {
    let Params { required, optional, rest, post, keywords, keyword_rest, block } = params;
    format!(
        "Params {{ required: {required}, optional: {optional}, rest: Rest::{rest:?}, post: {post}, keywords: {}, \
         keyword_rest: KeywordRest::{keyword_rest:?}, block: BlockParam::{block:?} }}",
        list(keywords, bool::to_string)
    )
}

fn insn(insn: &Insn) -> String {
    let asks = insn.operands().iter().any(|(_, operand)| matches!(operand, Operand::Question(_)));
    let printed = format!("Insn::{insn:?}");
    if asks { printed.replace("question: ", "question: Question::") } else { printed }
}

fn site(site: &Site) -> String {
    let Site { name, style, positional, spread, keywords, block, borrows_literal } = site;
    let keywords = match keywords {
        Keywords::Named(names) => format!("Named({})", list(names, text)),
        other => format!("{other:?}"),
    };
    format!(
        "Site {{ name: {}, style: CallStyle::{style:?}, positional: {positional}, spread: Spread::{spread:?}, \
         keywords: Keywords::{keywords}, block: {block}, borrows_literal: {borrows_literal} }}",
        text(name)
    )
}

fn literal(literal: &Literal) -> String {
    match literal {
        Literal::BigInteger { negative, digits } => {
            format!("Literal::BigInteger {{ negative: {negative}, digits: {} }}", list(digits, u32::to_string))
        }
        Literal::Symbol(name) => format!("Literal::Symbol({})", text(name)),
        Literal::String(bytes, encoding) => format!("Literal::String({}, SourceEncoding::{encoding:?})", text(bytes)),
        Literal::Integer(_) | Literal::Float(_) | Literal::Once => format!("Literal::{literal:?}"),
    }
}

fn handler(handler: &Handler) -> String {
    format!("{handler:?}").replace("kind: ", "kind: HandlerKind::")
}
