//! A fresh VM with Liquid: by loading it, and from an image.

use std::fs;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::Duration;

use inlay::{Builder, Image, Vm};

use crate::measure::{best_of_rounds, kib_each, nanoseconds_each, run_self};

/// It parses a template and renders it once, as a service would before it took its image.
const LIBRARY: &str = r#"
require "liquid"
require "json"
PAGE = Liquid::Template.parse("Hello, {{ name | capitalize }} of {{ plan }}:{% for n in (1..3) %} {{ n | times: 2 }}{% endfor %}")
def render(name, plan) = PAGE.render!({ "name" => name, "plan" => plan })
render("a", "b")
"#;

fn limited(builder: Builder) -> Vm {
    builder.memory_limit(64 << 20).timeout(Duration::from_secs(60)).build().expect("the settings are valid")
}

pub fn load(folders: &[&str]) -> Vm {
    let folders: Vec<PathBuf> = folders.iter().map(PathBuf::from).collect();
    let loader = move |name: &str| {
        Ok(folders.iter().find_map(|folder| fs::read_to_string(folder.join(format!("{name}.rb"))).ok()))
    };
    let mut vm = limited(Vm::builder().loader(loader));
    vm.eval::<()>(LIBRARY).unwrap_or_else(|error| panic!("Liquid does not load: {error}"));
    vm
}

fn copy(image: &Image) -> Vm {
    limited(image.builder())
}

fn rendering(mut vm: Vm) -> Vm {
    assert_eq!(vm.call::<String>("render", ("ada", "gold")).unwrap(), "Hello, Ada of gold: 2 4 6");
    vm
}

/// Making a VM and dropping it.
fn milliseconds_each(count: i64, make: impl Fn() -> Vm) -> f64 {
    nanoseconds_each(count, || (0..count).for_each(|_| drop(black_box(make())))) / 1e6
}

pub fn resident_kib_each(kind: &str, folders: &[&str]) -> f64 {
    if kind == "loaded" {
        return kib_each(40, || rendering(load(folders)));
    }
    let mut original = load(folders);
    let image = original.snapshot().unwrap();
    kib_each(400, || rendering(copy(&image)))
}

pub fn report(folders: &[&str]) {
    let image = load(folders).snapshot().unwrap();
    let [loaded, copied, rendered] = best_of_rounds([
        &|| milliseconds_each(5, || load(folders)),
        &|| milliseconds_each(100, || copy(&image)),
        &|| milliseconds_each(100, || rendering(copy(&image))),
    ]);
    println!("A VM with Liquid: {loaded:.1} ms to load, and {copied:.2} ms from an image, or 1/{:.0}", loaded / copied);
    println!("The same from an image, with its first render: {rendered:.2} ms");
    let [loaded, copied] = ["loaded", "copy"].map(|kind| run_self(&[&["resident", kind], folders].concat()));
    println!(
        "Resident after a render: {loaded:.0} KiB loaded, and {copied:.0} KiB as a copy, or {:.2}x",
        copied / loaded
    );
}
