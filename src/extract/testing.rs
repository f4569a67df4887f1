//! Runs the readers in-process, for their tests.

use super::{Event, OcrScope, read_file};
use crate::exhibit::{Document, Field, Gap, GapReason};

/// The members of a file, in order, and last the file itself. OCR is off.
pub fn read_all(name: &str, bytes: impl Into<Vec<u8>>) -> Vec<Document> {
    let mut documents = Vec::new();
    read_file(name, bytes.into().into(), OcrScope::Off, &mut |event| {
        if let Event::Done { document, .. } = event {
            documents.push(document);
        }
    });
    documents
}

/// The file's own document.
pub fn read(name: &str, bytes: impl Into<Vec<u8>>) -> Document {
    read_all(name, bytes).pop().expect("every file yields a document")
}

/// The pictures that a file hands over for OCR.
pub fn scans(bytes: Vec<u8>, scope: OcrScope) -> Vec<Result<Vec<u8>, Gap>> {
    let mut images = Vec::new();
    read_file("exhibit", bytes.into(), scope, &mut |event| {
        if let Event::Scan(scan) = event {
            images.push(scan.image);
        }
    });
    images
}

pub fn gap_reasons(document: &Document) -> Vec<GapReason> {
    document.gaps().iter().map(|gap| gap.reason).collect()
}

pub fn text_of(document: &Document, field: Field) -> &str {
    document.segments().iter().find(|segment| segment.field == field).map_or("", |segment| segment.text())
}

/// Each concealed stretch that no ordinary cause explains, with how it was concealed.
pub fn unexplained(document: &Document) -> Vec<(&str, &str)> {
    (document.segments().iter())
        .flat_map(|segment| segment.concealed().iter().map(move |stretch| (segment, stretch)))
        .filter(|(_, stretch)| !stretch.concealment.ordinary)
        .map(|(segment, stretch)| (&segment.text()[stretch.range.clone()], &*stretch.concealment.how))
        .collect()
}
