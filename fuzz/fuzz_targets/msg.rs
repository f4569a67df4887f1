//! Seed this with real messages: random bytes never make a compound file.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    docketscan_fuzz::read("a.msg", file.to_vec());
});
