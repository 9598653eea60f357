//! The tables of encodings that are not Unicode. This is the only module that names encoding_rs.
//!
//! That crate follows the web, which reads several encodings as a vendor's larger one. So each of Ruby's is one of the
//! web's, less the characters that it lacks, and with the few that it maps otherwise.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use encoding_rs as web;

use crate::string::text::Piece;

#[derive(Clone, Copy)]
pub enum Legacy {
    Web(Variant),
    /// The characters of the bytes from 0x80 on.
    Listed(&'static str),
}

#[derive(Clone, Copy)]
pub struct Variant {
    base: &'static web::Encoding,
    /// Whether it has the character with this code, which the web reads as this letter.
    has: fn(u32, char) -> bool,
    /// Whether the bytes from 0x80 to 0x9F are control characters.
    has_controls: bool,
    own: &'static [(u32, char)],
}

const IBM437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
                      └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{A0}";
const CP850: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐\
                     └┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u{AD}±‗¾¶§÷¸°¨·¹³²■\u{A0}";

/// Where JIS X 0208 differs from Microsoft's reading of it. Of two letters for one code, the first is read.
#[rustfmt::skip]
const SHIFT_JIS: &[(u32, char)] = &[
    (0x815C, '—'), (0x815C, '―'), (0x8160, '〜'), (0x8161, '‖'),
    (0x817C, '−'), (0x8191, '¢'), (0x8192, '£'), (0x81CA, '¬'),
];
#[rustfmt::skip]
const EUC_JP: &[(u32, char)] = &[
    (0xA1BD, '—'), (0xA1BD, '―'), (0xA1C1, '〜'), (0xA1C2, '‖'),
    (0xA1DD, '−'), (0xA1F1, '¢'), (0xA1F2, '£'), (0xA2CC, '¬'), (0x8F_A2B7, '~'),
];

const BIG5: &[(u32, char)] =
    &[(0xA2A4, '═'), (0xA2A5, '╞'), (0xA2A6, '╪'), (0xA2A7, '╡'), (0xC969, '仝'), (0xF9FE, '▓')];

const GB2312: &[(u32, char)] = &[(0xA1A4, '·'), (0xA1A4, '・'), (0xA1AA, '—'), (0xA1AA, '―')];

/// Where the edition of 2000 differs from that of 2022, which gave these codes letters that are not private.
#[rustfmt::skip]
const GB18030: &[(u32, char)] = &[
    (0xA3A0, '\u{E5E5}'), (0xA8BC, '\u{E7C7}'), (0x8135_F437, 'ḿ'),
    (0xA6D9, '\u{E78D}'), (0xA6DA, '\u{E78E}'), (0xA6DB, '\u{E78F}'), (0xA6DC, '\u{E790}'),
    (0xA6DD, '\u{E791}'), (0xA6DE, '\u{E792}'), (0xA6DF, '\u{E793}'), (0xA6EC, '\u{E794}'),
    (0xA6ED, '\u{E795}'), (0xA6F3, '\u{E796}'), (0xFE59, '\u{E81E}'), (0xFE61, '\u{E826}'),
    (0xFE66, '\u{E82B}'), (0xFE67, '\u{E82C}'), (0xFE6D, '\u{E832}'), (0xFE7E, '\u{E843}'),
    (0xFE90, '\u{E854}'), (0xFEA0, '\u{E864}'), (0x8431_8236, '\u{FE10}'), (0x8431_8237, '\u{FE11}'),
    (0x8431_8238, '\u{FE12}'), (0x8431_8239, '\u{FE13}'), (0x8431_8330, '\u{FE14}'), (0x8431_8331, '\u{FE15}'),
    (0x8431_8332, '\u{FE16}'), (0x8431_8333, '\u{FE17}'), (0x8431_8334, '\u{FE18}'), (0x8431_8335, '\u{FE19}'),
    (0x8235_9037, '\u{9FB4}'), (0x8235_9038, '\u{9FB5}'), (0x8235_9039, '\u{9FB6}'), (0x8235_9130, '\u{9FB7}'),
    (0x8235_9131, '\u{9FB8}'), (0x8235_9132, '\u{9FB9}'), (0x8235_9133, '\u{9FBA}'), (0x8235_9134, '\u{9FBB}'),
];

/// The codes that Big5 leaves to its users. They stand for consecutive private-use letters, from this one on.
const BIG5_PRIVATE: (RangeInclusive<u32>, u32) = (0xC6A1..=0xC8FE, 0xF6B1);

/// The codes of JIS X 0212 in EUC-JP, which the web reads but does not write.
static SUPPLEMENT: LazyLock<HashMap<char, u32>> = LazyLock::new(|| {
    let read = |code: u32| Some((decode(web::EUC_JP, &code.to_be_bytes()[1..])?, code));
    (0x8F_A1A1..=0x8F_FEFE).filter_map(read).collect()
});

fn is_control(letter: char) -> bool {
    matches!(letter, '\u{80}'..='\u{9F}')
}

fn is_older_than_gb18030(code: u32, letter: char) -> bool {
    !matches!(letter, '\u{E000}'..='\u{F8FF}' | '\u{FE10}'..='\u{FE19}')
        && !matches!(code, 0xA2E3 | 0xA3A0 | 0xA8BC | 0xA8BF | 0xA989..=0xA995 | 0xFE50..)
}

fn is_in_gb2312(code: u32, letter: char) -> bool {
    is_euc(code)
        && is_older_than_gb18030(code, letter)
        && !matches!(code, 0xA2A1..=0xA2AA | 0xA6E0..=0xA6F5 | 0xA8BB..=0xA8C0)
}

fn is_in_big5(code: u32, _: char) -> bool {
    !matches!(code, ..0xA140 | 0xA3C0..=0xA3E0 | 0xC6A1..=0xC8FE | 0xFA40..)
}

fn is_euc(code: u32) -> bool {
    code >> 8 > 0xA0 && code & 0xFF > 0xA0
}

impl Legacy {
    pub fn named(name: &str) -> Option<Self> {
        let like = |base| Variant { base, has: |_, letter| !is_control(letter), has_controls: false, own: &[] };
        let iso = |base| Variant { has_controls: true, ..like(base) };
        let labelled = || web::Encoding::for_label(name.as_bytes());
        Some(Self::Web(match name {
            "IBM437" => return Some(Self::Listed(IBM437)),
            "CP850" => return Some(Self::Listed(CP850)),
            "Windows-1258" => return None,
            "Windows-31J" => like(web::SHIFT_JIS),
            _ if name.starts_with("ISO-8859-") => iso(labelled()?),
            _ if name.starts_with("Windows-") => like(labelled()?),
            "IBM866" | "KOI8-R" => like(labelled()?),
            "KOI8-U" => Variant { own: &[(0xAE, '╝'), (0xBE, '╬')], ..like(web::KOI8_U) },
            "TIS-620" => Variant { has: |code, _| code > 0xA0, ..like(web::WINDOWS_874) },
            "Shift_JIS" => Variant {
                has: |code, _| !matches!(code, 0x80 | 0x8740..=0x87FC | 0xED40..),
                own: SHIFT_JIS,
                ..like(web::SHIFT_JIS)
            },
            "EUC-JP" => Variant {
                has: |code, _| !matches!(code, 0xADA1..=0xADFE | 0xF5A1..=0xFEFE),
                own: EUC_JP,
                ..like(web::EUC_JP)
            },
            "CP51932" => Variant { has: |code, _| code <= 0xFFFF, ..like(web::EUC_JP) },
            "macRoman" => {
                Variant {
                    has: |code, _| code != 0xF0, own: &[(0xBD, '\u{2126}'), (0xDB, '¤')], ..like(web::MACINTOSH)
                }
            }
            "macCyrillic" => Variant { own: &[(0xA2, '¢'), (0xB6, '∂'), (0xFF, '¤')], ..like(web::X_MAC_CYRILLIC) },
            "GB2312" => Variant { has: is_in_gb2312, own: GB2312, ..like(web::GBK) },
            "Big5" => Variant { has: is_in_big5, own: BIG5, ..like(web::BIG5) },
            "CP949" => like(web::EUC_KR),
            "EUC-KR" => Variant { has: |code, _| is_euc(code), ..like(web::EUC_KR) },
            "GB18030" => Variant { has: |_, _| true, own: GB18030, ..like(web::GB18030) },
            "GBK" => Variant { has: is_older_than_gb18030, ..like(web::GBK) },
            _ => return None,
        }))
    }

