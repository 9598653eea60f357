//! What a string method searches for: a Regexp, or a String taken literally.

use super::match_data::MatchData;
use super::{Groups, NamedGroup, Regexp, Search};
use crate::exception::wrong_type;
use crate::prelude::*;
use crate::string::text;

#[derive(Clone, Copy)]
pub enum Pattern<'s> {
    Text(Str<'s>),
    Regexp(Regexp<'s>),
}

impl<'s> Pattern<'s> {
    /// `value` as a pattern, if it is a Regexp or converts to a String.
    #[inline]
    fn of(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Option<Self>> {
        match (value.as_str(), Regexp::of(cx, value)) {
            (Some(string), _) => Ok(Some(Self::Text(string))),
            (_, Some(regexp)) => Ok(Some(Self::Regexp(regexp))),
            _ => Ok(cx.try_to_str(value)?.map(Self::Text)),
        }
    }

    /// As `of`, for methods that complain of a missing String.
    #[inline]
    pub fn implicit(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        Regexp::of(cx, value).map_or_else(|| cx.to_str(value).map(Self::Text), |regexp| Ok(Self::Regexp(regexp)))
    }

    /// As `of`, for methods that complain of a missing Regexp.
    #[inline]
    pub fn expect(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let pattern = Self::of(cx, value)?;
        pattern.ok_or_else(|| wrong_type(cx, value, "Regexp"))
    }

    /// The Regexp, taking a String as the source of one.
    pub fn as_source(self, cx: &mut Cx<'s>) -> Result<Regexp<'s>> {
        match self {
            Self::Text(source) => Regexp::new(cx, source, 0),
            Self::Regexp(regexp) => Ok(regexp),
        }
    }

    #[inline]
    pub fn search(self, cx: &mut Cx<'_>, subject: Str<'_>, search: Search) -> Result<Option<Groups>> {
        let needle = match self {
            Self::Regexp(regexp) => return regexp.search(cx, subject, search),
            Self::Text(needle) => needle,
        };
        let start = match search {
            Search::Forward(from) => text::find(cx, subject, needle, from)?,
            Search::Backward(from) => text::rfind(cx, subject, needle, from)?,
            Search::At(start) => text::is_at(cx, subject, needle, start)?.then_some(start),
        };
        Ok(start.map(|start| Groups::only(start..start + needle.len(cx))))
    }

    /// Sets `$~` to the outcome of a search, if the calling script can read it.
    #[inline]
    pub fn publish(self, cx: &mut Cx<'_>, subject: Str<'_>, groups: Option<&Groups>) -> Result<()> {
        if cx.wants_last_match() {
            let data = groups.map(|groups| MatchData::new(cx, self, subject, groups.clone())).transpose()?;
            cx.set_last_match(data.map_or(Value::NIL, MatchData::value));
        }
        Ok(())
    }

    pub fn named_groups<'c>(self, cx: &'c Cx<'_>) -> Result<&'c [NamedGroup]> {
        match self {
            Self::Text(_) => Ok(&[]),
            Self::Regexp(regexp) => Ok(&regexp.compiled(cx)?.named_groups),
        }
    }

    /// The name of a group, in the encoding that the pattern is tied to.
    pub fn name_string<'t>(self, cx: &Cx<'t>, name: &[u8]) -> Result<Str<'t>> {
        match self {
            Self::Regexp(regexp) if !name.is_ascii() && regexp.encoding(cx).is_ascii_compatible() => {
                cx.string_in(regexp.encoding(cx), name)
            }
            _ => cx.string(name),
        }
    }

    pub fn has_names(self, cx: &Cx<'_>) -> Result<bool> {
        Ok(!self.named_groups(cx)?.is_empty())
    }

    /// The index of the group called `name`.
    pub fn named_group(self, cx: &Cx<'_>, groups: &Groups, name: &[u8]) -> Result<usize> {
        named_group(cx, self.named_groups(cx)?, groups, name)
    }

    /// The number of the group that a name or an Integer stands for.
    pub(super) fn group_number(self, cx: &mut Cx<'_>, groups: &Groups, group: Value<'_>) -> Result<i64> {
        match name_of(cx, group) {
            Some(name) => Ok(self.named_group(cx, groups, name)? as i64),
            None => cx.to_i64(group),
        }
    }
}

/// The index of the group called `name`, which must be among `named`.
pub fn named_group(cx: &Cx<'_>, named: &[NamedGroup], groups: &Groups, name: &[u8]) -> Result<usize> {
    let undefined = || cx.index_error(format!("undefined group name reference: {}", String::from_utf8_lossy(name)));
    Ok(groups.index_of(named.iter().find(|group| *group.name == *name).ok_or_else(undefined)?))
}

/// The text of a Symbol or String.
pub fn name_of<'c>(cx: &'c Cx<'_>, value: Value<'c>) -> Option<&'c [u8]> {
    value.as_sym().map(|name| cx.sym_name(name)).or_else(|| value.as_str().map(|name| name.bytes(cx)))
}
