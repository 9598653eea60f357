#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| inlay_fuzz::drive(include_str!("../drivers/marshal.rb"), input));