    /// What a valid `character` beyond ASCII stands for.
    pub fn decode(self, character: &[u8]) -> Option<char> {
        let code = character.iter().fold(0, |code, &byte| code << 8 | u32::from(byte));
        match self {
            Self::Listed(letters) => letters.chars().nth(code as usize - 0x80),
            Self::Web(variant) if variant.has_controls && code < 0xA0 => char::from_u32(code),
            Self::Web(variant) if variant.base == web::BIG5 && BIG5_PRIVATE.0.contains(&code) => {
                big5_private().find(|pair| pair.0 == code).and_then(|pair| char::from_u32(pair.1))
            }
            Self::Web(variant) => match variant.own.iter().find(|&&(own, _)| own == code) {
                Some(&(_, letter)) => Some(letter),
                None => decode(variant.base, character).filter(|&letter| (variant.has)(code, letter)),
            },
        }
    }

    /// Appends a `letter` beyond ASCII, if the encoding has it.
    pub fn encode(self, letter: char, out: &mut Piece) -> Option<()> {
        let code = match self {
            Self::Listed(letters) => 0x80 + letters.chars().position(|other| other == letter)? as u32,
            Self::Web(variant) => self.code_of(variant, letter)?,
        };
        out.extend_from_slice(significant(&code.to_be_bytes()));
        Some(())
    }

