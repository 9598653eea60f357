//! Turning a call's arguments into a callee's parameters, in place.
//!
//! [`Vm::bind`] does it for any call. Most calls have an [`Arrangement`] instead, which is quicker.

use inlay_compiler::{BlockParam, KeywordRest, Params, Reg, Rest};
use smallvec::SmallVec;

use super::window::Window;
use crate::class::{Cx, Error, Result};
use crate::code::{Arrangement, Flags, Frame};
use crate::known;
use crate::object::{Array, Func, Gc, Header, KeywordList};
use crate::runtime::errors::arity_message;
use crate::runtime::vm::Vm;
use crate::value::{ARGUMENT_ERROR, Raw, Sym, Value};

/// How the arguments fail to suit the parameters.
pub(crate) enum Mismatch {
    Count(usize),
    Missing(Vec<Raw>),
    Unknown(Vec<Raw>),
    NoKeywords,
}

/// The description of forwarded arguments that a `...` parameter holds. They lie just below its frame.
#[derive(Clone, Copy)]
pub(crate) struct Forwarded {
    pub count: usize,
    pub keywords: KeywordList,
}

impl Forwarded {
    pub fn pack(self) -> Raw {
        Raw::int((self.count as i64) << 32 | i64::from(self.keywords.0))
    }

    pub fn unpack(value: Raw) -> Option<Forwarded> {
        value.as_int().map(|bits| Forwarded { count: (bits >> 32) as usize, keywords: KeywordList(bits as u32) })
    }
}

type KeywordValues = SmallVec<[Raw; 8]>;

impl Vm {
    /// Puts the window's arguments in place, in the frame that has just been pushed for them.
    #[inline]
    pub(super) fn arrange(&self, frame: &Frame, arrangement: Arrangement, window: &Window) {
        let (parameters, count) = (usize::from(frame.func().parameters), window.count);
        let put = |register: usize, value: Raw| frame.put(Reg(register as u16), value);
        // SAFETY: the frame has a register for each parameter. The store is volatile so that this stays a plain loop.
        let pad =
            |end: usize| (count + 1..end).for_each(|at| unsafe { frame.register(at).write_volatile(Raw::ABSENT) });
        match arrangement {
            Arrangement::AsTheyLie => {}
            Arrangement::Pad => pad(parameters + 1),
            Arrangement::Collect => {
                put(parameters, self.array(window.all().get(parameters..).unwrap_or_default()).value());
                pad(parameters);
            }
            Arrangement::Permute(_) => {
                // SAFETY: a window starts among the ready registers, and the stack's slack is more than sixteen.
                let arguments = unsafe { window.base.cast::<[Raw; 16]>().read() };
                for register in 1..=parameters {
                    put(register, arrangement.source(register, count).map_or(Raw::ABSENT, |source| arguments[source]));
                }
            }
            Arrangement::Forward => {
                put(0, window.receiver());
                put(1, Forwarded { count, keywords: window.keywords }.pack());
            }
        }
    }

    /// Rewrites the window as the start of a frame for `func`. A `strict` callee is a method or a lambda.
    #[inline(never)]
    pub(super) fn bind(&self, func: Gc<Func>, window: &mut Window, strict: bool) -> Result<Option<Box<Mismatch>>> {
        let params = &func.code().params;
        if params.rest == Rest::Forwarded {
            return self.bind_forwarding(params, window);
        }
        let has_keywords = window.keywords != KeywordList::NONE;
        let mut keywords = KeywordValues::new();
        let mut mismatch = None;
        if !params.keywords.is_empty() || params.keyword_rest == KeywordRest::Hash {
            mismatch = self.take_keywords(func, window, &mut keywords);
        } else if has_keywords && params.keyword_rest == KeywordRest::Forbidden {
            return Ok(Some(Box::new(Mismatch::NoKeywords)));
        } else if let Some(hash) = window.pack_keywords(self).filter(|_| func.flags_keywords.get()) {
            hash.0.update_header(|header| header.with(Header::VARIANT, true));
        }
        if !strict && window.count == 1 && !has_keywords && destructures(params, window) {
            self.spread_only_argument(window, &keywords)?;
        }
        let (least, most) = arity_range(params);
        if strict && (window.count < least || most.is_some_and(|most| window.count > most)) {
            mismatch = Some(Mismatch::Count(window.count));
        }
        if mismatch.is_none() {
            self.place_positional(params, window)?;
            window.extend(self, &keywords)?;
            if params.block == BlockParam::Eager {
                window.block = self.block_to_proc(window.block);
                window.extend(self, &[window.block])?;
            }
        }
        Ok(mismatch.map(Box::new))
    }

