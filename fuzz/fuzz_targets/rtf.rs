#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    docketscan_fuzz::read("a.rtf", [br"{\rtf1", body].concat());
});
