//! Escaping for HTML and URLs: `cgi/escape` and `erb/escape`.

mod html;
mod url;

use super::open;
use crate::prelude::*;

static CGI_METHODS: &[MethodRow] = &[
    method!("escapeHTML", html::escape),
    method!("unescapeHTML", html::unescape),
    method!("escape", url::escape_form),
    method!("unescape", url::unescape_form),
    method!("escapeURIComponent", url::escape_component),
    method!("unescapeURIComponent", url::unescape_component),
];

static ERB_METHODS: &[MethodRow] =
    &[method!("html_escape", html::escape_any).private(), method!("html_escape", html::escape_any).singleton()];

/// `require "cgi/escape"`
pub fn install_cgi(cx: &mut Cx<'_>) -> Result<()> {
    define_escape(cx, sym!("CGI"), CGI_METHODS)
}

/// `require "erb/escape"`
pub fn install_erb(cx: &mut Cx<'_>) -> Result<()> {
    define_escape(cx, sym!("ERB"), ERB_METHODS)
}

/// Defines `rows` in the module `Escape` of the class `owner`. A script may have opened either already.
fn define_escape(cx: &mut Cx<'_>, owner: Sym, rows: &'static [MethodRow]) -> Result<()> {
    let object = cx.module(class::OBJECT);
    let owner = open(cx, object, owner, cx.new_class(object)?)?;
    let escape = open(cx, owner, sym!("Escape"), cx.new_module()?)?;
    rows.iter().try_for_each(|row| escape.define_builtin(cx, row))
}
