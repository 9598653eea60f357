//! The names of classes and modules: how they get them, and how they print.

use inlay_strings::Encoding;

use super::hierarchy::{Class, Classes};
use crate::object::{Gc, Header, Str};
use crate::value::{Raw, Value};

impl Classes {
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
