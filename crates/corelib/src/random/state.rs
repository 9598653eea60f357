//! A generator's state as Ruby's `Marshal` has it: 624 words, and how many of them are left to draw, plus one.
//!
//! The crate hides its words, but any 624 consecutive ones are a state, and the recurrence can be run backwards.

use std::collections::VecDeque;

use rand_mt::Mt;

pub const WORDS: usize = 624;
const MIDDLE: usize = 397;
const TWIST: u32 = 0x9908_B0DF;
const TOP_BIT: u32 = 1 << 31;

/// The steps that turn a word into an output: a shift, to the left if it is positive, and a mask.
const TEMPERING: [(i32, u32); 4] = [(-11, u32::MAX), (7, 0x9D2C_5680), (15, 0xEFC6_0000), (-18, u32::MAX)];

fn mix(word: u32, (shift, mask): (i32, u32)) -> u32 {
    (if shift > 0 { word << shift } else { word >> -shift }) & mask
}

fn temper(word: u32) -> u32 {
    TEMPERING.into_iter().fold(word, |word, step| word ^ mix(word, step))
}

/// Each round of guessing gets at least seven more bits right.
fn untemper(output: u32) -> u32 {
    TEMPERING.into_iter().rfold(output, |mixed, step| (0..5).fold(mixed, |guess, _| mixed ^ mix(guess, step)))
}

/// The words that came `steps` before these.
fn rewind(mut words: VecDeque<u32>, steps: usize) -> VecDeque<u32> {
    let untwist = |mixed: u32| if mixed & TOP_BIT == 0 { mixed << 1 } else { (mixed ^ TWIST) << 1 | 1 };
    for _ in 0..steps {
        let [high, low] = [1, 2].map(|back| untwist(words[WORDS - back] ^ words[MIDDLE - back]));
        words.pop_back();
        words.push_front(high & TOP_BIT | low & !TOP_BIT);
    }
    words
}

/// The words of a state that has none left to draw, and goes on as `generator` would.
pub fn words(generator: &Mt) -> Vec<u32> {
    let mut ahead = generator.clone();
    rewind((0..WORDS).map(|_| untemper(ahead.next_u32())).collect(), WORDS).into()
}

/// The generator with these words, of which the last `undrawn` come next.
pub fn generator(mut words: Vec<u32>, undrawn: usize) -> Mt {
    words.resize(WORDS, 0);
    let words = rewind(words.into(), undrawn);
    Mt::from(std::array::from_fn::<_, WORDS, _>(|index| temper(words[index])))
}
