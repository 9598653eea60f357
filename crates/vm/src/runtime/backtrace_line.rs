//! One line of a backtrace, and its text.

use std::marker::PhantomData;
use std::sync::Arc;

use super::vm::Vm;
use crate::class::{Class, Cx, Method};
use crate::object::{Func, Gc};
use crate::value::{Raw, Value};

/// The most bytes of a file's name or a label. Each line of a backtrace has a copy.
pub(super) const LONGEST_NAME: usize = 4096;

/// A line as text, which outlives its code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub path: String,
    /// The path as its code has it, at an address that only code of the same compilation shares.
    pub file: Arc<[u8]>,
    pub line: i32,
    /// Tells the node from the others on its line: see [`inlay_compiler::node_mark`].
    pub mark: Option<u8>,
    /// Such as `block in Foo#bar`.
    pub label: String,
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:in '{}'", self.path, self.line, self.label)
    }
}

/// A line that is turned into text only as far as it is read.
#[derive(Clone, Copy)]
pub struct TraceLine<'s> {
    /// The code whose file and line it shows.
    func: Gc<Func>,
    position: u32,
    label: Label,
    pinned: PhantomData<Value<'s>>,
}

/// What a frame is called: the method or the body that it is in, and how many blocks deep it is in that.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub context: Raw,
    pub blocks: u32,
}

impl<'s> TraceLine<'s> {
    pub(super) fn new(func: Gc<Func>, position: u32, label: Label) -> Self {
        TraceLine { func, position, label, pinned: PhantomData }
    }

    /// A hidden object from which [`unpack`](Self::unpack) makes the line again.
    pub fn pack<'t>(self, cx: &Cx<'t>) -> Value<'t> {
        let Label { context, blocks } = self.label;
        let parts = [self.func.value(), Raw::int(self.position.into()), context, Raw::int(blocks.into())];
        cx.keep(cx.vm().hidden_array(&parts))
    }

    pub fn unpack(packed: Value<'s>) -> Option<Self> {
        let &[func, position, context, blocks] = packed.as_array()?.as_slice() else { return None };
        Some(TraceLine::new(
            func.cast()?,
            position.as_int()? as u32,
            Label { context, blocks: blocks.as_int()? as u32 },
        ))
    }

    pub fn path(&self) -> &[u8] {
        &self.func.code().file
    }

    pub fn line(self) -> i32 {
        let code = self.func.code();
        code.lines.get(self.position as usize).copied().unwrap_or(code.line)
    }

    /// Tells the node from the others on its line: see [`inlay_compiler::node_mark`].
    pub fn mark(self) -> Option<u8> {
        self.func.code().marks.get(self.position as usize).copied()
    }

    /// Such as `bar`.
    pub fn base_label<'c>(self, cx: &'c Cx<'_>) -> &'c [u8] {
        self.label.name(cx.vm())
    }

    /// Such as `block in Foo#bar`.
    pub fn label(self, cx: &Cx<'_>) -> Vec<u8> {
        let mut label = Vec::with_capacity(64);
        self.label.write(cx.vm(), &mut label);
        label
    }

    /// The whole line.
    pub fn text(self, cx: &Cx<'_>) -> Vec<u8> {
        let (mut text, mut digits) = (Vec::with_capacity(self.path().len() + 80), itoa::Buffer::new());
        for part in [self.path(), b":", digits.format(self.line()).as_bytes(), b":in '"] {
            text.extend_from_slice(part);
        }
        self.label.write(cx.vm(), &mut text);
        text.push(b'\'');
        text
    }

    pub(super) fn location_in(self, vm: &Vm) -> Location {
        let (path, label) = (String::from_utf8_lossy(self.path()).into_owned(), self.label.text(vm));
        Location { path, file: Arc::clone(&self.func.code().file), line: self.line(), mark: self.mark(), label }
    }
}

pub(super) fn clipped(name: &[u8]) -> &[u8] {
    &name[..name.len().min(LONGEST_NAME)]
}

/// Appends as much of `part` as leaves `text` no longer than `longest`.
fn append_within(text: &mut Vec<u8>, longest: usize, part: &[u8]) {
    text.extend_from_slice(&part[..part.len().min(longest - text.len())]);
}

impl Label {
    pub fn text(self, vm: &Vm) -> String {
        let mut text = Vec::new();
        self.write(vm, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }

    fn name(self, vm: &Vm) -> &[u8] {
        clipped(match self.context.cast::<Method>() {
            Some(method) => vm.symbols.name(method.original_name),
            None => self.context.cast::<Func>().map_or(&[][..], |func| &func.code().name),
        })
    }

    fn write(self, vm: &Vm, text: &mut Vec<u8>) {
        let longest = text.len() + LONGEST_NAME;
        match self.blocks {
            0 => {}
            1 => text.extend_from_slice(b"block in "),
            levels => text.extend_from_slice(format!("block ({levels} levels) in ").as_bytes()),
        }
        if let Some((class, separator)) = self.named_owner(vm)
            && let Some(name) = vm.class_name(class)
        {
            append_within(text, longest, name.raw_bytes(vm));
            append_within(text, longest, &[separator]);
        }
        append_within(text, longest, self.name(vm));
    }

    /// The class that has the method, if its name is for good, and what stands between the two.
    fn named_owner(self, vm: &Vm) -> Option<(Gc<Class>, u8)> {
        let owner = vm.class(self.context.cast::<Method>()?.home);
        let (class, separator) = owner.attached().map_or((Some(owner), b'#'), |instance| (instance.cast(), b'.'));
        class.filter(|class| class.has_permanent_name.get()).map(|class| (class, separator))
    }
}
