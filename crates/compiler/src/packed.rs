//! Code as bytes with no pointer in them, for this very build to read back. It is no format.
//!
//! The name of the file is left out of each body, and given back to them as they are unpacked.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Code, Contents, Literal, Site, Text};

/// The contents of a body, which are unpacked when they are first read.
#[derive(Debug)]
pub(crate) struct Packed {
    unpacked: OnceLock<Box<Contents>>,
    /// Empty once they have been.
    bytes: Mutex<Box<[u8]>>,
}

/// Which of its two states a [`Packed`] is in, as it is packed with the code around it.
#[derive(Serialize, Deserialize)]
enum State<C> {
    Unpacked(C),
    Packed(Text),
}

impl Packed {
    pub fn ready(contents: Contents) -> Packed {
        Packed { unpacked: Box::new(contents).into(), bytes: Mutex::default() }
    }

    fn of_bytes(bytes: &[u8]) -> Packed {
        Packed { unpacked: OnceLock::new(), bytes: Mutex::new(bytes.into()) }
    }

    #[inline]
    pub fn get(&self, file: &Arc<[u8]>) -> &Contents {
        self.unpacked.get_or_init(|| {
            let bytes = std::mem::take(&mut *self.bytes());
            let mut contents: Box<Contents> = postcard::from_bytes(&bytes).expect("this build packed it");
            contents.name_file(file);
            contents
        })
    }

    fn bytes(&self) -> std::sync::MutexGuard<'_, Box<[u8]>> {
        self.bytes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.unpacked.get() {
            Some(contents) => State::Unpacked(contents),
            None => State::Packed(Text::from(&**self.bytes())),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Packed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Packed, D::Error> {
        Ok(match State::deserialize(deserializer)? {
            State::Unpacked(contents) => Packed::ready(contents),
            State::Packed(bytes) => Packed::of_bytes(&bytes),
        })
    }
}

impl Contents {
    fn name_file(&mut self, file: &Arc<[u8]>) {
        for child in &mut self.children {
            Arc::get_mut(child).expect("it has just been unpacked").name_file(file);
        }
    }

    /// About how many bytes they take, apart from the children.
    fn size(&self) -> usize {
        let text = |literal: &Literal| match literal {
            Literal::String(text, _) | Literal::SharedString(text, _) => text.len(),
            _ => 0,
        };
        let lists = size_of_val(&*self.locals) + size_of_val(&*self.literals) + self.sites.len() * size_of::<Site>();
        let per_instruction = size_of_val(&*self.insns) + size_of_val(&*self.lines) + self.marks.len();
        // The second share stands for what the allocator adds to each list.
        2 * size_of::<Contents>() + lists + per_instruction + self.literals.iter().map(text).sum::<usize>()
    }
}

impl Code {
    pub fn pack(&self) -> Vec<u8> {
        postcard::to_allocvec(&(Text::from(&*self.file), self)).expect("every list has a length")
    }

    /// Reads what [`pack`](Self::pack) wrote, from the start of `bytes`.
    pub fn unpack(bytes: &[u8]) -> Code {
        let (file, mut code): (&[u8], Code) = postcard::from_bytes(bytes).expect("this build packed it");
        code.name_file(&file.into());
        code
    }

    /// Packs the contents until they are next read. `scratch` is any buffer, to be reused.
    pub(crate) fn pack_contents(&mut self, scratch: &mut Vec<u8>) {
        scratch.clear();
        *scratch = postcard::to_extend(&**self, std::mem::take(scratch)).expect("every list has a length");
        self.contents = Packed::of_bytes(scratch);
    }

    /// Renames a local of a file or an `eval`, which is never packed.
    pub fn rename_local(&mut self, old: &[u8], new: &[u8]) {
        let locals = self.contents.unpacked.get_mut().into_iter().flat_map(|contents| &mut contents.locals);
        locals.filter(|local| ***local == *old).for_each(|local| *local = new.into());
    }

    /// Whether the bodies in it that are not packed nest less than `depth` deep.
    pub(crate) fn is_shallower_than(&self, depth: usize) -> bool {
        let children = self.contents.unpacked.get().map_or(&[][..], |contents| &contents.children);
        depth > 0 && children.iter().all(|child| child.is_shallower_than(depth - 1))
    }

    fn name_file(&mut self, file: &Arc<[u8]>) {
        self.file = file.clone();
        if let Some(contents) = self.contents.unpacked.get_mut() {
            contents.name_file(file);
        }
    }

    /// About how many bytes it takes as it is now, with its children.
    pub fn size(&self) -> usize {
        let unpacked =
            |contents: &Contents| contents.size() + contents.children.iter().map(|child| child.size()).sum::<usize>();
        size_of::<Code>() + self.contents.unpacked.get().map_or_else(|| self.contents.bytes().len(), |it| unpacked(it))
    }
}
