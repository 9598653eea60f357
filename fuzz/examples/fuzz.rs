//! Every target in one program, since each link takes long. `FUZZ_TARGET` names the one to run.

#![no_main]

libfuzzer_sys::fuzz_target!(init: inlay_fuzz::start(), |input: &[u8]| inlay_fuzz::try_input(input));
