//! Checks strings against `Vec<u8>`, through edits, sharing and compaction.

// Every block here handles slots that `Strings` roots.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::cell::RefCell;

use inlay_heap::{Collection, Fit, Forwarding, Heap, Marker, Model, Movable, Pins, SizeClasses, Slot};
use inlay_strings::{Encoding, HeapString, Validity};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

struct Strings {
    heap: Heap,
    slots: RefCell<Vec<Slot>>,
}

impl Strings {
    fn new(classes: SizeClasses) -> Strings {
        Strings { heap: Heap::new(classes, HeapString::release), slots: RefCell::default() }
    }

    fn add(&self, bytes: &[u8]) -> HeapString<'_> {
        let string = unsafe { HeapString::concat(&self.heap, 0, Encoding::UTF_8, &[bytes], None) };
        self.slots.borrow_mut().push(string.slot());
        string
    }

    fn get(&self, index: usize) -> HeapString<'_> {
        unsafe { HeapString::from_slot(&self.heap, self.slots.borrow()[index]) }
    }

    fn compact(&self) {
        unsafe {
            self.heap.collect(self, Collection::Full);
            self.heap.compact(self);
        }
    }
}

unsafe impl Model for Strings {
    fn mark_roots(&self, marker: &mut Marker<'_>) {
        self.slots.borrow().iter().for_each(|&slot| unsafe { marker.mark(slot) });
    }

