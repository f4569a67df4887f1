//! What the fuzz targets share.

use docketscan::extract::{Event, OcrScope, read_file};

/// Reads a file in this process. The fuzzer aborts on any panic, even one that the readers would catch.
pub fn read(name: &str, bytes: Vec<u8>) {
    read_file(name, bytes.into(), OcrScope::Off, &mut |event| {
        if let Event::Done { document, .. } = event {
            for segment in document.segments() {
                let is_valid = |range| segment.text().get(range).is_some();
                assert!(segment.concealed().iter().all(|stretch| is_valid(stretch.range.clone())));
            }
        }
    });
}
