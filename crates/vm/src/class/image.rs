//! Copying classes and methods into another VM. What lookups have found is left behind, with all that watches it.

use std::cell::RefCell;

use foldhash::fast::SeedableRandomState;

use super::hierarchy::{Class, Classes, Tables};
use super::method::{Body, Method};
use crate::object::{Copies, Gc};

impl Classes {
    /// Gives the copied slot of a class tables of its own, which lead to the copies of classes and methods.
    pub(crate) fn copy_class(&self, original: Gc<Class>, copies: &Copies<'_>) {
        let (copy, tables) = (copies.of_fixed(original), original.tables.borrow());
        let (mut methods, mut rare) = (tables.methods.clone(), tables.rare.clone());
        methods.retain(|_, entry| {
            *entry = entry.method().map_or(*entry, |method| copies.of_fixed(method).into());
            true
        });
        if let Some(rare) = &mut rare {
            rare.chain.iter_mut().for_each(|module| *module = copies.of_fixed(*module));
            rare.replaced.iter_mut().for_each(|method| *method = copies.of_fixed(*method));
        }
        let tables = Tables { methods, cache: Default::default(), constructors: None, rare };
        let class = copy.object().0.word(0).cast::<Class>();
        // SAFETY: nothing refers to the tables that this overwrites, which are the original's.
        unsafe { (&raw mut (*class).tables).write(RefCell::new(tables)) };
        copy.superclass.set(original.superclass.get().map(|superclass| copies.of_fixed(superclass)));
        self.add_outside(copy.object(), copy.counted_bytes());
    }

    pub(crate) fn copy_method(&self, original: Gc<Method>, copies: &Copies<'_>) {
        if let Body::Ruby(func) = original.body.get() {
            copies.of_fixed(original).body.set(Body::Ruby(copies.of_fixed(func)));
        }
    }

    /// Only a VM that has hashed nothing may be given another's seed.
    pub(crate) fn set_hasher(&mut self, hasher: SeedableRandomState) {
        self.objects.hasher = hasher;
    }

    /// Replaces the tables of a new VM by those of `from`. The values in `side_ivars` are still the originals.
    pub(crate) fn copy_all_tables(&mut self, from: &Classes, copies: &Copies<'_>) {
        self.objects.copy_object_tables(from, copies);
        self.intact = from.intact.clone();
        let (table, original) = (self.class_table.get_mut(), from.class_table.borrow());
        table.slots = original.slots.iter().map(|slot| slot.map(|class| copies.of_fixed(class))).collect();
        table.free = original.free.clone();
        *self.side_ivars.get_mut() = from.side_ivars.borrow().copy(|object| copies.of(object));
        self.side_ivar_bytes.set(from.side_ivar_bytes.get());
    }
}