    unsafe fn scan(&self, _: Slot, _: &mut Marker<'_>) {}
}

unsafe impl Movable for Strings {
    fn pin_roots(&self, _: &Pins<'_>) {}

    unsafe fn fit(&self, object: Slot) -> Fit {
        unsafe { HeapString::from_slot(&self.heap, object).fit() }
    }

    unsafe fn refit(&self, from: Slot, to: Slot) {
        unsafe { HeapString::from_slot(&self.heap, from).refit(to) }
    }

    unsafe fn update(&self, _: Slot, _: &Forwarding<'_>) {}

    fn update_roots(&self, forwarding: &Forwarding<'_>) {
        self.slots.borrow_mut().iter_mut().for_each(|slot| *slot = unsafe { forwarding.follow(*slot) });
    }
}

/// Where each character starts, and then the end, by the standard library's reading of UTF-8.
fn boundaries(bytes: &[u8]) -> Vec<usize> {
    let widths = bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().map(char::len_utf8).chain(chunk.invalid().iter().map(|_| 1)));
    widths.fold(vec![0], |mut offsets, width| {
        offsets.push(offsets[offsets.len() - 1] + width);
        offsets
    })
}

fn size_classes() -> impl Strategy<Value = SizeClasses> {
    let any_list = btree_set((2..=128usize).prop_map(|words| words * 8), 1..8)
        .prop_map(|sizes| SizeClasses::new(&Vec::from_iter(sizes)).unwrap());
    prop_oneof![Just(SizeClasses::default()), Just("16".parse().unwrap()), Just("40".parse().unwrap()), any_list]
}

fn text() -> impl Strategy<Value = Vec<u8>> {
    let characters = |pattern: &'static str| pattern.prop_map(String::into_bytes);
    prop_oneof![
        characters("[a-z]{0,20}"),
        characters("[a-z]{0,900}"),
        characters("[aé€😀]{0,300}"),
        characters("[aé€😀]{0,40}").prop_map(|part| part.repeat(150)),
        vec(any::<u8>(), 0..6)
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn strings_match_vectors(
        classes in size_classes(),
        steps in vec((0..9u8, any::<[Index; 4]>(), text()), 0..40),
    ) {
        let strings = Strings::new(classes);
        let mut model = [Vec::new(), Vec::new(), Vec::new()];
        model.iter().for_each(|bytes| _ = strings.add(bytes));
        for (action, [which, from, to, other], bytes) in steps {
            let (which, other) = (which.index(3), other.index(3));
            let ends = [from, to].map(|end| end.index(model[which].len() + 1));
            let range = ends[0].min(ends[1])..ends[0].max(ends[1]);
            let validity = Some(Encoding::UTF_8.classify(&bytes));
            match action {
                0 | 1 => {
                    strings.get(which).append(&bytes, validity);
                    model[which].extend(bytes);
                }
                2 => {
                    strings.get(which).splice(range.clone(), &bytes, validity);
                    model[which].splice(range, bytes);
                }
                3 => {
                    let piece = unsafe { strings.get(which).substring(0, range.clone()) }.slot();
                    strings.slots.borrow_mut()[other] = piece;
                    model[other] = model[which][range].to_vec();
                }
                4 => {
                    strings.get(which).bytes_mut().reverse();
                    model[which].reverse();
                }
                5 => {
                    strings.get(which).resize(bytes.len());
                    model[which].resize(bytes.len(), 0);
                }
                6 => {
                    strings.get(which).splice(0..range.start, &[], Some(Validity::Ascii));
                    model[which].drain(..range.start);
                }
                7 => _ = unsafe { strings.heap.collect(&strings, Collection::Minor) },
                _ => strings.compact(),
            }
            prop_assert_eq!(strings.heap.verify(strings.slots.borrow().clone(), |_| []), Ok(()));
            for (index, expected) in model.iter().enumerate() {
                let (string, offsets) = (strings.get(index), boundaries(expected));
                prop_assert_eq!(string.bytes(), expected);
                prop_assert_eq!(string.validity(), Encoding::UTF_8.classify(expected));
                prop_assert_eq!(string.char_len(), offsets.len() - 1);
                for probe in [from, to] {
                    let (character, byte) = (probe.index(offsets.len() + 1), probe.index(expected.len() + 1));
                    prop_assert_eq!(string.byte_offset(character), offsets.get(character).copied());
                    prop_assert_eq!(string.char_index(byte / 2), offsets.partition_point(|&at| at < byte / 2));
                }
            }
        }
        strings.slots.borrow_mut().clear();
        strings.compact();
        prop_assert_eq!(strings.heap.stats().outside_bytes, 0);
    }
}

#[test]
fn every_width_up_to_the_largest_class_is_embedded() {
    let strings = Strings::new(SizeClasses::default());
    assert!((0..=632).all(|len| strings.add(&vec![b'x'; len]).is_embedded()));
    assert!(!strings.add(&[b'x'; 633]).is_embedded());
    assert_eq!(unsafe { strings.get(71).slot().size() }, 80);
}

#[test]
fn a_grown_string_spills_and_compaction_embeds_it_again() {
    let strings = Strings::new(SizeClasses::default());
    let mut string = strings.add(b"a");
    (0..100).for_each(|_| string.append(b"b", Some(Validity::Ascii)));
    assert!(!string.is_embedded());
    strings.compact();
    assert!(strings.get(0).is_embedded());
    assert_eq!((strings.get(0).len(), strings.heap.stats().outside_bytes), (101, 0));
}

#[test]
fn long_pieces_share_and_short_ones_do_not() {
    let strings = Strings::new(SizeClasses::default());
    let source = strings.add(&vec![b'x'; 100_000]);
    let (long, short) = unsafe { (source.substring(0, 5..90_000), source.substring(0, 5..1000)) };
    assert_eq!(long.bytes().as_ptr(), source.bytes()[5..].as_ptr());
    assert!(!source.bytes().as_ptr_range().contains(&short.bytes().as_ptr()));
}

#[test]
fn cutting_off_the_front_moves_nothing_until_little_is_left() {
    let strings = Strings::new(SizeClasses::default());
    let mut string = strings.add(&b"abcd".repeat(25_000));
    let third = string.bytes()[2..].as_ptr();
    string.splice(0..2, &[], None);
    assert_eq!((string.bytes().as_ptr(), string.len()), (third, 99_998));
    string.splice(0..98_000, &[], None);
    assert!(string.bytes().starts_with(b"cdab") && strings.heap.stats().outside_bytes < 4000);
}

#[test]
fn a_long_string_is_indexed_in_any_order_in_any_encoding() {
    let strings = Strings::new(SizeClasses::default());
    for (encoding, part) in [
        (Encoding::UTF_8, "aé€😀".as_bytes()),
        (Encoding::UTF_8, b"a\xE3\x81\xC3\xA9"),
        (Encoding::named(b"Shift_JIS").unwrap(), b"\x83\x5Ca"),
        (Encoding::UTF_16LE, b"a\0\x3D\xD8\0\xDE"),
    ] {
        let mut string = strings.add(&part.repeat(3000));
        string.set_encoding(encoding);
        let ends = encoding.chars(string.bytes()).scan(0, |end, character| {
            *end += character.len();
            Some(*end)
        });
        let offsets: Vec<_> = [0].into_iter().chain(ends).collect();
        for index in (0..2000).map(|step| step * step * 31 % offsets.len()) {
            assert_eq!(string.byte_offset(index), Some(offsets[index]));
            assert_eq!(string.char_index(offsets[index / 3]), index / 3);
        }
        assert_eq!(string.byte_offset(offsets.len() + 5000), None);
    }
}
