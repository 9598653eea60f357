//! RubyGems and the two other libraries that Ruby loads as it starts, which here wait until they are needed.
//!
//! All three are the installed Ruby's. Each is the autoload of a constant, which counts as undefined where there is no
//! such library. `lib/rubygems/defaults/ruby.rb` tells RubyGems what is particular to Inlay.

use super::stdlib;
use crate::prelude::*;
use crate::support::call::forwarded;

pub static OBJECT: Topic = Topic::new(class::OBJECT, &[]).constants(&[
    ConstantRow::autoload("Gem", "rubygems"),
    ConstantRow::autoload("DidYouMean", "did_you_mean"),
    ConstantRow::autoload("ErrorHighlight", "error_highlight"),
]);

pub static KERNEL: Topic = Topic::new(class::KERNEL, &[method!("gem", gem).private()]);

/// Which of the three the command's options have turned off.
#[derive(Clone, Copy, Default)]
pub struct Disabled {
    pub gems: bool,
    pub did_you_mean: bool,
    pub error_highlight: bool,
}

#[derive(Clone, Default)]
pub struct RubyGems {
    has_started: bool,
}

pub fn disable(cx: &mut Cx<'_>, disabled: Disabled) -> Result<()> {
    let constants = [
        (sym!("Gem"), disabled.gems),
        (sym!("DidYouMean"), disabled.gems || disabled.did_you_mean),
        (sym!("ErrorHighlight"), disabled.gems || disabled.error_highlight),
    ];
    for (name, is_disabled) in constants {
        if is_disabled {
            cx.module(class::OBJECT).remove_constant(cx, name)?;
        }
    }
    if disabled.gems {
        cx.module(class::KERNEL).remove_method(cx, sym!("gem"))?;
    }
    Ok(())
}

/// Whether `file` is one of the three, and there is no Ruby to take it from.
pub fn is_unavailable(cx: &Cx<'_>, file: &[u8]) -> bool {
    match file {
        b"rubygems.rb" | b"did_you_mean.rb" => !stdlib::may_have(cx, file),
        // Before Ruby 3.4 it knew nothing of Prism's nodes.
        b"error_highlight.rb" => !stdlib::may_have(cx, file) || stdlib::is_older_than(cx, &[3, 4]),
        _ => false,
    }
}

/// Whether Object's constant of this name is one of the three, and is not to be had.
pub fn is_absent(cx: &Cx<'_>, name: Sym) -> bool {
    [sym!("Gem"), sym!("DidYouMean"), sym!("ErrorHighlight")].contains(&name)
        && !cx.module(class::OBJECT).has_constant(cx, name, false)
}

/// Loads the library for one of the three constants, if it is still waiting. Returns whether it was.
pub fn load_waiting(cx: &mut Cx<'_>, constant: Sym) -> Result<bool> {
    let object = cx.module(class::OBJECT);
    if object.autoload_path(cx, constant, false).is_none() {
        return Ok(false);
    }
    object.constant(cx, constant).map(|_| true)
}

/// Loads RubyGems before any file of its own or of Bundler's, which would otherwise be half loaded when it is.
pub fn prepare_for(cx: &mut Cx<'_>, file: &[u8]) -> Result<()> {
    let mut parts = file.strip_suffix(b".rb").unwrap_or(file).split(|&byte| byte == b'/');
    if parts.any(|part| matches!(part, b"rubygems" | b"bundler")) {
        load_waiting(cx, sym!("Gem"))?;
    }
    Ok(())
}

pub fn note_start(cx: &mut Cx<'_>) -> Result<()> {
    cx.state::<RubyGems>().has_started = true;
    Ok(())
}

/// Whether RubyGems has been loaded, and so alone decides which gems there are.
pub fn has_started(cx: &Cx<'_>) -> bool {
    cx.state::<RubyGems>().has_started
}

/// Has RubyGems put the gem that has `file` on the load path, if there is one.
pub fn activate(cx: &mut Cx<'_>, file: &[u8]) -> Result<()> {
    let rubygems = cx.module(class::OBJECT).constant(cx, sym!("Gem"))?;
    cx.call(rubygems, sym!("try_activate"), &[cx.string(file)?.value()]).map(drop)
}

/// `gem(name, *requirements) -> bool`, until RubyGems replaces it.
fn gem<'s>(cx: &mut Cx<'s>, this: Value<'s>, rest: Rest<'s>) -> Result<Value<'s>> {
    if !load_waiting(cx, sym!("Gem"))? && !has_started(cx) {
        return Err(super::load::missing(cx, b"rubygems"));
    }
    // A script may have wrapped this method before it was replaced, and so must not be called again.
    let activate = cx.call(cx.module(class::KERNEL), sym!("instance_method"), &[sym!("gem").into()])?;
    let activate = cx.call(activate, sym!("bind"), &[this])?;
    cx.invoke(activate, sym!("call"), forwarded(cx, rest, None))
}
