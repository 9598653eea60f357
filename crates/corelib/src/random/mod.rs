//! Random's generator: a Mersenne Twister, seeded and read so that a seed gives the numbers that Ruby gives.

mod state;

use num_bigint::{BigInt, BigUint, Sign};
use rand_mt::Mt;

use crate::numeric::number::Int;
use crate::prelude::*;

/// Roughly what it takes to draw a byte.
const BYTE_NANOSECONDS: usize = 3;

/// The field that is true in a generator to which no script has given its seed.
const IS_UNSEEDED: usize = 1;

/// Where seeds come from, if the host wants every run to be alike.
#[derive(Default)]
struct Seeds(Option<Box<Mt>>);

pub static TOPICS: &[&Topic] = &[&METHODS];

static METHODS: Topic = Topic::new(
    class::RANDOM,
    &[
        method!("initialize", initialize).private(),
        method!("initialize_copy", initialize_copy).private(),
        method!("seed", seed),
        method!("==", is_equal),
        method!("state", state).private(),
        method!("marshal_dump", marshal_dump).private(),
        method!("marshal_load", marshal_load).private(),
        method!("bytes", bytes),
        method!("__float", float),
        method!("__closed_float", closed_float),
        method!("__up_to", up_to),
        method!("__draws", draws),
        method!("__shuffle", shuffle),
        method!("new_seed", new_seed).singleton(),
        method!("urandom", urandom).singleton(),
    ],
)
.constants(&[ConstantRow::autoload("Formatter", "random/formatter")]);

/// `initialize(seed = Random.new_seed)`
fn initialize<'s>(cx: &mut Cx<'s>, this: Record<'s>, given: Option<Value<'s>>) -> Result<()> {
    let seed = match given {
        Some(seed) => cx.to_integer(seed)?,
        None => new_seed(cx, this.value())?,
    };
    let generator = seeded_by(cx, seed)?;
    this.set_field(cx, 0, seed)?;
    this.set_field(cx, IS_UNSEEDED, given.is_none())?;
    this.set_payload(cx, generator)
}

fn seeded_by<'s>(cx: &mut Cx<'s>, seed: Value<'s>) -> Result<Mt> {
    let number = Int::from_value(cx, seed)?;
    let _scratch = charge_for_words(cx, number)?;
    Ok(match &number.big().magnitude().to_u32_digits()[..] {
        [] => Mt::new(0),
        [word] => Mt::new(*word),
        // Ruby takes a top word of one for a guard, which keeps the zeros below it from being dropped.
        [words @ .., 1] | words => Mt::new_with_key(words.iter().copied()),
    })
}

/// Has all the seeds that scripts do not choose follow from `seed`.
pub fn set_seed(cx: &Cx<'_>, seed: u64) {
    cx.state::<Seeds>().0 = Some(Box::new(Mt::new_with_key([seed as u32, (seed >> 32) as u32])));
}

/// Lets images hold generators. The default one and those that were given no seed get another in each copy.
pub fn allow_in_images(cx: &Cx<'_>) {
    fn renew<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<()> {
        let is_default = cx.ivar(cx.module(class::RANDOM), sym!("%default")) == this.value();
        if !is_default && !this.field(cx, IS_UNSEEDED).is_truthy() {
            return Ok(());
        }
        let seed = new_seed(cx, this.value())?;
        *generator(cx, this)? = seeded_by(cx, seed)?;
        if this.value().is_frozen() { Ok(()) } else { this.set_field(cx, 0, seed) }
    }

    cx.allow_in_images(|generator: &Mt| Some(generator.clone()), Some(renew));
}

/// `initialize_copy(original) -> self`
fn initialize_copy<'s>(cx: &mut Cx<'s>, this: Record<'s>, original: Record<'s>) -> Result<Record<'s>> {
    let generator = generator(cx, original)?.clone();
    this.set_payload(cx, generator).map(|()| this)
}

fn generator<'c>(cx: &'c mut Cx<'_>, random: Record<'_>) -> Result<&'c mut Mt> {
    if random.payload::<Mt>(cx).is_none() {
        return Err(cx.argument_error("uninitialized random: Random"));
    }
    Ok(random.payload_mut::<Mt>(cx).expect("the payload was just seen"))
}

