//! String interpolation. The parts are measured first, so that the result is made in one allocation.

use inlay_strings::Validity;
use smallvec::SmallVec;

use crate::internal::*;

/// A string with more integers than this takes the general path.
const MOST_INTEGERS: usize = 6;

impl Vm {
    /// Whether `Interpolate` can print `value` with no call to `to_s`.
    #[inline(always)]
    pub(super) fn prints_itself(&self, value: Raw) -> bool {
        value.as_str().is_some()
            || value.bits() & self.fast.integer_tag.get() != 0
            || (self.fast.identity.get() && (value.is_nil() || value.as_sym().is_some()))
    }

    /// The string of `parts`, which are in registers. It is a safepoint.
    #[inline(never)]
    pub(super) fn interpolate(&self, parts: &[Raw]) -> Result<Raw> {
        self.join_plain_parts(parts).map_or_else(|| self.join_any_parts(parts), Ok)
    }

    /// The common case: a short result, from integers and from strings that are valid as UTF-8.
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
                None => spare_digits.next()?.format(part.as_int()?).as_bytes(),
            };
            len += piece.len();
            pieces.push(piece);
        }
        (len <= crate::limits::UNCHECKED_BYTES).then(|| self.concat(Encoding::UTF_8, &pieces, Some(validity)).value())
    }

    #[inline(never)]
    fn join_any_parts(&self, parts: &[Raw]) -> Result<Raw> {
        let other_text = |part: Raw| match part.unpack() {
            Unpacked::Int(number) => itoa::Buffer::new().format(number).as_bytes().into(),
            Unpacked::Sym(name) => self.symbols.name(name).into(),
            Unpacked::Nil | Unpacked::Str(_) => SmallVec::new(),
            _ => self.default_to_s(part).as_bytes().into(),
        };
        let others: SmallVec<[SmallVec<[u8; 24]>; 8]> = parts.iter().copied().map(other_text).collect();
        let strings = parts.iter().filter_map(|part| part.as_str()).map(|text| text.storage(self).len());
        let len = strings.chain(others.iter().map(SmallVec::len)).sum();
        self.reserve(len)?;
        let result = self.string_with_capacity(Encoding::UTF_8, len);
        for (part, other) in parts.iter().zip(&others) {
            match part.as_str() {
                Some(text) => result.push_str(self, text)?,
                None => result.storage(self).append(other, other.is_ascii().then_some(Validity::Ascii)),
            }
        }
        Ok(result.value())
    }
}
