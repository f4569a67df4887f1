//! What the fuzz targets share.

use docketscan::exhibit::Document;
use docketscan::extract::{Event, OcrScope, read_file};

/// Reads a file in this process and gives its own document. The fuzzer aborts on any panic, even
/// one that the readers would catch.
pub fn read(name: &str, bytes: Vec<u8>) -> Document {
    let mut last = None;
    read_file(name, bytes.into(), OcrScope::Off, &mut |event| {
        if let Event::Done { document, .. } = event {
            for segment in document.segments() {
                let is_valid = |range| segment.text().get(range).is_some();
                assert!(segment.concealed().iter().all(|stretch| is_valid(stretch.range.clone())));
            }
            last = Some(document);
        }
    });
    last.expect("every file yields a document")
}
