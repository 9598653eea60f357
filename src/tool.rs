//! Finding the script that `-S` names.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use inlay::internal::{self, Invocation};

use crate::switches;

/// Enough of a script to hold its `#!` line for Ruby, which may follow one for the shell.
const HEAD_BYTES: u64 = 1024;

/// The first Ruby script called `name` on `RUBYPATH` or `PATH`, beside Inlay or among the installed Ruby's tools. If
/// there is none, it is the file of that name.
pub fn find(name: PathBuf, invocation: &Invocation) -> PathBuf {
    if name.as_os_str().as_bytes().contains(&b'/') {
        return name;
    }
    let lists = ["RUBYPATH", "PATH"].into_iter().filter_map(env::var_os);
    let mut folders: Vec<PathBuf> = lists.flat_map(|list| env::split_paths(&list).collect::<Vec<_>>()).collect();
    folders.extend(env::current_exe().ok().and_then(|inlay| inlay.parent().map(Path::to_owned)));
    let script_in = |folder: PathBuf| Some(folder.join(&name)).filter(|file| is_ruby(file));
    let installed = || script_in(OsString::from_vec(internal::installed_programs(invocation)?).into());
    folders.into_iter().find_map(script_in).or_else(installed).unwrap_or(name)
}

/// Passes over compiled programs and other languages' scripts, such as a version manager's shims.
fn is_ruby(file: &Path) -> bool {
    let mut head = Vec::new();
    if !file.is_file() || File::open(file).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_err() {
        return false;
    }
    if head.starts_with(b"#!") {
        head.split(|&byte| byte == b'\n').any(|line| switches::first_line_options(line).is_some())
    } else {
        !head.contains(&0)
    }
}
