//! What the reports' pages share. Each is one file, with nothing to fetch.

/// A page whose `body` is HTML already, with rules of its own in `style`.
pub fn page(title: &str, style: &str, body: &str) -> String {
    let (title, common) = (escape(title), include_str!("style.css"));
    format!(
        "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\n\
         <title>{title}</title>\n<style>\n{common}{style}</style>\n<h1>{title}</h1>\n{body}</html>\n"
    )
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}
