//! `include` and `prepend`: each class keeps its own flat chain of modules, and a change to a module's chain is
//! repeated in every chain that has that module.

use super::hierarchy::{Class, Classes};
use crate::object::Gc;

pub(crate) fn chain_of(class: Gc<Class>) -> Vec<Gc<Class>> {
    class.with_rare(|rare| Some(rare.chain.clone()).filter(|chain| !chain.is_empty())).unwrap_or_else(|| vec![class])
}

impl Classes {
    /// Puts `module` and its own ancestors after `target`, or before it if `prepend`.
    pub(crate) fn add_to_chains(&self, target: Gc<Class>, module: Gc<Class>, prepend: bool) {
        let additions = chain_of(module);
        let front = chain_of(target)[0];
        let mut holders = if target.mixed_in.get() { self.all_classes() } else { Vec::new() };
        holders.retain(|&class| {
            class != target && class.with_rare(|rare| Some(rare.chain.contains(&target))) == Some(true)
        });
        holders.push(target);
        for &holder in &holders {
            let chain = merge(holder, target, prepend.then_some(front), &additions);
            self.edit_rare(holder, |rare| rare.chain = chain);
        }
        for addition in additions {
            addition.mixed_in.set(true);
            for name in self.own_method_names(addition) {
                holders.iter().for_each(|&holder| self.method_changed(holder, name));
            }
            // Later lookups that hit in a cache never reach it, but they depend on it all the same.
            addition.looked_into.update(|looked| looked || holders.iter().any(|holder| holder.looked_into.get()));
            let variables =
                addition.with_rare(|rare| Some(Vec::from_iter(rare.class_vars.iter().map(|(name, _)| name))));
            let names = self.constant_names(addition).into_iter().chain(variables.unwrap_or_default());
            names.for_each(|name| self.binding_changed(name));
        }
        if prepend {
            holders.iter().for_each(|holder| holder.looked_into.set(true));
        }
    }
}

/// The chain of `holder` with `additions` placed after `target`, or ahead of `front`, the first of `target`'s chain.
fn merge(holder: Gc<Class>, target: Gc<Class>, front: Option<Gc<Class>>, additions: &[Gc<Class>]) -> Vec<Gc<Class>> {
    let mut chain = chain_of(holder);
    let place = |chain: &[Gc<Class>], module| chain.iter().position(|&other| other == module);
    let own = place(&chain, target).unwrap_or(0);
    let mut next = front.map_or(own + 1, |front| place(&chain, front).map_or(own, |first| first.min(own)));
    for &addition in additions {
        let own = place(&chain, target).unwrap_or(0);
        let searched = if front.is_some() { &chain[..own] } else { &chain[..] };
        match place(searched, addition) {
            Some(present) => next = next.max(present + 1),
            None if front.is_none() && holder.superclass.get().is_some_and(|above| above.descends_from(addition)) => {}
            None => {
                chain.insert(next, addition);
                next += 1;
            }
        }
    }
    chain
}
