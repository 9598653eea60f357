//! The local time zone: the one that the VM's `TZ` names, or else the system's.
//!
//! Invariant: without a grant, `TZ` and `TZDIR` reach nothing outside the system's folder of zones.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path};

use jiff::tz::TimeZone;

use crate::Bytes;
use crate::System;

const SYSTEM_ZONE: &str = "/etc/localtime";
const ZONE_FOLDER: &str = "/usr/share/zoneinfo";
/// Far more than any zone's file holds.
const MOST_BYTES: u64 = 1 << 20;
/// What the C library assumes when `TZ` names a summer time and does not say when it holds.
const DEFAULT_RULE: &str = ",M3.2.0,M11.1.0";

/// The last zone that was read, with the values of `TZ` and `TZDIR` that chose it.
#[derive(Default)]
pub(crate) struct LastZone(Option<([Option<Bytes>; 2], TimeZone)>);

impl System {
    /// Runs `action` on the local zone. That is jiff's unknown zone if `TZ` does not even start with a name.
    pub fn with_local_zone<R>(&self, action: impl FnOnce(&TimeZone) -> R) -> R {
        self.with_environment(|pairs| {
            let value_of = |name: &[u8]| pairs.iter().find(|pair| pair.0 == name).map(|pair| &pair.1[..]);
            let setting = value_of(b"TZ");
            let folder = setting.and_then(|_| value_of(b"TZDIR"));
            let mut last = self.last_zone.borrow_mut();
            last.0
                .take_if(|([chosen_by, found_in], _)| chosen_by.as_deref() != setting || found_in.as_deref() != folder);
            let choose = || ([setting, folder].map(|value| value.map(Vec::from)), self.choose(setting, folder));
            action(&last.0.get_or_insert_with(choose).1)
        })
    }

    fn choose(&self, setting: Option<&[u8]>, folder: Option<&[u8]>) -> TimeZone {
        let folder = folder.filter(|folder| !folder.is_empty() && self.require_grant().is_ok());
        let folder = folder.map_or(Path::new(ZONE_FOLDER), as_path);
        match setting.map(|name| name.strip_prefix(b":").unwrap_or(name)) {
            None => read(Path::new(SYSTEM_ZONE)).unwrap_or(TimeZone::UTC),
            Some([]) => TimeZone::UTC,
            Some(name) => {
                self.zone_in(folder, as_path(name)).or_else(|| from_rule(name)).unwrap_or(TimeZone::unknown())
            }
        }
    }

    fn zone_in(&self, folder: &Path, name: &Path) -> Option<TimeZone> {
        let inside = name.strip_prefix(ZONE_FOLDER).unwrap_or(name);
        let stays_inside = inside.components().all(|part| matches!(part, Component::Normal(_)));
        let is_allowed = stays_inside || name == Path::new(SYSTEM_ZONE) || self.require_grant().is_ok();
        is_allowed.then(|| read(&folder.join(name))).flatten()
    }
}

fn as_path(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
}

fn read(path: &Path) -> Option<TimeZone> {
    // Opening a pipe could wait for ever.
    fs::metadata(path).ok().filter(|about| about.is_file())?;
    let mut data = Vec::new();
    File::open(path).ok()?.take(MOST_BYTES).read_to_end(&mut data).ok()?;
    TimeZone::tzif("Local", &data).ok()
}

/// A POSIX rule such as `JST-9`. As in the C library, one that is broken is UTC under the name that it starts with.
fn from_rule(rule: &[u8]) -> Option<TimeZone> {
    let rule = String::from_utf8_lossy(rule);
    let name = rule.split(|letter: char| !letter.is_ascii_alphabetic()).next()?;
    [rule.to_string(), format!("{rule}{DEFAULT_RULE}"), format!("{name}0")]
        .iter()
        .find_map(|attempt| TimeZone::posix(attempt).ok())
}
