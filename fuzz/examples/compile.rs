#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| inlay_fuzz::compile_and_run(input));
