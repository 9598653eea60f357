//! Compiles the core library's Ruby to static rows, and lists the names in its bytecode.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "a build script runs no scripts")]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use inlay_compiler::{Code, Keywords, LibraryClass, Literal, compile_library};

type Names = BTreeSet<String>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=src");
    build().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn build() -> Result<()> {
    let (mut classes, mut names) = (Vec::new(), Names::new());
    for path in files(Path::new("src"))? {
        if path.extension().is_some_and(|extension| extension == "rb") {
            let file = format!("<internal:{}>", path.strip_prefix("src")?.with_extension("").display());
            classes.extend(compile_library(&fs::read(&path)?, &file).map_err(|error| error.message)?);
        }
    }
    for method in classes.iter().flat_map(|class| class.methods.iter()) {
        method.names.iter().for_each(|name| add(name, &mut names));
        add_ruby_names(&method.code, &mut names);
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (ruby, packed) = ruby_methods(&classes);
    fs::write(out.join("ruby.rs"), ruby)?;
    fs::write(out.join("ruby.bin"), packed)?;
    fs::write(out.join("names.rs"), format!("&{:#?}", Vec::from_iter(names)))?;
    Ok(())
}

/// A `RubyMethods` expression, and the packed code that it includes.
fn ruby_methods(classes: &[LibraryClass]) -> (String, Vec<u8>) {
    let (mut bodies, mut packed, mut index) = (String::new(), Vec::new(), 0);
    for class in classes {
        bodies += &format!("({:?}, &[\n", String::from_utf8_lossy(&class.name));
        for method in class.methods.iter() {
            let place = format!("placement: {:?}, index: {index}, offset: {}", method.placement, packed.len());
            for name in method.names.iter().map(|name| String::from_utf8_lossy(name)) {
                bodies += &format!("RubyRow {{ name: INDEX.symbols.get({name:?}), {place} }},\n");
            }
            packed.extend(method.code.pack());
            index += 1;
        }
        bodies += "]),\n";
    }
    let expression = format!(
        "{{ use inlay_vm::{{RubyMethods, RubyRow, bytecode::{{Code, Placement::*}}}};
            use std::sync::OnceLock;
            static UNPACKED: [OnceLock<Box<Code>>; {index}] = [const {{ OnceLock::new() }}; {index}];
            static BODIES: &[(&str, &[RubyRow])] = &[{bodies}];
            RubyMethods {{ bodies: BODIES, packed: include_bytes!(\"ruby.bin\"), unpacked: &UNPACKED }} }}"
    );
    (expression, packed)
}

/// Every file under `folder`, in a fixed order.
fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() { found.extend(files(&path)?) } else { found.push(path) }
    }
    found.sort();
    Ok(found)
}

fn add_ruby_names(code: &Code, names: &mut Names) {
    for site in code.sites.iter() {
        add(&site.name, names);
        if let Keywords::Named(keywords) = &site.keywords {
            keywords.iter().for_each(|keyword| add(keyword, names));
        }
    }
    for literal in code.literals.iter() {
        if let Literal::Symbol(name) = literal {
            add(name, names);
        }
    }
    let params = &code.params;
    let has_rest = matches!(params.rest, inlay_compiler::Rest::Array);
    let positional = usize::from(params.required + params.optional + params.post) + usize::from(has_rest);
    code.locals.iter().skip(positional).take(params.keywords.len()).for_each(|keyword| add(keyword, names));
    code.children.iter().for_each(|child| add_ruby_names(child, names));
}

fn add(name: &[u8], names: &mut Names) {
    if !name.is_empty() {
        names.insert(String::from_utf8_lossy(name).into_owned());
    }
}