    /// The first of the codes that may be the letter's which reads back as it.
    fn code_of(self, variant: Variant, letter: char) -> Option<u32> {
        let reads_back = |code: &u32| *code >= 0x80 && self.decode(significant(&code.to_be_bytes())) == Some(letter);
        let own = variant.own.iter().find(|&&(_, own)| own == letter).map(|&(code, _)| code);
        own.or((variant.has_controls && is_control(letter)).then_some(letter.into()))
            .or_else(|| encode(variant.base, letter).filter(reads_back))
            .or_else(|| (variant.base == web::EUC_JP).then(|| SUPPLEMENT.get(&letter).copied())?.filter(reads_back))
            .or_else(|| (variant.base == web::SHIFT_JIS).then(|| user_defined(letter))?.filter(reads_back))
            .or_else(|| {
                (variant.base == web::BIG5)
                    .then(|| big5_private().find(|pair| pair.1 == letter.into()))?
                    .map(|pair| pair.0)
            })
    }
}

/// Each of Big5's private codes, with its letter.
fn big5_private() -> impl Iterator<Item = (u32, u32)> {
    let (codes, first) = BIG5_PRIVATE;
    codes.filter(|code| matches!(code & 0xFF, 0x40..=0x7E | 0xA1..=0xFE)).zip(first..)
}

fn significant(code: &[u8; 4]) -> &[u8] {
    &code[code.iter().take(3).take_while(|&&byte| byte == 0).count()..]
}

/// The code in Windows-31J of a private-use letter, which the web reads but does not write.
fn user_defined(letter: char) -> Option<u32> {
    let index = u32::from(letter).checked_sub(0xE000).filter(|&index| index < 10 * 188)?;
    let (row, cell) = (index / 188, index % 188);
    Some((0xF0 + row) << 8 | (0x40 + cell + u32::from(cell >= 0x3F)))
}

fn decode(base: &'static web::Encoding, character: &[u8]) -> Option<char> {
    let mut units = [0; 4];
    let mut decoder = base.new_decoder_without_bom_handling();
    let (result, _, len) = decoder.decode_to_utf16_without_replacement(character, &mut units, true);
    let mut letters = char::decode_utf16(units[..len].iter().copied()).map_while(Result::ok);
    letters.next().filter(|_| result == web::DecoderResult::InputEmpty && letters.next().is_none())
}

fn encode(base: &'static web::Encoding, letter: char) -> Option<u32> {
    let (mut source, mut bytes) = ([0; 4], [0; 8]);
    let source = letter.encode_utf8(&mut source);
    let (result, _, len) = base.new_encoder().encode_from_utf8_without_replacement(source, &mut bytes, true);
    let code = bytes[..len].iter().fold(0, |code, &byte| code << 8 | u32::from(byte));
    (result == web::EncoderResult::InputEmpty).then_some(code)
}
