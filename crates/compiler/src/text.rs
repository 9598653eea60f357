//! Names and pieces of text, as bytes. Most are short, and take no allocation of their own.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// As much as fits beside the tag and the length, in what a long text takes anyway.
const SHORT: usize = 22;

/// A name or a piece of text.
#[derive(Clone)]
pub struct Text(Storage);

#[derive(Clone)]
enum Storage {
    Short(u8, [u8; SHORT]),
    Long(Arc<[u8]>),
}

impl From<&[u8]> for Text {
    fn from(text: &[u8]) -> Text {
        if text.len() > SHORT {
            return Text(Storage::Long(text.into()));
        }
        let mut bytes = [0; SHORT];
        bytes[..text.len()].copy_from_slice(text);
        Text(Storage::Short(text.len() as u8, bytes))
    }
}

impl From<Vec<u8>> for Text {
    fn from(text: Vec<u8>) -> Text {
        Text::from(&text[..])
    }
}

impl Default for Text {
    fn default() -> Text {
        Text(Storage::Short(0, [0; SHORT]))
    }
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Storage::Short(len, bytes) => &bytes[..usize::from(*len)],
            Storage::Long(bytes) => bytes,
        }
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.escape_ascii())
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
        <&[u8]>::deserialize(deserializer).map(Text::from)
    }
}
