//! Writes the table behind `\p{Age=…}`. regex-syntax has it, but gives it out only through its parser, which would
//! otherwise have to be linked.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use regex_syntax::hir::{Class, ClassUnicode, HirKind};

const VERSIONS: &str = "1.1 2.0 2.1 3.0 3.1 3.2 4.0 4.1 5.0 5.1 5.2 6.0 6.1 6.2 6.3 7.0 8.0 9.0 10.0 11.0 12.0 12.1 \
                        13.0 14.0 15.0 15.1 16.0";

fn main() -> Result<(), Box<dyn Error>> {
    let (mut table, mut older) = (String::from("&["), ClassUnicode::empty());
    for version in VERSIONS.split(' ') {
        let HirKind::Class(Class::Unicode(all)) = regex_syntax::parse(&format!(r"\p{{age={version}}}"))?.into_kind()
        else {
            return Err(format!("age {version} is not a class").into());
        };
        let mut added = all.clone();
        added.difference(&older);
        let ranges: Vec<[u32; 2]> = added.iter().map(|range| [range.start().into(), range.end().into()]).collect();
        writeln!(table, "({version:?}, &{ranges:?}),")?;
        older = all;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("ages.rs"), table + "]")?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
