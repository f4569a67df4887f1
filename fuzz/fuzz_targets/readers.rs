//! Any format, told by its content. Seed this with `testdata`.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    docketscan_fuzz::read("exhibit", file.to_vec());
});