    /// Removes the keywords from the window, and gives the values of the keyword parameters and their rest.
    #[inline]
    fn take_keywords(&self, func: Gc<Func>, window: &mut Window, values: &mut KeywordValues) -> Option<Mismatch> {
        let (params, wanted) = (&func.code().params, self.keyword_lists.names(func.keywords.get()));
        let positional = window.positional_count(self);
        let given = &window.arguments()[positional..];
        values.resize(wanted.len(), Raw::ABSENT);
        let mut others = None;
        if let Some(hash) =
            given.first().and_then(|last| last.as_hash()).filter(|_| window.keywords == KeywordList::HASH)
        {
            let position = |name: Sym| hash.position_quickly(self, name.into()).flatten();
            for (value, &name) in values.iter_mut().zip(wanted) {
                *value = position(name).and_then(|position| hash.pair_at(position)).map_or(Raw::ABSENT, |pair| pair[1]);
            }
            if values.iter().filter(|value| !value.is_absent()).count() < hash.count() {
                let rest = *others.insert(hash.duplicate(self));
                for &name in wanted {
                    rest.position_quickly(self, name.into())
                        .flatten()
                        .and_then(|position| rest.take_at(self, position));
                }
            }
        }
        for (&name, &value) in self.keyword_lists.names(window.keywords).iter().zip(given) {
            match wanted.iter().position(|&other| other == name) {
                Some(index) => values[index] = value,
                None => drop(others.get_or_insert_with(|| self.hash_with_capacity(given.len())).insert_quickly(
                    self,
                    name.into(),
                    value,
                )),
            }
        }
        (window.count, window.keywords) = (positional, KeywordList::NONE);

        let is_missing = |&index: &usize| params.keywords[index] && values[index].is_absent();
        if (0..wanted.len()).any(|index| is_missing(&index)) {
            return Some(Mismatch::Missing(
                (0..wanted.len()).filter(is_missing).map(|index| wanted[index].into()).collect(),
            ));
        }
        if params.keyword_rest == KeywordRest::Hash {
            values.push(others.take().unwrap_or_else(|| self.hash_with_capacity(0)).value());
        }
        others.map(|unknown| Mismatch::Unknown(unknown.raw_entries().map(|(key, _)| key).collect()))
    }

    /// Makes the elements of a block's only argument its arguments, if that is an array or converts to one.
    #[inline]
    fn spread_only_argument(&self, window: &mut Window, keywords: &[Raw]) -> Result<()> {
        let (receiver, argument) = (window.receiver(), window.arguments()[0]);
        let array = match argument.as_array() {
            Some(array) => array,
            None if argument.is_immediate() && !self.may_respond(argument, known!("to_ary")) => return Ok(()),
            None => {
                // The conversion runs Ruby, over the window and past safepoints.
                let converted = Cx::new(self).scope(|cx| {
                    for &value in [receiver, window.block].iter().chain(keywords) {
                        cx.keep(value);
                    }
                    let argument = cx.keep(argument);
                    Ok(cx.try_to_ary(argument)?.map(|array| array.0))
                })?;
                window.resize(self, 1)?;
                window.all().copy_from_slice(&[receiver, argument]);
                let Some(array) = converted else { return Ok(()) };
                Array::wrap(array)
            }
        };
        window.count = 0;
        window.extend(self, array.as_slice())
    }