/// `seed -> Integer`
fn seed<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Value<'s>> {
    Ok(cx.keep(this.field(cx, 0)))
}

/// `==(other) -> bool`
fn is_equal<'s>(cx: &mut Cx<'s>, this: Record<'s>, other: Value<'s>) -> Result<bool> {
    let words = |random: Record<'_>| random.payload(cx).map(state::words);
    let Some(other) = other.as_record().filter(|&other| words(other) == words(this)) else {
        return Ok(false);
    };
    let (ours, theirs) = (seed(cx, this)?, seed(cx, other)?);
    cx.equal(ours, theirs)
}

/// `state -> Integer`
fn state<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<BigInt> {
    Ok(BigUint::new(state::words(generator(cx, this)?)).into())
}

/// `marshal_dump -> [state, left, seed]`
fn marshal_dump<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Array<'s>> {
    let words = state(cx, this)?;
    cx.array(&[cx.big_integer(words)?, 1.into(), this.field(cx, 0)])
}

/// `marshal_load([state, left, seed]) -> self`
fn marshal_load<'s>(cx: &mut Cx<'s>, this: Record<'s>, dumped: Array<'s>) -> Result<Record<'s>> {
    let [words, left, seed] = dumped.to_buffer(cx)?[..] else { return Err(cx.argument_error("wrong dump data")) };
    let (words, left, seed) = (Int::from_value(cx, words)?, cx.to_i64(left)?, cx.to_integer(seed)?);
    let undrawn = usize::try_from(left.saturating_sub(1)).ok().filter(|&undrawn| undrawn < state::WORDS);
    let undrawn = undrawn.ok_or_else(|| cx.argument_error("wrong value"))?;
    this.set_field(cx, 0, seed)?;
    this.set_payload(cx, state::generator(words.big().magnitude().to_u32_digits(), undrawn)).map(|()| this)
}

/// `size` zero bytes, which are about to be drawn.
fn blank<'s>(cx: &mut Cx<'s>, size: i64) -> Result<Str<'s>> {
    let size = crate::support::index::count(cx, size, "negative string size (or size too big)")?;
    cx.work(size.saturating_mul(BYTE_NANOSECONDS))?;
    cx.string_with(Encoding::BINARY, size, |bytes| bytes.fill(0))
}

/// `bytes(size) -> String`
fn bytes<'s>(cx: &mut Cx<'s>, this: Record<'s>, size: i64) -> Result<Str<'s>> {
    let (bytes, mut copy) = (blank(cx, size)?, generator(cx, this)?.clone());
    copy.fill_bytes(bytes.bytes_mut(cx)?);
    *generator(cx, this)? = copy;
    Ok(bytes)
}

/// `__float -> Float` in `0.0...1.0`, from 53 random bits.
fn float<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<f64> {
    let generator = generator(cx, this)?;
    let (high, low) = (u64::from(generator.next_u32() >> 5), u64::from(generator.next_u32() >> 6));
    Ok((high << 26 | low) as f64 / (1u64 << 53) as f64)
}

/// `__closed_float -> Float` in `0.0..1.0`.
fn closed_float<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<f64> {
    let generator = generator(cx, this)?;
    let bits = u128::from(generator.next_u32()) << 32 | u128::from(generator.next_u32());
    Ok(((bits * ((1 << 53) + 1)) >> 64) as f64 / (1u64 << 53) as f64)
}

/// `__up_to(limit) -> Integer` in `0..limit`.
fn up_to<'s>(cx: &mut Cx<'s>, this: Record<'s>, limit: Int<'s>) -> Result<Value<'s>> {
    if let Int::Small(small) = limit {
        let drawn = draw(generator(cx, this)?, small.unsigned_abs());
        return cx.integer(drawn as i64);
    }
    let _scratch = charge_for_words(cx, limit)?;
    let limit = limit.big().magnitude().to_u32_digits();
    let mut drawn = vec![0; limit.len()];
    draw_words(generator(cx, this)?, &limit, &mut drawn);
    cx.big_integer(BigUint::new(drawn).into())
}

