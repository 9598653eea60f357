//! Text that is made safe to pass on: `cgi/escape`, `erb/escape` and `base64`.

#![forbid(unsafe_code)]

mod html;
mod url;

use inlay_corelib::library::prelude::*;

pub static LIBRARY: Library = Library {
    symbols: &["@@accept_charset", "CGI"],
    features: &[
        feature!("base64"),
        feature!("cgi").yielding_to_gem(),
        feature!("cgi/escape").defining(CGI),
        feature!("cgi/util").yielding_to_gem(),
        Feature::new("erb/escape").defining(ERB),
    ],
};

static CGI: &[Definition] = &[Definition::class("CGI", &[]), Definition::module("CGI::Escape", &[CGI_METHODS])];
static ERB: &[Definition] = &[Definition::class("ERB", &[]), Definition::module("ERB::Escape", &[ERB_METHODS])];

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
