//! The names of classes and modules: how they get them, and how they print.

use super::constants::Content;
use crate::internal::*;

impl Vm {
    /// The name of a class or module that has one, even a temporary one.
    pub(crate) fn class_name(&self, class: Gc<Class>) -> Option<Str<'static>> {
        if class.label.get().is_nil()
            && let Some(row) = self.builtin_row(class.id)
        {
            self.set_class_name(class, Some(row.name.as_bytes()), true);
        }
        class.label.get().as_str().filter(|_| !class.is_singleton())
    }

    pub(crate) fn set_class_name(&self, class: Gc<Class>, name: Option<&[u8]>, permanent: bool) {
        class.label.set(name.map_or(Raw::NIL, |name| {
            let text = self.concat(if name.is_ascii() { Encoding::US_ASCII } else { Encoding::UTF_8 }, &[name], None);
            text.0.update_header(Header::frozen);
            text.value()
        }));
        class.has_permanent_name.set(permanent);
        self.touch(class.object());
    }

    /// Names `module` after the constant that it is being assigned to, and the nameless modules within it too.
    pub(crate) fn name_module(&self, module: Gc<Class>, scope: Gc<Class>, name: Sym) -> Result<()> {
        let permanent = scope.has_permanent_name.get();
        let mut pending = vec![(module, scope, name)];
        while let Some((module, scope, name)) = pending.pop() {
            let is_named = module.has_permanent_name.get() || (!permanent && self.class_name(module).is_some());
            if module.is_singleton() || is_named {
                continue;
            }
            let prefix = if scope.id == OBJECT { String::new() } else { self.class_text(scope) + "::" };
            // Each name holds all those around it, so a deep nest of modules takes memory by the square of its depth.
            self.make_room(prefix.len())?;
            self.set_class_name(module, Some(&[prefix.as_bytes(), self.symbols.name(name)].concat()), permanent);
            for name in self.constant_names(module).into_iter().filter(|_| permanent) {
                if let Some(Content::Value(value)) = self.own_constant(module, name).map(|constant| constant.content) {
                    pending.extend(value.cast().map(|inner| (inner, module, name)));
                }
            }
        }
        Ok(())
    }

    /// How a class or module prints, without running Ruby.
    pub(crate) fn class_text(&self, class: Gc<Class>) -> String {
        let nested = std::iter::successors(Some(class), |class| class.attached()?.cast::<Class>());
        let (depth, class) = nested.enumerate().last().unwrap_or((0, class));
        let text = match (class.attached(), self.class_name(class)) {
            (Some(instance), _) => format!("#<Class:{}>", self.default_to_s(instance)),
            (_, Some(name)) => String::from_utf8_lossy(name.raw_bytes(self)).into_owned(),
            _ => self.default_to_s(class.value()),
        };
        if depth == 0 { text } else { "#<Class:".repeat(depth) + &text + &">".repeat(depth) }
    }

    /// `#<Foo:0x...>`. The number is the object's id, since its address may change.
    pub(crate) fn default_to_s(&self, value: Value<'_>) -> String {
        let id = value.object().map_or(value.bits(), |object| self.object_id(object));
        format!("#<{}:{id:#018x}>", self.class_text(self.real_class(value)))
    }
}