/// A number in `0..=limit`.
#[inline]
fn draw(generator: &mut Mt, limit: u64) -> u64 {
    let Ok(word) = u32::try_from(limit) else {
        let mut drawn = [0; 2];
        draw_words(generator, &[limit as u32, (limit >> 32) as u32], &mut drawn);
        return u64::from(drawn[1]) << 32 | u64::from(drawn[0]);
    };
    let Some(mask) = u32::MAX.checked_shr(word.leading_zeros()) else { return 0 };
    loop {
        let drawn = generator.next_u32() & mask;
        if drawn <= word {
            return drawn.into();
        }
    }
}

/// `count` numbers: the first below `size`, and each of the others below one less.
fn falling_draws(cx: &mut Cx<'_>, random: Record<'_>, size: usize, count: usize) -> Result<Buffer<usize>> {
    const BATCH: usize = 1 << 12;
    let (mut numbers, mut limit) = (Buffer::new(), size);
    numbers.extend_with(cx, 0, count.min(size))?;
    for batch in numbers.chunks_mut(BATCH) {
        cx.work(batch.len() * 4 * BYTE_NANOSECONDS)?;
        let generator = generator(cx, random)?;
        for number in batch {
            limit -= 1;
            *number = draw(generator, limit as u64) as usize;
        }
    }
    Ok(numbers)
}

/// `__draws(size, count) -> Array`, for a sample.
fn draws<'s>(cx: &mut Cx<'s>, this: Record<'s>, size: i64, count: i64) -> Result<Array<'s>> {
    let numbers = falling_draws(cx, this, size as usize, count as usize)?;
    cx.array_of(numbers.iter().map(|&number| Value::small_int(number as i64).unwrap_or(Value::NIL)))
}

/// `__shuffle(array) -> array`
fn shuffle<'s>(cx: &mut Cx<'s>, this: Record<'s>, array: Array<'s>) -> Result<Array<'s>> {
    let len = array.len(cx);
    let partners = falling_draws(cx, this, len, len)?;
    array.reorder(cx, |items| {
        (0..len).rev().zip(partners.iter()).for_each(|(place, &other)| items.swap(place, other))
    })?;
    Ok(array)
}

/// Charges for a pass over the words of `number`, and for two copies of them.
fn charge_for_words(cx: &Cx<'_>, number: Int<'_>) -> Result<Claim> {
    if let Int::Small(_) = number {
        return Ok(Claim::default());
    }
    let bytes = (number.big().bits() / 8) as usize;
    cx.work(bytes * BYTE_NANOSECONDS)?;
    Claim::new(cx, 2 * bytes)
}

/// Draws a number up to `limit`, from its highest word down, and starts again as soon as it is too large.
fn draw_words(generator: &mut Mt, limit: &[u32], drawn: &mut [u32]) {
    let Some(mut top_mask) = limit.last().and_then(|top| u32::MAX.checked_shr(top.leading_zeros())) else { return };
    let first_mask = top_mask;
    let (mut place, mut at_limit) = (limit.len(), true);
    while place > 0 {
        place -= 1;
        drawn[place] = generator.next_u32() & std::mem::replace(&mut top_mask, u32::MAX);
        if at_limit && drawn[place] > limit[place] {
            (place, top_mask) = (limit.len(), first_mask);
        } else {
            at_limit &= drawn[place] == limit[place];
        }
    }
}

/// `Random.new_seed -> Integer`
fn new_seed<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    let drawn = cx.state::<Seeds>().0.as_mut().map(|seeds| BigUint::new((0..4).map(|_| seeds.next_u32()).collect()));
    if let Some(seed) = drawn {
        return cx.big_integer(seed.into());
    }
    let bytes = urandom(cx, this, 16)?;
    cx.big_integer(BigInt::from_bytes_le(Sign::Plus, bytes.bytes(cx)))
}

/// `Random.urandom(size) -> String`
fn urandom<'s>(cx: &mut Cx<'s>, _: Value<'s>, size: i64) -> Result<Str<'s>> {
    let bytes = blank(cx, size)?;
    getrandom::fill(bytes.bytes_mut(cx)?).map_err(|_| cx.runtime_error("failed to get urandom"))?;
    Ok(bytes)
}
