//! The query chunker, and the quoting and packing of what it picks.
#![no_main]

use std::num::NonZeroUsize;

use docketscan::exhibit::{Document, Field, Record};
use docketscan::fence::{Fence, Layout, Options, Question};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let options = Options {
        layout: Layout { split: false, max_chars: Some(2_000) },
        datamark: bytes.len() % 2 == 0,
        canary: false,
        query: Some((Question::new(&text), NonZeroUsize::MAX)),
    };
    let mut document = Document::default();
    // Repeated, so that short inputs reach the sizes at which chunks are cut.
    document.field(Field::Body).push(&text.repeat(8));
    let mut fence = Fence::new(options).expect("the options are valid");
    fence
        .add(Record::default(), document)
        .and_then(|()| fence.finish())
        .expect("fencing cannot fail in memory");
});
