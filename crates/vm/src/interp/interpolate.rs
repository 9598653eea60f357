//! String interpolation. The parts are measured first, so that the result is made in one allocation.

use inlay_strings::{Encoding, Validity};
use smallvec::SmallVec;

use crate::class::{Builtin, Result};
use crate::object::{Str, UNCHECKED_BYTES, Unpacked};
use crate::runtime::Vm;
use crate::value::{Raw, Sym};

/// A string with more integers than this takes the general path.
const MOST_INTEGERS: usize = 6;

impl Vm {
    /// Whether `Interpolate` can print `value` with no call to `to_s`.
    #[inline(always)]
    pub(crate) fn prints_itself(&self, value: Raw) -> bool {
        value.as_str().is_some()
            || self.intact.for_integers(Builtin::IntegerText, value, value)
            || (self.intact.has(Builtin::SpecialText) && (value.is_nil() || value.as_sym().is_some()))
    }

    /// The string of `parts`, which are in registers. It starts out in the encoding of the first part, but one part
    /// alone follows an empty literal. It is a safepoint.
    #[inline(never)]
    pub(crate) fn interpolate(&self, parts: &[Raw], is_utf8: bool) -> Result<Raw> {
        if is_utf8 && let Some(joined) = self.join_plain_parts(parts) {
            return Ok(joined);
        }
        let first = parts.first().and_then(|first| first.as_str()).filter(|_| !is_utf8);
        self.join_any_parts(
            parts,
            first.map_or_else(|| self.leading_encoding(parts), |first| first.storage(self).encoding()),
        )
    }

    /// The first encoding among `parts` that says more than US-ASCII does.
    #[inline(always)]
    fn leading_encoding(&self, parts: &[Raw]) -> Encoding {
        if parts.len() < 2 {
            return Encoding::UTF_8;
        }
        let mut encodings = parts.iter().filter_map(|part| part.as_str()).map(|text| text.storage(self).encoding());
        encodings.find(|&encoding| encoding != Encoding::US_ASCII).unwrap_or(Encoding::US_ASCII)
    }

    /// The common case: a short result, from integers, symbols and strings that are valid as UTF-8.
    #[inline(always)]
    fn join_plain_parts(&self, parts: &[Raw]) -> Option<Raw> {
        let mut digits = [itoa::Buffer::new(); MOST_INTEGERS];
        let mut spare_digits = digits.iter_mut();
        let mut pieces: SmallVec<[&[u8]; 16]> = SmallVec::new();
        let (mut validity, mut len) = (Validity::Ascii, 0);
        for part in parts {
            let piece = match part.as_str() {
                Some(text) => {
                    let storage = text.storage(self);
                    match storage.validity() {
                        Validity::Ascii => {}
                        Validity::Valid if storage.encoding() == Encoding::UTF_8 => validity = Validity::Valid,
                        _ => return None,
                    }
                    text.raw_bytes(self)
                }
                None if part.is_nil() => continue,
                None if let Some(name) = part.as_sym() => self.ascii_name(name)?,
                None => spare_digits.next()?.format(part.as_int()?).as_bytes(),
            };
            len += piece.len();
            pieces.push(piece);
        }
        let encoding = if validity == Validity::Ascii { self.leading_encoding(parts) } else { Encoding::UTF_8 };
        (len <= UNCHECKED_BYTES).then(|| self.concat(encoding, &pieces, Some(validity)).value())
    }

    #[inline(never)]
    fn ascii_name(&self, name: Sym) -> Option<&[u8]> {
        Some(self.symbols.name(name))
            .filter(|text| text.is_ascii() && self.symbols.encoding(name).is_ascii_compatible())
    }

    #[inline(never)]
    fn join_any_parts(&self, parts: &[Raw], encoding: Encoding) -> Result<Raw> {
        let other_text = |part: Raw| match part.unpack() {
            Unpacked::Int(number) => itoa::Buffer::new().format(number).as_bytes().into(),
            Unpacked::Sym(name) => self.symbols.name(name).into(),
            Unpacked::Nil | Unpacked::Str(_) => SmallVec::new(),
            _ => self.default_to_s(part).as_bytes().into(),
        };
        self.make_room(parts.iter().filter_map(|part| part.as_sym()).map(|name| self.symbols.name(name).len()).sum())?;
        let others: SmallVec<[SmallVec<[u8; 24]>; 8]> = parts.iter().copied().map(other_text).collect();
        let strings = parts.iter().filter_map(|part| part.as_str()).map(|text| text.storage(self).len());
        let len = strings.chain(others.iter().map(SmallVec::len)).sum();
        self.make_room(len)?;
        let result = self.string_with_capacity(encoding, len);
        for (part, other) in parts.iter().zip(&others) {
            let own_encoding = part.as_sym().map_or(Encoding::UTF_8, |name| self.symbols.encoding(name));
            let is_plain = other.is_ascii() && own_encoding.is_ascii_compatible();
            match part.as_str() {
                Some(text) => self.push_part(result, text)?,
                None if is_plain && result.storage(self).encoding().is_ascii_compatible() => {
                    result.storage(self).append(other, Some(Validity::Ascii));
                }
                None => self.push_part(result, self.concat(own_encoding, &[other], None))?,
            }
        }
        Ok(result.value())
    }

    /// A US-ASCII result takes on the encoding of a part, even one that is all ASCII.
    fn push_part(&self, result: Str<'_>, part: Str<'_>) -> Result<()> {
        result.push_str(self, part)?;
        let encoding = part.storage(self).encoding();
        if result.storage(self).encoding() == Encoding::US_ASCII && encoding.is_ascii_compatible() {
            result.storage(self).set_encoding(encoding);
        }
        Ok(())
    }
}
