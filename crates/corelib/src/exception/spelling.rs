//! "Did you mean?", for the name or key that an exception misses.

use crate::kernel::gems;
use crate::module::methods::{Listing, method_names};
use crate::prelude::*;

pub static NAME_ERROR: Topic = Topic::new(class::NAME_ERROR, &[method!("corrections", corrections)]);
pub static KEY_ERROR: Topic = Topic::new(class::KEY_ERROR, &[method!("corrections", corrections)]);

const MOST_SUGGESTIONS: usize = 5;
/// Comparing takes the product of the two lengths, and a longer name is no slip of the hand.
const LONGEST_NAME: usize = 100;
const MOST_KEYS: usize = 10_000;
const CANDIDATE_NANOSECONDS: usize = 1000;

/// The lines to add to the exception's message, if some name is close to the one that it misses.
pub fn suggestion<'s>(cx: &mut Cx<'s>, exception: Value<'s>) -> Result<Option<String>> {
    // Once DidYouMean is loaded, it adds its own.
    if cx.responds_to(exception, sym!("spell_checker"), false)? {
        return Ok(None);
    }
    let close = close_names(cx, exception)?;
    Ok((!close.is_empty()).then(|| format!("\nDid you mean?  {}", close.join("\n               "))))
}

/// `corrections -> Array`: DidYouMean's, where there is that library.
fn corrections<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    if gems::load_waiting(cx, sym!("DidYouMean"))? {
        return cx.call(this, sym!("corrections"), &[]);
    }
    let list = cx.array(&[])?;
    for name in close_names(cx, this)? {
        let is_key = cx.is_a(this, class::KEY_ERROR);
        let item = if is_key { cx.string(name)?.value() } else { cx.intern(name.as_bytes())?.into() };
        list.push(cx, item)?;
    }
    Ok(list.value())
}

/// The names that are close to the one that the exception misses.
pub fn close_names<'s>(cx: &mut Cx<'s>, exception: Value<'s>) -> Result<Vec<String>> {
    let Some(receiver) = cx.try_ivar(exception, sym!("%receiver")) else { return Ok(Vec::new()) };
    let name = cx.ivar(exception, sym!("%name"));
    let name = if name.as_str().is_some() { Some(cx.to_sym(name)?) } else { name.as_sym() };
    let (wanted, candidates): (_, Vec<_>) = match (name, receiver.as_hash()) {
        (Some(name), _) => {
            let known = names_like(cx, exception, receiver, name);
            (cx.sym_text(name), known.into_iter().map(|name| cx.sym_text(name)).collect())
        }
        (None, Some(hash)) if cx.is_a(exception, class::KEY_ERROR) && hash.len(cx) <= MOST_KEYS => {
            let keys = cx.call(hash, sym!("keys"), &[]).and_then(|keys| cx.to_ary(keys))?.to_buffer(cx)?;
            let texts = Buffer::collect(cx, keys.iter().copied().filter(|&key| is_short_text(cx, key)))?;
            let candidates = texts.iter().map(|&key| cx.inspect_text(key)).collect::<Result<_>>()?;
            (cx.inspect_text(cx.ivar(exception, sym!("%key")))?, candidates)
        }
        _ => return Ok(Vec::new()),
    };
    cx.work(candidates.len().saturating_mul(CANDIDATE_NANOSECONDS))?;
    Ok(closest(&wanted, candidates))
}

fn is_short_text(cx: &Cx<'_>, key: Value<'_>) -> bool {
    let length = key.as_sym().map(|name| cx.sym_name(name).len()).or_else(|| Some(key.as_str()?.len(cx)));
    length.is_some_and(|length| length <= LONGEST_NAME)
}

/// The names that could have stood where `name` does.
fn names_like<'s>(cx: &Cx<'s>, exception: Value<'s>, receiver: Value<'s>, name: Sym) -> Vec<Sym> {
    let is_constant = cx.sym_name(name).first().is_some_and(u8::is_ascii_uppercase);
    if let Some(scope) = receiver.as_module().filter(|_| is_constant && !cx.is_a(exception, class::NO_METHOD_ERROR)) {
        let modules = scope.ancestors(cx).into_iter().chain(enclosing(cx, scope));
        return modules.flat_map(|module| module.constant_names(cx)).collect();
    }
    let ancestors = cx.method_class(receiver).ancestors(cx);
    let mut names = method_names(cx, &ancestors, Listing::NotPrivate);
    let locals = cx.ivar(exception, sym!("%locals")).as_array();
    if locals.is_some() || receiver == cx.main() {
        names.extend(method_names(cx, &ancestors, Listing::Only(Visibility::Private)));
        names.extend(cx.ivars(receiver).into_iter().map(|(name, _)| name));
    }
    names.extend(locals.iter().flat_map(|locals| locals.items(cx)).filter_map(|local| local.as_sym()));
    names
}

/// Object, and the modules that the name of `module` passes through.
fn enclosing<'s>(cx: &Cx<'s>, module: Module<'s>) -> Vec<Module<'s>> {
    let path = module.name_text(cx);
    let encloses =
        |outer: &Module<'s>| outer.name(cx).is_some_and(|name| path.starts_with(&format!("{}::", name.text(cx))));
    cx.all_modules().into_iter().filter(encloses).chain([cx.module(class::OBJECT)]).collect()
}

/// The candidates that are fewest edits away, if that is few for the length of `wanted`.
fn closest(wanted: &str, mut candidates: Vec<String>) -> Vec<String> {
    let plain = |name: &str| name.trim_start_matches(['@', ':']).trim_matches('"').to_lowercase();
    let target = plain(wanted);
    let allowed = target.chars().count().div_ceil(4).min(target.chars().count().saturating_sub(2));
    candidates.retain(|name| name != wanted && name.len().max(wanted.len()) <= LONGEST_NAME);
    let mut ranked: Vec<_> =
        candidates.into_iter().map(|name| (strsim::osa_distance(&target, &plain(&name)), name)).collect();
    ranked.sort();
    ranked.dedup();
    let best = ranked.first().map_or(0, |(edits, _)| *edits).min(allowed);
    ranked.into_iter().take_while(|&(edits, _)| edits <= best).take(MOST_SUGGESTIONS).map(|(_, name)| name).collect()
}