    /// Leaves one argument for each positional parameter, padding or dropping as a block does.
    #[inline]
    fn place_positional(&self, params: &Params, window: &mut Window) -> Result<()> {
        let (required, optional, post) =
            (usize::from(params.required), usize::from(params.optional), usize::from(params.post));
        let has_rest = params.rest == Rest::Array;
        let mut given: usize = window.count;
        if given < required + post {
            window.resize(self, required + post)?;
            window.arguments()[given..].fill(Raw::NIL);
            given = required + post;
        }
        let leading: usize = (given - post).min(required + optional);
        let post_from = if has_rest { given - post } else { leading };
        let rest = has_rest.then(|| self.array(&window.arguments()[leading..post_from]));
        let post_to = required + optional + usize::from(has_rest);
        window.resize(self, given.max(post_to + post))?;
        let arguments = window.arguments();
        if post > 0 {
            arguments.copy_within(post_from..post_from + post, post_to);
        }
        arguments[leading..required + optional].fill(Raw::ABSENT);
        if let Some(rest) = rest {
            arguments[post_to - 1] = rest.value();
        }
        window.count = post_to + post;
        Ok(())
    }

    /// Leaves the arguments where they are, and starts the frame above them with a copy of the leading ones.
    fn bind_forwarding(&self, params: &Params, window: &mut Window) -> Result<Option<Box<Mismatch>>> {
        let (required, optional) = (usize::from(params.required), usize::from(params.optional));
        let positional = window.positional_count(self);
        if positional < required {
            return Ok(Some(Box::new(Mismatch::Count(positional))));
        }
        let leading = positional.min(required + optional);
        let (original, forwarded) =
            (window.all(), Forwarded { count: window.count - leading, keywords: window.keywords });
        window.base = window.base.wrapping_add(original.len());
        window.resize(self, required + optional + 1)?;
        for (index, register) in window.all().iter_mut().enumerate() {
            *register = match index {
                _ if index <= leading => original[index],
                _ if index <= required + optional => Raw::ABSENT,
                _ => forwarded.pack(),
            };
        }
        if params.block == BlockParam::Eager {
            window.block = self.block_to_proc(window.block);
            window.extend(self, &[window.block])?;
        }
        Ok(None)
    }

    #[cold]
    pub(super) fn mismatch_error(&self, func: Gc<Func>, mismatch: Mismatch) -> Error {
        let params = &func.code().params;
        let listed = |label: &str, keys: &[Raw]| {
            Cx::new(self).scope(|cx| {
                let keys: Vec<Value<'_>> = keys.iter().map(|&key| cx.keep(key)).collect();
                cx.keywords_error(label, &keys)
            })
        };
        match mismatch {
            Mismatch::NoKeywords => self.error(ARGUMENT_ERROR, "no keywords accepted"),
            Mismatch::Missing(names) => listed("missing", &names),
            Mismatch::Unknown(keys) => listed("unknown", &keys),
            Mismatch::Count(given) => {
                let (least, most) = arity_range(params);
                let names = self.keyword_lists.names(func.keywords.get()).iter().zip(params.keywords.iter());
                let required: Vec<String> =
                    names.filter(|pair| *pair.1).map(|(&name, _)| self.sym_text(name)).collect();
                let note = match required.len() {
                    0 => String::new(),
                    count => format!("; required keyword{}: {}", if count > 1 { "s" } else { "" }, required.join(", ")),
                };
                self.error(ARGUMENT_ERROR, arity_message(given, least, most, &note))
            }
        }
    }
}

/// The fewest and the most positional arguments that a method with these parameters takes.
fn arity_range(params: &Params) -> (usize, Option<usize>) {
    let least = usize::from(params.required + params.post);
    (least, matches!(params.rest, Rest::None | Rest::TrailingComma).then_some(least + usize::from(params.optional)))
}

/// Whether a block with these parameters spreads a lone array over them.
fn destructures(params: &Params, window: &Window) -> bool {
    // After an empty `**`, only a block with nothing but required parameters does.
    if window.flags & Flags::EMPTY_KEYWORDS != 0 && !is_all_required(params) {
        return false;
    }
    let named = params.required + params.optional + params.post;
    named > 1 || (params.required + params.post == 1 && params.rest != Rest::None)
}

fn is_all_required(params: &Params) -> bool {
    matches!(params.rest, Rest::None | Rest::TrailingComma)
        && (params.optional, params.post, params.keyword_rest, params.block)
            == (0, 0, KeywordRest::None, BlockParam::None)
        && params.keywords.is_empty()
}
