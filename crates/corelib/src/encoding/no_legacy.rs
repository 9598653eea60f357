//! Stands for `legacy` in a build without the `encodings` feature, where only Unicode and ISO-8859-1 convert.

use crate::string::text::Piece;

#[derive(Clone, Copy)]
pub enum Legacy {}

impl Legacy {
    pub fn named(_: &str) -> Option<Self> {
        None
    }

    pub fn decode(self, _: &[u8]) -> Option<char> {
        match self {}
    }

    pub fn encode(self, _: char, _: &mut Piece) -> Option<()> {
        match self {}
    }
}
