//! The offsets that names of zones stand for. They are Ruby's, also where the world has since moved on.

use std::collections::HashMap;
use std::sync::LazyLock;

use inlay_corelib::library::prelude::*;

use crate::reader::{Reader, fraction};

/// Minutes east of UTC, and the names for that. An underscore stands for a space.
#[rustfmt::skip]
const NAMES: &[(i64, &str)] = &[
    (-720, "aoe dateline idlw"),
    (-660, "nt nut samoa sst"),
    (-600, "ahst ckt hast hawaiian hst taht"),
    (-540, "akst alaskan gamt hadt hdt yst"),
    (-510, "mart"),
    (-480, "akdt pacific pst ydt"),
    (-420, "mountain mst pdt us_mountain"),
    (-360, "canada_central central central_america cst east galt mdt mexico"),
    (-300, "act cdt cist cot easst eastern ect est pet sa_pacific us_eastern"),
    (-240, "ast atlantic bot cidst clt edt fkt gyt pacific_sa sa_western vet"),
    (-210, "newfoundland"),
    (-180, "adt art brt clst e._south_america fkst gft greenland pmst pyst rott sa_eastern srt uyt warst"),
    (-150, "nst"),
    (-120, "at brst fnt mid-atlantic pmdt uyst wgt"),
    (-90, "ndt"),
    (-60, "azores azot cape_verde cvt egt wgst"),
    (0, "azost egst gmt greenwich ut utc wet wt z"),
    (60, "bst central_europe central_european cet fwt met mewt mez romance swt w._central_africa w._europe \
        wat west"),
    (120, "cat cest e._europe eet egypt fle fst gtb jerusalem mest mesz sast south_africa wast"),
    (180, "arab arabic bt e._africa eat eest fet idt msk russian syot trt"),
    (210, "iran irst"),
    (240, "arabian azt caucasus get kuyt msd mut ret samt sct"),
    (270, "afghanistan aft irdt"),
    (300, "aqtt azst ekaterinburg mawt mvt orat pkt tft tjt tmt uzt west_asia yekt"),
    (330, "india ist"),
    (345, "nepal npt"),
    (360, "almt btt central_asia iot kgt n._central_asia omst qyzt sri_lanka vost yekst"),
    (390, "cct mmt myanmar"),
    (420, "cxt davt hovt ict krat north_asia novst novt omsst se_asia wib"),
    (480, "awst bnt cast china chot hkt hovst irkt krast malay_peninsula myt north_asia_east pht sgt taipei \
        ulat w._australia wadt wita"),
    (525, "acwst"),
    (540, "awdt chost irkst jst korea kst pwt tlt tokyo ulast wit yakt yakutsk"),
    (570, "acst aus_central cen._australia"),
    (600, "aest aus_eastern chst chut ddut e._australia gst pgt tasmania vladivostok vlat west_pacific \
        yakst yapt"),
    (630, "acdt lhst"),
    (660, "aedt central_pacific eadt kost lhdt magt nct nft pont sakt sbt sret vlast vut"),
    (720, "anast anat fiji fjt gilt idle magst mht new_zealand nfdt nrt nzst nzt petst pett tvt wakt wft"),
    (765, "chast"),
    (780, "fjst nzdt phot tkt tonga tot"),
    (825, "chadt"),
    (840, "lint tost"),
];

const HOUR: i64 = 3600;

/// `Native.offset(zone) -> Integer, Rational or nil`, in seconds.
pub fn offset_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, zone: Str<'s>) -> Result<Value<'s>> {
    let zone = ByteBuffer::from_slice(cx, zone.bytes(cx))?;
    offset(cx, &zone)
}

/// The seconds that `zone` is ahead of UTC, or `nil`.
pub fn offset<'s>(cx: &mut Cx<'s>, zone: &[u8]) -> Result<Value<'s>> {
    let mut reader = Reader(zone.trim_ascii());
    reader.first_word_of(&["gmt", "utc", "ut"]);
    match reader.0 {
        [sign @ (b'+' | b'-'), b'0'..=b'9', ..] => numeric(cx, if *sign == b'-' { -1 } else { 1 }, &reader.0[1..]),
        _ => cx.value(named(zone)),
    }
}

fn named(zone: &[u8]) -> Option<i64> {
    static MINUTES: LazyLock<HashMap<&[u8], i64>> = LazyLock::new(|| {
        NAMES
            .iter()
            .flat_map(|&(minutes, names)| names.split(' ').map(move |name| (name.as_bytes(), minutes)))
            .collect()
    });
    let words: Vec<_> = zone.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).take(9).collect();
    let name = words.join(&b'_').to_ascii_lowercase();
    let summer = name.strip_suffix(b"_daylight_time").or(name.strip_suffix(b"_dst"));
    let minutes = match summer.or(name.strip_suffix(b"_standard_time")).unwrap_or(&name) {
        _ if zone.contains(&b'_') => return None,
        &[letter @ b'a'..=b'i'] => 60 * i64::from(letter - b'a' + 1),
        &[letter @ b'k'..=b'm'] => 60 * i64::from(letter - b'a'),
        &[letter @ b'n'..=b'y'] => -60 * i64::from(letter - b'm'),
        name => *MINUTES.get(name)?,
    };
    Some(60 * minutes + if summer.is_some() { HOUR } else { 0 })
}

/// Hours with a fraction, or hours, minutes and seconds with or without colons.
fn numeric<'s>(cx: &mut Cx<'s>, sign: i64, text: &[u8]) -> Result<Value<'s>> {
    let mut reader = Reader(text);
    let first = reader.digits(usize::MAX);
    let number = |digits: &[u8]| Reader(digits).small_number(18).unwrap_or(0);
    let [hours, minutes, seconds] = match reader.0 {
        [b'.' | b',', b'0'..=b'9', ..] if number(first) < 24 => {
            return fractional(cx, sign, number(first), Reader(&reader.0[1..]).digits(usize::MAX));
        }
        [b'.' | b',', b'0'..=b'9', ..] => return Ok(Value::NIL),
        _ if text.contains(&b':') => {
            let mut parts = text.split(|&byte| byte == b':').map(number);
            let [hours, minutes, seconds] = [(); 3].map(|()| parts.next().unwrap_or(0));
            if hours > 23 || minutes > 59 || seconds > 59 {
                return Ok(Value::NIL);
            }
            [hours, minutes, seconds]
        }
        _ => {
            let (hours, rest) = first.split_at(2 - first.len() % 2);
            let mut parts = rest.chunks(2).map(number);
            [number(hours), parts.next().unwrap_or(0), parts.next().unwrap_or(0)]
        }
    };
    cx.integer(sign * (hours * HOUR + minutes * 60 + seconds))
}

fn fractional<'s>(cx: &mut Cx<'s>, sign: i64, hours: i64, digits: &[u8]) -> Result<Value<'s>> {
    let part = fraction(cx, digits)?;
    let hours = cx.call(part, sym!(cx, "+"), &[cx.integer(hours)?])?;
    let seconds = cx.call(hours, sym!(cx, "*"), &[cx.integer(sign * HOUR)?])?;
    let is_whole = cx.call(seconds, sym!(cx, "denominator"), &[])? == Value::from(1);
    if is_whole { cx.call(seconds, sym!(cx, "numerator"), &[]) } else { Ok(seconds) }
}
