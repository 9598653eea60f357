//! Libraries whose objects, like those of a C extension, show a script nothing of how they are made.
//!
//! In their Ruby, as in the core's, `@name` is a hidden variable and `__name` calls an internal method.

use crate::prelude::*;

pub static METHODS: Topic = Topic::new(class::MODULE, &[method!("__conceal", conceal)]);

/// `__conceal`: makes the module's own methods internal whose names start with two underscores.
fn conceal<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<()> {
    for (name, visibility) in this.own_methods(cx) {
        let text = cx.sym_name(name);
        if visibility.is_some() && text.starts_with(b"__") && !text.ends_with(b"__") {
            this.set_visibility(cx, name, Visibility::Internal)?;
        }
    }
    Ok(())
}
