//! Teaches the engine the encodings that it lacks: those based on ASCII, other than UTF-8.
//!
//! A one-byte letter has the classes and the other case of the Unicode letter that it stands for. A longer character
//! has no case, and is a printable part of a word.

use std::sync::LazyLock;

use ferroni::encodings::ascii::ONIG_ENCODING_ASCII as ASCII;
use ferroni::encodings::utf8::ONIG_ENCODING_UTF8 as UTF8;
use ferroni::oniguruma::{self as onig, OnigCaseFoldCodeItem, OnigCaseFoldType};
use ferroni::regenc::{self, OnigEncoding};

use crate::encoding::Codec;
use crate::prelude::Encoding;
use crate::string::text::{Buffer, code_in, push_code_point};

struct Charset(Encoding, Option<Codec>);

static ALL: LazyLock<Vec<Charset>> =
    LazyLock::new(|| Encoding::ALL.iter().map(|&encoding| Charset(encoding, Codec::of(encoding))).collect());

pub fn for_engine(encoding: Encoding) -> OnigEncoding {
    match encoding {
        Encoding::UTF_8 => &UTF8,
        Encoding::BINARY | Encoding::US_ASCII => &ASCII,
        _ => &ALL[encoding.index()],
    }
}

impl Charset {
    fn letter(&self, code: u32) -> Option<char> {
        let byte = u8::try_from(code).ok().filter(|byte| byte.is_ascii() || self.0.is_single_byte())?;
        self.1.unwrap_or(Codec::Ascii).decode(&[byte])
    }

    /// The byte of the same letter in the other case, and whether that is the lower.
    fn other_case(&self, byte: u8) -> Option<(u8, bool)> {
        let (letter, mut out) = (self.letter(byte.into())?, Buffer::new());
        let other: Vec<_> =
            if letter.is_uppercase() { letter.to_lowercase().collect() } else { letter.to_uppercase().collect() };
        let [other] = other[..] else { return None };
        self.1.unwrap_or(Codec::Ascii).encode(other, &mut out)?;
        (other != letter && other.is_ascii() == letter.is_ascii()).then(|| (out[0], letter.is_uppercase()))
    }

    fn bytes(&self, code: u32) -> Option<Buffer> {
        let mut out = Buffer::new();
        push_code_point(&mut out, self.0, code).map(|()| out)
    }

    fn first<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        self.0.chars(bytes).next().unwrap_or_default()
    }
}

impl regenc::Encoding for Charset {
    fn mbc_enc_len(&self, bytes: &[u8]) -> usize {
        self.0.char_width(bytes)
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn max_enc_len(&self) -> usize {
        if self.0.is_single_byte() { 1 } else { 4 }
    }

    fn min_enc_len(&self) -> usize {
        1
    }

    fn is_mbc_newline(&self, bytes: &[u8], end: usize) -> bool {
        ASCII.is_mbc_newline(bytes, end)
    }

    fn mbc_to_code(&self, bytes: &[u8], _: usize) -> u32 {
        code_in(self.0, self.first(bytes))
    }

    fn code_to_mbclen(&self, code: u32) -> i32 {
        self.bytes(code)
            .map_or(if code <= 0xFF { 1 } else { onig::ONIGERR_INVALID_CODE_POINT_VALUE }, |bytes| bytes.len() as i32)
    }

    fn code_to_mbc(&self, code: u32, out: &mut [u8]) -> i32 {
        let Some(bytes) = self.bytes(code) else { return onig::ONIGERR_INVALID_CODE_POINT_VALUE };
        out[..bytes.len()].copy_from_slice(&bytes);
        bytes.len() as i32
    }

    fn mbc_case_fold(&self, _: OnigCaseFoldType, at: &mut usize, end: usize, text: &[u8], out: &mut [u8]) -> i32 {
        let character = self.first(&text[*at..end]);
        out[..character.len()].copy_from_slice(character);
        if let Some((lower, true)) = character.first().and_then(|&byte| self.other_case(byte)) {
            out[0] = lower;
        }
        *at += character.len();
        character.len() as i32
    }

    fn apply_all_case_fold(&self, _: OnigCaseFoldType, apply: &mut dyn FnMut(u32, &[u32]) -> i32) -> i32 {
        let mut outcomes = (0..=0xFF).filter_map(|byte| Some(apply(byte.into(), &[self.other_case(byte)?.0.into()])));
        outcomes.find(|&outcome| outcome != 0).unwrap_or(0)
    }

    fn get_case_fold_codes_by_str(
        &self,
        _: OnigCaseFoldType,
        bytes: &[u8],
        _: usize,
        items: &mut [OnigCaseFoldCodeItem],
    ) -> i32 {
        let Some((other, _)) = bytes.first().and_then(|&byte| self.other_case(byte)) else { return 0 };
        (items[0].byte_len, items[0].code_len, items[0].code[0]) = (1, 1, other.into());
        1
    }

    fn property_name_to_ctype(&self, name: &[u8]) -> i32 {
        ASCII.property_name_to_ctype(name)
    }

    fn is_code_ctype(&self, code: u32, class: u32) -> bool {
        match self.letter(code) {
            Some(letter) if letter.is_ascii() => ASCII.is_code_ctype(code, class),
            Some(letter) => UTF8.is_code_ctype(letter.into(), class),
            None => {
                code > 0xFF
                    && matches!(class, onig::ONIGENC_CTYPE_WORD | onig::ONIGENC_CTYPE_GRAPH | onig::ONIGENC_CTYPE_PRINT)
            }
        }
    }

    fn get_ctype_code_range(&self, class: u32, one_byte_end: &mut u32) -> Option<&'static [u32]> {
        ASCII.get_ctype_code_range(class, one_byte_end)
    }

    fn left_adjust_char_head(&self, start: usize, at: usize, text: &[u8]) -> usize {
        at.checked_sub(start).map_or(at, |offset| start + self.0.char_start(&text[start..], offset))
    }

    fn is_allowed_reverse_match(&self, _: &[u8]) -> bool {
        self.0.is_single_byte()
    }

    fn is_valid_mbc_string(&self, bytes: &[u8]) -> bool {
        self.0.chars(bytes).all(|character| self.0.valid_width(character).is_some())
    }

    fn flag(&self) -> u32 {
        if self.0.is_single_byte() { ASCII.flag() } else { 0 }
    }
}
