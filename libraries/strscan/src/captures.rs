//! What the last match found.

use std::ops::Range as Span;

use inlay_corelib::library::exports::regexp::{Groups, NamedGroup, Pattern, Regexp, name_of, named_group};
use inlay_corelib::library::exports::support::index;
use inlay_corelib::library::prelude::*;

use super::{REGEXP_FIELD, Scanner};

pub static METHODS: &[MethodRow] = &[
    method!("matched?", has_matched),
    method!("matched", matched),
    method!("matched_size", matched_size),
    method!("pre_match", pre_match),
    method!("post_match", post_match),
    method!("[]", element),
    method!("size", size),
    method!("captures", captures),
    method!("values_at", values_at),
    method!("named_captures", named_captures),
];

impl<'s> Scanner<'s> {
    #[inline]
    fn groups<'c>(self, cx: &'c Cx<'_>) -> Result<Option<&'c Groups>> {
        Ok(self.state(cx)?.last_match.as_ref())
    }

    fn named_groups<'c>(self, cx: &'c Cx<'s>) -> Result<&'c [NamedGroup]> {
        let regexp = Regexp::of(cx, self.record.field(cx, REGEXP_FIELD));
        regexp.map_or(Ok(&[]), |regexp| Pattern::Regexp(regexp).named_groups(cx))
    }

    /// The text at the span that `choose` takes from the last match.
    #[inline]
    fn part(self, cx: &Cx<'s>, choose: impl FnOnce(&Groups) -> Option<Span<usize>>) -> Result<Option<Str<'s>>> {
        self.groups(cx)?.and_then(choose).map_or(Ok(None), |span| self.text(cx, span))
    }
}

/// `matched? -> true or false`
fn has_matched<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<bool> {
    Ok(this.groups(cx)?.is_some())
}

/// `matched -> String or nil`
fn matched<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Option<Str<'s>>> {
    this.part(cx, |groups| groups.get(0))
}

/// `matched_size -> Integer or nil`, in bytes.
fn matched_size<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Option<usize>> {
    Ok(this.groups(cx)?.map(|groups| groups.whole().len()))
}

/// `pre_match -> String or nil`
fn pre_match<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Option<Str<'s>>> {
    this.part(cx, |groups| Some(0..groups.whole().start))
}

/// `post_match -> String or nil`
fn post_match<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Option<Str<'s>>> {
    this.part(cx, |groups| Some(groups.whole().end..usize::MAX))
}

/// `scanner[index or name] -> String or nil`
fn element<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, key: Value<'s>) -> Result<Option<Str<'s>>> {
    let Some(groups) = this.groups(cx)? else { return Ok(None) };
    let number = match name_of(cx, key) {
        Some(name) => named_group(cx, this.named_groups(cx)?, groups, name)? as i64,
        None => cx.to_i64(key)?,
    };
    this.part(cx, |groups| groups.get(index::element(number, groups.count())?))
}

/// `size -> Integer or nil`: the number of groups, counting the whole match.
fn size<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Option<usize>> {
    Ok(this.groups(cx)?.map(Groups::count))
}

type Texts<'s> = Vec<Option<Str<'s>>>;

/// `captures -> Array or nil`
fn captures<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Option<Texts<'s>>> {
    let texts = |count| (1..count).map(|index| this.part(cx, |groups| groups.get(index))).collect();
    this.groups(cx)?.map(Groups::count).map(texts).transpose()
}

/// `values_at(*indices or names) -> Array or nil`
fn values_at<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, keys: Rest<'s>) -> Result<Option<Texts<'s>>> {
    has_matched(cx, this)?.then(|| keys.iter().map(|&key| element(cx, this, key)).collect()).transpose()
}

/// `named_captures -> Hash`, with the names of the last Regexp even if it did not match.
fn named_captures<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Hash<'s>> {
    let mut pairs = Vec::new();
    for group in this.named_groups(cx)? {
        let text = this.part(cx, |groups| groups.get(groups.index_of(group)))?;
        pairs.push((cx.string(&group.name)?, cx.value(text)?));
    }
    let table = cx.hash()?;
    pairs.into_iter().try_for_each(|(name, text)| table.insert(cx, name, text))?;
    Ok(table)
}
