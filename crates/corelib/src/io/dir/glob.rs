//! Finds the paths that match a pattern, in the order of a sorted walk.

use bstr::ByteSlice;

use super::pattern::{Flags, STEP_NANOSECONDS, any_expansion, claim_parts, matches_name};
use crate::io::CALL_NANOSECONDS;
use crate::os::{Bytes, FileType, Links};
use crate::prelude::*;

/// What one part of a pattern, between two slashes, stands for.
#[derive(PartialEq)]
enum Part {
    Name(Bytes),
    Wildcard(Bytes),
    /// `**/`
    Folders,
}

impl Part {
    fn len(&self) -> usize {
        match self {
            Part::Name(text) | Part::Wildcard(text) => text.len(),
            Part::Folders => 1,
        }
    }
}

pub struct Search<'a> {
    /// What relative paths start from: empty, or ending in a slash.
    pub base: Bytes,
    pub flags: Flags,
    pub encoding: Encoding,
    pub found: Array<'a>,
}

impl Search<'_> {
    pub fn run(&self, cx: &mut Cx<'_>, pattern: &[u8]) -> Result<()> {
        let mut search = |cx: &mut Cx<'_>, pattern: &[u8]| {
            let _parts = claim_parts(cx, &[pattern])?;
            let parts = self.parts(pattern);
            if pattern.is_empty() { Ok(false) } else { self.walk(cx, b"", &parts, vec![0], true).map(|()| false) }
        };
        any_expansion(cx, pattern, self.flags, &mut search).map(drop)
    }

    fn parts(&self, pattern: &[u8]) -> Vec<Part> {
        let (texts, mut parts): (Vec<_>, _) = (pattern.split_str("/").collect(), Vec::new());
        for (index, &text) in texts.iter().enumerate() {
            let is_last = index + 1 == texts.len();
            match text {
                b"**" | b"" if !is_last && parts.last() == Some(&Part::Folders) => {}
                b"**" if !is_last => parts.push(Part::Folders),
                _ if self.flags.has_wildcard(text) => parts.push(Part::Wildcard(text.into())),
                _ => parts.push(Part::Name(self.flags.unescape(text))),
            }
        }
        parts
    }

    fn locate(&self, path: &[u8]) -> Bytes {
        match [if path.starts_with(b"/") { &[][..] } else { &self.base }, path].concat() {
            whole if whole.is_empty() => b".".to_vec(),
            whole => whole,
        }
    }

    fn add(&self, cx: &mut Cx<'_>, path: &[u8]) -> Result<()> {
        cx.scope(|cx| self.found.push(cx, cx.string_in(self.encoding, path)?))
    }

    /// Looks in `folder`, which is empty or ends in a slash, for the parts at each of `places`.
    ///
    /// `.` is only a match while `is_literal`: until a wildcard has led somewhere.
    fn walk(
        &self,
        cx: &mut Cx<'_>,
        folder: &[u8],
        parts: &[Part],
        mut places: Vec<usize>,
        is_literal: bool,
    ) -> Result<()> {
        cx.check_stack()?;
        cx.poll()?;
        // `**/` may stand for no folder at all.
        places.extend(places.clone().into_iter().filter(|&place| parts[place] == Part::Folders).map(|place| place + 1));
        places.sort_unstable();
        places.dedup();
        cx.work(CALL_NANOSECONDS + folder.len())?;
        let _paths = Claim::new(cx, 3 * folder.len())?;
        let tried: usize = places.iter().map(|&place| parts[place].len()).sum();
        for (name, kind) in self.candidates(cx, folder, parts, &places) {
            cx.work(tried.saturating_mul(STEP_NANOSECONDS))?;
            let (path, mut next, mut is_match) = ([folder, &name].concat(), Vec::new(), false);
            for &place in places.iter().filter(|&&place| self.fits(parts, place, &name, is_literal)) {
                match parts[place] {
                    Part::Folders => next.extend(self.is_folder(cx, &path, kind).then_some(place)),
                    _ if place + 1 == parts.len() => is_match = true,
                    _ => next.push(place + 1),
                }
            }
            let exists = |cx: &Cx<'_>| kind.is_some() || cx.os().stat(&self.locate(&path), Links::Keep).is_ok();
            if is_match && !(path.is_empty() && self.base.is_empty()) && exists(cx) {
                self.add(cx, if path.is_empty() { b"/" } else { &path })?;
            }
            if !next.is_empty() && kind != Some(FileType::RegularFile) {
                self.walk(cx, &[&path, &b"/"[..]].concat(), parts, next, is_literal && kind.is_none())?;
            }
        }
        Ok(())
    }

    /// Whether the part at `place` takes `name`.
    fn fits(&self, parts: &[Part], place: usize, name: &[u8], is_literal: bool) -> bool {
        let follows_folders = place > 0 && parts[place - 1] == Part::Folders;
        match (&parts[place], name) {
            (_, b"..") if follows_folders => false,
            (_, b".") if follows_folders && !(is_literal && self.flags.has(Flags::DOT_MATCH)) => false,
            (Part::Name(wanted), _) => wanted == name,
            (_, b"" | b"..") | (Part::Folders, b".") => false,
            (Part::Wildcard(pattern), _) => (is_literal || name != b".") && matches_name(pattern, name, self.flags),
            (Part::Folders, _) => matches_name(b"*", name, self.flags),
        }
    }

    /// The names to try in `folder`, sorted. One that the pattern spells out, and that was not listed, has no kind.
    fn candidates(
        &self,
        cx: &Cx<'_>,
        folder: &[u8],
        parts: &[Part],
        places: &[usize],
    ) -> Vec<(Bytes, Option<FileType>)> {
        let mut names = Vec::new();
        if places.iter().any(|&place| !matches!(parts[place], Part::Name(_))) {
            // As in a shell, a folder that cannot be read has no matches.
            let listed = cx.os().list_folder(&self.locate(folder)).unwrap_or_default();
            names.extend(listed.into_iter().map(|(name, kind)| (name, Some(kind))));
        }
        for &place in places {
            if let Part::Name(name) = &parts[place] {
                names.push((name.clone(), None));
            }
        }
        names.sort_by(|left, right| left.0.cmp(&right.0));
        names.dedup_by(|later, earlier| later.0 == earlier.0);
        names
    }

    /// `**/` does not follow links, so it cannot go round in circles.
    fn is_folder(&self, cx: &Cx<'_>, path: &[u8], kind: Option<FileType>) -> bool {
        match kind {
            None | Some(FileType::Unknown) => {
                cx.os().stat(&self.locate(path), Links::Keep).is_ok_and(|stat| stat.is_dir())
            }
            Some(kind) => kind == FileType::Directory,
        }
    }
}
