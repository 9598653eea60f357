//! The arguments of a call, where the code can know how many they are: fixed ones, an inlined `...`, and a short splat.

use inlay_compiler::{Keywords, Reg, SiteId, Spread};
use inlay_jit::{Binary, Test, Width};
use smallvec::SmallVec;

use super::Builder;
use super::emit::{Seldom, at, negated};
use super::facts::Type;
use super::objects::MOST_ITEMS;
use super::sends::{Arm, Call};
use super::state::Held;
use crate::object::{Header, KeywordList, Kind};
use crate::runtime::Forwarded;
use crate::value::Raw;

/// How many lengths of its splat one call is compiled for.
const MOST_LENGTHS: usize = 4;

/// The operands of a call instruction.
#[derive(Clone, Copy)]
pub(super) struct Operands {
    pub dst: Reg,
    pub base: Reg,
    pub receiver: Reg,
    pub site: SiteId,
}

impl<'a> Builder<'a> {
    /// Builds `make` for each list of arguments that the call is expected to have. The interpreter sees to any other.
    pub(super) fn with_arguments(&mut self, operands: Operands, make: Arm<'_, 'a, Call<'a>>) -> Option<Held> {
        let code = &self.top().plan.func.code().sites[operands.site.0 as usize];
        let interpreted = |this: &mut Self| this.step().map(|()| this.get(operands.dst));
        let with_spread = |this: &mut Self, spread: &[Held], keywords: Option<KeywordList>| {
            let call = this.call_with(operands, spread);
            make(this, Call { keywords: keywords.unwrap_or(call.keywords), ..call })
        };
        if matches!(code.keywords, Keywords::Hash) {
            return interpreted(self);
        } else if code.spread == Spread::None {
            return with_spread(self, &[], None);
        }
        let operand = self.get(Reg(operands.base.0 + 1 + code.positional));
        if code.spread == Spread::Forwarded {
            let Some((arguments, forwarded)) = self.forwarded_arguments(operand) else { return interpreted(self) };
            return with_spread(self, &arguments, Some(forwarded.keywords));
        }
        let (lengths, has_others) = self.splat_lengths(operand);
        if lengths.is_empty() {
            return interpreted(self);
        }
        let actual = self.array_length(operand, true)?;
        let has_length = |this: &mut Self, length: usize| {
            let expected = this.held_constant(Raw::int(length as i64));
            this.are_identical(actual, expected)
        };
        let with_length = |this: &mut Self, length: usize| {
            let items = this.splat_items(operand, length)?;
            with_spread(this, &items, None)
        };
        let window = self.top().register(operands.base);
        self.chain(&lengths, &has_length, &with_length, has_others.then_some(&interpreted), window)
    }

    /// The call, with `spread` in place of its splat or its `...`.
    fn call_with(&mut self, Operands { dst, base, receiver, site }: Operands, spread: &[Held]) -> Call<'a> {
        let (site, code) = (self.site_of(site), &self.top().plan.func.code().sites[site.0 as usize]);
        let first_keyword = Reg(base.0 + 1 + code.positional + u16::from(code.spread != Spread::None));
        let mut values = SmallVec::from_slice(&[self.get(receiver)]);
        values.extend(self.values_from(Reg(base.0 + 1), code.positional.into()));
        values.extend_from_slice(spread);
        values.extend(self.values_from(first_keyword, (site.count - code.positional).into()));
        let block =
            if site.has_block { self.get(Reg(base.0 + code.operands() as u16)) } else { self.held_constant(Raw::NIL) };
        let (keywords, window) = (site.keywords, self.top().register(base));
        Call { site, values, keywords, block, window, dst: Some(dst), flags: 0, is_as_written: site.is_fixed }
    }

    fn forwarded_arguments(&self, description: Held) -> Option<(Vec<Held>, Forwarded)> {
        let forwarded = Forwarded::unpack(self.constant_of(description)?)?;
        let end = usize::from(self.frames[usize::from(self.home_depth()?)].plan.base);
        let arguments = (end - forwarded.count..end).map(|register| self.now.get(register));
        (forwarded.count <= MOST_ITEMS).then(|| (arguments.collect(), forwarded))
    }

    /// The lengths to compile for, and whether there may be others.
    fn splat_lengths(&self, array: Held) -> (SmallVec<[usize; MOST_LENGTHS]>, bool) {
        let splats = self.note().splats;
        match self.virtual_items(array) {
            _ if self.is_wary() => (SmallVec::new(), true),
            Some(items) => (SmallVec::from_slice(&[items.len()]), false),
            None => {
                let has_others = splats.has_long() || splats.short_lengths().count() > MOST_LENGTHS;
                (splats.short_lengths().take(MOST_LENGTHS).collect(), has_others)
            }
        }
    }

    fn splat_items(&mut self, array: Held, length: usize) -> Option<SmallVec<[Held; 8]>> {
        let items = self.leading_items(array, length, false)?;
        if let Some(&last) = items.last() {
            self.expect_no_keywords(last)?;
        }
        Some(items)
    }

    /// Guards that a value is not a Hash which `ruby2_keywords` has flagged.
    fn expect_no_keywords(&mut self, held: Held) -> Option<()> {
        let Held::Word(node) = self.now.resolve(held) else { return Some(()) };
        let is_object = self.is_of_type(node, Type::POINTER);
        let check = |this: &mut Self| {
            let bits = this.load(Width::Half, at(node, 0));
            let bits = this.binary_with(Binary::And, bits, (Header::KIND | Header::VARIANT) as i64);
            let is_flagged = this.test_with(Test::Equal, bits, Kind::Hash as i64 | Header::VARIANT as i64);
            this.guard(negated(is_flagged)).map(|()| [])
        };
        self.choose(is_object, Seldom::Neither, check, |_| Some([])).map(drop)
    }
}
