//! Boils the linked Prism's `config.json` down to the lines that `lib/prism/description.rb` reads.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this runs in the build, not in a VM")]

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

/// The workspace pins this version, since `lib/prism/reader.rb` reads its serialized trees.
const VERSION: &str = "2.1.0";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let package = in_registry().map_or_else(ask_cargo, Ok)?;
    let config = serde_json::from_slice(&fs::read(package.join(format!("vendor/prism-{VERSION}/config.json")))?)?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("description.txt"), describe(&config))?)
}

/// Cargo does not tell a build script where a dependency is, and asking it needs the sources of every test too.
fn in_registry() -> Option<PathBuf> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")))?;
    let registries = fs::read_dir(home.join("registry/src")).ok()?.flatten();
    registries.map(|registry| registry.path().join(format!("ruby-prism-{VERSION}"))).find(|package| package.is_dir())
}

/// For sources that are vendored.
fn ask_cargo() -> Result<PathBuf> {
    let output = Command::new(env::var("CARGO")?).args(["metadata", "--format-version=1", "--offline"]).output()?;
    let metadata: Value =
        serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr))?;
    let package = items(&metadata["packages"]).iter().find(|package| name(package) == "ruby-prism");
    let manifest = package.and_then(|package| package["manifest_path"].as_str()).ok_or("ruby-prism is not there")?;
    Ok(Path::new(manifest).with_file_name(""))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn name(item: &Value) -> &str {
    item.as_str().or(item["name"].as_str()).unwrap_or_default()
}

fn names(list: &Value) -> String {
    items(list).iter().map(name).collect::<Vec<_>>().join(" ")
}

fn describe(config: &Value) -> String {
    let mut lines = vec![
        format!("tokens {}", names(&config["tokens"])),
        format!("diagnostics {} {}", names(&config["errors"]), names(&config["warnings"])),
    ];
    for flags in items(&config["flags"]) {
        lines.push(format!("flags {} {}", name(flags), names(&flags["values"])));
    }
    for node in items(&config["nodes"]) {
        let fields = items(&node["fields"]).iter().map(|field| format!(" {}:{}", name(field), name(&field["type"])));
        let flags = node["flags"].as_str().unwrap_or("-");
        lines.push(format!("node {} {flags}{}", name(node), fields.collect::<String>()));
    }
    lines.join("\n")
}
