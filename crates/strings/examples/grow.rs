//! One string, from embedded to spilled to shared.

use inlay_heap::{Heap, SizeClasses};
use inlay_strings::{Encoding, HeapString};

fn describe(label: &str, string: &HeapString<'_>) {
    let place = if string.is_embedded() { "embedded" } else { "spilled" };
    println!("{label}: {} bytes, {place}, {} bytes outside the slot", string.len(), string.outside_bytes());
}

fn main() {
    let heap = Heap::new(SizeClasses::default(), HeapString::release);
    // SAFETY: the heap holds only strings, releases them as such, and never collects here.
    let mut string = unsafe { HeapString::concat(&heap, 0, Encoding::UTF_8, &[&[b'a'; 71]], None) };
    describe("new", &string);
    string.append(b"!", None);
    describe("grown into its slack", &string);
    string.append(&[b'b'; 2000], None);
    describe("grown past its slot", &string);
    // SAFETY: as above.
    describe("a long piece of it", &unsafe { string.substring(0, 10..2000) });
}
