#![no_main]

use std::sync::LazyLock;

use docketscan::detect::rules::RuleSet;
use docketscan::fold::{fold_and_decode, meaningless_invisibles};

static RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::load(&[]).expect("the built-in rules load"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (folded, decoded) = fold_and_decode(&text);
    let characters = folded.text().char_indices().map(|(at, c)| folded.original(at..at + c.len_utf8()));
    let hits = RULES.find(&text).into_iter().map(|hit| hit.range);
    let passages = decoded.into_iter().map(|passage| passage.range);
    for range in characters.chain(hits).chain(passages).chain(meaningless_invisibles(&text)) {
        assert!(text.get(range).is_some());
    }
});
