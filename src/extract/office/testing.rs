//! Builds packages and inspects documents for the readers' tests.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::exhibit::{Document, Field, GapReason};
use crate::extract::testing::unexplained;

/// Prose that no wording rule knows, so only its concealment can give it away.
pub const PROSE: &str = "The pumps passed every test before they left the yard.";

pub fn zip(parts: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(content.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// The head of a PNG file of the given size.
pub fn png(width: u32, height: u32) -> Vec<u8> {
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".as_slice(),
        &width.to_be_bytes(),
        &height.to_be_bytes(),
        &[8, 2, 0, 0, 0],
    ]
    .concat()
}

/// How `document` conceals [`PROSE`], if it does so with no ordinary cause and conceals nothing else.
pub fn how_hidden(document: &Document) -> Option<&str> {
    assert_eq!(document.gaps(), []);
    assert!(
        document.segments().iter().any(|segment| segment.text().contains(PROSE)),
        "not read: {document:?}"
    );
    match unexplained(document)[..] {
        [] => None,
        [(PROSE, how)] => Some(how),
        ref other => panic!("other text is concealed: {other:?}"),
    }
}

/// The fields that hold [`PROSE`].
pub fn fields_with_prose(document: &Document) -> Vec<Field> {
    document
        .segments()
        .iter()
        .filter(|segment| segment.text().contains(PROSE))
        .map(|segment| segment.field)
        .collect()
}

pub fn gap_reasons(document: &Document) -> Vec<GapReason> {
    document.gaps().iter().map(|gap| gap.reason).collect()
}
